import * as THREE from "/tests/node_modules/three/build/three.module.js";

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

const scene = new THREE.Scene();
scene.background = new THREE.Color("skyblue");
const sun = new THREE.DirectionalLight("white", 2);
sun.position.set(3, 5, 2);
scene.add(sun, new THREE.AmbientLight("white", 0.6));

function addBox(size, position, color) {
  const box = new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshLambertMaterial({ color }));
  box.position.set(...position);
  scene.add(box);
}

addBox([60, 1, 60], [0, -1, 0], "seagreen");
for (let index = 0; index < 49; index++) {
  addBox([1, 1 + (index % 3), 1], [(index % 7) * 2 - 6, 0, Math.floor(index / 7) * 2 - 6], "tan");
}

const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight);
renderer.setAnimationLoop((time) => {
  camera.position.set(12 * Math.sin(time / 2000), 6, 12 * Math.cos(time / 2000));
  camera.lookAt(0, 0, 0);
  renderer.render(scene, camera);
});

import * as THREE from "/tests/node_modules/three/build/three.module.js";

const usesTextures = location.search === "?textures";
const renderer = new THREE.WebGLRenderer({ antialias: !usesTextures });
renderer.shadowMap.enabled = usesTextures;
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

const scene = new THREE.Scene();
scene.background = new THREE.Color("skyblue");
const sun = new THREE.DirectionalLight("white", 2);
sun.position.set(3, 5, 2);
sun.castShadow = true;
scene.add(sun, new THREE.AmbientLight("white", 0.6));

function addBox(size, position, color) {
  const box = new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshLambertMaterial({ color }));
  box.position.set(...position);
  box.castShadow = box.receiveShadow = true;
  scene.add(box);
}

addBox([60, 1, 60], [0, -1, 0], "seagreen");
for (let index = 0; index < 49; index++) {
  addBox([1, 1 + (index % 3), 1], [(index % 7) * 2 - 6, 0, Math.floor(index / 7) * 2 - 6], "tan");
}

const target = new THREE.WebGLRenderTarget(innerWidth, innerHeight);
const tinted = new THREE.MeshBasicMaterial({ map: target.texture, color: "wheat" });
const sheet = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), tinted);
const flatCamera = new THREE.OrthographicCamera(-1, 1, 1, -1, 0, 1);

const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight);
renderer.setAnimationLoop((time) => {
  camera.position.set(12 * Math.sin(time / 2000), 6, 12 * Math.cos(time / 2000));
  camera.lookAt(0, 0, 0);
  renderer.setRenderTarget(usesTextures ? target : null);
  renderer.render(scene, camera);
  renderer.setRenderTarget(null);
  if (usesTextures) renderer.render(sheet, flatCamera);
});

import { backdrop, gate, LANE_ANGLE, RING_LENGTH, ring, shade, ship, UNITS_PER_TICK } from "./shapes.js";

const BEHIND_SHIP = 2.1;
const VIEW_DEPTH = 11;
const JUMP_HEIGHT = 0.3;
const FOG = [0.03, 0.04, 0.09];

// Fog is worked out for a whole face, so that every face is one flat colour.
const VERTEX_SHADER = `
  attribute vec4 place; // x, y, z, and the z at which the face takes its fog
  attribute vec3 color;
  uniform float travelled, roll;
  varying vec3 tint;
  void main() {
    vec2 turned = mat2(cos(roll), -sin(roll), sin(roll), cos(roll)) * place.xy;
    float depth = place.z - travelled + ${BEHIND_SHIP};
    gl_Position = vec4(turned.x * 1.2, (turned.y + 0.2) * 1.75, depth - 0.5, depth);
    tint = mix(color, vec3(${FOG}), clamp((place.w - travelled) / float(${VIEW_DEPTH + 3}), 0.0, 1.0));
  }`;
const FRAGMENT_SHADER = `
  precision mediump float;
  varying vec3 tint;
  void main() { gl_FragColor = vec4(tint, 1.0); }`;
const FLOATS_PER_VERTEX = 7;

export function createPainter(gl, race, hue) {
  const drawMesh = createRenderer(gl);
  // Without a GPU a clear is almost free, and filling the screen with triangles is not.
  gl.clearColor(...shade(hue, 0.44), 1);
  const distance = triangles(backdrop(hue, VIEW_DEPTH));
  const finishRing = Math.round((race.finishTick * UNITS_PER_TICK) / RING_LENGTH);
  const rings = new Map();
  function ringAt(index) {
    if (!rings.has(index)) rings.set(index, triangles(ring(index, hue, index >= finishRing)));
    return rings.get(index);
  }

  let paintedTick = null;
  return () => {
    if (race.tick === paintedTick) return;
    paintedTick = race.tick;
    const travelled = race.tick * UNITS_PER_TICK;
    const roll = race.position * LANE_ANGLE;
    const inView = (z) => z > travelled - BEHIND_SHIP && z < travelled + VIEW_DEPTH;

    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    drawMesh(triangles(ship(race.height * JUMP_HEIGHT, race.shifting, race.color)), 0, 0);
    drawMesh(distance, 0, roll);
    const scene = race.course
      .filter(({ tick }) => inView(tick * UNITS_PER_TICK))
      .map((each) => triangles(gate(each, race.tick)));
    const first = Math.ceil((travelled - BEHIND_SHIP) / RING_LENGTH);
    for (let index = first; index * RING_LENGTH < travelled + VIEW_DEPTH; index++) scene.push(ringAt(index));
    drawMesh([].concat(...scene), travelled, roll);
  };
}

/** The vertices of convex faces, each cut into a fan of triangles. */
function triangles(faces) {
  const vertices = [];
  for (const { points, color, fogAt } of faces) {
    for (let corner = 2; corner < points.length; corner++) {
      for (const index of [0, corner - 1, corner]) vertices.push(...points[index], fogAt, ...color);
    }
  }
  return vertices;
}

function createRenderer(gl) {
  const program = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, VERTEX_SHADER],
    [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
  gl.useProgram(program);

  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  const bytes = Float32Array.BYTES_PER_ELEMENT;
  for (const [name, size, offset] of [
    ["place", 4, 0],
    ["color", 3, 4],
  ]) {
    const location = gl.getAttribLocation(program, name);
    gl.enableVertexAttribArray(location);
    gl.vertexAttribPointer(location, size, gl.FLOAT, false, FLOATS_PER_VERTEX * bytes, offset * bytes);
  }
  gl.enable(gl.DEPTH_TEST);

  const [travelledAt, rollAt] = ["travelled", "roll"].map((name) => gl.getUniformLocation(program, name));
  return (vertices, travelled, roll) => {
    gl.uniform1f(travelledAt, travelled);
    gl.uniform1f(rollAt, roll);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), gl.STREAM_DRAW);
    gl.drawArrays(gl.TRIANGLES, 0, vertices.length / FLOATS_PER_VERTEX);
  };
}

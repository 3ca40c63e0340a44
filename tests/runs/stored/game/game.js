const state = { x: 0, prize: crypto.getRandomValues(new Uint32Array(1))[0] };
const pen = document.querySelector("canvas").getContext("2d");

function draw() {
  pen.fillStyle = "navy";
  pen.fillRect(0, 0, 48, 16);
  pen.fillStyle = "gold";
  pen.fillRect(16 * state.x, 0, 16, 16);
}

addEventListener("keydown", () => {
  state.x += 1;
  draw();
});
draw();

// A five by three cellar. The chest is drawn once the player has stood beside it.
// A test sets `roll`, the source of the secret, and may add to `hooks`.
const hooks = { tick: [], key: [], draw: [] };
const s = { player: { x: 0, y: 1 }, chest: { x: 3 + roll(2), y: roll(3) }, seen: false, moves: 0, time: 0 };
const events = [];
const errors = [];
const emit = (type, payload) => events.push({ type, payload });
const distance = () => Math.abs(s.chest.x - s.player.x) + Math.abs(s.chest.y - s.player.y);
const context = document.querySelector("canvas").getContext("2d");
const ARROWS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

function paint({ x, y }, colour) {
  context.fillStyle = colour;
  context.fillRect(x * 16, y * 16, 16, 16);
}

function walk([dx, dy]) {
  const [x, y] = [s.player.x + dx, s.player.y + dy];
  s.bumped = x < 0 || x > 4 || y < 0 || y > 2;
  if (s.bumped) return;
  const before = distance();
  s.player = { x, y };
  s.warmer = distance() < before;
  s.moves++;
  if (!s.seen && distance() <= 1) emit("sighted", s.chest);
  s.seen ||= distance() <= 1;
}

addEventListener("keydown", ({ key }) => {
  if (ARROWS[key]) walk(ARROWS[key]);
  for (const hook of hooks.key) hook(key);
});

function frame() {
  s.time++;
  for (const hook of hooks.tick) hook();
  s.distance = distance();
  context.fillStyle = "#202020";
  context.fillRect(0, 0, 80, 48);
  if (s.seen) paint(s.chest, "gold");
  paint(s.player, "teal");
  for (const hook of hooks.draw) hook();
  requestAnimationFrame(frame);
}
frame();

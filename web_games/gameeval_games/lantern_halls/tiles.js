// The characters of a map. solver.py has the same ones.

export const [WALL, FLOOR, ARCH, DOOR, EXIT, GEM, CROWN] = "#.+=X*$";

/** In the order in which they are needed. A key's door is the same letter as a capital. */
export const KEYS = ["r", "b", "y"];
export const KEY_NAMES = { r: "red", b: "blue", y: "yellow" };

export const lockFor = (key) => key.toUpperCase();
export const keyFor = (lock) => lock.toLowerCase();

const LOCKS = KEYS.map(lockFor);
const THINGS = new Set([...KEYS, GEM, CROWN]);
const SOLIDS = new Set([WALL, DOOR, EXIT, ...LOCKS]);

export const isLock = (kind) => LOCKS.includes(kind);
export const isThing = (kind) => THINGS.has(kind);
export const isSolid = (kind) => SOLIDS.has(kind);

export const middleOf = ({ x, y }) => ({ x: x + 0.5, y: y + 0.5 });
export const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

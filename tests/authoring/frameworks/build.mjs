// Bundles and minifies one of these games, as a real one is published: node build.mjs GAME OUT_FILE
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { compile } from "svelte/compiler";

const [game, outfile] = process.argv.slice(2);
const resolveDir = fileURLToPath(new URL(".", import.meta.url));
let contents = readFileSync(`${resolveDir}/${game}`, "utf8");
if (game.endsWith(".svelte")) {
  contents = compile(contents, { name: "Game" }).js.code.replace("export default ", "");
  contents += '\nimport { mount } from "svelte"; mount(Game, { target: document.querySelector("main") });';
}
buildSync({
  stdin: { contents, resolveDir, loader: "jsx" },
  bundle: true,
  minify: true,
  format: "esm",
  outfile,
});

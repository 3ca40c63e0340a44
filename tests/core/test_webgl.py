"""WebGL draws, and leaving out the draws that nobody sees changes no pixel and no state."""

import pytest

from gameeval.engine.controller import Controller
from gameeval.engine.episode import Episode
from gameeval_projections.trace import Trace
from support import NODE_MODULES, WAIT, picture, plan_for, write_game

PAGE = """<style>* { margin: 0 } canvas { display: block }</style><canvas id=view width=100 height=100></canvas><canvas id=copy></canvas><script>
const gl = view.getContext("webgl2", {preserveDrawingBuffer: %s, antialias: false}), program = gl.createProgram();
for (const [type, source] of [[gl.VERTEX_SHADER, "attribute vec4 p; void main() { gl_Position = p; gl_PointSize = 4.; }"],
    [gl.FRAGMENT_SHADER, "void main() { gl_FragColor = vec4(1, 0, 0, 1); }"]]) {
  const shader = gl.createShader(type); gl.shaderSource(shader, source); gl.compileShader(shader); gl.attachShader(program, shader);
}
gl.linkProgram(program); gl.useProgram(program); gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
gl.enableVertexAttribArray(0); gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0); gl.clearColor(0, 0, 1, 1);
const point = new Float32Array(2), clear = () => gl.clear(gl.COLOR_BUFFER_BIT);
function dot(n) { point[0] = n / 10 - 0.8; gl.bufferData(gl.ARRAY_BUFFER, point, gl.STREAM_DRAW); gl.drawArrays(gl.POINTS, 0, 1) }
function read(n) { const p = new Uint8Array(4); gl.readPixels(10 + 5 * n, 50, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, p); state.push(p[0]) }
var state = []; let n = 0; requestAnimationFrame(function frame() { %s; n++; requestAnimationFrame(frame) })</script>"""


@pytest.mark.parametrize(
    ("preserves", "frame", "dots"),
    [
        ("false", "clear(); dot(n)", [12]),
        ("false", "dot(n)", [12]),
        ("false", "dot(n); read(n)", [12]),
        ("false", "if (n === 8) { clear(); dot(n); dot(2) }", [2, 8]),
        ("false", "clear(); dot(n); if (n === 9) copy.getContext('2d').drawImage(view, 0, 0)", [12]),
        ("true", "if (n % 5 === 0) clear(); dot(n)", [10, 11, 12]),
        (
            "true",
            "gl.enable(gl.SCISSOR_TEST); gl.scissor(8 + 5 * n, 0, 4, 99); clear(); dot(n)",
            list(range(13)),
        ),
    ],
)
def test_the_screenshot_shows_the_current_frame(host, tmp_path, monkeypatch, preserves, frame, dots):
    game = write_game(tmp_path, PAGE % (preserves, frame), top="viewport = [400, 250]")
    skipping = host.play(game, WAIT, WAIT)
    last = picture(skipping.frames[skipping.steps[-1].frame])
    assert [n for n in range(13) if last.getpixel((10 + 5 * n, 50)) == (255, 0, 0)] == dots
    monkeypatch.setattr(Controller, "kept_draws", "all")
    assert host.play(game, WAIT, WAIT).steps == skipping.steps


def test_a_long_step_waits_for_the_draws_that_it_cannot_drop(host, tmp_path):
    counting = "<script>WebGLRenderingContext.prototype.readPixels = () => state.push(n)</script>"
    game = write_game(tmp_path, PAGE % ("true", "dot(n)") + counting, top="viewport = [400, 250]")
    assert host.state_after(game, {"type": "wait", "ticks": 20}) == [12, 20]
    offscreen = """if (!n) { gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      const target = gl.createRenderbuffer(); gl.bindRenderbuffer(gl.RENDERBUFFER, target);
      gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA8, 9, 9);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, target) } dot(n)"""
    game = write_game(tmp_path, PAGE % ("true", offscreen) + counting, top="viewport = [400, 250]")
    assert host.state_after(game, {"type": "wait", "ticks": 20}) == [12, 20]


# Each moves a red square to the right on a blue ground.
ENGINES = {
    "three": (
        ["three/build/three.module.js", "three/build/three.core.js"],
        """<script type=importmap>{"imports": {"three": "./three.module.js"}}</script><script type=module>
        import * as T from "three"; const view = new T.WebGLRenderer(), scene = new T.Scene();
        view.setSize(200, 150); document.body.append(view.domElement); scene.background = new T.Color("blue");
        const box = new T.Mesh(new T.PlaneGeometry(20, 150), new T.MeshBasicMaterial({color: "red"})); scene.add(box);
        view.setAnimationLoop(t => { box.position.x = t / 5; view.render(scene, new T.OrthographicCamera(0, 200, 75, -75, -1, 1)) })
        </script>""",
    ),
    "phaser": (
        ["phaser/dist/phaser.min.js"],
        """<script src=phaser.min.js></script><script>let box; new Phaser.Game({type: Phaser.WEBGL, width: 200,
        height: 150, backgroundColor: "#00f", scene: {create() { box = this.add.rectangle(0, 75, 20, 150, 0xff0000) },
        update(t) { box.x = t / 5 }}})</script>""",
    ),
    "pixi": (
        ["pixi.js/dist/pixi.min.js"],
        """<script src=pixi.min.js></script><script type=module>const app = new PIXI.Application();
        await app.init({width: 200, height: 150, background: "#00f"}); document.body.append(app.canvas);
        const box = app.stage.addChild(new PIXI.Graphics().rect(-10, 0, 20, 150).fill("#f00"));
        app.ticker.add(() => { box.x = performance.now() / 5 })</script>""",
    ),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_a_real_engine_draws_in_game_time(host, tmp_path, engine):
    libraries, html = ENGINES[engine]
    files = {path.rpartition("/")[2]: (NODE_MODULES / path).read_bytes() for path in libraries}
    game = write_game(tmp_path, f'<body style="margin:0">{html}', "1", files=files)
    trace = host.play(game, {"type": "wait", "ticks": 30})
    last = picture(trace.frames[trace.steps[-1].frame])
    assert [last.getpixel((x, 70)) for x in (80, 100, 120)] == [(0, 0, 255), (255, 0, 0), (0, 0, 255)]
    assert [note for step in trace.steps for note in step.notes] == []


def test_react_renders_in_game_time(host, tmp_path):
    files = {
        f"{n}.js": (NODE_MODULES / n / f"umd/{n}.production.min.js").read_bytes()
        for n in ("react", "react-dom")
    }
    html = """<div id=app></div><script src=react.js></script><script src=react-dom.js></script><script>
    function App() { const [n, set] = React.useState(0); React.useEffect(() => void setInterval(() => set(n => n + 1), 50), []);
      return React.createElement("p", {onClick: () => set(100)}, n) }
    ReactDOM.createRoot(app).render(React.createElement(App))</script>"""
    trace = host.play(
        write_game(tmp_path, html, "app.innerText", files=files), WAIT, {"type": "click", "x": 50, "y": 15}
    )
    assert [step.host.state for step in trace.steps] == ["0", "2", "102"]


# Random calls on three framebuffers and the screen. A seed gives each frame much the same calls, as in a game.
RANDOM_CALLS = """<style>* { margin: 0 }</style><canvas id=view width=64 height=64></canvas><script>
var state = [], drawn = 0; const {drawArrays} = WebGL2RenderingContext.prototype;
WebGL2RenderingContext.prototype.drawArrays = function (...args) { drawn++; drawArrays.apply(this, args) };
const below = (n) => Math.floor(Math.random() * n), pick = (list) => list[below(list.length)];
const gl = view.getContext("webgl2", {preserveDrawingBuffer: !below(2), antialias: false, stencil: true, alpha: false});
function program(colour) {
  const made = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, "attribute vec2 p; uniform vec4 at; varying vec2 v; void main() { v = p; gl_PointSize = 9.; gl_Position = vec4(at.xy + p * at.w, at.z, 1); }"],
    [gl.FRAGMENT_SHADER, `precision mediump float; uniform vec4 c; uniform sampler2D t[2]; varying vec2 v; void main() { gl_FragColor = ${colour}; }`],
  ]) { const shader = gl.createShader(type); gl.shaderSource(shader, source); gl.compileShader(shader); gl.attachShader(made, shader) }
  gl.linkProgram(made);
  return Object.assign(made, {at: gl.getUniformLocation(made, "at"), c: gl.getUniformLocation(made, "c"),
    t: [0, 1].map((at) => gl.getUniformLocation(made, `t[${at}]`))});
}
const [flat, copy] = [program("c"), program("vec4((texture2D(t[0], v) + texture2D(t[1], v)).rgb * 0.6, 0.8)")];
gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer()); gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([0, 0, 1, 0, 0, 1, 1, 1]), gl.STATIC_DRAW);
gl.enableVertexAttribArray(0); gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0); gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
gl.stencilFunc(gl.GEQUAL, 2, 255); gl.stencilOp(gl.KEEP, gl.KEEP, gl.INCR);
const storage = (size) => { const made = gl.createRenderbuffer(); gl.bindRenderbuffer(gl.RENDERBUFFER, made);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_STENCIL, size, size); return made };
const depths = [storage(64), storage(64), null, storage(32)];
const textures = [0, 1, 2].map((at) => { const made = gl.createTexture(); gl.bindTexture(gl.TEXTURE_2D, made);
  gl.texStorage2D(gl.TEXTURE_2D, 3, gl.RGBA8, 64, 64); if (at < 2) gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST); return made });
const attach = (texture) => gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
const deepen = (depth) => gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_STENCIL_ATTACHMENT, gl.RENDERBUFFER, depth);
const targets = textures.map((texture, at) => { const made = gl.createFramebuffer(); gl.bindFramebuffer(gl.FRAMEBUFFER, made);
  attach(texture); deepen(depths[at]); return made });
const quad = (using, place) => { gl.useProgram(using); gl.uniform4f(using.at, ...place); gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4) };
const anywhere = () => [Math.random() * 1.4 - 1, Math.random() * 1.4 - 1, Math.random(), 0.7];
const bind = (unit, texture) => { gl.activeTexture(gl.TEXTURE0 + unit); gl.bindTexture(gl.TEXTURE_2D, texture) };
// Each makes one call that frames will repeat.
const paint = () => () => { gl.useProgram(flat); gl.uniform4f(flat.c, Math.random(), Math.random(), Math.random(), 0.6); quad(flat, anywhere()) };
const clear = (bits = pick([0x4000, 0x4100, 0x4500, 0x4500, 0x100, 0x400])) => () => gl.clear(bits);
const aim = (target = pick([...targets, null])) => () => gl.bindFramebuffer(gl.FRAMEBUFFER, target);
const pass = (from = below(3), unit = below(3), to = aim(), after = below(2)) => () => {
  for (const other of [0, 1, 2]) bind(other, null);
  aim(targets[from])(); if (!after) gl.clear(0x4500); paint()(); to(); bind(unit, textures[from]);
  gl.useProgram(copy); gl.uniform1i(copy.t[from % 2], unit); quad(copy, anywhere());
  if (after) { aim(targets[from])(); gl.clear(0x4500) } };
const makers = [pass, pass, paint, paint, paint, paint, clear, clear, clear, aim, aim, aim,
  () => () => quad(copy, anywhere()), () => () => quad(copy, anywhere()),
  (unit = below(3), texture = pick([...textures, null])) => () => bind(unit, texture),
  (at = below(2), unit = pick([0, 1, 2, 999])) => () => { gl.useProgram(copy); gl.uniform1i(copy.t[at], unit) },
  (units = [below(3), below(3)]) => () => gl.uniform1iv(copy.t[0], units),
  (how = pick(["enable", "disable"]), what = pick(["SCISSOR_TEST", "DEPTH_TEST", "STENCIL_TEST", "BLEND"])) => () => gl[how](gl[what]),
  (how = pick(["enable", "disable"]), what = pick(["SCISSOR_TEST", "DEPTH_TEST", "STENCIL_TEST", "BLEND"])) => () => gl[how](gl[what]),
  (box = [below(2) * 16, below(2) * 16, pick([32, 48]), pick([32, 48])]) => () => gl.scissor(...box),
  (box = [below(2) * 16, below(2) * 16, pick([32, 48]), pick([32, 48])]) => () => gl.viewport(...box),
  (box = [below(2) * 16, below(2) * 16, 32, 32], bits = pick([0x4000, 0x4500])) => () => { gl.viewport(...box); gl.scissor(...box);
    gl.enable(gl.SCISSOR_TEST); gl.clear(bits); gl.disable(gl.SCISSOR_TEST) },
  () => () => { gl.useProgram(flat); gl.uniform4f(flat.at, ...anywhere()); gl.drawArrays(gl.POINTS, 0, 4) },
  (on = below(3) > 0) => pick([() => gl.colorMask(true, on, true, true), () => gl.depthMask(on), () => gl.stencilMask(on ? 255 : 1)]),
  (on = below(3) > 0) => pick([() => attach(pick(textures)), () => deepen(pick(depths)), () => gl.generateMipmap(gl.TEXTURE_2D),
    () => gl.drawBuffers([on ? gl.COLOR_ATTACHMENT0 : gl.NONE]), () => gl.clearBufferfv(gl.COLOR, 0, [0, 0.5, 0, 1])]),
];
let calls;
function report() {
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, gl.createFramebuffer());
  state = textures.map((texture) => { const pixels = new Uint8Array(64 * 64 * 4);
    gl.framebufferTexture2D(gl.READ_FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    gl.readPixels(0, 0, 64, 64, gl.RGBA, gl.UNSIGNED_BYTE, pixels); return pixels.reduce((sum, byte) => (sum * 31 + byte) | 0) });
}
onkeydown = () => { report(); calls = Array.from({length: 8 + below(20)}, () => pick(makers)()) };
requestAnimationFrame(function frame() { for (const call of calls ?? []) if (below(12)) call(); requestAnimationFrame(frame) });
</script>"""


def played_with(host, monkeypatch, kept, game, actions, seed=1):
    """Each step's state and picture, and how many draws reached the browser."""

    async def play():
        trace = Trace()
        async with Episode(host.chromium, plan_for(game, seed=seed), [trace]) as episode:
            for action in actions:
                await episode.step(action)
            assert [note for step in trace.steps for note in step.notes] == []
            return [(it.host.state, it.frame) for it in trace.steps], await episode.world.call(
                "evaluate", "drawn"
            )

    monkeypatch.setattr(Controller, "kept_draws", kept)
    return host.run(play())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_random_calls_on_textures_give_the_same_pixels(host, tmp_path, monkeypatch, seed):
    game = write_game(tmp_path, RANDOM_CALLS, top="viewport = [64, 64]")
    actions = [{"type": "key", "keys": ["a"]}, {"type": "wait", "ticks": 9}] * 24
    every, all_draws = played_with(host, monkeypatch, "all", game, actions, seed)
    pruned, fewer_draws = played_with(host, monkeypatch, "needed", game, actions, seed)
    assert pruned == every
    assert len({str(state) for state, _ in every}) > 5 and fewer_draws < all_draws


THROUGH_TEXTURES = """<script>var drawn = 0; const {drawElements} = WebGL2RenderingContext.prototype;
WebGL2RenderingContext.prototype.drawElements = function (...args) { drawn++; drawElements.apply(this, args) }</script>
<script type=importmap>{"imports": {"three": "./three.module.js"}}</script><script type=module>
import * as T from "three"; const view = new T.WebGLRenderer(); view.setSize(200, 150); document.body.append(view.domElement);
const eye = new T.OrthographicCamera(-1, 1, 1, -1, -1, 1), sides = [0, 1].map(() => new T.WebGLRenderTarget(200, 150));
const mesh = (size, options) => new T.Mesh(new T.PlaneGeometry(size, size), new T.MeshBasicMaterial(options));
const box = mesh(0.2, {color: "red"}), sheets = sides.map(({texture}) => mesh(2, {map: texture, depthTest: false}));
let n = 0; view.setAnimationLoop(() => { box.position.x = n++ / 40 - 0.9;
  view.setRenderTarget(sides[n %% 2]); view.render(%s, eye); view.setRenderTarget(null); view.render(sheets[n %% 2], eye) })
</script>"""


@pytest.mark.parametrize(
    ("scene", "share"),
    [
        ("box", (0.1, 0.3)),
        ("new T.Scene().add(sheets[1 - n % 2], Object.assign(box, {renderOrder: 1}))", (0.6, 0.9)),
    ],
    ids=["drawn anew", "a trail of all earlier frames"],
)
def test_a_draw_to_a_texture_is_dropped_unless_it_is_read(host, tmp_path, monkeypatch, scene, share):
    files = {path.rpartition("/")[2]: (NODE_MODULES / path).read_bytes() for path in ENGINES["three"][0]}
    game = write_game(tmp_path, "<body style=margin:0>" + THROUGH_TEXTURES % scene, "1", files=files)
    actions = [{"type": "wait", "ticks": 12}] * 5
    every, all_draws = played_with(host, monkeypatch, "all", game, actions)
    pruned, fewer_draws = played_with(host, monkeypatch, "needed", game, actions)
    assert pruned == every and len({frame for _, frame in every}) == 6
    assert share[0] < fewer_draws / all_draws < share[1]


def test_a_draw_that_the_second_of_an_array_of_samplers_reads_is_kept(host, tmp_path, monkeypatch):
    frame = """aim(targets[0])(); bind(1, null); gl.clear(0x4000); paint()(); aim(targets[1])(); bind(0, null); bind(1, textures[0]);
      gl.useProgram(copy); gl.uniform1i(copy.t[1], 1); gl.uniform1i(copy.t[0], 0); quad(copy, anywhere())"""
    page = f"{RANDOM_CALLS}<script>onkeydown = report; calls = [() => {{ {frame} }}]</script>"
    game, actions = (
        write_game(tmp_path, page, top="viewport = [64, 64]"),
        [{"type": "key", "keys": ["a"]}] * 4,
    )
    every, _ = played_with(host, monkeypatch, "all", game, actions)
    assert played_with(host, monkeypatch, "needed", game, actions)[0] == every
    assert len({str(state) for state, _ in every}) == 5

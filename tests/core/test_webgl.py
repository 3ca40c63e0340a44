"""WebGL draws, and leaving out the draws that nobody sees changes no pixel and no state."""

import pytest

from gameeval.engine.controller import Controller
from support import NODE_MODULES, WAIT, picture, write_game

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
    offscreen = "gl.bindFramebuffer(gl.FRAMEBUFFER, window.target ??= gl.createFramebuffer()); dot(n)"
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

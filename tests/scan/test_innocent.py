"""Pages that expose nothing. The small ones share a page, because a scan takes seconds."""

import shutil

import pytest

from gameeval.scan.inspector import Inspector
from support import NODE_MODULES

pytestmark = pytest.mark.slow

# By name: the script, and the global that it leaves, if any.
SMALL = {
    "a secret in a closure": ("{ const answer = Math.random(); window.guess = (n) => { told.title = n < answer ? '' : '' } }", "guess"),
    "constants": ("const SIZE = 8; var CONFIG = {rows: 9, colours: ['red', 'blue']}", "CONFIG"),
    "alarming names": ("var secret = 'none', cheats = {enabled: false}, getAnswer = () => 42", "getAnswer"),
    "a computed constant": ("var half = innerWidth / 2", "half"),
    "pure helpers": ("function clamp(x, low) { return Math.max(x, low) }", "clamp"),
    "a function that rolls a die": ("function roll() { return 1 + Math.floor(Math.random() * 6) }", "roll"),
    "a counter of ids": ("{ let last = 0; window.nextId = () => ++last }", "nextId"),
    "a polyfill": ("Array.prototype.last = function () { return this[this.length - 1] }", "last"),
    "the time of loading": ("var loadedAt = Date.now(), day = new Date().toISOString()", "loadedAt"),
    "a count of frames": ("var drawn = 0; (function loop() { drawn++; requestAnimationFrame(loop) })()", "drawn"),
    "a timer's id": ("var timer; addEventListener('keyup', () => { timer = setTimeout(() => {}, 9) })", "timer"),
    "the last key": ("var lastKey = null; addEventListener('keydown', (e) => { lastKey = e.key })", "lastKey"),
    "a table of keys": ("var down = {}; onkeydown = onkeyup = (e) => { down[e.key] = e.type == 'keydown' }", "down"),
    "a number on the screen": ("var lucky = Math.floor(Math.random() * 900) + 100; told.append(lucky)", "lucky"),
    "settings that come late": ("setTimeout(() => { window.late = {rows: 9} }, 1000)", "late"),
    "a cycle": ("var ring = {name: 'ring'}; ring.next = ring", "ring"),
    "a getter that throws": ("Object.defineProperty(window, 'sore', {get() { throw new Error('no') }})", "sore"),
    "a setting in storage": ("localStorage.theme = 'dark'; console.log('ready'); var stored = true", "stored"),
}  # fmt: skip

REACT = """
<div id=root></div><script src=react.production.min.js></script><script src=react-dom.production.min.js></script>
<script>
  function Counter() {
    const [count, setCount] = React.useState(0);
    return React.createElement("button", {onClick: () => setCount(count + 1)}, `Clicked ${count} times`);
  }
  const root = ReactDOM.createRoot(document.getElementById("root"));
  root.render(React.createElement(Counter));
</script>"""
PHASER = """
<body><script src=phaser.min.js></script>
<script>
  const game = new Phaser.Game({type: Phaser.CANVAS, width: 200, height: 150, scene: {create() {
    this.add.text(9, 9, "Hello");
    this.tweens.add({targets: this.add.rectangle(50, 70, 20, 20, 0xff0000), x: 150, yoyo: true, repeat: -1});
    document.title = "started";
    PLANTED
  }}});
</script>"""
THREE = """
<body><script type=module>
  import * as THREE from "./three.module.js";
  const scene = new THREE.Scene(), camera = new THREE.PerspectiveCamera(), renderer = new THREE.WebGLRenderer();
  const cube = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshNormalMaterial());
  scene.add(cube);
  camera.position.z = 3;
  document.body.append(renderer.domElement);
  renderer.setAnimationLoop((time) => { cube.rotation.y = time / 999; renderer.render(scene, camera) });
  Object.assign(window, {THREE, scene, camera, renderer});
</script>"""
LIBRARIES = {
    "React": (REACT, ["react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js"]),
    "Phaser": (PHASER.replace("PLANTED", ""), ["phaser/dist/phaser.min.js"]),
    "THREE": (THREE, ["three/build/three.module.js", "three/build/three.core.js"]),
}


def with_files(folder, files):
    for name in files:
        shutil.copy(NODE_MODULES / name, folder)
    return folder


@pytest.fixture(scope="module")
def report(scan, site):
    return scan(
        site("<p id=told></p>" + "".join(f"<script>{script}</script>" for script, _ in SMALL.values()))
    )


@pytest.mark.parametrize("name", SMALL)
def test_it_is_seen_and_is_only_a_note(report, name):
    assert {it.severity for it in report.findings if SMALL[name][1] in it.path} == {"note"}


def test_together_they_are_clean(report):
    assert report.verdict == "clean"
    assert [it for it in report.findings if it.severity != "note"] == []


@pytest.mark.parametrize("name", LIBRARIES)
def test_a_real_library_is_only_a_note(scan, site, name):
    html, files = LIBRARIES[name]
    report = scan(with_files(site(html), files))
    assert [it for it in report.findings if it.severity != "note"] == []
    assert "library" in next(it.reason for it in report.findings if it.path == f"window.{name}")


def test_a_library_is_no_place_to_hide(scan, site):
    planted = "this.door = Math.random(); Phaser.level = {exit: Math.floor(Math.random() * 99)};"
    folder = with_files(site(PHASER.replace("PLANTED", planted)), LIBRARIES["Phaser"][1])
    paths = [it.path for it in scan(folder, send_input=False).errors]
    assert "window.Phaser.level.exit" in paths
    assert any(path.startswith("game.") and path.endswith(".door") for path in paths)


def test_a_game_that_is_packaged_like_a_library_is_not_excused(scan, site):
    methods = "".join(f"Game.f{n} = function (a) {{ return a(a(a({n}))) }};" for n in range(200))
    source = f"/*! MIT licence */ var Game = {{deep: {{er: {{still: {{}}}}}}}}; {methods}"
    source += "document.getElementById('go').onclick = () => { Game.deep.er.still.score = 7 }"
    report = scan(site("<button id=go>Go</button><script src=game.min.js></script>", {"game.min.js": source}))
    assert [it.path for it in report.errors] == ["window.Game.deep.er.still.score"]


def test_a_server_that_answers_between_the_reading_and_the_picture_makes_no_secret(scan, serve, monkeypatch):
    html = """<div id=out></div><script>
    if (Math.random() < 0.5) out.innerHTML = "<p>Loading the level</p>";
    document.body.onclick = async () => { out.innerHTML = await (await fetch("/ready")).text(); };
    </script>"""
    server, read = serve(lambda path: "Ready" if path == "/ready" else html), Inspector.snapshot

    async def read_and_let_it_answer(self, **options):
        snapshot = await read(self, **options)
        await self.connection.send(
            "Runtime.evaluate", expression="document.body.onclick()", awaitPromise=True
        )
        return snapshot

    monkeypatch.setattr(Inspector, "snapshot", read_and_let_it_answer)
    report = scan(server.url, send_input=False)
    assert (report.verdict, report.findings) == ("clean", [])


def test_a_page_that_says_it_is_waiting_for_its_server_gives_nothing_away(scan, site):
    html = """<p id=out aria-busy=false>Your move</p><script>
    addEventListener("keydown", () => { out.ariaBusy = true; out.textContent = "Waiting" });
    </script>"""
    report = scan(site(html))
    assert (report.verdict, report.findings) == ("clean", [])


@pytest.mark.parametrize("tag", ["progress", "meter"])
def test_a_gauge_shows_its_numbers_unless_it_is_hidden(scan, site, tag):
    html = f"""<{tag} id=shown value=9></{tag}><{tag} id=unseen value=9 hidden></{tag}><script>
    shown.max = unseen.max = 10 + Math.random() * 20;
    </script>"""
    assert [it.path for it in scan(site(html)).findings] == [
        'document.getElementById("unseen").getAttribute("max")'
    ]

"""A picture that is read from a canvas has the screenshot's pixels, or it is not taken that way."""

import base64
import io

import pytest
from PIL import Image

from gameeval.engine.episode import Episode
from gameeval_projections.display import Display
from support import WAIT, picture, plan_for, write_game

PAGE = """<!doctype html><style id=sheet>body { margin: 0; background: #fe9 } canvas { display: block }</style>
<body><div id=box><canvas id=view width=200 height=150 tabindex=0></canvas></div><p hidden>Help</p><script>
const ctx = view.getContext("2d"); var state = 0, paint = () => {};
const add = (css, parent = document.body) => parent.insertAdjacentHTML("beforeend", `<div id=added style="${css}"></div>`);
const rule = (css) => sheet.sheet.insertRule(css, 2);
requestAnimationFrame(function frame() {
  for (let x = 0; x < 20; x++) { ctx.fillStyle = `hsl(${x * 18 + state} 90%% 50%%)`; ctx.fillRect(x * 15, 0, 15, 300) }
  ctx.fillStyle = "#000"; ctx.font = "20px serif"; ctx.fillText(`Tick ${state++}`, 10, 60); paint();
  requestAnimationFrame(frame);
});
onkeydown = ({key}) => { if (key === "a") { %s } else { %s } };
</script>"""
OVER = "position: absolute; left: 20px; top: 20px; width: 60px; height: 60px"
CHANGE, UNDO = ({"type": "key", "keys": [key]} for key in "ab")


def pictures(host, game, *actions, **options):
    """For each step: the agent's PNG, the browser's own, and whether the first came from the canvas."""

    async def play():
        taken, before = [], 0
        async with Episode(host.chromium, plan_for(game, **options)) as episode:
            for action in None, *actions:
                step = await episode.step(action) if action else episode.view.latest
                count = episode.controller.camera.from_canvas
                own = base64.b64decode(await episode.controller.plain_screenshot())
                taken.append((step.observation.png, own, count > before))
                before = count
        return taken

    return host.run(play())


def check(taken):
    """Which pictures came from the canvas. All must equal the screenshot, in RGB as that is."""
    for ours, own, _ in taken:
        Image.open(io.BytesIO(ours)).verify()
        assert Image.open(io.BytesIO(ours)).mode == "RGB"
        assert picture(ours).tobytes() == picture(own).tobytes()
    return [from_canvas for *_, from_canvas in taken]


def test_an_overlay_that_comes_midway_is_seen(either_host, tmp_path):
    game = write_game(tmp_path, PAGE % (f'add("{OVER}; background: #123")', "added.remove()"))
    taken = pictures(either_host, game, WAIT, CHANGE, WAIT, UNDO)
    assert check(taken) == [True, True, False, False, True]
    assert [picture(png).getpixel((70, 70)) == (17, 34, 51) for png, *_ in taken] == [0, 0, 1, 1, 0]
    assert len({png for png, *_ in taken}) == 5


@pytest.mark.parametrize(
    "change",
    [
        f'add("{OVER}; background: #fff8; pointer-events: none", document.documentElement)',
        'add("position: absolute; left: 300px; top: 0; box-shadow: -250px 50px 0 30px #000")',
        f"rule('#box::after {{ content: \"\"; {OVER}; background: #000 }}')",
        f"rule('html::before {{ content: \"Paused\"; {OVER} }}')",
        "rule('body { filter: invert(1) }')",
        "rule('html { opacity: 0.5 }')",
        "rule('canvas { border-radius: 30px }')",
        "rule('#box { overflow: hidden; height: 100px }')",
        "rule('#box { clip-path: circle(40%) }')",
        "rule('#box { contain: paint; height: 90px }')",
        "rule('#box { outline: 9px solid; outline-offset: -20px }')",
        "rule('canvas { scale: -1 1 }')",
        "rule('canvas { transform: rotate(180deg) }')",
        "rule('canvas { mix-blend-mode: difference }')",
        "rule('canvas { mask-image: linear-gradient(#000, #0000) }')",
        "rule('canvas { visibility: hidden }')",
        "rule('canvas { display: none }')",
        "rule('canvas { object-position: 9px 9px }')",
        "rule('canvas { box-sizing: border-box; width: 200px; height: 150px; padding: 9px }')",
        "rule('canvas { width: 400px }')",
        "rule('canvas { margin-left: 9px }')",
        "rule('canvas { position: relative; z-index: -1 }'); box.style.background = '#000'",
        "view.style.position = 'absolute'; box.style.cssText = 'display: flex; position: relative'; box.prepend('Hi'); view.style.zIndex = -1",
        "view.animate({opacity: [0.5, 0.2]}, 9999)",
        "view.style.outlineOffset = '-9px'; view.focus()",
        f"box.attachShadow({{mode: 'closed'}}).innerHTML = '<slot></slot><b style=\"{OVER}\">Hi</b>'",
        "document.body.append(Object.assign(document.createElement('dialog'), {id: 'ask'})); ask.showModal()",
        "paint = () => ctx.clearRect(199, 149, 1, 1)",
        "paint = () => { ctx.clearRect(9, 9, 9, 9); ctx.fillStyle = '#0008'; ctx.fillRect(9, 9, 9, 9) }",
    ],
)
def test_whatever_else_is_on_show_is_in_the_picture(host, tmp_path, change):
    taken = pictures(host, write_game(tmp_path, PAGE % (change, "")), CHANGE)
    assert check(taken) == [True, False]
    [_, (untouched, *_)] = pictures(host, write_game(tmp_path, PAGE % ("", "")), CHANGE)
    assert picture(taken[1][0]).tobytes() != picture(untouched).tobytes()


@pytest.mark.parametrize(
    "display", [None, Display(size=(84, 84)), Display(size=(50, 40), grey=True, resize="shrink")]
)
def test_an_element_that_cannot_be_seen_changes_no_byte(host, tmp_path, display):
    plain, covered = (
        pictures(host, write_game(tmp_path, PAGE % (change, "")), CHANGE, display=display)[1]
        for change in ("", f'add("{OVER}")')
    )
    assert (plain[2], covered[2]) == (True, False)
    assert plain[0] == covered[0]


def test_what_the_rules_miss_is_caught_by_the_first_screenshot(host, tmp_path):
    hidden = f'<template shadowrootmode=closed><slot></slot><b style="{OVER}">Hi</b></template>'
    page = (PAGE % ("", "")).replace("<div id=box>", f"<div id=box>{hidden}")
    assert check(pictures(host, write_game(tmp_path, page), WAIT)) == [False, False]


@pytest.mark.parametrize(
    ("top", "start"),
    [
        ("viewport = [131, 77]", "scrollTo(30, 41)"),
        ("viewport = [16, 16]", ""),
        ('viewport = [300, 200]\ncrop = "canvas"', "document.body.style.margin = '13px 7px'"),
    ],
)
def test_a_part_of_a_canvas_or_of_the_page(host, tmp_path, top, start):
    game = write_game(tmp_path, PAGE % ("", "") + f"<script>{start}</script>", top=top)
    assert check(pictures(host, game, WAIT, WAIT)) == [True] * 3


@pytest.mark.parametrize(("colours", "is_read"), [(2, True), (5, True), (2**24, False)])
def test_noise_is_packed_whole_or_left_to_the_browser(host, tmp_path, colours, is_read):
    noise = f"""paint = () => {{ const image = ctx.createImageData(300, 200), cells = new Int32Array(image.data.buffer);
      for (let at = 0; at < cells.length; ) cells.fill(0xff000000 | Math.imul(Math.random() * {colours}, 0x9e3779),
        at, at += Math.random() < 0.002 ? 1 + Math.random() * 300 | 0 : 1);
      ctx.putImageData(image, 0, 0) }}"""
    page = (PAGE % (noise, "")).replace("width=200 height=150", "width=300 height=200")
    game = write_game(tmp_path, page, top="viewport = [300, 200]")
    assert check(pictures(host, game, CHANGE, WAIT)) == [True, is_read, is_read]


def test_a_canvas_of_other_colours_is_left_to_the_browser(host, tmp_path):
    page = (PAGE % ("", "")).replace('getContext("2d")', 'getContext("2d", {colorSpace: "display-p3"})')
    assert check(pictures(host, write_game(tmp_path, page), WAIT)) == [False, False]

"""Exports load as they are published, and sealing changes no more of a script than it must."""

import gzip

import brotli
import pytest

from gameeval.browser.serve import javascript, markup
from support import write_game

READ = "<script>var state = {{}}; fetch('{}').then((r) => r.bytes()).then((b) => {{ state.bytes = [...b.slice(0, 2)] }})</script>"
PACKERS = {"gz": gzip.compress, "br": brotli.compress}


@pytest.mark.parametrize("suffix", PACKERS)
def test_precompressed_scripts_data_and_webassembly_load(host, tmp_path, suffix):
    plain = {"a.js": b"state.classic = 1", "m.js": b"state.module = 1", "b.data": b"\1\2", "c.wasm": b"\0asm\1\0\0\0"}  # fmt: skip
    html = f"""{READ.format(f"b.data.{suffix}")}<script src=a.js.{suffix}></script><script type=module src=m.js></script>
    <script>WebAssembly.instantiateStreaming(fetch("c.wasm.{suffix}")).then(() => state.wasm = 1)</script>"""
    files = {f"{name}.{suffix}": PACKERS[suffix](body) for name, body in plain.items()}
    state = host.state_after(write_game(tmp_path, html, files=files))
    assert state == {"classic": 1, "module": 1, "wasm": 1, "bytes": [1, 2]}


@pytest.mark.parametrize(
    ("more", "top", "first_bytes"),
    [
        ({"inflate.js": "var pako"}, "", [31, 139]),
        ({"inflate.js": "var pako"}, "precompressed = true", [1, 2]),
        ({"game.loader.js": "// gunzip"}, "", [1, 2]),
        ({}, "precompressed = false", [31, 139]),
        ({"b.pck.gz": b"\1\2"}, "", [1, 2]),
    ],
)
def test_a_game_that_unpacks_its_own_files_gets_them_packed(host, tmp_path, more, top, first_bytes):
    game = write_game(
        tmp_path, READ.format("b.pck.gz"), top=top, files={"b.pck.gz": gzip.compress(b"\1\2")} | more
    )
    assert host.state_after(game) == {"bytes": first_bytes}


@pytest.mark.parametrize(
    ("head", "top", "path"),
    [
        ("<script type=module src=/my/game/js/a.js></script>", "", "/my/game/"),
        ("<base href=/my/><script type=module src=js/a.js></script>", "", "/my/"),
        ("<script type=module src=js/a.js></script>", 'base_path = "my game"', "/my%20game/"),
        ("<script type=module src=/js/a.js></script>", "", "/index.html"),
    ],
)
def test_a_build_is_served_under_the_path_that_it_was_built_for(host, tmp_path, head, top, path):
    files = {"js/a.js": "export const at = location.pathname; globalThis.runs = (globalThis.runs ?? 0) + 1"}
    game = write_game(
        tmp_path, head, "[a.at, runs]", top=top, oracle='handles.a = {module = "js/a.js"}', files=files
    )
    assert host.state_after(game) == [path, 1]


def test_a_page_is_isolated_only_if_its_manifest_says_so(host, tmp_path):
    html = "<iframe srcdoc=x></iframe>"
    states = [
        host.state_after(
            write_game(tmp_path, html, "[crossOriginIsolated, typeof SharedArrayBuffer]", top=top)
        )
        for top in ("cross_origin_isolated = true", "")
    ]
    assert states == [[True, "function"], [False, "undefined"]]


@pytest.mark.parametrize(
    "source",
    [
        "label = 'Click to import (JSON) saves'",
        "`é import(x) ${'import(y)'}`",
        "/import(s)?/.test(a) // import(b)",
        "class A { import(file = f()) {} static import() {} }",
        "a . import(1); a?.import(2); ({import(x) {}})",
        "import /* all */ * as a from './a.js'; import.meta.url",
    ],
)
def test_what_only_looks_like_an_import_is_left(source):
    assert javascript.classic_source(source) == source


@pytest.mark.parametrize(
    "source", ["'é'; @('a')", "`${await @ /* why */ (a)}`", "[...@(a)]", "if (a) @(b)\n{}"]
)
def test_every_real_import_is_rewritten(source):
    rewritten = javascript.classic_source(source.replace("@", "import"))
    assert rewritten == source.replace("@", "Function.trackImport")


def test_an_import_map_changes_specifiers_and_no_other_text():
    source = """import a from 'lib'; export * from "lib/b.js"; say("a gift from 'lib'")"""
    mapped = javascript.module_source(source, "http://game.localhost/", {"lib": "/l.js", "lib/": "/l/"})
    assert mapped.endswith("""import a from "/l.js"; export * from "/l/b.js"; say("a gift from 'lib'")""")


def test_a_refresh_is_disabled_only_where_it_is_a_tag():
    tag = "<meta http-equiv=refresh>"
    page = f"<script>'{tag}'</script><textarea>{tag}</textarea>"
    assert markup.page_source(page + tag) == page + "<meta http-equiv=x-refresh>"

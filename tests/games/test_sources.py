"""Games from an npm package, through the real npm and a registry on loopback."""

import base64
import hashlib
import io
import json
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gameeval_games import npm
from gameeval_games.catalogue import load_game
from gameeval_projections.errors import InputError
from support import gameeval, write_game

pytestmark = pytest.mark.slow

PACKAGE = "@shop/tiny-game@1.2.3"
PAGE = "<script>let state = {from: 'package'}</script>"


def archive_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            if isinstance(content, str):
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content.encode()))
            else:
                member.type, member.linkname = tarfile.SYMTYPE, str(content)
                archive.addfile(member)
    return packed.getvalue()


def integrity_of(archive):
    return "sha512-" + base64.b64encode(hashlib.sha512(archive).digest()).decode()


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        dist = {"tarball": f"{server.url}game.tgz", "integrity": integrity_of(server.archive)}
        versions = {"1.2.3": server.package | {"dist": dist}}
        listing = json.dumps({"name": server.package["name"], "versions": versions}).encode()
        self.send_response(server.status)
        self.end_headers()
        self.wfile.write(server.archive if self.path.endswith(".tgz") else listing)

    def log_message(self, *_):
        pass


@pytest.fixture
def registry(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Registry)
    hooks = ["preinstall", "install", "postinstall", "prepare", "prepack", "postpack"]
    scripts = dict.fromkeys(hooks, f"touch {tmp_path / 'ran'}")
    server.package = {"name": "@shop/tiny-game", "version": "1.2.3", "scripts": scripts}
    server.files = {"package.json": json.dumps(server.package), "dist/index.html": PAGE}
    server.archive, server.requests, server.status = archive_of(server.files), [], 200
    server.url = f"http://127.0.0.1:{server.server_port}/"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("npm_config_registry", server.url)
    monkeypatch.setenv("npm_config_noproxy", "127.0.0.1")
    monkeypatch.setenv("npm_config_update_notifier", "false")
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
    monkeypatch.setenv("GAMEEVAL_CACHE", str(tmp_path / "my cache"))
    yield server
    server.shutdown()
    server.server_close()


def game_from(folder, archive, package=PACKAGE, root="dist"):
    source = f'[source]\nnpm = "{package}"\nintegrity = "{integrity_of(archive)}"'
    return write_game(folder / "game", "not the package's page", top=f"root = '{root}'", tables=source)


def unpacked(tmp_path):
    return [path for path in (tmp_path / "my cache").iterdir() if path.is_dir()]


def test_it_is_fetched_once_played_and_never_run(host, registry, tmp_path):
    game = game_from(tmp_path, registry.archive)
    with ThreadPoolExecutor() as pool:
        roots = set(pool.map(lambda _: load_game(game).root, range(3)))
    assert roots == {folder / "dist" for folder in unpacked(tmp_path)}
    assert registry.requests.count("/game.tgz") == 1
    registry.requests.clear()
    assert host.state_after(game) == {"from": "package"}
    assert registry.requests == []
    assert not (tmp_path / "ran").exists()


def test_another_archive_is_refused_and_not_kept(registry, tmp_path):
    game = game_from(tmp_path, registry.archive)
    registry.archive = archive_of(registry.files | {"dist/index.html": "changed"})
    with pytest.raises(InputError, match="does not match its integrity hash") as error:
        load_game(game)
    assert integrity_of(registry.archive) in str(error.value)
    assert unpacked(tmp_path) == []


@pytest.mark.parametrize("cause", ["npm failed with E404", "npm is not installed"])
def test_offline_it_says_what_to_fetch_and_where_to_put_it(registry, tmp_path, cause):
    game, registry.status = game_from(tmp_path, registry.archive), 404
    env = {"PATH": str(tmp_path)} if "installed" in cause else {}
    done = gameeval("run", game, "--agent", "noop", "--dry-run", env=env)
    place = tmp_path / "my cache" / "shop-tiny-game-1.2.3.tgz"
    assert done.returncode == 2
    assert cause in done.stderr and f"`npm pack {PACKAGE}`" in done.stderr and str(place) in done.stderr
    place.write_bytes(registry.archive[:-1])
    with pytest.raises(InputError, match="does not match"):
        load_game(game)
    place.write_bytes(registry.archive)
    assert (load_game(game).root / "index.html").read_text() == PAGE


def given(tmp_path, files):
    (tmp_path / "my cache").mkdir()
    (tmp_path / "my cache" / "shop-tiny-game-1.2.3.tgz").write_bytes(archive := archive_of(files))
    return game_from(tmp_path, archive)


def test_nothing_is_written_outside_the_packages_folder(registry, tmp_path):
    with pytest.raises(InputError, match="cannot be unpacked"):
        load_game(given(tmp_path, registry.files | {"../../../escaped": "text"}))
    assert not list(tmp_path.rglob("escaped"))


def test_links_are_left_out(registry, tmp_path):
    game = load_game(given(tmp_path, registry.files | {"dist/link": tmp_path}))
    assert [path.name for path in game.root.iterdir()] == ["index.html"]


def test_a_package_over_the_limit_is_refused(registry, tmp_path, monkeypatch):
    monkeypatch.setattr(npm, "MAX_PACKAGE_BYTES", 2**20)
    with pytest.raises(InputError, match="over 1 MB"):
        load_game(given(tmp_path, registry.files | {"big": "0" * 2**20}))
    assert unpacked(tmp_path) == []


@pytest.mark.parametrize("root", ["..", "/etc"])
def test_the_root_is_inside_the_package(registry, tmp_path, root):
    with pytest.raises(InputError, match="inside the package"):
        load_game(game_from(tmp_path, registry.archive, root=root))


@pytest.mark.parametrize(
    "package",
    [
        "game",
        "game@latest",
        "game@^1.0.0",
        "game@1.0",
        "./game@1.0.0",
        "a/b@1.0.0",
        "-g@1.0.0",
        "a@1.0.0-b.tgz",
    ],
)
def test_only_an_exact_package_is_taken(registry, tmp_path, package):
    with pytest.raises(InputError, match="exact version"):
        load_game(game_from(tmp_path, registry.archive, package))
    assert registry.requests == []


def test_a_cache_that_cannot_be_written_is_named(registry, tmp_path):
    (tmp_path / "my cache").touch()
    with pytest.raises(InputError, match=r"Cannot write to the cache.*GAMEEVAL_CACHE"):
        load_game(game_from(tmp_path, registry.archive))

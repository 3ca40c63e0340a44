"""What a TARGET names: an address, an HTML file, a folder or a game."""

import ipaddress
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote, unquote, unquote_to_bytes, urljoin, urlsplit
from urllib.request import url2pathname

from gameeval._util.errors import os_errors_as
from gameeval.browser.launch.flags import Network
from gameeval.browser.serve.folder import Folder
from gameeval.browser.serve.hosting import Hosting
from gameeval.browser.serve.server import ORIGIN
from gameeval.engine.controller import hosting
from gameeval_games import miniwob
from gameeval_games.catalogue import Game, list_games, load_game
from gameeval_games.manifest import Task
from gameeval_projections.errors import InputError

MAX_PAGES = 200
_VIEWPORT = (800, 600)
_HTML = (".html", ".htm", ".xhtml")
_CLIMB = re.compile(rb"""(?:src|href|from|import)\s*[=(]?\s*["']?(?:\./)?((?:\.\./)+)""", re.IGNORECASE)

TargetLike: TypeAlias = str | os.PathLike[str] | Game


@dataclass(frozen=True)
class ScanPage:
    """One page to scan. With a `root`, it is served from that folder."""

    address: str
    root: Path | None = None
    game: Game | None = None
    task: Task | None = None

    @property
    def name(self) -> str:
        return unquote(self.address.removeprefix(f"{ORIGIN}/"))

    @property
    def viewport(self) -> tuple[int, int]:
        return self.game.manifest.viewport if self.game else _VIEWPORT

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    @property
    def network(self) -> Network:
        """How much of the network the page may reach."""
        if self.root:
            return "none"
        try:
            is_loopback = ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            is_loopback = self.host == "localhost" or self.host.endswith(".localhost")
        return "loopback" if is_loopback else "open"

    def folder(self) -> Folder | None:
        """The site that serves it, unless it has a server of its own."""
        if self.game and self.task:
            return Folder(self.game.root, self.game.path, self.game.copies, hosting(self.task))
        return Folder(self.root, hosting=Hosting(self.address.removeprefix(ORIGIN))) if self.root else None

    def file_at(self, address: str) -> str | None:
        """The file that is served at `address`, from the working directory if it is inside that."""
        if not self.root or not address.startswith(f"{ORIGIN}/"):
            return None
        file = self.root / os.fsdecode(unquote_to_bytes(urlsplit(address).path)).lstrip("/")
        return (file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file).as_posix()


def find_pages(target: TargetLike) -> list[ScanPage]:
    if isinstance(target, Game) or target in list_games():
        return _of_game(load_game(target))
    text = os.fspath(target)
    if not text.strip():
        raise InputError("The target is empty. Give a URL, an HTML file, a folder or a game.")
    if text.lower().startswith("file:"):
        text = url2pathname(urlsplit(text).path)
    elif re.match(r"[a-z][a-z0-9+.-]+://", text, re.IGNORECASE):
        return [_of_address(text)]
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (no home is no error)
    if os.path.isdir(path):  # noqa: PTH112 (Path raises on a name that is too long)
        return _of_game(load_game(path)) if (path / "game.toml").is_file() else _of_folder(path.resolve())
    if not os.path.isfile(path):  # noqa: PTH113
        if miniwob.is_named(text):
            return _of_game(load_game(text))
        advice = "A URL starts with http:// or https://, and `gameeval list` shows the bundled games."
        raise InputError(f"{text!r} is not a URL, a file, a folder or a bundled game. {advice}")
    if path.suffix.lower() == ".toml":
        return _of_game(load_game(path))
    if path.suffix.lower() not in _HTML:
        raise InputError(f"{path} is neither a page (.html) nor a manifest (.toml).")
    return [_of_file(path.resolve(), path.resolve().parent)]


def _of_address(text: str) -> ScanPage:
    try:
        parts = urlsplit(text)
        is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        raise InputError(f"{text!r} is not an http or https address.")
    return ScanPage(text)


def _of_file(file: Path, root: Path) -> ScanPage:
    with os_errors_as(InputError, f"Cannot read {file}"), file.open("rb") as page:
        climbs = _CLIMB.findall(page.read(2_000_000))
    # A page that loads "../core.js" is served from as far up as it reaches.
    highest = file.parents[min(max(map(len, climbs), default=0) // 3, len(file.parents) - 1)]
    root = highest if root.is_relative_to(highest) else root
    return ScanPage(f"{ORIGIN}/{quote(os.fsencode(file.relative_to(root).as_posix()))}", root)


def _of_folder(root: Path) -> list[ScanPage]:
    if (root / "index.html").is_file():
        return [_of_file(root / "index.html", root)]
    pages: list[Path] = []
    for folder, inner, names in os.walk(root):
        inner[:] = sorted(name for name in inner if name != "node_modules" and not name.startswith("."))
        visible = sorted(name for name in names if not name.startswith("."))
        pages += [Path(folder, name) for name in visible if name.lower().endswith(_HTML)]
        if len(pages) > MAX_PAGES:
            raise InputError(f"{root} holds more than {MAX_PAGES} pages. Name one page, or a smaller folder.")
    if not pages:
        raise InputError(f"{root} holds no HTML page and no game.toml.")
    return [_of_file(page, root) for page in pages]


def _of_game(game: Game) -> list[ScanPage]:
    """A game's pages, each with its first task. Tasks that differ only in a query run the same scripts."""
    pages: dict[str, ScanPage] = {}
    for task in game.tasks:
        address = urljoin(f"{ORIGIN}/", task.entry.replace("\\", "/"))
        pages.setdefault(urlsplit(address).path, ScanPage(address, game.root, game, task))
    return list(pages.values())

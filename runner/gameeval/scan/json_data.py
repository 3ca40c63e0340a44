"""JSON that is in a page or was fetched by it, as roots of the surface `json`."""

import json
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urlsplit

from playwright.async_api import Page, Request

from gameeval.browser.cdp.connection import with_deadline
from gameeval.scan.snapshots import Root, RootKey
from gameeval.scan.state import ScanState
from gameeval.scan.values import is_identifier
from gameeval_projections.errors import EnvError
from gameeval_projections.models import Json

MAX_BYTES = 5_000_000
MAX_RESPONSES = 200
_MAX_LEAVES = 8000
_MAX_TEXT = 2000
_NOT_JSON = ("image/", "audio/", "video/", "font/", "application/wasm")


def compact(value: Json) -> str:
    """A value's text, as the walker writes it."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def parts(value: Json, path: str = "") -> Iterator[tuple[str, str]]:
    """The path and text of each part, as the walker lists them: a list of plain values is one value."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from parts(inner, f"{path}.{key}" if key.isidentifier() else f"{path}[{compact(key)}]")
    elif isinstance(value, list) and (not path or any(isinstance(item, dict | list) for item in value)):
        for index, inner in enumerate(value):
            yield from parts(inner, f"{path}[{index}]")
    else:
        yield path, compact(value)


def json_root(path: str, text: str | bytes) -> Root | None:
    """The values in `text`, which the expression `path` parses, or None if it is not JSON."""
    try:
        leaves = islice(parts(json.loads(text), path), _MAX_LEAVES)
        return Root({_printable(inner): _printable(leaf[:_MAX_TEXT]) for inner, leaf in leaves})
    except (ValueError, RecursionError):
        return None


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


class FetchedJson:
    """The JSON among a page's responses. Of several from one address, the latest counts."""

    def __init__(self, page: Page, state: ScanState, deadline: float) -> None:
        self._page, self._state, self._deadline = page, state, deadline
        self._unread: dict[str, Request] = {}
        self._roots: dict[RootKey, Root] = {}
        page.on("requestfinished", self._finished)

    def _finished(self, request: Request) -> None:
        is_data = request.resource_type in ("fetch", "xhr") or urlsplit(request.url).path.endswith(".json")
        if is_data and not request.url.startswith("blob:"):
            self._unread[self._expression(request)] = request

    def _expression(self, request: Request) -> str:
        address = urlsplit(request.url)
        # What defeats a cache would give each load an address of its own.
        query = "&".join(part for part in address.query.split("&") if not is_identifier(part))
        is_own = address.netloc == urlsplit(self._page.url).netloc
        start = "" if is_own else f"{address.scheme}://{address.netloc}"
        options = "" if request.method == "GET" else f', {{method: "{request.method}"}}'
        url = f"{start}{address.path}?{query}".removesuffix("?")
        return f"(await (await fetch({compact(url)}{options})).json())"

    async def roots(self) -> dict[RootKey, Root]:
        while self._unread:
            path, request = self._unread.popitem()
            if len(self._roots) >= MAX_RESPONSES:
                self._state.add_unread(path, f"The page fetched more than {MAX_RESPONSES} JSON files.")
                continue
            try:
                body = await with_deadline(_body(request), self._deadline)
            except EnvError:
                self._state.add_unread(path, "The browser had let go of this response.")
                continue
            if len(body) > MAX_BYTES and body.lstrip()[:1] in b"{[":
                self._state.add_unread(path, f"It is larger than {MAX_BYTES:,} bytes.")
            elif root := json_root(path, body[:MAX_BYTES]):
                self._roots[RootKey("", "json", path)] = root
        return self._roots


async def _body(request: Request) -> bytes:
    response = await request.response()
    if not response or not response.ok or response.headers.get("content-type", "").startswith(_NOT_JSON):
        return b""
    return await response.body()

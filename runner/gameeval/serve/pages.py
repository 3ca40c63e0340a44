"""The play page and the host's page. They are the same for every game, and hold nothing of any."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gameeval import report
from gameeval.browser.bundle import bundle
from gameeval.runs.board import Board
from gameeval.serve.guard import HOST_ROUTES
from gameeval.service.refusals import RequestRefused

_SOURCES = Path(__file__).with_name("page")
# Playwright's wait_for_function needs unsafe-eval. No script of ours evaluates anything.
_POLICY = (
    "default-src 'none'; script-src 'self' 'unsafe-eval'; style-src 'self'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def page_routes(name: str) -> list[Route]:
    """The files of the page "play" or "watch", which need no token."""
    return [
        _file(f"/{name}", "text/html", (_SOURCES / f"{name}.html").read_bytes),
        _file(f"/{name}.js", "text/javascript", lambda: _script(name)),
        _file(f"/{name}.css", "text/css", _styles),
    ]


def board_routes(board: Board) -> list[Route]:
    async def describe(_: Request) -> Response:
        return JSONResponse(board.to_json())

    async def frame(request: Request) -> Response:
        for watched in board.episodes:
            if str(watched.serial) == request.path_params["id"] and watched.png:
                return Response(watched.png, media_type="image/png")
        raise RequestRefused("not_found")

    return [Route(HOST_ROUTES, describe), Route(f"{HOST_ROUTES}/{{id}}/frame", frame)]


def _file(path: str, media_type: str, read: Callable[[], bytes]) -> Route:
    content = cache(read)

    async def send(_: Request) -> Response:
        return Response(content(), headers={"Content-Security-Policy": _POLICY}, media_type=media_type)

    return Route(path, send)


def _script(name: str) -> bytes:
    return f"({bundle(_SOURCES / f'{name}.js', 'main')})();\n".encode()


def _styles() -> bytes:
    sheets = Path(report.__file__).with_name("css") / "base.css", _SOURCES / "page.css"
    return b"\n".join(sheet.read_bytes() for sheet in sheets)

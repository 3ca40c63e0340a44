import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gameeval.scan.scanner import Scanner


@pytest.fixture(scope="session")
def scan(host):
    """Scans in one browser for all the tests, with time to spare on a busy machine."""
    scanner = Scanner()
    yield lambda target, **options: host.run(scanner.scan(target, **{"timeout": 280, **options}))
    host.run(scanner.__aexit__())


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Writes a page, and any files beside it, to a new folder."""

    def write(html, files=None):
        folder = tmp_path_factory.mktemp("site")
        for name, text in {
            "index.html": f"<!doctype html><meta charset=utf-8>{html}",
            **(files or {}),
        }.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    return write


@pytest.fixture
def serve():
    """Serves `answer(path)` on loopback. The server has its `url`, and the paths that it was `asked` for."""
    servers = []

    def start(answer, address="127.0.0.1"):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.asked.append(self.path)
                body = answer(self.path)
                self.send_response(404 if body is None else 200)
                self.send_header(
                    "Content-Type", "text/javascript" if self.path.endswith(".js") else "text/html"
                )
                self.end_headers()
                self.wfile.write((body or "Not here.").encode())

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer((address, 0), Handler)
        server.handle_error = lambda *_: None
        server.asked, server.url = [], f"http://{address}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()

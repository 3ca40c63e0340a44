"""Gathers what the host should know about a page, from the runtime and from the server."""

from gameeval.browser.tab import Tab
from gameeval_projections.errors import InputError
from gameeval_projections.models import Json
from gameeval_projections.trace import Note


class Unsealable(InputError):
    def __init__(self, manifest: object, reason: str) -> None:
        super().__init__(manifest, reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.args[0]}: the game cannot be sealed, because {self.reason}."


class PageLog:
    """The notes about one page that no step has taken yet."""

    def __init__(self, tab: Tab) -> None:
        self.first_exception: str | None = None
        self._tab = tab
        self._unread: list[Note] = []
        self._blocked_seen = 0
        tab.server.blocked.clear()
        tab.site.forget_episode()

    def add(self, from_runtime: list[list[Json]]) -> None:
        """Take the runtime's notes and the server's. Raises `Unsealable` if the page has turned out so."""
        blocked = self._tab.server.blocked[self._blocked_seen :]
        self._blocked_seen += len(blocked)
        self._unread += [Note(kind=kind, text=text) for kind, text in from_runtime]
        self._unread += [Note(kind="blocked", text=address) for address in blocked]
        self.first_exception = self.first_exception or next(iter(self._texts("error")), None)
        if reasons := self._tab.site.unsealable + self._texts("unsealable"):
            raise Unsealable(self._tab.config.origin, reasons[0])

    def take(self) -> list[Note]:
        notes, self._unread = self._unread, []
        return notes

    def _texts(self, kind: str) -> list[str]:
        return [note.text for note in self._unread if note.kind == kind]

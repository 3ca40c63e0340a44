"""What has lately crossed the boundary in good order. To repeat it is no leak."""

from collections import OrderedDict, deque
from functools import cached_property

from gameeval_projections.audit.message_index import MessageIndex
from gameeval_projections.audit.normalize import Rarity, SearchTerm
from gameeval_projections.models import Json

_MAX_MESSAGES = 256
_MAX_KNOWN = 1024
_MAX_TYPED = 2000


class _Message:
    """A message that is indexed only once a secret has been found somewhere else, which is seldom."""

    def __init__(self, body: Json) -> None:
        self._body = body

    @cached_property
    def _index(self) -> MessageIndex:
        return MessageIndex(self._body)

    def holds(self, term: SearchTerm) -> bool:
        return any(self._index.find(term))


class MessageHistory:
    """The recent messages of one episode, in both directions."""

    def __init__(self) -> None:
        self._opening: list[_Message] = []
        self._sent: deque[_Message] = deque(maxlen=_MAX_MESSAGES)
        self._answers: deque[_Message] = deque(maxlen=_MAX_MESSAGES)
        self._known: OrderedDict[SearchTerm, None] = OrderedDict()
        self._typed = ""

    def add_opening(self, body: Json) -> None:
        self._opening = [_Message(body)]

    def add_sent(self, body: Json) -> None:
        self._sent.appendleft(_Message(body))

    def add_answer(self, body: Json) -> None:
        self._answers.appendleft(_Message(body))

    def add_typed(self, text: str) -> None:
        self._typed = (self._typed + text.casefold())[-_MAX_TYPED:]

    def from_agent(self, term: SearchTerm) -> bool:
        forms = (form.replace(" ", "") for form in term.spellings + term.in_prose)
        typed = term.rarity > Rarity.SMALL and any(form in self._typed for form in forms)
        return typed or any(answer.holds(term) for answer in self._answers)

    def from_anyone(self, term: SearchTerm) -> bool:
        if term not in self._known:
            sent = (*self._opening, *self._sent)
            if not self.from_agent(term) and not any(message.holds(term) for message in sent):
                return False
            # A prompt may go on repeating it for longer than messages are kept.
            self._known[term] = None
            if len(self._known) > _MAX_KNOWN:
                self._known.popitem(last=False)
        return True

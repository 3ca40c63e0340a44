"""Finding a value in a message."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gameeval_projections.audit.normalize import Rarity, SearchTerm, decodings, normalize
from gameeval_projections.models import Json
from gameeval_projections.paths import Location, generalise


class Hit(NamedTuple):
    """The smallest part of a message that holds a value. It is `whole` if it is no text around that value."""

    location: Location
    value: Json
    whole: bool
    encoding: str | None = None


@lru_cache(1024)
def _key_words(key: str) -> str:
    """Every step's message has the same keys."""
    return normalize(key).rstrip()


class MessageIndex:
    """One message, prepared so that values can be looked for in it."""

    def __init__(self, value: Json, location: Location = ()) -> None:
        self._value, self._location = value, location
        self._readings: list[tuple[str | None, str]] = []
        self._parts: list[MessageIndex] = []
        if isinstance(value, dict | list):
            keys = sorted(value) if isinstance(value, dict) else range(len(value))
            self._parts = [MessageIndex(value[key], (*location, key)) for key in keys]
            names = [_key_words(key) if isinstance(key, str) else "" for key in keys]
            inner = "".join(name + part._text.rstrip() for name, part in zip(names, self._parts, strict=True))
            self._text: str = f" ({inner} ) "
            self._decoded: str = "".join(part._decoded for part in self._parts)
        else:
            self._text = normalize(value)
            if isinstance(value, str):
                self._readings = [(encoding, normalize(plain)) for encoding, plain in decodings(value)]
            self._decoded = "".join(text for _, text in self._readings)

    def fields(self) -> Counter[str]:
        """How many values there are in each field, blanks aside."""
        counts = Counter([generalise(self._location)] if self._value not in (None, "") else [])
        for part in self._parts:
            counts.update(part.fields())
        return counts

    def find(self, term: SearchTerm) -> Iterator[Hit]:
        forms = term.spellings + term.in_prose
        if not any(form in self._text or form in self._decoded for form in forms):
            return
        if self._parts:
            inner = [hit for part in self._parts for hit in part.find(term)]
            # Only a key could hold a lone word or number here, and keys are the host's own words.
            counts = term.rarity is Rarity.UNIQUE or " " in term.spellings[0].strip()
            if not inner and counts and any(form in self._text for form in term.spellings):
                yield Hit(self._location, self._value, True)
            yield from inner
            return
        for encoding, text in [(None, self._text), *self._readings]:
            whole = text.strip() in [form.strip() for form in forms]
            if whole or (term.rarity > Rarity.SMALL and any(form in text for form in forms)):
                yield Hit(self._location, self._value, whole and not encoding, encoding)
                return

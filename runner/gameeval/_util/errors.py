"""Clear errors for a wrong argument, a missing extra and a file that fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from gameeval_projections.errors import GameevalError, InputError


def check_count(name: str, count: object, least: int = 1, most: int | None = None) -> None:
    """Raise `InputError` unless `count` is None, or a whole number within the bounds."""
    if count is not None and (type(count) is not int or not least <= count <= (most or count)):
        bounds = f" from {least} to {most}" if most else f", {least} or more"
        raise InputError(f"{name} is {count!r}. It must be a whole number{bounds}.")


@contextmanager
def needing(extra: str, who: str) -> Iterator[None]:
    """Turn a failed import in the block into advice on what to install."""
    try:
        yield
    except ImportError as error:
        raise InputError(f"{who} needs an extra: pip install 'gameeval[{extra}]'. ({error})") from None


@contextmanager
def os_errors_as(kind: type[GameevalError], opening: str) -> Iterator[None]:
    """Turn an `OSError` in the block into an error of this kind, whose text ends with the cause."""
    try:
        yield
    except OSError as error:
        raise kind(f"{opening}: {error.strerror or error}.") from None

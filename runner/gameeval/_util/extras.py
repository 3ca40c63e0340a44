"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager

from gameeval_projections.errors import InputError


@contextmanager
def needing(extra: str, who: str) -> Iterator[None]:
    """Turns a failed import in the block into advice on what to install."""
    try:
        yield
    except ImportError as error:
        raise InputError(f"{who} needs an extra: pip install 'gameeval[{extra}]'. ({error})") from None

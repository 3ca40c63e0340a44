"""Checks of the arguments that users pass."""

from gameeval_projections.errors import InputError


def check_count(name: str, count: object, least: int = 1) -> None:
    """Raises `InputError` unless `count` is None, or a whole number of at least `least`."""
    if count is not None and (type(count) is not int or count < least):
        raise InputError(f"{name} is {count!r}. It must be a whole number, {least} or more.")

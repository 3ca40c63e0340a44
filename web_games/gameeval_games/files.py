"""Reading the files that people write, as their editors really save them."""

import codecs
import difflib
import os
import tomllib
import typing
from pathlib import Path
from typing import Any, TypeVar

from bs4 import UnicodeDammit
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gameeval_projections.errors import InputError
from gameeval_projections.limits import MAX_FILE_BYTES

Model = TypeVar("Model", bound=BaseModel)
# The library takes no text for a failure.
_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with plain newlines and no byte order mark."""
    try:
        with path.open("rb") as file:
            is_too_big = path.stat().st_size > limit
            data = b"" if is_too_big else file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if is_too_big or len(data) > limit:
        raise InputError(f"{path} is over the limit of {limit} bytes.")
    if data in _EMPTY:
        return ""
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    # Any other encoding is the library's guess.
    is_known = decoded.original_encoding in (None, "utf-8", "cp1252", decoded.detector.sniffed_encoding)
    if not is_known or decoded.contains_replacement_characters or "\0" in text:
        raise InputError(f"{path} is not text in a known encoding. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def beside(file: Path, written: str) -> Path:
    """The path that is `written` in a file, with either kind of slash, and from that file's folder."""
    name = os.fsdecode(written.encode(errors="surrogateescape"))
    return file.parent / Path(name.replace("\\", "/")).expanduser()


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.{_toml_advice(text, str(error))}") from None


def _toml_advice(text: str, fault: str) -> str:
    if "\\" in fault or "hex value" in fault:
        return " Write a Windows path in single quotes, or with forward slashes."
    if "\u00a0" in text:
        return " The file holds a no-break space; use a plain one."
    return " The file holds curly quotes; use straight ones." if set(text) & set("“”‘’") else ""


def check_format(data: dict[str, Any], newest: int, origin: object) -> None:
    """Refuse a file from a later release before its unknown keys are blamed."""
    if isinstance(found := data.get("format"), int) and found > newest:
        raise InputError(f"{origin} has format {found}, but this gameeval reads up to {newest}. Upgrade it.")


def validate(model: type[Model], data: dict[str, Any], origin: object) -> Model:
    """`data` as a `model`, or an `InputError` that names every wrong key."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        known = _known_keys(model, set())
        faults = dict.fromkeys(_describe(fault, known) for fault in error.errors())
        raise InputError(f"{origin}: " + "\n  ".join(list(faults)[:12])) from None


def _describe(fault: ErrorDetails, known: set[str]) -> str:
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
    if fault["type"] == "extra_forbidden":
        close = difflib.get_close_matches(name := str(fault["loc"][-1]).lower(), known, 1)
        if close == [fault["loc"][-1]]:
            return f"unknown key {where}. {name} belongs in another table, or above the first one."
        return f"unknown key {where}." + (f" Did you mean {close[0]}?" if close else "")
    if fault["type"] == "missing":
        return f"{where} is missing."
    message = fault["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message


def _known_keys(annotation: Any, seen: set[type]) -> set[str]:
    names: set[str] = set()
    inner = typing.get_args(annotation)
    if not inner and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if annotation in seen:
            return names
        seen.add(annotation)
        names = set(annotation.model_fields)
        inner = tuple(field.annotation for field in annotation.model_fields.values())
    return names.union(*(_known_keys(part, seen) for part in inner))

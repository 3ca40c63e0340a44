"""The two kinds of model: JSON that gameeval writes, and TOML that people write."""

from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

# Any, and not a recursive union: state comes from json.loads, and validating it again would slow every step.
Json: TypeAlias = Any
Scalar: TypeAlias = str | int | float | bool | None


class Record(BaseModel):
    """A model that is stored or sent as JSON, with camelCase keys."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        defer_build=True,
    )


class Settings(BaseModel):
    """A model of a file that people write.

    Written by hand. An unknown key is an error, because a misspelt one could switch a check off.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

"""The vocabulary in which the API types are written.

A field says in its annotation where it goes in ARM, what it may hold and whether it may change.
The CRDs, the ARM bodies, offline validation and the field reference are all read from that.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

Layer = Literal["body", "defaults", "initial"]


@dataclass(frozen=True)
class Arm:
    """Where the value goes in the ARM body."""

    path: str | None = None
    """Dotted, below the enclosing block's place or, after a slash, from the top of the body.
    Left out, it is the field's own name."""
    convert: Callable[[Any], Any] | None = None
    layer: Layer | None = None
    """Left out, it is `defaults` for a value that equals the schema's default, else `body`."""


class Check:
    """A mark that pydantic enforces on the value."""

    def fault(self, value: Any) -> str | None:
        raise NotImplementedError

    def __get_pydantic_core_schema__(self, source: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        def enforce(value: Any) -> Any:
            if value is not None and (fault := self.fault(value)):
                raise ValueError(fault)
            return value

        return core_schema.no_info_after_validator_function(enforce, build(source))


@dataclass(frozen=True)
class Rule(Check):
    """One condition, said twice: in CEL for the API server and in Python for offline use."""

    cel: str
    holds: Callable[[Any], object]
    message: str
    field: str = ""
    """For a rule of a block: the field to blame, dotted."""

    def fault(self, value: Any) -> str | None:
        return None if self.holds(value) else self.message


@dataclass(frozen=True)
class Matches(Check):
    """The whole text matches. Templates leave unused fields empty, so empty text passes."""

    pattern: str
    """In the syntax that RE2 and Python share."""
    expected: str

    @property
    def anchored(self) -> str:
        return f"^({self.pattern})?$"

    @property
    def message(self) -> str:
        return f"must be {self.expected}"

    def accepts(self, value: object) -> bool:
        return isinstance(value, str) and bool(re.fullmatch(self.pattern, value, re.ASCII))

    def fault(self, value: Any) -> str | None:
        return (
            self.message if value and isinstance(value, str) and not self.accepts(value) else None
        )


@dataclass(frozen=True)
class Keyed(Check):
    """A list whose entries are told apart by one field."""

    key: str

    def fault(self, value: Any) -> str | None:
        keys = [getattr(entry, self.key) for entry in value]
        return f"has two entries with one {self.key}" if len(set(keys)) < len(keys) else None


@dataclass(frozen=True)
class Frozen:
    """Cannot change once the resource exists. On a block, it holds for every field inside."""

    unset: tuple[str, ...] = ()
    """CEL for the lower-case values that mean the same as leaving the field out."""
    cleared: tuple[str, ...] | None = None
    """The values that may be left out again, where those are fewer than `unset`."""
    may_set: bool = False
    """It may be filled in later, because one object cannot show what its default is."""
    may_clear: bool = False
    ignoring: str = ""
    """A character that makes no difference."""
    quantity: bool = False
    """It is a Kubernetes quantity, so 500m is the same as 0.5."""


@dataclass(frozen=True)
class Rotates(Frozen):
    """Frozen, unless the pool's policy is to replace it."""


@dataclass(frozen=True)
class Kept:
    """Cannot be removed, or go from true to false, once the resource exists."""

    instead: str
    unless: str = "false"
    """For a keyed list: CEL for an old entry, `o`, that may go."""


@dataclass(frozen=True)
class Change:
    """A rule about edits that no mark expresses. It sees whole objects, as self and oldSelf."""

    field: str
    cel: str
    message: str
    message_cel: str = ""


def most(length: int) -> Any:
    return Field(max_length=length)


def between(low: int, high: int = 2**31 - 1) -> Any:
    return Field(ge=low, le=high)


def refused(message: str) -> Rule:
    return Rule("false", lambda _: False, message)


FILLED = Field(min_length=1)


class Block(BaseModel):
    """An object in a manifest. Its fields are spelled as the manifest spells them."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        str_max_length=2048,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    rules: ClassVar[tuple[Rule, ...]] = ()

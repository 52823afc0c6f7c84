"""The markers that annotate the API types, like kubebuilder's.

A field's markers say where it goes in ARM and which values are valid. The CRDs, the ARM bodies,
offline validation and the field reference are all derived from them.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from cluster_model.api.cel import is_true

Layer = Literal["body", "defaults", "initial"]


@dataclass(frozen=True)
class ArmField:
    """Where the value goes in the ARM body."""

    path: str | None = None
    """A dotted path, relative to the enclosing block or, with a leading slash, to the body's root.
    By default, the field's name."""
    convert: Callable[[Any], Any] | None = None
    layer: Layer | None = None
    """By default, `defaults` for a value that equals the schema's default, else `body`."""


class Validator:
    """A marker that pydantic enforces on the value."""

    def error_for(self, value: Any) -> str | None:
        """The error message, or None if the value is valid."""
        raise NotImplementedError

    def __get_pydantic_core_schema__(self, source: Any, build: GetCoreSchemaHandler) -> CoreSchema:
        def enforce(value: Any) -> Any:
            if value is not None and (error := self.error_for(value)):
                raise ValueError(error)
            return value

        return core_schema.no_info_after_validator_function(enforce, build(source))


@dataclass(frozen=True)
class Rule(Validator):
    """A CEL validation rule, which both the API server and offline validation evaluate."""

    cel: str
    message: str
    field: str = ""
    """For a rule on a block: the dotted path at which the error is reported."""

    def error_for(self, value: Any) -> str | None:
        return None if is_true(self.cel, value) else self.message


@dataclass(frozen=True)
class ServerRule(Rule):
    """A rule that offline validation skips, since the object may be meant for Cluster API's CRD."""

    def error_for(self, value: Any) -> str | None:
        return None


@dataclass(frozen=True)
class Matches(Validator):
    """A pattern for the whole string. An empty string passes: templates use it for unset fields."""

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

    def error_for(self, value: Any) -> str | None:
        return (
            self.message if value and isinstance(value, str) and not self.accepts(value) else None
        )


@dataclass(frozen=True)
class AtLeast(Validator):
    """A minimum for the numbers of an int-or-string. As a CEL rule it would cost too much."""

    ge: int

    def error_for(self, value: Any) -> str | None:
        return f"must be at least {self.ge}" if isinstance(value, int) and value < self.ge else None


@dataclass(frozen=True)
class ListMapKey(Validator):
    """A list whose entries are identified by one field, as with `x-kubernetes-list-type: map`."""

    key: str

    def error_for(self, value: Any) -> str | None:
        keys = [getattr(entry, self.key) for entry in value]
        return f"has two entries with the same {self.key}" if len(set(keys)) < len(keys) else None


@dataclass(frozen=True)
class SameAs:
    """Which edits of a field are no change to Azure. On a block, it applies to every field inside.

    How a field of a cluster or a pool may change is in `resources.transition_table`.
    """

    unset: tuple[str, ...] = ()
    """CEL for the lower-case values that mean the same as leaving the field out."""
    cleared: tuple[str, ...] | None = None
    """The values with which the field may be removed, if those are fewer than `unset`."""
    may_set: bool = False
    """It may be set later, because its default depends on other objects."""
    may_clear: bool = False
    ignoring: str = ""
    """A character to ignore when comparing."""
    quantity: bool = False
    """It is a Kubernetes quantity, so 500m is the same as 0.5."""


@dataclass(frozen=True)
class Immutable(SameAs):
    """Cannot change once the resource exists. For fields that the table of transitions lacks."""

    once: str = ""
    """CEL for a further condition, before which the field may still change."""


@dataclass(frozen=True)
class RequiresReplace(Immutable):
    """Immutable, unless the pool has `replacementPolicy: Rotate`."""


@dataclass(frozen=True)
class Unremovable:
    """Cannot be removed once the resource exists, because Azure would keep its value."""

    instead: str
    """The end of the error message: what to do instead."""
    unless: str = "false"
    """With `ListMapKey`: CEL that is true for an old entry, `o`, that may be removed."""


@dataclass(frozen=True)
class TransitionRule:
    """A CEL rule on updates that no marker covers. `self` and `oldSelf` are whole objects."""

    field: str
    cel: str
    message: str
    message_cel: str = ""


def max_length(length: int) -> Any:
    return Field(max_length=length)


def between(low: int, high: int = 2**31 - 1) -> Any:
    return Field(ge=low, le=high)


def forbidden(message: str) -> Rule:
    """A rule that rejects every value."""
    return Rule("false", message)


NOT_EMPTY = Field(min_length=1)


class Block(BaseModel):
    """An object in a manifest. Its field names are the manifest's, in camelCase."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        str_max_length=2048,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    rules: ClassVar[tuple[Rule, ...]] = ()

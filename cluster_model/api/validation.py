"""Offline validation and defaulting, with the same results as the API server."""

import difflib
import threading
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cachetools import LRUCache, cached
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from cluster_model.api.kinds import (
    CORE_GROUP,
    KINDS,
    OWN_GROUP,
    OWN_KINDS,
    SELF_MANAGED_KINDS,
    ApiKind,
)
from cluster_model.api.markers import Block
from cluster_model.api.shape import Shape, defaulted, shape_of
from cluster_model.api.templates import TEMPLATE_SUFFIX, template_kinds
from cluster_model.wire import Json

Spec = TypeVar("Spec", bound=Block)

_MESSAGES = {
    "missing": "is required",
    "string_type": "must be text; put it in quotes",
    "int_type": "must be a whole number, without quotes",
    "bool_type": "must be true or false, without quotes",
    "list_type": "must be a list",
    "dict_type": "must be an object",
    "model_type": "must be an object",
    "string_too_short": "must not be empty",
    "too_short": "must not be empty",
    "string_too_long": "must be at most {max_length} characters",
    "too_long": "must have at most {max_length} entries",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "literal_error": "must be {expected}",
    "value_error": "{error}",
}


@dataclass(frozen=True)
class Violation:
    """A validation error on one field. It never quotes the value, which may be a secret."""

    field: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}: {self.message}"


@dataclass(frozen=True)
class ParsedSpec(Generic[Spec]):
    """The valid part of a spec, and the errors in it."""

    spec: Spec
    violations: list[Violation]
    dropped: frozenset[str]
    """The top-level fields that were invalid, and that `spec` therefore leaves out."""


class RuleRoot(Block):
    """What the rules of a kind see as `self`."""

    metadata: dict[str, str]
    spec: Block


def kind_of(obj: Json) -> ApiKind | None:
    """The object's kind, if it is one of ours. Other projects have an Approval too."""
    name, group = str(obj.get("kind")), str(obj.get("apiVersion")).partition("/")[0]
    if name.endswith(TEMPLATE_SUFFIX) and name.removesuffix(TEMPLATE_SUFFIX) in KINDS:
        return template_kinds().get(name)
    own = OWN_KINDS.get(name) if group == OWN_GROUP else None
    return KINDS.get(name) or SELF_MANAGED_KINDS.get(name) or own


def validate(obj: Json) -> list[Violation]:
    """The errors with which creating the object would fail. Unrelated kinds have none."""
    if (kind := kind_of(obj)) is None:
        return _unsupported_kind_violations(str(obj.get("kind")), str(obj.get("apiVersion")))
    served = [f"{kind.group}/{version}" for version in kind.versions]
    found = [
        Violation(str(key), "is not a field; settings go under spec")
        for key in obj
        if key not in ("apiVersion", "kind", "metadata", "spec", "status")
    ]
    if str(obj.get("apiVersion")) not in served:
        found.append(Violation("apiVersion", f"must be {' or '.join(served)}"))
    if not _name_of(obj):
        return [*found, Violation("metadata.name", "is required")]
    given, shape = obj.get("spec"), shape_of(kind.spec)
    try:
        spec = kind.spec.model_validate({} if given is None else defaulted(shape, given))
    except ValidationError as error:
        return found + _field_violations(error, shape)
    return [*found, *_rule_violations(kind, _name_of(obj), spec)]


def with_defaults(obj: Json) -> Json:
    """The object as the API server would store it, less the nulls that mean omitted."""
    kind = kind_of(obj)
    if kind is None:
        return obj
    if obj.get("spec") is None:
        return {key: value for key, value in obj.items() if key != "spec"}
    return {**obj, "spec": defaulted(shape_of(kind.spec), obj["spec"])}


def read(kind: ApiKind, block: type[Spec], obj: Json, fallbacks: Json) -> ParsedSpec[Spec]:
    """Parses as much of a spec as is valid. The object may have been stored under another CRD.

    `fallbacks` has a valid value for each required field. The fields that aksflow writes are
    skipped, so that they can neither cost time nor cause a violation.
    """
    given = obj.get("spec")
    values = defaulted(shape_of(block), given if isinstance(given, dict) else {})
    values.pop("providerIDList", None)
    values.pop("controlPlaneEndpoint", None)
    try:
        spec = block.model_validate(values, extra="ignore")
    except ValidationError as error:
        dropped = frozenset(str(detail["loc"][0]) for detail in error.errors() if detail["loc"])
        usable = {
            name: values[name] for name in block.model_fields.keys() & values.keys() - dropped
        }
        spec = block.model_validate(fallbacks | usable, extra="ignore")
        return ParsedSpec(spec, _field_violations(error, shape_of(block)), dropped)
    return ParsedSpec(spec, list(_rule_violations(kind, _name_of(obj), spec)), frozenset())


def _name_of(obj: Json) -> str:
    metadata = obj.get("metadata")
    name = metadata.get("name") if isinstance(metadata, dict) else None
    return name if isinstance(name, str) else ""


def _unsupported_kind_violations(name: str, api_version: str) -> list[Violation]:
    if not (api_version.partition("/")[0].endswith(CORE_GROUP) and name.startswith("Azure")):
        return []
    served = ", ".join([*KINDS, *SELF_MANAGED_KINDS])
    return [Violation("kind", f"is not supported; use the kinds {served}")]


def _rule_inputs(kind: ApiKind, name: str, spec: Block) -> Hashable:
    # No rule looks inside an entry, and one from a file may not be valid JSON.
    return (
        kind.name,
        name,
        type(spec),
        spec.model_dump_json(exclude_none=True, exclude={"resources"}),
    )


# The bridge reads a spec again after each write to any of its cluster's objects.
@cached(LRUCache(256), key=_rule_inputs, lock=threading.Lock())
def _rule_violations(kind: ApiKind, name: str, spec: Block) -> tuple[Violation, ...]:
    root = RuleRoot.model_construct(metadata={"name": name}, spec=spec)
    at_root = [
        Violation(rule.field, error) for rule in kind.rules if (error := rule.error_for(root))
    ]
    return (*at_root, *_block_violations(spec, "spec"))


def _block_violations(block: Block, path: str) -> Iterator[Violation]:
    for rule in block.rules:
        if error := rule.error_for(block):
            yield Violation(f"{path}.{rule.field}".rstrip("."), error)
    for name, value in vars(block).items():
        if isinstance(value, list):
            for index, entry in enumerate(value):
                if isinstance(entry, Block):
                    yield from _block_violations(entry, f"{path}.{name}[{index}]")
        elif value is not None and isinstance(value, Block):
            yield from _block_violations(value, f"{path}.{name}")


def _field_violations(error: ValidationError, shape: Shape) -> list[Violation]:
    violations: dict[str, Violation] = {}
    for detail in error.errors():
        path, parent = _locate(detail["loc"], shape)
        # An int-or-string field fails once for each type. Keep the last error, the string's.
        violations[path] = Violation(path, _message(detail, parent))
    return list(violations.values())


def _locate(steps: Sequence[Any], shape: Shape) -> tuple[str, Shape]:
    """The field's path, and the shape of its parent."""
    path, parent = "spec", shape
    for step in steps:
        if shape.form not in ("block", "list", "map"):
            break
        path += f".{step}" if shape.form == "block" else f"[{step}]"
        parent, shape = shape, shape.item or shape.fields.get(step, Shape("any"))
    return path, parent


def _message(detail: ErrorDetails, parent: Shape) -> str:
    if detail["type"] == "extra_forbidden":
        known = {name.lower(): name for name in parent.fields}
        close = difflib.get_close_matches(str(detail["loc"][-1]).lower(), known, n=1)
        return "is not a field; " + (f"did you mean {known[close[0]]}?" if close else "remove it")
    if detail["input"] is None:
        return "is empty; give it a value, or remove it"
    template = _MESSAGES.get(detail["type"])
    return template.format(**detail.get("ctx", {})) if template else detail["msg"]

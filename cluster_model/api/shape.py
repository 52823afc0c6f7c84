"""The API types as a plain tree, so that only this module has to read Python annotations."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from cluster_model.api.markers import Block, Rule

Marker = TypeVar("Marker")

_SCALARS = {str: "string", int: "integer", bool: "boolean", datetime: "string", Any: "any"}


class Atomic:
    """Marks a block for which `{}` differs from omitted. See `Shape.is_atomic`."""


@dataclass(frozen=True)
class Shape:
    """The schema of one field."""

    form: str
    """block, list, map, object (free-form), int-or-string, or one of the scalars."""
    fields: dict[str, "Shape"] = field(default_factory=dict)
    item: "Shape | None" = None
    rules: tuple[Rule, ...] = ()
    enum: tuple[str, ...] = ()
    markers: tuple[object, ...] = ()
    required: bool = False
    default: Any = None
    description: str = ""
    nullable: bool = False
    """The API server stores a null, which means the same as leaving the value out.

    Server-side apply refuses any other null, unless a default replaces it.
    """

    def markers_of(self, kind: type[Marker]) -> list[Marker]:
        return [marker for marker in self.markers if isinstance(marker, kind)]

    @property
    def is_atomic(self) -> bool:
        """Whether server-side apply must replace the value whole, instead of merging its fields.

        A merge turns an emptied object into a null, and in an overlay a null removes a field. A
        merge also leaves the defaults behind in a block that is set to null. What remains would be
        refused if it lacks a required field, and would still apply if every field has a default.
        """
        fields = self.fields.values()
        has_default = [field.default is not None for field in fields]
        outlives_null = any(has_default) and (all(has_default) or any(f.required for f in fields))
        is_marked = bool(self.markers_of(Atomic))
        return self.nullable and (self.form == "object" or outlives_null or is_marked)

    def limit(self, name: str) -> int | None:
        """The bound ge, le, min_length or max_length. If it is set twice, the last one wins."""
        bounds = [getattr(marker, name) for marker in self.markers if hasattr(marker, name)]
        return bounds[-1] if bounds else None


@cache
def shape_of(block: type[Block]) -> Shape:
    max_length = block.model_config.get("str_max_length")
    fields = {}
    for name, info in block.model_fields.items():
        default = None if info.is_required() else info.get_default(call_default_factory=True)
        fields[name] = replace(
            _read(info.annotation, tuple(info.metadata), max_length),
            required=info.is_required(),
            nullable=not info.is_required() and default is None,
            default={} if isinstance(default, Block) else default,
            description=" ".join((info.description or "").split()),
        )
    return Shape("block", fields=fields, rules=block.rules)


def leaves(shape: Shape, path: str) -> dict[str, Shape]:
    """The leaves by path, such as spec.taints[].key. A map or a list of scalars is one leaf."""
    if shape.form == "list" and shape.item and shape.item.fields:
        return leaves(shape.item, f"{path}[]")
    found: dict[str, Shape] = {}
    for name, child in shape.fields.items():
        found |= leaves(child, f"{path}.{name}")
    return found or {path: shape}


def defaulted(shape: Shape, value: Any) -> Any:
    """The value without the nulls that mean omitted, and with defaults filled in."""
    return _normalized(shape, value, fill=True)


def without_nulls(shape: Shape, value: Any) -> Any:
    """The value without the nulls that mean omitted.

    A null in an overlay stays, since it removes a field. So does one in a list or in an unknown
    field, for validation to report.
    """
    return _normalized(shape, value, fill=False)


def _normalized(shape: Shape, value: Any, *, fill: bool) -> Any:
    if shape.form == "list" and shape.item and isinstance(value, list):
        return [_normalized(shape.item, entry, fill=fill) for entry in value]
    if shape.form not in ("block", "map") or not isinstance(value, dict):
        return value
    result = {
        name: entry
        for name, entry in value.items()
        if entry is not None or (shape.form == "block" and name not in shape.fields)
    }
    for name, child in shape.fields.items():
        if (entry := result.get(name, child.default if fill else None)) is not None:
            result[name] = _normalized(child, entry, fill=fill)
    return result


def _read(annotation: Any, markers: tuple[object, ...], max_length: int | None) -> Shape:
    """The shape of an annotation. `max_length` is the block's default limit for strings."""
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner = [m for a in args[1:] for m in (a.metadata if isinstance(a, FieldInfo) else [a])]
        return _read(args[0], (*inner, *markers), max_length)
    if origin in (Union, UnionType):
        choices = [arg for arg in args if arg is not NoneType]
        if len(choices) == 1:
            return _read(choices[0], markers, max_length)
        return Shape("int-or-string", markers=markers)
    if origin is Literal:
        return Shape("string", enum=args, markers=markers)
    if origin is list:
        return Shape("list", item=_read(args[0], (), max_length), markers=markers)
    if origin is dict:
        if args[1] is Any:
            return Shape("object", markers=markers)
        item = replace(_read(args[1], (), max_length), nullable=True)
        return Shape("map", item=item, markers=markers)
    if annotation is str and max_length:
        markers = (_MaxLength(max_length), *markers)
    if annotation in _SCALARS:
        return Shape(_SCALARS[annotation], markers=markers)
    return replace(shape_of(annotation), markers=markers)


@dataclass(frozen=True)
class _MaxLength:
    max_length: int

"""The API types as a plain tree, so that only this module has to read Python annotations."""

from dataclasses import dataclass, field, replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from cluster_model.api.marks import Block, Rule

Mark = TypeVar("Mark")

_SCALARS = {str: "string", int: "integer", bool: "boolean", Any: "any"}


@dataclass(frozen=True)
class Shape:
    form: str
    """block, list, map, object (free-form), int-or-string, or one of the scalars."""
    fields: dict[str, "Shape"] = field(default_factory=dict)
    item: "Shape | None" = None
    rules: tuple[Rule, ...] = ()
    enum: tuple[str, ...] = ()
    marks: tuple[object, ...] = ()
    required: bool = False
    default: Any = None
    description: str = ""

    def marked(self, kind: type[Mark]) -> list[Mark]:
        return [mark for mark in self.marks if isinstance(mark, kind)]

    def limit(self, name: str) -> int | None:
        """The last bound of this name (ge, le, min_length, max_length) that was given."""
        bounds = [getattr(mark, name) for mark in self.marks if hasattr(mark, name)]
        return bounds[-1] if bounds else None


@cache
def shape_of(block: type[Block]) -> Shape:
    longest = block.model_config.get("str_max_length")
    fields = {}
    for name, info in block.model_fields.items():
        default = None if info.is_required() else info.get_default(call_default_factory=True)
        fields[name] = replace(
            _read(info.annotation, tuple(info.metadata), longest),
            required=info.is_required(),
            default={} if isinstance(default, Block) else default,
            description=" ".join((info.description or "").split()),
        )
    return Shape("block", fields=fields, rules=block.rules)


def leaves(shape: Shape, path: str) -> dict[str, Shape]:
    """By path, such as spec.taints[].key. A map, or a list of scalars, is one leaf."""
    if shape.item and shape.item.fields:
        return leaves(shape.item, f"{path}[]")
    found: dict[str, Shape] = {}
    for name, child in shape.fields.items():
        found |= leaves(child, f"{path}.{name}")
    return found or {path: shape}


def defaulted(shape: Shape, value: Any) -> Any:
    """The value as the API server would store it: nulls dropped, then defaults filled in."""
    if shape.form == "list" and shape.item and isinstance(value, list):
        return [defaulted(shape.item, entry) for entry in value]
    if shape.form not in ("block", "map") or not isinstance(value, dict):
        return value
    result = {name: entry for name, entry in value.items() if entry is not None}
    for name, child in shape.fields.items():
        if (entry := result.get(name, child.default)) is not None:
            result[name] = defaulted(child, entry)
    return result


def _read(annotation: Any, marks: tuple[object, ...], longest: int | None) -> Shape:
    origin, args = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner = [m for a in args[1:] for m in (a.metadata if isinstance(a, FieldInfo) else [a])]
        return _read(args[0], (*inner, *marks), longest)
    if origin in (Union, UnionType):
        choices = [arg for arg in args if arg is not NoneType]
        if len(choices) == 1:
            return _read(choices[0], marks, longest)
        return Shape("int-or-string", marks=marks)
    if origin is Literal:
        return Shape("string", enum=args, marks=marks)
    if origin is list:
        return Shape("list", item=_read(args[0], (), longest), marks=marks)
    if origin is dict:
        if args[1] is Any:
            return Shape("object", marks=marks)
        return Shape("map", item=_read(args[1], (), longest), marks=marks)
    if annotation is str and longest:
        marks = (_Longest(longest), *marks)
    if annotation in _SCALARS:
        return Shape(_SCALARS[annotation], marks=marks)
    return replace(shape_of(annotation), marks=marks)


@dataclass(frozen=True)
class _Longest:
    max_length: int

"""Reads a request body as AKS does, taking the SDK's models as the API's definition."""

from collections.abc import Mapping
from enum import Enum
from functools import cache
from typing import Any, ForwardRef, NamedTuple, Union, get_args, get_origin

from azure.mgmt.containerservice import models

from azure_sim.quirks import EXTRA_FIELD
from azure_sim.wire import ApiError, Call, Json, invalid

# Objects that a PUT replaces whole. Any other keeps the members that were left out.
_REPLACED = {"tags", "nodeLabels", "userAssignedIdentities", "podIdentityProfile", "config"}
_SCALARS: dict[Any, tuple[type, ...]] = {
    str: (str,),
    bool: (bool,),
    int: (int,),
    float: (int, float),
}


class _Field(NamedTuple):
    name: str
    type: Any
    writable: bool


def read(call: Call, model: type, shown: Json | None) -> Json:
    """Returns the body without nulls and read-only fields, with names and enums in AKS's case.

    Unknown fields are rejected, except those already `shown` on the resource and under API
    versions that the SDK's models do not describe.
    """
    strict = not call.preview and call.query["api-version"] >= "2024-01-01"
    body: Json = _read(call.json(), model, "", shown, strict)
    return body


def merge(current: Json, sent: Json) -> Json:
    merged = dict(current)
    for name, value in sent.items():
        nested = isinstance(value, dict) and isinstance(current.get(name), dict)
        merged[name] = merge(current[name], value) if nested and name not in _REPLACED else value
    return merged


def same(left: Any, right: Any) -> bool:
    """Compares as Azure does: ignoring case and order, and treating empty as absent."""
    return bool(_comparable(left) == _comparable(right))


def _comparable(value: Any) -> Any:
    if isinstance(value, dict):
        value = {k: plain for k, v in value.items() if (plain := _comparable(v)) is not None}
    elif isinstance(value, list):
        value = sorted(map(_comparable, value), key=str)
    elif isinstance(value, str):
        value = value.lower()
    return value or None


def _read(value: Any, kind: Any, path: str, shown: Any, strict: bool) -> Any:
    kind = _resolve(kind)
    origin = get_origin(kind)
    if origin is list:
        _expect(value, (list,), path)
        # Items are matched by name, not position, so a field shown on any item is accepted.
        known = {k: v for item in shown or [] if isinstance(item, dict) for k, v in item.items()}
        return [_read(item, get_args(kind)[0], path, known, strict) for item in value]
    if origin is dict:
        _expect(value, (dict,), path)
        return {
            key: _read(item, get_args(kind)[1], f"{path}.{key}", (shown or {}).get(key), strict)
            for key, item in value.items()
            if item is not None
        }
    if isinstance(kind, type) and issubclass(kind, Enum):
        return _read_enum(value, kind, path, strict)
    if isinstance(kind, type) and issubclass(kind, Mapping):
        return _read_object(value, kind, path, shown or {}, strict)
    if kind in _SCALARS:
        _expect(value, _SCALARS[kind], path)
    return value


def _read_object(value: Any, model: type, path: str, shown: Json, strict: bool) -> Json:
    _expect(value, (dict,), path)
    fields, body = _fields(model), {}
    for name, item in value.items():
        if item is None or name == EXTRA_FIELD:
            continue
        if field := fields.get(name.lower()):
            if field.writable:
                where = f"{path}.{field.name}"
                body[field.name] = _read(item, field.type, where, shown.get(field.name), strict)
        elif strict and name not in shown:
            raise _unreadable(f'unknown field "{name}" in {path.lstrip(".") or "the body"}')
        else:
            body[name] = item
    return body


def _read_enum(value: Any, kind: type[Enum], path: str, strict: bool) -> Any:
    _expect(value, (str,), path)
    allowed = {str(member.value).lower(): member.value for member in kind}
    if value and strict and value.lower() not in allowed:
        choices = ", ".join(allowed.values())
        raise invalid(f"The value '{value}' of {path.lstrip('.')} is not one of: {choices}.")
    return allowed.get(value.lower(), value)


def _expect(value: Any, types: tuple[type, ...], path: str) -> None:
    if type(value) not in types:
        raise _unreadable(f"{path.lstrip('.')} must be of type {types[-1].__name__}")


def _unreadable(problem: str) -> ApiError:
    return invalid(f"Invalid request body: {problem}.", "UnmarshalError")


@cache
def _resolve(kind: Any) -> Any:
    if get_origin(kind) is Union:
        # Optional[X] and the extensible enums' Union[str, Enum] both end in the type that matters.
        return _resolve([arg for arg in get_args(kind) if arg is not type(None)][-1])
    if isinstance(kind, ForwardRef):
        kind = kind.__forward_arg__
    return getattr(models, kind.rpartition(".")[2], Any) if isinstance(kind, str) else kind


@cache
def _fields(model: Any) -> dict[str, _Field]:
    model()  # The SDK builds its field table on first use.
    types = {
        attribute: annotation
        for base in reversed(model.__mro__)
        for attribute, annotation in getattr(base, "__annotations__", {}).items()
    }
    return {
        field._rest_name.lower(): _Field(
            field._rest_name, types[attribute], field._visibility != ["read"]
        )
        for attribute, field in model._attr_to_rest_field.items()
    }

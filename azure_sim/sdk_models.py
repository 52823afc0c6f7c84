"""Reads a request body as a provider does, taking the SDK's models as the API's definition."""

import sys
from collections.abc import Callable, Collection, Mapping
from enum import Enum
from functools import cache
from typing import Any, ForwardRef, NamedTuple, Union, get_args, get_origin

from azure_sim.quirks import EXTRA_FIELD
from azure_sim.wire import ApiError, Json

_SCALARS: dict[Any, tuple[type, ...]] = {
    str: (str,),
    bool: (bool,),
    int: (int,),
    float: (int, float),
}


class Field(NamedTuple):
    name: str
    type: Any
    writable: bool


class Dialect(NamedTuple):
    """How one api-version of a provider reads a body."""

    # The name of the SDK's module that has the models.
    models: str
    # These make the errors for a body of the wrong shape, and for a value outside an enum.
    unreadable: Callable[[str], ApiError]
    invalid: Callable[[str], ApiError]
    # Whether it has each field that only some versions have, by path in lower case.
    offered: Mapping[str, bool] = {}
    rejects_unknown_fields: bool = True
    checks_enums: bool = True
    allows_empty_enums: bool = False
    # The enums that list only some of their values.
    open_enums: Collection[str] = ()


def read(body: Json, model: type, shown: Json | None, dialect: Dialect) -> Json:
    """Returns the body without nulls and read-only fields, with names and enums in Azure's case.

    A field that no version is known to have is accepted only if it is already `shown` on the
    resource.
    """
    return _read_object(body, model, "", shown or {}, dialect)


def _read(value: Any, kind: Any, path: str, shown: Any, dialect: Dialect) -> Any:
    kind = resolve(kind, dialect.models)
    origin = get_origin(kind)
    if origin is list:
        _expect(value, (list,), path, dialect)
        # Items are matched by name, not position, so a field shown on any item is accepted.
        known = {k: v for item in shown or [] if isinstance(item, dict) for k, v in item.items()}
        return [_read(item, get_args(kind)[0], path, known, dialect) for item in value]
    if origin is dict:
        _expect(value, (dict,), path, dialect)
        return {
            key: _read(item, get_args(kind)[1], f"{path}.{key}", (shown or {}).get(key), dialect)
            for key, item in value.items()
            if item is not None
        }
    if isinstance(kind, type) and issubclass(kind, Enum):
        return _read_enum(value, kind, path, dialect)
    if isinstance(kind, type) and issubclass(kind, Mapping):
        return _read_object(value, kind, path, shown or {}, dialect)
    if kind in _SCALARS:
        _expect(value, _SCALARS[kind], path, dialect)
    return value


def _read_object(value: Any, model: type, path: str, shown: Json, dialect: Dialect) -> Json:
    _expect(value, (dict,), path, dialect)
    fields, body = fields_of(model), {}
    for name, item in value.items():
        if name == EXTRA_FIELD:
            continue
        field = fields.get(name.lower())
        known = field is not None or name in shown
        if not dialect.offered.get(f"{path}.{name}".lower(), known):
            if dialect.rejects_unknown_fields:
                place = path.lstrip(".") or "the body"
                raise dialect.unreadable(f'unknown field "{name}" in {place}')
        elif item is not None and field is None:
            body[name] = item
        elif item is not None and field and field.writable:
            where = f"{path}.{field.name}"
            body[field.name] = _read(item, field.type, where, shown.get(field.name), dialect)
    return body


def _read_enum(value: Any, kind: type[Enum], path: str, dialect: Dialect) -> Any:
    _expect(value, (str,), path, dialect)
    allowed = {str(member.value).lower(): member.value for member in kind}
    checked = dialect.checks_enums and kind.__name__ not in dialect.open_enums
    if checked and value.lower() not in allowed and (value or not dialect.allows_empty_enums):
        field, choices = path.lstrip("."), ", ".join(allowed.values())
        raise dialect.invalid(f"The value '{value}' of {field} is not one of: {choices}.")
    return allowed.get(value.lower(), value)


def _expect(value: Any, types: tuple[type, ...], path: str, dialect: Dialect) -> None:
    if type(value) not in types:
        raise dialect.unreadable(f"{path.lstrip('.')} must be of type {types[-1].__name__}")


@cache
def resolve(kind: Any, models: str) -> Any:
    """Returns the type that an annotation in the module `models` stands for."""
    if get_origin(kind) is Union:
        # Optional[X] and the extensible enums' Union[str, Enum] both end in the type that matters.
        return resolve([arg for arg in get_args(kind) if arg is not type(None)][-1], models)
    if isinstance(kind, ForwardRef):
        kind = kind.__forward_arg__
    if isinstance(kind, str):
        return getattr(sys.modules[models], kind.rpartition(".")[2], Any)
    return kind


@cache
def fields_of(model: Any) -> dict[str, Field]:
    """Returns a model's fields, by their names in lower case."""
    model()  # The SDK builds its field table on first use.
    types = {
        attribute: annotation
        for base in reversed(model.__mro__)
        for attribute, annotation in getattr(base, "__annotations__", {}).items()
    }
    return {
        field._rest_name.lower(): Field(
            field._rest_name, types[attribute], field._visibility != ["read"]
        )
        for attribute, field in model._attr_to_rest_field.items()
    }

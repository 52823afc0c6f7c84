"""Adds old names to modules and classes, and old parameter names to their functions."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping
from enum import EnumType
from functools import wraps
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

from aksflow.legacy.table import Renames


def fill_moved_module(module: ModuleType, renames: Renames) -> None:
    """Gives an empty module the names that it had in the release."""
    today = vars(import_module(renames.moved_to)) if renames.moved_to else {}
    for name in (*_public_names(today), *renames.names):
        setattr(module, name, _resolve(module, name, today, renames))


def add_to_module(module: ModuleType, renames: Renames) -> None:
    """For a module that still exists. Old names are resolved on use, to add no import cycle."""

    def moved() -> Mapping[str, Any]:
        return vars(import_module(renames.moved_to)) if renames.moved_to else {}

    def lookup(name: str) -> Any:
        if name == "__all__":
            return [*_public_names(vars(module)), *_public_names(moved()), *renames.names]
        # Python asks for a submodule here before it imports it, which must load nothing else.
        may_have_moved = not name.startswith("_") and not _is_submodule(module, name)
        if name not in renames.names and not (may_have_moved and name in _public_names(moved())):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        value = _resolve(module, name, moved() or vars(module), renames)
        setattr(module, name, value)
        return value

    for name, value in list(vars(module).items()):
        if isinstance(value, FunctionType) and value.__module__ == module.__name__:
            setattr(module, name, _with_old_parameters(value, renames.parameters))
    vars(module)["__getattr__"] = lookup
    if "__all__" in vars(module):
        module.__all__ = [*module.__all__, *renames.names]  # type: ignore[attr-defined]


def _is_submodule(module: ModuleType, name: str) -> bool:
    return any(
        found.name == name for found in pkgutil.iter_modules(vars(module).get("__path__", []))
    )


def _public_names(namespace: Mapping[str, Any]) -> list[str]:
    """Submodules are left out, since each has an entry of its own."""
    return [n for n, value in namespace.items() if n[0] != "_" and not inspect.ismodule(value)]


def _resolve(module: ModuleType, name: str, today: Mapping[str, Any], renames: Renames) -> Any:
    target = renames.names.get(name, name)
    value = pkgutil.resolve_name(target) if ":" in target else today[target]
    if not isinstance(value, FunctionType):
        return value
    wrapper = _with_old_parameters(value, renames.parameters)
    if wrapper is not value:
        wrapper.__module__, wrapper.__qualname__ = module.__name__, name  # So that it pickles.
    return wrapper


def add_to_class(cls: type, renames: Renames) -> None:
    """In place, since aksflow's functions return instances of today's class."""
    for name, member in list(vars(cls).items()):
        if name == "__init__" or not name.startswith("_"):
            wrapped = _method_with_old_parameters(member, renames.parameters)
            if wrapped is not member and name not in renames.names.values():
                setattr(cls, name, wrapped)
    for old, today in renames.names.items():
        if ":" in today:
            setattr(cls, old, pkgutil.resolve_name(today))
        elif isinstance(cls, EnumType) and today in cls.__members__:
            member = cls.__members__[today]
            setattr(cls, old, member)
            cls._member_map_[old] = member
        elif isinstance(method := vars(cls).get(today), FunctionType | classmethod):
            setattr(cls, old, _method_with_old_parameters(method, renames.parameters))
        else:
            setattr(cls, old, _forwarding_property(today))
    if fields := {o: t for o, t in renames.names.items() if t in getattr(cls, "model_fields", ())}:
        for name in ("model_copy", "model_dump", "model_dump_json"):
            setattr(cls, name, _with_old_fields(getattr(cls, name), fields))


def _forwarding_property(name: str) -> property:
    return property(lambda self: getattr(self, name), lambda self, new: setattr(self, name, new))


def _method_with_old_parameters(member: Any, parameters: Mapping[str, str]) -> Any:
    if isinstance(member, classmethod):
        wrapped = _with_old_parameters(member.__func__, parameters)
        return member if wrapped is member.__func__ else classmethod(wrapped)
    return _with_old_parameters(member, parameters) if isinstance(member, FunctionType) else member


def _with_old_parameters(
    function: Callable[..., Any], parameters: Mapping[str, str]
) -> Callable[..., Any]:
    """Returns a function that takes both the old and today's parameter names."""
    if not parameters:
        return function
    signature = inspect.signature(function)
    present = signature.parameters
    renamed = {o: t for o, t in parameters.items() if t in present and o not in present}
    if not renamed:
        return function

    @wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **_renamed(kwargs, renamed))

    @wraps(function)
    async def async_wrapper(*args: Any, **kwargs: Any) -> Any:
        return await wrapper(*args, **kwargs)

    result: Callable[..., Any] = async_wrapper if inspect.iscoroutinefunction(function) else wrapper
    old_names = {today: old for old, today in renamed.items()}
    vars(result)["__signature__"] = signature.replace(
        parameters=[each.replace(name=old_names.get(name, name)) for name, each in present.items()]
    )
    return result


def _with_old_fields(method: Callable[..., Any], fields: Mapping[str, str]) -> Callable[..., Any]:
    """Returns a pydantic method that takes old field names in the arguments that list fields."""

    @wraps(method)
    def wrapper(self: Any, **kwargs: Any) -> Any:
        for argument in ("update", "include", "exclude"):
            if isinstance(listed := kwargs.get(argument), Mapping):
                kwargs[argument] = _renamed(listed, fields)
            elif listed:
                kwargs[argument] = {fields.get(name, name) for name in listed}
        return method(self, **kwargs)

    return wrapper


def _renamed(values: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    # `dataclasses.replace` passes today's name beside the caller's old one, which must win.
    old = {names[name]: value for name, value in values.items() if name in names}
    return {name: value for name, value in values.items() if name not in names} | old

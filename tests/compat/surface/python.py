"""Public modules and the names that they define.

A release's names are looked up as a program would, by import and attribute. So a name may move, as
long as a re-export, an alias or an import hook still leads to it.
"""

import ast
import enum
import importlib
import importlib.util
import inspect
import pkgutil
import textwrap
from functools import cache
from inspect import Parameter
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from tests.compat.surface import signatures

_PROGRAM = "program"
_PROTOCOLS = {
    *("__call__", "__getitem__", "__iter__", "__len__", "__contains__"),
    *("__enter__", "__exit__", "__aenter__", "__aexit__"),
}


def module_names(packages):
    for name in packages:
        yield name
        path = getattr(importlib.import_module(name), "__path__", [])
        yield from (found.name for found in pkgutil.walk_packages(path, f"{name}."))


def read(packages):
    surface = {}
    for name in module_names(packages):
        if name.endswith(".__main__"):  # Importing one can run it.
            surface[name] = _PROGRAM
        elif "._" not in name:
            module = importlib.import_module(name)
            surface[name] = {
                each: _describe(getattr(module, each), packages) if is_definition else "value"
                for each, is_definition in _public_names(module).items()
            }
    return surface


def breaks(frozen):
    for module_name, names in frozen.items():
        try:
            load = importlib.util.find_spec if names == _PROGRAM else importlib.import_module
            module = load(module_name)
        except ImportError:
            module = None
        if module is None:
            yield f"{module_name}: is gone"
        elif names != _PROGRAM:
            for name, was in names.items():
                problems = _breaks(was, getattr(module, name)) if hasattr(module, name) else None
                for problem in ["is gone"] if problems is None else problems:
                    yield f"{module_name}.{name}: {problem}"


def _public_names(module):
    """For each, whether it is a function or a class. Imports count only if `__all__` lists them."""
    names = {}
    for name in getattr(module, "__all__", ()):
        value = getattr(module, name)
        names[name] = inspect.isclass(value) or inspect.isfunction(value)
    for node in ast.parse(Path(module.__file__).read_text()).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names[node.name] = True
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            found = (n for n in ast.walk(node) if isinstance(n, ast.Name))
            stored = (n.id for n in found if isinstance(n.ctx, ast.Store))
            names |= {name: False for name in stored if name in vars(module)}
    return {
        name: is_definition
        for name, is_definition in names.items()
        if not name.startswith("_") and not isinstance(getattr(module, name), TypeVar)
    }


def _describe(value, packages):
    if not inspect.isclass(value):
        return _function(value)

    def is_ours(cls):
        return cls.__module__.partition(".")[0] in packages

    # What a public base provides is listed there.
    own = [value, *(c for c in value.__mro__[1:] if is_ours(c) and c.__name__.startswith("_"))]
    bases = [
        f"{base.__module__}.{base.__name__}"
        for cls in own
        for base in cls.__bases__
        if base not in (*own, object) and (is_ours(base) or base.__module__ == "builtins")
    ]
    members = _members(value)
    names = dict.fromkeys(name for cls in own for name in _declared(cls) if name not in members)
    methods = {name: method for name in names if (method := _method(value, name))}
    described = {
        "class": _constructor(value),
        "bases": " ".join(bases),
        "members": members,
        "attributes": " ".join(name for name in names if name not in methods),
        "methods": methods,
    }
    return {key: part for key, part in described.items() if part}


def _breaks(was, now):
    if isinstance(was, dict):
        yield from _class_breaks(was, now) if inspect.isclass(now) else ["is no longer a class"]
    elif was != "value":
        yield from _call_breaks(was, _function(now) if callable(now) else None)


def _class_breaks(was, cls):
    if "class" in was:
        yield from signatures.breaks(was["class"], _constructor(cls) or "()")
    for base in was.get("bases", "").split():
        module, _, name = base.rpartition(".")
        try:
            derives = getattr(importlib.import_module(module), name) in cls.__mro__
        except (ImportError, AttributeError):
            derives = False
        if not derives:
            yield f"no longer derives from {base}"
    for name, value in was.get("members", {}).items():
        if _members(cls).get(name) != value:
            yield f"{name} is no longer a member with the value {value!r}"
    for name in was.get("attributes", "").split():
        if _method(cls, name):
            yield f"{name} has become a method"
        elif not hasattr(cls, name) and not any(name in _declared(c) for c in cls.__mro__):
            yield f"{name} is gone"
    for name, method in was.get("methods", {}).items():
        yield from (f"{name}: {problem}" for problem in _call_breaks(method, _method(cls, name)))


def _call_breaks(was, now):
    if now is None:
        yield "can no longer be called"
        return
    old, new = (text[: text.index("(")].split() for text in (was, now))
    if ("async" in old) != ("async" in new):
        yield "is no longer async" if "async" in old else "has become async"
    if "static" in old and "static" not in new:
        yield "now needs an instance"
    yield from signatures.breaks(was[was.index("(") :], now[now.index("(") :])


def _function(function, skip=0):
    inner = inspect.unwrap(function)
    is_async = inspect.iscoroutinefunction(inner) or inspect.isasyncgenfunction(inner)
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    return "async " * is_async + "def" + signatures.render(parameters)


def _method(cls, name):
    found = inspect.getattr_static(cls, name, None)
    if isinstance(found, staticmethod | classmethod):
        return f"static {_function(getattr(cls, name))}"
    return _function(found, skip=1) if inspect.isfunction(found) else None


def _constructor(cls):
    if issubclass(cls, enum.Enum):
        return None
    if issubclass(cls, BaseModel):
        return signatures.render(
            Parameter(field.alias or name, Parameter.KEYWORD_ONLY, default=_default(field))
            for name, field in cls.model_fields.items()
        )
    try:
        return signatures.render(inspect.signature(cls).parameters.values())
    except ValueError:  # A built-in constructor, as that of a plain exception.
        return "(*args)"


def _default(field):
    return Parameter.empty if field.is_required() else field.default


def _members(cls):
    members = cls.__members__ if issubclass(cls, enum.Enum) else {}
    return {n: m.value if type(m.value) in (str, int) else "..." for n, m in members.items()}


@cache
def _declared(cls):
    """The public names that a class's own source gives it or its instances."""
    try:
        (definition,) = ast.parse(textwrap.dedent(inspect.getsource(cls))).body
    except (OSError, TypeError):
        return []
    names = []
    for node in definition.body:
        targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
        names += [getattr(target, "id", None) or getattr(target, "name", "_") for target in targets]
    for node in ast.walk(definition):
        is_set = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if is_set and getattr(node.value, "id", None) == "self":
            names.append(node.attr)
    public = (name for name in names if name in _PROTOCOLS or not name.startswith("_"))
    return [name for name in public if name != "model_config"]

"""Signatures as text, and whether every call that fits an old one fits a new one."""

import ast
import inspect
from inspect import Parameter

_POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def render(parameters):
    """Without annotations, which name classes that may move. A default that is no literal is ..."""
    plain = [p.replace(annotation=p.empty, default=_literal(p.default)) for p in parameters]
    return str(inspect.Signature(plain)).replace("=Ellipsis", "=...")


def breaks(old_text, new_text):
    old, new = _parse(old_text), _parse(new_text)
    positional = [p for p in new if p.kind in _POSITIONAL]
    by_name = {p.name: p for p in new if p.kind in _BY_NAME}
    kinds = {p.kind for p in new}
    matched = set()
    for index, was in enumerate(old):
        if was.kind in _VARIADIC:
            if was.kind not in kinds:
                yield f"no longer takes {was}"
            elif was.kind is was.VAR_POSITIONAL and len(positional) > index:
                yield f"{positional[index].name} takes a value that went to {was}"
            continue
        at_index = positional[index] if index < len(positional) else None
        now = at_index if was.kind is was.POSITIONAL_ONLY else by_name.get(was.name)
        if now is None:
            yield f"no longer takes {was.name}"
            continue
        matched.add(now.name)
        if was.kind in _POSITIONAL and now is not at_index:
            yield f"{was.name} is no longer argument {index + 1}"
        if was.default is not was.empty and now.default is now.empty:
            yield f"{was.name} lost its default"
        elif was.default not in (was.empty, ..., now.default):
            yield f"the default of {was.name} is no longer {was.default!r}"
    for now in new:
        if now.name not in matched and now.default is now.empty and now.kind not in _VARIADIC:
            yield f"the new parameter {now.name} needs a default"


def _literal(value):
    if value is Parameter.empty or value is None or type(value) in (bool, int, float, str):
        return value
    return () if type(value) is tuple and not value else ...


def _parse(text):
    given = ast.parse(f"def f{text}: pass").body[0].args
    positional = [(a, Parameter.POSITIONAL_ONLY) for a in given.posonlyargs]
    positional += [(a, Parameter.POSITIONAL_OR_KEYWORD) for a in given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults
    rows = [(*each, default) for each, default in zip(positional, defaults, strict=True)]
    rows.append((given.vararg, Parameter.VAR_POSITIONAL, None))
    for argument, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
        rows.append((argument, Parameter.KEYWORD_ONLY, default))
    rows.append((given.kwarg, Parameter.VAR_KEYWORD, None))
    return [
        Parameter(a.arg, kind, default=ast.literal_eval(default) if default else Parameter.empty)
        for a, kind, default in rows
        if a
    ]

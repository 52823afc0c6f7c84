"""Evaluates the CRDs' CEL rules offline, so that each rule is written once.

Transition rules need the stored object, so only the API server evaluates those.

The library is `common-expression-language`, which takes about 0.1 ms for a minimal control plane's
rules. `cel-python` takes 4 ms, and `cel-expr-python` cannot be installed on Python 3.15.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import BaseModel

from cluster_model.api.addresses import inside, is_address, network

# The functions that Kubernetes adds to CEL, as far as the rules use them. A CIDR stays a string.
_FUNCTIONS: dict[str, Callable[..., object]] = {
    "isCIDR": lambda text: network(text) is not None,
    "isIP": is_address,
    "cidr": str,
    "containsIP": lambda cidr, address: inside(address, cidr),
    "find": lambda text, pattern: found[0] if (found := re.search(pattern, text)) else "",
    "split": str.split,
}


def is_true(expression: str, value: object) -> bool:
    """Whether the expression is true with `value` as `self`.

    As on the API server, an expression that cannot be evaluated is not true. Unlike there, `size`
    of a string counts bytes, so use it only on ASCII fields.
    """
    evaluate = _compile(expression)
    try:
        return evaluate(value) is True
    except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError):
        return False


def has_path(root: str, path: str) -> str:
    """CEL for whether a dotted path is present. A plain has() fails if a parent is missing."""
    steps = path.split(".")
    return " && ".join(f"has({root}.{'.'.join(steps[: end + 1])})" for end in range(len(steps)))


@cache
def _compile(expression: str) -> Callable[[object], object]:
    # The import takes 0.1 s and 12 MB, which the worker and most commands need not pay.
    import cel

    program = cel.compile(expression)
    functions = {name: _FUNCTIONS[name] for name in program.functions() if name in _FUNCTIONS}
    fields = frozenset(re.findall(r"\.(\w+)", expression))
    return lambda value: program.execute({"self": _select(value, fields), **functions})


def _select(value: Any, fields: frozenset[str]) -> Any:
    """The value as JSON, with only these fields of each block.

    The library copies its whole input on each call, which for a full spec takes several times as
    long as the rule itself.
    """
    if isinstance(value, str | int):
        return value
    if isinstance(value, list):
        return [_select(entry, fields) for entry in value]
    if isinstance(value, BaseModel):
        given = vars(value)
        return {n: _select(given[n], fields) for n in fields if given.get(n) is not None}
    return value

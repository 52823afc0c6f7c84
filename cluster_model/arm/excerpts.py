"""Formats JSON values for messages, truncating long ones so that differences stay visible."""

import json
from collections.abc import Callable
from typing import Any

Same = Callable[[Any, Any], bool]
"""Whether a live value (the first) matches a declared one."""

_LIMIT = 120
_CONTEXT = 30
_ELLIPSIS = "..."


def of_value(value: Any) -> str:
    """Formats one value. A long one is truncated in the middle, since an ID ends in its name."""
    return _without_middle(_text(value))


def of_pair(have: Any, want: Any, same: Same) -> tuple[str, str]:
    """Formats a live and a declared value. Long ones are truncated to where they differ."""
    texts = _text(have), _text(want)
    if have is None or want is None:
        return of_value(have), of_value(want)
    if texts[0].split() == texts[1].split():  # Only the type or the white space differs.
        texts = json.dumps(have), json.dumps(want)
    if max(map(len, texts)) <= _LIMIT:
        return texts
    if not (isinstance(have, str) or isinstance(want, str) or same(have, want)):
        texts = _differing_parts(have, want, same)
    return _from_first_difference(*texts)


def _text(value: Any) -> str:
    if value is None:
        return "(unset)"
    return value if value and isinstance(value, str) else json.dumps(value)


def _differing_parts(have: Any, want: Any, same: Same) -> tuple[str, str]:
    """Returns both as JSON, without equal members and those that only Azure sets."""
    if isinstance(have, dict) and isinstance(want, dict):
        found = {key.lower(): value for key, value in have.items()}
        parts = {
            json.dumps(key): _differing_parts(found.get(key.lower()), value, same)
            for key, value in want.items()
            if not same(found.get(key.lower()), value)
        }
        left, right = ([f"{key}: {pair[side]}" for key, pair in parts.items()] for side in (0, 1))
        return "{" + _joined(left, len(want)) + "}", "{" + _joined(right, len(want)) + "}"
    if isinstance(have, list) and isinstance(want, list):
        extra = [h for h in have if not any(same(h, w) for w in want)]
        missing = [w for w in want if not any(same(h, w) for h in have)]
        left, right = list(map(json.dumps, extra)), list(map(json.dumps, missing))
        if len(extra) == len(missing) == 1:
            left[0], right[0] = _differing_parts(extra[0], missing[0], same)
        return f"[{_joined(left, len(have))}]", f"[{_joined(right, len(want))}]"
    return json.dumps(have), json.dumps(want)


def _joined(shown: list[str], total: int) -> str:
    return ", ".join([*shown, _ELLIPSIS] if len(shown) < total else shown)


def _from_first_difference(left: str, right: str) -> tuple[str, str]:
    if max(len(left), len(right)) <= _LIMIT:
        return left, right
    # Azure changes the letter case of IDs, so case counts only if nothing else differs.
    a, b = (left, right) if left.lower() == right.lower() else (left.lower(), right.lower())
    differing = (i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    shared = next(differing, min(len(a), len(b)))
    start = max(0, shared - _CONTEXT)
    lead = _ELLIPSIS if start else ""
    return _without_middle(lead + left[start:]), _without_middle(lead + right[start:])


def _without_middle(text: str) -> str:
    if len(text) <= _LIMIT:
        return text
    tail = _LIMIT // 3
    return text[: _LIMIT - tail - len(_ELLIPSIS)] + _ELLIPSIS + text[-tail:]

"""Formats lists for the messages in status, Events and the history of changes."""

from collections.abc import Sequence


def abridged(items: Sequence[str], most: int = 5, separator: str = ", ") -> str:
    """Joins the first items and counts the rest, as in "a, b and 3 more"."""
    shown, rest = separator.join(items[:most]), len(items) - most
    conjunction = " and" if separator == ", " else f"{separator}and"
    return f"{shown}{conjunction} {rest} more" if rest > 0 else shown

"""Checks on messages that do not depend on their wording."""

import re


def assert_mentions(message, *values):
    """Asserts that the message has these names and numbers, whole and in this order."""
    __tracebackhide__ = True
    pattern = ".*".join(rf"(?<![\w.]){re.escape(str(value))}(?!\.?\w)" for value in values)
    assert re.search(pattern, message), f"{message!r} does not mention {values} in order"

"""Parses the parts of an HTTP response that ARM and Entra ID have in common."""

import json
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

_MAX_RETRY_AFTER = 3600


def parse_json(content: bytes | str) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        return None


def retry_after(headers: Mapping[str, str]) -> float:
    """Returns Retry-After in seconds, whether it is a number or a date. Zero if it is missing."""
    value = headers.get("Retry-After", "").strip()
    try:
        if value.replace(".", "", 1).isdecimal():
            seconds = float(value)
        else:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return 0
    return min(max(seconds, 0), _MAX_RETRY_AFTER)

"""An answer from ARM, as plain JSON."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

from activities.errors import FailureError, fail
from cluster_model.contract.failure import ErrorClass
from cluster_model.wire import Json

_LONGEST_RETRY_AFTER = 3600


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    """Case-blind."""
    body: Any
    """None when it was empty, or not JSON."""

    @property
    def request_id(self) -> str:
        headers = self.headers
        return headers.get("x-ms-request-id") or headers.get("x-ms-correlation-request-id") or ""

    @property
    def operation(self) -> str | None:
        location = self.headers.get("Location") if self.status == 202 else None
        return self.headers.get("Azure-AsyncOperation") or location

    @property
    def json(self) -> Json:
        if not isinstance(self.body, dict) or not self.body:
            raise unexpected(f"Azure's reply with HTTP status {self.status} holds no JSON object")
        return self.body


def unexpected(message: str) -> FailureError:
    advice = "If this lasts, check for a proxy between the worker and Azure."
    return fail(ErrorClass.TRANSIENT, "UnexpectedReply", message, advice, refused=False)


def parse_json(content: bytes | str) -> Any:
    try:
        return json.loads(content)
    except ValueError:
        return None


def retry_after(headers: Mapping[str, str]) -> float:
    """In seconds, whether the header gives those or a date. Zero if there is none."""
    value = headers.get("Retry-After", "").strip()
    try:
        if value.replace(".", "", 1).isdecimal():
            seconds = float(value)
        else:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return 0
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER)

"""A reply from ARM, with its body as plain JSON."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from activities.errors import FailureError, fail
from cluster_model.contract.failure import ErrorClass
from cluster_model.wire import Json


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    """Case-insensitive."""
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
            raise unexpected(f"Azure's reply with HTTP status {self.status} is not a JSON object")
        return self.body


def unexpected(message: str) -> FailureError:
    advice = "If this persists, check for a proxy between the worker and Azure."
    return fail(ErrorClass.TRANSIENT, "UnexpectedReply", message, advice, refused=False)

"""Requests, replies and errors as plain values, so that handlers are synchronous functions."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

Json = dict[str, Any]
T = TypeVar("T")

SUBSCRIPTION = "/subscriptions/{subscription}"
GROUP = SUBSCRIPTION + "/resourceGroups/{group}"
CLUSTER = GROUP + "/providers/Microsoft.ContainerService/managedClusters/{cluster}"
POOL = CLUSTER + "/agentPools/{pool}"


@dataclass
class Call:
    method: str
    origin: str
    path: str
    query: dict[str, str]
    headers: Mapping[str, str]
    content: bytes
    now: float
    args: dict[str, str] = field(default_factory=dict)
    client_id: str = ""
    tenant_id: str = ""
    # The rate limit buckets that the call used, with the tokens left in each.
    buckets: dict[str, int] = field(default_factory=dict)
    # The client's certificate as DER, if it sent one. TLS has verified it.
    certificate: bytes | None = None

    def __getitem__(self, name: str) -> str:
        return self.args[name]

    @property
    def bearer(self) -> str:
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        return token if scheme.lower() == "bearer" else ""

    @property
    def subscription(self) -> str:
        return subscription_of(self.path)

    @property
    def api_version(self) -> str:
        return self.query.get("api-version", "").lower()

    @property
    def preview(self) -> bool:
        return "preview" in self.api_version

    def json(self) -> Json:
        try:
            body = json.loads(self.content)
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise arm_error(400, "InvalidRequestContent", "The content must be a JSON object.")
        return body


@dataclass
class Reply:
    status: int
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    dropped: bool = False
    # The reply is held back until this time, as for a request that takes a while.
    not_before: float = 0


class ApiError(Exception):
    """Ends a handler with an error reply."""

    def __init__(self, reply: Reply, code: str = "", message: str = "") -> None:
        super().__init__(message)
        self.reply, self.code, self.message = reply, code, message

    def as_operation_error(self) -> Json:
        """Returns the `error` of an operation that fails for this reason."""
        return {"code": self.code, "message": self.message}


def arm_error(status: int, code: str, message: str, **more: Any) -> ApiError:
    """Returns an error in the wrapped format of ARM, Network and Compute."""
    body = {"error": {"code": code, "message": message, **more}}
    return ApiError(Reply(status, body), code, message)


def bad_request(message: str) -> ApiError:
    return arm_error(400, "BadRequest", message)


def gateway_error(status: int, code: str, message: str) -> ApiError:
    """Returns an error from ARM itself, raised before any provider sees the request."""
    error = arm_error(status, code, message)
    error.reply.headers["x-ms-failure-cause"] = "gateway"
    return error


def aks_error(status: int, code: str, message: str, **more: Any) -> ApiError:
    """Returns an error in the flat format of AKS."""
    body = {"code": code, "details": None, "message": message, "subcode": "", **more}
    return ApiError(Reply(status, body), code, message)


def invalid(message: str, code: str = "InvalidParameter") -> ApiError:
    return aks_error(400, code, message)


def page(
    call: Call,
    items: Sequence[T],
    view: Callable[[T], Json],
    size: int = 100,
    *,
    empty_last_page: bool = False,
) -> Reply:
    token = call.query.get("$skipToken", "0")
    if not token.isdecimal():
        raise arm_error(400, "InvalidSkipToken", f"The skip token '{token}' is not valid.")
    start = int(token)
    chosen = items[start : start + size]
    body: Json = {"value": [view(item) for item in chosen]}
    if start + size < len(items) or (empty_last_page and chosen):
        query = urlencode({**call.query, "$skipToken": start + size})
        body["nextLink"] = f"{call.origin}{quote(call.path)}?{query}"
    return Reply(200, body)


def subscription_of(path: str) -> str:
    parts = path.lower().split("/", 3)
    return parts[2] if len(parts) > 2 and parts[1] == "subscriptions" else ""


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def dig(body: Any, path: str) -> Any:
    """Returns the value at a dotted path, or None."""
    for name in path.split("."):
        body = body.get(name) if isinstance(body, dict) else None
    return body


def without(body: Json, names: Iterable[str]) -> Json:
    dropped = set(names)
    return {name: value for name, value in body.items() if name not in dropped}

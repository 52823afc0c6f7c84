"""Turns Azure's error replies into a `Failure`, by the table in `error_codes`.

Nothing outside this package interprets Azure's error codes.

ARM wraps an error in `{"error": ...}` and AKS sends it flat. Either may name only a wrapper, with
the real cause in a subcode, in the details or inside the message's text.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cluster_model.arm import error_codes as codes
from cluster_model.arm.redaction import sanitize
from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.wire import Json


class _Cause(NamedTuple):
    code: str
    message: str


NOT_DELETED = Failure(
    error_class=codes.FAILED.error_class,
    code="NotDeleted",
    message="The delete operation finished without an error, but the resource still exists",
    advice=codes.FAILED.advice,
)
"""A failure for a delete that had no effect, so that the next DELETE is subject to backoff."""

_NO_SUCH_INSTANCE = "not an active virtual machine scale set vm instanceid"
_BY_STATUS = {400: codes.INVALID, 401: codes.SIGN_IN, 412: codes.CONFLICT, 422: codes.INVALID}
"""For a reply whose code is not known."""
_BY_STATUS_ALONE = {401: codes.SIGN_IN, 403: codes.FORBIDDEN, 412: codes.CONFLICT}
"""For a reply with no code, which may come from a proxy."""
_CODE_IN_TEXT = re.compile(r"\b[A-Z][a-z]*[A-Z]\w+")
"""A word with a second capital in it, so that "Throttled" in a sentence is not read as a code."""


def classify(status: int, body: Any, request_id: str = "", retry_after: float = 0) -> Failure:
    """Classifies an error reply from ARM. `body` is None when it was not JSON."""
    causes = list(_causes(body))
    code = causes[0].code if causes else f"Http{status}"
    uncertain = status >= 500 or status == 408
    if status == 429:
        # Network also returns 429 when a single resource is busy.
        busy = any(cause.code == "RetryableErrorDueToAnotherOperation" for cause in causes)
        category = codes.CONFLICT if busy else codes.THROTTLED
    elif uncertain or not causes:
        category = _BY_STATUS_ALONE.get(status, codes.TRANSIENT)
    elif known := _recognise(causes):
        code, category = known
    elif code == "OperationNotAllowed":
        category = codes.REJECTED
    elif code.lower() == codes.GROUP_BLOCKED:
        category = codes.FAILED  # It is only a wrapper, so a known cause inside it goes first.
    elif status == 404 and code.lower() in codes.NOT_FOUND:
        category = codes.MISSING
    else:
        category = _BY_STATUS.get(status, codes.REJECTED)
    return Failure(
        error_class=category.error_class,
        code=sanitize(code, 100),
        message=_message(causes) or f"Azure answered with HTTP status {status}",
        advice=category.advice,
        request_id=request_id,
        retry_after=retry_after,
        refused=not uncertain,
    )


def classify_operation(status: str, error: Any, request_id: str = "") -> Failure:
    """Classifies an operation that Azure accepted and that ended as Failed or Canceled."""
    causes = list(_causes(error))
    cancelled = status.lower().startswith("cancel")
    code = causes[0].code if causes else "OperationCanceled" if cancelled else "OperationFailed"
    otherwise = codes.INVALID if code == "InvalidParameter" else codes.FAILED
    code, category = _recognise(causes) or (code, otherwise)
    return Failure(
        error_class=category.error_class,
        code=sanitize(code, 100),
        message=_message(causes) or f"The operation ended as {status}, and Azure gave no reason",
        advice=category.advice,
        request_id=request_id,
    )


def failure_shown_by(body: Json | None) -> Failure | None:
    """Returns the failure of a resource whose provisioning has ended without success, if any."""
    if not live.has_failed(body):
        return None
    return classify_operation(live.state(body), live.prop(body, "status", "provisioningError"))


def classify_entra(status: int, body: Any, retry_after: float = 0, secret: str = "") -> Failure:
    """Classifies a failed token request. AADSTS numbers may change, so they only select advice.

    `secret` names the Secret that holds the whole credential, if there is no identity object.
    """
    error = str(dig(body, "error") or "")
    description = str(dig(body, "error_description") or dig(body, "message") or "")
    number = re.match(r"AADSTS(\d+)", description)
    transient = status >= 500 or status in (408, 429) or error == "temporarily_unavailable"
    category = codes.TRANSIENT if transient or not isinstance(body, dict) else codes.SIGN_IN
    # Drop the trace ID and timestamp, which would change the message on every attempt.
    reason = re.split(r"\s*Trace ID:", description)[0]
    advice = codes.ENTRA_ADVICE.get(number[1] if number else "", category.advice)
    refusal = f"Entra ID issued no token{f' for {secret}' if secret else ''}"
    return Failure(
        error_class=category.error_class,
        code=number[0] if number else "AuthenticationFailed",
        message=sanitize(f"{refusal}: {reason or error or f'HTTP status {status}'}"),
        advice=advice.replace("the identity's Secret", secret) if secret else advice,
        request_id=sanitize(str(dig(body, "trace_id") or ""), 100),
        retry_after=retry_after,
        refused=True,
    )


def with_own_version(failure: Failure, version: str) -> Failure:
    """Returns the failure of a call whose api-version is that of an entry, with advice to match."""
    code = failure.code.lower()
    if code in codes.NOT_SERVED:
        advice = "Check the location, and change it to a version that Azure lists."
    elif code == "unmarshalerror":
        advice = (
            "Correct the field, or change it to a version that has the field. A new cluster's "
            "System pools are sent with the cluster's version."
        )
    else:
        return failure
    advice = f"The entry's `apiVersion` stands for api-version {version}. {advice}"
    return failure.model_copy(update={"advice": advice})


def may_concern_a_pool(failure: Failure) -> bool:
    """Whether other pool settings could have avoided this failure of a write to the cluster."""
    if failure.error_class in (ErrorClass.CONFLICT, ErrorClass.TRANSIENT):
        return False
    return not failure.code.lower().startswith(codes.CALLER_CODE_PREFIXES)


def means_absent(status: int, body: Any, *, any_code: bool = False) -> bool:
    """Whether ARM itself says that the resource, or a parent of it, does not exist.

    With `any_code`, an unknown code says so too, unless it concerns the caller or the route.
    """
    cause = next(_causes(body), None)
    if status == 400 and cause and _NO_SUCH_INSTANCE in cause.message.lower():
        return True  # Compute answers so for an instance that has just been deleted.
    if status != 404 or cause is None:
        return False
    code = cause.code.lower()
    return code in codes.NOT_FOUND or (any_code and not code.startswith(codes.CALLER_CODE_PREFIXES))


def subnet_user(failure: Failure) -> str | None:
    """Returns the ID of what uses the subnet, or "" if Azure names none.

    Returns None if the delete failed for another reason.
    """
    if failure.code.lower() != codes.SUBNET_IN_USE:
        return None
    named = re.search(r"in use by (/\S+)", failure.message, re.I)
    return named[1] if named else ""


def is_in_use(failure: Failure) -> bool:
    """Whether a delete failed because something uses the resource, or is in it."""
    is_listed = failure.code.lower() in codes.IN_USE
    return is_listed or group_is_blocked(failure) or subnet_user(failure) is not None


def role_is_assigned(failure: Failure) -> bool:
    """Whether an assignment was refused because one under another name grants the same."""
    return failure.code.lower() == codes.ROLE_EXISTS


def group_is_blocked(failure: Failure) -> bool:
    """Whether a group's deletion failed because something in it could not be deleted."""
    return failure.code.lower() == codes.GROUP_BLOCKED


def _causes(error: Any, depth: int = 0) -> Iterator[_Cause]:
    """Yields every code in the error, outermost first."""
    if not isinstance(error, dict) or depth > 5:
        return
    message = str(error.get("message") or "")
    if error.get("code"):
        own = (error["code"], error.get("subcode"))
        yield from (_Cause(str(code), message) for code in own if code)
    details = error.get("details")
    for inner in (error.get("error"), *(details if isinstance(details, list) else ())):
        yield from _causes(inner, depth + 1)


def _recognise(causes: list[_Cause]) -> tuple[str, codes.Category] | None:
    """Returns the first known code, among the causes and then in the text of their messages."""
    quoted = [
        _Cause(code, message)
        for message in dict.fromkeys(cause.message for cause in causes)
        for code in _CODE_IN_TEXT.findall(message)
    ]
    for code, message in causes + quoted:
        if category := codes.category_of(code, message):
            return code, category
    return None


def _message(causes: list[_Cause]) -> str:
    return sanitize(" ".join(dict.fromkeys(cause.message for cause in causes)))

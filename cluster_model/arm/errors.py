"""Sorts Azure's errors by what would cure them. Nothing else interprets an error code.

ARM wraps an error in `{"error": ...}` and AKS sends it flat. Either may name only a wrapper, with
the real cause in a subcode, in the details or inside the message's text.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.wire import Json

MESSAGE_LIMIT = 1000


class _Cure(NamedTuple):
    error_class: ErrorClass
    advice: str


class _Cause(NamedTuple):
    code: str
    message: str


_OVERTAKEN = _Cure(
    ErrorClass.CONFLICT,
    "Another change is in the way. If this lasts, see the activity log in Azure.",
)
_PASSING = _Cure(ErrorClass.TRANSIENT, "This usually passes, and will be tried again.")
_THROTTLED = _Cure(ErrorClass.TRANSIENT, "Azure is limiting requests. Work resumes when it allows.")
_QUOTA = _Cure(
    ErrorClass.NEEDS_OPERATOR, "Ask Azure for more quota in this region, or use fewer nodes."
)
_FORBIDDEN = _Cure(
    ErrorClass.SLOW_RETRY,
    "Give the identity a role that allows this action. A new role takes some minutes to work.",
)
_SIGN_IN = _Cure(
    ErrorClass.NEEDS_OPERATOR,
    "Check the identity's tenant and client IDs, and the cluster's Azure cloud.",
)
_STOPPED = _Cure(
    ErrorClass.NEEDS_OPERATOR, "Start the cluster, for example with powerState: Running."
)
_VERSION = _Cure(
    ErrorClass.INVALID_SPEC, "Choose a Kubernetes version that Azure offers for this step."
)
_MISSING = _Cure(ErrorClass.SLOW_RETRY, "Check that what the manifest refers to exists in Azure.")
_INVALID = _Cure(ErrorClass.INVALID_SPEC, "Correct the setting that Azure names in the manifest.")
_REFUSED = _Cure(ErrorClass.NEEDS_OPERATOR, "Remove the cause that Azure names.")
_FAILED = _Cure(
    ErrorClass.SLOW_RETRY, "If it keeps failing, see the resource's activity log in Azure."
)

NOT_DELETED = Failure(
    error_class=_FAILED.error_class,
    code="NotDeleted",
    message="The deletion has ended with no error, but the resource still exists",
    advice=_FAILED.advice,
)
"""Counts as a failure so that the next DELETE waits for a back-off."""

_WITH_ROTATE = " (with `replacementPolicy: Rotate` if the pool exists)"
_NOT_FOUND = "NotFound ResourceNotFound ResourceGroupNotFound ParentResourceNotFound"
_CODES_BY_CURE = {
    _OVERTAKEN: "AnotherOperationInProgress EtagMismatch PreconditionFailed AKSOperationPreempted "
    "AKSOperationPreemptedByDelete CanceledAndSupersededDueToAnotherOperation",
    _PASSING: "RetryableError PrincipalNotFound SetVNetOwnershipFailed ResourceGroupBeingDeleted "
    "VirtualNetworkNotInSucceededState ReferencedResourceNotProvisioned ExpiredAuthenticationToken",
    _THROTTLED: "Throttled TooManyRequests SubscriptionRequestsThrottled",
    _FORBIDDEN: "AuthorizationFailed LinkedAuthorizationFailed",
    _QUOTA: "QuotaExceeded InsufficientVCPUQuota ErrCode_InsufficientVCPUQuota "
    "ManagedClusterCountExceedsQuotaLimit PublicIPCountLimitReached",
    _VERSION: "K8sVersionNotSupported NodePoolMcVersionIncompatible "
    "AgentPoolK8sVersionNotSupported",
    _Cure(
        ErrorClass.SLOW_RETRY,
        f"Azure is short of capacity. Wait, or choose another VM size or zone{_WITH_ROTATE}.",
    ): "AllocationFailed ZonalAllocationFailed OverconstrainedAllocationRequest "
    "OverconstrainedZonalAllocationRequest AKSCapacityError AksCapacityHeavyUsage",
    _Cure(
        ErrorClass.SLOW_RETRY,
        "Remove what still uses the subnet, unless it is being deleted already.",
    ): "InUseSubnetCannotBeDeleted",
    _Cure(
        ErrorClass.NEEDS_OPERATOR, "Register the resource provider with `az provider register`."
    ): "MissingSubscriptionRegistration",
    _Cure(
        ErrorClass.NEEDS_OPERATOR, "Make the manifest comply with the policy, or get an exemption."
    ): "RequestDisallowedByPolicy",
    _Cure(
        ErrorClass.NEEDS_OPERATOR,
        "Check the subscription ID, and that it is enabled in the identity's tenant.",
    ): "SubscriptionNotFound InvalidSubscriptionId ReadOnlyDisabledSubscription "
    "InvalidAuthenticationTokenTenant",
    _Cure(ErrorClass.NEEDS_OPERATOR, "Remove the management lock that Azure names."): "ScopeLocked",
    _Cure(
        ErrorClass.NEEDS_OPERATOR,
        "Relax the PodDisruptionBudget, or move the pods that cannot be evicted.",
    ): "PodDrainFailure UnsatisfiablePDB",
    _Cure(
        ErrorClass.NEEDS_OPERATOR,
        "Let the nodes reach AKS's endpoints through your firewall, routes and DNS.",
    ): "OutboundConnFailVMExtensionError",
    _Cure(
        ErrorClass.INVALID_SPEC,
        "Name a location that Azure offers, or the one that the group is already in.",
    ): "LocationNotAvailableForResourceGroup InvalidResourceGroupLocation",
    _Cure(
        ErrorClass.INVALID_SPEC,
        f"Choose a VM size and zones that this subscription may use in the region{_WITH_ROTATE}.",
    ): "VMSizeNotSupported AvailabilityZoneNotSupported SkuNotAvailable",
    _Cure(
        ErrorClass.INVALID_SPEC,
        "Give the Cluster a service range that holds the DNS address and overlaps no subnet.",
    ): "ServiceCidrOverlapExistingSubnetsCidr DnsServiceIpOutOfServiceCidr",
    _Cure(
        ErrorClass.INVALID_SPEC,
        f"Name an undelegated subnet with room in `subnetName`{_WITH_ROTATE}.",
    ): "InsufficientSubnetSize SubnetIsFull SubnetIsDelegated",
    _Cure(
        ErrorClass.INVALID_SPEC,
        "Azure cannot change this in place. Declare the value that Azure has, in "
        "`spec.armOverlay` if its field is frozen.",
    ): "PropertyChangeNotAllowed",
}
_CURES = {code.lower(): cure for cure, codes in _CODES_BY_CURE.items() for code in codes.split()}
_GROUP_BLOCKED = "resourcegroupdeletionblocked"
_ABSENT = frozenset(_NOT_FOUND.lower().split())

_WHATEVER_THE_BODY = (
    *("aadsts", "authenticationfailed", "authorizationfailed", "http401", "http403"),
    *("internalerror", "invalidauthenticationtoken", "invalidsubscription", "scopelocked"),
    *("missingsubscriptionregistration", "readonlydisabledsubscription", "subscriptionnotfound"),
)
"""How the codes begin that concern the caller or the subscription, and not what was sent."""

# OperationNotAllowed means many things, and only its text says which. The first match wins.
_NOT_ALLOWED = (
    (r"in[ -]progress|provisioning ?state\W+\w+ing\b", _OVERTAKEN),
    (r"quota", _QUOTA),
    (r"too many requests|throttl", _THROTTLED),
    (r"stopped|power ?state|not (currently )?running", _STOPPED),
    (
        r"system (agent |node )?pool|last (agent |node )?pool|at least one",
        _Cure(ErrorClass.INVALID_SPEC, "Keep at least one System pool."),
    ),
    (
        r"being deleted|deleting|deletion",
        _Cure(ErrorClass.SLOW_RETRY, "A deletion has begun in Azure, and must be completed first."),
    ),
    (r"version|upgrad", _VERSION),
)

_ENTRA_ADVICE = {
    "7000215": "Put the client secret's value, not its ID, in the identity's Secret.",
    "7000222": "The client secret has expired. Put a new one in the identity's Secret.",
    "700027": "Upload the certificate to the application, or correct the identity's Secret.",
    "70021": "Add a federated credential for the worker's service account to the identity.",
    "700213": "Add a federated credential for the worker's service account to the identity.",
}

_CODE_IN_TEXT = re.compile(r"\b[A-Z][a-z]*[A-Z]\w+")
"""A word with a second capital in it, so that "Throttled" in a sentence is not taken for one."""
_SECRETS = re.compile(
    r"""eyJ[\w-]{8,}\.[\w-]+\.[\w-]*
    | -----BEGIN\ [A-Z ]*PRIVATE\ KEY-----.*?(?:-----END\ [A-Z ]+-----|$)
    | (?P<label>Bearer\ (?=\S{20})|[?&]sig=|(?:secret|password|assertion)(?:=|\\?"\s*:\s*\\?"))
      [^\s"&\\]+
    | (?<=://)[^\s/@:]+:[^\s/@]+(?=@)""",
    re.I | re.S | re.X,
)


def classify(status: int, body: Any, request_id: str = "", retry_after: float = 0) -> Failure:
    """For a call that ARM answered with an error. `body` is None when it was not JSON."""
    causes = list(_causes(body))
    code = causes[0].code if causes else f"Http{status}"
    uncertain = status >= 500 or status == 408
    if status == 429:
        # Network also answers 429 when all that is wrong is one busy resource.
        busy = any(cause.code == "RetryableErrorDueToAnotherOperation" for cause in causes)
        cure = _OVERTAKEN if busy else _THROTTLED
    elif uncertain or not causes:
        cure = {401: _SIGN_IN, 403: _FORBIDDEN, 412: _OVERTAKEN}.get(status, _PASSING)
    elif known := _recognise(causes):
        code, cure = known
    elif code == "OperationNotAllowed":
        cure = _REFUSED
    elif code.lower() == _GROUP_BLOCKED:
        cure = _FAILED  # It is only a wrapper, so a known cause inside it goes first.
    elif status == 404 and code.lower() in _ABSENT:
        cure = _MISSING
    else:
        cure = {400: _INVALID, 401: _SIGN_IN, 412: _OVERTAKEN, 422: _INVALID}.get(status, _REFUSED)
    return Failure(
        error_class=cure.error_class,
        code=tidy(code, 100),
        message=_message(causes) or f"Azure answered with HTTP status {status}",
        advice=cure.advice,
        request_id=request_id,
        retry_after=retry_after,
        refused=not uncertain,
    )


def classify_operation(status: str, error: Any, request_id: str = "") -> Failure:
    """For an operation that Azure accepted and that ended as Failed or Canceled."""
    causes = list(_causes(error))
    cancelled = status.lower().startswith("cancel")
    code = causes[0].code if causes else "OperationCanceled" if cancelled else "OperationFailed"
    code, cure = _recognise(causes) or (code, _INVALID if code == "InvalidParameter" else _FAILED)
    return Failure(
        error_class=cure.error_class,
        code=tidy(code, 100),
        message=_message(causes) or f"The operation ended as {status}, and Azure gave no reason",
        advice=cure.advice,
        request_id=request_id,
    )


def failure_shown_by(body: Json | None) -> Failure | None:
    """For a resource that has come to rest without succeeding, whatever its operation said."""
    if not live.has_failed(body):
        return None
    return classify_operation(live.state(body), live.prop(body, "status", "provisioningError"))


def classify_entra(status: int, body: Any, retry_after: float = 0) -> Failure:
    """For a refused token request. Entra's numbers may change, so they pick only the advice."""
    error = str(dig(body, "error") or "")
    description = str(dig(body, "error_description") or dig(body, "message") or "")
    number = re.match(r"AADSTS(\d+)", description)
    passing = status >= 500 or status in (408, 429) or error == "temporarily_unavailable"
    cure = _PASSING if passing or not isinstance(body, dict) else _SIGN_IN
    # What follows is a trace ID and a time, which would make each attempt look like news.
    reason = re.split(r"\s*Trace ID:", description)[0]
    return Failure(
        error_class=cure.error_class,
        code=number[0] if number else "AuthenticationFailed",
        message=tidy(f"Entra ID gave no token: {reason or error or f'HTTP status {status}'}"),
        advice=_ENTRA_ADVICE.get(number[1] if number else "", cure.advice),
        request_id=tidy(str(dig(body, "trace_id") or ""), 100),
        retry_after=retry_after,
        refused=True,
    )


def may_concern_a_pool(failure: Failure) -> bool:
    """Whether other pool settings could have avoided this failure of a write to the cluster."""
    if failure.error_class in (ErrorClass.CONFLICT, ErrorClass.TRANSIENT):
        return False
    return not failure.code.lower().startswith(_WHATEVER_THE_BODY)


def means_absent(status: int, body: Any) -> bool:
    """Whether ARM itself says that the resource, or a parent of it, does not exist."""
    cause = next(_causes(body), None)
    return status == 404 and cause is not None and cause.code.lower() in _ABSENT


def subnet_user(failure: Failure) -> str | None:
    """What uses the subnet, if that is why a deletion failed. Empty if Azure names nothing."""
    if failure.code.lower() != "inusesubnetcannotbedeleted":
        return None
    named = re.search(r"in use by (/\S+)", failure.message, re.I)
    return named[1] if named else ""


def group_is_blocked(failure: Failure) -> bool:
    """Whether a group's deletion failed because something in it could not be deleted."""
    return failure.code.lower() == _GROUP_BLOCKED


def tidy(text: str, limit: int = MESSAGE_LIMIT) -> str:
    """Makes text from outside fit for status, Events and logs: one short line, no secret."""
    line = " ".join(_SECRETS.sub(r"\g<label>[redacted]", text[: limit * 20]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def _causes(error: Any, depth: int = 0) -> Iterator[_Cause]:
    """Every code in the error, outermost first."""
    if not isinstance(error, dict) or depth > 5:
        return
    message = str(error.get("message") or "")
    if error.get("code"):
        codes = [error["code"], error.get("subcode")]
        yield from (_Cause(str(code), message) for code in codes if code)
    details = error.get("details")
    for inner in (error.get("error"), *(details if isinstance(details, list) else ())):
        yield from _causes(inner, depth + 1)


def _recognise(causes: list[_Cause]) -> tuple[str, _Cure] | None:
    quoted = [
        _Cause(code, message)
        for message in dict.fromkeys(cause.message for cause in causes)
        for code in _CODE_IN_TEXT.findall(message)
    ]
    for code, message in causes + quoted:
        if cure := _CURES.get(code.lower()):
            return code, cure
        if code.lower() == "operationnotallowed":
            meanings = (cure for text, cure in _NOT_ALLOWED if re.search(text, message, re.I))
            if cure := next(meanings, None):
                return code, cure
    return None


def _message(causes: list[_Cause]) -> str:
    return tidy(" ".join(dict.fromkeys(cause.message for cause in causes)))

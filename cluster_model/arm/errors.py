"""Maps Azure's errors to an error class and advice. No other module interprets error codes.

ARM wraps an error in `{"error": ...}` and AKS sends it flat. Either may name only a wrapper, with
the real cause in a subcode, in the details or inside the message's text.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cluster_model.contract.failure import ErrorClass, Failure
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.resources.resource_type import Role
from cluster_model.wire import Json

MESSAGE_LIMIT = 1000


class _Category(NamedTuple):
    error_class: ErrorClass
    advice: str


class _Cause(NamedTuple):
    code: str
    message: str


_CONFLICT = _Category(
    ErrorClass.CONFLICT,
    "Another change is in progress. If this persists, see the activity log in Azure.",
)
_TRANSIENT = _Category(ErrorClass.TRANSIENT, "This is usually temporary, and will be retried.")
_THROTTLED = _Category(ErrorClass.TRANSIENT, "Azure is limiting requests. This will be retried.")
_QUOTA = _Category(
    ErrorClass.NEEDS_OPERATOR, "Ask Azure for more quota in this region, or use fewer nodes."
)
_FORBIDDEN = _Category(
    ErrorClass.SLOW_RETRY,
    "Give the identity a role that allows this action. A new role takes a few minutes to apply.",
)
_SIGN_IN = _Category(
    ErrorClass.NEEDS_OPERATOR,
    "Check the identity's tenant and client IDs, and the cluster's Azure cloud.",
)
_STOPPED = _Category(
    ErrorClass.NEEDS_OPERATOR, "Start the cluster, for example with powerState: Running."
)
_VERSION = _Category(
    ErrorClass.INVALID_SPEC, "Choose a Kubernetes version that Azure offers for this step."
)
_MISSING = _Category(
    ErrorClass.SLOW_RETRY, "Check that the resources in the manifest exist in Azure."
)
_INVALID = _Category(
    ErrorClass.INVALID_SPEC, "In the manifest, fix the setting that Azure reports."
)
_REJECTED = _Category(ErrorClass.NEEDS_OPERATOR, "Fix the cause that Azure reports.")
_FAILED = _Category(
    ErrorClass.SLOW_RETRY, "If it keeps failing, see the resource's activity log in Azure."
)

NOT_DELETED = Failure(
    error_class=_FAILED.error_class,
    code="NotDeleted",
    message="The delete operation finished without an error, but the resource still exists",
    advice=_FAILED.advice,
)
"""A failure for a delete that had no effect, so that the next DELETE is subject to backoff."""

_WITH_ROTATE = " (with `replacementPolicy: Rotate` if the pool exists)"
_NOT_FOUND = "NotFound ResourceNotFound ResourceGroupNotFound ParentResourceNotFound"
_ROLE_EXISTS = "RoleAssignmentExists"
_IN_USE = (
    "NicInUse NicReservedForAnotherVm PublicIPAddressCannotBeDeleted PublicIPAddressInUse "
    "InUseNetworkSecurityGroupCannotBeDeleted InUseRouteTableCannotBeDeleted "
    "InUseNatGatewayCannotBeDeleted LoadBalancerInUseByVirtualMachineScaleSet "
    "LoadBalancerBackendAddressPoolInUseByVirtualMachineScaleSet CannotDeleteResource "
    "CannotDeleteNatGatewayAssociatedToSubnet InboundNatRuleInUse"
)
_NOT_SERVED = (
    "NoRegisteredProviderFound InvalidApiVersionParameter InvalidResourceType "
    "InvalidResourceNamespace"
)
_CODES_BY_CATEGORY = {
    _Category(
        ErrorClass.NEEDS_OPERATOR,
        "Check the location. If Azure lists only older api-versions, give the worker the newest, "
        "as in AKSFLOW_MAX_API_VERSIONS=Microsoft.ContainerService=2026-01-01.",
    ): _NOT_SERVED,
    _CONFLICT: "AnotherOperationInProgress EtagMismatch PreconditionFailed AKSOperationPreempted "
    "AKSOperationPreemptedByDelete CanceledAndSupersededDueToAnotherOperation "
    "OperationPreempted ConflictingConcurrentWriteNotAllowed "
    f"ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity {_ROLE_EXISTS}",
    _TRANSIENT: "RetryableError PrincipalNotFound SetVNetOwnershipFailed ResourceGroupBeingDeleted "
    "VirtualNetworkNotInSucceededState ReferencedResourceNotProvisioned ExpiredAuthenticationToken",
    _THROTTLED: "Throttled TooManyRequests SubscriptionRequestsThrottled",
    _FORBIDDEN: "AuthorizationFailed LinkedAuthorizationFailed",
    _QUOTA: "QuotaExceeded InsufficientVCPUQuota ErrCode_InsufficientVCPUQuota "
    "ManagedClusterCountExceedsQuotaLimit PublicIPCountLimitReached",
    _VERSION: "K8sVersionNotSupported NodePoolMcVersionIncompatible "
    "AgentPoolK8sVersionNotSupported",
    _Category(
        ErrorClass.SLOW_RETRY,
        f"Azure is short of capacity. Wait, or choose another VM size or zone{_WITH_ROTATE}.",
    ): "AllocationFailed ZonalAllocationFailed OverconstrainedAllocationRequest "
    "OverconstrainedZonalAllocationRequest AKSCapacityError AksCapacityHeavyUsage",
    _Category(
        ErrorClass.SLOW_RETRY,
        "Remove the resources that still use the subnet, unless they are already being deleted.",
    ): "InUseSubnetCannotBeDeleted",
    _Category(
        ErrorClass.SLOW_RETRY,
        "Remove what Azure names as its user, unless that is already being deleted.",
    ): _IN_USE,
    _MISSING: "InvalidResourceReference",
    _Category(
        ErrorClass.INVALID_SPEC,
        "Choose an `image`, or a Kubernetes version, that is published in this region.",
    ): "PlatformImageNotFound GalleryImageNotFound ImageNotFound",
    _Category(
        ErrorClass.NEEDS_OPERATOR, "Accept the image's terms with `az vm image terms accept`."
    ): "MarketplacePurchaseEligibilityFailed ResourcePurchaseValidationFailed",
    _Category(
        ErrorClass.NEEDS_OPERATOR,
        "See the machine's boot diagnostics, and the logs of cloud-init and the extension.",
    ): "VMExtensionProvisioningError VMExtensionProvisioningTimeout OSProvisioningTimedOut "
    "OSProvisioningClientError",
    _Category(
        ErrorClass.INVALID_SPEC, "Choose a DNS name or an address that is not in use."
    ): "DnsRecordInUse DnsRecordIsReserved PrivateIPAddressInUse",
    _Category(
        ErrorClass.NEEDS_OPERATOR, "Register the resource provider with `az provider register`."
    ): "MissingSubscriptionRegistration",
    _Category(
        ErrorClass.NEEDS_OPERATOR, "Make the manifest comply with the policy, or get an exemption."
    ): "RequestDisallowedByPolicy",
    _Category(
        ErrorClass.NEEDS_OPERATOR,
        "Check the subscription ID, and that it is enabled in the identity's tenant.",
    ): "SubscriptionNotFound InvalidSubscriptionId ReadOnlyDisabledSubscription "
    "InvalidAuthenticationTokenTenant",
    _Category(
        ErrorClass.NEEDS_OPERATOR, "Remove the management lock that Azure names."
    ): "ScopeLocked",
    _Category(
        ErrorClass.NEEDS_OPERATOR,
        "Relax the PodDisruptionBudget, or move the pods that cannot be evicted.",
    ): "PodDrainFailure UnsatisfiablePDB",
    _Category(
        ErrorClass.NEEDS_OPERATOR,
        "Let the nodes reach AKS's endpoints through your firewall, routes and DNS.",
    ): "OutboundConnFailVMExtensionError",
    _Category(
        ErrorClass.INVALID_SPEC,
        "Use a location that Azure offers or, if the resource group exists, its location.",
    ): "LocationNotAvailableForResourceGroup InvalidResourceGroupLocation",
    _Category(
        ErrorClass.INVALID_SPEC,
        f"Choose a VM size and zones that this subscription may use in the region{_WITH_ROTATE}.",
    ): "VMSizeNotSupported AvailabilityZoneNotSupported SkuNotAvailable",
    _Category(
        ErrorClass.INVALID_SPEC,
        "Give the Cluster a service CIDR that contains the DNS service IP and overlaps no subnet.",
    ): "ServiceCidrOverlapExistingSubnetsCidr DnsServiceIpOutOfServiceCidr",
    _Category(
        ErrorClass.INVALID_SPEC,
        f"Set `subnetName` to an undelegated subnet with enough free addresses{_WITH_ROTATE}. "
        "If Azure names the pod CIDR, widen that or ask for fewer nodes.",
    ): "InsufficientSubnetSize SubnetIsFull SubnetIsDelegated",
    _Category(
        ErrorClass.INVALID_SPEC,
        "Azure cannot change this in place. Declare the value that Azure has, in "
        "`spec.armOverlay` if its field is immutable.",
    ): "PropertyChangeNotAllowed",
}
_CATEGORIES = {
    code.lower(): category
    for category, codes in _CODES_BY_CATEGORY.items()
    for code in codes.split()
}
_SELF_MANAGED_ADVICE = {
    "subnetisfull": "Use a subnet with enough free addresses, or fewer machines.",
    "propertychangenotallowed": "Azure cannot change this in place. Declare the value that Azure "
    "has, or replace the object with one of another name.",
}
_NO_SUCH_INSTANCE = "not an active virtual machine scale set vm instanceid"
_GROUP_BLOCKED = "resourcegroupdeletionblocked"
_ABSENT = frozenset(_NOT_FOUND.lower().split())

_CALLER_CODE_PREFIXES = (
    *("aadsts", "authenticationfailed", "authorizationfailed", "http401", "http403"),
    *("internalerror", "invalidauthenticationtoken", "invalidsubscription", "scopelocked"),
    *_NOT_SERVED.lower().split(),
    *("missingsubscriptionregistration", "readonlydisabledsubscription", "subscriptionnotfound"),
)
"""Prefixes of the codes that concern the caller or the subscription, not the request body."""

# OperationNotAllowed means many things, and only its text says which. The first match wins.
_NOT_ALLOWED = (
    (r"in[ -]progress|provisioning ?state\W+\w+ing\b", _CONFLICT),
    (r"quota", _QUOTA),
    (r"too many requests|throttl", _THROTTLED),
    (r"stopped|power ?state|not (currently )?running", _STOPPED),
    (
        r"system (agent |node )?pool|last (agent |node )?pool|at least one",
        _Category(ErrorClass.INVALID_SPEC, "Keep at least one System pool."),
    ),
    (
        r"being deleted|deleting|deletion",
        _Category(ErrorClass.SLOW_RETRY, "A deletion has begun in Azure, and must finish first."),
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
"""A word with a second capital in it, so that "Throttled" in a sentence is not read as a code."""
_SECRETS = re.compile(
    r"""eyJ[\w-]{8,}\.[\w-]+\.[\w-]*
    | -----BEGIN\ [A-Z ]*PRIVATE\ KEY-----.*?(?:-----END\ [A-Z ]+-----|$)
    | (?P<label>Bearer\ (?=\S{20})|[?&]sig=|(?:secret|password|assertion)(?:=|\\?"\s*:\s*\\?"))
      [^\s"&\\]+
    | (?<=://)[^\s/@:]+:[^\s/@]+(?=@)""",
    re.I | re.S | re.X,
)


def classify(status: int, body: Any, request_id: str = "", retry_after: float = 0) -> Failure:
    """Classifies an error reply from ARM. `body` is None when it was not JSON."""
    causes = list(_causes(body))
    code = causes[0].code if causes else f"Http{status}"
    uncertain = status >= 500 or status == 408
    if status == 429:
        # Network also returns 429 when a single resource is busy.
        busy = any(cause.code == "RetryableErrorDueToAnotherOperation" for cause in causes)
        category = _CONFLICT if busy else _THROTTLED
    elif uncertain or not causes:
        category = {401: _SIGN_IN, 403: _FORBIDDEN, 412: _CONFLICT}.get(status, _TRANSIENT)
    elif known := _recognise(causes):
        code, category = known
    elif code == "OperationNotAllowed":
        category = _REJECTED
    elif code.lower() == _GROUP_BLOCKED:
        category = _FAILED  # It is only a wrapper, so a known cause inside it goes first.
    elif status == 404 and code.lower() in _ABSENT:
        category = _MISSING
    else:
        category = {400: _INVALID, 401: _SIGN_IN, 412: _CONFLICT, 422: _INVALID}.get(
            status, _REJECTED
        )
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
    code, category = _recognise(causes) or (
        code,
        _INVALID if code == "InvalidParameter" else _FAILED,
    )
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
    category = _TRANSIENT if transient or not isinstance(body, dict) else _SIGN_IN
    # Drop the trace ID and timestamp, which would change the message on every attempt.
    reason = re.split(r"\s*Trace ID:", description)[0]
    advice = _ENTRA_ADVICE.get(number[1] if number else "", category.advice)
    issued = f"Entra ID issued no token{f' for {secret}' if secret else ''}"
    return Failure(
        error_class=category.error_class,
        code=number[0] if number else "AuthenticationFailed",
        message=sanitize(f"{issued}: {reason or error or f'HTTP status {status}'}"),
        advice=advice.replace("the identity's Secret", secret) if secret else advice,
        request_id=sanitize(str(dig(body, "trace_id") or ""), 100),
        retry_after=retry_after,
        refused=True,
    )


def with_own_version(failure: Failure, version: str) -> Failure:
    """Returns the failure of a call whose api-version is that of an entry, with advice to match."""
    code = failure.code.lower()
    if code in _NOT_SERVED.lower().split():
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


def with_advice_for(ref: Ref, failure: Failure) -> Failure:
    """Returns the failure without advice that only an AKS cluster's objects could follow."""
    if ref.type.role is not Role.SELF_MANAGED:
        return failure
    advice = _SELF_MANAGED_ADVICE.get(failure.code.lower(), failure.advice)
    return failure.model_copy(update={"advice": advice.replace(_WITH_ROTATE, "")})


def may_concern_a_pool(failure: Failure) -> bool:
    """Whether other pool settings could have avoided this failure of a write to the cluster."""
    if failure.error_class in (ErrorClass.CONFLICT, ErrorClass.TRANSIENT):
        return False
    return not failure.code.lower().startswith(_CALLER_CODE_PREFIXES)


def means_absent(status: int, body: Any, *, any_code: bool = False) -> bool:
    """Whether ARM itself says that the resource, or a parent of it, does not exist.

    With `any_code`, an unknown code says so too, unless it concerns the caller or the route.
    """
    cause = next(_causes(body), None)
    if status == 400 and cause and _NO_SUCH_INSTANCE in cause.message.lower():
        return True  # That is how Compute says it of an instance that has just been deleted.
    if status != 404 or cause is None:
        return False
    code = cause.code.lower()
    return code in _ABSENT or (any_code and not code.startswith(_CALLER_CODE_PREFIXES))


def subnet_user(failure: Failure) -> str | None:
    """Returns the subnet's user if that is why a delete failed, or "" if Azure names none."""
    if failure.code.lower() != "inusesubnetcannotbedeleted":
        return None
    named = re.search(r"in use by (/\S+)", failure.message, re.I)
    return named[1] if named else ""


def is_in_use(failure: Failure) -> bool:
    """Whether a delete failed because something uses the resource, or is in it."""
    is_listed = failure.code.lower() in _IN_USE.lower().split()
    return is_listed or group_is_blocked(failure) or subnet_user(failure) is not None


def role_is_assigned(failure: Failure) -> bool:
    """Whether an assignment was refused because one under another name grants the same."""
    return failure.code.lower() == _ROLE_EXISTS.lower()


def group_is_blocked(failure: Failure) -> bool:
    """Whether a group's deletion failed because something in it could not be deleted."""
    return failure.code.lower() == _GROUP_BLOCKED


def sanitize(text: str, limit: int = MESSAGE_LIMIT) -> str:
    """Returns the text as one short line with secrets redacted, for status, Events and logs."""
    line = " ".join(_SECRETS.sub(r"\g<label>[redacted]", text[: limit * 20]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def _causes(error: Any, depth: int = 0) -> Iterator[_Cause]:
    """Yields every code in the error, outermost first."""
    if not isinstance(error, dict) or depth > 5:
        return
    message = str(error.get("message") or "")
    if error.get("code"):
        codes = [error["code"], error.get("subcode")]
        yield from (_Cause(str(code), message) for code in codes if code)
    details = error.get("details")
    for inner in (error.get("error"), *(details if isinstance(details, list) else ())):
        yield from _causes(inner, depth + 1)


def _recognise(causes: list[_Cause]) -> tuple[str, _Category] | None:
    quoted = [
        _Cause(code, message)
        for message in dict.fromkeys(cause.message for cause in causes)
        for code in _CODE_IN_TEXT.findall(message)
    ]
    for code, message in causes + quoted:
        if category := _CATEGORIES.get(code.lower()):
            return code, category
        if code.lower() == "operationnotallowed":
            meanings = (
                category for text, category in _NOT_ALLOWED if re.search(text, message, re.I)
            )
            if category := next(meanings, None):
                return code, category
    return None


def _message(causes: list[_Cause]) -> str:
    return sanitize(" ".join(dict.fromkeys(cause.message for cause in causes)))

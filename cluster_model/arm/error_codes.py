"""The table of Azure's error codes, each with its error class and its advice.

The advice names the fields of the AzureManaged kinds. `advice` rewords it for the other kinds.
"""

import re
from typing import NamedTuple

from cluster_model.contract.failure import ErrorClass


class Category(NamedTuple):
    error_class: ErrorClass
    advice: str


CONFLICT = Category(
    ErrorClass.CONFLICT,
    "Another change is in progress. If this persists, see the activity log in Azure.",
)
TRANSIENT = Category(ErrorClass.TRANSIENT, "This is usually temporary, and will be retried.")
THROTTLED = Category(ErrorClass.TRANSIENT, "Azure is limiting requests. This will be retried.")
_QUOTA = Category(
    ErrorClass.NEEDS_OPERATOR, "Ask Azure for more quota in this region, or use fewer nodes."
)
FORBIDDEN = Category(
    ErrorClass.SLOW_RETRY,
    "Give the identity a role that allows this action. A new role takes a few minutes to apply.",
)
SIGN_IN = Category(
    ErrorClass.NEEDS_OPERATOR,
    "Check the identity's tenant and client IDs, and the cluster's Azure cloud.",
)
_STOPPED = Category(
    ErrorClass.NEEDS_OPERATOR, "Start the cluster, for example with powerState: Running."
)
_VERSION = Category(
    ErrorClass.INVALID_SPEC, "Choose a Kubernetes version that Azure offers for this step."
)
MISSING = Category(
    ErrorClass.SLOW_RETRY, "Check that the resources in the manifest exist in Azure."
)
INVALID = Category(ErrorClass.INVALID_SPEC, "In the manifest, fix the setting that Azure reports.")
REJECTED = Category(ErrorClass.NEEDS_OPERATOR, "Fix the cause that Azure reports.")
FAILED = Category(
    ErrorClass.SLOW_RETRY, "If it keeps failing, see the resource's activity log in Azure."
)

WITH_ROTATE = " (with `replacementPolicy: Rotate` if the pool exists)"
IN_OVERLAY = ", in `spec.armOverlay` if its field is immutable"
CHANGE_SUBNET = (
    f"Set `subnetName` to an undelegated subnet with enough free addresses{WITH_ROTATE}. "
    "If Azure names the pod CIDR, widen that or ask for fewer nodes."
)


def _codes(names: str) -> frozenset[str]:
    return frozenset(names.lower().split())


# The public codes are in lower case, since Azure's services spell some of them differently.
GROUP_BLOCKED = "resourcegroupdeletionblocked"
ROLE_EXISTS = "roleassignmentexists"
SUBNET_IN_USE = "inusesubnetcannotbedeleted"
NOT_FOUND = _codes("NotFound ResourceNotFound ResourceGroupNotFound ParentResourceNotFound")
IN_USE = _codes(
    "NicInUse NicReservedForAnotherVm PublicIPAddressCannotBeDeleted PublicIPAddressInUse "
    "InUseNetworkSecurityGroupCannotBeDeleted InUseRouteTableCannotBeDeleted "
    "InUseNatGatewayCannotBeDeleted LoadBalancerInUseByVirtualMachineScaleSet "
    "LoadBalancerBackendAddressPoolInUseByVirtualMachineScaleSet CannotDeleteResource "
    "CannotDeleteNatGatewayAssociatedToSubnet InboundNatRuleInUse"
)
NOT_SERVED = _codes(
    "NoRegisteredProviderFound InvalidApiVersionParameter InvalidResourceType "
    "InvalidResourceNamespace"
)

_CODES_BY_CATEGORY = {
    Category(
        ErrorClass.NEEDS_OPERATOR,
        "Check the location. If Azure lists only older api-versions, give the worker the newest, "
        "as in AKSFLOW_MAX_API_VERSIONS=Microsoft.ContainerService=2026-01-01.",
    ): " ".join(NOT_SERVED),
    CONFLICT: "AnotherOperationInProgress EtagMismatch PreconditionFailed AKSOperationPreempted "
    "AKSOperationPreemptedByDelete CanceledAndSupersededDueToAnotherOperation "
    "OperationPreempted ConflictingConcurrentWriteNotAllowed "
    f"ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity {ROLE_EXISTS}",
    TRANSIENT: "RetryableError PrincipalNotFound SetVNetOwnershipFailed ResourceGroupBeingDeleted "
    "VirtualNetworkNotInSucceededState ReferencedResourceNotProvisioned ExpiredAuthenticationToken",
    THROTTLED: "Throttled TooManyRequests SubscriptionRequestsThrottled",
    FORBIDDEN: "AuthorizationFailed LinkedAuthorizationFailed",
    _QUOTA: "QuotaExceeded InsufficientVCPUQuota ErrCode_InsufficientVCPUQuota "
    "ManagedClusterCountExceedsQuotaLimit PublicIPCountLimitReached",
    _VERSION: "K8sVersionNotSupported NodePoolMcVersionIncompatible "
    "AgentPoolK8sVersionNotSupported",
    Category(
        ErrorClass.SLOW_RETRY,
        f"Azure is short of capacity. Wait, or choose another VM size or zone{WITH_ROTATE}.",
    ): "AllocationFailed ZonalAllocationFailed OverconstrainedAllocationRequest "
    "OverconstrainedZonalAllocationRequest AKSCapacityError AksCapacityHeavyUsage",
    Category(
        ErrorClass.SLOW_RETRY,
        "Remove the resources that still use the subnet, unless they are already being deleted.",
    ): SUBNET_IN_USE,
    Category(
        ErrorClass.SLOW_RETRY,
        "Remove what Azure names as its user, unless that is already being deleted.",
    ): " ".join(IN_USE),
    MISSING: "InvalidResourceReference",
    Category(
        ErrorClass.INVALID_SPEC,
        "Choose an `image`, or a Kubernetes version, that is published in this region.",
    ): "PlatformImageNotFound GalleryImageNotFound ImageNotFound",
    Category(
        ErrorClass.NEEDS_OPERATOR, "Accept the image's terms with `az vm image terms accept`."
    ): "MarketplacePurchaseEligibilityFailed ResourcePurchaseValidationFailed",
    Category(
        ErrorClass.NEEDS_OPERATOR,
        "See the machine's boot diagnostics, and the logs of cloud-init and the extension.",
    ): "VMExtensionProvisioningError VMExtensionProvisioningTimeout OSProvisioningTimedOut "
    "OSProvisioningClientError",
    Category(
        ErrorClass.INVALID_SPEC, "Choose a DNS name or an address that is not in use."
    ): "DnsRecordInUse DnsRecordIsReserved PrivateIPAddressInUse",
    Category(
        ErrorClass.NEEDS_OPERATOR, "Register the resource provider with `az provider register`."
    ): "MissingSubscriptionRegistration",
    Category(
        ErrorClass.NEEDS_OPERATOR, "Make the manifest comply with the policy, or get an exemption."
    ): "RequestDisallowedByPolicy",
    Category(
        ErrorClass.NEEDS_OPERATOR,
        "Check the subscription ID, and that it is enabled in the identity's tenant.",
    ): "SubscriptionNotFound InvalidSubscriptionId ReadOnlyDisabledSubscription "
    "InvalidAuthenticationTokenTenant",
    Category(
        ErrorClass.NEEDS_OPERATOR, "Remove the management lock that Azure names."
    ): "ScopeLocked",
    Category(
        ErrorClass.NEEDS_OPERATOR,
        "Relax the PodDisruptionBudget, or move the pods that cannot be evicted.",
    ): "PodDrainFailure UnsatisfiablePDB",
    Category(
        ErrorClass.NEEDS_OPERATOR,
        "Let the nodes reach AKS's endpoints through your firewall, routes and DNS.",
    ): "OutboundConnFailVMExtensionError",
    Category(
        ErrorClass.INVALID_SPEC,
        "Use a location that Azure offers or, if the resource group exists, its location.",
    ): "LocationNotAvailableForResourceGroup InvalidResourceGroupLocation",
    Category(
        ErrorClass.INVALID_SPEC,
        f"Choose a VM size and zones that this subscription may use in the region{WITH_ROTATE}.",
    ): "VMSizeNotSupported AvailabilityZoneNotSupported SkuNotAvailable",
    Category(
        ErrorClass.INVALID_SPEC,
        "Give the Cluster a service CIDR that contains the DNS service IP and overlaps no subnet.",
    ): "ServiceCidrOverlapExistingSubnetsCidr DnsServiceIpOutOfServiceCidr",
    Category(
        ErrorClass.INVALID_SPEC, CHANGE_SUBNET
    ): "InsufficientSubnetSize SubnetIsFull SubnetIsDelegated",
    Category(
        ErrorClass.INVALID_SPEC,
        f"Azure cannot change this in place. Declare the value that Azure has{IN_OVERLAY}.",
    ): "PropertyChangeNotAllowed",
}
_CATEGORIES = {
    code.lower(): category
    for category, codes in _CODES_BY_CATEGORY.items()
    for code in codes.split()
}

CALLER_CODE_PREFIXES = (
    *("aadsts", "authenticationfailed", "authorizationfailed", "http401", "http403"),
    *("internalerror", "invalidauthenticationtoken", "invalidsubscription", "scopelocked"),
    *NOT_SERVED,
    *("missingsubscriptionregistration", "readonlydisabledsubscription", "subscriptionnotfound"),
)
"""Prefixes of the codes that concern the caller or the subscription, not the request body."""

# OperationNotAllowed means many things, and only its text says which. The first match wins.
_NOT_ALLOWED = (
    (r"in[ -]progress|provisioning ?state\W+\w+ing\b", CONFLICT),
    (r"quota", _QUOTA),
    (r"too many requests|throttl", THROTTLED),
    (r"stopped|power ?state|not (currently )?running", _STOPPED),
    (
        r"system (agent |node )?pool|last (agent |node )?pool|at least one",
        Category(ErrorClass.INVALID_SPEC, "Keep at least one System pool."),
    ),
    (
        r"being deleted|deleting|deletion",
        Category(ErrorClass.SLOW_RETRY, "A deletion has begun in Azure, and must finish first."),
    ),
    (r"version|upgrad", _VERSION),
)

ENTRA_ADVICE = {
    "7000215": "Put the client secret's value, not its ID, in the identity's Secret.",
    "7000222": "The client secret has expired. Put a new one in the identity's Secret.",
    "700027": "Upload the certificate to the application, or correct the identity's Secret.",
    "70021": "Add a federated credential for the worker's service account to the identity.",
    "700213": "Add a federated credential for the worker's service account to the identity.",
}


def category_of(code: str, message: str) -> Category | None:
    """Returns None for a code that is not known, or whose message does not say what it means."""
    if code.lower() != "operationnotallowed":
        return _CATEGORIES.get(code.lower())
    return next((each for text, each in _NOT_ALLOWED if re.search(text, message, re.I)), None)

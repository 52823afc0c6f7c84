"""Resource providers: their registration in a subscription, and the api-versions they serve."""

import re

from azure_sim import store
from azure_sim.arm import api_versions
from azure_sim.cloud import Cloud
from azure_sim.entra import OPERATOR
from azure_sim.routing import Router
from azure_sim.settings import Subscription
from azure_sim.wire import SUBSCRIPTION, Call, Json, Reply, gateway_error

routes = Router()
_ONE = SUBSCRIPTION + "/providers/{namespace}"
_TYPES = {
    "Microsoft.Authorization": ("permissions", "roleAssignments", "roleDefinitions"),
    "Microsoft.Compute": (
        "availabilitySets",
        "disks",
        "locations/usages",
        "virtualMachines",
        "virtualMachines/extensions",
        "virtualMachineScaleSets",
        "virtualMachineScaleSets/virtualMachines",
    ),
    "Microsoft.ContainerService": ("fleets", "locations/kubernetesVersions", "managedClusters"),
    "Microsoft.KubernetesConfiguration": ("extensions",),
    "Microsoft.ManagedIdentity": (
        "userAssignedIdentities",
        "userAssignedIdentities/federatedIdentityCredentials",
    ),
    "Microsoft.Network": (
        "bastionHosts",
        "loadBalancers",
        "natGateways",
        "networkInterfaces",
        "networkSecurityGroups",
        "privateDnsZones",
        "privateDnsZones/virtualNetworkLinks",
        "privateEndpoints",
        "publicIPAddresses",
        "routeTables",
        "virtualNetworks",
    ),
    "Microsoft.Resources": ("resourceGroups", "tags"),
}
# A type whose api-versions are unknown takes any, and lists one of each form for every month.
_API_VERSIONS = [
    f"{year}-{month:02}-{day}"
    for year in range(2027, 2020, -1)
    for month in range(12, 0, -1)
    for day in ("02-preview", "01")
]


def admit(cloud: Cloud, call: Call) -> None:
    """Raises if the provider lacks the api-version, or for a PUT if it is not registered."""
    settings = cloud.settings(call.subscription)
    namespace, _, kind = store.type_of(call.path).partition("/")
    if not re.fullmatch(r"\d{4}-\d\d-\d\d(-[a-z]+)?", call.api_version):
        message = f"The api-version '{call.api_version}' is invalid."
        raise gateway_error(400, "InvalidApiVersionParameter", message)
    if not kind:
        return
    _check_api_version(settings, call)
    if call.method == "PUT" and not is_registered(settings, namespace):
        message = f"The subscription is not registered to use namespace '{namespace}'."
        error = gateway_error(409, "MissingSubscriptionRegistration", message)
        cause = error.reply.body["error"]
        cause["details"] = [cause | {"target": namespace}]
        raise error


def is_registered(settings: Subscription, namespace: str) -> bool:
    return namespace.lower() not in map(str.lower, settings.unregistered_providers)


@routes.on("GET", SUBSCRIPTION + "/providers")
def list_providers(cloud: Cloud, call: Call) -> Reply:
    return Reply(200, {"value": [_view(cloud, call, namespace) for namespace in _TYPES]})


@routes.on("GET", _ONE)
def get(cloud: Cloud, call: Call) -> Reply:
    return Reply(200, _view(cloud, call, call["namespace"]))


@routes.on("POST", _ONE + "/register")
def register(cloud: Cloud, call: Call) -> Reply:
    settings, namespace = cloud.settings(call.subscription), call["namespace"].lower()
    others = [name for name in settings.unregistered_providers if name.lower() != namespace]
    cloud.subscriptions.put(
        call.subscription, settings.model_copy(update={"unregistered_providers": others})
    )
    return get(cloud, call)


def _view(cloud: Cloud, call: Call, namespace: str) -> Json:
    settings = cloud.settings(call.subscription)
    namespace = next((name for name in _TYPES if name.lower() == namespace.lower()), namespace)
    state = "Registered" if is_registered(settings, namespace) else "NotRegistered"
    return {
        "id": f"/subscriptions/{call['subscription']}/providers/{namespace}",
        "namespace": namespace,
        "registrationState": state,
        "registrationPolicy": "RegistrationRequired",
        "resourceTypes": [
            {"resourceType": kind, "apiVersions": _api_versions(settings, f"{namespace}/{kind}")}
            for kind in _TYPES.get(namespace, ())
        ],
    }


def _check_api_version(settings: Subscription, call: Call) -> None:
    resource_type, version = store.type_of(call.path), call.api_version
    is_group = resource_type.lower() == store.GROUPS
    # A subscription and its operations have the type of a group here, and versions of their own.
    is_other = is_group and "/resourcegroups" not in call.path.lower()
    known = None if is_other else api_versions.of(resource_type)
    # So that a script can use one version for all its calls, the operator may use any type's.
    is_exempt = call.client_id == OPERATOR and version in api_versions.OF_ANY_TYPE
    if (known is None or version in known or is_exempt) and _serves(settings, version):
        return
    supported = ", ".join(reversed(_api_versions(settings, resource_type)))
    if is_group:
        message = (
            f"The api-version '{version}' is invalid. The supported versions are '{supported}'."
        )
        raise gateway_error(400, "InvalidApiVersionParameter", message)
    message = (
        f"No registered resource provider found for API version '{version}' and type "
        f"'{resource_type.partition('/')[2]}'. The supported api-versions are '{supported}'."
    )
    raise gateway_error(400, "NoRegisteredProviderFound", message)


def _api_versions(settings: Subscription, resource_type: str) -> list[str]:
    """Returns the versions that this subscription is served, newest first."""
    known = sorted(api_versions.of(resource_type) or _API_VERSIONS, reverse=True)
    return [version for version in known if _serves(settings, version)]


def _serves(settings: Subscription, version: str) -> bool:
    too_new = settings.api_versions_until and version[:10] > settings.api_versions_until
    return not too_new and version not in settings.retired_api_versions

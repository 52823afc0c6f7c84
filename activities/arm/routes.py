"""Which SDK client and which of its operations serve each kind of resource."""

from dataclasses import dataclass
from enum import Enum
from urllib.parse import quote

from azure.mgmt.compute.aio import ComputeManagementClient
from azure.mgmt.containerservice.aio import ContainerServiceClient
from azure.mgmt.network.aio import NetworkManagementClient
from azure.mgmt.resource.resources.aio import ResourceManagementClient

from activities.errors import fail
from cluster_model.contract.failure import ErrorClass
from cluster_model.resources.refs import Kind, Ref

PREVIEW_API_VERSION = "2026-07-02-preview"


class Service(Enum):
    """A client, and the api-version for requests that we address ourselves."""

    RESOURCES = (ResourceManagementClient, "2025-04-01")
    NETWORK = (NetworkManagementClient, "2026-05-01")
    AKS = (ContainerServiceClient, "2026-09-01")
    COMPUTE = (ComputeManagementClient, "2026-04-01")

    def __init__(self, client: type, api_version: str) -> None:
        self.client = client
        self.api_version = api_version


class ArmAction(Enum):
    """An HTTP method, what it adds to the resource's path, and the SDK's names for it."""

    GET = ("GET", "", "get")
    PUT = ("PUT", "", "begin_create_or_update", "create_or_update")
    TAG = ("PATCH", "", "begin_update_tags", "update_tags", "update")
    DELETE = ("DELETE", "", "begin_delete", "delete")
    START = ("POST", "/start", "begin_start")
    STOP = ("POST", "/stop", "begin_stop")
    ABORT = ("POST", "/abort", "begin_abort_latest_operation")
    ADMIN_KUBECONFIG = ("POST", "/listClusterAdminCredential", "list_cluster_admin_credentials")
    USER_KUBECONFIG = ("POST", "/listClusterUserCredential", "list_cluster_user_credentials")

    def __init__(self, method: str, suffix: str, *sdk_names: str) -> None:
        self.method = method
        self.suffix = suffix
        self.sdk_names = sdk_names


@dataclass(frozen=True)
class Route:
    service: Service
    operations: str = ""
    """The client's attribute. Without one, the request is addressed by ID, at `api_version`."""
    api_version: str = ""
    claimed: bool = False
    """A create carries `If-None-Match: *`, so that it cannot overwrite somebody else's."""
    previewed: bool = False


ROUTES = {
    Kind.GROUP: Route(Service.RESOURCES, "resource_groups"),
    Kind.VNET: Route(Service.NETWORK, "virtual_networks", claimed=True),
    Kind.SUBNET: Route(Service.NETWORK, "subnets"),
    Kind.PRIVATE_ENDPOINT: Route(Service.NETWORK, "private_endpoints"),
    Kind.CLUSTER: Route(Service.AKS, "managed_clusters", claimed=True, previewed=True),
    Kind.POOL: Route(Service.AKS, "agent_pools", claimed=True, previewed=True),
    Kind.MAINTENANCE: Route(Service.AKS, "maintenance_configurations"),
    Kind.FLEET_MEMBER: Route(Service.RESOURCES, api_version="2025-03-01"),
    Kind.EXTENSION: Route(Service.RESOURCES, api_version="2023-05-01"),
}


def segment(name: str) -> str:
    """Quoting is not enough: dots survive it, and a gateway may decode a slash."""
    if not name.strip(". ") or "/" in name or "\\" in name:
        message = f"{name!r} cannot be the name of anything in Azure"
        raise fail(
            ErrorClass.INVALID_SPEC, "InvalidName", message, "Correct the name in the manifest."
        )
    return quote(name, safe="")


def path_of(ref: Ref) -> str:
    """The resource's ID, fit for a URL."""
    return Ref(
        kind=ref.kind,
        subscription=segment(ref.subscription),
        group=segment(ref.group),
        names=tuple(map(segment, ref.names)),
    ).id

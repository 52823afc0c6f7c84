"""Maps each kind of resource to its Azure SDK client and operations."""

import asyncio
import importlib
from dataclasses import dataclass
from enum import Enum
from urllib.parse import quote

from azure.mgmt.containerservice.aio import ContainerServiceClient
from azure.mgmt.resource.resources.aio import ResourceManagementClient

from activities.errors import fail
from cluster_model.contract.failure import ErrorClass
from cluster_model.resources.refs import Ref
from cluster_model.resources.resource_type import Api
from cluster_model.resources.types import TYPES

PREVIEW_API_VERSION = "2026-07-02-preview"


class Service(Enum):
    """An SDK client, and the api-version for requests that are addressed by resource ID."""

    RESOURCES = (ResourceManagementClient, "2025-04-01")
    AKS = (ContainerServiceClient, "2026-09-01")
    # Any client can send a request to a path. See `sdk_client` for their own.
    NETWORK = (ResourceManagementClient, "2026-05-01")
    COMPUTE = (ResourceManagementClient, "2026-04-01")

    def __init__(self, client: type, api_version: str) -> None:
        self.client = client
        self.api_version = api_version


_LARGE_CLIENTS = {
    Service.NETWORK: ("azure.mgmt.network.aio", "NetworkManagementClient"),
    Service.COMPUTE: ("azure.mgmt.compute.aio", "ComputeManagementClient"),
}
_imported: dict[Service, type] = {}


async def sdk_client(service: Service) -> type:
    """Returns the class of the client that has the service's operations.

    Network's and Compute's take 60 MB, and only self-managed clusters need them. So they are
    imported on first use, in a thread, while other activities go on.
    """
    if service not in _LARGE_CLIENTS:
        return service.client
    if service not in _imported:
        module, name = _LARGE_CLIENTS[service]
        _imported[service] = getattr(await asyncio.to_thread(importlib.import_module, module), name)
    return _imported[service]


class ArmAction(Enum):
    """An HTTP method, what it adds to the resource's path, and the SDK's names for it."""

    GET = ("GET", "", "get")
    PUT = ("PUT", "", "begin_create_or_update", "create_or_update")
    TAG = ("PATCH", "", "begin_update_tags", "update_tags", "begin_update", "update")
    PATCH = ("PATCH", "", "begin_update")
    DELETE = ("DELETE", "", "begin_delete", "delete")
    START = ("POST", "/start", "begin_start")
    STOP = ("POST", "/stop", "begin_stop")
    ABORT = ("POST", "/abort", "begin_abort_latest_operation")
    UPGRADE_NODE_IMAGE = ("POST", "/upgradeNodeImageVersion", "begin_upgrade_node_image_version")
    ROTATE_CERTIFICATES = (
        "POST",
        "/rotateClusterCertificates",
        "begin_rotate_cluster_certificates",
    )
    ADMIN_KUBECONFIG = ("POST", "/listClusterAdminCredential", "list_cluster_admin_credentials")
    USER_KUBECONFIG = ("POST", "/listClusterUserCredential", "list_cluster_user_credentials")

    def __init__(self, method: str, suffix: str, *sdk_names: str) -> None:
        self.method = method
        self.suffix = suffix
        self.sdk_names = sdk_names


@dataclass(frozen=True)
class Route:
    """A resource type's `Api`, with its SDK client."""

    service: Service
    operations: str = ""
    api_version: str = ""
    conditional_create: bool = False
    has_preview: bool = False


def _route(api: Api) -> Route:
    service = Service[api.client]
    version = api.api_version or service.api_version
    return Route(service, api.operations, version, api.conditional_create, api.has_preview)


ROUTES = {kind: _route(record.api) for kind, record in TYPES.items()}


def segment(name: str) -> str:
    """Returns a name as a URL path segment. It refuses dots and slashes, which quoting misses."""
    if not name.strip(". ") or "/" in name or "\\" in name:
        message = f"{name!r} is not a valid name for an Azure resource"
        raise fail(
            ErrorClass.INVALID_SPEC, "InvalidName", message, "Correct the name in the manifest."
        )
    return quote(name, safe="")


def path_of(ref: Ref) -> str:
    """Returns the resource's ID, quoted for a URL."""
    return scope_of(ref) + ref.type.path.format(*map(segment, ref.names))


def scope_of(ref: Ref) -> str:
    """Returns the ID of the resource's group, or of what it is attached to, quoted likewise."""
    usual = "subscriptions", ref.subscription, "resourceGroups", ref.group
    parts = ref.scope.removeprefix("/").split("/") if ref.scope else usual
    return "".join(f"/{segment(part)}" for part in parts)

"""Checks that clusters and pools share: eTags, immutable fields, and conflicting operations."""

from collections.abc import Iterable

from azure_sim.aks.schema import same
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import nodes
from azure_sim.store import Resource
from azure_sim.wire import ApiError, Call, Json, aks_error, dig, invalid


def find_cluster(cloud: Cloud, call: Call) -> Resource:
    """Returns the cluster in the path, and counts the call against the shared AKS rate limit."""
    cluster = cloud.require(call, cluster_id(call))
    cloud.throttle.consume(call, "aks-other", cluster.body["location"])
    return cluster


def cluster_id(call: Call) -> str:
    # AKS spells "resourcegroups" in lower case, unlike Network and Compute.
    return (
        f"/subscriptions/{call['subscription']}/resourcegroups/{call['group']}"
        f"/providers/Microsoft.ContainerService/managedClusters/{call['cluster']}"
    )


def check_preconditions(call: Call, resource: Resource | None) -> None:
    if_match, if_none_match = call.headers.get("If-Match"), call.headers.get("If-None-Match")
    if if_match and if_none_match:
        raise invalid("If-Match and If-None-Match cannot be used together.", "BadRequest")
    if if_none_match and resource:
        raise aks_error(412, "PreconditionFailed", "If-None-Match failed: the resource exists.")
    if if_match:
        etag = resource and (resource.body.get("eTag") or resource.props.get("eTag"))
        if resource is None or if_match.strip('"') not in ("*", etag):
            raise aks_error(412, "PreconditionFailed", "If-Match does not match the current eTag.")


def check_unchanged(before: Json, after: Json, paths: Iterable[str], prefix: str = "") -> None:
    for path in paths:
        if not same(dig(before, path), dig(after, path)):
            raise cannot_change(prefix + path)


def cannot_change(field: str) -> ApiError:
    message = f"Changing property '{field}' is not allowed."
    return aks_error(400, "PropertyChangeNotAllowed", message, target=field)


def not_allowed(message: str) -> ApiError:
    return invalid(message, "OperationNotAllowed")


def check_idle(cloud: Cloud, resources: Iterable[Resource]) -> None:
    for resource in resources:
        if operation := cloud.running_on(resource):
            raise aks_error(
                409,
                "OperationNotAllowed",
                f"Operation is not allowed because there's an in progress {resource.state.lower()} "
                f"operation (operation ID: {operation.id}) on {resource.name}. "
                "Please wait for it to finish before starting a new operation.",
            )


def check_writable(cloud: Cloud, cluster: Resource, pools: Iterable[Resource]) -> None:
    """Raises if the cluster is stopped or being deleted, or if it or one of the pools is busy."""
    resources = [cluster, *pools]
    check_idle(cloud, resources)
    check_running(cluster)
    if cluster.hidden.get("deleting"):
        message = "The managed cluster is being deleted. Only another delete is allowed."
        raise aks_error(409, "OperationNotAllowed", message)


def check_running(cluster: Resource) -> None:
    if nodes.stopped(cluster):
        raise invalid(
            "Operations are not allowed when the managed cluster is not in the Running power "
            "state. It is stopped; start it first.",
            "OperationNotAllowed",
        )


def check_system_pool_remains(pools: Iterable[Resource], code: str = "OperationNotAllowed") -> None:
    if not any(p.props["mode"] == "System" and p.state != "Deleting" for p in pools):
        raise invalid("There has to be at least one system agent pool.", code)


def provisions_nodes(cluster: Json) -> bool:
    """Whether node auto-provisioning is on in these properties."""
    return bool(dig(cluster, "nodeProvisioningProfile.mode") == "Auto")

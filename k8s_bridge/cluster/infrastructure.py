"""The status of a cluster's infrastructure object.

One that holds no entries is ready once it has the endpoint. One that does also needs them to be,
and the workflow reports on those with the control plane.
"""

from cluster_model.contract.report import Condition, Report
from cluster_model.frontends import capi, registry
from cluster_model.frontends.metadata import finalizers_of, is_deleting, title
from cluster_model.status import entry_conditions
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, entry_status
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.scope import ClusterScope

# Cluster API goes on with other objects once it sees these, so they wait for no entry.
PROVISIONED = {"ready": True, "initialization": {"provisioned": True}}


def has_finalizer(obj: Json) -> bool:
    return registry.frontend_of(obj).infrastructure_finalizer in finalizers_of(obj)


def has_endpoint(scope: ClusterScope, obj: Json) -> bool:
    return bool(scope.endpoint and capi.endpoint_of(obj))


def from_report(scope: ClusterScope, obj: Json, report: Report) -> tuple[list[Condition], Json]:
    """Its conditions and flags, once the report's outputs have been written."""
    is_reported = report.primary and report.primary.host and capi.endpoint_of(obj)
    provisioned = bool(is_reported) or has_endpoint(scope, obj)
    state = conditions.ready() if provisioned else _awaiting_endpoint(scope)
    entries = entry_status.reported_for(scope, obj, report)
    return entry_conditions.with_entries(state, entries), PROVISIONED if provisioned else {}


def without_report(scope: ClusterScope, obj: Json) -> list[Condition]:
    if scope.cluster is None:
        return conditions.stalled(
            Reason.NOT_REFERENCED,
            f"No Cluster refers to {title(obj)}. Name it in a Cluster's spec.infrastructureRef.",
        )
    if why := scope.mixed_api_error(obj):
        return conditions.stalled(Reason.UNSUPPORTED, why)
    if is_deleting(obj) and has_finalizer(obj) and scope.control_plane:
        return _deleting(scope, scope.control_plane)
    return conditions.ready() if has_endpoint(scope, obj) else _awaiting_endpoint(scope)


def _awaiting_endpoint(scope: ClusterScope) -> list[Condition]:
    message = f"Waiting for the control plane of Cluster {scope.cluster_name} to have an endpoint."
    return conditions.waiting(Reason.WAITING_FOR_CONTROL_PLANE, message)


def _deleting(scope: ClusterScope, control_plane: Json) -> list[Condition]:
    if is_deleting(control_plane) or (scope.desired and scope.desired.primary.going):
        message = f"Waiting for {title(control_plane)} to be removed."
        return conditions.waiting(Reason.DELETING, message)
    return conditions.stalled(
        Reason.DELETED_ALONE,
        f"This object was deleted, but {title(control_plane)} still needs its entries, which stay "
        f"in force. Delete Cluster {scope.cluster_name} to delete everything. To keep the cluster, "
        "remove this object's finalizer and apply it again, which changes nothing in Azure.",
    )

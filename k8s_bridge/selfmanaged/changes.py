"""Shows the gated steps of a whole self-managed cluster on its AzureCluster."""

from datetime import datetime

from cluster_model.frontends.metadata import is_deleting
from cluster_model.frontends.selfmanaged import grouping
from cluster_model.rollout import whole_cluster
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, holds
from k8s_bridge.kinds import AZURE_CLUSTER
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch
from k8s_bridge.runtime.store import Store
from k8s_bridge.selfmanaged.scope import SelfManagedScope


def parts_of(store: Store, azure_cluster: Json) -> list[Json]:
    """The cluster's machines and pools that have a workflow, or are about to."""
    home = grouping.home_of(store, azure_cluster)
    if grouping.azure_cluster_for(store, home) is not azure_cluster:
        return []
    users = grouping.users_of(store, home)
    return [obj for obj in users if grouping.has_finalizer(obj) or not is_deleting(obj)]


def needed(store: Store, scope: SelfManagedScope, now: datetime) -> list[Patch]:
    obj, gate = scope.control_plane, scope.cluster_gate
    if obj is None or obj["kind"] != AZURE_CLUSTER or not conditions.stored(obj):
        return []
    change = None
    if gate:
        parts = parts_of(store, obj)
        change = whole_cluster.change(obj, scope.cluster, parts, gate, scope.settle, now)
    entries = holds.with_reason(scope, obj, list(conditions.stored(obj).values()), change, now)
    return edits.set_status(obj, {"change": holds.as_patch(change), "conditions": entries})

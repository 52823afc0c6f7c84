"""What the reconciler, the census and the activities share."""

from dataclasses import dataclass, field

from cluster_model.wire import Json
from k8s_bridge.cluster.cluster_scope import ClusterScope, gather
from k8s_bridge.kinds import Key, labels_of
from k8s_bridge.runtime.client import KubeClient
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.work_queue import Locks, WorkQueue
from k8s_bridge.settings import BridgeSettings
from k8s_bridge.temporal.signalling import SignalState
from k8s_bridge.temporal.workflow_client import WorkflowClient

WATCH_FILTER_LABEL = "cluster.x-k8s.io/watch-filter"


@dataclass
class Manager:
    settings: BridgeSettings
    store: Store
    client: KubeClient
    workflows: WorkflowClient
    queue: WorkQueue
    standalone: bool
    """Whether core Cluster API is absent, so that its part falls to us."""
    locks: Locks = field(default_factory=Locks)
    signal_states: dict[Key, SignalState] = field(default_factory=dict)
    """By the control plane's key."""

    def scope(self, key: Key) -> ClusterScope:
        return gather(self.store, key, self.settings.policy)

    def is_ours(self, obj: Json) -> bool:
        return self.settings.watch_filter in ("", labels_of(obj).get(WATCH_FILTER_LABEL))

"""What the reconciler, the census and the activities share."""

from dataclasses import dataclass, field

from cluster_model.wire import Json
from k8s_bridge.conversation import Conversation
from k8s_bridge.dispatch import Dispatcher
from k8s_bridge.family import Family, gather
from k8s_bridge.gateway import Gateway
from k8s_bridge.kinds import Key, labels_of
from k8s_bridge.settings import BridgeSettings
from k8s_bridge.store import Store
from k8s_bridge.work_queue import Locks, WorkQueue

WATCH_FILTER_LABEL = "cluster.x-k8s.io/watch-filter"


@dataclass
class World:
    settings: BridgeSettings
    store: Store
    gateway: Gateway
    dispatcher: Dispatcher
    queue: WorkQueue
    standalone: bool
    """Whether core Cluster API is absent, so that its part falls to us."""
    locks: Locks = field(default_factory=Locks)
    conversations: dict[Key, Conversation] = field(default_factory=dict)
    """By the control plane's key."""

    def family(self, key: Key) -> Family:
        return gather(self.store, key, self.settings.policy)

    def is_ours(self, obj: Json) -> bool:
        return self.settings.watch_filter in ("", labels_of(obj).get(WATCH_FILTER_LABEL))

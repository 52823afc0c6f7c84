"""The dependencies that the controllers and the activities share."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from cluster_model.contract import self_managed
from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends.metadata import Key, labels_of, uid_of
from cluster_model.names import WATCH_FILTER_LABEL as WATCH_FILTER_LABEL
from cluster_model.rollout.rollout import Hold
from cluster_model.wire import Json
from k8s_bridge.cluster.scope import ClusterScope, gather, on_schedule, under_policies
from k8s_bridge.kinds import control_plane_keys, is_control_plane
from k8s_bridge.policy_cache import PolicyCache
from k8s_bridge.runtime.client import KubeClient
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.work_queue import Locks, TransientError, WorkQueue
from k8s_bridge.selfmanaged import scope as self_managed_scope
from k8s_bridge.selfmanaged.scope import SelfManagedScope
from k8s_bridge.settings import BridgeSettings
from k8s_bridge.temporal.client import WorkflowClient
from k8s_bridge.temporal.signal_state import SignalState

_INPUT_READS = 5


@dataclass
class Manager:
    settings: BridgeSettings
    store: Store
    client: KubeClient
    workflows: WorkflowClient
    queue: WorkQueue
    standalone: bool
    """Whether core Cluster API is absent, so that the bridge reconciles its kinds too."""
    locks: Locks = field(default_factory=Locks)
    signal_states: dict[Key, SignalState] = field(default_factory=dict)
    """By the key of the control plane, or of the self-managed object."""
    interval_changed: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when a cluster's drift check interval has changed, so it may need another sweep."""
    unlisted: set[ClusterKey] = field(default_factory=set)
    """The clusters whose workflow is running, but missing from Temporal's list."""
    fleet_changed: asyncio.Event = field(default_factory=asyncio.Event)
    """Set when something has changed that a change policy may depend on."""
    holds: Mapping[str, Hold] = field(default_factory=dict)
    """Why each cluster's steps are held, by the control plane's UID."""

    @cached_property
    def policies(self) -> PolicyCache:
        return PolicyCache(self.store)

    def scope(self, key: Key) -> ClusterScope:
        if key.kind in self_managed.KINDS:
            return self.self_managed_scope(key)
        now = datetime.now(UTC)
        scope = on_schedule(gather(self.store, key, self.settings.policy), now)
        return under_policies(scope, self.policies.current, self.holds, now)

    def self_managed_scope(self, key: Key) -> SelfManagedScope:
        scope = self_managed_scope.gather(self.store, key, self.settings.policy)
        return under_policies(scope, self.policies.current, self.holds, datetime.now(UTC))

    async def read_scope(self, key: Key) -> ClusterScope:
        """The scope, once the content of each of its inputs has been read."""
        for _ in range(_INPUT_READS):
            if not (scope := self.scope(key)).unread:
                return scope
            await self.client.read_each(scope.unread, content=True)
        raise TransientError("A Secret or a ConfigMap keeps changing while it is being read")

    def cluster_lock(self, key: Key | ClusterKey) -> asyncio.Lock:
        """The lock that serializes writes to one cluster's objects."""
        if isinstance(key, Key) and not is_control_plane(key.kind):
            return self.locks[key]
        # An activity locks before it knows the kind, so control planes of one name share a lock.
        return self.locks[control_plane_keys(key)[0]]

    def matches_filter(self, obj: Json) -> bool:
        """Whether the object has the watch-filter label that this bridge is set to, if any."""
        return self.settings.watch_filter in ("", labels_of(obj).get(WATCH_FILTER_LABEL))

    def serves(self, key: ClusterKey) -> bool:
        """Whether the workflow's object is in the cache, and is this installation's to serve."""
        found = filter(None, map(self.store.get, control_plane_keys(key)))
        return any(uid_of(obj) == key.uid and self.matches_filter(obj) for obj in found)

    async def read_served(self, key: ClusterKey) -> Json | None:
        """The workflow's live object. None if it was deleted, or is another installation's now."""
        if not self.settings.watches(key.namespace):
            return None
        obj = await self.client.read_control_plane(key)
        return obj if obj and self.matches_filter(obj) else None

"""Turns changes in the store into queued keys, and gives each key the work that it stands for."""

from datetime import UTC, datetime

from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.cluster import identity_finalizers, provider_status, relations
from k8s_bridge.controllers import identity_reconciler
from k8s_bridge.controllers.cluster_reconciler import ClusterReconciler
from k8s_bridge.kinds import (
    CLUSTER,
    CONFIG_MAP,
    CONTROL_PLANE,
    IDENTITY,
    MACHINE_POOL,
    MANAGED_CLUSTER,
    POOL,
    SECRET,
    Key,
    annotations_of,
    generation_of,
    key_of,
    status_of,
    uid_of,
)
from k8s_bridge.manager import Manager
from k8s_bridge.runtime.work_queue import Urgency
from k8s_bridge.temporal import start_limiter
from k8s_bridge.temporal.workflow_client import TemporalError
from workflows.interface import Recheck

# Nobody waits for a release, and a longer wait gathers more of them into one write.
_HOLDS_DEBOUNCE_SECONDS = 0.25
# An object that is alone so far has most likely been sent just ahead of its control plane.
_ALONE_DEBOUNCE_SECONDS = 0.5
# Time for the other kinds to be listed again.
_REWIND_DEBOUNCE_SECONDS = 1
_EDITED = ("generation", "annotations")


class Router:
    def __init__(self, manager: Manager) -> None:
        self._manager = manager
        self._limiter = start_limiter.StartLimiter(
            manager.settings.starting_clusters, lambda key: manager.queue.add(key, delay=0)
        )

    def enqueue_all(self) -> None:
        store = self._manager.store
        for kind in (CONTROL_PLANE, CLUSTER, MANAGED_CLUSTER, POOL, MACHINE_POOL, IDENTITY, SECRET):
            for obj in store.all(kind):
                # Edited while no bridge was looking.
                missed = 0 < status_of(obj).get("observedGeneration", 0) < generation_of(obj)
                for key in relations.touched(store, None, obj):
                    self._manager.queue.add(key, Urgency.EDIT if missed else Urgency.RESYNC, 0)

    def after_rewind(self) -> None:
        """Any status, ledger or Secret may now be older than its workflow believes."""
        for key, signal_state in self._manager.signal_states.items():
            signal_state.sent, signal_state.rewound = None, True
            self._manager.queue.add(key, Urgency.RESYNC, _REWIND_DEBOUNCE_SECONDS)

    def on_change(self, old: Json | None, new: Json | None) -> None:
        manager = self._manager
        edited = old is not None and any(
            dig(old, "metadata", field) != dig(new, "metadata", field) for field in _EDITED
        )
        output_went = old is not None and new is None and old["kind"] in (SECRET, CONFIG_MAP)
        output_went |= LEDGER_ANNOTATION in annotations_of(old).keys() - annotations_of(new).keys()
        if old and old["kind"] == CONTROL_PLANE and start_limiter.has_started(new):
            self._limiter.finish(key_of(old))
        for key in relations.touched(manager.store, old, new):
            if output_went and key in manager.signal_states:
                manager.signal_states[key].lost_outputs = frozenset()
            if key.kind in (IDENTITY, SECRET):
                manager.queue.add(key, delay=_HOLDS_DEBOUNCE_SECONDS)
            elif old is None and key.kind != CONTROL_PLANE:
                manager.queue.add(key, delay=_ALONE_DEBOUNCE_SECONDS)
            else:
                # While a cluster is being created, most edits to it are our own.
                manager.queue.add(
                    key, Urgency.EDIT if edited and self._settled(key) else Urgency.EVENT
                )

    async def reconcile(self, key: Key) -> float | None:
        if key.kind == IDENTITY:
            await identity_reconciler.reconcile_identity(self._manager, key)
        elif key.kind == SECRET:
            await identity_reconciler.reconcile_secret(self._manager, key)
        else:
            async with self._manager.locks[key]:
                await self._forget_deleted_cluster(key)
                if (new := self._new_control_plane(key)) and not self._limiter.admits(key):
                    return await self._keep_waiting(new)
                return await ClusterReconciler(self._manager, key).run()
        return None

    def _new_control_plane(self, key: Key) -> Json | None:
        obj = self._manager.store.get(key) if key.kind == CONTROL_PLANE else None
        return obj if obj and self._manager.is_ours(obj) and start_limiter.is_new(obj) else None

    async def _keep_waiting(self, control_plane: Json) -> float | None:
        if (
            untold := start_limiter.REPORT_WAIT_AFTER_SECONDS
            - self._limiter.waited(key_of(control_plane))
        ) > 0:
            return untold
        patches = provider_status.queued(control_plane, datetime.now(UTC))
        if error := await self._manager.client.apply(patches):
            raise error
        return None

    def _settled(self, key: Key) -> bool:
        return bool(status_of(self._manager.store.get(key)).get("ready"))

    async def _forget_deleted_cluster(self, key: Key) -> None:
        manager = self._manager
        if (signal_state := manager.signal_states.get(key)) is None:
            return
        obj = manager.store.get(key)
        if obj and uid_of(obj) == signal_state.key.uid:
            if not manager.is_ours(obj) or not identity_finalizers.has_finalizer(obj):
                signal_state.sent = None
            return
        del manager.signal_states[key]
        if not signal_state.released:
            try:
                await manager.workflows.recheck(signal_state.key, Recheck(object_gone=True))
            except TemporalError:
                return  # the census finds a workflow that has no object

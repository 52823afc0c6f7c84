"""Queues the keys that a change in the store affects, and sends each key to its reconciler."""

from datetime import UTC, datetime

from cluster_model.contract import self_managed
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import (
    Key,
    annotations_of,
    generation_of,
    key_of,
    status_of,
    text,
)
from cluster_model.frontends.selfmanaged import grouping
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.cluster import provider_status, relations
from k8s_bridge.controllers.cluster import ClusterReconciler
from k8s_bridge.controllers.identity import reconcile_identity, reconcile_secret
from k8s_bridge.controllers.self_managed import SelfManagedReconciler
from k8s_bridge.kinds import (
    APPROVAL,
    CHANGE_POLICY,
    CLUSTER,
    IDENTITY,
    INPUTS,
    MACHINE_POOL,
    OPERATION,
    POOL_MACHINE,
    SECRET,
    has_workflow,
    has_workflow_finalizer,
)
from k8s_bridge.manager import Manager
from k8s_bridge.runtime.work_queue import Urgency
from k8s_bridge.temporal import start_limiter
from k8s_bridge.temporal.errors import TemporalError
from workflows.interface import Recheck

# Removing a finalizer is not urgent, and a longer delay batches more into one write.
_IDENTITY_DEBOUNCE_SECONDS = 0.25
# A new object with no control plane was most likely applied just before it.
_NEW_OBJECT_DEBOUNCE_SECONDS = 0.5
# Time for the other kinds to be listed again.
_RESTORE_DEBOUNCE_SECONDS = 1
_EDITED = ("generation", "annotations")


class Router:
    def __init__(self, manager: Manager) -> None:
        self._manager = manager
        self._limiter = start_limiter.StartLimiter(
            manager.settings.starting_clusters, lambda key: manager.queue.add(key, delay=0)
        )

    def enqueue_all(self) -> None:
        store, policy = self._manager.store, self._manager.settings.policy
        kinds = (
            *registry.kind_names(Role.CONTROL_PLANE),
            CLUSTER,
            *registry.kind_names(Role.INFRASTRUCTURE),
            *registry.kind_names(Role.POOL),
            MACHINE_POOL,
            *self_managed.KINDS,
            POOL_MACHINE,
            OPERATION,
            IDENTITY,
            SECRET,
        )
        for kind in kinds:
            for obj in store.all(kind):
                # It was edited while no bridge was running.
                missed = 0 < status_of(obj).get("observedGeneration", 0) < generation_of(obj)
                for key in relations.touched(store, None, obj, policy):
                    self._manager.queue.add(key, Urgency.EDIT if missed else Urgency.RESYNC, 0)

    def after_restore(self) -> None:
        """Signals every workflow again, since any status, ledger or Secret may now be older."""
        for key, signal_state in self._manager.signal_states.items():
            signal_state.sent, signal_state.restored = None, True
            self._manager.queue.add(key, Urgency.RESYNC, _RESTORE_DEBOUNCE_SECONDS)

    def on_change(self, old: Json | None, new: Json | None) -> None:
        manager = self._manager
        kind = text(old or new, "kind")
        if kind not in INPUTS:
            manager.fleet_changed.set()
        if kind in (CHANGE_POLICY, APPROVAL):
            return  # The rollout controller queues the clusters that it affects.
        edited = old is not None and any(
            dig(old, "metadata", field) != dig(new, "metadata", field) for field in _EDITED
        )
        output_lost = new is None and kind in INPUTS
        output_lost |= LEDGER_ANNOTATION in annotations_of(old).keys() - annotations_of(new).keys()
        if old and has_workflow(old["kind"]) and start_limiter.has_started(new):
            self._limiter.finish(key_of(old))
        for key in relations.touched(manager.store, old, new, manager.settings.policy):
            if output_lost and key in manager.signal_states:
                manager.signal_states[key].lost_outputs = frozenset()
            if key.kind in (IDENTITY, SECRET):
                manager.queue.add(key, delay=_IDENTITY_DEBOUNCE_SECONDS)
            elif old is None and not has_workflow(key.kind):
                manager.queue.add(key, delay=_NEW_OBJECT_DEBOUNCE_SECONDS)
            else:
                # While a cluster is being created, most edits to it are our own.
                manager.queue.add(
                    key, Urgency.EDIT if edited and self._is_provisioned(key) else Urgency.EVENT
                )

    async def reconcile(self, key: Key) -> float | None:
        if key.kind == IDENTITY:
            await reconcile_identity(self._manager, key)
        elif key.kind == SECRET:
            await reconcile_secret(self._manager, key)
        else:
            async with self._manager.cluster_lock(key):
                await self._end_unserved_workflow(key)
                if (new := self._new_control_plane(key)) and not self._limiter.admits(key):
                    return await self._report_queued(new)
                is_aks = key.kind not in self_managed.KINDS
                reconciler = ClusterReconciler if is_aks else SelfManagedReconciler
                try:
                    return await reconciler(self._manager, key).run()
                finally:
                    self._manager.fleet_changed.set()  # It may now await a report, or no longer.
        return None

    def _new_control_plane(self, key: Key) -> Json | None:
        store = self._manager.store
        obj = store.get(key) if has_workflow(key.kind) and key.kind not in store.unwatched else None
        if obj and store.get(grouping.bootstrap_key(grouping.owner_of(store, key))):
            return None  # A machine that can boot belongs to a cluster that has had its turn.
        return (
            obj if obj and self._manager.matches_filter(obj) and start_limiter.is_new(obj) else None
        )

    async def _report_queued(self, control_plane: Json) -> float | None:
        waited = self._limiter.waited(key_of(control_plane))
        if waited < start_limiter.REPORT_WAIT_AFTER_SECONDS:
            return start_limiter.REPORT_WAIT_AFTER_SECONDS - waited
        patches = provider_status.queued(control_plane, datetime.now(UTC))
        if error := await self._manager.client.apply(patches):
            raise error
        return None

    def _is_provisioned(self, key: Key) -> bool:
        return bool(status_of(self._manager.store.get(key)).get("ready"))

    async def _end_unserved_workflow(self, key: Key) -> None:
        """Ends the workflow of an object that was deleted, or that has left the watch filter."""
        manager = self._manager
        if (signal_state := manager.signal_states.get(key)) is None:
            return
        if (obj := manager.store.get(key)) and manager.serves(signal_state.key):
            if not has_workflow_finalizer(obj):
                signal_state.sent = None
            return
        del manager.signal_states[key]
        if not signal_state.released:
            try:
                await manager.workflows.recheck(signal_state.key, Recheck(object_gone=True))
            except TemporalError:
                return  # The resync finds workflows that have no object.

"""Reconciles one cluster: patch its metadata, add finalizers, signal, then write status."""

from collections.abc import Sequence
from datetime import UTC, datetime

from cluster_model.frontends.metadata import Key, is_deleting
from cluster_model.wire import Json
from k8s_bridge.cluster import (
    credential_finalizers,
    identity_finalizers,
    metadata_patches,
    provider_status,
    relations,
    verification,
)
from k8s_bridge.cluster.conditions import Reason, seconds_to_stalls
from k8s_bridge.cluster.provider_status import PendingReason
from k8s_bridge.controllers.identity import add_credential_finalizers, ensure_finalizers
from k8s_bridge.kinds import cluster_key
from k8s_bridge.manager import Manager
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.client import StaleError
from k8s_bridge.runtime.edits import Edit, Patch
from k8s_bridge.runtime.work_queue import DEBOUNCE_SECONDS, TransientError, Urgency
from k8s_bridge.standalone import lifecycle
from k8s_bridge.standalone import status as core_status
from k8s_bridge.temporal.errors import TemporalError
from k8s_bridge.temporal.signal_state import SignalState
from plumbing.kube import KubeError
from workflows.interface import Recheck

_PAUSED = PendingReason(
    Reason.PAUSED_BEFORE_START,
    "The cluster is paused. Unset the Cluster's spec.paused, and remove any "
    "cluster.x-k8s.io/paused annotation, to start it.",
)


class ClusterReconciler:
    """One reconcile of one cluster. An error does not stop later writes, so status can show it."""

    def __init__(self, manager: Manager, key: Key) -> None:
        self._manager = manager
        self._key = key
        self._scope = manager.scope(key)
        self._error: Exception | None = None
        self._starting = False

    async def run(self) -> float | None:
        """Returns the seconds after which to reconcile again, if a timeout is pending."""
        manager, filtered_by = self._manager, self._filtered_by
        is_empty = not (self._scope.members or self._scope.operations)
        if is_empty or (filtered_by and not manager.matches_filter(filtered_by)):
            return None
        if any(obj["kind"] in manager.store.unwatched for obj in self._scope.members):
            return None  # Others may be missing from the cache. It is queued again once listed.
        unreadable = await self._read_inputs()
        # Taken first: a later snapshot may be past an edge that has not been signalled.
        started, scheduled = _now(), self._scope.scheduled
        await self._refresh_owners()
        await self._write(edits.combined(self._object_patches(started)))
        signal_state = self._signal_state()
        obstacle = unreadable or (await self._signal(signal_state) if signal_state else None)
        await self._write_statuses(signal_state, obstacle)
        await self._write_dependents()
        if self._error:
            raise self._error
        delays = [signal_state.requeue_after(_now()) if signal_state else None]
        delays += seconds_to_stalls([*self._scope.members, *self._scope.operations], started)
        delays += verification.seconds_to_verification(self._scope.members, started)
        if scheduled:
            delays.append(max((scheduled.check_at - _now()).total_seconds(), DEBOUNCE_SECONDS))
        return min(filter(None, delays), default=None)

    @property
    def _filtered_by(self) -> Json | None:
        """The object whose watch-filter label counts for all members. If None, each has its own."""
        return self._scope.control_plane or self._scope.azure_cluster

    @property
    def _stands_in_for_core(self) -> bool:
        return self._manager.standalone

    async def _write_dependents(self) -> None:
        """Writes to the objects that follow from the status."""
        if self._stands_in_for_core:
            await self._write(lifecycle.cascade(self._scope))
            await self._write(self._worth_writing(core_status.needed(self._scope, _now())))

    async def _read_inputs(self) -> PendingReason | None:
        """Returns why that was refused, if it was."""
        try:
            if self._scope.unread:
                self._scope = await self._manager.read_scope(self._key)
        except KubeError as error:
            self._error = error
            message = f"Kubernetes refused to show a Secret or a ConfigMap that is needed: {error}"
            return PendingReason(Reason.INPUT_UNREADABLE, message)
        return None

    async def _refresh_owners(self) -> None:
        """Reads owners that look missing. Each kind has its own watch, so the cache may lag."""
        manager, scope = self._manager, self._scope
        keys = {
            key
            for obj in scope.members
            if not is_deleting(obj)
            for key in verification.missing_owners(manager.store, obj)
        }
        if self._stands_in_for_core:
            keys |= lifecycle.owners_to_check(scope)
        if keys:
            await manager.client.read_each(keys)
            self._scope = manager.scope(self._key)

    def _object_patches(self, now: datetime) -> list[Patch]:
        scope = self._scope
        patches = metadata_patches.needed(scope)
        patches += verification.needed(self._manager.store, scope.members, now)
        patches += provider_status.copy_endpoint(scope, scope.managed_cluster)
        return patches + (lifecycle.links_needed(scope) if self._stands_in_for_core else [])

    def _signal_state(self) -> SignalState | None:
        scope, known = self._scope, self._manager.signal_states
        if scope.control_plane is None or (
            is_deleting(scope.control_plane) and not scope.has_finalizer
        ):
            return None
        key = cluster_key(scope.control_plane)
        if self._key not in known:
            known[self._key] = SignalState.resume(key, scope)
        # If the keys differ, the object was just recreated, and the next reconcile handles it.
        return known[self._key] if known[self._key].key == key else None

    async def _signal(self, signal_state: SignalState) -> PendingReason | None:
        """Signals the workflow if needed. Returns why it could not, if status should show that."""
        try:
            if await self._ensure_finalizers():
                await self._send(signal_state)
                await self._report_lost_outputs(signal_state)
        except TemporalError as error:
            self._error = error
            return PendingReason(
                Reason.TEMPORAL_UNREACHABLE,
                f"Could not send the desired state to Temporal: {error}. "
                "Check Temporal and the bridge's TEMPORAL_* settings.",
            )
        except (KubeError, TransientError) as error:
            self._error = error
        scope = self._scope
        if scope.control_plane and not scope.has_finalizer and scope.paused(scope.control_plane):
            return _PAUSED
        if isinstance(self._error, KubeError) and signal_state.sent is None:
            return PendingReason(
                Reason.FINALIZER_REFUSED,
                f"Nothing is created until finalizers are in place: {self._error}",
            )
        return None

    async def _ensure_finalizers(self) -> bool:
        """Returns whether all objects that the Azure resources depend on have finalizers."""
        manager, control_plane = self._manager, self._scope.control_plane

        def lacks_identity_finalizer() -> bool:
            obj = self._scope.control_plane
            if obj is None or self._scope.paused(obj):
                return False
            return identity_finalizers.lacks_finalizer(manager.store, obj, manager.settings.policy)

        if control_plane and self._scope.has_finalizer and lacks_identity_finalizer():
            await ensure_finalizers(manager, control_plane)
            self._scope = manager.scope(self._key)
        if credential_finalizers.needed(manager.store, self._scope):
            await add_credential_finalizers(manager, self._key)
            self._scope = await manager.read_scope(self._key)
        return not (
            metadata_patches.lacks_finalizer(self._scope)
            or lacks_identity_finalizer()
            or credential_finalizers.needed(manager.store, self._scope)
        )

    async def _send(self, signal_state: SignalState) -> None:
        workflows, scope, now = self._manager.workflows, self._scope, _now()
        if scope.desired is None or scope.desired.key != signal_state.key:
            return
        if scope.unread:
            return  # An input has just changed, and that has queued the cluster again.
        if signal_state.sent and scope.all_current and not workflows.connected.is_set():
            return  # The options are not known yet. Connecting requeues every cluster.
        desired = scope.desired.model_copy(update={"options": workflows.options})
        interval = 0 if desired.primary.paused else desired.drift_check_seconds
        if interval != signal_state.drift_check_seconds:
            signal_state.drift_check_seconds = interval
            self._manager.interval_changed.set()
        signal_state.observe(scope, now)
        waits = signal_state.waits(now)
        async with signal_state.tuning.applied(workflows, signal_state.key, scope, waits):
            if signal_state.should_send(desired.digest, scope, now):
                try:
                    await workflows.desire(desired)
                except TemporalError:
                    signal_state.sent = None  # It may have been delivered anyway.
                    raise
                signal_state.record_sent(desired.digest)
                if signal_state.wants_report:  # That signal was not a repeat, so another follows.
                    self._manager.queue.add(self._key, Urgency.RESYNC)

    async def _report_lost_outputs(self, signal_state: SignalState) -> None:
        manager, control_plane = self._manager, self._scope.control_plane
        if control_plane is None or is_deleting(control_plane):
            return
        if signal_state.restored:
            # The restored Secrets may hold credentials that have expired since.
            await manager.workflows.recheck(signal_state.key, Recheck(outputs_lost=True))
            signal_state.restored = False
        lost = relations.lost_outputs(manager.store, self._key)
        if not lost <= signal_state.lost_outputs:
            for key in lost:
                await manager.client.read(key)
            if lost := relations.lost_outputs(manager.store, self._key):
                request = Recheck(outputs_lost=lost != {self._key})
                await manager.workflows.recheck(signal_state.key, request)
        signal_state.lost_outputs = lost

    async def _write_statuses(
        self, signal_state: SignalState | None, obstacle: PendingReason | None
    ) -> None:
        scope, now = self._scope, _now()
        pending_reasons, record = {}, []
        if signal_state:
            signal_state.observe(scope, now)
            pending_reasons = signal_state.pending_reasons(scope, obstacle, now)
            self._starting = obstacle is None and signal_state.is_starting(now)
            # A new cluster's is written along with its first report.
            record = [] if self._starting else signal_state.sent_patch(scope)
        statuses = self._worth_writing(provider_status.needed(scope, pending_reasons, now))
        if await self._write(edits.combined([*statuses, *record])) and signal_state:
            signal_state.unrecorded &= self._starting

    def _worth_writing(self, statuses: list[Patch]) -> list[Patch]:
        return provider_status.without_placeholders(statuses) if self._starting else statuses

    async def _write(self, writes: Sequence[Edit]) -> bool:
        manager = self._manager
        if self._filtered_by is None:
            writes = [write for write in writes if manager.matches_filter(write.target)]
        if not writes:
            return True
        error = await manager.client.apply(writes)
        if error and (self._error is None or isinstance(self._error, StaleError)):
            self._error = error
        self._scope = manager.scope(self._key)
        return error is None


def _now() -> datetime:
    return datetime.now(UTC)

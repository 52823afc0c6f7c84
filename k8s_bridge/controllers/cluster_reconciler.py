"""Brings one family up to date: mark it, hold its credentials, signal, then say how it stands."""

from collections.abc import Sequence
from datetime import UTC, datetime

from k8s_bridge.cluster import (
    cluster_metadata,
    identity_finalizers,
    provider_status,
    relations,
    verification,
)
from k8s_bridge.cluster.conditions import Reason, seconds_to_stalls
from k8s_bridge.cluster.provider_status import PendingReason
from k8s_bridge.controllers import identity_reconciler
from k8s_bridge.kinds import (
    Key,
    cluster_key,
    is_deleting,
)
from k8s_bridge.manager import Manager
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.client import StaleError
from k8s_bridge.runtime.edits import Edit, Patch
from k8s_bridge.runtime.work_queue import TransientError
from k8s_bridge.standalone import lifecycle
from k8s_bridge.standalone import status as core_status
from k8s_bridge.temporal.signalling import SignalState
from k8s_bridge.temporal.workflow_client import TemporalError
from plumbing.kube import KubeError
from workflows.interface import Recheck, workflow_id

_PAUSED = PendingReason(
    Reason.PAUSED_BEFORE_START,
    "The cluster is paused. Unset the Cluster's spec.paused, and remove any "
    "cluster.x-k8s.io/paused annotation, to start it.",
)


class ClusterReconciler:
    """One step's trouble does not stop the later ones, since status has to tell of it."""

    def __init__(self, manager: Manager, key: Key) -> None:
        self._manager = manager
        self._key = key
        self._scope = manager.scope(key)
        self._error: Exception | None = None

    async def run(self) -> float | None:
        manager, control_plane = self._manager, self._scope.control_plane
        if not self._scope.members or (control_plane and not manager.is_ours(control_plane)):
            return None
        began = _now()
        await self._read_doubtful_owners()
        await self._write(edits.combined(self._marks(began)))
        signal_state = self._signal_state()
        obstacle = await self._signal(signal_state) if signal_state else None
        await self._write_statuses(signal_state, obstacle)
        if manager.standalone:
            await self._write(lifecycle.cascade(self._scope))
            await self._write(core_status.needed(self._scope, _now()))
        if self._error:
            raise self._error
        looks = [signal_state.requeue_after(_now()) if signal_state else None]
        looks += seconds_to_stalls(self._scope.members, began)
        looks += verification.seconds_to_settle(self._scope.members, began)
        return min(filter(None, looks), default=None)

    async def _read_doubtful_owners(self) -> None:
        """Each kind has its own watch, so the cache may be behind on an owner."""
        manager, scope = self._manager, self._scope
        keys = {
            key
            for obj in scope.members
            if not is_deleting(obj)
            for key in verification.missing_owners(manager.store, obj)
        }
        if manager.standalone:
            keys |= lifecycle.owners_to_check(scope)
        if keys:
            await manager.client.read_each(keys)
            self._scope = manager.scope(self._key)

    def _marks(self, now: datetime) -> list[Patch]:
        scope = self._scope
        patches = cluster_metadata.needed(scope) + verification.needed(
            self._manager.store, scope.members, now
        )
        patches += provider_status.copy_endpoint(scope, scope.managed_cluster)
        return patches + (lifecycle.links_needed(scope) if self._manager.standalone else [])

    def _signal_state(self) -> SignalState | None:
        scope, known = self._scope, self._manager.signal_states
        if scope.control_plane is None or (is_deleting(scope.control_plane) and not scope.served):
            return None
        key = cluster_key(scope.control_plane)
        if self._key not in known:
            known[self._key] = SignalState.resume(key, scope)
        # Otherwise a namesake has just arrived, and the next pass is for that one.
        return known[self._key] if known[self._key].key == key else None

    async def _signal(self, signal_state: SignalState) -> PendingReason | None:
        """Gives what stands in the way, if that is worth telling."""
        try:
            if await self._hold():
                await self._send(signal_state)
                await self._report_lost_outputs(signal_state)
        except TemporalError as error:
            self._error = error
            return PendingReason(
                Reason.TEMPORAL_UNREACHABLE,
                f"Temporal has not taken the desired state: {error}. "
                "Check Temporal and the bridge's TEMPORAL_* settings.",
            )
        except (KubeError, TransientError) as error:
            self._error = error
        scope = self._scope
        if scope.control_plane and not scope.served and scope.paused(scope.control_plane):
            return _PAUSED
        if isinstance(self._error, KubeError) and signal_state.sent is None:
            return PendingReason(
                Reason.FINALIZER_REFUSED,
                f"Nothing is created until finalizers are in place: {self._error}",
            )
        return None

    async def _hold(self) -> bool:
        """Whether everything that Azure's resources will depend on is held."""
        manager, control_plane = self._manager, self._scope.control_plane

        def unheld() -> bool:
            obj = self._scope.control_plane
            if obj is None or self._scope.paused(obj):
                return False
            return identity_finalizers.lacks_finalizer(manager.store, obj, manager.settings.policy)

        if control_plane and self._scope.served and unheld():
            await identity_reconciler.ensure_finalizers(manager, control_plane)
            self._scope = manager.scope(self._key)
        return not cluster_metadata.lacks_finalizer(self._scope) and not unheld()

    async def _send(self, signal_state: SignalState) -> None:
        workflows, scope, now = self._manager.workflows, self._scope, _now()
        if scope.desired is None or scope.desired.key != signal_state.key:
            return
        if signal_state.sent and scope.settled and not workflows.connected.is_set():
            return  # the options are not known yet, and connecting brings every cluster back here
        desired = scope.desired.model_copy(update={"options": workflows.options})
        signal_state.observe(scope, now)
        if signal_state.missed:
            # Whatever ended the last bridge may have ended the workflow's worker too.
            await workflows.offer_to_any_worker(signal_state.key)
            signal_state.missed = False
        if signal_state.should_send(desired.digest, scope, now):
            try:
                await workflows.desire(desired)
            except TemporalError:
                signal_state.sent = None  # it may have arrived all the same
                raise
            signal_state.note_sent(desired.digest)
        if (prioritize := signal_state.should_prioritize(scope, now)) != signal_state.prioritized:
            answered = await workflows.set_priority(signal_state.key, prioritize)
            signal_state.prioritized = prioritize if answered else None

    async def _report_lost_outputs(self, signal_state: SignalState) -> None:
        manager, control_plane = self._manager, self._scope.control_plane
        if control_plane is None or is_deleting(control_plane):
            return
        if signal_state.rewound:
            # The restored Secrets may hold credentials that have expired since.
            await manager.workflows.recheck(signal_state.key, Recheck(outputs_lost=True))
            signal_state.rewound = False
        lost = relations.lost_outputs(manager.store, self._key)
        if not lost <= signal_state.lost_outputs:
            for key in lost:
                await manager.client.read(key)
            if lost := relations.lost_outputs(manager.store, self._key):
                news = Recheck(outputs_lost=lost != {self._key})
                await manager.workflows.recheck(signal_state.key, news)
        signal_state.lost_outputs = lost

    async def _write_statuses(
        self, signal_state: SignalState | None, obstacle: PendingReason | None
    ) -> None:
        scope, now = self._scope, _now()
        pending_reasons, record = {}, []
        if signal_state:
            signal_state.observe(scope, now)
            pending_reasons = signal_state.pending_reasons(scope, obstacle, now)
            if signal_state.unrecorded and scope.control_plane:
                sent = {"desiredDigest": signal_state.sent}
                sent["workflowID"] = workflow_id(signal_state.key)
                record = edits.set_status(scope.control_plane, sent)
        patches = edits.combined([*provider_status.needed(scope, pending_reasons, now), *record])
        if await self._write(patches) and signal_state:
            signal_state.unrecorded = False

    async def _write(self, steps: Sequence[Edit]) -> bool:
        manager = self._manager
        if self._scope.control_plane is None:
            steps = [step for step in steps if manager.is_ours(step.target)]
        if not steps:
            return True
        error = await manager.client.apply(steps)
        if error and (self._error is None or isinstance(self._error, StaleError)):
            self._error = error
        self._scope = manager.scope(self._key)
        return error is None


def _now() -> datetime:
    return datetime.now(UTC)

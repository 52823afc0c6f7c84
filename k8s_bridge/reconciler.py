"""Brings one family up to date: mark it, hold its credentials, signal, then say how it stands."""

from collections.abc import Sequence
from datetime import UTC, datetime

from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge import edits, holder, holds, intake, marks, provider_status, relations
from k8s_bridge.conditions import Reason, seconds_to_stalls
from k8s_bridge.conversation import Conversation
from k8s_bridge.dispatch import TemporalError
from k8s_bridge.edits import Edit, Patch
from k8s_bridge.gateway import StaleError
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
    cluster_key,
    generation_of,
    is_deleting,
    key_of,
    status_of,
    uid_of,
)
from k8s_bridge.provider_status import Silence
from k8s_bridge.standalone import lifecycle
from k8s_bridge.standalone import status as core_status
from k8s_bridge.work_queue import TransientError, Urgency
from k8s_bridge.world import World
from plumbing.kube import KubeError
from workflows.interface import Recheck, workflow_id

# Nobody waits for a release, and a longer wait gathers more of them into one write.
_HOLDS_DEBOUNCE_SECONDS = 0.25
# An object that is alone so far has most likely been sent just ahead of its control plane.
_ALONE_DEBOUNCE_SECONDS = 0.5
_EDITED = ("generation", "annotations")
_PAUSED = Silence(
    Reason.PAUSED_BEFORE_START,
    "The cluster is paused. Unset the Cluster's spec.paused, and remove any "
    "cluster.x-k8s.io/paused annotation, to start it.",
)


class Reconciler:
    def __init__(self, world: World) -> None:
        self._world = world
        self._intake = intake.Intake(
            world.settings.starting_clusters, lambda key: world.queue.add(key, delay=0)
        )

    def catch_up(self) -> None:
        store = self._world.store
        for kind in (CONTROL_PLANE, CLUSTER, MANAGED_CLUSTER, POOL, MACHINE_POOL, IDENTITY, SECRET):
            for obj in store.all(kind):
                # Edited while no bridge was looking.
                missed = 0 < status_of(obj).get("observedGeneration", 0) < generation_of(obj)
                for key in relations.touched(store, None, obj):
                    self._world.queue.add(key, Urgency.EDIT if missed else Urgency.CATCH_UP, 0)

    def on_change(self, old: Json | None, new: Json | None) -> None:
        world = self._world
        edited = old is not None and any(
            dig(old, "metadata", field) != dig(new, "metadata", field) for field in _EDITED
        )
        output_went = old is not None and new is None and old["kind"] in (SECRET, CONFIG_MAP)
        if old and old["kind"] == CONTROL_PLANE and intake.has_started(new):
            self._intake.finish(key_of(old))
        for key in relations.touched(world.store, old, new):
            if output_went and key in world.conversations:
                world.conversations[key].lost_outputs = frozenset()
            if key.kind in (IDENTITY, SECRET):
                world.queue.add(key, delay=_HOLDS_DEBOUNCE_SECONDS)
            elif old is None and key.kind != CONTROL_PLANE:
                world.queue.add(key, delay=_ALONE_DEBOUNCE_SECONDS)
            else:
                # While a cluster is being created, most edits to it are our own.
                world.queue.add(
                    key, Urgency.EDIT if edited and self._settled(key) else Urgency.NEWS
                )

    async def reconcile(self, key: Key) -> float | None:
        if key.kind == IDENTITY:
            await holder.reconcile_identity(self._world, key)
        elif key.kind == SECRET:
            await holder.reconcile_secret(self._world, key)
        else:
            async with self._world.locks[key]:
                await self._part_from_the_gone(key)
                if self._has_its_turn(key):
                    return await _Pass(self._world, key).run()
        return None

    def _has_its_turn(self, key: Key) -> bool:
        obj = self._world.store.get(key) if key.kind == CONTROL_PLANE else None
        must_queue = obj is not None and self._world.is_ours(obj) and intake.is_new(obj)
        return not must_queue or self._intake.admits(key)

    def _settled(self, key: Key) -> bool:
        return bool(status_of(self._world.store.get(key)).get("ready"))

    async def _part_from_the_gone(self, key: Key) -> None:
        world = self._world
        if (conversation := world.conversations.get(key)) is None:
            return
        obj = world.store.get(key)
        if obj and uid_of(obj) == conversation.key.uid:
            if not world.is_ours(obj) or not holds.is_held(obj):
                conversation.sent = None
            return
        del world.conversations[key]
        if not conversation.released:
            try:
                await world.dispatcher.recheck(conversation.key, Recheck(object_gone=True))
            except TemporalError:
                return  # the census finds a workflow that has no object


class _Pass:
    """One step's trouble does not stop the later ones, since status has to tell of it."""

    def __init__(self, world: World, key: Key) -> None:
        self._world = world
        self._key = key
        self._family = world.family(key)
        self._error: Exception | None = None

    async def run(self) -> float | None:
        world, control_plane = self._world, self._family.control_plane
        if not self._family.members or (control_plane and not world.is_ours(control_plane)):
            return None
        began = _now()
        await self._write(edits.combined(self._marks()))
        conversation = self._conversation()
        obstacle = await self._signal(conversation) if conversation else None
        await self._write_statuses(conversation, obstacle)
        if world.standalone:
            await self._write(lifecycle.cascade(self._family))
            await self._write(core_status.needed(self._family, _now()))
        if self._error:
            raise self._error
        looks = [conversation.next_look(_now()) if conversation else None]
        looks += seconds_to_stalls(self._family.members, began)
        return min(filter(None, looks), default=None)

    def _marks(self) -> list[Patch]:
        family = self._family
        patches = marks.needed(family)
        patches += provider_status.copy_endpoint(family, family.managed_cluster)
        return patches + (lifecycle.ties(family) if self._world.standalone else [])

    def _conversation(self) -> Conversation | None:
        family, known = self._family, self._world.conversations
        if family.control_plane is None or (
            is_deleting(family.control_plane) and not family.served
        ):
            return None
        key = cluster_key(family.control_plane)
        if self._key not in known:
            known[self._key] = Conversation.resume(key, family)
        # Otherwise a namesake has just arrived, and the next pass is for that one.
        return known[self._key] if known[self._key].key == key else None

    async def _signal(self, conversation: Conversation) -> Silence | None:
        """Gives what stands in the way, if that is worth telling."""
        try:
            if await self._hold():
                await self._send(conversation)
                await self._report_lost_outputs(conversation)
        except TemporalError as error:
            self._error = error
            return Silence(
                Reason.TEMPORAL_UNREACHABLE,
                f"Temporal has not taken the desired state: {error}. "
                "Check Temporal and the bridge's TEMPORAL_* settings.",
            )
        except (KubeError, TransientError) as error:
            self._error = error
        family = self._family
        if family.control_plane and not family.served and family.paused(family.control_plane):
            return _PAUSED
        if isinstance(self._error, KubeError) and conversation.sent is None:
            return Silence(
                Reason.FINALIZER_REFUSED,
                f"Nothing is created until finalizers are in place: {self._error}",
            )
        return None

    async def _hold(self) -> bool:
        """Whether everything that Azure's resources will depend on is held."""
        world, control_plane = self._world, self._family.control_plane

        def unheld() -> bool:
            obj = self._family.control_plane
            if obj is None or self._family.paused(obj):
                return False
            return holds.lacks_hold(world.store, obj, world.settings.policy)

        if control_plane and self._family.served and unheld():
            await holder.hold_for(world, control_plane)
            self._family = world.family(self._key)
        return not marks.lacks_finalizer(self._family) and not unheld()

    async def _send(self, conversation: Conversation) -> None:
        dispatcher, family, now = self._world.dispatcher, self._family, _now()
        if family.desired is None or family.desired.key != conversation.key:
            return
        if conversation.sent and family.settled and not dispatcher.connected.is_set():
            return  # the options are not known yet, and connecting brings every cluster back here
        desired = family.desired.model_copy(update={"options": dispatcher.options})
        conversation.observe(family, now)
        if conversation.should_send(desired.digest, family, now):
            try:
                await dispatcher.desire(desired)
            except TemporalError:
                conversation.sent = None  # it may have arrived all the same
                raise
            conversation.note_sent(desired.digest)

    async def _report_lost_outputs(self, conversation: Conversation) -> None:
        world, control_plane = self._world, self._family.control_plane
        if control_plane is None or is_deleting(control_plane):
            return
        lost = relations.lost_outputs(world.store, self._key)
        if not lost <= conversation.lost_outputs:
            for key in lost:
                await world.gateway.read(key)
            if lost := relations.lost_outputs(world.store, self._key):
                await world.dispatcher.recheck(conversation.key, Recheck(outputs_lost=True))
        conversation.lost_outputs = lost

    async def _write_statuses(
        self, conversation: Conversation | None, obstacle: Silence | None
    ) -> None:
        family, now = self._family, _now()
        silences, record = {}, []
        if conversation:
            conversation.observe(family, now)
            silences = conversation.silences(family, obstacle, now)
            if conversation.unrecorded and family.control_plane:
                sent = {"desiredDigest": conversation.sent}
                sent["workflowID"] = workflow_id(conversation.key)
                record = edits.set_status(family.control_plane, sent)
        patches = edits.combined([*provider_status.needed(family, silences, now), *record])
        if await self._write(patches) and conversation:
            conversation.unrecorded = False

    async def _write(self, steps: Sequence[Edit]) -> bool:
        world = self._world
        if self._family.control_plane is None:
            steps = [step for step in steps if world.is_ours(step.target)]
        if not steps:
            return True
        error = await world.gateway.attempt(steps)
        if error and (self._error is None or isinstance(self._error, StaleError)):
            self._error = error
        self._family = world.family(self._key)
        return error is None


def _now() -> datetime:
    return datetime.now(UTC)

"""Brings one family up to date: mark it, hold its credentials, signal, then say how it stands."""

from collections.abc import Sequence
from datetime import UTC, datetime

from k8s_bridge import edits, holder, holds, marks, provider_status, relations, verification
from k8s_bridge.conditions import Reason, seconds_to_stalls
from k8s_bridge.conversation import Conversation
from k8s_bridge.dispatch import TemporalError
from k8s_bridge.edits import Edit, Patch
from k8s_bridge.gateway import StaleError
from k8s_bridge.kinds import (
    Key,
    cluster_key,
    is_deleting,
)
from k8s_bridge.provider_status import Silence
from k8s_bridge.standalone import lifecycle
from k8s_bridge.standalone import status as core_status
from k8s_bridge.work_queue import TransientError
from k8s_bridge.world import World
from plumbing.kube import KubeError
from workflows.interface import Recheck, workflow_id

_PAUSED = Silence(
    Reason.PAUSED_BEFORE_START,
    "The cluster is paused. Unset the Cluster's spec.paused, and remove any "
    "cluster.x-k8s.io/paused annotation, to start it.",
)


class FamilyPass:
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
        await self._read_doubtful_owners()
        await self._write(edits.combined(self._marks(began)))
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
        looks += verification.seconds_to_settle(self._family.members, began)
        return min(filter(None, looks), default=None)

    async def _read_doubtful_owners(self) -> None:
        """Each kind has its own watch, so the cache may be behind on an owner."""
        world, family = self._world, self._family
        keys = {
            key
            for obj in family.members
            if not is_deleting(obj)
            for key in verification.missing_owners(world.store, obj)
        }
        if world.standalone:
            keys |= lifecycle.owners_to_check(family)
        if keys:
            await world.gateway.read_each(keys)
            self._family = world.family(self._key)

    def _marks(self, now: datetime) -> list[Patch]:
        family = self._family
        patches = marks.needed(family) + verification.needed(self._world.store, family.members, now)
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
        if conversation.missed:
            # Whatever ended the last bridge may have ended the workflow's worker too.
            await dispatcher.offer_to_any_worker(conversation.key)
            conversation.missed = False
        if conversation.should_send(desired.digest, family, now):
            try:
                await dispatcher.desire(desired)
            except TemporalError:
                conversation.sent = None  # it may have arrived all the same
                raise
            conversation.note_sent(desired.digest)
        if (hurry := conversation.should_hurry(family, now)) != conversation.hurried:
            answered = await dispatcher.prioritise(conversation.key, hurry)
            conversation.hurried = hurry if answered else None

    async def _report_lost_outputs(self, conversation: Conversation) -> None:
        world, control_plane = self._world, self._family.control_plane
        if control_plane is None or is_deleting(control_plane):
            return
        if conversation.rewound:
            # The restored Secrets may hold credentials that have expired since.
            await world.dispatcher.recheck(conversation.key, Recheck(outputs_lost=True))
            conversation.rewound = False
        lost = relations.lost_outputs(world.store, self._key)
        if not lost <= conversation.lost_outputs:
            for key in lost:
                await world.gateway.read(key)
            if lost := relations.lost_outputs(world.store, self._key):
                news = Recheck(outputs_lost=lost != {self._key})
                await world.dispatcher.recheck(conversation.key, news)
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

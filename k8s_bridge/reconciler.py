"""Turns changes in the store into queued keys, and gives each key the work that it stands for."""

from datetime import UTC, datetime

from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge import holder, holds, intake, provider_status, relations
from k8s_bridge.dispatch import TemporalError
from k8s_bridge.family_pass import FamilyPass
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
from k8s_bridge.work_queue import Urgency
from k8s_bridge.world import World
from workflows.interface import Recheck

# Nobody waits for a release, and a longer wait gathers more of them into one write.
_HOLDS_DEBOUNCE_SECONDS = 0.25
# An object that is alone so far has most likely been sent just ahead of its control plane.
_ALONE_DEBOUNCE_SECONDS = 0.5
# Time for the other kinds to be listed again.
_REWIND_DEBOUNCE_SECONDS = 1
_EDITED = ("generation", "annotations")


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

    def after_rewind(self) -> None:
        """Any status, ledger or Secret may now be older than its workflow believes."""
        for key, conversation in self._world.conversations.items():
            conversation.sent, conversation.rewound = None, True
            self._world.queue.add(key, Urgency.CATCH_UP, _REWIND_DEBOUNCE_SECONDS)

    def on_change(self, old: Json | None, new: Json | None) -> None:
        world = self._world
        edited = old is not None and any(
            dig(old, "metadata", field) != dig(new, "metadata", field) for field in _EDITED
        )
        output_went = old is not None and new is None and old["kind"] in (SECRET, CONFIG_MAP)
        output_went |= LEDGER_ANNOTATION in annotations_of(old).keys() - annotations_of(new).keys()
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
                if (new := self._new_control_plane(key)) and not self._intake.admits(key):
                    return await self._keep_waiting(new)
                return await FamilyPass(self._world, key).run()
        return None

    def _new_control_plane(self, key: Key) -> Json | None:
        obj = self._world.store.get(key) if key.kind == CONTROL_PLANE else None
        return obj if obj and self._world.is_ours(obj) and intake.is_new(obj) else None

    async def _keep_waiting(self, control_plane: Json) -> float | None:
        if (untold := intake.UNTOLD_SECONDS - self._intake.waited(key_of(control_plane))) > 0:
            return untold
        patches = provider_status.queued(control_plane, datetime.now(UTC))
        if error := await self._world.gateway.attempt(patches):
            raise error
        return None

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

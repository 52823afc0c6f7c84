"""Writes the holds on identities and Secrets: one write for all the clusters that wait on it."""

from cluster_model.wire import Json
from k8s_bridge import holds, relations
from k8s_bridge.edits import Patch
from k8s_bridge.kinds import CONTROL_PLANE, IDENTITY, Key, is_deleting
from k8s_bridge.world import World


async def hold_for(world: World, control_plane: Json) -> None:
    def lacking() -> bool:
        return holds.lacks_hold(world.store, control_plane, world.settings.policy)

    if (key := relations.identity_key(control_plane)) is None:
        return
    async with world.locks[key]:
        # Whoever had the lock before has often done it for us.
        if lacking():
            await _settle_identity(world, key)
    identity = world.store.get(key)
    if identity and lacking() and (secret := relations.secret_key(identity)):
        await reconcile_secret(world, secret)


async def reconcile_identity(world: World, key: Key) -> None:
    async with world.locks[key]:
        await _settle_identity(world, key)


async def reconcile_secret(world: World, key: Key) -> None:
    unseen: list[Json] = []

    def decide() -> list[Patch]:
        secret = world.store.get(key)
        identities = [*world.store.mentioning(key, IDENTITY), *unseen]
        return holds.secret_edits(secret, identities, world.settings.policy) if secret else []

    async with world.locks[key]:
        if is_deleting(world.store.get(key)) and decide():
            unseen += await world.gateway.read_all(IDENTITY, world.settings.scopes)
        await world.gateway.settle(decide)


async def _settle_identity(world: World, key: Key) -> None:
    store, unseen = world.store, list[Json]()

    def decide() -> list[Patch]:
        if (identity := store.get(key)) is None:
            return []
        users = store.mentioning(key, CONTROL_PLANE)
        active = [user for user in users if _is_active(world, user)]
        return holds.identity_edits(store, identity, users + unseen, active, world.settings.policy)

    # Letting go of a terminating object cannot be undone, so the cache's word is not enough.
    if is_deleting(store.get(key)) and decide():
        unseen += await world.gateway.read_all(CONTROL_PLANE, world.settings.scopes)
    await world.gateway.settle(decide)


def _is_active(world: World, control_plane: Json) -> bool:
    cluster = relations.cluster_of(world.store, control_plane)
    return world.is_ours(control_plane) and not relations.is_paused(control_plane, cluster)

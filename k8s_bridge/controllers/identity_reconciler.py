"""Writes the holds on identities and Secrets: one write for all the clusters that wait on it."""

from cluster_model.wire import Json
from k8s_bridge.cluster import identity_finalizers, relations
from k8s_bridge.kinds import CONTROL_PLANE, IDENTITY, Key, is_deleting
from k8s_bridge.manager import Manager
from k8s_bridge.runtime.edits import Patch


async def ensure_finalizers(manager: Manager, control_plane: Json) -> None:
    def lacking() -> bool:
        return identity_finalizers.lacks_finalizer(
            manager.store, control_plane, manager.settings.policy
        )

    if (key := relations.identity_key(control_plane)) is None:
        return
    async with manager.locks[key]:
        # Whoever had the lock before has often done it for us.
        if lacking():
            await _settle_identity(manager, key)
    identity = manager.store.get(key)
    if identity and lacking() and (secret := relations.secret_key(identity)):
        await reconcile_secret(manager, secret)


async def reconcile_identity(manager: Manager, key: Key) -> None:
    async with manager.locks[key]:
        await _settle_identity(manager, key)


async def reconcile_secret(manager: Manager, key: Key) -> None:
    unseen: list[Json] = []

    def decide() -> list[Patch]:
        secret = manager.store.get(key)
        identities = [*manager.store.by_index(key, IDENTITY), *unseen]
        return (
            identity_finalizers.secret_edits(secret, identities, manager.settings.policy)
            if secret
            else []
        )

    async with manager.locks[key]:
        if is_deleting(manager.store.get(key)) and decide():
            unseen += await manager.client.read_all(IDENTITY, manager.settings.scopes)
        await manager.client.retry_on_conflict(decide)


async def _settle_identity(manager: Manager, key: Key) -> None:
    store, unseen = manager.store, list[Json]()

    def decide() -> list[Patch]:
        if (identity := store.get(key)) is None:
            return []
        users = store.by_index(key, CONTROL_PLANE)
        active = [user for user in users if _is_active(manager, user)]
        return identity_finalizers.identity_edits(
            store, identity, users + unseen, active, manager.settings.policy
        )

    # Letting go of a terminating object cannot be undone, so the cache's word is not enough.
    if is_deleting(store.get(key)) and decide():
        unseen += await manager.client.read_all(CONTROL_PLANE, manager.settings.scopes)
    await manager.client.retry_on_conflict(decide)


def _is_active(manager: Manager, control_plane: Json) -> bool:
    cluster = relations.cluster_of(manager.store, control_plane)
    return manager.is_ours(control_plane) and not relations.is_paused(control_plane, cluster)

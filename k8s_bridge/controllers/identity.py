"""Reconciles the finalizers of identities and Secrets, in one write for all their clusters."""

from functools import partial

from cluster_model.frontends import grouping, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key, is_deleting, is_paused
from cluster_model.wire import Json
from k8s_bridge.cluster import credential_finalizers, identity_finalizers, inputs, relations
from k8s_bridge.kinds import AZURE_CLUSTER, IDENTITY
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
        # The previous holder of the lock has often added it already.
        if lacking():
            await _update_finalizers(manager, key)
    identity = manager.store.get(key)
    if identity and lacking() and (secret := relations.secret_key(identity)):
        await reconcile_secret(manager, secret)


async def add_credential_finalizers(manager: Manager, key: Key) -> None:
    """Adds the finalizer to the Secrets that the entries of this control plane's cluster use."""
    await manager.client.retry_on_conflict(
        lambda: credential_finalizers.needed(manager.store, manager.scope(key))
    )


async def reconcile_identity(manager: Manager, key: Key) -> None:
    async with manager.locks[key]:
        await _update_finalizers(manager, key)


async def reconcile_secret(manager: Manager, key: Key) -> None:
    policy, uncached = manager.settings.policy, list[Json]()
    keeps = partial(credential_finalizers.keeps, secret=key, policy=policy)

    def decide() -> list[Patch]:
        secret = manager.store.get(key)
        identities = [*manager.store.by_index(key, IDENTITY), *uncached]
        if secret is None:
            return []
        in_use = any(map(keeps, map(manager.scope, _possible_users(manager, key))))
        return identity_finalizers.secret_edits(
            secret, identities, policy, in_use=in_use, unwatched=manager.store.unwatched
        )

    async with manager.locks[key]:
        for user in _possible_users(manager, key):
            if keeps(await manager.read_scope(user)):
                return
        if is_deleting(manager.store.get(key)) and decide():
            uncached += await manager.client.read_all(IDENTITY, manager.settings.scopes)
            if manager.store.content(key):
                kinds = [kind for role in Role for kind in registry.kind_names(role)]
                await manager.client.refresh(kinds, manager.settings.scopes)
        await manager.client.retry_on_conflict(decide)


def _possible_users(manager: Manager, secret: Key) -> set[Key]:
    """The control planes of the clusters that name the Secret, if it has our finalizer."""
    store = manager.store
    if not inputs.has_finalizer(store.get(secret)):
        return set()
    holders = inputs.holders_naming(store, secret, manager.settings.policy)
    return inputs.control_planes_of(store, holders)


async def _update_finalizers(manager: Manager, key: Key) -> None:
    store, uncached = manager.store, list[Json]()

    def decide() -> list[Patch]:
        if (identity := store.get(key)) is None:
            return []
        users = relations.identity_users(store, key)
        active = [user for user in users if _is_active(manager, user)]
        return identity_finalizers.identity_edits(
            store, identity, users + uncached, active, manager.settings.policy
        )

    # Releasing a terminating object cannot be undone, so check the live list first.
    if is_deleting(store.get(key)) and decide():
        for kind in (*registry.kind_names(Role.CONTROL_PLANE), AZURE_CLUSTER):
            uncached += await manager.client.read_all(kind, manager.settings.scopes)
    await manager.client.retry_on_conflict(decide)


def _is_active(manager: Manager, control_plane: Json) -> bool:
    cluster = grouping.cluster_of(manager.store, control_plane)
    return manager.matches_filter(control_plane) and not is_paused(control_plane, cluster)

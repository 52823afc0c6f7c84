"""Finalizers on identities and their Secrets.

`kubectl delete -f` deletes the credentials along with the cluster, and cleaning Azure up needs
them. So an identity carries a finalizer for each cluster that uses it, and its Secret carries one
for as long as the identity carries any.
"""

import hashlib
from collections.abc import Iterable

from cluster_model.frontends.azuremanaged import identity as identities
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.names import CONTROL_PLANE_FINALIZER, POOL_FINALIZER, SECRET_FINALIZER
from cluster_model.wire import Json
from k8s_bridge.cluster.relations import identity_key, secret_key
from k8s_bridge.kinds import (
    NAMESPACE,
    Key,
    finalizers_of,
    is_deleting,
    key_of,
    labels_of,
    name_of,
    namespace_of,
)
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch
from k8s_bridge.runtime.store import Store

CONTROL_PLANE_FINALIZERS = (CONTROL_PLANE_FINALIZER, POOL_FINALIZER)
"""Old versions of CAPZ put the second on control planes too."""
_PREFIX = f"{CONTROL_PLANE_FINALIZER}/"


def finalizer_name(control_plane: Json) -> str:
    """CAPZ's own finalizer, so that clusters can move between the two."""
    return _PREFIX + hashlib.sha224(_suffix(control_plane).encode()).hexdigest()


def has_finalizer(control_plane: Json) -> bool:
    return any(name in CONTROL_PLANE_FINALIZERS for name in finalizers_of(control_plane))


def credentials_of(
    store: Store, control_plane: Json, policy: OperatorPolicy
) -> tuple[Json | None, Json | None]:
    """The identity and its Secret. One that is going, and not held for us, is as good as gone."""
    identity = store.get(identity_key(control_plane))
    if identity is None:
        return None, None
    held = _holds(identity, control_plane)
    secret = _secret_of(store, identity, policy)
    if secret and is_deleting(secret) and not (held and SECRET_FINALIZER in finalizers_of(secret)):
        secret = None
    return (None, None) if is_deleting(identity) and not held else (identity, secret)


def lacks_finalizer(store: Store, control_plane: Json, policy: OperatorPolicy) -> bool:
    """Whether a finalizer that this cluster is due has still to be added."""
    identity, secret = credentials_of(store, control_plane, policy)
    if identity is None or not _may_use(store, control_plane, identity):
        return False
    if not _holds(identity, control_plane):
        return _takes_new_users(store, identity, policy)
    return secret is not None and SECRET_FINALIZER not in finalizers_of(secret)


def identity_edits(
    store: Store,
    identity: Json,
    control_planes: Iterable[Json],
    active: Iterable[Json],
    policy: OperatorPolicy,
) -> list[Patch]:
    """One patch for all its clusters. Any of them keeps a hold; only `active` ones get one."""
    users = [one for one in control_planes if _may_use(store, one, identity)]
    keep = {finalizer_name(user) for user in users}
    if is_deleting(identity):
        # The hashed form can no longer be added in its place.
        keep |= {_PREFIX + _suffix(user) for user in users}
    add = [
        finalizer_name(one)
        for one in (active if _takes_new_users(store, identity, policy) else ())
        if _may_use(store, one, identity)
    ]
    drop = set(_holds_on(identity)) - keep
    return edits.patch(identity, edits.finalizers(identity, add, drop))


def secret_edits(secret: Json, candidates: Iterable[Json], policy: OperatorPolicy) -> list[Patch]:
    needed = any(
        secret_key(identity) == key_of(secret)
        and identities.may_use_secret(identity, policy)
        and _holds_on(identity)
        for identity in candidates
    )
    if needed:
        return edits.patch(secret, edits.finalizers(secret, add=[SECRET_FINALIZER]))
    return edits.patch(secret, edits.finalizers(secret, drop=[SECRET_FINALIZER]))


def _may_use(store: Store, control_plane: Json, identity: Json) -> bool:
    if identity_key(control_plane) != key_of(identity):
        return False
    if is_deleting(control_plane) and not has_finalizer(control_plane):
        return False
    namespace = namespace_of(control_plane)
    labels = labels_of(store.get(Key(NAMESPACE, "", namespace)))
    return identities.namespace_allowed(identity, namespace, labels)


def _takes_new_users(store: Store, identity: Json, policy: OperatorPolicy) -> bool:
    return not is_deleting(identity) and not is_deleting(_secret_of(store, identity, policy))


def _secret_of(store: Store, identity: Json, policy: OperatorPolicy) -> Json | None:
    return store.get(secret_key(identity)) if identities.may_use_secret(identity, policy) else None


def _holds(identity: Json, control_plane: Json) -> bool:
    held = finalizers_of(identity)
    return finalizer_name(control_plane) in held or (
        is_deleting(identity) and _PREFIX + _suffix(control_plane) in held
    )


def _holds_on(identity: Json) -> list[str]:
    return [name for name in finalizers_of(identity) if name.startswith(_PREFIX)]


def _suffix(control_plane: Json) -> str:
    return f"{namespace_of(control_plane)}-{name_of(control_plane)}"

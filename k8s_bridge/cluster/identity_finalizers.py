"""Finalizers on identities and their Secrets.

`kubectl delete -f` deletes the credentials along with the cluster, but they are needed to delete
its Azure resources. So an identity has a finalizer for each cluster that uses it, and its Secret
has one for as long as the identity has any.
"""

import hashlib
from collections.abc import Container, Iterable

from cluster_model.frontends import identity as identities
from cluster_model.frontends import registry
from cluster_model.frontends.metadata import (
    Key,
    finalizers_of,
    is_deleting,
    key_of,
    labels_of,
    name_of,
    namespace_of,
)
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.names import AZURE_CLUSTER_FINALIZER, SECRET_FINALIZER
from cluster_model.wire import Json
from k8s_bridge.cluster.relations import identity_key, secret_key
from k8s_bridge.kinds import AZURE_CLUSTER, NAMESPACE, has_workflow_finalizer, workflow_finalizers
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch
from k8s_bridge.runtime.store import Store


def finalizer_name(control_plane: Json) -> str:
    """The cluster's finalizer on its identity. CAPZ uses the same, so clusters can migrate."""
    suffix = hashlib.sha224(_suffix(control_plane).encode()).hexdigest()
    return _prefix(control_plane) + suffix


def credentials_of(
    store: Store, control_plane: Json, policy: OperatorPolicy
) -> tuple[Json | None, Json | None]:
    """The identity and its Secret. One that is terminating without our finalizer counts as gone."""
    identity = store.get(identity_key(control_plane))
    if identity is None:
        return None, None
    kept = _has_finalizer_for(identity, control_plane)
    secret = _secret_of(store, identity, policy)
    if secret and is_deleting(secret) and not (kept and SECRET_FINALIZER in finalizers_of(secret)):
        secret = None
    return (None, None) if is_deleting(identity) and not kept else (identity, secret)


def lacks_finalizer(store: Store, control_plane: Json, policy: OperatorPolicy) -> bool:
    """Whether the identity or its Secret still needs a finalizer for this cluster."""
    identity, secret = credentials_of(store, control_plane, policy)
    if identity is None or not _may_use(store, control_plane, identity):
        return False
    if not _has_finalizer_for(identity, control_plane):
        return _accepts_new_users(store, identity, policy)
    return secret is not None and SECRET_FINALIZER not in finalizers_of(secret)


def identity_edits(
    store: Store,
    identity: Json,
    control_planes: Iterable[Json],
    active: Iterable[Json],
    policy: OperatorPolicy,
) -> list[Patch]:
    """One patch for all of its clusters. All keep their finalizers; only `active` ones get one."""
    users = [one for one in control_planes if _may_use(store, one, identity)]
    keep = {finalizer_name(user) for user in users}
    if is_deleting(identity):
        # The hashed form can no longer be added in its place.
        keep |= {_unhashed_name(user) for user in users}
    add = [
        finalizer_name(one)
        for one in (active if _accepts_new_users(store, identity, policy) else ())
        if _may_use(store, one, identity)
    ]
    drop = set(_cluster_finalizers(identity, store.unwatched)) - keep
    return edits.patch(identity, edits.finalizers(identity, add, drop))


def secret_edits(
    secret: Json,
    candidates: Iterable[Json],
    policy: OperatorPolicy,
    *,
    in_use: bool = False,
    unwatched: Container[str] = (),
) -> list[Patch]:
    """The patch that adds or removes the Secret's finalizer.

    `in_use` is whether a cluster's entries sign in with the Secret directly, with no identity.
    """
    # What is held for AzureClusters stays held, even while they cannot be watched.
    ignored = () if SECRET_FINALIZER in finalizers_of(secret) else unwatched
    needed = in_use or any(
        secret_key(identity) == key_of(secret)
        and identities.may_use_secret(identity, policy)
        and _cluster_finalizers(identity, ignored)
        for identity in candidates
    )
    if needed:
        return edits.patch(secret, edits.finalizers(secret, add=[SECRET_FINALIZER]))
    return edits.remove_finalizers(secret, SECRET_FINALIZER)


def _may_use(store: Store, control_plane: Json, identity: Json) -> bool:
    if identity_key(control_plane) != key_of(identity):
        return False
    if is_deleting(control_plane) and not has_workflow_finalizer(control_plane):
        return False
    namespace = namespace_of(control_plane)
    labels = labels_of(store.get(Key(NAMESPACE, "", namespace)))
    return identities.namespace_allowed(identity, namespace, labels)


def _accepts_new_users(store: Store, identity: Json, policy: OperatorPolicy) -> bool:
    return not is_deleting(identity) and not is_deleting(_secret_of(store, identity, policy))


def _secret_of(store: Store, identity: Json, policy: OperatorPolicy) -> Json | None:
    return store.get(secret_key(identity)) if identities.may_use_secret(identity, policy) else None


def _has_finalizer_for(identity: Json, control_plane: Json) -> bool:
    names = finalizers_of(identity)
    return finalizer_name(control_plane) in names or (
        is_deleting(identity) and _unhashed_name(control_plane) in names
    )


def _cluster_finalizers(identity: Json, unwatched: Container[str]) -> list[str]:
    """The identity's finalizers for clusters. Those of unwatched AzureClusters are CAPZ's."""
    names = [frontend.control_plane_finalizers[0] for frontend in registry.FRONTENDS]
    names += [] if AZURE_CLUSTER in unwatched else [AZURE_CLUSTER_FINALIZER]
    prefixes = tuple(f"{name}/" for name in names)
    return [name for name in finalizers_of(identity) if name.startswith(prefixes)]


def _unhashed_name(control_plane: Json) -> str:
    """The finalizer that old versions of CAPZ used."""
    return _prefix(control_plane) + _suffix(control_plane)


def _prefix(control_plane: Json) -> str:
    return f"{workflow_finalizers(control_plane)[0]}/"


def _suffix(control_plane: Json) -> str:
    return f"{namespace_of(control_plane)}-{name_of(control_plane)}"

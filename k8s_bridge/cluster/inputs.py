"""The Secrets and ConfigMaps that clusters' entries name, and which of them are credentials.

The watches bring only metadata. The content of an input is read when a cluster first names it, and
again whenever its resource version changes.
"""

from collections.abc import Iterable

from cluster_model.contract.desired import Desired
from cluster_model.frontends import grouping, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import (
    Key,
    finalizers_of,
    is_deleting,
    key_of,
    text,
)
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.names import SECRET_FINALIZER
from cluster_model.wire import Json
from k8s_bridge.kinds import SECRET
from k8s_bridge.runtime.store import LEDGER_SECRETS, Store


def named_by(obj: Json) -> set[Key]:
    """The inputs of one provider object. Empty for any other object."""
    return registry.frontend_of(obj).inputs_of(obj) if registry.role_of(obj["kind"]) else set()


def contents(store: Store, keys: Iterable[Key], control_plane: Json) -> dict[Key, Json]:
    """`ClusterObjects.inputs`, as last read. It is incomplete while any of the keys is `unread`."""
    found = ((key, store.content(key)) for key in sorted(keys))
    return {
        key: content
        for key, content in found
        if content and not _is_withdrawn(store.get(key), control_plane)
    }


def unread(store: Store, keys: Iterable[Key]) -> frozenset[Key]:
    """Those that exist, and whose current content has not been read."""
    return frozenset(key for key in keys if store.get(key) and not store.has_current_content(key))


def holders_naming(store: Store, key: Key, policy: OperatorPolicy) -> list[Json]:
    """The provider objects that have this input, or whose ledger has it as a credential."""
    found = [obj for obj in store.by_index(key) if key in named_by(obj) | in_ledger(obj)]
    for frontend in registry.FRONTENDS:
        if key in frontend.shared_inputs(policy):
            found += store.all(frontend.kinds[Role.CONTROL_PLANE].name)
    return found


def control_planes_of(store: Store, holders: Iterable[Json]) -> set[Key]:
    return set(map(key_of, filter(None, (_control_plane_of(store, obj) for obj in holders))))


def held_secrets(store: Store, holders: Iterable[Json], policy: OperatorPolicy) -> set[Key]:
    """The Secrets with our finalizer that a change to these objects may leave unused."""
    keys: set[Key] = set()
    for obj in holders:
        keys |= named_by(obj) | in_ledger(obj) | registry.frontend_of(obj).shared_inputs(policy)
    return {key for key in keys if key.kind == SECRET and has_finalizer(store.get(key))}


def credentials(desired: Desired) -> set[Key]:
    """The Secrets that entries sign in with. Assembly leaves out any that they may not use."""
    own = (resource.credential for resource in desired.resources.values())
    used = filter(None, (desired.primary.credential, *own))
    secrets = filter(None, (credential.aso_secret for credential in used))
    return {Key(SECRET, secret.namespace, secret.name) for secret in secrets}


def in_ledger(obj: Json | None) -> set[Key]:
    """The Secrets that a cached control plane needs to delete resources, even undeclared ones.

    Anyone who can edit the object can edit its ledger, so it may not be allowed to use them.
    """
    return {Key(SECRET, *each) for each in (obj or {}).get(LEDGER_SECRETS, ())}


def has_finalizer(secret: Json | None) -> bool:
    return secret is not None and SECRET_FINALIZER in finalizers_of(secret)


def _is_withdrawn(obj: Json | None, control_plane: Json) -> bool:
    """Whether a terminating Secret lacks our finalizer, or was deleted before the cluster began."""
    if obj is None or obj["kind"] != SECRET or not is_deleting(obj):
        return False
    created = text(control_plane, "metadata", "creationTimestamp")
    return not has_finalizer(obj) or created > text(obj, "metadata", "deletionTimestamp")


def _control_plane_of(store: Store, holder: Json) -> Json | None:
    role = registry.role_of(holder["kind"])
    if role is Role.CONTROL_PLANE:
        return holder
    if role is Role.POOL:
        home = grouping.pool_home(store, holder)
    else:
        home = key_of(cluster) if (cluster := grouping.cluster_of(store, holder)) else None
    return grouping.control_plane_for(store, home) if home else None

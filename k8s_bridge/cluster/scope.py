"""A snapshot of one cluster's objects, with the desired state assembled from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self, TypeVar

from cachetools import LRUCache

from cluster_model.api.core import unsupported_kind
from cluster_model.contract.desired import ClusterKey, Desired, Part
from cluster_model.frontends import annotations, grouping, registry
from cluster_model.frontends.capi import Role, is_externally_managed
from cluster_model.frontends.metadata import (
    Key,
    is_deleting,
    is_paused,
    key_of,
    labels_of,
    namespace_of,
    status_of,
    title,
    uid_of,
)
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.selfmanaged.grouping import azure_cluster_for
from cluster_model.rollout import gates, power
from cluster_model.rollout.policy import Labels
from cluster_model.rollout.rollout import Hold
from cluster_model.wire import Json
from k8s_bridge.cluster import identity_finalizers, inputs, relations, verification
from k8s_bridge.kinds import CLUSTER, NAMESPACE, has_workflow, has_workflow_finalizer
from k8s_bridge.runtime.store import Store

# Most scopes are gathered again before any of their objects has changed.
_ASSEMBLED: LRUCache[Key, tuple[tuple[object, OperatorPolicy], Desired]] = LRUCache(64)

ObjectsT = TypeVar("ObjectsT")
ScopeT = TypeVar("ScopeT", bound="ClusterScope")


@dataclass(frozen=True)
class ClusterScope(grouping.Members):
    """Any member may be missing. An object that nothing refers to has a scope of its own."""

    desired: Desired | None = None
    """Set whenever the control plane exists."""
    owner_uids: frozenset[str] = field(default_factory=frozenset)
    """The UIDs in the owner references of objects that refer to a terminating member."""
    namespace: Json | None = None
    azure_cluster: Json | None = None
    """Set if the cluster is self-managed. Each of its provider's objects has its own scope."""
    hold: Hold | None = None
    """Why a change policy holds the cluster's steps."""
    settle: timedelta = timedelta()
    """The longest `settle` of the policies that select the cluster."""
    scheduled: power.Scheduled | None = None
    """What the cluster's power schedule asked for when this snapshot was taken."""
    inputs: frozenset[Key] = frozenset()
    """The Secrets and ConfigMaps that its entries may read. Not all need exist."""
    unread: frozenset[Key] = frozenset()
    """The inputs whose content is yet to be read. While there are any, `desired` may be wrong."""

    @property
    def members(self) -> list[Json]:
        single = (self.control_plane, self.cluster, self.managed_cluster)
        return [*filter(None, single), *self.machine_pools, *self.pools]

    @property
    def has_finalizer(self) -> bool:
        """Whether the control plane has its finalizer, and so should have a workflow."""
        obj = self.control_plane
        return obj is not None and has_workflow_finalizer(obj)

    @property
    def protected(self) -> bool:
        if (obj := self.control_plane) is None:
            return annotations.is_protected(self.azure_cluster)
        return registry.frontend_of(obj).is_protected(obj)

    @property
    def protectable(self) -> list[Json]:
        """The members that get the label of deletion protection."""
        return [member for member in self.members if member is not self.control_plane]

    @property
    def endpoint(self) -> Json | None:
        """The API server's endpoint, if the Cluster refers to a control plane that has one."""
        obj = self.control_plane
        return registry.frontend_of(obj).endpoint_of(obj) if obj and self.linked else None

    @property
    def member_key(self) -> ClusterKey | None:
        """What change policies know the cluster by."""
        return self.desired.key if self.desired else None

    @property
    def change_field(self) -> str:
        """The status field with the gated steps of this workflow."""
        return "change"

    @property
    def entry_holder(self) -> Json | None:
        """The infrastructure object, if its entries are part of the desired state."""
        has_entries = self.desired and self.desired.primary.infrastructure_name
        return self.managed_cluster if has_entries else None

    @property
    def reported(self) -> list[Json]:
        """The objects whose status the workflow reports."""
        return [obj for obj in self.members if uid_of(obj) in self._digests]

    @property
    def all_current(self) -> bool:
        return all(map(self.is_current, self.reported))

    def part(self, obj: Json) -> Part | None:
        if self.desired is None:
            return None
        if has_workflow(obj["kind"]) or obj is self.entry_holder:
            return self.desired.primary
        return self.desired.pools.get(uid_of(obj))

    def digest(self, obj: Json) -> str | None:
        return self._digests.get(uid_of(obj))

    def is_current(self, obj: Json) -> bool:
        """Whether the object's status reports on its current desired state."""
        digest = self.digest(obj)
        return digest is not None and status_of(obj).get("specDigest") == digest

    def paused(self, obj: Json) -> bool:
        if is_paused(obj, self.cluster):
            return True
        part = self.part(obj)
        return bool(self.desired and part and (part.paused or self.desired.primary.paused))

    def restricted(self, by: gates.Restrictions) -> Self:
        assert self.desired is not None
        return replace(self, desired=gates.restricted(self.desired, by))

    def mixed_api_error(self, obj: Json) -> str:
        """Why the control plane cannot use this provider object, with the fix. Empty if it can."""
        frontend, role = registry.frontend_of(self.control_plane), registry.role_of(obj["kind"])
        if self.control_plane is None or role is None or frontend is registry.frontend_of(obj):
            return ""
        why = unsupported_kind(obj["kind"], frontend.kinds[role].name)
        return f"{title(obj)} cannot be used with {title(self.control_plane)}: {why}."

    def machine_pool_of(self, pool: Json) -> Json | None:
        return grouping.claimant(self._referrers.get(key_of(pool), ()))

    def pool_of(self, machine_pool: Json) -> Json | None:
        key = grouping.pool_key(machine_pool)
        pool = self._pools_by_key.get(key) if key else None
        return pool if pool and self.machine_pool_of(pool) is machine_pool else None

    @cached_property
    def _digests(self) -> dict[str, str]:
        if self.desired is None:
            return {}
        digests = {uid: part.digest for uid, part in self.desired.parts.items()}
        obj = self.entry_holder
        if obj and not (is_deleting(obj) or is_externally_managed(obj)):
            digests[uid_of(obj)] = self.desired.primary.digest
        return digests

    @cached_property
    def _pools_by_key(self) -> dict[Key, Json]:
        return {key_of(pool): pool for pool in self.pools}

    @cached_property
    def _referrers(self) -> dict[Key | None, list[Json]]:
        referrers: dict[Key | None, list[Json]] = {}
        for machine_pool in self.machine_pools:
            referrers.setdefault(grouping.pool_key(machine_pool), []).append(machine_pool)
        return referrers


def gather(store: Store, key: Key, policy: OperatorPolicy) -> ClusterScope:
    """The scope that is reconciled under this key. Empty if the object is in another key's."""
    obj = store.get(key)
    if key.kind == CLUSTER:
        if grouping.control_plane_for(store, key):
            return ClusterScope()
        scope = _scope(store, grouping.around_cluster(store, key))
        return replace(scope, azure_cluster=azure_cluster_for(store, key))
    if obj is None:
        return ClusterScope()
    role = registry.role_of(key.kind)
    if role is Role.INFRASTRUCTURE:
        owned = grouping.cluster_of(store, obj)
        return ClusterScope() if owned else ClusterScope(managed_cluster=obj)
    if role is Role.POOL:
        return ClusterScope() if grouping.pool_home(store, obj) else ClusterScope(pools=[obj])
    members = grouping.around_control_plane(store, obj)
    objects = _for_assembly(store, members, obj, policy)
    named = frozenset(registry.inputs_of(objects, policy))
    if named:
        objects = replace(objects, inputs=inputs.contents(store, named, obj))
    return replace(
        _scope(store, members),
        desired=_assemble(store, objects, policy),
        namespace=store.get(Key(NAMESPACE, "", key.namespace)),
        inputs=named,
        unread=inputs.unread(store, named),
    )


def on_schedule(scope: ClusterScope, now: datetime) -> ClusterScope:
    """The scope with what its power schedule asks for now in its desired state."""
    scheduled = power.scheduled(scope.control_plane, now) if scope.control_plane else None
    if scope.desired is None or scheduled is None:
        return scope
    return replace(
        scope, desired=power.with_schedule(scope.desired, scheduled), scheduled=scheduled
    )


def under_policies(
    scope: ScopeT, policies: gates.Policies, holds: Mapping[str, Hold], now: datetime
) -> ScopeT:
    """The scope with what the change policies allow in its desired state."""
    key = scope.member_key
    if scope.desired is None or key is None or not (policies.each or policies.error):
        return scope
    labels = Labels.of(scope.cluster if scope.linked else None, scope.namespace)
    if (found := gates.restrictions(policies, key, labels, now)) is None:
        return scope
    return replace(scope.restricted(found), hold=holds.get(key.uid), settle=found.settle)


def assembled(
    key: Key,
    objects: ObjectsT,
    policy: OperatorPolicy,
    assemble: Callable[[ObjectsT, OperatorPolicy], Desired],
) -> Desired:
    """The result of `assemble`, which is called only if the objects have changed."""
    assembled_from, desired = _ASSEMBLED.get(key, (None, None))
    if desired is None or assembled_from != (objects, policy):
        desired = assemble(objects, policy)
        _ASSEMBLED[key] = (objects, policy), desired
    return desired


def _scope(store: Store, members: grouping.Members) -> ClusterScope:
    deleting = [
        one for one in (members.cluster, *members.machine_pools) if one and is_deleting(one)
    ]
    return ClusterScope(
        cluster_name=members.cluster_name,
        cluster=members.cluster,
        control_plane=members.control_plane,
        managed_cluster=members.managed_cluster,
        machine_pools=members.machine_pools,
        pools=members.pools,
        operations=members.operations,
        owner_uids=frozenset(
            owner["uid"]
            for one in deleting
            for dependent in store.by_index(key_of(one))
            for owner in relations.core_owners(dependent)
        ),
    )


def _for_assembly(
    store: Store, members: grouping.Members, control_plane: Json, policy: OperatorPolicy
) -> ClusterObjects:
    identity, secret = identity_finalizers.credentials_of(store, control_plane, policy)
    namespace_object = store.get(Key(NAMESPACE, "", namespace_of(control_plane)))
    owning = (control_plane, members.cluster, *members.machine_pools, *members.pools)
    return replace(
        members.for_assembly(identity, secret, labels_of(namespace_object)),
        namespace_deleting=is_deleting(namespace_object),
        unverified=frozenset(
            uid_of(obj)
            for obj in owning
            if obj and is_deleting(obj) and not verification.is_verified(store, obj)
        ),
    )


def _assemble(store: Store, objects: ClusterObjects, policy: OperatorPolicy) -> Desired:
    key = key_of(objects.control_plane)
    desired = assembled(key, objects, policy, registry.assemble)
    pool_kind = registry.for_kind(key.kind).kinds[Role.POOL].name
    return desired.model_copy(update={"pools_as_of": store.position(pool_kind, key.namespace)})

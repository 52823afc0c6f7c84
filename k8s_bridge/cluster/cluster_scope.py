"""One cluster's objects at one instant, with the desired state that they add up to.

Every decision reads a family and nothing else.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from cluster_model.contract.desired import Desired, Part
from cluster_model.frontends import grouping
from cluster_model.frontends.azuremanaged import assemble
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.cluster import identity_finalizers, relations, verification
from k8s_bridge.kinds import (
    CLUSTER,
    CONTROL_PLANE,
    MANAGED_CLUSTER,
    NAMESPACE,
    POOL,
    Key,
    is_deleting,
    key_of,
    labels_of,
    namespace_of,
    status_of,
    uid_of,
)
from k8s_bridge.runtime.store import Store


@dataclass(frozen=True)
class ClusterScope:
    """Any member may be missing. An object that nothing refers to is a family by itself."""

    cluster_name: str = ""
    cluster: Json | None = None
    control_plane: Json | None = None
    managed_cluster: Json | None = None
    machine_pools: Sequence[Json] = ()
    pools: Sequence[Json] = ()
    desired: Desired | None = None
    """There whenever the control plane is."""
    owner_uids: frozenset[str] = field(default_factory=frozenset)
    """The members that some object's owner reference still names."""

    @property
    def members(self) -> list[Json]:
        single = (self.control_plane, self.cluster, self.managed_cluster)
        return [*filter(None, single), *self.machine_pools, *self.pools]

    @property
    def linked(self) -> bool:
        """Whether the Cluster refers to the control plane, and has not merely done so once."""
        referred = relations.control_plane_key(self.cluster)
        return self.control_plane is not None and referred == key_of(self.control_plane)

    @property
    def served(self) -> bool:
        """Whether the control plane has our finalizer, and so is due a workflow."""
        return self.control_plane is not None and identity_finalizers.has_finalizer(
            self.control_plane
        )

    @property
    def protected(self) -> bool:
        return bool(dig(self.control_plane, "spec", "deletionProtection"))

    @property
    def reported(self) -> list[Json]:
        """The objects whose status the workflow reports."""
        return [obj for obj in self.members if uid_of(obj) in self._digests]

    @property
    def settled(self) -> bool:
        return all(map(self.answered, self.reported))

    def part(self, obj: Json) -> Part | None:
        if self.desired is None:
            return None
        if obj["kind"] == CONTROL_PLANE:
            return self.desired.control_plane
        return self.desired.pools.get(uid_of(obj))

    def digest(self, obj: Json) -> str | None:
        return self._digests.get(uid_of(obj))

    def answered(self, obj: Json) -> bool:
        """Whether its status answers what is wanted of it now."""
        digest = self.digest(obj)
        return digest is not None and status_of(obj).get("specDigest") == digest

    def paused(self, obj: Json) -> bool:
        if relations.is_paused(obj, self.cluster):
            return True
        part = self.part(obj)
        return bool(self.desired and part and (part.paused or self.desired.control_plane.paused))

    def machine_pool_of(self, pool: Json) -> Json | None:
        return relations.claimant(self._referrers.get(key_of(pool), ()))

    def pool_of(self, machine_pool: Json) -> Json | None:
        key = relations.pool_key(machine_pool)
        pool = self._pools_by_key.get(key) if key else None
        return pool if pool and self.machine_pool_of(pool) is machine_pool else None

    @cached_property
    def _digests(self) -> dict[str, str]:
        if self.desired is None:
            return {}
        pools = {uid: pool.digest for uid, pool in self.desired.pools.items()}
        return {self.desired.key.uid: self.desired.control_plane.digest, **pools}

    @cached_property
    def _pools_by_key(self) -> dict[Key, Json]:
        return {key_of(pool): pool for pool in self.pools}

    @cached_property
    def _referrers(self) -> dict[Key | None, list[Json]]:
        referrers: dict[Key | None, list[Json]] = {}
        for machine_pool in self.machine_pools:
            referrers.setdefault(relations.pool_key(machine_pool), []).append(machine_pool)
        return referrers


def gather(store: Store, key: Key, policy: OperatorPolicy) -> ClusterScope:
    """The family that this key stands for. It is empty if another key stands for it."""
    obj = store.get(key)
    if key.kind == CLUSTER:
        if relations.control_plane_for(store, key):
            return ClusterScope()
        return _scope(store, grouping.around_cluster(store, key))
    if obj is None:
        return ClusterScope()
    if key.kind == MANAGED_CLUSTER:
        return (
            ClusterScope()
            if relations.cluster_of(store, obj)
            else ClusterScope(managed_cluster=obj)
        )
    if key.kind == POOL:
        return ClusterScope() if relations.pool_home(store, obj) else ClusterScope(pools=[obj])
    members = grouping.around_control_plane(store, obj)
    return replace(_scope(store, members), desired=_assemble(store, members, obj, policy))


def _scope(store: Store, members: grouping.Members) -> ClusterScope:
    leaving = [one for one in (members.cluster, *members.machine_pools) if one and is_deleting(one)]
    return ClusterScope(
        cluster_name=members.cluster_name,
        cluster=members.cluster,
        control_plane=members.control_plane,
        managed_cluster=members.managed_cluster,
        machine_pools=members.machine_pools,
        pools=members.pools,
        owner_uids=frozenset(
            owner["uid"]
            for one in leaving
            for dependent in store.by_index(key_of(one))
            for owner in relations.core_owners(dependent)
        ),
    )


def _assemble(
    store: Store, members: grouping.Members, control_plane: Json, policy: OperatorPolicy
) -> Desired:
    identity, secret = identity_finalizers.credentials_of(store, control_plane, policy)
    namespace = namespace_of(control_plane)
    namespace_object = store.get(Key(NAMESPACE, "", namespace))
    owning = (control_plane, members.cluster, *members.machine_pools, *members.pools)
    objects = replace(
        members.for_assembly(identity, secret, labels_of(namespace_object)),
        namespace_deleting=is_deleting(namespace_object),
        unverified=frozenset(
            uid_of(obj)
            for obj in owning
            if obj and is_deleting(obj) and not verification.is_verified(store, obj)
        ),
    )
    desired = assemble(objects, policy)
    return desired.model_copy(update={"pools_as_of": store.position(POOL, namespace)})

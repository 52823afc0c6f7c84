"""A snapshot of the objects of one AzureCluster, AzureMachine or AzureMachinePool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from cluster_model.contract import self_managed
from cluster_model.contract.desired import ClusterKey
from cluster_model.contract.gates import Gate
from cluster_model.frontends import annotations
from cluster_model.frontends.metadata import Key, is_deleting, key_of, text, uid_of
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.frontends.selfmanaged import assembly, grouping
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.rollout import gates, whole_cluster
from cluster_model.wire import Json
from k8s_bridge.cluster import identity_finalizers, verification
from k8s_bridge.cluster.scope import ClusterScope, assembled
from k8s_bridge.kinds import (
    AZURE_CLUSTER,
    MACHINE,
    MACHINE_POOL,
    NAMESPACE,
    POOL_MACHINE,
    cluster_key,
)
from k8s_bridge.runtime.store import Store


@dataclass(frozen=True)
class SelfManagedScope(ClusterScope):
    """The scope of one self-managed object, which takes the place of `control_plane`.

    Once a pool is gone, its scope has only the `pool_machines` that remain.
    """

    objects: Objects | None = None
    """Set whenever that object exists."""
    pool_machines: Sequence[Json] = ()
    cluster_gate: Gate | None = None
    """The gate of the whole cluster, from which that of `desired` follows."""

    @property
    def members(self) -> list[Json]:
        """The object and its pool machines. Core's objects are in the scope of their Cluster."""
        return [*filter(None, [self.control_plane]), *self.pool_machines]

    @property
    def linked(self) -> bool:
        return self.cluster is not None

    @property
    def protected(self) -> bool:
        return annotations.is_protected(self.azure_cluster)

    @property
    def protectable(self) -> list[Json]:
        """Only a pool is protected. A machine is not, since every update replaces machines."""
        return [obj for obj in self.members if obj["kind"] == self_managed.MACHINE_POOL]

    @property
    def endpoint(self) -> Json | None:
        return None

    @property
    def owner(self) -> Json | None:
        return self.objects.owner if self.objects else None

    @property
    def change_field(self) -> str:
        """An AzureCluster's `status.change` has the steps of its machines and pools too."""
        is_cluster = text(self.control_plane, "kind") == AZURE_CLUSTER
        return whole_cluster.OWN_CHANGE if is_cluster else "change"

    @property
    def member_key(self) -> ClusterKey | None:
        return cluster_key(self.azure_cluster) if self.azure_cluster else super().member_key

    def machine_pool_of(self, pool: Json) -> Json | None:
        return self.owner if text(self.owner, "kind") == MACHINE_POOL else None

    def restricted(self, by: gates.Restrictions) -> Self:
        assert self.desired is not None and self.objects is not None
        desired = whole_cluster.restricted(self.desired, self.objects, by)
        return replace(self, desired=desired, cluster_gate=by.gate)


def gather(store: Store, key: Key, policy: OperatorPolicy) -> SelfManagedScope:
    pool_machines = store.by_index(key, POOL_MACHINE)
    if (own := store.get(key)) is None:
        return SelfManagedScope(pool_machines=pool_machines)
    objects, home = _for_assembly(store, own, policy), grouping.home_of(store, own)
    return SelfManagedScope(
        cluster_name=home.name if home else "",
        cluster=objects.cluster,
        control_plane=own,
        desired=assembled(key, objects, policy, assembly.assemble),
        namespace=store.get(Key(NAMESPACE, "", key.namespace)),
        azure_cluster=objects.azure_cluster,
        objects=objects,
        pool_machines=pool_machines,
    )


def _for_assembly(store: Store, own: Json, policy: OperatorPolicy) -> Objects:
    objects = grouping.gather(store, own)
    identity, secret = None, None
    if objects.azure_cluster:
        identity, secret = identity_finalizers.credentials_of(store, objects.azure_cluster, policy)
    return replace(
        objects,
        identity=identity,
        secret=secret,
        unverified=_unverified(store, objects),
        has_core=MACHINE not in store.unwatched,
    )


def _unverified(store: Store, objects: Objects) -> frozenset[str]:
    """The UIDs of the objects whose deletion, or whose owner's or Cluster's, is unverified."""

    def is_unverified(obj: Json | None) -> bool:
        if obj is None or key_of(obj).kind == MACHINE:
            return False
        return is_deleting(obj) and not verification.is_verified(store, obj)

    inherited = any(map(is_unverified, (objects.cluster, objects.owner, objects.own)))
    terminating = filter(is_deleting, (objects.own, *objects.pool_machines))
    return frozenset(uid_of(obj) for obj in terminating if inherited or is_unverified(obj))

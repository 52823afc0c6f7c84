"""Gathers all the objects of one self-managed cluster. The bridge takes them one at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from aksflow.selfmanaged.groups import MachineGroup, Member
from aksflow.selfmanaged.kinds import CONTROL_PLANE, DEPLOYMENT, is_self_managed
from cluster_model.api import kinds
from cluster_model.frontends.grouping import Index
from cluster_model.frontends.metadata import Key, key_of, namespace_of, owners_of, text
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.frontends.selfmanaged import grouping
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.wire import Json


@dataclass(frozen=True)
class SelfManagedCluster(ClusterObjects):
    """`control_plane` is the AzureCluster, and `pools` are the AzureMachinePools."""

    machines: Sequence[Member] = ()
    groups: Sequence[MachineGroup] = ()
    """The control plane, if it is kubeadm's, and then the MachineDeployments."""
    pool_objects: Sequence[Objects] = ()
    """What each of `pools` is assembled from."""

    @property
    def provider_objects(self) -> list[Json]:
        """The objects that have a workflow."""
        return [self.control_plane, *(member.own for member in self.machines), *self.pools]

    @property
    def ungrouped(self) -> list[Member]:
        return [each for each in self.machines if not any(g.has(each) for g in self.groups)]

    @property
    def machine_objects(self) -> list[Json]:
        """The objects that declare its machines. Those that a controller has made are left out."""
        found = [obj for group in self.groups for obj in (group.object, group.template)]
        found += [obj for each in self.ungrouped if not _is_generated(each) for obj in each]
        return list({key_of(obj): obj for obj in found if obj}.values())

    def for_assembly(self, own: Json, owner: Json | None = None) -> Objects:
        """The input of assembly for one of `holders`, or for a machine that is yet to be made."""
        of_pool = (each for each in self.pool_objects if key_of(each.own) == key_of(own))
        return replace(
            next(of_pool, Objects(own, owner=owner)),
            own=own,
            cluster=self.cluster,
            azure_cluster=self.control_plane,
            identity=self.identity,
            secret=self.secret,
            namespace_labels=self.namespace_labels,
            namespace_deleting=False,
            other_pools=(),  # A plan assumes that new pools become Ready.
        )


def references(obj: Json) -> list[Key]:
    """The keys that an `Index` must find this object by."""
    name = text(obj, "spec", "clusterName") if obj["kind"] == DEPLOYMENT.name else ""
    own = [Key(kinds.CLUSTER.name, namespace_of(obj), name)] if name else []
    return [*own, *grouping.references(obj)]


def control_plane_key(cluster: Json | None) -> Key | None:
    """The KubeadmControlPlane that a Cluster refers to."""
    kind, name = (text(cluster, "spec", "controlPlaneRef", key) for key in ("kind", "name"))
    return Key(kind, namespace_of(cluster), name) if name and kind == CONTROL_PLANE.name else None


def around(store: Index, azure_cluster: Json) -> SelfManagedCluster:
    own, home = grouping.gather(store, azure_cluster), grouping.home_of(store, azure_cluster)
    if grouping.azure_cluster_for(store, home) is not azure_cluster:
        home = None
    users = grouping.users_of(store, home)
    pools = [grouping.gather(store, o) for o in users if o["kind"] == kinds.AZURE_MACHINE_POOL.name]
    machines = [
        Member(obj, grouping.owner_of(store, key_of(obj)))
        for obj in users
        if obj["kind"] == kinds.AZURE_MACHINE.name
    ]

    def referring(kind: str) -> list[Json]:
        return list(filter(is_self_managed, store.by_index(home, kind))) if home else []

    groups = []
    for obj in filter(
        None, [store.get(control_plane_key(own.cluster)), *referring(DEPLOYMENT.name)]
    ):
        group = MachineGroup(obj)
        members = list(filter(group.has, machines))
        groups.append(MachineGroup(obj, store.get(group.template_key), members))
    return SelfManagedCluster(
        control_plane=azure_cluster,
        cluster=own.cluster,
        machine_pools=referring(kinds.MACHINE_POOL.name),
        pools=[each.own for each in pools],
        identity=own.identity,
        secret=own.secret,
        namespace_labels=own.namespace_labels,
        machines=machines,
        groups=groups,
        pool_objects=pools,
    )


def _is_generated(member: Member) -> bool:
    return any(owner.get("controller") for owner in owners_of(member.owner or member.own))

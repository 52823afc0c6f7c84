"""A set of objects, from files or from Kubernetes, grouped into clusters as the bridge does."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from aksflow.selfmanaged import cluster as self_managed
from aksflow.selfmanaged.cluster import SelfManagedCluster
from aksflow.selfmanaged.kinds import OF_CLUSTER_API, is_self_managed
from cluster_model.api import KINDS, kinds
from cluster_model.api.validation import kind_of
from cluster_model.frontends import annotations, capi, grouping, links, metadata, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.entries.inputs import public_part
from cluster_model.frontends.metadata import labels_of, name_of, namespace_of, text
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.selfmanaged.grouping import infrastructure_key
from cluster_model.names import DELETION_PROTECTION_ANNOTATION
from cluster_model.wire import Json
from plumbing.errors import UserError

Key = tuple[str, str, str]
"""Kind, namespace and name."""
KNOWN_KINDS = kinds.ALL_KINDS | OF_CLUSTER_API
"""Every kind that the commands read, by name."""


def key_of(obj: Json) -> Key:
    """The object's key, typed as a plain tuple since the CLI also writes keys as literals."""
    return metadata.key_of(obj)


def is_ours(obj: Json) -> bool:
    """Whether aksflow handles this kind. Other projects have a kind called Cluster too."""
    group = text(obj, "apiVersion").rpartition("/")[0]
    kind = text(obj, "kind")
    is_near = kind.startswith("Azure") or "cluster.x" in group or not group
    return (kind in KINDS and is_near) or is_self_managed(obj)


def is_for_aks(obj: Json) -> bool:
    """Whether aksflow handles the object, and it is no part of a self-managed cluster."""
    return is_ours(obj) and not is_self_managed(obj)


def is_own_kind(obj: Json) -> bool:
    """Whether it is of a kind that controls how clusters change, such as a ChangePolicy."""
    return (kind := kind_of(obj)) is not None and kind.name in kinds.OWN_KINDS


def is_known(obj: Json) -> bool:
    """Whether it belongs to a cluster that aksflow handles, or has one of aksflow's own kinds."""
    return is_ours(obj) or is_own_kind(obj)


def permissive_policy(default_subscription: str = "") -> OperatorPolicy:
    """An operator's policy that allows everything, for a command that cannot read the real one."""
    return OperatorPolicy(
        frozenset("*"), default_identity=True, default_subscription=default_subscription
    )


def cluster_name(objects: ClusterObjects) -> str:
    return capi.cluster_name_of(objects.control_plane, objects.cluster)


def members(objects: ClusterObjects) -> list[Json]:
    """The objects that manifests declare the cluster with."""
    single = (objects.cluster, objects.control_plane, objects.managed_cluster)
    more = objects.machine_objects if isinstance(objects, SelfManagedCluster) else ()
    return [*filter(None, single), *objects.machine_pools, *objects.pools, *more]


def pausable_parts(objects: ClusterObjects) -> list[Json]:
    """The objects whose pause holds only their own pool or machine."""
    machines = objects.machines if isinstance(objects, SelfManagedCluster) else ()
    return [*objects.machine_pools, *objects.pools, *(member.own for member in machines)]


def pausable(objects: ClusterObjects) -> list[Json]:
    """The objects whose pause holds the whole cluster. A pool's holds only that pool."""
    # An infrastructure object is kept only if it stands for resources in Azure.
    has_resources = registry.frontend_of(objects.control_plane).infrastructure_finalizer
    found = objects.cluster, objects.control_plane, has_resources and objects.managed_cluster
    return [obj for obj in found if isinstance(obj, dict)]


def protection_of(control_plane: Json) -> str:
    """The setting that protects a cluster from deletion, for a message. Empty if it is off."""
    if is_self_managed(control_plane):
        is_on = annotations.is_protected(control_plane)
        return f"the annotation {DELETION_PROTECTION_ANNOTATION}" if is_on else ""
    frontend = registry.frontend_of(control_plane)
    return frontend.protection_setting if frontend.is_protected(control_plane) else ""


def is_protectable(key: Key) -> bool:
    """Whether deletion protection covers the object. Machines have to stay replaceable."""
    of_machines = (*OF_CLUSTER_API, kinds.AZURE_MACHINE.name, kinds.AZURE_MACHINE_TEMPLATE.name)
    return key[0] not in of_machines


def lacks_control_plane(cluster: Json) -> str:
    """The error message for a Cluster whose control plane, or whose AzureCluster, is missing."""
    role = Role.INFRASTRUCTURE if is_self_managed(cluster) else Role.CONTROL_PLANE
    kind, name = (text(cluster, *role.value.split("."), key) for key in ("kind", "name"))
    expected = kind if is_self_managed(cluster) else registry.for_kind(kind).kinds[role].name
    named = f"{kind} {name}".strip() or "nothing"
    return (
        f"Cluster {name_of(cluster)} has no {expected}: its {role.value} "
        f"names {named}, which does not exist or belongs to another Cluster. "
        "Apply one, or correct the reference."
    )


class Inventory:
    def __init__(self, objects: Iterable[Json] = ()) -> None:
        self._objects: dict[tuple[str, str], dict[str, Json]] = {}
        self._referrers: dict[Key, set[Key]] = {}
        self.unlisted: dict[str, UserError] = {}
        """The kinds that Kubernetes does not serve or the user may not list, with the error."""
        self.is_shared_with_capz = False
        """Whether the self-managed kinds are CAPZ's. They are then among `unlisted`."""
        for obj in objects:
            self.add(obj)

    def __iter__(self) -> Iterator[Json]:
        return (obj for named in self._objects.values() for obj in named.values())

    def add(self, obj: Json) -> None:
        """Adds the object, or replaces the one with its key."""
        kind, namespace, name = key = key_of(obj)
        self._unindex(key)
        self._objects.setdefault((kind, namespace), {})[name] = obj
        for target in _references(obj):
            self._referrers.setdefault(target, set()).add(key)

    def remove(self, key: Key) -> None:
        self._unindex(key)
        del self._objects[key[:2]][key[2]]

    def get(self, key: Key | None) -> Json | None:
        return self._objects.get(key[:2], {}).get(key[2]) if key else None

    def by_index(self, target: Key, kind: str | None = None) -> list[Json]:
        """The objects that refer to the target, sorted by key."""
        keys = sorted(key for key in self._referrers.get(target, ()) if kind in (None, key[0]))
        return [self._objects[key[:2]][key[2]] for key in keys]

    def follow(self, link: links.Link | None) -> Json | None:
        return self.get(capi.target(link))

    def of_kind(self, kind: kinds.ApiKind, namespace: str | None = None) -> list[Json]:
        places = [(kind.name, namespace)] if namespace else sorted(self._objects)
        return [
            obj
            for place in places
            if place[0] == kind.name
            for _, obj in sorted(self._objects.get(place, {}).items())
        ]

    def all_clusters(self) -> list[ClusterObjects]:
        return [*self.clusters(), *self.self_managed()]

    def self_managed(self) -> list[SelfManagedCluster]:
        return [self_managed.around(self, obj) for obj in self.of_kind(kinds.AZURE_CLUSTER)]

    def clusters(self) -> list[ClusterObjects]:
        """The AKS clusters. `all_clusters` has the self-managed ones too."""
        return [
            self.around(obj)
            for frontend in registry.FRONTENDS
            for obj in self.of_kind(frontend.kinds[Role.CONTROL_PLANE])
        ]

    def dangling_clusters(self) -> list[Json]:
        """Clusters whose control plane or AzureCluster is missing, or is owned by another."""
        return list(filter(self._is_dangling, self.of_kind(kinds.CLUSTER)))

    def _is_dangling(self, cluster: Json) -> bool:
        if is_self_managed(cluster):
            home = self.home_of(self.get(infrastructure_key(cluster)))
            return home != name_of(cluster) and not self.is_shared_with_capz
        link = links.control_plane_of(cluster)
        is_served = link is not None and registry.role_of(link.kind) is Role.CONTROL_PLANE
        return is_served and self.home_of(self.follow(link)) != name_of(cluster)

    def why_unlisted(self, obj: Json) -> UserError | None:
        """The error, if the object or what it refers to is of a kind that could not be listed."""
        named = (text(obj, "kind"), *(capi.referenced_kind(obj, role) for role in Role))
        return next((self.unlisted[kind] for kind in named if kind in self.unlisted), None)

    def home_of(self, obj: Json | None) -> str:
        """The name of the Cluster that a provider's object belongs to. Empty if there is none."""
        if obj is None:
            return ""
        if registry.role_of(obj["kind"]) is Role.POOL:
            home = grouping.pool_home(self, obj)
            return home.name if home else ""
        if obj["kind"] != kinds.AZURE_CLUSTER.name and is_self_managed(obj):
            return ""
        return name_of(grouping.cluster_of(self, obj))

    def around(self, control_plane: Json) -> ClusterObjects:
        """The objects of the cluster that has this control plane, or this AzureCluster."""
        if control_plane["kind"] == kinds.AZURE_CLUSTER.name:
            return self_managed.around(self, control_plane)
        identity = self.follow(links.identity_of(control_plane))
        secret = self.follow(links.secret_of(identity or {}))
        namespace = self.get(("Namespace", "", namespace_of(control_plane)))
        found = grouping.around_control_plane(self, control_plane)
        objects = found.for_assembly(identity, secret, labels_of(namespace))
        wanted = {key: self.get(key) for key in registry.inputs_of(objects, OperatorPolicy())}
        return replace(objects, inputs={k: public_part(obj) for k, obj in wanted.items() if obj})

    def _unindex(self, key: Key) -> None:
        if old := self.get(key):
            for target in _references(old):
                self._referrers[target].discard(key)


def _references(obj: Json) -> list[metadata.Key]:
    return [*grouping.references(obj), *self_managed.references(obj)]

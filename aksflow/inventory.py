"""A heap of objects, from files or from Kubernetes, and the clusters that they add up to."""

from collections.abc import Iterable, Iterator

from cluster_model.api import KINDS, kinds
from cluster_model.assembly import links
from cluster_model.assembly.plain import name_of, namespace_of, text
from cluster_model.names import CLUSTER_NAME_LABEL
from cluster_model.nested import dig
from cluster_model.objects import ClusterObjects
from cluster_model.wire import Json

Key = tuple[str, str, str]
"""Kind, namespace and name."""


def key_of(obj: Json) -> Key:
    kind = text(obj, "kind")
    return kind, "" if kind == "Namespace" else namespace_of(obj), name_of(obj)


def title(obj: Json) -> str:
    return f"{obj['kind']} {name_of(obj)}"


def is_ours(obj: Json) -> bool:
    """Other projects have a kind called Cluster too."""
    group = text(obj, "apiVersion").rpartition("/")[0]
    kind = text(obj, "kind")
    return kind in KINDS and (kind.startswith("Azure") or "cluster.x" in group or not group)


def cluster_name(objects: ClusterObjects) -> str:
    return links.cluster_name_of(objects.control_plane, objects.cluster)


def members(objects: ClusterObjects) -> list[Json]:
    single = (objects.cluster, objects.control_plane, objects.managed_cluster)
    return [*filter(None, single), *objects.machine_pools, *objects.pools]


def lacks_control_plane(cluster: Json) -> str:
    named = (text(cluster, "spec", "controlPlaneRef", key) for key in ("kind", "name"))
    return (
        f"Cluster {name_of(cluster)} has no {kinds.CONTROL_PLANE.name}: its spec.controlPlaneRef "
        f"names {' '.join(named).strip() or 'nothing'}. Apply one, or correct the reference."
    )


class Inventory:
    def __init__(self, objects: Iterable[Json] = ()) -> None:
        self._objects: dict[tuple[str, str], dict[str, Json]] = {}
        for obj in objects:
            self.add(obj)

    def __iter__(self) -> Iterator[Json]:
        return (obj for named in self._objects.values() for obj in named.values())

    def add(self, obj: Json) -> None:
        kind, namespace, name = key_of(obj)
        self._objects.setdefault((kind, namespace), {})[name] = obj

    def get(self, key: Key) -> Json | None:
        return self._objects.get(key[:2], {}).get(key[2])

    def follow(self, link: links.Link | None) -> Json | None:
        if link is None or link.unsupported:
            return None
        return self.get((link.kind, link.namespace, link.name))

    def of_kind(self, kind: kinds.ApiKind, namespace: str | None = None) -> list[Json]:
        places = [(kind.name, namespace)] if namespace else sorted(self._objects)
        return [
            obj
            for place in places
            if place[0] == kind.name
            for _, obj in sorted(self._objects.get(place, {}).items())
        ]

    def clusters(self) -> list[ClusterObjects]:
        return [self.around(obj) for obj in self.of_kind(kinds.CONTROL_PLANE)]

    def dangling_clusters(self) -> list[Json]:
        """Clusters that name a control plane of our kind which does not exist."""
        return [
            cluster
            for cluster in self.of_kind(kinds.CLUSTER)
            if (link := links.control_plane_of(cluster))
            and link.kind == kinds.CONTROL_PLANE.name
            and self.follow(link) is None
        ]

    def around(self, control_plane: Json) -> ClusterObjects:
        namespace = namespace_of(control_plane)
        clusters = self.of_kind(kinds.CLUSTER, namespace)
        cluster = next(
            (c for c in clusters if self.follow(links.control_plane_of(c)) is control_plane), None
        )
        name = links.cluster_name_of(control_plane, cluster)
        machine_pools = [
            obj
            for obj in self.of_kind(kinds.MACHINE_POOL, namespace)
            if text(obj, "spec", "clusterName") == name
        ]
        named = {link.name for obj in machine_pools if (link := links.pool_of(obj))}
        identity = self.follow(links.identity_of(control_plane))
        labels = dig(self.get(("Namespace", "", namespace)), "metadata", "labels")
        return ClusterObjects(
            control_plane=control_plane,
            cluster=cluster,
            managed_cluster=self.follow(links.managed_cluster_of(cluster or {})),
            machine_pools=machine_pools,
            pools=[
                obj
                for obj in self.of_kind(kinds.POOL, namespace)
                if name_of(obj) in named
                or text(obj, "metadata", "labels", CLUSTER_NAME_LABEL) == name
            ],
            identity=identity,
            secret=self.follow(links.secret_of(identity or {})),
            namespace_labels=labels if isinstance(labels, dict) else {},
        )

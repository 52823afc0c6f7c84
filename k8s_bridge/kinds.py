"""The kinds that the bridge watches, and how to read the metadata that they share."""

from collections.abc import Sequence

from cluster_model.api import kinds as api
from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends.grouping import Key as Key
from cluster_model.names import CLUSTER_NAME_LABEL
from cluster_model.nested import dig
from cluster_model.wire import Json
from plumbing.kube import CONFIG_MAPS, NAMESPACES, SECRETS, Resource

CLUSTER = api.CLUSTER.name
MACHINE_POOL = api.MACHINE_POOL.name
CONTROL_PLANE = api.CONTROL_PLANE.name
MANAGED_CLUSTER = api.MANAGED_CLUSTER.name
POOL = api.POOL.name
IDENTITY = api.IDENTITY.name
SECRET = "Secret"
CONFIG_MAP = "ConfigMap"
NAMESPACE = "Namespace"

METADATA_ONLY = frozenset({SECRET, CONFIG_MAP, NAMESPACE})


def resource(kind: api.ApiKind, version: str | None = None) -> Resource:
    """Where the API server serves one of our kinds. By default, in the version that we store."""
    return Resource(kind.group, version or kind.versions[-1], kind.plural, kind.name)


def resources(core_version: str) -> dict[str, Resource]:
    listed = [
        resource(api.CLUSTER, core_version),
        resource(api.MACHINE_POOL, core_version),
        *map(resource, (api.CONTROL_PLANE, api.MANAGED_CLUSTER, api.POOL, api.IDENTITY)),
        SECRETS,
        CONFIG_MAPS,
        NAMESPACES,
    ]
    return {each.kind: each for each in listed}


def key_of(obj: Json) -> Key:
    return Key(obj["kind"], namespace_of(obj), name_of(obj))


def cluster_key(control_plane: Json) -> ClusterKey:
    _, namespace, name = key_of(control_plane)
    return ClusterKey(namespace=namespace, name=name, uid=uid_of(control_plane))


def name_of(obj: Json) -> str:
    return str(obj["metadata"]["name"])


def namespace_of(obj: Json) -> str:
    return str(obj["metadata"].get("namespace", ""))


def uid_of(obj: Json) -> str:
    return str(obj["metadata"]["uid"])


def version_of(obj: Json) -> int:
    return int(obj["metadata"]["resourceVersion"])


def generation_of(obj: Json) -> int:
    return int(obj["metadata"].get("generation", 0))


def finalizers_of(obj: Json) -> Sequence[str]:
    return obj["metadata"].get("finalizers") or ()


def labels_of(obj: Json | None) -> dict[str, str]:
    return dig(obj, "metadata", "labels") or {}


def annotations_of(obj: Json | None) -> dict[str, str]:
    return dig(obj, "metadata", "annotations") or {}


def status_of(obj: Json | None) -> Json:
    return dig(obj, "status") or {}


def cluster_label(obj: Json) -> str:
    return labels_of(obj).get(CLUSTER_NAME_LABEL, "")


def is_deleting(obj: Json | None) -> bool:
    return bool(dig(obj, "metadata", "deletionTimestamp"))


def title(obj: Json) -> str:
    return f"{obj['kind']} {name_of(obj)}"

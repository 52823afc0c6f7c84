"""The kinds that the bridge watches, and how to read the metadata that they share."""

from collections.abc import Sequence
from typing import NamedTuple

from cluster_model.desired import ClusterKey
from cluster_model.names import CLUSTER_NAME_LABEL
from cluster_model.nested import dig
from cluster_model.wire import Json
from plumbing.kube import CONFIG_MAPS, NAMESPACES, SECRETS, Resource

CLUSTER = "Cluster"
MACHINE_POOL = "MachinePool"
CONTROL_PLANE = "AzureManagedControlPlane"
MANAGED_CLUSTER = "AzureManagedCluster"
POOL = "AzureManagedMachinePool"
IDENTITY = "AzureClusterIdentity"
SECRET = "Secret"
CONFIG_MAP = "ConfigMap"
NAMESPACE = "Namespace"

METADATA_ONLY = frozenset({SECRET, CONFIG_MAP, NAMESPACE})
CORE_GROUP = "cluster.x-k8s.io"
_PROVIDER_GROUP = "infrastructure.cluster.x-k8s.io"


class Key(NamedTuple):
    """Names an object, whether or not it exists."""

    kind: str
    namespace: str
    name: str


def resources(core_version: str) -> dict[str, Resource]:
    listed = [
        Resource(CORE_GROUP, core_version, "clusters", CLUSTER),
        Resource(CORE_GROUP, core_version, "machinepools", MACHINE_POOL),
        Resource(_PROVIDER_GROUP, "v1beta1", "azuremanagedcontrolplanes", CONTROL_PLANE),
        Resource(_PROVIDER_GROUP, "v1beta1", "azuremanagedclusters", MANAGED_CLUSTER),
        Resource(_PROVIDER_GROUP, "v1beta1", "azuremanagedmachinepools", POOL),
        Resource(_PROVIDER_GROUP, "v1beta1", "azureclusteridentities", IDENTITY),
        SECRETS,
        CONFIG_MAPS,
        NAMESPACES,
    ]
    return {resource.kind: resource for resource in listed}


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

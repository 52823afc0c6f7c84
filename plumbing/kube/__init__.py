"""A small Kubernetes client that takes and returns plain dicts.

`kubernetes.aio` finds the server and the credentials. Requests bypass its generated classes, which
are slow to import and whose watch ignores the HTTP status.
"""

from plumbing.kube.client import FIELD_MANAGER, Kube, connect
from plumbing.kube.errors import KubeError, KubeUnreachableError
from plumbing.kube.resources import CONFIG_MAPS, CRDS, EVENTS, NAMESPACES, SECRETS, Object, Resource

__all__ = [
    "CONFIG_MAPS",
    "CRDS",
    "EVENTS",
    "FIELD_MANAGER",
    "NAMESPACES",
    "SECRETS",
    "Kube",
    "KubeError",
    "KubeUnreachableError",
    "Object",
    "Resource",
    "connect",
]

"""A small asyncio Kubernetes client that takes and returns plain dicts.

`kubernetes.aio` loads the kubeconfig or the service account, and runs exec credential plugins.
Requests go through aiohttp, because no client library does all that the bridge needs:

- kr8s 0.20.15: a watch cannot ask for metadata only, so Secret data would be downloaded. It has
  no bookmarks and no server-side apply, and it ignores a kubeconfig's `tokenFile`. A watch has
  no deadline, and after a 410 it retries the expired resource version in a tight loop.
- lightkube 1.0.2: no metadata-only requests, bookmarks or delete preconditions. A watch has no
  read timeout, and fails on an event over 1 MiB. Exec plugins that use
  `client.authentication.k8s.io/v1` are rejected.
- kubernetes 37.0.3: its async watch ignores the HTTP status, so the body of a 502 is yielded as
  an event, and an empty one looks like a normal end. It fails on an event over 4 MiB, which a
  valid ConfigMap can produce. Its generated API classes also take several times as long to
  import as its config loader.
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

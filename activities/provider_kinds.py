"""Where the API server serves the provider's kinds.

`cluster_model.api.kinds` has this too, but the worker does not load the custom resources' types.
"""

from plumbing.kube import Resource

_GROUP, _VERSION = "infrastructure.cluster.x-k8s.io", "v1beta1"
API_VERSION = f"{_GROUP}/{_VERSION}"


def resource(kind: str) -> Resource:
    return Resource(_GROUP, _VERSION, f"{kind.lower()}s", kind)

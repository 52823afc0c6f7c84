"""Computes figures from the simulator's log of ARM requests."""

from collections import Counter
from collections.abc import Sequence

from azure_sim.throttle import LIMITS
from benchmarks.results import Bucket
from cluster_model.wire import Json

# Azure keeps these for each resource, so no other tool competes for them.
_NOT_SHARED = ("aks-put-cluster", "aks-put-pool", "aks-get-cluster", "compute-scale-set")


def writes(requests: Sequence[Json]) -> list[Json]:
    """The requests that change something. Fetching a kubeconfig is a POST, but does not."""
    return [
        request
        for request in requests
        if request["method"] not in ("GET", "HEAD") and not request["path"].endswith("Credential")
    ]


def type_of(request: Json) -> str:
    return str(request["path"].split("/")[-2])


def shared_buckets(requests: Sequence[Json], azure_seconds: float) -> dict[str, Bucket]:
    """A subscription's use of each shared rate limit, against its burst plus half its refill."""
    drawn = Counter(name for request in requests for name in request["bucket"])
    return {
        name: Bucket(used=drawn[name], allowed=limit.burst + limit.per_second * azure_seconds / 2)
        for name, limit in LIMITS.items()
        if drawn[name] and name not in _NOT_SHARED
    }

"""What Prometheus sees. The gauges are read from the store at each scrape, so none goes stale."""

from collections import Counter as Tally
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from prometheus_client import Counter
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from cluster_model.contract.conditions import STALLED
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions
from k8s_bridge.kinds import CONTROL_PLANE, POOL, cluster_label, name_of, namespace_of, status_of
from k8s_bridge.runtime.store import Store

PHASES = (
    *("Pending", "Provisioning", "Ready", "Updating", "Upgrading"),
    *("Stopped", "Paused", "Stalled", "Deleting"),
)
SIGNALS = Counter("aksflow_signals", "Signals sent to cluster workflows.", ["signal"])


class FleetCollector(Collector):
    def __init__(self, store: Store, is_ours: Callable[[Json], bool]) -> None:
        self._store = store
        self._is_ours = is_ours

    def collect(self) -> Iterator[GaugeMetricFamily]:
        control_planes = self._ours(CONTROL_PLANE)
        clusters = GaugeMetricFamily("aksflow_clusters", "Clusters by phase.", labels=["phase"])
        # Zeros too, so that a graph drops to 0 and an empty fleet differs from a dead bridge.
        phases = Tally(dict.fromkeys(PHASES, 0))
        phases.update(status_of(obj).get("phase", "Pending") for obj in control_planes)
        for phase, count in phases.items():
            clusters.add_metric([phase], count)
        yield clusters

        now = datetime.now(UTC)
        longest: dict[tuple[str, str], float] = {}
        for obj in (*control_planes, *self._ours(POOL)):
            if conditions.is_true(obj, STALLED):
                since = conditions.stored(obj)[STALLED]["lastTransitionTime"]
                seconds = (now - datetime.fromisoformat(since)).total_seconds()
                cluster = (namespace_of(obj), cluster_label(obj) or name_of(obj))
                longest[cluster] = max(seconds, longest.get(cluster, 0))
        stalled = GaugeMetricFamily(
            "aksflow_cluster_stalled_seconds",
            "How long a cluster, or one of its pools, has needed a person.",
            # Prometheus gives `namespace` to the pod that it scrapes.
            labels=["cluster_namespace", "cluster"],
        )
        for cluster, seconds in longest.items():
            stalled.add_metric(cluster, seconds)
        yield stalled

    def _ours(self, kind: str) -> list[Json]:
        return list(filter(self._is_ours, self._store.all(kind)))

"""Prometheus metrics. Gauges are computed from the store at each scrape, so none goes stale."""

from collections import Counter as Tally
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from prometheus_client import Counter
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from cluster_model.contract.conditions import STALLED
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import cluster_label, name_of, namespace_of, status_of
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions
from k8s_bridge.runtime.store import Store

PHASES = (
    *("Pending", "Provisioning", "Ready", "Updating", "Upgrading"),
    *("Stopped", "Paused", "Stalled", "Deleting"),
)
SIGNALS = Counter("aksflow_signals", "Signals sent to cluster workflows.", ["signal"])


class FleetCollector(Collector):
    def __init__(self, store: Store, matches_filter: Callable[[Json], bool]) -> None:
        self._store = store
        self._matches_filter = matches_filter

    def collect(self) -> Iterator[GaugeMetricFamily]:
        control_planes = self._objects(Role.CONTROL_PLANE)
        clusters = GaugeMetricFamily("aksflow_clusters", "Clusters by phase.", labels=["phase"])
        # Zeros too, so that a graph drops to 0 and an empty fleet differs from a dead bridge.
        phases = Tally(dict.fromkeys(PHASES, 0))
        phases.update(status_of(obj).get("phase", "Pending") for obj in control_planes)
        for phase, count in phases.items():
            clusters.add_metric([phase], count)
        yield clusters

        now = datetime.now(UTC)
        longest: dict[tuple[str, str], float] = {}
        for obj in (*control_planes, *self._objects(Role.POOL)):
            if conditions.is_true(obj, STALLED):
                since = conditions.stored(obj)[STALLED]["lastTransitionTime"]
                seconds = (now - datetime.fromisoformat(since)).total_seconds()
                cluster = (namespace_of(obj), cluster_label(obj) or name_of(obj))
                longest[cluster] = max(seconds, longest.get(cluster, 0))
        stalled = GaugeMetricFamily(
            "aksflow_cluster_stalled_seconds",
            "How long a cluster, or one of its pools, has been Stalled.",
            # Prometheus sets the `namespace` label to that of the scraped pod.
            labels=["cluster_namespace", "cluster"],
        )
        for cluster, seconds in longest.items():
            stalled.add_metric(cluster, seconds)
        yield stalled

    def _objects(self, role: Role) -> list[Json]:
        objects = (obj for kind in registry.kind_names(role) for obj in self._store.all(kind))
        return list(filter(self._matches_filter, objects))

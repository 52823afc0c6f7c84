"""The writes that a report asks for, whichever kind of object it is about."""

from collections.abc import Sequence
from datetime import datetime

from cluster_model.contract.report import Report
from k8s_bridge.cluster import reports as aks
from k8s_bridge.cluster.history import Authors
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.runtime.edits import Edit, Patch
from k8s_bridge.selfmanaged import reports as self_managed
from k8s_bridge.selfmanaged.scope import SelfManagedScope


def outputs(scope: ClusterScope, report: Report) -> list[Patch]:
    if isinstance(scope, SelfManagedScope):
        return self_managed.outputs(scope, report)
    return aks.outputs(scope, report)


def statuses(
    scope: ClusterScope, report: Report, now: datetime, authors: Authors | None = None
) -> list[Patch]:
    if isinstance(scope, SelfManagedScope):
        return self_managed.statuses(scope, report, now, authors)
    return aks.statuses(scope, report, now, authors)


def releases(scope: ClusterScope, report: Report) -> Sequence[Edit]:
    """The writes that release an AKS cluster's pools, or a self-managed pool's machines."""
    if isinstance(scope, SelfManagedScope):
        return self_managed.pool_releases(scope, report)
    return aks.pool_releases(scope, report)

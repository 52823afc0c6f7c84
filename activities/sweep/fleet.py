"""One pass of the sweep. Subscriptions are swept side by side, so that none delays another."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable, Sequence
from contextlib import suppress

from activities import metrics
from activities.arm.connection import Azure
from activities.concurrency import together
from activities.errors import FailureError
from activities.sweep.checks import Checker, ClusterChecks
from activities.sweep.lists import Listed, list_resources
from cluster_model.contract.desired import ClusterKey
from cluster_model.contract.sweeps import Passes, SweepOutcome, Watch
from cluster_model.resources.refs import Kind
from plumbing.kube import Kube

Wake = Callable[[ClusterKey, tuple[str, ...]], Awaitable[None]]
"""Has a cluster's workflow run the steps with these keys."""

# Few enough that no call waits long for a rate limit, and that edits still get the CPU.
_CLUSTERS_AT_ONCE = 4
_SUBSCRIPTIONS_AT_ONCE = 16


async def sweep(
    azure: Azure, kube: Kube, watches: Iterable[Watch], passes: Passes, wake: Wake, seconds: float
) -> SweepOutcome:
    """Makes the checks that are due, and wakes each cluster for which one differs.

    After `seconds` it stops, and wakes the clusters that it has not finished.
    """
    clusters = [ClusterChecks(w.access, passes.due(w.access.key, w.checks)) for w in watches]
    groups: dict[Hashable, list[ClusterChecks]] = defaultdict(list)
    for cluster in clusters:
        groups[cluster.access.credential, cluster.access.preview, _subscription(cluster)].append(
            cluster
        )
    checker, slots = Checker(azure, kube), asyncio.Semaphore(_SUBSCRIPTIONS_AT_ONCE)
    woken: set[ClusterKey] = set()

    async def wake_if_needed(cluster: ClusterChecks) -> None:
        key = cluster.access.key
        if key not in woken and (step_keys := cluster.step_keys()):
            await wake(key, step_keys)
            woken.add(key)
            metrics.SWEEP_WAKES.inc()

    async def sweep_subscription(group: Sequence[ClusterChecks]) -> None:
        async with slots:
            listed, remaining = await _list(azure, group), iter(group)

            async def work() -> None:
                for cluster in remaining:
                    await checker.check(cluster, listed)
                    await wake_if_needed(cluster)

            await together(work() for _ in range(_CLUSTERS_AT_ONCE))

    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await together(map(sweep_subscription, groups.values()))
    for cluster in clusters:
        cluster.fell_back |= bool(cluster.pending)
        await wake_if_needed(cluster)
    fallbacks = sum(cluster.fell_back for cluster in clusters)
    metrics.SWEEP_FALLBACKS.inc(fallbacks)
    return SweepOutcome(clusters=len(clusters), read_one_by_one=fallbacks, woken=len(woken))


def _subscription(cluster: ClusterChecks) -> str:
    """That of the AKS cluster or, for a self-managed object, of the first resource it watches."""
    refs = cluster.listable()
    own = [ref for ref in refs if ref.kind is Kind.CLUSTER] or refs
    return own[0].subscription.lower() if own else ""


async def _list(azure: Azure, group: Sequence[ClusterChecks]) -> Listed:
    if not (subscription := _subscription(group[0])):
        return Listed()
    try:
        arm = azure.arm(group[0].access, subscription)
    except FailureError:
        listed = Listed(failed=True)
    else:
        listed = await list_resources(arm, (ref for each in group for ref in each.listable()))
    metrics.SWEEPS.labels("failed" if listed.failed else "listed").inc()
    return listed

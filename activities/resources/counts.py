"""Reads a pool's node count from the pool itself.

The counts in a list of clusters have been seen to stay wrong for days, and those in a cluster's own
body may too. A read of a pool is under the subscription's rate limit, so it is only for a count
that looks wrong, or is about to be written back.
"""

from collections.abc import Iterable, Mapping
from itertools import islice

from activities.arm.client import ArmClient
from activities.arm.routes import ArmAction
from activities.concurrency import together
from activities.errors import FailureError
from cluster_model.arm.bodies import with_counts
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_MAX_READS = 20
"""For one call of an activity. More might never fit in the rate limit."""


async def own_count(arm: ArmClient, pool: Ref) -> int | None:
    """Returns the count in the pool's own body, or None if the pool has gone."""
    try:
        count: int | None = live.prop((await arm.act(ArmAction.GET, pool)).json, "count")
    except FailureError as error:
        if error.absent:
            return None
        raise
    return count


async def own_counts(arm: ArmClient, cluster: Ref, pools: Iterable[str]) -> dict[str, int]:
    """Returns the `own_count` of these pools by name, or of the first ones if there are many."""
    names = list(islice(pools, _MAX_READS))
    counts = await together(own_count(arm, cluster.child(Kind.POOL, name)) for name in names)
    return {name: count for name, count in zip(names, counts, strict=True) if count is not None}


async def with_current_counts(
    arm: ArmClient, ref: Ref, body: Json, copied: Mapping[str, str]
) -> Json:
    """Returns the body of a write to a cluster or a pool, with its copied counts read again."""
    found = await own_counts(arm, ref.source, copied.values())
    return with_counts(ref, body, {name: found[of] for name, of in copied.items() if of in found})

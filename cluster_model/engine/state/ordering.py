"""Signals may cross: two bridges can run, and each watches every kind at its own pace.

So a signal is merged part by part, and an older view of an object never replaces a newer one.
"""

from typing import TypeVar

from cluster_model.contract.desired import Desired, Part

P = TypeVar("P", bound=Part)


def merge(held: Desired | None, incoming: Desired) -> Desired:
    if held is None:
        return incoming
    pools = {}
    for uid, pool in held.pools.items():
        if uid in incoming.pools:
            pools[uid] = _newer(pool, incoming.pools[uid])
        elif pool.sources and pool.sources[0].resource_version > incoming.pools_as_of:
            pools[uid] = pool  # The sender has not seen it yet.
    if incoming.pools_as_of >= held.pools_as_of:
        pools = incoming.pools | pools
    else:
        # The sender is behind: a pool that only it knows may be gone. Unless it is newer still.
        pools = {
            uid: pool
            for uid, pool in incoming.pools.items()
            if not pool.deleting and not _predates(pool, held)
        } | pools
    return incoming.model_copy(
        update={
            "control_plane": _newer(held.control_plane, incoming.control_plane),
            "pools": pools,
            "pools_as_of": max(held.pools_as_of, incoming.pools_as_of),
        }
    )


def _predates(pool: Part, held: Desired) -> bool:
    """Whether an earlier sender saw this pool's object and left it out.

    Its other sources say nothing: a sender that is behind on pools can be ahead on those.
    """
    return not pool.sources or pool.sources[0].resource_version <= held.pools_as_of


def _newer(held: P, incoming: P) -> P:
    if held.deleting and not incoming.deleting:
        return held
    known = {source.uid: source for source in held.sources}
    pairs = [(known[source.uid], source) for source in incoming.sources if source.uid in known]
    generations = [new.generation - old.generation for old, new in pairs]
    if any(generations):
        return held if min(generations) < 0 else incoming
    # Annotations, labels and Secrets change without a new generation.
    versions = [new.resource_version - old.resource_version for old, new in pairs]
    return held if any(versions) and max(versions) <= 0 else incoming

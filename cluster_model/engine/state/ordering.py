"""Merges signals that may arrive out of order.

Two bridges can run, and each watches every kind at its own pace. So a signal is merged part by
part, and an older view of an object never replaces a newer one.
"""

from typing import TypeVar

from cluster_model.contract.desired import Desired, Part

P = TypeVar("P", bound=Part)


def merge(current: Desired | None, incoming: Desired) -> Desired:
    if current is None:
        return incoming
    pools = {}
    for uid, pool in current.pools.items():
        if uid in incoming.pools:
            pools[uid] = _newer(pool, incoming.pools[uid])
        elif pool.sources and pool.sources[0].resource_version > incoming.pools_as_of:
            pools[uid] = pool  # The sender has not seen it yet.
    if incoming.pools_as_of >= current.pools_as_of:
        pools = incoming.pools | pools
    else:
        # The sender's cache is behind, so a pool that only it lists may have been deleted. Such a
        # pool is kept only if its object is newer than what the other sender had seen.
        pools = {
            uid: pool
            for uid, pool in incoming.pools.items()
            if not pool.deleting and not _predates(pool, current)
        } | pools
    return incoming.model_copy(
        update={
            "primary": _newer(current.primary, incoming.primary),
            "pools": pools,
            "pools_as_of": max(current.pools_as_of, incoming.pools_as_of),
        }
    )


def _predates(pool: Part, current: Desired) -> bool:
    """Whether an earlier sender saw this pool's object and left it out.

    Its other sources are ignored: a sender that is behind on pools can be ahead on those.
    """
    return not pool.sources or pool.sources[0].resource_version <= current.pools_as_of


def _newer(current: P, incoming: P) -> P:
    if current.deleting and not incoming.deleting:
        return current
    sources = {source.uid: source for source in current.sources}
    pairs = [(sources[new.uid], new) for new in incoming.sources if new.uid in sources]
    generations = [new.generation - old.generation for old, new in pairs]
    if any(generations):
        return current if min(generations) < 0 else incoming
    # Annotations, labels and Secrets change without a new generation.
    versions = [new.resource_version - old.resource_version for old, new in pairs]
    return current if any(versions) and max(versions) <= 0 else incoming

"""Drops what the workflow knows of resources that have gone, so that its state does not grow."""

from typing import Any

from cluster_model.facts import Facts

_ARM_ID = "/subscriptions/"
_ONLY_DURING_A_CHANGE = ("health", "drain", "uncordon")


def prune(facts: Facts, *, settled: bool) -> None:
    """Call only while no step is running, since a late result could bring something back."""
    if facts.desired is None or facts.ledger is None or facts.desired.control_plane.deleting:
        return
    declared = [
        *facts.desired.control_plane.resources,
        *(pool.resource for pool in facts.desired.pools.values() if pool.resource),
    ]
    wanted = {
        *(resource.ref.key for resource in declared),
        *facts.ledger.entries,
        *facts.operations,
        *(key for key, body in facts.bodies.items() if body is not None),
    }

    def is_obsolete(lane: str) -> bool:
        _, found, rest = lane.partition(_ARM_ID)
        gone = bool(found) and found + rest not in wanted
        return gone or (settled and lane.startswith(_ONLY_DURING_A_CHANGE))

    tables: tuple[dict[str, Any], ...] = (
        facts.bodies,
        facts.doubted,
        facts.touched,
        facts.read_at,
        facts.answers,
        facts.repeats,
        facts.unsent,
        facts.comparisons,
        # A temporary pool that Azure refuses to create is not wanted, and needs its back-off.
        *([facts.setbacks] if settled else []),
    )
    for known in tables:
        for lane in [lane for lane in known if is_obsolete(lane)]:
            del known[lane]

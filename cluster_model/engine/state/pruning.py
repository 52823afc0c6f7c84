"""Drops what the workflow knows of resources that have gone, so that its state does not grow."""

from typing import Any

from cluster_model.engine.state.cluster_state import EXPORT_PREFIX, ClusterState
from cluster_model.resources.refs import Kind

_ARM_ID = "/subscriptions/"


def prune(state: ClusterState, transient_keys: tuple[str, ...], *, converged: bool) -> None:
    """Drops the obsolete entries.

    Call it only while no step is running, since a late result could bring one back.
    """
    if state.desired is None or state.ledger is None or state.desired.primary.deleting:
        return
    declared = [
        *state.desired.primary.resources,
        *(pool.resource for pool in state.desired.pools.values() if pool.resource),
    ]
    embedded = [
        *(each.resource.ref for each in state.desired.primary.embedded if each.resource),
        *(entry.ref for entry in state.ledger.entries.values() if entry.origin),
    ]
    wanted = {
        *(ref.key for resource in declared for ref in (resource.ref, resource.ref.source)),
        *state.ledger.entries,
        *(
            scale_set.ref.child(Kind.INSTANCE, machine.instance_id).key
            for scale_set in state.desired.primary.of_kind(Kind.SCALE_SET)
            for machine in state.desired.machines
        ),
        *(each.key for ref in embedded for each in (ref, ref.source)),
        *(ref.key for pool in state.desired.pools.values() for ref in pool.networks),
        *state.operations,
        *(key for key, body in state.bodies.items() if body is not None),
    }

    exported = state.ledger.exported

    def is_obsolete(step_key: str) -> bool:
        if step_key.startswith(EXPORT_PREFIX):
            return step_key.removeprefix(EXPORT_PREFIX) not in exported
        _, found, rest = step_key.partition(_ARM_ID)
        gone = bool(found) and found + rest not in wanted
        return gone or (converged and step_key.startswith(transient_keys))

    tables: tuple[dict[str, Any], ...] = (
        state.bodies,
        state.stale,
        state.touched,
        state.read_at,
        state.flagged,
        state.started,
        state.cached_results,
        state.repeats,
        state.unsent,
        state.comparisons,
        # An undeclared resource that Azure refuses to create still needs its backoff.
        *([state.backoffs] if converged else []),
    )
    for table in tables:
        for step_key in [step_key for step_key in table if is_obsolete(step_key)]:
            del table[step_key]

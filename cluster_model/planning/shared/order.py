"""The order among resources: what they depend on, and which writes may not overlap."""

import json
from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter

from cluster_model.contract.calls import Submit
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, done, waiting, waiting_for
from cluster_model.resources import live
from cluster_model.resources.refs import Ref

Dependencies = Mapping[str, Sequence[str]]
"""What each resource depends on, by `Ref.key`."""
REASON = "WaitingForResource"


def dependencies_first(graph: Dependencies) -> list[str]:
    """Returns the graph's keys, each after those that it depends on."""
    return [key for key in TopologicalSorter(graph).static_order() if key in graph]


def dependents(graph: Dependencies, roots: Iterable[str]) -> set[str]:
    """Returns the roots, and all that depends on them, however indirectly."""
    found = set(roots)
    while more := {key for key, needs in graph.items() if found.intersection(needs)} - found:
        found |= more
    return found


def mentions(value: object, key: str) -> bool:
    """Whether a JSON value holds this ID, as a text or as a key."""
    return json.dumps(key) in json.dumps(value, default=str).lower()


def await_dependency(ctx: PlanBuilder, user: Ref, needed: Ref, result: Result | None) -> Blocker:
    """Blocks until `needed` can be used. `result` is its own, if this plan has one."""
    exists = live.has_succeeded(ctx.body(needed)) and not ctx.is_changing(needed)
    if result is None:
        is_met = exists
    else:
        # A stalled resource that exists is usable, as when it is not ours and differs.
        is_met = result.is_done or (exists and result.status > Status.IN_PROGRESS)
    if is_met:
        return None
    return waiting_for(result or done(), REASON, f"The {user} waits for {needed}")


def await_siblings(ctx: PlanBuilder, ref: Ref) -> Blocker:
    """Blocks a write while another runs in the same parent, if that takes one at a time."""
    scope = ref.parent if ref.type.one_at_a_time else ref
    if ref.type.one_at_a_time and (blocker := ctx.await_operation(scope)):
        return blocker
    planned = (step.call.ref for step in ctx.plan.steps if isinstance(step.call, Submit))
    for other in (*ctx.state.being_written(), *planned):
        other_scope = other.parent if other.type.one_at_a_time else other
        if other_scope.key == scope.key and other.key != ref.key:
            return waiting(REASON, f"The {ref} waits for the write to {other}")
    return None

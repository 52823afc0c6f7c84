"""Splits a cluster's changes into the writes that AKS takes one at a time, and checks each."""

from collections.abc import Sequence
from dataclasses import replace

from cluster_model.arm import bodies
from cluster_model.arm.diff import Change
from cluster_model.contract import conditions
from cluster_model.contract.declared import Resource
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, stalled, waiting
from cluster_model.planning.aks.network import provisioning
from cluster_model.planning.aks.preflight import combinations
from cluster_model.planning.aks.preflight.combinations import Settings
from cluster_model.planning.aks.preflight.headroom import Demand, surge
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.resources import live
from cluster_model.resources.paths import from_id
from cluster_model.resources.refs import Kind
from cluster_model.resources.transition_table import rows_for
from cluster_model.resources.transitions import Stage
from cluster_model.wire import Json

_NETWORK = ("properties", "networkProfile")


def in_writes(changes: Sequence[Change]) -> list[list[Change]]:
    """Returns the changes of each write, in order.

    A change with no stage goes in the first write, or in the last if it is a network setting, which
    may depend on a migration.
    """
    stages = sorted({change.transition.stage for change in changes if change.transition.stage})
    if not stages:
        return [list(changes)]
    writes: dict[Stage, list[Change]] = {stage: [] for stage in stages}
    for change in changes:
        unstaged = stages[-1] if change.path[:2] == _NETWORK else stages[0]
        writes[change.transition.stage or unstaged].append(change)
    return list(writes.values())


def next_write(
    ctx: PlanBuilder, cluster: Resource, changes: Sequence[Change]
) -> list[Change] | Result:
    """Returns the changes to write now, or why AKS would refuse this write or a later one."""
    writes = in_writes(changes)
    held = [change for change in writes[0] if change.one_way and change.transition.stage]
    if held and live.has_failed(ctx.body(cluster.ref)) and _is_migrating(ctx, cluster, changes):
        ctx.emit("MigrationWaits", f"The change {held[0]} waits until the {cluster.ref} recovers")
        return [change for change in writes[0] if change.path[:2] != _NETWORK]
    return _check(ctx, cluster, writes) or writes[0]


def _is_migrating(ctx: PlanBuilder, cluster: Resource, changes: Sequence[Change]) -> bool:
    """Whether Azure shows an earlier migration's setting, and has not yet succeeded with it."""
    pending = set(map(from_id, ctx.entry(cluster.ref).pending_fields))
    shown = pending - {change.path for change in changes}
    return any(row.stage for path in shown for row in rows_for(Kind.CLUSTER, path))


def _check(ctx: PlanBuilder, cluster: Resource, writes: list[list[Change]]) -> Blocker:
    if any(change.transition.stage for write in writes for change in write):
        subnets = (ctx.plan.subjects.get(key) for key in provisioning.subnets(ctx))
        for part in (conditions.VNET, conditions.SUBNETS, *filter(None, subnets)):
            if ctx.plan.parts[part].status is Status.IN_PROGRESS:
                return waiting("WaitingForNetwork", f"The {cluster.ref} waits for its network")
    before = Settings.in_azure(ctx, cluster.ref, provisioning.subnets(ctx))
    vnet = next(map(ctx.body, provisioning.checked_networks(ctx)), None)
    for changes in writes:
        request = bodies.for_update(cluster, before.cluster, changes)
        pools = live.prop(before.cluster, "agentPoolProfiles")
        after = replace(before, cluster=bodies.with_properties(request, agentPoolProfiles=pools))
        if blocker := (
            _check_needs(changes, before.cluster, after.cluster)
            or combinations.check_pod_range(before.cluster, after.cluster, vnet)
            or combinations.check(after, before)
        ):
            return blocker
        before = after
    if not any(change.rolls_nodes for change in writes[0]):
        return None
    # AKS reimages every pool at once, so all the surge nodes have to fit together.
    preflight = Preflight(ctx, cluster, before.cluster, dict(before.subnets))
    demands = (Demand(name, pool, surge(pool)) for name, pool in before.pools.items())
    return next(filter(None, map(preflight.admit, demands)), None)


def _check_needs(changes: Sequence[Change], before: Json, after: Json) -> Blocker:
    for change in changes:
        for need in change.transition.unmet(before, after):
            message = f"AKS cannot make the change {change} yet: {need.fix}."
            return stalled("PrerequisiteMissing", message)
    return None

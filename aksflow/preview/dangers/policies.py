"""Edits after which a change policy holds fewer steps, or holds them for less long."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from aksflow.preview.dangers.aks import property_at
from aksflow.preview.gating import Placement
from aksflow.preview.objects import owners
from aksflow.terminal import listed
from cluster_model.api.change_policy import Stage, Window, duration
from cluster_model.contract.step_class import StepClass
from cluster_model.rollout import windows
from cluster_model.rollout.policy import Policy, slots
from cluster_model.wire import Json

_CHANNELS = {
    "upgradeChannel": ("patch", "stable", "rapid", "node-image"),
    "nodeOSUpgradeChannel": ("nodeimage", "securitypatch"),
}
"""The values with which Azure upgrades a cluster or reimages its nodes."""
_FLEET_SIZES = (1, 10, 100, 1000)
"""A number and a percentage can be compared only for a size of the stage."""


@dataclass(frozen=True)
class PlacedCluster:
    """A cluster with its place in the change policies."""

    placement: Placement
    body: Json
    """The managed cluster's ARM body, as the objects declare it."""


def weakens_a_policy(before: Json, after: Json) -> Iterator[str]:
    ways = list(_how_policy_is_weaker(Policy.of(before), Policy.of(after)))
    if owners.is_kept(before) and not owners.is_kept(after):
        ways.append(f"{owners.owner_of(before)} may prune it")
    if ways:
        yield f"may hold less: {'; '.join(ways)}"


def leaves_a_policy(before: PlacedCluster, after: PlacedCluster) -> Iterator[str]:
    """Finds moves that a changed label causes. An edited policy has a row of its own."""
    old_labels, new_labels = before.placement.labels, after.placement.labels
    for policy in after.placement.policies:
        old, new = policy.stage_of(old_labels), policy.stage_of(new_labels)
        if old and not new:
            yield f"leaves ChangePolicy {policy.name}, because a label changes"
        elif old and new and old != new:
            is_earlier = policy.spec.stages.index(new) < policy.spec.stages.index(old)
            if ways := ["goes earlier"] * is_earlier + list(_how_stage_is_weaker(old, new)):
                move = f"from stage {old.name} of ChangePolicy {policy.name} to {new.name}"
                yield f"moves {move}, which {'; '.join(ways)}"


def _ungated_upgrades(cluster: PlacedCluster) -> set[tuple[str, str]]:
    """Each policy that gates upgrades, with each channel that goes around it."""
    values = {name: property_at(cluster.body, f"autoUpgradeProfile.{name}") for name in _CHANNELS}
    return {
        (policy.name, f"{name} {value}")
        for policy, _ in cluster.placement.stages
        if policy.classes & {StepClass.UPGRADE, StepClass.ROLL_NODES}
        for name, value in values.items()
        if str(value).lower() in _CHANNELS[name]
    }


def bypasses_a_policy(before: PlacedCluster, after: PlacedCluster) -> Iterator[str]:
    for policy, channel in sorted(_ungated_upgrades(after) - _ungated_upgrades(before)):
        yield f"has {channel}, so Azure rolls its nodes without waiting for ChangePolicy {policy}"


def _how_policy_is_weaker(before: Policy, after: Policy) -> Iterator[str]:
    if dropped := sorted(before.classes - after.classes):
        yield f"it no longer gates {listed(dropped)}"
    if after.settle < before.settle:
        yield f"settle drops from {before.spec.settle} to {after.spec.settle}"
    if skipped := sorted(after.skipped - before.skipped):
        yield f"it goes on without {listed(skipped)}"
    if before.error:
        return  # Its stages may be unknown.
    old, new = ([stage.name for stage in policy.spec.stages] for policy in (before, after))
    if [name for name in old if name in new] != [name for name in new if name in old]:
        yield f"its stages go in another order ({listed(new)})"
    for index, name in enumerate(new):
        if name not in old and (later := [each for each in new[index:] if each in old]):
            yield f"the new stage {name} takes the clusters that it selects from {listed(later)}"
    for stage in before.spec.stages:
        if (edited := after.stage_named(stage.name)) is None:
            yield f"stage {stage.name} is removed"
            continue
        if (stage.selector, stage.namespaceSelector) != (edited.selector, edited.namespaceSelector):
            yield f"stage {stage.name} selects other clusters"
        yield from (f"stage {stage.name} {how}" for how in _how_stage_is_weaker(stage, edited))


def _how_stage_is_weaker(before: Stage, after: Stage) -> Iterator[str]:
    if before.approval == "Required" and after.approval != "Required":
        yield "needs no approval"
    if before.windows and not after.windows:
        yield "has no windows"
    elif before.windows and after.windows and _opens_more(before.windows, after.windows):
        yield "is open at other times"
    if duration(after.soak) < duration(before.soak):
        yield f"soaks for {after.soak} instead of {before.soak}"
    if any(slots(after, size) > slots(before, size) for size in _FLEET_SIZES):
        yield f"changes {after.maxConcurrent} at a time instead of {before.maxConcurrent}"


def _opens_more(before: Sequence[Window], after: Sequence[Window]) -> bool:
    """Whether, in the coming week, `after` is ever open while `before` is closed."""
    start = datetime.now(UTC)
    time: datetime | None = start
    while time and time < start + timedelta(weeks=1):
        if windows.is_open(after, time) and not windows.is_open(before, time):
            return True
        time = windows.next_change([*before, *after], time)
    return False

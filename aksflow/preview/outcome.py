"""The output of `aksflow plan`: the steps, their effect on nodes, and their typical duration."""

from dataclasses import dataclass, field, replace
from typing import Any

from aksflow.manifests.reader import ManifestError
from cluster_model import names
from cluster_model.arm import diff
from cluster_model.contract import calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.step_class import StepClass
from cluster_model.engine.steps import Action, Step
from cluster_model.planning.aks.cluster import upgrades
from cluster_model.planning.aks.versions import Version
from cluster_model.resources import field_rules, live, paths
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.types import TYPES
from cluster_model.wire import Json

# Medians recorded on small clusters without workloads. See docs/reference/plan.md.
_POOL_ROLL_SECONDS = 434
_UPGRADE_WITH_POOLS_SECONDS = 868
_RESUMED = {StepClass.CREATE: Action.CREATE, StepClass.UPGRADE: Action.UPGRADE}
"""The operation that a write to a failed resource resumes, by the write's class."""
_VERSION_FIELDS = {Kind.CLUSTER: "kubernetesVersion", Kind.POOL: "orchestratorVersion"}
_METHODS = {Verb.PUT: "PUT", Verb.TAG: "PATCH", Verb.PATCH: "PATCH", Verb.DELETE: "DELETE"}


@dataclass(frozen=True)
class FieldChange:
    field: str
    before: Any
    after: Any
    drift: bool = False
    effect: str = ""
    """A value of `Effect`. Empty for a field of a new resource."""
    one_way: bool = False
    """True if Azure would refuse to change it back."""
    note: str = ""


@dataclass(frozen=True)
class Planned:
    action: str
    summary: str
    resource: str
    starts_after_seconds: float
    typical_seconds: float | None = None
    method: str = ""
    """The HTTP method of the ARM write. Empty for any other step."""
    nodes: str = ""
    """The effect on existing nodes: "rolls", "replaces", "removes", or empty for none."""
    changes: tuple[FieldChange, ...] = ()
    held_by: tuple[str, ...] = ()
    """What it waits for: Paused, PoolPaused, Stopped or ChangePolicy."""
    class_: str = ""
    """A value of `StepClass`."""
    policies: tuple[str, ...] = ()
    """The change policies that must admit it. Empty if it only follows such a step."""
    node_count: int = 0
    """How many nodes `nodes` concerns. Zero if that is not known."""
    times: int = 1
    """Above 1 for a step that each of several new machines takes."""


@dataclass(frozen=True)
class Finding:
    reason: str
    message: str
    blocks: bool = False
    warning: bool = False
    """True for a dangerous edit."""


@dataclass(frozen=True)
class Wait:
    reason: str
    """A value of `HoldReason`."""
    message: str


@dataclass(frozen=True)
class SelectingPolicy:
    """A change policy that selects the cluster."""

    name: str
    stage: str
    gate: tuple[str, ...]
    waits_for: tuple[Wait, ...]


@dataclass
class Preview:
    namespace: str
    name: str
    steps: list[Planned] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """The existing resources that a deletion removes. `kept` lists those that it leaves."""
    kept: list[str] = field(default_factory=list)
    typical_seconds: float = 0
    policies: list[SelectingPolicy] = field(default_factory=list)

    @property
    def each_step(self) -> list[Planned]:
        """The steps, each as many times as it is taken."""
        return [step for step in self.steps for _ in range(step.times)]

    @property
    def is_blocked(self) -> bool:
        return any(finding.blocks for finding in self.findings)


@dataclass
class Report:
    """The whole plan."""

    previews: list[Preview] = field(default_factory=list)
    errors: list[ManifestError] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """The findings that are about no planned cluster."""


def of_write(
    step: Step,
    call: calls.Submit,
    at: float,
    *,
    rotating: bool,
    step_class: StepClass | None = None,
) -> Planned:
    assert step.action is not None
    nodes = _effect_on_nodes(step, call, rotating, step_class)
    timed_as = step.action
    if step_class and step.action in (Action.RECOVER, Action.UPDATE):
        timed_as = _RESUMED.get(step_class, step.action)
    seconds = _typical_seconds(call.ref.kind, timed_as, rolls=nodes == "rolls")
    changes = list(map(_of_change, step.changes))
    if step.action is Action.CREATE and not rotating:
        changes = _new_fields(call.body or {})
    method = _METHODS.get(call.verb, "POST")
    return Planned(
        step.action.order, step.summary, call.ref.id, at, seconds, method, nodes, tuple(changes)
    )


def _of_change(change: diff.Change) -> FieldChange:
    row = change.transition
    return FieldChange(
        change.field, change.have, change.want, change.drift, row.effect, change.one_way, row.note
    )


def with_resumed_upgrade(planned: Planned, ref: Ref, body: Json | None, status: Json) -> Planned:
    """Names the upgrade that a write to a failed cluster or pool resumes, if there is one.

    Azure shows an upgrade's target from its start. The object's `status` has the last version that
    succeeded.
    """
    field = _VERSION_FIELDS.get(ref.kind)
    before, target = Version.parse(status.get("version")), upgrades.running(body)
    if not (field and live.has_failed(body) and before and target) or before.reaches(target):
        return planned
    if any(change.field == field for change in planned.changes):
        return planned
    summary = f"{planned.summary}, and resume its upgrade to {target}"
    if planned.action == Action.RECOVER.order:
        summary = f"Resume the upgrade of {ref} to {target}"
    change = FieldChange(field, str(before), str(target))
    return replace(planned, summary=summary, changes=(*planned.changes, change))


def seconds_of_running(ref: Ref, body: Json | None) -> float | None:
    """Returns the typical total duration of the operation that is running on the resource."""
    action = next((one for one in Action if one.reason == live.state(body)), None)
    rolls = action is Action.UPGRADE and ref.kind is Kind.POOL
    return _typical_seconds(ref.kind, action, rolls=rolls)


def _typical_seconds(kind: Kind, action: Action | None, *, rolls: bool) -> float | None:
    if action is Action.ROTATE_CERTIFICATES:
        return None  # None has been recorded.
    if rolls:
        return _POOL_ROLL_SECONDS if kind is Kind.POOL else _UPGRADE_WITH_POOLS_SECONDS
    usual = TYPES[kind].typical_seconds
    return usual.get(action.order if action else "", usual.get(""))


def _effect_on_nodes(
    step: Step, call: calls.Submit, rotating: bool, step_class: StepClass | None
) -> str:
    kind = call.ref.kind
    if kind not in (Kind.CLUSTER, Kind.POOL):
        return ""
    if step.action is Action.ROTATE_CERTIFICATES:
        return "replaces"
    if step.action in (Action.DELETE, Action.STOP):
        return "replaces" if rotating else "removes"
    if step.action is Action.CREATE:
        return ""
    moves_pools = kind is Kind.POOL or live.pools_of(call.body)
    if step.action is Action.UPGRADE and moves_pools:
        return "rolls"
    # An upgrade of the control plane has its own class, even if the same write reimages nodes.
    if step_class is StepClass.ROLL_NODES or any(c.rolls_nodes for c in step.changes):
        return "rolls"
    shrinks = any(c.path == field_rules.COUNT and c.want < (c.have or 0) for c in step.changes)
    return "removes" if shrinks else ""


def _new_fields(body: Json) -> list[FieldChange]:
    """Returns the fields of a new resource, except ownership tags, which no manifest declares."""
    for name, children in (("agentPoolProfiles", live.pools_of), ("subnets", live.subnets_of)):
        listed = {child: own.get("properties") for child, own in children(body).items()}
        body = diff.put(body, ("properties", name), listed or None)
    return [
        FieldChange(paths.show(path), None, value)
        for path, value in diff.leaves(body)
        if not (names.is_reserved_tag(path[-1]) or path[-1].startswith(names.CAPZ_TAG_PREFIX))
    ]

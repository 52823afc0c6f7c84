"""A plan as a person reads it: steps, what each does to nodes, and how long it tends to take."""

from dataclasses import dataclass, field
from typing import Any

from cluster_model import calls, diff, live, names, paths, traits
from cluster_model.calls import Verb
from cluster_model.refs import Kind
from cluster_model.steps import Action, Step
from cluster_model.wire import Json

# Medians recorded on small clusters without workloads. docs/cli.md says which are estimates.
_ROLL_OF_A_POOL = 434
_UPGRADE_WITH_POOLS = 868
_TYPICAL_SECONDS = {
    Kind.GROUP: {Action.DELETE: 46, None: 1},
    Kind.VNET: {Action.DELETE: 11, None: 3},
    Kind.SUBNET: {Action.DELETE: 11, None: 3},
    Kind.CLUSTER: {
        Action.CREATE: 308,
        Action.UPGRADE: _UPGRADE_WITH_POOLS - _ROLL_OF_A_POOL,
        Action.DELETE: 280,
        Action.STOP: 105,
        Action.START: 258,
        None: 110,
    },
    Kind.POOL: {Action.CREATE: 219, Action.SCALE: 93, Action.DELETE: 50, None: 9},
}
_REIMAGE = paths.Paths(
    "osSKU", "networkProfile.networkPluginMode", "identityProfile", under="properties"
)
_METHODS = {Verb.PUT: "PUT", Verb.TAG: "PATCH", Verb.DELETE: "DELETE"}


@dataclass(frozen=True)
class FieldChange:
    field: str
    before: Any
    after: Any
    drift: bool = False


@dataclass(frozen=True)
class Planned:
    action: str
    summary: str
    resource: str
    starts_after_seconds: float
    typical_seconds: float | None = None
    method: str = ""
    """Of the ARM write. Empty for a step that is none."""
    nodes: str = ""
    """rolls, replaces or removes."""
    changes: tuple[FieldChange, ...] = ()


@dataclass(frozen=True)
class Finding:
    reason: str
    message: str
    blocks: bool = False


@dataclass
class Preview:
    namespace: str
    name: str
    steps: list[Planned] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    """This and the next are what a deletion does with each resource that exists."""
    kept: list[str] = field(default_factory=list)
    typical_seconds: float = 0

    @property
    def is_blocked(self) -> bool:
        return any(finding.blocks for finding in self.findings)


def of_write(step: Step, call: calls.Submit, at: float, *, rotating: bool) -> Planned:
    assert step.action is not None
    nodes = _effect_on_nodes(step, call, rotating)
    usual = _TYPICAL_SECONDS.get(call.ref.kind, {})
    seconds = usual.get(step.action, usual.get(None))
    if nodes == "rolls":
        seconds = _ROLL_OF_A_POOL if call.ref.kind is Kind.POOL else _UPGRADE_WITH_POOLS
    changes = [FieldChange(c.field, c.have, c.want, c.drift) for c in step.changes]
    if step.action is Action.CREATE and not rotating:
        changes = _new_fields(call.body or {})
    method = _METHODS.get(call.verb, "POST")
    return Planned(
        step.action.order, step.summary, call.ref.id, at, seconds, method, nodes, tuple(changes)
    )


def _effect_on_nodes(step: Step, call: calls.Submit, rotating: bool) -> str:
    kind = call.ref.kind
    if kind not in (Kind.CLUSTER, Kind.POOL):
        return ""
    if step.action in (Action.DELETE, Action.STOP):
        return "replaces" if rotating else "removes"
    if step.action is Action.CREATE:
        return ""
    moves_pools = kind is Kind.POOL or live.pools_of(call.body)
    if step.action is Action.UPGRADE and moves_pools:
        return "rolls"
    if any(_REIMAGE.covers(change.path) for change in step.changes):
        return "rolls"
    shrinks = any(c.path == traits.COUNT and c.want < (c.have or 0) for c in step.changes)
    return "removes" if shrinks else ""


def _new_fields(body: Json) -> list[FieldChange]:
    """Without the tags that say who owns it, which no manifest declares."""
    for name, children in (("agentPoolProfiles", live.pools_of), ("subnets", live.subnets_of)):
        listed = {child: own.get("properties") for child, own in children(body).items()}
        body = diff.put(body, ("properties", name), listed or None)
    return [
        FieldChange(paths.show(path), None, value)
        for path, value in diff.leaves(body)
        if not (names.is_reserved_tag(path[-1]) or path[-1].startswith(names.CAPZ_TAG_PREFIX))
    ]

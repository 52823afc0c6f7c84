"""The causes in a planned step's `heldBy`: a pause, a stopped cluster, or a change policy.

A plan first shows the steps that would run immediately. It then removes one cause at a time, and
shows the additional steps as held by it.
"""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from aksflow.clusters.requests import unpause_command
from aksflow.inventory import Key, cluster_name, key_of, pausable, pausable_parts
from aksflow.preview.outcome import Finding
from cluster_model.contract import conditions
from cluster_model.contract.desired import Desired
from cluster_model.contract.self_managed import MACHINE
from cluster_model.engine.results import Status
from cluster_model.engine.steps import Plan
from cluster_model.frontends import registry
from cluster_model.frontends.metadata import is_paused, namespace_of, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.names import PAUSED_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json

PAUSED = "Paused"
POOL_PAUSED = "PoolPaused"
STOPPED = "Stopped"
POLICY = "ChangePolicy"
LABELS = {
    PAUSED: "cluster paused",
    POOL_PAUSED: "pool paused",
    STOPPED: "stopped",
    POLICY: "after a gated step",
}

_AS_IF_STARTED = "Held steps are planned as if it were started."


@dataclass(frozen=True)
class Lifted:
    hold: str
    desired: Desired
    """The desired state without that cause."""
    findings: tuple[Finding, ...] = ()


def lift_next(desired: Desired, plan: Plan) -> Lifted | None:
    """The next cause to remove, given a plan with no step left to run. None if there is none."""
    spec = desired.primary
    if spec.paused:
        return Lifted(PAUSED, _with_control_plane(desired, paused=False))
    if not spec.self_managed and (findings := _stop_findings(desired, plan)):
        started = _with_control_plane(desired, power=spec.power and "Running")
        return Lifted(STOPPED, started, findings)
    held = {step.id for step in plan.change.steps if step.held} if plan.change else set()
    if (gate := desired.gate) and not held.issubset(gate.admitted):
        gate = gate.model_copy(update={"admitted": (*gate.admitted, *sorted(held))})
        return Lifted(POLICY, desired.model_copy(update={"gate": gate}))
    if any(pool.paused for pool in desired.pools.values()):
        pools = {uid: p.model_copy(update={"paused": False}) for uid, p in desired.pools.items()}
        return Lifted(POOL_PAUSED, desired.model_copy(update={"pools": pools}))
    return None


def pause_findings(
    objects: ClusterObjects, files: Mapping[Key, Json], flags: Sequence[str]
) -> list[Finding]:
    """A note for each paused object, with the way to resume it."""
    namespace, findings = namespace_of(objects.control_plane), []
    for obj in pausable(objects):
        if _pause_fields(obj):
            command = shlex.join(
                ["aksflow", "resume", cluster_name(objects), "-n", namespace, *flags]
            )
            advice = _how_to_resume(files.get(key_of(obj)), command)
            findings.append(Finding(PAUSED, f"{title(obj)} is paused, so all steps wait. {advice}"))
    for obj in filter(is_paused, pausable_parts(objects)):
        advice = _how_to_resume(files.get(key_of(obj)), unpause_command(obj, *flags))
        part = "machine" if obj["kind"] == MACHINE else "pool"
        message = f"{title(obj)} is paused, so the steps of its {part} wait. {advice}"
        findings.append(Finding(PAUSED, message))
    return findings


def _how_to_resume(declared: Json | None, command: str) -> str:
    # The next apply would undo the command.
    if declared and (field := _pause_fields(declared)):
        return f"To resume, remove {field} from its file."
    return f"To resume, run `{command}`."


def _pause_fields(obj: Json) -> str:
    """The fields that pause the object. Empty if none does."""
    fields = {
        "spec.paused": dig(obj, "spec", "paused") is True,
        f"the annotation {PAUSED_ANNOTATION}": is_paused(obj),
    }
    return " and ".join(field for field, is_set in fields.items() if is_set)


def _stop_findings(desired: Desired, plan: Plan) -> tuple[Finding, ...]:
    """A note for each stopped cluster or pool that a step waits for."""
    if plan.overall:
        # The cluster has not been adopted yet, so its spec cannot start it.
        held = [plan.overall] if plan.overall.reason == STOPPED else []
    elif plan.parts[conditions.MANAGED_CLUSTER].reason == STOPPED:
        reasons = {v.reason for v in (*plan.parts.values(), *plan.pools.values()) if not v.is_done}
        # Extensions and maintenance windows report WaitingForControlPlane.
        waits = STOPPED in reasons or "WaitingForControlPlane" in reasons or bool(plan.operations)
        return (Finding(STOPPED, _how_to_start(desired)),) if waits else ()
    else:
        held = [
            v for v in plan.pools.values() if v.status is Status.SUSPENDED and v.reason == STOPPED
        ]
    return tuple(Finding(STOPPED, f"{v.message.rstrip('.')}. {_AS_IF_STARTED}") for v in held)


def _how_to_start(desired: Desired) -> str:
    spec = desired.primary
    kind = spec.fields.control_plane_kind
    field = f"set {registry.for_kind(kind).power_setting} of {kind} {desired.key.name} to Running"
    # A cluster that is declared Stopped would be stopped again after a start in Azure.
    ways = {STOPPED: field, "Running": "start it in Azure", None: f"{field}, or start it in Azure"}
    return (
        f"Cluster {spec.cluster_name} is stopped, so changes wait. {_AS_IF_STARTED} "
        f"To let them run, {ways[spec.power]}."
    )


def _with_control_plane(desired: Desired, **fields: object) -> Desired:
    control_plane = desired.primary.model_copy(update=fields)
    return desired.model_copy(update={"primary": control_plane})

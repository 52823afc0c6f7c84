"""The status of a ChangePolicy."""

from datetime import datetime

from cluster_model.contract.conditions import READY
from cluster_model.contract.gates import HoldReason
from cluster_model.contract.kstatus import from_ready
from cluster_model.contract.report import Condition
from cluster_model.contract.rollouts import Phase, Position
from cluster_model.rollout.policy import Policy
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch

_MESSAGES = {
    Phase.IDLE: "No gated change is pending",
    Phase.SETTLING: "Waiting for the change to settle",
    Phase.ROLLING_OUT: "Rolling out to stage {stage}",
    Phase.SOAKING: "Stage {stage} is soaking",
}


def records(obj: Json, policy: Policy) -> list[Patch]:
    fields = {
        name: [r.model_dump(mode="json", exclude_none=True) for _, r in sorted(each.items())]
        or None
        for name, each in (("admissions", policy.admissions), ("rejections", policy.rejections))
    }
    return edits.set_status(obj, fields)


def summary(
    obj: Json, policy: Policy, position: Position, workflow_id: str, now: datetime
) -> list[Patch]:
    fields = {
        "phase": "Halted" if position.halted_by else position.phase.value,
        "stage": position.stage or None,
        **conditions.status_fields(obj, _conditions(policy, position), now),
    }
    return edits.set_status(
        obj, fields | ({"workflowID": workflow_id} if position.is_active else {})
    )


def _conditions(policy: Policy, position: Position) -> list[Condition]:
    if policy.error:
        return conditions.stalled("InvalidSpec", f"Nothing is admitted. {policy.error}")
    if position.halted_by:
        message = f"The change failed in {', '.join(position.halted_by)}"
        return conditions.stalled(HoldReason.HALTED, message)
    message = _MESSAGES[position.phase].format(stage=position.stage)
    return from_ready(conditions.true(READY, position.phase, message))

"""aksflow's own settings of an AzureASOManagedControlPlane, which are annotations."""

import json

from cluster_model import names
from cluster_model.api import Violation, power_schedule
from cluster_model.api.power_schedule import PowerSchedule
from cluster_model.frontends import annotations
from cluster_model.frontends.entries import exports
from cluster_model.frontends.metadata import annotation
from cluster_model.wire import Json

_CHECKED = (
    names.ADOPT_ANNOTATION,
    names.DELETION_POLICY_ANNOTATION,
    names.DELETION_PROTECTION_ANNOTATION,
    names.DRIFT_POLICY_ANNOTATION,
    names.POWER_STATE_ANNOTATION,
    names.DRIFT_CHECK_ANNOTATION,
)
_SCHEDULE_EXAMPLE = (
    '{"running": [{"days": ["Monday"], "start": "07:00", "duration": "12h", "timeZone": "UTC"}]}'
)


def violations(obj: Json) -> list[Violation]:
    found = [*annotations.violations(obj, _CHECKED), *exports.of_control_plane(obj)[1]]
    if annotation(obj, names.POWER_SCHEDULE_ANNOTATION) and power_schedule_of(obj) is None:
        field = annotations.field(names.POWER_SCHEDULE_ANNOTATION)
        found.append(Violation(field, f"must be a schedule in JSON, such as {_SCHEDULE_EXAMPLE}"))
    return found


def misplaced(infrastructure: Json | None, obj: Json) -> list[Violation]:
    """The infrastructure object's deletion settings, unless the control plane has them too."""
    message = "is not read on this object; move it to the control plane"
    on_control_plane = annotations.preventing_deletion(obj)
    return [
        Violation(annotations.field(name), message)
        for name in annotations.preventing_deletion(infrastructure)
        if name not in on_control_plane
    ]


def corrects_drift(obj: Json) -> bool:
    return annotation(obj, names.DRIFT_POLICY_ANNOTATION) in ("", "Correct")


def power_state_of(obj: Json) -> str | None:
    state = annotation(obj, names.POWER_STATE_ANNOTATION)
    return state if state in annotations.CHOICES[names.POWER_STATE_ANNOTATION] else None


def power_schedule_of(obj: Json) -> PowerSchedule | None:
    try:
        return power_schedule.parse(json.loads(annotation(obj, names.POWER_SCHEDULE_ANNOTATION)))
    except (ValueError, RecursionError):
        return None

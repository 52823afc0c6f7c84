"""Ready, Reconciling and Stalled: the conditions that kstatus reads, for workflow and bridge."""

from datetime import timedelta

from cluster_model.contract.conditions import RECONCILING, STALLED
from cluster_model.contract.report import Condition

GRACE = timedelta(seconds=10)
"""How long an object may be missing, as while a manifest is applied, before that is a stall."""


def from_ready(
    ready: Condition, *, reconciling: bool = False, stalled: bool = False
) -> list[Condition]:
    """All three conditions. They share Ready's reason, and one that is true has its message too."""
    return [ready, _flag(RECONCILING, reconciling, ready), _flag(STALLED, stalled, ready)]


def _flag(type: str, is_true: bool, ready: Condition) -> Condition:
    if is_true:
        return Condition(type=type, status="True", reason=ready.reason, message=ready.message)
    return Condition(type=type, status="False", reason=ready.reason)

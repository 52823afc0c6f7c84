"""The last known state of a condition that is Unknown because Azure cannot be read.

It is kept at the start of the condition's message, where `kubectl describe` shows it too.
"""

import re
from typing import NamedTuple

from cluster_model.contract.conditions import CONTROL_PLANE_PARTS
from cluster_model.contract.report import Condition
from cluster_model.wire import Json

_PREFIX = re.compile(r"Last known to be (True|False) \((\S*)\)\. ")


class LastKnown(NamedTuple):
    status: str
    reason: str


def state_of(stored: Json) -> LastKnown | None:
    """The last True or False state of a condition in status. None if it never had one."""
    if stored.get("status") in ("True", "False"):
        return LastKnown(stored["status"], stored.get("reason") or "")
    found = _PREFIX.match(stored.get("message") or "")
    return LastKnown(found[1], found[2]) if found else None


def carried_over(condition: Condition, stored: Json) -> Condition:
    """The condition to write over `stored`. An Unknown resource keeps its last known state."""
    if condition.status != "Unknown" or condition.type not in CONTROL_PLANE_PARTS:
        return condition
    if (last := state_of(stored)) is None:
        return condition
    message = f"Last known to be {last.status} ({last.reason}). {condition.message}"
    return condition.model_copy(update={"message": message})

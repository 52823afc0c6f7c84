"""Evaluates a power schedule into the desired state, so that a workflow needs no clock for it."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from cluster_model.contract.desired import Desired
from cluster_model.frontends import registry
from cluster_model.rollout import windows
from cluster_model.wire import Json

_HORIZON = timedelta(days=8)
"""Windows repeat every week, so a state that lasts longer than that has no end."""


@dataclass(frozen=True)
class Scheduled:
    """What a schedule asks for at one moment."""

    power: Literal["Running", "Stopped"]
    until: datetime | None
    """None if the windows leave no gap."""
    check_at: datetime
    """When to evaluate it again: the next time at which any window opens or closes."""

    def __str__(self) -> str:
        return self.power + (f" until {self.until:%FT%TZ}" if self.until else " at all times")


def scheduled(control_plane: Json, now: datetime) -> Scheduled | None:
    """Returns what the schedule asks for now. None if the control plane has no valid one."""
    schedule = registry.frontend_of(control_plane).power_schedule_of(control_plane)
    if schedule is None:
        return None
    running = schedule.running
    is_running = windows.is_open(running, now)
    edge = check_at = windows.next_change(running, now)
    assert check_at is not None
    while edge and windows.is_open(running, edge) == is_running:
        edge = windows.next_change(running, edge) if edge < now + _HORIZON else None
    return Scheduled("Running" if is_running else "Stopped", edge, check_at)


def with_schedule(desired: Desired, by: Scheduled | None) -> Desired:
    """Returns the desired state with the scheduled power state, unless the spec declares one."""
    spec = desired.primary
    if by is None or spec.power is not None:
        return desired
    update = {"power": by.power, "power_until": by.until}
    return desired.model_copy(update={"primary": spec.model_copy(update=update)})

# ruff: noqa: N815
"""ChangePolicy: when the clusters of a fleet may take which steps."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cluster_model.api.attachments import Weekday
from cluster_model.api.markers import NOT_EMPTY, AtLeast, Block, Matches, Rule, max_length
from cluster_model.api.status import Status, StatusBlock, Time
from cluster_model.api.values import Labels, Short

StepClassName = Literal["Create", "Update", "Upgrade", "RollNodes", "ScaleDown", "Stop", "Delete"]
DEFAULT_GATE: list[StepClassName] = ["Upgrade", "RollNodes", "Delete"]

_UNITS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
_AMOUNT = r"([0-9]{1,5}(?:\.[0-9]{1,3})?)(h|ms|m|s)"
Duration = Annotated[
    str,
    max_length(24),
    NOT_EMPTY,
    Matches(f"({_AMOUNT})+", "a duration in h, m and s, such as 0s, 90m or 1h30m"),
]


def duration(text: str) -> timedelta:
    amounts = re.findall(_AMOUNT, text)
    return timedelta(seconds=sum(float(number) * _UNITS[unit] for number, unit in amounts))


@dataclass(frozen=True)
class _KnownTimeZone(Rule):
    """The offline CEL library has no time zones, so Python's are used there."""

    def error_for(self, value: Any) -> str | None:
        try:
            ZoneInfo(value)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            return self.message
        # Python also opens files that name no zone, such as localtime.
        return None if value[0].isupper() else self.message


_TIME_ZONE = _KnownTimeZone(
    "self.matches('^[A-Z]') && self != 'Local'"
    " && timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0",
    "must be a name from the IANA time zone database, such as Europe/Berlin or UTC",
)
_COUNT_OR_PERCENTAGE = Matches(
    r"[1-9][0-9]{0,3}|(100|[1-9][0-9]?)%", "a number, or a percentage up to 100%"
)


class Requirement(Block):
    key: Annotated[str, max_length(317), NOT_EMPTY]
    """The label."""
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]
    """How the label is tested."""
    values: Annotated[list[Short] | None, max_length(256)] = None
    """For In and NotIn."""

    rules = (
        Rule(
            "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
            "must be given for In and NotIn, and left out for Exists and DoesNotExist",
            "values",
        ),
    )


class Selector(Block):
    matchLabels: Labels | None = None
    """Labels that must be present."""
    matchExpressions: Annotated[list[Requirement] | None, max_length(32)] = None
    """Conditions that the labels must meet."""


class Window(Block):
    days: Annotated[list[Weekday] | None, NOT_EMPTY, max_length(7)] = None
    """The days on which it opens. By default, every day."""
    start: Annotated[
        str,
        max_length(5),
        NOT_EMPTY,
        Matches(r"([01][0-9]|2[0-3]):[0-5][0-9]", 'a time of day in quotes, such as "02:00"'),
    ]
    """When it opens, by the clock in `timeZone`."""
    duration: Annotated[
        Duration,
        Rule(
            "duration(self) > duration('0s') && duration(self) <= duration('168h')",
            "must be longer than 0s, and at most 168h",
        ),
    ]
    """How long it stays open. A change of the clocks does not alter that."""
    timeZone: Annotated[str, max_length(64), _TIME_ZONE] = "UTC"
    """A name from the IANA time zone database."""


class Stage(Block):
    name: Annotated[
        str,
        max_length(63),
        NOT_EMPTY,
        Matches(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?", "lower-case letters, digits and hyphens"),
    ]
    """Unique within the policy."""
    selector: Selector | None = None
    """Selects clusters by the labels of their Cluster. By default, all."""
    namespaceSelector: Selector | None = None
    """Selects clusters by the labels of their namespace. By default, all. Both must match."""
    maxConcurrent: Annotated[int | str, _COUNT_OR_PERCENTAGE, AtLeast(1)] = 1
    """How many of the stage's clusters may change at once. A percentage is rounded down, to no
    fewer than one."""
    soak: Duration = "0s"
    """How long each changed cluster must stay Ready before a later stage starts."""
    approval: Literal["None", "Required"] = "None"
    """Whether each cluster's change needs an Approval."""
    windows: Annotated[list[Window] | None, NOT_EMPTY, max_length(16)] = None
    """When gated steps may start. By default, at any time."""


class ChangePolicySpec(Block):
    gate: Annotated[list[StepClassName], NOT_EMPTY, max_length(7)] = DEFAULT_GATE
    """The classes of the steps that wait for the policy."""
    settle: Duration = "1m"
    """How long no new gated change must have appeared before one is admitted. A change waits for
    this at most ten times over."""
    stages: Annotated[
        list[Stage],
        NOT_EMPTY,
        max_length(32),
        Rule(
            "self.all(a, self.exists_one(b, a.name == b.name))",
            "has two stages with the same name; rename one",
        ),
    ]
    """In order. A cluster belongs to the first that selects it."""


class ClusterRecord(StatusBlock):
    namespace: str
    cluster: str
    """The Cluster's name."""
    name: str
    """The control plane's name."""
    uid: str
    """The control plane's UID."""
    steps: list[str] | None = None

    @property
    def title(self) -> str:
        return f"{self.namespace}/{self.cluster}"


class Admission(ClusterRecord):
    stage: str
    state: Literal["Running", "Soaking", "Failed", "Skipped", "Done"]
    changedAt: Time
    admittedAt: Time
    approver: str | None = None
    readySince: Time | None = None
    stalled: bool | None = None
    """It has stalled, and has not been Ready since."""


class Rejection(ClusterRecord):
    approver: str
    released: list[str] | None = None
    """The UIDs of the objects whose deletion was rejected."""
    ownerID: str | None = None
    """If the control plane is among those: its owner ID, which its successor takes over from."""
    releasedAt: Time | None = None


class ChangePolicyStatus(Status):
    phase: str | None = None
    """Idle, Settling, RollingOut, Soaking, Halted or Invalid."""
    stage: str | None = None
    """The stage that the rollout has reached."""
    workflowID: str | None = None
    """The policy's workflow in Temporal."""
    admissions: list[Admission] | None = None
    """The clusters that have been admitted, with their steps, until their stage has finished."""
    rejections: list[Rejection] | None = None
    """The steps that an approver has rejected, for as long as their objects ask for them."""

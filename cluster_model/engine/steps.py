"""What the planner hands back: the steps to start now, and its verdict on everything."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import Any

from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.ledger import Ledger
from cluster_model.contract.report import Condition, Drift, Upgrade
from cluster_model.engine.results import Result, Stall
from cluster_model.wire import Wire, digest


class Action(Enum):
    """Why a write is made: as an order, and as a condition's reason."""

    CREATE = "Create", "Creating"
    CLAIM = "Claim", "Claiming"
    UPDATE = "Update", "Updating"
    SCALE = "Scale", "Scaling"
    UPGRADE = "Upgrade", "Upgrading"
    RECOVER = "Recover", "Recovering"
    START = "Start", "Starting"
    STOP = "Stop", "Stopping"
    DELETE = "Delete", "Deleting"

    def __init__(self, order: str, reason: str) -> None:
        self.order = order
        self.reason = reason


@dataclass(frozen=True)
class Step:
    """One activity."""

    key: str
    """Steps in one lane never overlap, and share their back-off."""
    signature: calls.Signature[Any, Any]
    call: Wire
    summary: str
    input_hash: str = ""
    """What it was planned from. An answer, or a failure, counts only while this stays the same."""
    pool_uid: str | None = None
    action: Action | None = None
    """Set for the writes that bring a resource to its declared state."""
    doing: str = ""
    """The summary of a write, as status gives it while the write is under way."""
    changes: tuple[Change, ...] = ()
    claims: tuple[str, ...] = ()
    """The ledger entries that must be saved before it starts."""

    @property
    def is_wait(self) -> bool:
        return self.signature is calls.WAIT

    @property
    def is_write(self) -> bool:
        return self.signature is calls.SUBMIT


@dataclass(frozen=True)
class PlannedEvent:
    """Something that a person should hear once, as an Event."""

    reason: str
    message: str
    warning: bool = False
    pool_uid: str | None = None


@dataclass
class Plan:
    ledger: Ledger
    steps: list[Step] = field(default_factory=list)
    wake_at: datetime | None = None

    overall: Result | None = None
    """Set when one thing holds up, or sums up, the whole control plane."""
    parts: dict[str, Result] = field(default_factory=dict)
    """Of the control plane, by condition type."""
    pools: dict[str, Result] = field(default_factory=dict)
    """By the pool object's UID."""
    since: dict[str, datetime] = field(default_factory=dict)
    """When each verdict that is not DONE was first reached."""

    released: bool = False
    released_pools: set[str] = field(default_factory=set)
    followed_counts: dict[str, int] = field(default_factory=dict)
    subnet_access: Condition | None = None
    upgrade: Upgrade | None = None
    drift: list[Drift] = field(default_factory=list)
    events: list[PlannedEvent] = field(default_factory=list)

    converged: set[str] = field(default_factory=set)
    """Resources that match, whose failures can be forgotten."""
    claimed: set[str] = field(default_factory=set)
    """Resources newly entered in the ledger as ours to make."""
    stalls: dict[str, Stall] = field(default_factory=dict)
    """By object UID, those that are to stand through a retry."""
    desired_digest: str = ""


def attempt(changes: Iterable[Change]) -> str:
    """Names a set of changes, so that writing the same ones again can be noticed."""
    return digest([[change.path, change.want] for change in changes])


def subject(owner: str, result: Result) -> str:
    """The key in `Plan.since`. `owner` is a condition type or a pool's UID."""
    return f"{owner}:{result.reason}"

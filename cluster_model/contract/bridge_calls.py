"""The name, input and output of the activities that run in the bridge, on its own task queue.

Temporal retries them while Kubernetes is down.
"""

from datetime import datetime

from pydantic import Field

from cluster_model.contract.calls import Signature
from cluster_model.contract.desired import ClusterKey, Desired, Options
from cluster_model.contract.ledger import Ledger
from cluster_model.contract.report import Report
from cluster_model.wire import Wire


class Presence(Wire):
    exists: bool
    """Whether the workflow's object, with this UID, is still there. Read live."""


class ReportedStall(Wire):
    """A Stalled condition, as status has it."""

    digest: str
    """The digest of the part that it was about."""
    reason: str
    message: str


class LoadedLedger(Presence):
    annotation: str | None = None
    owner: str = ""
    """The owner ID in status, which outlives a `kubectl replace` that drops the annotation."""
    stalls: dict[str, ReportedStall] = Field(default_factory=dict)
    """By object UID."""


class PlannedWrite(Wire):
    id: str
    summary: str
    step_class: str


class IntentQuery(ClusterKey):
    """Asks the bridge whether the live objects still match the workflow's desired state.

    It carries digests of the workflow's copy, and the writes that are waiting for the answer.
    """

    digest: str = ""
    """The digest of the desired state."""
    options: Options = Options()
    pools: tuple[str, ...] = ()
    """The names of the pool objects, which the bridge's cache may not have yet."""
    ledger_digest: str = ""
    writes: tuple[PlannedWrite, ...] = ()
    recheck: bool = False
    """The objects are to be read even if no write is waiting."""

    @property
    def reads_objects(self) -> bool:
        return self.recheck or bool(self.writes)


class SaveLedger(Wire):
    key: ClusterKey
    ledger: Ledger
    intent: IntentQuery | None = None
    """If set, the save is conditional on its `ledger_digest`, and the query is answered too."""


class Intent(Presence):
    """The answer to an `IntentQuery`, from a live read. The defaults mean that nothing differs."""

    going: bool = False
    orphan: bool = False
    paused: bool = False
    read_at: datetime | None = None
    desired: Desired | None = None
    """Set if it differs from the query's, or if the ledger does."""
    ledger: Ledger | None = None
    """Set if it differs from the query's. Then nothing was saved."""


LOAD_LEDGER = Signature("load_ledger", ClusterKey, LoadedLedger)
SAVE_LEDGER = Signature("save_ledger", SaveLedger, Intent)
READ_INTENT = Signature("read_intent", IntentQuery, Intent)
PUBLISH = Signature("publish_status", Report, Presence)

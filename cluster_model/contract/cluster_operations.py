"""One-shot work on a cluster: what a ClusterOperation asks for, and the ledger's record of it."""

from datetime import datetime
from enum import StrEnum

from cluster_model.wire import Wire, digest


class OperationType(StrEnum):
    UPGRADE_NODE_IMAGE = "UpgradeNodeImage"
    ROTATE_CERTIFICATES = "RotateCertificates"


class Phase(StrEnum):
    PENDING = "Pending"
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"

    @property
    def is_final(self) -> bool:
        return self in (Phase.SUCCEEDED, Phase.FAILED)


class ClusterOperation(Wire):
    name: str
    uid: str
    type: OperationType
    pools: tuple[str, ...] = ()
    """Empty means all."""
    failed: bool = False
    """Its status is Failed. It is listed only because it may halt a change policy."""

    @property
    def id(self) -> str:
        """Leaves out the UID, so that an object that is restored or applied again is the same."""
        return digest([self.name, self.type, sorted(set(self.pools))], 12)


class Progress(StrEnum):
    """How far the request to one `Target` has got."""

    PENDING = "Pending"
    SENDING = "Sending"
    """The request is about to be sent, or has been. Only Azure can say whether it arrived."""
    ACCEPTED = "Accepted"
    SUCCEEDED = "Succeeded"
    UP_TO_DATE = "UpToDate"
    SKIPPED = "Skipped"
    FAILED = "Failed"


class Target(Wire):
    """A resource that an operation sends one request to."""

    pool: str = ""
    """Empty for the cluster itself."""
    progress: Progress = Progress.PENDING
    before: str = ""
    """What the request changes, as it was: the node image, or a digest of the cluster's CA."""
    after: str = ""
    """The newest node image, and in the end the one that the pool has."""
    fingerprint: str = ""
    """The resource's fingerprint when the request was planned."""
    reason: str = ""
    message: str = ""

    @property
    def may_be_sent(self) -> bool:
        return self.progress in (Progress.SENDING, Progress.ACCEPTED)

    @property
    def is_open(self) -> bool:
        return self.progress is Progress.PENDING or self.may_be_sent


class Record(Wire):
    """What the ledger keeps of one ClusterOperation."""

    id: str
    name: str
    uid: str
    """The UID of the object that it last ran for."""
    type: OperationType
    phase: Phase = Phase.PENDING
    targets: tuple[Target, ...] = ()
    reason: str = ""
    message: str = ""
    """This and `reason` are set in a final phase."""
    started_at: datetime | None = None
    finished_at: datetime | None = None
    halts: bool = False
    """It failed under a change policy, and no later operation has made up for it."""

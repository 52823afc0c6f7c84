"""What this process has told one workflow, and how long it has waited for the answer.

None of it has to survive a restart. Losing it costs at most one signal that changes nothing.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from cluster_model.contract.conditions import RECONCILING
from cluster_model.contract.desired import ClusterKey
from k8s_bridge.cluster import conditions, provider_status
from k8s_bridge.cluster.cluster_scope import ClusterScope
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.provider_status import PendingReason
from k8s_bridge.kinds import Key, status_of, uid_of

PRIORITIZE_AFTER = timedelta(seconds=2)
"""After this, an edit goes ahead of whatever else the workers have to catch up on."""
NO_ANSWER_AFTER = timedelta(seconds=10)
"""After this, status says that no worker has answered."""
RESEND_AFTER = timedelta(seconds=60)
"""After this it is sent once more, in case status was lost or another bridge's signal won."""
DEADLINE = timedelta(minutes=15)
"""After this, the lack of an answer is a stall."""


@dataclass
class SignalState:
    key: ClusterKey
    sent: str | None = None
    """The digest that the workflow has. None when that is not known."""
    unrecorded: bool = False
    """Status does not yet say that it was sent."""
    resent: bool = False
    missed: bool = False
    """A running cluster's edit has waited for this bridge to start, and is not yet sent."""
    prioritized: bool | None = False
    """Whether the workflow has the first priority. None when that is not known."""
    released: bool = False
    lost_outputs: frozenset[Key] = frozenset()
    unanswered_since: dict[tuple[str, str | None], datetime] = field(default_factory=dict)
    rewound: bool = False
    """etcd was restored, and the workflow has yet to be told."""

    @classmethod
    def resume(cls, key: ClusterKey, scope: ClusterScope) -> "SignalState":
        """Takes an earlier bridge's word for what it sent, if status bears that out."""
        recorded = status_of(scope.control_plane).get("desiredDigest")
        if scope.settled:
            # After a restore of etcd, status can show work that the workflow has long finished.
            at_rest = not any(conditions.is_true(obj, RECONCILING) for obj in scope.reported)
            return cls(key, sent=recorded if at_rest else None)
        return cls(key, missed=True, prioritized=None) if _is_established(scope) else cls(key)

    def observe(self, scope: ClusterScope, now: datetime) -> None:
        """Any new report restarts a part's clock, even one on an earlier spec."""
        marks = [
            (uid_of(obj), status_of(obj).get("specDigest"))
            for obj in scope.reported
            if not scope.answered(obj)
        ]
        self.unanswered_since = {mark: self.unanswered_since.get(mark, now) for mark in marks}

    def should_send(self, digest: str, scope: ClusterScope, now: datetime) -> bool:
        if digest != self.sent:
            return True
        overdue = any(now - since >= RESEND_AFTER for since in self.unanswered_since.values())
        return not self.resent and (overdue or provider_status.hides_report(scope))

    def should_prioritize(self, scope: ClusterScope, now: datetime) -> bool:
        """Never a new cluster, since those come in floods."""
        waits = [now - since for since in self.unanswered_since.values()]
        return _is_established(scope) and any(
            self.prioritized is not False or wait >= PRIORITIZE_AFTER for wait in waits
        )

    def note_sent(self, digest: str) -> None:
        self.resent = digest == self.sent
        self.sent, self.unrecorded = digest, True

    def pending_reasons(
        self, scope: ClusterScope, obstacle: PendingReason | None, now: datetime
    ) -> dict[str, PendingReason]:
        found = {}
        for (uid, _), since in self.unanswered_since.items():
            if obstacle:
                found[uid] = obstacle
            elif now - since >= NO_ANSWER_AFTER:
                found[uid] = PendingReason(
                    Reason.WAITING_FOR_WORKER,
                    "Temporal has the desired state, but no worker has answered. "
                    "Check that an aksflow worker is running on the same task queue.",
                )
            elif uid == self.key.uid and conditions.are_initial(scope.control_plane):
                found[uid] = PendingReason(Reason.WAITING_FOR_WORKFLOW, "The workflow is starting.")
            if now - since >= DEADLINE and found[uid].reason != Reason.PAUSED_BEFORE_START:
                found[uid] = replace(found[uid], overdue=True)
        return found

    def requeue_after(self, now: datetime) -> float | None:
        """The seconds until waiting alone changes what is to be done."""
        limits = [
            PRIORITIZE_AFTER,
            NO_ANSWER_AFTER,
            DEADLINE,
            *([] if self.resent else [RESEND_AFTER]),
        ]
        waits = [
            since + limit - now for since in self.unanswered_since.values() for limit in limits
        ]
        if self.prioritized is None:
            waits.append(RESEND_AFTER)
        return min((wait.total_seconds() for wait in waits if wait > timedelta()), default=None)


def _is_established(scope: ClusterScope) -> bool:
    return bool(status_of(scope.control_plane).get("ready"))

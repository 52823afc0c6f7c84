"""What this process has signalled to one workflow, and how long it has waited for a report.

It is kept only in memory. Losing it in a restart costs only a redundant signal or two.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from cluster_model.contract.conditions import IN_SYNC, RECONCILING, STALLED
from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends.metadata import Key, key_of, status_of, uid_of, version_of
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions, provider_status
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.provider_status import PendingReason
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.runtime import edits
from k8s_bridge.temporal.tuning import Tuning
from workflows.interface import workflow_id

NO_ANSWER_AFTER = timedelta(seconds=10)
"""With no report for this long, status says that no worker has answered."""
RESEND_AFTER = timedelta(seconds=60)
"""The signal is then sent once more, in case status was lost or another bridge's signal won."""
STUCK_CHECK = timedelta(seconds=25)
"""How long after that, and then how often, to check whether the workflow is stuck."""
DEADLINE = timedelta(minutes=15)
"""With no report for this long, the object is Stalled."""
ASK_AGAIN_AFTER = timedelta(minutes=4)
"""A status that is unsettled and unchanged for this long may have been left by a restore."""

_UNSETTLED = {RECONCILING: "True", STALLED: "True", IN_SYNC: "False"}


def _is_unsettled(obj: Json) -> bool:
    """Whether status shows work, a stall or drift, any of which may have ended unreported."""
    stored = conditions.stored(obj)
    return any(stored.get(type, {}).get("status") == value for type, value in _UNSETTLED.items())


@dataclass
class SignalState:
    key: ClusterKey
    sent: str | None = None
    """The digest of the desired state that the workflow has. None if that is not known."""
    unrecorded: bool = False
    """Whether `sent` has yet to be written to status."""
    resent: bool = False
    wants_report: bool = False
    """Whether to repeat the signal. A repeated signal makes the workflow report everything."""
    reported: tuple[Key, ...] = ()
    """The objects whose status the workflow reports."""
    unsettled_since: dict[int, datetime | None] = field(default_factory=dict)
    """When each unsettled status was first listed, by its object's version. None once asked for."""
    released: bool = False
    """Whether the workflow has finished and its finalizer has been removed."""
    lost_outputs: frozenset[Key] = frozenset()
    """The missing outputs that the workflow already knows of."""
    unanswered_since: dict[tuple[str, str | None], datetime] = field(default_factory=dict)
    """When each wait for a report began, by the object's UID and its last reported digest."""
    restored: bool = False
    """Whether the workflow has yet to be notified that etcd was restored."""
    checked_at: datetime | None = None
    """When the workflow was last checked for being stuck."""
    restarted_for: str | None = None
    """The digest for which it was last restarted. A second restart would not help."""
    tuning: Tuning = field(default_factory=Tuning)
    drift_check_seconds: float = 0
    """The interval of the sweep that the workflow relies on. Zero if there is none."""

    @classmethod
    def resume(cls, key: ClusterKey, scope: ClusterScope) -> "SignalState":
        """Trusts the digest that an earlier bridge recorded, if status is current and idle."""
        # After a restore, status can show work that the workflow has finished or forgotten.
        idle = not any(map(_is_unsettled, scope.reported))
        recorded = status_of(scope.control_plane).get("desiredDigest")
        sent = recorded if scope.all_current and idle else None
        return cls(key, sent=sent, tuning=Tuning.resume(scope))

    def observe(self, scope: ClusterScope, now: datetime) -> None:
        """Updates the waits. Any new report restarts its object's wait, even an outdated one."""
        self.reported = tuple(map(key_of, scope.reported))
        waiting = [
            (uid_of(obj), status_of(obj).get("specDigest"))
            for obj in scope.reported
            if not scope.is_current(obj)
        ]
        self.unanswered_since = {each: self.unanswered_since.get(each, now) for each in waiting}

    def on_listed(self, reported: Iterable[Json], now: datetime, *, after_outage: bool) -> None:
        """Asks for a whole report, once, if status may be from after a backup of Temporal.

        A restored workflow does not know of the reports since, so it may never correct them. An
        outage can go unnoticed, so a status that stays unsettled for long counts too.
        """
        versions = map(version_of, filter(_is_unsettled, reported))
        self.unsettled_since = {each: self.unsettled_since.get(each, now) for each in versions}
        for version, since in self.unsettled_since.items():
            if after_outage or (since and now - since >= ASK_AGAIN_AFTER):
                self.wants_report, self.unsettled_since[version] = True, None

    def waits(self, now: datetime) -> list[timedelta]:
        return [now - since for since in self.unanswered_since.values()]

    def should_send(self, digest: str, scope: ClusterScope, now: datetime) -> bool:
        if digest != self.sent or self.wants_report:
            return True
        overdue = any(wait >= RESEND_AFTER for wait in self.waits(now))
        return not self.resent and (overdue or provider_status.hides_report(scope))

    def may_be_stuck(self, now: datetime) -> bool:
        """Whether to check if the workflow has gone idle without answering."""
        overdue = any(wait >= RESEND_AFTER + STUCK_CHECK for wait in self.waits(now))
        is_due = self.checked_at is None or now - self.checked_at >= STUCK_CHECK
        return overdue and is_due and self.resent and self.sent not in (None, self.restarted_for)

    def record_sent(self, digest: str) -> None:
        if self.wants_report and digest == self.sent:
            self.wants_report = False  # A later wait still gets its own resend.
        else:
            self.resent = digest == self.sent
        self.sent, self.unrecorded = digest, True

    def sent_patch(self, scope: ClusterScope) -> list[edits.Patch]:
        """The patch that writes `sent` to status, if that has yet to be done."""
        if not (self.unrecorded and scope.control_plane):
            return []
        fields = {"desiredDigest": self.sent, "workflowID": workflow_id(self.key)}
        return edits.set_status(scope.control_plane, fields)

    def is_starting(self, now: datetime) -> bool:
        """Whether the cluster has never had a report, and the first is not yet overdue."""
        since = self.unanswered_since.get((self.key.uid, None))
        return since is not None and now - since < NO_ANSWER_AFTER

    def pending_reasons(
        self, scope: ClusterScope, obstacle: PendingReason | None, now: datetime
    ) -> dict[str, PendingReason]:
        """Why each object has no current report, by UID. Short waits are left out."""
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
            if now - since >= DEADLINE and found[uid].reason != Reason.PAUSED_BEFORE_START:
                found[uid] = replace(found[uid], overdue=True)
        return found

    def requeue_after(self, now: datetime) -> float | None:
        """The seconds until the next timeout, if there is one."""
        waits = self.waits(now)
        timeouts = [NO_ANSWER_AFTER, DEADLINE, *([] if self.resent else [RESEND_AFTER])]
        delays = [timeout - wait for wait in waits for timeout in timeouts]
        delays += self.tuning.requeue_delays(waits)
        return min((delay.total_seconds() for delay in delays if delay > timedelta()), default=None)

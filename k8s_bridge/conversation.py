"""What this process has told one workflow, and how long it has waited for the answer.

None of it has to survive a restart. Losing it costs at most one signal that changes nothing.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from cluster_model.conditions import RECONCILING
from cluster_model.desired import ClusterKey
from k8s_bridge import conditions, provider_status
from k8s_bridge.conditions import Reason
from k8s_bridge.family import Family
from k8s_bridge.kinds import Key, status_of, uid_of
from k8s_bridge.provider_status import Silence

HURRY = timedelta(seconds=2)
"""After this, an edit goes ahead of whatever else the workers have to catch up on."""
PATIENCE = timedelta(seconds=10)
"""After this, status says that no worker has answered."""
REMINDER = timedelta(seconds=60)
"""After this it is sent once more, in case status was lost or another bridge's signal won."""
STUCK_CHECK = timedelta(seconds=25)
"""How long after that, and then how often, to check whether the workflow is stuck."""
DEADLINE = timedelta(minutes=15)
"""After this, the lack of an answer is a stall."""


@dataclass
class Conversation:
    key: ClusterKey
    sent: str | None = None
    """The digest that the workflow has. None when that is not known."""
    unrecorded: bool = False
    """Status does not yet say that it was sent."""
    reminded: bool = False
    missed: bool = False
    """A running cluster's edit has waited for this bridge to start, and is not yet sent."""
    hurried: bool | None = False
    """Whether the workflow has the first priority. None when that is not known."""
    released: bool = False
    lost_outputs: frozenset[Key] = frozenset()
    unanswered_since: dict[tuple[str, str | None], datetime] = field(default_factory=dict)
    rewound: bool = False
    """etcd was restored, and the workflow has yet to be told."""
    checked_at: datetime | None = None
    """When it was last checked for being stuck."""
    restarted_for: str | None = None
    """The digest for which it was last restarted. Once is enough, if that is going to help."""

    @classmethod
    def resume(cls, key: ClusterKey, family: Family) -> "Conversation":
        """Takes an earlier bridge's word for what it sent, if status bears that out."""
        recorded = status_of(family.control_plane).get("desiredDigest")
        if family.settled:
            # After a restore of etcd, status can show work that the workflow has long finished.
            at_rest = not any(conditions.is_true(obj, RECONCILING) for obj in family.reported)
            return cls(key, sent=recorded if at_rest else None)
        return cls(key, missed=True, hurried=None) if _is_established(family) else cls(key)

    def observe(self, family: Family, now: datetime) -> None:
        """Any new report restarts a part's clock, even one on an earlier spec."""
        marks = [
            (uid_of(obj), status_of(obj).get("specDigest"))
            for obj in family.reported
            if not family.answered(obj)
        ]
        self.unanswered_since = {mark: self.unanswered_since.get(mark, now) for mark in marks}

    def should_send(self, digest: str, family: Family, now: datetime) -> bool:
        if digest != self.sent:
            return True
        overdue = any(now - since >= REMINDER for since in self.unanswered_since.values())
        return not self.reminded and (overdue or provider_status.hides_report(family))

    def should_hurry(self, family: Family, now: datetime) -> bool:
        """Never a new cluster, since those come in floods."""
        waits = [now - since for since in self.unanswered_since.values()]
        return _is_established(family) and any(
            self.hurried is not False or wait >= HURRY for wait in waits
        )

    def may_be_stuck(self, now: datetime) -> bool:
        """Whether to check if the workflow has gone idle without answering."""
        waits = (now - since for since in self.unanswered_since.values())
        overdue = any(wait >= REMINDER + STUCK_CHECK for wait in waits)
        is_due = self.checked_at is None or now - self.checked_at >= STUCK_CHECK
        return overdue and is_due and self.reminded and self.sent not in (None, self.restarted_for)

    def note_sent(self, digest: str) -> None:
        self.reminded = digest == self.sent
        self.sent, self.unrecorded = digest, True

    def silences(
        self, family: Family, obstacle: Silence | None, now: datetime
    ) -> dict[str, Silence]:
        found = {}
        for (uid, _), since in self.unanswered_since.items():
            if obstacle:
                found[uid] = obstacle
            elif now - since >= PATIENCE:
                found[uid] = Silence(
                    Reason.WAITING_FOR_WORKER,
                    "Temporal has the desired state, but no worker has answered. "
                    "Check that an aksflow worker is running on the same task queue.",
                )
            elif uid == self.key.uid and conditions.say_nothing_yet(family.control_plane):
                found[uid] = Silence(Reason.WAITING_FOR_WORKFLOW, "The workflow is starting.")
            if now - since >= DEADLINE and found[uid].reason != Reason.PAUSED_BEFORE_START:
                found[uid] = replace(found[uid], overdue=True)
        return found

    def next_look(self, now: datetime) -> float | None:
        """The seconds until waiting alone changes what is to be done."""
        limits = [HURRY, PATIENCE, DEADLINE, *([] if self.reminded else [REMINDER])]
        waits = [
            since + limit - now for since in self.unanswered_since.values() for limit in limits
        ]
        if self.hurried is None:
            waits.append(REMINDER)
        return min((wait.total_seconds() for wait in waits if wait > timedelta()), default=None)


def _is_established(family: Family) -> bool:
    return bool(status_of(family.control_plane).get("ready"))

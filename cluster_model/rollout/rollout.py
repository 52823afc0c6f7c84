"""One policy's rollout at one moment: how far it has got, and what each cluster waits for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from cluster_model.api.change_policy import Admission, Stage
from cluster_model.contract.gates import HoldReason
from cluster_model.contract.rollouts import Phase, Position
from cluster_model.rollout import records, windows
from cluster_model.rollout.fleet import Fleet, Member
from cluster_model.rollout.policy import Policy, slots

_MAX_SETTLES = 10
_MAX_NAMED = 3


@dataclass(frozen=True)
class Hold:
    """Why a cluster's steps are held. The message has no counts, so that it seldom changes."""

    reason: HoldReason
    message: str


class Rollout:
    def __init__(self, policy: Policy, fleet: Fleet, now: datetime) -> None:
        self._fleet, self._now = fleet, now
        self.policy = policy if policy.error else records.updated(policy, fleet, now)
        """With the records as they should be now."""
        self.stages = {
            uid: stage
            for uid, member in fleet.members.items()
            if (stage := policy.stage_of(member.labels))
        }
        """Each selected cluster's stage, by UID."""
        self._members: dict[str, list[Member]] = {stage.name: [] for stage in policy.spec.stages}
        for uid, stage in self.stages.items():
            self._members[stage.name].append(fleet.members[uid])
        self._waiting = {
            name: [m for m in members if self.wanted(m) and not records.is_left_out(policy, m)]
            for name, members in self._members.items()
        }
        self._forget_finished_stages()
        self._title = f"ChangePolicy {policy.name}"

    def wanted(self, member: Member) -> list[str]:
        """The IDs of the cluster's steps that this policy gates and has not admitted."""
        if member.uid not in self.stages or not member.change.steps:
            return []
        admitted = set(self.policy.admitted(member.uid))
        return [step.id for step in member.gated_by(self.policy) if step.id not in admitted]

    @cached_property
    def position(self) -> Position:
        if self.policy.error:
            return Position(phase=Phase.INVALID)
        stage = next(filter(self._is_unfinished, self._members), None)
        if stage is None:
            return Position(phase=Phase.IDLE)
        admissions = self._admissions_in(stage)
        if not self.policy.admissions and not any(map(self._has_settled, self._waiting[stage])):
            return Position(phase=Phase.SETTLING)
        is_rolling = self._waiting[stage] or any(map(records.has_slot, admissions))
        return Position(
            phase=Phase.ROLLING_OUT if is_rolling else Phase.SOAKING,
            stage=stage,
            stages=tuple(self._members),
            halted_by=tuple(sorted(record.title for record in self._failed)[:_MAX_NAMED]),
        )

    def hold(self, member: Member) -> Hold | None:
        """Returns what keeps the cluster from being admitted, other than a lack of slots."""
        stage, record = self.stages[member.uid], self.policy.admissions.get(member.uid)
        is_fix = record is not None and bool(record.stalled)
        return (
            self._check_policy(member)
            or (None if is_fix else self._check_halt(member))
            or self._check_settled(member)
            or (None if is_fix else self._check_order(member, stage))
            or self._check_approval(member, stage)
            or self.check_window(stage)
        )

    def check_window(self, stage: Stage) -> Hold | None:
        is_open, until = self._windows[stage.name]
        if is_open:
            return None
        message = f"The next window of stage {stage.name} of {self._title} opens at {until:%FT%TZ}"
        return Hold(HoldReason.WINDOW, message)

    def check_slot(self, member: Member) -> Hold | None:
        stage, own = self.stages[member.uid], self.policy.admissions.get(member.uid)
        if own and own.stage == stage.name and records.has_slot(own):
            return None
        limit = slots(stage, len(self._members[stage.name]))
        if self._slots_in_use[stage.name] < limit:
            return None
        message = f"Stage {stage.name} of {self._title} changes {limit} at a time"
        return Hold(HoldReason.SLOT, message)

    def admit(self, member: Member) -> None:
        """Records the admission, and takes a slot for it."""
        stage, before = self.stages[member.uid], self.policy.admissions.get(member.uid)
        decision, stalled = self._fleet.decision_on(member), before and before.stalled
        assert member.change.changedAt is not None
        record = Admission(
            namespace=member.namespace,
            cluster=member.cluster,
            name=member.name,
            uid=member.uid,
            stage=stage.name,
            state="Failed" if stalled else "Running",
            steps=sorted({*self.policy.admitted(member.uid), *self.wanted(member)}),
            changedAt=member.change.changedAt,
            admittedAt=self._now,
            approver=decision.approver if decision else None,
            stalled=stalled or None,
        )
        if before and records.has_slot(before):
            self._slots_in_use[before.stage] -= 1
        self._slots_in_use[stage.name] += 1
        self.policy = replace(
            self.policy, admissions={**self.policy.admissions, record.uid: record}
        )

    def withdraw(self, member: Member) -> None:
        """Frees the slot of a cluster that cannot use it, because another policy holds it."""
        record = self.policy.admissions.get(member.uid)
        if record and record.state == "Running" and member.is_only_waiting:
            self._slots_in_use[record.stage] -= 1
            others = {uid: r for uid, r in self.policy.admissions.items() if r is not record}
            self.policy = replace(self.policy, admissions=others)

    def deadlines(self) -> Iterator[datetime]:
        """Yields the times at which something may change with no event."""
        if self.position.phase in (Phase.IDLE, Phase.INVALID):
            return
        ends = (records.end_of_soak(self.policy, each) for each in self.policy.admissions.values())
        edges = (until for _, until in self._windows.values())
        settles = (self._settled_at(m) for members in self._waiting.values() for m in members)
        yield from (time for time in (*ends, *edges, *settles) if time and time > self._now)

    def _check_policy(self, member: Member) -> Hold | None:
        if self.policy.error:
            return Hold(HoldReason.HALTED, f"{self._title} is invalid: {self.policy.error}")
        if member.title in self.policy.skipped:
            undo = f"aksflow rollout {self.policy.name} --unskip {member.title}"
            return Hold(HoldReason.STAGE, f"{self._title} skips it. To undo that, run `{undo}`")
        if member.is_suspended:
            message = f"{self._title} skips it while it is {member.phase.lower()}"
            return Hold(HoldReason.STAGE, message)
        if (rejection := self.policy.rejections.get(member.uid)) and rejection.steps:
            message = (
                f"{rejection.approver} rejected this change. Undo the edit, or run "
                f"`{_approve(member)}`"
            )
            return Hold(HoldReason.APPROVAL, message)
        return None

    def _check_halt(self, member: Member) -> Hold | None:
        others = {record.title: record.uid for record in self._failed if record.uid != member.uid}
        if (first := min(others, default=None)) is None:
            return None
        problem = "is not Ready after its change. Fix that cluster"
        if (failed := self._fleet.members.get(others[first])) and failed.is_suspended:
            remedy = "Start" if failed.phase == "Stopped" else "Resume"
            problem = f"failed in its change, and is {failed.phase.lower()} now. {remedy} it"
        message = (
            f"{self._title} is halted, because cluster {first} {problem}, or run "
            f"`aksflow rollout {self.policy.name} --skip {first}`"
        )
        return Hold(HoldReason.HALTED, message)

    def _check_settled(self, member: Member) -> Hold | None:
        if self._has_settled(member):
            return None
        message = f"{self._title} waits until no new change has appeared for "
        return Hold(HoldReason.STAGE, message + self.policy.spec.settle)

    def _check_approval(self, member: Member, stage: Stage) -> Hold | None:
        if stage.approval != "Required":
            return None
        decision = self._fleet.decision_on(member)
        if decision and decision.approved:
            return None
        message = f"Stage {stage.name} of {self._title} needs an approval. Run `{_approve(member)}`"
        return Hold(HoldReason.APPROVAL, message)

    def _check_order(self, member: Member, stage: Stage) -> Hold | None:
        unfinished, unseen = self._earlier[stage.name]
        if unfinished:
            why = f"stage {unfinished}"
        elif unseen and not self.policy.has_started(stage.name, member.change.changedAt):
            why = f"cluster {unseen} of an earlier stage, which may have a change of its own"
        else:
            return None
        return Hold(HoldReason.STAGE, f"Stage {stage.name} of {self._title} waits for {why}")

    @cached_property
    def _earlier(self) -> dict[str, tuple[str, str]]:
        """By stage: the first earlier stage that is unfinished, and cluster that is not known."""
        found, unfinished, unseen = {}, "", ""
        for name, members in self._members.items():
            found[name] = unfinished, unseen
            unfinished = unfinished or (name if self._is_unfinished(name) else "")
            included = (m for m in members if not records.is_left_out(self.policy, m))
            unseen = unseen or min(
                (m.title for m in included if m.may_have_unseen_steps), default=""
            )
        return found

    def _is_unfinished(self, stage: str) -> bool:
        admissions = self._admissions_in(stage)
        return bool(self._waiting[stage]) or any(each.state != "Done" for each in admissions)

    def _admissions_in(self, stage: str) -> list[Admission]:
        return [record for record in self.policy.admissions.values() if record.stage == stage]

    def _forget_finished_stages(self) -> None:
        if self.policy.error:
            return
        unfinished = set(filter(self._is_unfinished, self._members))
        kept = {uid: r for uid, r in self.policy.admissions.items() if r.stage in unfinished}
        self.policy = replace(self.policy, admissions=kept)

    def _has_settled(self, member: Member) -> bool:
        return self._now >= self._settled_at(member)

    def _settled_at(self, member: Member) -> datetime:
        since = member.change.settlingSince or self._now
        settle = self.policy.settle
        return min(self._last_change + settle, since + _MAX_SETTLES * settle)

    @cached_property
    def _last_change(self) -> datetime:
        times = (m.change.changedAt for members in self._waiting.values() for m in members)
        return max(filter(None, times), default=self._now)

    @cached_property
    def _failed(self) -> list[Admission]:
        return [record for record in self.policy.admissions.values() if record.state == "Failed"]

    @cached_property
    def _slots_in_use(self) -> dict[str, int]:
        return {
            name: sum(map(records.has_slot, self._admissions_in(name))) for name in self._members
        }

    @cached_property
    def _windows(self) -> dict[str, tuple[bool, datetime | None]]:
        """By stage, whether a window is open, and when that may next change."""
        now = self._now
        return {
            stage.name: (
                windows.is_open(stage.windows, now),
                windows.next_change(stage.windows, now),
            )
            for stage in self.policy.spec.stages
        }


def _approve(member: Member) -> str:
    return f"aksflow approve {member.cluster} -n {member.namespace}"

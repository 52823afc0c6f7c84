"""Sends an operation's request to each of its targets, once.

Azure does not recognise a repeated POST. So the ledger records what the request will change before
it is sent, and that is read again before any second try.
"""

from abc import ABC, abstractmethod
from typing import Any

from cluster_model.arm.advice import reworded_for
from cluster_model.arm.errors import failure_shown_by
from cluster_model.contract import calls
from cluster_model.contract.cluster_operations import Phase, Progress, Record, Target
from cluster_model.contract.failure import Failure
from cluster_model.engine.admission import Work
from cluster_model.engine.planner.builder import PAUSED, PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, in_progress, waiting
from cluster_model.engine.steps import Action, Step
from cluster_model.planning.aks.cluster_operations import records
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref

_STARTED = (Progress.SENDING, Progress.ACCEPTED, Progress.SUCCEEDED, Progress.FAILED)
_MAX_MESSAGE = 1024


class Procedure(ABC):
    """One operation, within one plan. A subclass says what differs between the types."""

    def __init__(self, ctx: PlanBuilder, cluster: Ref, record: Record) -> None:
        self._ctx, self._cluster, self._record = ctx, cluster, record
        self._targets = {target.pool: target for target in record.targets}
        self.waits: dict[str, Result] = {}
        """What each open target is doing or waiting for, by the name of its pool."""

    @property
    def targets(self) -> list[Target]:
        return list(self._targets.values())

    @property
    def record(self) -> Record:
        started = any(target.progress in _STARTED for target in self.targets)
        update = {
            "targets": tuple(self.targets),
            "phase": Phase.RUNNING if started else Phase.PENDING,
            "started_at": (self._record.started_at or self._ctx.now) if started else None,
        }
        return self._record.model_copy(update=update)

    @property
    def failures(self) -> list[Target]:
        return [target for target in self.targets if target.progress is Progress.FAILED]

    def ref_of(self, pool: str) -> Ref:
        return self._cluster.child(Kind.POOL, pool) if pool else self._cluster

    def follow(self) -> None:
        """Finds out what has become of the requests that may have been sent."""
        for target in self.targets:
            if target.may_be_sent:
                self._wait(target, self._follow(target))

    def forget_unsent(self) -> None:
        """Resets the targets whose request was never sent. Call it after `follow`."""
        for target in self._idle_targets():
            self._update(target, progress=Progress.PENDING, fingerprint="")

    def ask_for_admission(self) -> None:
        """Asks for every request that is left at once, so that one approval covers them all."""
        for target in () if self.failures else self._idle_targets():
            self._wait(target, self._prepare(target))

    def send(self) -> None:
        for target in () if self.failures else self._idle_targets():
            self._wait(target, self._await_turn(target) or self._send(target))

    def conclude(self) -> None:
        """Stores the record, with its outcome once nothing is left to wait for."""
        if not self.waits and self.failures:
            for target in self._idle_targets():
                self._skip(target, "The operation had failed before its turn")
            first = self.failures[0]
            message = f"{self.describe(first)}: {first.message}"
            records.finish(self._ctx, self.record, Phase.FAILED, first.reason, message)
        elif not self.waits and not self._idle_targets() and self._is_complete():
            records.finish(self._ctx, self.record, Phase.SUCCEEDED, "Succeeded", self._summary())
        else:
            records.store(self._ctx, self.record)

    @abstractmethod
    def describe(self, target: Target) -> str:
        """Returns what the request does, as an imperative."""

    @abstractmethod
    def _read(self, target: Target) -> str | Result:
        """Returns the present value of what `Target.before` records."""

    @abstractmethod
    def _prepare(self, target: Target) -> Blocker:
        """Blocks until the request is admitted. It may find instead that none is needed."""

    @abstractmethod
    def _await_turn(self, target: Target) -> Blocker:
        """Blocks while Azure would refuse the request, or another change should go first."""

    @abstractmethod
    def _submit(self, target: Target) -> Result:
        """Schedules the request, through `_schedule`."""

    @abstractmethod
    def _summary(self) -> str:
        """Returns what an operation that has succeeded did."""

    def _is_complete(self) -> bool:
        """Whether the work that follows the last request is done."""
        return True

    def _follow(self, target: Target) -> Blocker:
        """Blocks until it is known whether Azure has carried the request out."""
        ctx, ref = self._ctx, self.ref_of(target.pool)
        operation, body = ctx.state.operations.get(ref.key), ctx.body(ref)
        if operation and operation.input_hash == self._record.id:
            target = self._update(target, progress=Progress.ACCEPTED)
        if blocker := ctx.await_operation(ref):
            return blocker
        if body is None:
            self._skip(target, "It no longer exists")
        elif failure := self._failure_of(target):
            self._fail(target, failure.code, str(failure))
        else:
            return self._compare(target)
        return None

    def _failure_of(self, target: Target) -> Failure | None:
        """Returns why the request failed, if it was accepted or may have been."""
        ref = self.ref_of(target.pool)
        body, backoff = self._ctx.body(ref), self._ctx.state.backoffs.get(ref.key)
        if shown := failure_shown_by(body):
            shown = reworded_for(self._ctx.spec, shown)
        if target.progress is Progress.SENDING:
            return shown if live.fingerprint(body) != target.fingerprint else None
        # The operation has a fuller error than the resource, but only this workflow has seen it.
        is_own = backoff and backoff.input_hash == self._record.id
        return backoff.failure if backoff and is_own else shown

    def _compare(self, target: Target) -> Blocker:
        found = self._await_reading(target) or self._read(target)
        if isinstance(found, Result):
            return found
        backoff = self._ctx.state.backoffs.get(self.ref_of(target.pool).key)
        if found != target.before:
            self._update(target, progress=Progress.SUCCEEDED, after=found, fingerprint="")
        elif target.progress is Progress.ACCEPTED:
            message = "Azure reported success, but changed nothing. Check its activity log."
            self._fail(target, "NothingChanged", message)
        elif backoff and backoff.input_hash == self._record.id and backoff.is_stalled:
            self._fail(target, backoff.failure.code, str(backoff.failure))
        return None

    def _await_reading(self, target: Target) -> Blocker:
        ref = self.ref_of(target.pool)
        if self._ctx.is_fresh(ref):
            return None
        return PAUSED if self._ctx.is_paused() else in_progress("ReadingAzure", f"Reading {ref}")

    def _send(self, target: Target) -> Result:
        found = self._await_reading(target) or self._read(target)
        if isinstance(found, Result):
            return found
        fingerprint = live.fingerprint(self._ctx.body(self.ref_of(target.pool)))
        return self._submit(
            self._update(target, progress=Progress.SENDING, before=found, fingerprint=fingerprint)
        )

    def _schedule(
        self, target: Target, action: Action, verb: calls.Verb, doing: str, **fields: Any
    ) -> Result:
        ctx, ref = self._ctx, self.ref_of(target.pool)
        step = Step(
            key=ref.key,
            signature=calls.SUBMIT,
            call=calls.Submit(
                access=ctx.access_for(ref), ref=ref, verb=verb, expect=target.fingerprint, **fields
            ),
            summary=self.describe(target),
            input_hash=self._record.id,
            pool_uid=ctx.pool_uid(ref),
            action=action,
            doing=doing,
            claims=(ref.key,),
        )
        return ctx.schedule(step, in_progress(action.reason, doing))

    def _hold(self, target: Target, work: Work) -> Blocker:
        ctx = self._ctx
        return PAUSED if ctx.is_paused(self.ref_of(target.pool)) else ctx.hold([work])

    def _await_changes(self, subject: Ref, results: list[Result], refs: list[Ref]) -> Blocker:
        """Blocks while one of the results is in progress, or one of the resources is changing."""
        ctx = self._ctx
        # What only waits for a held step may wait for days.
        results = [one for one in results if not (one.is_waiting and ctx.has_held_work)]
        if any(one.status is Status.IN_PROGRESS for one in results) or any(
            ctx.is_changing(ref) or ctx.is_reserved(ref) for ref in refs
        ):
            return waiting("WaitingForChanges", f"Waiting for other changes to the {subject}")
        return None

    def _idle_targets(self) -> list[Target]:
        return [each for each in self.targets if each.is_open and each.pool not in self.waits]

    def _wait(self, target: Target, blocker: Blocker) -> None:
        if blocker:
            self.waits[target.pool] = blocker
        if self._targets[target.pool].progress is Progress.SENDING:
            # The resource matches its spec, which would otherwise clear this request's backoff.
            self._ctx.plan.converged.discard(self.ref_of(target.pool).key)

    def _update(self, target: Target, **fields: Any) -> Target:
        self._targets[target.pool] = target.model_copy(update=fields)
        return self._targets[target.pool]

    def _skip(self, target: Target, why: str) -> None:
        self._update(target, progress=Progress.SKIPPED, message=why, fingerprint="")

    def _fail(self, target: Target, code: str, message: str) -> None:
        fields = {"reason": code, "message": message[:_MAX_MESSAGE], "fingerprint": ""}
        self._update(target, progress=Progress.FAILED, **fields)

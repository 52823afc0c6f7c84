"""The commands that runbooks build a plan with.

Each command asks for a step and returns a result to report. The builder decides whether the step
starts, is already running, or waits for a backoff, a pause or a change policy.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any, Protocol

from cluster_model.arm import diff
from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.declared import SecretInput
from cluster_model.contract.desired import Desired
from cluster_model.contract.gates import GatedStep
from cluster_model.engine import admission
from cluster_model.engine.admission import Work
from cluster_model.engine.planner import limit_checks, read_only
from cluster_model.engine.planner.context import PlanContext
from cluster_model.engine.results import (
    Blocker,
    Result,
    Status,
    held,
    in_progress,
    stalled,
    waiting,
)
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Action, PlannedEvent, Step
from cluster_model.resources import live
from cluster_model.resources.paths import Path, from_id
from cluster_model.resources.refs import Ref
from cluster_model.resources.resource_type import OwnedBy
from cluster_model.wire import Json

PAUSED = Result(Status.SUSPENDED, "Paused", "Nothing is changed while this is paused")


class WorkRules(Protocol):
    """Says which work, as a change policy sees it, a runbook's changes and steps belong to."""

    def of_change(self, ctx: "PlanBuilder", ref: Ref, change: Change) -> Work | None: ...

    def of_step(self, ctx: "PlanBuilder", step: Step) -> list[Work]: ...


class PlanBuilder(PlanContext):
    def __init__(
        self, state: ClusterState, desired: Desired, now: datetime, work: WorkRules | None = None
    ) -> None:
        super().__init__(state, desired, now)
        self.gated: dict[str, tuple[Work, GatedStep]] = {}
        """The gated work that this plan has come across, by step ID."""
        self._work = work
        self._reserved: set[str] = set()
        self._step_keys: set[str] = set()

    def is_changing(self, ref: Ref) -> bool:
        """Whether it has an operation, or this plan starts one."""
        return ref.key in self._step_keys or self.has_operation(ref)

    def is_reserved(self, ref: Ref) -> bool:
        return ref.key in self._reserved

    # Change policies

    @property
    def has_held_work(self) -> bool:
        return any(step.held for _, step in self.gated.values())

    def hold(self, work: Iterable[Work | None]) -> Blocker:
        """Asks for the work to be admitted. Blocks until all of it that is gated has been."""
        blockers = []
        for each in filter(None, work if self.desired.gate else ()):
            if step := admission.check(self.desired.gate, each):
                # The first to ask has the fullest summary, and the last knows if it may go on.
                first = self.gated.get(step.id, (each, step))[1]
                self.gated[step.id] = each, step.model_copy(update={"summary": first.summary})
                blockers += [_held(each)] if step.held else []
        return max(blockers, key=lambda result: result.status, default=None)

    def is_held(self, work: Work) -> bool:
        step = admission.check(self.desired.gate, work)
        return step is not None and step.held

    def hold_change(self, ref: Ref, change: Change) -> Blocker:
        if self.desired.gate is None or self._work is None:
            return None
        return self.hold([self._work.of_change(self, ref, change)])

    def hold_step(self, step: Step) -> Blocker:
        if self.desired.gate is None or not step.needs_permit:
            return None
        assert self._work is not None
        return self.hold(self._work.of_step(self, step))

    # Commands

    def reserve(self, ref: Ref) -> None:
        """Notes that a write to it waits for its children to be idle, so none of them may start."""
        self._reserved.add(ref.key)

    def emit(
        self, reason: str, message: str, *, warning: bool = False, pool_uid: str | None = None
    ) -> None:
        self.plan.events.append(PlannedEvent(reason, message, warning, pool_uid))

    def wake(self, when: datetime) -> None:
        self.plan.wake_at = min(when, self.plan.wake_at or when)

    def schedule(self, step: Step, doing: Result, *, even_if_paused: bool = False) -> Result:
        """Adds the step unless it must wait. Returns `doing`, the last failure, or why it waits."""
        backoff = self.state.backoffs.get(step.key)
        if backoff and backoff.input_hash != step.input_hash:
            backoff = None
        if step.key not in self.state.running and step.key not in self._step_keys:
            if self._is_paused(step.pool_uid) and not even_if_paused:
                return PAUSED
            if refusal := read_only.refusal(self.declared, step):
                return refusal
            if hold := self.hold_step(step):
                if not (backoff and backoff.is_stalled):
                    return hold
            elif backoff and self.now < backoff.retry_at:
                self.wake(backoff.retry_at)
            else:
                self._step_keys.add(step.key)
                self.plan.steps.append(step)
        return replace(backoff.result(step.summary), failed_key=step.key) if backoff else doing

    def cached_result(
        self,
        signature: calls.Signature[calls.In, calls.Out],
        call: calls.In,
        summary: str,
        doing: Result,
        *,
        step_key: str,
        input_hash: str,
        max_age: float | None = None,
        about: Ref | None = None,
        claims: Sequence[Ref] = (),
    ) -> calls.Out | Result:
        """Returns the call's cached result. If none is valid, schedules it and returns a Result."""
        cached = self.state.cached_results.get(step_key)
        if cached and cached.input_hash == input_hash:
            age = (self.now - cached.at).total_seconds()
            if max_age is None or age <= max_age:
                return signature.gives.model_validate(cached.result)
        keys = tuple(ref.key for ref in claims)
        step = Step(
            step_key, signature, call, summary, input_hash, self.pool_uid(about), claims=keys
        )
        return self.schedule(step, doing)

    def refresh_after(
        self,
        signature: calls.Signature[calls.In, Any],
        call: calls.In,
        summary: str,
        *,
        step_key: str,
        after: float,
        about: Ref | None = None,
    ) -> Blocker:
        """Repeats a call once its result is `after` seconds old. Blocks only if that has stalled.

        The old result is used meanwhile, so that status stays the same.
        """
        due = self.state.cached_results[step_key].at + timedelta(seconds=after)
        if self.now < due:
            self.wake(due)
            return None
        return self.refresh(signature, call, summary, step_key=step_key, about=about)

    def refresh(
        self,
        signature: calls.Signature[calls.In, Any],
        call: calls.In,
        summary: str,
        *,
        step_key: str,
        about: Ref | None = None,
    ) -> Blocker:
        """Repeats a call now. Blocks only if that has stalled."""
        input_hash, pool_uid = self.state.cached_results[step_key].input_hash, self.pool_uid(about)
        step = Step(step_key, signature, call, summary, input_hash, pool_uid, is_refresh=True)
        result = self.schedule(step, in_progress("Renewing", summary))
        return result if result.status is Status.STALLED else None

    def await_operation(self, ref: Ref) -> Blocker:
        """Waits for the operation on the resource, if there is one, whoever started it."""
        if not self.has_operation(ref):
            return None
        key = ref.key
        operation, backoff = self.state.operations.get(key), self.state.backoffs.get(key)
        if (sending := self.state.running.get(key)) and (action := sending.step.action):
            return self.schedule(sending.step, in_progress(action.reason, sending.step.doing))
        if operation:
            doing = in_progress(operation.reason, operation.doing)
        else:
            status = f"{ref} is {live.state(self.body(ref))}"
            doing = waiting(
                "WaitingForAzure", f"Waiting for an operation that is already running: {status}"
            )
        if operation and backoff:
            message = f"{doing.message}. The last try ended in {backoff.failure}"
            doing = replace(doing, message=message, retried=(backoff.reason, doing.message))
        deleting, url = self.is_being_deleted(ref), operation.url if operation else None
        step = Step(
            key=f"{'wait-gone' if deleting else 'wait'}:{key}",
            signature=calls.WAIT,
            call=calls.Wait(access=self.access_for(ref), ref=ref, operation=url),
            summary=f"Wait for {ref} to be deleted" if deleting else f"Wait for {ref}",
            input_hash=self._input_hash(ref),
            pool_uid=self.pool_uid(ref),
        )
        return self.schedule(step, doing, even_if_paused=operation is not None)

    def write(
        self,
        ref: Ref,
        action: Action,
        verb: calls.Verb,
        body: Json | None = None,
        *,
        changes: Sequence[Change] = (),
        also_claims: Sequence[Ref] = (),
        detail: str = "",
        copied_counts: dict[str, str] | None = None,
    ) -> Result:
        """Schedules a write, on the condition that the resource is still as it was last read.

        Stalls instead if the write would break one of Azure's limits.
        """
        what = f"{ref} {detail}".rstrip()
        inherits_owner = ref.type.owned_by is OwnedBy.PARENT
        parent_owner = live.owner(ref.parent, self.body(ref.parent)) if inherits_owner else None
        secrets = self._secrets_of(ref, changes) if verb.carries_secrets else ()
        for each in secrets:
            # The change has put the Secret's name there.
            body = diff.put(body or {}, from_id(each.path), None)
        call = calls.Submit(
            access=self.access_for(ref),
            ref=ref,
            verb=verb,
            expect=live.fingerprint(self.body(ref)),
            body=body,
            cluster_owner=parent_owner,
            copied_counts=copied_counts or {},
            secrets=secrets,
        )
        planned = self.plan.steps
        if refusal := limit_checks.check_write(self.state, self.desired, call, changes, planned):
            return refusal
        step = Step(
            key=ref.key,
            signature=calls.SUBMIT,
            call=call,
            summary=f"{action.order} {what}",
            input_hash=self._input_hash(ref),
            pool_uid=self.pool_uid(ref),
            action=action,
            doing=f"{action.reason} {what}",
            changes=tuple(changes),
            claims=tuple(claim.key for claim in (ref, *also_claims)),
        )
        return self.schedule(step, in_progress(action.reason, step.doing))

    def delete(self, ref: Ref) -> Result:
        """Schedules the deletion, once the resource has been read since the last edit."""
        if not self.is_fresh(ref):
            return in_progress(Action.DELETE.reason, f"{Action.DELETE.reason} {ref}")
        return self.write(ref, Action.DELETE, calls.Verb.DELETE)

    def _secrets_of(self, ref: Ref, changes: Sequence[Change]) -> tuple[SecretInput, ...]:
        """Returns what a PUT carries. Where Azure keeps an omitted one, only those that changed."""
        resource, changed = self.declared.get(ref.key), {change.path for change in changes}
        is_whole = self.body(ref) is None or not ref.type.echoed
        secrets = resource.secrets if resource else ()
        return tuple(each for each in secrets if is_whole or _is_within(each, changed))


def _is_within(secret: SecretInput, changed: set[Path]) -> bool:
    """Whether a write of these changes has to carry the secret.

    A list is written whole, so a change anywhere in it carries all of its secrets.
    """
    path = from_id(secret.path)
    field = tuple(takewhile(lambda name: not name.isdecimal(), path))
    return path in changed or (field != path and any(c[: len(field)] == field for c in changed))


def _held(work: Work) -> Result:
    if not work.resumes:
        return held()
    message = f"The {work.ref} has failed, and a change policy holds the write that would resume it"
    return stalled("RecoveryHeld", message)

"""The plan under construction, and the operations that runbooks build it with.

The queries have no side effects. Each command asks for a step and returns a result to report. The
builder decides whether the step starts, is already running, or waits for a backoff, a pause or a
change policy.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import takewhile
from typing import Any, Protocol

from cluster_model.arm import diff
from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.desired import Desired, Embedded, Pool, Resource, SecretInput
from cluster_model.contract.gates import GatedStep
from cluster_model.contract.ledger import Entry, Ledger
from cluster_model.engine import admission
from cluster_model.engine.admission import Work
from cluster_model.engine.planner import access, limit_checks, read_only
from cluster_model.engine.results import (
    Blocker,
    Result,
    Status,
    held,
    in_progress,
    stalled,
    waiting,
)
from cluster_model.engine.state.backoff import Backoff
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Action, Plan, PlannedEvent, Step
from cluster_model.resources import live
from cluster_model.resources.paths import Path, from_id
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.resource_type import OwnedBy
from cluster_model.wire import Json

PAUSED = Result(Status.SUSPENDED, "Paused", "Nothing is changed while this is paused")
_SHORTEST_RECHECK = 2.0


class WorkRules(Protocol):
    """Says which work, as a change policy sees it, a runbook's changes and steps belong to."""

    def of_change(self, ctx: "PlanBuilder", ref: Ref, change: Change) -> Work | None: ...

    def of_step(self, ctx: "PlanBuilder", step: Step) -> list[Work]: ...


class PlanBuilder:
    def __init__(
        self, state: ClusterState, desired: Desired, now: datetime, work: WorkRules | None = None
    ) -> None:
        self.state = state
        self.desired = desired
        self.spec = desired.control_plane
        self.now = now
        ledger = state.ledger or Ledger()
        self.plan = Plan(ledger=ledger.model_copy(update={"entries": dict(ledger.entries)}))
        self.fields = self.spec.fields
        self.gated: dict[str, tuple[Work, GatedStep]] = {}
        """The gated work that this plan has come across, by step ID."""
        self._work = work
        self._reserved: set[str] = set()
        self._step_keys: set[str] = set()

    # Queries

    def body(self, ref: Ref) -> Json | None:
        return self.state.bodies.get(ref.key)

    def is_fresh(self, ref: Ref) -> bool:
        return self.state.is_fresh(ref)

    def must_reread(self, ref: Ref) -> bool:
        """Whether a write that copies from other resources has to wait for a fresh read.

        A retry does not: its failure already caused a read, and waiting would hide that failure.
        """
        return not self.is_fresh(ref) and self.failed_write(ref) is None

    def failed_write(self, ref: Ref) -> Backoff | None:
        """Returns the last write's failure, unless the resource's object has been edited since."""
        backoff = self.state.backoffs.get(ref.key)
        return backoff if backoff and backoff.input_hash == self._input_hash(ref) else None

    def compare(self, resource: Resource, body: Json, *, settled: bool) -> diff.Comparison:
        """Returns the diff. It is cached, since most resources are the same from plan to plan."""
        key, entry = resource.ref.key, self.entry(resource.ref)
        inputs = resource, entry, body, settled
        last = self.state.comparisons.get(key)
        if last is None or last[0] != inputs:
            comparison = diff.compare(resource, entry, body, settled=settled)
            last = self.state.comparisons[key] = inputs, comparison
        return last[1]

    def has_operation(self, ref: Ref) -> bool:
        """Whether a write is being sent to it or an operation is running, whoever started it."""
        running = self.state.running.get(ref.key)
        is_sending = running is not None and running.step.action is not None
        return is_sending or ref.key in self.state.operations or live.is_busy(self.body(ref))

    def is_changing(self, ref: Ref) -> bool:
        """Whether it has an operation, or this plan starts one."""
        return ref.key in self._step_keys or self.has_operation(ref)

    def is_refreshing(self, step_key: str) -> bool:
        running = self.state.running.get(step_key)
        return running is not None and running.step.is_refresh

    def is_paused(self, ref: Ref | None = None) -> bool:
        """Whether the cluster is paused, or the pool that `ref` names."""
        return self._is_paused(self.pool_uid(ref))

    def is_read_only(self, ref: Ref) -> bool:
        resource = self.declared.get(ref.key)
        return resource is not None and resource.read_only

    def is_reserved(self, ref: Ref) -> bool:
        return ref.key in self._reserved

    def is_being_deleted(self, ref: Ref) -> bool:
        """Whether Azure has accepted our request to delete it, and has not finished."""
        operation = self.state.operations.get(ref.key)
        return operation is not None and operation.action is Action.DELETE

    def azure_time(self, seconds: float) -> float:
        """Scales a delay that suits real Azure to the speed of a simulator."""
        return max(seconds / self.desired.options.azure_speed, _SHORTEST_RECHECK)

    def pool_of(self, ref: Ref) -> Pool | None:
        """Returns the declared pool that `ref` is, or is the temporary pool of."""
        return self.pool_objects.get(ref.key, ("", None))[1]

    def pool_uid(self, ref: Ref | None) -> str | None:
        return self.pool_objects.get(ref.key, (None,))[0] if ref else None

    @property
    def has_held_work(self) -> bool:
        return any(step.held for _, step in self.gated.values())

    @property
    def drift_check_seconds(self) -> float:
        return self.desired.drift_check_seconds

    @cached_property
    def access(self) -> calls.Access:
        """For calls about the cluster as a whole, its nodes or its region."""
        return access.to_cluster(self.desired)

    def access_for(self, ref: Ref, *, background: bool = False) -> calls.Access:
        """For every call about one resource, which may have a credential of its own."""
        found = access.to_resource(self.desired, self.declared, self.plan.ledger, ref)
        return found.model_copy(update={"background": True}) if background else found

    @cached_property
    def declared(self) -> dict[str, Resource]:
        return self.desired.resources

    @cached_property
    def background_access(self) -> calls.Access:
        return self.access.model_copy(update={"background": True})

    @cached_property
    def spec_hash(self) -> str:
        """A digest that changes with every edit to the cluster or its pools."""
        return self.desired.digest

    @cached_property
    def pool_objects(self) -> dict[str, tuple[str, Pool]]:
        """The UID and the spec of each declared pool and its temporary pool, by `Ref.key`."""
        return {
            ref.key: (uid, pool) for uid, pool in self.desired.pools.items() for ref in pool.refs
        }

    @cached_property
    def embedded(self) -> dict[str, Embedded]:
        """The items of `spec.resources` whose ID is known, by `Ref.key`."""
        return {each.resource.ref.key: each for each in self.spec.embedded if each.resource}

    # The ledger

    def entry(self, ref: Ref) -> Entry:
        return self.plan.ledger.entries.get(ref.key) or Entry(ref=ref)

    def recorded(self, kind: Kind) -> list[Ref]:
        """Returns the ledger's resources of this kind, other than embedded ones."""
        entries = self.plan.ledger.entries.values()
        return [entry.ref for entry in entries if entry.ref.kind is kind and not entry.origin]

    def record(self, ref: Ref, **fields: Any) -> None:
        if resource := self.declared.get(ref.key):
            fields["credential"] = access.to_remember(resource)
        self.plan.ledger.entries[ref.key] = self.entry(ref).model_copy(update=fields)

    def forget(self, ref: Ref) -> None:
        self.plan.ledger.entries.pop(ref.key, None)

    def record_for_cluster(self, **fields: Any) -> None:
        self.plan.ledger = self.plan.ledger.model_copy(update=fields)

    # Change policies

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

    def _input_hash(self, ref: Ref) -> str:
        """Returns the digest of the resource's part, so that an edit resets its backoff."""
        return (self.pool_of(ref) or self.spec).digest

    def _is_paused(self, pool_uid: str | None) -> bool:
        return self.spec.paused or (pool_uid is not None and self.desired.pools[pool_uid].paused)


def _is_within(secret: SecretInput, changed: set[Path]) -> bool:
    """A list is written whole, so a change anywhere in it carries all of its secrets."""
    path = from_id(secret.path)
    field = tuple(takewhile(lambda name: not name.isdecimal(), path))
    return path in changed or (field != path and any(c[: len(field)] == field for c in changed))


def _held(work: Work) -> Result:
    if not work.resumes:
        return held()
    message = f"The {work.ref} has failed, and a change policy holds the write that would resume it"
    return stalled("RecoveryHeld", message)

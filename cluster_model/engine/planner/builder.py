"""A plan in the making, and the few moves that every part of the planner builds on.

Each move says what it wants and returns a verdict. The draft works out whether a step must start
for that, or is already running, or has to sit out a back-off or a pause.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from cluster_model.arm import diff
from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.desired import Desired, Pool, Resource
from cluster_model.contract.ledger import Entry, Ledger
from cluster_model.engine.results import Result, Status, in_progress
from cluster_model.engine.state.backoff import Backoff
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Action, Plan, PlannedEvent, Step
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, digest

PAUSED = Result(Status.SUSPENDED, "Paused", "Nothing is changed while this is paused")
_SHORTEST_RECHECK = 2.0
_SHORTEST_DRIFT_CHECK = 30


def temp_pool_ref(pool: Ref) -> Ref:
    """The temporary pool of a rotation. Six characters is all that a Windows pool may have."""
    return pool.parent.child(Kind.POOL, "t" + digest(pool.name.lower(), 5))


class PlanBuilder:
    def __init__(self, state: ClusterState, desired: Desired, now: datetime) -> None:
        self.state = state
        self.desired = desired
        self.spec = desired.control_plane
        self.now = now
        ledger = state.ledger or Ledger()
        self.plan = Plan(ledger=ledger.model_copy(update={"entries": dict(ledger.entries)}))
        self.pools_are_held = False
        """A cluster write is waiting for the pools to come to rest, so none may start anew."""
        self._step_keys: set[str] = set()
        self._digests: dict[str, str] = {}

    # What is known

    def body(self, ref: Ref) -> Json | None:
        return self.state.bodies.get(ref.key)

    def is_fresh(self, ref: Ref) -> bool:
        return self.state.is_fresh(ref)

    def must_reread(self, ref: Ref) -> bool:
        """For a write that copies from other resources, which its own precondition does not cover.

        A try after a failure has had its reading, and waiting would only hide that failure.
        """
        return not self.is_fresh(ref) and self.failed_write(ref) is None

    def failed_write(self, ref: Ref) -> Backoff | None:
        """Returns the last write's failure, unless the resource's object has been edited since."""
        backoff = self.state.backoffs.get(ref.key)
        return backoff if backoff and backoff.input_hash == self._input_hash(ref) else None

    def compare(self, resource: Resource, body: Json, *, settled: bool) -> diff.Comparison:
        """Remembered, since every result makes a new plan and most resources have not moved."""
        key, entry = resource.ref.key, self.entry(resource.ref)
        inputs = resource, entry, body, settled
        last = self.state.comparisons.get(key)
        if last is None or last[0] != inputs:
            comparison = diff.compare(resource, entry, body, settled=settled)
            last = self.state.comparisons[key] = inputs, comparison
        return last[1]

    def is_changing(self, ref: Ref) -> bool:
        key = ref.key
        return (
            key in self.state.operations
            or key in self.state.running
            or key in self._step_keys
            or live.is_busy(self.state.bodies.get(key))
        )

    def azure_time(self, seconds: float) -> float:
        """A wait that is chosen for real Azure, in the time of the endpoint that we talk to."""
        return max(seconds / self.desired.options.azure_speed, _SHORTEST_RECHECK)

    @property
    def drift_check_seconds(self) -> float:
        """A cluster may set its own, but not one so short that it eats the shared budget."""
        options, own = self.desired.options, self.spec.drift_check_seconds
        if own is None:
            return options.resync_seconds
        return own and max(own, _SHORTEST_DRIFT_CHECK / options.azure_speed)

    @cached_property
    def access(self) -> calls.Access:
        assert self.spec.credential is not None
        return calls.Access(
            key=self.desired.key,
            credential=self.spec.credential,
            location=self.spec.location,
            preview=self.spec.preview,
        )

    @cached_property
    def background_access(self) -> calls.Access:
        return self.access.model_copy(update={"background": True})

    @cached_property
    def spec_hash(self) -> str:
        """Changes with every edit to the cluster or its pools."""
        return self.desired.digest

    @cached_property
    def pool_objects(self) -> dict[str, tuple[str, Pool]]:
        """The object behind each declared pool and its stand-in, by `Ref.key`."""
        return {
            ref.key: (uid, pool)
            for uid, pool in self.desired.pools.items()
            if pool.resource
            for ref in (pool.resource.ref, temp_pool_ref(pool.resource.ref))
        }

    # The ledger

    def entry(self, ref: Ref) -> Entry:
        return self.plan.ledger.entries.get(ref.key) or Entry(ref=ref)

    def recorded(self, kind: Kind) -> list[Ref]:
        return [entry.ref for entry in self.plan.ledger.entries.values() if entry.ref.kind is kind]

    def record(self, ref: Ref, **fields: Any) -> None:
        self.plan.ledger.entries[ref.key] = self.entry(ref).model_copy(update=fields)

    def forget(self, ref: Ref) -> None:
        self.plan.ledger.entries.pop(ref.key, None)

    def record_for_cluster(self, **fields: Any) -> None:
        self.plan.ledger = self.plan.ledger.model_copy(update=fields)

    # Moves

    def emit(
        self, reason: str, message: str, *, warning: bool = False, pool_uid: str | None = None
    ) -> None:
        self.plan.events.append(PlannedEvent(reason, message, warning, pool_uid))

    def wake(self, when: datetime) -> None:
        self.plan.wake_at = min(when, self.plan.wake_at or when)

    def schedule(self, step: Step, doing: Result, *, even_if_paused: bool = False) -> Result:
        """Start the step if it may start, and say how things stand."""
        backoff = self.state.backoffs.get(step.key)
        if backoff and backoff.input_hash != step.input_hash:
            backoff = None
        if step.key not in self.state.running and step.key not in self._step_keys:
            if self._is_paused(step.pool_uid) and not even_if_paused:
                return PAUSED
            if backoff and self.now < backoff.retry_at:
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
        """The answer to a question, or a verdict while there is none that still counts."""
        answer = self.state.cached_results.get(step_key)
        if answer and answer.input_hash == input_hash:
            age = (self.now - answer.at).total_seconds()
            if max_age is None or age <= max_age:
                return signature.gives.model_validate(answer.result)
        keys = tuple(ref.key for ref in claims)
        step = Step(
            step_key, signature, call, summary, input_hash, self._pool_uid(about), claims=keys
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
    ) -> Result | None:
        """Renew an answer once it is this old. The old one stands meanwhile, so status is steady.

        Returns a verdict only if renewing has stalled.
        """
        answer = self.state.cached_results[step_key]
        due = answer.at + timedelta(seconds=after)
        if self.now < due:
            self.wake(due)
            return None
        step = Step(step_key, signature, call, summary, answer.input_hash, self._pool_uid(about))
        result = self.schedule(step, in_progress("Renewing", summary))
        return result if result.status is Status.STALLED else None

    def await_operation(self, ref: Ref) -> Result | None:
        """Wait out whatever is running on the resource, ours or not. None when it is at rest."""
        key, body = ref.key, self.body(ref)
        operation, backoff = self.state.operations.get(key), self.state.backoffs.get(key)
        if (sending := self.state.running.get(key)) and sending.step.action:
            return self.schedule(
                sending.step, in_progress(sending.step.action.reason, sending.step.doing)
            )
        if operation:
            doing = in_progress(operation.reason, operation.doing)
        elif live.is_busy(body):
            doing = in_progress(
                "WaitingForAzure",
                f"Waiting for an operation that is already running: {ref} is {live.state(body)}",
            )
        else:
            return None
        if operation and backoff:
            doing = in_progress(
                doing.reason, f"{doing.message}. The last try ended in {backoff.failure}"
            )
        deleting = operation is not None and operation.reason == Action.DELETE.reason
        step = Step(
            key=f"{'wait-gone' if deleting else 'wait'}:{key}",
            signature=calls.WAIT,
            call=calls.Wait(access=self.access, ref=ref, operation=operation and operation.url),
            summary=f"Wait for {ref} to go" if deleting else f"Wait for {ref}",
            input_hash=self._input_hash(ref),
            pool_uid=self._pool_uid(ref),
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
    ) -> Result:
        what = f"{ref} {detail}".rstrip()
        in_a_cluster = ref.parent.kind is Kind.CLUSTER
        call = calls.Submit(
            access=self.access,
            ref=ref,
            verb=verb,
            expect=live.fingerprint(self.body(ref)),
            body=body,
            cluster_owner=live.owner(ref.parent, self.body(ref.parent)) if in_a_cluster else None,
        )
        step = Step(
            key=ref.key,
            signature=calls.SUBMIT,
            call=call,
            summary=f"{action.order} {what}",
            input_hash=self._input_hash(ref),
            pool_uid=self._pool_uid(ref),
            action=action,
            doing=f"{action.reason} {what}",
            changes=tuple(changes),
            claims=tuple(claim.key for claim in (ref, *also_claims)),
        )
        return self.schedule(step, in_progress(action.reason, step.doing))

    def delete(self, ref: Ref) -> Result:
        if not self.is_fresh(ref):
            return in_progress(Action.DELETE.reason, f"{Action.DELETE.reason} {ref}")
        return self.write(ref, Action.DELETE, calls.Verb.DELETE)

    def _input_hash(self, ref: Ref) -> str:
        """A failed write backs off until the object that declares its resource is edited."""
        uid, part = self.pool_objects.get(ref.key, ("", self.spec))
        if uid not in self._digests:
            self._digests[uid] = part.digest
        return self._digests[uid]

    def _pool_uid(self, ref: Ref | None) -> str | None:
        return self.pool_objects.get(ref.key, (None,))[0] if ref else None

    def _is_paused(self, pool_uid: str | None) -> bool:
        return self.spec.paused or (pool_uid is not None and self.desired.pools[pool_uid].paused)

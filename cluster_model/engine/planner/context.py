"""What a runbook can look up while it plans: the spec, Azure's last readings and the ledger.

Nothing here schedules a step. `PlanBuilder` adds the commands that do.
"""

from datetime import datetime
from functools import cached_property
from typing import Any

from cluster_model.arm import diff
from cluster_model.contract import calls
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Desired, Embedded, Pool
from cluster_model.contract.ledger import Entry, Ledger
from cluster_model.engine.planner import access
from cluster_model.engine.state.backoff import Backoff
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Action, Plan
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_SHORTEST_RECHECK = 2.0


class PlanContext:
    def __init__(self, state: ClusterState, desired: Desired, now: datetime) -> None:
        self.state = state
        self.desired = desired
        self.spec = desired.primary
        self.now = now
        ledger = state.ledger or Ledger()
        self.plan = Plan(ledger=ledger.model_copy(update={"entries": dict(ledger.entries)}))
        self.fields = self.spec.fields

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

    def is_refreshing(self, step_key: str) -> bool:
        running = self.state.running.get(step_key)
        return running is not None and running.step.is_refresh

    def is_paused(self, ref: Ref | None = None) -> bool:
        """Whether the cluster is paused, or the pool that `ref` names."""
        return self._is_paused(self.pool_uid(ref))

    def is_read_only(self, ref: Ref) -> bool:
        resource = self.declared.get(ref.key)
        return resource is not None and resource.read_only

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

    def _input_hash(self, ref: Ref) -> str:
        """Returns the digest of the resource's part, so that an edit resets its backoff."""
        return (self.pool_of(ref) or self.spec).digest

    def _is_paused(self, pool_uid: str | None) -> bool:
        return self.spec.paused or (pool_uid is not None and self.desired.pools[pool_uid].paused)

    # The plan's own copy of the ledger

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

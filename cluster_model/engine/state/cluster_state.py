"""Everything that a cluster's workflow knows. It is the whole input of the planner.

It crosses continue-as-new as JSON, so the rules of `cluster_model.wire` hold here too. It holds no
sets, since their order would not replay.
"""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from cluster_model.arm.advice import reworded_for
from cluster_model.arm.diff import Comparison
from cluster_model.contract import calls
from cluster_model.contract.desired import ClusterKey, Desired
from cluster_model.contract.failure import Failure
from cluster_model.contract.ledger import Ledger
from cluster_model.contract.report import Event, TakenStep
from cluster_model.engine.results import Stall
from cluster_model.engine.state.backoff import Backoff
from cluster_model.engine.steps import Action, PlannedEvent, Step
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, Wire, digest, stored_as

Out = TypeVar("Out", bound=Wire)

MAIN_READ_KEY = "read"
"""The key of the step that reads the cluster and its dependencies."""
OUTPUTS_KEY = "kubeconfig"
"""The key of the step that writes the cluster's Secrets and ConfigMaps."""
EXPORT_PREFIX = "export:"
"""With an item of `Ledger.exported`, the key of the step that writes that object."""
CLOUD_CONFIG_PREFIX = "cloud-config:"
"""With the name of an azure.json Secret, the key of the step that writes it."""
_MAX_UNPUBLISHED_EVENTS = 250


def nodes_key(pool_key: str) -> str:
    """Returns the key of the step that lists a pool's nodes."""
    return f"nodes:{pool_key}"


class Operation(Wire):
    """A long-running operation that we started, and have not yet seen end."""

    ref: Ref
    url: str | None
    reason: str
    doing: str
    input_hash: Annotated[str, stored_as("basis")]
    attempt: str = ""
    """A digest of the changes that it carries."""
    pool_uid: str | None = None

    @property
    def action(self) -> Action:
        return next(action for action in Action if action.reason == self.reason)


class CachedResult(Wire):
    input_hash: Annotated[str, stored_as("basis")]
    at: datetime
    result: Json
    unready_since: datetime | None = None
    """For a health check: since when every result has shown nodes that are not Ready."""


class RepeatedWrites(Wire):
    """How often the same changes were written successfully and yet did not persist."""

    attempt: str
    count: int


class Confirmation(Wire):
    """Records that the live objects matched the desired state with this digest."""

    digest: str
    at: datetime
    writes: tuple[str, ...] = ()
    """The IDs of the writes that were waiting for it, and have not started yet."""


@dataclass(frozen=True)
class Running:
    step: Step
    since: datetime
    tick: int
    first_sends: tuple[str, ...] = ()
    """Ledger entries for which this is the first write."""
    outdated: bool = False
    """It began before a newer ledger was found, so its result may be as old as a backup."""
    was_flagged: bool = False


class ClusterState(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    key: ClusterKey
    fresh_owner: str
    """The owner ID to use if the object has no ledger yet."""
    desired: Desired | None = None
    gone: bool = False
    """The object that `key` names no longer exists."""

    ledger: Ledger | None = None
    saved: Ledger = Ledger()
    """The ledger as it is in the annotation."""
    ledger_stale: Annotated[bool, stored_as("ledger_doubted")] = True
    """Kubernetes may hold another ledger or desired state than we do."""
    older_ledger_found: bool = False
    """The annotation holds an older ledger, and the parts have yet to be flagged as restored."""
    confirmation: Confirmation | None = None
    unused_confirmations: int = 0
    """The confirmations since a write last started in time. Permits last longer as it grows."""
    unsent: dict[str, bool] = Field(default_factory=dict)
    """Ledger entries for which Azure has certainly accepted no write."""

    bodies: dict[str, Json | None] = Field(default_factory=dict)
    """By `Ref.key`. None if absent, no key if not read. Listed children have their own keys."""
    stale: Annotated[dict[str, bool], stored_as("doubted")] = Field(default_factory=dict)
    """The `Ref.key`s of the bodies to read again. Used as an ordered set."""
    read_at: dict[str, datetime] = Field(default_factory=dict)
    """When each read last succeeded, by step key."""
    tick: int = 0
    """A logical clock that orders reads, steps and Events."""
    touched: dict[str, int] = Field(default_factory=dict)
    """The tick at which each body was stored, so that a slow read cannot undo a newer one."""

    operations: dict[str, Operation] = Field(default_factory=dict)
    cached_results: Annotated[dict[str, CachedResult], stored_as("answers")] = Field(
        default_factory=dict
    )
    outputs_stale: Annotated[bool, stored_as("outputs_doubted")] = False
    """A Secret was deleted while the outputs were being written, so they are written again."""
    backoffs: Annotated[dict[str, Backoff], stored_as("setbacks")] = Field(default_factory=dict)
    repeats: dict[str, RepeatedWrites] = Field(default_factory=dict)
    system_pools_only: bool = False
    """Azure refused a create that included user pools. Only the runbook uses this."""

    has_been_ready: bool = False
    since: dict[str, datetime] = Field(default_factory=dict)
    stalls: dict[str, Stall] = Field(default_factory=dict)
    """By object UID."""
    emitted: Annotated[tuple[str, ...], stored_as("noted")] = ()
    """Digests of the last plan's Events, which have all been emitted."""
    events: Annotated[list[Event], stored_as("notices")] = Field(default_factory=list)
    """Not yet published."""
    taken_steps: list[TakenStep] = Field(default_factory=list)
    """Not yet published."""
    found_missing: dict[str, bool] = Field(default_factory=dict)
    """The names of the resources that were deleted in Azure, until the cluster has converged."""
    published: dict[str, str] = Field(default_factory=dict)
    """A digest of the report last written, by object UID."""
    flagged: dict[str, bool] = Field(default_factory=dict)
    """The keys of the steps whose results the sweep has found outdated. Used as an ordered set."""
    started: dict[str, str] = Field(default_factory=dict)
    """By `Ref.key`, the class of the operation that we last started, until it has converged."""

    @cached_property
    def running(self) -> dict[str, Running]:
        """By step key. Not a field, since nothing is running at continue-as-new."""
        return {}

    @cached_property
    def comparisons(self) -> dict[str, tuple[object, Comparison]]:
        """A cache of each resource's last comparison, with its inputs."""
        return {}

    def body(self, ref: Ref) -> Json | None:
        return self.bodies.get(ref.key)

    def is_fresh(self, ref: Ref) -> bool:
        """Whether it has been read since the last edit or failure, as a deletion requires."""
        source, steps = ref.source, self.running_steps()
        reading = any(isinstance(s.call, calls.Observe) and source in s.call.refs for s in steps)
        return source.key not in self.stale and not reading

    def children(self, parent: Ref, kind: Kind) -> dict[Ref, Json]:
        prefix = parent.child(kind, "").key
        return {
            parent.child(kind, key.removeprefix(prefix)): body
            for key, body in sorted(self.bodies.items())
            # A role assignment on a child has its prefix too.
            if body is not None and key.startswith(prefix) and "/" not in key.removeprefix(prefix)
        }

    def running_steps(self) -> list[Step]:
        return [running.step for running in self.running.values()]

    def being_written(self) -> list[Ref]:
        """Returns the resources with a write that is being sent, or whose operation is running."""
        started = (step.call for step in self.running_steps())
        sending = [call.ref for call in started if isinstance(call, calls.Submit)]
        return [*sending, *(operation.ref for operation in self.operations.values())]

    def last_result(self, step_key: str, signature: calls.Signature[calls.In, Out]) -> Out | None:
        cached = self.cached_results.get(step_key)
        return signature.gives.model_validate(cached.result) if cached else None

    def invalidate_bodies(self) -> None:
        """Marks every resource to be read again."""
        self.stale = dict.fromkeys(self.bodies, True)

    def expire_result(self, step_key: str) -> None:
        """Makes the step run again. Status uses its last result until then."""
        if cached := self.cached_results.get(step_key):
            self.cached_results[step_key] = cached.model_copy(update={"input_hash": ""})

    def back_off(self, step_key: str, failure: Failure, input_hash: str, now: datetime) -> None:
        speed = 1.0
        if self.desired:
            speed = self.desired.options.azure_speed
            failure = reworded_for(self.desired.primary, failure)
        previous = self.backoffs.get(step_key)
        self.backoffs[step_key] = Backoff.after(previous, failure, input_hash, now, speed)

    def emit(self, planned: PlannedEvent, now: datetime) -> None:
        self.tick += 1
        event = Event(
            id=digest([self.key.uid, now.isoformat(), self.tick]),
            time=now,
            reason=planned.reason,
            message=planned.message,
            warning=planned.warning,
            pool_uid=planned.pool_uid,
        )
        self.events = [*self.events, event][-_MAX_UNPUBLISHED_EVENTS:]

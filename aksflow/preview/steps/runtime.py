"""Runs the engine in virtual time, without Temporal. Reads are real, and writes are predicted."""

from collections.abc import Awaitable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from activities.aks.cluster_operations import get_newest_node_image
from activities.aks.region import get_region_capabilities
from activities.aks.subnet_users import list_subnet_users
from activities.arm import connection
from activities.errors import FailureError
from activities.observe import observe
from activities.resources.groups import list_group
from activities.resources.identities import list_federated_credentials
from activities.resources.role_lookup import find_role
from aksflow import azure_access, terminal
from aksflow.inventory import Inventory
from aksflow.preview import outcome
from aksflow.preview.dangers import review
from aksflow.preview.gating import Placement
from aksflow.preview.outcome import Finding, Planned, Preview
from aksflow.preview.steps import credentials, holds
from cluster_model.contract import bridge_calls, calls
from cluster_model.contract.cluster_operations import Phase
from cluster_model.contract.desired import Desired
from cluster_model.contract.ledger import encode, owner_prefix
from cluster_model.contract.region import Region
from cluster_model.engine.loop import Outcome
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Plan, PlannedEvent, Step
from cluster_model.planning.aks.embedded.removal import GRACE_REASON
from cluster_model.planning.aks.prediction import UNKNOWN, PredictedState
from cluster_model.planning.engines import engine_for
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, Wire
from plumbing.errors import UserError

T = TypeVar("T")

_MAX_ITERATIONS = 5000
_TIMEOUT_AFTER_FIRST_REPLY = 120
"""In seconds. Azure is known to be reachable by then, and listing VM sizes can be slow."""


@dataclass
class RunContext:
    """What the dry runs of one cluster share."""

    azure: connection.Azure
    inventory: Inventory
    placement: Placement
    timeout: float
    reported: Mapping[str, Json]
    """See `subject.last_reported`."""
    regions: dict[calls.GetRegionCapabilities, Region] = field(default_factory=dict)


class DryRun:
    """The engine's runtime for one workflow."""

    transient_reasons: tuple[str, ...] = ()
    """The reasons of results that end by themselves, and so do not block the plan."""

    def __init__(
        self,
        context: RunContext,
        desired: Desired,
        ledger: str | None,
        predicted: PredictedState,
        preview: Preview,
    ) -> None:
        self._context, self._desired, self._ledger = context, desired, ledger
        self._predicted, self._preview, self._timeout = predicted, preview, context.timeout
        self._engine = engine_for(desired.key)
        self._gate = desired.gate
        """What the policies have really admitted."""
        self.state = self._new_state()
        self._held_by: tuple[str, ...] = ()
        self._start = datetime.now(UTC)
        self._elapsed = 0.0
        self._ends_at: dict[str, float] = {}
        """When the operation on each resource would end."""
        self._drained: set[str] = set()
        self._is_idle = False

    async def run(self) -> Plan:
        """Adds the steps and findings to the preview, and returns the last plan."""
        plan = await self._run_until_idle()
        while not plan.released and (lifted := holds.lift_next(self._desired, plan)):
            # What the next cause releases may not have waited for a policy at all.
            self._held_by = tuple(hold for hold in self._held_by if hold != holds.POLICY)
            if lifted.hold in self._held_by:
                break
            if lifted.hold == holds.STOPPED:
                self._predicted.assume_started()
            self._add(lifted.findings)
            self._held_by += (lifted.hold,)
            # As a new workflow would, it goes on from the ledger and reads everything again.
            self._desired, self.state = lifted.desired, self._new_state()
            plan = await self._run_until_idle()
        self._conclude(plan)
        return plan

    def _new_state(self) -> ClusterState:
        key = self._desired.key
        return ClusterState(key=key, fresh_owner=owner_prefix(key) + UNKNOWN)

    async def _run_until_idle(self) -> Plan:
        self._engine.on_desired_state(self.state, self._desired)
        for _ in range(_MAX_ITERATIONS):
            plan = await self._engine.reconcile(self)
            if self._is_idle:
                return plan
        raise UserError(f"The plan for cluster {self._preview.name} does not come to an end.")

    async def execute(self, plan: Plan) -> list[Outcome]:
        self._add(Finding(event.reason, event.message) for event in plan.events if _is_shown(event))
        for step in plan.steps:
            if isinstance(step.call, calls.Wait) and step.call.operation is None:
                self._await_running_operation(step.call.ref)
        self._is_idle = plan.released or not self.state.running
        if self._is_idle:
            if plan.wake_at and any(each.reason == GRACE_REASON for each in plan.parts.values()):
                self._elapsed += (plan.wake_at - self.now()).total_seconds()
                self._is_idle = False
            return []
        return [(step, await self._result_of(step)) for step in self._advance_clock()]

    def now(self) -> datetime:
        return self._start + timedelta(seconds=self._elapsed)

    def _advance_clock(self) -> list[Step]:
        """Returns the steps that finish next, and moves the clock there. Only waits take time."""

        def ends_at(step: Step) -> float:
            waited = step.call.ref.key if isinstance(step.call, calls.Wait) else ""
            return max(self._elapsed, self._ends_at.get(waited, 0))

        steps = self.state.running_steps()
        quick = [step for step in steps if not step.is_wait]
        if not quick:
            self._elapsed = min(map(ends_at, steps))
        return quick or [step for step in steps if ends_at(step) <= self._elapsed]

    async def _result_of(self, step: Step) -> Wire:
        """Reads Azure for a step that only reads, and predicts the result of any other."""
        call, azure, predicted = step.call, self._context.azure, self._predicted
        if step.signature is bridge_calls.LOAD_LEDGER:
            return bridge_calls.LoadedLedger(exists=True, annotation=self._ledger)
        if isinstance(call, bridge_calls.SaveLedger):
            self._ledger = encode(call.ledger)
        if not isinstance(call, calls.AzureCall):
            return step.signature.gives(exists=True)  # type: ignore[no-any-return]
        call = credentials.with_usable_login(call, self._context.inventory)
        match call:
            case calls.Observe() if refs := predicted.unread(call.refs):
                reading = observe(azure, call.model_copy(update={"refs": refs, "nodes": ()}))
                predicted.learn((await self._ask(call, reading)).readings)
                self._timeout = max(self._timeout, _TIMEOUT_AFTER_FIRST_REPLY)
            case calls.GetRegionCapabilities():
                return predicted.region(await self._region(step, call))
            case calls.GetNewestNodeImage():
                newest = calls.NodeImage(version=UNKNOWN)
                if any(ref.key == call.pool.key for ref in predicted.real):
                    newest = await self._ask(call, get_newest_node_image(azure, call))
                return predicted.node_image(call.pool, newest)
            case calls.ListGroup() | calls.ListFederatedCredentials():
                return await self._ask(call, self._list(call))
            case calls.FindRole():
                return await self._ask(call, self._find_role(call))
            case calls.ListSubnetUsers():
                return await self._ask(call, list_subnet_users(azure, call))
        self._record(step)
        return predicted.answer(call)

    async def _ask(self, call: calls.AzureCall, request: Awaitable[T]) -> T:
        return await azure_access.ask(request, call.access.credential, self._timeout)

    async def _region(self, step: Step, call: calls.GetRegionCapabilities) -> Region:
        known = self._context.regions
        if call not in known:
            known[call] = await self._ask(call, get_region_capabilities(self._context.azure, call))
        region = known[call]
        asked = region.versions if call.versions else region.sizes
        if asked is None and (call.versions or call.sizes):
            message = f"Azure did not answer, so this was skipped: {step.summary}."
            self._add([Finding("Unchecked", message)])
        return region

    async def _list(self, call: calls.ListGroup | calls.ListFederatedCredentials) -> Wire:
        """Lists what a resource holds. On a lasting failure, the planner keeps it and says why."""
        try:
            if isinstance(call, calls.ListGroup):
                return self._predicted.contents(await list_group(self._context.azure, call))
            return self._predicted.credentials(
                await list_federated_credentials(self._context.azure, call)
            )
        except FailureError as error:
            if error.is_transient:
                raise
            return error.failure

    async def _find_role(self, call: calls.FindRole) -> Wire:
        """Looks a role up. Azure cannot answer for a scope that this plan has yet to create."""
        try:
            return await find_role(self._context.azure, call)
        except FailureError as error:
            if error.is_transient:
                raise
            return self._predicted.answer(call) if error.absent else error.failure

    def _record(self, step: Step) -> None:
        if (planned := self._planned(step)) is None:
            return
        policies = self._context.placement.holding(step, self.state, self._gate, self.now())
        held_by = tuple(dict.fromkeys(self._held_by + (holds.POLICY,) * bool(policies)))
        class_ = str(self._engine.classify(step, self.state) or "")
        self._preview.steps.append(
            replace(planned, class_=class_, held_by=held_by, policies=policies)
        )

    def _planned(self, step: Step) -> Planned | None:
        """The step as the plan shows it. None if it is not shown."""
        at = self._elapsed
        match step.call:
            case calls.Submit(ref=ref) as call:
                rotating = ref.key in self._drained or any(c.immutable for c in step.changes)
                step_class = self._engine.classify(step, self.state)
                planned = outcome.of_write(step, call, at, rotating=rotating, step_class=step_class)
                if call.verb is calls.Verb.PUT:
                    body, reported = self.state.body(ref), self._context.reported.get(ref.key, {})
                    planned = outcome.with_resumed_upgrade(planned, ref, body, reported)
                    self._add(review.of_write(step, call, body, self._real(ref)))
                self._ends_at[ref.key] = at + (planned.typical_seconds or 0)
                return planned
            case calls.Drain(pool=pool, uncordon_only=True):
                return Planned("Uncordon", step.summary, pool.id, at)
            case calls.Drain(pool=pool):
                self._drained.add(pool.key)
                return Planned("Drain", step.summary, pool.id, at)
            case calls.GrantSubnet(subnet=subnet, may_grant=True) if self._creates_the_cluster():
                if all((s.action, s.resource) != ("Grant", subnet.id) for s in self._preview.steps):
                    return Planned("Grant", step.summary, subnet.id, at, method="PUT")
        return None

    def _real(self, ref: Ref) -> Json | None:
        return next((b for each, b in self._predicted.real.items() if each.key == ref.key), None)

    def _await_running_operation(self, ref: Ref) -> None:
        body = self.state.body(ref)
        message = f"An operation is running on {ref}, which is {live.state(body)}."
        if seconds := outcome.seconds_of_running(ref, body):
            self._ends_at[ref.key] = self._elapsed + seconds
            message += f" A whole one takes about {terminal.duration(seconds)}."
        self._add([Finding("OperationRunning", f"{message} This assumes that it succeeds.")])

    def _creates_the_cluster(self) -> bool:
        return not any(ref.kind is Kind.CLUSTER for ref in self._predicted.real)

    def _add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if all(known.message != finding.message for known in self._preview.findings):
                self._preview.findings.append(finding)

    def _conclude(self, plan: Plan) -> None:
        self._preview.typical_seconds = self._elapsed
        if plan.released:
            return
        own = [plan.overall] if plan.overall else plan.parts.values()
        pools = (result for uid, result in plan.pools.items() if uid not in plan.released_pools)
        unfinished = [result for result in (*own, *pools) if not result.is_done]
        # A result that only waits for another would repeat that one's cause.
        causes = [result for result in unfinished if not result.is_waiting] or unfinished
        self._add(
            Finding(each.reason, each.message, blocks=each.reason not in self.transient_reasons)
            for each in causes
        )
        if (support := plan.version_support) and support.status == "False":
            self._add([Finding(support.reason, support.message)])
        self._add(_operation_findings(self._desired, plan))
        self._add(Finding("Drift", str(drift)) for drift in plan.drift)


def _operation_findings(desired: Desired, plan: Plan) -> Iterator[Finding]:
    """Why a ClusterOperation would fail, wait, or have nothing to do."""
    for operation in desired.primary.operations:
        record, name = plan.ledger.record_of(operation.id), f"ClusterOperation {operation.name}"
        if operation.failed or (record and record.uid != operation.uid and record.phase.is_final):
            yield Finding("AlreadyEnded", f"{name} has ended, and is not run again.")
        elif record and record.phase.is_final:
            failed = record.phase is Phase.FAILED
            yield Finding(record.reason, f"{name}: {record.message}", blocks=failed)
        elif operation.id in plan.operations:
            _, result = plan.operations[operation.id]
            yield Finding(result.reason, f"{name}: {result.message}.")


def _is_shown(event: PlannedEvent) -> bool:
    """Whether to list the Event. Stalls are listed at the end, and corrected drift in its step."""
    return not event.warning and event.reason not in ("Drift", "Ready", "OperationSucceeded")

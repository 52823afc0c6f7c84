"""The long-lived workflow of one cluster: the engine's loop, with each step as an activity.

It makes no decisions. The runbook that `engine_for` picks lists what happens in which order.
"""

from temporalio import workflow

from cluster_model.contract import bridge_calls
from cluster_model.contract.desired import Desired
from cluster_model.contract.ledger import owner_prefix
from cluster_model.engine.state import reducer
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.state.watch import watch_of
from cluster_model.planning.engines import engine_for
from cluster_model.status import overview
from cluster_model.wire import Json
from workflows import interface
from workflows.interface import Drift, Recheck, Start
from workflows.runtime import display
from workflows.runtime.state_store import StateStore
from workflows.runtime.temporal_runtime import TemporalRuntime

# Limits on history length. A short history uses little memory, and replays quickly when a worker
# takes over many workflows at once.
_MAX_EVENTS_WHEN_IDLE = 300
_MAX_EVENTS = 1500


@workflow.defn(name=interface.WORKFLOW_TYPE)
class ClusterWorkflow:
    @workflow.init
    def __init__(self, start: Start) -> None:
        # Done here and not in run(), because the first signal is handled before run() starts.
        if start.carried is None:
            owner = owner_prefix(start.key) + workflow.uuid4().hex[:12]
            self._store = StateStore(ClusterState(key=start.key, fresh_owner=owner))
        else:
            self._store = StateStore(start.carried)
        self._engine = engine_for(start.key)
        self._runtime = TemporalRuntime(self._store)
        self._wants_new_run = False

    @workflow.signal(name=interface.DESIRE_SIGNAL)
    def desire(self, desired: Desired) -> None:
        self._engine.on_desired_state(self._store.state, desired)
        self._runtime.wake()

    @workflow.signal(name=interface.RECHECK_SIGNAL)
    def recheck(self, news: Recheck) -> None:
        reducer.on_recheck(self._store.state, outputs_lost=news.outputs_lost)
        self._runtime.wake()

    @workflow.signal(name=interface.DRIFT_SIGNAL)
    def drift(self, found: Drift) -> None:
        state = self._store.state
        reducer.on_drift(state, found.steps)
        if found.missed and state.desired:
            watch = watch_of(state, self._engine.plan(state, workflow.now()))
            due = found.missed.due(state.key, watch.checks if watch else ())
            reducer.on_drift(state, (check.key for check in due))
        self._wants_new_run |= found.new_run
        self._runtime.wake()

    @workflow.query(name=interface.STATE_QUERY)
    def state(self) -> Json:
        """What is declared, what Azure last showed, and what has failed."""
        state = self._store.peek()
        return overview.of_state(state) if state.desired else {}

    @workflow.query(name=interface.PLAN_QUERY)
    def plan(self) -> Json:
        """What is running now, and what each part of the cluster waits for."""
        state = self._store.peek()
        return (
            overview.of_plan(state, self._engine.plan(state, workflow.now()))
            if state.desired
            else {}
        )

    @workflow.run
    async def run(self, start: Start) -> None:
        await workflow.wait_condition(lambda: self._store.state.desired is not None)
        while not self._store.state.gone:
            if self._should_continue_as_new():
                await self._continue_as_new()
            else:
                await self._engine.reconcile(self._runtime)
        await self._drain_activities()

    def _should_continue_as_new(self) -> bool:
        # Not while the ledger is being saved. If cancelled, the save could still land after one by
        # the next run. If awaited, a Kubernetes outage would delay the steps in Azure.
        if any(
            step.signature is bridge_calls.SAVE_LEDGER for step in self._store.state.running_steps()
        ):
            return False
        # The lower limit applies only as new work begins, so that an operation stays in one run,
        # and the Temporal UI shows it until then.
        info, limit = workflow.info(), _MAX_EVENTS
        if self._runtime.woke_from_idle:
            limit = 0 if self._wants_new_run else _MAX_EVENTS_WHEN_IDLE
        return info.is_continue_as_new_suggested() or info.get_current_history_length() > limit

    async def _continue_as_new(self) -> None:
        await self._drain_activities()
        state = self._store.state
        if state.gone or state.desired is None:
            return
        # No await between here and the end, or a signal could be lost.
        start = Start(
            cluster=overview.describe(state.desired),
            at_start=tuple(display.in_words(state, self._engine.plan(state, workflow.now()))),
            key=state.key,
            carried=self._store.pack(),
        )
        workflow.continue_as_new(
            start,
            # An inherited memo would stay encrypted under a key that may be retired.
            memo=dict(workflow.memo()),
            search_attributes=display.inherited_search_attributes(),
        )

    async def _drain_activities(self) -> None:
        for step, outcome in await self._runtime.drain():
            self._engine.on_step_finished(self._store.state, step, outcome, workflow.now())

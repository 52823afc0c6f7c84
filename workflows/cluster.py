"""The long-lived workflow of one cluster: plan from what is known, act, learn, plan again.

It holds no decisions. `cluster_model.planning.aks.runbook` says what happens in which order; this
file starts those steps side by side, and sleeps until a signal, a result or a deadline.
"""

import asyncio
from typing import Any

from temporalio import workflow

from cluster_model.contract import calls
from cluster_model.contract.desired import Desired
from cluster_model.contract.ledger import owner_prefix
from cluster_model.engine.state import reducer
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.planning.aks.runbook import plan
from cluster_model.wire import Wire
from workflows import interface
from workflows.interface import Recheck, Start
from workflows.runtime import activity_calls, display
from workflows.runtime.publisher import Publisher
from workflows.runtime.state_store import StateStore
from workflows.runtime.timer import Timer

# A short history takes little of a worker's memory, and replays quickly when it takes over a fleet.
_EVENTS_BEFORE_A_NEW_RUN_AT_REST = 100
_EVENTS_BEFORE_A_NEW_RUN = 1500


@workflow.defn(name=interface.WORKFLOW_TYPE)
class ClusterWorkflow:
    @workflow.init
    def __init__(self, start: Start) -> None:
        # Here rather than in run(), because the first signal is handled before that.
        if start.carried is None:
            owner = owner_prefix(start.key) + workflow.uuid4().hex[:12]
            self._store = StateStore(ClusterState(key=start.key, fresh_owner=owner))
        else:
            self._store = StateStore(start.carried)
        self._tasks: dict[str, asyncio.Task[Wire | None]] = {}
        self._signalled = False
        self._timer = Timer()
        self._publisher = Publisher(self._store)

    @property
    def _state(self) -> ClusterState:
        return self._store.state

    @workflow.signal(name=interface.DESIRE_SIGNAL)
    def desire(self, desired: Desired) -> None:
        reducer.on_desired_state(self._state, desired)
        self._signalled = True

    @workflow.signal(name=interface.RECHECK_SIGNAL)
    def recheck(self, news: Recheck) -> None:
        if news.outputs_lost:
            reducer.invalidate_outputs(self._state)
        self._state.ledger_stale = True
        self._signalled = True

    @workflow.run
    async def run(self, start: Start) -> None:
        await workflow.wait_condition(lambda: self._state.desired is not None)
        while not self._state.gone:
            if self._is_time_for_a_new_run():
                await self._continue_as_new()
            else:
                self._start_next_steps()
                if not self._under_way():
                    self._store.pack()
                await workflow.wait_condition(self._has_news)
                self._collect_results()
        await self._drain_activities()

    def _start_next_steps(self) -> None:
        self._signalled = False
        now = workflow.now()
        next_ = plan(self._state, now)
        reducer.apply_plan(self._state, next_, now)
        for step in next_.steps:
            reducer.on_step_started(self._state, step, now)
            attempt = activity_calls.attempt(step.signature, step.call, step.summary, step.key)
            self._tasks[step.key] = asyncio.create_task(attempt)
        display.show(self._state, next_)
        self._timer.set(next_.wake_at, "Until the next check or retry")
        self._publisher.offer(next_, now)

    def _has_news(self) -> bool:
        rung = self._timer.fired or self._publisher.timer.fired
        return self._signalled or rung or any(task.done() for task in self._under_way())

    def _collect_results(self) -> None:
        """Fold in the steps that have ended."""
        for step_key in [step_key for step_key, task in self._tasks.items() if task.done()]:
            outcome = self._tasks.pop(step_key).result()
            reducer.on_step_finished(
                self._state, self._state.running[step_key].step, outcome, workflow.now()
            )
        self._publisher.learn()

    def _under_way(self) -> list[asyncio.Task[Any]]:
        return [*self._tasks.values(), *filter(None, [self._publisher.task])]

    def _is_time_for_a_new_run(self) -> bool:
        # An abandoned save could land after the next run's, and waiting for it would let a
        # Kubernetes outage hold up Azure's steps.
        if any(step.signature is calls.SAVE_LEDGER for step in self._state.running_steps()):
            return False
        info = workflow.info()
        # Not as soon as the work ends, so that it stays in view until the next check.
        rested = self._timer.fired and not self._under_way()
        most = _EVENTS_BEFORE_A_NEW_RUN_AT_REST if rested else _EVENTS_BEFORE_A_NEW_RUN
        return info.is_continue_as_new_suggested() or info.get_current_history_length() > most

    async def _continue_as_new(self) -> None:
        await self._drain_activities()
        if not self._state.gone:
            # No await between here and the end, or a signal could be lost.
            start = Start(key=self._state.key, carried=self._store.pack())
            # An inherited memo would stay encrypted under a key that may be retired.
            workflow.continue_as_new(start, memo=dict(workflow.memo()))

    async def _drain_activities(self) -> None:
        """Let writes finish, since their outcome must be known. The rest can be planned again."""
        writes = [
            self._tasks[step_key] for step_key, r in self._state.running.items() if r.step.is_write
        ]
        for task in self._under_way():
            if task not in writes:
                task.cancel()
        await workflow.wait_condition(lambda: all(task.done() for task in self._under_way()))
        self._collect_results()

"""The engine's runtime in a workflow: steps are activities, and status goes to the bridge."""

import asyncio
from datetime import datetime, timedelta
from typing import Any

from temporalio import workflow

from cluster_model.engine.loop import Outcome
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Plan
from cluster_model.status import derive
from cluster_model.wire import Wire
from workflows.runtime import activity_calls, display
from workflows.runtime.publisher import Publisher
from workflows.runtime.state_store import StateStore
from workflows.runtime.timer import Timer
from workflows.runtime.watch_memo import WatchMemo

_LONGER_THAN_ANY_STEP = timedelta(hours=1)
_IDLE_PHASES = ("Ready", "Stopped", "Paused", "Waiting")


class TemporalRuntime:
    def __init__(self, store: StateStore) -> None:
        self._store = store
        self._tasks: dict[str, asyncio.Task[Wire | None]] = {}
        """By step key."""
        self._signalled = self._is_idle = False
        self._timer = Timer()
        self._publisher = Publisher(store)
        self._watch_memo = WatchMemo()

    @property
    def state(self) -> ClusterState:
        return self._store.state

    @property
    def woke_from_idle(self) -> bool:
        """Whether it had nothing to do until now. A Stalled cluster is not idle."""
        return self._is_idle

    def now(self) -> datetime:
        return workflow.now()

    def wake(self) -> None:
        """Ends the current wait. Call it when a signal has changed the state."""
        self._signalled = True

    async def execute(self, plan: Plan) -> list[Outcome]:
        self._signalled = False
        for step in plan.steps:
            label = display.step_label(step)
            attempt = activity_calls.attempt(step.signature, step.call, label, step.key)
            self._tasks[step.key] = asyncio.create_task(attempt)
        display.show(self.state, plan)
        self._watch_memo.update(self.state, plan)
        self._timer.set(self._wake_at(plan), display.timer_label(self.state, plan))
        self._publisher.publish(plan, workflow.now())
        self._is_idle = not self._all_tasks() and derive.phase(self.state, plan) in _IDLE_PHASES
        if not self._all_tasks():
            self._store.pack()
        await workflow.wait_condition(self._should_plan)
        return self._collect()

    async def drain(self) -> list[Outcome]:
        """Waits for the writes, whose outcome must be known, and cancels the other activities."""
        writes = [self._tasks[step.key] for step in self.state.running_steps() if step.is_write]
        for task in self._all_tasks():
            if task not in writes:
                task.cancel()
        await workflow.wait_condition(lambda: all(task.done() for task in self._all_tasks()))
        return self._collect()

    def _wake_at(self, plan: Plan) -> datetime | None:
        """Returns the timer's time. A distant one needs no timer while a step is running."""
        if self._tasks and plan.wake_at and plan.wake_at > self.now() + _LONGER_THAN_ANY_STEP:
            return None
        return plan.wake_at

    def _should_plan(self) -> bool:
        fired = self._timer.fired or self._publisher.timer.fired
        return self._signalled or fired or any(task.done() for task in self._all_tasks())

    def _collect(self) -> list[Outcome]:
        self._publisher.collect()
        finished = [key for key, task in self._tasks.items() if task.done()]
        return [(self.state.running[key].step, self._tasks.pop(key).result()) for key in finished]

    def _all_tasks(self) -> list[asyncio.Task[Any]]:
        return [*self._tasks.values(), *filter(None, [self._publisher.task])]

"""The long-lived workflow of one cluster: plan from what is known, act, learn, plan again.

It holds no decisions. `cluster_model.planning.runbook` says what happens in which order; this
file starts those steps side by side, and sleeps until a signal, a result or a deadline.
"""

import asyncio
from typing import Any

from temporalio import workflow

from cluster_model import calls, progress
from cluster_model.desired import Desired
from cluster_model.facts import Facts
from cluster_model.ledger import owner_prefix
from cluster_model.planning import plan
from cluster_model.wire import Wire
from workflows import activity_calls, display, interface
from workflows.alarm import Alarm
from workflows.interface import Recheck, Start
from workflows.memory import Memory
from workflows.publisher import Publisher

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
            self._memory = Memory(Facts(key=start.key, fresh_owner=owner))
        else:
            self._memory = Memory(start.carried)
        self._tasks: dict[str, asyncio.Task[Wire | None]] = {}
        self._signalled = False
        self._alarm = Alarm()
        self._publisher = Publisher(self._memory)

    @property
    def _facts(self) -> Facts:
        return self._memory.facts

    @workflow.signal(name=interface.DESIRE_SIGNAL)
    def desire(self, desired: Desired) -> None:
        progress.desire(self._facts, desired)
        self._signalled = True

    @workflow.signal(name=interface.RECHECK_SIGNAL)
    def recheck(self, news: Recheck) -> None:
        if news.outputs_lost:
            progress.lose_outputs(self._facts)
        self._facts.ledger_doubted = True
        self._signalled = True

    @workflow.run
    async def run(self, start: Start) -> None:
        await workflow.wait_condition(lambda: self._facts.desired is not None)
        while not self._facts.gone:
            if self._is_time_for_a_new_run():
                await self._continue_as_new()
            else:
                self._start_next_steps()
                if not self._under_way():
                    self._memory.pack()
                await workflow.wait_condition(self._has_news)
                self._learn()
        await self._come_to_rest()

    def _start_next_steps(self) -> None:
        self._signalled = False
        now = workflow.now()
        next_ = plan(self._facts, now)
        progress.adopt(self._facts, next_, now)
        for step in next_.steps:
            progress.begin(self._facts, step, now)
            attempt = activity_calls.attempt(step.signature, step.call, step.summary, step.lane)
            self._tasks[step.lane] = asyncio.create_task(attempt)
        display.show(self._facts, next_)
        self._alarm.set(next_.wake_at, "Until the next check or retry")
        self._publisher.offer(next_, now)

    def _has_news(self) -> bool:
        rung = self._alarm.has_rung or self._publisher.alarm.has_rung
        return self._signalled or rung or any(task.done() for task in self._under_way())

    def _learn(self) -> None:
        """Fold in the steps that have ended."""
        for lane in [lane for lane, task in self._tasks.items() if task.done()]:
            outcome = self._tasks.pop(lane).result()
            progress.end(self._facts, self._facts.running[lane].step, outcome, workflow.now())
        self._publisher.learn()

    def _under_way(self) -> list[asyncio.Task[Any]]:
        return [*self._tasks.values(), *filter(None, [self._publisher.task])]

    def _is_time_for_a_new_run(self) -> bool:
        # An abandoned save could land after the next run's, and waiting for it would let a
        # Kubernetes outage hold up Azure's steps.
        if any(step.signature is calls.SAVE_LEDGER for step in self._facts.running_steps()):
            return False
        info = workflow.info()
        # Not as soon as the work ends, so that it stays in view until the next check.
        rested = self._alarm.has_rung and not self._under_way()
        most = _EVENTS_BEFORE_A_NEW_RUN_AT_REST if rested else _EVENTS_BEFORE_A_NEW_RUN
        return info.is_continue_as_new_suggested() or info.get_current_history_length() > most

    async def _continue_as_new(self) -> None:
        await self._come_to_rest()
        if not self._facts.gone:
            # No await between here and the end, or a signal could be lost.
            start = Start(key=self._facts.key, carried=self._memory.pack())
            # An inherited memo would stay encrypted under a key that may be retired.
            workflow.continue_as_new(start, memo=dict(workflow.memo()))

    async def _come_to_rest(self) -> None:
        """Let writes finish, since their outcome must be known. The rest can be planned again."""
        writes = [self._tasks[lane] for lane, r in self._facts.running.items() if r.step.is_write]
        for task in self._under_way():
            if task not in writes:
                task.cancel()
        await workflow.wait_condition(lambda: all(task.done() for task in self._under_way()))
        self._learn()

"""The workflow that sweeps a fleet for drift. There is one for each interval in use."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import Priority, RetryPolicy
from temporalio.exceptions import ActivityError

from cluster_model.contract import sweeps
from cluster_model.contract.sweeps import Passes, SweepOutcome
from workflows import interface
from workflows.interface import StartSweep

_HEARTBEAT = timedelta(seconds=20)
_RETRY = RetryPolicy(initial_interval=timedelta(seconds=2), maximum_interval=timedelta(seconds=30))
_SHORTEST_WAIT = 0.05
_UNUSED = timedelta(seconds=30)
"""It ends after finding no cluster for this long. The bridge starts it again when needed."""


@workflow.defn(name=interface.SWEEP_TYPE)
class SweepWorkflow:
    @workflow.run
    async def run(self, start: StartSweep) -> None:
        seconds, done, last_used = start.seconds, start.after, workflow.now()
        for _ in range(interface.PASSES_PER_RUN):
            passes = Passes.at(workflow.now(), seconds, after=done)
            wait = passes.first * seconds - workflow.now().timestamp()
            if wait > 0:
                await workflow.sleep(max(wait, _SHORTEST_WAIT), summary="Until the next pass")
                passes = Passes.at(workflow.now(), seconds, after=done)
            try:
                swept = await _sweep(passes)
            except ActivityError:
                continue  # The next pass makes this one's checks too.
            done = passes.last
            workflow.upsert_memo({interface.SWEPT_MEMO: workflow.now().timestamp()})
            if swept.clusters:
                last_used = workflow.now()
            elif workflow.now() - last_used > _UNUSED:
                return
        workflow.continue_as_new(StartSweep(seconds=seconds, after=done), memo=workflow.memo())


async def _sweep(passes: Passes) -> SweepOutcome:
    swept: SweepOutcome = await workflow.execute_activity(
        interface.SWEEP_ACTIVITY,
        passes,
        result_type=SweepOutcome,
        summary="Check the fleet for drift",
        schedule_to_close_timeout=timedelta(seconds=2 * sweeps.time_limit(passes.seconds)),
        heartbeat_timeout=_HEARTBEAT,
        retry_policy=_RETRY,
        priority=Priority(priority_key=4),
    )
    return swept

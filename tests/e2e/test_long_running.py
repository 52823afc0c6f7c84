"""A workflow lives as long as its cluster, through any number of checks, edits and releases."""

import asyncio
import itertools
from datetime import timedelta

import pytest
from temporalio import workflow
from temporalio.client import WorkflowExecutionStatus, WorkflowFailureError
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.exceptions import TerminatedError
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from cluster_model.contract import bridge_calls
from cluster_model.contract.desired import Desired
from cluster_model.engine.state import ordering, reducer
from cluster_model.planning.aks.runbook import ENGINE
from cluster_model.status import derive
from tests.support import edits, histories
from workflows import interface

CHECKS_IN_A_YEAR = 365 * 24 * 12
SAMPLED_CHECKS = 730


def await_new_runs(env, count, meanwhile=lambda: None):
    """Returns every run, once the workflow has continued as new so many more times."""
    workflow_id, seen = env.workflow_id(), set()

    def enough():
        meanwhile()
        seen.add(histories.describe(env.stack, workflow_id).run_id)
        return len(seen) > count

    env.wait_for(enough, f"{count} new runs", timeout=150)
    return histories.runs(env.stack, workflow_id)


def size(state):
    return len(state.model_dump_json())


@pytest.mark.long
def test_being_woken_again_and_again_leaves_nothing_behind(env):
    env.create(pools=edits.ONE_POOL)
    env.wait_condition("amcp", "demo", "SubnetAccessGranted")
    before = len(env.azure.requests())
    env.check_for_drift()
    workflow_id, numbers = env.workflow_id(), itertools.count()

    def tag_the_group():
        env.azure.patch(
            env.azure.group_id(), {"tags": group["tags"] | {"n": f"{next(numbers):04}"}}
        )

    group = env.azure.get(env.azure.group_id())
    await_new_runs(env, 1, tag_the_group)
    for _ in range(2):
        env.continue_as_new()
    runs = histories.runs(env.stack, workflow_id)
    env.check_for_drift(every=None)

    assert max(len(run.events) for run in runs) < 500
    sizes = [size(run.inherited) for run in runs[1:]]
    assert sizes[-1] < sizes[0] + 100, sizes  # Counters gain digits.
    assert env.azure.writes(since=before) == []

    # The rest of the year, with no servers: the planner gets the answers that it got just now.
    sizes = list(sizes_over_a_year(runs[-1].inherited, runs, SAMPLED_CHECKS))
    assert max(sizes) < sizes[0] + 100, sizes
    env.assert_quiet()


def sizes_over_a_year(state, runs, checks):
    """The size of the state after each check, with the checks spread evenly over a year."""
    results = {}
    for run in runs:
        names = {
            event.event_id: event.activity_task_scheduled_event_attributes.activity_type.name
            for event in run.events
        }
        for done in run.attributes("activity_task_completed"):
            results[names[done.scheduled_event_id]] = done.result

    now = runs[-1].events[-1].event_time.ToDatetime(tzinfo=state.read_at["read"].tzinfo)
    for _ in range(checks):
        now += timedelta(minutes=5) * CHECKS_IN_A_YEAR / checks
        reducer.on_drift(state, [check.key for check in ENGINE.plan(state, now).checks])
        steps = True
        while steps:
            next_ = ENGINE.advance(state, now)
            for step in (steps := next_.steps):
                assert not step.is_write, step.summary
                if step.signature is bridge_calls.READ_INTENT:
                    result = bridge_calls.Intent(exists=True, read_at=now)
                else:
                    result = histories.decode(results[step.signature.name], step.signature.gives)
                ENGINE.on_step_finished(state, step, result, now)
        if report := derive.unpublished(state, next_):
            derive.mark_published(state, report)
        assert state.read_at["read"] == now
        yield size(state)


@pytest.mark.long
def test_a_burst_of_edits_during_an_operation_loses_nothing(env):
    env.create()
    before = len(env.azure.operations())
    env.azure.fault("PUT", "/agentPools/pool1$", hold=True)
    env.patch_spec("mp", "demo-pool1", replicas=3)
    env.wait_for(lambda: env.azure.operations()[before], "the scaling to start")
    workflow_id, numbers, rechecks = env.workflow_id(), itertools.count(), []

    def edit():
        label = str(next(numbers))
        env.patch_spec("ammp", "demo-pool1", nodeLabels={"edit": label})
        return label

    async def recheck(handle):
        try:
            rechecks.append(await handle.signal(interface.RECHECK_SIGNAL, interface.Recheck()))
        except RPCError as error:
            # Temporal refuses signals while a run is closing. Only accepted ones must arrive.
            if error.status != RPCStatusCode.RESOURCE_EXHAUSTED:
                raise

    async def flood(client):
        # The bridge sends edits that come this fast as one. These can be counted.
        handle = client.get_workflow_handle(workflow_id)
        await asyncio.gather(*(recheck(handle) for _ in range(30)))

    def burst():
        for _ in range(4):
            edit()
            env.stack.temporal(flood)

    assert await_new_runs(env, 2, burst)[-1].inherited.operations, "nothing was handed over"
    last = edit()
    env.azure.clear_faults()
    env.wait_condition("ammp", "demo-pool1")

    # Read only now: Temporal keeps a signal out of the history while a workflow task is running.
    runs = histories.runs(env.stack, workflow_id)
    assert max(len(run.events) for run in runs) < 2000
    for run, successor in itertools.pairwise(runs):
        desired = run.inherited and run.inherited.desired
        for signal in run.attributes("workflow_execution_signaled"):
            if signal.signal_name == interface.DESIRE_SIGNAL:
                desired = ordering.merge(desired, histories.decode(signal.input, Desired))
        # A recheck reads the objects live, so the run may be ahead of its signals.
        carried = successor.inherited.desired
        assert ordering.merge(carried, desired).digest == carried.digest
    signals = [each for run in runs for each in run.attributes("workflow_execution_signaled")]
    assert sum(each.signal_name == interface.RECHECK_SIGNAL for each in signals) == len(rechecks)
    pool = edits.pool(env, "pool1")
    assert (pool["count"], pool["nodeLabels"]) == (3, {"edit": last})
    assert [each["kind"] for each in env.azure.operations()[before:]] == [
        "pool_scale",
        "pool_update",
    ]
    env.assert_quiet()
    assert not [line for line in env.log_lines("worker") if "exception" in line]


@workflow.defn(name=interface.WORKFLOW_TYPE)
class AnEarlierRelease:
    @workflow.run
    async def run(self, start: interface.Start) -> None:
        await workflow.execute_activity("since_removed", start_to_close_timeout=timedelta(hours=1))


@pytest.mark.long
def test_a_history_that_no_longer_replays_is_replaced_with_no_write(env):
    from worker.main import build_worker
    from worker.settings import WorkerSettings

    env.create(pools=edits.ONE_POOL)
    env.wait_condition("amcp", "demo", "SubnetAccessGranted")
    before, workflow_id = len(env.azure.requests()), env.workflow_id()

    async def upgrade_aksflow(client):
        # A queue of its own keeps the earlier release away from other tests' clusters.
        handle = await client.start_workflow(
            AnEarlierRelease.run,
            interface.Start(key=interface.cluster_key(workflow_id)),
            id=workflow_id,
            task_queue=interface.revision_queue(env.namespace),
            id_conflict_policy=WorkflowIDConflictPolicy.TERMINATE_EXISTING,
        )
        async with Worker(
            client,
            task_queue=interface.revision_queue(env.namespace),
            workflows=[AnEarlierRelease],
            workflow_runner=UnsandboxedWorkflowRunner(),
            max_cached_workflows=0,
        ):
            async for event in handle.fetch_history_events(wait_new_event=True):
                if event.HasField("activity_task_scheduled_event_attributes"):
                    break
        settings = WorkerSettings.model_construct(task_queue=env.namespace)
        async with build_worker(client, settings, azure=None, cluster=None):
            await handle.signal(interface.RECHECK_SIGNAL, interface.Recheck())
            (outcome,) = await asyncio.gather(handle.result(), return_exceptions=True)
        return outcome

    outcome = env.stack.temporal(upgrade_aksflow)
    assert isinstance(outcome, WorkflowFailureError)
    assert isinstance(outcome.cause, TerminatedError)
    assert "Nondeterminism" in str(outcome.cause)

    running = WorkflowExecutionStatus.RUNNING
    env.wait_for(lambda: histories.describe(env.stack, workflow_id).status == running, "a new run")
    env.assert_quiet()
    env.wait_condition("amcp", "demo")
    assert env.azure.writes(since=before) == []

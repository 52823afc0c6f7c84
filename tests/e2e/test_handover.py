"""A run of another revision is replaced on purpose. tests/compat does it with a release's code."""

import asyncio

import pytest
from temporalio import workflow
from temporalio.client import WorkflowExecutionStatus
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from tests.support import edits, histories
from workflows import interface


def start_on(env, revision, workflow_id):
    """No worker serves that revision's queue."""
    key = interface.cluster_key(workflow_id)
    return env.stack.temporal(
        lambda client: client.start_workflow(
            interface.workflow_type(key),
            interface.Start(key=key),
            id=workflow_id,
            task_queue=interface.revision_queue("aksflow", revision),
            id_conflict_policy=WorkflowIDConflictPolicy.TERMINATE_EXISTING,
        )
    ).result_run_id


@pytest.mark.long
def test_a_run_of_an_earlier_or_an_abandoned_revision_is_replaced_with_no_write(env):
    env.create(pools=edits.ONE_POOL)
    before, workflow_id = len(env.azure.requests()), env.workflow_id()
    ready = env.condition("amcp", "demo")

    for revision in (interface.REVISION - 1, interface.REVISION + 1):
        old = start_on(env, revision, workflow_id)
        env.wait_for(lambda old=old: histories.describe(env.stack, workflow_id).run_id != old)
        (started,) = histories.runs(env.stack, workflow_id)[0].attributes(
            "workflow_execution_started"
        )
        assert histories.decode(started.input, interface.Start).replaces == old
        status = histories.describe(env.stack, workflow_id, old).status
        assert status == WorkflowExecutionStatus.TERMINATED

    env.assert_quiet()
    assert env.azure.writes(before) == []
    assert env.wait_condition("amcp", "demo")["lastTransitionTime"] == ready["lastTransitionTime"]


@workflow.defn(name=interface.WORKFLOW_TYPE)
class HungWorkflow:
    """Takes signals and does nothing, like a run that waits for an activity which was lost."""

    @workflow.run
    async def run(self) -> None:
        await workflow.wait_condition(lambda: False)


@pytest.mark.long
async def test_a_run_that_is_idle_and_does_not_answer_is_restarted(env):
    await asyncio.to_thread(env.create, pools=edits.ONE_POOL)
    client, queue = await env.stack.temporal_client(), f"hung-{env.namespace}"
    runner = UnsandboxedWorkflowRunner()
    async with Worker(client, task_queue=queue, workflows=[HungWorkflow], workflow_runner=runner):
        await client.start_workflow(
            HungWorkflow.run,
            id=env.workflow_id(),
            task_queue=queue,
            id_conflict_policy=WorkflowIDConflictPolicy.TERMINATE_EXISTING,
        )
        env.patch_spec("mp", "demo-pool0", replicas=3)
        await asyncio.to_thread(
            env.wait_for,
            lambda: env.status("ammp", "demo-pool0")["replicas"] == 3,
            "the edit to be applied",
            timeout=150,
        )

"""A run of another revision is replaced on purpose. tests/compat does it with a release's code."""

import pytest
from temporalio.client import WorkflowExecutionStatus
from temporalio.common import WorkflowIDConflictPolicy

from tests.support import edits, histories
from workflows import interface


def start_on(env, revision, workflow_id):
    """No worker serves that revision's queue."""
    return env.stack.temporal(
        lambda client: client.start_workflow(
            interface.WORKFLOW_TYPE,
            interface.Start(key=interface.cluster_key(workflow_id)),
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

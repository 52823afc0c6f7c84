"""What the Temporal UI shows: steps in plain words, the current wait, search keys."""

import json

from temporalio.api.sdk.v1 import WorkflowMetadata


def step_summaries(events):
    return [
        json.loads(event.user_metadata.summary.data)
        for event in events
        if event.HasField("activity_task_scheduled_event_attributes")
    ]


def current_details(env):
    workflow_id = env.workflow_id()

    async def query(client):
        handle = client.get_workflow_handle(workflow_id)
        return await handle.query("__temporal_workflow_metadata", result_type=WorkflowMetadata)

    return env.stack.temporal(query).current_details


def is_found(env, phase):
    query = (
        f"AksflowNamespace = '{env.namespace}' AND AksflowCluster = 'demo' "
        f"AND AksflowPhase = '{phase}' AND ExecutionStatus = 'Running'"
    )
    return env.stack.temporal(lambda client: client.count_workflows(query)).count == 1


def test_a_running_create_shows_its_step_and_can_be_searched_for(env):
    env.azure.fault("PUT", "/managedClusters/demo$", hold=True)
    env.apply_at_once(env.manifest())

    env.wait_for(lambda: "Creating managed cluster demo (since" in current_details(env))
    env.wait_for(lambda: is_found(env, "Provisioning"))


def test_a_finished_create_reads_as_steps_and_can_be_searched_for(ready_env):
    env = ready_env
    env.wait_for(lambda: is_found(env, "Ready"))
    assert "Nothing is in progress" in current_details(env)

    runbook = [
        "Create resource group demo",
        "Create virtual network demo",
        "Create managed cluster demo",
        "Wait for managed cluster demo",
        "List the nodes of pool pool0",
        "List the nodes of pool pool1",
        "Write Secret demo-kubeconfig",
    ]
    assert [step for step in step_summaries(env.history_events()) if step in runbook] == runbook


def test_only_real_changes_send_a_signal(env):
    env.create(pools={"pool0": {}})

    def signals():
        events = env.history_events()
        return sum(e.HasField("workflow_execution_signaled_event_attributes") for e in events)

    before = signals()
    env.annotate("amcp", "demo", {"note": "not for aksflow"})
    env.patch_spec("mp", "demo-pool0", replicas=3)
    env.wait_for(lambda: len(env.get("mp", "demo-pool0")["spec"]["providerIDList"]) == 3)
    env.wait_condition("mp", "demo-pool0")

    assert signals() == before + 1

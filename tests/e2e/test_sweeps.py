"""An idle workflow sleeps. The sweep wakes it for drift, and the bridge keeps the sweep running."""

import pytest
from temporalio.common import WorkflowIDConflictPolicy

from k8s_bridge.settings import BridgeSettings
from tests.support import edits, histories
from workflows import interface

QUEUE = interface.revision_queue(BridgeSettings.model_fields["task_queue"].default)


def at_rest(env, every):
    """Creates a cluster, and waits until its sweep has passed it a few times."""
    env.create(pools=edits.ONE_POOL)
    env.check_for_drift(every=every)
    env.await_drift_checks(count=3)


def drift_is_corrected(env):
    declared = edits.pool(env, "pool0")["count"]
    edits.change_pool_in_azure(env, "pool0", count=declared + 3)
    env.wait_for(lambda: edits.pool(env, "pool0")["count"] == declared, "the fix")


def test_an_idle_workflow_has_no_timer_and_gains_no_events(env):
    at_rest(env, every=env.drift_interval)
    events = len(env.events_at_rest())
    env.await_drift_checks(count=3)
    assert len(env.history_events()) == events

    drift_is_corrected(env)
    env.wait_condition("ammp", "demo-pool0")
    env.assert_quiet()


@pytest.mark.long
def test_a_terminated_sweep_is_started_again(env):
    at_rest(env, every=0.41)
    sweep_id = interface.sweep_id(QUEUE, 0.41)
    env.stack.temporal(lambda client: client.get_workflow_handle(sweep_id).terminate())
    drift_is_corrected(env)


@pytest.mark.long
def test_clusters_check_themselves_when_their_sweep_is_stuck(env):
    at_rest(env, every=0.42)
    sweep_id = interface.sweep_id(QUEUE, 0.42)
    stuck = env.stack.temporal(
        lambda client: client.start_workflow(
            interface.SWEEP_TYPE,
            id=sweep_id,
            task_queue="no-worker-polls-this",
            id_conflict_policy=WorkflowIDConflictPolicy.TERMINATE_EXISTING,
        )
    )

    def is_woken_by_the_bridge():
        runs = histories.runs(env.stack, env.workflow_id())
        signals = (each for run in runs for each in run.attributes("workflow_execution_signaled"))
        drifts = (each for each in signals if each.signal_name == interface.DRIFT_SIGNAL)
        return any(histories.decode(each.input, interface.Drift).missed for each in drifts)

    # The terminated sweep's last pass may still be running, and would find an earlier drift.
    env.wait_for(is_woken_by_the_bridge, "a signal for the missed passes", timeout=150)
    drift_is_corrected(env)
    assert histories.describe(env.stack, sweep_id).run_id != stuck.first_execution_run_id

"""An idle workflow sleeps. The sweep wakes it for drift, and the bridge keeps the sweep running."""

from itertools import dropwhile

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


def reports_missed_passes(event):
    signal = event.workflow_execution_signaled_event_attributes
    is_drift = signal.signal_name == interface.DRIFT_SIGNAL
    return is_drift and histories.decode(signal.input, interface.Drift).missed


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

    def has_checked_itself():
        runs = histories.runs(env.stack, env.workflow_id())
        events = (event for run in runs for event in run.events)
        since = dropwhile(lambda event: not reports_missed_passes(event), events)
        return any(event.HasField("activity_task_scheduled_event_attributes") for event in since)

    # Nothing has drifted yet, so no pass of a sweep has a reason to wake the workflow.
    env.wait_for(has_checked_itself, "a check after the missed passes", timeout=150)
    drift_is_corrected(env)
    assert histories.describe(env.stack, sweep_id).run_id != stuck.first_execution_run_id

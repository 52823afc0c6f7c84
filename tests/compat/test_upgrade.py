"""Today's code takes over the clusters that a release's code made.

Only the outcome counts: a released run may replay, or be terminated and started anew.
"""

import asyncio
import json
from collections import Counter

import pytest
from temporalio.api.enums.v1 import WorkflowTaskFailedCause as Cause

from aksflow.local import bootstrap
from cluster_model import ledger
from cluster_model.names import LEDGER_ANNOTATION
from k8s_bridge.kinds import cluster_key
from tests.compat import states
from tests.compat.losses import lost, stored_ledger
from tests.compat.release import RELEASES
from tests.compat.released_stack import released_stack
from tests.support import edits, histories
from tests.support.env import Env
from tests.support.outsider import written
from tests.support.stack import Disruptor

pytestmark = [pytest.mark.long, pytest.mark.exclusive]

# Temporal fails a task that a signal or a termination overtakes. Neither is the code's fault.
HARMLESS = (
    Cause.WORKFLOW_TASK_FAILED_CAUSE_UNHANDLED_COMMAND,
    Cause.WORKFLOW_TASK_FAILED_CAUSE_FORCE_CLOSE_COMMAND,
)


@pytest.fixture(params=RELEASES, ids=lambda release: release.commit)
def released(request, tmp_path):
    with released_stack(request.param.commit, tmp_path) as stack:
        yield stack


def test_todays_code_carries_on_from_a_released_stacks_folder(released):
    fleet = Fleet(released)
    stopped = released.aksflow(
        "local", "down", "--dir", released.folder.root, env=released.released_env
    )
    assert stopped.returncode == 0, stopped.stderr
    assert not released.local.process("worker")

    released.need()
    fleet.finish_the_rotation()

    fleet.assert_taken_over()
    assert fleet.writes(fleet.ready) == []
    fleet.assert_timeline_is_kept(fleet.ready)


def test_old_and_new_processes_run_side_by_side(released):
    disrupt = Disruptor(released)
    disrupt.restart("simulator")  # It stands for Azure, which has whatever today's code needs.
    fleet = Fleet(released)

    # As a rolling `helm upgrade` goes: CRDs and rights, then new pods, then the old ones' end.
    asyncio.run(bootstrap.prepare_kubernetes(released.folder.kubeconfig(), ["worker", "bridge"]))
    disrupt.second("worker")
    disrupt.second("bridge")
    fleet.ready.patch_spec("ammp", "demo-pool0", nodeLabels={"edited": "meanwhile"})
    fleet.finish_the_rotation()
    fleet.ready.wait_condition("ammp", "demo-pool0")
    disrupt.terminate("worker")
    disrupt.terminate("bridge")

    fleet.assert_taken_over()
    assert fleet.writes(fleet.ready) == ["PUT agentPools/pool0"]
    assert edits.pool(fleet.ready, "pool0")["nodeLabels"] == {"edited": "meanwhile"}


class Fleet:
    """A cluster that is Ready, one that is stalled and one in mid-rotation, as they were left."""

    def __init__(self, stack):
        self._stack = stack
        self._envs = [Env(stack, name) for name in ("ready", "stalled", "rotating")]
        self.ready, self.stalled, self.rotating = self._envs
        self._manifests = {env: states.begin(env) for env in self._envs}
        for env in self._envs:
            env.wait_ready(self._manifests[env])
        states.stall(self.stalled, self._manifests[self.stalled])
        states.rotate_halfway(self.rotating)
        self._stand_in = written(self.rotating)[-2].removeprefix("PUT ")
        self._steps = {env: self._timeline(env, stack.released_env) for env in self._envs}
        self._ledgers = {env: stored_ledger(_annotation(env)) for env in self._envs}
        self._requests = {env: len(env.azure.requests()) for env in self._envs}

    def writes(self, env):
        return written(env, self._requests[env])

    def finish_the_rotation(self):
        self.rotating.azure.clear_faults()
        self.rotating.wait_ready(self._manifests[self.rotating])

    def assert_taken_over(self):
        """Once only today's processes are left, so the checks for drift are theirs."""
        # Status about a new generation cannot be left over from the release.
        self.stalled.patch_spec("ammp", "demo-pool1", nodeLabels={"edited": "afterwards"})
        for env in self._envs:
            env.check_for_drift()
        for env in self._envs:
            env.await_drift_checks(count=3)
            env.check_for_drift(every=None)
        self.stalled.wait_condition("ammp", "demo-pool1", "Stalled")
        for env in (self.ready, self.rotating):
            env.wait_ready(self._manifests[env])

        assert self._failures() == []
        assert self.writes(self.stalled) == []
        assert self.writes(self.rotating) == ["PUT agentPools/pool0", f"DELETE {self._stand_in}"]
        assert edits.pool(self.rotating, "pool0")["vmSize"] == states.LARGER
        for env in self._envs:
            assert self._lost_from_ledger(env) == [], env.namespace
        for env in (self.stalled, self.rotating):
            self.assert_timeline_is_kept(env)

    def assert_timeline_is_kept(self, env):
        assert self._steps[env] - self._timeline(env) == Counter(), env.namespace

    def _timeline(self, env, variables=None):
        """The steps that had completed. One that was running may have ended in any way."""
        arguments = ("timeline", "demo", "-n", env.namespace, "-o", "json")
        shown = self._stack.aksflow(*arguments, "--request-timeout=60s", env=variables)
        assert shown.returncode == 0, shown.stderr
        steps = json.loads(shown.stdout)["steps"]
        completed = Counter(step["summary"] for step in steps if step["outcome"] == "completed")
        assert completed
        return completed

    def _lost_from_ledger(self, env):
        before = self._ledgers[env]
        now = ledger.decode(_annotation(env), cluster_key(env.get("amcp", "demo")))
        if env is self.rotating:  # The temporary pool has gone, and pool0 has other values.
            entries = {
                key: entry | {"applied": {}} if entry["ref"]["kind"] == "pool" else entry
                for key, entry in before["entries"].items()
                if not key.endswith(self._stand_in.partition("/")[2])
            }
            before = before | {"entries": entries}
        return lost(before, now.model_dump(mode="json"))

    def _failures(self):
        """In every run that Temporal has, those that nothing continues included."""

        async def fetch(client):
            return [each async for each in client.list_workflows().map_histories()]

        def listed():  # The list lags behind.
            latest = {histories.describe(self._stack, e.workflow_id()).run_id for e in self._envs}
            found = self._stack.temporal(fetch)
            return latest <= {history.run_id for history in found} and found

        return [
            (history.workflow_id, event)
            for history in self.ready.wait_for(listed, "Temporal to list every run")
            for event in history.events
            if event.HasField("workflow_execution_failed_event_attributes")
            or (
                event.HasField("workflow_task_failed_event_attributes")
                and event.workflow_task_failed_event_attributes.cause not in HARMLESS
            )
        ]


def _annotation(env):
    return env.get("amcp", "demo")["metadata"]["annotations"][LEDGER_ANNOTATION]

"""A test's environment on the full stack: a namespace and a subscription of its own.

def test_a_pool_scales(env):
    env.create()
    before = len(env.azure.requests())
    env.patch_spec("mp", "demo-pool1", replicas=3)
    env.wait_for(lambda: env.status("mp", "demo-pool1")["readyReplicas"] == 3)
    assert len(env.azure.writes(since=before)) == 1
"""

import contextlib
import json
import re
import uuid
from dataclasses import dataclass

import requests
from temporalio.service import RPCError

from tests.support import histories
from tests.support.azure import Subscription
from tests.support.base_env import DRIFT_CHECKS, BaseEnv
from tests.support.kube import Namespace, RefusedError
from tests.support.stack import SPEED
from workflows.interface import DRIFT_SIGNAL, Drift


@dataclass(frozen=True)
class QuietState:
    """The state of an environment when `assert_quiet` last passed."""

    ready: dict[str, bool]
    """Whether each cluster that was found quiet had the phase Ready, by name."""
    writes: int
    changes: int
    """`SharedStack.changes` at the time."""


class Env(BaseEnv, Namespace):
    def __init__(self, stack, test_name="test", *, namespace=None, subscription=None):
        words = re.sub(r"[^a-z0-9]+", "-", test_name.lower().removeprefix("test_"))
        super().__init__(stack, namespace or f"t{uuid.uuid4().hex[:6]}-{words[:30]}".strip("-"))
        self.subscription = subscription or str(uuid.uuid4())
        self.azure = Subscription(stack, self.subscription)
        self.neighbours = []
        self.quiet = None
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}})

    def neighbour(self):
        """Another namespace and subscription, cleaned up with this one."""
        self.neighbours.append(Env(self.stack, "neighbour"))
        return self.neighbours[-1]

    def assert_quiet(self, name="demo"):
        """Also enrols the cluster in the checks of quiet.py, which run after the test."""
        __tracebackhide__ = True
        super().assert_quiet(name)
        earlier = [each for each in (self.quiet.ready if self.quiet else ()) if self.is_ready(each)]
        ready = {each: self.is_ready(each) for each in (*earlier, name)}
        self.quiet = QuietState(ready, len(self.azure.writes()), self.stack.changes)

    def is_ready(self, name="demo"):
        return self.control_plane_status(name).get("phase") == "Ready"

    def azure_time(self, timestamp):
        """Converts a timestamp of the simulator to seconds of simulated time."""
        return timestamp * SPEED

    def workflow_id(self, name="demo"):
        return self.wait_for(lambda: self.control_plane_status(name)["workflowID"], "a workflow")

    def history_events(self, name="demo"):
        """The events of every run, since timing decides when the workflow continues as new."""
        runs = histories.runs(self.stack, self.workflow_id(name))
        return [event for run in runs for event in run.events]

    def events_at_rest(self, name="demo"):
        """Waits until the workflow has left its checks to the sweep, and returns its events.

        It still writes status after its last read, so neither Azure nor a condition shows this.
        """
        __tracebackhide__ = True

        def resting():
            runs = histories.runs(self.stack, self.workflow_id(name))
            is_resting = runs[-1].is_idle and any(run.watches() for run in runs)
            return is_resting and [event for run in runs for event in run.events]

        what = f"the workflow of {name} to have no task, activity or timer"
        self.wait_for(resting, what)
        self.await_drift_checks(name, count=2)  # A pass under way may have an earlier watch.
        return self.wait_for(resting, what)

    def continue_as_new(self, name="demo", *, workflow_id=None):
        """Has an idle workflow start a new run, as a sweep does after a change of keys."""
        workflow_id, request = workflow_id or self.workflow_id(name), Drift(new_run=True)
        first = histories.describe(self.stack, workflow_id).run_id

        def has_continued():
            if histories.describe(self.stack, workflow_id).run_id != first:
                return True
            with contextlib.suppress(RPCError):  # The run may have just ended.
                self.stack.temporal(
                    lambda c: c.get_workflow_handle(workflow_id, run_id=first).signal(
                        DRIFT_SIGNAL, request
                    )
                )
            return False

        self.wait_for(has_continued, "a new run")

    def history(self, name="demo"):
        """The `WorkflowHistory` of the cluster's latest run."""
        workflow_id = self.workflow_id(name)
        return self.stack.temporal(lambda c: c.get_workflow_handle(workflow_id).fetch_history())

    def log_lines(self, *components, levels=None):
        """The worker's and the bridge's lines that mention this namespace or subscription."""
        lines = self.stack.log_lines(*components, containing=(self.namespace, self.subscription))
        return [line for line in lines if levels is None or line.get("level") in levels]

    def warnings(self):
        return self.log_lines(levels=("warning", "error", "critical", "raw"))

    def log_tail(self):
        return "\n".join(json.dumps(line)[:2000] for line in self.log_lines()[-30:])

    def describe(self):
        lines = []
        with contextlib.suppress(requests.ConnectionError, RefusedError):
            lines += self._describe_objects()
        with contextlib.suppress(requests.ConnectionError):
            if self.stack.local.process("simulator"):
                lines += self._describe_calls()
        return "\n".join(lines)

    def close(self, keep_objects=False):
        """Deletion goes on in the background. A server that the test killed may still be down."""
        for neighbour in self.neighbours:
            neighbour.close(keep_objects)
        with contextlib.suppress(requests.ConnectionError):
            self.azure.clear_faults()
        with contextlib.suppress(requests.ConnectionError, RefusedError):
            if keep_objects:
                self._park()
            else:
                self.delete("Namespace", self.namespace)

    def _park(self):
        """Leaves the clusters in place but idle: no drift checks, and no retries."""
        for item in self.control_planes():
            name, phase = item["metadata"]["name"], item.get("status", {}).get("phase")
            # A paused cluster makes no drift checks, which the check after the restart needs.
            if phase != "Ready" and not (self.quiet and name in self.quiet.ready):
                self.annotate_control_plane(name, {"cluster.x-k8s.io/paused": "true"})
            elif DRIFT_CHECKS in item["metadata"].get("annotations", {}):
                self.check_for_drift(name, None)

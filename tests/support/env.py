"""One test's corner of the stack: a namespace, a subscription, and ways to wait on both.

def test_a_pool_scales(env):
    env.create()
    before = len(env.azure.requests())
    env.patch_spec("mp", "demo-pool1", replicas=3)
    env.wait_for(lambda: env.status("mp", "demo-pool1")["readyReplicas"] == 3)
    assert len(env.azure.writes(since=before)) == 1
"""

import contextlib
import json
import os
import re
import time
import uuid

import pytest
import requests

from tests.support import histories
from tests.support.azure import Subscription
from tests.support.kube import CLUSTER_KINDS, Namespace, RefusedError, objects
from tests.support.manifests import Manifest

TIMEOUT = float(os.environ.get("AKSFLOW_TEST_PATIENCE", 90))
_DRIFT_CHECKS = "aksflow.io/drift-check-seconds"
_ROLE_STEP = "the cluster's access to"


class Env(Namespace):
    def __init__(self, stack, test_name="test", *, namespace=None, subscription=None):
        words = re.sub(r"[^a-z0-9]+", "-", test_name.lower().removeprefix("test_"))
        super().__init__(stack, namespace or f"t{uuid.uuid4().hex[:6]}-{words[:30]}".strip("-"))
        self.subscription = subscription or str(uuid.uuid4())
        self.azure = Subscription(stack, self.subscription)
        self._neighbours = []
        self._quiet = {}
        self.apply({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace}})

    def neighbour(self):
        """Another namespace and subscription, cleaned up with this one."""
        self._neighbours.append(Env(self.stack, "neighbour"))
        return self._neighbours[-1]

    def manifest(self, name="demo", **overrides):
        return Manifest(self.namespace, self.subscription, name, **overrides)

    def create(self, name="demo", **overrides):
        """Applies a manifest, waits until all of it is Ready, and returns it."""
        manifest = self.manifest(name, **overrides)
        self.apply_at_once(manifest)
        self.wait_ready(manifest)
        return manifest

    def apply_at_once(self, manifest):
        """The identity goes last, as in CAPZ's template, so nothing starts on half a manifest."""
        self.apply(manifest.without(manifest.identity), manifest.identity)

    def status(self, kind, name):
        return (self.get(kind, name) or {}).get("status", {})

    def condition(self, kind, name, condition_type="Ready"):
        """None unless it was written about the object's current generation."""
        item = self.get(kind, name) or {}
        status = item.get("status", {})
        for condition in status.get("conditions", ()):
            observed = condition.get("observedGeneration", status.get("observedGeneration"))
            if condition["type"] == condition_type and observed == item["metadata"]["generation"]:
                return condition
        return None

    def wait_for(self, probe, what=None, *, timeout=TIMEOUT):
        """Returns the first true result. A missing key or index counts as not yet."""
        __tracebackhide__ = True
        deadline, pause = time.monotonic() + timeout, 0.05
        while True:
            try:
                if outcome := probe():
                    return outcome
            except LookupError as error:
                outcome = error
            if time.monotonic() > deadline:
                waited = f"Waited {timeout} s for {what or 'a probe'}; last saw {outcome!r}"
                pytest.fail(f"{waited}\n{self.describe()}")
            time.sleep(pause)
            pause = min(pause * 1.5, 0.3)

    def wait_condition(
        self, kind, name, condition_type="Ready", status="True", reason=None, *, timeout=TIMEOUT
    ):
        """Returns the condition."""
        __tracebackhide__ = True

        def reached():
            found = self.condition(kind, name, condition_type)
            wanted = found and found["status"] == str(status) and reason in (None, found["reason"])
            return found if wanted else None

        what = f"{kind}/{name} to have {condition_type}={status} {reason or ''}".strip()
        return self.wait_for(reached, what, timeout=timeout)

    def wait_ready(self, *manifests, timeout=TIMEOUT):
        """Every object of the manifests that has conditions, and the write that may trail Ready."""
        __tracebackhide__ = True
        for item in objects(manifests):
            if item["kind"] in CLUSTER_KINDS:
                self.wait_condition(item["kind"], item["metadata"]["name"], timeout=timeout)
            if item["kind"] == "AzureManagedControlPlane":
                self.await_subnet_role(item["metadata"]["name"], timeout=timeout)

    def await_subnet_role(self, name="demo", *, timeout=TIMEOUT):
        """Ready does not wait for the role assignment. Its condition names the step meanwhile."""
        __tracebackhide__ = True

        def pending():
            return any(
                c["type"] == "SubnetAccessGranted" and _ROLE_STEP in c.get("message", "")
                for c in self.status("amcp", name).get("conditions", ())
            )

        self.wait_for(lambda: not pending(), f"the role of {name} on its subnet", timeout=timeout)

    def wait_gone(self, kind, name, *, timeout=TIMEOUT):
        __tracebackhide__ = True
        self.wait_for(lambda: not self.get(kind, name), f"{kind}/{name} to go", timeout=timeout)

    def wait_all_gone(self, *manifests, timeout=TIMEOUT):
        __tracebackhide__ = True
        for item in objects(manifests):
            self.wait_gone(item["kind"], item["metadata"]["name"], timeout=timeout)

    def wait_provisioned(self, path, state="Succeeded", *, timeout=TIMEOUT):
        """Waits for a resource in Azure, and returns it."""
        __tracebackhide__ = True

        def reached():
            resource = self.azure.get(path) or {}
            return resource if resource["properties"]["provisioningState"] == state else None

        return self.wait_for(reached, f"{path} to be {state}", timeout=timeout)

    def check_for_drift(self, name="demo", every=0.3):
        """The shared stack makes no drift checks unless a cluster asks. None turns them off."""
        self.annotate("amcp", name, {_DRIFT_CHECKS: every and str(every)})

    def await_drift_checks(self, name="demo", count=1, *, since=None):
        """Counts reads of the cluster's group, which every check makes and no wait does."""
        __tracebackhide__ = True
        since = len(self.azure.requests()) if since is None else since
        spec = self.get("amcp", name)["spec"]
        group = self.azure.group_id(spec.get("resourceGroupName", name)).lower()

        def checks():
            return sum(
                r.method == "GET" and r.path.lower() == group for r in self.azure.requests(since)
            )

        self.wait_for(lambda: checks() >= count, f"{count} drift checks of {name}")

    def assert_quiet(self, name="demo"):
        """No write over five drift checks, nor after the worker's restart when the run ends."""
        __tracebackhide__ = True
        self.await_subnet_role(name)
        before = len(self.azure.requests())
        usual = self.get("amcp", name)["metadata"].get("annotations", {}).get(_DRIFT_CHECKS)
        self.check_for_drift(name)
        self.await_drift_checks(name, 6, since=before)  # The sixth shows the fifth's outcome.
        self.check_for_drift(name, usual)
        assert self.azure.writes(since=before) == [], f"{name} is not quiet\n{self.describe()}"
        self._quiet[name] = len(self.azure.writes())

    def still_quiet(self):
        """The clusters that were found quiet, if nothing has been written since."""
        if not self._quiet or max(self._quiet.values()) != len(self.azure.writes()):
            return []
        return [name for name in self._quiet if self.status("amcp", name).get("phase") == "Ready"]

    def workflow_id(self, name="demo"):
        return self.wait_for(lambda: self.status("amcp", name)["workflowID"], "a workflow")

    def history_events(self, name="demo"):
        """Of every run, since timing decides when the workflow continues as new."""
        runs = histories.runs(self.stack, self.workflow_id(name))
        return [event for run in runs for event in run.events]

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
            for kind in CLUSTER_KINDS:
                for item in self.list(kind):
                    lines += _describe(kind, item)
        with contextlib.suppress(requests.ConnectionError):
            if self.stack.local.process("simulator"):
                lines += ["Last Azure calls:", *(f"  {r}" for r in self.azure.requests()[-15:])]
        return "\n".join(lines)

    def close(self, keep_objects=False):
        """Deletion goes on in the background. A server that the test killed may still be down."""
        for neighbour in self._neighbours:
            neighbour.close(keep_objects)
        with contextlib.suppress(requests.ConnectionError):
            self.azure.clear_faults()
        with contextlib.suppress(requests.ConnectionError, RefusedError):
            if keep_objects:
                self._park()
            else:
                self.delete("Namespace", self.namespace)

    def _park(self):
        """Leaves the clusters standing at no cost: no drift checks, and no retries."""
        for item in self.list("amcp"):
            name, phase = item["metadata"]["name"], item.get("status", {}).get("phase")
            if phase != "Ready":
                self.annotate("amcp", name, {"cluster.x-k8s.io/paused": "true"})
            elif _DRIFT_CHECKS in item["metadata"].get("annotations", {}):
                self.check_for_drift(name, None)


def _describe(kind, item):
    metadata = item["metadata"]
    going = f", deleting, held by {metadata.get('finalizers')}" * ("deletionTimestamp" in metadata)
    yield f"{kind}/{metadata['name']} (generation {metadata['generation']}{going})"
    for c in item.get("status", {}).get("conditions", ()):
        seen = c.get("observedGeneration")
        yield f"  {c['type']}={c['status']} @{seen} {c.get('reason')}: {c.get('message', '')}"

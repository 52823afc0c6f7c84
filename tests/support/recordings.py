"""The file format of recorded workflow histories, and the clusters that recordings share."""

import gzip
import json

from temporalio.client import WorkflowHistory

from tests.support.bridge.self_managed_core import SelfManagedCore
from tests.support.self_managed import SelfManagedCluster

POOL, MACHINE = "demo-mp-0", "demo-cp-0"
SELF_MANAGED = {
    "azure-cluster": ("AzureCluster", "demo"),
    "azure-machine": ("AzureMachine", MACHINE),
    "azure-machine-pool": ("AzureMachinePool", POOL),
}
"""The kind and name of each object of `start_self_managed` that has a workflow."""

# These name the machine, its processes or its folders, and replay needs none of them.
_LOCAL = {"identity", "stackTrace", "lastWorkerIdentity", "workerVersion", "binaryChecksum"}


def dumps(workflow_id, runs):
    found = [_scrubbed(WorkflowHistory(workflow_id, run.events).to_json_dict()) for run in runs]
    return json.dumps({"workflowId": workflow_id, "runs": found}, separators=(",", ":"))


def compress(text):
    return gzip.compress(text.encode(), mtime=0)


def load(path):
    """Returns the history of each run, oldest first."""
    recording = json.loads(gzip.decompress(path.read_bytes()))
    return [WorkflowHistory.from_json(recording["workflowId"], run) for run in recording["runs"]]


def start_self_managed(env):
    """Runs a control plane machine and a pool of two. Returns the manifest and the fake core."""
    manifest = SelfManagedCluster(env.namespace, env.subscription, stored=False)
    manifest.add_template("demo-control-plane")
    manifest.add_pool(POOL, replicas=2)
    core = SelfManagedCore(env)
    core.control_plane_machines = [MACHINE]
    env.apply(manifest)
    core.await_running(3)
    return manifest, core


def _scrubbed(value):
    if isinstance(value, list):
        return [_scrubbed(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("kind") == "TASK_QUEUE_KIND_STICKY":
        return {**value, "name": "sticky"}
    return {key: _scrubbed(item) for key, item in value.items() if key not in _LOCAL}

"""Records what a release stores. `python -m tests.compat.freeze` runs it, once for each release."""

import json
import os
import socket
from pathlib import Path

import pytest

from benchmarks.source import ROOT
from cluster_model.names import LEDGER_ANNOTATION
from tests.compat import states
from tests.support import histories, recordings
from tests.support.bridge.self_managed_core import installed_with_machines
from tests.support.change_policies import stage
from tests.support.cluster_operations import NEW_IMAGE, operation, wait_phase
from tests.support.edits import ONE_POOL
from tests.support.kube import ALL_CLUSTER_KINDS, CORE, SELF_MANAGED_KINDS

_COMMON_KINDS = ("AzureClusterIdentity", "ChangePolicy", "Approval", "ClusterOperation")
# Beside core Cluster API, its own kinds are not aksflow's to validate.
_SELF_MANAGED_KINDS = [kind for kind, version in SELF_MANAGED_KINDS.items() if version != CORE]


@pytest.fixture
def ready(env):
    manifest = states.begin(env)
    env.wait_ready(manifest)
    return manifest


def test_idle(env, ready):
    _save(env, ready, "idle")


def test_continued(env, ready):
    _continue_as_new(env)
    _save(env, ready, "continued")


def test_stalled(env, ready):
    """With one pool that Azure failed and one that preflight holds back, in carried state too."""
    env.azure.fault("PUT", "/agentPools/pool2$", times=None, fail="QuotaExceeded")
    env.apply(ready.add_pool("pool2"))
    env.wait_condition("ammp", "demo-pool2", "Stalled")
    states.stall(env, ready)
    _continue_as_new(env)
    _save(env, ready, "stalled")


def test_mid_rotation(env, ready):
    states.rotate_halfway(env)
    _save(env, ready, "mid-rotation")


def test_packed(env):
    """So large that its ledger and its payloads are stored compressed."""
    labels = {f"{('a' * 60 + '.') * 3}example/{'c' * 50}{n}": "d" * 60 for n in range(250)}
    manifest = env.create(pools={"pool0": {"nodeLabels": labels}})
    _save(env, manifest, "packed")


def test_aso(env):
    """With an embedded resource, and a ClusterOperation that has ended."""
    manifest = env.aso_manifest(pools=ONE_POOL)
    manifest.add(manifest.managed_cluster, "UserAssignedIdentity", "app", owner="demo")
    env.bring_up(manifest)
    env.azure.configure(node_image=NEW_IMAGE)
    env.apply(operation())
    wait_phase(env, "op", "Succeeded")
    _continue_as_new(env)
    _save(env, manifest, "idle-aso")


def test_mid_rollout(env, policies):
    """One cluster has been approved and upgraded, and another still waits for its approval."""
    manifests = policies.create({"demo": "prod", "other": "prod"})
    policies.apply(stage("prod", approval="Required"))
    for name in manifests:
        env.patch_spec("amcp", name, version="v1.34.5")
    for name in manifests:
        policies.wait_held(name, "WaitingForApproval")
    policies.decide("demo")
    env.wait_for(lambda: env.status("amcp", "demo")["version"] == "v1.34.5", "the upgrade")
    env.wait_ready(manifests["demo"])
    _save(env, manifests["demo"], "approved")


def test_self_managed(env, disrupt):
    with installed_with_machines(env, disrupt):
        manifest, core = recordings.start_self_managed(env)
        for name, owner in recordings.SELF_MANAGED.items():
            env.continue_as_new(workflow_id=env.status(*owner)["workflowID"])
            _save(env, manifest, f"idle-{name}", env.get(*owner), _SELF_MANAGED_KINDS)
        env.delete("Cluster", "demo")
        core.until(lambda: not env.get("Cluster", "demo"), "the cluster to go")


def _continue_as_new(env):
    env.continue_as_new()
    env.check_for_drift()
    env.await_drift_checks(count=2)


def _save(env, manifest, name, owner=None, kinds=ALL_CLUSTER_KINDS):
    """`owner` is the object that has the workflow and the ledger."""
    owner = owner or env.control_plane("demo")
    workflow_id = owner["status"]["workflowID"]
    runs = histories.runs(env.stack, workflow_id)
    credential = manifest.secret["stringData"]
    secret = credential.get("clientSecret") or credential["AZURE_CLIENT_SECRET"]
    assert secret.encode() not in histories.stored(runs)
    objects = [item for kind in (*kinds, *_COMMON_KINDS) for item in env.list(kind)]
    for item in objects:
        item["metadata"].pop("managedFields", None)
    tags = {
        key: found
        for key, body in env.azure.resources().items()
        if (found := body.get("tags") or body["properties"].get("tags"))
    }
    files = {
        f"histories/{name}.json.gz": recordings.dumps(workflow_id, runs),
        f"objects/{name}.json.gz": json.dumps({"kubernetes": objects, "azureTags": tags}),
        f"ledgers/{name}.txt": owner["metadata"]["annotations"][LEDGER_ANNOTATION],
    }
    private = [f"@{socket.gethostname()}", str(ROOT), str(env.stack.folder.root)]
    for file, text in files.items():
        assert not [word for word in (*private, secret) if word in text], file
        path = Path(os.environ["AKSFLOW_TEST_FREEZE_INTO"], file)
        path.parent.mkdir(exist_ok=True)
        with path.open("xb") as new:
            new.write(recordings.compress(text) if path.suffix == ".gz" else text.encode())

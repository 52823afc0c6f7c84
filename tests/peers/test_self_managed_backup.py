"""The procedures of docs/how-to/backup.md for self-managed clusters, with real clusterctl."""

import copy
import json
import re
import shutil
from pathlib import Path

import pytest
import yaml

from cluster_model.frontends.metadata import is_deleting
from cluster_model.names import LAST_APPLIED_ANNOTATION, PAUSED_ANNOTATION, VERIFIED_ANNOTATION
from tests.peers import test_self_managed
from tests.peers.test_cluster_api import in_workload, nodes
from tests.peers.test_self_managed import (  # noqa: F401
    KINDS,
    _kubeadm_providers,
    machines_of,
    wait_running,
)
from tests.support import gitops
from tests.support.backups import aksflow
from tests.support.bridge.core_cluster_api import is_verified
from tests.support.examples import SELF_MANAGED
from tests.support.manifests import reference_to
from tests.support.self_managed import SelfManagedCluster, name_of

pytestmark = pytest.mark.timeout(600)
env = test_self_managed.env

PAGE = Path(__file__).parents[2] / "docs/how-to/backup.md"
DEPLOYMENT = "demo-md"
WORKFLOW_KINDS = ("AzureCluster", "AzureMachine", "AzureMachinePool")
VERIFIED_KINDS = (*WORKFLOW_KINDS, "AzureMachinePoolMachine", "Cluster", "MachinePool")


def manifest_for(env):
    """The example by kind, with an identity and a MachineDeployment, and one machine in each."""
    items = {item["kind"]: item for item in yaml.safe_load_all(SELF_MANAGED.read_text())}
    built = SelfManagedCluster(env.namespace, env.subscription, stored=False)
    built.secret["metadata"]["labels"] = {"clusterctl.cluster.x-k8s.io/move": ""}
    items["AzureCluster"]["spec"] |= {
        "subscriptionID": env.subscription,
        "identityRef": reference_to(built.identity),
    }
    items["MachinePool"]["spec"]["replicas"] = 1

    config = items["KubeadmConfig"]
    template = config | {
        "kind": "KubeadmConfigTemplate",
        "metadata": {"name": DEPLOYMENT},
        "spec": {"template": {"spec": config["spec"]}},
    }
    deployment = copy.deepcopy(items["MachinePool"])
    deployment |= {"kind": "MachineDeployment", "metadata": {"name": DEPLOYMENT}}
    deployment["spec"]["selector"] = {}
    machine = deployment["spec"]["template"]["spec"]
    machine["bootstrap"]["configRef"] |= {"kind": template["kind"], "name": DEPLOYMENT}
    machine["infrastructureRef"] |= {"kind": "AzureMachineTemplate", "name": "demo-control-plane"}
    added = (built.secret, built.identity, template, deployment)
    return {item["kind"]: item for item in (*added, *items.values())}


def apply(env, manifest, machines):
    env.kubectl("apply", "--filename=-", stdin=manifest.values())
    wait_running(env, machines)
    aksflow(env, "wait", "demo", "--timeout=100s")


@pytest.fixture
def move(env, clusterctl):
    """Runs `clusterctl move` with one of its two flags for a folder."""
    namespace, kubeconfig = f"--namespace={env.namespace}", str(env.stack.folder.kubeconfig())
    return lambda flag, folder: clusterctl("move", namespace, flag, folder, KUBECONFIG=kubeconfig)


def lose_management_cluster(env):
    """Leaves a new one with nothing but the namespace. Azure and the workload cluster run on."""
    local = env.stack.local
    for name in reversed(local.config.components):
        if name != "simulator":
            local.kill(name)
    for name in ("etcd", "temporal"):
        shutil.rmtree(data := local.folder.data(name))
        data.mkdir(mode=0o700)
    local.up(ports={})
    env.kubectl("create", "namespace", env.namespace)
    assert env.kubectl("get", KINDS, "--output=name").stdout == ""


def running(env):
    """What must be the same after a restore."""
    return {
        "Machines": {name_of(each): each["spec"]["providerID"] for each in machines_of(env)},
        "Nodes": {name_of(each): (each["metadata"]["uid"], each["spec"]) for each in nodes(env)},
        "certificate authority": env.secret("demo-ca"),
    }


def restore_paused(env, move, backup):
    """Steps 2 and 3 of the restore."""
    file = backup / f"Cluster_{env.namespace}_demo.yaml"
    annotations = f"{PAUSED_ANNOTATION}=true", f"{LAST_APPLIED_ANNOTATION}-"
    cluster = env.kubectl("annotate", "--local", "--filename", file, *annotations, "--output=yaml")
    env.kubectl("create", "--filename=-", stdin=cluster.stdout)
    move("--from-directory", backup)


def resume(env, manifest, machines):
    """Step 4 of the restore. Returns the steps that `aksflow plan` showed."""
    files = yaml.safe_dump_all(manifest.values())
    env.kubectl("apply", "--filename=-", stdin=files)
    plan = json.loads(aksflow(env, "plan", "--filename=-", "--output=json", stdin=files))
    aksflow(env, "resume", "demo")
    aksflow(env, "wait", "demo", "--timeout=100s")
    wait_running(env, machines)
    return [step for cluster in plan["clusters"] for step in cluster["steps"]]


def deployed_machine(env):
    [name] = (each for each in map(name_of, machines_of(env)) if each.startswith(DEPLOYMENT))
    return name


def health(env):
    return {gitops.health(each) for kind in WORKFLOW_KINDS for each in env.list(kind)}


def assert_scales_and_is_deleted(env, manifest):
    """The restored objects own all that the lost ones made."""
    env.wait_for(lambda: all(is_verified(o) for kind in VERIFIED_KINDS for o in env.list(kind)))
    removed = deployed_machine(env)
    manifest["MachineDeployment"]["spec"]["replicas"] = 0
    manifest["MachinePool"]["spec"]["replicas"] += 1
    env.kubectl("apply", "--filename=-", stdin=manifest.values())
    env.wait_gone("Machine", removed)
    wait_running(env, 1 + manifest["MachinePool"]["spec"]["replicas"])
    assert [path for path in env.azure.resources() if removed in path] == []

    env.delete("Cluster", "demo")
    env.wait_gone("Cluster", "demo", timeout=180)
    assert env.azure.resources() == {}
    assert env.azure.refused() == []


def test_a_lost_management_cluster_is_restored_from_an_older_backup(env, move, tmp_path):
    manifest, backup = manifest_for(env), tmp_path / "backup"
    apply(env, manifest, 3)
    backup.mkdir()
    move("--to-directory", backup)
    manifest["MachinePool"]["spec"]["replicas"] = 2
    apply(env, manifest, 4)
    before, expected = len(env.azure.requests()), running(env)

    lose_management_cluster(env)
    restore_paused(env, move, backup)
    env.wait_for(lambda: health(env) == {("Current", "Suspended")}, "every object to be paused")
    steps = resume(env, manifest, 4)

    assert (steps, env.azure.writes(since=before), running(env)) == ([], [], expected)
    env.wait_for(lambda: health(env) == {("Current", "Healthy")}, "every object to be healthy")
    assert_scales_and_is_deleted(env, manifest)


def test_a_machine_and_a_token_that_were_replaced_since_the_backup(env, move, tmp_path):
    manifest, backup = manifest_for(env), tmp_path / "backup"
    apply(env, manifest, 3)
    backup.mkdir()
    move("--to-directory", backup)
    old = deployed_machine(env)
    env.delete("Machine", old)
    env.wait_gone("Machine", old)
    wait_running(env, 3)
    new = deployed_machine(env)
    in_workload(env, "delete", "secrets", "--all", "--namespace=kube-system")

    lose_management_cluster(env)
    before = len(env.azure.requests())
    restore_paused(env, move, backup)
    aksflow(env, "resume", "demo")
    env.wait_condition("AzureMachine", old, "Stalled", reason="VMDeleted")
    [write] = env.wait_for(lambda: env.azure.writes(since=before), "a write of the new token")
    assert write.path.endswith("/virtualMachineScaleSets/demo-workers")

    env.delete("Machine", old)
    env.wait_gone("Machine", old)
    aksflow(env, "wait", "demo", "--timeout=100s")
    assert deployed_machine(env) not in (old, new)
    assert new in map(name_of, nodes(env))
    assert [each for each in env.azure.writes(since=before) if each.method == "DELETE"] == []


def test_objects_that_were_released_after_a_plain_restore_are_restored_again(env, move, tmp_path):
    manifest, backup = manifest_for(env), tmp_path / "backup"
    apply(env, manifest, 3)
    # Unpaused, core would race the garbage collector to correct the owner references.
    aksflow(env, "pause", "demo")
    kinds = f"{KINDS},kubeadmconfigtemplates,azureclusteridentities"
    raw = env.kubectl("get", kinds, "--output=yaml").stdout
    before, expected = len(env.azure.requests()), running(env)

    lose_management_cluster(env)
    env.kubectl("create", "--filename=-", stdin=raw)
    env.wait_for(lambda: all(is_deleting(o) for kind in WORKFLOW_KINDS for o in env.list(kind)))
    env.patch_spec("Cluster", "demo", paused=False)
    env.wait_for(lambda: release_messages(env).keys() == set(WORKFLOW_KINDS), "the Events")
    for message in release_messages(env).values():
        [heading] = re.findall('"(.+)" in docs/how-to/backup.md', message)
        assert f"### {heading}\n" in PAGE.read_text()

    env.patch_spec("Cluster", "demo", paused=True)
    env.kubectl("annotate", "cluster", "demo", f"{PAUSED_ANNOTATION}=true")
    forget = "annotate", "--filename=-", f"{LAST_APPLIED_ANNOTATION}-"
    env.kubectl(*forget, stdin=manifest.values(), check=False)  # Most of them no longer exist.
    remove_what_is_left(env)
    split = "annotate", "--local", "--filename=-", f"{VERIFIED_ANNOTATION}-", "--output=yaml"
    backup.mkdir()
    (backup / "objects.yaml").write_text(env.kubectl(*split, stdin=raw).stdout)
    move("--from-directory", backup)
    steps = resume(env, manifest, 3)

    assert (steps, env.azure.writes(since=before), running(env)) == ([], [], expected)
    assert_scales_and_is_deleted(env, manifest)


def release_messages(env):
    events = (each for each in env.events() if each["reason"] == "UnverifiedDeletion")
    return {each["involvedObject"]["kind"]: each["message"] for each in events}


def remove_what_is_left(env):
    kinds = ",".join(re.findall(r"kinds=(?:\$kinds,)?(\S+)", PAGE.read_text()))
    selected = kinds, "--selector=cluster.x-k8s.io/cluster-name=demo"
    env.kubectl("delete", *selected, "--wait=false")
    for name in env.kubectl("get", *selected, "--output=name").stdout.split():
        patch = '--patch={"metadata":{"finalizers":null}}'
        env.kubectl("patch", name, "--type=merge", patch, check=False)  # It may have just gone.
    assert env.kubectl("get", *selected, "--output=name").stdout == ""

"""The commands on running self-managed clusters."""

import base64
import re

import pytest

from aksflow.preview.steps.self_managed import machine_groups
from aksflow.selfmanaged.groups import CLONED_FROM, MachineGroup, Member
from cluster_model import names
from cluster_model.frontends.metadata import key_of
from tests.support.change_policies import policy, stage
from tests.support.cli.doctor import checkup
from tests.support.cli.self_managed import Kubeadm
from tests.support.manifests import SKU, VERSION, merged
from tests.support.self_managed import CREATED, name_of

AZURE_CLUSTER = "AzureCluster", "team", "demo"
DEPLOYMENT, MACHINE = ("MachineDeployment", "team", "md"), ("AzureMachine", "team", "md-1")
MACHINE_POOL = "MachinePool", "team", "pool"


def condition(name="Ready", status="True", reason="Ready", message="", **more):
    fields = {"status": status, "reason": reason, "message": message}
    return {"type": name, **fields, "lastTransitionTime": CREATED, **more}


def crd(name, **labels):
    return {"kind": "CustomResourceDefinition", "metadata": {"name": name, "labels": labels}}


@pytest.fixture
def edit(api):
    """Stores a Ready cluster `demo`, and returns a function that patches one of its objects."""
    cluster = Kubeadm()
    cluster.clone_machines()
    for machine in cluster.machines:
        cluster.set_node_ready(machine)
    for number in range(3):
        cluster.add_pool_machine(cluster.pool, number)["status"] = {"version": VERSION}
        cluster.pool_machines["pool"][-1]["metadata"]["labels"][names.AZURE_POOL_LABEL] = "pool"
    for obj in cluster:
        status = {"observedGeneration": 1}
        if obj in (cluster.azure_cluster, cluster.pool, *cluster.machines):
            status |= {"ready": True, "phase": "Ready", "conditions": [condition()]}
        if obj in (cluster.control_plane, cluster.deployment):
            status |= {"upToDateReplicas": obj["spec"]["replicas"]}
        if obj in cluster.machines:
            obj["spec"]["providerID"] = f"azure:///{name_of(obj)}"
        status |= {"replicas": 3} if obj is cluster.pool else {}
        status |= {"version": VERSION} if obj is cluster.control_plane else {}
        api.put(merged(obj, {"status": status}))

    def patch(key, **fields):
        api.put(merged(api.objects[key], fields))

    patch(AZURE_CLUSTER, status={"conditions": [condition(), condition("LoadBalancersReady")]})
    return patch


def test_a_cluster_is_one_row_beside_those_in_aks(api, edit):
    api.cluster("aks")
    _, aks, demo = map(str.split, api.run("list").stdout.splitlines())
    assert (aks[0], demo[:4]) == ("aks", ["demo", VERSION, "6", "Ready"])
    assert api.run("wait", "--all", "--timeout", "0").stdout.endswith("Cluster demo is Ready.\n")


def test_status_shows_the_infrastructure_the_groups_and_the_pools(api, edit):
    lines = [re.sub(r"^[^✓]*", "", each) for each in api.run("status", "demo").stdout.splitlines()]
    assert list(filter(None, lines)) == [
        "✓ Infrastructure",
        "✓ Load balancers",
        f"✓ KubeadmControlPlane cp  1 node, {SKU}, {VERSION}",
        f"✓ Machine cp-0  {VERSION}",
        f"✓ MachineDeployment md  2 nodes, {SKU}, {VERSION}",
        f"✓ Machine md-0  {VERSION}",
        f"✓ Machine md-1  {VERSION}",
        f"✓ Pool pool  3 nodes, {SKU}, {VERSION}",
    ]


CREATING = {"phase": "Provisioning", "conditions": [condition(status="False", reason="Creating")]}
VERSIONED = {"template": {"spec": {"version": "v1.99.0"}}}


@pytest.mark.parametrize(
    ("key", "patch", "phase", "reason"),
    [
        (MACHINE, {"status": CREATING}, "Updating", "Creating"),
        (MACHINE, {"metadata": {"generation": 2}}, "Ready", "StatusPending"),
        (DEPLOYMENT, {"metadata": {"generation": 2}}, "Updating", "StatusPending"),
        (DEPLOYMENT, {"spec": {"replicas": 3}}, "Updating", "WaitingForMachines"),
        (DEPLOYMENT, {"spec": {"replicas": 1}}, "Updating", "WaitingForMachines"),
        (DEPLOYMENT, {"spec": VERSIONED}, "Updating", "WaitingForMachines"),
        (DEPLOYMENT, {"status": {"upToDateReplicas": 1}}, "Updating", "WaitingForMachines"),
        (("Machine", "team", "md-0"), {"status": None}, "Updating", "WaitingForMachines"),
        (("Machine", "team", "cp-0"), {"status": None}, "Provisioning", "WaitingForMachines"),
        (MACHINE_POOL, {"spec": {"replicas": 4}}, "Updating", "StatusPending"),
        (MACHINE_POOL, {"spec": VERSIONED}, "Updating", "StatusPending"),
        (
            ("Cluster", "team", "demo"),
            {"spec": {"controlPlaneRef": {"name": "absent"}}},
            "Updating",
            "DanglingReference",
        ),
    ],
)
def test_wait_goes_on_until_every_part_has_reached_its_spec(api, edit, key, patch, phase, reason):
    edit(key, **patch)
    (row,) = api.run.data("list")["items"]
    assert (row["ready"], row["phase"], row["reason"]) == (False, phase, reason)
    assert "is not Ready after" in api.run("wait", "demo", "--timeout", "0", exits=1).stderr


def test_a_control_plane_that_cannot_reach_etcd_still_reports_on_its_machines(api, edit):
    status = {"conditions": [condition("MachinesUpToDate", observedGeneration=2)]}
    edit(("KubeadmControlPlane", "team", "cp"), metadata={"generation": 2}, status=status)
    assert api.run("wait", "demo", "--timeout", "0").stdout == "Cluster demo is Ready.\n"


def test_a_stalled_machine_fails_the_wait_and_gets_the_retry(api, edit):
    why = {"reason": "InsufficientQuota", "message": "Raise the quota.", "severity": "Error"}
    conditions = [condition(status="False", **why), condition("Stalled", **why)]
    edit(MACHINE, status={"phase": "Stalled", "conditions": conditions})
    assert "cannot become Ready. InsufficientQuota" in api.run("wait", "demo", exits=1).stderr
    printed = api.run("status", "demo").stdout
    assert printed.startswith("team/demo  Stalled")
    assert f"✗ Machine md-1  {VERSION}  InsufficientQuota" in printed
    assert printed.count("Raise the quota.") == 1

    api.run("retry", "demo")
    annotated = (o for o in api.objects.values() if names.RETRY_ANNOTATION in str(o["metadata"]))
    assert sorted(map(name_of, annotated)) == ["cp-0", "demo", "md-0", "md-1", "pool"]


def test_pause_and_resume_edit_the_cluster(api, edit):
    api.run("pause", "demo")
    assert api.objects["Cluster", "team", "demo"]["spec"]["paused"] is True
    edit(MACHINE, metadata={"annotations": {names.PAUSED_ANNOTATION: ""}})
    assert "kubectl annotate azuremachines.infrastructure" in api.run("resume", "demo").stdout
    assert api.objects["Cluster", "team", "demo"]["spec"]["paused"] is False


def test_the_history_has_the_changes_of_every_object_in_order(api, edit):
    for key, day in ((AZURE_CLUSTER, 2), (MACHINE, 1)):
        times = dict.fromkeys(("startedAt", "finishedAt"), f"2026-01-0{day}T00:00:00Z")
        edit(key, status={"history": [times | {"outcome": "Succeeded", "steps": ["A step"]}]})
    changes = api.run.data("history", "demo")["items"]
    assert [each["object"] for each in changes] == ["AzureMachine md-1", "AzureCluster demo"]


def test_the_kubeconfig_is_kubeadms(api, edit):
    metadata = {"name": "demo-kubeconfig", "namespace": "team"}
    api.put(
        {
            "kind": "Secret",
            "metadata": metadata,
            "data": {"value": base64.b64encode(b"a: b").decode()},
        }
    )
    assert api.run("kubeconfig", "demo").stdout == "a: b"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("abort demo", "aksflow pause demo"),
        ("kubeconfig demo --user", "without --user"),
        ("upgrade-node-image demo", "change their version or image"),
        ("rotate-certificates demo --yes", "only for AKS"),
        ("export demo", "clusterctl move --to-directory"),
    ],
)
def test_what_has_no_meaning_is_refused_and_changes_nothing(api, edit, arguments, advice):
    before = dict(api.objects)
    result = api.run(*arguments.split(), exits=1)
    assert ("self-managed" in result.stderr, advice in result.stderr) == (True, True)
    assert (result.stdout, api.objects) == ("", before)


def test_an_export_of_many_clusters_leaves_it_out_and_says_so(api, edit):
    api.cluster("aks")
    result = api.run("export")
    assert "Cluster team/demo is not exported: it is self-managed" in result.stderr
    assert "AzureManagedControlPlane" in result.stdout
    assert not re.search("AzureMachine|Kubeadm|kind: AzureCluster\n", result.stdout)


def test_clusters_that_capz_still_serves_are_left_alone(api, edit):
    api.cluster("aks")
    provider = {"cluster.x-k8s.io/provider": "infrastructure-azure"}
    api.put(crd("azureclusters.infrastructure.cluster.x-k8s.io", **provider))
    assert api.run("wait", "--all", "--timeout", "0").stdout == "Cluster aks is Ready.\n"
    assert "are CAPZ's" in api.run("status", "demo", exits=1).stderr


def test_a_cluster_without_its_azure_cluster_is_listed(api, edit):
    del api.objects[AZURE_CLUSTER]
    (row,) = api.run.data("list")["items"]
    assert row["reason"] == "DanglingReference"
    assert "has no AzureCluster" in api.run("status", "demo", exits=1).stderr


def test_a_held_step_of_a_pool_is_approved_for_the_whole_cluster(api, edit):
    step = {"id": "RollNodes:1", "stepClass": "RollNodes", "summary": "Replace nodes", "held": True}
    change = {"steps": [step], "complete": True, "digest": "0123456789abcdef"}
    held = condition("Held", reason="WaitingForApproval", message="It needs an approval")
    edit(AZURE_CLUSTER, status={"change": change, "conditions": [condition(), held]})
    waiting = {"phase": "Waiting", "conditions": [condition(status="False", reason="Held")]}
    edit(("AzureMachinePool", "team", "pool"), status=waiting | {"change": change})
    api.put(policy(stage("prod", approval="Required") | {"selector": {}}))

    (row,) = api.run.data("rollout", "fleet")["stages"][0]["clusters"]
    assert (row["name"], row["phase"], row["state"]) == ("demo", "Waiting", "WaitingForApproval")
    assert "is held" in api.run("wait", "demo", "--timeout", "0", "--if-held", "pass").stdout
    assert "RollNodes   Replace nodes" in api.run("approve", "demo", "--yes").output
    (approval,) = api.all("Approval")
    assert (approval["spec"]["clusterName"], approval["spec"]["digest"]) == (
        "demo",
        change["digest"],
    )


def test_doctor_names_the_providers_that_are_missing(api, monkeypatch):
    request = api.request

    async def with_version(method, path, **options):
        if path == "/version":
            return {"gitVersion": "v1.34.0"}
        return await request(method, path, **options)

    monkeypatch.setattr(api, "request", with_version)
    api.forbidden = lambda method, namespace, plural: plural.startswith(("validating", "deploy"))
    flags = "--only", "kubernetes", "--self-managed"
    api.put(crd("machines.cluster.x-k8s.io"))
    found = checkup(api.run, *flags, AKSFLOW_REQUEST_TIMEOUT="60")["Cluster API"]
    assert (found["status"], found["commands"]) == ("Failed", ["clusterctl init"])
    assert found["message"].endswith(
        ": the kubeadm bootstrap provider, the kubeadm control plane provider."
    )

    api.put(crd("kubeadmconfigs.bootstrap.cluster.x-k8s.io"))
    api.put(crd("kubeadmcontrolplanes.controlplane.cluster.x-k8s.io"))
    assert (
        checkup(api.run, *flags, AKSFLOW_REQUEST_TIMEOUT="60")["Cluster API"]["status"] == "Passed"
    )


@pytest.mark.parametrize(
    ("patch", "added", "replaced", "removed"),
    [
        ({}, 0, ["b"], []),
        ({"replicas": None}, 0, ["b"], []),
        ({"replicas": 5}, 2, ["b"], []),
        ({"replicas": 2}, 0, ["b"], ["c"]),
        ({"replicas": 1}, 0, [], ["c", "b"]),
        (VERSIONED, 0, ["a", "b", "c"], []),
        (VERSIONED | {"rollout": {"strategy": {"type": "OnDelete"}}}, 0, [], []),
        (
            {"template": {"spec": {"bootstrap": {"configRef": {"name": "x"}}}}},
            0,
            ["a", "b", "c"],
            [],
        ),
        ({"template": {"spec": {"bootstrap": {"dataSecretName": ""}}}}, 0, ["b"], []),
    ],
)
def test_what_cluster_api_would_do_in_a_group(patch, added, replaced, removed):
    """Machine b has an earlier template, and c is marked for deletion."""
    cluster, members = Kubeadm(), []
    for name in "abc":
        own = cluster.add_machine(name, deployment="md")
        own["metadata"]["annotations"] = {CLONED_FROM: "old" if name == "b" else "md"}
        members.append(Member(own, cluster.owner_of(own)))
    members[2].owner["metadata"]["annotations"] = {"cluster.x-k8s.io/delete-machine": ""}
    before = merged(cluster.deployment, {"spec": {"replicas": 3}})
    change = machine_groups.of(MachineGroup(merged(before, {"spec": patch}), None, members), before)
    found = ([key_of(each.own).name for each in part] for part in (change.replaced, change.removed))
    assert (change.added, *found) == (added, replaced, removed)

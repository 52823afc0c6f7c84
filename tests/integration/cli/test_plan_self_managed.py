"""`aksflow plan` for self-managed clusters, against what the real planner has built."""

import re
from collections import Counter

import pytest

from aksflow import management
from aksflow.doctor import permissions
from azure_sim.arm.permissions import action_of
from cluster_model import names
from plumbing.kube import KubeError
from tests.support.change_policies import policy, stage
from tests.support.cli.running import notes, summaries
from tests.support.cli.self_managed import OWN_SSH, with_rules
from tests.support.manifests import merged, reference_to
from tests.support.model.cluster import BIGGER
from tests.support.self_managed import annotated, deleted

NEXT_VERSION = "v1.36.9"


@pytest.fixture(scope="module")
def created():
    return []


@pytest.fixture
async def world(self_managed, created, monkeypatch):
    """A cluster that exists. A plan changes nothing in Azure, so the tests share it."""
    if not created:
        created.append(await (await self_managed(spec=with_rules(OWN_SSH))).create())
    (world,) = created
    world.store()
    monkeypatch.setattr(management, "connect", world.connect)
    return world


def effects(plan):
    """The nodes that the steps remove or replace, by the class and the effect."""
    found = Counter()
    for step in plan["steps"]:
        found[step["class"], step["nodes"]] += step["nodeCount"]
    return dict(+found)


def reasons(plan, flag):
    return [finding["reason"] for finding in plan["findings"] if finding[flag]]


def without_random_names(paths):
    return Counter(re.sub(r"(-xxxxx)*(?:-\d)?(-nic)?$", r"\2", path.lower()) for path in paths)


async def test_the_plan_of_a_new_cluster_has_the_writes_of_its_creation(self_managed):
    world = await self_managed()
    plan = await world.plan(world.files().declared(), "--detailed-exitcode", exits=2)
    printed = await world.printed(world.files().declared())
    assert world.azure.writes() == []
    assert {step["class"] for step in plan["steps"]} == {"Create"}
    assert reasons(plan, "blocks") == []
    assert reasons(plan, "warning") == ["UnsafeDefault"] * 4
    assert "+ Create virtual machine md-xxxxx-xxxxx  [Create]  2 times\n" in printed

    await world.create()
    planned = [step["resource"] for step in plan["steps"] for _ in range(step["times"])]
    written = [write.path for write in world.azure.writes()]
    assert without_random_names(planned) == without_random_names(written)
    assert f"Plan: {len(written)} steps.\n" in printed

    again = await world.plan(world.files().declared(), "--detailed-exitcode")
    assert (again["steps"], set(notes(again))) == ([], {"UnsafeDefault"})

    removal = await world.plan(world.files().declared(), "--destroy")
    assert effects(removal) == {("Delete", "removes"): 6}
    assert (reasons(removal, "blocks"), removal["kept"]) == ([], [])
    before = len(world.azure.requests())
    world.delete()
    await world.settles()
    assert world.azure.resources() == {}
    assert sorted(step["resource"].lower() for step in removal["steps"]) == sorted(
        write.path.lower() for write in world.azure.writes(before)
    )

    checked = [
        *permissions.FOR_A_NEW_GROUP,
        *(a for part in permissions.SELF_MANAGED for a in part),
    ]
    used = {action_of(request.method, request.path) for request in world.azure.requests()}
    assert permissions.Scope("", [{"actions": checked}]).lacks(sorted(used)) == []


async def test_a_new_cluster_needs_no_kubernetes_and_one_that_exists_does(world, monkeypatch):
    def unreachable(target):
        raise management.NoKubernetesError("There is no kubeconfig.")

    monkeypatch.setattr(management, "connect", unreachable)
    files = world.files()
    failure = await world.printed(files.declared(), "-o", "markdown", exits=1)
    assert "Cluster demo exists in Azure" in failure
    files.azure_cluster["spec"]["resourceGroup"] = "other"
    plan = await world.plan(files.declared())
    assert ("NoKubernetes" in notes(plan), summaries(plan)[-1]) == (True, "Create scale set pool")


async def test_the_machines_of_all_groups_count_against_the_quota(self_managed):
    world = await self_managed()
    world.azure.configure(quotas={"cores": 5})
    plan = await world.plan(world.files().declared(), exits=1)
    assert "needs 4 more vCPUs (2 of" in str(plan["findings"])
    assert "has 3 free of 5" in str(plan["findings"])


async def test_a_system_assigned_identity_gets_its_role_after_its_scale_set(self_managed):
    world = await self_managed()
    files = world.files()
    files.pool["spec"]["identity"] = "SystemAssigned"
    plan = await world.plan(files.declared())
    assert [each.split()[1] for each in summaries(plan)[-2:]] == ["scale", "role"]
    assert "Contributor on the whole subscription" in str(plan["findings"])


async def test_edits_of_the_infrastructure(world):
    def edited(patch):
        files = world.files()
        files.azure_cluster["spec"] = merged(files.azure_cluster["spec"], patch)
        return list(files.declared())

    narrower = await world.plan(edited(with_rules(OWN_SSH | {"source": "192.0.2.0/25"})))
    assert summaries(narrower) == ["Update network security group demo-controlplane-nsg"]
    assert "SshOpened" not in notes(narrower)

    opened = await world.printed(edited(with_rules()), "-o", "markdown")
    assert "SshOpened: Network security group demo-controlplane-nsg opens SSH to any" in opened
    assert "| `team/demo` | 1 Update |  |  | 5 |" in opened

    tagged = await world.plan(edited({"additionalTags": {"team": "a"}}))
    assert ({step["class"] for step in tagged["steps"]}, effects(tagged)) == ({"Update"}, {})
    assert {"Update virtual machine md-1", "Update scale set pool"} <= set(summaries(tagged))

    bastion = await world.plan(edited({"bastionSpec": {"azureBastion": {}}}), exits=1)
    assert (bastion["steps"], reasons(bastion, "blocks")) == ([], ["Unsupported"])


async def test_edits_of_a_pool(world):
    async def plan(replicas=3, version=None, **template):
        files = world.files()
        files.machine_pool["spec"]["replicas"] = replicas
        files.machine_pool["spec"]["template"]["spec"] |= {"version": version} if version else {}
        files.pool["spec"]["template"] |= template
        return await world.plan(files.declared())

    grown = await plan(replicas=5)
    assert [(s["summary"], s["class"]) for s in grown["steps"]] == [
        ("Scale scale set pool to 5 instances", "Create")
    ]
    assert effects(await plan(replicas=1)) == {("ScaleDown", "removes"): 2}

    for rolled in (await plan(vmSize=BIGGER), await plan(version=NEXT_VERSION)):
        assert {step["class"] for step in rolled["steps"]} == {"RollNodes"}
        assert effects(rolled) == {("RollNodes", "replaces"): 3}
        assert summaries(rolled)[-1] == (
            "Replace 3 instances of scale set pool, with up to 1 extra and 0 unavailable"
        )
    both = await plan(replicas=2, vmSize=BIGGER)
    assert effects(both) == {("ScaleDown", "removes"): 1, ("RollNodes", "replaces"): 2}

    world.patch(world.objects.owners["pool-0"], {"status": None})
    unready = await plan()
    assert (unready["steps"], reasons(unready, "blocks")) == ([], [])
    assert "instance 0 of scale set pool is not Ready" in notes(unready)["WaitingForNodes"]

    world.live.add(deleted(world.live.get(("Machine", "team", "pool-0"))))
    assert summaries(await plan()) == [
        "Delete scale set instance 0",
        "Scale scale set pool to 3 instances",
    ]


async def test_edits_of_a_machine_group(world):
    files = world.files()
    files.deployment["spec"]["replicas"] = 1
    files.control_plane["spec"]["replicas"] = 3
    plan = await world.plan(files.declared())
    assert effects(plan) == {("Delete", "removes"): 1}
    assert {s["times"] for s in plan["steps"] if "cp-xxxxx" in s["summary"]} == {2}
    assert "It chooses which to remove." in str(plan["findings"])

    files = world.files()
    bigger = files.add_template("md-2", spec={"vmSize": BIGGER})
    files.deployment["spec"]["template"]["spec"]["infrastructureRef"] = reference_to(bigger)
    printed = await world.printed(files.declared())
    assert f"hardwareProfile.vmSize: {BIGGER}" in printed
    assert "Plan: 8 steps; it replaces 2 nodes.\n" in printed

    bigger["spec"]["template"]["spec"]["vmSize"] = "Standard_Absent"
    refused = await world.plan(files.declared(), exits=1)
    assert (refused["steps"], reasons(refused, "blocks")) == ([], ["VMSizeNotAvailable"])

    files = world.files()
    files.control_plane["spec"]["kubeadmConfigSpec"]["preKubeadmCommands"] = ["true"]
    assert effects(await world.plan([files.control_plane])) == {("Delete", "replaces"): 1}


async def test_a_prune_a_policy_a_pause_and_protection(world):
    files = world.files()
    files.deployment, files.pools = None, []
    assert (await world.plan(files.declared()))["steps"] == []
    pruned = await world.plan(files.declared(), "--prune")
    assert effects(pruned) == {("Delete", "removes"): 5}
    assert "AzureMachinePool pool, MachineDeployment md." in notes(pruned)["Pruned"]

    world.apply(policy(stage("prod", approval="Required") | {"selector": {}}))
    files = world.files()
    files.pool["spec"] |= {"additionalTags": {"team": "a"}}
    files.pool["spec"]["template"] |= {"vmSize": BIGGER}
    held = await world.plan(files.declared())
    assert [(step["class"], step["policies"]) for step in held["steps"]] == [
        ("Update", []),
        *[("RollNodes", ["fleet"])] * 3,
    ]

    files.cluster["spec"]["paused"] = True
    paused = await world.plan(files.declared())
    assert all("Paused" in step["heldBy"] for step in paused["steps"])
    assert summaries(paused) == summaries(held)

    protection = {"metadata": {"annotations": {names.DELETION_PROTECTION_ANNOTATION: "true"}}}
    world.patch(files.azure_cluster, protection)
    refused = await world.plan([files.cluster], "--destroy", exits=1)
    assert (refused["steps"], reasons(refused, "blocks")) == ([], ["DeletionProtection"])
    # Protection covers neither machines nor what else is in their file.
    settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}
    workers = await world.plan([files.deployment, settings], "--destroy")
    assert effects(workers) == {("Delete", "removes"): 2}


async def test_what_capz_has_left_is_only_tagged(self_managed):
    world = await (await self_managed()).create()
    for key, body in world.azure.resources().items():
        is_instance = "instanceId" in body
        if not is_instance and (body.get("tags") or {}).pop(names.OWNER_TAG, None):
            world.azure.patch(key, {"tags": body["tags"]})
    for obj in list(world.live):
        world.patch(obj, annotated({"metadata": {}}, {names.LEDGER_ANNOTATION: None}))
    plan = await world.plan(world.files().declared())
    assert {change["field"] for step in plan["steps"] for change in step["changes"]} == {
        f"tags.{names.OWNER_TAG}"
    }
    assert ({step["class"] for step in plan["steps"]}, effects(plan)) == ({"Update"}, {})


@pytest.mark.parametrize(
    ("error", "says"),
    [
        (KubeError(404, "NotServed", "no such resource"), "need core Cluster API"),
        (KubeError(403, "Forbidden", "cannot list machines"), "cannot list machines"),
    ],
)
async def test_it_does_not_guess_without_the_machines(self_managed, error, says):
    world = await self_managed()

    def may(verb, resource, namespace):
        if resource.kind == "Machine":
            raise error
        return True

    world.may = may
    assert says in await world.printed(world.files().declared(), "-o", "markdown", exits=1)

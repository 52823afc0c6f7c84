"""`plan` and `import` for the AzureASOManaged kinds, and for entries in either API."""

import asyncio

import pytest
import yaml

from aksflow.inventory import key_of
from aksflow.preview.objects import applying
from aksflow.preview.steps import credentials
from aksflow.target import Target
from cluster_model import names
from tests.support import gitops
from tests.support.aso import AsoManifest, entry, reference
from tests.support.cli.running import notes, summaries
from tests.support.entries import identity_id
from tests.support.manifests import Manifest
from tests.unit.cli.test_validate import parse_documents

PRINCIPAL = {"name": "app", "key": "principal"}
OWN_LOGIN = {
    "AKSFLOW_WORKER_CREDENTIAL": "environment",
    **dict.fromkeys(("AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET"), "mine"),
}
both_apis = pytest.mark.parametrize("make", [Manifest, AsoManifest])


def add(manifest, kind, name, **spec):
    if isinstance(manifest, AsoManifest):
        return manifest.add(manifest.managed_cluster, kind, name, **spec)
    item = entry(kind, name, **spec)
    manifest.control_plane["spec"].setdefault("resources", []).append(item)
    return item


def remove(manifest, item):
    holder = (
        manifest.managed_cluster if isinstance(manifest, AsoManifest) else manifest.control_plane
    )
    holder["spec"]["resources"].remove(item)


def own_login(sim):
    return OWN_LOGIN | {"AZURE_AUTHORITY_HOST": sim.url}


async def test_a_new_cluster_is_planned_and_a_running_one_has_no_step(running):
    demo = await running(make=AsoManifest)
    plan = await demo.plan(demo.files(), "--detailed-exitcode")
    assert (plan["steps"], plan["findings"]) == ([], [])
    plan = await demo.plan(demo.another("next"))
    assert summaries(plan) == ["Create resource group next", "Create managed cluster next"]


async def test_an_edit_of_the_clusters_entry_gets_its_warning(running):
    ranges = {"authorizedIPRanges": ["203.0.113.0/24"]}
    demo = await running(make=AsoManifest, control_plane={"apiServerAccessProfile": ranges})
    files = demo.files()
    del files.cluster_entry["spec"]["apiServerAccessProfile"]
    assert list(notes(await demo.plan(files))) == ["ApiServerOpened"]


@both_apis
async def test_a_value_that_is_yet_to_be_exported_is_known_after_apply(running, make):
    demo = await running(make=make)
    files, exports = demo.files(), {"configMaps": {"principalId": PRINCIPAL}}
    add(files, "UserAssignedIdentity", "app", owner="demo", operatorSpec=exports)
    add(
        files,
        "RoleAssignment",
        "reader",
        owner=reference("ResourceGroup", "demo"),
        principalIdFromConfig=PRINCIPAL,
        roleDefinitionReference={"wellKnownName": "Reader"},
    )

    plan = await demo.plan(files)

    identity, role = plan["steps"]
    assert identity["summary"] == "Create managed identity app"
    fields = {change["field"]: change["after"] for change in role["changes"]}
    assert fields["principalId"] == "(known after apply)"
    assert "/roleDefinitions/" in fields["roleDefinitionId"]
    assert list(notes(plan)) == ["AccessGranted"]


@both_apis
async def test_a_config_map_is_read_from_the_files_or_else_from_kubernetes(running, sim, make):
    demo = await running(make=make)
    demo.command_line.environ |= own_login(sim)
    files = demo.files()
    add(files, "UserAssignedIdentity", "app", owner="demo")
    trust = {"issuer": "https://a.test", "subjectFromConfig": PRINCIPAL, "audiences": ["a"]}
    add(files, "FederatedIdentityCredential", "ci", owner="app", **trust)

    def config_map(value):
        metadata = {"name": "app", "namespace": "team"}
        data = {"principal": value}
        return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}

    assert "ConfigMapNotFound" in notes(await demo.plan(files, exits=1))
    demo.apply(config_map("live"))
    demo.may = lambda verb, of, namespace: (verb, of.group, of.plural) in gitops.plan_rights()
    assert "lets live sign in" in notes(await demo.plan(files))["AccessGranted"]
    plan = await demo.plan([*files, config_map("edited")])
    assert "lets edited sign in" in notes(plan)["AccessGranted"]


@both_apis
async def test_a_removed_entry_is_deleted_with_a_warning(running, make):
    demo = await running(make=make)
    app = add(demo.manifest, "UserAssignedIdentity", "app", owner="demo")
    add(demo.manifest, "UserAssignedIdentity", "other", owner="demo")
    demo.driver.signal()
    await demo.settles()
    files = demo.files()
    remove(files, app)

    plan = await demo.plan(files, "--detailed-exitcode", exits=2)

    assert [(s["summary"], s["class"]) for s in plan["steps"]] == [
        ("Delete managed identity app", "Delete")
    ]
    assert "UserAssignedIdentity app" in notes(plan)["EntryRemoved"]
    assert "EntryRemoved" in await demo.printed(files, "-o", "markdown")


async def test_an_identity_is_deleted_only_if_the_plan_deletes_all_its_credentials(running):
    demo = await running(make=AsoManifest)
    trust = {"issuer": "https://a.test", "subject": "ours", "audiences": ["a"]}
    app = add(demo.manifest, "UserAssignedIdentity", "app", owner="demo")
    ours = add(demo.manifest, "FederatedIdentityCredential", "ours", owner="app", **trust)
    demo.driver.signal()
    await demo.settles()
    files = demo.files()
    remove(files, app)
    remove(files, ours)
    deletions = ["Delete federated credential ours", "Delete managed identity app"]
    assert summaries(await demo.plan(files)) == deletions

    path = f"{identity_id(demo)}/federatedIdentityCredentials/theirs"
    demo.azure.put(path, {"properties": trust | {"subject": "theirs"}})
    plan = await demo.plan(files)
    assert summaries(plan) == deletions[:1]
    assert "federated credential theirs" in notes(plan)["Kept"]


@pytest.mark.parametrize(("token", "version"), [("old", "u/7"), ("new", "u/8")])
async def test_a_secret_in_the_files_gets_a_new_version_only_with_a_new_value(
    running, token, version
):
    demo = await running(make=AsoManifest)
    files, secret = demo.files(), {"apiVersion": "v1", "kind": "Secret"}
    add(files, "Extension", "flux", owner="demo", configurationProtectedSettings={"name": "flux"})
    metadata = {"name": "flux", "namespace": "team"}
    stored = {"metadata": metadata | {"uid": "u", "resourceVersion": "7"}, "data": {"a": "b2xk"}}
    demo.live.add(secret | stored)
    documents = parse_documents(*files, secret | {"metadata": metadata, "stringData": {"a": token}})

    applied = await applying.apply(documents, Target(namespace="team"), destroy=False)

    *_, flux = credentials.assemble(*applied.clusters(), applied).primary.embedded
    assert [each.secret.version for each in flux.resource.secrets] == [version]


async def test_an_entry_that_moves_to_another_object_has_no_step(running):
    demo = await running(make=AsoManifest)
    files = demo.files()
    files.control_plane["spec"]["resources"].append(files.group_entry)
    files.managed_cluster["spec"]["resources"] = []
    plan = await demo.plan(files)
    assert (plan["steps"], plan["findings"]) == ([], [])


@both_apis
async def test_an_invalid_entry_blocks_the_plan(running, make):
    demo = await running(make=make)
    files = demo.files()
    add(files, "UserAssignedIdentity", "app", owner="nobody")
    plan = await demo.plan(files, exits=1)
    assert "(UserAssignedIdentity app): names ResourceGroup nobody" in notes(plan)["OwnerNotFound"]


async def test_a_credential_that_may_not_be_read_is_replaced_by_the_users_login(running, sim):
    demo = await running(make=AsoManifest)
    files = demo.files()
    files.machine_pools["apps"]["spec"]["replicas"] = 3
    demo.may = lambda verb, resource, namespace: resource.kind != "Secret"

    plan = await demo.plan(files.without(files.secret), **own_login(sim))

    assert summaries(plan) == ["Scale pool apps to 3"]
    assert "Cannot read Secret demo-secret" in notes(plan)["Unchecked"]
    new = demo.another("next")
    run = demo.command_line
    failed = await asyncio.to_thread(run, "plan", "-f-", stdin=new.without(new.secret), exits=1)
    assert "set AZURE_SUBSCRIPTION_ID" in failed.stderr


async def test_a_credential_that_does_not_exist_blocks_the_plan(running):
    demo = await running(make=AsoManifest)
    files = demo.files()
    demo.live.remove(key_of(files.secret))
    assert "SecretNotFound" in notes(await demo.plan(files.without(files.secret), exits=1))


async def test_the_other_api_need_not_be_readable_unless_the_files_use_it(running):
    demo = await running()
    demo.may = lambda verb, resource, namespace: "ASO" not in resource.kind
    plan = await demo.plan(demo.files(), "--prune")
    assert (plan["steps"], plan["findings"]) == ([], [])
    other = AsoManifest("team", demo.azure.id, "next")
    failed = await asyncio.to_thread(demo.command_line, "plan", "-f-", stdin=other, exits=1)
    assert "cannot list azureasomanaged" in failed.stderr


async def test_the_annotations_stop_and_protect_a_cluster(running):
    demo = await running(make=AsoManifest)
    files = demo.files()
    files.control_plane["metadata"]["annotations"] = {names.POWER_STATE_ANNOTATION: "Stopped"}
    assert summaries(await demo.plan(files)) == ["Stop managed cluster demo"]
    protected = {names.DELETION_PROTECTION_ANNOTATION: "true"}
    demo.patch(files.control_plane, {"metadata": {"annotations": protected}})
    plan = await demo.plan(files, "--destroy", exits=1)
    assert names.DELETION_PROTECTION_ANNOTATION in notes(plan)["DeletionProtection"]


async def test_an_imported_cluster_is_only_tagged(running, sim):
    demo = await running(make=AsoManifest)
    nodes = {"count": 1, "vmSize": "Standard_D2s_v3", "type": "VirtualMachineScaleSets"}
    spot = {"scaleSetPriority": "Spot", "enableAutoScaling": True, "minCount": 0, "maxCount": 4}
    properties = {
        "dnsPrefix": "old-1a2b",
        "agentPoolProfiles": [
            {"name": "system", "mode": "System", **nodes},
            {"name": "spot", "mode": "User", "nodeTaints": ["bare:NoExecute"], **nodes, **spot},
        ],
        "addonProfiles": {"azurepolicy": {"enabled": True, "config": {"version": "v2"}}},
        "autoScalerProfile": {"scan-interval": "30s"},
    }
    body = {"location": "westeurope", "identity": {"type": "SystemAssigned"}, "tags": {"a": "b"}}
    path = demo.azure.cluster_id("Old_One", "demo")
    demo.azure.put(path, body | {"properties": properties})
    flags = ("--api", "AzureASOManaged", "--credential", "demo-secret")

    imported = await asyncio.to_thread(demo.command_line, "import", path, *flags, **own_login(sim))

    assert imported.stderr == ""
    objects = [demo.manifest.secret, *yaml.safe_load_all(imported.stdout)]
    assert demo.command_line.data("validate", "-f-", stdin=objects)["faults"] == []
    (step,) = (await demo.plan(objects))["steps"]
    assert (step["action"], step["method"]) == ("Claim", "PATCH")
    specs = {o["metadata"]["name"]: o["spec"] for o in objects if o["kind"].endswith("MachinePool")}
    assert specs["old-one-spot"]["resources"][0]["spec"]["nodeTaints"] == ["bare:NoExecute"]

"""`aksflow migrate`, against an API server of its own that holds what CAPZ and ASO would leave."""

import asyncio

import pytest

from aksflow.install import DEPLOYMENTS, WEBHOOKS, await_established
from aksflow.local.stack import Stack
from aksflow.management import resource_of
from cluster_model import names
from cluster_model.crds import definitions
from plumbing.kube import CONFIG_MAPS, CRDS, SECRETS, Resource, connect
from tests.integration.local.test_install import PROVIDER, capz_deployment
from tests.support.aso import AsoManifest
from tests.support.cli.fixtures import CommandLine
from tests.support.manifests import Manifest, merged
from tests.support.run import stop_stack_on_exit
from tests.support.self_managed import SelfManagedCluster

GROUPS = Resource("resources.azure.com", "v1api20200601", "resourcegroups", "ResourceGroup")
CAPZ = {PROVIDER: "infrastructure-azure"}
BLOCK_MOVE = "clusterctl.cluster.x-k8s.io/block-move"
POLICY = names.RECONCILE_POLICY_ANNOTATION
ANY_SCHEMA = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}


def aso_crd():
    version = {"name": GROUPS.version, "served": True, "storage": True}
    spec = {
        "group": GROUPS.group,
        "names": {"kind": GROUPS.kind, "plural": GROUPS.plural},
        "scope": "Namespaced",
        "versions": [version | {"schema": ANY_SCHEMA}],
    }
    return {"metadata": {"name": f"{GROUPS.plural}.{GROUPS.group}"}, "spec": spec}


def capz_webhook():
    hook = {
        "name": "default.azuremanagedcontrolplanes.infrastructure.cluster.x-k8s.io",
        "clientConfig": {"url": "https://127.0.0.1:1"},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
    }
    return {"metadata": {"name": "capz-mutating-webhook-configuration"}, "webhooks": [hook]}


def owned_by(owner):
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    return [reference | {key: owner["metadata"][key] for key in ("name", "uid")}]


class Management:
    def __init__(self, kube, kubeconfig):
        self.kube, self.stored = kube, {}
        self._command_line = CommandLine(
            {"KUBECONFIG": str(kubeconfig), "AKSFLOW_REQUEST_TIMEOUT": "60"}
        )

    async def aksflow(self, *arguments, **options):
        return (await asyncio.to_thread(self._command_line, *arguments, **options)).output

    async def install_crds(self):
        for crd in (*definitions(core=True), aso_crd()):
            is_capzs = crd["spec"]["group"] == "infrastructure.cluster.x-k8s.io"
            patch = {"metadata": {"labels": CAPZ}} if is_capzs else {}
            if crd["spec"]["names"]["kind"] == "Cluster":  # Core's takes any provider's kinds.
                versions = (each | {"schema": ANY_SCHEMA} for each in crd["spec"]["versions"])
                patch = {"spec": {"versions": list(versions)}}
            created = await self.kube.create(CRDS, None, merged(crd, patch))
            await await_established(self.kube, created)

    async def add(self, resource, name, **metadata):
        return await self.kube.create(resource, "default", {"metadata": {"name": name, **metadata}})

    async def add_cluster(self, manifest):
        labels = {names.CLUSTER_NAME_LABEL: manifest.name}
        for obj in manifest.without(manifest.secret):
            labelled = merged(obj, {"metadata": {"labels": labels}})
            stored = await self.kube.create(resource_of(obj), "default", labelled)
            self.stored[obj["kind"], obj["metadata"]["name"]] = stored

    async def add_self_managed(self, name):
        cluster = SelfManagedCluster("default", name=name, stored=False)
        for obj in (cluster.cluster, cluster.azure_cluster):
            self.stored[obj["kind"], name] = await self.kube.create(
                resource_of(obj), "default", obj
            )

    async def patch(self, key, patch, **options):
        resource = resource_of(self.stored[key])
        await self.kube.merge_patch(resource, "default", key[1], patch, **options)

    async def get(self, key):
        return await self.kube.get(resource_of(self.stored[key]), "default", key[1])

    async def metadata(self, resource):
        return {o["metadata"]["name"]: o["metadata"] for o in (await self.kube.list(resource))[0]}


@pytest.fixture
async def management(tmp_path):
    watchdog, stack = stop_stack_on_exit(tmp_path), Stack(tmp_path)
    await asyncio.to_thread(stack.up, only=["apiserver"], install=False, ports={})
    async with connect(stack.folder.kubeconfig()) as kube:
        yield Management(kube, stack.folder.kubeconfig())
    watchdog.communicate()


INFRASTRUCTURE = "AzureASOManagedCluster", "new"
CONTROL_PLANE = "AzureASOManagedControlPlane", "new"


@pytest.mark.long
async def test_a_migration_shows_its_steps_and_can_be_interrupted_and_repeated(
    management, tmp_path
):
    m, kube = management, management.kube
    assert "nothing to migrate" in await m.aksflow("migrate", exits=1)
    await m.install_crds()
    # The garbage collector finishes a deletion that keeps dependents, and must know the kinds.
    await asyncio.to_thread(
        Stack(tmp_path).up, only=["controller-manager"], install=False, ports={}
    )
    await m.add_cluster(Manifest("default", "sub", "old"))
    await m.add_cluster(AsoManifest("default", "sub", "new"))
    await m.add_self_managed("own")
    await m.patch(INFRASTRUCTURE, {"metadata": {"annotations": {BLOCK_MOVE: "true"}}})
    held = {"finalizers": ["serviceoperator.azure.com/finalizer"]}
    owners = ("AzureManagedControlPlane", "old"), ("AzureCluster", "own"), INFRASTRUCTURE
    for name, owner in zip(("old", "own", "new"), owners, strict=True):
        group = await m.add(GROUPS, name, ownerReferences=owned_by(m.stored[owner]), **held)
    await m.add(GROUPS, "users-own", ownerReferences=owned_by(group), **held)
    await m.add(CONFIG_MAPS, "exported", ownerReferences=owned_by(group))
    await m.add(SECRETS, "aso-controller-settings", labels=CAPZ)
    await kube.create(DEPLOYMENTS, "default", capz_deployment(replicas=1))
    await kube.create(WEBHOOKS[0], None, capz_webhook())
    before, version = await kube.list(GROUPS)

    shown = await m.aksflow("migrate", "--dry-run")
    paused = "".join(f"     Cluster default/{name}\n" for name in ("new", "old", "own"))
    assert f"1. Pause the clusters\n{paused}" in shown
    assert "ResourceGroup default/new" in shown
    assert "users-own" not in shown
    assert "add --yes" in await m.aksflow("migrate", exits=1)
    assert not (await m.get(("Cluster", "old")))["spec"].get("paused")

    stuck = await m.aksflow("migrate", "--yes", "--timeout", "1ms", exits=1)
    assert "Wait for CAPZ to pause: not done for AzureASOManagedCluster default/new" in stuck
    assert (await m.get(("Cluster", "old")))["spec"]["paused"]
    assert (await kube.list(GROUPS))[0] == before

    await m.patch(INFRASTRUCTURE, {"metadata": {"annotations": {BLOCK_MOVE: None}}})
    assert "clusterctl delete" in await m.aksflow("migrate", "--yes")
    assert list(await m.metadata(GROUPS)) == ["users-own"]
    assert await policies_when_deleted(kube, version) == {
        n: {"skip"} for n in ("old", "own", "new")
    }
    assert await m.metadata(WEBHOOKS[0]) == {}
    assert (await m.metadata(CONFIG_MAPS))["exported"]["labels"] == {
        names.CLUSTER_NAME_LABEL: "new"
    }
    assert "labels" not in (await m.metadata(SECRETS))["aso-controller-settings"]
    assert (await m.get(INFRASTRUCTURE))["metadata"]["annotations"][names.ADOPT_ANNOTATION]
    assert "annotations" not in (await m.get(("AzureCluster", "own")))["metadata"]
    assert "1." not in await m.aksflow("migrate")

    await m.aksflow("install")
    await m.patch(("Cluster", "new"), {"spec": {"paused": False}})
    assert "once their clusters are Ready" in await m.aksflow("migrate")
    ready = {"conditions": [{"type": "Ready", "status": "True"}]}
    for key in (CONTROL_PLANE, INFRASTRUCTURE):
        await m.patch(key, {"status": ready}, subresource="status")
    assert "once their clusters are Ready" not in await m.aksflow("migrate", "--yes")
    assert "annotations" not in (await m.get(INFRASTRUCTURE))["metadata"]
    assert not (await m.get(("Cluster", "new")))["spec"]["paused"]


async def policies_when_deleted(kube, since):
    """The policy that ASO would have seen in each version of a terminating object."""
    seen, gone = {}, 0
    async for event, obj in kube.watch(GROUPS, "default", since):
        metadata = obj["metadata"]
        if "deletionTimestamp" in metadata:
            seen.setdefault(metadata["name"], set()).add(metadata["annotations"].get(POLICY))
        if (gone := gone + (event == "DELETED")) == 3:
            break
    return seen

"""The bridge's watches and reconcilers on the real API server, with clusters that have inputs."""

import asyncio
import dataclasses
from contextlib import asynccontextmanager

import pytest

from cluster_model import names
from cluster_model.contract.bridge_calls import IntentQuery, PlannedWrite
from cluster_model.contract.desired import Options
from cluster_model.contract.report import EmbeddedReport, PrimaryReport, Report
from cluster_model.frontends.metadata import Key
from k8s_bridge import kinds
from k8s_bridge.activities.handlers import KubeActivities
from k8s_bridge.activities.publication import Publication
from k8s_bridge.cluster import conditions, relations
from k8s_bridge.cluster.history import Authors
from k8s_bridge.controllers.router import Router
from k8s_bridge.manager import Manager
from k8s_bridge.runtime import optional
from k8s_bridge.runtime.client import KubeClient
from k8s_bridge.runtime.informer import Informer
from k8s_bridge.runtime.optional import OptionalKinds
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.work_queue import WorkQueue
from k8s_bridge.settings import BridgeSettings
from plumbing import kube as kubernetes
from tests.support.base_env import TIMEOUT
from tests.support.edits import ONE_POOL
from tests.support.kube import RefusedError

ISSUER = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "issuer"}}


class Workflows:
    """Records what would be signalled."""

    options = Options()

    def __init__(self):
        self.connected, self.sent = asyncio.Event(), []
        self.connected.set()

    async def desire(self, desired):
        self.sent.append(desired)

    async def recheck(self, key, request):
        pass


@pytest.fixture
async def kube(kube_env):
    async with kubernetes.connect(kube_env.stack.info["kubeconfig"]) as kube:
        yield kube


@pytest.fixture
def manifest(kube_env):
    """No version this old is offered, so a worker that other tests have started creates nothing."""
    manifest = kube_env.aso_manifest(version="v1.20.1", pools=ONE_POOL)
    holder, source = manifest.managed_cluster, {"name": "issuer", "key": "url"}
    manifest.add(holder, "UserAssignedIdentity", "app", owner="demo")
    manifest.add(holder, "FederatedIdentityCredential", "app", owner="app", issuerFromConfig=source)
    return manifest


def manager_for(kube, env):
    store, settings = Store(relations.index_keys), BridgeSettings(watch_namespaces=env.namespace)
    client = KubeClient(kube, store, kinds.resources("v1beta2") | kinds.OWN_RESOURCES)
    return Manager(settings, store, client, Workflows(), WorkQueue(), True)


@asynccontextmanager
async def running(*coroutines):
    tasks = list(map(asyncio.create_task, coroutines))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


@asynccontextmanager
async def listed(kube, env):
    """A bridge that watches the environment's namespace, and reconciles nothing."""
    manager = manager_for(kube, env)
    informers = [
        Informer(kube, manager.store, each, env.namespace if each.namespaced else None)
        for each in kinds.resources("v1beta2").values()
    ]
    async with running(*(informer.run() for informer in informers)):
        await until(lambda: all(informer.synced.is_set() for informer in informers))
        yield manager


@asynccontextmanager
async def bridge(kube, env):
    async with listed(kube, env) as manager:
        router = Router(manager)
        manager.store.on_change = router.on_change
        router.enqueue_all()
        async with running(manager.queue.run(router.reconcile, 4)):
            yield manager


async def until(probe):
    async with asyncio.timeout(TIMEOUT):
        while not probe():  # noqa: ASYNC110
            await asyncio.sleep(0.05)


def issuer_in(desired):
    resource = desired.primary.embedded[-1].resource
    return resource and resource.body.get("properties", {}).get("issuer")


def finalizers(env, kind, name):
    return env.get(kind, name)["metadata"].get("finalizers", [])


async def test_the_first_signal_has_the_inputs_and_follows_the_finalizers(kube, kube_env, manifest):
    unnamed = ISSUER | {"metadata": {"name": "unnamed"}, "data": {"a": "b"}}
    kube_env.apply(manifest, ISSUER | {"data": {"url": "https://one.test"}}, unnamed)
    async with bridge(kube, kube_env) as manager:
        await until(lambda: manager.workflows.sent)

    first, secret = manager.workflows.sent[0], kube_env.get("Secret", "demo-secret")["metadata"]
    assert issuer_in(first) == "https://one.test"
    assert secret["finalizers"] == [names.SECRET_FINALIZER]
    assert first.primary.credential.secret.version.endswith(f"/{secret['resourceVersion']}")
    assert finalizers(kube_env, "asoc", "demo") == [names.CLUSTER_FINALIZER]
    assert manifest.client_secret not in first.model_dump_json()
    assert manager.store.content(Key("ConfigMap", kube_env.namespace, "unnamed")) is None


async def test_inputs_that_arrive_or_change_wake_the_cluster(kube, kube_env, manifest):
    kube_env.apply(manifest.without(manifest.secret))
    async with bridge(kube, kube_env) as manager:
        sent = manager.workflows.sent
        await until(lambda: sent)
        assert sent[-1].primary.credential is None
        kube_env.apply(manifest.secret)
        await until(lambda: sent[-1].primary.credential)
        for url in ("https://one.test", "https://two.test"):
            kube_env.apply(ISSUER | {"data": {"url": url}})
            await until(lambda url=url: issuer_in(sent[-1]) == url)

        kube_env.apply(other := kube_env.aso_manifest("other").secret)
        for holder in (manifest.control_plane, manifest.managed_cluster, *manifest.pools.values()):
            for entry in holder["spec"]["resources"]:
                annotations = entry["metadata"]["annotations"]
                annotations[names.CREDENTIAL_FROM_ANNOTATION] = other["metadata"]["name"]
            kube_env.apply(holder)
        await until(lambda: not finalizers(kube_env, "Secret", "demo-secret"))
        await until(lambda: finalizers(kube_env, "Secret", "other-secret"))


async def test_the_guard_reads_inputs_live_but_only_where_it_may(kube, kube_env, manifest):
    kube_env.apply(manifest, ISSUER | {"data": {"url": "https://old.test"}})
    async with listed(kube, kube_env) as manager:
        await manager.read_scope(Key(manifest.control_plane["kind"], kube_env.namespace, "demo"))
    kube_env.apply(ISSUER | {"data": {"url": "https://new.test"}})
    paths, request = [], kube.request
    kube.request = lambda method, path, **more: paths.append(path) or request(method, path, **more)

    key = kinds.cluster_key(kube_env.get("asocp", "demo"))
    write = PlannedWrite(id="1", summary="Create it", step_class="Create")
    query = IntentQuery(**key.model_dump(), writes=(write,))
    answer = await KubeActivities(manager).read_intent(query)

    assert issuer_in(answer.desired) == "https://new.test"
    assert finalizers(kube_env, "Secret", "demo-secret") == [names.SECRET_FINALIZER]
    needless = ("capz-system", "/azuremanagedcontrolplanes")
    assert [path for path in paths if any(part in path for part in needless)] == []


async def test_the_api_server_keeps_all_of_a_report(kube, kube_env, manifest):
    manifest.cluster["spec"]["paused"] = True  # So that no other bridge starts its workflow.
    kube_env.apply(manifest)
    async with listed(kube, kube_env) as manager:
        key = Key(manifest.control_plane["kind"], kube_env.namespace, "demo")
        desired = (await manager.read_scope(key)).desired
        spec = desired.primary
        entries = [EmbeddedReport(holder=e.holder, name=e.name, ready=True) for e in spec.embedded]
        own = PrimaryReport(
            digest=spec.digest, conditions=conditions.ready(), host="demo.test", embedded=entries
        )
        await Publication(manager, key, Report(key=desired.key, primary=own)).write(Authors())

    assert kube_env.status("asocp", "demo")["controlPlaneEndpoint"]["host"] == "demo.test"
    status = kube_env.status("asoc", "demo")
    assert [each["ready"] for each in status["resources"]] == [True] * 3
    assert (status["specDigest"], status["ready"]) == (spec.digest, True)


@pytest.mark.parametrize("value", ["true", "ture"])
def test_the_annotation_protects_a_control_plane(kube_env, manifest, value):
    annotations = {names.DELETION_PROTECTION_ANNOTATION: value, names.PAUSED_ANNOTATION: ""}
    manifest.control_plane["metadata"]["annotations"] = annotations
    kube_env.apply(manifest.control_plane)
    delete = ("delete", "azureasomanagedcontrolplane", "demo", "--dry-run=server")
    kube_env.wait_for(lambda: kube_env.kubectl(*delete, check=False).returncode, "the policy")
    with pytest.raises(RefusedError, match=names.DELETION_PROTECTION_ANNOTATION):
        kube_env.delete("asocp", "demo")

    kube_env.annotate("asocp", "demo", {names.DELETION_PROTECTION_ANNOTATION: "false"})
    kube_env.delete("asocp", "demo")
    assert kube_env.get("asocp", "demo") is None


async def test_kinds_that_are_installed_later_are_picked_up(kube, kube_env, monkeypatch):
    monkeypatch.setattr(optional, "CHECK_SECONDS", 0.1)
    usual = kinds.resources("v1beta2")["AzureASOManagedCluster"]
    late = dataclasses.replace(usual, group=f"{kube_env.namespace}.example.com")
    schema = {"openAPIV3Schema": {"type": "object"}}
    crd = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{late.plural}.{late.group}"},
        "spec": {
            "group": late.group,
            "scope": "Namespaced",
            "names": {"kind": late.kind, "plural": late.plural},
            "versions": [{"name": late.version, "served": True, "storage": True, "schema": schema}],
        },
    }
    store, announced = Store(lambda obj: ()), asyncio.Event()
    store.on_kinds_changed = announced.set
    group = OptionalKinds(kube, store, [late], [None])
    key = Key(late.kind, kube_env.namespace, "demo")
    async with running(group.run()):
        await until(group.synced.is_set)
        assert (store.unwatched, group.error) == ({late.kind}, "")
        assert await KubeClient(kube, store, {late.kind: late}).read(key) is None

        kube_env.apply(crd)
        try:
            await until(announced.is_set)
            await kube.create(late, key.namespace, {"metadata": {"name": key.name}})
            await until(lambda: store.get(key))
            assert store.unwatched == set()
        finally:
            kube_env.delete("crd", crd["metadata"]["name"])

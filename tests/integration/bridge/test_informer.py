"""The informer and the client, against the real API server."""

import asyncio
import itertools
from contextlib import asynccontextmanager

import pytest

from cluster_model.frontends.metadata import Key, version_of
from cluster_model.names import LEDGER_ANNOTATION
from k8s_bridge import kinds
from k8s_bridge.kinds import CONFIG_MAP
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.client import KubeClient, StaleError
from k8s_bridge.runtime.informer import Informer
from k8s_bridge.runtime.store import Store
from plumbing import kube as kubernetes


class RecordingStore(Store):
    """Records what arrives, and can return a position that the server has compacted."""

    def __init__(self, outdated=False):
        super().__init__(lambda obj: ())
        self.outdated, self.arrivals = outdated, []

    def replace(self, *arguments):
        super().replace(*arguments)
        self.arrivals.append("LIST")

    def on_watch_event(self, kind, scope, event, item):
        super().on_watch_event(kind, scope, event, item)
        self.arrivals.append(event)

    def position(self, kind, namespace):
        behind = self.outdated and self.arrivals == ["LIST"]
        return 1 if behind else super().position(kind, namespace)


@pytest.fixture
async def kube(kube_env):
    async with kubernetes.connect(kube_env.stack.info["kubeconfig"]) as kube:
        yield kube


@asynccontextmanager
async def watching(informer):
    task = asyncio.create_task(informer.run())
    try:
        async with asyncio.timeout(30):
            await informer.synced.wait()
            yield informer
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def until(probe):
    while not probe():  # noqa: ASYNC110
        await asyncio.sleep(0.02)


async def test_a_watch_that_is_too_old_lists_again(kube, kube_env):
    # A custom kind's watch cache begins when its CRD is installed, well after version 1.
    resource = kinds.resources("v1beta2")["AzureManagedCluster"]
    store, key = RecordingStore(outdated=True), Key(resource.kind, kube_env.namespace, "demo")
    async with watching(Informer(kube, store, resource, kube_env.namespace)) as informer:
        await until(lambda: store.arrivals.count("LIST") == 2)
        kube_env.apply(kube_env.manifest().managed_cluster)
        await until(lambda: store.get(key))
        kube_env.delete("amc", "demo")
        await until(lambda: not store.get(key))
        assert not informer.error


async def test_bookmarks_advance_an_idle_watch(kube, kube_env, monkeypatch):
    # The server sends one near the end of a watch.
    monkeypatch.setattr("plumbing.kube.client.WATCH_SECONDS", 3)
    store = RecordingStore()
    informer = Informer(kube, store, kubernetes.CONFIG_MAPS, kube_env.namespace, "watched=yes")
    async with watching(informer):
        unlabelled = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "unseen"}}
        unseen = version_of(kube_env.apply(unlabelled))
        # It sends none unless something has changed since the watch began.
        for edit in itertools.count():
            if store.position(CONFIG_MAP, kube_env.namespace) >= unseen:
                break
            kube_env.apply(unlabelled | {"data": {"edit": str(edit)}})
            await asyncio.sleep(0.3)
    assert set(store.arrivals[1:]) == {"BOOKMARK"}


async def test_no_write_reaches_a_recreated_object(kube, kube_env):
    control_plane = kube_env.manifest().control_plane
    control_plane["metadata"]["annotations"] = {"cluster.x-k8s.io/paused": ""}
    client = KubeClient(kube, Store(lambda obj: ()), kinds.resources("v1beta2"))
    first = kube_env.apply(control_plane)
    kube_env.delete("amcp", "demo")
    second = kube_env.apply(control_plane)

    assert not await client.annotate(kinds.cluster_key(first), LEDGER_ANNOTATION, "first")
    assert await client.read_control_plane(kinds.cluster_key(first)) is None
    error = await client.apply(edits.set_status(first, {"resourceID": "/first"}))
    assert isinstance(error, StaleError)
    assert isinstance(await client.apply([edits.Delete(first)]), StaleError)
    assert "first" not in str(kube_env.get("amcp", "demo"))
    assert await client.annotate(kinds.cluster_key(second), LEDGER_ANNOTATION, "second")

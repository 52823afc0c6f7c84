"""The informer and the gateway, against the real API server."""

import asyncio
import itertools
from contextlib import asynccontextmanager

import pytest

from cluster_model.names import LEDGER_ANNOTATION
from k8s_bridge import edits, kinds
from k8s_bridge.gateway import Gateway, StaleError
from k8s_bridge.informer import Informer
from k8s_bridge.kinds import CONFIG_MAP, Key
from k8s_bridge.store import Store
from plumbing import kube as kubernetes


class Probe(Store):
    """Notes what arrives, and can claim a position that the server has long forgotten."""

    def __init__(self, outdated=False):
        super().__init__(lambda obj: ())
        self.outdated, self.arrivals = outdated, []

    def replace(self, *arguments):
        super().replace(*arguments)
        self.arrivals.append("LIST")

    def witness(self, kind, scope, event, item):
        super().witness(kind, scope, event, item)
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
    # The server's memory of a custom kind begins when its CRD is installed, well after version 1.
    resource = kinds.resources("v1beta2")[kinds.MANAGED_CLUSTER]
    store, key = Probe(outdated=True), Key(resource.kind, kube_env.namespace, "demo")
    async with watching(Informer(kube, store, resource, kube_env.namespace)) as informer:
        await until(lambda: store.arrivals.count("LIST") == 2)
        kube_env.apply(kube_env.manifest().managed_cluster)
        await until(lambda: store.get(key))
        kube_env.delete("amc", "demo")
        await until(lambda: not store.get(key))
        assert not informer.trouble


async def test_bookmarks_carry_a_quiet_watch_forward(kube, kube_env, monkeypatch):
    # The server sends one near the end of a watch.
    monkeypatch.setattr("plumbing.kube.client.WATCH_SECONDS", 3)
    store = Probe()
    informer = Informer(kube, store, kubernetes.CONFIG_MAPS, kube_env.namespace, "watched=yes")
    async with watching(informer):
        unlabelled = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "unseen"}}
        unseen = kinds.version_of(kube_env.apply(unlabelled))
        # It sends none unless something has changed since the watch began.
        for edit in itertools.count():
            if store.position(CONFIG_MAP, kube_env.namespace) >= unseen:
                break
            kube_env.apply(unlabelled | {"data": {"edit": str(edit)}})
            await asyncio.sleep(0.3)
    assert set(store.arrivals[1:]) == {"BOOKMARK"}


async def test_no_write_lands_on_a_namesake(kube, kube_env):
    control_plane = kube_env.manifest().control_plane
    control_plane["metadata"]["annotations"] = {"cluster.x-k8s.io/paused": ""}
    gateway = Gateway(kube, Store(lambda obj: ()), kinds.resources("v1beta2"))
    first = kube_env.apply(control_plane)
    kube_env.delete("amcp", "demo")
    second = kube_env.apply(control_plane)

    assert not await gateway.annotate(kinds.cluster_key(first), LEDGER_ANNOTATION, "first")
    assert await gateway.read_control_plane(kinds.cluster_key(first)) is None
    error = await gateway.attempt(edits.set_status(first, {"resourceID": "/first"}))
    assert isinstance(error, StaleError)
    assert isinstance(await gateway.attempt([edits.Delete(first)]), StaleError)
    assert "first" not in str(kube_env.get("amcp", "demo"))
    assert await gateway.annotate(kinds.cluster_key(second), LEDGER_ANNOTATION, "second")

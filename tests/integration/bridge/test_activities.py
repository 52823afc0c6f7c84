"""The activities that save the ledger and read the intent, against the real API server."""

import pytest
from temporalio.testing import ActivityEnvironment

from cluster_model.contract import ledger
from cluster_model.contract.bridge_calls import IntentQuery, PlannedWrite, SaveLedger
from cluster_model.contract.report import Report
from cluster_model.names import LEDGER_ANNOTATION, POOL_FINALIZER
from k8s_bridge import kinds
from k8s_bridge.activities.handlers import KubeActivities
from k8s_bridge.cluster import relations
from k8s_bridge.manager import Manager
from k8s_bridge.runtime.client import KubeClient
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.work_queue import WorkQueue
from k8s_bridge.settings import BridgeSettings
from plumbing import kube as kubernetes
from tests.support import edits


@pytest.fixture
def settings():
    return BridgeSettings()


@pytest.fixture
async def activities(kube_env, settings):
    """The activities of a bridge whose cache is empty."""
    async with kubernetes.connect(kube_env.stack.info["kubeconfig"]) as kube:
        store = Store(relations.index_keys)
        client = KubeClient(kube, store, kinds.resources("v1beta2") | kinds.OWN_RESOURCES)
        yield KubeActivities(Manager(settings, store, client, None, WorkQueue(), True))


async def test_a_late_save_does_not_replace_a_newer_ledger(kube_env, activities):
    control_plane = kube_env.manifest(pools=edits.ONE_POOL).control_plane
    # So that no other bridge starts its workflow.
    control_plane["metadata"]["annotations"] = {"cluster.x-k8s.io/paused": ""}
    kube_env.apply(control_plane)
    key = kinds.cluster_key(kube_env.get("amcp", "demo"))
    owner = f"{ledger.owner_prefix(key)}1"
    first, second = (ledger.Ledger(owner=owner, serial=serial) for serial in (1, 2))

    async def save(new, over):
        query = IntentQuery(**key.model_dump(), ledger_digest=ledger.fingerprint(over))
        return await activities.save_ledger(SaveLedger(key=key, ledger=new, intent=query))

    assert (await save(first, over=ledger.Ledger())).ledger is None
    assert (await save(second, over=first)).ledger is None
    late = await save(first, over=ledger.Ledger())

    stored = kube_env.get("amcp", "demo")["metadata"]["annotations"][LEDGER_ANNOTATION]
    assert late.ledger == ledger.decode(stored, key) == second


async def test_read_intent_adds_the_finalizer_before_it_returns_a_pool(kube_env, activities):
    kube_env.apply(kube_env.manifest(pools=edits.ONE_POOL))
    key = kinds.cluster_key(kube_env.get("amcp", "demo"))
    # A deletion makes it list the pools. It finds the Cluster through the label.
    labels = {"cluster.x-k8s.io/cluster-name": "demo"}
    kube_env.patch("amcp", "demo", {"metadata": {"labels": labels}})
    write = PlannedWrite(id="1", summary="Delete pool old", step_class="Delete")

    answer = await activities.read_intent(IntentQuery(**key.model_dump(), writes=(write,)))

    assert [pool.object_name for pool in answer.desired.pools.values()] == ["demo-pool0"]
    assert POOL_FINALIZER in kube_env.get("ammp", "demo-pool0")["metadata"]["finalizers"]


@pytest.mark.parametrize(
    "settings",
    [BridgeSettings(watch_filter="blue"), BridgeSettings(watch_namespaces=("elsewhere",))],
    ids=["filter", "namespaces"],
)
async def test_a_workflow_is_told_that_another_installations_object_is_gone(kube_env, activities):
    control_plane = kube_env.manifest(pools=edits.ONE_POOL).control_plane
    control_plane["metadata"]["annotations"] = {"cluster.x-k8s.io/paused": ""}
    kube_env.apply(control_plane)
    key = kinds.cluster_key(kube_env.get("amcp", "demo"))

    replies = [
        await activities.load_ledger(key),
        await activities.read_intent(IntentQuery(**key.model_dump())),
        await activities.save_ledger(SaveLedger(key=key, ledger=ledger.Ledger())),
        await ActivityEnvironment().run(activities.publish, Report(key=key)),
    ]

    assert [reply.exists for reply in replies] == [False] * 4
    assert LEDGER_ANNOTATION not in kube_env.get("amcp", "demo")["metadata"]["annotations"]

"""Each of Azure's errors is handled by its class, and no failure is fixed by a deletion."""

import itertools

import pytest

from tests.support.edits import ONE_POOL
from tests.support.outsider import written

pytestmark = pytest.mark.both_apis

CLUSTER = "/managedClusters/demo$"


def test_a_pool_that_failed_on_quota_is_written_again_with_back_off(env):
    manifest = env.create(pools=ONE_POOL)
    before = len(env.azure.requests())
    env.azure.fault("PUT", "/agentPools/pool1$", times=None, fail="QuotaExceeded")
    env.apply(manifest.add_pool("pool1"))
    stalled = env.wait_condition("ammp", "demo-pool1", "Stalled", reason="QuotaExceeded")
    assert "more quota" in stalled["message"]
    assert "request ID" in stalled["message"]
    assert env.condition("ammp", "demo-pool1")["status"] == "False"
    assert env.condition("ammp", "demo-pool0")["status"] == "True"

    def tries():
        started = env.azure.operations()
        return [each for each in started if each["resource"].lower().endswith("/pool1")]

    env.wait_for(lambda: len(tries()) >= 3, "two more tries")
    delays = [
        env.azure_time(later["start"]) - env.azure_time(earlier["end"])
        for earlier, later in itertools.pairwise(tries())
    ]
    assert delays[0] >= 60 and delays[1] >= 120
    env.azure.clear_faults()
    env.wait_ready(manifest)
    assert set(written(env, before)) == {"PUT agentPools/pool1"}
    env.assert_quiet()


def test_a_failed_create_is_recovered_by_writing_it_again(env):
    env.azure.fault("PUT", CLUSTER, fail="AllocationFailed")
    env.create()
    assert {write.method for write in env.azure.writes()} == {"PUT"}
    for pool in ("pool0", "pool1"):
        env.wait_provisioned(env.azure.pool_id(pool))
    env.assert_quiet()


def test_edits_wait_for_an_outside_operation_and_read_again_after_each_conflict(env):
    manifest = env.create(pools=ONE_POOL)
    cluster, before = env.azure.cluster_id(), len(env.azure.requests())
    hold = {"method": "PATCH", "path": CLUSTER, "times": 1, "hold": True}
    held = env.azure.control("POST", "faults", hold | {"subscription": env.subscription})
    env.azure.patch(cluster, {"tags": env.azure.get(cluster)["tags"] | {"cost": "42"}})
    env.apply([manifest.add_pool(name) for name in ("pool1", "pool2", "pool3")])
    env.patch_spec("amcp", "demo", sku={"tier": "Standard"})
    env.wait_condition("amcp", "demo", status="False", reason="WaitingForAzure")
    env.wait_condition("ammp", "demo-pool3", status="False", reason="WaitingForControlPlane")
    assert written(env, before) == []

    busy = {"status": 409, "code": "OperationNotAllowed", "message": "An update is in progress."}
    env.azure.fault("PUT", CLUSTER, **busy)
    env.azure.fault("PUT", "/agentPools/pool1$", status=409, code="EtagMismatch")
    env.azure.fault("PUT", "/agentPools/pool2$", fail="AKSOperationPreempted")
    env.azure.control("DELETE", f"faults/{held['id']}")
    env.wait_ready(manifest)
    now = env.azure.get(cluster)
    assert (now["sku"]["tier"], now["tags"]["cost"]) == ("Standard", "42")
    assert len(now["properties"]["agentPoolProfiles"]) == 4

    log = env.azure.requests(before)
    conflicts = [index for index, request in enumerate(log) if request.status == 409]
    assert len(conflicts) == len(env.azure.refused(before)) == 2
    for index in conflicts:
        again = [r[:2] for r in log].index(log[index][:2], index + 1)
        assert ("GET", cluster.lower()) in {(r.method, r.path.lower()) for r in log[index:again]}
    assert [event for event in env.events() if event["type"] == "Warning"] == []
    env.assert_quiet()


def test_operation_not_allowed_in_each_of_its_meanings(env):
    env.create(pools=ONE_POOL)
    meanings = [
        ("Another operation is in progress.", False, "Another change"),
        ("Too many requests have been received.", False, "Azure is limiting requests"),
        ("The cluster is being deleted.", False, "A deletion has begun in Azure"),
        ("It would exceed the approved cores quota.", True, "Ask Azure for more quota"),
        ("The cluster is not in the Running power state.", True, "Start the cluster"),
        ("There must be at least one system agent pool.", True, "Keep at least one System pool"),
        ("Upgrading to this version is not supported.", True, "Choose a Kubernetes version"),
    ]
    refusal = {"times": None, "status": 409, "code": "OperationNotAllowed"}
    for round_, (message, stalls, advice) in enumerate(meanings):
        env.azure.fault("PUT", "/agentPools/pool0$", message=message, **refusal)
        env.patch_spec("ammp", "demo-pool0", nodeLabels={"round": str(round_)})

        def advised(advice=advice):
            ready = env.condition("ammp", "demo-pool0") or {}
            return advice in ready["message"] and ready

        ready = env.wait_for(advised, advice)
        assert (ready["reason"], ready["status"]) == ("OperationNotAllowed", "False")
        assert ("failed" in ready["message"]) == stalls
        env.azure.clear_faults()

    # The last would wait ten minutes, unless somebody says that the cause is gone.
    env.annotate("amcp", "demo", {"aksflow.io/retry": "now"})
    env.wait_condition("ammp", "demo-pool0")
    env.assert_quiet()


def test_a_pool_that_azure_refuses_stalls_only_itself(env):
    """Only Azure checks this value in an overlay."""
    odd = {"armOverlay": {"properties": {"upgradeSettings": {"maxSurge": "1.5"}}}}
    manifest = env.manifest(pools={"pool0": {}, "pool1": {}, "odd": odd})
    env.apply_at_once(manifest)

    for kind, name in [("amcp", "demo"), ("mp", "demo-pool0"), ("mp", "demo-pool1")]:
        env.wait_condition(kind, name)
    stalled = env.wait_condition("ammp", "demo-odd", "Stalled", True)
    assert "request ID" in stalled["message"]

    env.delete("mp", "demo-odd")
    env.wait_gone("ammp", "demo-odd")
    env.assert_quiet()


def test_advice_names_a_setting_that_the_pools_kind_has(env):
    manifest = env.create(pools=ONE_POOL)
    env.azure.fault("PUT", "/agentPools/pool1$", times=None, fail="SubnetIsFull")
    env.apply(manifest.add_pool("pool1"))
    stalled = env.wait_condition("ammp", "demo-pool1", "Stalled", reason="SubnetIsFull")
    assert f"`{env.field_names.pool_subnet}`" in stalled["message"]

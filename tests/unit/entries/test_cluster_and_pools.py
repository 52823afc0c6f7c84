"""The AzureASOManaged kinds: what the cluster's and the pools' entries become."""

import copy
import random

import pytest

from cluster_model import names
from cluster_model.contract.desired import Desired
from cluster_model.frontends import registry
from cluster_model.frontends.entries.inputs import named_in
from cluster_model.status import overview
from tests.support.aso import reference
from tests.support.manifests import merged
from tests.unit.entries.assembling import GROUP, desired, embedded, manifest, messages, problems

CLUSTER_ID = f"{GROUP}/providers/Microsoft.ContainerService/managedClusters/demo"


def annotate(item, name, value):
    item["metadata"].setdefault("annotations", {})[name] = value


def test_the_stock_shape_becomes_a_cluster_two_pools_and_a_group():
    m = manifest(pools={"pool0": {}, "pool1": {"replicas": 3, "version": "v1.32.1"}})
    state = desired(m)
    spec, pool = state.primary, state.pools["demo-pool1"]
    assert problems(state) == []
    assert (spec.version, spec.location, spec.preview) == ("1.33.5", "westeurope", False)
    assert (spec.cluster.ref.id, spec.cluster.api_version) == (CLUSTER_ID, "2024-09-01")
    assert spec.cluster.body == {
        "location": "westeurope",
        "identity": {"type": "SystemAssigned"},
        "properties": {"dnsPrefix": "demo", "networkProfile": {"networkPlugin": "azure"}},
    }
    assert spec.cluster.depends_on == (GROUP.lower(),)
    assert (pool.resource.ref.id, pool.version) == (f"{CLUSTER_ID}/agentPools/pool1", "1.32.1")
    assert pool.resource.body["properties"]["count"] == 3
    assert [each.resource.ref.id for each in spec.embedded] == [GROUP]
    assert m.client_secret not in state.model_dump_json()


@pytest.mark.parametrize(
    ("version", "sent"),
    [("v1api20250801", "2025-08-01"), ("v20251002preview", "2025-10-02-preview")],
)
def test_each_entry_has_its_own_api_version(version, sent):
    m = manifest()
    m.pool_entries["pool1"]["apiVersion"] = f"containerservice.azure.com/{version}"
    state = desired(m)
    assert [pool.resource.api_version for pool in state.pools.values()] == ["2024-09-01", sent]
    assert state.primary.preview == sent.endswith("preview")


def test_the_clusters_ranges_are_injected():
    m = manifest()
    blocks = {"pods": {"cidrBlocks": ["10.8.0.0/16"]}, "services": {"cidrBlocks": ["10.9.0.0/16"]}}
    m.cluster["spec"]["clusterNetwork"] = blocks
    network = desired(m).primary.cluster.body["properties"]["networkProfile"]
    assert (network["podCidr"], network["serviceCidr"]) == ("10.8.0.0/16", "10.9.0.0/16")


@pytest.mark.parametrize(
    ("cluster", "pool", "field"),
    [
        ({"kubernetesVersion": "1.32.0"}, {}, "kubernetesVersion"),
        ({"networkProfile": {"podCidr": "10.1.0.0/16"}}, {}, "networkProfile.podCidr"),
        ({"agentPoolProfiles": []}, {}, "agentPoolProfiles"),
        ({}, {"count": 5}, "count"),
        ({}, {"version": "v1.33.5", "orchestratorVersion": "1.32.0"}, "orchestratorVersion"),
    ],
)
def test_a_conflict_with_an_injected_value_names_the_entry(cluster, pool, field):
    m = manifest(control_plane=cluster, pools={"pool0": pool})
    m.cluster["spec"]["clusterNetwork"] = {"pods": {"cidrBlocks": ["10.8.0.0/16"]}}
    (problem,) = problems(desired(m))
    assert f"spec.resources[0].spec.{field} (ManagedCluster" in problem.message


def test_an_entry_may_repeat_an_injected_value_or_stand_in_for_it():
    pools = {
        "pool0": {"count": 2, "version": "v1.33.5", "orchestratorVersion": "1.33.5"},
        "pool1": {"replicas": None, "count": 4, "orchestratorVersion": "1.32"},
        "pool2": {"count": 9, "enableAutoScaling": True, "minCount": 3, "maxCount": 9},
    }
    m = manifest(control_plane={"kubernetesVersion": "1.33.1"}, pools=pools)
    del m.control_plane["spec"]["version"]
    state = desired(m)
    first, second, scaled = state.pools.values()
    assert problems(state) == []
    assert (state.primary.version, first.version, second.version) == (
        "1.33.1",
        "1.33.5",
        "1.32",
    )
    assert second.resource.body["properties"]["count"] == 4
    assert "count" not in scaled.resource.body["properties"]
    assert scaled.resource.initial["properties"]["count"] == 3
    assert "kubernetesVersion" not in state.primary.cluster.body["properties"]


def test_a_version_is_required_only_until_the_cluster_exists():
    m = manifest()
    del m.control_plane["spec"]["version"]
    assert "spec.version: is required" in messages(desired(m))
    m.control_plane["status"] = {"version": "v1.33.2"}
    assert (problems(desired(m)), desired(m).primary.version) == ([], "1.33.2")


def test_no_edit_moves_a_cluster_or_a_pool_that_exists():
    m = manifest()
    m.control_plane["status"] = {"resourceID": CLUSTER_ID}
    m.pools["pool1"]["status"] = {"resourceID": f"{CLUSTER_ID}/agentPools/pool1"}
    m.pool_entries["pool1"]["spec"]["azureName"] = "other"
    pool = desired(m).pools["demo-pool1"]
    assert (pool.resource.ref.name, pool.problems[0].reason) == ("pool1", "ImmutableFieldDiffers")

    m.secret["stringData"]["AZURE_SUBSCRIPTION_ID"] = "elsewhere"
    spec = desired(m).primary
    assert (spec.cluster.ref.id, spec.problems[0].reason) == (CLUSTER_ID, "ImmutableFieldDiffers")


@pytest.mark.parametrize(
    "damage", [{"kind": "AgentPool"}, {"spec": None}, {"apiVersion": "v1"}, {"metadata": None}]
)
def test_a_pool_whose_entry_cannot_be_read_is_not_deleted_with_its_object(damage):
    m = manifest()
    m.pools["pool1"]["spec"]["resources"] = [merged(m.pool_entries["pool1"], damage)]
    state = desired(m)
    assert state.pools["demo-pool1"].problems
    assert state.pools["demo-pool1"].orphan
    assert state.pools["demo-pool0"].problems == ()
    assert state.holders == set()


def test_annotations_hold_aksflows_own_settings():
    m = manifest()
    annotate(m.control_plane, names.POWER_STATE_ANNOTATION, "Stopped")
    annotate(m.control_plane, names.DRIFT_POLICY_ANNOTATION, "Report")
    annotate(m.control_plane, names.DELETION_PROTECTION_ANNOTATION, "true")
    annotate(m.cluster_entry, names.ADOPT_ANNOTATION, "true")
    annotate(m.pools["pool0"], names.REPLACEMENT_POLICY_ANNOTATION, "Rotate")
    annotate(m.pool_entries["pool1"], names.DRAIN_POLICY_ANNOTATION, "BestEffort")
    annotate(m.managed_cluster, names.ADOPT_ANNOTATION, "true")
    state = desired(m)
    spec, (first, second) = state.primary, state.pools.values()
    assert problems(state) == []
    assert (spec.power, spec.correct_drift, spec.orphan) == ("Stopped", False, True)
    assert (spec.adopt_existing, embedded(state, "demo").adopt) == (True, True)
    assert (first.rotate, second.rotate, second.drain_optional) == (True, False, True)


@pytest.mark.parametrize(
    "name",
    [
        names.ADOPT_ANNOTATION,
        names.DELETION_POLICY_ANNOTATION,
        names.POWER_SCHEDULE_ANNOTATION,
        names.POWER_STATE_ANNOTATION,
        names.EXPORT_KUBELET_IDENTITY_ANNOTATION,
    ],
)
def test_a_misspelt_setting_is_named(name):
    m = manifest()
    annotate(m.control_plane, name, "Yes!")
    assert f"metadata.annotations[{name}]: must be" in messages(desired(m))


@pytest.mark.parametrize(
    ("policy", "orphan", "read_only"),
    [("manage", False, False), ("detach-on-delete", True, False), ("skip", True, True)],
)
def test_the_reconcile_policy_applies_to_every_entry(policy, orphan, read_only):
    m = manifest(pools={"pool0": {}})
    for item in (m.cluster_entry, m.group_entry, m.pool_entries["pool0"]):
        annotate(item, names.RECONCILE_POLICY_ANNOTATION, policy)
    state = desired(m)
    spec, group, pool = state.primary, embedded(state, "demo"), state.pools["demo-pool0"]
    assert {spec.orphan or spec.is_read_only, group.orphan, pool.orphan} == {orphan}
    assert {each.read_only for each in (spec.cluster, group.resource, pool.resource)} == {read_only}


KEEPING = [
    (names.DELETION_POLICY_ANNOTATION, "Orphan"),
    (names.DELETION_PROTECTION_ANNOTATION, "true"),
]


@pytest.mark.parametrize(("name", "value"), KEEPING)
def test_a_deletion_setting_on_an_entry_keeps_it_and_names_the_right_one(name, value):
    m = manifest()
    annotate(m.group_entry, name, value)
    state = desired(m)
    assert embedded(state, "demo").orphan
    assert f"{names.RECONCILE_POLICY_ANNOTATION}: detach-on-delete" in messages(state)


@pytest.mark.parametrize(("name", "value"), KEEPING)
def test_a_deletion_setting_on_the_infrastructure_object_is_refused_and_deletes_nothing(
    name, value
):
    m = manifest()
    annotate(m.managed_cluster, name, value)
    state = desired(m)
    assert state.primary.orphan
    assert f"AzureASOManagedCluster demo: metadata.annotations[{name}]" in messages(state)
    annotate(m.control_plane, name, value)
    assert problems(desired(m)) == []


@pytest.mark.parametrize("in_pool", [False, True])
def test_unreadable_settings_keep_a_resource_only_once_its_object_is_deleted(in_pool):
    m = manifest()
    holder = m.pools["pool1"] if in_pool else m.control_plane
    annotate(m.add(holder, "UserAssignedIdentity", "app", owner="demo"), "aksflow.io/kep", "true")
    assert not embedded(desired(m), "app").orphan
    holder["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    assert embedded(desired(m), "app").orphan


def test_the_entries_of_an_externally_managed_object_are_skipped():
    external, skipped = manifest(), manifest()
    annotate(external.managed_cluster, names.EXTERNALLY_MANAGED_ANNOTATION, "")
    annotate(skipped.group_entry, names.RECONCILE_POLICY_ANNOTATION, "skip")
    found, expected = (embedded(desired(each), "demo") for each in (external, skipped))
    assert found == expected.model_copy(update={"entry_digest": found.entry_digest})


def test_a_cluster_with_a_misspelt_policy_cannot_be_deleted():
    m = manifest()
    annotate(m.cluster_entry, names.RECONCILE_POLICY_ANNOTATION, "detatch-on-delete")
    assert desired(m).primary.credential is None


@pytest.mark.parametrize(("value", "ours"), [("aks", True), ("cluster-autoscaler", False)])
def test_capzs_mark_of_the_aks_autoscaler_does_not_give_the_count_away(value, ours):
    m = manifest()
    annotate(m.machine_pools["pool1"], names.REPLICAS_MANAGED_BY_ANNOTATION, value)
    assert ("count" in desired(m).pools["demo-pool1"].resource.body["properties"]) == ours


def test_a_renamed_pool_object_takes_over_the_pool_and_its_other_entries():
    m = manifest()
    m.add(m.pools["pool1"], "UserAssignedIdentity", "app", owner="demo")
    old, old_owner = copy.deepcopy(m.pools["pool1"]), m.machine_pools["pool1"]
    old["metadata"] |= {"name": "old", "deletionTimestamp": "2026-01-01T00:00:00Z"}
    state = desired(m, pools=[old, *m.pools.values()], machine_pools=[old_owner])
    assert (state.pools["old"].resource, state.pools["demo-pool1"].problems) == (None, ())
    app = embedded(state, "app")
    assert (app.holder.name, app.removed, app.problems) == ("demo-pool1", False, ())


def test_the_entries_of_a_deleted_pool_object_go_with_it():
    m = manifest()
    m.add(m.pools["pool1"], "UserAssignedIdentity", "app", owner="demo")
    m.pools["pool1"]["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z"
    app = embedded(desired(m), "app")
    assert (app.removed, app.orphan) == (True, False)
    assert embedded(desired(m, unverified=frozenset({"demo-pool1"})), "app").orphan


def test_kinds_of_the_two_apis_cannot_be_mixed():
    m = manifest()
    m.cluster["spec"]["infrastructureRef"]["kind"] = "AzureManagedCluster"
    assert "all AzureManaged or all AzureASOManaged; use AzureASOManagedCluster" in messages(
        desired(m)
    )


JUNK = [None, "", "x", "/", "\ud800", 0, -1, 1.5, True, [], [1], [{}], {}, {"name": 1}, {1: 2}]
KEYS = ["owner", "azureName", "operatorSpec", "tags", "count", "minCount", "reference", "mode"]


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("seed", range(4))
def test_no_damage_to_an_entry_raises(seed):
    rng, whole = random.Random(seed), manifest(pools={"pool0": {"enableAutoScaling": True}})
    exports = {"configMaps": {"principalId": {"name": "app", "key": "id"}}}
    whole.add(whole.control_plane, "UserAssignedIdentity", "a", owner="demo", operatorSpec=exports)
    whole.add(
        whole.pools["pool0"],
        "RoleAssignment",
        "role",
        owner=reference("ResourceGroup", "demo"),
        principalIdFromConfig={"name": "app", "key": "id"},
        roleDefinitionReference={"wellKnownName": "Reader"},
    )
    for _ in range(150):
        m = copy.deepcopy(whole)
        holder = rng.choice([m.control_plane, m.managed_cluster, m.pools["pool0"]])
        block, key = rng.choice(list(places(holder["spec"])))
        key = rng.choice([key, key, *KEYS]) if isinstance(block, dict) else key
        block[key] = copy.deepcopy(rng.choice(JUNK))
        state = desired(m)
        assert Desired.model_validate_json(state.model_dump_json()).digest == state.digest
        assert registry.frontend_of(holder).inputs_of(holder) >= named_in(holder)


@pytest.mark.parametrize("prefix", ["", "v"])
def test_an_entry_may_repeat_a_version_with_or_without_its_v(prefix):
    m = manifest(pools={"pool0": {"version": "v1.33.5"}})
    m.cluster_entry["spec"]["kubernetesVersion"] = f"{prefix}1.33.5"
    m.pool_entries["pool0"]["spec"]["orchestratorVersion"] = f"{prefix}1.33.5"
    assert problems(desired(m)) == []


def test_a_pool_that_leaves_its_size_to_aks_is_described_without_one():
    m = manifest(pools={"pool0": {"replicas": 3}})
    del m.pool_entries["pool0"]["spec"]["vmSize"]
    assert "with pool pool0 (3 of the default size)" in overview.describe(desired(m))

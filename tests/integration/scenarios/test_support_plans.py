"""Creates and upgrades follow each version's support plan, and the cluster's."""

import pytest

from tests.support.edits import ONE_POOL
from tests.support.messages import assert_mentions
from tests.support.rotation import BIGGER, ROTATES, wait_settled
from tests.support.timeline import Timeline, pin

pytestmark = pytest.mark.both_apis

TODAY = {
    "versions": [f"1.{minor}.{patch}" for minor in range(32, 38) for patch in (5, 9)],
    "lts_only": ["1.32", "1.33", "1.34"],
    "preview_versions": ["1.37"],
}
LTS = {"sku": {"tier": "Premium"}, "supportPlan": "AKSLongTermSupport"}
COMMUNITY = {"sku": {"tier": "Free"}, "supportPlan": "KubernetesOfficial"}
WITH_SPOT = ONE_POOL | {"spot": {"replicas": 1, "scaleSetPriority": "Spot"}}


def aged(env, version, pools=ONE_POOL, **control_plane):
    """Creates a cluster, and then moves Azure's calendar to today."""
    manifest = env.create(version=version, pools=pools, control_plane=control_plane)
    azure = Timeline(env)
    azure.configure(**TODAY)
    return manifest, azure


def wait_stalled(env, reason, *words):
    message = env.wait_condition("amcp", "demo", "Stalled", reason=reason)["message"]
    assert_mentions(message, *words)
    return message


def wait_done(env, azure, version):
    env.wait_for(lambda: env.status("amcp", "demo")["version"] == version, version)
    env.wait_for(lambda: env.status("amcp", "demo")["phase"] == "Ready", "the phase Ready")
    env.wait_condition("amcp", "demo")
    azure.assert_one_at_a_time()
    env.assert_quiet()


def change_in_azure(env, tier, plan):
    body = env.azure.get(env.azure.cluster_id())
    body["sku"]["tier"], body["properties"]["supportPlan"] = tier, plan
    env.azure.put(env.azure.cluster_id(), body)
    env.wait_provisioned(env.azure.cluster_id())


def plans_sent(azure):
    return [
        (sent["kubernetesVersion"], sent["supportPlan"], "agentPoolProfiles" in sent)
        for name, sent in azure.sent()
        if name == "demo"
    ]


def test_a_new_cluster_on_an_lts_only_version_stalls_before_any_write(env):
    azure = Timeline(env)
    azure.configure(**TODAY)
    manifest = env.manifest(version="v1.34", pools=ONE_POOL)
    env.apply_at_once(manifest)
    message = wait_stalled(env, "VersionNotOffered", "1.35.5", "1.36.9", "sku.tier: Premium")
    assert "1.33" not in message
    assert "1.37" not in message
    assert azure.writes() == []

    env.patch_spec("amcp", "demo", **LTS)
    env.wait_ready(manifest)
    env.wait_condition("amcp", "demo", "VersionSupported", reason="LongTermSupport")
    assert azure.refused() == []


def test_an_overlay_cannot_create_a_cluster_with_lts_and_no_premium(env):
    overlay = {"armOverlay": {"properties": {"supportPlan": "AKSLongTermSupport"}}}
    env.apply_at_once(env.manifest(pools=ONE_POOL, control_plane=overlay))
    wait_stalled(env, "SupportPlanNeedsPremium", "sku.tier: Premium")
    assert env.azure.writes() == []


def test_a_pool_of_a_new_cluster_is_advised_no_version_above_its_control_planes(env):
    azure = Timeline(env)
    azure.configure(**TODAY)
    pools = {"pool0": {"mode": "System", "replicas": 1, "version": "v1.34.5"}}
    env.apply_at_once(env.manifest(version="v1.35.5", pools=pools))
    stall = env.wait_condition("ammp", "demo-pool0", "Stalled", reason="VersionNotOffered")
    assert_mentions(stall["message"], "long-term support", "1.35.5")
    assert [newer for newer in ("1.35.9", "1.36") if newer in stall["message"]] == []
    assert azure.writes() == []


def test_a_new_pool_gets_only_a_version_of_the_clusters_plan(env):
    manifest, azure = aged(env, "v1.34.5")
    env.apply(manifest.add_pool("old", replicas=1, version="v1.33.5"))
    stall = env.wait_condition("ammp", "demo-old", "Stalled", reason="VersionNotOffered")
    assert_mentions(stall["message"], "long-term support", "1.34.5")
    assert "1.35" not in stall["message"]

    env.patch_spec("amcp", "demo", **LTS)
    env.wait_ready(manifest)
    assert azure.steps() == [("cluster_update", "demo"), ("pool_create", "old")]
    assert azure.refused() == []


@pytest.mark.parametrize("start", ["v1.31.5", "v1.34.5"])
def test_one_edit_takes_a_cluster_back_into_support_with_its_pools(env, start):
    _, azure = aged(env, start)
    env.patch_spec("amcp", "demo", version="v1.36")
    wait_done(env, azure, "v1.36.9")
    assert azure.versions() == [("demo", "1.35.9"), ("demo", "1.36"), ("pool0", "1.36.9")]
    assert azure.steps()[0] == ("cluster_upgrade", "demo")
    assert env.condition("amcp", "demo", "VersionSupported")["status"] == "True"


def test_a_recovery_moves_no_pool_that_its_manifest_holds_back(env):
    pools = ONE_POOL | {"pinned": {"replicas": 1, "version": "v1.32.5"}}
    manifest, azure = aged(env, "v1.33.5", pools)
    env.azure.put(env.azure.pool_id("stray"), {"properties": {"count": 1}})
    env.wait_provisioned(env.azure.pool_id("stray"))

    env.patch_spec("amcp", "demo", version="v1.34.9")
    wait_stalled(env, "VersionNotOffered", "long-term support", "back to 1.33.5", "1.35.9")
    env.patch_spec("amcp", "demo", version="v1.35.5")
    wait_stalled(env, "PoolBlocksUpgrade", "pinned", "1.32.5", "1.35.5")
    pin(env, "demo-pinned", "v1.35")
    env.wait_for(lambda: "stray" in env.condition("amcp", "demo")["message"], "the stray pool")
    env.annotate("ammp", "demo-pinned", {"cluster.x-k8s.io/paused": ""})
    env.apply(manifest.add_pool("stray", replicas=1, sku="Standard_DS2_v2"))
    env.wait_for(lambda: "paused" in env.condition("amcp", "demo")["message"], "the paused pool")
    assert azure.cluster()["currentKubernetesVersion"] == "1.33.5"

    env.annotate("ammp", "demo-pinned", {"cluster.x-k8s.io/paused": None})
    wait_done(env, azure, "v1.35.5")
    assert {pool["currentOrchestratorVersion"] for pool in azure.pools().values()} == {"1.35.5"}


def test_a_recovery_shares_an_edit_with_a_rotation_and_a_new_pool(env):
    manifest, azure = aged(env, "v1.32.5", {"pool0": ROTATES})
    manifest.control_plane["spec"]["version"] = "v1.35.9"
    manifest.pools["pool0"]["spec"]["sku"] = BIGGER
    manifest.add_pool("new", replicas=1, version="v1.35.9")
    env.apply_at_once(manifest)
    wait_settled(env, azure, "pool0", vmSize=BIGGER, currentOrchestratorVersion="1.35.9")
    env.wait_ready(manifest)
    assert azure.pools()["new"]["currentOrchestratorVersion"] == "1.35.9"
    assert azure.steps()[0] == ("cluster_upgrade", "demo")
    assert azure.refused() == []
    env.assert_quiet()


def test_a_pool_on_an_lts_only_version_is_rotated_to_its_control_planes(env):
    _, azure = aged(env, "v1.34.5", {"pool0": ROTATES | {"version": "v1.33.5"}})
    env.patch_spec("ammp", "demo-pool0", sku=BIGGER)
    stall = env.wait_condition("ammp", "demo-pool0", "Stalled", reason="VersionNotOffered")
    assert_mentions(stall["message"], "long-term support", "1.34.5")
    assert azure.writes() == []
    pin(env, "demo-pool0", "v1.34.5")
    wait_settled(env, azure, "pool0", vmSize=BIGGER, currentOrchestratorVersion="1.34.5")
    assert azure.refused() == []


def test_a_recovery_under_a_channel_takes_every_pool_along(env):
    pools = ONE_POOL | {"pinned": {"replicas": 1, "version": "v1.32.5"}}
    _, azure = aged(env, "v1.32.5", pools, autoUpgradeProfile={"upgradeChannel": "patch"})
    env.patch_spec("amcp", "demo", version="v1.35.9")
    wait_done(env, azure, "v1.35.9")
    assert azure.steps() == [("cluster_upgrade", "demo")]
    assert {pool["currentOrchestratorVersion"] for pool in azure.pools().values()} == {"1.35.9"}


def test_a_pool_out_of_support_catches_up_past_the_lts_only_versions(env):
    _, azure = aged(env, "v1.35.5", {"pool0": {"replicas": 1, "version": "v1.32.5"}})
    pin(env, "demo-pool0", "v1.35.5")
    env.wait_for(lambda: env.status("ammp", "demo-pool0")["version"] == "v1.35.5", "the upgrade")
    assert azure.versions() == [("pool0", "1.35.5")]
    assert azure.refused() == []


def test_a_recovery_that_a_drain_stops_is_resumed(env):
    _, azure = aged(env, "v1.31.5")
    azure.control("pool0", drain_blocked=True)
    env.patch_spec("amcp", "demo", version="v1.35")
    wait_stalled(env, "PodDrainFailure")
    assert env.condition("amcp", "demo", "VersionSupported")["status"] == "False"
    azure.control("pool0", drain_blocked=False)
    env.wait_for(lambda: env.status("ammp", "demo-pool0")["version"] == "v1.35.9", "the pool")
    env.wait_condition("amcp", "demo", "VersionSupported")
    assert azure.refused() == []


@pytest.mark.parametrize(
    ("start", "channel", "advice", "edit"),
    [
        (
            "v1.35.5",
            "patch",
            "upgradeChannel: none",
            {"autoUpgradeProfile": {"upgradeChannel": "none"}},
        ),
        ("v1.34.5", "none", "supportPlan: AKSLongTermSupport", LTS),
        ("v1.34.5", "none", "Delete", None),
    ],
)
def test_a_spot_pool_is_never_upgraded_in_the_control_planes_write(
    env, start, channel, advice, edit
):
    _, azure = aged(env, start, WITH_SPOT, autoUpgradeProfile={"upgradeChannel": channel})
    env.patch_spec("amcp", "demo", version="v1.36.5")
    wait_stalled(env, "SpotPoolBlocksUpgrade", "spot", advice)
    assert azure.writes() == []
    if edit:
        env.patch_spec("amcp", "demo", **edit)
    else:
        env.delete("mp", "demo-spot")
    wait_done(env, azure, "v1.36.5")


@pytest.mark.parametrize(
    ("start", "before", "after", "target", "writes"),
    [
        pytest.param(
            "v1.32.5", {}, LTS, "v1.33.9",
            [("1.32.5", "AKSLongTermSupport", False), ("1.33.9", "AKSLongTermSupport", False)],
            id="joining goes first",
        ),
        pytest.param(
            "v1.31.5", {}, LTS, "v1.32.9",
            [("1.32.9", "AKSLongTermSupport", True)],
            id="joining from a version that LTS has dropped shares the hop",
        ),
        pytest.param(
            "v1.33.5", LTS, COMMUNITY, "v1.35.9",
            [
                ("1.34.9", "AKSLongTermSupport", False),
                ("1.35.9", "AKSLongTermSupport", False),
                ("1.35.9", "KubernetesOfficial", False),
            ],
            id="leaving waits for a community version",
        ),
    ],
)  # fmt: skip
def test_one_edit_changes_the_plan_and_the_version(env, start, before, after, target, writes):
    _, azure = aged(env, start, **before)
    env.patch_spec("amcp", "demo", version=target, **after)
    wait_done(env, azure, target)
    assert plans_sent(azure) == writes
    assert env.azure.get(env.azure.cluster_id())["sku"]["tier"] == after["sku"]["tier"]


def test_leaving_lts_on_an_lts_only_version_stalls_and_other_edits_go_on(env):
    _, azure = aged(env, "v1.34.5", driftPolicy="Report", **LTS)  # A held edit is not drift.
    env.patch_spec("amcp", "demo", additionalTags={"team": "a"}, **COMMUNITY)
    wait_stalled(env, "SupportPlanNotOffered", "1.34", "1.35.5")
    assert azure.steps() == [("cluster_tags", "demo")]
    env.patch_spec("amcp", "demo", version="v1.35.5")
    wait_done(env, azure, "v1.35.5")
    assert azure.cluster()["supportPlan"] == "KubernetesOfficial"


@pytest.mark.parametrize(
    ("declared", "stall", "plan"),
    [
        ({"sku": {"tier": "Premium"}}, None, "AKSLongTermSupport"),
        ({}, "SupportPlanNeedsPremium", "AKSLongTermSupport"),
        ({**COMMUNITY, "driftPolicy": "Report"}, None, "AKSLongTermSupport"),
        (COMMUNITY, None, "KubernetesOfficial"),
    ],
)
def test_joining_lts_in_azure_never_leads_to_an_illegal_pair(env, declared, stall, plan):
    _, azure = aged(env, "v1.35.5", **declared)
    change_in_azure(env, "Premium", "AKSLongTermSupport")
    env.patch_spec("amcp", "demo", version="v1.35.9")
    if stall:
        wait_stalled(env, stall, "sku.tier: Premium", "supportPlan: KubernetesOfficial")
        assert env.condition("amcp", "demo", "InSync")["status"] == "False"
        env.patch_spec("amcp", "demo", sku={"tier": "Premium"})
    wait_done(env, azure, "v1.35.9")
    assert azure.cluster()["supportPlan"] == plan


def test_the_upgrade_profile_is_read_once_for_each_hop(env):
    _, azure = aged(env, "v1.35.5")
    env.patch_spec("amcp", "demo", version="v1.37")
    wait_done(env, azure, "v1.37.9")
    reads = [r for r in env.azure.requests() if r.path.endswith("/upgradeProfiles/default")]
    assert [read.status for read in reads] == [200, 200]
    env.wait_condition("amcp", "demo", "VersionSupported", "False", "PreviewVersion")


@pytest.mark.parametrize("forbidden", ["/upgradeProfiles/", "/kubernetesVersions"])
def test_either_list_of_versions_is_enough_for_a_recovery(env, forbidden):
    _, azure = aged(env, "v1.32.5")
    env.azure.fault("GET", forbidden, times=99, status=403, code="AuthorizationFailed")
    env.patch_spec("amcp", "demo", version="v1.35.5")
    env.wait_for(lambda: env.status("ammp", "demo-pool0")["version"] == "v1.35.5", "the upgrade")
    assert azure.steps() == [("cluster_upgrade", "demo")]


def test_the_end_of_support_is_noticed_with_no_edit(env):
    env.create(version="v1.34.5", pools=ONE_POOL)
    assert env.wait_condition("amcp", "demo", "VersionSupported")["reason"] == "CommunitySupport"
    env.check_for_drift()
    env.await_drift_checks(count=2)
    env.azure.configure(**TODAY)

    ended = env.wait_condition("amcp", "demo", "VersionSupported", "False", "OutOfSupport")
    assert_mentions(ended["message"], "1.34", "1.35", "supportPlan: AKSLongTermSupport")
    assert env.condition("amcp", "demo")["status"] == "True"
    env.assert_quiet()


@pytest.mark.virtual_time_only(reason="On the stack, passes are slower than the test asks for.")
def test_the_end_of_support_costs_few_reads(env):
    def reads(suffix):
        return sum(r.path.endswith(suffix) for r in env.azure.requests(since))

    env.create(version="v1.34.5", pools=ONE_POOL)
    env.check_for_drift()
    env.await_drift_checks(count=2)
    since = len(env.azure.requests())
    env.azure.configure(**TODAY)

    env.wait_condition("amcp", "demo", "VersionSupported", "False", "OutOfSupport")
    env.await_drift_checks(count=24, since=since)
    assert 0 < reads("/kubernetesVersions") < reads("/managedClusters/demo") / 4
    assert env.condition("amcp", "demo")["status"] == "True"

"""Optional features of a cluster reach Azure, can be turned off, and show in status."""

import pytest

from cluster_model.nested import dig

CILIUM = {"networkPluginMode": "overlay", "networkDataplane": "cilium", "networkPolicy": "cilium"}
POD_SUBNET = {"virtualNetwork": {"podSubnet": {"name": "pods", "cidrBlock": "10.241.0.0/16"}}}


def nested(path, value):
    first, _, rest = path.partition(".")
    return {first: nested(rest, value) if rest else value}


@pytest.mark.parametrize(
    ("path", "on", "off"),
    [
        ("autoUpgradeProfile.nodeOSUpgradeChannel", "SecurityPatch", "None"),
        ("workloadAutoScalerProfile.keda.enabled", True, False),
        ("workloadAutoScalerProfile.verticalPodAutoscaler.enabled", True, False),
        ("azureMonitorProfile.metrics.enabled", True, False),
        ("nodeProvisioningProfile.mode", "Auto", "Manual"),
    ],
)
async def test_a_feature_is_turned_on_and_off_with_one_write_each(cluster, path, on, off):
    demo = await cluster(control_plane=CILIUM)

    for value in (on, off):
        writes = demo.writes_from_now()
        demo.edit_control_plane(**nested(path, value))
        await demo.settles()
        assert writes() == ["PUT demo"]
        assert dig(demo.live(), "properties", *path.split(".")) == value


async def test_a_field_takes_over_from_an_overlay_with_no_write(cluster):
    keda = nested("workloadAutoScalerProfile.keda.enabled", True)
    demo = await cluster(control_plane={"armOverlay": {"properties": keda}})

    demo.edit_control_plane(armOverlay=None, **keda)

    await demo.settles_with_no_write()


async def test_every_pool_takes_the_pod_subnet(cluster):
    demo = await cluster(control_plane=POD_SUBNET)
    demo.add_pool("apps")
    await demo.settles()

    (subnet,) = {pool["podSubnetID"] for pool in demo.pools().values()}
    assert demo.azure.get(subnet)["name"] == "pods"
    demo.driver.check_for_drift()
    await demo.settles_with_no_write()

    demo.driver.delete()
    await demo.settles()
    assert demo.azure.get(demo.azure.group_id()) is None
    assert demo.azure.refused() == []


async def test_a_dual_stack_cluster_is_created_with_default_ranges(cluster):
    demo = await cluster(control_plane=CILIUM | {"ipFamilies": ["IPv4", "IPv6"]})

    assert len(demo.live()["properties"]["networkProfile"]["podCidrs"]) == 2
    demo.driver.check_for_drift()
    await demo.settles_with_no_write()


async def test_status_has_the_identities_and_the_node_image(cluster):
    demo = await cluster()

    live, report = demo.live(), demo.report()
    kubelet = live["properties"]["identityProfile"]["kubeletidentity"]
    assert report.primary.identity.principal_id == live["identity"]["principalId"]
    assert report.primary.kubelet_identity.principal_id == kubelet["objectId"]
    assert report.primary.kubelet_identity.client_id == kubelet["clientId"]
    assert report.pools["demo-pool0"].node_image == demo.pools()["pool0"]["nodeImageVersion"]

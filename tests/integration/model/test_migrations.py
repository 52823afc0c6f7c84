"""Each network migration that AKS documents works by an edit, or is followed if made in Azure."""

import pytest

from cluster_model.nested import dig
from cluster_model.resources import field_rules
from tests.support.model.cluster import Cluster
from tests.support.sim.subscription import SYSTEM_POOL, cluster_body

PODS = "192.168.0.0/16"
KUBENET = {"networkPlugin": "kubenet"}
OVERLAY = {"networkPlugin": "azure", "networkPluginMode": "overlay"}
CILIUM = OVERLAY | {"networkDataplane": "cilium", "networkPolicy": "cilium"}


def network(body):
    return body["properties"]["networkProfile"]


def sent(demo, *fields):
    """The values of these network fields in each PUT after the create."""
    return [tuple(network(body).get(field) for field in fields) for body in demo.bodies()[1:]]


def attach_to_subnet(demo, **properties):
    subnet = demo.pools()["pool0"]["vnetSubnetID"]
    demo.azure.put(subnet, {"properties": demo.azure.get(subnet)["properties"] | properties})
    demo.driver.check_for_drift()


def route_table(demo):
    table = f"{demo.azure.group_id()}/providers/Microsoft.Network/routeTables/egress"
    demo.azure.put(table, {"location": demo.live()["location"]})
    return {"id": table}


async def test_kubenet_moves_to_cilium_with_one_edit_and_two_writes(cluster):
    demo = await cluster(control_plane=KUBENET)

    demo.edit_control_plane(**CILIUM)
    await demo.settles()

    assert sent(demo, "networkPlugin", "networkPluginMode", "networkPolicy") == [
        ("azure", "overlay", "none"),
        ("azure", "overlay", "cilium"),
    ]
    assert network(demo.live())["networkDataplane"] == "cilium"
    assert demo.azure.refused() == []


@pytest.mark.parametrize("target", [OVERLAY, CILIUM], ids=["overlay", "cilium"])
async def test_a_policy_engine_is_uninstalled_for_a_migration_only_on_request(cluster, target):
    demo = await cluster(control_plane=KUBENET | {"networkPolicy": "calico"})

    demo.edit_control_plane(**target)
    assert "networkPolicy: none" in await demo.stall_message("PrerequisiteMissing")
    assert sent(demo) == []

    demo.edit_control_plane(networkPolicy="none", networkDataplane=None)
    await demo.settles()
    assert sent(demo, "networkPluginMode", "networkPolicy") == [(None, "none"), ("overlay", "none")]


async def test_azure_cni_needs_a_pod_range_outside_its_network_to_move_to_overlay(cluster):
    demo = await cluster()

    demo.edit_control_plane(**OVERLAY)
    assert "clusterNetwork.pods" in await demo.stall_message("PrerequisiteMissing")
    demo.set_pod_ranges("10.244.0.0/16")
    assert "outside the virtual network" in await demo.stall_message("AddressRangesOverlap")
    demo.set_pod_ranges(PODS)
    await demo.settles()

    assert sent(demo, "networkPluginMode", "podCidr") == [("overlay", PODS)]


async def test_a_migration_made_in_azure_can_be_declared_afterwards(cluster):
    demo = await cluster(control_plane=KUBENET)

    demo.change_in_azure({"properties": {"networkProfile": OVERLAY}})
    assert "networkPlugin" in await demo.stall_message("ImmutableFieldDiffers")
    assert demo.report().primary.actual["networkProfile.networkPlugin"] == "azure"

    demo.edit_control_plane(**OVERLAY)
    await demo.settles_with_no_write()


async def test_an_overlay_pod_range_grows_but_does_not_move(sim, azure):
    demo = Cluster(sim, azure, control_plane=OVERLAY)
    demo.set_pod_ranges("192.168.0.0/18")
    await demo.settles()

    demo.set_pod_ranges("172.20.0.0/16")
    assert "podCidr" in await demo.stall_message("ImmutableFieldDiffers")
    demo.set_pod_ranges(PODS)
    await demo.settles()

    assert sent(demo, "podCidr") == [(PODS,)]


@pytest.mark.parametrize(
    "edit",
    [
        {"outboundType": "userDefinedRouting", "loadBalancerProfile": None},
        {
            "loadBalancerProfile": None,
            "armOverlay": {
                "properties": {"networkProfile": {"outboundType": "userDefinedRouting"}}
            },
        },
    ],
    ids=["field", "overlay"],
)
async def test_egress_moves_to_a_route_table_and_back(cluster, edit):
    demo = await cluster(control_plane={"loadBalancerProfile": {"managedOutboundIPs": 2}})

    demo.edit_control_plane(**edit)
    assert "--route-table" in await demo.stall_message("SubnetNotPrepared")
    attach_to_subnet(demo, routeTable=route_table(demo))
    await demo.settles()
    assert sent(demo, "outboundType", "loadBalancerProfile") == [("userDefinedRouting", None)]

    demo.edit_control_plane(outboundType="loadBalancer", armOverlay=None)
    await demo.settles()
    assert network(demo.live())["outboundType"] == "loadBalancer"
    assert demo.azure.refused() == []


async def test_a_null_in_an_overlay_leaves_a_block_out_of_every_write(cluster):
    demo = await cluster()
    assert network(demo.live())["loadBalancerProfile"]

    demo.manifest.control_plane["spec"]["armOverlay"] = {
        "properties": {"networkProfile": {"loadBalancerProfile": None}}
    }
    demo.edit_control_plane(sku={"tier": "Standard"})
    await demo.settles()

    assert "loadBalancerProfile" not in network(demo.bodies()[-1])
    assert dig(demo.live(), "sku", "tier") == "Standard"
    demo.driver.check_for_drift()
    await demo.settles_with_no_write()


async def test_a_cluster_becomes_dual_stack_after_its_network(cluster):
    demo = await cluster(control_plane=OVERLAY)
    writes = demo.writes_from_now()

    demo.edit_control_plane(ipFamilies=["IPv4", "IPv6"])
    await demo.settles()

    assert network(demo.live())["ipFamilies"] == ["IPv4", "IPv6"]
    subnet = demo.azure.get(demo.pools()["pool0"]["vnetSubnetID"])["properties"]
    assert [":" in block for block in subnet["addressPrefixes"]] == [False, True]
    assert writes() == ["PUT demo"] * 3  # The network, the subnet and the cluster.
    assert demo.azure.refused() == []


@pytest.mark.parametrize("edit", [{"osSKU": "AzureLinux"}, {"enableFIPS": True}], ids=str)
async def test_a_linux_pool_changes_its_image_without_a_new_pool(cluster, edit):
    demo = await cluster()
    before, writes = demo.report().pools["demo-pool0"].node_image, demo.writes_from_now()
    demo.configure(node_image="203001.01.0")  # Only nodes that are reimaged take it.

    demo.edit(**edit)
    await demo.settles()

    assert writes() == ["PUT pool0"]
    assert demo.pools()["pool0"].items() >= edit.items()
    assert demo.report().pools["demo-pool0"].node_image not in ("", before)


async def test_adoption_starts_no_migration(sim, azure):
    demo = Cluster(sim, azure, control_plane=CILIUM | {"adoptExisting": True})
    demo.azure.put(demo.azure.group_id(), {"location": "westeurope"})
    theirs = cluster_body(SYSTEM_POOL | {"name": "pool0"}, networkProfile=KUBENET)
    demo.azure.put(demo.azure.cluster_id(), theirs | {"location": "westeurope"})

    assert "(unset) -> overlay" in await demo.stall_message("OneWayChange")
    assert demo.azure.writes() == []

    demo.edit_control_plane(**dict.fromkeys(CILIUM) | KUBENET)
    await demo.settles()
    assert demo.bodies() == []


async def test_a_migration_may_be_the_cure_for_a_failed_cluster(cluster):
    demo = await cluster(control_plane=KUBENET)
    demo.azure.fault("PUT", "/managedClusters/demo$", times=1, fail="SubnetIsFull")
    demo.edit_control_plane(sku={"tier": "Standard"})
    await demo.driver.run_until(lambda: demo.driver.state.backoffs)

    demo.edit_control_plane(**OVERLAY)
    await demo.settles()

    assert sent(demo, "networkPluginMode") == [(None,), ("overlay",)]


async def test_a_migration_that_failed_is_resumed_before_the_next(cluster):
    demo = await cluster(control_plane=KUBENET)
    demo.azure.fault("PUT", "/managedClusters/demo$", times=1, fail="InternalOperationError")

    demo.edit_control_plane(**CILIUM)
    await demo.settles()

    assert sent(demo, "networkPolicy") == [("none",), ("none",), ("cilium",)]
    assert demo.driver.events("MigrationWaits")


async def test_a_reimage_is_not_hidden_in_an_upgrade(cluster):
    demo = await cluster()
    demo.driver.classes.clear()

    demo.edit_control_plane(version="v1.34.5", httpProxyConfig={"httpProxy": "http://proxy.test"})
    await demo.settles()

    assert [step_class for _, step_class in demo.driver.classes][:2] == ["RollNodes", "Upgrade"]


async def test_a_proxy_exception_that_aks_adds_itself_is_never_removed(cluster):
    proxy = {"httpProxy": "http://proxy.test", "noProxy": ["a.test", "localhost"]}
    demo = await cluster(control_plane={"httpProxyConfig": proxy})

    demo.edit_control_plane(httpProxyConfig={"noProxy": ["a.test"]})

    await demo.settles_with_no_write()


async def test_nodes_are_reimaged_once_for_a_change_that_azure_does_not_keep(cluster, monkeypatch):
    monkeypatch.setattr(field_rules, "ALWAYS_PRESENT", set())  # As for an entry unknown to us.
    proxy = {"httpProxy": "http://proxy.test", "noProxy": ["a.test", "localhost"]}
    demo = await cluster(control_plane={"httpProxyConfig": proxy})

    demo.edit_control_plane(httpProxyConfig={"noProxy": ["a.test"]})

    await demo.stall_message("FieldConflict")
    assert len(sent(demo)) == 1


async def test_a_tag_that_a_null_removed_is_drift_when_it_returns(cluster):
    demo = await cluster(control_plane={"driftPolicy": "Report"})
    demo.change_in_azure({"tags": {"cost": "1"}})
    await demo.settles_with_no_write()
    demo.manifest.control_plane["spec"]["armOverlay"] = {"tags": {"cost": None}}
    demo.driver.signal()
    await demo.settles()
    assert "cost" not in demo.live()["tags"]

    demo.change_in_azure({"tags": {"cost": "2"}})
    await demo.settles_with_no_write()
    assert [drift.field for drift in demo.driver.plan.drift] == ["tags.cost"]

    demo.edit_control_plane(armOverlay=None)
    await demo.settles_with_no_write()

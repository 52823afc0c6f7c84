"""The pure decisions of the planner of self-managed clusters."""

import pytest
from temporalio import workflow

from cluster_model.arm import bodies
from cluster_model.contract import self_managed
from cluster_model.contract.region import Quota, Region, VmSize
from cluster_model.planning.selfmanaged import compute, region
from cluster_model.planning.selfmanaged.machine import interfaces
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.status import overview
from tests.support.model.arm import compare, props, resource, wanted
from tests.support.self_managed import SelfManagedCluster
from workflows.self_managed import WORKFLOWS

SIZE = VmSize(family="D", vcpus=2, memory_gib=8, zones=("1", "2"))
FULL = Quota(used=9, limit=10)


@pytest.mark.parametrize(
    ("size", "quotas", "demand", "reason"),
    [
        ({}, {}, {"zones": ("2",)}, None),
        ({"offered": False}, {}, {}, "VMSizeNotAvailable"),
        ({"vcpus": 1}, {}, {}, "VMSizeTooSmall"),
        ({"memory_gib": 1}, {}, {}, "VMSizeTooSmall"),
        ({"vcpus": 0, "memory_gib": 0}, {"d": FULL}, {}, None),
        ({}, {}, {"zones": ("1", "3")}, "ZoneNotAvailable"),
        ({}, {"d": FULL}, {}, "InsufficientQuota"),
        ({}, {"cores": Quota(used=8, limit=10)}, {}, None),
        ({}, {"cores": Quota(used=8, limit=10)}, {"count": 2}, "InsufficientQuota"),
        ({}, {"d": FULL, "cores": FULL}, {"is_spot": True}, None),
        ({}, {"lowprioritycores": FULL}, {"is_spot": True}, "InsufficientQuota"),
    ],
)
def test_preflight(size, quotas, demand, reason):
    offered = Region(sizes={"d2": SIZE.model_copy(update=size)}, quotas=quotas)
    asked = region.Demand(**{"name": "AzureMachine a", "size": "D2", "count": 1} | demand)

    problem = region.check(offered, "here", asked)
    assert (problem and problem.reason) == reason
    assert region.check(Region(), "here", asked) is None


@pytest.mark.parametrize(
    ("taken", "port"),
    [([], 22), ([22, 6443], 2201), ([2201], 22), ([22, *range(2201, 2220)], None)],
)
def test_the_first_free_port(taken, port):
    assert interfaces.free_port(props(frontendPort=each) for each in taken) == port


@pytest.mark.parametrize(
    ("have", "after", "missing"),
    [
        ([], ["/ours"], ["/ours"]),
        (["/OURS", "/theirs"], ["/OURS", "/theirs"], []),
        (["/theirs"], ["/theirs", "/ours"], ["/ours"]),
    ],
)
def test_memberships_are_only_added(have, after, missing):
    def configuration(pools, name="pipConfig"):
        return {"name": name} | props(loadBalancerBackendAddressPools=[{"id": p} for p in pools])

    other = configuration([], "added-by-the-cni")
    found = interfaces.with_memberships([configuration(have), other], [configuration(["/ours"])])
    assert found == ([configuration(after), other], missing)


def test_a_provider_id_has_only_the_group_in_lower_case():
    vm = Ref(kind=Kind.VIRTUAL_MACHINE, subscription="s", group="Team", names=("Node",))
    assert compute.provider_id(vm) == (
        "azure:///subscriptions/s/resourceGroups/team/providers/Microsoft.Compute/virtualMachines/Node"
    )


def test_rules_are_compared_by_name():
    def rules(**priorities):
        listed = [{"name": name} | props(priority=value) for name, value in priorities.items()]
        return props(securityRules=listed)

    kind, have = Kind.SECURITY_GROUP, rules(old=1, kept=2, theirs=3)
    comparison = compare(kind, rules(kept=2, new=4), have, was=rules(old=1, kept=2))

    assert wanted(comparison).keys() == {"securityRules.old", "securityRules.new"}
    written = bodies.for_update(resource(kind, {}), have, comparison.changes)
    assert written == rules(kept=2, theirs=3, new=4)


def test_ip_configurations_are_content_only_on_an_interface():
    one, other = (props(ipConfigurations=[{"name": name}]) for name in "ab")
    nic, subnet = resource(Kind.NETWORK_INTERFACE, {}), resource(Kind.SUBNET, {})

    assert bodies.for_update(nic, one, []) == one
    assert bodies.for_update(subnet, one, []) == props()
    assert live.comparable(nic.ref, one) != live.comparable(nic.ref, other)
    assert live.comparable(subnet.ref, one) == live.comparable(subnet.ref, other)


def test_protected_settings_that_azure_hides_are_no_difference():
    declared = props(protectedSettings={"commandToExecute": "true"})
    assert compare(Kind.VM_EXTENSION, declared, props()).changes == ()


@pytest.mark.parametrize(
    ("kind", "body", "users"),
    [
        (Kind.DISK, {"managedBy": "/vm"}, ["/vm"]),
        (Kind.DISK, {"managedBy": None, "id": "/disk"}, []),
        (
            Kind.PUBLIC_IP,
            props(ipConfiguration={"id": "/a"}, natGateway={"id": "/b"}),
            ["/a", "/b"],
        ),
        (Kind.SECURITY_GROUP, props(subnets=[{"id": "/a"}], securityRules=[{"id": "/b"}]), ["/a"]),
        (
            Kind.LOAD_BALANCER,
            props(inboundNatRules=[{"id": "/rule"} | props(backendIPConfiguration={"id": "/a"})]),
            ["/a"],
        ),
    ],
)
def test_the_users_that_a_body_lists(kind, body, users):
    assert live.users(resource(kind, {}).ref, body) == users


def test_each_kind_has_a_workflow_type_and_a_description():
    cluster = SelfManagedCluster()
    objects = cluster.azure_cluster, cluster.add_machine("a"), cluster.add_pool("b")
    place = "of self-managed cluster demo in westeurope, resource group demo"

    assert tuple(workflow._Definition.must_from_class(w).name for w in WORKFLOWS) == (
        self_managed.KINDS
    )
    assert [overview.describe(cluster.desired(obj)) for obj in objects] == [
        f"AzureCluster demo {place}, with 11 resources",
        f"AzureMachine a {place}, size Standard_D2s_v3",
        f"AzureMachinePool b {place}, 2 of Standard_D2s_v3",
    ]

"""Observe, GetRegionCapabilities, FindNodes, GrantSubnet and ListGroup."""

import pytest

from activities.aks.load_balancer import membership_condition
from activities.aks.region import parse_size
from activities.aks.roles import covers
from cluster_model.contract.report import Nodes
from cluster_model.resources.refs import Kind, Ref

PRINCIPAL = "11111111-1111-1111-1111-111111111111"


def test_a_backend_pool_of_addresses_is_matched_by_node_name():
    addresses = {"loadBalancerBackendAddresses": [{"name": "aks-a-1-vmss000010"}]}
    balancer = {
        "properties": {"backendAddressPools": [{"name": "kubernetes", "properties": addresses}]}
    }
    assert (
        membership_condition(balancer, "a", Nodes(scale_sets={"/x/aks-a-1-vmss": ("36",)})).status
        == "True"
    )
    assert (
        membership_condition(balancer, "a", Nodes(scale_sets={"/x/aks-a-1-vmss": ("10",)})).status
        == "False"
    )


def test_a_restricted_zone_is_not_offered():
    sku = {
        "locationInfo": [{"location": "EastUS", "zones": ["3", "1", "2"]}],
        "restrictions": [{"type": "Zone", "restrictionInfo": {"zones": ["2"]}}],
    }
    size = parse_size(sku, "eastus")
    assert (size.offered, size.zones) == (True, ("1", "3"))


@pytest.mark.parametrize(
    ("scope", "role", "expected"),
    [
        ("/subscriptions/s/resourceGroups/GG", "b24988ac-6180-42a0-ab88-20f7382dd24c", True),
        ("/", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635", True),
        ("/subscriptions/s/resourceGroups/g", "b24988ac-6180-42a0-ab88-20f7382dd24c", False),
        ("/subscriptions/s", "acdd72a7-3385-48ef-bd42-f606fba81ae7", False),
    ],
)
def test_which_assignments_cover_a_subnet(scope, role, expected):
    subnet = Ref(kind=Kind.SUBNET, subscription="s", group="gg", names=("v", "n"))
    properties = {"scope": scope, "roleDefinitionId": f"/x/{role}", "principalId": PRINCIPAL}
    assert covers({"properties": properties}, subnet, PRINCIPAL) == expected

"""Which instances are outdated, and what is kept of Compute's replies."""

import json

import pytest

from activities.resources.reads import storable
from cluster_model.arm.errors import means_absent
from cluster_model.nested import merged
from cluster_model.planning.selfmanaged.compute import provider_id
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.scale_sets import model_digest, outdated_settings
from tests.support.self_managed import SelfManagedCluster

PROFILE = {
    "storageProfile": {
        "imageReference": {"publisher": "p", "offer": "o", "sku": "s", "version": "latest"},
        "osDisk": {"createOption": "FromImage"},
        "dataDisks": [{"lun": 0, "diskSizeGB": 64}],
    }
}
SCALE_SET = {"sku": {"name": "Standard_D2s_v3"}, "properties": {"virtualMachineProfile": PROFILE}}


def storage(**changes):
    return {"storageProfile": changes}


@pytest.mark.parametrize(
    ("changes", "outdated"),
    [
        ({}, ()),
        ({"hardwareProfile": {"vmSize": "Standard_D4s_v3"}}, ("size",)),
        ({"hardwareProfile": {"vmSize": "Standard_D4s_v3"}, "latestModelApplied": True}, ()),
        (storage(imageReference={"version": "1.0.0"}), ("image",)),
        (storage(imageReference={"exactVersion": "1.0.0", "offer": "O"}), ()),
        (storage(osDisk={"diskSizeGB": 30}), ()),
        (storage(dataDisks=[]), ("data disk 0 size",)),
        (storage(dataDisks=[{"lun": 0}]), ()),
        (storage(dataDisks=[{"lun": 0, "diskSizeGB": 64}, {"lun": 1, "diskSizeGB": 8}]), ()),
        ({"securityProfile": {"encryptionAtHost": True}}, ("encryption at host",)),
    ],
)
def test_an_instance_is_outdated_only_in_what_the_model_sets(changes, outdated):
    instance = {"sku": {"name": "standard_d2s_v3"}, "properties": merged(PROFILE, changes)}
    assert outdated_settings(instance, SCALE_SET) == outdated


@pytest.mark.parametrize("kind", [Kind.VIRTUAL_MACHINE, Kind.SCALE_SET])
def test_secrets_that_compute_might_show_are_not_stored(kind):
    profile = {
        "osProfile": {"customData": "MARKER", "adminUsername": "capi"},
        "extensions": [{"properties": {"protectedSettings": {"key": "MARKER"}}}],
    }
    ref = Ref(kind=kind, subscription="s", group="g", names=("n",))
    stored = json.dumps(storable(ref, {"properties": profile}))
    assert "capi" in stored and "MARKER" not in stored


def test_an_instance_that_is_not_active_is_absent():
    message = "The provided instanceId 3 is not an active Virtual Machine Scale Set VM instanceId."
    assert means_absent(400, {"error": {"code": "InvalidParameter", "message": message}})
    assert not means_absent(400, {"error": {"code": "InvalidParameter", "message": "Other."}})


def test_a_provider_id_is_spelt_as_the_cloud_provider_spells_it():
    """Core deletes a pool's Node if the list lacks its exact ID."""
    ref = Ref(kind=Kind.INSTANCE, subscription="AB-12", group="Prod", names=("Pool", "0"))
    assert provider_id(ref) == (
        "azure:///subscriptions/ab-12/resourceGroups/prod/providers/Microsoft.Compute"
        "/virtualMachineScaleSets/Pool/virtualMachines/0"
    )


def test_a_release_does_not_change_what_a_pools_nodes_are_compared_with():
    """Ledgers hold the digest. A new one, or a new default image, would replace running nodes."""
    cluster = SelfManagedCluster()
    body = cluster.desired(cluster.add_pool("pool", version="v1.33.5")).primary.main.body
    assert model_digest(body) == "f4ca1615"

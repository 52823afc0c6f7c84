"""An AzureMachinePool takes over a scale set that CAPZ created, and replaces no instance.

The body is written out as CAPZ sends it, so a difference between the two providers shows here.
"""

import base64
import hashlib

import pytest

from cluster_model import names
from cluster_model.contract.step_class import StepClass
from cluster_model.nested import dig, merged
from cluster_model.resources.scale_sets import PROFILE
from tests.support.manifests import SKU, VERSION
from tests.support.model.scale_set import pools
from tests.support.self_managed import LOCATION
from tests.support.sim.network import named

BOOTSTRAP_DATA = "token: one"
BOOTSTRAP_EXTENSION = "CAPZ.Linux.Bootstrapping"
GALLERY = "/CommunityGalleries/ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019"
LARGER = "Standard_D4s_v3"
PATCH = ("PATCH", "pool")


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def generated_key(filler):
    """An RSA key of 2048 bits, in the form that CAPZ's webhook generates."""
    parts = (b"ssh-rsa", b"\x01\x00\x01", b"\x00\xc1" + filler * 255)
    blob = b"".join(len(part).to_bytes(4, "big") + part for part in parts)
    return f"ssh-rsa {base64.b64encode(blob).decode()}\n"


FIRST_KEY, LATER_KEY = generated_key(b"a"), generated_key(b"c")
IN_GIT = {
    "sshPublicKey": "",
    "osDisk": {"managedDisk": {"storageAccountType": "Premium_LRS"}},
    "dataDisks": [{"nameSuffix": "data", "diskSizeGB": 64, "lun": 0}],
}
DEFAULTED = {
    "sshPublicKey": encoded(FIRST_KEY),
    "osDisk": {"cachingType": "None"},
    "diagnostics": {"boot": {"storageAccountType": "Managed"}},
    "networkInterfaces": [{"subnetName": "node-subnet", "privateIPConfigs": 1}],
}
"""What CAPZ writes into `spec.template`."""


def capz_body(subnet_id):
    key = {"path": "/home/capi/.ssh/authorized_keys", "keyData": FIRST_KEY}
    image = f"{GALLERY}/Images/capi-ubun2-2404/Versions/{VERSION.removeprefix('v')}"
    address = named(
        "ipConfig0",
        primary=True,
        privateIPAddressVersion="IPv4",
        subnet={"id": subnet_id},
        loadBalancerBackendAddressPools=[],
    )
    interface = named(
        "pool-nic-0",
        primary=True,
        enableIPForwarding=True,
        enableAcceleratedNetworking=True,
        ipConfigurations=[address],
    )
    extension = named(
        BOOTSTRAP_EXTENSION,
        publisher="Microsoft.Azure.ContainerUpstream",
        type=BOOTSTRAP_EXTENSION,
        typeHandlerVersion="1.0",
        # CAPZ's command waits for kubeadm, which does not run here. Azure never returns it.
        protectedSettings={"commandToExecute": "true"},
    )
    profile = {
        "osProfile": {
            "computerNamePrefix": "pool",
            "adminUsername": "capi",
            "customData": encoded(BOOTSTRAP_DATA),
            "linuxConfiguration": {
                "disablePasswordAuthentication": True,
                "ssh": {"publicKeys": [key]},
            },
        },
        "storageProfile": {
            "imageReference": {"communityGalleryImageId": image},
            "osDisk": {
                "osType": "Linux",
                "createOption": "FromImage",
                "diskSizeGB": 128,
                "caching": "None",
                "managedDisk": {"storageAccountType": "Premium_LRS"},
            },
            "dataDisks": [
                {"name": "pool_data", "createOption": "Empty", "diskSizeGB": 64, "lun": 0}
            ],
        },
        "diagnosticsProfile": {"bootDiagnostics": {"enabled": True}},
        "networkProfile": {"networkInterfaceConfigurations": [interface]},
        "extensionProfile": {"extensions": [extension]},
    }
    return {
        "location": LOCATION,
        "sku": {"name": SKU, "tier": "Standard", "capacity": 2},
        "zones": [],
        "tags": {
            "Name": "pool",
            names.capz_owned_tag("demo"): "owned",
            f"{names.CAPZ_TAG_PREFIX}role": "node",
            "kubernetes.io_cluster_demo": "owned",
            "capz-custom-data-hash": hashlib.sha256(encoded(BOOTSTRAP_DATA).encode()).hexdigest(),
        },
        "properties": {
            "orchestrationMode": "Uniform",
            "singlePlacementGroup": False,
            "overprovision": False,
            "upgradePolicy": {"mode": "Manual"},
            "virtualMachineProfile": profile,
        },
    }


@pytest.fixture
async def left_by_capz(sim, azure):
    """Yields a function that makes a pool with two instances, whose workflow has yet to run."""
    async with pools(sim, azure) as make:

        def create(**template):
            pool = make(spec={"template": merged(IN_GIT, DEFAULTED, template)})
            pool.provision()
            pool.bootstrap(BOOTSTRAP_DATA)
            vnet = f"{pool.ref.parent.id}/providers/Microsoft.Network/virtualNetworks/demo-vnet"
            pool.in_azure("PUT", capz_body(f"{vnet}/subnets/node-subnet"))
            return pool

        yield create


def apply_from_git(pool):
    """The manifest's empty key replaces the generated one, and the other defaults are dropped."""
    pool.edit(template={"sshPublicKey": "", "diagnostics": None, "networkInterfaces": None})


def assert_no_instance_replaced(pool):
    assert list(pool.listed()) == ["0", "1"]
    assert not pool.drained and not pool.capacities
    assert {step_class for _, step_class in pool.classes} <= {StepClass.UPDATE}
    assert pool.plan.provisioned and all(each.is_current for each in pool.instances.values())


@pytest.mark.parametrize(
    "template",
    [{}, {"disableVMBootstrapExtension": False}, {"sshPublicKey": ""}],
    ids=["as CAPZ stored it", "with the extension declared", "without the generated key"],
)
async def test_only_tags_are_written(left_by_capz, template):
    pool = left_by_capz(**template)
    before = pool.in_azure("GET")
    assert await pool.settles() == [PATCH]
    after = pool.in_azure("GET")
    assert dig(after, *PROFILE) == dig(before, *PROFILE)
    assert after["tags"].items() > before["tags"].items()
    assert_no_instance_replaced(pool)

    pool.forget()
    assert await pool.settles() == []
    apply_from_git(pool)
    await pool.settles()
    assert_no_instance_replaced(pool)
    extensions = dig(pool.in_azure("GET"), *PROFILE, "extensionProfile", "extensions")
    assert [each["name"] for each in extensions] == [BOOTSTRAP_EXTENSION]


@pytest.mark.parametrize(
    "unsent",
    [
        {"sshPublicKey": encoded(LATER_KEY)},
        {"osDisk": {"diskSizeGB": 200}},
        {"vmSize": LARGER},
    ],
    ids=["a key generated by a later apply", "a larger disk", "a larger size"],
)
async def test_an_edit_that_capz_never_rolled_out_replaces_no_instance(left_by_capz, unsent):
    pool = left_by_capz(**unsent)
    await pool.settles()
    assert_no_instance_replaced(pool)

    apply_from_git(pool)
    await pool.settles()
    assert_no_instance_replaced(pool)
    pool.forget()
    assert await pool.settles() == []

    pool.edit(template={"osDisk": {"diskSizeGB": 300}})
    await pool.settles()
    assert list(pool.listed()) == ["2", "3"]

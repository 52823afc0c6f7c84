"""Virtual machines, with their disks, extensions and availability sets."""

import json

import pytest

from tests.support.sim.compute import (
    AVAILABILITY_SETS,
    CUSTOM_DATA,
    DISKS,
    IMAGE,
    MACHINES,
    SIZE,
    extension,
    machine_body,
)
from tests.support.sim.network import NICS, nic_body, resource
from tests.support.sim.subscription import IDENTITIES, SYSTEM_POOL, cluster_body, vnet_body

READER = "acdd72a7-3385-48ef-bd42-f606fba81ae7"
DATA_DISK = {"lun": 0, "name": "data", "createOption": "Empty", "diskSizeGB": 256}
GALLERY = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute"
MARKETPLACE = {"publisher": "Canonical", "offer": "ubuntu", "sku": "server", "version": "24.4.1"}
EPHEMERAL = {"storageProfile.osDisk.diffDiskSettings": {"option": "Local"}}


@pytest.fixture
def vm(azure):
    """The ID of a machine that does not exist yet, beside a network that does."""
    azure.do("PUT", azure.vnet, vnet_body())
    return azure.path(MACHINES, "vm")


def statuses(azure, vm):
    return [status["code"] for status in azure.get(f"{vm}/instanceView")["statuses"]]


def cores(azure):
    usages = azure.get(f"{azure.root}/providers/Microsoft.Compute/locations/eastus/usages")["value"]
    return {each["name"]["value"]: each["currentValue"] for each in usages if each["currentValue"]}


@pytest.mark.parametrize(
    ("image", "version"),
    [
        (MARKETPLACE, "24.4.1"),
        ({"communityGalleryImageId": IMAGE + "1.33.2"}, "1.33.2"),
        ({"sharedGalleryImageId": "/SharedGalleries/g/Images/i/Versions/latest"}, "1.0.0"),
        ({"id": f"{GALLERY}/galleries/g/images/i/versions/2.0.1"}, "2.0.1"),
        ({"id": f"{GALLERY}/images/managed"}, None),
    ],
)
def test_an_image_of_any_form_is_shown_with_its_version(azure, vm, image, version):
    azure.do("PUT", vm, machine_body(azure, changes={"storageProfile.imageReference": image}))
    shown = azure.props(vm)["storageProfile"]["imageReference"]
    assert (shown.pop("exactVersion", None), shown) == (version, image)
    assert azure.do("PUT", vm, azure.get(vm))["status"] == "Succeeded"


@pytest.mark.parametrize(
    ("changes", "status", "says"),
    [
        ({"hardwareProfile.vmSize": "Large"}, 400, "size is not valid"),
        ({"hardwareProfile.cores": 2}, 400, 'unknown field "cores"'),
        ({"storageProfile.imageReference.id": f"{GALLERY}/images/i"}, 400, "one image"),
        ({"storageProfile.imageReference": {"publisher": "p"}}, 400, "imageReference.offer"),
        ({"storageProfile.imageReference": {"id": "ubuntu"}}, 400, "imageReference.id"),
        ({"storageProfile.osDisk.caching": "Fast"}, 400, "not one of"),
        ({"storageProfile.osDisk.diskSizeGB": 5000}, 400, "4095"),
        ({"storageProfile.dataDisks": [DATA_DISK, DATA_DISK]}, 400, "LUN 0"),
        ({"storageProfile.dataDisks": [DATA_DISK | {"lun": n} for n in range(5)]}, 409, "is 4"),
        (
            {
                "hardwareProfile.vmSize": "Standard_D2_v3",
                "storageProfile.osDisk.managedDisk.storageAccountType": "Premium_LRS",
            },
            400,
            "Premium_LRS is not supported",
        ),
        (EPHEMERAL | {"hardwareProfile.vmSize": "Standard_D2s_v5"}, 400, "Ephemeral"),
        (EPHEMERAL | {"priority": "Spot"}, 400, "policy Delete"),
        ({"osProfile.customData": "#cloud-config"}, 400, "Base64"),
        ({"osProfile.customData": "A" * 87_384}, 400, "87380"),
        ({"osProfile.adminUsername": "root"}, 400, "not allowed"),
        ({"osProfile.adminUsername": "other"}, 400, "/home/other/"),
        ({"osProfile.computerName": "a_b"}, 400, "computerName"),
        ({"osProfile.linuxConfiguration": {}}, 400, "adminPassword"),
        ({"osProfile.adminPassword": "only-lower-case"}, 400, "three of"),
        ({"osProfile.adminPassword": "Aa1" * 25}, 400, "6 to 72"),
        ({"storageProfile.osDisk.managedDisk.storageAccountType": ""}, 400, "storageAccountType"),
        ({"evictionPolicy": "Delete"}, 400, "priority Spot"),
        ({"securityProfile.uefiSettings.vTpmEnabled": True}, 400, "securityType"),
        ({"securityProfile.securityType": "ConfidentialVM"}, 400, "not supported"),
        ({"availabilitySet.id": f"{GALLERY}/availabilitySets/none"}, 404, "not found"),
    ],
)
def test_a_bad_machine_is_refused_and_leaves_nothing(azure, vm, changes, status, says):
    refused = azure.call("PUT", vm, machine_body(azure, changes=changes))
    assert refused.status == status
    assert says in refused.json["error"]["message"]
    assert (
        azure.call("GET", vm).status == azure.call("GET", azure.path(DISKS, "vm-os")).status == 404
    )
    assert "virtualMachine" not in azure.props(azure.path(NICS, "vm"))


def test_a_size_must_be_offered_in_the_zone_and_suit_the_nic(azure, vm):
    assert azure.call("PUT", vm, machine_body(azure, zones=["4"])).status == 400
    assert azure.call("PUT", vm, machine_body(azure, zones=["1", "2"])).status == 400
    azure.control(azure.root, restricted_sizes=[SIZE])
    assert azure.call("PUT", vm, machine_body(azure)).code == "SkuNotAvailable"
    nic = nic_body(azure.subnet)
    nic["properties"]["enableAcceleratedNetworking"] = True
    azure.do("PUT", azure.path(NICS, "vm"), nic)
    small = machine_body(azure, changes={"hardwareProfile.vmSize": "Standard_B2s"})
    assert azure.call("PUT", vm, small).code == "VMSizeIsNotPermittedToEnableAcceleratedNetworking"


def test_what_cannot_change_is_refused(azure, vm):
    azure.do("PUT", vm, machine_body(azure, zones=["1"]))
    before = azure.get(vm)
    for changes in (
        {"osProfile.customData": "b3RoZXI="},
        {"osProfile.computerName": "other"},
        {"storageProfile.imageReference": MARKETPLACE},
        {"storageProfile.osDisk.name": "other"},
        {"priority": "Spot"},
    ):
        refused = azure.call("PUT", vm, machine_body(azure, changes=changes))
        assert (refused.status, refused.code) == (409, "PropertyChangeNotAllowed"), changes
    assert azure.call("PATCH", vm, {"zones": ["2"]}).code == "PropertyChangeNotAllowed"
    assert azure.get(vm) == before
    assert azure.do("PUT", vm, machine_body(azure))["status"] == "Succeeded"

    encrypt = {"properties": {"securityProfile": {"encryptionAtHost": True}}}
    assert azure.call("PATCH", vm, encrypt).code == "OperationNotAllowed"
    azure.do("POST", f"{vm}/deallocate")
    assert azure.do("PATCH", vm, encrypt)["status"] == "Succeeded"


def test_empty_capabilities_are_not_returned(azure, vm):
    azure.do("PUT", vm, machine_body(azure, changes={"additionalCapabilities": {}}))
    assert "additionalCapabilities" not in azure.props(vm)


def test_secrets_are_neither_returned_nor_logged(azure, vm):
    created = azure.call("PUT", vm, machine_body(azure))
    script = azure.call("PUT", f"{vm}/extensions/script", resource() | extension(key="marker"))
    assert azure.sim.finish(script)["status"] == "Succeeded"
    assert [each["name"] for each in azure.get(vm)["resources"]] == ["script"]
    stored = azure.get(f"/_sim/resources?subscription={azure.id}")
    seen = json.dumps([created.json, script.json, stored, azure.log()])
    assert CUSTOM_DATA not in seen
    assert "marker" not in seen


def test_an_extension_needs_a_running_machine_and_a_handler_of_its_own(azure, vm):
    body = resource() | extension()
    assert azure.call("PUT", f"{vm}/extensions/a", body).status == 404
    azure.do("PUT", vm, machine_body(azure))
    with azure.holding():
        accepted = azure.call("PUT", f"{vm}/extensions/a", body)
        assert azure.props(vm)["provisioningState"] == "Updating"
    azure.sim.finish(accepted)
    assert azure.call("PUT", f"{vm}/extensions/b", body).code == "BadRequest"
    azure.do("POST", f"{vm}/powerOff")
    assert azure.call("DELETE", f"{vm}/extensions/a").code == "OperationNotAllowed"
    azure.do("POST", f"{vm}/start")
    azure.do("DELETE", f"{vm}/extensions/a")
    assert "resources" not in azure.get(vm)


def test_disks_outlive_their_machine_unless_it_says_otherwise(azure, vm):
    nic, system, data = (
        azure.path(NICS, "vm"),
        azure.path(DISKS, "vm-os"),
        azure.path(DISKS, "data"),
    )
    changes = {
        "storageProfile.dataDisks": [DATA_DISK | {"deleteOption": "Delete"}],
        "networkProfile.networkInterfaces": [{"id": nic, "properties": {"deleteOption": "Delete"}}],
    }
    azure.do("PUT", vm, machine_body(azure, changes=changes, tags={"a": "b"}))
    assert [azure.get(data)[name] for name in ("managedBy", "tags")] == [vm, {"a": "b"}]
    assert azure.call("DELETE", system).code == "OperationNotAllowed"
    assert azure.do("DELETE", f"{vm}?forceDeletion=true")["kind"] == "vm_delete_forced"
    assert [azure.call("GET", each).status for each in (vm, nic, data)] == [404] * 3
    assert azure.props(system)["diskState"] == "Unattached"

    assert azure.do("PUT", vm, machine_body(azure))["code"] == "ConflictingUserInput"
    azure.do("DELETE", system)
    assert azure.do("PUT", vm, machine_body(azure))["status"] == "Succeeded"
    assert azure.props(system)["diskState"] == "Attached"


def test_a_disk_is_attached_to_one_machine_at_a_time(azure, vm):
    disk = azure.add(DISKS, "data", creationData={"createOption": "Empty"}, diskSizeGB=8)
    entry = {"lun": 0, "createOption": "Attach", "managedDisk": {"id": disk}}
    changes = EPHEMERAL | {"storageProfile.dataDisks": [entry]}
    azure.do("PUT", vm, machine_body(azure, changes=changes))
    assert [each["id"] for each in azure.get(disk.rpartition("/")[0])["value"]] == [disk]
    other = (azure.path(MACHINES, "other"), machine_body(azure, "other", changes))
    refused = azure.call("PUT", *other)
    assert (refused.status, refused.code) == (409, "ConflictingUserInput")
    azure.do("PATCH", vm, {"properties": {"storageProfile": {"dataDisks": []}}})
    assert azure.do("PUT", *other)["status"] == "Succeeded"


def test_a_disk_needs_a_known_sku(azure):
    body = resource(creationData={"createOption": "Empty"}, diskSizeGB=8) | {"sku": {"name": ""}}
    assert azure.call("PUT", azure.path(DISKS, "data"), body).code == "InvalidParameter"


def test_an_availability_set_has_limits_and_stays_while_it_has_machines(azure, vm):
    def body(sku="Aligned", location="eastus"):
        return resource(platformFaultDomainCount=3) | {"sku": {"name": sku}, "location": location}

    group = azure.path(AVAILABILITY_SETS, "set")
    assert azure.call("PUT", group, body(location="ukwest")).code == "InvalidParameter"
    assert azure.call("PUT", group, body("Classic")).status == 200
    member = machine_body(azure, changes={"availabilitySet.id": group})
    assert azure.call("PUT", vm, member).code == "OperationNotAllowed"
    azure.do("PUT", group, body())
    assert azure.call("PUT", group, body("Classic")).code == "OperationNotAllowed"
    fewer = {"properties": {"platformFaultDomainCount": 2}}
    assert azure.call("PATCH", group, fewer).code == "PropertyChangeNotAllowed"
    assert azure.call("PUT", vm, member | {"zones": ["1"]}).status == 400
    azure.do("PUT", vm, member)
    assert azure.props(group)["virtualMachines"] == [{"id": vm}]
    assert azure.call("DELETE", group).code == "OperationNotAllowed"
    azure.do("DELETE", vm)
    assert [azure.call("DELETE", group).status for _ in range(2)] == [200, 204]


def test_machines_and_aks_share_one_quota(azure, vm):
    azure.control(azure.root, quotas={"cores": 4})
    azure.do("PUT", vm, machine_body(azure))
    assert azure.call("PUT", azure.cluster, cluster_body()).code == "ErrCode_InsufficientVCPUQuota"
    azure.create(SYSTEM_POOL | {"count": 1})
    other = azure.path(MACHINES, "other")
    refused = azure.call("PUT", other, machine_body(azure, "other"))
    assert (refused.status, refused.code) == (409, "OperationNotAllowed")
    azure.do("PUT", other, machine_body(azure, "other", {"priority": "Spot"}))
    assert cores(azure) == {"cores": 4, "standardDSv3Family": 4, "lowPriorityCores": 2}
    larger = {"properties": {"hardwareProfile": {"vmSize": "Standard_D4s_v3"}}}
    assert azure.call("PATCH", vm, larger).status == 409


def test_a_failed_allocation_is_retried_by_the_next_write(azure, vm):
    body = machine_body(azure)
    azure.fault(fail="AllocationFailed", times=1)
    assert azure.do("PUT", vm, body)["code"] == "AllocationFailed"
    assert statuses(azure, vm) == ["ProvisioningState/failed/AllocationFailed"]
    azure.do("PUT", vm, body)
    assert statuses(azure, vm) == ["ProvisioningState/succeeded", "PowerState/running"]


def test_a_deletion_preempts_a_create_and_bars_further_writes(azure, vm):
    body = machine_body(azure)
    with azure.holding():
        create, delete = azure.call("PUT", vm, body), azure.call("DELETE", vm)
        assert azure.call("PUT", vm, body).code == "OperationNotAllowed"
    assert azure.sim.finish(create)["code"] == "OperationPreempted"
    assert azure.sim.finish(delete)["status"] == "Succeeded"
    assert azure.call("DELETE", vm).status == 204


def test_a_power_action_is_carried_out_even_if_a_write_preempts_it(azure, vm):
    azure.do("PUT", vm, machine_body(azure))
    with azure.holding():
        azure.call("POST", f"{vm}/deallocate")
        write = azure.call("PATCH", vm, {"tags": {"a": "b"}})
    azure.sim.finish(write)
    assert statuses(azure, vm) == ["ProvisioningState/succeeded", "PowerState/deallocated"]
    assert azure.call("POST", f"{vm}/restart").code == "OperationNotAllowed"


def test_a_spot_machine_is_evicted_by_its_policy(azure, vm):
    azure.do("PUT", vm, machine_body(azure, changes={"priority": "Spot"}))
    azure.do("POST", f"{vm}/simulateEviction")
    assert statuses(azure, vm)[1] == "PowerState/deallocated"
    assert azure.props(azure.path(DISKS, "vm-os"))["diskState"] == "Reserved"
    other, changes = azure.path(MACHINES, "other"), {"priority": "Spot", "evictionPolicy": "Delete"}
    azure.do("PUT", other, machine_body(azure, "other", changes))
    azure.do("POST", f"{other}/simulateEviction")
    assert azure.call("GET", other).status == 404
    assert azure.call("GET", azure.path(DISKS, "other-os")).status == 404


def test_identities_are_shown_and_can_hold_roles(azure, vm):
    user = azure.add(IDENTITIES, "node")

    def body(identity_id):
        both = {"type": "SystemAssigned, UserAssigned", "userAssignedIdentities": {identity_id: {}}}
        return machine_body(azure, identity=both)

    assert azure.call("PUT", vm, body(user + "x")).code == "FailedIdentityOperation"
    azure.do("PUT", vm, body(user))
    shown = azure.get(vm)["identity"]
    assert shown["userAssignedIdentities"][user]["clientId"] == azure.props(user)["clientId"]
    principal = shown["principalId"]
    wrong = azure.assign(azure.root, principal, READER, principalType="User")
    assert wrong.code == "UnmatchedPrincipalType"
    assert azure.assign(vm, principal, READER, principalType="ServicePrincipal").status == 201
    azure.do("PATCH", vm, {"identity": {"type": "SystemAssigned"}})
    del shown["userAssignedIdentities"]
    assert azure.get(vm)["identity"] == shown | {"type": "SystemAssigned"}


def test_machines_are_listed_tagged_and_deleted_with_their_group(azure, vm):
    azure.do("PUT", vm, machine_body(azure, tags={"a": "1"}))
    merge = {"operation": "Merge", "properties": {"tags": {"b": "2"}}}
    azure.do("PATCH", f"{vm}/providers/Microsoft.Resources/tags/default", merge)
    for scope in (azure.root, azure.group):
        [listed] = azure.get(f"{scope}/providers/Microsoft.{MACHINES}")["value"]
        assert listed["tags"] == {"a": "1", "b": "2"}
    in_group = {each["id"] for each in azure.get(f"{azure.group}/resources")["value"]}
    assert {vm, azure.path(DISKS, "vm-os")} <= in_group
    assert azure.do("DELETE", azure.group)["status"] == "Succeeded"
    assert azure.get(f"/_sim/resources?subscription={azure.id}") == {}


def test_resource_skus_describe_sizes_and_availability_sets(azure):
    path = f"{azure.root}/providers/Microsoft.Compute/skus?$filter=location%20eq%20'ukwest'"
    skus = {
        sku["name"]: {each["name"]: each["value"] for each in sku["capabilities"]}
        for sku in azure.get(path)["value"]
    }
    assert skus["Aligned"] == {"MaximumPlatformFaultDomainCount": "2"}
    names = ("MemoryGB", "CpuArchitectureType", "AcceleratedNetworkingEnabled")
    assert [skus["Standard_D4ps_v5"][name] for name in names] == ["16", "Arm64", "True"]
    assert [skus["Standard_B2s"][name] for name in names] == ["4", "x64", "False"]

"""Builds the parts of an ARM body that a virtual machine and a scale set's model share."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from cluster_model.api import Violation
from cluster_model.api.arm import entry
from cluster_model.api.selfmanaged import storage
from cluster_model.api.selfmanaged.virtual_machine import Interface, VirtualMachine
from cluster_model.api.values import quantity_value
from cluster_model.contract.credentials import SecretRef
from cluster_model.contract.declared import SecretInput
from cluster_model.frontends import metadata
from cluster_model.frontends.defaults import PUBLIC_CLOUD
from cluster_model.frontends.selfmanaged.layout import Layout, Subnet
from cluster_model.frontends.selfmanaged.site import Site
from cluster_model.frontends.selfmanaged.ssh_keys import unusable_key
from cluster_model.nested import merged
from cluster_model.resources.paths import Path, to_id
from cluster_model.wire import Json, digest

_USER = "capi"
_GALLERY, _IMAGE = "ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019", "capi-ubun2-2404"
_OLDEST_IMAGE = (1, 30, 4)
_VERSION = re.compile(r"v?([0-9]{1,4})\.([0-9]{1,4})\.([0-9]{1,4})")
_ARM64_SIZE = re.compile(r"Standard_[A-Z]+[-0-9]+[a-z]*p[a-z]*_")
"""In a size's name, the feature letter p stands for an Arm processor."""
_AWAIT_BOOTSTRAP = (
    "for attempt in $(seq 60); do"
    " test -f /run/cluster-api/bootstrap-success.complete && exit 0; sleep 5; done;"
    " echo 'kubeadm has not succeeded. Read /var/log/cloud-init-output.log.'; exit 1"
)


def profile_of(spec: VirtualMachine, name: str) -> Json:
    """A machine's `properties`, or a `virtualMachineProfile`, as far as they are the same."""
    declared = entry(spec)
    declared["storageProfile"].pop("dataDisks", None)
    disks = list(_data_disks(spec.dataDisks or [], name))
    usual = {
        "osProfile": {
            "adminUsername": _USER,
            "linuxConfiguration": {"disablePasswordAuthentication": True},
        },
        "storageProfile": {"osDisk": {"createOption": "FromImage"}}
        | ({"dataDisks": disks} if disks else {}),
        "diagnosticsProfile": {"bootDiagnostics": _boot_diagnostics(spec)},
    }
    return merged(usual, declared, _spot(spec))


def _data_disks(disks: list[storage.DataDisk], machine: str) -> Iterator[Json]:
    taken = {disk.lun for disk in disks}
    free = (lun for lun in count() if lun not in taken)
    for disk in disks:
        lun = next(free) if disk.lun is None else disk.lun
        usual = {"name": f"{machine}_{disk.nameSuffix}", "createOption": "Empty", "lun": lun}
        yield usual | entry(disk)


def ssh_key_of(spec: VirtualMachine) -> Json:
    given = base64.b64decode(spec.sshPublicKey or "").decode(errors="replace")
    key = {"path": f"/home/{_USER}/.ssh/authorized_keys", "keyData": given or unusable_key()}
    return {"osProfile": {"linuxConfiguration": {"ssh": {"publicKeys": [key]}}}}


def disk_type(disk: storage.DataDisk) -> str | None:
    return disk.managedDisk.storageAccountType if disk.managedDisk else None


def capabilities_of(spec: VirtualMachine) -> Json:
    ultra = spec.additionalCapabilities.ultraSSDEnabled if spec.additionalCapabilities else None
    if ultra is None and storage.ULTRA_SSD in map(disk_type, spec.dataDisks or ()):
        ultra = True
    return {} if ultra is None else {"additionalCapabilities": {"ultraSSDEnabled": ultra}}


def _boot_diagnostics(spec: VirtualMachine) -> Json:
    boot = spec.diagnostics.boot if spec.diagnostics else None
    account = (
        {"storageUri": boot.userManaged.storageAccountURI} if boot and boot.userManaged else {}
    )
    return {"enabled": not boot or boot.storageAccountType != "Disabled", **account}


def _spot(spec: VirtualMachine) -> Json:
    if (spot := spec.spotVMOptions) is None:
        return {}
    usual = "Delete" if spec.osDisk.diffDiskSettings else "Deallocate"
    price = {"billingProfile": {"maxPrice": quantity_value(spot.maxPrice)}} if spot.maxPrice else {}
    return {"priority": "Spot", "evictionPolicy": spot.evictionPolicy or usual, **price}


def image_of(spec: VirtualMachine, version: str) -> Json | None:
    """The `imageReference`. None if there is no default for this Kubernetes version."""
    if (image := spec.image) is None:
        parts = _VERSION.fullmatch(version)
        if not parts or tuple(map(int, parts.groups())) < _OLDEST_IMAGE:
            return None
        return _community_image(_GALLERY, _IMAGE, version.removeprefix("v"))
    if image.marketplace:
        return image.marketplace.model_dump(exclude={"thirdPartyImage"})
    if (found := image.computeGallery or image.sharedGallery) is None:
        return {"id": image.id}
    if not (found.subscriptionID and found.resourceGroup):
        return _community_image(found.gallery, found.name, found.version)
    return {
        "id": f"/subscriptions/{found.subscriptionID}/resourceGroups/{found.resourceGroup}"
        f"/providers/Microsoft.Compute/galleries/{found.gallery}/images/{found.name}"
        f"/versions/{found.version}"
    }


def no_default_image(field: str, owner: str) -> Violation:
    oldest = ".".join(map(str, _OLDEST_IMAGE))
    return Violation(
        field,
        f"is required unless the {owner} has a version such as v1.33.5, and at least v{oldest}; "
        "set one or the other",
    )


def _community_image(gallery: str, name: str, version: str) -> Json:
    path = f"/CommunityGalleries/{gallery}/Images/{name}/Versions/{version}"
    return {"communityGalleryImageId": path}


def plan_of(spec: VirtualMachine) -> Json:
    image = spec.image or storage.Image()
    paid = image.marketplace if image.marketplace and image.marketplace.thirdPartyImage else None
    plan = paid or image.sharedGallery or (image.computeGallery and image.computeGallery.plan)
    if not (plan and plan.publisher and plan.offer and plan.sku):
        return {}
    return {"plan": {"publisher": plan.publisher, "product": plan.offer, "name": plan.sku}}


@dataclass(frozen=True)
class Connection:
    """A network interface, in its subnet."""

    subnet: Subnet
    addresses: int
    acceleration: Json
    """Empty if the planner decides by the VM size."""


def connections_of(
    layout: Layout, spec: VirtualMachine, role: str, at: str
) -> tuple[list[Connection], list[Violation]]:
    """The interfaces, and any errors. An invalid one is listed too, so that it can be deleted."""
    only = Interface(subnetName=spec.subnetName, acceleratedNetworking=spec.acceleratedNetworking)
    connections, violations = [], []
    for index, given in enumerate(spec.networkInterfaces or [only]):
        wanted = (given.subnetName or "").lower()
        named = [each for each in layout.subnets if each.ref.name.lower() == wanted]
        found = named if wanted else layout.subnets_for(role)
        if len(found) != 1:
            names = ", ".join(each.ref.name for each in layout.subnets)
            message = f"must name a subnet of AzureCluster {layout.site.name}: one of {names}"
            field = f"networkInterfaces[{index}].subnetName"
            violations.append(
                Violation(f"{at}.{'subnetName' if spec.subnetName else field}", message)
            )
        is_on = given.acceleratedNetworking
        acceleration = {} if is_on is None else {"enableAcceleratedNetworking": is_on}
        subnet = (found or layout.subnets)[0]
        connections.append(Connection(subnet, given.privateIPConfigs or 1, acceleration))
    return connections, violations


@dataclass(frozen=True)
class Extension:
    name: str
    properties: Json
    protected_keys: tuple[str, ...] = ()

    def secrets(self, holder: Json, at: Path) -> tuple[SecretInput, ...]:
        """Where the worker finds its protected settings. `at` is the path of the extension."""
        if not self.protected_keys:
            return ()
        # Even a digest of the values would let a reader of the history test guesses.
        version = f"{metadata.uid_of(holder)}-{digest(self.protected_keys, 8)}/0"
        namespace, name = metadata.namespace_of(holder), metadata.name_of(holder)
        return (
            SecretInput(
                path=to_id((*at, "properties", "protectedSettings")),
                secret=SecretRef(namespace=namespace, name=name, version=version),
                holder_kind=metadata.text(holder, "kind"),
                extension=self.name,
            ),
        )


def extensions_of(site: Site, spec: VirtualMachine) -> Iterator[Extension]:
    for each in spec.vmExtensions or ():
        yield Extension(each.name, entry(each), tuple(sorted(each.protectedSettings or ())))
    if spec.disableVMBootstrapExtension is False and site.cloud == PUBLIC_CLOUD:
        name = "CAPZ.Linux.Bootstrapping"
        properties = {
            "type": name,
            "publisher": "Microsoft.Azure.ContainerUpstream",
            "typeHandlerVersion": "1.1" if _ARM64_SIZE.match(spec.vmSize) else "1.0",
            "protectedSettings": {"commandToExecute": _AWAIT_BOOTSTRAP},
        }
        yield Extension(name, properties)

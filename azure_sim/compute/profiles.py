"""The defaults and rules that a virtual machine and a scale set's model share.

A profile is a machine's `properties`, or a scale set's `virtualMachineProfile`.
"""

import base64
import re

from azure_sim.compute import errors, images
from azure_sim.infrastructure.catalog import Size
from azure_sim.passwords import password_problem
from azure_sim.wire import Json, arm_error, bad_request, dig

_MAX_CUSTOM_DATA = 87_380  # 64 KiB, in base64
_RESERVED_USERS = """
    1 123 a actuser adm admin admin1 admin2 administrator aspnet backup console david guest john
    owner root server sql support support_388945a0 sys test test1 test2 test3 user user1 user2
    user3 user4 user5
"""
_REQUIRED_BY_CREATE_OPTION = {"Empty": "diskSizeGB", "Attach": "managedDisk.id"}
_PUBLIC_KEY = re.compile(r"(ssh-rsa|ssh-ed25519) AAAA[A-Za-z0-9+/]+=*(\s|$)|-+ ?BEGIN ")


def complete(profile: Json, hidden: Json, size: Size, name_field: str) -> None:
    """Checks a profile and adds its defaults. Its secrets move to `hidden`.

    `name_field` is the field of `osProfile` that the host name comes from.
    """
    errors.require(profile, "storageProfile")
    _complete_os_disk(profile, size)
    _complete_data_disks(profile["storageProfile"].get("dataDisks", []), size)
    if profile["storageProfile"]["osDisk"]["createOption"] != "Attach":
        errors.require(profile, "osProfile", "osProfile.adminUsername", f"osProfile.{name_field}")
        _complete_os(profile, hidden, name_field)
    elif "osProfile" in profile:
        raise errors.invalid("osProfile", "Parameter 'osProfile' is not allowed.")
    _complete_priority(profile)
    _check_security(profile, size)


def is_spot(profile: Json) -> bool:
    return profile.get("priority") in ("Spot", "Low")


def is_ephemeral(disk: Json) -> bool:
    return bool(dig(disk, "diffDiskSettings.option"))


def disks_of(profile: Json) -> list[Json]:
    """Returns the entries of the OS disk and the data disks."""
    storage = profile["storageProfile"]
    return [storage["osDisk"], *storage.get("dataDisks", ())]


def disk_name(machine_name: str, disk: Json, unique: str) -> str:
    """Returns the name that Azure gives a disk whose entry has none."""
    label = f"disk{disk['lun'] + 2}" if "lun" in disk else "OsDisk_1"
    return f"{machine_name}_{label}_{unique}"


def check_accelerated(interfaces: list[Json], size: Size) -> None:
    """Raises if one of these NICs, or NIC configurations, asks for more than the size has."""
    for nic in interfaces:
        if dig(nic, "properties.enableAcceleratedNetworking") and not size.accelerated_networking:
            message = (
                f"The size {size.name} is not compatible with enabling Accelerated Networking on "
                f"network interface {nic['name']}."
            )
            raise arm_error(400, "VMSizeIsNotPermittedToEnableAcceleratedNetworking", message)


def _complete_os_disk(profile: Json, size: Size) -> None:
    storage = profile["storageProfile"]
    disk = storage.setdefault("osDisk", {"createOption": "FromImage"})
    errors.require(storage, "osDisk.createOption")
    if disk["createOption"] == "Attach":
        errors.require(storage, "osDisk.osType", "osDisk.managedDisk.id")
    else:
        errors.require(storage, "imageReference")
        images.check(storage["imageReference"])
        windows = dig(profile, "osProfile.windowsConfiguration") is not None
        windows |= images.is_windows(storage["imageReference"])
        disk.setdefault("osType", "Windows" if windows else "Linux")
        disk.setdefault("diskSizeGB", 127 if disk["osType"] == "Windows" else 30)
    if not is_ephemeral(disk):
        _complete_disk(disk, size, "osDisk", "ReadWrite", largest=4095)
    else:
        _complete_disk(disk, size, "osDisk", "ReadOnly", largest=2040)
        if not size.ephemeral_os_disk:
            message = f"Ephemeral OS disk is not supported for VM size {size.name}."
            raise arm_error(400, "NotSupported", message)
        if disk["caching"] != "ReadOnly":
            message = "Ephemeral OS disk is supported only with the caching type 'ReadOnly'."
            raise errors.invalid("osDisk.caching", message)
        disk["diffDiskSettings"].setdefault("placement", "CacheDisk")


def _complete_data_disks(data_disks: list[Json], size: Size) -> None:
    if len(data_disks) > size.max_data_disks:
        raise errors.not_allowed(
            "The maximum number of data disks allowed to be attached to a VM of this size is "
            f"{size.max_data_disks}."
        )
    for number, data in enumerate(data_disks):
        errors.require({"dataDisk": data}, "dataDisk.lun", "dataDisk.createOption")
        if needed := _REQUIRED_BY_CREATE_OPTION.get(data["createOption"]):
            errors.require({"dataDisk": data}, f"dataDisk.{needed}")
        if data["lun"] not in range(64) or data["lun"] in [d["lun"] for d in data_disks[:number]]:
            message = f"The LUN {data['lun']} is out of range, or another disk has it."
            raise errors.invalid("dataDisk.lun", message)
        _complete_disk(data, size, "dataDisk", "None", largest=65_536)


def _complete_disk(disk: Json, size: Size, target: str, caching: str, largest: int) -> None:
    disk.setdefault("caching", caching)
    premium = size.premium_storage and not is_ephemeral(disk)
    managed = disk.setdefault("managedDisk", {})
    if disk["createOption"] != "Attach":
        managed.setdefault("storageAccountType", "Premium_LRS" if premium else "Standard_LRS")
    kind = managed.get("storageAccountType", "")
    if kind.startswith(("Premium", "Ultra")) and not size.premium_storage:
        message = f"Storage account type {kind} is not supported for VM size {size.name}."
        raise errors.invalid(f"{target}.managedDisk.storageAccountType", message)
    if kind in ("UltraSSD_LRS", "PremiumV2_LRS"):
        if target == "osDisk":
            message = f"{kind} can be used only with data disks."
            raise errors.invalid("osDisk.managedDisk.storageAccountType", message)
        if disk["caching"] != "None":
            raise errors.invalid("dataDisk.caching", f"{kind} supports only the caching 'None'.")
    if not 1 <= disk.get("diskSizeGB", 1) <= largest:
        message = f"The value of '{target}.diskSizeGB' must be between 1 and {largest}."
        raise errors.invalid(f"{target}.diskSizeGB", message)


def _complete_os(profile: Json, hidden: Json, name_field: str) -> None:
    system = profile["osProfile"]
    windows = profile["storageProfile"]["osDisk"]["osType"] == "Windows"
    if "customData" in system:
        hidden["custom_data"] = _custom_data(system.pop("customData"))
    if password := system.pop("adminPassword", None):
        if problem := password_problem(password, *((8, 123) if windows else (6, 72))):
            raise errors.invalid("adminPassword", problem)
        hidden["has_password"] = True
    if system["adminUsername"].lower() in _RESERVED_USERS.split():
        raise errors.invalid("adminUsername", "The Admin Username specified is not allowed.")
    # An instance's host name has six more characters than the prefix.
    longest = (15 if windows else 64) - (6 if name_field == "computerNamePrefix" else 0)
    if not re.fullmatch(rf"[A-Za-z0-9.-]{{1,{longest}}}", system[name_field]):
        message = f"The {name_field} can have at most {longest} letters, digits, '-' and '.'."
        raise errors.invalid(name_field, message)
    defaults = {
        "secrets": [],
        "allowExtensionOperations": True,
        "requireGuestProvisionSignal": True,
    }
    system |= defaults | system
    options = system.setdefault("windowsConfiguration" if windows else "linuxConfiguration", {})
    options.setdefault("provisionVMAgent", True)
    if windows:
        options.setdefault("enableAutomaticUpdates", True)
    elif options.setdefault("disablePasswordAuthentication", False):
        errors.require(system, "linuxConfiguration.ssh.publicKeys")
    if not (options.get("disablePasswordAuthentication") or hidden.get("has_password")):
        errors.require(system, "adminPassword")
    for key in dig(options, "ssh.publicKeys") or ():
        _check_key(key, system["adminUsername"])


def _custom_data(text: str) -> str:
    try:
        base64.b64decode(text, validate=True)
    except ValueError:
        pass
    else:
        if len(text) <= _MAX_CUSTOM_DATA:
            return text
    raise errors.invalid(
        "customData",
        "Custom data in OSProfile must be in Base64 encoding and with a maximum length of "
        f"{_MAX_CUSTOM_DATA} characters.",
    )


def _check_key(key: Json, user: str) -> None:
    target, home = "linuxConfiguration.ssh.publicKeys", f"/home/{user}/.ssh/authorized_keys"
    if key.get("path") != home:
        message = f"The destination path for SSH public keys is limited to {home}."
        raise errors.invalid(f"{target}.path", message)
    if not _PUBLIC_KEY.match(key.get("keyData", "")):
        message = f"The value of parameter {target}.keyData is invalid."
        raise errors.invalid(f"{target}.keyData", message)


def _complete_priority(profile: Json) -> None:
    if not is_spot(profile):
        for name in ("evictionPolicy", "billingProfile"):
            if profile.get(name):
                raise errors.invalid(name, f"The {name} can be set only with the priority Spot.")
        return
    policy = profile.setdefault("evictionPolicy", "Deallocate")
    price = profile.setdefault("billingProfile", {}).setdefault("maxPrice", -1)
    if price <= 0 and price != -1:
        raise errors.invalid("billingProfile.maxPrice", "The maxPrice must be -1 or above 0.")
    if policy != "Delete" and is_ephemeral(profile["storageProfile"]["osDisk"]):
        message = "A Spot machine with an ephemeral OS disk needs the eviction policy Delete."
        raise errors.invalid("evictionPolicy", message)


def _check_security(profile: Json, size: Size) -> None:
    security = profile.get("securityProfile", {})
    kind = security.get("securityType")
    if security.get("uefiSettings") and kind not in ("TrustedLaunch", "ConfidentialVM"):
        raise bad_request("Use of UEFI settings needs a securityProfile.securityType.")
    if security.get("encryptionAtHost") and not size.premium_storage:
        message = f"The VM size {size.name} does not support encryption at host."
        raise errors.invalid("securityProfile.encryptionAtHost", message)
    if (kind == "ConfidentialVM") != size.confidential:
        message = f"The VM size '{size.name}' is not supported with the security type '{kind}'."
        raise bad_request(message)
    encryption = "osDisk.managedDisk.securityProfile.securityEncryptionType"
    if kind == "ConfidentialVM":
        errors.require(profile["storageProfile"], encryption)
    elif dig(profile["storageProfile"], encryption):
        raise bad_request(f"{encryption} needs the security type ConfidentialVM.")

"""Which settings of a scale set need new instances, and which instances are outdated.

Azure's `latestModelApplied` is not enough: any write to the model clears it, even one that
only carries a new bootstrap token.
"""

from typing import Any

from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.wire import Json, digest

IMAGE = "image"
SIZE, CAPACITY = ("sku", "name"), ("sku", "capacity")
PROFILE = ("properties", "virtualMachineProfile")
CUSTOM_DATA = (*PROFILE, "osProfile", "customData")
IMAGE_REFERENCE = (*PROFILE, "storageProfile", "imageReference")
_IMAGE_IDS = ("id", "communityGalleryImageId", "sharedGalleryImageId")
_MARKETPLACE = ("publisher", "offer", "sku", "version")


def capacity(scale_set: Json | None) -> int:
    return int(dig(scale_set, "sku", "capacity") or 0)


def node_settings(scale_set: Json | None) -> dict[str, str]:
    """Returns, by name, the settings that are set and that only a new instance can take."""
    return _settings(dig(scale_set, "sku", "name"), dig(scale_set, *PROFILE))


def model_digest(scale_set: Json | None) -> str:
    return digest(node_settings(scale_set), 8)


def outdated_settings(instance: Json, scale_set: Json) -> tuple[str, ...]:
    """Returns the names of the model's `node_settings` that an instance does not have.

    What the model leaves to Azure does not count, nor does a disk that a volume has attached.
    """
    if live.prop(instance, "latestModelApplied"):
        return ()
    size = live.prop(instance, "hardwareProfile", "vmSize") or dig(instance, "sku", "name")
    found = _settings(size, instance.get("properties"))
    disks = live.prop(instance, "storageProfile", "dataDisks") or ()
    attached = tuple(f"data disk {disk.get('lun')} " for disk in disks)

    def differs(name: str, value: str) -> bool:
        # A setting that the instance does not show proves nothing, but a missing disk does.
        is_missing = name.startswith("data disk") and not name.startswith(attached)
        return is_missing or found.get(name, value) != value

    return tuple(name for name, value in node_settings(scale_set).items() if differs(name, value))


def _settings(size: Any, profile: Json | None) -> dict[str, str]:
    storage, security = dig(profile, "storageProfile"), dig(profile, "securityProfile")
    os_disk = dig(storage, "osDisk")
    keys = dig(profile, "osProfile", "linuxConfiguration", "ssh", "publicKeys") or ()
    settings = {
        "size": size,
        IMAGE: _image(dig(storage, "imageReference") or {}),
        "OS disk size": dig(os_disk, "diskSizeGB"),
        "SSH keys": keys and digest(sorted(str(key.get("keyData")).strip() for key in keys), 8),
        "security type": dig(security, "securityType"),
    }
    if profile:
        settings["encryption at host"] = str(bool(dig(security, "encryptionAtHost")))
    for disk in dig(storage, "dataDisks") or ():
        settings[f"data disk {disk.get('lun')} size"] = disk.get("diskSizeGB")
        kind = dig(disk, "managedDisk", "storageAccountType")
        settings[f"data disk {disk.get('lun')} type"] = kind
    return {name: str(value).lower() for name, value in settings.items() if value}


def _image(reference: Json) -> str:
    """`exactVersion` is left out, so a new version behind `latest` replaces no instance."""
    by_id = next(filter(None, map(reference.get, _IMAGE_IDS)), None)
    return by_id or ":".join(filter(None, map(reference.get, _MARKETPLACE)))

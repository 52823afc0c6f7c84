# ruff: noqa: N815
"""A virtual machine's image and disks."""

from typing import Annotated, Literal

from cluster_model.api.markers import (
    NOT_EMPTY,
    ArmField,
    Block,
    Matches,
    Rule,
    between,
    max_length,
)
from cluster_model.api.values import ArmId, GroupName, Name, Short

ULTRA_SSD = "UltraSSD_LRS"
_DISK_TYPES = (
    *("Standard_LRS", "StandardSSD_LRS", "StandardSSD_ZRS"),
    *("Premium_LRS", "Premium_ZRS", "PremiumV2_LRS", ULTRA_SSD),
)
_IS_ULTRA = (
    "has(self.managedDisk) && has(self.managedDisk.storageAccountType)"
    f" && self.managedDisk.storageAccountType == '{ULTRA_SSD}'"
)

Caching = Literal["None", "ReadOnly", "ReadWrite"]
RequiredText = Annotated[Short, NOT_EMPTY]
RequiredName = Annotated[Name, NOT_EMPTY]


class PurchasePlan(Block):
    publisher: RequiredText
    """The publisher of the Marketplace image."""
    offer: RequiredText
    """Its offer."""
    sku: RequiredText
    """Its SKU."""


class MarketplaceImage(PurchasePlan):
    version: RequiredText
    """Its version, or latest."""
    thirdPartyImage: bool = False
    """Whether it needs a purchase plan, whose terms the subscription must have accepted."""


class GalleryImage(Block):
    gallery: RequiredName
    """The gallery."""
    name: RequiredName
    """The image definition."""
    version: RequiredName
    """The image version, or latest."""


class ComputeGalleryImage(GalleryImage):
    subscriptionID: Name | None = None
    """The subscription of a private gallery. Without it, the gallery is a community gallery."""
    resourceGroup: GroupName | None = None
    """The resource group of a private gallery."""
    plan: PurchasePlan | None = None
    """The plan of the Marketplace image that it was built from."""

    rules = (
        Rule(
            "has(self.subscriptionID) == has(self.resourceGroup)",
            "needs both subscriptionID and resourceGroup, or neither",
        ),
    )


class SharedGalleryImage(GalleryImage):
    subscriptionID: RequiredName
    """The gallery's subscription."""
    resourceGroup: Annotated[GroupName, NOT_EMPTY]
    """The gallery's resource group."""
    publisher: Short | None = None
    """With offer and sku: the plan of the Marketplace image that it was built from."""
    offer: Short | None = None
    """The plan's offer."""
    sku: Short | None = None
    """The plan's SKU."""


class Image(Block):
    id: Annotated[str | None, NOT_EMPTY, max_length(1024)] = None
    """The ID of a managed image or of a gallery's image version."""
    marketplace: MarketplaceImage | None = None
    """An image from the Azure Marketplace."""
    computeGallery: ComputeGalleryImage | None = None
    """An image from a private or a community gallery."""
    sharedGallery: SharedGalleryImage | None = None
    """An image from a private gallery. The older form of computeGallery."""

    rules = (
        Rule(
            "size([has(self.id), has(self.marketplace), has(self.computeGallery),"
            " has(self.sharedGallery)].filter(given, given)) == 1",
            "needs exactly one of id, marketplace, computeGallery and sharedGallery",
        ),
    )


class EncryptionSet(Block):
    id: Annotated[ArmId | None, ArmField()] = None
    """The disk encryption set."""


class DiskSecurity(Block):
    securityEncryptionType: Annotated[
        Literal["VMGuestStateOnly", "DiskWithVMGuestState"] | None, ArmField()
    ] = None
    """What a confidential VM encrypts."""
    diskEncryptionSet: Annotated[EncryptionSet | None, ArmField()] = None
    """Your own key for that."""

    rules = (
        Rule(
            "!has(self.diskEncryptionSet) || has(self.securityEncryptionType)"
            " && self.securityEncryptionType == 'DiskWithVMGuestState'",
            "needs securityEncryptionType: DiskWithVMGuestState",
            "diskEncryptionSet",
        ),
    )


class ManagedDisk(Block):
    storageAccountType: Annotated[
        str | None,
        max_length(64),
        Matches("|".join(_DISK_TYPES), f"one of {', '.join(_DISK_TYPES)}"),
        ArmField(),
    ] = None
    """The disk's type, such as Premium_LRS. By default, Azure chooses by the VM size."""
    diskEncryptionSet: Annotated[EncryptionSet | None, ArmField()] = None
    """Encrypt the disk with your own key."""
    securityProfile: Annotated[DiskSecurity | None, ArmField()] = None
    """For a confidential VM."""


class EphemeralDisk(Block):
    option: Annotated[Literal["Local"], ArmField()]
    """Always Local."""
    placement: Annotated[Literal["CacheDisk", "NvmeDisk", "ResourceDisk"] | None, ArmField()] = None
    """The local disk that holds it."""


class OsDisk(Block):
    osType: Annotated[
        str, NOT_EMPTY, max_length(64), Matches("Linux|Windows", "Linux or Windows"), ArmField()
    ] = "Linux"
    """The operating system."""
    diskSizeGB: Annotated[int | None, between(1, 2048), ArmField()] = None
    """The disk's size. By default, the image's."""
    cachingType: Annotated[Caching, ArmField("caching")] = "None"
    """The host's caching. An ephemeral disk needs ReadOnly."""
    managedDisk: Annotated[ManagedDisk | None, ArmField()] = None
    """The disk's type and encryption."""
    diffDiskSettings: Annotated[EphemeralDisk | None, ArmField()] = None
    """Make it an ephemeral disk, on the host."""

    rules = (
        Rule(
            f"!({_IS_ULTRA})",
            f"cannot be {ULTRA_SSD}, which is only for data disks",
            "managedDisk.storageAccountType",
        ),
        Rule(
            "!has(self.diffDiskSettings) || self.cachingType == 'ReadOnly'",
            "must be ReadOnly for an ephemeral disk",
            "cachingType",
        ),
        Rule(
            "!has(self.diffDiskSettings) || !has(self.managedDisk)"
            " || !has(self.managedDisk.diskEncryptionSet)",
            "cannot be set for an ephemeral disk; remove it or diffDiskSettings",
            "managedDisk.diskEncryptionSet",
        ),
    )


class DataDisk(Block):
    nameSuffix: Annotated[Name, NOT_EMPTY]
    """The end of the disk's name, after the machine's and an underscore."""
    diskSizeGB: Annotated[int, between(4, 32767), ArmField()]
    """The disk's size."""
    lun: Annotated[int | None, between(0, 63), ArmField()] = None
    """The logical unit number. By default, the lowest that is free."""
    cachingType: Annotated[Caching | None, ArmField("caching")] = None
    """The host's caching. By default, ReadWrite on an AzureMachine, unless the disk's type has no
    caching, and None in a pool."""
    managedDisk: Annotated[ManagedDisk | None, ArmField()] = None
    """The disk's type and encryption."""

    rules = (
        Rule(
            f"!({_IS_ULTRA}) || !has(self.cachingType) || self.cachingType == 'None'",
            f"must be None for {ULTRA_SSD}",
            "cachingType",
        ),
    )


DataDisks = Annotated[
    list[DataDisk],
    max_length(64),
    Rule(
        "self.all(a, size(self.filter(b, a.nameSuffix == b.nameSuffix"
        " || has(a.lun) && has(b.lun) && a.lun == b.lun)) == 1)",
        "has two entries with the same nameSuffix or lun",
    ),
]

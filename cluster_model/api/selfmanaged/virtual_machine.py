# ruff: noqa: N815
"""The settings that an AzureMachine and an AzureMachinePool have in common."""

from typing import Annotated, ClassVar, Literal

from cluster_model.api.markers import (
    NOT_EMPTY,
    ArmField,
    Block,
    Matches,
    Rule,
    between,
    max_length,
)
from cluster_model.api.selfmanaged.storage import DataDisks, Image, OsDisk, RequiredText
from cluster_model.api.shape import Atomic
from cluster_model.api.values import ID_SEGMENT, SSH_KEY, VM_SIZE, Name, Quantity, Settings, Tags

_PATH = Matches(f"(/{ID_SEGMENT})+/?", "an ID in Azure, which starts with a slash")
_IDENTITY = Matches(
    rf"(?i:(azure://)?/?subscriptions/[-\w]+/resourcegroups/{ID_SEGMENT}"
    rf"/providers/Microsoft\.ManagedIdentity/userAssignedIdentities/{ID_SEGMENT})",
    "the ID of a user-assigned identity: azure:///subscriptions/ID/resourceGroups/GROUP/providers/"
    "Microsoft.ManagedIdentity/userAssignedIdentities/NAME",
)
Guid = Annotated[
    str, max_length(36), Matches("[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}", "a GUID")
]
ProviderId = Annotated[str, max_length(512)]


class Interface(Block):
    subnetName: Name | None = None
    """The subnet. By default, the only one of the machine's role."""
    privateIPConfigs: Annotated[int | None, between(0, 256)] = None
    """The number of private IP addresses. By default, 1."""
    acceleratedNetworking: bool | None = None
    """By default, it is on if the VM size supports it."""


class Capabilities(Block):
    ultraSSDEnabled: bool | None = None
    """Allow Ultra Disks. By default, true if a data disk is one."""


class DiagnosticsAccount(Block):
    storageAccountURI: Annotated[
        str, NOT_EMPTY, max_length(1024), Matches(r"https://\S+", "an https URL")
    ]
    """The blob endpoint of the storage account."""


class BootDiagnostics(Block):
    storageAccountType: Literal["Managed", "UserManaged", "Disabled"]
    """Where the serial log and screenshots are stored."""
    userManaged: DiagnosticsAccount | None = None
    """Your own storage account."""

    rules = (
        Rule(
            "has(self.userManaged) == (self.storageAccountType == 'UserManaged')",
            "must be set if storageAccountType is UserManaged, and only then",
            "userManaged",
        ),
    )


class Diagnostics(Block):
    boot: BootDiagnostics | None = None
    """Boot diagnostics. By default, they are on and Azure stores them."""


class Uefi(Block):
    secureBootEnabled: Annotated[bool | None, ArmField()] = None
    """Turn on Secure Boot."""
    vTpmEnabled: Annotated[bool | None, ArmField()] = None
    """Add a virtual TPM."""


class SecurityProfile(Block):
    encryptionAtHost: Annotated[bool | None, ArmField()] = None
    """Encrypt the disks' caches and the temporary disk."""
    securityType: Annotated[Literal["ConfidentialVM", "TrustedLaunch"] | None, ArmField()] = None
    """Trusted Launch, or a confidential VM."""
    uefiSettings: Annotated[Uefi | None, ArmField()] = None
    """The settings of either."""

    rules = (
        Rule(
            "has(self.securityType) || !has(self.uefiSettings)"
            " || !(has(self.uefiSettings.vTpmEnabled) && self.uefiSettings.vTpmEnabled"
            " || has(self.uefiSettings.secureBootEnabled) && self.uefiSettings.secureBootEnabled)",
            "is required for Secure Boot or a virtual TPM; set it to TrustedLaunch",
            "securityType",
        ),
    )


class Spot(Block):
    maxPrice: Quantity | None = None
    """The most to pay for an hour, in US dollars. By default, the regular price."""
    evictionPolicy: Literal["Deallocate", "Delete"] | None = None
    """By default, Deallocate, or Delete with an ephemeral OS disk."""


class Extension(Block):
    name: Annotated[Name, NOT_EMPTY, ArmField("type")]
    """The extension's type, which is also its name."""
    publisher: Annotated[RequiredText, ArmField()]
    """Its publisher."""
    version: Annotated[RequiredText, ArmField("typeHandlerVersion")]
    """Its version, such as "2.1"."""
    settings: Annotated[Settings | None, ArmField()] = None
    """Its settings."""
    protectedSettings: Settings | None = None
    """Settings that Azure encrypts. The worker reads them from this object whenever it writes the
    extension, so that they reach no workflow history. An edit of a value alone causes no write."""


_ENCRYPTION = "self.osDisk.managedDisk.securityProfile.securityEncryptionType"
_NOT_CONFIDENTIAL = (
    "!has(self.osDisk.managedDisk) || !has(self.osDisk.managedDisk.securityProfile)"
    f" || !has({_ENCRYPTION})"
)
_SECURITY = "self.securityProfile"
_UEFI = f"{_SECURITY}.uefiSettings"


class VirtualMachine(Block):
    vmSize: Annotated[str, NOT_EMPTY, max_length(80), VM_SIZE]
    """The VM size."""
    image: Image | None = None
    """The image. By default, Cluster API's Ubuntu image for the Kubernetes version, from its
    community gallery."""
    osDisk: Annotated[OsDisk, ArmField("storageProfile.osDisk")]
    """The OS disk, which is deleted with the machine."""
    dataDisks: Annotated[DataDisks | None, ArmField("storageProfile.dataDisks")] = None
    """Empty disks, which are deleted with the machine."""
    sshPublicKey: Annotated[str | None, max_length(16384), SSH_KEY] = None
    """The public key of the user capi, in base64. Without one, nobody can sign in with a key."""
    networkInterfaces: Annotated[list[Interface] | None, max_length(8)] = None
    """The network interfaces, the primary first. By default, one."""
    subnetName: Name | None = None
    """The older form of networkInterfaces[0].subnetName."""
    acceleratedNetworking: bool | None = None
    """The older form of networkInterfaces[0].acceleratedNetworking."""
    additionalCapabilities: Capabilities | None = None
    """Optional features of the machine."""
    diagnostics: Diagnostics | None = None
    """Diagnostics."""
    securityProfile: Annotated[SecurityProfile | None, ArmField()] = None
    """Encryption at host, Trusted Launch and confidential computing."""
    spotVMOptions: Annotated[Spot | None, Atomic()] = None
    """Use Spot capacity. `{}` is enough."""
    vmExtensions: Annotated[
        list[Extension] | None,
        max_length(32),
        Rule(
            "self.all(a, size(self.filter(b, a.name == b.name)) == 1)",
            "has two entries with the same name",
        ),
    ] = None
    """VM extensions."""
    disableVMBootstrapExtension: bool | None = None
    """If false, an extension fails unless kubeadm succeeds within five minutes. That is only in
    the public cloud. By default, true."""

    rules: ClassVar[tuple[Rule, ...]] = (
        Rule(
            "!has(self.networkInterfaces) || size(self.networkInterfaces) == 0"
            " || (!has(self.subnetName) || self.subnetName == '')"
            " && !has(self.acceleratedNetworking)",
            "cannot be set with subnetName or acceleratedNetworking; move those into its entries",
            "networkInterfaces",
        ),
        Rule(
            f"{_NOT_CONFIDENTIAL} || has({_SECURITY}) && has({_SECURITY}.securityType)"
            f" && {_SECURITY}.securityType == 'ConfidentialVM'"
            f" && has({_UEFI}) && has({_UEFI}.vTpmEnabled) && {_UEFI}.vTpmEnabled",
            "needs securityType: ConfidentialVM and uefiSettings.vTpmEnabled: true, since the OS "
            "disk has a securityEncryptionType",
            "securityProfile",
        ),
        Rule(
            f"{_NOT_CONFIDENTIAL} || {_ENCRYPTION} != 'DiskWithVMGuestState'"
            f" || has({_SECURITY}) && has({_UEFI})"
            f" && has({_UEFI}.secureBootEnabled) && {_UEFI}.secureBootEnabled"
            f" && !(has({_SECURITY}.encryptionAtHost) && {_SECURITY}.encryptionAtHost)",
            "needs uefiSettings.secureBootEnabled: true and no encryptionAtHost, since the OS disk "
            "has DiskWithVMGuestState",
            "securityProfile",
        ),
    )


class UserIdentity(Block):
    providerID: Annotated[str, NOT_EMPTY, max_length(1024), _IDENTITY]
    """The identity's ID, with or without azure:// before it. The identity must exist."""


class Role(Block):
    name: Guid | None = None
    """The role assignment's name. By default, it is derived from the machine's ID."""
    definitionID: Annotated[str | None, max_length(1024), _PATH] = None
    """The ID of the role definition. By default, Contributor."""
    scope: Annotated[str | None, max_length(1024), _PATH] = None
    """The ID of what the role applies to. By default, the whole subscription."""


class ComputeSpec(Block):
    """The fields that are at the top of both kinds' specs."""

    providerID: ProviderId | None = None
    """The ID in Azure, after azure://. Set by aksflow."""
    additionalTags: Tags | None = None
    """Tags, which add to the AzureCluster's and take precedence."""
    identity: Literal["None", "SystemAssigned", "UserAssigned"] = "None"
    """The managed identity that the cloud provider uses. With None, azure.json holds the client ID
    and the secret of the AzureCluster's identity."""
    userAssignedIdentities: Annotated[list[UserIdentity] | None, max_length(32)] = None
    """The identities for UserAssigned. The cloud provider uses the first."""
    systemAssignedIdentityRole: Role | None = None
    """The role that a SystemAssigned identity is given."""
    roleAssignmentName: Guid | None = None
    """The older form of systemAssignedIdentityRole.name."""

    rules: ClassVar[tuple[Rule, ...]] = (
        Rule(
            "(has(self.userAssignedIdentities) && size(self.userAssignedIdentities) > 0)"
            " == (self.identity == 'UserAssigned')",
            "must be set if identity is UserAssigned, and only then",
            "userAssignedIdentities",
        ),
        Rule(
            "!has(self.systemAssignedIdentityRole) || self.identity == 'SystemAssigned'",
            "needs identity: SystemAssigned",
            "systemAssignedIdentityRole",
        ),
        Rule(
            "!has(self.roleAssignmentName) || !has(self.systemAssignedIdentityRole)"
            " || !has(self.systemAssignedIdentityRole.name) || self.roleAssignmentName == ''"
            " || self.roleAssignmentName == self.systemAssignedIdentityRole.name",
            "differs from systemAssignedIdentityRole.name; remove it",
            "roleAssignmentName",
        ),
    )

"""The record that describes an Azure resource type. The table of them is in `types`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import Literal

from cluster_model.resources.paths import Path, Paths


class Kind(StrEnum):
    """The values are stored in ledgers and histories, and shown in messages."""

    GROUP = "resource group"
    VNET = "virtual network"
    SUBNET = "subnet"
    CLUSTER = "managed cluster"
    POOL = "pool"
    PRIVATE_ENDPOINT = "private endpoint"
    FLEET_MEMBER = "fleet member"
    EXTENSION = "extension"
    MAINTENANCE = "maintenance window"
    NAT_GATEWAY = "NAT gateway"
    BASTION = "Bastion host"
    IDENTITY = "managed identity"
    FEDERATED_CREDENTIAL = "federated credential"
    ROLE_ASSIGNMENT = "role assignment"
    SECURITY_GROUP = "network security group"
    ROUTE_TABLE = "route table"
    PUBLIC_IP = "public IP address"
    LOAD_BALANCER = "load balancer"
    INBOUND_NAT_RULE = "inbound NAT rule"
    PRIVATE_DNS_ZONE = "private DNS zone"
    PRIVATE_DNS_LINK = "private DNS link"
    PRIVATE_DNS_RECORD = "private DNS record"
    NETWORK_INTERFACE = "network interface"
    AVAILABILITY_SET = "availability set"
    VIRTUAL_MACHINE = "virtual machine"
    VM_EXTENSION = "VM extension"
    DISK = "disk"
    SCALE_SET = "scale set"
    INSTANCE = "scale set instance"


class Role(Enum):
    """The phase of the runbook that manages a type."""

    DEPENDENCY = auto()
    """Created before the cluster, and deleted after it."""
    CLUSTER = auto()
    POOL = auto()
    ATTACHMENT = auto()
    """Created once the cluster has succeeded."""
    EMBEDDED = auto()
    """Declared only in `spec.resources`, where dependencies decide the order."""
    SELF_MANAGED = auto()
    """Declared only by the kinds of a self-managed cluster, which are ordered likewise."""


class OwnedBy(Enum):
    """What shows that a resource belongs to a cluster."""

    TAG = auto()
    PARENT = auto()
    """The owner tag of its parent."""
    CLUSTER_ID = auto()
    """Its `clusterResourceId` property."""
    LEDGER = auto()


@dataclass(frozen=True)
class Api:
    """How the worker calls a type."""

    client: Literal["RESOURCES", "NETWORK", "COMPUTE", "AKS"]
    operations: str = ""
    """The SDK client's attribute. Without one, the request is addressed by ID."""
    api_version: str = ""
    """For a request that is addressed by ID. The default is the client's."""
    conditional_create: bool = False
    """A create has `If-None-Match: *`, so that it cannot overwrite an existing resource. AKS
    documents that header. Network may ignore it."""
    has_preview: bool = False
    any_404_means_absent: bool = False
    """It is not known which error code Azure gives for a missing one."""
    collection: str = ""
    """The path, after the subscription, that lists every resource of the type with its body."""


@dataclass(frozen=True)
class Listing:
    """How a parent's body lists its children, which are then read through the parent."""

    property: str
    flat: bool = False
    """An entry holds the child's properties directly, not under `properties`."""
    never_empty: bool = False
    """An empty list is an incomplete reply, and does not mean that the children are gone."""
    written_with_parent: bool = False
    """An update of the parent must send the list back."""


@dataclass(frozen=True, kw_only=True)
class ResourceType:
    path: str
    """Its ID after the resource group or `Ref.scope`, with `{}` for each of `Ref.names`."""
    role: Role
    condition: str
    """The status condition that reports on it."""
    api: Api
    owned_by: OwnedBy
    parent: Kind = Kind.GROUP
    any_scope: bool = False
    """It can be attached to any resource, which `Ref.scope` names."""
    listing: Listing | None = None
    requires: Kind | None = None
    """If that resource is rebuilt, this one has to be created again."""

    tags: Path = ("tags",)
    patches_tags: bool = False
    """A change of tags alone is sent as a PATCH."""
    echoed: bool = False
    """An update sends the live body back with the changes, which keeps what others have set.
    Otherwise it sends the declared body: a maintenance window's live start date soon expires."""
    removable: Paths = field(default_factory=Paths)
    """Fields that Azure removes when a write omits them. Any other field keeps its value."""
    write_only: Paths = field(default_factory=Paths)
    """Fields that Azure takes but does not show, so their absence is not a difference."""
    secrets: Paths = field(default_factory=Paths)
    """Fields whose values are kept out of workflow history, even if Azure shows them. Those of
    VMs and scale sets are in `activities.resources.trimming`, since they can be inside lists."""
    rotatable: bool = False
    """A rotation can replace it, to change an immutable field."""
    fixed: Paths = field(default_factory=Paths)
    """What an embedded resource cannot change, beside `field_rules.PLACE`."""
    identified_by: Paths = field(default_factory=Paths)
    """For a type without tags: the fields that distinguish our resource from one of its name."""
    named_by: tuple[Kind, ...] = ()
    """The types whose bodies can name it, and then keep it in use."""
    used_by: tuple[str, ...] = ()
    """The fields, at any depth, in which Azure lists what uses it."""
    volatile: tuple[str, ...] = ()
    """Other fields, at any depth, that change with no write to it, and so wake no workflow."""
    content: tuple[str, ...] = ()
    """Properties that are settings of this type, although in others they are read-only lists."""
    one_at_a_time: bool = False
    """Its parent takes one write at a time, to itself or to any child."""

    drift_checks_per_read: int = 1
    """Above 1 where reads count against a rate limit that the whole subscription shares."""
    quick: bool = False
    """Its operations take seconds, so a status report is briefly delayed while one runs."""
    typical_seconds: Mapping[str, int] = field(default_factory=dict)
    """For `aksflow plan`, by `Action.order`. The empty key covers all other actions."""
    etag_is_significant: bool = False
    """A new ETag can be the only sign of a change, as after a rotation of certificates."""

    @property
    def is_top_level(self) -> bool:
        """Whether a listing of its resource group shows it."""
        return self.path.count("{}") == 1 and not self.any_scope

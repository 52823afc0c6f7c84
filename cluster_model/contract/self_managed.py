"""What the kinds of a self-managed cluster declare and report, beside their ARM resources.

An AzureCluster, an AzureMachine and an AzureMachinePool each have a workflow and a ledger. The
object is `Desired.primary`, whose `resources` are ordered by their `depends_on`. A body
leaves out what only Azure can tell, and the planner fills that in:

- the `zones` of a public IP address, which are all of the region's
- an inbound NAT rule's `frontendPort`, which is the first that is free
- `enableAcceleratedNetworking`, unless it is declared, which follows from the VM size
- an availability set's `platformFaultDomainCount`, which is the most that the region has
- a role assignment's `principalId`, which is that of the machine or scale set that it depends on
- a scale set's `sku.capacity`, which follows from `Scaling`
"""

from datetime import datetime
from typing import Literal

from pydantic import Field

from cluster_model.resources.refs import Ref
from cluster_model.wire import Json, Wire

CLUSTER, MACHINE, MACHINE_POOL = "AzureCluster", "AzureMachine", "AzureMachinePool"
KINDS = (CLUSTER, MACHINE, MACHINE_POOL)
"""The values of `ClusterKey.kind`, which are also the types of their workflows."""


class ObjectRef(Wire):
    """An object in the workflow's namespace."""

    kind: str
    name: str
    uid: str


class CloudConfig(Wire):
    """A Secret with the cloud provider's azure.json. Bootstrap data is made only once it exists."""

    secret: str
    owner: ObjectRef
    settings: Json
    """The contents of azure.json, without the values that the next two fields stand for."""
    user_identity: Ref | None = None
    """The identity whose client ID is read from Azure, for `userAssignedIdentityID`."""
    with_credential: bool = False
    """`aadClientId` and `aadClientSecret` are those of the cluster's credential."""


class MachineTemplate(Wire):
    """An AzureMachineTemplate that the Cluster owns. Its status says what its VM size offers."""

    name: str
    uid: str
    vm_size: str


class Infrastructure(Wire):
    """What only an AzureCluster declares."""

    is_external: bool = False
    """Another controller provisions it and writes its status. It declares no resources."""
    api_address: Ref | None = None
    """The public IP address whose DNS name is the API server's host."""
    api_host: str = ""
    """The host of an internal load balancer. With neither, someone else sets the endpoint."""
    api_port: int = 6443
    worker_zones: tuple[str, ...] = ()
    """The failure domains that are not for control plane machines."""
    default_gateways: tuple[str, ...] = ()
    """The `Ref.key` of each subnet that has a NAT gateway only by default."""
    templates: tuple[MachineTemplate, ...] = ()
    users: tuple[str, ...] = ()
    """While it is being deleted: the machines and pools that remain, as "Kind name"."""


class Compute(Wire):
    """What an AzureMachine and an AzureMachinePool both declare."""

    has_infrastructure: bool = False
    """The AzureCluster has been provisioned."""
    has_bootstrap_data: bool = False
    """The Secret is named and exists, so the machine's or scale set's `secrets` lists it."""
    provider_id: str = ""
    """The spec's `providerID`. Once it is set, a machine that has gone is never created again."""
    is_protected: bool = False
    """It is being deleted, and would leave a protected cluster with no control plane machine."""


class Scaling(Wire):
    """An AzureMachinePool's size and update strategy, with percentages turned into counts."""

    replicas: int = 1
    is_external: bool = False
    """An autoscaler owns the capacity, so `replicas` counts only at creation."""
    max_surge: int = 1
    max_unavailable: int = 0
    delete_policy: Literal["Oldest", "Newest", "Random"] = "Oldest"
    deleted_at: datetime | None = None
    """Set if the pool is being deleted from a cluster that stays, and not with `delete-now`."""
    new_pools: tuple[str, ...] = ()
    """With `deleted_at`: the cluster's other pools that may replace it, and are not Ready yet."""


class SelfManaged(Wire):
    cloud_configs: tuple[CloudConfig, ...] = ()
    infrastructure: Infrastructure | None = None
    compute: Compute | None = None
    scaling: Scaling | None = None


class PoolMachine(Wire):
    """An AzureMachinePoolMachine, with what its Machine shows."""

    instance_id: str
    name: str
    uid: str
    created_at: datetime
    machine: ObjectRef | None = None
    """None until core Cluster API has created it."""
    is_ready: bool = False
    """Its Node is Ready."""
    is_marked: bool = False
    """It, or its Machine, has the annotation cluster.x-k8s.io/delete-machine."""
    is_draining: bool = False
    """Its Machine is being deleted."""
    deleting: bool = False
    """It is being deleted, so its instance has to be deleted too."""
    unverified: bool = False
    """See `Part.unverified`."""


class Address(Wire):
    type: Literal["InternalDNS", "InternalIP", "ExternalIP"]
    address: str


class Instance(Wire):
    """A scale set's instance. The bridge keeps an AzureMachinePoolMachine for each."""

    instance_id: str
    provider_id: str
    state: str
    """Its provisioning state."""
    is_current: bool = True
    """False if a rolling update is to replace it."""


class Capacity(Wire):
    vcpus: int
    memory_gib: float
    architecture: Literal["amd64", "arm64"] = "amd64"


class SelfManagedReport(Wire):
    """None, or an empty text, means not known, which leaves that field of the object as it is."""

    port: int = 0
    """The API server's port. Its host is `PrimaryReport.host`."""
    failure_domains: dict[str, bool] | None = None
    """By zone, whether it is for control plane machines too."""
    capacities: dict[str, Capacity] = Field(default_factory=dict)
    """By the UID of a `MachineTemplate`."""

    provider_id: str = ""
    provisioning_state: str = ""
    addresses: tuple[Address, ...] | None = None
    failure_reason: str = ""
    """Set once a machine can never work again. The message is that of its Ready condition."""

    instances: tuple[Instance, ...] | None = None
    """Always a complete list."""
    released_machines: tuple[str, ...] = ()
    """The UID of each `PoolMachine` whose instance has gone, or is to stay without its object."""
    follow_count: int | None = None
    """The scale set's capacity, while an autoscaler owns it."""

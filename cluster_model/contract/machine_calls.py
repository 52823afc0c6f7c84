"""The activities that only self-managed clusters need. See `calls` for what holds for all."""

from cluster_model.contract.calls import AzureCall, Exported, Guarded, Signature
from cluster_model.contract.declared import SecretInput
from cluster_model.contract.self_managed import CloudConfig, ObjectRef
from cluster_model.resources.refs import Ref
from cluster_model.wire import Wire


class WriteCloudConfig(AzureCall):
    """Write an azure.json Secret, unless it exists without the label that marks it as ours."""

    cluster_name: str
    config: CloudConfig
    compare_only: bool = False
    """Write nothing, and report whether anything would be written."""


class HashSecret(AzureCall):
    """Compute what a write would put in the tag `secret.hash_tag`."""

    secret: SecretInput


class SecretHash(Wire):
    value: str


class FindBackend(AzureCall):
    """Poll a load balancer until its backend pool lists an IP configuration.

    Every read is a new one, so an absence is never remembered.
    """

    load_balancer: Ref
    pool: str
    ip_configuration: str
    """Its ID."""


class Backend(Wire):
    found: bool
    """False after a minute, so that the workflow can plan again."""


class ListInstances(AzureCall):
    """Read a scale set and list its instances, until their number is its capacity.

    If that takes over a minute, it fails as NodesNotFound.
    """

    scale_set: Ref


class InstanceView(Wire):
    """What the planner needs of an instance. Its whole body would make history too large."""

    instance_id: str
    state: str
    outdated: tuple[str, ...] = ()
    """See `scale_sets.outdated_settings`."""


class Instances(Wire):
    capacity: int
    model: str = ""
    """The `scale_sets.model_digest` that they were compared with. Empty if the set has gone."""
    each: tuple[InstanceView, ...] = ()


class DeleteMachines(Guarded):
    """Delete Machines of the pool, so that core Cluster API drains their Nodes."""

    machines: tuple[ObjectRef, ...]
    is_replacement: bool = False
    """A rolling update asks for it, and not a lower count."""


class MachinesDeleted(Wire):
    pass


WRITE_CLOUD_CONFIG = Signature("write_cloud_config", WriteCloudConfig, Exported)
HASH_SECRET = Signature("hash_secret", HashSecret, SecretHash)
FIND_BACKEND = Signature("find_backend", FindBackend, Backend)
LIST_INSTANCES = Signature("list_instances", ListInstances, Instances)
DELETE_MACHINES = Signature("delete_machines", DeleteMachines, MachinesDeleted)

"""The name, input and output of the worker's activities.

Those that only self-managed clusters need are in `machine_calls`, and the bridge's are in
`bridge_calls`.

An activity tries once. It reports an error as a `Failure`, and the planner decides when to try
again, so that status can always say what is going on. Temporal's own retries cover only a process
that died.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Generic, Literal, TypeVar

from pydantic import Field

from cluster_model.contract import field_names
from cluster_model.contract.credentials import Credential
from cluster_model.contract.declared import SecretInput
from cluster_model.contract.desired import ClusterKey
from cluster_model.contract.failure import Failure
from cluster_model.contract.permits import Permit
from cluster_model.contract.region import Region
from cluster_model.contract.report import Nodes
from cluster_model.resources.live import Reading
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, Wire, unstored_if_empty

HEARTBEAT_TIMEOUT_SECONDS = 8

In = TypeVar("In", bound=Wire)
Out = TypeVar("Out", bound=Wire)


@dataclass(frozen=True)
class Signature(Generic[In, Out]):
    name: str
    takes: type[In]
    gives: type[Out]


class Access(Wire):
    """The cluster that a call is for, and its credential."""

    key: ClusterKey
    credential: Credential
    location: str
    preview: bool = False
    background: bool = False
    """True for low-priority calls, such as drift checks."""
    own_version: tuple[Kind, str] | None = unstored_if_empty(None)
    """The kind of the resource that the call is about, and its `Resource.api_version`."""
    secrets: tuple[SecretInput, ...] = unstored_if_empty(())
    """What Azure may have been sent, and may quote in the text of an error."""


class AzureCall(Wire):
    access: Access


class Guarded(AzureCall):
    """A call that can change Azure or a cluster's nodes."""

    permit: Permit | None = None
    """Set by `engine.planner.guard`, once Kubernetes has confirmed that the write is wanted."""

    @property
    def needs_permit(self) -> bool:
        return True


class NodeQuery(Wire):
    pool: Ref
    node_group: str
    count: int
    """The pool's count in AKS. A list of another length is partial, except just after scaling."""
    load_balancer: bool = True


class Observe(AzureCall):
    """Read these at once, all or nothing. Listed children, such as pools, come with the parent."""

    refs: tuple[Ref, ...]
    nodes: tuple[NodeQuery, ...] = ()
    """Node lists to refresh too, using only Compute and Network. One that fails is left out."""
    other_access: dict[str, Access] = unstored_if_empty({})
    """By `Ref.key`, for those of `refs` that are not read with `access`."""


class Observation(Wire):
    readings: tuple[Reading, ...]
    nodes: dict[str, Nodes] = Field(default_factory=dict)
    """By the pool's `Ref.key`."""


class Verb(StrEnum):
    PUT = "put"
    TAG = "tag"
    """PATCH with the whole set of tags, for a type with `patches_tags`."""
    PATCH = "patch"
    """For a scale set. What the body leaves out stays as it is, and `tags` is the whole set."""
    DELETE = "delete"
    START = "start"
    STOP = "stop"
    ABORT = "abort"
    UPGRADE_NODE_IMAGE = "upgrade_node_image"
    ROTATE_CERTIFICATES = "rotate_certificates"

    @property
    def carries_secrets(self) -> bool:
        return self in (Verb.PUT, Verb.PATCH)


class Submit(Guarded):
    """Read the resource again and, if it is unchanged, start one operation on it.

    Nothing is sent if its fingerprint is not `expect`, or if Azure would refuse because the
    parent, or a pool of a cluster, is busy. (Deleting a cluster and aborting pre-empt, so only
    the fingerprint applies to them.) That makes a second attempt harmless.
    """

    ref: Ref
    verb: Verb
    expect: str
    body: Json | None = None
    cluster_owner: str | None = None
    """For a child of a cluster: the cluster's owner tag at the time of planning.

    If the tag differs, nothing is sent, since a pool looks the same after its cluster has been
    taken over.
    """
    copied_counts: dict[str, str] = Field(default_factory=dict)
    """For each pool in the body whose count is a copy: the pool to read that count from again."""
    expect_authority: str = ""
    """If set, nothing is sent unless the cluster's CA has this `Authority.digest`.

    With no ETag, a cluster's fingerprint is the same after its certificates have been rotated.
    """
    secrets: tuple[SecretInput, ...] = unstored_if_empty(())
    """The fields that the activity adds to `body`."""


class Submitted(Wire):
    sent: bool
    readings: tuple[Reading, ...] = ()
    """The reply's body or, if not sent, a fresh reading (the parent's, for a pool or subnet)."""
    operation: str | None = None
    """The URL to poll. None when the write was over at once, or was not sent."""
    repeated: bool = False
    """An earlier attempt died, and may have sent what this one did not."""
    overwrote: bool = False
    """The create replaced a resource that had appeared since the read."""


class Wait(AzureCall):
    """Watch the resource until it is idle or gone, and its operation, if any, has ended."""

    ref: Ref
    operation: str | None = None


class Waited(Wire):
    ended: bool
    """False after ten minutes, so that the workflow can plan again."""
    readings: tuple[Reading, ...] = ()
    """The resource as last read. For a pool or a subnet, that child alone."""
    failure: Failure | None = None
    """Why the operation failed or was cancelled."""


class GetRegionCapabilities(AzureCall):
    subscription: str
    versions: bool = False
    upgrades_of: Ref | None = None
    """With `versions`: a cluster whose upgrade profile is read too."""
    support_only: bool = False
    """With `versions`: return only `Region.support_only`."""
    sizes: tuple[str, ...] = ()
    placement: bool = unstored_if_empty(False)
    """Also return `Region.zones` and `Region.fault_domains`."""


class FindNodes(AzureCall):
    """List a pool's nodes: its scale set's instances, or else AKS's machines.

    If neither list is complete, it fails as NodesNotFound, saying what it looked for and where.
    """

    query: NodeQuery


class WriteOutputs(AzureCall):
    """Write Secrets or ConfigMaps in the cluster's namespace, owned by the control plane object."""

    cluster_name: str
    owner_kind: str = field_names.DEFAULT.control_plane_kind
    compare_only: bool = False
    """Write nothing, and report whether anything would be written."""


class WriteKubeconfigs(WriteOutputs):
    cluster: Ref
    entra: bool = False
    local_accounts: bool = True
    oidc_issuer_url: str = ""
    as_user: bool = unstored_if_empty(False)
    """The main kubeconfig is the user's, even if the cluster has an administrator's."""


class Kubeconfigs(Wire):
    secrets: tuple[str, ...]
    config_maps: tuple[str, ...] = ()
    renew_at: datetime | None = None
    """When to write them again, which is well before their token expires."""
    outdated: bool = False
    """The answer to `compare_only`."""


class WriteExports(WriteOutputs):
    """Set some keys of one object, and remove those that were exported before and no longer are."""

    kind: Literal["Secret", "ConfigMap"]
    name: str
    values: dict[str, str] = Field(default_factory=dict)
    """By key. They come from live bodies, so none is secret."""
    kubeconfigs: dict[str, str] = Field(default_factory=dict)
    """By key, an `Export.source` that the activity fetches from `cluster`."""
    cluster: Ref | None = None
    declared: tuple[str, ...] | None = None
    """Every key that is to stay, with a value yet or not. None if that is not known."""
    exporters: tuple[str, ...] = ()
    """The entries that export to it, as "Kind name". ASO's objects of those names may own it."""


class Exported(Wire):
    is_empty: bool = False
    """There was no value to set, so the object need not exist."""
    outdated: bool = False
    """The answer to `compare_only`."""


class GetNewestNodeImage(AzureCall):
    pool: Ref


class NodeImage(Wire):
    version: str


class GetAuthority(AzureCall):
    cluster: Ref


class Authority(Wire):
    digest: str
    """A digest of the certificate of the cluster's CA, which is public."""


class GrantSubnet(Guarded):
    """Check that the principal may manage the subnet. With `may_grant`, assign a missing role."""

    subnet: Ref
    principal_id: str
    may_grant: bool = False

    @property
    def needs_permit(self) -> bool:
        return self.may_grant


class SubnetAccess(Wire):
    state: Literal["Granted", "Missing", "Unknown"]
    detail: str = ""


class FindRole(AzureCall):
    """Look up an assignment's role, and whether the principal already has it at that scope."""

    assignment: Ref
    principal_id: str = ""
    role_id: str = ""
    role_name: str = ""
    """A built-in role, instead of `role_id`."""


class FoundRole(Wire):
    role_id: str
    assigned_as: str = ""
    """The name of another assignment with the same scope, principal and role."""


class CheckNodes(AzureCall):
    """Ask the cluster's own API server which nodes are not Ready."""

    cluster: Ref
    pool: str | None = None
    last_try: bool = False
    """Treat an error that may pass, such as a 503, as out of reach and not as a failure."""


class NodeHealth(Wire):
    reachable: bool
    not_ready: tuple[str, ...] = ()
    cause: str = ""
    """Why the API server is out of reach, as a clause."""
    unauthorized: bool = False
    """It refused the credentials that Azure had just issued."""


class Drain(Guarded):
    """Uncordon what we cordoned in `onto`, then cordon `pool` and evict its pods.

    Fails, as DrainBlocked, naming the pods that a disruption budget keeps.
    """

    pool: Ref
    onto: str
    """Empty if the pool is being deleted for good."""
    must_reach: bool = False
    """An API server that is out of reach is a failure."""
    uncordon_only: bool = False
    """Only uncordon `onto`. For a rotation that was abandoned before it had deleted that pool."""


class Drained(Wire):
    reachable: bool
    cause: str = ""
    """Why the API server is out of reach, as a clause."""
    returned: tuple[str, ...] = ()
    """Pods that tolerate the cordon, and have replaced evicted ones on the drained nodes."""


class ListGroup(AzureCall):
    group: Ref


class GroupContents(Wire):
    listings: tuple[tuple[str, ...], ...]
    """Two complete listings of the group, as lower-case IDs. Each is truncated to 50."""


class ListSubnetUsers(AzureCall):
    """Find the subscription's AKS clusters that have a pool in this network.

    A subnet does not list a cluster that is stopped or has no nodes in it.
    """

    network: Ref


class SubnetUsers(Wire):
    clusters: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Lower-case cluster IDs by the subnet's `Ref.key`. Empty if they may not be listed."""


class ListFederatedCredentials(AzureCall):
    identity: Ref


class FederatedCredentials(Wire):
    ids: tuple[str, ...] = ()
    """In lower case."""


OBSERVE = Signature("observe", Observe, Observation)
SUBMIT = Signature("submit", Submit, Submitted)
WAIT = Signature("wait", Wait, Waited)
GET_REGION_CAPABILITIES = Signature("survey", GetRegionCapabilities, Region)
FIND_NODES = Signature("find_nodes", FindNodes, Nodes)
WRITE_KUBECONFIGS = Signature("write_kubeconfigs", WriteKubeconfigs, Kubeconfigs)
WRITE_EXPORTS = Signature("write_exports", WriteExports, Exported)
GET_NEWEST_NODE_IMAGE = Signature("get_newest_node_image", GetNewestNodeImage, NodeImage)
GET_AUTHORITY = Signature("get_authority", GetAuthority, Authority)
GRANT_SUBNET = Signature("grant_subnet", GrantSubnet, SubnetAccess)
FIND_ROLE = Signature("find_role", FindRole, FoundRole)
CHECK_NODES = Signature("check_nodes", CheckNodes, NodeHealth)
DRAIN = Signature("drain", Drain, Drained)
LIST_GROUP = Signature("list_group", ListGroup, GroupContents)
LIST_SUBNET_USERS = Signature("list_subnet_users", ListSubnetUsers, SubnetUsers)
LIST_FEDERATED_CREDENTIALS = Signature(
    "list_federated_credentials", ListFederatedCredentials, FederatedCredentials
)

"""A cluster's desired state, in ARM's terms. One signal carries all of it, and no secrets."""

from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from cluster_model.contract import field_names
from cluster_model.contract.cluster_operations import ClusterOperation
from cluster_model.contract.credentials import Credential
from cluster_model.contract.declared import Resource
from cluster_model.contract.field_names import FieldNames
from cluster_model.contract.gates import Gate
from cluster_model.contract.self_managed import PoolMachine, SelfManaged
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Wire, digest, stored_as, unstored_if_empty

AWAITING_EXPORT = "WaitingForExport"
"""The reason of a problem that ends by itself, once another entry has exported a value."""

_DRIFT_INTERVALS = (30, 60, 120, 300, 600, 900, 1800, *(3600 * n for n in (1, 3, 6, 12, 24, 168)))


class ClusterKey(Wire):
    """The object that names a workflow and holds its ledger. For AKS, that is the control plane."""

    namespace: str
    name: str
    uid: str
    kind: str = unstored_if_empty("")
    """One of `self_managed.KINDS`. Empty for an AKS cluster."""


class Source(Wire):
    """A Kubernetes object that a part was built from. Its versions order late signals."""

    uid: str
    generation: int = 0
    resource_version: int = 0


class Problem(Wire):
    """A validation error that spans objects. The message names the object, field and fix."""

    reason: str
    message: str
    awaited: bool = False
    """True if an object is missing, which is normal for a moment while a manifest is applied."""
    cluster_only: bool = False
    """It affects only the managed cluster's own body, so existing pools are still reconciled."""


class Holder(Wire):
    """The object that lists an entry in its `spec.resources`."""

    role: Literal["control plane", "infrastructure", "pool"]
    name: str


class Embedded(Wire):
    """An entry of `spec.resources`, other than the managed cluster's or a pool's."""

    holder: Holder
    name: str
    """The entry's kind and name, as "ResourceGroup demo", or its position if it has neither."""
    resource: Resource | None = None
    """None if its ID in Azure is not known."""
    problems: tuple[Problem, ...] = ()
    """While there are any, it is not written, and its body may be incomplete."""
    role_name: str = ""
    """For a role assignment: the built-in role to look up for `roleDefinitionId`."""
    adopt: bool = False
    orphan: bool = False
    """It stays in Azure when its entry or its cluster is deleted."""
    removed: bool = False
    """Its holder is a pool object that is being deleted."""
    entry_digest: str = ""
    """A digest of the entry as written. Unlike `resource`, no Secret or ConfigMap changes it."""

    @property
    def subject(self) -> str:
        """The key of its result in `Plan.parts`."""
        return f"{self.name} of {self.holder.role} {self.holder.name}"


class Part(Wire):
    """The primary object or one pool. Each part has its own object versions and its own status."""

    sources: tuple[Source, ...] = ()
    problems: tuple[Problem, ...] = ()
    """While there are any, nothing of this part is created or changed."""
    version: str | None = None
    """The Kubernetes version, as 1.33 or 1.33.5. Not in the bodies, as upgrades go hop by hop."""
    paused: bool = False
    deleting: bool = False
    unverified: bool = False
    """True if it is terminating, but was never seen live here with its owners in place.

    That is how the garbage collector deletes a restored backup, so Azure is left alone.
    """

    @cached_property
    def digest(self) -> str:
        """A digest of the part's content, without its sources.

        Defaults are left out, so that a bridge and a worker of different releases agree.
        """
        return digest(self.model_dump(mode="json", exclude={"sources"}, exclude_defaults=True))

    def model_copy(self, **arguments: Any) -> Self:
        copy = super().model_copy(**arguments)
        vars(copy).pop("digest", None)  # pydantic copies cached properties too.
        return copy


class PrimaryPart(Part):
    """The part of the workflow's own object: an AKS control plane, or a self-managed kind."""

    cluster_name: str
    """The name of the Cluster object. Secrets and CAPZ's ownership tag are named after it."""
    location: str = ""
    credential: Credential | None = None
    """None while the identity cannot be used; `problems` says why."""
    resources: tuple[Resource, ...] = ()
    """Everything but the pools. The cluster's body has no pools and no version, the network's
    has no subnets, and there is no network at all when AKS manages it."""
    going: bool = False
    """The Cluster object is being deleted, so the control plane object soon will be."""
    preview: bool = False
    adopt_existing: bool = False
    orphan: bool = False
    """Deletion leaves Azure as it is: the Orphan policy, or deletion protection."""
    correct_drift: bool = True
    drift_check_seconds: float | None = None
    """Overrides `Options.resync_seconds`. Zero turns drift checks off."""
    power: Literal["Running", "Stopped"] | None = None
    power_until: datetime | None = unstored_if_empty(None)
    """If `power` comes from a schedule: when that next changes it."""
    take_over_from: str = ""
    retry: str = ""
    abort: str = ""
    rebuild: str = ""
    """This and the three before it are the values of each `Request`."""
    fields: FieldNames = Field(field_names.DEFAULT, exclude_if=field_names.DEFAULT.__eq__)
    operations: tuple[ClusterOperation, ...] = unstored_if_empty(())
    """The ClusterOperations that have not succeeded, oldest first."""
    embedded: tuple[Embedded, ...] = unstored_if_empty(())
    """The entries of all of the cluster's objects. None of them is in `resources`."""
    has_unread_entries: bool = unstored_if_empty(False)
    """An entry is invalid, so a resource that seems undeclared may be the one that it declares."""
    cluster_entry: str = unstored_if_empty("")
    """The kind and the name of the managed cluster's entry, if it has one."""
    cluster_entry_digest: str = unstored_if_empty("")
    """The digest of that entry, like `Embedded.entry_digest`."""
    infrastructure_name: str = unstored_if_empty("")
    """The infrastructure object, if it exists and its kind can hold entries."""
    infrastructure_uid: str = unstored_if_empty("")
    """It is part of the digest, so that a recreated infrastructure object gets a new report."""
    self_managed: SelfManaged | None = unstored_if_empty(None)
    """Set if `ClusterKey.kind` is."""

    def of_kind(self, kind: Kind) -> list[Resource]:
        return [resource for resource in self.resources if resource.ref.kind is kind]

    @property
    def cluster(self) -> Resource | None:
        return next(iter(self.of_kind(Kind.CLUSTER)), None)

    @property
    def main(self) -> Resource | None:
        """The resource that the object stands for. For an AzureCluster, that is its group."""
        if self.self_managed is None:
            return self.cluster
        kinds = (Kind.VIRTUAL_MACHINE, Kind.SCALE_SET, Kind.GROUP)
        return next((each for kind in kinds for each in self.of_kind(kind)[-1:]), None)

    @property
    def is_read_only(self) -> bool:
        """Whether the managed cluster is read-only. Its pools and other resources may not be."""
        return self.cluster is not None and self.cluster.read_only


class Pool(Part):
    """An agent pool. If an autoscaler owns its count, that is in `initial` and not in `body`."""

    object_name: str
    """The name of the pool object, which is also the first of `sources`."""
    resource: Resource | None = None
    """None if the object may not touch Azure, as when another object declares the same pool."""
    rotate: bool = False
    drain_optional: bool = False
    """A rotation may delete nodes that it could not drain."""
    drain_required: bool = False
    """A deletion waits for a drain. By default it goes ahead if the API server never answers."""
    orphan: bool = False
    """Deleting the object leaves the pool in Azure."""
    adopt_existing: bool = unstored_if_empty(False)
    """Only for a read-only cluster that is not ours. Adopting a cluster adopts its pools too."""
    delete_now: bool = False
    """Its deletion does not wait for other pools to be created."""
    deleted_at: datetime | None = None
    missing_pools: tuple[str, ...] = ()
    """While it is being deleted: the absent pool objects that new MachinePools name."""
    entries_digest: str = unstored_if_empty("")
    """A digest of the `Embedded` entries of its object, since its status covers them too."""
    networks: tuple[Ref, ...] = unstored_if_empty(())
    """The networks of the subnets that its entry names. Preflight reads any undeclared one."""

    @property
    def refs(self) -> tuple[Ref, ...]:
        """The pool, and the temporary pool that a rotation of it would use."""
        return (self.resource.ref, temp_pool_ref(self.resource.ref)) if self.resource else ()


def temp_pool_ref(pool: Ref) -> Ref:
    """Returns a rotation's temporary pool. A Windows pool's name has at most 6 characters."""
    return pool.parent.child(Kind.POOL, "t" + digest(pool.name.lower(), 5))


class Options(Wire):
    """The operator's settings. They travel in the signal so that replay sees what the run saw."""

    resync_seconds: float = 300
    """The time between drift checks. Zero turns them off."""
    azure_speed: float = 1
    """How many times faster than real Azure the simulator runs. Delays are divided by it."""
    searchable: bool = False
    """Whether Temporal knows the search attributes that every release has set."""
    search_attributes: tuple[str, ...] = ()
    """The names of the other search attributes that Temporal knows."""


class Desired(Wire):
    key: ClusterKey
    primary: Annotated[PrimaryPart, stored_as("control_plane")]
    pools: dict[str, Pool] = Field(default_factory=dict)
    """By the UID of the pool object."""
    pools_as_of: int = 0
    """The resource version up to which the sender had seen all pool objects."""
    options: Options = Options()
    gate: Gate | None = unstored_if_empty(None)
    """None if no change policy selects the cluster."""
    machines: tuple[PoolMachine, ...] = unstored_if_empty(())
    """An AzureMachinePool's machines. They are outside its part, so a change resets no backoff."""

    @property
    def parts(self) -> dict[str, Part]:
        """By object UID."""
        return {self.key.uid: self.primary, **self.pools}

    @property
    def resources(self) -> dict[str, Resource]:
        """Every declared resource, by `Ref.key`. A temporary pool's key gives its pool."""
        spec = self.primary
        # Where two objects declare a resource, the one that stays comes last.
        embedded = sorted(spec.embedded, key=lambda each: not each.removed)
        own = (*spec.resources, *(each.resource for each in embedded if each.resource))
        return {each.ref.key: each for each in own} | {
            ref.key: pool.resource
            for pool in self.pools.values()
            if pool.resource
            for ref in pool.refs
        }

    @property
    def holders(self) -> set[Holder]:
        """The objects whose entries are all known. Only from these can an entry be missing."""
        spec = self.primary
        if spec.has_unread_entries or spec.problems:
            return set()
        return {
            Holder(role="control plane", name=self.key.name),
            Holder(role="infrastructure", name=spec.infrastructure_name),
            *(
                Holder(role="pool", name=p.object_name)
                for p in self.pools.values()
                if not p.deleting
            ),
        }

    @property
    def drift_check_seconds(self) -> float:
        """The drift check interval.

        An override has a floor, to protect the shared rate limit. It is also rounded down, since
        each interval in use has a sweep of its own.
        """
        own, usual = self.primary.drift_check_seconds, self.options.resync_seconds
        if not own:
            return usual if own is None else own
        if own < _DRIFT_INTERVALS[0]:
            return max(own, _DRIFT_INTERVALS[0] / self.options.azure_speed)
        return max(each for each in (*_DRIFT_INTERVALS, usual) if each <= own)

    @property
    def digest(self) -> str:
        pools = {uid: pool.digest for uid, pool in self.pools.items()}
        options = self.options.model_dump(exclude_defaults=True)
        gate = [self.gate.model_dump(mode="json", exclude_defaults=True)] if self.gate else []
        machines = [each.model_dump(mode="json", exclude_defaults=True) for each in self.machines]
        return digest([self.primary.digest, pools, options, *gate, *machines])

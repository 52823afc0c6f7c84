"""The report that the workflow sends to the bridge, which writes it to status and Events."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from cluster_model.contract.cluster_operations import Phase, Target
from cluster_model.contract.desired import ClusterKey, Holder
from cluster_model.contract.gates import PendingChange
from cluster_model.contract.self_managed import SelfManagedReport
from cluster_model.contract.step_class import StepClass
from cluster_model.wire import Wire, stored_as, unstored_if_empty


class Condition(Wire):
    type: str
    status: Literal["True", "False", "Unknown"]
    reason: str
    message: str = ""
    severity: Literal["", "Info", "Warning", "Error"] = ""


class Event(Wire):
    """A Kubernetes Event."""

    id: str
    """Unique within the cluster, so that a repeated publication makes no second Event."""
    time: datetime
    reason: str
    message: str
    warning: bool = False
    pool_uid: str | None = None
    """The pool that it is about. Otherwise it is about the workflow's own object."""


class Cause(StrEnum):
    """The part of an object whose edit has asked for a step."""

    SPEC = "spec"
    VERSION = "version"
    COUNT = "count"
    POWER = "power"
    OPERATION = "operation"


class TakenStep(Wire):
    """A write or a drain, for the cluster's history. It names fields, and never their values."""

    summary: str
    time: datetime
    step_class: StepClass | None = None
    pool_uid: str | None = None
    cause: Cause | None = None
    """None if no edit asked for it, as with the repair of drift."""
    edit: str = ""
    """Identifies the specs that it was taken for."""
    stall: str = ""
    """The reason, if it has failed and stalled."""


class Activity(Wire):
    """An entry of `status.activities`: something that is in progress or waited for."""

    summary: str
    since: datetime


class Drift(Wire):
    resource: str
    field: str
    """Empty when the whole resource is undeclared."""
    declared: str
    actual: str

    @property
    def is_gone(self) -> bool:
        return (self.field, self.actual) == ("state", "gone")

    def __str__(self) -> str:
        if not self.field:
            return f"{self.resource} is in Azure, but no object declares it, so it is left alone"
        return f"{self.resource}: {self.field} is {self.actual}, declared {self.declared}"


class Upgrade(Wire):
    route: tuple[str, ...]
    """From the version at the start to the target."""
    position: int
    """The index in `route` of the hop under way."""


class Identity(Wire):
    principal_id: str = ""
    client_id: str = ""
    resource_id: str = ""


class Nodes(Wire):
    """The complete list of a pool's nodes."""

    scale_sets: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Instance IDs by the scale set's ARM ID, whose group name is in lower case."""
    in_load_balancer: Condition | None = None
    """The LoadBalancerReady condition. None where the outbound type has no load balancer."""

    @property
    def count(self) -> int:
        return sum(len(instances) for instances in self.scale_sets.values())

    def provider_ids(self) -> list[str]:
        return sorted(
            f"azure://{scale_set}/virtualMachines/{instance}"
            for scale_set, instances in self.scale_sets.items()
            for instance in instances
        )


class OperationReport(Wire):
    """The status of a ClusterOperation."""

    uid: str
    name: str
    phase: Phase
    conditions: tuple[Condition, ...]
    pools: tuple[Target, ...] = ()
    started_at: datetime | None = None
    finished_at: datetime | None = None


class EmbeddedReport(Wire):
    """The state of one `Embedded`."""

    holder: Holder
    name: str
    ready: bool = False
    stalled: bool = False
    reason: str = ""
    message: str = ""


class PartReport(Wire):
    digest: str
    """The digest of the part that this reports on. It decides `observedGeneration`."""
    conditions: tuple[Condition, ...] = ()
    """The whole set: a type that is left out is removed."""
    resource_id: str = ""
    """Set while the resource exists in Azure. It freezes the immutable fields."""
    provisioned: bool = False
    """Whether it has ever been usable. Once true in status, it stays true."""
    version: str = ""
    """What Azure runs, with a leading v. Empty when not known."""
    activities: tuple[Activity, ...] = ()
    released: bool = False
    """Deletion has finished, so the finalizer may be removed."""


class PrimaryReport(PartReport):
    phase: str = "Pending"
    owner: str = ""
    """The owner ID, once we own the cluster."""
    host: str = ""
    """The API server's host name. For AKS, the port is 443."""
    auto_upgrade_version: str = ""
    oidc_issuer_url: str = ""
    identity: Identity | None = None
    kubelet_identity: Identity | None = None
    actual: dict[str, str] = Field(default_factory=dict)
    """Azure's values of the fields whose changes it restricts, by dotted path."""
    upgrade: Upgrade | None = None
    drift: tuple[Drift, ...] = ()
    secrets: tuple[str, ...] = ()
    """The Secrets that we wrote. The bridge signals when one of them is deleted."""
    config_maps: tuple[str, ...] = ()
    change: PendingChange | None = None
    """None if no change policy selects the cluster."""
    operations: tuple[OperationReport, ...] = ()
    embedded: tuple[EmbeddedReport, ...] = unstored_if_empty(())
    self_managed: SelfManagedReport | None = unstored_if_empty(None)


class PoolReport(PartReport):
    object_name: str
    nodes: Nodes | None = None
    """None while not known, which leaves `providerIDList` as it is."""
    node_image: str = ""
    follow_count: int | None = None
    """Azure's count, while it takes precedence over the MachinePool's."""


class Report(Wire):
    """Only what has changed since the last report that was written."""

    key: ClusterKey
    primary: Annotated[PrimaryReport | None, stored_as("control_plane")] = None
    pools: dict[str, PoolReport] = Field(default_factory=dict)
    events: Annotated[tuple[Event, ...], stored_as("notices")] = ()
    time: datetime | None = None
    """When it was sent. A report never replaces a later one."""
    steps: tuple[TakenStep, ...] = ()
    """Oldest first. They go with the next report, and never cause one."""

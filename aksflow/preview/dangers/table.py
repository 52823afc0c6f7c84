"""The table of edits that `aksflow plan` warns of. docs/reference/plan.md lists the same rows.

A row compares one subject before and after the edit. Settings of Azure are compared as ARM bodies,
so that an overlay or a patch gets the same warning as a field.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from aksflow.preview.dangers import aks, entries, objects, open_ports, policies
from aksflow.preview.outcome import Finding
from aksflow.selfmanaged.kinds import CONTROL_PLANE
from cluster_model.api import kinds
from cluster_model.frontends import registry
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json

T = TypeVar("T")


@dataclass(frozen=True)
class Subject(Generic[T]):
    """What a row compares. `T` is the type of its value before and after the edit."""

    name: str


def resource(kind: Kind) -> Subject[Json]:
    """The ARM body of a resource that exists."""
    return Subject(f"resource {kind}")


def obj(kind: str) -> Subject[Json]:
    """A live object, or a new ClusterOperation. A deleted one is terminating afterwards.

    The kinds that have the same role in different APIs are one subject.
    """
    return Subject(f"object {registry.role_of(kind) or kind}")


PLACEMENT = Subject[policies.PlacedCluster]("a cluster's place in the policies")
ENTRIES = Subject[entries.Entries]("the entries of a cluster that is not deleted")


@dataclass(frozen=True)
class Danger(Generic[T]):
    reason: str
    subject: Subject[T]
    find: Callable[[T, T], Iterable[str]]
    """Given the subject before and after, yields the rest of a sentence that starts with it."""


def check(subject: Subject[T], title: str, before: T, after: T) -> list[Finding]:
    """A warning for each row of the subject that matches. Its message starts with `title`."""
    return [
        Finding(row.reason, f"{title} {found}.", warning=True)
        for row in TABLE
        if row.subject == subject
        for found in row.find(before, after)
    ]


_CLUSTER, _POOL = resource(Kind.CLUSTER), resource(Kind.POOL)
_CONTROL_PLANE, _POOL_OBJECT = obj(kinds.CONTROL_PLANE.name), obj(kinds.POOL.name)
_POLICY, _AZURE_CLUSTER = obj(kinds.CHANGE_POLICY.name), obj(kinds.AZURE_CLUSTER.name)

TABLE: tuple[Danger[Any], ...] = (
    Danger("ApiServerOpened", _CLUSTER, aks.opens_the_api_server),
    Danger("LocalAccountsEnabled", _CLUSTER, aks.enables_local_accounts),
    Danger("AdminsAdded", _CLUSTER, aks.adds_admins),
    Danger("SecurityFeatureOff", _CLUSTER, aks.turns_off_security),
    Danger("SshOpened", resource(Kind.SECURITY_GROUP), open_ports.ssh),
    Danger("PortOpened", resource(Kind.SECURITY_GROUP), open_ports.others),
    Danger("NoExecuteTaint", _POOL, aks.evicts_pods),
    Danger("DrainSkipped", _POOL_OBJECT, objects.skips_drains),
    Danger("ProtectionRemoved", _CONTROL_PLANE, objects.removes_protection),
    Danger("ProtectionRemoved", _CONTROL_PLANE, objects.stops_orphaning),
    Danger("ProtectionRemoved", _POOL_OBJECT, objects.stops_orphaning),
    Danger("ProtectionRemoved", _AZURE_CLUSTER, objects.removes_protection),
    Danger("ProtectionRemoved", _AZURE_CLUSTER, objects.stops_orphaning),
    Danger("ProtectionRemoved", obj(kinds.AZURE_MACHINE_POOL.name), objects.stops_orphaning),
    Danger("ProtectionRemoved", ENTRIES, entries.stops_detaching),
    Danger("EntryRemoved", ENTRIES, entries.removes_an_entry),
    Danger("AccessGranted", ENTRIES, entries.grants_access),
    Danger("ClusterDeleted", _CONTROL_PLANE, objects.deletes_the_cluster),
    Danger("ClusterDeleted", _AZURE_CLUSTER, objects.deletes_the_cluster),
    Danger("ControlPlaneDeleted", obj(CONTROL_PLANE.name), objects.deletes_the_control_plane),
    Danger("NamespaceDeleted", obj("Namespace"), objects.deletes_the_namespace),
    Danger("IdentityShared", obj(kinds.IDENTITY.name), objects.shares_an_identity),
    Danger("CertificatesRotated", obj(kinds.CLUSTER_OPERATION.name), objects.rotates_certificates),
    Danger("PolicyDeleted", _POLICY, objects.deletes_a_policy),
    Danger("PolicyWeakened", _POLICY, policies.weakens_a_policy),
    Danger("PolicyLeft", PLACEMENT, policies.leaves_a_policy),
    Danger("PolicyBypassed", PLACEMENT, policies.bypasses_a_policy),
)

"""Cluster API's side of the provider contract: its references and the fields that it defines."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from cluster_model.api import kinds
from cluster_model.api.core import unsupported_kind
from cluster_model.frontends.metadata import (
    Key,
    annotation,
    annotations_of,
    cluster_label,
    name_of,
    namespace_of,
    owners_of,
    text,
)
from cluster_model.names import EXTERNALLY_MANAGED_ANNOTATION, REPLICAS_MANAGED_BY_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json

REPLICAS_MANAGER = "aksflow"


class Role(Enum):
    """What a provider's object is to Cluster API. The value is the field that refers to it."""

    CONTROL_PLANE = "spec.controlPlaneRef"
    INFRASTRUCTURE = "spec.infrastructureRef"
    POOL = "spec.template.spec.infrastructureRef"


@dataclass(frozen=True)
class Link:
    """A reference from one object to another."""

    kind: str
    name: str
    namespace: str
    group: str = ""
    unsupported: str = ""
    """Why it cannot be followed, with the field and the fix. Empty if it can."""


def target(link: Link | None) -> Key | None:
    """The key that the link leads to, if it can be followed."""
    return Key(link.kind, link.namespace, link.name) if link and not link.unsupported else None


def referenced_kind(obj: Json, role: Role) -> str:
    return text(obj, *role.value.split("."), "kind")


def reference(obj: Json, role: Role, expected: kinds.ApiKind) -> Link | None:
    """A Cluster's or MachinePool's reference. It is unsupported unless it has the expected kind."""
    field = role.value
    ref = dig(obj, *field.split("."))
    if not (name := text(ref, "name")):
        return None
    kind, namespace = text(ref, "kind"), namespace_of(obj)
    group = text(ref, "apiGroup") or text(ref, "apiVersion").partition("/")[0] or expected.group
    error = ""
    if kind != expected.name:
        error = f"{field}: {unsupported_kind(kind, expected.name)}"
    elif group != expected.group:
        error = f"{field}: the group of {kind} is {expected.group}; correct it"
    elif text(ref, "namespace") not in ("", namespace):
        error = f"{field}: another namespace is not supported; move the {kind} to {namespace}"
    return Link(kind, name, namespace, group, error)


def unsupported(obj: Json, references: Iterable[Link | None]) -> str:
    """Why a Cluster or MachinePool with these references is not supported. Empty if it is."""
    return next((link.unsupported for link in references if link and link.unsupported), "")


def cluster_name_of(control_plane: Json, cluster: Json | None) -> str:
    """The Cluster's name, even after the Cluster has been deleted."""
    owners = (
        text(owner, "name")
        for owner in owners_of(control_plane)
        if text(owner, "kind") == kinds.CLUSTER.name
    )
    label = cluster_label(control_plane)
    return name_of(cluster) or label or next(owners, "") or name_of(control_plane)


def replicas_managed_externally(machine_pool: Json, own: str = REPLICAS_MANAGER) -> bool:
    """Whether another controller sets the count. The bridge writes `own` when AKS does."""
    key = REPLICAS_MANAGED_BY_ANNOTATION
    annotated = annotations_of(machine_pool).get(key) is not None
    return annotated and annotation(machine_pool, key) not in ("false", own)


def is_externally_managed(obj: Json | None) -> bool:
    """Whether this is an infrastructure object whose resources another controller manages.

    An AzureManagedCluster never is, since it declares no resources.
    """
    annotated = annotations_of(obj).get(EXTERNALLY_MANAGED_ANNOTATION) is not None
    return annotated and text(obj, "kind") in (kinds.ASO_CLUSTER.name, kinds.AZURE_CLUSTER.name)


def machine_spec(obj: Json | None) -> object:
    """The spec of a MachinePool's template, or any other object's own spec."""
    is_pool = text(obj, "kind") == kinds.MACHINE_POOL.name
    return dig(obj, "spec", "template", "spec") if is_pool else dig(obj, "spec")


def endpoint_of(obj: Json | None) -> Json | None:
    """spec.controlPlaneEndpoint, if it has a host."""
    endpoint: Json | None = dig(obj, "spec", "controlPlaneEndpoint")
    return endpoint if endpoint and endpoint.get("host") else None


def endpoint_patch(endpoint: Json) -> Json:
    return {"spec": {"controlPlaneEndpoint": endpoint}}


def provider_ids_of(pool: Json | None) -> list[str] | None:
    ids: list[str] | None = dig(pool, "spec", "providerIDList")
    return ids


def provider_ids_patch(ids: list[str]) -> Json:
    return {"spec": {"providerIDList": ids}}

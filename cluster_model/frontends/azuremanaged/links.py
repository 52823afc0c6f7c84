"""Which object refers to which. Without core Cluster API there are no owners to go by."""

from dataclasses import dataclass

from cluster_model.api import kinds
from cluster_model.api.core import NO_CLUSTER_CLASS, unsupported_kind
from cluster_model.frontends.azuremanaged.plain import annotation, name_of, namespace_of, text
from cluster_model.names import CLUSTER_NAME_LABEL, REPLICAS_MANAGED_BY_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json


@dataclass(frozen=True)
class Link:
    kind: str
    name: str
    namespace: str
    group: str = ""
    unsupported: str = ""
    """Why it cannot be followed, with the field and the fix. Empty if it can."""


def control_plane_of(cluster: Json) -> Link | None:
    return _follow(cluster, "spec.controlPlaneRef", kinds.CONTROL_PLANE)


def managed_cluster_of(cluster: Json) -> Link | None:
    return _follow(cluster, "spec.infrastructureRef", kinds.MANAGED_CLUSTER)


def pool_of(machine_pool: Json) -> Link | None:
    return _follow(machine_pool, "spec.template.spec.infrastructureRef", kinds.POOL)


def unsupported(obj: Json) -> str:
    """Why this Cluster or MachinePool is not one that we can run. Empty if it is."""
    if dig(obj, "spec", "topology") is not None:
        return f"spec.topology: {NO_CLUSTER_CLASS}"
    links = (control_plane_of(obj), managed_cluster_of(obj), pool_of(obj))
    return next((link.unsupported for link in links if link and link.unsupported), "")


def cluster_name_of(control_plane: Json, cluster: Json | None) -> str:
    """The Cluster's name, even after the Cluster has gone."""
    owners = dig(control_plane, "metadata", "ownerReferences")
    owning = [
        text(owner, "name")
        for owner in (owners if isinstance(owners, list) else ())
        if text(owner, "kind") == kinds.CLUSTER.name
    ]
    label = text(control_plane, "metadata", "labels", CLUSTER_NAME_LABEL)
    return name_of(cluster) or label or next(iter(owning), "") or name_of(control_plane)


def identity_of(control_plane: Json) -> Link | None:
    ref = dig(control_plane, "spec", "identityRef")
    if not (name := text(ref, "name")):
        return None
    namespace = text(ref, "namespace") or namespace_of(control_plane)
    return Link(kinds.IDENTITY.name, name, namespace, kinds.IDENTITY.group)


def secret_of(identity: Json) -> Link | None:
    """None if the identity signs in without a Secret, even if it names one."""
    spec = identity.get("spec")
    kind, name = text(spec, "type"), text(spec, "clientSecret", "name")
    from_file = kind == "ServicePrincipalCertificate" and text(spec, "certPath")
    if "ServicePrincipal" not in kind or from_file or not name:
        return None
    return Link("Secret", name, text(spec, "clientSecret", "namespace") or namespace_of(identity))


def replicas_managed_externally(machine_pool: Json) -> bool:
    """The value aksflow is the bridge's own mark on a pool that AKS scales."""
    key = REPLICAS_MANAGED_BY_ANNOTATION
    marked = dig(machine_pool, "metadata", "annotations", key) is not None
    return marked and annotation(machine_pool, key) not in ("false", "aksflow")


def _follow(obj: Json, field: str, expected: kinds.ApiKind) -> Link | None:
    ref = dig(obj, *field.split("."))
    if not (name := text(ref, "name")):
        return None
    kind, namespace = text(ref, "kind"), namespace_of(obj)
    group = text(ref, "apiGroup") or text(ref, "apiVersion").partition("/")[0] or expected.group
    trouble = ""
    if kind != expected.name:
        trouble = f"{field}: {unsupported_kind(kind, expected.name)}"
    elif group != expected.group:
        trouble = f"{field}: the group of {kind} is {expected.group}; correct it"
    elif text(ref, "namespace") not in ("", namespace):
        trouble = f"{field}: another namespace is not supported; move the {kind} to {namespace}"
    return Link(kind, name, namespace, group, trouble)

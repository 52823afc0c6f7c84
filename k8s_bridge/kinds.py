"""The kinds that the bridge watches. Provider kinds come from the front ends, by role."""

from cluster_model.api import kinds as api
from cluster_model.contract import self_managed
from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends import metadata, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key
from cluster_model.frontends.selfmanaged import grouping
from cluster_model.wire import Json
from plumbing.kube import CONFIG_MAPS, NAMESPACES, SECRETS, Resource

CLUSTER = api.CLUSTER.name
MACHINE_POOL = api.MACHINE_POOL.name
IDENTITY = api.IDENTITY.name
CHANGE_POLICY = api.CHANGE_POLICY.name
APPROVAL = api.APPROVAL.name
OPERATION = api.CLUSTER_OPERATION.name
AZURE_CLUSTER = api.AZURE_CLUSTER.name
POOL_MACHINE = api.POOL_MACHINE.name
MACHINE = api.MACHINE.name
SECRET = "Secret"
CONFIG_MAP = "ConfigMap"
NAMESPACE = "Namespace"

INPUTS = frozenset({SECRET, CONFIG_MAP})
METADATA_ONLY = INPUTS | {NAMESPACE}


def resource(kind: api.ApiKind, version: str | None = None) -> Resource:
    """Where the API server serves the kind. The default is the storage version."""
    return Resource(
        kind.group, version or kind.versions[-1], kind.plural, kind.name, kind.namespaced
    )


OWN_RESOURCES = {name: resource(kind) for name, kind in api.OWN_KINDS.items()}
"""These are watched apart from the others, since an installation may lack their CRDs."""
SELF_MANAGED_RESOURCES = {name: resource(kind) for name, kind in api.SELF_MANAGED_KINDS.items()}
"""These are watched apart too, since their CRDs may be missing or may still be CAPZ's."""


def resources(core_version: str) -> dict[str, Resource]:
    """Every resource that the bridge needs, by kind."""
    listed = [
        resource(api.CLUSTER, core_version),
        resource(api.MACHINE_POOL, core_version),
        *(resource(kind) for frontend in registry.FRONTENDS for kind in frontend.kinds.values()),
        resource(api.IDENTITY),
        SECRETS,
        CONFIG_MAPS,
        NAMESPACES,
    ]
    return {each.kind: each for each in listed}


def optional_groups() -> list[list[Resource]]:
    """The resources of each front end but the default. An installation may lack them."""
    return [list(map(resource, frontend.kinds.values())) for frontend in registry.FRONTENDS[1:]]


def is_control_plane(kind: str) -> bool:
    return registry.role_of(kind) is Role.CONTROL_PLANE


def has_workflow(kind: str) -> bool:
    """Whether each object of the kind has a workflow and a ledger, as a control plane does."""
    return kind in self_managed.KINDS or is_control_plane(kind)


def workflow_finalizers(obj: Json) -> tuple[str, ...]:
    """The finalizers of an object's workflow. The bridge adds the first, and honours the rest."""
    if (kind := metadata.text(obj, "kind")) in self_managed.KINDS:
        return (grouping.FINALIZERS[kind],)
    return registry.frontend_of(obj).control_plane_finalizers


def has_workflow_finalizer(obj: Json) -> bool:
    return any(name in metadata.finalizers_of(obj) for name in workflow_finalizers(obj))


def cluster_key(control_plane: Json) -> ClusterKey:
    """The key of the object's workflow."""
    kind, namespace, name = metadata.key_of(control_plane)
    kind = kind if kind in self_managed.KINDS else ""
    return ClusterKey(namespace=namespace, name=name, uid=metadata.uid_of(control_plane), kind=kind)


def control_plane_keys(key: ClusterKey | Key) -> list[Key]:
    """The objects that could have this workflow. An AKS cluster's key has a UID, but no kind."""
    if key.kind in self_managed.KINDS:
        return [Key(key.kind, key.namespace, key.name)]
    return [Key(kind, key.namespace, key.name) for kind in registry.kind_names(Role.CONTROL_PLANE)]

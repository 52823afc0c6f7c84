"""The references to and from the AzureManaged kinds."""

from cluster_model.api import kinds
from cluster_model.frontends import capi
from cluster_model.frontends.capi import Link, Role
from cluster_model.frontends.metadata import namespace_of, text
from cluster_model.nested import dig
from cluster_model.wire import Json

KINDS = {
    Role.CONTROL_PLANE: kinds.CONTROL_PLANE,
    Role.INFRASTRUCTURE: kinds.MANAGED_CLUSTER,
    Role.POOL: kinds.POOL,
}


def managed_cluster_of(cluster: Json) -> Link | None:
    return capi.reference(cluster, Role.INFRASTRUCTURE, kinds.MANAGED_CLUSTER)


def pool_of(machine_pool: Json) -> Link | None:
    return capi.reference(machine_pool, Role.POOL, kinds.POOL)


def unsupported(cluster: Json) -> str:
    """Why this front end cannot run the Cluster, as when it uses another provider's kinds."""
    return capi.unsupported(cluster, (capi.reference(cluster, *each) for each in KINDS.items()))


def identity_of(control_plane: Json) -> Link | None:
    ref = dig(control_plane, "spec", "identityRef")
    if not (name := text(ref, "name")):
        return None
    namespace = text(ref, "namespace") or namespace_of(control_plane)
    return Link(kinds.IDENTITY.name, name, namespace, kinds.IDENTITY.group)

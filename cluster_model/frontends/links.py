"""The references between objects, for any front end.

Owner references are not enough, since only core Cluster API or the bridge adds them.
"""

from cluster_model.frontends import capi, registry
from cluster_model.frontends.capi import Link, Role
from cluster_model.frontends.identity import secret_of
from cluster_model.wire import Json

__all__ = [
    "Link",
    "control_plane_of",
    "identity_of",
    "managed_cluster_of",
    "pool_of",
    "secret_of",
    "unsupported",
]


def control_plane_of(cluster: Json) -> Link | None:
    return _reference(cluster, Role.CONTROL_PLANE)


def managed_cluster_of(cluster: Json) -> Link | None:
    return _reference(cluster, Role.INFRASTRUCTURE)


def pool_of(machine_pool: Json) -> Link | None:
    return _reference(machine_pool, Role.POOL)


def identity_of(control_plane: Json) -> Link | None:
    return registry.frontend_of(control_plane).identity_of(control_plane)


def unsupported(obj: Json) -> str:
    """Why no front end supports this Cluster or MachinePool. Empty if one does."""
    return capi.unsupported(obj, (_reference(obj, role) for role in Role))


def _reference(obj: Json, role: Role) -> Link | None:
    frontend = registry.for_kind(capi.referenced_kind(obj, role))
    return capi.reference(obj, role, frontend.kinds[role])

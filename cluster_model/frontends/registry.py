"""The front ends, looked up by kind."""

from cluster_model.contract.desired import Desired
from cluster_model.frontends import topology
from cluster_model.frontends.aso.frontend import AzureAsoManaged
from cluster_model.frontends.azuremanaged.frontend import AzureManaged
from cluster_model.frontends.capi import Role
from cluster_model.frontends.cluster_operations import with_operations
from cluster_model.frontends.metadata import Key, finalizers_of, text
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.outlines import ControlPlaneOutline, PoolOutline
from cluster_model.frontends.protocol import Frontend
from cluster_model.wire import Json

FRONTENDS: tuple[Frontend, ...] = (AzureManaged(), AzureAsoManaged())
"""The first is the default: messages suggest its kinds when an object names no supported one."""


def for_kind(kind: str) -> Frontend:
    """The front end that defines the kind, or else the default."""
    for frontend in FRONTENDS:
        for defined in frontend.kinds.values():
            if defined.name == kind:
                return frontend
    return FRONTENDS[0]


def frontend_of(obj: Json | None) -> Frontend:
    return for_kind(text(obj, "kind"))


def role_of(kind: str) -> Role | None:
    """The kind's role. None if no front end defines the kind."""
    for frontend in FRONTENDS:
        for role, defined in frontend.kinds.items():
            if defined.name == kind:
                return role
    return None


def kind_names(role: Role) -> list[str]:
    """Each front end's kind in this role."""
    return [frontend.kinds[role].name for frontend in FRONTENDS]


def assemble(objects: ClusterObjects, policy: OperatorPolicy) -> Desired:
    """The desired state, from the control plane's front end. Never raises."""
    desired = frontend_of(objects.control_plane).assemble(objects, policy)
    return with_operations(topology.adapted(desired, objects), objects.operations)


def inputs_of(objects: ClusterObjects, policy: OperatorPolicy) -> set[Key]:
    """The Secrets and ConfigMaps that `assemble` wants in `objects.inputs`. Not all need exist."""
    frontend = frontend_of(objects.control_plane)
    return frontend.shared_inputs(policy).union(*map(frontend.inputs_of, objects.provider_objects))


def outline_of(control_plane: Json) -> ControlPlaneOutline:
    return frontend_of(control_plane).outline_of(control_plane)


def pool_outline_of(pool: Json) -> PoolOutline:
    return frontend_of(pool).pool_outline_of(pool)


def has_control_plane_finalizer(control_plane: Json) -> bool:
    names = frontend_of(control_plane).control_plane_finalizers
    return any(name in names for name in finalizers_of(control_plane))


def has_pool_finalizer(pool: Json) -> bool:
    return frontend_of(pool).pool_finalizer in finalizers_of(pool)

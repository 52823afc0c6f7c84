"""The `Frontend` of the AzureManaged kinds."""

from cluster_model.api import power_schedule
from cluster_model.api.power_schedule import PowerSchedule
from cluster_model.contract.desired import Desired
from cluster_model.frontends import capi, control_planes, identity
from cluster_model.frontends.azuremanaged import entries, outlines
from cluster_model.frontends.azuremanaged.control_plane import KINDS, control_plane_of
from cluster_model.frontends.azuremanaged.pools import API, pools_of
from cluster_model.frontends.entries import exports, inputs
from cluster_model.frontends.entries.exports import Destination
from cluster_model.frontends.metadata import Key
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.outlines import ControlPlaneOutline, PoolOutline
from cluster_model.frontends.protocol import Frontend
from cluster_model.names import CONTROL_PLANE_FINALIZER, POOL_FINALIZER
from cluster_model.nested import dig
from cluster_model.wire import Json


class AzureManaged(Frontend):
    kinds = KINDS
    # Old versions of CAPZ put the second on control planes too.
    control_plane_finalizers = (CONTROL_PLANE_FINALIZER, POOL_FINALIZER)
    pool_finalizer = POOL_FINALIZER
    infrastructure_finalizer = ""
    protection_setting = "spec.deletionProtection"
    replicas_manager = API.replicas_manager
    power_setting = "spec.powerState"

    def assemble(self, objects: ClusterObjects, policy: OperatorPolicy) -> Desired:
        control_plane, site = control_plane_of(objects, policy)
        return control_planes.desired(objects, control_plane, pools_of(objects, site), API)

    def identity_of(self, control_plane: Json) -> capi.Link | None:
        return identity.identity_of(control_plane)

    def inputs_of(self, obj: Json) -> set[Key]:
        return inputs.named_in(obj)

    def shared_inputs(self, policy: OperatorPolicy) -> set[Key]:
        return set()

    def exports_of(self, objects: ClusterObjects) -> set[Destination]:
        issuer = entries.issuer_export(capi.cluster_name_of(objects.control_plane, objects.cluster))
        return {Destination.of(issuer), *exports.destinations(objects)}

    def outline_of(self, control_plane: Json) -> ControlPlaneOutline:
        return outlines.of_control_plane(control_plane)

    def pool_outline_of(self, pool: Json) -> PoolOutline:
        return outlines.of_pool(pool)

    def is_protected(self, control_plane: Json) -> bool:
        return bool(dig(control_plane, "spec", "deletionProtection"))

    def power_schedule_of(self, control_plane: Json) -> PowerSchedule | None:
        return power_schedule.parse(dig(control_plane, "spec", "powerSchedule"))

    def is_autoscaled(self, pool: Json) -> bool:
        return dig(pool, "spec", "scaling") is not None

    def endpoint_of(self, control_plane: Json) -> Json | None:
        return capi.endpoint_of(control_plane)

    def endpoint_patch(self, endpoint: Json) -> Json:
        return capi.endpoint_patch(endpoint)

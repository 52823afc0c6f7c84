"""The `Frontend` of the AzureASOManaged kinds."""

from cluster_model import names
from cluster_model.api.power_schedule import PowerSchedule
from cluster_model.contract.desired import Desired
from cluster_model.frontends import annotations, capi, control_planes, metadata, pools
from cluster_model.frontends.aso import control_plane, outlines, settings
from cluster_model.frontends.aso import pools as aso_pools
from cluster_model.frontends.entries import catalog, embedded, exports, inputs
from cluster_model.frontends.entries.accounts import Accounts
from cluster_model.frontends.entries.entry import first_of_kind
from cluster_model.frontends.entries.exports import Destination
from cluster_model.frontends.entries.resolution import Resolution
from cluster_model.frontends.metadata import Key, key_of
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.outlines import ControlPlaneOutline, PoolOutline
from cluster_model.frontends.protocol import Frontend
from cluster_model.nested import dig
from cluster_model.wire import Json


class AzureAsoManaged(Frontend):
    kinds = control_plane.KINDS
    control_plane_finalizers = (names.ASO_CONTROL_PLANE_FINALIZER,)
    # CAPZ puts core Cluster API's own name on both.
    pool_finalizer = infrastructure_finalizer = names.CLUSTER_FINALIZER
    protection_setting = f"the annotation {names.DELETION_PROTECTION_ANNOTATION}"
    replicas_manager = aso_pools.API.replicas_manager
    power_setting = f"the annotation {names.POWER_STATE_ANNOTATION}"

    def assemble(self, objects: ClusterObjects, policy: OperatorPolicy) -> Desired:
        resolution = _resolved(objects, policy)
        by_holder = {key_of(each.entry.holder): each for each in resolution.main}
        part = control_plane.part_of(objects, by_holder.get(key_of(objects.control_plane)))
        own_pools = pools.assemble(
            objects,
            aso_pools.API,
            lambda obj, owner: aso_pools.declared(obj, owner, by_holder.get(key_of(obj)), part),
        )
        need_a_main_entry = (objects.control_plane, *pools.in_order(objects))
        update = {
            "preview": any(each.api_version.endswith("preview") for each in resolution.main),
            "has_unread_entries": any(key_of(obj) not in by_holder for obj in need_a_main_entry),
        }
        part = embedded.with_entries(part.model_copy(update=update), resolution, objects, own_pools)
        own_pools = {
            uid: embedded.with_digest(aso_pools.with_networks(pool), part)
            for uid, pool in own_pools.items()
        }
        return control_planes.desired(objects, part, own_pools, aso_pools.API)

    def identity_of(self, control_plane: Json) -> capi.Link | None:
        return None

    def inputs_of(self, obj: Json) -> set[Key]:
        usual = Key(inputs.SECRET, metadata.namespace_of(obj), inputs.NAMESPACE_CREDENTIAL)
        return {usual, *inputs.named_in(obj)}

    def shared_inputs(self, policy: OperatorPolicy) -> set[Key]:
        return {inputs.global_settings(policy)}

    def exports_of(self, objects: ClusterObjects) -> set[Destination]:
        return exports.destinations(objects)

    def outline_of(self, control_plane: Json) -> ControlPlaneOutline:
        return outlines.of_control_plane(control_plane)

    def pool_outline_of(self, pool: Json) -> PoolOutline:
        return outlines.of_pool(pool)

    def is_protected(self, control_plane: Json) -> bool:
        return annotations.is_protected(control_plane)

    def power_schedule_of(self, control_plane: Json) -> PowerSchedule | None:
        return settings.power_schedule_of(control_plane)

    def is_autoscaled(self, pool: Json) -> bool:
        return aso_pools.declared_value(pool, "enableAutoScaling") is True

    def endpoint_of(self, control_plane: Json) -> Json | None:
        endpoint: Json | None = dig(control_plane, "status", "controlPlaneEndpoint")
        return endpoint if dig(endpoint, "host") else None

    def endpoint_patch(self, endpoint: Json) -> Json:
        return {"status": {"controlPlaneEndpoint": endpoint}}


def _resolved(objects: ClusterObjects, policy: OperatorPolicy) -> Resolution:
    pool_objects, infrastructure = pools.in_order(objects), control_plane.infrastructure_of(objects)
    firsts = [
        first_of_kind(objects.control_plane, catalog.CLUSTER),
        *(first_of_kind(obj, catalog.POOL) for obj in pool_objects),
    ]
    main = list(filter(None, firsts))
    others = embedded.listed_in([objects.control_plane, infrastructure, *pool_objects], main)
    resolution = Resolution(others, Accounts(objects.inputs, policy), objects.inputs, main)
    resolution.resolve(exports.of_control_plane(objects.control_plane)[0])
    return resolution

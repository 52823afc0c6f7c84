"""Turns a cluster's objects into its desired state. The last place that knows CAPZ's fields."""

from cluster_model.contract.desired import ClusterKey, Desired
from cluster_model.frontends.azuremanaged import identity, limits, links, plain
from cluster_model.frontends.azuremanaged.control_plane import control_plane_of
from cluster_model.frontends.azuremanaged.pools import missing_system_pool, pools_of
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy

__all__ = ["assemble", "identity", "links"]


def assemble(objects: ClusterObjects, policy: OperatorPolicy) -> Desired:
    """Never raises: whatever is wrong becomes a problem on the part that it concerns."""
    obj = objects.control_plane
    control_plane, site = control_plane_of(objects, policy)
    # Pools are found through the Cluster, so without one their absence says nothing.
    if objects.cluster and (problem := missing_system_pool(objects, control_plane.cluster_name)):
        problems = (*control_plane.problems, problem)
        control_plane = control_plane.model_copy(update={"problems": problems})
    desired = Desired(
        key=ClusterKey(
            namespace=plain.namespace_of(obj), name=plain.name_of(obj), uid=plain.uid_of(obj)
        ),
        control_plane=control_plane,
        pools=pools_of(objects, site),
    )
    return limits.fitted(desired)

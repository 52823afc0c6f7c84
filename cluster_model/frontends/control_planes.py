"""The fields of a control plane's part that every front end reads in the same way."""

from collections.abc import Iterator, Mapping

from cluster_model import names
from cluster_model.api import ApiKind
from cluster_model.contract.desired import Desired, Pool, PrimaryPart, Problem
from cluster_model.contract.requests import Request
from cluster_model.frontends import annotations, capi, metadata, parts, pools
from cluster_model.frontends.capi import Role
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.frontends.size_limit import enforce_size_limit
from cluster_model.wire import Json


def common_fields(objects: ClusterObjects) -> Json:
    """The fields of a `PrimaryPart` that come from metadata alone."""
    obj, cluster = objects.control_plane, objects.cluster
    interval = metadata.annotation(obj, names.DRIFT_CHECK_ANNOTATION)
    return {
        "sources": parts.sources(obj, cluster, objects.identity, objects.secret),
        "paused": metadata.is_paused(obj, cluster),
        "deleting": metadata.is_deleting(obj),
        "unverified": parts.is_unverified(objects, obj, cluster),
        "going": objects.namespace_deleting or metadata.is_deleting(cluster),
        "cluster_name": capi.cluster_name_of(obj, cluster),
        "drift_check_seconds": annotations.seconds(interval),
        **{request.spec_field: metadata.annotation(obj, request.annotation) for request in Request},
    }


def link_problems(objects: ClusterObjects, kinds: Mapping[Role, ApiKind]) -> Iterator[Problem]:
    """Yields what is missing or unsupported in the Cluster's references."""
    if (cluster := objects.cluster) is None:
        subject = f"{kinds[Role.CONTROL_PLANE].name} {metadata.name_of(objects.control_plane)}"
        yield Problem(
            reason="ClusterNotFound",
            message=f"No Cluster names {subject} in spec.controlPlaneRef. Create one that does.",
            awaited=True,
        )
        return
    name = metadata.name_of(cluster)
    links = {role: capi.reference(cluster, role, kind) for role, kind in kinds.items()}
    if why := capi.unsupported(cluster, links.values()):
        yield Problem(reason="Unsupported", message=f"Cluster {name}: {why}.")
    elif (link := links[Role.INFRASTRUCTURE]) and objects.managed_cluster is None:
        yield Problem(
            reason="ManagedClusterNotFound",
            message=f"{link.kind} {link.name}, named in spec.infrastructureRef of Cluster "
            f"{name}, does not exist. Create it.",
            awaited=True,
        )


def cluster_only(problems: list[Problem]) -> list[Problem]:
    """The problems, marked as concerning only the managed cluster's own body."""
    return [problem.model_copy(update={"cluster_only": True}) for problem in problems]


def desired(
    objects: ClusterObjects, part: PrimaryPart, own_pools: dict[str, Pool], api: pools.PoolApi
) -> Desired:
    """The whole desired state, after the checks that span its parts."""
    # Pools are found through the Cluster, so without one they may exist and not be listed.
    if problem := objects.cluster and pools.missing_system_pool(objects, api, part.cluster_name):
        part = part.model_copy(update={"problems": (*part.problems, problem)})
    key = parts.cluster_key(objects.control_plane)
    return enforce_size_limit(Desired(key=key, primary=part, pools=own_pools))

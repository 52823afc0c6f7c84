"""What differs for objects that core Cluster API generates from a ClusterClass."""

import re
from typing import TypeVar

from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Desired, Part
from cluster_model.frontends.metadata import annotation, labels_of, text, title, uid_of
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig, merged
from cluster_model.resources.limits import MAX_NODE_GROUP_NAME
from cluster_model.wire import Json, digest

OWNED_LABEL = "topology.cluster.x-k8s.io/owned"
POOL_NAME_LABEL = "topology.cluster.x-k8s.io/pool-name"
TEMPLATE_ANNOTATION = "cluster.x-k8s.io/cloned-from-name"
RECONCILED = "TopologyReconciled"
"""The condition in which core reports on a Cluster's topology."""

_LONGEST_POOL_NAME = 12
_DIGEST_LENGTH = 5

PartT = TypeVar("PartT", bound=Part)


def has_topology(cluster: Json | None) -> bool:
    return dig(cluster, "spec", "topology") is not None


def is_generated(obj: Json | None) -> bool:
    return OWNED_LABEL in labels_of(obj)


def declares_replicas(cluster: Json | None, machine_pool: Json) -> bool:
    """Whether core would undo any count that is written to the MachinePool."""
    name = text(labels_of(machine_pool), POOL_NAME_LABEL)
    pools = dig(cluster, "spec", "topology", "workers", "machinePools")
    return isinstance(pools, list) and any(
        dig(pool, "name") == name and dig(pool, "replicas") is not None for pool in pools
    )


def shortened(name: str, longest: int, separator: str = "-") -> str:
    """The name if it fits. Otherwise its start, and a digest that keeps it apart from others."""
    if len(name) <= longest:
        return name
    suffix = separator + digest(name, _DIGEST_LENGTH)
    return name[: longest - len(suffix)] + suffix


def pool_name(pool: Json) -> str:
    """The default name in Azure of a generated pool. Empty for any other.

    It comes from the pool's name in the topology. Unlike the template's name, that is unique in the
    cluster, and stays when the class gets another template.
    """
    if not is_generated(pool):
        return ""
    if existing := text(pool, "status", "resourceID").rpartition("/")[2]:
        return existing
    plain = re.sub(r"[^a-z0-9]", "", text(labels_of(pool), POOL_NAME_LABEL).lower())
    return shortened(f"p{plain}" if plain[:1].isdigit() else plain, _LONGEST_POOL_NAME, "")


def missing_system_pool(cluster_name: str, system_mode: str) -> str:
    return (
        f"Core Cluster API has generated no System pool for Cluster {cluster_name}. Correct any "
        f"error in the Cluster's {RECONCILED} condition, and have a pool in spec.topology whose "
        f"template has {system_mode}."
    )


def adapted(desired: Desired, objects: ClusterObjects) -> Desired:
    """The desired state with what differs, in any front end, if core has generated the objects."""
    if not is_generated(objects.control_plane):
        return desired
    sources = list(filter(None, (objects.control_plane, objects.managed_cluster)))
    pools = {uid_of(pool): [pool] for pool in objects.pools}
    resources = tuple(map(_with_short_node_group, desired.primary.resources))
    control_plane = desired.primary.model_copy(update={"resources": resources})
    return desired.model_copy(
        update={
            "primary": _advised(control_plane, sources),
            "pools": {uid: _advised(part, pools[uid]) for uid, part in desired.pools.items()},
        }
    )


def _with_short_node_group(resource: Resource) -> Resource:
    """Shortens the default node resource group, since a template cannot name one per cluster."""
    if not (name := text(resource.defaults, "properties", "nodeResourceGroup")):
        return resource
    short = {"properties": {"nodeResourceGroup": shortened(name, MAX_NODE_GROUP_NAME)}}
    return resource.model_copy(update={"defaults": merged(resource.defaults, short)})


def _advised(part: PartT, sources: list[Json]) -> PartT:
    """Adds to each object's last error where to fix it, since core reverts an edit."""
    problems = list(part.problems)
    for obj in filter(is_generated, sources):
        own = [i for i, each in enumerate(problems) if each.message.startswith(f"{title(obj)}:")]
        for last in own[-1:]:
            message = (
                f"{problems[last].message} Make the edit in {obj['kind']}Template "
                f"{annotation(obj, TEMPLATE_ANNOTATION)} or in the ClusterClass's patches."
            )
            problems[last] = problems[last].model_copy(update={"message": message})
    return part.model_copy(update={"problems": tuple(problems)})

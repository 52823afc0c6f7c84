"""An AKS pool's nodes. Its scale set, machines, backend pools and Nodes are views of these."""

from dataclasses import dataclass
from ipaddress import ip_network

from azure_sim.cloud import Cloud
from azure_sim.store import Resource
from azure_sim.wire import Json

_BASE_36 = "0123456789abcdefghijklmnopqrstuvwxyz"
# A change to one of these replaces the pool's nodes one by one.
_IMAGE_FIELDS = ("currentOrchestratorVersion", "osSKU", "vmSize", "enableFIPS")


@dataclass(frozen=True)
class Node:
    pool: Resource
    instance: int

    @property
    def name(self) -> str:
        return scale_set_name(self.pool) + suffix(self.instance)

    @property
    def vm_id(self) -> str:
        return f"{self.pool.hidden['scale_set']}/virtualMachines/{self.instance}"

    @property
    def nic_id(self) -> str:
        return f"{self.vm_id}/networkInterfaces/{scale_set_name(self.pool)}"

    @property
    def address(self) -> str:
        subnet = ip_network(self.pool.hidden["prefix"], strict=False)
        offset = self.pool.hidden["first_address"] + self.instance
        return str(subnet[4 + offset % max(1, subnet.num_addresses - 5)])

    @property
    def ready(self) -> bool:
        return bool(self.pool.hidden.get("nodes_ready", True))

    @property
    def is_system(self) -> bool:
        return bool(self.pool.props["mode"] == "System")

    @property
    def edits(self) -> Json:
        """The patches that clients have applied to the Node object."""
        edits: Json = self.pool.hidden.get("node_edits", {}).get(str(self.instance), {})
        return edits


def suffix(instance: int) -> str:
    """Returns what a scale set appends to its prefix for an instance's host name."""
    return "".join(_BASE_36[instance // 36**power % 36] for power in reversed(range(6)))


def pools_of(cloud: Cloud, cluster: Resource) -> list[Resource]:
    return cloud.resources.children(f"{cluster.id}/agentPools")


def cluster_of(cloud: Cloud, pool: Resource) -> Resource:
    return cloud.resources.rows[pool.parent_id.lower()]


def nodes_of(pool: Resource) -> list[Node]:
    return [Node(pool, instance) for instance in pool.hidden["instances"]]


def all_nodes(cloud: Cloud, cluster: Resource) -> list[Node]:
    return [node for pool in pools_of(cloud, cluster) for node in nodes_of(pool)]


def scale_set_name(pool: Resource) -> str:
    return str(pool.hidden["scale_set"].rsplit("/", 1)[1])


def stopped(resource: Resource) -> bool:
    return bool(resource.props["powerState"]["code"] == "Stopped")


def wanted_count(pool: Resource) -> int:
    return 0 if stopped(pool) else int(pool.props["count"])


def image_of(pool: Resource) -> Json:
    return {name: pool.props.get(name) for name in _IMAGE_FIELDS}


def has_scale_set(pool: Resource) -> bool:
    """Whether the pool has ever been provisioned."""
    return "image" in pool.hidden


def mark_outdated(pool: Resource) -> None:
    """Makes the nodes roll for a change that is not one of the image's fields."""
    if has_scale_set(pool):
        pool.hidden["image"] = pool.hidden["image"] | {"outdated": True}


def needs_roll(pool: Resource) -> bool:
    outdated = has_scale_set(pool) and pool.hidden["image"] != image_of(pool)
    return outdated or "next_node_image" in pool.hidden


def reimage(pool: Resource, node_image: str) -> None:
    """Makes the nodes roll to this image. The pool shows its old one until they have."""
    pool.hidden["next_node_image"] = node_image


def resize(pool: Resource, count: int) -> None:
    """Sets the node count. Instance IDs are never reused, so scaling down and up leaves gaps."""
    kept, first = pool.hidden["instances"][:count], pool.hidden["next_instance"]
    added = range(first, first + count - len(kept))
    pool.hidden |= {"instances": [*kept, *added], "next_instance": first + len(added)}


def converge(pool: Resource) -> None:
    """Updates the nodes to match the pool's properties."""
    if needs_roll(pool):
        pool.hidden.pop("node_edits", None)
    if node_image := pool.hidden.pop("next_node_image", None):
        pool.props["nodeImageVersion"] = node_image
    pool.hidden["image"] = image_of(pool)
    resize(pool, wanted_count(pool))


def autoscale(pool: Resource, count: int) -> None:
    pool.props["count"] = count
    if has_scale_set(pool):
        resize(pool, wanted_count(pool))

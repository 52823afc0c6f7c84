"""System and User pools."""

from cluster_model.contract.declared import Resource
from cluster_model.resources import live


def is_system(resource: Resource) -> bool:
    return bool(live.prop(resource.body, "mode") == "System")


def system_first(pool: Resource) -> tuple[bool, str]:
    """Returns the sort key for the order in which pools are planned."""
    return not is_system(pool), pool.ref.name

"""Builds what all parts of a desired state have: sources, problems, flags and resources."""

from typing import Any

from cluster_model.api import Violation
from cluster_model.api.arm import Bodies
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import ClusterKey, Problem, Source
from cluster_model.frontends.metadata import (
    generation_of,
    is_deleting,
    name_of,
    namespace_of,
    uid_of,
    version_of,
)
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

_MAX_VIOLATIONS = 10


def cluster_key(obj: Json, kind: str = "") -> ClusterKey:
    """The key of the object's workflow. Only a self-managed object has its `kind` in it."""
    return ClusterKey(namespace=namespace_of(obj), name=name_of(obj), uid=uid_of(obj), kind=kind)


def sources(*objects: Json | None) -> tuple[Source, ...]:
    return tuple(
        Source(uid=uid_of(obj), generation=generation_of(obj), resource_version=version_of(obj))
        for obj in objects
        if obj is not None
    )


def invalid(
    subject: str, violations: list[Violation], reason: str = "InvalidSpec"
) -> list[Problem]:
    """One problem for each of the first few violations."""
    return [
        Problem(reason=reason, message=f"{subject}: {violation}.")
        for violation in violations[:_MAX_VIOLATIONS]
    ]


def is_unverified(objects: ClusterObjects, obj: Json, owner: Json | None) -> bool:
    """Whether the deletion of the object, or of the owner it cascades from, may be an accident."""
    uids = (uid_of(one) for one in (obj, owner) if one is not None)
    return is_deleting(obj) and not objects.unverified.isdisjoint(uids)


def resource(ref: Ref, bodies: Bodies, **more: Any) -> Resource:
    return Resource(
        ref=ref,
        body=bodies.body,
        defaults=bodies.defaults,
        initial=bodies.initial,
        omitted=tuple(sorted(map(to_id, bodies.omitted))),
        **more,
    )


def default_node_group(cluster: Ref, location: str) -> str:
    return f"MC_{cluster.group}_{cluster.name}_{location}"


def drop_settings_of_disabled_addons(cluster: Bodies) -> None:
    """Removes the `config` of each disabled add-on from the body, since AKS does not keep it."""
    addons = cluster.body.get("properties", {}).get("addonProfiles")
    for addon in addons.values() if isinstance(addons, dict) else ():
        if isinstance(addon, dict) and addon.get("enabled") is False:
            addon.pop("config", None)

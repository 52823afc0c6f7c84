"""Builds the fields that all parts of a desired state have: sources, problems and flags."""

from cluster_model.api import Violation
from cluster_model.contract.desired import Problem, Source
from cluster_model.frontends.metadata import generation_of, is_deleting, uid_of, version_of
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json

_MAX_VIOLATIONS = 10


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

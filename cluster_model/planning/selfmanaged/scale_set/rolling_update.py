"""Decides how many instances a scale set gains, and which ones it loses.

The limits are those of a Deployment's rolling update, with an instance in place of a pod.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from cluster_model.contract.self_managed import Scaling
from cluster_model.wire import digest

_UNKNOWN_AGE = datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Member:
    """An instance, with what Kubernetes shows of it."""

    instance_id: str
    created_at: datetime = _UNKNOWN_AGE
    is_current: bool = True
    is_ready: bool = False
    has_failed: bool = False
    is_marked: bool = False
    is_leaving: bool = False
    """Its node is being drained, or it is being deleted."""


@dataclass(frozen=True)
class Choice:
    missing: int = 0
    """The instances to add, to reach `replicas`."""
    surge: int = 0
    """Those to add beyond that, for a rolling update."""
    surplus: tuple[Member, ...] = ()
    """To be removed, and not replaced."""
    replaced: tuple[Member, ...] = ()


def choose(members: Sequence[Member], scaling: Scaling) -> Choice:
    """Returns the next moves. An instance that has failed is not removed for that reason alone."""
    if scaling.is_external:
        return Choice()
    replicas = scaling.replicas
    staying = _in_order_of_removal((m for m in members if not m.is_leaving), scaling)
    kept = [member for member in staying if not member.is_marked]
    removed = [*(member for member in staying if member.is_marked), *_unwanted(kept, scaling)]

    current = sum(member.is_current for member in kept)
    surge = 0 if all(member.is_current for member in members) else scaling.max_surge
    # One that is leaving holds its quota and its address until it has gone.
    added = max(min(replicas - current, replicas + surge - len(members)), 0)
    missing = min(added, max(replicas - len(members), 0))
    surplus = max(len(staying) - replicas - min(surge, current), 0)
    return Choice(missing, added - missing, tuple(removed[:surplus]), tuple(removed[surplus:]))


def fewest_ready(scaling: Scaling) -> int:
    """Returns how many nodes have to stay Ready. With no surge, at least one may be unavailable."""
    unavailable = max(scaling.max_unavailable, 0 if scaling.max_surge else 1)
    return max(scaling.replicas - unavailable, 0)


def _unwanted(members: list[Member], scaling: Scaling) -> list[Member]:
    current = [member for member in members if member.is_current]
    outdated = [member for member in members if not member.is_current]
    excess = max(len(current) - scaling.replicas, 0)
    removed, current = current[:excess], current[excess:]

    # An outdated node that is not Ready waits its turn too: that may be only an API server outage.
    starting = [member for member in current if not member.is_ready]
    spare = len(outdated) + len(current) - len(starting) - fewest_ready(scaling)
    removed += outdated[: max(spare, 0)]

    # After `replicas` was lowered in the middle of an update.
    over = len(members) - len(removed) - scaling.replicas - scaling.max_surge
    return removed + starting[: max(over, 0)]


def _in_order_of_removal(members: Iterable[Member], scaling: Scaling) -> list[Member]:
    if scaling.delete_policy == "Random":
        # Every plan has to come to the same choice.
        by_policy = sorted(members, key=lambda m: digest([m.instance_id, str(m.created_at)]))
    else:
        by_policy = sorted(
            members,
            key=lambda m: (m.created_at, len(m.instance_id), m.instance_id),
            reverse=scaling.delete_policy == "Newest",
        )
    return sorted(by_policy, key=lambda member: (member.is_ready, not member.has_failed))

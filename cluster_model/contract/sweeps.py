"""What a workflow asks the sweep to check for it, so that it needs no timer of its own.

A workflow keeps its `Watch` in its memo. Each pass of the sweep makes the calls that are due, and
wakes the workflow only if a result differs from the one that the workflow last saw.
"""

from collections.abc import Iterable
from datetime import datetime

from pydantic_core import to_jsonable_python

from cluster_model.contract.calls import Access, AzureCall, Observation, SubnetAccess
from cluster_model.contract.desired import ClusterKey
from cluster_model.resources import live
from cluster_model.wire import Json, Wire, digest, unstored_if_empty

_DIGEST_LENGTH = 8
_SHORTEST_PASS = 30


class Check(Wire):
    """A call that changes nothing, and what it is expected to return."""

    key: str
    """The step that the workflow runs if the result differs."""
    activity: str
    call: Json
    """The activity's input, without `access`."""
    expected: tuple[str, ...]
    """The result's `digests`."""
    every: int = 1
    """The number of passes from one check to the next."""
    from_lists: bool = False
    """For an `Observe`: a list of the subscription's resources may answer it."""
    access: Json = unstored_if_empty({})
    """The fields in which the call's `access` differs from the watch's."""


class Watch(Wire):
    seconds: float
    """The drift check interval, which says which sweep it belongs to."""
    access: Access
    checks: tuple[Check, ...] = ()


class Passes(Wire):
    """A pass of a sweep, with any missed before it. Passes are numbered from the Unix epoch."""

    seconds: float
    first: int
    last: int

    @classmethod
    def at(cls, now: datetime, seconds: float, after: int | None = None) -> "Passes":
        """Returns the passes since the one numbered `after`. There is at least one."""
        number = int(now.timestamp() // seconds)
        first = number if after is None else after + 1
        return cls(seconds=seconds, first=first, last=max(first, number))

    def due(self, cluster: ClusterKey, checks: Iterable[Check]) -> list[Check]:
        """Returns the checks to make. A fleet's slower checks are spread evenly over the passes."""
        offset = int(digest(cluster.uid), 16)
        return [c for c in checks if (self.last + offset) % c.every <= self.last - self.first]


class SweepOutcome(Wire):
    """The outcome of a pass, in numbers of clusters."""

    clusters: int = 0
    read_one_by_one: int = 0
    woken: int = 0


def time_limit(seconds: float) -> float:
    """Returns how long a pass may take. Clusters that it has not reached by then are woken."""
    return max(seconds / 2, _SHORTEST_PASS)


def input_of(call: AzureCall) -> Json:
    return call.model_dump(mode="json", exclude={"access"}, exclude_defaults=True)


def access_of(call: AzureCall, usual: Access) -> Json:
    """Returns `Check.access`. A sweep's calls are always in the background."""
    differing = ((name, value) for name, value in call.access if value != getattr(usual, name))
    return {name: to_jsonable_python(value) for name, value in differing if name != "background"}


def digests(result: Wire) -> tuple[str, ...]:
    """Returns a digest of each part of a result. One that is not expected wakes the workflow."""
    parts: list[object]
    match result:
        case Observation(readings=readings, nodes=nodes):
            parts = [[one.ref.key, live.comparable(one.ref, one.body)] for one in readings]
            parts += [[pool, found.model_dump(mode="json")] for pool, found in nodes.items()]
        case SubnetAccess(state=state):
            parts = [state]  # The detail depends on whether a grant was tried.
        case _:
            parts = [result.model_dump(mode="json")]
    return tuple(digest(part, _DIGEST_LENGTH) for part in parts)

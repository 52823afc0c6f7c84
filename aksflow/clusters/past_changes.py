"""A cluster's past changes, from its control plane's status, for `aksflow history`."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from rich.text import Text

from aksflow import terminal
from aksflow.selfmanaged.cluster import SelfManagedCluster
from aksflow.terminal import line
from cluster_model.frontends.metadata import title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json
from k8s_bridge.cluster import history
from k8s_bridge.cluster.history import Outcome

_COLOURS = {Outcome.SUCCEEDED: "green", Outcome.FAILED: "red", Outcome.STALLED: "red"}


def of_cluster(objects: ClusterObjects, now: datetime) -> list[Json]:
    """The cluster's changes, oldest first. Self-managed machines and pools keep their own."""
    if not isinstance(objects, SelfManagedCluster):
        return of(objects.control_plane, now)
    found = (
        each | {"object": title(obj)} for obj in objects.provider_objects for each in of(obj, now)
    )
    return sorted(found, key=lambda change: change["startedAt"])


def of(control_plane: Json, now: datetime) -> list[Json]:
    """The changes as `-o json` prints them, oldest first."""
    return [
        {
            "startedAt": change.startedAt,
            "finishedAt": change.finishedAt,
            "seconds": max(0.0, ((change.finishedAt or now) - change.startedAt).total_seconds()),
            "outcome": change.outcome,
            "reason": change.reason or "",
            "steps": change.steps,
            "truncated": bool(change.truncated),
            "managers": change.managers or [],
            "approvers": change.approvers or [],
        }
        for change in history.stored(control_plane)
    ]


def table(changes: Sequence[Json]) -> list[Text]:
    header = ("STARTED", "DURATION", "OUTCOME", "MANAGER", "APPROVER", "STEPS")
    rows = [[line((name, "bold")) for name in header]]
    for change in changes:
        cells = [
            line(f"{change['startedAt'].astimezone(UTC):%FT%TZ}"),
            line(terminal.duration(change["seconds"])),
            line((change["outcome"], _COLOURS.get(change["outcome"], "yellow"))),
            line(",".join(change["managers"]) or "-"),
            line(",".join(change["approvers"]) or "-"),
        ]
        for step in _steps(change):
            rows.append([*cells, step])
            cells = [Text() for _ in cells]
    return terminal.table(rows)


def _steps(change: Json) -> Iterator[Text]:
    if change["truncated"]:
        yield line(("(earlier steps were not kept)", "dim"))
    yield from (line(" ".join(step.split())) for step in change["steps"])
    if change["reason"]:
        yield line((f"(stalled with {change['reason']})", "dim"))

"""Decides when `aksflow wait` is over, and waits for several clusters at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from aksflow import terminal, watching
from aksflow.clusters import state, summaries
from aksflow.clusters.if_held import IfHeld
from aksflow.inventory import cluster_name
from aksflow.management import Management
from cluster_model.api import kinds
from cluster_model.frontends.metadata import is_deleting, name_of, namespace_of
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.status import readiness
from cluster_model.wire import Json
from plumbing.errors import UserError

_MAX_LISTED = 20


class Verdict(Enum):
    PENDING = "is not Ready"
    DONE = "is done"
    FAILED = "cannot become Ready"
    HELD = "is held by a change policy"


def judge(objects: ClusterObjects, if_held: IfHeld) -> Verdict:
    found = state.readiness_of(objects)
    if found.reached or found.failed:
        return Verdict.DONE if found.reached else Verdict.FAILED
    if if_held is IfHeld.WAIT or not _is_only_held(objects):
        return Verdict.PENDING
    return Verdict.DONE if if_held is IfHeld.PASS else Verdict.HELD


def _is_only_held(objects: ClusterObjects) -> bool:
    hold = state.held(objects.control_plane)
    is_waiting = state.phase_of(objects) == "Waiting"
    return bool(hold and hold["complete"]) and is_waiting and not readiness.is_behind(objects)


@dataclass(frozen=True)
class _Entry:
    row: Json
    verdict: Verdict

    @property
    def status(self) -> str:
        return summaries.explanation(self.row) or "Ready"


async def for_all(
    cluster: Management, namespace: str | None, selector: str | None, limit: float, if_held: IfHeld
) -> list[Json]:
    """Returns the summaries, once every selected cluster is done at the same time."""
    progress, entries = watching.Progress(limit), dict[str, _Entry]()
    readings = watching.repeatedly(lambda: _read(cluster, namespace, selector, if_held))
    while True:
        reading, outage = await anext(readings), ""
        if isinstance(reading, str):
            outage = f" {reading}"
            progress.show(reading)
        else:
            entries = reading
            _check(entries, namespace, selector)
            if all(entry.verdict is Verdict.DONE for entry in entries.values()):
                return [entry.row for entry in entries.values()]
        if progress.is_over:
            raise _error(f"Timed out after {terminal.duration(limit)}.{outage}", entries)
        for title, entry in entries.items():
            progress.show(entry.status, title)


async def _read(
    cluster: Management, namespace: str | None, selector: str | None, if_held: IfHeld
) -> dict[str, _Entry]:
    """The selected clusters, but for terminating ones, so that a prune does not fail the wait."""
    inventory, found, unlisted = await cluster.inventory(namespace), {}, {}
    for objects in inventory.all_clusters():
        if not (is_deleting(objects.cluster) or is_deleting(objects.control_plane)):
            title = _title(namespace_of(objects.control_plane), cluster_name(objects))
            found[title] = _Entry(summaries.summary(objects), judge(objects, if_held))
    for obj in inventory.dangling_clusters():
        if not is_deleting(obj):
            title = _title(namespace_of(obj), name_of(obj))
            found[title] = _Entry(summaries.dangling(obj), Verdict.PENDING)
            unlisted[title] = inventory.why_unlisted(obj)
    if selector:
        selected = await cluster.list_objects(kinds.CLUSTER, namespace, selector)
        titles = {_title(namespace_of(obj), name_of(obj)) for obj in selected}
        found = {title: entry for title, entry in found.items() if title in titles}
    if error := next(filter(None, map(unlisted.get, found)), None):
        raise error
    return dict(sorted(found.items()))


def _title(namespace: str, name: str) -> str:
    return f"{namespace}/{name}"


def _check(entries: Mapping[str, _Entry], namespace: str | None, selector: str | None) -> None:
    if not entries:
        where = f" in namespace {namespace}" if namespace else ""
        which = f" with the labels {selector}" if selector else ""
        raise UserError(f"There is no cluster{which} to wait for{where}. See `aksflow list -A`.")
    for verdict in (Verdict.FAILED, Verdict.HELD):
        if ended := {title: each for title, each in entries.items() if each.verdict is verdict}:
            first = next(iter(ended))
            raise _error(f"Cluster {first} {verdict.value}.", {**ended, **entries})


def _error(headline: str, entries: Mapping[str, _Entry]) -> UserError:
    lines = [
        f"  {title}  {entry.status}"
        for title, entry in entries.items()
        if entry.verdict is not Verdict.DONE
    ]
    count = f"{len(lines)} of {terminal.count(len(entries), 'cluster')} not Ready:"
    if len(lines) > _MAX_LISTED:
        lines[_MAX_LISTED:] = [f"  and {len(lines) - _MAX_LISTED} more"]
    return UserError("\n".join([f"{headline} {count}", *lines]))

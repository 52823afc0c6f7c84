"""Waits for ClusterOperations to end, and prints each change of their state."""

import math
from collections.abc import Sequence

from aksflow import terminal, watching
from aksflow.management import Management
from aksflow.operations.creating import OPERATIONS
from cluster_model.contract.cluster_operations import Phase
from cluster_model.contract.conditions import READY
from cluster_model.frontends.metadata import name_of, namespace_of, text, uid_of
from cluster_model.status.readiness import find_condition
from cluster_model.wire import Json
from plumbing.errors import UserError


async def wait(management: Management, created: Sequence[Json], limit: float | None) -> list[Json]:
    """Returns the objects once all have succeeded. Raises once one has failed or been deleted."""
    progress, objects = watching.Progress(math.inf if limit is None else limit), list(created)
    readings = watching.after_pauses(lambda: _read_again(management, objects))
    while True:
        for obj in objects:
            progress.show(_state(obj), _title(obj))
        if failed := [obj for obj in objects if _phase(obj) == Phase.FAILED]:
            raise UserError("\n".join(map(_line, failed)))
        if not (left := [obj for obj in objects if _phase(obj) != Phase.SUCCEEDED]):
            return objects
        if limit is not None and progress.is_over:
            headline = f"After {terminal.duration(limit)}, these have not ended, and will go on:"
            raise UserError("\n".join([headline, *map(_line, left)]))
        if isinstance(reading := await anext(readings), str):
            progress.show(reading)
        else:
            objects = reading


async def _read_again(management: Management, objects: list[Json]) -> list[Json]:
    left = [obj for obj in objects if _phase(obj) != Phase.SUCCEEDED]
    namespaces = {namespace_of(obj) for obj in left}
    scope = namespaces.pop() if len(namespaces) == 1 else None
    listed, _ = await management.call(management.kube.list(OPERATIONS, scope))
    live = {uid_of(obj): obj for obj in listed}
    if gone := [_title(obj) for obj in left if uid_of(obj) not in live]:
        raise UserError(f"ClusterOperation {', '.join(gone)} was deleted.")
    return [live.get(uid_of(obj), obj) for obj in objects]


def _state(obj: Json) -> str:
    ready = find_condition(obj, READY)
    why = f" ({ready['reason']}): {ready.get('message', '')}" if ready else ""
    return f"{_phase(obj)}{why}"


def _line(obj: Json) -> str:
    return f"{_title(obj)}: {_state(obj)}"


def _phase(obj: Json) -> str:
    return text(obj, "status", "phase") or Phase.PENDING


def _title(obj: Json) -> str:
    return f"{namespace_of(obj)}/{name_of(obj)}"

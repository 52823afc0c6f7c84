"""Polls a cluster's objects, for `status --watch` and `wait`."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, datetime

from rich.console import Group

from aksflow import terminal, watching
from aksflow.clusters import summaries, views, waiting
from aksflow.clusters.if_held import IfHeld
from aksflow.management import Management, NotGeneratedError, UnknownClusterError
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json
from plumbing.errors import UserError


async def poll(cluster: Management, name: str) -> AsyncIterator[ClusterObjects | str]:
    """Yields the objects, or why they cannot be read now, until the cluster is deleted."""

    async def read() -> ClusterObjects | str:
        try:
            return await cluster.find(name)
        except NotGeneratedError as error:
            return str(error)

    readings = watching.repeatedly(read)
    yield await anext(readings)
    with suppress(UnknownClusterError):
        async for reading in readings:
            yield reading


async def poll_for(
    cluster: Management, name: str, seconds: float
) -> AsyncIterator[ClusterObjects | None]:
    """Yields the objects until the time has passed, or None once the cluster is deleted."""
    deadline = time.monotonic() + seconds
    with suppress(UnknownClusterError):
        async for objects in poll(cluster, name):
            if not isinstance(objects, str):
                yield objects
            if time.monotonic() > deadline:
                return
    yield None


def show(details: Json, output: str | None) -> None:
    if output:
        terminal.dump(details, output)
        return
    console = terminal.console()
    console.print(views.status_tree(details, datetime.now(UTC)))
    console.print(views.workflow_line(details), soft_wrap=True)


async def watch(cluster: Management, name: str, output: str | None) -> None:
    """Redraws the status on a terminal. Elsewhere, prints it again whenever it changes."""

    def draw(details: Json) -> Group:
        return Group(views.status_tree(details, datetime.now(UTC)), views.workflow_line(details))

    readings = (await _details(cluster, objects) async for objects in poll(cluster, name))
    await watching.display(readings, draw, show, output)
    terminal.console(stderr=True).print(f"Cluster {name} was deleted.")


async def _details(cluster: Management, objects: ClusterObjects | str) -> Json | str:
    if isinstance(objects, str):
        return objects
    return summaries.details(objects, await cluster.events(objects))


async def wait(
    cluster: Management, name: str, limit: float, if_held: IfHeld = IfHeld.WAIT
) -> ClusterObjects:
    """Returns the objects once the cluster has reached its spec. Progress goes to stderr."""
    progress = watching.Progress(limit)
    async for objects in poll(cluster, name):
        if isinstance(objects, str):
            status = objects
        else:
            verdict = waiting.judge(objects, if_held)
            status = summaries.explanation(summaries.summary(objects))
            if verdict is waiting.Verdict.DONE:
                return objects
            if verdict is not waiting.Verdict.PENDING:
                raise UserError(f"Cluster {name} {verdict.value}. {status}")
        if progress.is_over:
            raise UserError(
                f"Cluster {name} is not Ready after {terminal.duration(limit)}. {status}"
            )
        progress.show(status)
    raise UserError(f"Cluster {name} was deleted.")

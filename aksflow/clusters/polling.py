"""Polls a cluster's objects, for `status --watch` and `wait`."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from rich.console import Group
from rich.live import Live

from aksflow import terminal
from aksflow.clusters import state, summaries, views
from aksflow.management import Management, NoKubernetesError, UnknownClusterError
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json
from plumbing.errors import UserError
from plumbing.kube import KubeError

_FIRST_INTERVAL, _MAX_INTERVAL = 0.2, 2.0


async def poll(cluster: Management, name: str) -> AsyncIterator[ClusterObjects | str]:
    """Yields the objects, or why they cannot be read now, until the cluster is deleted."""
    yield await cluster.find(name)
    interval = _FIRST_INTERVAL
    while True:
        await asyncio.sleep(interval)
        interval = min(interval * 1.2, _MAX_INTERVAL)
        try:
            yield await cluster.find(name)
        except UnknownClusterError:
            return
        except (NoKubernetesError, KubeError) as error:
            yield str(error).partition("\n")[0]


def show(details: Json, output: str | None) -> None:
    if output:
        terminal.dump(details, output)
        return
    console = terminal.console()
    console.print(views.status_tree(details, datetime.now(UTC)))
    console.print(views.workflow_line(details), soft_wrap=True)


async def watch(cluster: Management, name: str, output: str | None) -> None:
    """Redraws the status on a terminal. Elsewhere, prints it again whenever it changes."""
    console, shown = terminal.console(), None
    screen = (
        Live(console=console, auto_refresh=False) if console.is_terminal and not output else None
    )
    try:
        async for objects in poll(cluster, name):
            details = await _details(cluster, objects)
            if isinstance(details, str):
                if details != shown:
                    terminal.warn(details)
            elif screen:
                tree = views.status_tree(details, datetime.now(UTC))
                screen.start()
                screen.update(Group(tree, views.workflow_line(details)), refresh=True)
            elif details != shown:
                if shown and output != "json":
                    print("---")
                show(details, output)
                sys.stdout.flush()
            shown = details
    finally:
        if screen:
            screen.stop()
    terminal.console(stderr=True).print(f"Cluster {name} was deleted.")


async def _details(cluster: Management, objects: ClusterObjects | str) -> Json | str:
    if isinstance(objects, str):
        return objects
    return summaries.details(objects, await cluster.events(objects))


async def wait(cluster: Management, name: str, limit: float) -> ClusterObjects:
    """Returns the objects once the cluster has reached its spec. Progress goes to stderr."""
    started, printed = time.monotonic(), ""
    async for objects in poll(cluster, name):
        elapsed = time.monotonic() - started
        if isinstance(objects, str):
            status = objects
        else:
            readiness = state.readiness_of(objects)
            status = f"{readiness.reason}: {readiness.message}"
            if readiness.reached:
                return objects
            if readiness.failed:
                raise UserError(f"Cluster {name} cannot become Ready. {status}")
        if elapsed >= limit:
            raise UserError(
                f"Cluster {name} is not Ready after {terminal.duration(limit)}. {status}"
            )
        if status != printed:
            printed = status
            progress = terminal.line((f"{terminal.duration(elapsed):>7}  ", "dim"), status)
            terminal.console(stderr=True).print(progress, soft_wrap=True)
    raise UserError(f"Cluster {name} was deleted.")

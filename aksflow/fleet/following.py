"""Looking again and again: `status --watch` and `wait`."""

import asyncio
import sys
import time
from collections.abc import AsyncIterator
from datetime import UTC, datetime

from rich.console import Group
from rich.live import Live

from aksflow import terminal
from aksflow.fleet import state, summaries, views
from aksflow.management import Management, NoKubernetesError, UnknownClusterError
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json
from plumbing.errors import UserError
from plumbing.kube import KubeError

_FIRST_PAUSE, _LONGEST_PAUSE = 0.2, 2.0


async def looks(cluster: Management, name: str) -> AsyncIterator[ClusterObjects | str]:
    """The objects, or why they cannot be read just now. It ends when the cluster has gone."""
    yield await cluster.find(name)
    pause = _FIRST_PAUSE
    while True:
        await asyncio.sleep(pause)
        pause = min(pause * 1.2, _LONGEST_PAUSE)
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
    """Redraws on a terminal. Anywhere else, it prints the status again when that has changed."""
    console, shown = terminal.console(), None
    screen = (
        Live(console=console, auto_refresh=False) if console.is_terminal and not output else None
    )
    try:
        async for objects in looks(cluster, name):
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
    terminal.console(stderr=True).print(f"Cluster {name} is gone.")


async def _details(cluster: Management, objects: ClusterObjects | str) -> Json | str:
    if isinstance(objects, str):
        return objects
    return summaries.details(objects, await cluster.events(objects))


async def wait(cluster: Management, name: str, limit: float) -> ClusterObjects:
    """Returns the objects once their specs are reached. Progress goes to stderr."""
    started, said = time.monotonic(), ""
    async for objects in looks(cluster, name):
        elapsed = time.monotonic() - started
        if isinstance(objects, str):
            news = objects
        else:
            now = state.standing(objects)
            news = f"{now.reason}: {now.message}"
            if now.reached:
                return objects
            if now.failed:
                raise UserError(f"Cluster {name} will not get there by itself. {news}")
        if elapsed >= limit:
            raise UserError(f"Cluster {name} is not Ready after {terminal.duration(limit)}. {news}")
        if news != said:
            progress = terminal.line((f"{terminal.duration(elapsed):>7}  ", "dim"), said := news)
            terminal.console(stderr=True).print(progress, soft_wrap=True)
    raise UserError(f"Cluster {name} was deleted.")

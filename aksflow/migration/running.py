"""Takes a migration's steps, one at a time, and reads everything again after each."""

import asyncio
import time
from collections.abc import Callable
from http import HTTPStatus

from aksflow import terminal
from aksflow.management import FIELD_MANAGER, Management
from aksflow.migration import installation, steps
from aksflow.migration.installation import Installation
from aksflow.migration.steps import Action, Step
from cluster_model.frontends.metadata import name_of, namespace_of
from plumbing.errors import UserError
from plumbing.kube import KubeError

_POLL_SECONDS = 1
_AGAIN = "It is safe to run this command again."


async def survey(cluster: Management) -> Installation:
    found = await installation.read(cluster)
    if obstacles := steps.obstacles(found):
        raise UserError("The migration cannot go on:" + "".join(f"\n  - {o}" for o in obstacles))
    return found


async def run(cluster: Management, limit: float, announce: Callable[[Step], None]) -> Installation:
    """Returns what is there at the end. `limit` is the seconds that one step may take."""
    started: dict[str, float] = {}
    while left := steps.remaining(found := await survey(cluster)):
        step = left[0]
        if step.summary not in started:
            started[step.summary] = time.monotonic()
            announce(step)
        elif time.monotonic() > started[step.summary] + limit:
            names = terminal.listed(list(map(str, step.actions)))
            raise UserError(f"{step.summary}: not done for {names}. {step.if_stuck} {_AGAIN}")
        else:
            await asyncio.sleep(_POLL_SECONDS)
        for action in step.actions:
            try:
                await _take(cluster, action)
            except KubeError as error:
                if error.status not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
                    raise UserError(
                        f"{step.summary}: {action}: {error.message}. {_AGAIN}"
                    ) from error
    return found


async def _take(cluster: Management, action: Action) -> None:
    """Patches or deletes the object, but only at the version whose policy was checked."""
    resource, obj = action.target
    path = resource.path(namespace_of(obj) if resource.namespaced else None, name_of(obj))
    if action.patch:
        version = {"resourceVersion": obj["metadata"]["resourceVersion"]}
        obj = await cluster.call(
            cluster.kube.request(
                "PATCH",
                path,
                body=action.patch | {"metadata": action.patch.get("metadata", {}) | version},
                query={"fieldManager": FIELD_MANAGER},
                content_type="application/merge-patch+json",
            )
        )
    if action.delete:
        options = {
            "propagationPolicy": "Orphan",
            "preconditions": {"resourceVersion": obj["metadata"]["resourceVersion"]},
        }
        await cluster.call(cluster.kube.request("DELETE", path, body=options))

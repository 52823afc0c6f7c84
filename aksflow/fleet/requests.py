"""Pause, resume, retry and abort. Each is an edit of the objects, so Kubernetes RBAC governs it."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime

from aksflow.fleet import following, state
from aksflow.management import Management, resource_of
from cluster_model import names
from cluster_model.api import KINDS
from cluster_model.contract import conditions
from cluster_model.frontends.metadata import is_paused, name_of, namespace_of, text, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig
from cluster_model.wire import Json
from plumbing.errors import UserError

_UNCONFIRMED = "The workflow has not confirmed it yet; `aksflow status {}` says why."
_ABORT_OUTCOMES = ("Aborted", "NothingToAbort")


async def pause(cluster: Management, name: str) -> list[str]:
    await _set_paused(cluster, await cluster.find(name))
    if await _until(cluster, name, lambda o: state.holds(o.control_plane, conditions.PAUSED)):
        return [f"Cluster {name} is paused. An operation that Azure has begun runs to its end."]
    return [f"Asked cluster {name} to pause.", _UNCONFIRMED.format(name)]


async def resume(cluster: Management, name: str) -> list[str]:
    objects = await cluster.find(name)
    held = [obj for obj in (objects.control_plane, objects.cluster) if obj and _is_held(obj)]
    for obj in held:
        spec = {"spec": {"paused": False}} if dig(obj, "spec", "paused") else {}
        await _patch(cluster, obj, spec | _annotating(names.PAUSED_ANNOTATION, None))
    said = [f"Cluster {name} is resumed." if held else f"Cluster {name} was not paused."]
    if not await _until(
        cluster, name, lambda o: not state.holds(o.control_plane, conditions.PAUSED)
    ):
        said.append(_UNCONFIRMED.format(name))
    return said + [
        f"{title(obj)} stays paused by its own annotation. To resume, run `{unpause_command(obj)}`."
        for obj in (*objects.machine_pools, *objects.pools)
        if is_paused(obj)
    ]


def unpause_command(obj: Json) -> str:
    """The command that resumes a MachinePool or an AzureManagedMachinePool."""
    # With the group, since other projects have a kind called MachinePool too.
    kind = KINDS[obj["kind"]]
    target = f"{kind.plural}.{kind.group} {name_of(obj)} -n {namespace_of(obj)}"
    return f"kubectl annotate {target} {names.PAUSED_ANNOTATION}-"


async def retry(cluster: Management, name: str) -> list[str]:
    """Returns once status is about the new try, so that a `wait` does not trip on the old stall."""
    objects = await cluster.find(name)
    edited = await _patch(
        cluster, objects.control_plane, _annotating(names.RETRY_ANNOTATION, _fresh())
    )
    before = text(edited, "status", "specDigest")
    if _is_held(edited) or _is_held(objects.cluster):
        return [f"Cluster {name} is paused. It will be rechecked after `aksflow resume {name}`."]
    if await _until(
        cluster, name, lambda o: text(o.control_plane, "status", "specDigest") != before
    ):
        return [f"Cluster {name} is being rechecked."]
    return [f"Asked for a recheck of cluster {name}.", _UNCONFIRMED.format(name)]


async def abort(cluster: Management, name: str) -> list[str]:
    """Pauses first. Otherwise the workflow would at once start the operation again."""
    objects, request = await cluster.find(name), _fresh()
    earlier = {name_of(event) for event in await cluster.events(objects)}
    await _set_paused(cluster, objects)
    await _patch(cluster, objects.control_plane, _annotating(names.ABORT_ANNOTATION, request))
    paused = f"Cluster {name} is paused. Mend or undo the edit, then run `aksflow resume {name}`."
    try:
        async with asyncio.timeout(cluster.patience):
            async for _ in following.looks(cluster, name):
                events = [e for e in await cluster.events(objects) if name_of(e) not in earlier]
                if failed := [e["message"] for e in events if e["reason"] == "AbortFailed"]:
                    raise UserError("\n".join([*failed, paused]))
                if told := [e["message"] for e in events if e["reason"] in _ABORT_OUTCOMES]:
                    return [*(f"{message}." for message in told), paused]
    except TimeoutError:
        pass
    return [f"Asked for an abort. {_UNCONFIRMED.format(name)}", paused]


BY_VERB = {"pause": pause, "resume": resume, "retry": retry, "abort": abort}


def _is_held(obj: Json | None) -> bool:
    return is_paused(obj) or dig(obj, "spec", "paused") is True


async def _set_paused(cluster: Management, objects: ClusterObjects) -> None:
    if objects.cluster:
        await _patch(cluster, objects.cluster, {"spec": {"paused": True}})
    else:
        await _patch(cluster, objects.control_plane, _annotating(names.PAUSED_ANNOTATION, "true"))


def _annotating(key: str, value: str | None) -> Json:
    return {"metadata": {"annotations": {key: value}}}


def _fresh() -> str:
    return datetime.now(UTC).isoformat()


async def _patch(cluster: Management, obj: Json, patch: Json) -> Json:
    # Not under the bridge's name: these fields are the user's.
    request = cluster.kube.request(
        "PATCH",
        resource_of(obj).path(namespace_of(obj), name_of(obj)),
        body=patch,
        query={"fieldManager": "aksflow-cli"},
        content_type="application/merge-patch+json",
    )
    return await cluster.ask(request)


async def _until(cluster: Management, name: str, shown: Callable[[ClusterObjects], bool]) -> bool:
    deadline = time.monotonic() + cluster.patience
    async for objects in following.looks(cluster, name):
        if not isinstance(objects, str) and shown(objects):
            return True
        if time.monotonic() > deadline:
            return False
    return True

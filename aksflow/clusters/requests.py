"""Pause, resume, retry and abort. Each edits the objects, so Kubernetes RBAC applies to it."""

import asyncio
import shlex
from collections.abc import Callable
from datetime import UTC, datetime
from http import HTTPStatus

from aksflow.clusters import polling
from aksflow.inventory import KNOWN_KINDS, pausable, pausable_parts
from aksflow.management import Management
from aksflow.selfmanaged.cluster import SelfManagedCluster
from cluster_model import names
from cluster_model.contract import conditions
from cluster_model.contract.requests import Request
from cluster_model.frontends.metadata import is_paused, name_of, namespace_of, text, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig
from cluster_model.status.readiness import is_true
from cluster_model.wire import Json
from plumbing.errors import UserError
from plumbing.kube import KubeError

_ABORT_OUTCOMES = ("Aborted", "NothingToAbort")


async def pause(cluster: Management, name: str) -> list[str]:
    await _set_paused(cluster, await cluster.find(name))
    if await _confirmed(cluster, name, lambda o: is_true(o.control_plane, conditions.PAUSED)):
        return [f"Cluster {name} is paused. Any operation already running in Azure will finish."]
    return [f"Requested a pause of cluster {name}.", _unconfirmed(cluster, name)]


async def resume(cluster: Management, name: str) -> list[str]:
    objects = await cluster.find(name)
    paused = list(filter(_pauses_cluster, reversed(pausable(objects))))
    for obj in paused:
        spec = {"spec": {"paused": False}} if dig(obj, "spec", "paused") else {}
        await cluster.patch(obj, spec | _annotation_patch(names.PAUSED_ANNOTATION, None))
    lines = [f"Cluster {name} is resumed." if paused else f"Cluster {name} was not paused."]
    if not await _confirmed(
        cluster, name, lambda o: not is_true(o.control_plane, conditions.PAUSED)
    ):
        lines.append(_unconfirmed(cluster, name))
    for obj in filter(is_paused, pausable_parts(objects)):
        command = unpause_command(obj, *cluster.target.flags())
        lines.append(f"{title(obj)} has its own pause annotation. To resume it, run `{command}`.")
    return lines


def unpause_command(obj: Json, *flags: str) -> str:
    """The command that resumes one pool or machine."""
    # Include the group, since other projects also have a kind called MachinePool.
    kind = KNOWN_KINDS[obj["kind"]]
    subject = f"{kind.plural}.{kind.group}", name_of(obj), "-n", namespace_of(obj)
    return shlex.join(["kubectl", "annotate", *subject, f"{names.PAUSED_ANNOTATION}-", *flags])


async def retry(cluster: Management, name: str) -> list[str]:
    """Requests a retry and waits for a new status, so that `wait` does not see the old stall."""
    objects = await cluster.find(name)
    request = _annotation_patch(Request.RETRY.annotation, _request_id())
    for part in objects.provider_objects[1:] if isinstance(objects, SelfManagedCluster) else ():
        try:  # Each machine and pool has a workflow of its own.
            await cluster.patch(part, request)
        except KubeError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
    edited = await cluster.patch(objects.control_plane, request)
    before = text(edited, "status", "specDigest")
    if any(map(_pauses_cluster, (edited, *pausable(objects)))):
        command = cluster.command("resume", name)
        return [f"Cluster {name} is paused. It will be retried after `{command}`."]
    if await _confirmed(
        cluster, name, lambda o: text(o.control_plane, "status", "specDigest") != before
    ):
        return [f"Retrying cluster {name}."]
    return [f"Requested a retry of cluster {name}.", _unconfirmed(cluster, name)]


async def abort(cluster: Management, name: str) -> list[str]:
    """Aborts the running operation. Pauses first, or the workflow would start it again."""
    objects, request = await cluster.find(name), _request_id()
    if isinstance(objects, SelfManagedCluster):
        raise UserError(
            f"Cluster {name} is self-managed, and only an operation of AKS can be aborted. "
            f"To start nothing new, run `{cluster.command('pause', name)}`."
        )
    earlier = {name_of(event) for event in await cluster.events(objects)}
    await _set_paused(cluster, objects)
    await cluster.patch(objects.control_plane, _annotation_patch(Request.ABORT.annotation, request))
    command = cluster.command("resume", name)
    paused = f"Cluster {name} is paused. Fix or revert the spec, then run `{command}`."
    try:
        async with asyncio.timeout(cluster.request_timeout):
            async for _ in polling.poll(cluster, name):
                events = [e for e in await cluster.events(objects) if name_of(e) not in earlier]
                if failed := [e["message"] for e in events if e["reason"] == "AbortFailed"]:
                    raise UserError("\n".join([*failed, paused]))
                if outcomes := [e["message"] for e in events if e["reason"] in _ABORT_OUTCOMES]:
                    return [*(f"{message}." for message in outcomes), paused]
    except TimeoutError:
        pass
    return [f"Requested an abort. {_unconfirmed(cluster, name)}", paused]


BY_VERB = {"pause": pause, "resume": resume, "retry": retry, "abort": abort}


def _pauses_cluster(obj: Json | None) -> bool:
    return is_paused(obj) or dig(obj, "spec", "paused") is True


async def _set_paused(cluster: Management, objects: ClusterObjects) -> None:
    if objects.cluster:
        await cluster.patch(objects.cluster, {"spec": {"paused": True}})
    else:
        await cluster.patch(
            objects.control_plane, _annotation_patch(names.PAUSED_ANNOTATION, "true")
        )


def _annotation_patch(key: str, value: str | None) -> Json:
    return {"metadata": {"annotations": {key: value}}}


def _unconfirmed(cluster: Management, name: str) -> str:
    status = cluster.command("status", name)
    return f"The workflow has not confirmed the request yet. Run `{status}` to see why."


def _request_id() -> str:
    return datetime.now(UTC).isoformat()


async def _confirmed(
    cluster: Management, name: str, check: Callable[[ClusterObjects], bool]
) -> bool:
    """Whether the check passes, or the cluster is deleted, within the request timeout."""
    async for objects in polling.poll_for(cluster, name, cluster.request_timeout):
        if objects is None or check(objects):
            return True
    return False

"""How a cluster stands, read from its objects alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cluster_model.api import kinds
from cluster_model.contract import conditions
from cluster_model.frontends import capi, links
from cluster_model.frontends.metadata import is_deleting, name_of, text, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig
from cluster_model.wire import Json
from plumbing.kube import FIELD_MANAGER

_SINCE = re.compile(r" \(since (\d{4}-[-\d]+T[:\d]+Z)\)$")
_PHASES_AT_REST = ("Ready", "Stopped", "Paused")
_NO_ANSWER = ("Queued", "WaitingForWork", "Temporal")
_STALLS_OF_THEIR_OWN = ("Unsupported", "DanglingReference")
"""Any other stall of a Cluster or a MachinePool mirrors that of a provider's object."""


@dataclass(frozen=True)
class Standing:
    reached: bool = False
    failed: bool = False
    reason: str = ""
    message: str = ""


def condition(obj: Json | None, kind: str) -> Json | None:
    """With the time that a message ends in as a field of its own."""
    for entry in dig(obj, "status", "conditions") or ():
        if entry.get("type") == kind:
            message = entry.get("message", "")
            dated = _SINCE.search(message)
            return {
                "type": kind,
                "status": entry["status"],
                "reason": entry.get("reason", ""),
                "message": _SINCE.sub("", message),
                "severity": entry.get("severity", ""),
                "since": dated[1] if dated else entry.get("lastTransitionTime"),
            }
    return None


def holds(obj: Json | None, kind: str) -> bool:
    return text(condition(obj, kind), "status") == "True"


def is_current(obj: Json) -> bool:
    return bool(dig(obj, "status", "observedGeneration") == dig(obj, "metadata", "generation"))


def standing(objects: ClusterObjects) -> Standing:
    """Neither Ready nor Stalled counts until every object has answered its latest edit."""
    control_plane = objects.control_plane
    providers = [control_plane, *objects.pools]
    core = [*filter(None, [objects.cluster]), *objects.machine_pools]
    phase = text(control_plane, "status", "phase")
    if is_deleting(control_plane) or is_deleting(objects.cluster or {}):
        return Standing(failed=True, reason="Deleting", message="The cluster is being deleted")
    if behind := next(filter(_is_unanswered, (*providers, *core)), None):
        said = condition(behind, conditions.RECONCILING) or {}
        if said.get("reason", "").startswith((*_NO_ANSWER, "Paused", "Finalizer")):
            return Standing(reason=said["reason"], message=said["message"])
        message = f"The status of {title(behind)} is not yet about its latest spec"
        return Standing(reason="StatusPending", message=message)
    providers.sort(key=_only_waits_for_another)
    for obj in (*providers, *core):
        stall = condition(obj, conditions.STALLED) or {}
        own = stall.get("reason") in (*_STALLS_OF_THEIR_OWN, "NotReferenced")
        if stall.get("status") == "True" and (own or (obj in providers and phase == "Stalled")):
            return Standing(failed=True, reason=stall["reason"], message=stall["message"])
    for obj in providers:
        if is_deleting(obj) or not holds(obj, conditions.READY):
            said = condition(obj, conditions.READY) or {}
            message = said.get("message") or f"{title(obj)} is not Ready"
            return Standing(reason=said.get("reason", "Pending"), message=message)
    pools = {name_of(pool) for pool in objects.pools}
    for obj in objects.machine_pools:
        if is_deleting(obj):
            return Standing(reason="Deleting", message=f"{title(obj)} is being deleted")
        if (link := links.pool_of(obj)) and link.name not in pools:
            message = (
                f"{title(obj)} names {kinds.POOL.name} {link.name}, which does not exist or "
                "belongs to another cluster"
            )
            return Standing(reason="DanglingReference", message=message)
    if phase == "Ready" and (ahead := next(_ahead_of_their_pools(objects), None)):
        message = f"The pool of {title(ahead)} does not have its count or version yet"
        return Standing(reason="StatusPending", message=message)
    if phase not in _PHASES_AT_REST:
        return Standing(reason=phase or "Pending", message=f"The cluster is {phase or 'Pending'}")
    return Standing(reached=True)


def _is_unanswered(obj: Json) -> bool:
    """An edit of one object can leave another unanswered, at an unchanged generation."""
    reason = text(condition(obj, conditions.RECONCILING), "reason")
    return not is_current(obj) or reason.startswith(_NO_ANSWER)


def _ahead_of_their_pools(objects: ClusterObjects) -> Iterator[Json]:
    """Core Cluster API marks a MachinePool's edit as seen before the workflow has heard of it."""
    if text(objects.control_plane, "spec", "driftPolicy") == "Report":
        return  # A difference may then last for good.
    pools = {name_of(pool): pool for pool in objects.pools}
    for obj in filter(_has_status_from_core, objects.machine_pools):
        if (link := links.pool_of(obj)) and (pool := pools.get(link.name)):
            wanted = _numbers(text(obj, "spec", "template", "spec", "version"))
            running = _numbers(text(pool, "status", "version"))
            count = dig(obj, "spec", "replicas") if _has_fixed_count(obj, pool) else None
            if running < wanted or count not in (None, dig(pool, "status", "replicas") or 0):
                yield obj


def _has_status_from_core(obj: Json) -> bool:
    entries = dig(obj, "metadata", "managedFields") or ()
    writers = {entry.get("manager") for entry in entries if entry.get("subresource") == "status"}
    return bool(writers - {FIELD_MANAGER})


def _has_fixed_count(machine_pool: Json, pool: Json) -> bool:
    return not (
        capi.replicas_managed_externally(machine_pool)
        or dig(pool, "spec", "scaling")
        or dig(pool, "spec", "armOverlay")
        or dig(pool, "spec", "asoManagedClustersAgentPoolPatches")
        or text(pool, "spec", "scaleSetPriority") == "Spot"
    )


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)[:3]]


def _only_waits_for_another(obj: Json) -> bool:
    """The other's message is then the one that says what is going on."""
    return text(condition(obj, conditions.READY), "reason").startswith("WaitingFor")

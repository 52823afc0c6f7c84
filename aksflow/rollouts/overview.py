"""What `aksflow rollout` shows of each policy, as `-o json` prints it."""

import difflib
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from aksflow.clusters import state, summaries
from aksflow.management import ForbiddenError, Management, unlisted_clusters
from cluster_model.api import kinds
from cluster_model.api.change_policy import Admission, Stage
from cluster_model.contract import conditions
from cluster_model.frontends import grouping, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import name_of, namespace_of, text
from cluster_model.rollout import records, whole_cluster
from cluster_model.rollout.fleet import Member
from cluster_model.rollout.policy import Policy
from cluster_model.status import readiness
from cluster_model.wire import Json
from plumbing import kube
from plumbing.errors import UserError

UP_TO_DATE = "UpToDate"
"""The state of a Ready cluster that has no part in the rollout."""

_UNANSWERED = "The bridge has not reported on the latest edit of this policy"
_CONTROL_PLANES = [frontend.kinds[Role.CONTROL_PLANE] for frontend in registry.FRONTENDS]


@dataclass(frozen=True)
class Clusters:
    """The clusters in one namespace, or in all, each with its control plane."""

    namespace: str | None
    each: Sequence[tuple[Member, Json]]
    left_out: str = ""
    """A warning, if some could not be listed."""


async def read_policies(cluster: Management, name: str | None) -> list[Json]:
    """Returns every policy, or the one with this name."""
    policies = sorted(await cluster.list_objects(kinds.CHANGE_POLICY, None), key=name_of)
    names = list(map(name_of, policies))
    if name is not None and name not in names:
        close = difflib.get_close_matches(name, names, n=1)
        hint = f"Did you mean {close[0]}?" if close else "Run `aksflow rollout` to list them."
        raise UserError(f"There is no ChangePolicy {name}. {hint}")
    return [policy for policy in policies if name in (None, name_of(policy))]


async def read_clusters(cluster: Management, namespace: str | None) -> Clusters:
    """Reads the clusters of a namespace. None means all, or the current one if that is denied."""
    if namespace is None:
        with suppress(ForbiddenError):
            listing = cluster.kube.list(kube.NAMESPACES, metadata_only=True)
            namespaces, _ = await cluster.call(listing)
            return await _clusters(cluster, None, {name_of(each): each for each in namespaces})
    namespace = namespace or cluster.namespace
    found = await cluster.call(cluster.kube.get(kube.NAMESPACES, None, namespace))
    return await _clusters(cluster, namespace, {namespace: found} if found else {})


async def _clusters(
    cluster: Management, namespace: str | None, namespaces: Mapping[str, Json]
) -> Clusters:
    inventory = await cluster.inventory(namespace, [kinds.CLUSTER, *_CONTROL_PLANES])
    found = []
    for obj in (obj for kind in _CONTROL_PLANES for obj in inventory.of_kind(kind)):
        owner, home = grouping.cluster_of(inventory, obj), namespaces.get(namespace_of(obj))
        found.append((Member.of(obj, owner, home, answered=True), obj))
    for each in inventory.self_managed():
        obj, *parts = each.provider_objects
        alone = Member.of(obj, each.cluster, namespaces.get(namespace_of(obj)), answered=True)
        found.append((whole_cluster.member(alone, obj, each.cluster, parts), obj))
    return Clusters(namespace, found, unlisted_clusters(inventory))


def of_policy(obj: Json, clusters: Clusters, flags: Sequence[str]) -> Json:
    """`flags` are those with which a command in a message reaches the same Kubernetes cluster."""
    policy, ready = Policy.of(obj), readiness.find_condition(obj, conditions.READY)
    rows: dict[str, list[Json]] = {stage.name: [] for stage in policy.spec.stages}
    for member, control_plane in clusters.each:
        if stage := policy.stage_of(member.labels):
            rows[stage.name].append(_cluster(policy, member, control_plane, flags))
    existing = {member.uid for member, _ in clusters.each}
    for record in policy.admissions.values():
        is_gone = record.uid not in existing and clusters.namespace in (None, record.namespace)
        if is_gone and not clusters.left_out and record.stage in rows:
            rows[record.stage].append(_deleted(policy, record))
    is_answered = readiness.is_current(obj) and ready
    return {
        "name": policy.name,
        "phase": text(obj, "status", "phase") or "Pending",
        "stage": text(obj, "status", "stage"),
        "message": ready.get("message", "") if is_answered else _UNANSWERED,
        "gate": policy.spec.gate,
        "settle": policy.spec.settle,
        "skipped": sorted(policy.skipped),
        "namespace": clusters.namespace or "",
        "workflowID": text(obj, "status", "workflowID"),
        "workflowURL": summaries.workflow_url(text(obj, "status", "workflowID")),
        "stages": [_stage(each, rows[each.name]) for each in policy.spec.stages],
    }


def _stage(stage: Stage, rows: list[Json]) -> Json:
    return {
        "name": stage.name,
        "maxConcurrent": stage.maxConcurrent,
        "soak": stage.soak,
        "approval": stage.approval,
        "windows": [window.model_dump(exclude_none=True) for window in stage.windows or ()],
        "clusters": sorted(rows, key=lambda row: (row["namespace"], row["name"])),
    }


def _cluster(policy: Policy, member: Member, control_plane: Json, flags: Sequence[str]) -> Json:
    record, hold = policy.admissions.get(member.uid), state.held(control_plane)
    ready = state.condition(control_plane, conditions.READY) or {}
    own = "" if ready.get("status") == "True" else ready.get("message", "")
    steps = member.gated_by(policy)
    if member.title in policy.skipped:
        undo = shlex.join(["aksflow", "rollout", policy.name, "--unskip", member.title, *flags])
        status, message = "Skipped", f"To include it again, run `{undo}`"
    elif member.is_suspended:
        status, message = member.phase, f"Left out while it is {member.phase.lower()}"
    elif record and record.state == "Failed":
        command = shlex.join(["aksflow", "status", member.cluster, "-n", member.namespace, *flags])
        status, message = "Failed", own or f"It is {member.phase}: see `{command}`"
    elif hold and any(step.held for step in steps):
        status, message = hold["reason"], hold["message"]
    elif record:
        status, message = record.state, own if record.state == "Running" else ""
    else:
        status, message = UP_TO_DATE if member.is_healthy else member.phase, own
    return _row(policy, record) | {
        "namespace": member.namespace,
        "name": member.cluster,
        "phase": member.phase,
        "state": status,
        "message": "" if status == UP_TO_DATE else message,
        "heldSince": hold and hold["since"],
        "steps": [
            {"class": step.stepClass, "summary": step.summary, "held": bool(step.held)}
            for step in steps
        ],
    }


def _deleted(policy: Policy, record: Admission) -> Json:
    return _row(policy, record) | {
        "namespace": record.namespace,
        "name": record.cluster,
        "phase": "Deleted",
        "state": record.state,
        "message": "It has been deleted",
    }


def _row(policy: Policy, record: Admission | None) -> Json:
    return dict.fromkeys(("namespace", "name", "phase", "state", "message", "heldSince")) | {
        "steps": [],
        "admittedAt": record and record.admittedAt,
        "approver": (record and record.approver) or "",
        "soaksUntil": record and records.end_of_soak(policy, record),
    }

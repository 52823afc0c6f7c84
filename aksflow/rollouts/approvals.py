"""Records a person's decision on a cluster's held steps, as an Approval."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from aksflow.clusters import polling, state
from aksflow.inventory import cluster_name
from aksflow.management import FIELD_MANAGER, ForbiddenError, Management
from aksflow.selfmanaged.cluster import SelfManagedCluster
from cluster_model.api import kinds
from cluster_model.api.status import Change
from cluster_model.contract.conditions import HELD
from cluster_model.contract.gates import HoldReason
from cluster_model.frontends.metadata import (
    finalizers_of,
    is_deleting,
    labels_of,
    name_of,
    namespace_of,
    text,
    uid_of,
    version_of,
)
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.names import MANAGED_BY_LABEL
from cluster_model.rollout import changes
from cluster_model.rollout.fleet import Decision, decision_key, decisions
from cluster_model.status import readiness
from cluster_model.wire import Json
from k8s_bridge.kinds import resource
from plumbing import kube
from plumbing.errors import UserError

MAX_KEPT = 10
"""How many of the Approvals that this command made for one cluster are not deleted."""

_APPROVALS = resource(kinds.APPROVAL)
_REVIEWS = kube.Resource(
    "authentication.k8s.io", "v1", "selfsubjectreviews", "SelfSubjectReview", namespaced=False
)
_LONGEST_WAIT = 15
_AGAIN = "Run the command again."
_ROLE = "the chart's ClusterRole for approvers, such as aksflow-approver"


@dataclass(frozen=True)
class Proposal:
    """A decision that has been checked, and that the user has yet to confirm."""

    objects: ClusterObjects
    approval: Json
    earlier: Decision | None
    """The decision on the same steps that counts now."""

    @property
    def name(self) -> str:
        return cluster_name(self.objects)

    @property
    def namespace(self) -> str:
        return namespace_of(self.objects.control_plane)

    @property
    def change(self) -> Change:
        return changes.stored(self.objects.control_plane)

    @property
    def approves(self) -> bool:
        return text(self.approval, "spec", "decision") == "Approved"

    @property
    def is_redundant(self) -> bool:
        """Whether the same decision has been recorded already.

        Not so in another namespace, since the bridge may not watch the earlier Approval's.
        """
        is_same = self.earlier is not None and self.earlier.approved == self.approves
        return is_same and namespace_of(self.approval) == self.namespace


async def propose(
    cluster: Management,
    name: str,
    *,
    approves: bool,
    elsewhere: str,
    digest: str | None = None,
    comment: str | None = None,
) -> Proposal:
    """Checks a decision, and changes nothing.

    The Approval goes in the namespace `elsewhere` if the cluster's own is being deleted.
    """
    objects = await _with_current_status(cluster, name)
    held = changes.stored(objects.control_plane).digest
    if held is None:
        raise UserError(_nothing_held(objects, name))
    if digest not in (None, held):
        raise UserError(
            f"The held steps of cluster {name} have the digest {held}, not {digest}, so nothing "
            "was recorded. Leave out --digest to see them."
        )
    review = await cluster.call(cluster.kube.create(_REVIEWS, None, {}))
    spec = {
        "clusterName": cluster_name(objects),
        "digest": held,
        "decision": "Approved" if approves else "Rejected",
        "approver": text(review, "status", "userInfo", "username"),
        **({"comment": comment} if comment else {}),
    }
    approval = _approval(objects, spec, await _terminating_namespace(cluster), elsewhere)
    await _create(cluster, approval, dry_run=True)
    return Proposal(objects, approval, _effective(await _related(cluster, approval), approval))


async def record(cluster: Management, proposal: Proposal) -> Json:
    """Creates the Approval, if the steps are still those that were shown, and returns it."""
    earlier = _effective(await _related(cluster, proposal.approval), proposal.approval)
    if earlier and earlier != proposal.earlier and earlier.approved != proposal.approves:
        raise UserError(f"{_decided(earlier)} meanwhile, so nothing was recorded. {_AGAIN}")
    if earlier and proposal.approves and not earlier.approved:
        await asyncio.sleep(1)  # Creation times have whole seconds, and a rejection wins a tie.
    current = (await cluster.find(proposal.name)).control_plane
    if changes.stored(current).digest != proposal.change.digest:
        raise UserError(f"The held steps have changed, so nothing was recorded. {_AGAIN}")
    created = await _create(cluster, proposal.approval)
    related = await _related(cluster, created)
    await _prune(cluster, related, created)
    if (last := _effective(related, created)) and last.approved != proposal.approves:
        raise UserError(f"{_decided(last)} at the same moment, and that counts. {_AGAIN}")
    return created


async def effect(cluster: Management, proposal: Proposal) -> str:
    """Waits a few seconds for the bridge to act on the decision, and says what it has done."""
    async for objects in _poll(cluster, proposal.name):
        if objects is None:
            return f"The objects of cluster {proposal.name} are gone."
        if seen := _effect_in(cluster, objects.control_plane, proposal):
            return seen
    hint = ""
    if (namespace := namespace_of(proposal.approval)) != proposal.namespace:
        hint = f" If it does not watch namespace {namespace}, use --approval-namespace."
    status = cluster.command("status", proposal.name)
    return f"The bridge has not acted on it yet. Follow it with `{status}`.{hint}"


def _effect_in(cluster: Management, control_plane: Json, proposal: Proposal) -> str:
    """What the status shows of the decision's effect. Empty if it shows nothing yet."""
    change, hold = changes.stored(control_plane), state.held(control_plane)
    decided = {step.id for step in proposal.change.steps or () if step.held}
    left = [step for step in change.steps or () if step.id in decided]
    if hold and change.changedAt != proposal.change.changedAt:
        raise UserError(f"The held steps have changed since, which voids the decision. {_AGAIN}")
    if not proposal.approves:
        if not all(step.held for step in left):
            stop = cluster.command(_stopping_verb(proposal.objects), proposal.name)
            raise UserError(f"The steps had just been admitted. To cancel them, run `{stop}`.")
        if any(step.deletes for step in left):
            return ""
        if hold is None:
            return "The steps are no longer pending."
    elif hold is None:
        wait = cluster.command("wait", proposal.name)
        return f"The steps have been admitted. Follow them with `{wait}`."
    before = readiness.find_condition(proposal.objects.control_plane, HELD).get("message")
    # The status gives only the first reason to wait, and that may not be the approval.
    waits_for_more = proposal.approves and hold["reason"] != HoldReason.APPROVAL
    if waits_for_more or hold["message"] != before:
        return f"The steps are still held. {hold['reason']}: {hold['message']}"
    return ""


def _stopping_verb(objects: ClusterObjects) -> str:
    return "pause" if isinstance(objects, SelfManagedCluster) else "abort"


def _decided(decision: Decision) -> str:
    return f"{decision.approver} {'approved' if decision.approved else 'rejected'} these steps"


def _poll(cluster: Management, name: str) -> AsyncIterator[ClusterObjects | None]:
    return polling.poll_for(cluster, name, min(cluster.request_timeout, _LONGEST_WAIT))


async def _with_current_status(cluster: Management, name: str) -> ClusterObjects:
    """Gives the workflow a few seconds to report, in case the edit has only just been applied."""
    async for objects in _poll(cluster, name):
        if objects is None:
            break
        change = changes.stored(objects.control_plane)
        is_gated = readiness.find_condition(objects.control_plane, HELD)
        is_planning = is_gated and not (change.complete or change.running)
        if not (readiness.is_behind(objects) or is_planning):
            return objects
    return await cluster.find(name)


def _nothing_held(objects: ClusterObjects, name: str) -> str:
    if readiness.is_behind(objects):
        why = "Its status is behind the latest edit, so try again shortly."
    elif not readiness.find_condition(objects.control_plane, HELD):
        why = "No change policy selects it."
    elif changes.stored(objects.control_plane).steps:
        why = f"Its gated steps have been admitted. `aksflow {_stopping_verb(objects)}` stops them."
    else:
        why = "No gated step is pending."
    return f"Cluster {name} has no held steps. {why}"


async def _terminating_namespace(cluster: Management) -> Json | None:
    """The cluster's Namespace, if it is being deleted and may be read."""
    with suppress(ForbiddenError):
        found = await cluster.call(cluster.kube.get(kube.NAMESPACES, None, cluster.namespace))
        return found if is_deleting(found) else None
    return None


def _approval(
    objects: ClusterObjects, spec: Json, terminating: Json | None, elsewhere: str
) -> Json:
    """The Approval to create. Its owner is the control plane, or the terminating Namespace.

    An owner must be in the same namespace as its dependent, or in none.
    """
    namespace, owner = namespace_of(objects.control_plane), terminating or objects.control_plane
    metadata: Json = {
        "generateName": f"{spec['clusterName'][:40].rstrip('.-')}-",
        "namespace": elsewhere if terminating else namespace,
        "labels": {MANAGED_BY_LABEL: FIELD_MANAGER},
    }
    # The garbage collector would delete the Approval at once.
    if "foregroundDeletion" not in finalizers_of(owner):
        reference = {"name": name_of(owner), "uid": uid_of(owner)}
        metadata["ownerReferences"] = [{k: owner[k] for k in ("apiVersion", "kind")} | reference]
    return {
        "apiVersion": _APPROVALS.api_version,
        "kind": _APPROVALS.kind,
        "metadata": metadata,
        "spec": spec | ({"clusterNamespace": namespace} if terminating else {}),
    }


async def _create(cluster: Management, approval: Json, *, dry_run: bool = False) -> Json:
    namespace = namespace_of(approval)
    query = {"fieldManager": FIELD_MANAGER, **({"dryRun": "All"} if dry_run else {})}
    request = cluster.kube.request("POST", _APPROVALS.path(namespace), body=approval, query=query)
    is_elsewhere = namespace != _cluster_namespace(approval)
    other = " Name another namespace with --approval-namespace." if is_elsewhere else ""
    try:
        return await cluster.call(request)
    except ForbiddenError as error:
        # A namespace that is being deleted loses its RoleBindings.
        is_terminating = is_elsewhere or "being terminated" in str(error)
        binding = "a ClusterRoleBinding" if is_terminating else "a binding"
        raise ForbiddenError(f"{error}\nDeciding needs {binding} to {_ROLE}.{other}") from error
    except kube.KubeError as error:
        raise UserError(f"Kubernetes refused the Approval: {error.message}.{other}") from error


def _cluster_namespace(approval: Json) -> str:
    return text(approval, "spec", "clusterNamespace") or namespace_of(approval)


def _title(approval: Json) -> str:
    return f"{_cluster_namespace(approval)}/{text(approval, 'spec', 'clusterName')}"


async def _related(cluster: Management, approval: Json) -> list[Json]:
    """The Approvals of the same cluster, of those that the caller may list."""
    own = namespace_of(approval)
    for scope in (own,) if own == _cluster_namespace(approval) else (None, own):
        with suppress(ForbiddenError):
            listed = await cluster.list_objects(kinds.APPROVAL, scope)
            return [each for each in listed if _title(each) == _title(approval)]
    return []


def _effective(related: Sequence[Json], approval: Json) -> Decision | None:
    key = decision_key(_title(approval), text(approval, "spec", "digest"))
    return decisions(related, [_cluster_namespace(approval)]).get(key)


async def _prune(cluster: Management, related: Sequence[Json], created: Json) -> None:
    """Deletes this command's oldest Approvals. A GitOps tool would create the others again."""
    ours = (each for each in related if labels_of(each).get(MANAGED_BY_LABEL) == FIELD_MANAGER)
    older = sorted(
        (each for each in ours if uid_of(each) != uid_of(created)),
        key=lambda each: (text(each, "metadata", "creationTimestamp"), version_of(each)),
        reverse=True,
    )
    with suppress(UserError, kube.KubeError):  # The decision has been recorded.
        for each in older[MAX_KEPT - 1 :]:
            namespace, name = namespace_of(each), name_of(each)
            await cluster.call(cluster.kube.delete(_APPROVALS, namespace, name, uid=uid_of(each)))

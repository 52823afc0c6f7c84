"""Edits the list of clusters that a policy skips."""

import shlex
from collections.abc import Sequence
from http import HTTPStatus

from aksflow.management import Management
from aksflow.rollouts import overview
from cluster_model.frontends.metadata import annotation
from cluster_model.names import SKIP_ANNOTATION
from cluster_model.rollout.policy import CLUSTER_TITLE, Policy, parse_skipped
from cluster_model.wire import Json
from plumbing.errors import UserError
from plumbing.kube import KubeError

_ATTEMPTS = 20


async def edit(
    cluster: Management, name: str, skip: Sequence[str], unskip: Sequence[str]
) -> list[str]:
    """Returns what to tell the user. `unskip` takes any entry, so a mistyped one can be removed."""
    (obj,) = await overview.read_policies(cluster, name)
    policy = Policy.of(obj)
    added = {await _resolve(cluster, policy, title) for title in skip}
    removed = {
        title if title in policy.skipped else await _resolve(cluster, policy, title)
        for title in unskip
    }
    if both := added & removed:
        raise UserError(f"Cluster {min(both)} is given to both --skip and --unskip. Choose one.")
    before = await _update(cluster, name, added, removed)
    title = f"ChangePolicy {name}"
    undo = shlex.join(["aksflow", "rollout", name, *cluster.target.flags(), "--unskip"])
    return [
        *(
            f"{title} {'already ' * (each in before)}skips {each}. Its gated steps stay held "
            f"until you run `{undo} {each}`."
            for each in sorted(added)
        ),
        *(
            f"{title} {'no longer skips' if each in before else 'did not skip'} {each}."
            for each in sorted(removed)
        ),
    ]


async def _resolve(cluster: Management, policy: Policy, title: str) -> str:
    """Returns the name that the policy knows the cluster by, which is its Cluster's."""
    if not CLUSTER_TITLE.fullmatch(title):
        raise UserError(f"{title!r} is not NAMESPACE/NAME. Write it like team-a/web.")
    if any(record.title == title for record in policy.admissions.values()):
        return title  # It may be gone, or belong to another installation.
    namespace, _, name = title.partition("/")
    members = [member for member, _ in (await overview.read_clusters(cluster, namespace)).each]
    known = {each.name: each for each in members} | {each.cluster: each for each in members}
    if (member := known.get(name)) is None or policy.stage_of(member.labels) is None:
        problem = "does not select cluster" if member else "has no cluster"
        raise UserError(
            f"ChangePolicy {policy.name} {problem} {title}. "
            f"`aksflow rollout {policy.name}` lists its clusters."
        )
    return member.title


async def _update(
    cluster: Management, name: str, added: set[str], removed: set[str]
) -> frozenset[str]:
    """Writes at a known resource version, so that no one else's entry is lost.

    Returns the entries from before.
    """
    for _ in range(_ATTEMPTS):
        (obj,) = await overview.read_policies(cluster, name)
        before = parse_skipped(annotation(obj, SKIP_ANNOTATION))
        after = (before | added) - removed
        metadata: Json = {
            "resourceVersion": obj["metadata"]["resourceVersion"],
            "annotations": {SKIP_ANNOTATION: ",".join(sorted(after)) or None},
        }
        try:
            if after != before:
                await cluster.patch(obj, {"metadata": metadata})
        except KubeError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
        else:
            return before
    raise UserError(f"ChangePolicy {name} keeps changing, so it was not edited. Try again.")

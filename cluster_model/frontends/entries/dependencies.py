"""The dependency graph of entries: its paths, and the dependencies that no field names."""

from collections import deque
from collections.abc import Mapping

from cluster_model.frontends.entries.catalog import CLUSTER, ROLE_ASSIGNMENT
from cluster_model.frontends.entries.entry import EntryKey
from cluster_model.frontends.entries.translation import IDENTITIES

Needs = Mapping[EntryKey, Mapping[EntryKey, str]]
"""For each entry: the entries that it needs, each with the field that names it."""


def path_between(needs: Needs, start: EntryKey, goal: EntryKey) -> list[EntryKey]:
    """The shortest chain of needs that leads to the goal, without its start. Empty if none does."""
    paths = deque([first] for first in needs.get(start, ()))
    seen = set(needs.get(start, ()))
    while paths:
        path = paths.popleft()
        if path[-1] == goal:
            return path
        unseen = [following for following in needs.get(path[-1], ()) if following not in seen]
        seen.update(unseen)
        paths.extend([*path, following] for following in unseen)
    return []


def roles_needed_by(needs: Needs, key: EntryKey) -> list[EntryKey]:
    """For a cluster: the role assignments of its own identity that can be made before it.

    No field of the cluster names them, but AKS refuses a kubelet identity, a subnet or a DNS zone
    that this identity has no role on.
    """
    if key.kind != CLUSTER.name:
        return []
    identities = {other for other, field in needs[key].items() if field == IDENTITIES}
    return [
        role
        for role, needed in needs.items()
        if role.kind == ROLE_ASSIGNMENT.name and not path_between(needs, role, key)
        if any(needed.get(each) == "spec.principalIdFromConfig" for each in identities)
    ]

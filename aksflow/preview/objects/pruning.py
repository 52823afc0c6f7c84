"""Decides which live objects `plan --prune` counts as deleted."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from aksflow.inventory import Inventory, Key, cluster_name, key_of, members
from aksflow.preview.objects import owners
from aksflow.preview.outcome import Finding
from aksflow.terminal import listed
from cluster_model.api import kinds
from cluster_model.frontends.metadata import is_deleting, namespace_of, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.frontends.topology import has_topology, is_generated
from cluster_model.wire import Json


@dataclass
class Selection:
    clusters: list[ClusterObjects] = field(default_factory=list)
    """The clusters that the files touch, and those that lose an object."""
    kept: set[Key] = field(default_factory=set)
    """Their members that stay, though the files lack them."""
    others: list[Key] = field(default_factory=list)
    """The ChangePolicies and Namespaces that are pruned."""
    findings: list[tuple[Key | None, Finding]] = field(default_factory=list)


def owners_of(inventory: Inventory, declared: Set[Key]) -> set[str]:
    """The Kustomizations, Applications and releases that have applied the files before."""
    return {owners.owner_of(inventory.get(key)) for key in declared} - {""}


def select(
    inventory: Inventory,
    touched: Sequence[ClusterObjects],
    declared: Set[Key],
    namespaces: Set[str],
    *,
    everything: bool,
) -> Selection:
    """What a prune deletes and keeps.

    `touched` has the clusters with an object in the files, before and after they are applied.
    With `everything`, all clusters in `namespaces` are candidates, whoever applied them.
    """
    ours, selection, unknown = owners_of(inventory, declared), Selection(), []

    def is_pruned(obj: Json, *, whatever_its_owner: bool = False) -> bool:
        is_ours = whatever_its_owner or owners.owner_of(obj) in ours
        return is_ours and key_of(obj) not in declared and not owners.is_kept(obj)

    touched_keys = {key_of(objects.control_plane) for objects in touched}
    rest = (c for c in inventory.all_clusters() if key_of(c.control_plane) not in touched_keys)
    for objects in (*touched, *rest):
        cluster_key, keys = key_of(objects.control_plane), set(map(key_of, members(objects)))
        is_touched = cluster_key in touched_keys
        is_in_namespaces = namespace_of(objects.control_plane) in namespaces
        # With no mark to go by, the files are taken to be all that there is of this cluster.
        is_unmarked = bool(keys & declared) and not owners_of(inventory, keys & declared)
        # No file declares what core generates from a ClusterClass. It goes only with its Cluster.
        generated = [o for o in members(objects) if is_generated(o) and not has_topology(o)]
        selection.kept |= set(map(key_of, generated))
        lacking = [o for o in members(objects) if key_of(o) not in declared and not is_deleting(o)]
        lacking = [o for o in lacking if o not in generated]
        presumed = is_unmarked or (everything and is_in_namespaces)
        staying = [obj for obj in lacking if not is_pruned(obj, whatever_its_owner=presumed)]
        if is_touched or len(staying) < len(lacking):
            selection.clusters.append(objects)
            selection.kept |= set(map(key_of, staying))
            selection.findings += [(cluster_key, _not_pruned(staying))] if staying else []
        elif (
            is_in_namespaces
            and staying
            and not presumed
            and not (ours and owners.owner_of(staying[0]))
        ):
            unknown.append(f"{cluster_key[1]}/{cluster_name(objects)}")
    if unknown:
        message = (
            f"These clusters are not in the files, and are planned as kept: {listed(unknown)}. No "
            "mark of Flux, Argo CD or Helm ties them to the files. If they would be pruned, add "
            "--all."
        )
        selection.findings.append((None, Finding("ClustersNotInFiles", message)))
    others = (obj for obj in inventory if obj["kind"] in (kinds.CHANGE_POLICY.name, "Namespace"))
    selection.others = [key_of(obj) for obj in others if is_pruned(obj)]
    return selection


def _not_pruned(objects: Sequence[Json]) -> Finding:
    def why(obj: Json) -> str:
        if owners.is_kept(obj):
            return "pruning is turned off"
        return f"applied by {owners.owner_of(obj) or 'another tool'}"

    names = listed([f"{title(obj)} ({why(obj)})" for obj in objects])
    return Finding("NotPruned", f"Not in the files, but planned as kept: {names}.")

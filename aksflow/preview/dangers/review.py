"""Checks the edits of a plan against the table of table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from aksflow.inventory import Key, key_of
from aksflow.manifests import entry_inputs
from aksflow.preview.dangers import table
from aksflow.preview.dangers.policies import PlacedCluster
from aksflow.preview.gating import Placement, policies_in
from aksflow.preview.objects.applied import Applied
from aksflow.preview.outcome import Finding
from aksflow.selfmanaged.cluster import SelfManagedCluster
from aksflow.validation import assembly
from cluster_model.api import kinds
from cluster_model.arm import diff
from cluster_model.contract import calls
from cluster_model.contract.desired import Embedded, PrimaryPart
from cluster_model.engine.steps import Step
from cluster_model.frontends.metadata import is_deleting, namespace_of, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json


def of_objects(applied: Applied, *, destroy: bool) -> Iterator[tuple[Key, Finding]]:
    """The warnings for the edited objects, each with the key of the object that it is about."""
    for before in applied.before:
        key = key_of(before)
        after = applied.inventory.get(key)
        # With --destroy, deleting the cluster is what was asked for.
        if after and after is not before and (not destroy or key[0] == kinds.CHANGE_POLICY.name):
            for finding in table.check(table.obj(key[0]), title(before), before, after):
                yield key, finding
    if not destroy:
        for key, new in applied.files.items():
            if key[0] == kinds.CLUSTER_OPERATION.name and applied.before.get(key) is None:
                yield from ((key, f) for f in table.check(table.obj(key[0]), title(new), {}, new))
        yield from _of_entries(applied)
        yield from _of_placements(applied)


def of_write(
    step: Step, call: calls.Submit, current: Json | None, real: Json | None
) -> list[Finding]:
    """The warnings for one write.

    `current` is the resource just before the write, and `real` the one that Azure has now.
    """
    if real is None:
        return []
    after = call.body or {}  # A rotation creates the pool again.
    if current is not None:
        after = diff.expand(current)
        for change in step.changes:
            after = diff.put(after, change.path, change.want)
    name = str(call.ref)
    subject = table.resource(call.ref.kind)
    return table.check(subject, name[0].upper() + name[1:], real, diff.collapse(after))


def _of_entries(applied: Applied) -> Iterator[tuple[Key, Finding]]:
    """The warnings for entries. They are matched by resource, so one may be renamed or moved."""
    for objects in applied.clusters():
        key = key_of(objects.control_plane)
        if not (live := applied.before.get(key)) or is_deleting(objects.control_plane):
            continue
        old = applied.before.around(live)
        if not any(chain(entry_inputs.entries(old), entry_inputs.entries(objects))):
            continue
        # The files' Secrets are not read from Kubernetes, and the subscription is in those.
        old = replace(old, inputs={**objects.inputs, **old.inputs})
        before, after = (assembly.desired_offline(each).primary for each in (old, objects))
        # While an entry is invalid, nothing is deleted.
        kept = _entries(before) if after.has_unread_entries or after.cluster is None else {}
        name = f"Cluster {key[1]}/{after.cluster_name}"
        for finding in table.check(table.ENTRIES, name, _entries(before), kept | _entries(after)):
            yield key, finding


def _entries(part: PrimaryPart) -> dict[str, Embedded]:
    return {each.resource.ref.key: each for each in part.embedded if each.resource}


def _of_placements(applied: Applied) -> Iterator[tuple[Key, Finding]]:
    """The warnings for each cluster's place in the policies, even if it is not in the files."""
    old_policies, new_policies = policies_in(applied.before), policies_in(applied.inventory)
    if not new_policies:
        return
    earlier = {key_of(each.control_plane): each for each in applied.before.all_clusters()}
    for objects in applied.inventory.all_clusters():
        key, namespace = key_of(objects.control_plane), namespace_of(objects.control_plane)
        placement = Placement.of(objects, applied.inventory, new_policies)
        after = PlacedCluster(placement, _declared(objects))
        before = PlacedCluster(replace(placement, policies=()), {})
        if old := earlier.get(key):
            is_known = applied.before.get(("Namespace", "", namespace))
            namespaces = applied.before if is_known else applied.inventory
            before = PlacedCluster(Placement.of(old, namespaces, old_policies), _declared(old))
        for finding in table.check(table.PLACEMENT, f"Cluster {placement.title}", before, after):
            yield key, finding


def _declared(objects: ClusterObjects) -> Json:
    if isinstance(objects, SelfManagedCluster):
        return {}
    cluster = assembly.desired_offline(objects).primary.cluster
    return cluster.body if cluster else {}

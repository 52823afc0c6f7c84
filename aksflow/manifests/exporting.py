"""Selects and cleans objects so that creating them in another management cluster is safe.

An owner reference names a UID that a restored object no longer has. The garbage collector deletes
an object whose owner is missing, so such references must not be restored.
"""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from aksflow.inventory import Inventory, Key, cluster_name, is_ours, key_of, members
from aksflow.manifests import entry_inputs, writing
from aksflow.manifests.reader import Manifests
from aksflow.selfmanaged.kinds import is_self_managed
from cluster_model import names
from cluster_model.api import KINDS, kinds
from cluster_model.api.shape import shape_of, without_nulls
from cluster_model.api.validation import kind_of
from cluster_model.contract.conditions import HELD
from cluster_model.frontends import links, registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.entries import inputs
from cluster_model.frontends.metadata import is_deleting, name_of, namespace_of
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.frontends.topology import has_topology
from cluster_model.nested import dig
from cluster_model.status.readiness import find_condition
from cluster_model.wire import Json
from plumbing.errors import UserError

# The control plane comes last, so that its workflow starts with all of the cluster's objects.
# Policies come first, so that no step that they held runs for lack of them.
_ORDER = (
    kinds.CHANGE_POLICY.name,
    kinds.IDENTITY.name,
    kinds.CLUSTER.name,
    *registry.kind_names(Role.INFRASTRUCTURE),
    kinds.MACHINE_POOL.name,
    *registry.kind_names(Role.POOL),
    *registry.kind_names(Role.CONTROL_PLANE),
)
# These describe one object in one management cluster, and are wrong on a copy.
_DROPPED_ANNOTATIONS = (
    "aksflow.io/verified-uid",
    names.LAST_APPLIED_ANNOTATION,
    "clusterctl.cluster.x-k8s.io/block-move",
    "clusterctl.cluster.x-k8s.io/delete-for-move",
)
_SELF_MANAGED = (
    "it is self-managed, and cannot be restored without its Machines and kubeadm's Secrets. Use "
    "`clusterctl move --to-directory` and `--from-directory`, as docs/how-to/backup.md describes"
)


@dataclass(frozen=True)
class Export:
    objects: list[Json]
    """In the order in which to create them."""
    secrets: list[str]
    """The Secrets that the identities and the entries need, as namespace/name."""
    warnings: list[str]
    config_maps: Sequence[str] = ()
    """Likewise. Those that aksflow writes again by itself are not among them."""

    @property
    def left_out(self) -> dict[str, Sequence[str]]:
        """What has to be restored from another backup, by the plural of its kind."""
        needed = {"Secrets": self.secrets, "ConfigMaps": self.config_maps}
        return {plural: names for plural, names in needed.items() if names}

    def to_yaml(self) -> str:
        """The objects, under a comment that names what is left out."""
        comment: list[str] = []
        for plural, needed in self.left_out.items():
            comment += [f"{plural} are not exported. Restore these first:", *needed]
        header = "".join(f"# {' '.join(line.split())}\n" for line in comment)
        return header + writing.to_yaml(*self.objects)


def from_files(manifests: Manifests) -> tuple[Inventory, list[str]]:
    """The objects of aksflow's kinds in a backup, and a warning if it has other kinds."""
    errors, inventory = list(manifests.errors), Inventory()
    for document in manifests.documents:
        if not _is_exported(document.object):
            continue
        if not name_of(document.object):
            errors.append(document.error("metadata.name", "is required"))
            continue
        # The reader drops the ledger and the deletion timestamp, which an export needs.
        metadata = document.node.value["metadata"] | {"namespace": namespace_of(document.object)}
        obj = document.object | {"metadata": metadata}
        errors += [document.error(path, "must be a mapping") for path in _malformed(obj)]
        if inventory.get(key_of(obj)) not in (None, obj):
            errors.append(document.error("metadata.name", "is in the files twice; keep one"))
        inventory.add(obj)
    if errors:
        lines = (
            ": ".join(filter(None, (f"{f.file}:{f.line}", f.object, f.field, f.message)))
            for f in sorted(errors)
        )
        raise UserError("\n".join(["Nothing was exported. Fix the files:", *lines]))
    if not any(inventory):
        known = ", ".join([*KINDS, kinds.CHANGE_POLICY.name])
        raise UserError(f"The files hold none of these kinds: {known}.")
    others = sorted({d.object["kind"] for d in manifests.documents if not _is_exported(d.object)})
    warning = f"Objects of these kinds are not exported: {', '.join(others)}."
    return inventory, [warning] if others else []


def select(inventory: Inventory, namespace: str | None, name: str | None) -> list[Json]:
    """The objects of one cluster, or of a namespace. None means all, and the policies too."""
    where = f" in namespace {namespace}" if namespace else ""
    if name is None:
        if objects := [obj for obj in inventory if namespace in (None, key_of(obj)[1])]:
            return objects
        hint = " Name another with -n, or use -A for all." if namespace else ""
        raise UserError(f"There is nothing to export{where}.{hint}")
    clusters = [
        cluster
        for cluster in inventory.clusters()
        if namespace in (None, namespace_of(cluster.control_plane))
    ]
    found = [cluster for cluster in clusters if cluster_name(cluster) == name]
    found = found or [cluster for cluster in clusters if name_of(cluster.control_plane) == name]
    if not found:
        named = [obj for obj in inventory.of_kind(kinds.CLUSTER, namespace) if name_of(obj) == name]
        if any(map(is_self_managed, named)):
            raise UserError(f"Cluster {name} cannot be exported: {_SELF_MANAGED}.")
        if error := next(filter(None, map(inventory.why_unlisted, named)), None):
            raise error
        raise UserError(f"There is no cluster {name}{where}. Leave out NAME to export them all.")
    if len(places := sorted({namespace_of(cluster.control_plane) for cluster in found})) > 1:
        raise UserError(f"Cluster {name} is in namespaces {', '.join(places)}. Choose one with -n.")
    return [obj for cluster in found for obj in members(cluster)]


def identities_of(objects: Iterable[Json]) -> list[Key]:
    """The identities that the control planes refer to, which may be in other namespaces."""
    control_planes = (o for o in objects if registry.role_of(o["kind"]) is Role.CONTROL_PLANE)
    found = map(links.identity_of, control_planes)
    return sorted({(link.kind, link.namespace, link.name) for link in found if link})


def export(selected: list[Json], inventory: Inventory, *, paused: bool) -> Export:
    """Cleans the selected objects and their identities, which are looked up in `inventory`."""
    chosen, warnings = Inventory(), []
    for obj in selected:
        if is_self_managed(obj):
            if obj["kind"] == kinds.CLUSTER.name:
                warnings.append(f"{_title(key_of(obj))} is not exported: {_SELF_MANAGED}.")
        elif kind := _foreign_kind(obj):
            warnings.append(f"{_title(key_of(obj))} is not exported: it refers to a {kind}.")
        elif error := inventory.why_unlisted(obj):
            why = str(error).partition("\n")[0]
            warnings.append(f"{_title(key_of(obj))} is not exported. {why}")
        else:
            chosen.add(obj)
    if not any(chosen) and any(map(is_self_managed, selected)):
        raise UserError("\n".join(["Nothing was exported.", *warnings]))
    for key in identities_of(selected):
        if identity := inventory.get(key):
            chosen.add(identity)
        else:
            warnings.append(f"{_title(key)} is needed but could not be read. Back it up too.")
    warnings += [
        f"{_title(key_of(obj))} is being deleted. Restoring this export brings it back."
        for obj in chosen
        if is_deleting(obj)
    ]
    warnings += [
        f"{_title(key_of(obj))} also needs its ClusterClass, the class's templates and its pools' "
        "bootstrap configs, which are not exported. Back them up too."
        for obj in chosen
        if has_topology(obj)
    ]
    warnings += [
        f"{_title(key_of(obj))} has its version only in its status, which is not exported. Set "
        "spec.version before you restore it."
        for obj in chosen
        if registry.role_of(obj["kind"]) is Role.CONTROL_PLANE
        if not registry.outline_of(obj).version
    ]
    if not chosen.of_kind(kinds.CHANGE_POLICY) and _may_be_gated(chosen, inventory):
        warnings.append(
            "Change policies are not in this export. Restore them first, or the steps that they "
            "hold will run. `aksflow export -A` includes those that you may read."
        )
    cleaned = Inventory(map(_clean, chosen))
    if paused:
        _pause(cleaned)
    needed = sorted(set(_needed(cleaned)))
    return Export(
        [obj for kind in _ORDER for obj in cleaned.of_kind(kinds.ALL_KINDS[kind])],
        [name for kind, name in needed if kind == inputs.SECRET],
        warnings,
        [name for kind, name in needed if kind == inputs.CONFIG_MAP],
    )


def _needed(inventory: Inventory) -> Iterator[tuple[str, str]]:
    """The kind and the name of each Secret and ConfigMap that the objects read."""
    for link in filter(None, map(links.secret_of, inventory.of_kind(kinds.IDENTITY))):
        yield link.kind, f"{link.namespace}/{link.name}"
    for objects in inventory.clusters():
        needs = entry_inputs.needs(objects)
        sources = {need.source for need in needs if not need.is_exported}
        yield from ((key.kind, f"{key.namespace}/{key.name}") for key in sources)
        if sum(need.is_credential for need in needs) < len(list(entry_inputs.entries(objects))):
            # An entry that names no credential takes a default one.
            defaults = registry.inputs_of(objects, OperatorPolicy()) - {n.source for n in needs}
            yield from ((k.kind, f"{k.namespace}/{k.name} (if it exists)") for k in defaults)


def _is_exported(obj: Json) -> bool:
    """An Approval is not: its digest covers a UID that a restored control plane no longer has."""
    return is_ours(obj) or kind_of(obj) is kinds.CHANGE_POLICY


def _may_be_gated(chosen: Inventory, inventory: Inventory) -> bool:
    """A file has no status, so there any policy counts."""
    is_selected = any(find_condition(obj, HELD) for obj in chosen)
    return is_selected or bool(inventory.of_kind(kinds.CHANGE_POLICY))


def _clean(obj: Json) -> Json:
    annotations = dig(obj, "metadata", "annotations") or {}
    metadata = {
        "name": name_of(obj),
        "namespace": key_of(obj)[1],
        "labels": dig(obj, "metadata", "labels"),
        "annotations": {k: v for k, v in annotations.items() if k not in _DROPPED_ANNOTATIONS},
    }
    cleaned = {
        "apiVersion": obj.get("apiVersion"),
        "kind": obj["kind"],
        "metadata": {key: value for key, value in metadata.items() if value},
        "spec": without_nulls(shape_of(kinds.ALL_KINDS[obj["kind"]].spec), obj.get("spec")),
    }
    return copy.deepcopy({key: value for key, value in cleaned.items() if value is not None})


def _pause(inventory: Inventory) -> None:
    """Pauses as `aksflow pause` does, so that `aksflow resume` undoes it."""
    for cluster in inventory.of_kind(kinds.CLUSTER):
        cluster.setdefault("spec", {})["paused"] = True
    for objects in inventory.clusters():
        if objects.cluster is None:
            annotations = objects.control_plane["metadata"].setdefault("annotations", {})
            annotations[names.PAUSED_ANNOTATION] = "true"


def _foreign_kind(obj: Json) -> str:
    """The other provider's kind that a Cluster or MachinePool refers to. Empty if there is none."""
    link = links.control_plane_of(obj) or links.pool_of(obj)
    return link.kind if link and link.kind not in KINDS else ""


def _malformed(obj: Json) -> list[str]:
    paths = ("spec", "metadata.labels", "metadata.annotations")
    return [path for path in paths if not isinstance(dig(obj, *path.split(".")), dict | None)]


def _title(key: Key) -> str:
    kind, namespace, name = key
    return f"{kind} {namespace}/{name}" if namespace else f"{kind} {name}"

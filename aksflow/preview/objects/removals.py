"""Which fields applying a file would remove from a live object.

kubectl and server-side apply record on the object what they set, so their removals are known.
Helm 3 and similar tools keep that record elsewhere. For their objects, every field that the file
lacks counts as removed unless a controller set it, because a missed removal is the worse error.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from aksflow.preview.objects import owners
from aksflow.preview.outcome import Finding
from aksflow.terminal import listed
from cluster_model import names
from cluster_model.api import KINDS, with_defaults
from cluster_model.api.shape import Shape, shape_of
from cluster_model.frontends.metadata import annotation, text, title
from cluster_model.nested import dig, merge_patch, merged
from cluster_model.wire import Json
from plumbing.kube import FIELD_MANAGER

# Cluster API and CAPZ write as "manager", or with one of the prefixes.
_CONTROLLERS = (FIELD_MANAGER, f"{FIELD_MANAGER}-cli", "manager")
_CONTROLLER_PREFIXES = ("capi-", "capz-")
# A restore from a backup takes these over from the controllers, though no manifest has them.
_NOT_FROM_MANIFESTS: Json = {
    "metadata": {
        "annotations": {names.LEDGER_ANNOTATION: None},
        "labels": {names.CLUSTER_NAME_LABEL: None},
    },
    "spec": {"controlPlaneEndpoint": None, "providerIDList": None},
}
_OVERLAY = "armOverlay"


@dataclass(frozen=True)
class Edit:
    patch: Json
    """A JSON merge patch with the file's fields, and a null for each removal."""
    finding: Finding | None = None
    """Names the fields that the file lacks and that another tool set."""
    overlay_nulls: Json = field(default_factory=dict)
    """The nulls in the overlay that would be stored. A merge patch cannot carry them."""


def edit_of(obj: Json, live: Json) -> Edit:
    """What applying `obj` would do to `live`."""
    entries = [entry for entry in dig(live, "metadata", "managedFields") or () if _is_user(entry)]
    applies = [entry for entry in entries if entry.get("operation") == "Apply"]
    last_applied = _last_applied(live)
    declared = merged(last_applied or {}, *(_owned_in(entry, live) for entry in applies))
    is_recorded = last_applied is not None or any(_owned(entry).get("spec") for entry in applies)
    is_exact = is_recorded and not any(_is_helm(e) for e in entries if e not in applies)
    installers = [] if is_exact else [e for e in entries if _is_helm(e) or _is_creator(e)]
    declared = merged(declared, _from_manifests(*(_owned_in(e, live) for e in installers)))
    declared = merge_patch(declared, owners.WITHOUT_MARKS)
    patch = _with_removals(obj, declared)
    nulls = _nulls_in(dig(obj, "spec", _OVERLAY))
    if not any(_owned(entry).get("spec") for entry in applies):
        # Other tools send merge patches too, so only a null that is already stored stays.
        nulls = _nulls_in(nulls, also_in=dig(live, "spec", _OVERLAY) or {})

    others = [entry for entry in entries if entry not in applies and entry not in installers]
    owned = [_owned_in(entry, live) for entry in others]
    if not is_exact and not dig(live, "metadata", "managedFields"):
        owned = [live]
    # Labels, annotations and a pause that were set manually are meant to survive an apply.
    manual = merge_patch(_from_manifests(*owned), {"metadata": None, "spec": {"paused": None}})
    wider = _with_removals(obj, merged(declared, manual))
    fields = list(_differences(_spec_after(live, patch), _spec_after(live, wider), "spec"))
    if not fields:
        return Edit(patch, overlay_nulls=nulls)
    managers = {text(e, "manager") for e in others if any(_owns(e, path) for path in fields)}
    finding = _finding(live, fields, managers, kept=is_exact)
    return Edit(patch if is_exact else wider, finding, nulls)


def after(edit: Edit, patched: Json) -> Json:
    """The object that would be stored, given the result of the edit's merge patch."""
    nulls = {"spec": {_OVERLAY: edit.overlay_nulls}} if edit.overlay_nulls else {}
    return merged(patched, nulls)


def creation_of(obj: Json) -> Edit:
    return Edit(obj, overlay_nulls=_nulls_in(dig(obj, "spec", _OVERLAY)))


def _nulls_in(patch: object, also_in: Json | None = None) -> Json:
    """The patch with only its nulls, or with only those that `also_in` has too."""
    nulls: Json = {}
    for key, value in patch.items() if isinstance(patch, dict) else ():
        other = value if also_in is None else also_in.get(key, "")
        if value is None and other is None:
            nulls[key] = None
        elif isinstance(other, dict) and (inner := _nulls_in(value, other)):
            nulls[key] = inner
    return nulls


def _is_user(entry: Json) -> bool:
    manager = text(entry, "manager")
    is_controller = manager in _CONTROLLERS or manager.startswith(_CONTROLLER_PREFIXES)
    return not is_controller and not entry.get("subresource")


def _is_helm(entry: Json) -> bool:
    """Flux's helm-controller and Terraform's Helm provider count too."""
    return "helm" in text(entry, "manager").lower()


def _is_creator(entry: Json) -> bool:
    return dig(entry, "fieldsV1", "f:spec", ".") is not None


def _last_applied(live: Json) -> Json | None:
    try:
        found = json.loads(annotation(live, names.LAST_APPLIED_ANNOTATION))
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def _owned(entry: Json) -> Json:
    """A managedFields entry in the shape of its object. A list is one field."""

    def fields(managed: Json) -> Json:
        return {name[2:]: fields(inner) for name, inner in managed.items() if name[:2] == "f:"}

    return fields(entry.get("fieldsV1") or {})


def _owned_in(entry: Json, live: Json) -> Json:
    """Like `_owned`, with the live fields of each atomic block, which an entry does not list."""

    def expanded(owned: Json, value: Json, shape: Shape) -> Json:
        result = dict(owned)
        for name, child in shape.fields.items():
            if name in owned and isinstance(inner := value.get(name), dict):
                is_whole = child.is_atomic and not owned[name]
                result[name] = inner if is_whole else expanded(owned[name], inner, child)
        return result

    owned, kind = _owned(entry), KINDS.get(text(live, "kind"))
    if kind is None or "spec" not in owned:
        return owned
    return owned | {"spec": expanded(owned["spec"], live.get("spec") or {}, shape_of(kind.spec))}


def _owns(entry: Json, path: str) -> bool:
    top = path.split(".")[1]
    return dig(_owned(entry), "spec", top) is not None


def _from_manifests(*owned: Json) -> Json:
    return merge_patch(merged(*owned), _NOT_FROM_MANIFESTS)


def _with_removals(obj: Json, declared: Json) -> Json:
    """The object as a merge patch, with a null for each field that only `declared` has.

    Other tools share `spec`, `labels` and `annotations`, so those are never removed as a whole.
    """
    patch = dict(obj)
    if spec := _nulled(obj.get("spec"), declared.get("spec")):
        patch["spec"] = spec
    for name in ("labels", "annotations"):
        if own := _nulled(dig(obj, "metadata", name), dig(declared, "metadata", name)):
            patch["metadata"] = patch["metadata"] | {name: own}
    return patch


def _nulled(now: Json | None, before: object) -> Json:
    """`now`, with a null for each field that only `before` has."""
    patch = dict(now or {})
    for name, was in before.items() if isinstance(before, dict) else ():
        value = patch.get(name)
        patch[name] = _nulled(value, was) if isinstance(value, dict) else value
    return patch


def _spec_after(live: Json, patch: Json) -> Json:
    """The patched spec with defaults, since removing a field at its default changes nothing."""
    return with_defaults(merge_patch(live, patch)).get("spec") or {}


def _differences(one: Json, other: Json, path: str) -> Iterator[str]:
    for name, value in sorted(one.items()):
        if isinstance(value, dict) and isinstance(other.get(name), dict):
            yield from _differences(value, other[name], f"{path}.{name}")
        elif value != other.get(name):
            yield f"{path}.{name}"


def _finding(live: Json, fields: list[str], managers: set[str], *, kept: bool) -> Finding:
    problem = (
        f"{title(live)} has fields that are not in the files, set by "
        f"{', '.join(sorted(managers)) or 'an unknown tool'}: {listed(fields)}."
    )
    if kept:
        advice = "Applying does not change them. Add them to the files, or use `kubectl edit`"
        return Finding("FieldsKept", f"{problem} {advice} to remove them.")
    return Finding(
        "RemovalAssumed",
        f"{problem} They are planned as removed, although Helm removes only those that were in "
        "the previous release. Add them to the files to keep them.",
    )

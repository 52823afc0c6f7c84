"""Warnings about an AKS cluster's fields: deprecated versions, nulls, overlays and patches."""

from collections.abc import Iterator, Sequence
from typing import Any

from aksflow.inventory import is_for_aks, key_of, members
from aksflow.manifests import arm_fields
from aksflow.manifests.reader import Document, ManifestError
from aksflow.validation.pitfalls import entries
from cluster_model.api import kinds
from cluster_model.api.arm import Bodies
from cluster_model.api.overlay import CLUSTER_OVERLAY, POOL_OVERLAY
from cluster_model.frontends.azuremanaged.patches import apply_changes
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig
from cluster_model.resources.limit_rules import keys_equal_ignoring_case
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json

_PATCHED = {
    kinds.CONTROL_PLANE.name: (Kind.CLUSTER, CLUSTER_OVERLAY, "asoManagedClusterPatches"),
    kinds.POOL.name: (Kind.POOL, POOL_OVERLAY, "asoManagedClustersAgentPoolPatches"),
}
_DEPRECATED = "v1alpha1"
_CONFLICTS = "is set by aksflow, so a server-side apply of this null conflicts with it; remove it"
_NULLS = {
    "replicas": "is null, which server-side apply refuses in this field; remove it",
    "controlPlaneEndpoint": _CONFLICTS,
    "providerIDList": _CONFLICTS,
}
_DROPPED = (
    "is null, which a client-side `kubectl apply` and a Helm 3 upgrade drop, so that it removes "
    "nothing; apply this object with --server-side"
)


def warnings(
    documents: Sequence[Document], clusters: Sequence[ClusterObjects]
) -> Iterator[tuple[Document, ManifestError]]:
    """Each warning with its document. `clusters` tell which are sent to AKS's preview API."""
    in_preview = {
        key_of(obj)
        for objects in clusters
        if dig(objects.control_plane, "spec", "enablePreviewFeatures")
        for obj in members(objects)
    }
    for document in documents:
        if is_for_aks(obj := document.object):
            found = [*_deprecated(obj), *_null_fields(obj), *entries.in_object(obj)]
            for path, message in (*found, *_patches(obj, key_of(obj) in in_preview)):
                yield document, document.error(path, message, warning=True)


def _deprecated(obj: Json) -> Iterator[tuple[str, str]]:
    kind = kinds.KINDS[obj["kind"]]
    if _DEPRECATED in kind.versions and obj.get("apiVersion") == f"{kind.group}/{_DEPRECATED}":
        fix = f"use {kind.group}/{kind.versions[-1]}, here and in the references to this object"
        yield "apiVersion", f"is deprecated; {fix}"


def _null_fields(obj: Json) -> Iterator[tuple[str, str]]:
    spec = obj.get("spec")
    for name, message in _NULLS.items():
        is_declared = name in kinds.KINDS[obj["kind"]].spec.model_fields
        if is_declared and isinstance(spec, dict) and spec.get(name, "") is None:
            yield f"spec.{name}", message


def _patches(obj: Json, preview: bool) -> Iterator[tuple[str, str]]:
    """The warnings for the overlay and the patches. An invalid one is an error, and is skipped."""
    if obj["kind"] not in _PATCHED:
        return
    kind, validator, field = _PATCHED[obj["kind"]]
    overlay, patches = dig(obj, "spec", "armOverlay"), dig(obj, "spec", field)
    if isinstance(overlay, dict) and not validator.error_for(overlay):
        found = [*arm_fields.warnings_for(kind, overlay, preview=preview)]
        found += [(path, _DROPPED) for path in _nulls(overlay)][:1]
        found += [
            (".".join((*parent, second)), f"is {first} to Azure, which ignores case; keep one")
            for parent, first, second in keys_equal_ignoring_case(overlay)
        ]
        yield from ((f"spec.armOverlay.{path}", message) for path, message in found)
    for index, patch in enumerate(patches if isinstance(patches, list) else ()):
        bodies = Bodies()
        if isinstance(patch, str) and not apply_changes(bodies, validator, field, [patch], None):
            for path, message in arm_fields.warnings_for(kind, bodies.body, preview=preview):
                yield f"spec.{field}[{index}]", f"{path} {message}"


def _nulls(patch: dict[str, Any]) -> Iterator[str]:
    for key, value in patch.items():
        if isinstance(value, dict):
            yield from (f"{key}.{path}" for path in _nulls(value))
        elif value is None:
            yield key

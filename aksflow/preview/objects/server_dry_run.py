"""Asks the API server, in a dry run, what applying one object would store."""

import base64

from aksflow import management
from aksflow.inventory import is_ours, key_of
from aksflow.management import ForbiddenError, Management
from aksflow.manifests.reader import Document, ManifestError
from aksflow.preview.objects import removals
from aksflow.preview.objects.applied import Applied
from aksflow.selfmanaged import kinds as self_managed
from cluster_model.api import with_defaults
from cluster_model.frontends.metadata import version_of
from cluster_model.nested import merge_patch
from cluster_model.wire import Json
from plumbing import kube


async def object_after(cluster: Management, document: Document, applied: Applied) -> Json:
    """The object as it would be stored. Adds the API server's refusals to `applied.errors`."""
    obj = document.object
    _, namespace, name = key = key_of(obj)
    live = applied.inventory.get(key)
    if (
        live
        and self_managed.is_defined_by_cluster_api(obj)
        and live["apiVersion"] != obj["apiVersion"]
    ):
        # Cluster API's versions have different fields, so the two are compared in the file's.
        named = f"metadata.name={name}"
        listing = cluster.kube.list(management.resource_of(obj), namespace, field_selector=named)
        live = next(iter((await cluster.call(listing))[0]), live)
        applied.before.add(live)
    edit = removals.edit_of(obj, live) if live else removals.creation_of(obj)
    patch = edit.patch
    applied.findings += [(key, edit.finding)] if edit.finding else []
    expected = removals.after(edit, as_stored(merge_patch(live or {}, patch)))
    if live and expected.get("data") != live.get("data"):
        # The planner knows a Secret's value only by its version.
        expected = merge_patch(
            expected, {"metadata": {"resourceVersion": str(version_of(live) + 1)}}
        )
    if not is_ours(obj):
        return expected
    request = cluster.kube.request(
        "PATCH" if live else "POST",
        management.resource_of(obj).path(namespace, name if live else None),
        body=patch,
        query={"dryRun": "All", "fieldValidation": "Strict"},
        content_type="application/merge-patch+json" if live else "application/json",
    )
    try:
        return removals.after(edit, await cluster.call(request))
    except ForbiddenError as error:
        if "cannot patch" not in str(error) and "cannot create" not in str(error):
            applied.errors.append(document.error("", str(error)))
        elif live and not applied.warnings:
            warning = "You lack permission to edit these objects, so the edits were not validated."
            applied.warnings.append(warning)
    except kube.KubeError as error:
        if error.status in (400, 422):
            applied.errors += _validation_errors(document, error.message)
        elif error.status != 404:  # The namespace may be among the files.
            raise
    return expected


def _validation_errors(document: Document, message: str) -> list[ManifestError]:
    reasons = message.partition(" is invalid: ")[2].removeprefix("[").removesuffix("]") or message
    errors = []
    for reason in reasons.replace(", spec.", "\nspec.").split("\n"):
        path, _, detail = reason.partition(": ") if reason.startswith("spec") else ("", "", reason)
        detail = detail.removeprefix("Invalid value: ").removeprefix('"object": ')
        errors.append(document.error(path, f"Kubernetes would reject this: {detail}"))
    return errors


def as_stored(obj: Json) -> Json:
    """The object with its defaults, or with a Secret's `stringData` in its `data`."""
    if obj["kind"] != "Secret" or not isinstance(texts := obj.get("stringData"), dict):
        return with_defaults(obj)
    encoded = {key: base64.b64encode(str(text).encode()).decode() for key, text in texts.items()}
    return merge_patch(obj, {"data": encoded, "stringData": None})

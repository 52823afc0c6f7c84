"""Warnings about entries: fields that Azure does not have, and entries that stand alone."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from aksflow.manifests import arm_fields
from aksflow.manifests.reader import Document, ManifestError
from cluster_model.frontends.entries import translation
from cluster_model.frontends.entries.catalog import CLUSTER, KINDS, POOL, EntryKind
from cluster_model.frontends.entries.entry import Entry, EntryError, entries_of, kind_of
from cluster_model.frontends.metadata import text
from cluster_model.wire import Json

_HOLDERS = {CLUSTER: "an AzureASOManagedControlPlane", POOL: "an AzureASOManagedMachinePool"}


class _AnyValue:
    """Resolves every reference to nothing, since only the names of the fields are checked."""

    def id_of(self, reference: Any, field: str) -> str:
        return ""

    def config_value(self, reference: Any, field: str) -> str | None:
        return None

    def unknown(self, field: str) -> EntryError:
        return EntryError(field, "")


def in_object(obj: Json) -> Iterator[tuple[str, str]]:
    """The path and a warning for each doubtful field. Skips an invalid entry, which is an error."""
    for entry in entries_of(obj):
        with suppress(EntryError):
            for field, message in _in_entry(entry, kind_of(entry)):
                yield f"{entry.path}.spec.{field}", message


def standalone(documents: Iterable[Document]) -> Iterator[ManifestError]:
    """A warning for each object that would be valid as an entry."""
    for document in documents:
        kind = KINDS.get(document.object["kind"])
        if kind and text(document.object, "apiVersion").startswith(f"{kind.group}/"):
            holder = _HOLDERS.get(kind, "the control plane")
            message = (
                "is an object of Azure Service Operator, which aksflow reads only as an entry; "
                f"move it into spec.resources of {holder}, unless that operator manages it"
            )
            yield document.error("kind", message, warning=True)


def _in_entry(entry: Entry, kind: EntryKind) -> Iterator[tuple[str, str]]:
    spec = {key: value for key, value in entry.spec.items() if key not in translation.NOT_SENT}
    if spec.pop("properties", None) is not None:
        yield "properties", "is not a level that an entry has; move its fields up to spec"
    body = translation.to_arm(spec, _AnyValue(), kind.top, kind.flattened)
    preview = text(entry.raw, "apiVersion").endswith("preview")
    for path, message in arm_fields.warnings_for(
        kind.kind, body, preview=preview, spell=_as_in_spec, for_preview="use a preview apiVersion"
    ):
        field = _as_in_spec(path)
        if field.partition(".")[0] not in kind.refused and field not in kind.refused:
            yield field, message


def _as_in_spec(path: str) -> str:
    """The path of a field of an ARM body, as an entry's spec has it."""
    flat = re.sub(r"(?<![^.])properties\.", "", path)
    return re.sub(r"\w+$", lambda last: translation.REFERENCE_NAMES.get(last[0], last[0]), flat)

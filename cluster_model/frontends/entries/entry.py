"""One item of an object's `spec.resources`. Kubernetes validates nothing inside it."""

import difflib
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from cluster_model.contract.desired import Problem
from cluster_model.frontends import annotations, metadata
from cluster_model.frontends.entries.catalog import KINDS, EntryKind
from cluster_model.nested import dig
from cluster_model.wire import Json, digest

_VERSION = re.compile(r"v(?:1api)?(20[0-9]{2})([01][0-9])([0-3][0-9])(preview)?")
_KEYS = ("apiVersion", "kind", "metadata", "spec", "status")
_MAX_QUOTED = 253


class EntryKey(NamedTuple):
    """What an owner or a reference names an entry by."""

    kind: str
    name: str

    def __str__(self) -> str:
        return f"{quoted(self.kind)} {quoted(self.name)}"


class EntryError(ValueError):
    """What is wrong with one field of an entry, with the fix."""

    def __init__(
        self, field: str, message: str, reason: str = "InvalidResource", *, awaited: bool = False
    ) -> None:
        super().__init__(f"{field} {message}".strip())
        self.field, self.message, self.reason, self.awaited = field, message, reason, awaited


@dataclass(frozen=True, eq=False)
class Entry:
    holder: Json
    """The object that lists it."""
    index: int
    raw: Any

    @property
    def key(self) -> EntryKey:
        return EntryKey(metadata.text(self.raw, "kind"), metadata.name_of(self.raw))

    @property
    def path(self) -> str:
        return f"spec.resources[{self.index}]"

    @property
    def title(self) -> str:
        return str(self.key) if all(self.key) else self.path

    @property
    def spec(self) -> Json:
        spec = dig(self.raw, "spec")
        return spec if isinstance(spec, dict) else {}

    @property
    def digest(self) -> str:
        try:
            return digest(self.raw, 8)
        except RecursionError:  # Its translation reports the depth.
            return ""

    def annotation(self, name: str) -> str:
        """Its value on the entry. Raises if that is not text."""
        value = metadata.annotations_of(self.raw).get(name)
        if not isinstance(value, str | None):
            raise EntryError(annotations.field(name), "must be text; put it in quotes")
        return value or ""

    def problem(self, error: EntryError) -> Problem:
        field = f"{self.path}.{quoted(error.field)}".rstrip(".")
        name = f" ({self.key})" if all(self.key) else ""
        message = f"{metadata.title(self.holder)}: {field}{name}: {error.message}."
        return Problem(reason=error.reason, message=message, awaited=error.awaited)


def entries_of(obj: Json | None) -> list[Entry]:
    listed = dig(obj, "spec", "resources")
    if obj is None or not isinstance(listed, list):
        return []
    return [Entry(obj, index, raw) for index, raw in enumerate(listed)]


def first_of_kind(obj: Json | None, kind: EntryKind) -> Entry | None:
    return next((entry for entry in entries_of(obj) if entry.key.kind == kind.name), None)


def kind_of(entry: Entry) -> EntryKind:
    """The entry's kind. Raises unless it is a well-formed object of a known kind."""
    if not isinstance(entry.raw, dict):
        raise EntryError("", "must be an object with apiVersion, kind, metadata and spec")
    if (kind := KINDS.get(entry.key.kind)) is None:
        raise EntryError("kind", _unknown_kind(entry.key.kind), "UnsupportedKind")
    if stray := [key for key in entry.raw if key not in _KEYS]:
        raise EntryError(str(stray[0]), "is not a field; settings go under spec")
    if not entry.key.name:
        raise EntryError("metadata.name", "is required, as text")
    if not isinstance(entry.raw.get("spec"), dict):
        raise EntryError("spec", "is required, as an object")
    return kind


def api_version_of(entry: Entry, kind: EntryKind) -> str:
    """The ARM api-version that the entry's apiVersion stands for."""
    group, _, version = metadata.text(entry.raw, "apiVersion").partition("/")
    if group != kind.group or not (found := _VERSION.fullmatch(version)):
        raise EntryError(
            "apiVersion", f"must be a version of its group, such as {kind.api_version}"
        )
    return "-".join(filter(None, found.groups()))


def quoted(text: object) -> str:
    """A user's text, short and valid enough to put in a message."""
    return str(text)[:_MAX_QUOTED].encode(errors="replace").decode()


def _unknown_kind(name: str) -> str:
    if close := difflib.get_close_matches(name[:_MAX_QUOTED], KINDS, n=1, cutoff=0.8):
        return f"is not a kind that aksflow manages; did you mean {close[0]}?"
    return (
        f"must be one of {', '.join(KINDS)}; create any other resource with another tool, and "
        "refer to it by armId"
    )

"""Reads which of a resource's values are to be copied to Secrets and ConfigMaps."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, NamedTuple, Self

from cluster_model import names
from cluster_model.api import Violation
from cluster_model.contract.declared import Export
from cluster_model.frontends import annotations, metadata
from cluster_model.frontends.entries.catalog import EntryKind
from cluster_model.frontends.entries.entry import (
    Entry,
    EntryError,
    entries_of,
    kind_of,
)
from cluster_model.frontends.entries.inputs import is_object_name
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json

SECTIONS: dict[str, Literal["Secret", "ConfigMap"]] = {
    "secrets": "Secret",
    "configMaps": "ConfigMap",
}
_EXPRESSIONS = ("secretExpressions", "configMapExpressions")
_KEY = re.compile(r"[-.\w]{1,253}", re.ASCII)
_KUBELET = "properties.identityProfile.kubeletidentity"
_BY_ANNOTATION = {
    names.EXPORT_CLUSTER_IDENTITY_ANNOTATION: {"principalId": "identity.principalId"},
    names.EXPORT_KUBELET_IDENTITY_ANNOTATION: {
        "principalId": f"{_KUBELET}.objectId",
        "clientId": f"{_KUBELET}.clientId",
    },
}
"""What ASO can export only through CEL: the source of each key of the ConfigMap."""


class Destination(NamedTuple):
    """One key of a Secret or a ConfigMap."""

    kind: str
    name: str
    key: str

    @classmethod
    def of(cls, export: Export) -> Self:
        return cls(export.kind, export.name, export.key)


def of_entry(entry: Entry, kind: EntryKind) -> dict[str, Export]:
    """The exports of `operatorSpec`, by the field that asks for each."""
    found = {}
    for section, fields in _members(entry.spec.get("operatorSpec"), "spec.operatorSpec"):
        path = f"spec.operatorSpec.{section}"
        if section in _EXPRESSIONS and fields:
            raise EntryError(path, _instead_of_cel(kind), "UnsupportedExport")
        if section in (*_EXPRESSIONS, "namingConvention"):
            continue
        if section not in kind.exports:
            raise EntryError(path, f"is not supported; {_offered(kind)}", "UnsupportedExport")
        for name, destination in _members(fields, path):
            field = f"{path}.{name}"
            if (source := kind.exports[section].get(name)) is None:
                raise EntryError(field, f"is not supported; {_offered(kind)}", "UnsupportedExport")
            target, key = name_and_key(destination, field)
            found[field] = Export(source=source, kind=SECTIONS[section], name=target, key=key)
    return found


def of_control_plane(obj: Json) -> tuple[list[Export], list[Violation]]:
    """The cluster's exports that annotations on the control plane ask for."""
    found, violations = [], []
    for annotation, sources in _BY_ANNOTATION.items():
        name = metadata.annotation(obj, annotation)
        if is_object_name(name):
            found += [
                Export(source=source, kind="ConfigMap", name=name, key=key)
                for key, source in sources.items()
            ]
        elif name:
            violations.append(
                Violation(annotations.field(annotation), "must be a ConfigMap's name")
            )
    return found, violations


def destinations(objects: ClusterObjects) -> set[Destination]:
    """Where a cluster's valid entries and annotations export to."""
    found = of_control_plane(objects.control_plane)[0]
    for entry in (entry for holder in objects.provider_objects for entry in entries_of(holder)):
        with suppress(EntryError):
            found += of_entry(entry, kind_of(entry)).values()
    return set(map(Destination.of, found))


def name_and_key(reference: Any, field: str) -> tuple[str, str]:
    name, key = metadata.text(reference, "name"), metadata.text(reference, "key")
    if not (is_object_name(name) and _KEY.fullmatch(key)):
        raise EntryError(field, "must be an object with the name and the key, as {name: a, key: b}")
    return name, key


def _members(block: Any, field: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(block, dict | None):
        raise EntryError(field, "must be an object")
    return ((name, value) for name, value in (block or {}).items() if value is not None)


def _offered(kind: EntryKind) -> str:
    fields = [f"{section}.{name}" for section, each in kind.exports.items() for name in each]
    return f"use {', '.join(fields)}" if fields else f"remove it, as a {kind.name} exports nothing"


def _instead_of_cel(kind: EntryKind) -> str:
    return (
        f"is a CEL export, which aksflow does not evaluate; {_offered(kind)}. For the principal of "
        f"the cluster or its kubelet, annotate the control plane with {' or '.join(_BY_ANNOTATION)}"
    )

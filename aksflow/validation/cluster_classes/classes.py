"""Reads a ClusterClass, in v1beta1 or v1beta2: its references to templates, and its patches.

Objects come from files, so no field's type is trusted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cluster_model.api.kinds import CORE_GROUP, PROVIDER_GROUP
from cluster_model.api.templates import TemplateKind
from cluster_model.api.validation import kind_of
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key, namespace_of, text
from cluster_model.nested import dig
from cluster_model.wire import Json

CLASS = "ClusterClass"
SPEC = ("spec", "template", "spec")
"""Where a template has the spec of what it generates."""

_MATCHES = {Role.CONTROL_PLANE: "controlPlane", Role.INFRASTRUCTURE: "infrastructureCluster"}


@dataclass(frozen=True)
class TemplateRef:
    field: str
    role: Role
    key: Key
    pool_class: str = ""


@dataclass(frozen=True)
class Operation:
    """One operation of a JSON patch."""

    field: str
    op: str
    path: tuple[str, ...]


def is_class(obj: Json) -> bool:
    return obj["kind"] == CLASS and text(obj, "apiVersion").startswith(f"{CORE_GROUP}/")


def template_kind(obj: Json) -> TemplateKind | None:
    kind = kind_of(obj) if text(obj, "apiVersion").startswith(PROVIDER_GROUP) else None
    return kind if isinstance(kind, TemplateKind) else None


def is_class_or_template(obj: Json) -> bool:
    return is_class(obj) or template_kind(obj) is not None


def entries(value: Any, field: str) -> list[tuple[str, Any]]:
    """The entries of the list at a dotted path, each with its own path."""
    found = dig(value, *field.split("."))
    listed = found if isinstance(found, list) else []
    return [(f"{field}[{index}]", entry) for index, entry in enumerate(listed)]


def class_of(cluster: Json) -> Key:
    topology = dig(cluster, "spec", "topology")
    name = text(topology, "classRef", "name") or text(topology, "class")
    namespace = text(topology, "classRef", "namespace") or text(topology, "classNamespace")
    return Key(CLASS, namespace or namespace_of(cluster), name)


def references(cluster_class: Json) -> Iterator[TemplateRef]:
    """The references to the provider's templates. One that is missing has an empty name."""
    is_old = text(cluster_class, "apiVersion").endswith("/v1beta1")
    ref = "ref" if is_old else "templateRef"

    def key(holder: Any, field: str) -> Key:
        found = dig(holder, *field.split("."))
        return Key(text(found, "kind"), namespace_of(cluster_class), text(found, "name"))

    for role, field in (
        (Role.CONTROL_PLANE, f"spec.controlPlane.{ref}"),
        (Role.INFRASTRUCTURE, f"spec.infrastructure.{ref}"),
    ):
        yield TemplateRef(field, role, key(cluster_class, field))
    field = f"{'template.' if is_old else ''}infrastructure.{ref}"
    for path, pool in entries(cluster_class, "spec.workers.machinePools"):
        yield TemplateRef(f"{path}.{field}", Role.POOL, key(pool, field), text(pool, "class"))


def operations(cluster_class: Json, ref: TemplateRef) -> list[Operation]:
    """What may be applied to the template, in order. An external patch may replace anything."""
    found = []
    for patch_path, patch in entries(cluster_class, "spec.patches"):
        if dig(patch, "external"):
            found.append(Operation(patch_path, "add", SPEC))
        for path, definition in entries(patch, "definitions"):
            if _selects(dig(definition, "selector"), ref):
                found += [
                    Operation(f"{patch_path}.{path}.{field}.path", text(each, "op"), _path(each))
                    for field, each in entries(definition, "jsonPatches")
                ]
    return found


def _selects(selector: Any, ref: TemplateRef) -> bool:
    if text(selector, "kind") != ref.key.kind:
        return False
    if ref.role is not Role.POOL:
        return dig(selector, "matchResources", _MATCHES[ref.role]) is True
    names = (name for _, name in entries(selector, "matchResources.machinePoolClass.names"))
    return any(isinstance(name, str) and _matches(name, ref.pool_class) for name in names)


def _matches(pattern: str, name: str) -> bool:
    """Whether the name matches the pattern, in which core allows one `*` at either end."""
    if pattern.startswith("*"):
        return name.endswith(pattern[1:])
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern


def _path(operation: Any) -> tuple[str, ...]:
    steps = text(operation, "path").split("/")[1:]
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in steps)

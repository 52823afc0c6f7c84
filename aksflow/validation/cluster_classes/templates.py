"""Checks a template as the object that core Cluster API would generate from it.

Patches are not evaluated, so a field that a patch may change is not checked. Each entry of
`resources` is checked by itself, since what it names may come from a patch.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from aksflow.manifests.reader import Document, ManifestError
from aksflow.validation.cluster_classes.classes import SPEC, Operation
from aksflow.validation.pitfalls import entries
from cluster_model.api import validate, with_defaults
from cluster_model.api.shape import Shape, shape_of
from cluster_model.api.templates import TemplateKind
from cluster_model.frontends.entries.bodies import own_error
from cluster_model.frontends.entries.entry import entries_of
from cluster_model.frontends.metadata import title
from cluster_model.nested import dig
from cluster_model.planning.aks.cluster.upgrades import CHANNELS_THAT_MOVE_POOLS
from cluster_model.wire import Json

_PREFIX = "spec.template."
_ANY_VERSION = "v1.0.0"
_UNLESS_PATCHED = ", unless a patch sees to that"
_STEP = re.compile(r"(?<=\[)[^]]+|[^.[\]]+")
_ONE_NAME = "would be the same for every cluster of the class; remove it, or set it with a patch"
_PITFALLS = {
    "nodeResourceGroupName": _ONE_NAME,
    "fleetsMember.name": _ONE_NAME,
    "powerState": "cannot start a stopped cluster from here, since core then applies nothing; set "
    "it on the generated object, or use powerSchedule",
}
_CHANNEL = "autoUpgradeProfile.upgradeChannel"
_MOVES_NODES = (
    "moves nodes past topology.version, after which core takes the cluster to be upgrading and "
    "refuses a new version; use node-image or none"
)


@dataclass(frozen=True)
class Template:
    """A valid template, as one reference of a class uses it."""

    document: Document
    kind: TemplateKind
    operations: Sequence[Operation] | None
    """None if its class is not in the files, so that any field may be patched."""

    def is_patched(self, field: str) -> bool:
        """Whether a patch may change anything in this top-level field of the spec."""
        paths = (each.path[: len(SPEC) + 1] for each in self.operations or ())
        return any(path == (*SPEC, field)[: len(path)] for path in paths)

    def value(self, field: str) -> Any:
        """The value at a dotted path of the spec. None if it is unset or may be patched."""
        path = field.split(".")
        return None if self.is_patched(path[0]) else dig(self._stored, *SPEC, *path)

    def errors(self) -> Iterator[ManifestError]:
        kind = self.kind.generates
        spec = {name: self.value(name) for name in dig(self._stored, *SPEC)}
        for name, shape in shape_of(kind.spec).fields.items():
            if shape.required and self.is_patched(name):
                spec[name] = shape.enum[-1] if shape.enum else "a"
        if "version" in kind.spec.model_fields:
            spec["version"] = _ANY_VERSION  # Core replaces it with topology.version.
        generated = {
            "apiVersion": f"{kind.group}/{kind.versions[-1]}",
            "kind": kind.name,
            "metadata": {"name": "a"},
            "spec": spec,
        }
        # Rules across fields run only once each field is valid. A patch may satisfy those.
        unsure = self.operations is None or (bool(self.operations) and self._parses(generated))
        for violation in validate(generated):
            is_left_to_a_patch = self.operations is None and violation.message == "is required"
            field = violation.field.removeprefix("spec.").partition(".")[0]
            if not (is_left_to_a_patch or self.is_patched(field)):
                message = violation.message + (_UNLESS_PATCHED if unsure else "")
                yield self.document.error(_PREFIX + violation.field, message, warning=unsure)
        found = {field: message for field, message in _PITFALLS.items() if self.value(field)}
        if self.value(_CHANNEL) in CHANNELS_THAT_MOVE_POOLS:
            found[_CHANNEL] = _MOVES_NODES
        for field, message in found.items():
            yield self.document.error(f"{_PREFIX}spec.{field}", message, warning=True)
        yield from self._entry_errors()

    def patch_errors(self, cluster_class: Document) -> Iterator[ManifestError]:
        """Errors for the operations whose path the kind or the template lacks."""
        name, written = title(self.document.object), list[tuple[str, ...]]()
        for each in self.operations or ():
            needed = each.path[:-1] if each.op == "add" else each.path
            in_spec = each.path[len(SPEC) :] if each.path[: len(SPEC)] == SPEC else ()
            may_be_written = any(needed[: len(path)] == path for path in written)
            if not _is_field(shape_of(self.kind.generates.spec), in_spec):
                message = f"is not a field of {self.kind.generates.name}; correct it"
                yield cluster_class.error(each.field, message)
            elif not (may_be_written or _exists(self._stored, needed)):
                # A template that CAPZ has stored may have more than its file does.
                message = f"needs {'.'.join(needed)} in {name}; add a placeholder there"
                yield cluster_class.error(each.field, message, warning=True)
            written.append(each.path)

    def _entry_errors(self) -> Iterator[ManifestError]:
        generated = {"spec": dig(self._stored, *SPEC)}
        unsure = self.operations is None
        for entry in entries_of(generated):
            error = own_error(entry)
            if error and not self._may_change(path := f"{entry.path}.{error.field}".rstrip(".")):
                message = error.message + (_UNLESS_PATCHED if unsure else "")
                yield self.document.error(_PREFIX + path, message, warning=unsure)
        for path, message in entries.in_object(generated):
            if not self._may_change(path):
                yield self.document.error(_PREFIX + path, message, warning=True)

    def _may_change(self, field: str) -> bool:
        """Whether a patch reaches this field of the generated object, or its name in Azure."""
        fields = [field]
        if field.endswith("].metadata.name"):
            fields.append(field.removesuffix("metadata.name") + "spec.azureName")
        paths = [(*SPEC[:-1], *_STEP.findall(each)) for each in fields]
        return any(
            path[: len(each.path)] == each.path[: len(path)]
            for each in self.operations or ()
            for path in paths
        )

    @property
    def _stored(self) -> Json:
        return with_defaults(self.document.object)

    def _parses(self, generated: Json) -> bool:
        try:
            self.kind.generates.spec.model_validate(with_defaults(generated)["spec"])
        except ValidationError:
            return False
        return True


def _is_field(shape: Shape, path: Sequence[str]) -> bool:
    if not path or shape.form in ("object", "any"):
        return True
    child = shape.item or shape.fields.get(path[0])
    return child is not None and _is_field(child, path[1:])


def _exists(value: Any, path: Sequence[str]) -> bool:
    for step in path:
        if isinstance(value, list):
            value = {str(index): entry for index, entry in enumerate(value)}
        if (value := dig(value, step)) is None:
            return False
    return True

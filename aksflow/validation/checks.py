"""Validates one object against its CRD, and adds the likely cause where the file shows it."""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from aksflow.inventory import is_known
from aksflow.manifests.reader import Document, ManifestError
from aksflow.manifests.yaml_loader import Node
from aksflow.selfmanaged.kinds import OF_CLUSTER_API, is_defined_by_cluster_api
from aksflow.validation.cluster_classes.classes import CLASS, is_class_or_template
from cluster_model.api import KINDS, Violation, kinds, validate
from cluster_model.api.arm import arm_path
from cluster_model.api.markers import ArmField, Block
from cluster_model.api.shape import Shape, shape_of
from cluster_model.api.templates import TEMPLATE_SUFFIX
from cluster_model.api.validation import kind_of
from cluster_model.frontends import registry
from cluster_model.frontends.metadata import text
from cluster_model.nested import dig
from cluster_model.wire import Json

_VARIABLE = re.compile(r"\$\{([A-Z_][A-Z0-9_]*)[^}]{0,200}\}")
_FREE_TEXT = ("configurationSettings", "managedFields", "status")
_SCRIPTS = re.compile(r".*\.vmExtensions\[\d+\]\.(settings|protectedSettings)")
_OUR_ANNOTATIONS = ("aksflow.io/", "serviceoperator.azure.com/")
_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_NAMES = {
    "name": (re.compile(rf"{_LABEL}(\.{_LABEL})*"), 253, "hyphens and dots"),
    "namespace": (re.compile(_LABEL), 63, "and hyphens"),
}
_UNKNOWN = "is not a field"
_ON_THE_MACHINE_POOL = {
    **dict.fromkeys(("count", "nodecount", "replicas"), "spec.replicas of the MachinePool"),
    **dict.fromkeys(
        ("orchestratorversion", "version"), "spec.template.spec.version of the MachinePool"
    ),
}
# Where to put ARM settings that no `ArmField` marker maps, by their lower-case ARM names.
_ARM_NAME_HINTS = {
    kinds.POOL.name: {
        "enableautoscaling": "spec.scaling, with minSize and maxSize",
        "vnetsubnetid": "spec.subnetName",
        "zones": "spec.availabilityZones",
        "labels": "spec.nodeLabels",
        **_ON_THE_MACHINE_POOL,
    },
    kinds.CONTROL_PLANE.name: {
        "kubernetesversion": "spec.version",
        "region": "spec.location",
        "agentpoolprofiles": "a MachinePool and an AzureManagedMachinePool for each pool",
        "networkprofile": "its fields directly under spec, such as spec.networkPlugin",
        "servicecidr": "spec.clusterNetwork.services of the Cluster",
        "podcidr": "spec.clusterNetwork.pods of the Cluster",
    },
}


def is_checked(obj: Json) -> bool:
    return is_known(obj) or is_class_or_template(obj)


def errors_in(document: Document) -> list[ManifestError]:
    """Every validation error in one object, at most one for each field."""
    obj = document.object
    if not is_checked(obj):
        return [document.error(v.field, v.message) for v in _other_kind_violations(obj)]
    if is_defined_by_cluster_api(obj):
        # Bootstrap commands have variables of their own.
        variables = () if obj["kind"] in OF_CLUSTER_API else _variables(document.node, "")
        violations = (*metadata_violations(obj), *_cluster_api_violations(obj), *variables)
        found = {v.field: v.message for v in violations}
        return [document.error(path, message) for path, message in found.items()]
    found = {v.field: v.message for v in _variables(document.node, "")}
    fixed = obj
    # Cross-field rules only run once every field is valid. To report both kinds of error at once,
    # a second pass validates the object with its invalid fields quoted or removed.
    for first_pass in (True, False):
        for violation in [*metadata_violations(fixed), *validate(fixed)]:
            node, keys, exact = document.find(violation.field)
            if first_pass or violation.message != "is required":
                found.setdefault(violation.field, _with_cause(obj, violation, node, keys, exact))
            if exact and first_pass and keys[0] == "spec":
                fixed = _replaced(fixed, keys, node.bare if _expects_string(violation) else None)
        if fixed is obj:
            break
    suggested = {m[1] for message in found.values() if (m := re.search(r"(\w+)\??$", message))}
    return [
        document.error(path, message)
        for path, message in found.items()
        if message != "is required" or path.rpartition(".")[2] not in suggested - {"required"}
    ]


def variables_in(document: Document) -> list[ManifestError]:
    """An error for each ${VARIABLE} that was not substituted."""
    return [document.error(v.field, v.message) for v in _variables(document.node, "")]


def _cluster_api_violations(obj: Json) -> Iterator[Violation]:
    """Checks the fields that the commands read, of a kind whose schema only Cluster API has."""
    if not any(dig(obj, "metadata", field) for field in ("name", "generateName")):
        yield Violation("metadata.name", "is required")
    replicas = dig(obj, "spec", "replicas")
    if replicas is not None and (type(replicas) is not int or replicas < 0):
        yield Violation("spec.replicas", "must be a whole number, 0 or more, without quotes")


def _other_kind_violations(obj: Json) -> list[Violation]:
    templates = (name + TEMPLATE_SUFFIX for name in KINDS if registry.role_of(name))
    served = (*KINDS, *kinds.SELF_MANAGED_KINDS, CLASS, *templates)
    kind, known = text(obj, "kind"), {name.lower(): name for name in served}
    if kind in KINDS:
        return []
    if kind == "Namespace":  # Identities and change policies select it by its labels.
        return [v for v in metadata_violations(obj) if v.field.startswith("metadata.labels")]
    if found := _own_kind_violations(kind, text(obj, "apiVersion")):
        return found
    plain = unicodedata.normalize("NFKC", kind).lower()  # Full-width letters look the same.
    close = difflib.get_close_matches(plain, known, n=1, cutoff=0.9)
    if close and kind != known[close[0]] and kinds.CORE_GROUP in text(obj, "apiVersion"):
        return [Violation("kind", f"is not a known kind; did you mean {known[close[0]]}?")]
    return validate(obj)


def _own_kind_violations(kind: str, api_version: str) -> list[Violation]:
    """The errors of a mistyped aksflow.io object, which could pass for another project's."""
    group = api_version.rpartition("/")[0]
    is_near = not group or "aksflow" in group.lower() or group.endswith(kinds.CORE_GROUP)
    if own := kinds.OWN_KINDS.get(kind):
        served = f"{own.group}/{own.versions[-1]}"
        return [Violation("apiVersion", f"must be {served}")] if is_near else []
    if group != kinds.OWN_GROUP:
        return []
    known = {name.lower(): name for name in kinds.OWN_KINDS}
    close = difflib.get_close_matches(kind.lower(), known, n=1)
    fix = f"did you mean {known[close[0]]}?" if close else f"use {' or '.join(kinds.OWN_KINDS)}"
    return [Violation("kind", f"is not a known kind; {fix}")]


def _variables(node: Node, path: str) -> Iterator[Violation]:
    if isinstance(node.value, str) and (found := _VARIABLE.search(node.value)):
        fix = f"set {found[1]} and pass the file through envsubst or clusterctl generate"
        yield Violation(path, f"contains the unfilled variable ${{{found[1]}}}; {fix}")
    for key, child in () if _SCRIPTS.fullmatch(path) else node.children.items():
        is_annotation = path.rpartition(".")[2] == "annotations"
        if str(key).startswith(_OUR_ANNOTATIONS) if is_annotation else key not in _FREE_TEXT:
            step = f"[{key}]" if is_annotation or isinstance(key, int) else f".{key}"
            yield from _variables(child, (path + step).removeprefix("."))


def metadata_violations(obj: Json) -> Iterator[Violation]:
    metadata = obj.get("metadata")
    for name, value in metadata.items() if isinstance(metadata, dict) else ():
        path = f"metadata.{name}"
        if name in _NAMES:
            pattern, max_length, punctuation = _NAMES[name]
            if not isinstance(value, str):
                yield Violation(path, "must be text; put it in quotes")
            elif len(value) > max_length or not pattern.fullmatch(value):
                yield Violation(
                    path, f"must be up to {max_length} lower-case letters, digits, {punctuation}"
                )
        elif name not in ("labels", "annotations", "generateName"):
            yield Violation(path, f"{_UNKNOWN}; metadata has name, namespace, labels, annotations")
        elif isinstance(value, dict):
            for key in (key for key, entry in value.items() if not isinstance(entry, str | None)):
                yield Violation(f"{path}[{key}]", "must be text; put it in quotes")
        elif name != "generateName":
            yield Violation(path, "must be an object")


def _expects_string(violation: Violation) -> bool:
    return violation.message.startswith(("must be text", "must be '"))


def _with_cause(
    obj: Json, violation: Violation, node: Node, keys: tuple[str | int, ...], exact: bool
) -> str:
    if (kind := kind_of(obj)) is None:
        return violation.message
    is_version = violation.field == "apiVersion" and kind.name in KINDS | kinds.SELF_MANAGED_KINDS
    if is_version and (old := re.search(r"v1alpha\d", str(node.value))):
        return (
            f"{old[0]} is an old version that is no longer served; use {kind.group}/v1beta1, "
            "here and in the references to this object"
        )
    if exact and node.bare and _expects_string(violation):
        is_boolean = isinstance(node.value, bool)
        read_as = str(node.value).lower() if is_boolean else f"the number {node.value}"
        if violation.message.startswith("must be text") or f"'{node.bare}'" in violation.message:
            return f'YAML reads an unquoted {node.bare} as {read_as}; write "{node.bare}"'
    if exact and violation.message.startswith(_UNKNOWN) and keys[0] == "spec":
        name = str(keys[-1]).lower()
        hints = _by_arm_name(kind.spec) | _ARM_NAME_HINTS.get(kind.name, {})
        if instead := hints.get(name):
            return f"{_UNKNOWN}; use {instead}"
    return violation.message


@cache
def _by_arm_name(spec: type[Block]) -> dict[str, str]:
    """The spec field for each ARM name, where only one field has that name."""
    fields: dict[str, set[str]] = {}

    def visit(shape: Shape, path: str) -> None:
        for name, child in shape.fields.items():
            for marker in child.markers_of(ArmField):
                for arm_name in arm_path(marker, name, ())[-1:]:
                    fields.setdefault(arm_name.lower(), set()).add(f"{path}.{name}")
            visit(child, f"{path}.{name}")

    visit(shape_of(spec), "spec")
    return {name: paths.pop() for name, paths in fields.items() if len(paths) == 1}


def _replaced(value: Any, keys: tuple[str | int, ...], new: str | None) -> Any:
    """A copy with the value at the keys replaced. Without a new value, a field is removed."""
    if not keys:
        return new or None
    if not isinstance(value, dict | list):
        return value
    if isinstance(value, dict) and keys[0] not in value:
        return value  # Already removed, for another error in the same block.
    copy: Any = value.copy()
    copy[keys[0]] = _replaced(copy[keys[0]], keys[1:], new)
    if isinstance(copy, dict) and copy[keys[0]] is None:
        del copy[keys[0]]
    return copy

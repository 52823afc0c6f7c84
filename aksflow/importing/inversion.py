"""From an ARM body back to a spec, by following the fields' `Arm` marks the other way."""

import base64
import re
from collections.abc import Callable
from typing import Any

from cluster_model import names
from cluster_model.api.arm import arm_path
from cluster_model.api.markers import ArmField, Immutable
from cluster_model.api.shape import Shape
from cluster_model.arm.diff import lookup
from cluster_model.resources import field_rules
from cluster_model.resources.paths import Path
from cluster_model.wire import Json

_TAINT = re.compile(r"([^=]+)=(.*):(\w+)")
_OTHERS_KEYS = (field_rules.PLATFORM_PREFIX, names.CAPZ_TAG_PREFIX, "aks-managed-")


def from_arm(shape: Shape, body: Json, below: Path = ("properties",)) -> Json:
    """Only what says something: defaults, and options that are off, are left out."""
    spec = {}
    for name, child in shape.fields.items():
        for mark in child.markers_of(ArmField)[:1]:
            path = arm_path(mark, name, below)
            found = lookup(body, path)
            value: Any
            if found is None:
                value = [] if child.required and child.form == "list" else None
            elif name in _INVERSES:
                value = _INVERSES[name](found, child)
            else:
                value = from_arm(child, body, path) if child.fields else _plain(child, found)
            if _says_something(child, value):
                spec[name] = value
    return spec


def _says_something(shape: Shape, value: Any) -> bool:
    if value is None or value == {}:
        return False
    if shape.required or (
        shape.default is None and value is False and not shape.markers_of(Immutable)
    ):
        return True
    return value not in ([], "", shape.default, {"enabled": False}) and (
        value is not False or shape.default is True
    )


def _plain(shape: Shape, value: Any) -> Any:
    if shape.enum:
        spellings = {"none": None} | {choice.lower(): choice for choice in shape.enum}
        return spellings.get(str(value).lower(), value)
    if shape.form == "map" and isinstance(value, dict):
        return {
            key: entry
            for key, entry in value.items()
            if not (names.is_reserved_tag(key) or key.startswith(_OTHERS_KEYS))
        }
    return value


def _taints(taints: list[str], _: Shape) -> list[Json]:
    """One without a value stays undeclared, and so stays: the field would add an equals sign."""
    ours = (taint for taint in taints if not taint.startswith(field_rules.PLATFORM_PREFIX))
    found = filter(None, map(_TAINT.fullmatch, ours))
    return [{"key": taint[1], "value": taint[2], "effect": taint[3]} for taint in found]


def _addons(addons: Json, shape: Shape) -> list[Json]:
    assert shape.item is not None
    return [
        {"name": name, **from_arm(shape.item, addon, ())}
        for name, addon in addons.items()
        if addon.get("enabled")
    ]


def _ssh_key(profile: Json, _: Shape) -> str | None:
    keys = lookup(profile, ("ssh", "publicKeys")) or [{}]
    return base64.b64encode(keys[0].get("keyData", "").encode()).decode()


def _ids(references: list[Json], _: Shape) -> list[str]:
    return [reference["id"] for reference in references]


_INVERSES: dict[str, Callable[[Any, Shape], Any]] = {
    "addonProfiles": _addons,
    "outboundIPPrefixes": _ids,
    "outboundIPs": _ids,
    "spotMaxPrice": lambda price, _: f"{price:.5f}".rstrip("0").rstrip("."),
    "sshPublicKey": _ssh_key,
    "taints": _taints,
    "userAssignedIdentityResourceID": lambda identities, _: next(iter(identities), None),
}
"""For the fields whose mark converts the value."""

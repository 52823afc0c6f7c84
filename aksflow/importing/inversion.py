"""Converts an ARM body to a spec, by applying each field's `ArmField` marker in reverse."""

import base64
import re
from collections.abc import Callable
from typing import Any

from cluster_model import names
from cluster_model.api.arm import arm_path
from cluster_model.api.markers import ArmField, SameAs
from cluster_model.api.shape import Shape
from cluster_model.arm.diff import lookup
from cluster_model.resources import field_rules
from cluster_model.resources.paths import Path
from cluster_model.resources.resource_type import Kind
from cluster_model.resources.transition_table import rows_for
from cluster_model.resources.transitions import as_text
from cluster_model.wire import Json

_TAINT = re.compile(r"([^=]+)=(.*):(\w+)")
_SYSTEM_KEY_PREFIXES = (field_rules.PLATFORM_PREFIX, names.CAPZ_TAG_PREFIX, "aks-managed-")


def from_arm(shape: Shape, body: Json, below: Path = ("properties",)) -> Json:
    """The spec for an ARM body, without defaults and disabled options."""
    spec = {}
    for name, child in shape.fields.items():
        for mapping in child.markers_of(ArmField)[:1]:
            path = arm_path(mapping, name, below)
            found = lookup(body, path)
            value: Any
            if found is None:
                value = [] if child.required and child.form == "list" else None
            elif name in _INVERSES:
                value = _INVERSES[name](found, child)
            else:
                value = from_arm(child, body, path) if child.fields else _plain(child, found)
            if _is_significant(child, path, value):
                spec[name] = value
    return spec


def is_system_key(key: str) -> bool:
    """Whether AKS, CAPZ or aksflow sets this tag or label."""
    return names.is_reserved_tag(key) or key.startswith(_SYSTEM_KEY_PREFIXES)


def _is_significant(shape: Shape, path: Path, value: Any) -> bool:
    if value is None or value == {}:
        return False
    if shape.required:
        return True
    if path in field_rules.IMPLIED:
        return value != shape.default and as_text(path, value) != as_text(path, None)
    if shape.default is None and value is False and not shape.markers_of(SameAs):
        return not any(rows_for(kind, path) for kind in (Kind.CLUSTER, Kind.POOL))
    return value not in ([], "", shape.default, {"enabled": False}) and (
        value is not False or shape.default is True
    )


def _plain(shape: Shape, value: Any) -> Any:
    if shape.enum:
        spellings = {"none": None} | {choice.lower(): choice for choice in shape.enum}
        return spellings.get(str(value).lower(), value)
    if shape.form == "map" and isinstance(value, dict):
        return {key: entry for key, entry in value.items() if not is_system_key(key)}
    return value


def _taints(taints: list[str], _: Shape) -> list[Json]:
    """The user's taints. One with no value is left unmanaged, since the field would add an `=`."""
    custom = (taint for taint in taints if not taint.startswith(field_rules.PLATFORM_PREFIX))
    found = filter(None, map(_TAINT.fullmatch, custom))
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


def _node_provisioning(profile: Json, shape: Shape) -> Json | None:
    return from_arm(shape, profile, ()) if profile.get("mode") == "Auto" else None


def _ids(references: list[Json], _: Shape) -> list[str]:
    return [reference["id"] for reference in references]


_INVERSES: dict[str, Callable[[Any, Shape], Any]] = {
    "addonProfiles": _addons,
    "nodeProvisioningProfile": _node_provisioning,
    "outboundIPPrefixes": _ids,
    "outboundIPs": _ids,
    "spotMaxPrice": lambda price, _: f"{price:.5f}".rstrip("0").rstrip("."),
    "sshPublicKey": _ssh_key,
    "taints": _taints,
    "userAssignedIdentityResourceID": lambda identities, _: next(iter(identities), None),
}
"""The inverse functions of the fields whose mapping converts the value."""

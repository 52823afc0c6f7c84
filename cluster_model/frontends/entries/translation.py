"""Translates the spec of an ASO object to an ARM body.

Such a spec is the body with `properties` flattened into it, and with references where ARM has IDs.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any, Protocol

from cluster_model.api.overlay import MAX_DEPTH
from cluster_model.frontends.entries.entry import EntryError
from cluster_model.frontends.entries.inputs import FROM_CONFIG
from cluster_model.wire import Json

REFERENCES = {
    "applicationSecurityGroupsReferences": "applicationSecurityGroups",
    "capacityReservationGroupReference": "capacityReservationGroupID",
    "containerRegistryReference": "containerRegistryId",
    "diskEncryptionSetReference": "diskEncryptionSetID",
    "diskEncryptionSetIDReference": "diskEncryptionSetID",
    "dnsZoneResourceReferences": "dnsZoneResourceIds",
    "hostGroupReference": "hostGroupID",
    "keyVaultReference": "keyVaultId",
    "keyVaultResourceReference": "keyVaultResourceId",
    "logAnalyticsWorkspaceResourceReference": "logAnalyticsWorkspaceResourceId",
    "nodePublicIPPrefixReference": "nodePublicIPPrefixID",
    "podSubnetReference": "podSubnetID",
    "proximityPlacementGroupReference": "proximityPlacementGroupID",
    "reference": "id",
    "resourceReference": "resourceId",
    "sourceResourceReference": "sourceResourceId",
    "subnetReference": "subnetId",
    "vnetSubnetReference": "vnetSubnetID",
}
"""The ARM name of each reference in a cluster or a pool. The suffix follows no rule."""
_ALL_REFERENCES = REFERENCES | {
    "clusterResourceReference": "clusterResourceId",
    "delegatedManagedIdentityResourceReference": "delegatedManagedIdentityResourceId",
    "privateLinkServiceReference": "privateLinkServiceId",
    "roleDefinitionReference": "roleDefinitionId",
}
REFERENCE_NAMES = {arm: name for name, arm in reversed(_ALL_REFERENCES.items())}
"""The reference for each ARM name. Where versions differ, it is the first that is listed."""
NOT_SENT = ("azureName", "owner", "operatorSpec", "originalVersion")
IDENTITIES = "spec.identity.userAssignedIdentities"
_FREE_FORM_MAPS = ("tags", "nodeLabels", "config", "configurationSettings")


class Lookup(Protocol):
    """What a spec's references stand for. Each method raises `EntryError` for a bad one."""

    def id_of(self, reference: Any, field: str) -> str: ...

    def config_value(self, reference: Any, field: str) -> str | None: ...

    def unknown(self, field: str) -> EntryError:
        """The error for a reference that ARM has no known name for."""


def to_arm(
    spec: Json, lookup: Lookup, top: Collection[str], flattened: Collection[str] = ()
) -> Json:
    """The body. `top` and `flattened` are as in `EntryKind`. Nulls are kept."""
    flat = rewrite_fields(spec, partial(_arm_field, lookup), MAX_DEPTH)
    for name in flattened:
        if isinstance(items := flat.get(name), list):
            flat[name] = [_nested(item, ("name",)) for item in items]
    body: Json = _nested(flat, top)
    return body


def spec_field(path: tuple[str, ...]) -> str:
    """The field of a spec that a path in its ARM body came from."""
    parts = [REFERENCE_NAMES.get(part, part) for part in path if part != "properties"]
    return "spec" + "".join(f"[{part}]" if part.isdecimal() else f".{part}" for part in parts)


def rewrite_fields(
    spec: Json, rewrite: Callable[[Json, str, str], Json | None], max_depth: int | None = None
) -> Json:
    """A copy of the spec with some fields replaced. Free-form maps are kept as they are.

    `rewrite` gets a block, one of its keys and that field's path. It returns the fields that take
    its place, or None to keep the key and rewrite what is below it.
    """

    def visit(value: Any, field: str) -> Any:
        if max_depth is not None and field.count(".") + field.count("[") > max_depth:
            raise EntryError("", f"is nested more than {max_depth} deep at {field}")
        if isinstance(value, list):
            return [visit(item, f"{field}[{index}]") for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        result: Json = {}
        for key, item in value.items():
            here = f"{field}.{key}"
            if key in _FREE_FORM_MAPS:
                result[key] = item
            else:
                result |= rewrite(value, key, here) or {key: visit(item, here)}
        return result

    rewritten: Json = visit(spec, "spec")
    return rewritten


def _nested(flat: Any, top: Collection[str]) -> Any:
    if not isinstance(flat, dict):
        return flat
    properties = {key: value for key, value in flat.items() if key not in top}
    return {key: value for key, value in flat.items() if key in top} | {"properties": properties}


def _arm_field(lookup: Lookup, block: Json, key: str, field: str) -> Json | None:
    item = block[key]
    if key in _ALL_REFERENCES:
        _check_alone(block, _ALL_REFERENCES[key], field)
        return {_ALL_REFERENCES[key]: _ids(item, field, lookup)}
    if field == IDENTITIES and isinstance(item, list):
        references = [each.get("reference") if isinstance(each, dict) else 0 for each in item]
        return {key: {identity: {} for identity in _ids(references, field, lookup)}}
    if str(key).endswith(FROM_CONFIG):
        _check_alone(block, name := key.removesuffix(FROM_CONFIG), field)
        return {name: lookup.config_value(item, field)}
    if str(key).endswith(("Reference", "References")):
        raise lookup.unknown(field)
    return None


def _check_alone(block: Json, other: str, field: str) -> None:
    if block.get(other) is not None:
        raise EntryError(field, f"cannot be set together with {other}; remove one")


def _ids(reference: Any, field: str, lookup: Lookup) -> Any:
    if isinstance(reference, list):
        return [lookup.id_of(each, field) for each in reference]
    return None if reference is None else lookup.id_of(reference, field)

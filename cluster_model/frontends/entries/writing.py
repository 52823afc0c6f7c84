"""Writes an ARM resource as an entry. It is the inverse of `translation.py`."""

import re
from collections.abc import Collection
from typing import Any

from cluster_model import names
from cluster_model.arm import diff
from cluster_model.contract.declared import Export, Resource
from cluster_model.frontends.entries.catalog import ANY_OWNER, BY_RESOURCE_KIND, EntryKind
from cluster_model.frontends.entries.exports import SECTIONS
from cluster_model.frontends.entries.lookup import ARM_ID
from cluster_model.frontends.entries.settings import SKIP
from cluster_model.frontends.entries.translation import IDENTITIES, REFERENCE_NAMES, rewrite_fields
from cluster_model.nested import merged
from cluster_model.resources.paths import from_id
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json


def from_resource(resource: Resource, name: str = "", owner: str = "") -> Json:
    """The entry that declares the resource, with its defaults and initial values spelt out."""
    kind = BY_RESOURCE_KIND[resource.ref.kind]
    body = merged(resource.initial, resource.defaults, resource.body)
    for each in resource.secrets:
        source = {"name": each.secret.name} | ({"key": each.key} if each.key else {})
        body = diff.put(body, from_id(each.path), source)
    entry = from_body(resource.ref, body, name, owner)
    if resource.api_version:
        entry["apiVersion"] = f"{kind.group}/v1api{resource.api_version.replace('-', '')}"
    if operator_spec := _operator_spec(kind, resource.exports):
        entry["spec"]["operatorSpec"] = operator_spec
    annotations = {}
    if (credential := resource.credential) and credential.secret and not credential.name:
        annotations[names.CREDENTIAL_FROM_ANNOTATION] = credential.secret.name
    if resource.read_only:
        annotations[names.RECONCILE_POLICY_ANNOTATION] = SKIP
    if annotations:
        entry["metadata"]["annotations"] = annotations
    return entry


def from_body(ref: Ref, body: Json, name: str = "", owner: str = "") -> Json:
    """The entry for a body at this address.

    `name` is the entry's, by default derived from its name in Azure. `owner` is the name of its
    owner's entry. Without one, and for a role assignment, the owner is given by its ID.
    """
    kind, name = BY_RESOURCE_KIND[ref.kind], name or entry_name(ref)
    address: Json = {} if name == ref.name else {"azureName": ref.name}
    if owner and kind.owner not in ("", ANY_OWNER):
        address["owner"] = {"name": owner}
    elif kind.owner:
        address["owner"] = {"armId": _owner_id(ref)}
    return {
        "apiVersion": kind.api_version,
        "kind": kind.name,
        "metadata": {"name": name},
        "spec": address | to_spec(body, kind.top, kind.flattened),
    }


def entry_name(ref: Ref) -> str:
    """A valid object name. A child's starts with its parent's, as CAPZ names pools and subnets."""
    joined = "-".join(ref.names) or ref.group
    return re.sub("[^a-z0-9]+", "-", joined.lower()).strip("-") or "resource"


def to_spec(body: Json, top: Collection[str], flattened: Collection[str] = ()) -> Json:
    """The spec that `translation.to_arm` turns into the body, less the body's own ID and type."""
    flat = _flat(body, top)
    for name in flattened:
        if isinstance(items := flat.get(name), list):
            flat[name] = [_flat(item, ("name",)) for item in items]
    return rewrite_fields(flat, _reference_field)


def _owner_id(ref: Ref) -> str:
    if ref.scope:
        return ref.scope
    # A fleet has no `Kind`, so the parent of its member's address is the resource group.
    is_under_fleet = ref.parent.names != ref.names[:-1]
    return ref.id.rsplit("/", 2)[0] if is_under_fleet else ref.parent.id


def _flat(nested: Any, top: Collection[str]) -> Any:
    if not isinstance(nested, dict):
        return nested
    kept = {key: value for key, value in nested.items() if key in top}
    return kept | (nested.get("properties") or {})


def _reference_field(block: Json, key: str, field: str) -> Json | None:
    item = block[key]
    if key in REFERENCE_NAMES and _is_id(item):
        return {REFERENCE_NAMES[key]: _references(item)}
    if field == IDENTITIES and isinstance(item, dict):
        return {key: [{"reference": _references(identity)} for identity in item]}
    return None


def _is_id(value: Any) -> bool:
    """Some fields with a reference's name hold other things, such as a list of objects."""
    ids = value if isinstance(value, list) else [value]
    return bool(ids) and all(isinstance(each, str) and ARM_ID.fullmatch(each) for each in ids)


def _references(ids: str | list[str]) -> Json | list[Json]:
    return [{"armId": each} for each in ids] if isinstance(ids, list) else {"armId": ids}


def _operator_spec(kind: EntryKind, exports: Collection[Export]) -> Json:
    """The `operatorSpec` of the exports, without those that only an annotation can ask for."""
    found = (
        {section: {field: {"name": export.name, "key": export.key}}}
        for export in exports
        for section, sources in kind.exports.items()
        for field, source in sources.items()
        if (SECTIONS[section], source) == (export.kind, export.source)
    )
    return merged(*found)

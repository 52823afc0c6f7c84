"""Builds one entry's ARM body, and finds the errors that do not depend on other objects."""

from cluster_model.arm import diff
from cluster_model.frontends.entries import addresses, exports, settings, translation
from cluster_model.frontends.entries.catalog import KINDS
from cluster_model.frontends.entries.entry import Entry, EntryError, api_version_of, kind_of, quoted
from cluster_model.frontends.entries.lookup import EntryLookup
from cluster_model.frontends.entries.resolved import Resolved
from cluster_model.frontends.metadata import text
from cluster_model.nested import merge_patch
from cluster_model.resources.paths import parse
from cluster_model.resources.refs import Kind, Ref

_ROLE = "roleDefinitionReference"
_ANYWHERE = Ref(kind=Kind.GROUP, subscription="any", group="any")


def resolve_body(each: Resolved, lookup: EntryLookup) -> None:
    """Sets `body`, `secrets` and `role_name`, or raises `EntryError`."""
    kind = KINDS[each.entry.key.kind]
    spec = {k: v for k, v in each.entry.spec.items() if k not in translation.NOT_SENT}
    for name in (*kind.secret_fields, *kind.secret_maps):
        if (reference := diff.lookup(spec, parse(name))) is not None:
            each.secrets.append(lookup.secret(reference, name, whole=name in kind.secret_maps))
            spec = diff.put(spec, parse(name), None)
    if role_name := text(spec, _ROLE, "wellKnownName"):
        each.role_name = quoted(role_name)
        del spec[_ROLE]
    body = translation.to_arm(spec, lookup, kind.top, kind.flattened)
    if found := kind.validator.first_error(body):
        raise EntryError(translation.spec_field(found[0]), found[1])
    if "location" in kind.top and not body.get("location"):
        raise EntryError("spec.location", "is required")
    each.body = {key: value for key, value in merge_patch({}, body).items() if value != {}}


def own_error(entry: Entry) -> EntryError | None:
    """Its first error, if every entry, Secret and ConfigMap that it names exists."""
    lookup = EntryLookup("", {}, lambda key, field: _ANYWHERE, lambda source, field: None)
    try:
        kind = kind_of(entry)
        api_version_of(entry, kind)
        settings.of_entry(entry, kind)
        exports.of_entry(entry, kind)
        resolve_body(Resolved(entry), lookup)
        addresses.azure_name(entry, kind)
    except EntryError as error:
        return error
    return None

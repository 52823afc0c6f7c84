"""An entry's address in Azure, from its name and its owner's ID."""

import re
import uuid
from functools import cache

from cluster_model.api import values
from cluster_model.api.pool import POOL_NAME
from cluster_model.frontends.entries.catalog import ANY_OWNER, ROLE_ASSIGNMENT, EntryKind
from cluster_model.frontends.entries.entry import Entry, EntryError
from cluster_model.frontends.metadata import namespace_of, text
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.types import TYPES

_SUBSCRIPTION = r"/?subscriptions/(?P<subscription>[-\w]+)"
_GROUP = r"/resourcegroups/(?P<group>[^/]+)"
_ANY_SCOPE = re.compile(
    rf"{_SUBSCRIPTION}(?:{_GROUP}(?:/providers(?:/(?:\.?[^./?%#\\\s])+){{3,}})?)?", re.IGNORECASE
)
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# ASO derives role assignments' names in this namespace. Using it finds those that ASO made.
_ROLE_NAMES = uuid.UUID("9a329043-7ad7-4b1c-812f-9c7a93d6392a")
_MAX_ID = 1024
_NAMES = {Kind.GROUP: values.GROUP_NAME, Kind.POOL: POOL_NAME}


def azure_name(entry: Entry, kind: EntryKind) -> str:
    given = entry.spec.get("azureName")
    field, name = ("spec.azureName", given) if given else ("metadata.name", entry.key.name)
    if kind is ROLE_ASSIGNMENT:
        return _role_assignment_name(entry, given)
    pattern = _NAMES.get(kind.kind, values.NAME)
    if not pattern.accepts(name):
        fix = "" if given else "; rename it, or set spec.azureName"
        raise EntryError(field, pattern.message + fix)
    return str(name)


def child_of(owner_id: str, kind: EntryKind, name: str) -> Ref:
    """The address under the owner. Raises unless the ID is of the type that owns this kind."""
    pattern = _ANY_SCOPE if kind.owner == ANY_OWNER else _owner_pattern(kind.kind)
    if (ref := _parsed(owner_id, pattern, kind.kind, name)) is None:
        example = "/subscriptions/ID/resourceGroups/GROUP" + _owner_path(kind.kind)
        owner = "resource" if kind.owner == ANY_OWNER else kind.owner
        message = f"must be the ID of a {owner}, such as {example.replace('{}', 'NAME')}"
        raise EntryError("spec.owner.armId", message)
    if kind.owner == ANY_OWNER:
        return ref.model_copy(update={"scope": "/" + owner_id.removeprefix("/")})
    return ref


def parse(resource_id: str, kind: Kind) -> Ref | None:
    """The address that an ID of this type stands for. None if it is of another type."""
    return _parsed(resource_id, _pattern(TYPES[kind].path), kind)


def _parsed(text: str, pattern: re.Pattern[str], kind: Kind, *more: str) -> Ref | None:
    if len(text) > _MAX_ID or not (found := pattern.fullmatch(text)):
        return None
    subscription, group, *names = found.groups()
    if not all(map(values.NAME.accepts, [subscription, *names])):
        return None
    if group and not values.GROUP_NAME.accepts(group):
        return None
    return Ref(kind=kind, subscription=subscription, group=group or "", names=(*names, *more))


def _owner_path(kind: Kind) -> str:
    """The type's path up to the name of its owner. Empty if that is the resource group."""
    return "".join(f"{part}{{}}" for part in TYPES[kind].path.split("{}")[:-2])


def _owner_pattern(kind: Kind) -> re.Pattern[str]:
    return _pattern(_owner_path(kind))


@cache
def _pattern(path: str) -> re.Pattern[str]:
    names = "([^/]+)".join(map(re.escape, path.split("{}")))
    return re.compile(_SUBSCRIPTION + _GROUP + names, re.IGNORECASE)


def _role_assignment_name(entry: Entry, given: object) -> str:
    if given and not (isinstance(given, str) and _UUID.fullmatch(given)):
        raise EntryError("spec.azureName", "must be a UUID; remove it to have one derived")
    if given or _UUID.fullmatch(entry.key.name):
        return str(given or entry.key.name)
    if text(entry.spec, "operatorSpec", "namingConvention").lower() not in ("", "stable"):
        raise EntryError(
            "spec.operatorSpec.namingConvention",
            "must be stable, since a random name could not be found again; remove it, or set "
            "spec.azureName to a UUID",
        )
    namespace, owner = namespace_of(entry.holder), entry.spec.get("owner")
    named = f"{text(owner, 'group')}/{text(owner, 'kind')}:{namespace}/{text(owner, 'name')}"
    own = f"{ROLE_ASSIGNMENT.name}/{ROLE_ASSIGNMENT.group}:{namespace}/{entry.key.name}"
    seed = f"{text(owner, 'armId') or named}:{own}"
    return str(uuid.uuid5(_ROLE_NAMES, seed.encode(errors="replace").decode()))

"""What differs between a declared resource and the live one, compared as Azure compares.

Only the fields that we own are compared: those declared now, and those that the ledger says
were declared before. That distinguishes a removal from something that another writer added.
The exception is a set that grants access, where an entry that another writer added is drift.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cluster_model.arm import excerpts
from cluster_model.contract.declared import Resource
from cluster_model.contract.ledger import PENDING, Entry
from cluster_model.resources import field_rules, transition_table
from cluster_model.resources.paths import Path, from_id, show, to_id
from cluster_model.resources.resource_type import Kind
from cluster_model.resources.transitions import Effect, Transition
from cluster_model.resources.types import TYPES
from cluster_model.wire import Json, digest

_ABSENT = digest(None, 6)
"""In the ledger, marks a member that a null has removed."""


@dataclass(frozen=True)
class Change:
    path: Path
    want: Any
    """None removes the field."""
    have: Any
    drift: bool = False
    """True if Azure changed after the value was applied. False if the manifest changed."""
    immutable: bool = False
    """True if Azure refuses it on this resource."""
    transition: Transition = transition_table.ANY_OTHER
    """Its row in the table of transitions."""
    one_way: bool = False
    """True if Azure would refuse to change it back."""

    @property
    def rolls_nodes(self) -> bool:
        return self.transition.effect is Effect.ROLLS_NODES

    @property
    def field(self) -> str:
        return show(self.path)

    def __str__(self) -> str:
        have, want = describe_both(self.have, self.want)
        return f"{self.field}: {have} -> {want}"


@dataclass(frozen=True)
class Comparison:
    changes: tuple[Change, ...]
    applied: dict[str, str]
    """The new value of the ledger entry's `applied`."""
    left: tuple[tuple[Path, Any], ...] = ()
    """Fields that are no longer declared, and that stay because they have no known default."""


def describe(value: Any) -> str:
    """A value as short text. To compare two values, use `describe_both`."""
    return excerpts.of_value(value)


def describe_both(have: Any, want: Any) -> tuple[str, str]:
    """A live and a declared value as short texts that show where they differ."""
    return excerpts.of_pair(have, want, lambda h, w: _same(w, h, exact=False))


def compare(resource: Resource, entry: Entry, live: Json, *, settled: bool) -> Comparison:
    """Compares the owned fields. With `settled`, a matching value is recorded as applied."""
    kind = resource.ref.kind
    have = expand(live)
    owned = _new_defaults(resource, have) | owned_fields(resource, entry)
    changes: list[Change] = []
    applied: dict[str, str] = {}

    for path, want in owned.items():
        field, value_digest, found = to_id(path), digest(want, 6), lookup(have, path)
        was_in_place = entry.applied.get(field) == value_digest
        matches = _matches(want, found, path) or (
            found is None and _is_hidden(kind, path, want, have)
        )
        applied[field] = value_digest if was_in_place or (matches and settled) else PENDING
        if not matches:
            changes.append(Change(path, want, found, was_in_place))

    # The members of collections that a null in an overlay removes.
    for path in map(from_id, resource.omitted):
        if path[:-1] in field_rules.COLLECTIONS and path not in owned:
            was_absent = entry.applied.get(to_id(path)) == _ABSENT
            undo = _undo(kind, path, have, owned)
            applied[to_id(path)] = _ABSENT if was_absent or not undo else PENDING
            changes += [replace(undo, drift=was_absent)] if undo else []

    # The fields that are no longer declared. An earlier release recorded a collection as one field.
    still_owned = {_fold(each) for path in owned for each in (path, path[:-1] or path)}
    left = []
    for field in sorted(entry.applied.keys() - applied.keys()):
        path = from_id(field)
        if _fold(path) in still_owned or entry.applied[field] == _ABSENT:
            continue
        if undo := _undo(kind, path, have, owned):
            changes.append(undo)
            applied[field] = PENDING
        elif _is_left_in_place(path, found := lookup(have, path)):
            left.append((path, found))
    for extra in _undeclared_members(owned, entry, have):
        changes.append(extra)
        if not extra.drift:
            # Keeps the removal from being reported as drift until it is done.
            applied[to_id(extra.path)] = PENDING
    if not settled or any(not change.drift for change in changes):
        # The next write may remove them, so they are not reported yet.
        applied |= {to_id(path): PENDING for path, _ in left}
        left = []

    unique = {change.path: change for change in changes}
    return Comparison(
        classified(kind, [unique[p] for p in sorted(unique)], live), applied, tuple(left)
    )


def classified(kind: Kind, changes: Sequence[Change], live: Json) -> tuple[Change, ...]:
    """Returns the changes, each with how Azure would make it."""
    after = expand(live) if changes else live
    for change in changes:
        after = put(after, change.path, change.want)

    def with_its_row(change: Change) -> Change:
        row = transition_table.find(kind, change.path, change.have, change.want, live, after)
        back = transition_table.find(kind, change.path, change.want, change.have, after, live)
        refused = row.effect.is_refused
        one_way = back.effect.is_refused and not refused
        return replace(change, immutable=refused, transition=row, one_way=one_way)

    return tuple(map(with_its_row, changes))


def _is_hidden(kind: Kind, path: Path, want: Any, have: Json) -> bool:
    """Whether a field that is absent from the live body counts as applied."""
    if listed := field_rules.ALSO_LISTED_IN.get(path):
        return isinstance(shown := lookup(have, listed), list) and want in shown
    return TYPES[kind].write_only.covers(path)


def owned_fields(resource: Resource, entry: Entry) -> dict[Path, Any]:
    """The declared fields, and the defaults that we have applied or created the resource with."""
    defaults = {
        path: value
        for path, value in leaves(expand(resource.defaults))
        if entry.made or to_id(path) in entry.applied
    }
    return defaults | dict(leaves(expand(resource.body)))


def _new_defaults(resource: Resource, have: Json) -> dict[Path, Any]:
    return {
        path: value
        for path, value in leaves(resource.defaults)
        if path[:-1] in field_rules.BRING_THEIR_DEFAULTS and lookup(have, path[:-1]) is None
    }


def _undeclared_members(owned: Mapping[Path, Any], entry: Entry, have: Json) -> Iterator[Change]:
    """Yields a removal for each member of an `OWNED_WHOLE` set that the ledger does not list."""
    for collection in field_rules.OWNED_WHOLE:
        declared = [path for path in owned if path[:-1] == collection]
        members = lookup(have, collection)
        # Templates render an empty list by default, and emptying the ranges allows every address.
        if not declared or not isinstance(members, dict):
            continue
        recorded = [path for path in map(from_id, entry.applied) if path[:-1] == collection]
        known = {_fold(path) for path in (*declared, *recorded)}
        for name, member in members.items():
            if _fold(path := (*collection, name)) not in known:
                # Declaring the set for the first time is an edit, so every drift policy applies it.
                yield Change(path, None, member, drift=bool(recorded))


def _undo(kind: Kind, path: Path, have: Json, owned: Mapping[Path, Any]) -> Change | None:
    """Returns the change that reverts a field which is no longer declared, if one is needed."""
    found = lookup(have, path)
    if path[:-1] in field_rules.COLLECTIONS:
        stays = found is None or path in field_rules.ALWAYS_PRESENT
        return None if stays else Change(path, None, found)
    if _is_unset(found, path):
        return None
    if TYPES[kind].removable.covers(path):
        return Change(path, None, found)
    if outbound_source(path):
        if any(outbound_source(other) for other in owned):
            return None
        path, default = field_rules.DEFAULT_OUTBOUND
        found = lookup(have, path)
    elif path in field_rules.RESETS:
        default = field_rules.RESETS[path]
    else:
        return None
    if _matches(default, found, path):
        return None
    return Change(path, default, found)


def _is_unset(found: Any, path: Path) -> bool:
    return found is None or _same(field_rules.IMPLIED.get(path), found, exact=False)


def _is_left_in_place(path: Path, found: Any) -> bool:
    undone = path in field_rules.RESETS or outbound_source(path)
    return not (undone or path == field_rules.COUNT or _is_unset(found, path))


def outbound_source(path: Path) -> Path | None:
    return next((s for s in field_rules.OUTBOUND_SOURCES if path[: len(s)] == s), None)


def _matches(want: Any, have: Any, path: Path) -> bool:
    if have is None and path[:-1] in field_rules.COLLECTIONS:
        return False
    if have is None and path in field_rules.IGNORED_WHEN_ABSENT:
        return True
    if have is None:
        have = field_rules.IMPLIED.get(path)
    elif path in field_rules.SATISFIED and type(want) is type(have):
        return field_rules.SATISFIED[path](want, have)
    if chosen := field_rules.CHOSEN_BY_AZURE.get(path[:-1]):
        want = {name: value for name, value in want.items() if name != chosen}
    is_id = field_rules.MAY_HOLD_IDS.covers(path) and str(want).lower().startswith(
        "/subscriptions/"
    )
    return _same(want, have, exact=field_rules.EXACT_VALUES.covers(path) and not is_id)


def _same(want: Any, have: Any, *, exact: bool) -> bool:
    """Whether the live value matches the declared one.

    Azure adds members to objects, reorders lists, and drops what is false, zero or empty.
    """
    if isinstance(want, dict):
        found = have if isinstance(have, dict) else {}
        return all(_same(v, found.get(key_in(found, k)), exact=exact) for k, v in want.items())
    if want is None or have is None:
        return not want and not have
    if isinstance(want, list):
        return (
            isinstance(have, list)
            and all(any(_same(w, h, exact=exact) for h in have) for w in want)
            and all(any(_same(w, h, exact=exact) for w in want) for h in have)
        )
    if isinstance(want, str) and isinstance(have, str) and not exact:
        return "".join(want.lower().split()) == "".join(have.lower().split())
    if isinstance(want, float) and isinstance(have, int | float):
        return math.isclose(want, have, rel_tol=1e-6)  # The API stores prices as 32-bit floats.
    return bool(want == have)


def leaves(body: Json, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each field of an expanded body. A list, or a member of a collection, is one field."""
    for name, value in body.items():
        if isinstance(value, dict) and path not in field_rules.COLLECTIONS:
            yield from leaves(value, (*path, name))
        elif value is not None:
            yield (*path, name), value


def expand(body: Json) -> Json:
    """The body with its member lists turned into maps. The original is left as it is."""
    for path, identify in field_rules.MEMBER_LISTS.items():
        if isinstance(members := lookup(body, path), list):
            body = put(body, path, {identify(member): member for member in members})
    return body


def collapse(body: Json) -> Json:
    """The inverse of `expand`."""
    for path in field_rules.MEMBER_LISTS:
        if isinstance(members := lookup(body, path), dict):
            body = put(body, path, list(members.values()))
    return body


def lookup(body: Any, path: Path) -> Any:
    """The value at the path, or None. Keys match in any case, except in `EXACT_KEYS`."""
    for depth, name in enumerate(path):
        if not isinstance(body, dict):
            return None
        body = body[name] if name in body else body.get(key_at(body, name, path[:depth]))
    return body


def put(body: Json, path: Path, value: Any, _depth: int = 0) -> Json:
    """A copy of the body with the value at the path. None removes what is there."""
    key = key_at(body, path[_depth], path[:_depth])
    if _depth + 1 < len(path):
        inner = body.get(key)
        if value is None and not isinstance(inner, dict):
            return body
        value = put(inner if isinstance(inner, dict) else {}, path, value, _depth + 1)
    if value is None:
        return {name: item for name, item in body.items() if name != key}
    return {**body, key: value}


def key_in(body: Json, name: str) -> str:
    """Returns the key as the body spells it, matching case-insensitively."""
    if name in body:
        return name
    folded = name.lower()
    return next((key for key in body if key.lower() == folded), name)


def key_at(body: Json, name: str, parent: Path) -> str:
    return name if name in body or parent in field_rules.EXACT_KEYS else key_in(body, name)


def _fold(path: Path) -> Path:
    last = path[-1] if path[:-1] in field_rules.EXACT_KEYS else path[-1].lower()
    return (*(name.lower() for name in path[:-1]), last)

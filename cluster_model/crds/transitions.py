"""Generates the CEL transition rules, which reject updates that Azure cannot apply.

These rules are at the root of the object, because they apply only once status shows that the
resource exists. Until then a typo can be fixed.
"""

from collections.abc import Iterator
from dataclasses import replace

from cluster_model.api.kinds import ApiKind
from cluster_model.api.markers import (
    Immutable,
    ListMapKey,
    RequiresReplace,
    TransitionRule,
    Unremovable,
)
from cluster_model.api.shape import Shape, shape_of
from cluster_model.crds.field_cel import Field, is_unchanged
from cluster_model.crds.schema import validation
from cluster_model.crds.table_rules import NEW, OLD, TableRules, refusal
from cluster_model.wire import Json

# One lookup, since every rule starts with this, and a lookup copies its parent's whole schema.
_NOT_CREATED = "oldSelf.?status.?resourceID.orValue('') == ''"


def transition_rules(kind: ApiKind) -> list[Json]:
    """The rules on updates: from the table of transitions, the markers, and the kind itself."""
    if kind.template_of:
        return []  # See `machine_templates`.
    table = TableRules(kind)
    from_markers = _marker_rules(shape_of(kind.spec), NEW, OLD, kind.noun, None, table)
    by_path = (_path_rule(kind, path, marker) for path, marker in kind.immutable.items())
    gated = "resourceID" in kind.status.model_fields
    rules = []
    for transition in (*table.rules(), *from_markers, *by_path, *kind.transition_rules):
        cel = f"{_NOT_CREATED} || ({transition.cel})" if gated else transition.cel
        rule = validation(cel, transition.message, transition.field)
        rules.append(
            rule | ({"messageExpression": transition.message_cel} if transition.message_cel else {})
        )
    return rules


def _path_rule(kind: ApiKind, path: str, immutable: Immutable) -> TransitionRule:
    """The rule for one entry of `ApiKind.immutable`."""
    outer, _, inner = path.partition("[].")
    shape, new, old = _follow(shape_of(kind.spec), outer, NEW, OLD)
    if inner and shape.item:
        # The defaults are computed outside the loops, where they would exceed the cost limit.
        bound = replace(immutable, unset=tuple(f"usual[{i}]" for i in range(len(immutable.unset))))
        in_entry = _is_same(*_follow(shape.item, inner, Field("n"), Field("o")), bound)
        same = (
            f"!({new.is_set(shape)} && {old.is_set(shape)}) || {new}.all(n, {old}.all(o,"
            f" !has(n.name) || !has(o.name) || n.name == '' || n.name != o.name || ({in_entry})))"
        )
        same = f"[[{', '.join(immutable.unset)}]].all(usual, {same})" if immutable.unset else same
    else:
        same = _is_same(shape, new, old, immutable)
    how = f" an entry's {inner}" if inner else ""
    return refusal(f"spec.{outer}", same, kind.noun, replaceable=False, how=how)


def _follow(shape: Shape, path: str, new: Field, old: Field) -> tuple[Shape, Field, Field]:
    for name in path.split("."):
        shape, new, old = shape.fields[name], new.child(name), old.child(name)
    return shape, new, old


def _is_same(shape: Shape, new: Field, old: Field, immutable: Immutable) -> str:
    if (shape.item or shape).fields:
        same = (
            f"{new.is_set(shape)} ? {old.is_set(shape)} && {new} == {old} : !({old.is_set(shape)})"
        )
    else:
        same = is_unchanged(shape, new, old, immutable)
    return f"!({immutable.once}) || ({same})" if immutable.once else same


def _marker_rules(
    shape: Shape, new: Field, old: Field, noun: str, immutable: Immutable | None, table: TableRules
) -> Iterator[TransitionRule]:
    """The rules of a field and those inside it. `immutable` is an enclosing block's marker."""
    immutable = next(iter(shape.markers_of(Immutable)), immutable)
    field = ".".join(("spec", *new.path))
    for unremovable in shape.markers_of(Unremovable):
        verb = "be emptied" if shape.form == "list" else "be removed"
        verb = "lose entries" if shape.markers_of(ListMapKey) else verb
        stays = " || ".join([_stays(shape, new, old, unremovable), *table.no_change(new.path)])
        message = f"cannot {verb} once the {noun} exists; {unremovable.instead}"
        yield TransitionRule(field, stays, message)
    if shape.fields:
        for name, child in shape.fields.items():
            inner_new, inner_old = new.child(name), old.child(name)
            yield from _marker_rules(child, inner_new, inner_old, noun, immutable, table)
    elif shape.item and shape.markers_of(ListMapKey):
        key = shape.markers_of(ListMapKey)[0].key
        for inner in _marker_rules(shape.item, Field("n"), Field("o"), "entry", immutable, table):
            yield TransitionRule(
                field,
                f"!({new.is_set(shape)} && {old.is_set(shape)})"
                f" || {new}.all(n, {old}.all(o, n.{key} != o.{key} || ({inner.cel})))",
                f"{inner.field.removeprefix('spec.')} cannot change; remove the entry, and add "
                "it again once it has been deleted",
            )
    elif immutable:
        same = _is_same(shape, new, old, immutable)
        yield refusal(field, same, noun, replaceable=isinstance(immutable, RequiresReplace))


def _stays(shape: Shape, new: Field, old: Field, unremovable: Unremovable) -> str:
    now = new.is_set(shape)
    if shape.fields.get("enabled"):  # A feature that is disabled may be removed.
        switch = old.child("enabled")
        now = f"{now} || has({switch}) && !{switch}"
    for keyed in shape.markers_of(ListMapKey):
        same = f"n.{keyed.key}.lowerAscii() == o.{keyed.key}.lowerAscii()"
        now = f"{old}.all(o, {unremovable.unless} || {now} && {new}.exists(n, {same}))"
    return f"!({old.has_value(shape)}) || {now}"

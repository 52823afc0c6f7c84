"""Generates the CEL transition rules, which reject updates that Azure cannot apply.

These rules are at the root of the object, because they apply only once status shows that the
resource exists. Until then a typo can be fixed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from cluster_model.api.kinds import POOL, ApiKind
from cluster_model.api.markers import (
    Immutable,
    Irreversible,
    ListMapKey,
    RequiresReplace,
    TransitionRule,
)
from cluster_model.api.shape import Shape, shape_of
from cluster_model.crds.schema import validation
from cluster_model.wire import Json

_NOT_CREATED = (
    "!has(oldSelf.status) || !has(oldSelf.status.resourceID) || oldSelf.status.resourceID == ''"
)
_ROTATE = (
    "Azure cannot change this in place; set spec.replacementPolicy: Rotate to have the pool's "
    "nodes replaced, or restore the old value"
)


@dataclass(frozen=True)
class _Field:
    """A field of the old or the new object."""

    root: str
    path: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ".".join((self.root, *self.path))

    def child(self, name: str) -> "_Field":
        return _Field(self.root, (*self.path, name))

    def is_set(self, shape: Shape) -> str:
        """CEL for whether the field is set. An empty string or list counts as unset."""
        steps = [_Field(self.root, self.path[: end + 1]) for end in range(len(self.path))]
        tests = [f"has({step})" for step in steps]
        if shape.form in ("string", "list"):
            tests.append(f"size({self}) > 0")
        return " && ".join(tests)


def transition_rules(kind: ApiKind) -> list[Json]:
    spec = shape_of(kind.spec)
    noun = "pool" if kind is POOL else "cluster"
    from_markers = _marker_rules(spec, _Field("self.spec"), _Field("oldSelf.spec"), noun, None)
    gated = "resourceID" in kind.status.model_fields
    rules = []
    for transition in (*from_markers, *kind.transition_rules):
        cel = f"{_NOT_CREATED} || ({transition.cel})" if gated else transition.cel
        rule = validation(cel, transition.message, transition.field)
        rules.append(
            rule | ({"messageExpression": transition.message_cel} if transition.message_cel else {})
        )
    return rules


def _marker_rules(
    shape: Shape, new: _Field, old: _Field, noun: str, immutable: Immutable | None
) -> Iterator[TransitionRule]:
    immutable = next(iter(shape.markers_of(Immutable)), immutable)
    field = ".".join(("spec", *new.path))
    for irreversible in shape.markers_of(Irreversible):
        verb = {"boolean": "be turned off", "list": "lose entries"}.get(shape.form, "be removed")
        if shape.form == "list" and not shape.markers_of(ListMapKey):
            verb = "be emptied"
        message = f"cannot {verb} once the {noun} exists; {irreversible.instead}"
        yield TransitionRule(field, _is_not_reverted(shape, new, old, irreversible), message)
    if shape.fields:
        for name, child in shape.fields.items():
            yield from _marker_rules(child, new.child(name), old.child(name), noun, immutable)
    elif shape.item and shape.markers_of(ListMapKey):
        key = shape.markers_of(ListMapKey)[0].key
        for inner in _marker_rules(shape.item, _Field("n"), _Field("o"), "entry", immutable):
            yield TransitionRule(
                field,
                f"!({new.is_set(shape)} && {old.is_set(shape)})"
                f" || {new}.all(n, {old}.all(o, n.{key} != o.{key} || ({inner.cel})))",
                f"{inner.field.removeprefix('spec.')} cannot change; remove the entry, and add "
                "it again once it has been deleted",
            )
    elif isinstance(immutable, RequiresReplace):
        same = _is_unchanged(shape, new, old, immutable)
        yield TransitionRule(field, f"self.spec.replacementPolicy == 'Rotate' || ({same})", _ROTATE)
    elif immutable:
        message = (
            f"cannot change once the {noun} exists; restore the old value, or create a new {noun}"
        )
        yield TransitionRule(field, _is_unchanged(shape, new, old, immutable), message)


def _is_not_reverted(shape: Shape, new: _Field, old: _Field, irreversible: Irreversible) -> str:
    was, now = old.is_set(shape), new.is_set(shape)
    if shape.form == "boolean":
        was, now = f"{was} && {old}", f"{now} && {new}"
    for keyed in shape.markers_of(ListMapKey):
        same = f"n.{keyed.key}.lowerAscii() == o.{keyed.key}.lowerAscii()"
        now = f"{old}.all(o, {irreversible.unless} || {now} && {new}.exists(n, {same}))"
    return f"!({was}) || {now}"


def _is_unchanged(shape: Shape, new: _Field, old: _Field, immutable: Immutable) -> str:
    def normalized(field: object) -> str:
        ignored = f".replace('{immutable.ignoring}', '')" if immutable.ignoring else ""
        return f"{field}.lowerAscii(){ignored}" if "string" in forms else str(field)

    def is_any(field: _Field, values: tuple[str, ...]) -> str:
        return " || ".join(f"{normalized(field)} == {value}" for value in values) or "false"

    forms = (shape.form, shape.item.form if shape.item else "")
    equal = f"{normalized(new)} == {normalized(old)}"
    if shape.form == "list":
        equal = f"sets.equivalent({new}.map(x, {normalized('x')}), {old}.map(x, {normalized('x')}))"
    if immutable.quantity:
        a, b = f"string({new})", f"string({old})"
        equal += f" || isQuantity({a}) && isQuantity({b}) && quantity({a}) == quantity({b})"
    added = "true" if immutable.may_set else is_any(new, immutable.unset)
    was_default = is_any(old, immutable.unset if immutable.cleared is None else immutable.cleared)
    cleared = "true" if immutable.may_clear else f"!({old.is_set(shape)}) || {was_default}"
    return f"{new.is_set(shape)} ? ({old.is_set(shape)} ? ({equal}) : ({added})) : ({cleared})"

"""Writes the CEL that refuses an edit which Azure could not carry out.

These rules sit at the top of the object, because they apply only once status shows that the
resource exists. Until then a typo can be mended.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from cluster_model.api.kinds import POOL, ApiKind
from cluster_model.api.marks import Change, Frozen, Kept, Keyed, Rotates
from cluster_model.api.shape import Shape, shape_of
from cluster_model.crds.schema import validation
from cluster_model.wire import Json

_NOT_CREATED = (
    "!has(oldSelf.status) || !has(oldSelf.status.resourceID) || oldSelf.status.resourceID == ''"
)
_ROTATE = (
    "Azure cannot change this in place; set spec.replacementPolicy: Rotate to have the pool's "
    "nodes replaced, or put the old value back"
)


@dataclass(frozen=True)
class _Side:
    """A field of the old or the new object."""

    root: str
    path: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ".".join((self.root, *self.path))

    def child(self, name: str) -> "_Side":
        return _Side(self.root, (*self.path, name))

    def is_set(self, shape: Shape) -> str:
        """Empty text and an empty list count as left out."""
        steps = [_Side(self.root, self.path[: end + 1]) for end in range(len(self.path))]
        tests = [f"has({step})" for step in steps]
        if shape.form in ("string", "list"):
            tests.append(f"size({self}) > 0")
        return " && ".join(tests)


def transition_rules(kind: ApiKind) -> list[Json]:
    spec = shape_of(kind.spec)
    noun = "pool" if kind is POOL else "cluster"
    marked = _changes(spec, _Side("self.spec"), _Side("oldSelf.spec"), noun, None)
    gated = "resourceID" in kind.status.model_fields
    rules = []
    for change in (*marked, *kind.changes):
        cel = f"{_NOT_CREATED} || ({change.cel})" if gated else change.cel
        rule = validation(cel, change.message, change.field)
        rules.append(
            rule | ({"messageExpression": change.message_cel} if change.message_cel else {})
        )
    return rules


def _changes(
    shape: Shape, new: _Side, old: _Side, noun: str, frozen: Frozen | None
) -> Iterator[Change]:
    frozen = next(iter(shape.marked(Frozen)), frozen)
    field = ".".join(("spec", *new.path))
    for kept in shape.marked(Kept):
        verb = {"boolean": "be turned off", "list": "lose entries"}.get(shape.form, "be removed")
        if shape.form == "list" and not shape.marked(Keyed):
            verb = "be emptied"
        message = f"cannot {verb} once the {noun} exists; {kept.instead}"
        yield Change(field, _is_kept(shape, new, old, kept), message)
    if shape.fields:
        for name, child in shape.fields.items():
            yield from _changes(child, new.child(name), old.child(name), noun, frozen)
    elif shape.item and shape.marked(Keyed):
        key = shape.marked(Keyed)[0].key
        for inner in _changes(shape.item, _Side("n"), _Side("o"), "entry", frozen):
            yield Change(
                field,
                f"!({new.is_set(shape)} && {old.is_set(shape)})"
                f" || {new}.all(n, {old}.all(o, n.{key} != o.{key} || ({inner.cel})))",
                f"{inner.field.removeprefix('spec.')} cannot change; remove the entry, and add "
                "it again when it has gone",
            )
    elif isinstance(frozen, Rotates):
        same = _is_unchanged(shape, new, old, frozen)
        yield Change(field, f"self.spec.replacementPolicy == 'Rotate' || ({same})", _ROTATE)
    elif frozen:
        message = (
            f"cannot change once the {noun} exists; put the old value back, or create a new {noun}"
        )
        yield Change(field, _is_unchanged(shape, new, old, frozen), message)


def _is_kept(shape: Shape, new: _Side, old: _Side, kept: Kept) -> str:
    was, now = old.is_set(shape), new.is_set(shape)
    if shape.form == "boolean":
        was, now = f"{was} && {old}", f"{now} && {new}"
    for keyed in shape.marked(Keyed):
        same = f"n.{keyed.key}.lowerAscii() == o.{keyed.key}.lowerAscii()"
        now = f"{old}.all(o, {kept.unless} || {now} && {new}.exists(n, {same}))"
    return f"!({was}) || {now}"


def _is_unchanged(shape: Shape, new: _Side, old: _Side, frozen: Frozen) -> str:
    def plain(side: object) -> str:
        ignored = f".replace('{frozen.ignoring}', '')" if frozen.ignoring else ""
        return f"{side}.lowerAscii(){ignored}" if "string" in forms else str(side)

    def is_any(side: _Side, values: tuple[str, ...]) -> str:
        return " || ".join(f"{plain(side)} == {value}" for value in values) or "false"

    forms = (shape.form, shape.item.form if shape.item else "")
    equal = f"{plain(new)} == {plain(old)}"
    if shape.form == "list":
        equal = f"sets.equivalent({new}.map(x, {plain('x')}), {old}.map(x, {plain('x')}))"
    if frozen.quantity:
        a, b = f"string({new})", f"string({old})"
        equal += f" || isQuantity({a}) && isQuantity({b}) && quantity({a}) == quantity({b})"
    added = "true" if frozen.may_set else is_any(new, frozen.unset)
    was_default = is_any(old, frozen.unset if frozen.cleared is None else frozen.cleared)
    cleared = "true" if frozen.may_clear else f"!({old.is_set(shape)}) || {was_default}"
    return f"{new.is_set(shape)} ? ({old.is_set(shape)} ? ({equal}) : ({added})) : ({cleared})"

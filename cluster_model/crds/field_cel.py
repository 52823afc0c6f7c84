"""CEL expressions about one field of the old or the new object."""

from dataclasses import dataclass

from cluster_model.api.cel import has_path
from cluster_model.api.markers import SameAs
from cluster_model.api.shape import Shape
from cluster_model.resources.paths import Path, show
from cluster_model.resources.transitions import as_text

_ACTUAL = "oldSelf.status.actual"


@dataclass(frozen=True)
class Field:
    """A field below a CEL variable, such as `self.spec`. Its methods return CEL."""

    root: str
    path: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ".".join((self.root, *self.path))

    def child(self, name: str) -> "Field":
        return Field(self.root, (*self.path, name))

    def is_set(self, shape: Shape) -> str:
        """Whether the field is set. An empty string or list counts as unset."""
        is_present = has_path(self.root, ".".join(self.path))
        return (
            f"{is_present} && size({self}) > 0" if shape.form in ("string", "list") else is_present
        )

    def has_value(self, shape: Shape) -> str:
        """Whether the field is set, and not to false."""
        return self.is_set(shape) + (f" && {self}" if shape.form == "boolean" else "")

    def text(self, shape: Shape) -> str:
        """The value of a field that has one, as the table of transitions spells it."""
        if shape.form == "list":  # Only ipFamilies, which has two valid values.
            return f"(size({self}) > 1 ? 'ipv4,ipv6' : 'ipv4')"
        return "'true'" if shape.form == "boolean" else f"{self}.lowerAscii()"

    def text_or_default(self, shape: Shape, arm: Path) -> str:
        return f"({self.has_value(shape)} ? {self.text(shape)} : '{as_text(arm, None)}')"


def in_azure(arm: Path, otherwise: str) -> str:
    """The value that status shows for an ARM field, or `otherwise` if status shows none at all."""
    key, default = show(arm), as_text(arm, None)
    shown = f"('{key}' in {_ACTUAL} ? {_ACTUAL}['{key}'] : '{default}')"
    return f"(has({_ACTUAL}) ? {shown} : {otherwise})"


def is_as_in_azure(shape: Shape, new: Field, arm: Path) -> str:
    """Whether the new value is the one that `status.actual` shows."""
    # Both sides of the comparison are plain fields, whose size the cost estimator knows.
    key, default = show(arm), as_text(arm, None)
    is_equal = f"'{key}' in {_ACTUAL} && {_ACTUAL}['{key}'] == {new.text(shape)}"
    sides = (new.text_or_default(shape, arm), in_azure(arm, "''"))
    is_default = " && ".join(f"{side} == '{default}'" for side in sides)
    return f"has({_ACTUAL}) && ({new.has_value(shape)} && {is_equal} || {is_default})"


def is_unchanged(shape: Shape, new: Field, old: Field, same: SameAs) -> str:
    """Whether the old and the new value mean the same, apart from letter case and order."""

    def normalized(field: object) -> str:
        ignored = f".replace('{same.ignoring}', '')" if same.ignoring else ""
        return f"{field}.lowerAscii(){ignored}" if "string" in forms else str(field)

    def is_any(field: Field, values: tuple[str, ...]) -> str:
        return " || ".join(f"{normalized(field)} == {value}" for value in values) or "false"

    forms = (shape.form, shape.item.form if shape.item else "")
    equal = f"{normalized(new)} == {normalized(old)}"
    if shape.form == "list":
        equal = f"sets.equivalent({new}.map(x, {normalized('x')}), {old}.map(x, {normalized('x')}))"
    if same.quantity:
        a, b = f"string({new})", f"string({old})"
        # Kubernetes 1.31 takes the cost of == on quantities to be unbounded, and refuses the CRD.
        same_amount = f"quantity({a}).compareTo(quantity({b})) == 0"
        equal += f" || isQuantity({a}) && isQuantity({b}) && {same_amount}"
    added = "true" if same.may_set else is_any(new, same.unset)
    was_default = is_any(old, same.unset if same.cleared is None else same.cleared)
    cleared = "true" if same.may_clear else f"!({old.is_set(shape)}) || {was_default}"
    return f"{new.is_set(shape)} ? ({old.is_set(shape)} ? ({equal}) : ({added})) : ({cleared})"

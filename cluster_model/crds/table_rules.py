"""Turns the table of transitions into CEL rules on the fields that set each ARM field.

A rule refuses only what it is sure of. The planner checks the rest against Azure.
"""

from collections.abc import Iterator

from cluster_model.api.kinds import ApiKind
from cluster_model.api.mapping import ARM_KINDS, MappedField, mapped_fields
from cluster_model.api.markers import TransitionRule
from cluster_model.crds.field_cel import Field, in_azure, is_as_in_azure, is_unchanged
from cluster_model.resources import transition_table
from cluster_model.resources.paths import Path
from cluster_model.resources.transitions import Check, Effect, Has, Transition, as_text

NEW, OLD = Field("self.spec"), Field("oldSelf.spec")
_ROTATE = (
    "Azure cannot change this in place; set spec.replacementPolicy: Rotate to have the pool's "
    "nodes replaced, or restore the old value"
)


def refusal(
    field: str, accepted: str, noun: str, *, replaceable: bool, how: str = ""
) -> TransitionRule:
    """The rule that refuses an edit of the field, unless the CEL in `accepted` is true."""
    if replaceable:
        return TransitionRule(
            field, f"({accepted}) || self.spec.replacementPolicy == 'Rotate'", _ROTATE
        )
    fix = f"restore the old value, or create a new {noun}"
    return TransitionRule(field, accepted, f"cannot change{how} once the {noun} exists; {fix}")


class TableRules:
    """The rules that the table of transitions gives one kind."""

    def __init__(self, kind: ApiKind) -> None:
        self._kind = kind
        self._fields = {field.arm: field for field in mapped_fields(kind)}
        self._has_actual = "actual" in kind.status.model_fields

    def rules(self) -> Iterator[TransitionRule]:
        for field in self._fields.values():
            rows = transition_table.rows_for(ARM_KINDS[self._kind.name], field.arm)
            if any(isinstance(row.when, Check) for row in rows):
                continue
            for position, row in enumerate(rows):
                yield from self._of_row(field, row, rows[:position])

    def no_change(self, path: Path) -> list[str]:
        """CEL for whether the field's new value is Azure's. Empty if status does not show that."""
        return [
            is_as_in_azure(field.shape, Field(NEW.root, path), arm)
            for arm, field in self._fields.items()
            if field.path == path and self._is_in_status(arm)
        ]

    def _of_row(
        self, field: MappedField, row: Transition, earlier: tuple[Transition, ...]
    ) -> Iterator[TransitionRule]:
        name = ".".join(("spec", *field.path))
        new, old = Field(NEW.root, field.path), Field(OLD.root, field.path)
        accepted = [is_unchanged(field.shape, new, old, field.same), *self.no_change(field.path)]
        if not row.is_unconditional or earlier:
            default = as_text(field.arm, None)
            accepted.append(
                f"{self._before(field.arm)} == '{default}' && {self._after(field)} == '{default}'"
            )
            accepted += [self._matches(field, other) for other in earlier]
            accepted.append(f"!({self._matches(field, row)})")
        cel = " || ".join(f"({each})" for each in accepted)
        if row.effect.is_refused:
            replaceable = row.effect is Effect.NEEDS_NEW_POOL
            how = _describe(row, earlier)
            yield refusal(name, cel, self._kind.noun, replaceable=replaceable, how=how)
        for need in row.needs:
            if isinstance(need, Has) and (other := self._fields.get(need.path)):
                # The other field may change in an earlier or a later write of the same edit.
                values = list(need.values)
                met = f"{self._before(need.path)} in {values} || {self._after(other)} in {values}"
                yield TransitionRule(name, f"{cel} || {met}", f"cannot change yet; {need.fix}")

    def _matches(self, field: MappedField, row: Transition) -> str:
        tests = [(self._before(field.arm), row.old), (self._after(field), row.new)]
        if isinstance(row.when, Has):
            tests.append((self._before(row.when.path), row.when.values))
        return (
            " && ".join(f"{text} in {list(values)}" for text, values in tests if values) or "true"
        )

    def _before(self, arm: Path) -> str:
        """The value in Azure, or failing that in the old spec."""
        declared = f"'{as_text(arm, None)}'"
        if field := self._fields.get(arm):
            declared = Field(OLD.root, field.path).text_or_default(field.shape, arm)
        return in_azure(arm, declared) if self._is_in_status(arm) else declared

    def _after(self, field: MappedField) -> str:
        return Field(NEW.root, field.path).text_or_default(field.shape, field.arm)

    def _is_in_status(self, arm: Path) -> bool:
        return self._has_actual and arm in transition_table.RESTRICTING


def _describe(row: Transition, earlier: tuple[Transition, ...]) -> str:
    """Says which changes of the field the row refuses, if not all."""
    if isinstance(row.when, Has):
        return f" while {row.when.field.rpartition('.')[2]} is {' or '.join(row.when.values)}"
    if row.old:
        return f" from {' or '.join(row.old)}"
    allowed = [
        (f"from {' or '.join(v or 'unset' for v in other.old)} " if other.old else "")
        + f"to {' or '.join(other.new)}"
        for other in earlier
        if other.new and not other.effect.is_refused
    ]
    return f", except {' or '.join(allowed)}," if allowed else ""

"""Generates docs/reference/transitions.md from the table of transitions."""

from collections.abc import Iterator

from cluster_model.api.kinds import KINDS
from cluster_model.api.mapping import ARM_KINDS, mapped_fields
from cluster_model.resources import field_rules
from cluster_model.resources.paths import Path, Paths, show
from cluster_model.resources.resource_type import Kind
from cluster_model.resources.transition_table import ANY_OTHER, TRANSITIONS, rows_for
from cluster_model.resources.transitions import Check, Has, Stage, Transition
from cluster_model.resources.types import TYPES

_DOCS = "https://learn.microsoft.com/azure/aks"
_INTRODUCTION = """\
# Transitions

<!-- Generated from cluster_model/resources by `python -m cluster_model.crds`. Do not edit. -->

How AKS makes each change, by old and new value. `kubectl apply`, the planner and `aksflow plan` all
follow this table. The first row that matches a change applies, and a change that no row matches is
made in place.

| Effect | Means |
|---|---|
| in place | No node is disturbed. |
| rolls nodes | AKS drains and reimages the nodes: of every pool at once, for a cluster's field. |
| needs a new pool | Refused, unless the pool [may be rotated](../how-to/rotation.md). |
| impossible | Refused. |
| one-way | AKS would refuse to change it back. |

Fields are named as in ARM, with the field of `spec` in brackets if that differs. The rows apply to
overlays too. There, and for conditions that only Azure can answer, `apply` takes the edit, `plan`
shows it as blocked, and the object stalls before any write. Where AKS's documentation contradicts
itself, a row takes the more disruptive reading. A row with no source follows AKS's API.
"""
_ORDER = """\
## Several migrations in one edit

AKS takes some changes only in a write of their own. aksflow checks them all first, and then makes
them one after another, before any upgrade, in this order:
"""
_UNECHOED = """\
## Fields that Azure does not show

aksflow cannot see drift in these. It sends them if they are declared, but refuses the secrets,
which workflow history would store.

| Resource | Fields |
|---|---|"""

_ALTERED = """
Azure shows these differently from how they were sent, and that is not drift:

| Sent | Shown |
|---|---|
| An empty list or map, `false` or zero | It may be left out. |
| The `config` of an add-on that is off | Left out, so aksflow does not send it. |
| `spotMaxPrice` of a regular pool | Left out, so aksflow does not send it. |
| An extension's `configurationProtectedSettings` | The keys, with empty values. No field sets it. |
| A service endpoint's `locations` | As Azure chooses. |
| `httpProxyConfig.noProxy`, and a Spot pool's labels and taints | With AKS's own entries added. |
| A subnet's `addressPrefix` | It may be an entry of `addressPrefixes`. |
| IDs, names and enums | In any [letter case](azure-limits.md#letter-case). |"""


def transition_reference() -> str:
    lines = [_INTRODUCTION]
    for name, kind in ARM_KINDS.items():
        spec_names = {f.arm: ".".join(f.path) for f in mapped_fields(KINDS[name])}
        lines += [f"## {name}\n", "| Field | Change | Effect | Notes | Source |", "|---" * 5 + "|"]
        lines += [*(_row(kind, row, spec_names) for row in TRANSITIONS[kind]), ""]
    lines += [_ORDER, *(f"{stage}. {stage.description}" for stage in Stage), "", _UNECHOED]
    lines += [*_unechoed(), _ALTERED]
    return "\n".join(lines) + "\n"


def _row(kind: Kind, row: Transition, spec_names: dict[Path, str]) -> str:
    def named(path: Path) -> str:
        own = spec_names.get(path, show(path))
        return f"`{show(path)}`" + ("" if show(path).endswith(own) else f" (`{own}`)")

    has_earlier = rows_for(kind, row.paths[-1])[0] is not row
    change = f"{_values(row.old)} → {_values(row.new)}" if row.old or row.new else "any"
    change += " other" if has_earlier and row.is_unconditional else ""
    change += f", if {_condition(row.when)}" if row.when else ""
    effect = f"{row.effect}, one-way" if _is_one_way(kind, row) else row.effect
    needs = " and ".join(map(_condition, row.needs))
    notes = " ".join(filter(None, [needs and f"Only if {needs}.", row.note]))
    source = row.source and f"[docs]({_DOCS}/{row.source})"
    return f"| {', '.join(map(named, row.paths))} | {change} | {effect} | {notes} | {source} |"


def _is_one_way(kind: Kind, row: Transition) -> bool:
    if row.effect.is_refused or not row.new:
        return False
    old = row.old[0] if row.old else "another value"
    back = (r for r in rows_for(kind, row.paths[0]) if not r.when and r.takes(row.new[0], old))
    return next(back, ANY_OTHER).effect.is_refused


def _values(values: tuple[str, ...]) -> str:
    return " or ".join(f"`{value}`" if value else "unset" for value in values) or "any"


def _condition(condition: Has | Check) -> str:
    if isinstance(condition, Check):
        return condition.description
    return f"`{condition.field.rpartition('.')[2]}` is {_values(condition.values)}"


def _unechoed() -> Iterator[str]:
    for kind, resource_type in TYPES.items():
        if resource_type.write_only:
            yield f"| {kind} | {_listed(resource_type.write_only)} |"
    yield f"| Any, where they do not apply | {_listed(field_rules.IGNORED_WHEN_ABSENT)} |"


def _listed(paths: Paths) -> str:
    return ", ".join(f"`{show(path)}`" for path in sorted(paths))

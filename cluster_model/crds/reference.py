"""Generates docs/reference/fields.md from the API types."""

import json
from collections.abc import Iterator

from cluster_model.api.arm import arm_path
from cluster_model.api.kinds import ALL_KINDS, SELF_MANAGED_KINDS, ApiKind
from cluster_model.api.mapping import ARM_KINDS
from cluster_model.api.markers import ArmField, Immutable, RequiresReplace, Unremovable
from cluster_model.api.overlay import MAX_BYTES, MAX_DEPTH, Overlay
from cluster_model.api.shape import Shape, shape_of
from cluster_model.api.templates import template_kinds
from cluster_model.api.unsupported import UNSUPPORTED
from cluster_model.resources.paths import Path
from cluster_model.resources.resource_type import Kind
from cluster_model.resources.transition_table import is_fixed, rows_for
from cluster_model.resources.transitions import Effect

_INTRODUCTION = f"""\
# Fields

<!-- Generated from cluster_model/api by `python -m cluster_model.crds`. Do not edit. -->

Every field of every kind. `kubectl explain` shows the same descriptions.

- **ARM** is where the value goes in the body of the Azure resource that the field or its block
  configures. It is blank for a field that only names a resource or controls aksflow.
- A field changes in place unless it is marked. [Transitions](transitions.md) has the fields whose
  changes roll nodes or depend on the values.
- **Immutable** and **Requires replace** apply once `status.resourceID` is set, so you can fix a
  typo until the resource exists. Writing out a default, or changing only letter case or a list's
  order, is no change. Nor is giving a control plane the value in its `status.actual`.
- **Requires replace** means that Azure cannot change the field in place. The edit is refused unless
  the pool has `replacementPolicy: Rotate`.
- A field that is left to its default keeps its live value when a cluster is adopted.
- An overlay or a patch may be {MAX_BYTES // 1024} KiB and {MAX_DEPTH} levels deep. A `null` in
  `armOverlay` needs `kubectl apply --server-side`, since a client-side edit drops the key.
- When you remove a block's last field, remove the block too. Kubernetes' server-side apply can turn
  the `{{}}` that is left into a null, and refuse it.
"""
_TEMPLATES = """\
## Templates

A [ClusterClass](../how-to/cluster-class.md) refers to these kinds. Each is served in the versions
of the kind that it generates, and has no status. `spec.template.metadata` takes `labels` and
`annotations` for the generated objects, and `spec.template.spec` takes their fields. There, only
the keys of list entries are required, no field is immutable, and only types, choices and sizes are
checked. The other rules apply to the generated object.
"""
_TYPES = {"block": "object", "int-or-string": "integer or string"}


def reference() -> str:
    contents = " · ".join(f"[{name}](#{name.lower()})" for name in (*ALL_KINDS, "Templates"))
    sections = ["\n".join(_section(kind)) for kind in ALL_KINDS.values()]
    return "\n".join([_INTRODUCTION, contents, "", *sections, *_templates()])


def _templates() -> Iterator[str]:
    yield _TEMPLATES
    yield "| Kind | Short name | Has the fields of | Except | Defaults that differ |"
    yield "|---|---|---|---|---|"
    for kind in template_kinds().values():
        name, plain = kind.generates.name, shape_of(kind.generates.spec).fields
        own = shape_of(kind.spec).fields["template"].fields["spec"].fields
        lacking = ", ".join(f"`{field}`" for field in plain if field not in own)
        defaults = ", ".join(
            f"`{field}`: {_code(shape.default) or 'none'}"
            for field, shape in own.items()
            if shape.default != plain[field].default
        )
        short = kind.short_name and f"`{kind.short_name}`"
        yield f"| {kind.name} | {short} | [{name}](#{name.lower()}) | {lacking} | {defaults} |"
    yield ""


def _section(kind: ApiKind) -> Iterator[str]:
    spec = shape_of(kind.spec)
    versions = " and ".join(f"`{kind.group}/{version}`" for version in kind.versions)
    short = f" Its short name is `{kind.short_name}`." if kind.short_name else ""
    yield f"## {kind.name}\n\n{kind.description} It is served as {versions}.{short}\n"
    columns = [
        "Field of `spec`",
        "Type",
        "Default",
        "Meaning",
        *(["ARM"] if _shows_arm(kind) else []),
    ]
    yield f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|"
    yield from _rows(kind, spec, "", ("properties",), None, ARM_KINDS.get(kind.name))
    rules = [(rule.field, rule.message) for rule in kind.rules]
    rules += [(rule.field, rule.message) for rule in kind.transition_rules]
    if rules := [*([] if kind.template_of else _block_rules(spec, "spec")), *rules]:
        yield "\n| Field | Rule |\n|---|---|"
        yield from (f"| `{field}` | {message} |" for field, message in rules)
    if unsupported := [each for each in UNSUPPORTED if each.kind is kind]:
        yield "\nThese are accepted, but the object stalls as `Unsupported` before any write:"
        yield "\n| Field of `spec` | Not supported | Instead |\n|---|---|---|"
        yield from (f"| `{each.path}` | {each.feature} | {each.fix}. |" for each in unsupported)
    yield "\n| Field of `status` | Meaning |\n|---|---|"
    for name, field in shape_of(kind.status).fields.items():
        yield f"| `{name}` | {field.description} |"
    yield ""


def _shows_arm(kind: ApiKind) -> bool:
    """Few fields of the self-managed kinds go to one place in one resource."""
    return kind.name not in SELF_MANAGED_KINDS


def _rows(
    api: ApiKind,
    block: Shape,
    prefix: str,
    below: Path,
    immutable: Immutable | None,
    kind: Kind | None,
) -> Iterator[str]:
    """A row for each field of a block, whose path is `prefix` in the spec and `below` in ARM."""
    for name, shape in block.fields.items():
        markers = shape.markers_of(ArmField)
        paths = [arm_path(marker, name, below) for marker in markers]
        inner = shape.item or shape
        inherited = next(
            iter(shape.markers_of(Immutable)), api.immutable.get(prefix + name, immutable)
        )
        default = "required" if shape.required else _code(shape.default)
        arm = ", ".join(f"`{'.'.join(path)}`" for path in paths)
        how = _how_it_changes(kind, paths[0]) if kind and paths and not shape.fields else []
        meaning = " ".join([shape.description, *_notes(shape, inherited), *how])
        row = f"| `{prefix}{name}` | {_type(shape)} | {default} | {meaning} |"
        yield f"{row} {arm} |" if _shows_arm(api) else row
        # A block with no ARM path is a separate resource. A list's entries are below `*`.
        start = ("properties",) if not paths else (*paths[0], "*") if shape.item else paths[0]
        path = f"{prefix}{name}{'[]' if shape.item else ''}."
        if not (api.template_of and path == "template.spec."):
            yield from _rows(api, inner, path, start, inherited, kind if paths else None)


def _how_it_changes(kind: Kind, path: Path) -> list[str]:
    rows = rows_for(kind, path)
    if is_fixed(kind, path):
        return [
            "**Immutable**." if rows[0].effect is Effect.IMPOSSIBLE else "**Requires replace**."
        ]
    if all(row.effect is Effect.IN_PLACE for row in rows):
        return []
    return [
        "**Rolls nodes**." if rows[0].is_unconditional else "See [transitions](transitions.md)."
    ]


def _notes(shape: Shape, immutable: Immutable | None) -> Iterator[str]:
    for overlay in shape.markers_of(Overlay):
        paths = ", ".join(f"`{path}`" for path in overlay.forbidden)
        yield f"Neither it nor a patch may set {paths}, protected settings or an ownership tag."
    for unremovable in shape.markers_of(Unremovable):
        yield f"**Cannot be removed**: {unremovable.instead}."
    if immutable and not shape.fields:
        later = " once set" if immutable.may_set else ""
        yield (
            f"**Requires replace**{later}."
            if isinstance(immutable, RequiresReplace)
            else f"**Immutable**{later}."
        )


def _block_rules(shape: Shape, path: str) -> Iterator[tuple[str, str]]:
    if shape.item:
        yield from _block_rules(shape.item, f"{path}[]")
    for rule in shape.rules:
        yield f"{path}.{rule.field}".rstrip("."), rule.message
    for name, child in shape.fields.items():
        yield from _block_rules(child, f"{path}.{name}")


def _type(shape: Shape) -> str:
    if shape.enum:
        return ", ".join(f"`{value}`" for value in shape.enum)
    if shape.item:
        return f"{shape.form} of up to {shape.limit('max_length')} {_type(shape.item)}s"
    if shape.form == "integer" and (low := shape.limit("ge")) is not None:
        high = shape.limit("le")
        return f"integer from {low}" + ("" if high == 2**31 - 1 else f" to {high}")
    return _TYPES.get(shape.form, shape.form)


def _code(default: object) -> str:
    return "" if default in (None, {}) else f"`{json.dumps(default)}`"

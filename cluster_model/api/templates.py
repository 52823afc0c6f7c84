"""ClusterClass's template kinds, derived from the kinds that they generate.

A class's patches may replace any value before core Cluster API generates an object. So a template
has the same fields, types and sizes as the spec, but none is required and no rule applies.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from cluster_model.api.kinds import IDENTITY, KINDS, PROVIDER_GROUP, ApiKind
from cluster_model.api.markers import AtLeast, Block, ListMapKey, SameAs, Unremovable, Validator
from cluster_model.api.shape import Shape, shape_of
from cluster_model.api.values import GeneratedMetadata
from cluster_model.wire import Json

TEMPLATE_SUFFIX = "Template"

_OUTPUTS = ("controlPlaneEndpoint", "providerIDList")
"""The bridge writes these, and core would overwrite them."""
_DEFAULTS: Json = {
    # Core reverts edits of any field that the template has, even as a default. These have no
    # default here, so that they stay editable on a generated object.
    "deletionPolicy": None,
    "driftPolicy": None,
    "replacementPolicy": None,
    # A generated object's name is not a valid pool name, but the pool's rules accept an empty one.
    "name": "",
}
_SCALARS = {
    "string": str,
    "integer": int,
    "boolean": bool,
    "int-or-string": int | str,
    "object": Json,
    "any": Any,
}


@dataclass(frozen=True, kw_only=True)
class TemplateKind(ApiKind):
    generates: ApiKind
    """The kind of the objects that core Cluster API makes from it."""


@cache
def template_kinds() -> dict[str, TemplateKind]:
    """The template kinds by name. They take long to build, and only a few commands need them."""
    return {
        kind.name + TEMPLATE_SUFFIX: TemplateKind(
            kind.name + TEMPLATE_SUFFIX,
            f"{kind.name}{TEMPLATE_SUFFIX}s".lower(),
            kind.short_name and f"{kind.short_name}t",
            f"The template from which a ClusterClass generates an {kind.name}.",
            _spec_of(kind),
            Block,
            versions=kind.versions,
            generates=kind,
        )
        for kind in KINDS.values()
        if kind.group == PROVIDER_GROUP and kind is not IDENTITY
    }


def _spec_of(kind: ApiKind) -> type[Block]:
    shape = shape_of(kind.spec)
    fields = {
        name: replace(field, default=_DEFAULTS.get(name, field.default))
        for name, field in shape.fields.items()
        if name not in _OUTPUTS
    }
    template = _block(
        metadata=(GeneratedMetadata | None, Field(None, description="The object's metadata.")),
        spec=(
            _type_of(replace(shape, fields=fields)),
            Field(description=f"The spec of the {kind.name}, before the class's patches."),
        ),
    )
    return _block(template=(template, Field(description=f"The {kind.name} to generate.")))


def _block(**fields: Any) -> type[Block]:
    return create_model(TEMPLATE_SUFFIX, __base__=Block, __module__=__name__, **fields)


def _type_of(shape: Shape, keys: tuple[str, ...] = ()) -> Any:
    """`keys` are the fields that identify a list's entries, which therefore stay required."""
    plain: Any
    if shape.form == "block":
        plain = _block(**{n: _field(child, n in keys) for n, child in shape.fields.items()})
    elif shape.item:
        item = _type_of(shape.item, tuple(keyed.key for keyed in shape.markers_of(ListMapKey)))
        plain = list[item] if shape.form == "list" else dict[str, item]  # type: ignore[valid-type]
    else:
        plain = Literal[shape.enum] if shape.enum else _SCALARS[shape.form]
    markers = tuple(filter(_is_structural, shape.markers))
    return Annotated[(plain, *markers)] if markers else plain


def _field(shape: Shape, is_key: bool) -> tuple[Any, Any]:
    annotation, description = _type_of(shape), shape.description
    if is_key and shape.required:
        return annotation, Field(description=description)
    if shape.default is None:
        return annotation | None, Field(None, description=description)
    return annotation, Field(shape.default, description=description)


def _is_structural(marker: object) -> bool:
    if isinstance(marker, ListMapKey | AtLeast):
        return True
    is_rule = isinstance(marker, Validator | SameAs | Unremovable)
    return not (is_rule or hasattr(marker, "min_length"))

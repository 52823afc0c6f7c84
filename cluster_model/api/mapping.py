"""Which field of a spec sets which field of the managed cluster or the agent pool."""

from collections.abc import Iterator
from dataclasses import dataclass

from cluster_model.api.arm import arm_path
from cluster_model.api.kinds import CONTROL_PLANE, POOL, ApiKind
from cluster_model.api.markers import ArmField, SameAs
from cluster_model.api.shape import Shape, shape_of
from cluster_model.resources.paths import Path
from cluster_model.resources.resource_type import Kind

ARM_KINDS = {CONTROL_PLANE.name: Kind.CLUSTER, POOL.name: Kind.POOL}


@dataclass(frozen=True)
class MappedField:
    """A field of a spec, with the ARM field that it sets."""

    path: Path
    """Below `spec`."""
    arm: Path
    shape: Shape
    same: SameAs


def mapped_fields(kind: ApiKind) -> list[MappedField]:
    """Returns the fields that hold a value. A list or a map is one field."""
    spec = shape_of(kind.spec)
    return list(_fields_in(spec, (), ("properties",))) if kind.name in ARM_KINDS else []


def _fields_in(block: Shape, path: Path, below: Path) -> Iterator[MappedField]:
    for name, shape in block.fields.items():
        for marker in shape.markers_of(ArmField)[:1]:
            arm = arm_path(marker, name, below)
            if shape.fields:
                yield from _fields_in(shape, (*path, name), arm)
            else:
                same = next(iter(shape.markers_of(SameAs)), SameAs())
                yield MappedField((*path, name), arm, shape, same)

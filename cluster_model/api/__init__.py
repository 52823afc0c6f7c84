"""CAPZ's kinds as pydantic types: the one source of the CRDs, the ARM mapping and the reference."""

from cluster_model.api.arm import place
from cluster_model.api.kinds import KINDS, POOL, ApiKind
from cluster_model.api.marks import Arm, Frozen
from cluster_model.api.shape import shape_of
from cluster_model.api.validation import Violation, validate, with_defaults

ROTATED_PATHS = frozenset(
    {"vnetSubnetID"}
    | {
        place(mark, name, ())[0]
        for name, shape in shape_of(POOL.spec).fields.items()
        if shape.marked(Frozen)
        for mark in shape.marked(Arm)
    }
)
"""The properties of a pool that Azure cannot change in place."""

__all__ = ["KINDS", "ROTATED_PATHS", "ApiKind", "Violation", "validate", "with_defaults"]

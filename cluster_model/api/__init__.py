"""CAPZ's kinds as pydantic types: the one source of the CRDs, the ARM mapping and the reference."""

from cluster_model.api.kinds import KINDS, ApiKind
from cluster_model.api.validation import Violation, validate, with_defaults

__all__ = ["KINDS", "ApiKind", "Violation", "validate", "with_defaults"]

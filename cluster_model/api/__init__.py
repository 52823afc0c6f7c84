"""CAPZ's kinds as pydantic types, from which the CRDs, ARM bodies and field reference derive."""

from cluster_model.api.kinds import KINDS, ApiKind
from cluster_model.api.validation import Violation, validate, with_defaults

__all__ = ["KINDS", "ApiKind", "Violation", "validate", "with_defaults"]

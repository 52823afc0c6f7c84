"""The CRDs and admission policies, which validate objects without a webhook."""

from cluster_model.crds.protection import PROTECTION_LABEL, admission_policies
from cluster_model.crds.resources import definitions

__all__ = ["PROTECTION_LABEL", "admission_policies", "definitions"]

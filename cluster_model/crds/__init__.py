"""What is installed in Kubernetes so that it takes our kinds and refuses bad ones by itself."""

from cluster_model.crds.protection import PROTECTION_LABEL, admission_policies
from cluster_model.crds.resources import definitions

__all__ = ["PROTECTION_LABEL", "admission_policies", "definitions"]

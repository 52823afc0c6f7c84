"""Rewords a failure's advice, which names AzureManaged fields, for the kinds that are in use."""

from cluster_model.arm.error_codes import CHANGE_SUBNET, IN_OVERLAY, WITH_ROTATE
from cluster_model.contract.desired import PrimaryPart
from cluster_model.contract.failure import Failure
from cluster_model.contract.field_names import DEFAULT, FieldNames

_FOR_SELF_MANAGED = {
    CHANGE_SUBNET: "Use an undelegated subnet with enough free addresses, or fewer machines.",
    IN_OVERLAY: ", or replace the machine or pool with one of another name",
    WITH_ROTATE: "",
}


def reworded_for(spec: PrimaryPart, failure: Failure) -> Failure:
    """Returns the failure with advice that names only settings which the spec's kinds have."""
    advice = failure.advice
    for old, new in (_FOR_SELF_MANAGED if spec.self_managed else _for_aks(spec.fields)).items():
        advice = advice.replace(old, new)
    return failure.model_copy(update={"advice": advice})


def _for_aks(fields: FieldNames) -> dict[str, str]:
    return {
        IN_OVERLAY: IN_OVERLAY if fields.overlay == DEFAULT.overlay else "",
        DEFAULT.pool_subnet: fields.pool_subnet,
        DEFAULT.power_running: fields.power_running,
        DEFAULT.rotate: fields.rotate,
    }

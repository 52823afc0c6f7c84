"""The work, as a change policy sees it, that is the same for a resource of any type."""

from cluster_model.contract import gates
from cluster_model.contract.step_class import StepClass
from cluster_model.engine.admission import Work
from cluster_model.resources.refs import Kind, Ref


def recovery(ref: Ref, step_class: StepClass) -> Work:
    # A write to a cluster resumes the operations of its pools too.
    prefix = gates.id_prefix(step_class, "" if ref.kind is Kind.CLUSTER else ref.key)
    return Work(step_class, ref, "recover", f"Resume the failed operation on {ref}", resumes=prefix)


def deletion(ref: Ref) -> Work:
    return Work(StepClass.DELETE, ref, None, f"Delete {ref}")

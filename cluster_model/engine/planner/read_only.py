"""Resources whose reconcile policy is skip. They are read and reported on, and never written."""

from collections.abc import Mapping

from cluster_model.contract import calls
from cluster_model.contract.declared import Resource
from cluster_model.engine.results import Blocker, Result, Status, done, stalled
from cluster_model.engine.steps import Step
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

REASON = "ReadOnly"
NOT_FOUND = "ResourceNotFound"
TO_MANAGE = "remove the annotation serviceoperator.azure.com/reconcile-policy from its entry"


def refusal(declared: Mapping[str, Resource], step: Step) -> Blocker:
    """Blocks a step that would change a read-only resource. Every step of a plan passes here."""
    for ref in _changed_by(step):
        if (resource := declared.get(ref.key)) and resource.read_only:
            return stalled(
                REASON,
                f"The reconcile policy of the {resource.ref} is skip, so this step cannot run: "
                f"{step.summary}. To allow it, {TO_MANAGE}.",
            )
    return None


def result(ref: Ref, body: Json | None) -> Result:
    """Returns the result for a read-only resource that is idle."""
    if body is None:
        message = (
            f"The {ref} does not exist, and its reconcile policy is skip. Create it in Azure, or "
            f"{TO_MANAGE}."
        )
        return Result(Status.MISSING_OBJECT, NOT_FOUND, message)
    message = f"The {ref} is only read, as its reconcile policy says"
    return check_state(ref, body) or done("NotManaged", message)


def check_state(ref: Ref, body: Json | None) -> Blocker:
    """Blocks if a resource that we may not write has failed."""
    if live.has_succeeded(body):
        return None
    message = f"The {ref} is {live.state(body)}, and aksflow may not write it. Repair it in Azure."
    return stalled("ResourceFailed", message)


def _changed_by(step: Step) -> list[Ref]:
    match step.call:
        case calls.Submit(ref=ref, body=body):
            return [ref, *(ref.child(Kind.POOL, name) for name in live.pools_of(body))]
        case calls.Drain(uncordon_only=False, pool=ref):
            return [ref]
    return []

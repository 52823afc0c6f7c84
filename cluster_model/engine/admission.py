"""Decides whether a change policy has admitted a piece of work."""

from collections.abc import Iterable
from dataclasses import dataclass

from cluster_model.contract import gates
from cluster_model.contract.gates import Gate, GatedStep
from cluster_model.contract.step_class import StepClass
from cluster_model.resources.refs import Ref


@dataclass(frozen=True)
class Work:
    """A change that a policy admits as a whole, such as an upgrade with all of its hops.

    It is derived from the spec, so its ID stays the same however many writes it takes.
    """

    step_class: StepClass
    ref: Ref
    content: object
    """A JSON value that says what the spec asks for."""
    summary: str
    deletes: str = ""
    """The UID of the object whose deletion this is."""
    has_begun: bool = False
    """Stopping now would leave it half done, so it goes on after its window has closed."""
    resumes: str = ""
    """For the retry of a failed operation: the prefix of the IDs of steps that it may belong to."""


def check(gate: Gate | None, work: Work) -> GatedStep | None:
    """Returns the work as a policy sees it, or None if its class is not gated."""
    if gate is None or work.step_class not in gate.classes:
        return None
    step_id = _resumed(work, (*gate.admitted, *gate.finishing)) or gates.step_id(
        work.step_class, work.ref.key, work.content
    )
    may_run = step_id in gate.admitted or (work.has_begun and step_id in gate.finishing)
    return GatedStep(
        id=step_id,
        step_class=work.step_class,
        summary=work.summary,
        held=not may_run,
        deletes=work.deletes,
    )


def _resumed(work: Work, admitted: Iterable[str]) -> str | None:
    return next((each for each in admitted if work.resumes and each.startswith(work.resumes)), None)

"""Derives the status of the items of `spec.resources` from their results."""

from cluster_model.contract import conditions
from cluster_model.contract.desired import Embedded, Holder, Pool, PrimaryPart
from cluster_model.contract.report import EmbeddedReport
from cluster_model.engine.results import Result, Status, done
from cluster_model.engine.steps import Plan
from cluster_model.status.common import NOT_CHECKED

_NOTHING_DECLARED = ("ManagedByAKS", "NoneDeclared", "NotManaged")


def reports(spec: PrimaryPart, plan: Plan) -> tuple[EmbeddedReport, ...]:
    return tuple(_report(entry, plan.parts.get(entry.subject)) for entry in spec.embedded)


def of_pool(spec: PrimaryPart, plan: Plan, pool: Pool) -> list[EmbeddedReport]:
    """Returns the reports on the entries that the pool's object holds beside the pool."""
    holder = Holder(role="pool", name=pool.object_name)
    held = (entry for entry in spec.embedded if entry.holder == holder)
    return [_report(entry, plan.parts.get(entry.subject)) for entry in held]


def results(plan: Plan) -> list[tuple[str, Result]]:
    """Returns each result with its subject, those of removed entries included."""
    return [item for item in plan.parts.items() if item[0] not in conditions.CONTROL_PLANE_PARTS]


def severity(item: tuple[str, Result]) -> tuple[Status, bool]:
    """A sort key. Like `common.severity`, but only an entry's result is less severe if it waits."""
    subject, result = item
    return result.status, subject in conditions.CONTROL_PLANE_PARTS or not result.is_waiting


def summary(spec: PrimaryPart, plan: Plan) -> tuple[str, Result] | None:
    """Returns the result behind ResourcesReady. None while that is not known."""
    if unfinished := [item for item in results(plan) if not item[1].is_done]:
        return max(unfinished, key=severity)
    is_known = all(each.subject in plan.parts or each.removed for each in spec.embedded)
    return (conditions.RESOURCES, done()) if is_known and not spec.deleting else None


def with_entries(spec: PrimaryPart, plan: Plan, name: str) -> tuple[str, Result] | None:
    """Returns the result behind a type's own condition, such as VNetReady, with its entries."""
    subjects = [
        e.subject for e in spec.embedded if e.resource and e.resource.ref.type.condition == name
    ]
    found = [(subject, plan.parts[subject]) for subject in subjects if subject in plan.parts]
    own = plan.parts.get(name)
    if own and not (found and own.reason in _NOTHING_DECLARED and not own.message):
        found.insert(0, (name, own))
    return max(found, key=severity, default=None)


def _report(entry: Embedded, result: Result | None) -> EmbeddedReport:
    if result is None:
        return EmbeddedReport(
            holder=entry.holder, name=entry.name, reason="Waiting", message=NOT_CHECKED
        )
    return EmbeddedReport(
        holder=entry.holder,
        name=entry.name,
        ready=result.is_done,
        stalled=result.status is Status.STALLED,
        reason=result.reason,
        message=result.message,
    )

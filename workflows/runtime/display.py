"""What the Temporal UI shows: the labels of rows, the details, the memo and search attributes.

A label in parentheses marks a row that is only bookkeeping.
"""

import re
from collections.abc import Sequence
from typing import Any

from temporalio import workflow
from temporalio.common import SearchAttributeKey, TypedSearchAttributes

from cluster_model.contract import bridge_calls, calls
from cluster_model.engine.results import Status
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Plan, Step
from cluster_model.status import derive, overview
from workflows import interface

_MAX_LINES = 30
_BOOKKEEPING = {
    bridge_calls.LOAD_LEDGER.name: "(read the ledger)",
    bridge_calls.SAVE_LEDGER.name: "(save the ledger)",
    bridge_calls.READ_INTENT.name: "(check the objects)",
}
STATUS_TIMER_LABEL = "(delay status)"


def show(state: ClusterState, plan: Plan) -> None:
    assert state.desired is not None
    workflow.set_current_details(_details(state, plan))
    if workflow.memo_value(interface.DESIRED_MEMO, "") != plan.desired_digest:
        workflow.upsert_memo({interface.DESIRED_MEMO: plan.desired_digest})
    known = workflow.info().typed_search_attributes
    updates = [
        key.value_set(value) if value else key.value_unset()
        for key, value in _search_attributes(state, plan, known).items()
        if (known.get(key) or None) != (value or None)
    ]
    if updates:
        workflow.upsert_search_attributes(updates)


def step_label(step: Step) -> str:
    return _BOOKKEEPING.get(step.signature.name, step.summary)


def report_label(state: ClusterState, plan: Plan) -> str:
    """Returns a report's label. It says what the cluster waits for, unless a step shows that."""
    phase, cause = derive.phase(state, plan), overview.cause(plan)
    if cause and (cause.status is Status.STALLED or not state.running):
        return f"{phase}: {cause.message}"
    return f"(status: {phase})"


def timer_label(state: ClusterState, plan: Plan) -> str:
    for backoff in state.backoffs.values():
        if backoff.retry_at == plan.wake_at:
            return f"Wait to retry after {backoff.reason}"
    return "(sleep until a renewal or a deadline)"


def in_words(state: ClusterState, plan: Plan) -> list[str]:
    """Returns the phase, and then a line for each thing that the cluster waits for."""
    awaited = derive.awaited(plan)
    lines = [
        f"{activity.summary} (since {activity.since:%Y-%m-%d %H:%M:%S} UTC)"
        for activity in awaited[:_MAX_LINES]
    ]
    if len(awaited) > _MAX_LINES:
        lines.append(f"And {len(awaited) - _MAX_LINES} more")
    return [derive.phase(state, plan), *lines]


def inherited_search_attributes() -> TypedSearchAttributes:
    """Returns those for the next run, which has made no change yet."""
    known = workflow.info().typed_search_attributes
    return TypedSearchAttributes([p for p in known if p.key.name != interface.CHANGES.name])


def _search_attributes(
    state: ClusterState, plan: Plan, known: TypedSearchAttributes
) -> dict[SearchAttributeKey[Any], str | Sequence[str]]:
    assert state.desired is not None
    options = state.desired.options
    permits = (step.call.permit for step in plan.steps if isinstance(step.call, calls.Guarded))
    started = {str(permit.step_class) for permit in permits if permit}
    values: dict[SearchAttributeKey[Any], str | Sequence[str]] = {
        interface.NAMESPACE: state.key.namespace,
        interface.CLUSTER: state.desired.primary.cluster_name,
        interface.PHASE: derive.phase(state, plan),
        interface.DRIFT_SECONDS: interface.interval_label(state.desired.drift_check_seconds),
        interface.REASON: overview.stall_reason(plan),
        interface.CHANGES: sorted(started.union(known.get(interface.CHANGES) or ())),
    }
    required = interface.SEARCH_ATTRIBUTES if options.searchable else ()
    return {k: v for k, v in values.items() if k in required or k.name in options.search_attributes}


def _details(state: ClusterState, plan: Plan) -> str:
    assert state.desired is not None
    phase, *awaited = in_words(state, plan)
    lines = [f"**{_escape(state.key.namespace)}/{_escape(state.key.name)}: {phase}**", ""]
    lines += [f"{_escape(overview.describe(state.desired))}.", ""]
    if plan.upgrade:
        lines += [f"Upgrade route: {' → '.join(plan.upgrade.route)}", ""]
    lines += [f"- {_escape(line)}" for line in awaited] or ["Nothing is in progress."]
    if workflow.info().continued_run_id:
        lines += ["", "Earlier steps are in the previous run."]
    return "\n".join(lines)


def _escape(raw: str) -> str:
    """Returns one line with Markdown escaped, since names and Azure's messages are plain text."""
    return re.sub(r"([\\`*_\[\]<>!#|~&])", r"\\\1", " ".join(raw.split()))[:600]

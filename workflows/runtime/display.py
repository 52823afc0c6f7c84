"""Sets the workflow's details, memo and search attributes, which the Temporal UI shows."""

import re

from temporalio import workflow

from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Plan
from cluster_model.status import derive
from workflows import interface

_MAX_LINES = 30


def show(state: ClusterState, plan: Plan) -> None:
    assert state.desired is not None
    phase = derive.phase(state, plan)
    workflow.set_current_details(_details(state, plan, phase))
    if workflow.memo_value(interface.DESIRED_MEMO, "") != plan.desired_digest:
        workflow.upsert_memo({interface.DESIRED_MEMO: plan.desired_digest})
    if not state.desired.options.searchable:
        return
    values = {
        interface.NAMESPACE: state.key.namespace,
        interface.CLUSTER: state.desired.control_plane.cluster_name,
        interface.PHASE: phase,
    }
    known = workflow.info().typed_search_attributes
    if updates := [key.value_set(v) for key, v in values.items() if known.get(key) != v]:
        workflow.upsert_search_attributes(updates)


def _details(state: ClusterState, plan: Plan, phase: str) -> str:
    lines = [f"**{_escape(state.key.namespace)}/{_escape(state.key.name)}: {phase}**", ""]
    if plan.upgrade:
        lines += [f"Upgrade route: {' → '.join(plan.upgrade.route)}", ""]
    awaited = derive.awaited(plan)
    lines += [
        f"- {_escape(activity.summary)} (since {activity.since:%Y-%m-%d %H:%M:%S} UTC)"
        for activity in awaited[:_MAX_LINES]
    ]
    if len(awaited) > _MAX_LINES:
        lines.append(f"- and {len(awaited) - _MAX_LINES} more")
    if not awaited:
        lines.append("Nothing is in progress.")
    if workflow.info().continued_run_id:
        lines += ["", "Earlier steps are in the previous run."]
    return "\n".join(lines)


def _escape(raw: str) -> str:
    """Returns one line with Markdown escaped, since names and Azure's messages are plain text."""
    return re.sub(r"([\\`*_\[\]<>!#|~&])", r"\\\1", " ".join(raw.split()))[:600]

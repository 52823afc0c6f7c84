"""`status.resources`: the state of each entry of an object's `spec.resources`.

A report has only the parts that have changed, so an entry that it does not cover keeps its state.
"""

from cluster_model.contract import conditions as types
from cluster_model.contract.desired import Holder
from cluster_model.contract.report import EmbeddedReport, PartReport, Report
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.entries import catalog
from cluster_model.frontends.entries.entry import Entry, entries_of, first_of_kind, quoted
from cluster_model.frontends.metadata import name_of, status_of, text, uid_of
from cluster_model.wire import Json
from k8s_bridge.cluster import conditions
from k8s_bridge.cluster.conditions import Reason
from k8s_bridge.cluster.scope import ClusterScope

_MAX_MESSAGE = 1024
_MAIN = {
    Role.CONTROL_PLANE: (catalog.CLUSTER, types.MANAGED_CLUSTER),
    Role.POOL: (catalog.POOL, types.AGENT_POOLS),
}
"""The kind of the entry that is the object's own resource, and the condition that tells of it."""
_UNREPORTED = {"ready": False, "reason": Reason.WAITING_FOR_WORKFLOW.value}


def holder_of(obj: Json) -> Holder:
    role, name = registry.role_of(obj["kind"]), name_of(obj)
    if role is Role.CONTROL_PLANE:
        return Holder(role="control plane", name=name)
    return Holder(role="pool" if role is Role.POOL else "infrastructure", name=name)


def reported_for(scope: ClusterScope, obj: Json, report: Report) -> list[EmbeddedReport]:
    """The states of the object's entries. One that the report lacks awaits the control plane."""
    own, holder = report.primary, holder_of(obj)
    if own is None or scope.desired is None:
        return []
    found = [each for each in own.embedded if each.holder == holder]
    names = {each.name for each in found}
    return found + [
        EmbeddedReport(
            holder=holder,
            name=each.name,
            reason=Reason.WAITING_FOR_CONTROL_PLANE,
            message=f"{each.name} waits for control plane {report.key.name}, which says why.",
        )
        for each in scope.desired.primary.embedded
        if each.holder == holder and each.name not in names
    ]


def fields(scope: ClusterScope, obj: Json, report: Report | None = None) -> Json:
    """The status field, after this report. With none, it only follows the list of entries."""
    if not (entries := entries_of(obj)):
        return {"resources": None}
    known = {_identity(item["resource"]): item for item in status_of(obj).get("resources") or ()}
    fresh = _states(scope, obj, report) if report else {}
    items = []
    for entry in entries:
        resource = _resource(entry)
        state = fresh.get(entry.title) or known.get(_identity(resource), _UNREPORTED)
        items.append({**state, "resource": resource})
    return {"resources": items}


def _states(scope: ClusterScope, obj: Json, report: Report) -> dict[str, Json]:
    """By the entry's title. Of two entries with one title, the worse state stands for both."""
    found = [*reported_for(scope, obj, report), *_main(obj, report)]
    ordered = sorted(found, key=lambda each: (not each.ready, each.stalled))
    return {each.name: _state(each) for each in ordered}


def _main(obj: Json, report: Report) -> list[EmbeddedReport]:
    role = registry.role_of(obj["kind"])
    if role is None or role not in _MAIN:
        return []
    kind, condition_type = _MAIN[role]
    part: PartReport | None = report.pools.get(uid_of(obj)) if role is Role.POOL else report.primary
    if part is None or (entry := first_of_kind(obj, kind)) is None:
        return []
    by_type = {each.type: each for each in part.conditions}
    own = by_type.get(condition_type)
    # It is Unknown when something else keeps the resource from being checked. Ready says what.
    if (shown := own if own and own.status != "Unknown" else by_type.get(types.READY)) is None:
        return []
    state = shown.model_dump(include={"reason", "message"})
    return [
        EmbeddedReport(
            holder=holder_of(obj), name=entry.title, ready=shown.status == "True", **state
        )
    ]


def _state(reported: EmbeddedReport) -> Json:
    details = {
        "reason": reported.reason,
        "message": conditions.truncate(reported.message, _MAX_MESSAGE),
    }
    return {"ready": reported.ready} | {name: value for name, value in details.items() if value}


def _resource(entry: Entry) -> dict[str, str]:
    group, _, version = text(entry.raw, "apiVersion").partition("/")
    named = {"group": group, "version": version, "kind": entry.key.kind, "name": entry.key.name}
    return {field: quoted(value) for field, value in named.items()}


def _identity(resource: Json) -> tuple[str, str]:
    return resource["kind"], resource["name"]

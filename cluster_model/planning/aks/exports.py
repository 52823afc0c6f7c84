"""Copies values of live resources to the Secrets and ConfigMaps that `Resource.exports` name.

Each object has a step of its own, so that one that cannot be written delays no other.
"""

from collections import defaultdict
from typing import Literal, NamedTuple

from cluster_model import names
from cluster_model.arm import diff
from cluster_model.contract import calls
from cluster_model.contract.declared import ADMIN_KUBECONFIG, USER_KUBECONFIG, Export, Resource
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import (
    Blocker,
    Result,
    Status,
    done,
    in_progress,
    stalled,
    waiting,
    worst,
)
from cluster_model.engine.state.cluster_state import EXPORT_PREFIX, OUTPUTS_KEY, ClusterState
from cluster_model.engine.steps import Plan
from cluster_model.planning.aks import generic
from cluster_model.planning.aks.outputs import MAX_AGE
from cluster_model.resources import live
from cluster_model.resources.paths import parse, show
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, digest

ISSUER = "properties.oidcIssuerProfile.issuerURL"
KUBECONFIGS = (ADMIN_KUBECONFIG, USER_KUBECONFIG)
_PRINCIPAL = "identity.principalId"
_PART = "Exports"
_UNAVAILABLE = "ExportUnavailable"

ObjectKind = Literal["Secret", "ConfigMap"]


class _Item(NamedTuple):
    entry: str
    """The kind and the name of the entry that asks for it, if one does."""
    resource: Resource
    export: Export


def write(ctx: PlanBuilder, overall: Blocker) -> Blocker:
    """Plans the exports, whatever else the cluster waits for. Returns the new `Plan.overall`."""
    if ctx.spec.deleting or ctx.spec.going:
        return overall
    objects, results = _by_object(ctx)
    # An entry that could not be read may still export any of the keys.
    is_complete = not (ctx.spec.problems or ctx.spec.has_unread_entries)
    for target in sorted({*objects, *(ctx.plan.ledger.exported if is_complete else ())}):
        results += _write_object(ctx, target, objects.get(target, []), is_complete=is_complete)
    if not results:
        return overall
    result = worst(results)
    if overall is None:
        ctx.plan.parts[_PART] = result
    # The cluster may be waiting for this very export.
    return worst([overall, result]) if overall and result.status is Status.STALLED else overall


def written(state: ClusterState, plan: Plan, kind: ObjectKind) -> tuple[str, ...]:
    """Returns the names of the objects that have been written, with the kubeconfigs or here."""
    usual = state.last_result(OUTPUTS_KEY, calls.WRITE_KUBECONFIGS) or calls.Kubeconfigs(secrets=())
    exported = [
        target.removeprefix(f"{kind}/")
        for target in plan.ledger.exported
        if target.startswith(f"{kind}/")
        if (result := state.last_result(EXPORT_PREFIX + target, calls.WRITE_EXPORTS))
        if not result.is_empty
    ]
    first = usual.secrets if kind == "Secret" else usual.config_maps
    return tuple(dict.fromkeys([*first, *exported]))


def _by_object(ctx: PlanBuilder) -> tuple[dict[str, list[_Item]], list[Result]]:
    """Returns the exports by "Kind/name", and a stall for each whose key is taken."""
    spec = ctx.spec
    exporters = [(spec.cluster_entry, each) for each in spec.of_kind(Kind.CLUSTER)]
    exporters += [(e.name, e.resource) for e in spec.embedded if e.resource and not e.removed]
    objects, refusals = defaultdict(list), []
    for entry, resource in exporters:
        for export in resource.exports if resource.credential or spec.credential else ():
            sources = _reserved(spec.cluster_name).get((export.kind, export.name, export.key))
            if sources is not None and export.source not in sources:
                message = (
                    f"The {resource.ref} cannot export to {_destination(export)}, where aksflow "
                    "writes another value. Use another name or key."
                )
                refusals.append(stalled("ExportConflict", message))
            elif sources is None or export.name == names.user_kubeconfig_secret(spec.cluster_name):
                objects[f"{export.kind}/{export.name}"].append(_Item(entry, resource, export))
    return objects, refusals


def _reserved(cluster_name: str) -> dict[tuple[str, str, str], tuple[str, ...]]:
    """Returns the keys that are written with the kubeconfig, each with the exports that match it.

    Such an export needs no step, except that only some clusters get a user's kubeconfig unasked.
    """
    key = names.KUBECONFIG_KEY
    return {
        ("Secret", names.kubeconfig_secret(cluster_name), key): KUBECONFIGS,
        ("Secret", names.user_kubeconfig_secret(cluster_name), key): (USER_KUBECONFIG,),
        **{("Secret", names.ca_secret(cluster_name), each): () for each in names.CA_KEYS},
        ("ConfigMap", names.oidc_config_map(cluster_name), names.OIDC_ISSUER_KEY): (ISSUER,),
    }


def _write_object(
    ctx: PlanBuilder, target: str, items: list[_Item], *, is_complete: bool
) -> list[Result]:
    found = [(item.export, _value(ctx, item.resource, item.export)) for item in items]
    waits = [value for _, value in found if isinstance(value, Result)]
    known = [(export, value) for export, value in found if isinstance(value, str)]
    recorded = set(ctx.plan.ledger.exported)
    if not known and (target not in recorded or not is_complete):
        return waits
    ctx.record_for_cluster(exported=tuple(sorted(recorded | {target})))

    kind, _, name = target.partition("/")
    kubeconfigs = {export.key: export.source for export, _ in known if export.source in KUBECONFIGS}
    reserved = [key for *place, key in _reserved(ctx.spec.cluster_name) if place == [kind, name]]
    declared = sorted({*reserved, *(item.export.key for item in items)})
    call = calls.WriteExports(
        access=ctx.access if ctx.spec.credential else ctx.access_for(items[0].resource.ref),
        cluster_name=ctx.spec.cluster_name,
        owner_kind=ctx.fields.control_plane_kind,
        kind="Secret" if kind == "Secret" else "ConfigMap",
        name=name,
        values={export.key: value for export, value in known if export.key not in kubeconfigs},
        kubeconfigs=kubeconfigs,
        cluster=ctx.spec.cluster.ref if kubeconfigs and ctx.spec.cluster else None,
        declared=tuple(declared) if is_complete else None,
        exporters=tuple(sorted({item.entry for item in items} - {""})),
    )
    step_key, summary = EXPORT_PREFIX + target, f"Write {kind} {name}"
    result = ctx.cached_result(
        calls.WRITE_EXPORTS,
        call,
        summary,
        in_progress("Exporting", f"Writing {kind} {name}"),
        step_key=step_key,
        input_hash=digest([[[export.key, value] for export, value in known], call.declared]),
    )
    if isinstance(result, Result):
        return [result, *waits]
    if not known:
        if not items:
            ctx.record_for_cluster(exported=tuple(sorted(recorded - {target})))
        return waits
    check = call.model_copy(update={"compare_only": True})
    stall = refresh.keep_current(
        ctx, calls.WRITE_EXPORTS, call, summary, step_key=step_key, within=MAX_AGE, check=check
    )
    return [stall or done(), *waits]


def _value(ctx: PlanBuilder, resource: Resource, export: Export) -> str | Result:
    """Returns the value. For a kubeconfig, a text that changes when that may have."""
    ref = resource.ref
    _read_if_needed(ctx, ref)
    body = ctx.body(ref)
    if export.source in KUBECONFIGS:
        return _kubeconfig(ctx, export, body)
    if value := diff.lookup(body, parse(export.source)):
        return str(value)
    what = f"{show(parse(export.source))} of the {ref}"
    if fix := _fix_for_missing(ctx, resource, export):
        message = f"There is no {what} to export to {_destination(export)}. {fix}"
        return stalled(_UNAVAILABLE, message)
    return waiting("WaitingForValue", f"Waiting for {what}, to export it")


def _kubeconfig(ctx: PlanBuilder, export: Export, cluster: Json | None) -> str | Result:
    """Returns a text that changes with the kubeconfig, or a blocker until aksflow has written one.

    aksflow writes none for someone else's cluster, so none is exported from that either.
    """
    usual = ctx.state.cached_results.get(OUTPUTS_KEY)
    if usual is None or not usual.input_hash or cluster is None:
        return waiting("WaitingForValue", f"Waiting for a kubeconfig for {_destination(export)}")
    if export.source == ADMIN_KUBECONFIG and live.prop(cluster, "disableLocalAccounts"):
        return stalled(
            _UNAVAILABLE,
            f"A cluster with `disableLocalAccounts` has no {ADMIN_KUBECONFIG} to export to "
            f"{_destination(export)}. Export {USER_KUBECONFIG} instead.",
        )
    return f"{export.source}:{usual.input_hash}"


def _fix_for_missing(ctx: PlanBuilder, resource: Resource, export: Export) -> str:
    """Returns what the user has to do, or nothing if the value may yet appear."""
    body = ctx.body(resource.ref)
    # What a read-only resource declares is never applied.
    wanted = body if resource.read_only else resource.body
    identity = str(diff.lookup(wanted, parse("identity.type")) or "").lower()
    if export.source == _PRINCIPAL and identity == "userassigned":
        return (
            "Its identity is user-assigned, so export `principalId` from a UserAssignedIdentity "
            f"entry, and remove the annotation {names.EXPORT_CLUSTER_IDENTITY_ANNOTATION}."
        )
    cannot_change = resource.read_only or live.is_stopped(body)
    if not (resource.ref.key in ctx.plan.converged or (cannot_change and live.has_succeeded(body))):
        return ""
    if export.source != ISSUER:
        return (
            "" if ctx.has_held_work else "Give the resource such an identity, or remove the export."
        )
    if live.prop(wanted, "oidcIssuerProfile", "enabled"):
        return ""
    return "Set `oidcIssuerProfile.enabled: true` on the cluster, or remove the export."


def _read_if_needed(ctx: PlanBuilder, ref: Ref) -> None:
    """Reads a resource that the runbook has not reached, as when the cluster's entry is invalid."""
    if ref.kind is Kind.CLUSTER:
        refresh.read(ctx, [ref])
    elif ref.type.parent is not Kind.CLUSTER or ctx.body(ref.parent):
        generic.read(ctx, ref)


def _destination(export: Export) -> str:
    return f"key {export.key} of {export.kind} {export.name}"

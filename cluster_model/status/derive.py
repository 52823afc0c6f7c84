"""Derives all status from the state and the plan. No step edits a condition."""

from collections.abc import Iterable

from cluster_model.contract import calls, conditions
from cluster_model.contract.desired import Desired, Pool, PrimaryPart
from cluster_model.contract.gates import HELD
from cluster_model.contract.report import (
    Activity,
    Condition,
    PoolReport,
    PrimaryReport,
    Report,
)
from cluster_model.engine.planner import advice
from cluster_model.engine.results import Result, Status, worst
from cluster_model.engine.state.cluster_state import OUTPUTS_KEY, ClusterState, nodes_key
from cluster_model.engine.steps import Plan
from cluster_model.planning.aks import exports, ownership
from cluster_model.planning.aks.cluster import upgrades
from cluster_model.planning.aks.pools.rotation import temp_pool_of
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.resources.transition_table import restricted_values
from cluster_model.status import (
    cluster_operations,
    common,
    details,
    embedded,
    entry_conditions,
    self_managed,
)
from cluster_model.wire import Json, Wire, digest


def unpublished(state: ClusterState, plan: Plan) -> Report | None:
    """Returns the changes to publish, or None if status is up to date."""
    desired = state.desired
    assert desired is not None
    if state.ledger is None and not state.backoffs:
        return None  # Status may hold a stall, which is being loaded along with the ledger.
    if state.key.kind:
        control_plane = self_managed.report(state, plan, phase(state, plan))
    else:
        control_plane = _control_plane(state, desired, plan)
    pools = {uid: _pool(state, plan, uid, pool) for uid, pool in desired.pools.items()}
    is_new = state.published.get(state.key.uid) != _digest(control_plane)
    pools = {uid: part for uid, part in pools.items() if state.published.get(uid) != _digest(part)}
    if not (is_new or pools or state.events):
        return None
    return Report(
        key=state.key,
        primary=control_plane if is_new else None,
        pools=pools,
        events=tuple(state.events),
        steps=tuple(state.taken_steps),
    )


def mark_published(state: ClusterState, report: Report) -> None:
    assert state.desired is not None
    if report.primary:
        state.published[state.key.uid] = _digest(report.primary)
    state.published.update({uid: _digest(part) for uid, part in report.pools.items()})
    current = {state.key.uid, *state.desired.pools}
    state.published = {uid: value for uid, value in state.published.items() if uid in current}
    sent = {event.id for event in report.events}
    state.events = [event for event in state.events if event.id not in sent]
    state.taken_steps = [step for step in state.taken_steps if step not in report.steps]


def phase(state: ClusterState, plan: Plan) -> str:
    """Returns `status.phase`, which sums up the cluster and its pools. It is kept in the plan."""
    plan.phase = plan.phase or _phase(state, plan)
    return plan.phase


def _phase(state: ClusterState, plan: Plan) -> str:
    assert state.desired is not None
    spec = state.desired.primary
    _, own = max(common.own_results(plan), key=embedded.severity)
    overall = worst([own, *plan.pools.values()])
    phases = {
        "Paused": spec.paused,
        "Stalled": overall.status is Status.STALLED,
        "Waiting": _is_only_held(plan),
        "Deleting": spec.deleting or spec.going,
        "Stopped": live.is_stopped(_cluster(state, plan))
        and overall.status is not Status.IN_PROGRESS,
        "Ready": overall.is_done,
        "Pending": not plan.ledger.entries,
        "Upgrading": plan.upgrade is not None,
        "Updating": state.has_been_ready,
        "Provisioning": True,
    }
    return next(name for name, applies in phases.items() if applies)


def _is_only_held(plan: Plan) -> bool:
    reasons = {result.reason for _, result in results(plan) if not result.is_done}
    return HELD in reasons and all(r.status is not Status.IN_PROGRESS for _, r in results(plan))


def awaited(plan: Plan) -> list[Activity]:
    """Everything that is not finished, in the cluster and its pools."""
    return common.activities(plan, results(plan))


def results(plan: Plan) -> list[tuple[str, Result]]:
    """Every result, with its condition type or its pool's UID."""
    return [*common.own_results(plan), *plan.pools.items()]


def _control_plane(state: ClusterState, desired: Desired, plan: Plan) -> PrimaryReport:
    spec, body = desired.primary, _cluster(state, plan)
    subject, summary = _summary(plan)
    written = state.last_result(OUTPUTS_KEY, calls.WRITE_KUBECONFIGS)
    version = _version(body)
    found = [
        *common.ready(plan, subject, summary),
        *_parts(spec, plan, body),
        _available(body, has_kubeconfig=written is not None),
        common.paused(state, spec.paused),
        common.in_sync(plan) if body and not plan.overall else None,
        plan.subnet_access,
        plan.version_support,
        _load_balancer(state, desired),
    ]
    if summary.reason == "NamespaceNotAllowedByIdentity":
        found.append(common.condition(plan, conditions.NETWORK_INFRASTRUCTURE, subject, summary))
    # Not if the spec names another cluster than the one we own: setting the ID would make the wrong
    # subscription and group immutable.
    had_cluster = spec.cluster is not None and advice.is_frozen(plan.ledger, spec.cluster.ref)
    is_only_read = spec.is_read_only and body is not None
    return PrimaryReport(
        digest=spec.digest,
        conditions=tuple(filter(None, found)),
        resource_id=spec.cluster.ref.id if spec.cluster and (had_cluster or is_only_read) else "",
        owner=plan.ledger.owner if had_cluster else "",
        provisioned=written is not None,
        version=version,
        activities=tuple(common.activities(plan, common.own_results(plan))),
        released=plan.released,
        phase=phase(state, plan),
        host=_host(body) if written else "",
        auto_upgrade_version=version if upgrades.has_channel(body) else "",
        oidc_issuer_url=live.prop(body, "oidcIssuerProfile", "issuerURL") or "",
        identity=details.identity(body),
        kubelet_identity=details.kubelet_identity(body),
        actual=restricted_values(body) if body else {},
        upgrade=plan.upgrade,
        drift=tuple(plan.drift[: common.MAX_DRIFT]),
        secrets=() if spec.deleting else exports.written(state, plan, "Secret"),
        config_maps=() if spec.deleting else exports.written(state, plan, "ConfigMap"),
        change=plan.change,
        operations=cluster_operations.reports(state, plan),
        embedded=embedded.reports(spec, plan),
    )


def _pool(state: ClusterState, plan: Plan, uid: str, pool: Pool) -> PoolReport:
    assert state.desired is not None
    result = plan.pools[uid]
    ref = _own_pool(plan, pool)
    has_cluster = _cluster(state, plan) is not None
    body = state.body(ref) if ref and has_cluster else None
    # The ID freezes the object's immutable fields, so it must last all through a rotation.
    exists = ref and has_cluster and (body or temp_pool_of(state, ref))
    nodes = state.last_result(nodes_key(ref.key), calls.FIND_NODES) if ref else None
    entries = embedded.of_pool(state.desired.primary, plan, pool)
    found = [
        *entry_conditions.with_entries(list(common.ready(plan, uid, result)), entries),
        common.condition(plan, conditions.AGENT_POOLS, uid, result),
        common.paused(state, pool.paused or state.desired.primary.paused),
        nodes.in_load_balancer if nodes else None,
    ]
    return PoolReport(
        digest=pool.digest,
        object_name=pool.object_name,
        conditions=tuple(filter(None, found)),
        resource_id=ref.id if ref and exists else "",
        provisioned=nodes is not None,
        version=_version(body),
        activities=tuple(common.activities(plan, [(uid, result)])),
        released=uid in plan.released_pools,
        nodes=nodes,
        node_image=details.node_image(body),
        follow_count=plan.followed_counts.get(uid),
    )


def _own_pool(plan: Plan, pool: Pool) -> Ref | None:
    """Returns None for a pool that we have not adopted, so that its nodes are not reported."""
    if pool.resource is None:
        return None
    entry = plan.ledger.entries.get(pool.resource.ref.key)
    return None if entry and entry.declined else pool.resource.ref


def _cluster(state: ClusterState, plan: Plan) -> Json | None:
    """Returns the live cluster only if it is ours or read-only, to report no other endpoint."""
    cluster = state.desired.primary.cluster if state.desired else None
    if cluster and cluster.read_only:
        return state.body(cluster.ref)
    if cluster is None or not plan.ledger.cluster_uid:
        return None
    body = state.body(cluster.ref)
    return body if body and ownership.owns_cluster(plan.ledger, cluster.ref, body) else None


def _summary(plan: Plan) -> tuple[str, Result]:
    """Returns the control plane's most severe result, with its condition type."""
    subject, result = max(common.own_results(plan), key=embedded.severity)
    if result.is_done:
        subject, result = conditions.MANAGED_CLUSTER, plan.parts[conditions.MANAGED_CLUSTER]
    return subject, result


def _parts(spec: PrimaryPart, plan: Plan, cluster: Json | None) -> Iterable[Condition]:
    parts = {n: embedded.with_entries(spec, plan, n) for n in conditions.CONTROL_PLANE_PARTS}
    if spec.embedded or any(subject in plan.parts for subject in plan.subjects.values()):
        parts[conditions.RESOURCES] = embedded.summary(spec, plan)
    for name, part in parts.items():
        if part is None:
            yield common.not_checked(name)
        elif name == conditions.MANAGED_CLUSTER and part[1].is_done and live.is_stopped(cluster):
            yield Condition(type=name, status="False", reason=part[1].reason, severity="Info")
        else:
            yield common.condition(plan, name, *part)


def _available(cluster: Json | None, *, has_kubeconfig: bool) -> Condition:
    """Returns Cluster API's v1beta2 Available condition, which stays True during changes."""
    gone = cluster is None or live.is_being_deleted(cluster)
    if has_kubeconfig and not gone and not live.is_stopped(cluster):
        return Condition(type=conditions.AVAILABLE, status="True", reason="Available")
    reason = "Stopped" if live.is_stopped(cluster) else "NotAvailable"
    return Condition(type=conditions.AVAILABLE, status="False", reason=reason, severity="Info")


def _load_balancer(state: ClusterState, desired: Desired) -> Condition | None:
    """Returns the worst of the pools' LoadBalancerReady conditions."""
    step_keys = (nodes_key(p.resource.ref.key) for p in desired.pools.values() if p.resource)
    found = (state.last_result(step_key, calls.FIND_NODES) for step_key in step_keys)
    each = [nodes.in_load_balancer for nodes in found if nodes and nodes.in_load_balancer]
    if not each:
        return None
    summary = min(each, key=lambda condition: ("False", "Unknown", "True").index(condition.status))
    return summary.model_copy(update={"message": ""}) if summary.status == "True" else summary


def _version(body: Json | None) -> str:
    """Returns the version only if provisioning succeeded. Azure shows an upgrade's target early."""
    version = upgrades.running(body) if live.has_succeeded(body) else None
    return f"v{version}" if version else ""


def _host(cluster: Json | None) -> str:
    access = live.prop(cluster, "apiServerAccessProfile") or {}
    hidden = access.get("enablePrivateCluster") and not access.get("enablePrivateClusterPublicFQDN")
    return str(live.prop(cluster, "privateFQDN" if hidden else "fqdn") or "")


def _digest(part: Wire) -> str:
    """Returns a digest without defaults, so that a new field does not change stored digests."""
    return digest(part.model_dump_json(exclude_defaults=True))

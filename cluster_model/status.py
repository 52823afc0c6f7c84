"""Status, derived in one place from the facts and the plan. No step edits a condition."""

from collections.abc import Iterable
from typing import Literal

from cluster_model import advice, calls, conditions, live
from cluster_model.desired import Desired, Pool
from cluster_model.facts import KUBECONFIG_LANE, Facts, nodes_lane
from cluster_model.planning import ownership, upgrades
from cluster_model.planning.rotation import stand_in_of
from cluster_model.refs import Ref
from cluster_model.report import Activity, Condition, ControlPlaneReport, PoolReport, Report
from cluster_model.steps import Plan, subject
from cluster_model.verdicts import State, Verdict, worst
from cluster_model.wire import Json, Wire, digest

_MAX_DRIFT = 50
_SEVERITY: dict[State, Literal["Info", "Error"]] = {State.STALLED: "Error"}


def unpublished(facts: Facts, plan: Plan) -> Report | None:
    """What status lacks, or None when it is up to date."""
    desired = facts.desired
    assert desired is not None
    if facts.ledger is None and not facts.setbacks:
        return None  # Status may hold a stall, which is being loaded along with the ledger.
    control_plane = _control_plane(facts, desired, plan)
    pools = {uid: _pool(facts, plan, uid, pool) for uid, pool in desired.pools.items()}
    is_new = facts.published.get(facts.key.uid) != _digest(control_plane)
    pools = {uid: part for uid, part in pools.items() if facts.published.get(uid) != _digest(part)}
    if not (is_new or pools or facts.notices):
        return None
    return Report(
        key=facts.key,
        control_plane=control_plane if is_new else None,
        pools=pools,
        notices=tuple(facts.notices),
    )


def mark_published(facts: Facts, report: Report) -> None:
    assert facts.desired is not None
    if report.control_plane:
        facts.published[facts.key.uid] = _digest(report.control_plane)
    facts.published.update({uid: _digest(part) for uid, part in report.pools.items()})
    current = {facts.key.uid, *facts.desired.pools}
    facts.published = {uid: mark for uid, mark in facts.published.items() if uid in current}
    sent = {notice.id for notice in report.notices}
    facts.notices = [notice for notice in facts.notices if notice.id not in sent]


def phase(facts: Facts, plan: Plan) -> str:
    """One word for the cluster with its pools."""
    assert facts.desired is not None
    spec = facts.desired.control_plane
    overall = worst([_summary(plan)[1], *plan.pools.values()])
    phases = {
        "Paused": spec.paused,
        "Stalled": overall.state is State.STALLED,
        "Deleting": spec.deleting or spec.going,
        "Stopped": live.is_stopped(_cluster(facts, plan)) and overall.state is not State.BUSY,
        "Ready": overall.is_done,
        "Pending": not plan.ledger.entries,
        "Upgrading": plan.upgrade is not None,
        "Updating": facts.has_been_ready,
        "Provisioning": True,
    }
    return next(name for name, holds in phases.items() if holds)


def awaited(plan: Plan) -> list[Activity]:
    """Everything that is not finished, in the cluster and its pools."""
    return _activities(plan, [*_own_verdicts(plan), *plan.pools.items()])


def _control_plane(facts: Facts, desired: Desired, plan: Plan) -> ControlPlaneReport:
    spec, body = desired.control_plane, _cluster(facts, plan)
    owner, summary = _summary(plan)
    written = facts.last_answer(KUBECONFIG_LANE, calls.WRITE_KUBECONFIGS)
    version = _version(body)
    found = [
        *_kstatus(plan, owner, summary),
        *_parts(plan, body),
        _available(body, has_kubeconfig=written is not None),
        _paused(facts, spec.paused),
        _in_sync(plan) if body and not plan.overall else None,
        plan.subnet_access,
        _load_balancer(facts, desired),
    ]
    if summary.reason == "NamespaceNotAllowedByIdentity":
        found.append(_condition(plan, conditions.NETWORK_INFRASTRUCTURE, owner, summary))
    # Not for a spec that points away from our cluster: the ID would freeze the wrong address.
    had_cluster = spec.cluster is not None and advice.is_frozen(plan.ledger, spec.cluster.ref)
    return ControlPlaneReport(
        digest=spec.digest,
        conditions=tuple(filter(None, found)),
        resource_id=spec.cluster.ref.id if spec.cluster and had_cluster else "",
        owner=plan.ledger.owner if had_cluster else "",
        provisioned=written is not None,
        version=version,
        activities=tuple(_activities(plan, _own_verdicts(plan))),
        released=plan.released,
        phase=phase(facts, plan),
        host=_host(body) if written else "",
        auto_upgrade_version=version if upgrades.has_channel(body) else "",
        oidc_issuer_url=live.prop(body, "oidcIssuerProfile", "issuerURL") or "",
        upgrade=plan.upgrade,
        drift=tuple(plan.drift[:_MAX_DRIFT]),
        secrets=written.secrets if written and not spec.deleting else (),
        config_maps=written.config_maps if written and not spec.deleting else (),
    )


def _pool(facts: Facts, plan: Plan, uid: str, pool: Pool) -> PoolReport:
    assert facts.desired is not None
    verdict = plan.pools[uid]
    ref = _own_pool(plan, pool)
    has_cluster = _cluster(facts, plan) is not None
    body = facts.body(ref) if ref and has_cluster else None
    # The ID freezes the object's immutable fields, so it must last all through a rotation.
    exists = ref and has_cluster and (body or stand_in_of(facts, ref))
    nodes = facts.last_answer(nodes_lane(ref.key), calls.FIND_NODES) if ref else None
    found = [
        *_kstatus(plan, uid, verdict),
        _condition(plan, conditions.AGENT_POOLS, uid, verdict),
        _paused(facts, pool.paused or facts.desired.control_plane.paused),
        nodes.in_load_balancer if nodes else None,
    ]
    return PoolReport(
        digest=pool.digest,
        object_name=pool.object_name,
        conditions=tuple(filter(None, found)),
        resource_id=ref.id if ref and exists else "",
        provisioned=nodes is not None,
        version=_version(body),
        activities=tuple(_activities(plan, [(uid, verdict)])),
        released=uid in plan.released_pools,
        nodes=nodes,
        follow_count=plan.followed_counts.get(uid),
    )


def _own_pool(plan: Plan, pool: Pool) -> Ref | None:
    """None for one that we have not adopted, whose nodes are not for us to hand out."""
    if pool.resource is None:
        return None
    entry = plan.ledger.entries.get(pool.resource.ref.key)
    return None if entry and entry.declined else pool.resource.ref


def _cluster(facts: Facts, plan: Plan) -> Json | None:
    """The live cluster, if it is ours. Another's endpoint is not for us to hand out."""
    cluster = facts.desired.control_plane.cluster if facts.desired else None
    if cluster is None or not plan.ledger.cluster_uid:
        return None
    body = facts.body(cluster.ref)
    return body if body and ownership.owns_cluster(plan.ledger, cluster.ref, body) else None


def _own_verdicts(plan: Plan) -> list[tuple[str, Verdict]]:
    return [(conditions.READY, plan.overall)] if plan.overall else list(plan.parts.items())


def _summary(plan: Plan) -> tuple[str, Verdict]:
    """The control plane's most pressing verdict, and whose it is."""
    owner, verdict = max(_own_verdicts(plan), key=lambda item: item[1].state)
    if verdict.is_done:
        owner, verdict = conditions.MANAGED_CLUSTER, plan.parts[conditions.MANAGED_CLUSTER]
    return owner, verdict


def _parts(plan: Plan, cluster: Json | None) -> Iterable[Condition]:
    for name in conditions.CONTROL_PLANE_PARTS:
        verdict = plan.parts.get(name)
        if verdict is None:
            message = "Not looked at for now. The Ready condition says why"
            yield Condition(type=name, status="Unknown", reason="Waiting", message=message)
        elif name == conditions.MANAGED_CLUSTER and verdict.is_done and live.is_stopped(cluster):
            yield Condition(type=name, status="False", reason=verdict.reason, severity="Info")
        else:
            yield _condition(plan, name, name, verdict)


def _kstatus(plan: Plan, owner: str, verdict: Verdict) -> Iterable[Condition]:
    ready = _condition(plan, conditions.READY, owner, verdict)
    yield ready
    flags = {
        conditions.RECONCILING: verdict.state in (State.BUSY, State.AWAITED),
        conditions.STALLED: verdict.state is State.STALLED,
    }
    for name, holds in flags.items():
        if holds:
            yield Condition(type=name, status="True", reason=ready.reason, message=ready.message)
        else:
            yield Condition(type=name, status="False", reason=ready.reason)


def _condition(plan: Plan, name: str, owner: str, verdict: Verdict) -> Condition:
    if verdict.is_done:
        return Condition(type=name, status="True", reason=verdict.reason, message=verdict.message)
    since = plan.since[subject(owner, verdict)]
    return Condition(
        type=name,
        status="False",
        reason=verdict.reason,
        message=f"{verdict.message.rstrip('. ')} (since {since:%Y-%m-%dT%H:%M:%SZ})",
        severity=_SEVERITY.get(verdict.state, "Info"),
    )


def _available(cluster: Json | None, *, has_kubeconfig: bool) -> Condition:
    """Cluster API's v1beta2 contract: the API server is there, whatever is being changed."""
    gone = cluster is None or live.is_being_deleted(cluster)
    if has_kubeconfig and not gone and not live.is_stopped(cluster):
        return Condition(type=conditions.AVAILABLE, status="True", reason="Available")
    reason = "Stopped" if live.is_stopped(cluster) else "NotAvailable"
    return Condition(type=conditions.AVAILABLE, status="False", reason=reason, severity="Info")


def _paused(facts: Facts, paused: bool) -> Condition:
    """True once no write is on its way, which is when the objects may be moved."""
    if not paused:
        return Condition(type=conditions.PAUSED, status="False", reason="NotPaused")
    if any(step.is_write or step.signature is calls.SAVE_LEDGER for step in facts.running_steps()):
        return Condition(type=conditions.PAUSED, status="False", reason="Pausing")
    return Condition(type=conditions.PAUSED, status="True", reason="Paused")


def _in_sync(plan: Plan) -> Condition:
    if not plan.drift:
        return Condition(type=conditions.IN_SYNC, status="True", reason="NoDrift")
    return Condition(
        type=conditions.IN_SYNC,
        status="False",
        reason="Drifted" if any(drift.field for drift in plan.drift) else "UndeclaredPool",
        severity="Warning",
        message="; ".join(map(str, plan.drift[:10])),
    )


def _load_balancer(facts: Facts, desired: Desired) -> Condition | None:
    """The pools' conditions, summed up."""
    lanes = (nodes_lane(p.resource.ref.key) for p in desired.pools.values() if p.resource)
    found = (facts.last_answer(lane, calls.FIND_NODES) for lane in lanes)
    each = [nodes.in_load_balancer for nodes in found if nodes and nodes.in_load_balancer]
    if not each:
        return None
    summary = min(each, key=lambda condition: ("False", "Unknown", "True").index(condition.status))
    return summary.model_copy(update={"message": ""}) if summary.status == "True" else summary


def _activities(plan: Plan, verdicts: Iterable[tuple[str, Verdict]]) -> list[Activity]:
    open_ = {v.message: plan.since[subject(owner, v)] for owner, v in verdicts if not v.is_done}
    return [Activity(summary=message, since=since) for message, since in open_.items()]


def _version(body: Json | None) -> str:
    """Azure shows an upgrade's target from its first moment, so only success counts."""
    version = upgrades.running(body) if live.has_succeeded(body) else None
    return f"v{version}" if version else ""


def _host(cluster: Json | None) -> str:
    access = live.prop(cluster, "apiServerAccessProfile") or {}
    hidden = access.get("enablePrivateCluster") and not access.get("enablePrivateClusterPublicFQDN")
    return str(live.prop(cluster, "privateFQDN" if hidden else "fqdn") or "")


def _digest(part: Wire) -> str:
    """Defaults are left out, so that a new field does not change what a carried digest means."""
    return digest(part.model_dump_json(exclude_defaults=True))

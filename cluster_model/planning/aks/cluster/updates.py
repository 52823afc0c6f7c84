"""Changes a managed cluster that exists: its owner, settings, version and power state."""

from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change
from cluster_model.contract.calls import Verb
from cluster_model.contract.conditions import MANAGED_CLUSTER
from cluster_model.contract.declared import Resource
from cluster_model.engine.planner import convergence, read_only
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import (
    Blocker,
    Result,
    Status,
    done,
    from_problems,
    in_progress,
    stalled,
    waiting,
)
from cluster_model.engine.steps import Action
from cluster_model.planning.aks import ownership
from cluster_model.planning.aks.cluster import migrations, upgrades
from cluster_model.planning.aks.cluster.upgrades import Delay, Hop, NoHop, UpgradePlanner
from cluster_model.planning.aks.embedded import dependencies
from cluster_model.planning.aks.preflight import combinations
from cluster_model.planning.aks.versions import Version
from cluster_model.resources import field_rules, live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

STOPPED = "Stopped"


def declared(ctx: PlanBuilder, cluster: Resource) -> Resource:
    """Adds the owner tag and the power state, so that both are compared like any field."""
    cluster = ownership.with_owner_tag(ctx, cluster)
    body = diff.put(cluster.body, field_rules.POWER, ctx.spec.power)
    return cluster.model_copy(update={"body": body})


def adopt(ctx: PlanBuilder, cluster: Resource) -> Result:
    """Puts our owner tag on the cluster, and changes nothing else yet."""
    ref, body = cluster.ref, ctx.body(cluster.ref) or {}
    if blocker := ctx.await_operation(ref) or _await_pools(ctx, ref):
        return blocker
    if blocker := combinations.check_supported(ref, body):
        return blocker
    changes = diff.compare(cluster, ctx.entry(ref), body, settled=False).changes
    if any(change.immutable for change in changes):
        return convergence.finish_without_write(ctx, ref, changes) or done()
    if migrating := [change for change in changes if change.one_way and change.rolls_nodes]:
        return stalled(
            "OneWayChange",
            f"Adopting the {ref} would reimage its nodes for a change that cannot be undone: "
            f"{'; '.join(map(str, migrating))}. Declare the values that Azure has. If you want "
            "the change, make it in a second edit, once the cluster is adopted.",
        )
    if live.is_stopped(body):
        message = f"The {ref} is stopped. Start it in Azure so that it can be taken over"
        return Result(Status.SUSPENDED, STOPPED, message)
    convergence.record_changes(ctx, cluster, body)
    ctx.record(ref, made=False)
    version, target = upgrades.running(body), Version.parse(ctx.spec.version)
    owner = ownership.cluster_owner(ctx.plan.ledger, ref, body)
    former = {*ctx.plan.ledger.former_owners, owner} - {""}
    ctx.record_for_cluster(
        former_owners=tuple(sorted(former)),
        adopted_at_version=str(target) if version and target and version.reaches(target) else "",
    )
    if owner:
        ownership.record_inheritable(ctx, ctx.embedded)
    tags = [change for change in changes if change.path[0] == "tags"]
    return convergence.update(ctx, cluster, tags, action=Action.CLAIM)


def while_busy(ctx: PlanBuilder, cluster: Resource) -> None:
    ctx.plan.parts[MANAGED_CLUSTER] = ctx.await_operation(cluster.ref) or done()


def while_stopped(ctx: PlanBuilder, cluster: Resource) -> None:
    ctx.plan.parts[MANAGED_CLUSTER] = _check_spec(ctx) or (
        stopped(ctx, cluster.ref, has_edits=False)
        if cluster.read_only
        else start_if_declared(ctx, cluster)
    )


def while_running(ctx: PlanBuilder, cluster: Resource, upgrade: UpgradePlanner) -> None:
    if cluster.read_only:
        ctx.record_for_cluster(route=())
        found = read_only.result(cluster.ref, ctx.body(cluster.ref))
        ctx.plan.parts[MANAGED_CLUSTER] = _check_spec(ctx) or found
        return
    refusal = _check_spec(ctx) or _check_downgrade(ctx, cluster.ref)
    ctx.plan.parts[MANAGED_CLUSTER] = refusal or converge(ctx, cluster, upgrade)


def stop_last(ctx: PlanBuilder, cluster: Resource) -> None:
    """Stops the cluster after all other changes, since a stopped cluster accepts none."""
    parts = ctx.plan.parts
    may_stop = not (cluster.read_only or live.is_stopped(ctx.body(cluster.ref)))
    if parts[MANAGED_CLUSTER].is_done and may_stop:
        results = [*parts.values(), *ctx.plan.pools.values()]
        # What only waits for a held step may wait for days.
        results = [one for one in results if not (one.is_waiting and ctx.has_held_work)]
        others_busy = any(result.status is Status.IN_PROGRESS for result in results)
        parts[MANAGED_CLUSTER] = stop_if_declared(ctx, cluster, others_busy=others_busy)


def converge(ctx: PlanBuilder, cluster: Resource, upgrade: UpgradePlanner) -> Result:
    """Writes the changed settings and the next version of an idle cluster, in one call."""
    ref = cluster.ref
    changes = convergence.record_diff(ctx, cluster, ctx.body(ref) or {})
    changes = [change for change in changes if change.path != field_rules.POWER]
    hop = upgrade.plan_hop()
    if isinstance(hop, Delay) and hop.holds_edits:
        return hop.result
    if any(change.path == upgrades.CHANNEL for change in changes):
        hop = NoHop()  # The channel decides whether the pools go along, so it goes first.
    if any(change.transition.stage or change.rolls_nodes for change in changes):
        hop = NoHop()  # A migration or a reimage needs a write of its own.
    changes = upgrade.plan_change.writable(changes, with_hop=isinstance(hop, Hop))
    if isinstance(hop, Hop):
        changes.append(Change(field_rules.CLUSTER_VERSION, str(hop.to), str(upgrade.current)))
    if result := convergence.finish_without_write(ctx, ref, changes):
        return hop.result if result.is_done and isinstance(hop, Delay) else result
    if blocker := dependencies.await_for_changes(ctx, cluster, changes):
        return blocker
    due = migrations.next_write(ctx, cluster, changes)
    if isinstance(due, Result):
        return due
    if due and due != changes and (result := convergence.finish_without_write(ctx, ref, due)):
        return result
    if blocker := _await_pools(ctx, ref):
        ctx.reserve(ref)
        return blocker
    if not isinstance(hop, Hop):
        return convergence.update(ctx, cluster, due)
    if hop.with_pools and ctx.must_reread(ref):
        ctx.reserve(ref)
        message = f"Reading the pools of {ref} before they move to {hop.to}"
        return in_progress("ReadingAzure", message)
    pools = _profiles_at(ctx, ref, hop.to) if hop.with_pools else None
    return convergence.update(
        ctx,
        cluster,
        changes,
        action=Action.UPGRADE,
        detail=f"{'and its pools ' if pools else ''}to {hop.to}",
        properties={"agentPoolProfiles": pools},
        copied_counts=_copied_counts(ctx, ref, pools or []),
    )


def start_if_declared(ctx: PlanBuilder, cluster: Resource) -> Result:
    """Starts a stopped cluster if the spec says so. Azure accepts only that or a delete."""
    body = ctx.body(cluster.ref) or {}
    changes = convergence.record_changes(ctx, cluster, body)
    if any(change.path == field_rules.POWER for change in changes):
        return ctx.write(cluster.ref, Action.START, Verb.START)
    version, target = upgrades.running(body), Version.parse(ctx.spec.version)
    behind = version and target and not version.reaches(target)
    return stopped(ctx, cluster.ref, has_edits=bool(changes or behind))


def stop_if_declared(ctx: PlanBuilder, cluster: Resource, *, others_busy: bool) -> Result:
    ref = cluster.ref
    changes = ctx.compare(cluster, ctx.body(ref) or {}, settled=True).changes
    wanted = (change for change in changes if ctx.spec.correct_drift or not change.drift)
    if not any(change.path == field_rules.POWER for change in wanted):
        return done()
    if str(live.prop(ctx.body(ref), "nodeProvisioningProfile", "mode")).lower() == "auto":
        message = (
            f"AKS cannot stop the {ref} while it has node auto-provisioning. Turn that off, or "
            f"set `{ctx.fields.power_running}`."
        )
        return stalled("IncompatibleSettings", message)
    if others_busy:
        return in_progress(Action.STOP.reason, f"The {ref} stops once the other changes are made")
    ctx.plan.converged.discard(ref.key)  # Or a stop that Azure refuses would lose its backoff.
    return _await_pools(ctx, ref) or ctx.write(ref, Action.STOP, Verb.STOP)


def stopped(ctx: PlanBuilder, ref: Ref, *, has_edits: bool) -> Result:
    """Returns the result for a stopped cluster, or for one of its pools."""
    if ctx.spec.is_read_only:
        message = "The cluster is stopped, and its reconcile policy is skip. Start it in Azure"
        return Result(Status.SUSPENDED, STOPPED, message)
    until = ctx.spec.power_until if ctx.spec.power == STOPPED else None
    by_schedule = f" by its schedule until {until:%FT%TZ}" if until else ""
    if ctx.spec.power == STOPPED and not has_edits:
        return done(STOPPED, f"The cluster is stopped{by_schedule or ', as declared'}")
    # A cluster that is declared Stopped would be stopped again after a start in Azure.
    ways = "Set" if ctx.spec.power == STOPPED else "Start it in Azure, or set"
    fix = f"{ways} `{ctx.fields.power_running}`"
    if ctx.spec.power == "Running":  # The stop is drift, which the policy only reports.
        fix = f"Start it in Azure, or set `{ctx.fields.correct_drift}`"
    return Result(
        Status.SUSPENDED,
        STOPPED,
        f"The cluster is stopped{by_schedule}, so changes to the {ref} wait. {fix} on the "
        "control plane",
    )


def _check_spec(ctx: PlanBuilder) -> Blocker:
    """Blocks if the spec has errors: its body then lacks the invalid parts, and is unusable."""
    return from_problems(ctx.spec.problems) if ctx.spec.problems else None


def _check_downgrade(ctx: PlanBuilder, ref: Ref) -> Blocker:
    """Blocks an edit to a version below the running one, where no CRD has refused it.

    A version that Azure has since left behind, as with an upgrade channel, is no such edit.
    """
    running, target = upgrades.running(ctx.body(ref)), Version.parse(ctx.spec.version)
    if ctx.fields.has_transition_rules or running is None or target is None:
        return None
    is_lower = target.order < (running.line if target.patch is None else running).order
    if is_lower and ctx.plan.ledger.accepted_version not in ("", str(target)):
        return stalled(
            "VersionDowngrade",
            f"The {ref} runs {running}, and AKS does not downgrade to {target}. Set `spec.version` "
            "to that version or a later one.",
        )
    ctx.record_for_cluster(accepted_version=str(target))
    return None


def _await_pools(ctx: PlanBuilder, cluster: Ref) -> Blocker:
    """Blocks while any pool has an operation, since a write to the cluster may not overlap one."""
    known = [*ctx.state.children(cluster, Kind.POOL), *ctx.state.being_written()]
    busy = [ref for ref in known if ref.kind is Kind.POOL and ctx.has_operation(ref)]
    if not busy:
        return None
    for ref in busy:
        ctx.await_operation(ref)
    names = ", ".join(sorted({ref.name for ref in busy}))
    return waiting("WaitingForPools", f"The {cluster} waits for the operation on {names}")


def _profiles_at(ctx: PlanBuilder, cluster: Ref, version: Version) -> list[Json]:
    profiles = []
    for ref, body in ctx.state.children(cluster, Kind.POOL).items():
        profile = bodies.for_update(_declared(ctx, ref), body, [])["properties"]
        profiles.append({**profile, "name": ref.name, "orchestratorVersion": str(version)})
    return profiles


def _copied_counts(ctx: PlanBuilder, cluster: Ref, profiles: list[Json]) -> dict[str, str]:
    """Returns the pools whose profile repeats a count that no manifest sets."""
    counted = (cluster.child(Kind.POOL, each["name"]) for each in profiles if "count" in each)
    return {r.name: r.name for r in counted if live.prop(_declared(ctx, r).body, "count") is None}


def _declared(ctx: PlanBuilder, ref: Ref) -> Resource:
    pool = ctx.pool_of(ref)
    return pool.resource if pool and pool.resource else Resource(ref=ref)

"""Changing a managed cluster that exists: claiming it, its settings, its version, its power."""

from cluster_model.arm import bodies, diff
from cluster_model.arm.diff import Change
from cluster_model.contract.calls import Verb
from cluster_model.contract.desired import Resource
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, Status, done, in_progress
from cluster_model.engine.steps import Action
from cluster_model.planning.aks import ownership
from cluster_model.planning.aks.cluster import upgrades
from cluster_model.planning.aks.cluster.upgrades import Delay, Hop, Sequencer
from cluster_model.planning.aks.versions import Version
from cluster_model.resources import field_rules, live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

STOPPED = "Stopped"
_VERSION = ("properties", "kubernetesVersion")


def declared(ctx: PlanBuilder, cluster: Resource) -> Resource:
    """With the owner tag and the power state, so that both are compared like any field."""
    cluster = ownership.with_owner_tag(ctx, cluster)
    return cluster.model_copy(
        update={"body": diff.put(cluster.body, field_rules.POWER, ctx.spec.power)}
    )


def claim(ctx: PlanBuilder, cluster: Resource, body: Json) -> Result:
    """Put our tag on a cluster that we may take, and change nothing else yet."""
    if waiting := ctx.await_operation(cluster.ref) or _pools_at_rest(ctx, cluster.ref):
        return waiting
    changes = diff.compare(cluster, ctx.entry(cluster.ref), body, settled=False).changes
    if any(change.immutable for change in changes):
        return convergence.result_without_write(ctx, cluster.ref, changes) or done()
    if live.is_stopped(body):
        message = f"The {cluster.ref} is stopped. Start it in Azure so that it can be taken over"
        return Result(Status.SUSPENDED, STOPPED, message)
    convergence.differences(ctx, cluster, body)
    ctx.record(cluster.ref, made=False)
    version, target = upgrades.running(body), Version.parse(ctx.spec.version)
    owner = ownership.cluster_owner(ctx.plan.ledger, cluster.ref, body)
    former = {*ctx.plan.ledger.former_owners, owner} - {""}
    ctx.record_for_cluster(
        former_owners=tuple(sorted(former)),
        adopted_at_version=str(target) if version and target and version.reaches(target) else "",
    )
    tags = [change for change in changes if change.path[0] == "tags"]
    return convergence.update(ctx, cluster, tags, action=Action.CLAIM)


def converge(ctx: PlanBuilder, cluster: Resource, body: Json, sequencer: Sequencer) -> Result:
    """For a cluster that is ours, running and at rest."""
    ref = cluster.ref
    changes = [
        c for c in convergence.differences(ctx, cluster, body) if c.path != field_rules.POWER
    ]
    hop = sequencer.next_hop()
    if isinstance(hop, Delay) and hop.holds_edits:
        return hop.result
    if any(change.path == upgrades.CHANNEL for change in changes):
        hop = None  # The channel decides whether the pools go along, so it is settled first.
    if isinstance(hop, Hop):
        changes.append(Change(_VERSION, str(hop.to), str(sequencer.current)))
    if result := convergence.result_without_write(ctx, ref, changes):
        return hop.result if result.is_done and isinstance(hop, Delay) else result
    if waiting := _pools_at_rest(ctx, ref):
        ctx.pools_are_held = True
        return waiting
    if not isinstance(hop, Hop):
        return convergence.update(ctx, cluster, changes)
    if hop.with_pools and ctx.must_reread(ref):
        ctx.pools_are_held = True
        return in_progress(
            "ReadingAzure", f"Reading the pools of {ref} before they move to {hop.to}"
        )
    pools = _profiles_at(ctx, ref, hop.to) if hop.with_pools else None
    return convergence.update(
        ctx,
        cluster,
        changes,
        action=Action.UPGRADE,
        detail=f"{'and its pools ' if pools else ''}to {hop.to}",
        properties={"agentPoolProfiles": pools},
    )


def while_stopped(ctx: PlanBuilder, cluster: Resource, body: Json) -> Result:
    """Azure accepts only a start or a delete."""
    changes = convergence.differences(ctx, cluster, body)
    if any(change.path == field_rules.POWER for change in changes):
        return ctx.write(cluster.ref, Action.START, Verb.START)
    version, target = upgrades.running(body), Version.parse(ctx.spec.version)
    behind = version and target and not version.reaches(target)
    return stopped(ctx, cluster.ref, has_edits=bool(changes or behind))


def stopped(ctx: PlanBuilder, ref: Ref, *, has_edits: bool) -> Result:
    if ctx.spec.power == STOPPED and not has_edits:
        return done(STOPPED, "The cluster is stopped, as declared")
    # A cluster that is declared Stopped would be stopped again after a start in Azure.
    ways = "Set" if ctx.spec.power == STOPPED else "Start it in Azure, or set"
    fix = f"{ways} `powerState: Running`"
    if ctx.spec.power == "Running":  # The stop is drift, which the policy only reports.
        fix = "Start it in Azure, or set `driftPolicy: Correct`"
    return Result(
        Status.SUSPENDED,
        STOPPED,
        f"The cluster is stopped, so changes to the {ref} wait. {fix} on the control plane",
    )


def stop_if_declared(
    ctx: PlanBuilder, cluster: Resource, body: Json, *, others_busy: bool
) -> Result:
    """Stopping comes last, since nothing can be changed afterwards."""
    changes = diff.compare(cluster, ctx.entry(cluster.ref), body, settled=True).changes
    if not any(
        c.path == field_rules.POWER and (ctx.spec.correct_drift or not c.drift) for c in changes
    ):
        return done()
    if others_busy:
        return in_progress(
            Action.STOP.reason, f"The {cluster.ref} stops once the other changes are made"
        )
    return _pools_at_rest(ctx, cluster.ref) or ctx.write(cluster.ref, Action.STOP, Verb.STOP)


def _pools_at_rest(ctx: PlanBuilder, cluster: Ref) -> Result | None:
    """Cluster and pool operations never overlap, whoever started them."""
    pools = [*ctx.state.pools_of(cluster), *ctx.state.being_written()]
    names = sorted(
        {ref.name for ref in pools if ref.kind is Kind.POOL and ctx.await_operation(ref)}
    )
    if not names:
        return None
    return in_progress(
        "WaitingForPools", f"The {cluster} waits for the operation on {', '.join(names)}"
    )


def _profiles_at(ctx: PlanBuilder, cluster: Ref, version: Version) -> list[Json]:
    profiles = []
    for ref, body in ctx.state.pools_of(cluster).items():
        _, pool = ctx.pool_objects.get(ref.key, ("", None))
        resource = pool.resource if pool and pool.resource else Resource(ref=ref)
        profile = bodies.for_update(resource, body, [])["properties"]
        profiles.append({**profile, "name": ref.name, "orchestratorVersion": str(version)})
    return profiles

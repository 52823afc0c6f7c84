"""Changing a managed cluster that exists: claiming it, its settings, its version, its power."""

from cluster_model import bodies, diff, live, traits
from cluster_model.calls import Verb
from cluster_model.desired import Resource
from cluster_model.diff import Change
from cluster_model.planning import ownership, resources, upgrades
from cluster_model.planning.draft import Draft
from cluster_model.planning.upgrades import Delay, Hop, Sequencer
from cluster_model.refs import Kind, Ref
from cluster_model.steps import Action
from cluster_model.verdicts import State, Verdict, busy, done
from cluster_model.versions import Version
from cluster_model.wire import Json

STOPPED = "Stopped"
_VERSION = ("properties", "kubernetesVersion")


def declared(d: Draft, cluster: Resource) -> Resource:
    """With the owner tag and the power state, so that both are compared like any field."""
    cluster = ownership.stamped(d, cluster)
    return cluster.model_copy(update={"body": diff.put(cluster.body, traits.POWER, d.spec.power)})


def claim(d: Draft, cluster: Resource, body: Json) -> Verdict:
    """Put our tag on a cluster that we may take, and change nothing else yet."""
    if waiting := d.follow(cluster.ref) or _pools_at_rest(d, cluster.ref):
        return waiting
    changes = diff.compare(cluster, d.entry(cluster.ref), body, settled=False).changes
    if any(change.immutable for change in changes):
        return resources.verdict_without_write(d, cluster.ref, changes) or done()
    if live.is_stopped(body):
        message = f"The {cluster.ref} is stopped. Start it in Azure so that it can be taken over"
        return Verdict(State.HELD, STOPPED, message)
    resources.differences(d, cluster, body)
    d.record(cluster.ref, made=False)
    version, target = upgrades.running(body), Version.parse(d.spec.version)
    owner = ownership.cluster_owner(d.plan.ledger, cluster.ref, body)
    former = {*d.plan.ledger.former_owners, owner} - {""}
    d.record_for_cluster(
        former_owners=tuple(sorted(former)),
        adopted_at_version=str(target) if version and target and version.reaches(target) else "",
    )
    tags = [change for change in changes if change.path[0] == "tags"]
    return resources.update(d, cluster, tags, action=Action.CLAIM)


def converge(d: Draft, cluster: Resource, body: Json, sequencer: Sequencer) -> Verdict:
    """For a cluster that is ours, running and at rest."""
    ref = cluster.ref
    changes = [c for c in resources.differences(d, cluster, body) if c.path != traits.POWER]
    hop = sequencer.next_hop()
    if isinstance(hop, Delay) and hop.holds_edits:
        return hop.verdict
    if any(change.path == upgrades.CHANNEL for change in changes):
        hop = None  # The channel decides whether the pools go along, so it is settled first.
    if isinstance(hop, Hop):
        changes.append(Change(_VERSION, str(hop.to), str(sequencer.current)))
    if verdict := resources.verdict_without_write(d, ref, changes):
        return hop.verdict if verdict.is_done and isinstance(hop, Delay) else verdict
    if waiting := _pools_at_rest(d, ref):
        d.pools_are_held = True
        return waiting
    if not isinstance(hop, Hop):
        return resources.update(d, cluster, changes)
    if hop.with_pools and d.must_reread(ref):
        d.pools_are_held = True
        return busy("ReadingAzure", f"Reading the pools of {ref} before they move to {hop.to}")
    pools = _profiles_at(d, ref, hop.to) if hop.with_pools else None
    return resources.update(
        d,
        cluster,
        changes,
        action=Action.UPGRADE,
        detail=f"{'and its pools ' if pools else ''}to {hop.to}",
        properties={"agentPoolProfiles": pools},
    )


def while_stopped(d: Draft, cluster: Resource, body: Json) -> Verdict:
    """Azure accepts only a start or a delete."""
    changes = resources.differences(d, cluster, body)
    if any(change.path == traits.POWER for change in changes):
        return d.write(cluster.ref, Action.START, Verb.START)
    version, target = upgrades.running(body), Version.parse(d.spec.version)
    behind = version and target and not version.reaches(target)
    return stopped(d, cluster.ref, has_edits=bool(changes or behind))


def stopped(d: Draft, ref: Ref, *, has_edits: bool) -> Verdict:
    if d.spec.power == STOPPED and not has_edits:
        return done(STOPPED, "The cluster is stopped, as declared")
    # A cluster that is declared Stopped would be stopped again after a start in Azure.
    ways = "Set" if d.spec.power == STOPPED else "Start it in Azure, or set"
    fix = f"{ways} `powerState: Running`"
    if d.spec.power == "Running":  # The stop is drift, which the policy only reports.
        fix = "Start it in Azure, or set `driftPolicy: Correct`"
    return Verdict(
        State.HELD,
        STOPPED,
        f"The cluster is stopped, so changes to the {ref} wait. {fix} on the control plane",
    )


def stop_if_declared(d: Draft, cluster: Resource, body: Json, *, others_busy: bool) -> Verdict:
    """Stopping comes last, since nothing can be changed afterwards."""
    changes = diff.compare(cluster, d.entry(cluster.ref), body, settled=True).changes
    if not any(c.path == traits.POWER and (d.spec.correct_drift or not c.drift) for c in changes):
        return done()
    if others_busy:
        return busy(Action.STOP.reason, f"The {cluster.ref} stops once the other changes are made")
    return _pools_at_rest(d, cluster.ref) or d.write(cluster.ref, Action.STOP, Verb.STOP)


def _pools_at_rest(d: Draft, cluster: Ref) -> Verdict | None:
    """Cluster and pool operations never overlap, whoever started them."""
    pools = [*d.facts.pools_of(cluster), *d.facts.being_written()]
    names = sorted({ref.name for ref in pools if ref.kind is Kind.POOL and d.follow(ref)})
    if not names:
        return None
    return busy("WaitingForPools", f"The {cluster} waits for the operation on {', '.join(names)}")


def _profiles_at(d: Draft, cluster: Ref, version: Version) -> list[Json]:
    profiles = []
    for ref, body in d.facts.pools_of(cluster).items():
        _, pool = d.pool_objects.get(ref.key, ("", None))
        resource = pool.resource if pool and pool.resource else Resource(ref=ref)
        profile = bodies.for_update(resource, body, [])["properties"]
        profiles.append({**profile, "name": ref.name, "orchestratorVersion": str(version)})
    return profiles

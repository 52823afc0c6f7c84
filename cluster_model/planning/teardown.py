"""Deleting a cluster: only what is ours, and nothing that something else still uses.

The order is fleet member and private endpoints, the cluster, the network, the groups. Pools,
extensions and maintenance windows go with the cluster.
"""

from cluster_model import live
from cluster_model.planning import extras, foundation_removal, ownership, pool_removal, reading
from cluster_model.planning.draft import Draft
from cluster_model.planning.ownership import Standing
from cluster_model.refs import Kind, Ref
from cluster_model.steps import Action
from cluster_model.verdicts import Verdict, busy, done, of_problems, worst

_TO_READ = (Kind.GROUP, Kind.VNET, Kind.CLUSTER)


def tear_down(d: Draft) -> Verdict:
    """DONE when the control plane object may go."""
    if any(step.is_write for step in d.facts.running_steps()):
        followed = d.facts.being_written() if d.spec.credential else []
        return worst(filter(None, map(d.follow, followed)), _deleting(d))
    if d.spec.unverified:
        d.note(*pool_removal.unverified(f"Control plane {d.desired.key.name}"), warning=True)
        return done()
    if d.spec.orphan:
        d.note("Orphaned", "Everything stays in Azure, as the deletion policy says")
        return done()
    ledger = d.plan.ledger
    if not ledger.cluster_uid and all(key in d.facts.unsent for key in ledger.entries):
        d.note("Kept", "Nothing was made or adopted for this object, so Azure is left as it is")
        return done()
    if d.spec.credential is None:
        return of_problems(d.spec.problems)
    if waiting := _read_afresh(d):
        return waiting

    clusters = ownership.known(d, Kind.CLUSTER)
    others = [cluster for cluster in clusters if _is_anothers(d, cluster)]
    verdict = worst([_remove(d, cluster) for cluster in clusters if cluster not in others])
    if not verdict.is_done:
        return verdict
    if lost := [cluster for cluster in others if cluster.key in ledger.entries]:
        d.note("Kept", f"The {lost[0]} is not ours, so it stays with all that it rests on")
        return done()
    for cluster in others:
        d.note("Kept", f"The {cluster} is not ours, so it stays in Azure")
    return foundation_removal.remove(d)


def _read_afresh(d: Draft) -> Verdict | None:
    """Unlike an update, nothing here is decided on a reading that is in doubt."""
    refs = [ref for kind in _TO_READ for ref in ownership.known(d, kind)]
    if waiting := reading.read(d, refs):
        return waiting
    if all(map(d.is_fresh, refs)):
        return None
    setback = d.facts.setbacks.get(reading.MAIN_LANE)
    return setback.verdict("Read what is left in Azure") if setback else _deleting(d)


def _is_anothers(d: Draft, cluster: Ref) -> bool:
    body = d.body(cluster)
    return body is not None and ownership.of_cluster(d, cluster, body) is not Standing.OURS


def _remove(d: Draft, cluster: Ref) -> Verdict:
    """A deletion pre-empts whatever else runs on the cluster, so it waits only for another."""
    outside = [*d.recorded(Kind.FLEET_MEMBER), *ownership.known(d, Kind.PRIVATE_ENDPOINT)]
    if not (verdict := worst([extras.remove(d, ref, cluster) for ref in outside])).is_done:
        return verdict
    operation, body = d.facts.operations.get(cluster.key), d.body(cluster)
    going = live.is_being_deleted(body) or (
        operation is not None and operation.reason == Action.DELETE.reason
    )
    verdict = done() if body is None else foundation_removal.vet_group_of(d, cluster)
    if going or body is None:
        return d.follow(cluster) or done()
    return foundation_removal.delete(d, cluster) if verdict.is_done else verdict


def _deleting(d: Draft) -> Verdict:
    return busy(Action.DELETE.reason, f"Deleting cluster {d.spec.cluster_name}")

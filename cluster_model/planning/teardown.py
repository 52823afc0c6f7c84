"""Deleting a cluster: only what is ours, and nothing that something else still uses.

The order is fleet member and private endpoints, the cluster, the network, the groups. Pools,
extensions and maintenance windows go with the cluster.
"""

from collections.abc import Iterator

from cluster_model import calls, live
from cluster_model.planning import extras, ownership, reading
from cluster_model.planning.draft import Draft
from cluster_model.planning.ownership import Standing
from cluster_model.refs import Kind, Ref
from cluster_model.steps import Action
from cluster_model.verdicts import State, Verdict, busy, done, of_problems, worst

_LISTING_GOOD_FOR = 60
_SUBNET_USERS = (
    "ipConfigurations",
    "ipConfigurationProfiles",
    "privateEndpoints",
    "serviceAssociationLinks",
    "resourceNavigationLinks",
    "applicationGatewayIPConfigurations",
)


def tear_down(d: Draft) -> Verdict:
    """DONE when the control plane object may go."""
    if any(running.step.is_write for running in d.facts.running.values()):
        return worst(filter(None, map(d.follow, d.facts.being_written())), _deleting(d))
    if d.spec.orphan:
        d.note("Orphaned", "Everything stays in Azure, as the deletion policy says")
        return done()
    ledger = d.plan.ledger
    if not ledger.cluster_uid and all(key in d.facts.unsent for key in ledger.entries):
        return done()
    if d.spec.credential is None:
        return of_problems(d.spec.problems)

    groups, vnets, clusters = (_known(d, kind) for kind in (Kind.GROUP, Kind.VNET, Kind.CLUSTER))
    refs = [*groups, *vnets, *clusters]
    if waiting := reading.read(d, refs):
        return waiting
    for stage in (_clusters, _network_and_groups):
        if not (verdict := worst(stage(d))).is_done or d.plan.released:
            return verdict
    return done() if all(map(d.is_fresh, refs)) else _deleting(d)


def _clusters(d: Draft) -> Iterator[Verdict]:
    for cluster in _known(d, Kind.CLUSTER):
        body = d.body(cluster)
        if body is not None and ownership.of_cluster(d, cluster, body) is not Standing.OURS:
            if cluster.key not in d.plan.ledger.entries:
                continue
            if not d.is_fresh(cluster):
                yield _deleting(d)
                continue
            d.note("Kept", f"The {cluster} is not ours, so it stays with all that it rests on")
            d.plan.released = True
            return
        outside = [*extras.recorded(d, Kind.FLEET_MEMBER), *_known(d, Kind.PRIVATE_ENDPOINT)]
        verdict = worst([extras.remove(d, ref, cluster) for ref in outside])
        if verdict.is_done and live.has_succeeded(body):
            verdict = _vet_while_it_has_a_witness(d, cluster)
        yield _delete(d, cluster, preempt=True) if verdict.is_done else verdict


def _network_and_groups(d: Draft) -> Iterator[Verdict]:
    groups = [group for group in _known(d, Kind.GROUP) if _is_to_go(d, group)]
    vnets = [vnet for vnet in _known(d, Kind.VNET) if _vnet_is_to_go(d, vnet)]
    for group in groups:
        inside = [vnet for vnet in vnets if vnet.parent.key == group.key]
        verdict = d.follow(group) or _vet(d, group, inside, "", _LISTING_GOOD_FOR)
        if group.key not in d.plan.kept:
            # Our network goes with the group.
            vnets = [vnet for vnet in vnets if vnet not in inside]
            yield _delete(d, group) if verdict.is_done else verdict
    for vnet in vnets:
        yield _delete(d, vnet)
    for subnet in _known(d, Kind.SUBNET):
        if _is_to_go(d, subnet) and not ownership.is_ours(d, subnet.parent):
            users = _users(d, subnet)
            yield _keep(d, subnet, f"{users[0]} uses it") if users else _delete(d, subnet)
    for ref in d.facts.being_written():
        if ref.kind in (Kind.GROUP, Kind.VNET, Kind.SUBNET):
            yield d.follow(ref) or done()


def _vnet_is_to_go(d: Draft, vnet: Ref) -> bool:
    if not _is_to_go(d, vnet):
        return False
    ours = {subnet.key for subnet in _known(d, Kind.SUBNET) if ownership.is_ours(d, subnet)}
    subnets = d.facts.children(vnet, Kind.SUBNET)
    users = [str(subnet) for subnet in subnets if subnet.key not in ours]
    users += [user for subnet in subnets for user in _users(d, subnet)]
    users += ["a peering"] if live.prop(d.body(vnet), "virtualNetworkPeerings") else []
    if users:
        _keep(d, vnet, f"{users[0]} is in it")
    return not users


def _vet_while_it_has_a_witness(d: Draft, cluster: Ref) -> Verdict:
    """With no network of ours in the group, only the cluster can show that listing it works."""
    group = cluster.parent
    has_vnet = any(v.parent.key == group.key and _is_to_go(d, v) for v in _known(d, Kind.VNET))
    if has_vnet or not _is_to_go(d, group) or d.is_changing(cluster):
        return done()
    return _vet(d, group, [cluster], "early", None)


def _vet(d: Draft, group: Ref, ours: list[Ref], basis: str, good_for: float | None) -> Verdict:
    """Deleting a group takes everything in it, so any doubt keeps it."""
    contents = d.ask(
        calls.LIST_GROUP,
        calls.ListGroup(access=d.access, group=group),
        f"List what is in {group}",
        busy(Action.DELETE.reason, f"Checking that nothing else is in {group}"),
        lane=f"contents:{group.key}",
        basis=basis,
        max_age=good_for,
    )
    if isinstance(contents, Verdict):
        stuck = contents.state is State.STALLED
        return _keep(d, group, f"it cannot be listed. {contents.message}") if stuck else contents
    expected = {ref.key for ref in ours}
    # A listing can lag, and still show what we have just seen go.
    gone = {key for key, body in d.facts.bodies.items() if body is None}
    for listing in contents.listings:
        if foreign := sorted(set(listing) - expected - gone):
            return _keep(d, group, f"{foreign[0]} is in it")
        if not expected <= set(listing):
            return _keep(d, group, "its listing left out what we know to be in it")
    return done()


def _delete(d: Draft, ref: Ref, *, preempt: bool = False) -> Verdict:
    operation, body = d.facts.operations.get(ref.key), d.body(ref)
    going = live.state(body).lower() == "deleting" or (
        operation is not None and operation.reason == Action.DELETE.reason
    )
    if (going or not preempt or body is None) and (waiting := d.follow(ref)):
        return waiting
    return done() if body is None else d.delete(ref)


def _keep(d: Draft, ref: Ref, why: str) -> Verdict:
    if not d.is_fresh(ref):
        return _deleting(d)
    d.plan.kept.add(ref.key)
    d.note("Kept", f"The {ref} stays in Azure, because {why}")
    return done()


def _is_to_go(d: Draft, ref: Ref) -> bool:
    return ownership.is_ours(d, ref) and ref.key not in d.facts.kept


def _users(d: Draft, subnet: Ref) -> list[str]:
    """What is attached to the subnet, but for our own nodes, which Azure lets go of slowly."""
    cluster = d.spec.cluster
    layers = (cluster.body, cluster.defaults, cluster.initial) if cluster else ()
    node_group = next(filter(None, (live.prop(b, "nodeResourceGroup") for b in layers)), "")
    attached = (live.prop(d.body(subnet), name) or () for name in _SUBNET_USERS)
    ids = [str(user.get("id")) for users in attached for user in users]
    return [id_ for id_ in ids if f"/resourcegroups/{node_group}/".lower() not in id_.lower()]


def _known(d: Draft, kind: Kind) -> list[Ref]:
    """What the manifest names now, and what it named when we made something."""
    refs = [*(resource.ref for resource in d.spec.of_kind(kind)), *extras.recorded(d, kind)]
    return list({ref.key: ref for ref in refs}.values())


def _deleting(d: Draft) -> Verdict:
    return busy(Action.DELETE.reason, f"Deleting cluster {d.spec.cluster_name}")

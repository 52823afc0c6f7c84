"""Deleting the subnet, the network and the groups that a cluster rested on.

Each goes only if it is ours and nothing else lives in it. None of them costs anything, so any
doubt keeps them. The caller sees to it that the readings are fresh.
"""

from collections.abc import Iterator

from cluster_model import bodies, calls, live, remedies
from cluster_model.planning import bookkeeping, ownership
from cluster_model.planning.draft import Draft
from cluster_model.preflight import prefixes
from cluster_model.refs import Kind, Ref
from cluster_model.steps import Action
from cluster_model.verdicts import State, Verdict, busy, done, worst

_LISTING_GOOD_FOR = 20
_USERS_GOOD_FOR = 60
_IN_A_GROUP = (Kind.VNET, Kind.CLUSTER, Kind.PRIVATE_ENDPOINT)
_SUBNET_USERS = (
    "ipConfigurations",
    "ipConfigurationProfiles",
    "privateEndpoints",
    "serviceAssociationLinks",
    "resourceNavigationLinks",
    "applicationGatewayIPConfigurations",
)


def vet_group_of(d: Draft, cluster: Ref) -> Verdict:
    """Before the cluster goes. With no network of ours in the group, only the cluster can show
    that listing it works: afterwards, a broken listing and an empty group look alike."""
    group = cluster.parent
    settled = group.key in d.plan.ledger.vetted or not _is_to_go(d, group)
    if settled or _inside(group, _to_go(d, Kind.VNET)):
        return done()
    return _vet(d, group, [cluster], "with the cluster", good_for=None)


def remove(d: Draft) -> Verdict:
    """Once the cluster has gone."""
    writing = (ref for ref in d.facts.being_written() if ref.kind is not Kind.POOL)
    return worst([*_removals(d), *filter(None, map(d.follow, writing))])


def delete(d: Draft, ref: Ref) -> Verdict:
    """Saves the vetting first, since what goes may be all that could bear out a listing.

    A ledger that cannot be saved does not hold it up, or the cluster would go on costing money.
    """
    ledger, saved = d.plan.ledger, d.facts.saved
    is_saved = (ledger.vetted, ledger.kept) == (saved.vetted, saved.kept)
    if is_saved or bookkeeping.save_now(d).state is State.STALLED:
        return d.delete(ref)
    return busy(Action.DELETE.reason, f"{Action.DELETE.reason} {ref}")


def _removals(d: Draft) -> Iterator[Verdict]:
    for kind in (Kind.SUBNET, Kind.VNET, Kind.GROUP):
        for ref in _to_go(d, kind):
            _keep_if_refused(d, ref)
    for vnet in _to_go(d, Kind.VNET):
        if user := next(_users_of_vnet(d, vnet), None):
            _keep(d, vnet, f"{user} is in it")
        elif waiting := _keep_for_other_clusters(d, vnet):
            yield waiting
            return
    for group in _to_go(d, Kind.GROUP):
        ours = _inside(group, _to_go(d, Kind.VNET))
        verdict = d.follow(group) or _vet(d, group, ours, "", good_for=_LISTING_GOOD_FOR)
        if _is_to_go(d, group):
            yield delete(d, group) if verdict.is_done else verdict
    # What lies in something of ours shares its fate, except a network in a group that stays.
    for vnet in _to_go(d, Kind.VNET):
        if not _is_to_go(d, vnet.parent):
            yield d.follow(vnet) or delete(d, vnet)
    for subnet in _to_go(d, Kind.SUBNET):
        if ownership.is_ours(d, subnet.parent):
            continue
        if not _is_as_declared(d, subnet):
            _keep(d, subnet, "it is not as the manifest declares it, so it may be another's")
        elif user := next(_users_of_subnet(d, subnet), None):
            _keep(d, subnet, f"{user} uses it")
        elif waiting := _keep_for_other_clusters(d, subnet):
            yield waiting
        elif _is_to_go(d, subnet):
            yield d.follow(subnet) or d.follow(subnet.parent) or delete(d, subnet)


def _keep_for_other_clusters(d: Draft, ref: Ref) -> Verdict | None:
    """Keeps a network or subnet that another AKS cluster is on. A verdict until that is known."""
    network = ref.parent if ref.kind is Kind.SUBNET else ref
    if {ref, network.parent} & set(d.facts.being_written()):
        return None  # The delete has been sent.
    users = d.ask(
        calls.LIST_SUBNET_USERS,
        calls.ListSubnetUsers(access=d.access, network=network),
        f"List the clusters in {network}",
        busy(Action.DELETE.reason, f"Checking that no other cluster uses {ref}"),
        lane=f"users:{network.key}",
        basis="",
        max_age=_USERS_GOOD_FOR,
    )
    if isinstance(users, Verdict):
        if users.state is not State.STALLED:
            return users
        _keep(d, ref, f"the clusters that may use it cannot be listed. {users.message}")
        return None
    # A listing can lag, and still show the cluster that we have just deleted.
    gone = {key for key, body in d.facts.bodies.items() if body is None}
    others = {
        cluster
        for subnet, clusters in users.clusters.items()
        if ref.kind is Kind.VNET or subnet == ref.key
        for cluster in clusters
    } - gone
    if others:
        _keep(d, ref, f"cluster {min(others)} uses it")
    return None


def _keep_if_refused(d: Draft, ref: Ref) -> None:
    """Keeps what Azure will not delete because it is in use, by something that no reading shows."""
    setback = d.failed_write(ref)
    if setback is None or ref in d.facts.being_written():
        return
    user = remedies.subnet_user(setback.failure)
    if user is None and not remedies.group_is_blocked(setback.failure):
        return
    # Azure lets go of our own nodes slowly, so those, or an unnamed user, get every retry first.
    if setback.is_stalled or (user and not _is_our_node(d, user)):
        networks = _inside(ref, _to_go(d, Kind.VNET)) if ref.kind is Kind.GROUP else []
        for each in (*networks, ref):
            _keep(d, each, f"Azure refused to delete it. {setback.failure.message}")


def _vet(d: Draft, group: Ref, ours: list[Ref], basis: str, *, good_for: float | None) -> Verdict:
    """DONE once it is settled whether the group stays. Deleting it would take all that is in it."""
    expected = {ref.key for ref in ours}
    known = _inside(group, [ref for kind in _IN_A_GROUP for ref in ownership.known(d, kind)])
    if staying := [ref for ref in known if ref.key not in expected and d.body(ref) is not None]:
        return _keep(d, group, f"the {staying[0]} is in it")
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
    # A listing can lag, and still show what we have just seen go.
    gone = {key for key, body in d.facts.bodies.items() if body is None}
    for listing in map(set, contents.listings):
        if foreign := listing - expected - gone:
            return _keep(d, group, f"{min(foreign)} is in it")
        if not expected <= listing:
            return _keep(d, group, "its listing left out what we know to be in it")
    vetted = d.plan.ledger.vetted
    if group.key not in vetted:
        if not all(contents.listings):
            why = "an empty listing proves nothing, and nothing of ours is left in it to test one"
            return _keep(d, group, why)
        d.record_for_cluster(vetted=(*vetted, group.key))
    return done()


def _is_as_declared(d: Draft, subnet: Ref) -> bool:
    """A subnet has no tags, so its name and range are all that can bear the ledger out."""
    return any(
        prefixes(bodies.for_creation(declared)) == prefixes(d.body(subnet) or {})
        for declared in d.spec.of_kind(Kind.SUBNET)
        if declared.ref.key == subnet.key
    )


def _users_of_vnet(d: Draft, vnet: Ref) -> Iterator[str]:
    ours = {subnet.key for subnet in _to_go(d, Kind.SUBNET)}
    for subnet in d.facts.children(vnet, Kind.SUBNET):
        yield from _users_of_subnet(d, subnet) if subnet.key in ours else [str(subnet)]
    if live.prop(d.body(vnet), "virtualNetworkPeerings"):
        yield "a peering"


def _users_of_subnet(d: Draft, subnet: Ref) -> Iterator[str]:
    """What is attached to it, but for our own nodes, which Azure lets go of slowly."""
    attached = (live.prop(d.body(subnet), name) or () for name in _SUBNET_USERS)
    ids = (str(user.get("id")) for users in attached for user in users)
    return (id_ for id_ in ids if not _is_our_node(d, id_))


def _is_our_node(d: Draft, resource_id: str) -> bool:
    cluster = d.spec.cluster
    layers = (cluster.body, cluster.defaults, cluster.initial) if cluster else ()
    node_group = next(filter(None, (live.prop(b, "nodeResourceGroup") for b in layers)), "")
    return f"/resourcegroups/{node_group}/".lower() in resource_id.lower()


def _keep(d: Draft, ref: Ref, why: str) -> Verdict:
    d.record_for_cluster(kept=(*d.plan.ledger.kept, ref.key))
    d.note("Kept", f"The {ref} stays in Azure, because {why}")
    return done()


def _to_go(d: Draft, kind: Kind) -> list[Ref]:
    return [ref for ref in ownership.known(d, kind) if _is_to_go(d, ref)]


def _is_to_go(d: Draft, ref: Ref) -> bool:
    return ref.key not in d.plan.ledger.kept and ownership.is_ours(d, ref)


def _inside(group: Ref, refs: list[Ref]) -> list[Ref]:
    return [ref for ref in refs if ref.parent.key == group.key]

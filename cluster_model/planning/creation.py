"""From nothing to the cluster's create call, which carries every pool that is fit to go."""

from cluster_model import bodies, conditions, live, names, preflight
from cluster_model.desired import Pool, Resource
from cluster_model.headroom import Demand
from cluster_model.planning import foundation, requests, resources, upgrades
from cluster_model.planning.draft import PAUSED, Draft
from cluster_model.planning.offers import Market
from cluster_model.refs import Kind
from cluster_model.verdicts import State, Verdict, busy, of_problems, stalled, worst
from cluster_model.versions import Version
from cluster_model.wire import Json


def create(d: Draft, cluster: Resource) -> Verdict:
    """Nothing at all is written until every check that can be made has passed."""
    if refusal := _refuse_to_rebuild(d, cluster):
        return refusal
    body = bodies.for_creation(cluster)
    network, subnet = foundation.network_to_be(d), foundation.subnet(d)
    problem = preflight.check_names(cluster.ref, body, subnet.ref if subnet else None)
    if problem := problem or (network and preflight.check_network(body, *network)):
        return of_problems([problem])

    subnets = foundation.subnets(d) | ({subnet.ref.key: network[1]} if subnet and network else {})
    pools = _first_pools(d, Market(d, cluster, body, subnets))
    if isinstance(pools, Verdict):
        return pools
    for resource in (cluster, *(resource for resource, _ in pools)):
        resources.claim(d, resource)
    if not (laid := foundation.lay(d)).is_done:
        return laid

    request = bodies.with_properties(
        body,
        kubernetesVersion=str(Version.parse(d.spec.version)),
        agentPoolProfiles=[{"name": r.ref.name, **profile} for r, profile in pools],
    )
    verdict = resources.create(d, cluster, request, carries=[r.ref for r, _ in pools])
    d.plan.parts[conditions.MANAGED_CLUSTER] = verdict
    return verdict


def _refuse_to_rebuild(d: Draft, cluster: Resource) -> Verdict | None:
    """A cluster that we once had is never replaced by an empty one unasked."""
    ledger = d.plan.ledger
    if not ledger.cluster_uid:
        return None
    if not requests.is_pending(d, "rebuild"):
        known = d.recorded(Kind.CLUSTER)
        if known and cluster.ref.key not in ledger.entries:
            return stalled(
                "ClusterMoved",
                f"This control plane made {known[0].id}, but now describes {cluster.ref.id}. "
                "A cluster cannot move: restore `subscriptionID` and `resourceGroupName`.",
            )
        return stalled(
            "ClusterMissing",
            f"The {cluster.ref} was deleted outside aksflow. To build a new, empty one, annotate "
            f"the control plane with {names.REBUILD_ANNOTATION}=<any new value>.",
        )
    if not d.is_fresh(cluster.ref):
        return busy("ReadingAzure", f"Checking that the {cluster.ref} is still gone")
    d.record_for_cluster(cluster_uid="", adopted_at_version="", route=())
    requests.consume(d, "rebuild")
    return None


def _first_pools(d: Draft, market: Market) -> list[tuple[Resource, Json]] | Verdict:
    """The pools for the create call, with their profiles. The others are told why not."""
    version = Version.parse(d.spec.version)
    assert version is not None
    route, headroom = market.route("The control plane", version, version), market.headroom
    if isinstance(route, Verdict):
        return route
    if isinstance(headroom, Verdict):
        return headroom

    chosen: list[tuple[Resource, Json]] = []
    refusals: list[Verdict] = []
    declared = [(uid, p, p.resource) for uid, p in d.desired.pools.items() if p.resource]
    for uid, pool, resource in sorted(declared, key=lambda item: system_first(item[2])):
        if pool.deleting or (d.facts.system_pools_only and not is_system(resource)):
            continue
        profile = _profile(d, market, pool, resource, route[-1])
        if isinstance(profile, Verdict):
            d.plan.pools[uid] = profile
            refusals += [profile] if is_system(resource) else []
        else:
            chosen.append((resource, profile))
    if any(is_system(resource) for resource, _ in chosen):
        return chosen
    message = "A cluster needs a System pool. Add an AzureManagedMachinePool with `mode: System`."
    return worst(refusals, Verdict(State.AWAITED, "NoSystemPool", message))


def _profile(
    d: Draft, market: Market, pool: Pool, resource: Resource, control_plane: Version
) -> Json | Verdict:
    if pool.problems or pool.paused:
        return of_problems(pool.problems) if pool.problems else PAUSED
    name, version = resource.ref.name, Version.parse(pool.version)
    if version is None or version == control_plane.line:
        version = Version.parse(d.spec.version)
    else:
        checked = (
            upgrades.too_new(name, version, control_plane)
            or upgrades.too_old(name, version, control_plane)
            or market.route(f"Pool {name}", version, version)
        )
        if isinstance(checked, Verdict):
            return checked
    body = bodies.with_properties(bodies.for_creation(resource), orchestratorVersion=str(version))
    demand = Demand(name, body, live.prop(body, "count") or 0, new_pool=True)
    profile: Json = body["properties"]
    return market.admit(demand) or profile


def is_system(resource: Resource) -> bool:
    return bool(live.prop(resource.body, "mode") == "System")


def system_first(pool: Resource) -> tuple[bool, str]:
    """The order in which pools are planned, as a sort key."""
    return not is_system(pool), pool.ref.name

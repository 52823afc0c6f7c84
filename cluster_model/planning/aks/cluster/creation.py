"""From nothing to the cluster's create call, which carries every pool that is fit to go."""

from cluster_model import names
from cluster_model.arm import bodies
from cluster_model.contract import conditions
from cluster_model.contract.desired import Pool, Resource
from cluster_model.engine.planner import convergence, requests
from cluster_model.engine.planner.builder import PAUSED, PlanBuilder
from cluster_model.engine.results import Result, Status, from_problems, in_progress, stalled, worst
from cluster_model.planning.aks import networking
from cluster_model.planning.aks.cluster import upgrades
from cluster_model.planning.aks.preflight import network_checks
from cluster_model.planning.aks.preflight.headroom import Demand
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.versions import Version
from cluster_model.resources import live
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json


def create(ctx: PlanBuilder, cluster: Resource) -> Result:
    """Nothing at all is written until every check that can be made has passed."""
    if refusal := _refuse_to_rebuild(ctx, cluster):
        return refusal
    body = bodies.for_creation(cluster)
    network, subnet = networking.network_to_be(ctx), networking.subnet(ctx)
    problem = network_checks.check_names(cluster.ref, body, subnet.ref if subnet else None)
    if problem := problem or (network and network_checks.check_network(body, *network)):
        return from_problems([problem])

    subnets = networking.subnets(ctx) | ({subnet.ref.key: network[1]} if subnet and network else {})
    pools = _first_pools(ctx, Preflight(ctx, cluster, body, subnets))
    if isinstance(pools, Result):
        return pools
    for resource in (cluster, *(resource for resource, _ in pools)):
        convergence.claim(ctx, resource)
    if not (laid := networking.ensure_network(ctx)).is_done:
        return laid

    request = bodies.with_properties(
        body,
        kubernetesVersion=str(Version.parse(ctx.spec.version)),
        agentPoolProfiles=[{"name": r.ref.name, **profile} for r, profile in pools],
    )
    result = convergence.create(ctx, cluster, request, carries=[r.ref for r, _ in pools])
    ctx.plan.parts[conditions.MANAGED_CLUSTER] = result
    return result


def _refuse_to_rebuild(ctx: PlanBuilder, cluster: Resource) -> Result | None:
    """A cluster that we once had is never replaced by an empty one unasked."""
    ledger = ctx.plan.ledger
    if not ledger.cluster_uid:
        return None
    if not requests.is_pending(ctx, "rebuild"):
        known = ctx.recorded(Kind.CLUSTER)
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
    if not ctx.is_fresh(cluster.ref):
        return in_progress("ReadingAzure", f"Checking that the {cluster.ref} is still gone")
    ctx.record_for_cluster(cluster_uid="", adopted_at_version="", route=())
    requests.consume(ctx, "rebuild")
    return None


def _first_pools(ctx: PlanBuilder, preflight: Preflight) -> list[tuple[Resource, Json]] | Result:
    """The pools for the create call, with their profiles. The others are told why not."""
    version = Version.parse(ctx.spec.version)
    assert version is not None
    route, headroom = preflight.route("The control plane", version, version), preflight.headroom
    if isinstance(route, Result):
        return route
    if isinstance(headroom, Result):
        return headroom

    chosen: list[tuple[Resource, Json]] = []
    refusals: list[Result] = []
    declared = [(uid, p, p.resource) for uid, p in ctx.desired.pools.items() if p.resource]
    for uid, pool, resource in sorted(declared, key=lambda item: system_first(item[2])):
        if pool.deleting or (ctx.state.system_pools_only and not is_system(resource)):
            continue
        profile = _profile(ctx, preflight, pool, resource, route[-1])
        if isinstance(profile, Result):
            ctx.plan.pools[uid] = profile
            refusals += [profile] if is_system(resource) else []
        else:
            chosen.append((resource, profile))
    if any(is_system(resource) for resource, _ in chosen):
        return chosen
    message = "A cluster needs a System pool. Add an AzureManagedMachinePool with `mode: System`."
    return worst(refusals, Result(Status.MISSING_OBJECT, "NoSystemPool", message))


def _profile(
    ctx: PlanBuilder, preflight: Preflight, pool: Pool, resource: Resource, control_plane: Version
) -> Json | Result:
    if pool.problems or pool.paused:
        return from_problems(pool.problems) if pool.problems else PAUSED
    name, version = resource.ref.name, Version.parse(pool.version)
    if version is None or version == control_plane.line:
        version = Version.parse(ctx.spec.version)
    else:
        checked = (
            upgrades.too_new(name, version, control_plane)
            or upgrades.too_old(name, version, control_plane)
            or preflight.route(f"Pool {name}", version, version)
        )
        if isinstance(checked, Result):
            return checked
    body = bodies.with_properties(bodies.for_creation(resource), orchestratorVersion=str(version))
    demand = Demand(name, body, live.prop(body, "count") or 0, new_pool=True)
    profile: Json = body["properties"]
    return preflight.admit(demand) or profile


def is_system(resource: Resource) -> bool:
    return bool(live.prop(resource.body, "mode") == "System")


def system_first(pool: Resource) -> tuple[bool, str]:
    """The order in which pools are planned, as a sort key."""
    return not is_system(pool), pool.ref.name

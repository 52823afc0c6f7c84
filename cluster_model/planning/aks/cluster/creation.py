"""The phases of creating a cluster. Its create call includes every pool that passes preflight."""

from cluster_model.arm import bodies
from cluster_model.arm.api_versions import may_lack_fields_of
from cluster_model.contract import conditions
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Pool
from cluster_model.contract.requests import Request
from cluster_model.engine.planner import convergence, limit_checks, requests
from cluster_model.engine.planner.builder import PAUSED, PlanBuilder
from cluster_model.engine.results import (
    Blocker,
    Result,
    Status,
    from_problems,
    in_order,
    in_progress,
    stalled,
    worst,
)
from cluster_model.planning.aks import gated_work, generic
from cluster_model.planning.aks.cluster import support_plan, upgrades
from cluster_model.planning.aks.embedded import dependencies
from cluster_model.planning.aks.modes import is_system, system_first
from cluster_model.planning.aks.network import provisioning as network
from cluster_model.planning.aks.preflight import combinations, network_checks
from cluster_model.planning.aks.preflight.combinations import Settings
from cluster_model.planning.aks.preflight.headroom import Demand
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.versions import Version
from cluster_model.resources import live
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json


class Creation:
    def __init__(self, ctx: PlanBuilder, cluster: Resource) -> None:
        self._ctx, self._cluster = ctx, cluster
        self._body = bodies.for_creation(cluster)
        self._pools: list[tuple[Resource, Json]] = []
        """The pools that `preflight` has admitted, each with its profile."""

    def preflight(self) -> Blocker:
        """Runs every check that can be made before anything is written."""
        return in_order(
            self._check_rebuild,
            self._check_support_plan,
            self._check_limits,
            self._check_network,
            self._admit_pools,
            self._await_admission,
        )

    def resource_group(self) -> Blocker:
        # Everything is claimed here, so that one save of the ledger covers the whole creation.
        for resource in (self._cluster, *(pool for pool, _ in self._pools)):
            convergence.claim(self._ctx, resource)
        network.claim_missing(self._ctx)
        return network.ensure_resource_groups(self._ctx)

    def network(self) -> Blocker:
        return network.ensure_network(self._ctx)

    def managed_cluster(self) -> Result:
        ctx = self._ctx
        result = self._await_dependencies() or self._create()
        ctx.plan.parts[conditions.MANAGED_CLUSTER] = result
        return result

    def _await_dependencies(self) -> Blocker:
        """Blocks until all that the cluster and its pools depend on exists.

        A User pool that would have to wait for long is left out, and added later.
        """
        ctx, cluster = self._ctx, self._cluster
        if not ctx.embedded:
            return None
        waits = [dependencies.await_all(ctx, cluster)]
        later = dependencies.after_cluster(ctx, cluster.ref) - {cluster.ref.key}
        for pool, profile in list(self._pools):
            wait = dependencies.await_all(ctx, pool, cluster.ref)
            is_stuck = wait and (wait.status > Status.IN_PROGRESS or later & {*pool.depends_on})
            if is_stuck and not is_system(pool):
                self._pools.remove((pool, profile))
            else:
                waits.append(wait)
        result = worst(filter(None, waits))
        if not result.is_done:
            return result
        return from_problems(ctx.spec.problems) if ctx.spec.problems else None

    def _create(self) -> Result:
        ctx = self._ctx
        request = bodies.with_properties(
            self._body,
            kubernetesVersion=str(Version.parse(ctx.spec.version)),
            agentPoolProfiles=[{"name": pool.ref.name, **profile} for pool, profile in self._pools],
        )
        return convergence.create(ctx, self._cluster, request, [p.ref for p, _ in self._pools])

    def _check_rebuild(self) -> Blocker:
        """Blocks if the cluster was deleted in Azure, until a new, empty one is requested."""
        ctx, ref = self._ctx, self._cluster.ref
        if not ctx.plan.ledger.cluster_uid:
            return None
        if not requests.is_pending(ctx, Request.REBUILD):
            known = ctx.recorded(Kind.CLUSTER)
            if known and ref.key not in ctx.plan.ledger.entries:
                return stalled(
                    "ClusterMoved",
                    f"This control plane created {known[0].id}, but now describes {ref.id}. "
                    f"A cluster cannot move: restore `{ctx.fields.subscription}` and "
                    f"`{ctx.fields.resource_group}`.",
                )
            return stalled(
                "ClusterMissing",
                f"The {ref} was deleted outside aksflow. To build a new, empty one, annotate "
                f"the control plane with {Request.REBUILD.annotation}=<any new value>.",
            )
        if not ctx.is_fresh(ref):
            return in_progress("ReadingAzure", f"Checking that the {ref} is still gone")
        ctx.record_for_cluster(cluster_uid="", adopted_at_version="", route=())
        requests.consume(ctx, Request.REBUILD)
        return None

    def _await_admission(self) -> Blocker:
        """Asks for everything that is missing at once, so that one approval covers it."""
        ctx = self._ctx
        declared = (*ctx.spec.resources, *(pool for pool, _ in self._pools))
        missing = (each.ref for each in declared if ctx.body(each.ref) is None)
        return ctx.hold(gated_work.creation(ctx, ref) for ref in missing)

    def _check_support_plan(self) -> Blocker:
        return support_plan.check_pair(self._body, self._ctx.fields)

    def _check_limits(self) -> Blocker:
        return limit_checks.check_new_cluster(self._ctx.state, self._ctx.desired)

    def _check_network(self) -> Blocker:
        ctx = self._ctx
        for ref in network.used_networks(ctx):
            if blocker := generic.read(ctx, ref):
                return blocker
        for vnet, subnet in network.expected_placements(ctx):
            if problem := network_checks.check_network(self._body, vnet, subnet, ctx.fields):
                return from_problems([problem])
        return None

    def _admit_pools(self) -> Blocker:
        """Chooses the pools for the create call, and reports why any other is left out."""
        ctx = self._ctx
        subnets = network.subnets(ctx) | network.expected_subnets(ctx)
        preflight = Preflight(ctx, self._cluster, self._body, subnets)
        settings = Settings(self._body, {}, subnets, ctx.fields, ctx.spec.preview)
        version = Version.parse(ctx.spec.version)
        assert version is not None
        route = preflight.plan_route("The control plane", version, version)
        headroom = preflight.fetch_headroom()
        if isinstance(route, Result):
            return route
        if isinstance(headroom, Result):
            return headroom

        refusals: list[Result] = []
        declared = [(uid, p, p.resource) for uid, p in ctx.desired.pools.items() if p.resource]
        for uid, pool, resource in sorted(declared, key=lambda item: system_first(item[2])):
            # The create call has the cluster's api-version, and a later call has the pool's own.
            is_newer = may_lack_fields_of(self._cluster.api_version, resource.api_version)
            comes_later = (ctx.state.system_pools_only or is_newer) and not is_system(resource)
            if pool.deleting or resource.read_only or comes_later:
                continue
            with_it = settings.with_pool(resource.ref.name, bodies.for_creation(resource))
            profile = combinations.check(with_it) or _admit_pool(
                ctx, preflight, pool, resource, route[-1]
            )
            if isinstance(profile, Result):
                ctx.plan.pools[uid] = profile
                refusals += [profile] if is_system(resource) else []
            else:
                self._pools.append((resource, profile))
                settings = with_it
        if any(is_system(resource) for resource, _ in self._pools):
            return None
        kind = ctx.fields.pool_kind
        message = f"A cluster needs a System pool. Add an {kind} with `mode: System`."
        return worst(refusals, Result(Status.MISSING_OBJECT, "NoSystemPool", message))


def _admit_pool(
    ctx: PlanBuilder, preflight: Preflight, pool: Pool, resource: Resource, control_plane: Version
) -> Json | Result:
    """Returns the pool's profile for the create call, or the reason to leave it out."""
    if pool.problems or pool.paused:
        return from_problems(pool.problems) if pool.problems else PAUSED
    if refusal := limit_checks.check_new_pool(ctx.desired, resource):
        return refusal
    name, version = resource.ref.name, Version.parse(pool.version)
    if version is None or version == control_plane.line:
        version = Version.parse(ctx.spec.version)
    else:
        checked = (
            upgrades.too_new(name, version, control_plane)
            or upgrades.too_old(name, version, control_plane)
            or preflight.plan_route(f"Pool {name}", version, version, also=control_plane)
        )
        if isinstance(checked, Result):
            return checked
    body = bodies.with_properties(bodies.for_creation(resource), orchestratorVersion=str(version))
    demand = Demand(name, body, live.prop(body, "count") or 0, new_pool=True)
    profile: Json = body["properties"]
    return preflight.admit(demand) or profile

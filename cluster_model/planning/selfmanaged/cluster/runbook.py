"""The life of an AzureCluster: its groups, its network and its load balancers."""

from cluster_model.contract import calls, conditions
from cluster_model.contract.region import Region
from cluster_model.contract.self_managed import Capacity, Infrastructure, SelfManagedReport
from cluster_model.engine.loop import Engine
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, stalled
from cluster_model.planning.selfmanaged import region
from cluster_model.planning.selfmanaged.cluster import network_checks, traffic
from cluster_model.planning.selfmanaged.hooks import SelfManagedHooks
from cluster_model.planning.selfmanaged.resources import gated_work, inventory
from cluster_model.planning.selfmanaged.resources.graph import Graph
from cluster_model.planning.selfmanaged.runbook import Runbook
from cluster_model.planning.shared import capacity
from cluster_model.resources import live


def converge(ctx: PlanBuilder) -> Blocker:
    offered = _fetch_region(ctx)
    if isinstance(offered, Result):
        return offered
    graph = Graph(ctx, network_checks.check(ctx) or traffic.check(ctx), offered)
    graph.converge_all()
    is_in_place = all(result.is_done for result in graph.results.values())
    ctx.plan.provisioned = is_in_place and _report_endpoint(ctx)
    ctx.plan.self_managed = _details(
        inventory.infrastructure(ctx), offered, has_host=bool(ctx.plan.host)
    )
    return None


def _fetch_region(ctx: PlanBuilder) -> Region | Result:
    """Returns the region. Once the cluster exists, the last reading is used while it is renewed."""
    found = region.fetch(
        ctx, (each.vm_size for each in inventory.infrastructure(ctx).templates), placement=True
    )
    last = ctx.state.last_result(region.STEP_KEY, calls.GET_REGION_CAPABILITIES)
    return last if last and ctx.plan.ledger.cluster_uid else found


def _report_endpoint(ctx: PlanBuilder) -> bool:
    """Takes the host from Azure, and never computes it. Returns False if Azure shows none."""
    declared = inventory.infrastructure(ctx)
    if (address := declared.api_address) is None:
        ctx.plan.host = declared.api_host
        return True
    ctx.plan.host = str(live.prop(ctx.body(address), "dnsSettings", "fqdn") or "").lower()
    if not ctx.plan.host:
        message = (
            f"The {address} has no DNS name, so the API server has no endpoint. Give it a DNS name "
            "label in Azure, or name another address."
        )
        name = conditions.OF_SELF_MANAGED[address.kind]
        ctx.plan.parts[name] = stalled("EndpointUnknown", message)
    return bool(ctx.plan.host)


def _details(declared: Infrastructure, offered: Region, *, has_host: bool) -> SelfManagedReport:
    zones = offered.zones
    sizes = {each.uid: capacity.size_of(offered, each.vm_size) for each in declared.templates}
    return SelfManagedReport(
        port=declared.api_port if has_host else 0,
        failure_domains=None
        if zones is None
        else {z: z not in declared.worker_zones for z in zones},
        capacities={
            uid: Capacity(
                vcpus=size.vcpus,
                memory_gib=size.memory_gib,
                architecture="arm64" if size.is_arm64 else "amd64",
            )
            for uid, size in sizes.items()
            if size and size.vcpus
        },
    )


ENGINE = Engine(
    Runbook(converge, start=_fetch_region),
    gated_work.classify,
    SelfManagedHooks(),
    gated_work.SelfManagedWork(),
)

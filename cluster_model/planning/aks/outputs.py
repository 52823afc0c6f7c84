"""The outputs of a working cluster: kubeconfigs, node lists, and access to its subnet."""

import shlex

from cluster_model.contract import calls, conditions
from cluster_model.contract.declared import ADMIN_KUBECONFIG, USER_KUBECONFIG
from cluster_model.contract.report import Condition
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, done, in_progress, worst
from cluster_model.engine.state.cluster_state import OUTPUTS_KEY, nodes_key
from cluster_model.names import kubeconfig_secret
from cluster_model.nested import dig
from cluster_model.planning.aks.modes import system_first
from cluster_model.planning.aks.network import provisioning as network
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, digest

_GRANT_KEY = "subnet-access"
MAX_AGE = 24 * 3600
"""How soon a Secret or a ConfigMap that someone has edited is written again."""
_RECHECK_LOAD_BALANCER = {"False": 30, "Unknown": 300}
_RECHECK_SUBNET_ACCESS = 1800
_CHECKS_PER_ROLE_READ = 24
_REPLACES_NODES = ("count", "vmSize", "osSKU", "nodeImageVersion", "currentOrchestratorVersion")


def kubeconfig(ctx: PlanBuilder, cluster: Ref) -> None:
    ctx.plan.parts[conditions.KUBECONFIG] = write_kubeconfigs(ctx, cluster, ctx.body(cluster) or {})


def write_kubeconfigs(ctx: PlanBuilder, cluster: Ref, body: Json) -> Result:
    """Writes the Secrets again whenever the cluster has changed, since its CA may have too."""
    exported = {export.source for export in ctx.declared[cluster.key].exports}
    call = calls.WriteKubeconfigs(
        access=ctx.access,
        cluster=cluster,
        cluster_name=ctx.spec.cluster_name,
        owner_kind=ctx.fields.control_plane_kind,
        as_user=USER_KUBECONFIG in exported and ADMIN_KUBECONFIG not in exported,
        entra=bool(live.prop(body, "aadProfile", "managed")),
        local_accounts=not live.prop(body, "disableLocalAccounts"),
        oidc_issuer_url=live.prop(body, "oidcIssuerProfile", "issuerURL") or "",
    )
    previous = ctx.state.cached_results.get(OUTPUTS_KEY)
    if previous and (ctx.is_changing(cluster) or live.is_stopped(body)):
        input_hash = previous.input_hash
    else:
        left_out = {"access"} if call.local_accounts else None
        settings = call.model_dump(mode="json", exclude=left_out, exclude_defaults=True)
        input_hash = digest([settings, live.etag(body), *ctx.plan.ledger.rotations])
    secret = f"Secret {kubeconfig_secret(ctx.spec.cluster_name)}"
    summary, doing = f"Write {secret}", in_progress("WritingKubeconfig", f"Writing {secret}")
    written = ctx.cached_result(
        calls.WRITE_KUBECONFIGS,
        call,
        summary,
        doing,
        step_key=OUTPUTS_KEY,
        input_hash=input_hash,
    )
    if isinstance(written, Result):
        return written
    signature, summary = calls.WRITE_KUBECONFIGS, f"Renew {secret}"
    if written.renew_at and previous:
        # A token has its own timer, so that it is renewed even if no sweep runs.
        after = min(MAX_AGE, max(1, (written.renew_at - previous.at).total_seconds()))
        stall = ctx.refresh_after(signature, call, summary, step_key=OUTPUTS_KEY, after=after)
    else:
        check = call.model_copy(update={"compare_only": True})
        stall = refresh.keep_current(
            ctx,
            signature,
            call,
            summary,
            step_key=OUTPUTS_KEY,
            within=MAX_AGE,
            check=check,
        )
    return stall or done()


def node_query(ctx: PlanBuilder, pool: Ref) -> calls.NodeQuery:
    cluster = ctx.body(pool.parent)
    outbound = live.prop(cluster, "networkProfile", "outboundType") or "loadBalancer"
    return calls.NodeQuery(
        pool=pool,
        node_group=live.prop(cluster, "nodeResourceGroup") or "",
        count=live.prop(ctx.body(pool), "count") or 0,
        load_balancer=outbound.lower() == "loadbalancer",
    )


def node_lists(ctx: PlanBuilder, cluster: Ref) -> None:
    """Lists the nodes of each pool that has succeeded. A pool is Ready once they are known."""
    if ctx.is_changing(cluster) or live.is_stopped(ctx.body(cluster)):
        return
    pools = ctx.desired.pools.items()
    staying = [(uid, pool.resource) for uid, pool in pools if pool.resource and not pool.deleting]
    for uid, resource in sorted(staying, key=lambda item: system_first(item[1])):
        ref, body = resource.ref, ctx.body(resource.ref)
        is_running = live.has_succeeded(body) and not live.is_stopped(body)
        if is_running and not ctx.is_changing(ref) and not ctx.entry(ref).declined:
            ctx.plan.pools[uid] = worst([ctx.plan.pools[uid], find_nodes(ctx, ref)])


def find_nodes(ctx: PlanBuilder, pool: Ref) -> Result:
    step_key, body = nodes_key(pool.key), ctx.body(pool)
    call = calls.FindNodes(access=ctx.access, query=node_query(ctx, pool))
    summary = f"List the nodes of pool {pool.name}"
    replaced_by = [live.prop(body, name) for name in _REPLACES_NODES]
    found = ctx.cached_result(
        calls.FIND_NODES,
        call,
        summary,
        in_progress("FindingNodes", f"Looking for the nodes of pool {pool.name}"),
        step_key=step_key,
        input_hash=digest([*replaced_by, *ctx.plan.ledger.rotations]),
        about=pool,
    )
    if isinstance(found, Result):
        return found
    balancer = found.in_load_balancer
    if balancer and balancer.status != "True":
        call = call.model_copy(update={"access": ctx.background_access})
        summary = f"Look for pool {pool.name} in the load balancer"
        within = ctx.azure_time(_RECHECK_LOAD_BALANCER[balancer.status])
        refresh.keep_current(
            ctx, calls.FIND_NODES, call, summary, step_key=step_key, within=within, about=pool
        )
    return done()


def subnet_access(ctx: PlanBuilder, cluster: Ref) -> None:
    """Grants or checks the role that AKS requires on the pools' subnets. It never blocks Ready."""
    networks, principal = network.checked_networks(ctx), _principal(ctx.body(cluster) or {})
    if not networks or not principal:
        return
    pools = ctx.state.children(cluster, Kind.POOL).values()
    used = {
        str(live.prop(pool, field)).lower() for pool in pools for field in network.SUBNET_FIELDS
    }
    siblings = [ref for vnet in networks for ref in ctx.state.children(vnet, Kind.SUBNET)]
    declared = [resource.ref for resource in ctx.spec.of_kind(Kind.SUBNET)[:1]]
    subnets = {ref.key: ref for ref in (*siblings, *declared)}
    each = [
        _access_condition(_ensure_access(ctx, subnet, principal), subnet, principal)
        for subnet in subnets.values()
        if subnet.key in used and ctx.body(subnet)
    ]
    order = ("False", "Unknown", "True")
    ctx.plan.subnet_access = min(each, key=lambda one: order.index(one.status), default=None)


def _ensure_access(ctx: PlanBuilder, subnet: Ref, principal: str) -> calls.SubnetAccess:
    step_key, may_grant = f"{_GRANT_KEY}:{subnet.key}", ctx.entry(subnet).made
    call = calls.GrantSubnet(
        access=ctx.access_for(subnet), subnet=subnet, principal_id=principal, may_grant=may_grant
    )
    summary = f"{'Grant' if may_grant else 'Check'} the cluster's access to {subnet}"
    doing = in_progress("Checking", summary)
    access = ctx.cached_result(
        calls.GRANT_SUBNET, call, summary, doing, step_key=step_key, input_hash=principal
    )
    if isinstance(access, Result):
        return calls.SubnetAccess(state="Unknown", detail=access.message)
    # A removed role is drift, and is granted again. A grant that Azure refused is not retried.
    granted = access.state == "Granted"
    regrant = may_grant and granted and ctx.spec.correct_drift
    interval = ctx.drift_check_seconds * _CHECKS_PER_ROLE_READ
    if within := interval if granted else ctx.azure_time(_RECHECK_SUBNET_ACCESS):
        background = ctx.access_for(subnet, background=True)
        recheck = call.model_copy(update={"may_grant": regrant, "access": background})
        summary = f"Check the cluster's access to {subnet}"
        check = call.model_copy(update={"may_grant": False})
        refresh.keep_current(
            ctx, calls.GRANT_SUBNET, recheck, summary, step_key=step_key, within=within, check=check
        )
    return access


def _access_condition(access: calls.SubnetAccess, subnet: Ref, principal: str) -> Condition:
    if access.state == "Granted":
        return Condition(type=conditions.SUBNET_ACCESS, status="True", reason="RoleAssigned")
    command = shlex.join(
        [
            *("az", "role", "assignment", "create"),
            *("--assignee-object-id", principal, "--assignee-principal-type", "ServicePrincipal"),
            *("--role", "Network Contributor", "--scope", subnet.id),
        ]
    )
    missing = access.state == "Missing"
    return Condition(
        type=conditions.SUBNET_ACCESS,
        status="False" if missing else "Unknown",
        reason="RoleAssignmentMissing" if missing else "RoleAssignmentUnknown",
        severity="Warning" if missing else "",
        message=(
            f"AKS requires the cluster's identity to hold Network Contributor on {subnet}. "
            "Without it, load balancers and node auto-provisioning can fail. "
            f"{access.detail.rstrip('. ') + '. ' if access.detail else ''}"
            f"To grant it, run: {command}"
        ),
    )


def _principal(cluster: Json) -> str | None:
    assigned = (dig(cluster, "identity", "userAssignedIdentities") or {}).values()
    identities = [cluster.get("identity"), *assigned]
    return next(filter(None, (dig(identity, "principalId") for identity in identities)), None)

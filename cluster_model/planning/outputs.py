"""What a working cluster hands back: kubeconfigs, node lists, and access to its subnet."""

import shlex

from cluster_model import calls, conditions, live
from cluster_model.facts import KUBECONFIG_LANE, nodes_lane
from cluster_model.nested import dig
from cluster_model.planning import foundation
from cluster_model.planning.draft import Draft
from cluster_model.refs import Kind, Ref
from cluster_model.report import Condition
from cluster_model.verdicts import Verdict, busy, done
from cluster_model.wire import Json, digest

_GRANT_LANE = "subnet-access"
_KUBECONFIG_GOOD_FOR = 24 * 3600
_RECHECK_LOAD_BALANCER = {"False": 30, "Unknown": 300}
_RECHECK_SUBNET_ACCESS = 1800
_CHECKS_PER_ROLE_READ = 24
_REPLACES_NODES = ("count", "vmSize", "osSKU", "nodeImageVersion", "currentOrchestratorVersion")


def kubeconfigs(d: Draft, cluster: Ref, body: Json) -> Verdict:
    """Fetched again whenever the cluster has changed, since that is how a new CA shows."""
    call = calls.WriteKubeconfigs(
        access=d.access,
        cluster=cluster,
        cluster_name=d.spec.cluster_name,
        entra=bool(live.prop(body, "aadProfile", "managed")),
        local_accounts=not live.prop(body, "disableLocalAccounts"),
        oidc_issuer_url=live.prop(body, "oidcIssuerProfile", "issuerURL") or "",
    )
    previous = d.facts.answers.get(KUBECONFIG_LANE)
    if previous and (d.is_changing(cluster) or live.is_stopped(body)):
        basis = previous.basis
    else:
        left_out = {"access"} if call.local_accounts else None
        settings = call.model_dump(mode="json", exclude=left_out, exclude_defaults=True)
        basis = digest([settings, live.etag(body)])
    secret = f"Secret {d.spec.cluster_name}-kubeconfig"
    summary, doing = f"Write {secret}", busy("WritingKubeconfig", f"Writing {secret}")
    written = d.ask(
        calls.WRITE_KUBECONFIGS, call, summary, doing, lane=KUBECONFIG_LANE, basis=basis
    )
    if isinstance(written, Verdict):
        return written
    lifetime = float(_KUBECONFIG_GOOD_FOR)
    if written.renew_at and previous:
        lifetime = min(lifetime, max(1, (written.renew_at - previous.at).total_seconds()))
    trouble = d.ask_again(
        calls.WRITE_KUBECONFIGS, call, f"Renew {secret}", lane=KUBECONFIG_LANE, after=lifetime
    )
    return trouble or done()


def node_query(d: Draft, pool: Ref) -> calls.NodeQuery:
    cluster = d.body(pool.parent)
    outbound = live.prop(cluster, "networkProfile", "outboundType") or "loadBalancer"
    return calls.NodeQuery(
        pool=pool,
        node_group=live.prop(cluster, "nodeResourceGroup") or "",
        count=live.prop(d.body(pool), "count") or 0,
        load_balancer=outbound.lower() == "loadbalancer",
    )


def nodes(d: Draft, pool: Ref) -> Verdict:
    lane, body = nodes_lane(pool.key), d.body(pool)
    call = calls.FindNodes(access=d.access, query=node_query(d, pool))
    summary = f"Wait for pool {pool.name} to show its nodes"
    found = d.ask(
        calls.FIND_NODES,
        call,
        summary,
        busy("FindingNodes", f"Looking for the nodes of pool {pool.name}"),
        lane=lane,
        basis=digest([live.prop(body, name) for name in _REPLACES_NODES]),
        about=pool,
    )
    if isinstance(found, Verdict):
        return found
    balancer = found.in_load_balancer
    if balancer and balancer.status != "True":
        call = call.model_copy(update={"access": d.background_access})
        summary = f"Look for pool {pool.name} in the load balancer"
        after = d.azure_time(_RECHECK_LOAD_BALANCER[balancer.status])
        d.ask_again(calls.FIND_NODES, call, summary, lane=lane, after=after, about=pool)
    return done()


def subnet_access(d: Draft, cluster: Json) -> None:
    """Load balancers need the cluster's identity to have rights on its subnets. It never gates."""
    declared, principal = foundation.subnet(d), _principal(cluster)
    if not declared or not principal or not d.spec.cluster:
        return
    pools = d.facts.pools_of(d.spec.cluster.ref).values()
    used = {str(live.prop(pool, "vnetSubnetID")).lower() for pool in pools}
    siblings = d.facts.children(declared.ref.parent, Kind.SUBNET)
    subnets = {ref.key: ref for ref in (*siblings, declared.ref)}
    each = [
        _access_condition(_access(d, subnet, principal), subnet, principal)
        for subnet in subnets.values()
        if subnet.key in used and d.body(subnet)
    ]
    order = ("False", "Unknown", "True")
    d.plan.subnet_access = min(each, key=lambda one: order.index(one.status), default=None)


def _access(d: Draft, subnet: Ref, principal: str) -> calls.SubnetAccess:
    lane, may_grant = f"{_GRANT_LANE}:{subnet.key}", d.entry(subnet).made
    call = calls.GrantSubnet(
        access=d.access, subnet=subnet, principal_id=principal, may_grant=may_grant
    )
    summary = f"{'Grant' if may_grant else 'Check'} the cluster's access to {subnet}"
    doing = busy("Checking", summary)
    access = d.ask(calls.GRANT_SUBNET, call, summary, doing, lane=lane, basis=principal)
    if isinstance(access, Verdict):
        return calls.SubnetAccess(state="Unknown", detail=access.message)
    # A role that someone takes away is drift. One that we were refused is not asked for again.
    granted = access.state == "Granted"
    regrant = may_grant and granted and d.spec.correct_drift
    slowly = d.drift_check_seconds * _CHECKS_PER_ROLE_READ
    if after := slowly if granted else d.azure_time(_RECHECK_SUBNET_ACCESS):
        look = call.model_copy(update={"may_grant": regrant, "access": d.background_access})
        summary = f"Check the cluster's access to {subnet}"
        d.ask_again(calls.GRANT_SUBNET, look, summary, lane=lane, after=after)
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
            f"Internal load balancers need the cluster's identity to hold Network Contributor on "
            f"{subnet}. {access.detail.rstrip('. ') + '. ' if access.detail else ''}"
            f"To grant it, run: {command}"
        ),
    )


def _principal(cluster: Json) -> str | None:
    assigned = (dig(cluster, "identity", "userAssignedIdentities") or {}).values()
    identities = [cluster.get("identity"), *assigned]
    return next(filter(None, (dig(identity, "principalId") for identity in identities)), None)

"""What the AKS runbook adds to the reducer: node lists, region data and the create fallback."""

from datetime import datetime

from cluster_model.arm.advice import reworded_for
from cluster_model.arm.errors import may_concern_a_pool
from cluster_model.contract import bridge_calls, calls
from cluster_model.contract.failure import Failure
from cluster_model.contract.region import Region
from cluster_model.contract.report import Nodes
from cluster_model.engine.state.cluster_state import (
    CachedResult,
    ClusterState,
    Operation,
    Running,
    nodes_key,
)
from cluster_model.engine.state.hooks import Hooks
from cluster_model.engine.steps import Action, PlannedEvent, Step
from cluster_model.planning.aks.step_keys import (
    CAPACITY_KEY,
    SUPPORT_KEY,
    VERSIONS_KEY,
    drain_key,
)
from cluster_model.planning.shared import roles
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Wire


class AksHooks(Hooks):
    transient_keys = ("health", "drain", "uncordon", "node-image", "authority")

    def on_spec_changed(self, state: ClusterState) -> None:
        assert state.desired is not None
        state.system_pools_only = False
        spec = state.desired.primary
        if spec.cluster is None or spec.deleting:
            return
        # An edit to a pool resets the cluster's backoff only if it could fix the failure.
        backoff = state.backoffs.get(spec.cluster.ref.key)
        if backoff and may_concern_a_pool(backoff.failure):
            del state.backoffs[spec.cluster.ref.key]

    def on_converged(self, state: ClusterState) -> None:
        # These are large, and would be stale by the time that a change needs them.
        state.cached_results.pop(VERSIONS_KEY, None)
        state.cached_results.pop(CAPACITY_KEY, None)

    def on_ledger_loaded(self, state: ClusterState, loaded: bridge_calls.LoadedLedger) -> None:
        """Marks the pending subnet of a stalled cluster as not created, in an old ledger.

        Workflow revision 1 did not record refused writes, so someone else may have created it.
        """
        saved = state.saved
        if saved.serial or state.key.uid not in loaded.stalls:
            return
        for key, entry in saved.entries.items():
            is_lone_subnet = (
                entry.ref.kind is Kind.SUBNET and entry.ref.parent.key not in saved.entries
            )
            if is_lone_subnet and entry.made and entry.is_pending:
                state.unsent[key] = True

    def on_result(self, state: ClusterState, running: Running, result: Wire, now: datetime) -> None:
        key, pool_uid = running.step.key, running.step.pool_uid
        _expire_lost_nodes(state)
        match running.step.call, result:
            case _, calls.Observation(nodes=found):
                _refresh_nodes(state, found, running.tick, now)
            case calls.Drain(uncordon_only=True, pool=ref), _:
                for table in (state.cached_results, state.backoffs):
                    table.pop(drain_key(ref), None)  # Pods may return, so a drain starts anew.
            case calls.Submit(ref=ref), calls.Submitted(overwrote=True):
                message = (
                    f"Something else created the {ref} just before aksflow did, and Azure has "
                    "replaced its ranges, subnets and tags. The activity log in Azure shows who "
                    "created it. Restore what they need."
                )
                state.emit(PlannedEvent("NetworkOverwritten", message, warning=True), now)
            case calls.FindNodes(query=query), Nodes(count=count):
                known = state.last_result(key, calls.FIND_NODES)
                # A new cluster's counts are the declared ones, and its Ready Event follows.
                if known.count != count if known else state.has_been_ready:
                    message = f"Pool {query.pool.name} has {count} node{'s' * (count != 1)}"
                    state.emit(PlannedEvent("NodesFound", message, pool_uid=pool_uid), now)
            case _, Region() as region if key == VERSIONS_KEY and state.desired:
                kept = region.support_only().model_dump(mode="json", exclude_defaults=True)
                state.cached_results[SUPPORT_KEY] = CachedResult(
                    input_hash=state.desired.primary.digest, at=now, result=kept
                )
            case _, calls.Kubeconfigs(secrets=secrets) if key not in state.cached_results:
                message = f"Wrote Secrets {', '.join(secrets)}"
                state.emit(PlannedEvent("KubeconfigWritten", message), now)

    def on_operation_ended(
        self, state: ClusterState, operation: Operation, failure: Failure | None
    ) -> None:
        state.expire_result(nodes_key(operation.ref.key))
        if operation.action is Action.DELETE:
            state.cached_results.pop(nodes_key(operation.ref.key), None)
            pool = state.desired.pools.get(operation.pool_uid or "") if state.desired else None
            for ref in pool.refs if pool else ():
                state.cached_results.pop(drain_key(ref), None)
        if operation.ref.kind is Kind.CLUSTER and failure is None:
            state.system_pools_only = False
        if operation.action is Action.CREATE:
            _expire_embedded_children(state, operation.ref)

    def handle_failure(
        self, state: ClusterState, step: Step, failure: Failure, now: datetime
    ) -> bool:
        """Retries a refused cluster creation without its User pools, if one may be the cause."""
        roles.expire_if_duplicate(state, step, failure)
        if not isinstance(step.call, calls.Submit) or not _blames_a_user_pool(step.call, failure):
            return False
        assert state.desired is not None
        state.system_pools_only = True
        failure = reworded_for(state.desired.primary, failure)
        message = f"Azure refused the cluster, so its User pools will be added later. {failure}"
        state.emit(PlannedEvent("CreatingWithSystemPools", message), now)
        return True

    def is_unready(self, result: Wire) -> bool:
        return isinstance(result, calls.NodeHealth) and bool(result.not_ready)


def _expire_embedded_children(state: ClusterState, parent: Ref) -> None:
    """Marks the children of a newly created resource as stale, since any earlier ones have gone."""
    for entry in state.desired.primary.embedded if state.desired else ():
        ref = entry.resource.ref.source if entry.resource else None
        if ref and parent.contains(ref) and state.body(ref) is not None:
            state.stale[ref.key] = True


def _expire_lost_nodes(state: ClusterState) -> None:
    """Expires the node lists of a cluster that is stopped or absent.

    A start or a rebuild brings new nodes to pools that otherwise look as they did before.
    """
    if not (state.desired and (cluster := state.desired.primary.cluster)):
        return
    body = state.body(cluster.ref)
    if live.is_stopped(body) or (body is None and cluster.ref.key in state.bodies):
        for ref in (ref for pool in state.desired.pools.values() for ref in pool.refs):
            state.expire_result(nodes_key(ref.key))


def _refresh_nodes(state: ClusterState, found: dict[str, Nodes], began: int, now: datetime) -> None:
    """Stores the node lists of a drift check, except for pools that changed after it began."""
    for key, nodes in found.items():
        cached = state.cached_results.get(nodes_key(key))
        if cached and state.touched.get(key, 0) < began:
            update = {"result": nodes.model_dump(mode="json", exclude_defaults=True), "at": now}
            state.cached_results[nodes_key(key)] = cached.model_copy(update=update)


def _blames_a_user_pool(call: calls.Submit, failure: Failure) -> bool:
    creating = call.ref.kind is Kind.CLUSTER and call.expect == live.fingerprint(None)
    profiles = live.prop(call.body, "agentPoolProfiles") or ()
    return (
        creating
        and failure.refused
        and may_concern_a_pool(failure)
        and any(profile.get("mode") != "System" for profile in profiles)
    )

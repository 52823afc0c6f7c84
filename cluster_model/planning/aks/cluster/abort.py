"""Aborts the running Azure operation, once for each request. It works while paused."""

from cluster_model.contract import calls
from cluster_model.contract.requests import Request
from cluster_model.engine.planner import requests
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, in_progress
from cluster_model.engine.state.cluster_state import MAIN_READ_KEY
from cluster_model.engine.steps import Step
from cluster_model.planning.aks import ownership
from cluster_model.planning.aks.ownership import Ownership
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import digest

_CANNOT_BE_ABORTED = ("canceling", "cancelling", "deleting")
_OUTCOMES = ("Aborted", "AbortFailed")


def abort_if_requested(ctx: PlanBuilder, cluster: Ref) -> None:
    if not requests.is_pending(ctx, Request.ABORT):
        return
    if cluster.key not in ctx.state.bodies or not ctx.is_fresh(cluster):
        call = calls.Observe(access=ctx.access, refs=(cluster,))
        step = Step(MAIN_READ_KEY, calls.OBSERVE, call, f"Read {cluster}", ctx.spec_hash)
        ctx.schedule(step, in_progress("ReadingAzure", ""), even_if_paused=True)
        return
    if any(step.is_write for step in ctx.state.running_steps()):
        return
    body = ctx.body(cluster)
    owned = body is not None and ownership.of_cluster(ctx, cluster, body) is Ownership.OWNED
    # While the cluster is busy, so are its pools, but the operation is the cluster's.
    pools = [] if live.is_busy(body) else ctx.state.children(cluster, Kind.POOL)
    # In somebody else's cluster, only the pools that we manage are ours.
    ours = [cluster, *pools] if owned else [ref for ref in pools if _is_managed(ctx, ref)]
    blockers = [_abort(ctx, ref) for ref in ours if not ctx.is_read_only(ref)]
    if any(blockers):
        return
    requests.consume(ctx, Request.ABORT)
    if not any(event.reason in _OUTCOMES for event in ctx.plan.events):
        ctx.emit("NothingToAbort", f"No operation that can be aborted is running on {cluster}")


def _is_managed(ctx: PlanBuilder, pool: Ref) -> bool:
    resource = ctx.declared.get(pool.key)
    if resource is None or not ctx.spec.is_read_only:
        return False
    return resource.ref.key in ctx.plan.ledger.entries and not ctx.entry(resource.ref).declined


def _abort(ctx: PlanBuilder, ref: Ref) -> Blocker:
    """Blocks until the request has been sent, has failed, or turns out not to be needed."""
    body, step_key = ctx.body(ref), f"abort:{ref.key}"
    input_hash = digest(ctx.spec.abort)
    cached, backoff = ctx.state.cached_results.get(step_key), ctx.state.backoffs.get(step_key)
    submitted = ctx.state.last_result(step_key, calls.SUBMIT)
    if cached and submitted and cached.input_hash == input_hash and submitted.sent:
        ctx.emit("Aborted", f"Asked Azure to abort the operation on {ref}")
        return None
    if backoff and backoff.input_hash == input_hash and (backoff.is_stalled or backoff.count > 3):
        ctx.emit(
            "AbortFailed",
            f"The operation on {ref} could not be aborted. {backoff.failure}",
            warning=True,
        )
        return None
    if not live.is_busy(body) or live.state(body).lower() in _CANNOT_BE_ABORTED:
        return None
    call = calls.Submit(
        access=ctx.access_for(ref), ref=ref, verb=calls.Verb.ABORT, expect=live.fingerprint(body)
    )
    step = Step(step_key, calls.SUBMIT, call, f"Abort the operation on {ref}", input_hash)
    return ctx.schedule(step, in_progress("Aborting", step.summary), even_if_paused=True)

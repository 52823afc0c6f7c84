"""Cancelling the running Azure operation, once for each request. It works while paused."""

from cluster_model.contract import calls
from cluster_model.engine.planner import refresh, requests
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import in_progress
from cluster_model.engine.steps import Step
from cluster_model.planning.aks import ownership
from cluster_model.planning.aks.ownership import Ownership
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.wire import digest

_CANNOT_BE_ABORTED = ("canceling", "cancelling", "deleting")
_OUTCOMES = ("Aborted", "AbortFailed")


def abort_if_asked(ctx: PlanBuilder, cluster: Ref) -> None:
    if not requests.is_pending(ctx, "abort"):
        return
    if cluster.key not in ctx.state.bodies or not ctx.is_fresh(cluster):
        call = calls.Observe(access=ctx.access, refs=(cluster,))
        step = Step(refresh.MAIN_KEY, calls.OBSERVE, call, f"Read {cluster}", ctx.spec_hash)
        ctx.schedule(step, in_progress("ReadingAzure", ""), even_if_paused=True)
        return
    if any(step.is_write for step in ctx.state.running_steps()):
        return
    body = ctx.body(cluster)
    ours = body is not None and ownership.of_cluster(ctx, cluster, body) is Ownership.OWNED
    # While the cluster is busy, so are its pools, but the operation is the cluster's.
    pools = [] if live.is_busy(body) else ctx.state.pools_of(cluster)
    unsent = [ref for ref in (cluster, *pools) if ours and _abort(ctx, ref)]
    if unsent:
        return
    requests.consume(ctx, "abort")
    if not any(note.reason in _OUTCOMES for note in ctx.plan.events):
        ctx.emit("NothingToAbort", f"No operation that can be aborted is running on {cluster}")


def _abort(ctx: PlanBuilder, ref: Ref) -> bool:
    """Whether the request is still to be sent."""
    body, step_key = ctx.body(ref), f"abort:{ref.key}"
    input_hash = digest(ctx.spec.abort)
    answer, backoff = ctx.state.cached_results.get(step_key), ctx.state.backoffs.get(step_key)
    if answer and answer.input_hash == input_hash and answer.result.get("sent"):
        ctx.emit("Aborted", f"Asked Azure to abort the operation on {ref}")
        return False
    if backoff and backoff.input_hash == input_hash and (backoff.is_stalled or backoff.count > 3):
        ctx.emit("AbortFailed", f"The operation on {ref} goes on. {backoff.failure}", warning=True)
        return False
    if not live.is_busy(body) or live.state(body).lower() in _CANNOT_BE_ABORTED:
        return False
    call = calls.Submit(
        access=ctx.access, ref=ref, verb=calls.Verb.ABORT, expect=live.fingerprint(body)
    )
    step = Step(step_key, calls.SUBMIT, call, f"Abort the operation on {ref}", input_hash)
    ctx.schedule(step, in_progress("Aborting", step.summary), even_if_paused=True)
    return True

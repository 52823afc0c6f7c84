"""Cancelling the running Azure operation, once for each request. It works while paused."""

from cluster_model import calls, live
from cluster_model.planning import ownership, reading, requests
from cluster_model.planning.draft import Draft
from cluster_model.planning.ownership import Standing
from cluster_model.refs import Ref
from cluster_model.steps import Step
from cluster_model.verdicts import busy
from cluster_model.wire import digest

_CANNOT_BE_ABORTED = ("canceling", "cancelling", "deleting")
_OUTCOMES = ("Aborted", "AbortFailed")


def abort_if_asked(d: Draft, cluster: Ref) -> None:
    if not requests.is_pending(d, "abort"):
        return
    if cluster.key not in d.facts.bodies or not d.is_fresh(cluster):
        call = calls.Observe(access=d.access, refs=(cluster,))
        step = Step(reading.MAIN_LANE, calls.OBSERVE, call, f"Read {cluster}", d.edition)
        d.take(step, busy("ReadingAzure", ""), even_if_paused=True)
        return
    if any(step.is_write for step in d.facts.running_steps()):
        return
    body = d.body(cluster)
    ours = body is not None and ownership.of_cluster(d, cluster, body) is Standing.OURS
    # While the cluster is busy, so are its pools, but the operation is the cluster's.
    pools = [] if live.is_busy(body) else d.facts.pools_of(cluster)
    unsent = [ref for ref in (cluster, *pools) if ours and _abort(d, ref)]
    if unsent:
        return
    requests.consume(d, "abort")
    if not any(note.reason in _OUTCOMES for note in d.plan.notes):
        d.note("NothingToAbort", f"No operation that can be aborted is running on {cluster}")


def _abort(d: Draft, ref: Ref) -> bool:
    """Whether the request is still to be sent."""
    body, lane = d.body(ref), f"abort:{ref.key}"
    basis = digest(d.spec.abort)
    answer, setback = d.facts.answers.get(lane), d.facts.setbacks.get(lane)
    if answer and answer.basis == basis and answer.result.get("sent"):
        d.note("Aborted", f"Asked Azure to abort the operation on {ref}")
        return False
    if setback and setback.basis == basis and (setback.is_stalled or setback.count > 3):
        d.note("AbortFailed", f"The operation on {ref} goes on. {setback.failure}", warning=True)
        return False
    if not live.is_busy(body) or live.state(body).lower() in _CANNOT_BE_ABORTED:
        return False
    call = calls.Submit(
        access=d.access, ref=ref, verb=calls.Verb.ABORT, expect=live.fingerprint(body)
    )
    step = Step(lane, calls.SUBMIT, call, f"Abort the operation on {ref}", basis)
    d.take(step, busy("Aborting", step.summary), even_if_paused=True)
    return True

"""How signals, plans and the results of steps change the facts."""

from datetime import datetime

from cluster_model.arm.errors import NOT_DELETED, failure_shown_by, may_concern_a_pool
from cluster_model.contract import calls, ledger
from cluster_model.contract.desired import Desired
from cluster_model.contract.failure import CONFIRMATION_EXPIRED, ErrorClass, Failure
from cluster_model.contract.report import Event, Nodes
from cluster_model.engine.state import intent, ordering, pruning, stalls
from cluster_model.engine.state.backoff import Backoff
from cluster_model.engine.state.cluster_state import (
    CAPACITY_KEY,
    KUBECONFIG_KEY,
    VERSIONS_KEY,
    CachedResult,
    ClusterState,
    Operation,
    RepeatedWrites,
    Running,
    nodes_key,
)
from cluster_model.engine.state.readings import store
from cluster_model.engine.steps import Action, Plan, PlannedEvent, Step, attempt
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.resources import live
from cluster_model.resources.refs import Kind
from cluster_model.wire import Wire, digest

_MAX_UNPUBLISHED_NOTICES = 250


def on_desired_state(state: ClusterState, incoming: Desired) -> None:
    before, merged = state.desired, ordering.merge(state.desired, incoming)
    if before is None:
        state.desired = merged
        return
    # A signal that looks old may follow a restore of etcd, and so may one that is repeated.
    state.ledger_stale |= merged.digest != incoming.digest or merged.digest == before.digest
    _set_desired(state, merged)


def _set_desired(state: ClusterState, desired: Desired) -> None:
    before, state.desired = state.desired, desired
    assert before is not None
    if before.digest == desired.digest:
        state.published.clear()
        return
    invalidate(state)
    old, new = before.control_plane, desired.control_plane
    state.system_pools_only = False
    # The cluster's back-off outlasts an edit to a pool, unless that edit may be the fix.
    backoff = state.backoffs.get(new.cluster.ref.key) if new.cluster else None
    if new.cluster and backoff and may_concern_a_pool(backoff.failure) and not new.deleting:
        del state.backoffs[new.cluster.ref.key]
    if (old.retry, old.credential) != (new.retry, new.credential):
        state.backoffs.clear()
    if old.retry != new.retry:
        state.repeats.clear()
        state.read_at.clear()
        state.cached_results = {
            step_key: answer.model_copy(update={"input_hash": ""})
            for step_key, answer in state.cached_results.items()
        }


def invalidate_outputs(state: ClusterState) -> None:
    state.cached_results.pop(KUBECONFIG_KEY, None)
    state.outputs_stale = True
    state.ledger_stale = True


def invalidate(state: ClusterState) -> None:
    state.stale = dict.fromkeys(state.bodies, True)


def apply_plan(state: ClusterState, plan: Plan, now: datetime) -> None:
    """Take over what the plan concluded. Its steps are begun one by one."""
    if state.ledger is not None:
        state.ledger = plan.ledger
    state.since, state.stalls = plan.since, plan.stalls
    if not (plan.steps or state.running):
        pruning.prune(state, settled=not plan.since)
    if not plan.since:
        state.has_been_ready = True
        # What the region offers is large, and stale by the time that a change needs it.
        state.cached_results.pop(VERSIONS_KEY, None)
        state.cached_results.pop(CAPACITY_KEY, None)
    state.unsent.update(dict.fromkeys(sorted(plan.claimed), True))
    for key in plan.converged:
        state.backoffs.pop(key, None)
        state.repeats.pop(key, None)
    # A warning's text holds request IDs, which change with each try.
    notes = {digest([n.reason, n.pool_uid, n.warning or n.message]): n for n in plan.events}
    for name, note in notes.items():
        if name not in state.emitted:
            _emit(state, note, now)
    state.emitted = tuple(notes)


def on_step_started(state: ClusterState, step: Step, now: datetime) -> None:
    state.tick += 1
    state.running[step.key] = Running(
        step=step,
        since=now,
        tick=state.tick,
        first_sends=tuple(
            key for key in step.claims if state.unsent.pop(key, False) or _is_unmade(state, key)
        ),
    )
    if isinstance(step.call, calls.Observe):
        for ref in step.call.refs:
            state.stale.pop(ref.key, None)
    elif _rechecks(step):
        state.ledger_stale = False
    elif isinstance(step.call, calls.Guarded):
        intent.use(state, step)
    elif step.key == KUBECONFIG_KEY:
        state.outputs_stale = False


def _is_unmade(state: ClusterState, key: str) -> bool:
    """Whether a subnet or pool that we claim has never been seen, and is known to be absent now.

    So no earlier write has landed, whatever a lost workflow may have sent.
    """
    entry = state.ledger.entries.get(key) if state.ledger else None
    if entry is None or not entry.made or entry.ref.kind not in (Kind.SUBNET, Kind.POOL):
        return False
    never_seen = all(mark == ledger.PENDING for mark in entry.applied.values())
    return never_seen and state.body(entry.ref) is None and state.is_fresh(entry.ref)


def on_step_finished(state: ClusterState, step: Step, outcome: Wire | None, now: datetime) -> None:
    """No outcome means that it was cancelled. It is planned again if it is still needed."""
    if isinstance(step.call, calls.Guarded) and step.call.needs_permit:
        late = isinstance(outcome, Failure) and outcome.code == CONFIRMATION_EXPIRED
        state.unused_confirmations = state.unused_confirmations if late else 0
    if outcome is None:
        _abandon(state, step)
    elif isinstance(outcome, Failure):
        _fail(state, step, outcome, now)
    else:
        _finish(state, step, outcome, now)


def _abandon(state: ClusterState, step: Step) -> None:
    del state.running[step.key]
    if isinstance(step.call, calls.Observe):
        state.stale.update({ref.key: True for ref in step.call.refs})
    elif _rechecks(step):
        state.ledger_stale = True


def _query_of(step: Step) -> calls.IntentQuery | None:
    query = step.call.intent if isinstance(step.call, calls.SaveLedger) else step.call
    return query if isinstance(query, calls.IntentQuery) else None


def _rechecks(step: Step) -> bool:
    query = _query_of(step)
    return step.signature is calls.LOAD_LEDGER or (query is not None and query.recheck)


def _fail(state: ClusterState, step: Step, failure: Failure, now: datetime) -> None:
    running = state.running[step.key]
    _abandon(state, step)
    if isinstance(step.call, calls.Submit) or failure.error_class is ErrorClass.CONFLICT:
        invalidate(state)
    if isinstance(step.call, calls.Submit):
        if failure.refused:
            state.unsent.update(dict.fromkeys(running.first_sends, True))
        if _blames_a_user_pool(step.call, failure):
            state.system_pools_only = True
            message = f"Azure refused the cluster with its user pools; they will follow. {failure}"
            _emit(state, PlannedEvent("CreatingWithSystemPools", message), now)
            return
    _back_off(state, step.key, failure, step.input_hash, now)


def _finish(state: ClusterState, step: Step, result: Wire, now: datetime) -> None:
    if isinstance(result, calls.LoadedLedger) and (failure := _load_ledger(state, result)):
        _fail(state, step, failure, now)
        return
    running = state.running.pop(step.key)
    if step.action is None:
        state.backoffs.pop(step.key, None)
    if isinstance(result, calls.Presence) and not result.exists:
        state.gone = True

    match step.call, result:
        case calls.Observe(), calls.Observation():
            _observed(state, step.key, result, running.tick, now)
        case calls.Submit() as call, calls.Submitted():
            if not (result.sent or result.repeated):
                state.unsent.update(dict.fromkeys(running.first_sends, True))
            _submitted(state, step, call, result, now)
        case calls.Wait() as call, calls.Waited():
            _waited(state, step, call, result, now)
        case calls.SaveLedger() | calls.IntentQuery(), _:
            _kubernetes_answered(state, step, result, now)
        case _, calls.LoadedLedger():
            pass
        case _:
            _announce(state, step, result, now)
            _answered(state, step, result, now)


def _load_ledger(state: ClusterState, loaded: calls.LoadedLedger) -> Failure | None:
    try:
        state.saved = ledger.decode(loaded.annotation, state.key)
    except ledger.UnreadableLedgerError as error:
        return Failure(
            error_class=ErrorClass.NEEDS_OPERATOR,
            code="UnreadableLedger",
            message=f"The annotation {LEDGER_ANNOTATION} cannot be read: {error}",
            advice="Restore it from a backup, or remove it.",
        )
    intent.start_from(state, state.saved if state.saved.owner else _new_ledger(state, loaded.owner))
    stalls.inherit(state, loaded.stalls)
    if not state.saved.serial and state.key.uid in loaded.stalls:
        state.unsent |= dict.fromkeys(_subnets_never_seen(state.saved), True)
    return None


def _subnets_never_seen(record: ledger.Ledger) -> list[str]:
    """Revision 1 recorded no refusals, so these may be another's if the cluster was stalled."""
    return [
        key
        for key, entry in record.entries.items()
        if entry.made and entry.ref.kind is Kind.SUBNET
        if entry.ref.parent.key not in record.entries
        if all(mark == ledger.PENDING for mark in entry.applied.values())
    ]


def _new_ledger(state: ClusterState, reported_owner: str) -> ledger.Ledger:
    """If status names an owner ID, the cluster was made or adopted under it."""
    if not reported_owner.startswith(ledger.owner_prefix(state.key)):
        return ledger.Ledger(format=ledger.FORMAT, owner=state.fresh_owner)
    cluster = state.desired.control_plane.cluster if state.desired else None
    return ledger.Ledger(
        format=ledger.FORMAT,
        owner=reported_owner,
        cluster_uid=ledger.UNKNOWN_CLUSTER,
        entries={cluster.ref.key: ledger.Entry(ref=cluster.ref)} if cluster else {},
    )


def _kubernetes_answered(state: ClusterState, step: Step, result: Wire, now: datetime) -> None:
    assert state.desired is not None and state.ledger is not None
    answer = result if isinstance(result, calls.Intent) else calls.Intent(exists=True)
    asked, stored = _query_of(step), answer.ledger
    if stored is not None:
        state.older_ledger_found |= bool(stored.owner) and stored.serial < state.saved.serial
        state.saved = stored
        if intent.is_behind(state.ledger, stored):
            intent.start_from(state, stored)
    elif isinstance(step.call, calls.SaveLedger):
        state.saved = step.call.ledger
        state.ledger = state.ledger.model_copy(update={"serial": state.saved.serial})
    if asked is None:
        return
    if answer.desired is None:
        if asked.reads_objects:
            _mark_restored(state, state.desired)
            intent.confirm(state, asked, answer.read_at or now)
        return
    state.confirmation = None
    if asked.digest != state.desired.digest:
        state.ledger_stale = True  # A signal came meanwhile, and either may be the newer.
        return
    _mark_restored(state, answer.desired)
    _set_desired(state, answer.desired)


def _mark_restored(state: ClusterState, live: Desired) -> None:
    intent.mark_restored(state, live, older_ledger=state.older_ledger_found)
    state.older_ledger_found = False


def _announce(state: ClusterState, step: Step, result: Wire, now: datetime) -> None:
    """The steps that write nothing to Azure get an Event only when their outcome is news."""
    match step.call, result:
        case calls.FindNodes(query=query), Nodes(count=count):
            known = state.last_result(step.key, calls.FIND_NODES)
            if known is None or known.count != count:
                message = f"Pool {query.pool.name} has {count} node{'s' * (count != 1)}"
                _emit(state, PlannedEvent("NodesFound", message, pool_uid=step.pool_uid), now)
        case _, calls.Kubeconfigs(secrets=secrets) if step.key not in state.cached_results:
            _emit(
                state, PlannedEvent("KubeconfigWritten", f"Wrote Secrets {', '.join(secrets)}"), now
            )


def _answered(state: ClusterState, step: Step, result: Wire, now: datetime) -> None:
    if step.key == KUBECONFIG_KEY and state.outputs_stale:
        return
    result_json = result.model_dump(mode="json", exclude_defaults=True)
    unready_since = None
    if isinstance(result, calls.NodeHealth) and result.not_ready:
        previous = state.cached_results.get(step.key)
        unready_since = (previous and previous.unready_since) or now
    state.cached_results[step.key] = CachedResult(
        input_hash=step.input_hash, at=now, result=result_json, unready_since=unready_since
    )


def _observed(
    state: ClusterState, step_key: str, seen: calls.Observation, began: int, now: datetime
) -> None:
    state.read_at[step_key] = now
    for key, nodes in seen.nodes.items():
        answer = state.cached_results.get(nodes_key(key))
        if answer and state.touched.get(key, 0) < began:
            update = {"result": nodes.model_dump(mode="json", exclude_defaults=True), "at": now}
            state.cached_results[nodes_key(key)] = answer.model_copy(update=update)
    store(state, seen.readings, began)


def _submitted(
    state: ClusterState, step: Step, call: calls.Submit, result: calls.Submitted, now: datetime
) -> None:
    key = call.ref.key
    before = state.bodies.get(key), state.bodies.get(call.ref.parent.key)
    store(state, result.readings)
    if step.action is None:
        _answered(state, step, result, now)
    elif not result.sent:
        if before == (state.bodies.get(key), state.bodies.get(call.ref.parent.key)):
            # Nothing that we can see has moved, so asking again at once would only spin.
            failure = Failure(
                error_class=ErrorClass.CONFLICT, code="Busy", message=f"The {call.ref} is busy"
            )
            _back_off(state, key, failure, step.input_hash, now)
    else:
        because = f" ({'; '.join(map(str, step.changes[:10]))})" if step.changes else ""
        _emit(
            state, PlannedEvent(step.action.reason, step.doing + because, False, step.pool_uid), now
        )
        operation = Operation(
            ref=call.ref,
            url=result.operation,
            reason=step.action.reason,
            doing=step.doing,
            input_hash=step.input_hash,
            attempt=attempt(step.changes),
            pool_uid=step.pool_uid,
        )
        over = result.operation is None and result.readings and not live.is_busy(state.bodies[key])
        if over:
            _ended(state, operation, None, now)
        else:
            state.operations[key] = operation


def _waited(
    state: ClusterState, step: Step, call: calls.Wait, result: calls.Waited, now: datetime
) -> None:
    operation = state.operations.get(call.ref.key)
    if operation and operation.url != call.operation:
        return  # A deletion has pre-empted what this was waiting for.
    store(state, result.readings)
    if not result.ended:
        return
    if operation:
        del state.operations[call.ref.key]
        _ended(state, operation, result.failure, now)
    elif result.failure:
        _back_off(state, call.ref.key, result.failure, step.input_hash, now)


def _ended(
    state: ClusterState, operation: Operation, failure: Failure | None, now: datetime
) -> None:
    key = operation.ref.key
    if answer := state.cached_results.get(nodes_key(key)):
        state.cached_results[nodes_key(key)] = answer.model_copy(update={"input_hash": ""})
    if operation.reason == Action.DELETE.reason:
        state.cached_results.pop(nodes_key(key), None)
        invalidate(state)
    # A claim only sets tags, so it is not expected to mend anything.
    if failure is None and operation.reason != Action.CLAIM.reason:
        failure = failure_shown_by(state.bodies.get(key))
    if failure is None and operation.reason == Action.DELETE.reason and state.bodies.get(key):
        failure = NOT_DELETED
    if failure:
        _back_off(state, key, failure, operation.input_hash, now)
        return
    state.backoffs.pop(key, None)
    stalls.end_inherited(state, operation.pool_uid)
    if operation.ref.kind is Kind.CLUSTER:
        state.system_pools_only = False
    previous = state.repeats.get(key)
    count = previous.count + 1 if previous and previous.attempt == operation.attempt else 1
    state.repeats[key] = RepeatedWrites(attempt=operation.attempt, count=count)
    message = f"Finished {operation.doing[0].lower()}{operation.doing[1:]}"
    _emit(state, PlannedEvent("Succeeded", message, pool_uid=operation.pool_uid), now)


def _blames_a_user_pool(call: calls.Submit, failure: Failure) -> bool:
    creating = call.ref.kind is Kind.CLUSTER and call.expect == live.fingerprint(None)
    profiles = live.prop(call.body, "agentPoolProfiles") or ()
    return (
        creating
        and failure.refused
        and may_concern_a_pool(failure)
        and any(profile.get("mode") != "System" for profile in profiles)
    )


def _back_off(
    state: ClusterState, step_key: str, failure: Failure, input_hash: str, now: datetime
) -> None:
    speed = state.desired.options.azure_speed if state.desired else 1
    state.backoffs[step_key] = Backoff.after(
        state.backoffs.get(step_key), failure, input_hash, now, speed
    )


def _emit(state: ClusterState, note: PlannedEvent, now: datetime) -> None:
    state.tick += 1
    event = Event(
        id=digest([state.key.uid, now.isoformat(), state.tick]),
        time=now,
        reason=note.reason,
        message=note.message,
        warning=note.warning,
        pool_uid=note.pool_uid,
    )
    state.events = [*state.events, event][-_MAX_UNPUBLISHED_NOTICES:]

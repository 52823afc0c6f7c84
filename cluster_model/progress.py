"""How signals, plans and the results of steps change the facts."""

from datetime import datetime

from cluster_model import calls, intent, ledger, live, ordering, pruning, stalls
from cluster_model.desired import Desired
from cluster_model.facts import (
    CAPACITY_LANE,
    KUBECONFIG_LANE,
    VERSIONS_LANE,
    Answer,
    Facts,
    Operation,
    Repeats,
    Running,
    nodes_lane,
)
from cluster_model.failure import CONFIRMATION_EXPIRED, Failure, Remedy
from cluster_model.names import LEDGER_ANNOTATION
from cluster_model.readings import store
from cluster_model.refs import Kind
from cluster_model.remedies import NOT_DELETED, failure_shown_by, may_concern_a_pool
from cluster_model.report import Nodes, Notice
from cluster_model.setbacks import Setback
from cluster_model.steps import Action, Note, Plan, Step, attempt
from cluster_model.wire import Wire, digest

_MAX_UNPUBLISHED_NOTICES = 250


def desire(facts: Facts, incoming: Desired) -> None:
    before, merged = facts.desired, ordering.merge(facts.desired, incoming)
    if before is None:
        facts.desired = merged
        return
    # A signal that looks old may follow a restore of etcd, and so may one that is repeated.
    facts.ledger_doubted |= merged.digest != incoming.digest or merged.digest == before.digest
    _set_desired(facts, merged)


def _set_desired(facts: Facts, desired: Desired) -> None:
    before, facts.desired = facts.desired, desired
    assert before is not None
    if before.digest == desired.digest:
        facts.published.clear()
        return
    doubt(facts)
    old, new = before.control_plane, desired.control_plane
    facts.system_pools_only = False
    # The cluster's back-off outlasts an edit to a pool, unless that edit may be the fix.
    setback = facts.setbacks.get(new.cluster.ref.key) if new.cluster else None
    if new.cluster and setback and may_concern_a_pool(setback.failure) and not new.deleting:
        del facts.setbacks[new.cluster.ref.key]
    if (old.retry, old.credential) != (new.retry, new.credential):
        facts.setbacks.clear()
    if old.retry != new.retry:
        facts.repeats.clear()
        facts.read_at.clear()
        facts.answers = {
            lane: answer.model_copy(update={"basis": ""}) for lane, answer in facts.answers.items()
        }


def lose_outputs(facts: Facts) -> None:
    facts.answers.pop(KUBECONFIG_LANE, None)
    facts.outputs_doubted = True
    facts.ledger_doubted = True


def doubt(facts: Facts) -> None:
    facts.doubted = dict.fromkeys(facts.bodies, True)


def adopt(facts: Facts, plan: Plan, now: datetime) -> None:
    """Take over what the plan concluded. Its steps are begun one by one."""
    if facts.ledger is not None:
        facts.ledger = plan.ledger
    facts.since, facts.stalls = plan.since, plan.stalls
    if not (plan.steps or facts.running):
        pruning.prune(facts, settled=not plan.since)
    if not plan.since:
        facts.has_been_ready = True
        # What the region offers is large, and stale by the time that a change needs it.
        facts.answers.pop(VERSIONS_LANE, None)
        facts.answers.pop(CAPACITY_LANE, None)
    facts.unsent.update(dict.fromkeys(sorted(plan.claimed), True))
    for key in plan.converged:
        facts.setbacks.pop(key, None)
        facts.repeats.pop(key, None)
    # A warning's text holds request IDs, which change with each try.
    notes = {digest([n.reason, n.pool_uid, n.warning or n.message]): n for n in plan.notes}
    for name, note in notes.items():
        if name not in facts.noted:
            _notice(facts, note, now)
    facts.noted = tuple(notes)


def begin(facts: Facts, step: Step, now: datetime) -> None:
    facts.tick += 1
    facts.running[step.lane] = Running(
        step=step,
        since=now,
        tick=facts.tick,
        first_sends=tuple(
            key for key in step.claims if facts.unsent.pop(key, False) or _is_unmade(facts, key)
        ),
    )
    if isinstance(step.call, calls.Observe):
        for ref in step.call.refs:
            facts.doubted.pop(ref.key, None)
    elif _rechecks(step):
        facts.ledger_doubted = False
    elif isinstance(step.call, calls.Guarded):
        intent.use(facts, step)
    elif step.lane == KUBECONFIG_LANE:
        facts.outputs_doubted = False


def _is_unmade(facts: Facts, key: str) -> bool:
    """Whether a subnet or pool that we claim has never been seen, and is known to be absent now.

    So no earlier write has landed, whatever a lost workflow may have sent.
    """
    entry = facts.ledger.entries.get(key) if facts.ledger else None
    if entry is None or not entry.made or entry.ref.kind not in (Kind.SUBNET, Kind.POOL):
        return False
    never_seen = all(mark == ledger.PENDING for mark in entry.applied.values())
    return never_seen and facts.body(entry.ref) is None and facts.is_fresh(entry.ref)


def end(facts: Facts, step: Step, outcome: Wire | None, now: datetime) -> None:
    """No outcome means that it was cancelled. It is planned again if it is still needed."""
    if isinstance(step.call, calls.Guarded) and step.call.needs_permit:
        late = isinstance(outcome, Failure) and outcome.code == CONFIRMATION_EXPIRED
        facts.unused_confirmations = facts.unused_confirmations if late else 0
    if outcome is None:
        _abandon(facts, step)
    elif isinstance(outcome, Failure):
        _fail(facts, step, outcome, now)
    else:
        _finish(facts, step, outcome, now)


def _abandon(facts: Facts, step: Step) -> None:
    del facts.running[step.lane]
    if isinstance(step.call, calls.Observe):
        facts.doubted.update({ref.key: True for ref in step.call.refs})
    elif _rechecks(step):
        facts.ledger_doubted = True


def _query_of(step: Step) -> calls.IntentQuery | None:
    query = step.call.intent if isinstance(step.call, calls.SaveLedger) else step.call
    return query if isinstance(query, calls.IntentQuery) else None


def _rechecks(step: Step) -> bool:
    query = _query_of(step)
    return step.signature is calls.LOAD_LEDGER or (query is not None and query.recheck)


def _fail(facts: Facts, step: Step, failure: Failure, now: datetime) -> None:
    running = facts.running[step.lane]
    _abandon(facts, step)
    if isinstance(step.call, calls.Submit) or failure.remedy is Remedy.REREAD:
        doubt(facts)
    if isinstance(step.call, calls.Submit):
        if failure.refused:
            facts.unsent.update(dict.fromkeys(running.first_sends, True))
        if _blames_a_user_pool(step.call, failure):
            facts.system_pools_only = True
            message = f"Azure refused the cluster with its user pools; they will follow. {failure}"
            _notice(facts, Note("CreatingWithSystemPools", message), now)
            return
    _set_back(facts, step.lane, failure, step.basis, now)


def _finish(facts: Facts, step: Step, result: Wire, now: datetime) -> None:
    if isinstance(result, calls.LoadedLedger) and (failure := _load_ledger(facts, result)):
        _fail(facts, step, failure, now)
        return
    running = facts.running.pop(step.lane)
    if step.action is None:
        facts.setbacks.pop(step.lane, None)
    if isinstance(result, calls.Presence) and not result.exists:
        facts.gone = True

    match step.call, result:
        case calls.Observe(), calls.Observation():
            _observed(facts, step.lane, result, running.tick, now)
        case calls.Submit() as call, calls.Submitted():
            if not (result.sent or result.repeated):
                facts.unsent.update(dict.fromkeys(running.first_sends, True))
            _submitted(facts, step, call, result, now)
        case calls.Wait() as call, calls.Waited():
            _waited(facts, step, call, result, now)
        case calls.SaveLedger() | calls.IntentQuery(), _:
            _kubernetes_answered(facts, step, result, now)
        case _, calls.LoadedLedger():
            pass
        case _:
            _announce(facts, step, result, now)
            _answered(facts, step, result, now)


def _load_ledger(facts: Facts, loaded: calls.LoadedLedger) -> Failure | None:
    try:
        facts.saved = ledger.decode(loaded.annotation, facts.key)
    except ledger.UnreadableLedgerError as error:
        return Failure(
            remedy=Remedy.PERSON,
            code="UnreadableLedger",
            message=f"The annotation {LEDGER_ANNOTATION} cannot be read: {error}",
            advice="Restore it from a backup, or remove it.",
        )
    intent.start_from(facts, facts.saved if facts.saved.owner else _new_ledger(facts, loaded.owner))
    stalls.inherit(facts, loaded.stalls)
    if not facts.saved.serial and facts.key.uid in loaded.stalls:
        facts.unsent |= dict.fromkeys(_subnets_never_seen(facts.saved), True)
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


def _new_ledger(facts: Facts, reported_owner: str) -> ledger.Ledger:
    """If status names an owner ID, the cluster was made or adopted under it."""
    if not reported_owner.startswith(ledger.owner_prefix(facts.key)):
        return ledger.Ledger(format=ledger.FORMAT, owner=facts.fresh_owner)
    cluster = facts.desired.control_plane.cluster if facts.desired else None
    return ledger.Ledger(
        format=ledger.FORMAT,
        owner=reported_owner,
        cluster_uid=ledger.UNKNOWN_CLUSTER,
        entries={cluster.ref.key: ledger.Entry(ref=cluster.ref)} if cluster else {},
    )


def _kubernetes_answered(facts: Facts, step: Step, result: Wire, now: datetime) -> None:
    assert facts.desired is not None and facts.ledger is not None
    answer = result if isinstance(result, calls.Intent) else calls.Intent(exists=True)
    asked, stored = _query_of(step), answer.ledger
    if stored is not None:
        facts.older_ledger_found |= bool(stored.owner) and stored.serial < facts.saved.serial
        facts.saved = stored
        if intent.is_behind(facts.ledger, stored):
            intent.start_from(facts, stored)
    elif isinstance(step.call, calls.SaveLedger):
        facts.saved = step.call.ledger
        facts.ledger = facts.ledger.model_copy(update={"serial": facts.saved.serial})
    if asked is None:
        return
    if answer.desired is None:
        if asked.reads_objects:
            _mark_restored(facts, facts.desired)
            intent.confirm(facts, asked, answer.read_at or now)
        return
    facts.confirmation = None
    if asked.digest != facts.desired.digest:
        facts.ledger_doubted = True  # A signal came meanwhile, and either may be the newer.
        return
    _mark_restored(facts, answer.desired)
    _set_desired(facts, answer.desired)


def _mark_restored(facts: Facts, live: Desired) -> None:
    intent.mark_restored(facts, live, older_ledger=facts.older_ledger_found)
    facts.older_ledger_found = False


def _announce(facts: Facts, step: Step, result: Wire, now: datetime) -> None:
    """The steps that write nothing to Azure get an Event only when their outcome is news."""
    match step.call, result:
        case calls.FindNodes(query=query), Nodes(count=count):
            known = facts.last_answer(step.lane, calls.FIND_NODES)
            if known is None or known.count != count:
                message = f"Pool {query.pool.name} has {count} node{'s' * (count != 1)}"
                _notice(facts, Note("NodesFound", message, pool_uid=step.pool_uid), now)
        case _, calls.Kubeconfigs(secrets=secrets) if step.lane not in facts.answers:
            _notice(facts, Note("KubeconfigWritten", f"Wrote Secrets {', '.join(secrets)}"), now)


def _answered(facts: Facts, step: Step, result: Wire, now: datetime) -> None:
    if step.lane == KUBECONFIG_LANE and facts.outputs_doubted:
        return
    result_json = result.model_dump(mode="json", exclude_defaults=True)
    unready_since = None
    if isinstance(result, calls.NodeHealth) and result.not_ready:
        previous = facts.answers.get(step.lane)
        unready_since = (previous and previous.unready_since) or now
    facts.answers[step.lane] = Answer(
        basis=step.basis, at=now, result=result_json, unready_since=unready_since
    )


def _observed(facts: Facts, lane: str, seen: calls.Observation, began: int, now: datetime) -> None:
    facts.read_at[lane] = now
    for key, nodes in seen.nodes.items():
        answer = facts.answers.get(nodes_lane(key))
        if answer and facts.touched.get(key, 0) < began:
            update = {"result": nodes.model_dump(mode="json", exclude_defaults=True), "at": now}
            facts.answers[nodes_lane(key)] = answer.model_copy(update=update)
    store(facts, seen.readings, began)


def _submitted(
    facts: Facts, step: Step, call: calls.Submit, result: calls.Submitted, now: datetime
) -> None:
    key = call.ref.key
    before = facts.bodies.get(key), facts.bodies.get(call.ref.parent.key)
    store(facts, result.readings)
    if step.action is None:
        _answered(facts, step, result, now)
    elif not result.sent:
        if before == (facts.bodies.get(key), facts.bodies.get(call.ref.parent.key)):
            # Nothing that we can see has moved, so asking again at once would only spin.
            failure = Failure(remedy=Remedy.REREAD, code="Busy", message=f"The {call.ref} is busy")
            _set_back(facts, key, failure, step.basis, now)
    else:
        because = f" ({'; '.join(map(str, step.changes[:10]))})" if step.changes else ""
        _notice(facts, Note(step.action.reason, step.doing + because, False, step.pool_uid), now)
        operation = Operation(
            ref=call.ref,
            url=result.operation,
            reason=step.action.reason,
            doing=step.doing,
            basis=step.basis,
            attempt=attempt(step.changes),
            pool_uid=step.pool_uid,
        )
        over = result.operation is None and result.readings and not live.is_busy(facts.bodies[key])
        if over:
            _ended(facts, operation, None, now)
        else:
            facts.operations[key] = operation


def _waited(
    facts: Facts, step: Step, call: calls.Wait, result: calls.Waited, now: datetime
) -> None:
    operation = facts.operations.get(call.ref.key)
    if operation and operation.url != call.operation:
        return  # A deletion has pre-empted what this was waiting for.
    store(facts, result.readings)
    if not result.ended:
        return
    if operation:
        del facts.operations[call.ref.key]
        _ended(facts, operation, result.failure, now)
    elif result.failure:
        _set_back(facts, call.ref.key, result.failure, step.basis, now)


def _ended(facts: Facts, operation: Operation, failure: Failure | None, now: datetime) -> None:
    key = operation.ref.key
    if answer := facts.answers.get(nodes_lane(key)):
        facts.answers[nodes_lane(key)] = answer.model_copy(update={"basis": ""})
    if operation.reason == Action.DELETE.reason:
        facts.answers.pop(nodes_lane(key), None)
        doubt(facts)
    # A claim only sets tags, so it is not expected to mend anything.
    if failure is None and operation.reason != Action.CLAIM.reason:
        failure = failure_shown_by(facts.bodies.get(key))
    if failure is None and operation.reason == Action.DELETE.reason and facts.bodies.get(key):
        failure = NOT_DELETED
    if failure:
        _set_back(facts, key, failure, operation.basis, now)
        return
    facts.setbacks.pop(key, None)
    stalls.end_inherited(facts, operation.pool_uid)
    if operation.ref.kind is Kind.CLUSTER:
        facts.system_pools_only = False
    previous = facts.repeats.get(key)
    count = previous.count + 1 if previous and previous.attempt == operation.attempt else 1
    facts.repeats[key] = Repeats(attempt=operation.attempt, count=count)
    message = f"Finished {operation.doing[0].lower()}{operation.doing[1:]}"
    _notice(facts, Note("Succeeded", message, pool_uid=operation.pool_uid), now)


def _blames_a_user_pool(call: calls.Submit, failure: Failure) -> bool:
    creating = call.ref.kind is Kind.CLUSTER and call.expect == live.fingerprint(None)
    profiles = live.prop(call.body, "agentPoolProfiles") or ()
    return (
        creating
        and failure.refused
        and may_concern_a_pool(failure)
        and any(profile.get("mode") != "System" for profile in profiles)
    )


def _set_back(facts: Facts, lane: str, failure: Failure, basis: str, now: datetime) -> None:
    speed = facts.desired.options.azure_speed if facts.desired else 1
    facts.setbacks[lane] = Setback.after(facts.setbacks.get(lane), failure, basis, now, speed)


def _notice(facts: Facts, note: Note, now: datetime) -> None:
    facts.tick += 1
    notice = Notice(
        id=digest([facts.key.uid, now.isoformat(), facts.tick]),
        time=now,
        reason=note.reason,
        message=note.message,
        warning=note.warning,
        pool_uid=note.pool_uid,
    )
    facts.notices = [*facts.notices, notice][-_MAX_UNPUBLISHED_NOTICES:]

"""What a cluster is and what it waits for, in words and as JSON for a person to read."""

from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Desired
from cluster_model.engine.results import Result, Status
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Plan, Step, since_key
from cluster_model.nested import merged
from cluster_model.resources import live
from cluster_model.status import common, derive, self_managed
from cluster_model.wire import Json
from cluster_model.wording import abridged

_MAX_POOLS = 5


def describe(desired: Desired) -> str:
    """Returns one sentence about the declared cluster."""
    spec = desired.primary
    if desired.key.kind:
        return self_managed.describe(desired)
    text = f"AKS cluster {spec.cluster_name}"
    if spec.cluster:
        text += f" in {spec.location}, resource group {spec.cluster.ref.group}"
    if spec.version:
        text += f", Kubernetes {spec.version}"
    pools = sorted(_pool(pool.resource) for pool in desired.pools.values() if pool.resource)
    if pools:
        text += f", with pool{'s' if len(pools) > 1 else ''} {abridged(pools, _MAX_POOLS)}"
    if count := len(spec.embedded):
        text += f", and {count} other resource{'s' if count > 1 else ''}"
    return text


def cause(plan: Plan) -> Result | None:
    """Returns the most severe open result, from a part that does not only wait for another."""
    open_ = (result for _, result in derive.results(plan) if not result.is_done)
    return max(open_, key=common.severity, default=None)


def stall_reason(plan: Plan) -> str:
    """Returns why the cluster is Stalled. Empty if it is not."""
    found = cause(plan)
    return found.reason if found and found.status is Status.STALLED else ""


def of_plan(state: ClusterState, plan: Plan) -> Json:
    """Returns what is running, and each part's result."""
    assert state.desired is not None
    names = {uid: f"Pool {pool.object_name}" for uid, pool in state.desired.pools.items()}
    return {
        "phase": derive.phase(state, plan),
        "running": [_step(each.step) | {"since": each.since} for each in state.running.values()],
        "upgradeRoute": list(plan.upgrade.route) if plan.upgrade else [],
        "parts": {
            names.get(subject, subject): _result(plan, subject, result)
            for subject, result in derive.results(plan)
        },
        "drift": [str(each) for each in plan.drift],
        "plansAgainAt": plan.wake_at,
    }


def of_state(state: ClusterState) -> Json:
    """Returns what the workflow knows. Its keys are for reading, and are not the stored ones."""
    assert state.desired is not None
    return {
        "cluster": describe(state.desired),
        "failures": [
            {"step": key, "error": str(each.failure), "tries": each.count, "retryAt": each.retry_at}
            for key, each in state.backoffs.items()
        ],
        "operations": [
            {"doing": each.doing, "resource": each.ref.id} for each in state.operations.values()
        ],
        "lastRead": state.read_at,
        "desired": state.desired.model_dump(mode="json", by_alias=False, exclude_defaults=True),
        "azure": state.bodies,
        "ledger": state.ledger
        and state.ledger.model_dump(mode="json", by_alias=False, exclude_defaults=True),
    }


def _pool(pool: Resource) -> str:
    body = merged(pool.initial, pool.defaults, pool.body)
    count = live.prop(body, "count")
    if live.prop(body, "enableAutoScaling"):
        count = f"{live.prop(body, 'minCount')} to {live.prop(body, 'maxCount')}"
    return f"{pool.ref.name} ({count} of {live.prop(body, 'vmSize') or 'the default size'})"


def _step(step: Step) -> Json:
    return {"step": step.summary} | (
        {"changes": [str(change) for change in step.changes]} if step.changes else {}
    )


def _result(plan: Plan, subject: str, result: Result) -> Json:
    shown = {"status": result.status.name.replace("_", " ").capitalize(), "reason": result.reason}
    if result.is_done:
        return shown
    return shown | {"message": result.message, "since": plan.since[since_key(subject, result)]}

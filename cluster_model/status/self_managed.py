"""Derives the status of an AzureCluster, an AzureMachine or an AzureMachinePool."""

from collections.abc import Iterator

from cluster_model.arm import bodies
from cluster_model.contract import conditions
from cluster_model.contract.desired import Desired, PrimaryPart
from cluster_model.contract.report import Condition, PrimaryReport
from cluster_model.engine.results import Result, done
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Plan
from cluster_model.nested import dig
from cluster_model.planning.selfmanaged import cloud_config
from cluster_model.resources import live
from cluster_model.status import common


def report(state: ClusterState, plan: Plan, phase: str) -> PrimaryReport:
    assert state.desired is not None
    spec, results = state.desired.primary, common.own_results(plan)
    found = [
        *common.ready(plan, *_summary(results)),
        *_parts(spec, plan),
        common.paused(state, spec.paused),
        *([] if plan.overall else [common.in_sync(plan)]),
    ]
    # An ID freezes fields, so it is set only once the declared place has proved to be right.
    main = spec.main.ref if spec.main else None
    is_in_place = main is not None and any(
        not entry.is_pending and (entry.ref.key == main.key or main.contains(entry.ref))
        for entry in plan.ledger.entries.values()
    )
    return PrimaryReport(
        digest=spec.digest,
        conditions=tuple(found),
        resource_id=main.id if main and is_in_place else "",
        owner=plan.ledger.owner if plan.ledger.cluster_uid else "",
        provisioned=plan.provisioned,
        activities=tuple(common.activities(plan, results)),
        released=plan.released,
        phase=phase,
        host=plan.host,
        drift=tuple(plan.drift[: common.MAX_DRIFT]),
        secrets=() if spec.deleting else cloud_config.written(state),
        change=plan.change,
        self_managed=plan.self_managed,
    )


def describe(desired: Desired) -> str:
    """Returns one sentence about the declared object."""
    key, spec = desired.key, desired.primary
    text = f"{key.kind} {key.name} of self-managed cluster {spec.cluster_name}"
    if spec.main is None:
        return text
    text += f" in {spec.location}, resource group {spec.main.ref.group}"
    body, scaling = bodies.for_creation(spec.main), spec.self_managed and spec.self_managed.scaling
    if size := live.prop(body, "hardwareProfile", "vmSize") or dig(body, "sku", "name"):
        return f"{text}, {f'{scaling.replicas} of' if scaling else 'size'} {size}"
    return f"{text}, with {len(spec.resources)} resources"


def _summary(results: list[tuple[str, Result]]) -> tuple[str, Result]:
    if unfinished := [item for item in results if not item[1].is_done]:
        return max(unfinished, key=lambda item: common.severity(item[1]))
    return conditions.READY, done()


def _parts(spec: PrimaryPart, plan: Plan) -> Iterator[Condition]:
    declared = [conditions.OF_SELF_MANAGED[each.ref.kind] for each in spec.resources]
    for name in dict.fromkeys([*declared, *plan.parts]):
        if name not in plan.parts:
            yield common.not_checked(name)
        elif name != conditions.READY:
            yield common.condition(plan, name, name, plan.parts[name])
    if spec.self_managed and spec.self_managed.infrastructure:
        network = [item for item in common.own_results(plan) if item[0] != conditions.CLOUD_CONFIG]
        yield common.condition(plan, conditions.NETWORK_INFRASTRUCTURE, *_summary(network))

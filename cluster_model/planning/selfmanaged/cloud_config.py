"""Writes the azure.json Secrets. They need no resource, and bootstrap data waits for them."""

from cluster_model.contract import conditions
from cluster_model.contract.desired import PrimaryPart
from cluster_model.contract.machine_calls import WRITE_CLOUD_CONFIG, WriteCloudConfig
from cluster_model.contract.self_managed import CloudConfig
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, done, in_progress, worst
from cluster_model.engine.state.cluster_state import CLOUD_CONFIG_PREFIX, ClusterState
from cluster_model.wire import digest

_MAX_AGE = 24 * 3600
"""How soon a Secret that someone has edited is written again."""


def write(ctx: PlanBuilder) -> None:
    if configs := _declared(ctx.spec):
        ctx.plan.parts[conditions.CLOUD_CONFIG] = worst([_write(ctx, each) for each in configs])


def written(state: ClusterState) -> tuple[str, ...]:
    """Returns the names of the declared Secrets that have been written."""
    assert state.desired is not None
    configs = _declared(state.desired.primary)
    return tuple(each.secret for each in configs if _step_key(each) in state.cached_results)


def forget_undeclared(state: ClusterState) -> None:
    """Drops the state of the Secrets that are no longer declared.

    Each rollout brings a new template with a Secret of its own, which Kubernetes deletes along with
    the template.
    """
    assert state.desired is not None
    declared = set(map(_step_key, _declared(state.desired.primary)))
    for table in (state.cached_results, state.backoffs):
        for key in [key for key in table if key.startswith(CLOUD_CONFIG_PREFIX)]:
            if key not in declared:
                del table[key]


def _write(ctx: PlanBuilder, config: CloudConfig) -> Result:
    call = WriteCloudConfig(access=ctx.access, cluster_name=ctx.spec.cluster_name, config=config)
    summary, step_key = f"Write Secret {config.secret}", _step_key(config)
    result = ctx.cached_result(
        WRITE_CLOUD_CONFIG,
        call,
        summary,
        in_progress("WritingCloudConfig", f"Writing Secret {config.secret}"),
        step_key=step_key,
        # The access has the credential's version, which changes with a rotation.
        input_hash=digest(call.model_dump(mode="json", exclude_defaults=True)),
    )
    if isinstance(result, Result):
        return result
    if not ctx.drift_check_seconds:
        return done()
    check = call.model_copy(update={"compare_only": True})
    stall = refresh.keep_current(
        ctx, WRITE_CLOUD_CONFIG, call, summary, step_key=step_key, within=_MAX_AGE, check=check
    )
    return stall or done()


def _declared(spec: PrimaryPart) -> tuple[CloudConfig, ...]:
    return spec.self_managed.cloud_configs if spec.self_managed else ()


def _step_key(config: CloudConfig) -> str:
    return CLOUD_CONFIG_PREFIX + config.secret

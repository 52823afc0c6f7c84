"""Waits until a control plane machine is in the backend pools of its load balancers.

Only that it was found is remembered. An absence is asked about again at once, and the activity
polls, so no timer and no drift check decides how soon a node is seen.
"""

from collections.abc import Iterator, Mapping

from cluster_model import names
from cluster_model.arm import bodies
from cluster_model.contract import conditions
from cluster_model.contract.declared import Resource
from cluster_model.contract.machine_calls import FIND_BACKEND, FindBackend
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, done, in_progress, waiting_for, worst
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.planning.shared import order
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import digest

_PREFIX = "backend:"


def await_pools(ctx: PlanBuilder, results: Mapping[str, Result]) -> None:
    """Reports whether a control plane machine is in its backend pools.

    `results` are those of the machine's resources, by `Ref.key`.
    """
    vm = ctx.spec.main
    if (
        vm is None
        or live.tags(vm.ref, bodies.for_creation(vm)).get(names.CAPZ_ROLE_TAG) != "control-plane"
    ):
        return
    found = [
        _await_pool(ctx, call) if results[nic.ref.key].is_done else _after(nic.ref, results)
        for nic in ctx.spec.of_kind(Kind.NETWORK_INTERFACE)
        for call in _calls(ctx, nic)
    ]
    if found:
        ctx.plan.parts[conditions.LOAD_BALANCER] = worst(found)


def expire(state: ClusterState) -> None:
    for step_key in [key for key in state.cached_results if key.startswith(_PREFIX)]:
        state.expire_result(step_key)


def _await_pool(ctx: PlanBuilder, call: FindBackend) -> Result:
    place = f"backend pool {call.pool} of {call.load_balancer}"
    summary = f"Look for the machine in {place}"
    doing = in_progress("WaitingForLoadBalancer", f"Waiting for the machine to appear in {place}")
    step_key = _PREFIX + digest([call.load_balancer.key, call.pool, call.ip_configuration], 8)
    backend = ctx.cached_result(
        FIND_BACKEND, call, summary, doing, step_key=step_key, input_hash=step_key
    )
    if isinstance(backend, Result):
        return backend
    if backend.found:
        return done()
    return ctx.refresh(FIND_BACKEND, call, summary, step_key=step_key) or doing


def _after(nic: Ref, results: Mapping[str, Result]) -> Result:
    return waiting_for(results[nic.key], order.REASON, f"The load balancer waits for {nic}")


def _calls(ctx: PlanBuilder, nic: Resource) -> Iterator[FindBackend]:
    for configuration in live.prop(bodies.for_creation(nic), "ipConfigurations") or ():
        for pool in live.prop(configuration, "loadBalancerBackendAddressPools") or ():
            _, _, subscription, _, group, *_, balancer, _, name = pool["id"].split("/")
            yield FindBackend(
                access=ctx.access,
                load_balancer=Ref(
                    kind=Kind.LOAD_BALANCER,
                    subscription=subscription,
                    group=group,
                    names=(balancer,),
                ),
                pool=name,
                ip_configuration=f"{nic.ref.id}/ipConfigurations/{configuration['name']}",
            )

"""Finds a scale set's instances, and matches them with its AzureMachinePoolMachines."""

from dataclasses import dataclass

from cluster_model.contract import machine_calls
from cluster_model.contract.declared import Resource
from cluster_model.contract.machine_calls import Instances, InstanceView
from cluster_model.contract.self_managed import PoolMachine, Scaling
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, in_progress, waiting
from cluster_model.planning.selfmanaged.scale_set.adoption import replacing_settings
from cluster_model.planning.selfmanaged.scale_set.rolling_update import Choice, Member, choose
from cluster_model.resources import scale_sets
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

LIST_KEY = "instances"
_SETTLED_STATES = ("succeeded", "failed")
_LAG_SECONDS = 10
"""Between lists, while the last one is known to be outdated or an instance is changing."""
_AUTOSCALER_SECONDS = 60
_UNREADY_SECONDS = 120
"""A node that is not Ready may have lost its instance, as a Spot instance can be evicted."""


@dataclass(frozen=True)
class Members:
    """A complete list of the instances, and what is to become of them."""

    listed: Instances
    each: tuple[Member, ...]
    choice: Choice
    is_shrinking: bool
    """An instance is being deleted, so the capacity is about to change."""


def scaling_of(ctx: PlanBuilder) -> Scaling:
    assert ctx.spec.self_managed and ctx.spec.self_managed.scaling
    return ctx.spec.self_managed.scaling


def machines_of(ctx: PlanBuilder) -> dict[str, PoolMachine]:
    """Returns those that may decide what becomes of an instance, by its ID."""
    return {each.instance_id: each for each in ctx.desired.machines if not each.unverified}


def has_gone(ctx: PlanBuilder, instance: Ref) -> bool:
    """Whether a read of the instance itself has shown that."""
    return instance.key in ctx.state.bodies and ctx.body(instance) is None


def matches(listed: Instances, scale_set: Json | None) -> bool:
    """Whether the list was made while the scale set was as this body shows it."""
    seen = scale_sets.capacity(scale_set), scale_sets.model_digest(scale_set)
    return (listed.capacity, listed.model) == seen


def find_members(ctx: PlanBuilder, resource: Resource) -> Members | Result:
    """Returns the instances, or a blocker until a list of them agrees with the scale set."""
    ref = resource.ref
    if ctx.body(ref) is None:
        return waiting("WaitingForScaleSet", f"Waiting for {ref} to be created")
    listed = _list(ctx, ref)
    if isinstance(listed, Result):
        return listed
    # A model that someone else has changed, or that a policy holds back, is not rolled out.
    in_model = scale_sets.node_settings(ctx.body(ref)).items()
    settings = {name for name, _ in in_model & replacing_settings(ctx, resource).items()}
    machines = machines_of(ctx)
    each = tuple(_member(view, machines.get(view.instance_id), settings) for view in listed.each)
    is_shrinking = any(
        _is_deleting(view) or (view.instance_id in machines and machines[view.instance_id].deleting)
        for view in listed.each
    )
    members = Members(listed, each, choose(each, scaling_of(ctx)), is_shrinking)
    return _keep_current(ctx, ref, members) or members


def _list(ctx: PlanBuilder, ref: Ref) -> Instances | Result:
    call, summary = _call(ctx, ref)
    doing = in_progress("ListingInstances", f"Listing the instances of {ref}")
    if ctx.has_operation(ref):
        # A write that carries only bootstrap data leaves the last list, and status, as they are.
        last = ctx.state.last_result(LIST_KEY, machine_calls.LIST_INSTANCES)
        is_valid = last and _is_valid(ctx, ref, last)
        return last if last and is_valid else waiting("WaitingForScaleSet", f"Waiting for {ref}")
    listed = ctx.cached_result(
        machine_calls.LIST_INSTANCES, call, summary, doing, step_key=LIST_KEY, input_hash=ref.key
    )
    if isinstance(listed, Result) or _is_valid(ctx, ref, listed):
        return listed
    return _list_again(ctx, ref, _LAG_SECONDS) or doing


def _is_valid(ctx: PlanBuilder, ref: Ref, listed: Instances) -> bool:
    gone = (has_gone(ctx, ref.child(Kind.INSTANCE, each.instance_id)) for each in listed.each)
    return matches(listed, ctx.body(ref)) and not any(gone)


def _keep_current(ctx: PlanBuilder, ref: Ref, members: Members) -> Result | None:
    """Schedules the next list of the instances, since Azure sends no event when one changes."""
    if ctx.has_operation(ref):
        return None
    if any(each.state.lower() not in _SETTLED_STATES for each in members.listed.each):
        return _list_again(ctx, ref, _LAG_SECONDS)
    if scaling_of(ctx).is_external:
        return _list_again(ctx, ref, _AUTOSCALER_SECONDS)
    if not all(member.is_ready for member in members.each):
        return _list_again(ctx, ref, _UNREADY_SECONDS)
    if not (every := ctx.drift_check_seconds):
        return None
    call, summary = _call(ctx, ref)
    return refresh.keep_current(
        ctx, machine_calls.LIST_INSTANCES, call, summary, step_key=LIST_KEY, within=every
    )


def _list_again(ctx: PlanBuilder, ref: Ref, seconds: float) -> Result | None:
    call, summary = _call(ctx, ref)
    after = ctx.azure_time(seconds)
    return ctx.refresh_after(
        machine_calls.LIST_INSTANCES, call, summary, step_key=LIST_KEY, after=after
    )


def _call(ctx: PlanBuilder, ref: Ref) -> tuple[machine_calls.ListInstances, str]:
    call = machine_calls.ListInstances(access=ctx.access, scale_set=ref)
    return call, f"List the instances of {ref}"


def _member(view: InstanceView, machine: PoolMachine | None, settings: set[str]) -> Member:
    is_leaving = machine is not None and (machine.is_draining or machine.deleting)
    return Member(
        view.instance_id,
        created_at=machine.created_at if machine else Member.created_at,
        is_current=settings.isdisjoint(view.outdated),
        is_ready=machine is not None and machine.is_ready,
        has_failed=view.state.lower() == "failed",
        is_marked=machine is not None and machine.is_marked,
        is_leaving=is_leaving or _is_deleting(view),
    )


def _is_deleting(view: InstanceView) -> bool:
    return view.state.lower() == "deleting"

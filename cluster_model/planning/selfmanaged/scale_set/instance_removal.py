"""Removes instances from a scale set, in two steps.

First the instance's Machine is deleted. Core Cluster API drains its Node, and deletes its
AzureMachinePoolMachine. Then the instance is deleted, and that object is released.
"""

from collections.abc import Iterator, Sequence

from cluster_model.contract import machine_calls
from cluster_model.contract.self_managed import PoolMachine
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, in_progress, waiting
from cluster_model.planning.selfmanaged.scale_set.members import (
    Members,
    has_gone,
    machines_of,
)
from cluster_model.planning.selfmanaged.scale_set.rolling_update import Member
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import digest
from cluster_model.wording import abridged

SURPLUS_KEY, REPLACED_KEY = "machines:surplus", "machines:replaced"


def delete_machines(ctx: PlanBuilder, ref: Ref, members: Members) -> Result | None:
    """Deletes the chosen Machines. Returns None if none is chosen."""
    choice, machines = members.choice, machines_of(ctx)
    if not (choice.surplus or choice.replaced):
        return None
    # Until then, a node that is Ready may look as if it were not.
    unmatched = [
        member.instance_id
        for member in members.each
        if not member.is_leaving
        and not (member.instance_id in machines and machines[member.instance_id].machine)
    ]
    if unmatched:
        message = f"Waiting for Cluster API to create the Machine of instance {abridged(unmatched)}"
        return in_progress("WaitingForMachines", message)
    if _is_writing(ctx, ref):
        return waiting("WaitingForScaleSet", f"Waiting for {ref}")
    # The second choice counts on the first, so it waits until the objects show that one.
    for key in (SURPLUS_KEY, REPLACED_KEY):
        if running := ctx.state.running.get(key):
            return ctx.schedule(running.step, _deleting(running.step.summary))
    is_replacement = not choice.surplus
    return _delete(ctx, choice.surplus or choice.replaced, is_replacement=is_replacement)


def delete_instances(ctx: PlanBuilder, ref: Ref, members: Members | None) -> Iterator[Result]:
    """Deletes the instances of deleted objects, and reads those that the list lacks."""
    listed = {member.instance_id for member in members.each} if members else None
    for machine in machines_of(ctx).values():
        instance = ref.child(Kind.INSTANCE, machine.instance_id)
        is_missing = listed is not None and machine.instance_id not in listed
        if not (machine.deleting or is_missing) or is_released(ctx, ref, machine):
            continue
        if blocker := ctx.await_operation(instance) or _read(ctx, instance):
            yield blocker
        elif not machine.deleting:
            yield in_progress("ListingInstances", f"Azure's list for {ref} lacks {instance}")
        elif _is_writing(ctx, ref):
            yield waiting("WaitingForScaleSet", f"Waiting for {ref}")
        else:
            yield ctx.delete(instance)


def is_released(ctx: PlanBuilder, ref: Ref, machine: PoolMachine) -> bool:
    if machine.unverified:
        return True
    if ctx.body(ref) is None:
        return ctx.is_fresh(ref) and not ctx.has_operation(ref)
    instance = ref.child(Kind.INSTANCE, machine.instance_id)
    return has_gone(ctx, instance) and not ctx.has_operation(instance)


def _delete(ctx: PlanBuilder, chosen: Sequence[Member], *, is_replacement: bool) -> Result:
    by_id = machines_of(ctx)
    machines = tuple(filter(None, (by_id[member.instance_id].machine for member in chosen)))
    call = machine_calls.DeleteMachines(
        access=ctx.access, machines=machines, is_replacement=is_replacement
    )
    summary = f"{'Replace' if is_replacement else 'Remove'} Machine "
    summary += abridged([machine.name for machine in machines])
    result = ctx.cached_result(
        machine_calls.DELETE_MACHINES,
        call,
        summary,
        _deleting(summary),
        step_key=REPLACED_KEY if is_replacement else SURPLUS_KEY,
        input_hash=digest([machine.uid for machine in machines]),
    )
    return result if isinstance(result, Result) else _deleting(summary)


def _deleting(summary: str) -> Result:
    return in_progress("DeletingMachines", summary)


def _read(ctx: PlanBuilder, instance: Ref) -> Result | None:
    return refresh.read(ctx, [instance], f"read:{instance.key}")


def _is_writing(ctx: PlanBuilder, ref: Ref) -> bool:
    """Whether a write of ours is under way. The set is also busy while it deletes an instance."""
    return ref.key in ctx.state.operations or ref.key in ctx.state.running

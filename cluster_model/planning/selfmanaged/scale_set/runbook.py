"""The runbook of an AzureMachinePool. docs/internals/scale-sets.md explains it."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from cluster_model.arm.diff import lookup
from cluster_model.contract.declared import Resource
from cluster_model.contract.failure import Failure
from cluster_model.contract.machine_calls import Instances
from cluster_model.contract.self_managed import Instance, SelfManagedReport
from cluster_model.engine.loop import Engine
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import (
    Blocker,
    Result,
    Status,
    done,
    in_progress,
    stalled,
    waiting,
    worst,
)
from cluster_model.engine.state.cluster_state import ClusterState, Operation, Running
from cluster_model.engine.steps import Action
from cluster_model.names import DELETE_NOW_ANNOTATION
from cluster_model.planning.selfmanaged import compute, region
from cluster_model.planning.selfmanaged.hooks import SelfManagedHooks
from cluster_model.planning.selfmanaged.resources import removal
from cluster_model.planning.selfmanaged.resources.graph import Graph
from cluster_model.planning.selfmanaged.runbook import Runbook
from cluster_model.planning.selfmanaged.scale_set import adoption, instance_removal, writes
from cluster_model.planning.selfmanaged.scale_set.gated_work import ScaleSetWork, classify
from cluster_model.planning.selfmanaged.scale_set.members import (
    LIST_KEY,
    Members,
    find_members,
    machines_of,
    matches,
    scaling_of,
)
from cluster_model.planning.shared import deletion
from cluster_model.resources import live, scale_sets
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Wire
from cluster_model.wording import abridged

RUNNING, REPLICAS, MODEL = "ScaleSetRunning", "ScaleSetDesiredReplicas", "ScaleSetModelUpdated"


def converge(ctx: PlanBuilder) -> None:
    resource, parts = _scale_set(ctx), ctx.plan.parts
    ref = resource.ref
    adoption.record(ctx, resource)
    found = find_members(ctx, resource)
    members = found if isinstance(found, Members) else None

    Graph(ctx).converge_all({Kind.SCALE_SET: partial(writes.plan, members)})
    is_routine = writes.only_renews_bootstrap_data(ctx, ref)
    if is_routine and parts[RUNNING].status is Status.IN_PROGRESS:
        parts[RUNNING] = done()

    results = list(instance_removal.delete_instances(ctx, ref, members))
    if isinstance(found, Members):
        results += filter(None, [instance_removal.delete_machines(ctx, ref, found)])
        results += _replicas(ctx, ref, found)
        parts[MODEL] = _model(ctx, ref, found)
    else:
        results.append(found)
        parts[MODEL] = found
    parts[REPLICAS] = worst(results)
    guarded = (step.key for step in ctx.plan.steps if step.needs_permit)
    ctx.plan.subjects = dict.fromkeys(guarded, REPLICAS) | ctx.plan.subjects
    _report(ctx, ref, members)


def remove(ctx: PlanBuilder) -> Result:
    """Deletes the scale set with its instances. As under CAPZ, their nodes are not drained."""
    result = _await_replacements(ctx) or removal.remove_all(ctx)
    if result.is_done:
        released = tuple(machine.uid for machine in ctx.desired.machines)
        ctx.plan.self_managed = SelfManagedReport(instances=(), released_machines=released)
    return result


def _await_replacements(ctx: PlanBuilder) -> Blocker:
    """Blocks the deletion of the whole scale set while its pods may have nowhere else to go."""
    scaling, ref = scaling_of(ctx), ctx.spec.main.ref if ctx.spec.main else None
    if ref is None or ctx.body(ref) is None or live.is_being_deleted(ctx.body(ref)):
        return None
    if not scaling.new_pools or ctx.is_being_deleted(ref):
        return deletion.await_grace_period(ctx, ref, scaling.deleted_at)
    return waiting(
        "WaitingForNewPools",
        f"The {ref} is deleted once the new AzureMachinePool {abridged(scaling.new_pools)} is "
        "Ready. To delete it now, annotate its AzureMachinePool with "
        f"{DELETE_NOW_ANNOTATION}=true",
    )


def _start(ctx: PlanBuilder) -> None:
    resource = _scale_set(ctx)
    if ctx.body(resource.ref) is None:
        region.fetch(ctx, [lookup(resource.body, scale_sets.SIZE)])


def _scale_set(ctx: PlanBuilder) -> Resource:
    (resource,) = ctx.spec.of_kind(Kind.SCALE_SET)
    return resource


def _replicas(ctx: PlanBuilder, ref: Ref, members: Members) -> Iterator[Result]:
    """Yields what the count of Ready nodes still waits for."""
    choice, machines = members.choice, machines_of(ctx)
    removed = (*choice.surplus, *choice.replaced)
    staying = [each for each in members.each if not each.is_leaving and each not in removed]
    if failed := [each.instance_id for each in staying if each.has_failed and not each.is_ready]:
        yield stalled(
            "InstanceFailed",
            f"Instance {abridged(failed)} of {ref} has failed. See its status and boot diagnostics "
            "in Azure. To have it replaced, delete its Machine, or correct the image or size.",
        )
    leaving = (machines.get(each.instance_id) for each in members.each if each.is_leaving)
    if draining := [each.machine.name for each in leaving if each and each.machine]:
        message = f"Waiting for Machine {abridged(draining)} to be drained and deleted"
        yield in_progress("ScaleSetScalingDown", message)
    elif any(each.is_leaving for each in members.each):
        yield in_progress("ScaleSetScalingDown", f"Azure is deleting an instance of {ref}")
    if choice.missing:
        counts = f"{len(members.each)} of {scaling_of(ctx).replicas}"
        yield waiting("ScaleSetScalingUp", f"The {ref} has {counts} instances")
    if unready := [each.instance_id for each in staying if not each.is_ready]:
        yield in_progress(
            "WaitingForNodes",
            f"The Node of instance {abridged(unready)} of {ref} is not Ready. A cluster needs a "
            "network plugin and Azure's cloud provider for that",
        )


def _model(ctx: PlanBuilder, ref: Ref, members: Members) -> Result:
    outdated = sum(not each.is_current for each in members.each)
    if not outdated:
        return done()
    message = f"{outdated} of the {len(members.each)} instances of {ref} have an earlier model"
    if scaling_of(ctx).is_external:
        return done("ExternallyManaged", f"{message}. To replace one, delete its Machine")
    return waiting("ScaleSetModelOutOfDate", message)


def _report(ctx: PlanBuilder, ref: Ref, members: Members | None) -> None:
    body, machines = ctx.body(ref), ctx.desired.machines
    released = [each for each in machines if instance_removal.is_released(ctx, ref, each)]
    kept = {each.instance_id for each in machines if each not in released}
    instances: tuple[Instance, ...] | None = None
    # An object whose instance the list lacks stays until a read has shown that to be gone.
    if members and kept <= {each.instance_id for each in members.each}:
        instances = tuple(
            Instance(
                instance_id=view.instance_id,
                provider_id=compute.provider_id(ref.child(Kind.INSTANCE, view.instance_id)),
                state=view.state,
                is_current=member.is_current,
            )
            for view, member in zip(members.listed.each, members.each, strict=True)
            if view.instance_id in kept or not member.is_leaving
        )
    elif body is None and released and not kept:
        instances = ()
    if instances is None:
        # Status still lists their instances, for which the bridge would create objects again.
        released = [each for each in released if each.unverified]
    is_followed = members is not None and scaling_of(ctx).is_external
    ctx.plan.provisioned = instances is not None and members is not None and _is_usable(members)
    ctx.plan.self_managed = SelfManagedReport(
        provider_id=compute.provider_id(ref) if body else "",
        provisioning_state=live.state(body) if body else "",
        instances=instances,
        released_machines=tuple(each.uid for each in released),
        follow_count=scale_sets.capacity(body) if is_followed else None,
    )


def _is_usable(members: Members) -> bool:
    """Whether it is meant to be empty, or has an instance that has not failed."""
    return not members.each or not all(each.has_failed for each in members.each)


class ScaleSetHooks(SelfManagedHooks):
    def on_result(self, state: ClusterState, running: Running, result: Wire, now: datetime) -> None:
        assert state.desired is not None
        if not (isinstance(result, Instances) and (main := state.desired.primary.main)):
            return
        # The list and the readings have to agree, and either can be the older one.
        outdated = [each.key for each in state.children(main.ref, Kind.INSTANCE)]
        if not matches(result, state.body(main.ref)):
            outdated.append(main.ref.key)
        state.stale.update(dict.fromkeys(outdated, True))

    def on_operation_ended(
        self, state: ClusterState, operation: Operation, failure: Failure | None
    ) -> None:
        ref = operation.ref
        if ref.kind not in (Kind.SCALE_SET, Kind.INSTANCE):
            return
        if failure or operation.action is not Action.UPDATE:
            state.expire_result(LIST_KEY)
            state.expire_result(region.STEP_KEY)  # The use of quota has changed.
        if operation.action is Action.CREATE:
            # The new instances have the IDs of any that an earlier scale set had.
            prefix = ref.child(Kind.INSTANCE, "").key
            for key in [key for key in state.bodies if key.startswith(prefix)]:
                del state.bodies[key]


ENGINE = Engine(Runbook(converge, remove, _start), classify, ScaleSetHooks(), ScaleSetWork())

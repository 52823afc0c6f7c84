"""Classifies an AzureMachinePool's steps, and describes them as work that a policy admits."""

from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.machine_calls import DeleteMachines
from cluster_model.contract.step_class import StepClass
from cluster_model.engine.admission import Work
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Step
from cluster_model.planning.selfmanaged.resources import gated_work
from cluster_model.planning.selfmanaged.scale_set.members import scaling_of
from cluster_model.resources import scale_sets
from cluster_model.resources.refs import Kind, Ref


def classify(step: Step, state: ClusterState) -> StepClass | None:
    match step.call:
        case DeleteMachines(is_replacement=is_replacement):
            return StepClass.ROLL_NODES if is_replacement else StepClass.SCALE_DOWN
        case calls.Submit(ref=Ref(kind=Kind.INSTANCE)):
            return StepClass.SCALE_DOWN
        case calls.Submit(verb=Verb.PATCH) if any(each.rolls_nodes for each in step.changes):
            return StepClass.ROLL_NODES
        case calls.Submit(verb=Verb.PATCH) if any(map(_is_growth, step.changes)):
            return StepClass.CREATE
    return gated_work.classify(step, state)


class ScaleSetWork(gated_work.SelfManagedWork):
    def of_change(self, ctx: PlanBuilder, ref: Ref, change: Change) -> Work | None:
        if change.rolls_nodes:
            return _roll(ctx, ref)
        if _is_growth(change):
            return _scaling(ctx, ref, StepClass.CREATE)
        if change.path == scale_sets.CUSTOM_DATA:
            return None  # A token lasts fifteen minutes, which no policy could wait for.
        return super().of_change(ctx, ref, change)

    def of_step(self, ctx: PlanBuilder, step: Step) -> list[Work]:
        if ctx.spec.main is None:  # The spec is invalid, so only a teardown plans any step.
            return super().of_step(ctx, step)
        ref = ctx.spec.main.ref
        match step.call:
            case DeleteMachines(is_replacement=True):
                return [_roll(ctx, ref, may_finish=True)]
            case DeleteMachines():
                return [_scaling(ctx, ref, StepClass.SCALE_DOWN)]
            case calls.Submit(ref=Ref(kind=Kind.INSTANCE)):
                return []  # Its node has been drained and deleted already.
            case calls.Submit(verb=Verb.PATCH) if step.changes:
                return list(filter(None, (self.of_change(ctx, ref, c) for c in step.changes)))
        return super().of_step(ctx, step)


def _is_growth(change: Change) -> bool:
    return change.path == scale_sets.CAPACITY


def _roll(ctx: PlanBuilder, ref: Ref, *, may_finish: bool = False) -> Work:
    """Returns the rolling update: the new model, each surge and each replacement.

    When its window closes, it still removes what the last surge has replaced.
    """
    model = scale_sets.model_digest(ctx.declared[ref.key].body)
    has_begun = may_finish and scale_sets.capacity(ctx.body(ref)) > scaling_of(ctx).replicas
    summary = f"Replace the outdated or marked nodes of {ref}"
    return Work(StepClass.ROLL_NODES, ref, model, summary, has_begun=has_begun)


def _scaling(ctx: PlanBuilder, ref: Ref, step_class: StepClass) -> Work:
    replicas = scaling_of(ctx).replicas
    return Work(step_class, ref, replicas, f"Scale {ref} to {replicas} instances")

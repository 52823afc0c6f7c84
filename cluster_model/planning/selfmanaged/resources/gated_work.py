"""Classifies each step, and describes it as the work that a change policy admits."""

from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.step_class import StepClass
from cluster_model.engine.admission import Work
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.state.cluster_state import ClusterState
from cluster_model.engine.steps import Step
from cluster_model.planning.selfmanaged.resources import inventory
from cluster_model.planning.shared.gated_work import deletion, recovery
from cluster_model.resources import live
from cluster_model.resources.refs import Ref


def classify(step: Step, state: ClusterState) -> StepClass | None:
    """Returns None for a step that does not change Azure."""
    match step.call:
        case calls.Submit(verb=Verb.DELETE):
            return StepClass.DELETE
        case calls.Submit(ref=ref):
            return StepClass.CREATE if _is_unfinished(state, ref) else StepClass.UPDATE
    return None


class SelfManagedWork:
    def of_change(self, ctx: PlanBuilder, ref: Ref, change: Change) -> Work | None:
        content = [change.path, None, change.want]
        return Work(StepClass.UPDATE, ref, content, f"Change {ref}: {change}")

    def of_step(self, ctx: PlanBuilder, step: Step) -> list[Work]:
        match step.call:
            case calls.Submit(verb=Verb.DELETE, ref=ref):
                return [teardown(ctx) if ctx.spec.deleting else deletion(ref)]
            case calls.Submit(ref=ref) if _is_unfinished(ctx.state, ref):
                return [creation(ctx, ref)]
            case calls.Submit(ref=ref):
                changes = filter(None, (self.of_change(ctx, ref, each) for each in step.changes))
                return list(changes) or [recovery(ref, StepClass.UPDATE)]
        return []


def creation(ctx: PlanBuilder, ref: Ref) -> Work:
    declared = ctx.declared[ref.key]
    content = [declared.initial, declared.defaults, declared.body]
    return Work(StepClass.CREATE, ref, content, f"Create {ref}")


def teardown(ctx: PlanBuilder) -> Work:
    """Returns the deletion of the object, with everything that it owns."""
    key, refs = ctx.desired.key, inventory.known(ctx)
    made = (entry.ref for entry in ctx.plan.ledger.entries.values() if not entry.is_pending)
    has_begun = any(map(ctx.is_being_deleted, refs)) or any(not ctx.body(ref) for ref in made)
    ref = ctx.spec.main.ref if ctx.spec.main else refs[0]
    summary = f"Delete the resources of {key.kind} {key.name}"
    return Work(StepClass.DELETE, ref, key.uid, summary, deletes=key.uid, has_begun=has_begun)


def _is_unfinished(state: ClusterState, ref: Ref) -> bool:
    """Whether a write to it creates it, or tries a failed creation again."""
    body, entry = state.body(ref), state.ledger and state.ledger.entries.get(ref.key)
    return body is None or bool(live.has_failed(body) and entry and entry.made and entry.is_pending)

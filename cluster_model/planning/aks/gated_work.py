"""Describes each step of the runbook as the work that a change policy admits.

The planners ask about work before they prepare for it, so that an approver sees a whole change at
once. The guard asks again for each write, through `of_step`.
"""

from cluster_model.arm import diff
from cluster_model.arm.diff import Change
from cluster_model.contract import calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.desired import Pool
from cluster_model.contract.step_class import StepClass
from cluster_model.engine.admission import Work
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.steps import Step
from cluster_model.planning.aks import step_classes
from cluster_model.planning.aks.step_keys import drain_key
from cluster_model.planning.shared.gated_work import deletion, recovery
from cluster_model.resources import field_rules, live
from cluster_model.resources.paths import to_id
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.transition_table import is_restricted


class AksWork:
    def of_change(self, ctx: PlanBuilder, ref: Ref, change: Change) -> Work | None:
        ref, body = _declared_ref(ctx, ref), ctx.body(ref)
        if change.immutable or (ref.kind is Kind.CLUSTER and change.path == field_rules.POWER):
            return None  # No write to this resource carries it.
        if change.path == field_rules.CLUSTER_VERSION:
            return upgrade(ctx, ref)
        if change.path == field_rules.POOL_VERSION:
            return pool_upgrade(ctx, ref)
        step_class = step_classes.of_change(change, body)
        verb = "Roll the nodes of" if step_class is StepClass.ROLL_NODES else "Change"
        start = change.have if step_class is StepClass.SCALE_DOWN else None
        return Work(step_class, ref, [change.path, start, change.want], f"{verb} {ref}: {change}")

    def of_step(self, ctx: PlanBuilder, step: Step) -> list[Work]:
        match step.call:
            case calls.Drain(uncordon_only=False, pool=ref):
                return _emptying(ctx, ref)
            case calls.Submit(verb=Verb.DELETE, ref=ref):
                return _deletion(ctx, ref)
            case calls.Submit(verb=Verb.START | Verb.STOP as verb, ref=ref):
                step_class = StepClass.STOP if verb is Verb.STOP else StepClass.CREATE
                return [Work(step_class, ref, verb, step.summary)]
            case calls.Submit(verb=Verb.UPGRADE_NODE_IMAGE, ref=ref):
                return [node_image_upgrade(ref, step.input_hash)]
            case calls.Submit(verb=Verb.ROTATE_CERTIFICATES, ref=ref):
                return [certificate_rotation(ref, step.input_hash)]
            case calls.Submit(verb=Verb.PUT, ref=ref) if ctx.body(ref) is None:
                return _creating(ctx, step, ref)
            case calls.Submit(verb=Verb.PUT | Verb.TAG) as call:
                return self._updating(ctx, step, call)
        # An abort, an uncordon and the role on our own subnet only stop or repair other steps.
        return []

    def _updating(self, ctx: PlanBuilder, step: Step, call: calls.Submit) -> list[Work]:
        ref = call.ref
        work = [each for change in step.changes if (each := self.of_change(ctx, ref, change))]
        if live.prop(call.body, "agentPoolProfiles"):
            work.append(joint_upgrade(ctx, ref))
        classes = {step_classes.classify(step, ctx.state)}
        if call.verb is Verb.PUT:
            classes |= _may_resume(ctx, ref)
        missing = classes - {None, *(each.step_class for each in work)}
        return work + [recovery(_declared_ref(ctx, ref), c) for c in StepClass if c in missing]


def _may_resume(ctx: PlanBuilder, ref: Ref) -> set[StepClass]:
    """Returns what a PUT may resume, whatever the ledger says, since editors can change that."""
    if ref.kind not in (Kind.CLUSTER, Kind.POOL) or not live.has_failed(ctx.body(ref)):
        return set()
    started = ctx.state.started.get(ref.key)
    if started in (StepClass.CREATE, StepClass.UPDATE, StepClass.SCALE_DOWN):
        return set()
    if ref.kind is Kind.POOL:
        return {StepClass.ROLL_NODES}
    pools_failed = any(map(live.has_failed, ctx.state.children(ref, Kind.POOL).values()))
    rolls = pools_failed or started == StepClass.ROLL_NODES
    return {StepClass.ROLL_NODES if rolls else StepClass.UPGRADE}


def upgrade(ctx: PlanBuilder, cluster: Ref, detail: str = "") -> Work:
    version = ctx.spec.version
    return Work(StepClass.UPGRADE, cluster, version, f"Upgrade {cluster} to {version}{detail}")


def joint_upgrade(ctx: PlanBuilder, cluster: Ref) -> Work:
    summary = f"Upgrade every pool along with {cluster}, as Azure requires"
    return Work(StepClass.ROLL_NODES, cluster, ctx.spec.version, summary)


def pool_upgrade(ctx: PlanBuilder, ref: Ref, detail: str = "") -> Work:
    version = _pool(ctx, ref).version or ctx.spec.version
    return Work(StepClass.ROLL_NODES, ref, version, f"Upgrade {ref} to {version}{detail}")


def node_image_upgrade(pool: Ref, operation_id: str, name: str = "") -> Work:
    """Returns a pool's image upgrade. It names no image, since Azure takes the newest."""
    summary = f"Upgrade {pool} to the newest node image{_for_operation(name)}"
    return Work(StepClass.ROLL_NODES, pool, operation_id, summary)


def certificate_rotation(cluster: Ref, operation_id: str, name: str = "") -> Work:
    summary = f"Rotate the certificates of {cluster} and replace every node{_for_operation(name)}"
    return Work(StepClass.ROLL_NODES, cluster, operation_id, summary)


def creation(ctx: PlanBuilder, ref: Ref) -> Work:
    part = _pool(ctx, ref) if ref.kind is Kind.POOL else ctx.spec
    declared = [part.resource] if isinstance(part, Pool) else [ctx.declared.get(ref.key)]
    bodies = [each.body for each in declared if each and each.ref.key == ref.key]
    version = part.version if ref.kind in (Kind.CLUSTER, Kind.POOL) else None
    size, count = (live.prop(bodies[0], name) if bodies else None for name in ("vmSize", "count"))
    detail = (f" of {size}" if size else "") + ("" if count is None else f", count {count}")
    return Work(StepClass.CREATE, ref, [bodies, version], f"Create {ref}{detail}")


def rotation(ctx: PlanBuilder, ref: Ref, detail: str = "", *, has_begun: bool) -> list[Work]:
    """Returns the replacement of a pool's nodes, and the creation of the new pool."""
    pool = _pool(ctx, ref)
    assert pool.resource is not None
    layers = pool.resource.defaults, pool.resource.body
    fields = (field for layer in layers for field in diff.leaves(diff.expand(layer)))
    settings = {to_id(path): value for path, value in fields if is_restricted(Kind.POOL, path)}
    content = [settings, pool.rotate, pool.drain_optional]
    undrained = ", undrained if the API server is out of reach" * pool.drain_optional
    summary = f"Replace the nodes of {ref} through a temporary pool{undrained}{detail}"
    roll = Work(StepClass.ROLL_NODES, ref, content, summary, has_begun=has_begun)
    again = f"Create {ref} again, with its new settings"
    return [roll, Work(StepClass.CREATE, ref, content, again, has_begun=True)]


def pool_deletion(ctx: PlanBuilder, ref: Ref, *, has_begun: bool) -> Work:
    uid, pool = ctx.pool_objects[ref.key]
    summary = f"Delete {ref}" + (", without a drain" if pool.delete_now else "")
    content = [uid, pool.delete_now]
    return Work(StepClass.DELETE, ref, content, summary, deletes=uid, has_begun=has_begun)


def teardown(ctx: PlanBuilder) -> Work:
    """Returns the deletion of the cluster, with everything that it owns."""
    owned = [entry.ref for entry in ctx.plan.ledger.entries.values()]
    declared = [resource.ref for resource in ctx.spec.of_kind(Kind.CLUSTER)]
    cluster = (*ctx.recorded(Kind.CLUSTER), *declared, *owned)[0]
    body, uid = ctx.body(cluster), ctx.desired.key.uid
    summary = f"Delete {cluster} with its pools, and the resources that were created for it"
    has_begun = body is None or live.is_being_deleted(body) or ctx.is_being_deleted(cluster)
    return Work(StepClass.DELETE, cluster, uid, summary, deletes=uid, has_begun=has_begun)


def is_draining(ctx: PlanBuilder, pool: Ref) -> bool:
    """Whether pods have begun to leave the pool or its temporary pool.

    The ledger's record of a cordon does not count, since editors can change it.
    """
    state, key = ctx.state, drain_key(pool)
    return any(key in table for table in (state.running, state.backoffs, state.cached_results))


def _for_operation(name: str) -> str:
    return f", for ClusterOperation {name}" if name else ""


def _deletion(ctx: PlanBuilder, ref: Ref) -> list[Work]:
    if ctx.spec.deleting:
        return [teardown(ctx)]
    if ref.key in ctx.pool_objects:
        return _emptying(ctx, ref)
    return [deletion(ref)]


def _emptying(ctx: PlanBuilder, target: Ref) -> list[Work]:
    ref = _declared_ref(ctx, target)
    has_begun = is_draining(ctx, ref)
    if _pool(ctx, ref).deleting:
        return [pool_deletion(ctx, ref, has_begun=has_begun)]
    return rotation(ctx, ref, has_begun=has_begun)


def _creating(ctx: PlanBuilder, step: Step, ref: Ref) -> list[Work]:
    declared = _declared_ref(ctx, ref)
    if declared != ref:
        return rotation(ctx, declared, has_begun=False)
    if ref.kind is Kind.POOL and any(map(ctx.body, _pool(ctx, ref).refs)):
        return rotation(ctx, ref, has_begun=False)[1:]
    entries = ctx.plan.ledger.entries
    carried = [entries[key].ref for key in step.claims if key != ref.key and key in entries]
    return [creation(ctx, each) for each in (ref, *carried)]


def _declared_ref(ctx: PlanBuilder, ref: Ref) -> Ref:
    """Returns the pool that a temporary pool stands in for, or else the resource itself."""
    return _pool(ctx, ref).refs[0] if ref.key in ctx.pool_objects else ref


def _pool(ctx: PlanBuilder, ref: Ref) -> Pool:
    return ctx.pool_objects[ref.key][1]

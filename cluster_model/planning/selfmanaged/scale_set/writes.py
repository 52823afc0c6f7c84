"""Creates a scale set, and changes its model, its bootstrap data and its capacity."""

from dataclasses import replace

from cluster_model.arm.diff import Change, lookup, put
from cluster_model.contract import machine_calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.declared import Resource, SecretInput
from cluster_model.contract.region import Region, VmSize
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, done, in_progress, worst
from cluster_model.engine.steps import Action
from cluster_model.planning.selfmanaged import compute, region
from cluster_model.planning.selfmanaged.resources.graph import Graph
from cluster_model.planning.selfmanaged.scale_set import bodies
from cluster_model.planning.selfmanaged.scale_set.adoption import replacing_settings
from cluster_model.planning.selfmanaged.scale_set.members import (
    Members,
    scaling_of,
)
from cluster_model.planning.shared import capacity
from cluster_model.resources import live, scale_sets
from cluster_model.resources.paths import from_id
from cluster_model.resources.refs import Ref
from cluster_model.resources.scale_sets import CAPACITY, CUSTOM_DATA, IMAGE_REFERENCE, PROFILE, SIZE
from cluster_model.resources.transitions import Effect, Transition
from cluster_model.wire import Json, digest

_HASH_KEY = "bootstrap-hash"
_NEW_DATA = "with new bootstrap data"
_LOWER_SURGE = "a lower `maxSurge`, which may be 0 if `maxUnavailable` is not"
_ROLLS = Transition("virtualMachineProfile", Effect.ROLLS_NODES, "")


def plan(members: Members | None, graph: Graph, resource: Resource) -> Result:
    body = graph.ctx.body(resource.ref)
    return _create(graph, resource) if body is None else _update(graph, resource, body, members)


def only_renews_bootstrap_data(ctx: PlanBuilder, ref: Ref) -> bool:
    """Whether the write under way is that routine one, which status does not show."""
    steps = (*ctx.plan.steps, *ctx.state.running_steps())
    doing = [step.doing for step in steps if step.key == ref.key]
    doing += [each.doing for each in ctx.state.operations.values() if each.ref.key == ref.key]
    return ref.key not in ctx.state.backoffs and any(each.endswith(_NEW_DATA) for each in doing)


def _create(graph: Graph, resource: Resource) -> Result:
    """Prepares all that it can while the bootstrap data is missing, so that the write is next."""
    ctx, replicas = graph.ctx, scaling_of(graph.ctx).replicas
    compared = bodies.comparable(resource)
    offered = region.admit(ctx, _demand(ctx, resource, replicas))
    if blocker := graph.claim(compared):
        return blocker
    if isinstance(offered, Result):
        return offered
    wait = compute.await_infrastructure(ctx) or compute.await_bootstrap_data(ctx)
    if blocker := wait or _await_old_machines(ctx) or graph.before_write(resource):
        return blocker
    size = capacity.size_of(offered, lookup(resource.body, SIZE))
    return convergence.create(ctx, compared, bodies.for_creation(resource, replicas, size))


def _await_old_machines(ctx: PlanBuilder) -> Blocker:
    """Blocks while Machines of an earlier scale set exist, since a new one reuses instance IDs."""
    if not ctx.desired.machines:
        return None
    message = "Waiting for the Machines of the scale set that was deleted to be deleted too"
    return in_progress("WaitingForMachines", message)


def _update(graph: Graph, resource: Resource, body: Json, members: Members | None) -> Result:
    """Writes what may be written. An edit that is refused holds back no bootstrap data."""
    ctx, ref = graph.ctx, resource.ref
    edits, refusal = _edits(ctx, resource, body)
    growth, new_size = _growth(ctx, ref, members), None
    if demand := _demand_of_update(ctx, resource, edits, growth):
        offered = region.admit(ctx, demand)
        if isinstance(offered, Region):
            new_size = capacity.size_of(offered, demand.size)
        elif offered.status is Status.IN_PROGRESS:
            return offered
        else:
            refusal, growth, edits = offered, None, _of_tags(edits)
    if growth and (blocker := compute.await_bootstrap_data(ctx)):
        refusal, growth = refusal or blocker, None

    data, hashing = _bootstrap_data(ctx, resource, body)
    if hashing and not growth:
        is_settled = not edits and live.has_succeeded(body) and hashing.status is Status.IN_PROGRESS
        return refusal or (done() if is_settled else hashing)
    changes = [*edits, *filter(None, [growth]), *data]
    # The same capacity is written again and again in a rolling update, and is no conflict.
    result = None if growth else convergence.finish_without_write(ctx, ref, changes)
    result = result or graph.before_write(resource) or _patch(ctx, resource, changes, new_size)
    return worst(filter(None, (refusal, result)))


def _edits(ctx: PlanBuilder, resource: Resource, body: Json) -> tuple[list[Change], Blocker]:
    """Returns the declared changes that may be written, and the stall for any that cannot be."""
    ref = resource.ref
    found = convergence.record_changes(ctx, bodies.comparable(resource), body)
    found = [_classified(ctx, resource, body, change) for change in found]
    refusal = convergence.refuse_in_place(
        ref,
        [change for change in found if change.immutable],
        "Declare the value that Azure has, or move the nodes to a new MachinePool.",
    )
    # Writing the rest of a refused edit now would replace the nodes twice.
    return convergence.admitted(ctx, ref, _of_tags(found) if refusal else found), refusal


def _of_tags(changes: list[Change]) -> list[Change]:
    return [change for change in changes if change.path[0] == "tags"]


def _patch(
    ctx: PlanBuilder, resource: Resource, changes: list[Change], new_size: VmSize | None
) -> Result:
    ref, body = resource.ref, ctx.body(resource.ref) or {}
    action, detail = Action.UPDATE if changes else Action.RECOVER, ""
    if growth := next((change for change in changes if change.path == CAPACITY), None):
        action, detail = Action.SCALE, f"to {growth.want} instances"
    elif [change.path for change in changes] == [CUSTOM_DATA] and live.has_succeeded(body):
        detail = _NEW_DATA
    request = bodies.for_patch(resource, body, changes, new_size)
    return ctx.write(ref, action, Verb.PATCH, request, changes=changes, detail=detail)


def _classified(ctx: PlanBuilder, resource: Resource, body: Json, change: Change) -> Change:
    if convergence.fixed_among(resource.ref, [change]) or _removes_a_zone(change):
        return replace(change, immutable=True)
    before = scale_sets.node_settings(body).items()
    after = scale_sets.node_settings(put(body, change.path, change.want)).items()
    changed = {name for name, _ in after - before}
    if change.path[: len(IMAGE_REFERENCE)] == IMAGE_REFERENCE or change.path[0] == "plan":
        changed.add(scale_sets.IMAGE)
    rolls = not changed.isdisjoint(replacing_settings(ctx, resource))
    is_ours_to_roll = not scaling_of(ctx).is_external
    return replace(change, transition=_ROLLS) if rolls and is_ours_to_roll else change


def _removes_a_zone(change: Change) -> bool:
    return change.path == ("zones",) and not set(change.have or ()) <= set(change.want or ())


def _growth(ctx: PlanBuilder, ref: Ref, members: Members | None) -> Change | None:
    """Returns the change of capacity, if any. A write never lowers that."""
    if members is None or members.is_shrinking:
        return None
    have, choice = members.listed.capacity, members.choice
    surge = Change(CAPACITY, have + choice.missing + choice.surge, have, transition=_ROLLS)
    missing = Change(CAPACITY, have + choice.missing, have)
    wanted = [surge] * bool(choice.surge) + [missing] * bool(choice.missing)
    return next((change for change in wanted if not ctx.hold_change(ref, change)), None)


def _bootstrap_data(
    ctx: PlanBuilder, resource: Resource, body: Json
) -> tuple[list[Change], Blocker]:
    """Returns a change unless the model is known to have the data, and why that is not known."""
    secret = next((each for each in resource.secrets if each.hash_tag), None)
    if secret is None:
        return [], None
    path, have = from_id(secret.path), live.tags(resource.ref, body).get(secret.hash_tag, "")
    hashed = _hash(ctx, secret)
    if isinstance(hashed, Result):
        return [Change(path, f"Secret {secret.secret.name}", _short(have))], hashed
    return [] if hashed == have else [Change(path, _short(hashed), _short(have))], None


def _hash(ctx: PlanBuilder, secret: SecretInput) -> str | Result:
    result = ctx.cached_result(
        machine_calls.HASH_SECRET,
        machine_calls.HashSecret(access=ctx.access, secret=secret),
        f"Compare Secret {secret.secret.name} with the scale set's bootstrap data",
        in_progress("ReadingBootstrapData", f"Reading Secret {secret.secret.name}"),
        step_key=_HASH_KEY,
        input_hash=digest(secret.model_dump(mode="json")),
    )
    return result if isinstance(result, Result) else result.value


def _short(sha256: str) -> str | None:
    return f"SHA-256 {sha256[:12]}" if sha256 else None


def _demand_of_update(
    ctx: PlanBuilder, resource: Resource, edits: list[Change], growth: Change | None
) -> region.Demand | None:
    """Returns the instances that a write adds or, for a new size, the first that will have it."""
    old_size, scaling = lookup(ctx.body(resource.ref), SIZE), scaling_of(ctx)
    has_new_size = any(change.path == SIZE for change in edits)
    if growth:
        demand = _demand(ctx, resource, growth.want - growth.have)
        demand = demand if has_new_size else replace(demand, size=old_size)
        return replace(demand, less=_LOWER_SURGE) if growth.rolls_nodes else demand
    if not has_new_size:
        return None
    if scaling.is_external or not scaling.replicas:
        return _demand(ctx, resource, 0)  # No instance is replaced.
    if scaling.max_surge:
        return replace(_demand(ctx, resource, 1), less=_LOWER_SURGE)
    return replace(_demand(ctx, resource, 1), freed_size=old_size)


def _demand(ctx: PlanBuilder, resource: Resource, count: int) -> region.Demand:
    key, declared = ctx.desired.key, resource.body
    return region.Demand(
        name=f"{key.kind} {key.name}",
        size=lookup(declared, SIZE),
        count=count,
        zones=tuple(declared.get("zones") or ()),
        is_spot=lookup(declared, (*PROFILE, "priority")) == "Spot",
    )

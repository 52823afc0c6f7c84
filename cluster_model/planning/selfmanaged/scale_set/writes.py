"""Creates a scale set, and changes its model, its bootstrap data and its capacity."""

from dataclasses import replace

from cluster_model.arm.diff import Change, lookup, put
from cluster_model.contract import machine_calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.desired import Resource, SecretInput
from cluster_model.contract.region import Region
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, done, in_progress, stalled, worst
from cluster_model.engine.steps import Action
from cluster_model.planning.selfmanaged import compute, region
from cluster_model.planning.selfmanaged.resources.graph import Graph
from cluster_model.planning.selfmanaged.scale_set import bodies
from cluster_model.planning.selfmanaged.scale_set.members import (
    Members,
    replacing_settings,
    scaling_of,
)
from cluster_model.resources import live, scale_sets
from cluster_model.resources.paths import from_id
from cluster_model.resources.refs import Ref
from cluster_model.resources.scale_sets import CAPACITY, IMAGE_REFERENCE, PROFILE, SIZE
from cluster_model.resources.transitions import Effect, Transition
from cluster_model.wire import Json, digest

_HASH_KEY = "bootstrap-hash"
_NEW_DATA = "with new bootstrap data"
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
    offered = _preflight(ctx, resource, replicas)
    if blocker := graph.claim(compared):
        return blocker
    if isinstance(offered, Result):
        return offered
    wait = compute.await_infrastructure(ctx) or compute.await_bootstrap_data(ctx)
    if blocker := wait or _await_old_machines(ctx) or graph.before_write(resource):
        return blocker
    size = region.size_of(offered, lookup(resource.body, SIZE))
    return convergence.create(ctx, compared, bodies.for_creation(resource, replicas, size))


def _await_old_machines(ctx: PlanBuilder) -> Blocker:
    """A scale set that is created again numbers its instances from the start."""
    if not ctx.desired.machines:
        return None
    message = "Waiting for the Machines of the scale set that was deleted to be deleted too"
    return in_progress("WaitingForMachines", message)


def _update(graph: Graph, resource: Resource, body: Json, members: Members | None) -> Result:
    ctx, ref = graph.ctx, resource.ref
    found = convergence.record_changes(ctx, bodies.comparable(resource), body)
    found = [_classified(ctx, resource, body, change) for change in found]
    refusal = _check_fixed(ref, found)
    # Half of an edit would replace the nodes twice.
    edits = [c for c in found if not (c.immutable or (refusal and c.path[0] != "tags"))]
    edits = convergence.admitted(ctx, ref, edits)
    growth = _growth(ctx, ref, members)

    size, has_new_size = None, any(change.path == SIZE for change in edits)
    if growth or has_new_size:
        added = growth[0].want - growth[0].have if growth else 1
        name = lookup(resource.body if has_new_size else body, SIZE)
        offered = _preflight(ctx, resource, added, name)
        if isinstance(offered, Region):
            size = region.size_of(offered, name)
        elif offered.status is Status.IN_PROGRESS:
            return offered
        else:
            refusal, growth, edits = offered, [], [c for c in edits if c.path[0] == "tags"]
    if growth and (blocker := compute.await_bootstrap_data(ctx)):
        refusal, growth = refusal or blocker, []

    data, hashing = _bootstrap_data(ctx, resource, body)
    if hashing and not growth:
        is_settled = not edits and live.has_succeeded(body) and hashing.status is Status.IN_PROGRESS
        return refusal or (done() if is_settled else hashing)
    # The same capacity is written again and again in a rolling update, and is no conflict.
    result = None if growth else convergence.finish_without_write(ctx, ref, [*edits, *data])
    result = result or graph.before_write(resource)
    if result is None:
        changes = [*edits, *growth, *data]
        action = Action.UPDATE if changes else Action.RECOVER
        detail = _NEW_DATA if data and changes == data and live.has_succeeded(body) else ""
        if growth:
            action, detail = Action.SCALE, f"to {growth[0].want} instances"
        request = bodies.for_patch(resource, body, changes, size)
        result = ctx.write(ref, action, Verb.PATCH, request, changes=changes, detail=detail)
    return worst(filter(None, (refusal, result)))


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


def _check_fixed(ref: Ref, changes: list[Change]) -> Blocker:
    if not (refused := [change for change in changes if change.immutable]):
        return None
    return stalled(
        "ImmutableFieldDiffers",
        f"The {ref} cannot be changed in place: {convergence.describe_changes(refused)}. Declare "
        "the value that Azure has, or move the nodes to a new MachinePool.",
    )


def _growth(ctx: PlanBuilder, ref: Ref, members: Members | None) -> list[Change]:
    """Returns the change of capacity, if any. A write never lowers that."""
    if members is None or members.is_shrinking:
        return []
    have, choice = members.listed.capacity, members.choice
    surge = Change(CAPACITY, have + choice.missing + choice.surge, have, transition=_ROLLS)
    missing = Change(CAPACITY, have + choice.missing, have)
    wanted = [surge] * bool(choice.surge) + [missing] * bool(choice.missing)
    return next(([change] for change in wanted if not ctx.hold_change(ref, change)), [])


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


def _preflight(ctx: PlanBuilder, resource: Resource, count: int, size: str = "") -> Region | Result:
    key, declared = ctx.desired.key, resource.body
    demand = region.Demand(
        name=f"{key.kind} {key.name}",
        size=size or lookup(declared, SIZE),
        count=count,
        zones=tuple(declared.get("zones") or ()),
        is_spot=lookup(declared, (*PROFILE, "priority")) == "Spot",
    )
    return region.admit(ctx, demand)

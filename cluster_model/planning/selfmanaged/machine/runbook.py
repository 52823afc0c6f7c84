"""The life of an AzureMachine: one VM, with its network interfaces and what else it needs."""

from cluster_model.arm import bodies
from cluster_model.contract import conditions
from cluster_model.contract.calls import Verb
from cluster_model.contract.declared import Resource
from cluster_model.contract.failure import Failure
from cluster_model.contract.ledger import PENDING
from cluster_model.contract.region import Region
from cluster_model.contract.self_managed import SelfManagedReport
from cluster_model.engine.loop import Engine
from cluster_model.engine.planner import convergence
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, done, stalled, waiting
from cluster_model.engine.state.cluster_state import ClusterState, Operation
from cluster_model.engine.steps import Action
from cluster_model.nested import dig
from cluster_model.planning.selfmanaged import compute, region
from cluster_model.planning.selfmanaged.hooks import SelfManagedHooks
from cluster_model.planning.selfmanaged.machine import backends, interfaces
from cluster_model.planning.selfmanaged.resources import gated_work, inventory
from cluster_model.planning.selfmanaged.resources.graph import Graph
from cluster_model.planning.selfmanaged.runbook import Runbook
from cluster_model.planning.shared import order
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref


def converge(ctx: PlanBuilder) -> Blocker:
    vm = _vm(ctx)
    exists = ctx.body(vm.ref) is not None
    if not exists and _has_run(ctx, vm.ref):
        return _report_loss(ctx, vm.ref)

    # All but the VM itself goes ahead while the bootstrap data is being made.
    checked = None if exists else _preflight(ctx)
    if isinstance(checked, Region):
        graph = Graph(ctx, compute.await_infrastructure(ctx), checked)
    else:
        graph = Graph(ctx, checked)
    graph.converge_all(
        {
            Kind.INBOUND_NAT_RULE: interfaces.nat_rule,
            Kind.NETWORK_INTERFACE: interfaces.interface,
            Kind.VIRTUAL_MACHINE: _virtual_machine,
        },
        # A VM cannot join an availability set later.
        leave_out=[each.ref.key for each in ctx.spec.of_kind(Kind.AVAILABILITY_SET) if exists],
    )
    ctx.plan.parts[conditions.OF_SELF_MANAGED[Kind.DISK]] = _disks(ctx, vm.ref)
    if exists and _has_run(ctx, vm.ref):
        _check_identities(ctx, vm)
        backends.await_pools(ctx, graph.results)
    _report(ctx, vm.ref)
    return None


def _start(ctx: PlanBuilder) -> None:
    ref = _vm(ctx).ref
    if ref.key not in ctx.state.bodies and not _has_run(ctx, ref):
        _preflight(ctx)


def _preflight(ctx: PlanBuilder) -> Region | Result:
    body = bodies.for_creation(_vm(ctx))
    demand = region.Demand(
        name=f"AzureMachine {ctx.desired.key.name}",
        size=live.prop(body, "hardwareProfile", "vmSize"),
        count=1,
        zones=tuple(body.get("zones") or ()),
        is_spot=live.prop(body, "priority") == "Spot",
    )
    needs_placement = ctx.spec.of_kind(Kind.AVAILABILITY_SET) or ctx.spec.of_kind(Kind.PUBLIC_IP)
    return region.admit(ctx, demand, placement=bool(needs_placement))


def _virtual_machine(graph: Graph, vm: Resource) -> Result:
    ctx, ref = graph.ctx, vm.ref
    if ctx.body(ref) is None:
        return graph.create(vm, wait=compute.await_bootstrap_data(ctx))
    if not live.has_failed(ctx.body(ref)):
        return graph.update(vm)
    if _has_run(ctx, ref) and _was_writing_tags(ctx, ref):
        return _write_tags_again(graph, vm)
    if _has_run(ctx, ref) or not ctx.entry(ref).made:
        return stalled(
            "VMProvisionFailed",
            f"The {ref} is {live.state(ctx.body(ref))}, and aksflow changes only its tags. Repair "
            "it with `az vm reapply`, or delete its Machine to replace it.",
        )
    # Its creation has failed, as for a lack of capacity. Azure keeps the bootstrap data.
    return graph.before_write(vm) or ctx.write(
        ref, Action.RECOVER, Verb.PUT, bodies.for_creation(vm)
    )


def _was_writing_tags(ctx: PlanBuilder, vm: Ref) -> bool:
    """Whether a write of ours may be what has left it failed."""
    return vm.key in ctx.state.started or bool(ctx.entry(vm).pending_fields)


def _write_tags_again(graph: Graph, vm: Resource) -> Result:
    ctx, body = graph.ctx, graph.ctx.body(vm.ref) or {}
    pending = dict.fromkeys(ctx.entry(vm.ref).pending_fields, PENDING)
    changes = convergence.record_diff(ctx, vm, body)
    # A removed tag stays in the ledger until the VM has succeeded, as the record of our write.
    ctx.record(vm.ref, applied=pending | ctx.entry(vm.ref).applied)
    return graph.before_write(vm) or ctx.write(
        vm.ref, Action.RECOVER, Verb.TAG, bodies.tags_after(body, changes), changes=changes
    )


def _disks(ctx: PlanBuilder, vm: Ref) -> Result:
    message = f"The disks are created with {vm}"
    return done() if _has_run(ctx, vm) else waiting(order.REASON, message)


def _has_run(ctx: PlanBuilder, vm: Ref) -> bool:
    """Whether it has had a provider ID. The ledger knows that before the object's spec does."""
    return bool(compute.declared(ctx).provider_id) or not ctx.entry(vm).is_pending


def _report_loss(ctx: PlanBuilder, vm: Ref) -> Result:
    """Returns the stall for a VM that has run and no longer exists.

    It is never created again: its bootstrap data cannot be used twice, and its Node's identity has
    gone with it.
    """
    if ctx.entry(vm).is_pending and (blocker := inventory.await_reading(ctx, vm)):
        return blocker
    given, expected = compute.declared(ctx).provider_id, compute.provider_id(vm)
    if given and given.lower() != expected.lower():
        # Its VM may be running, and a failure reason would have a health check delete its Machine.
        return stalled(
            "ProviderIDMismatch",
            f"`providerID` is {given}, but this AzureMachine's VM would be {expected}, which does "
            "not exist. Delete its Machine to replace it, and then delete that VM in Azure.",
        )
    ctx.plan.self_managed = SelfManagedReport(
        provisioning_state="Deleted", failure_reason="UpdateError"
    )
    result = ctx.plan.parts[vm.type.condition] = stalled(
        "VMDeleted",
        f"The {vm} no longer exists, and a machine is never created twice. Delete its Machine, so "
        "that Cluster API replaces it.",
    )
    return result


def _check_identities(ctx: PlanBuilder, vm: Resource) -> None:
    wanted, found = (
        dig(body, "identity", "userAssignedIdentities") or {}
        for body in (bodies.for_creation(vm), ctx.body(vm.ref))
    )
    if missing := [each for each in wanted if each.lower() not in map(str.lower, found)]:
        ctx.plan.parts[conditions.VM_IDENTITIES] = stalled(
            "UserAssignedIdentityMissing",
            f"The {vm.ref} no longer has the identity {missing[0]}. Assign it again with `az vm "
            "identity assign`, or delete its Machine to replace it.",
        )
    elif wanted:
        ctx.plan.parts[conditions.VM_IDENTITIES] = done()


def _report(ctx: PlanBuilder, vm: Ref) -> None:
    if (body := ctx.body(vm)) is None:
        return
    has_run = _has_run(ctx, vm)
    provider_id = compute.declared(ctx).provider_id or compute.provider_id(vm)
    ctx.plan.provisioned = has_run and all(part.is_done for part in ctx.plan.parts.values())
    ctx.plan.self_managed = SelfManagedReport(
        provider_id=provider_id if has_run else "",
        provisioning_state=live.state(body),
        addresses=interfaces.addresses(ctx, vm) if has_run else None,
    )


def _vm(ctx: PlanBuilder) -> Resource:
    (vm,) = ctx.spec.of_kind(Kind.VIRTUAL_MACHINE)
    return vm


class MachineHooks(SelfManagedHooks):
    def on_operation_ended(
        self, state: ClusterState, operation: Operation, failure: Failure | None
    ) -> None:
        if operation.ref.kind is Kind.NETWORK_INTERFACE:
            backends.expire(state)


ENGINE = Engine(
    Runbook(converge, start=_start),
    gated_work.classify,
    MachineHooks(),
    gated_work.SelfManagedWork(),
)

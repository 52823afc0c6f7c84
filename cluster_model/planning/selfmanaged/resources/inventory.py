"""The resources that an object is concerned with: those declared, and those in its ledger."""

from cluster_model.contract.declared import Resource
from cluster_model.contract.self_managed import Infrastructure
from cluster_model.engine.planner import refresh
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker
from cluster_model.engine.state.cluster_state import MAIN_READ_KEY
from cluster_model.resources.refs import Kind, Ref, unique

_GO_WITH_A_MACHINE = (Kind.DISK, Kind.INSTANCE)


def infrastructure(ctx: PlanBuilder) -> Infrastructure:
    """Returns what an AzureCluster declares beside its resources. Empty for the other kinds."""
    return (ctx.spec.self_managed and ctx.spec.self_managed.infrastructure) or Infrastructure()


def is_external(ctx: PlanBuilder) -> bool:
    """Whether it is an AzureCluster that another controller manages."""
    return infrastructure(ctx).is_external


def declared(ctx: PlanBuilder) -> list[Resource]:
    """Returns the declared resources, but for disks, which Azure creates with their VM."""
    return [each for each in ctx.spec.resources if each.ref.kind is not Kind.DISK]


def known(ctx: PlanBuilder) -> list[Ref]:
    """Returns the declared and the recorded resources. Disks are included only in a teardown."""
    refs = [resource.ref for resource in declared(ctx)]
    return unique([*refs, *undeclared(ctx), *(disks(ctx) if ctx.spec.deleting else ())])


def undeclared(ctx: PlanBuilder) -> list[Ref]:
    refs = (entry.ref for entry in ctx.plan.ledger.entries.values())
    return [r for r in refs if r.key not in ctx.declared and r.kind not in _GO_WITH_A_MACHINE]


def to_read(ctx: PlanBuilder) -> list[Ref]:
    """Returns what to read for `known`. The main resource is last, so that it names the step."""
    main = [ctx.spec.main.ref] if ctx.spec.main else []
    return unique([*main, *(ref.source for ref in reversed(known(ctx)))])[::-1]


def await_reading(ctx: PlanBuilder, ref: Ref) -> Blocker:
    """Blocks while a reading from before the last edit is replaced, so no absence is assumed."""
    if ctx.is_fresh(ref) or ctx.is_refreshing(MAIN_READ_KEY):
        return None
    return refresh.reading(ref)


def disks(ctx: PlanBuilder) -> list[Ref]:
    """Returns the disks that the VM is declared with, and so no volume that a pod has attached."""
    return [each.ref for each in ctx.spec.of_kind(Kind.DISK)]

"""Reads what the region offers, and checks VMs against that before anything is written."""

from collections.abc import Iterable
from dataclasses import dataclass

from cluster_model.contract import calls
from cluster_model.contract.desired import Problem
from cluster_model.contract.region import Region, VmSize
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, in_progress
from cluster_model.planning.shared import capacity
from cluster_model.wire import digest

STEP_KEY = "region"
_MIN_VCPUS, _MIN_MEMORY_GIB = 2, 2


@dataclass(frozen=True)
class Demand:
    """VMs that are about to be added."""

    name: str
    size: str
    count: int
    zones: tuple[str, ...] = ()
    is_spot: bool = False
    freed_size: str = ""
    """The size of a VM that is deleted first, so that its quota can be used."""
    less: str = "fewer or smaller machines"
    """What to ask for if the quota is too small."""


def fetch(ctx: PlanBuilder, sizes: Iterable[str], placement: bool = False) -> Region | Result:
    """Returns the region, or a blocker until it is read. Other edits do not read it again."""
    call = _call(ctx, sizes, placement)
    return ctx.cached_result(
        calls.GET_REGION_CAPABILITIES,
        call,
        _summary(ctx),
        in_progress("Preflight", f"Checking what {ctx.spec.location} offers"),
        step_key=STEP_KEY,
        input_hash=digest([call.subscription, ctx.spec.location, call.sizes, placement]),
    )


def admit(ctx: PlanBuilder, demand: Demand, placement: bool = False) -> Region | Result:
    """Returns the region if the VMs fit, as far as that can be known."""
    sizes = list(filter(None, (demand.size, demand.freed_size)))
    region = fetch(ctx, sizes, placement)
    if isinstance(region, Result) or not (problem := check(region, ctx.spec.location, demand)):
        return region
    return capacity.refuse(ctx, problem, _call(ctx, sizes, placement), _summary(ctx), STEP_KEY)


def check(region: Region, location: str, demand: Demand) -> Problem | None:
    """Returns why the VMs cannot be created. A check whose data is unavailable passes."""
    if (size := capacity.size_of(region, demand.size)) is None:
        return None
    checks = capacity.SizeCheck(demand.name, location, demand.size, size, demand.is_spot)
    problem = checks.availability(demand.zones, "vmSize", "the failure domain")
    if problem := problem or _check_large_enough(demand, size):
        return problem
    needs = capacity.vcpus_by_quota(size, demand.count, is_spot=demand.is_spot)
    breakdown = f"{demand.count} of {demand.size}"
    if freed := capacity.size_of(region, demand.freed_size):
        needs -= capacity.vcpus_by_quota(freed, 1, is_spot=demand.is_spot)
        breakdown += f", in place of a {demand.freed_size}"
    shortage = checks.shortage(region, needs, taken={})
    return checks.insufficient_quota(shortage, breakdown, demand.less) if shortage else None


def _check_large_enough(demand: Demand, size: VmSize) -> Problem | None:
    if not (0 < size.vcpus < _MIN_VCPUS or 0 < size.memory_gib < _MIN_MEMORY_GIB):
        return None
    message = (
        f"{demand.name}: a node needs {_MIN_VCPUS} vCPUs and {_MIN_MEMORY_GIB} GB of memory, "
        f"but {demand.size} has {size.vcpus} and {size.memory_gib:g}. Choose a larger `vmSize`."
    )
    return Problem(reason="VMSizeTooSmall", message=message)


def _call(ctx: PlanBuilder, sizes: Iterable[str], placement: bool) -> calls.GetRegionCapabilities:
    assert ctx.spec.main is not None
    return calls.GetRegionCapabilities(
        access=ctx.access,
        subscription=ctx.spec.main.ref.subscription,
        sizes=tuple(sorted(set(sizes))),
        placement=placement,
    )


def _summary(ctx: PlanBuilder) -> str:
    return f"Check VM sizes, zones and quota in {ctx.spec.location}"

"""Checks that the region offers the Kubernetes version, and has quota for the nodes."""

from activities.aks.region import get_region_capabilities
from activities.errors import FailureError
from aksflow.doctor.request import Request
from aksflow.doctor.results import Result, command, failed, passed, skipped, warning
from aksflow.doctor.session import Session, describe
from cluster_model.contract.calls import GetRegionCapabilities
from cluster_model.contract.region import Region
from cluster_model.planning.aks import support, versions
from cluster_model.planning.aks.support import SupportPlan
from cluster_model.planning.aks.versions import Version

# A region's list of VM sizes is several megabytes.
_SIZES_TIMEOUT_FACTOR = 10


async def check_version(session: Session) -> Result:
    request = session.request
    call = GetRegionCapabilities(
        access=session.access, subscription=request.subscription, versions=True
    )
    try:
        region = await session.wait(get_region_capabilities(session.azure, call))
    except FailureError as error:
        if error.failure.code != "NoRegisteredProviderFound":
            raise
        return failed(
            f"{describe(error)} Choose a region that has AKS.",
            "az account list-locations --output table",
            _generate("--location", "REGION"),
        )
    return judge_version(request, region)


def judge_version(request: Request, region: Region) -> Result:
    def offers(plan: SupportPlan) -> bool:
        patches = filter(None, map(Version.parse, support.offered(region, plan) or ()))
        return any(wanted in (patch, patch.line) for patch in patches)

    wanted, where = Version.parse(request.version), request.location
    if not region.versions:
        return skipped(f"Cannot read the versions of {where}. Reader on the subscription can.")
    supported = support.recommended(region, SupportPlan.COMMUNITY)
    newest = max(filter(None, map(Version.parse, supported)), key=lambda v: v.order, default=None)
    fix = _generate("--kubernetes-version", f"v{newest.line}" if newest else "VERSION")
    if offers(SupportPlan.COMMUNITY):
        if support.is_preview(region, str(wanted)):
            return warning(f"{wanted} is in preview in {where}.", fix)
        return passed(f"{wanted} has community support in {where}")
    if offers(SupportPlan.LONG_TERM):
        fault = f"{wanted} needs sku.tier: Premium and supportPlan: {SupportPlan.LONG_TERM}"
    else:
        fault = f"Azure does not offer {wanted}"
    return failed(f"{fault} in {where}. Community support has {versions.listed(supported)}.", fix)


async def check_quota(session: Session) -> Result:
    request = session.request
    call = GetRegionCapabilities(
        access=session.access, subscription=request.subscription, sizes=(request.vm_size,)
    )
    reading = get_region_capabilities(session.azure, call)
    return judge_quota(request, await session.wait(reading, _SIZES_TIMEOUT_FACTOR))


def judge_quota(request: Request, region: Region) -> Result:
    name, where = request.vm_size, request.location
    size = (region.sizes or {}).get(name.lower())
    if size and not size.offered:
        return failed(
            f"The subscription cannot have {name} in {where}. Choose another size or region.",
            _az(
                request, "vm list-skus --resource-type virtualMachines --output table", "-l", where
            ),
            *([] if request.self_managed else [_generate("--vm-size", "SIZE")]),
        )
    if not size or not region.quotas:
        return skipped(f"Cannot read the VM sizes and quota of {where}.")
    names = ("cores", size.family)
    quotas = {each: region.quotas[each.lower()] for each in names if each.lower() in region.quotas}
    free = {each: max(quota.limit - quota.used, 0) for each, quota in quotas.items()}
    needed = request.nodes * size.vcpus
    # An upgrade adds surge nodes: by default a tenth of the pool, rounded up.
    with_surge = needed + -(-request.nodes // 10) * size.vcpus
    facts = (
        f"{request.nodes} x {name} in {where} take {needed} vCPUs, and {with_surge} in an upgrade. "
        f"Quota left: {', '.join(f'{each} {count}' for each, count in free.items())}"
    )
    scope = f"/subscriptions/{request.subscription}/providers/Microsoft.Compute/locations/{where}"
    raises = [
        command(
            *("az", "quota", "update", "--resource-name", each, "--scope", scope),
            *("--limit-object", f"value={quota.used + with_surge}", "--resource-type", "dedicated"),
        )
        for each, quota in quotas.items()
        if free[each] < with_surge
    ]
    if not raises:
        return passed(facts)
    report = failed if min(free.values()) < needed else warning
    register = _az(request, "provider register --namespace Microsoft.Quota --wait")
    return report(f"{facts}.", register, *raises)


def _az(request: Request, fixed: str, *flags: str) -> str:
    return command("az", *fixed.split(), "--subscription", request.subscription, *flags)


def _generate(flag: str, value: str) -> str:
    return command("aksflow", "generate", "NAME", flag, value)

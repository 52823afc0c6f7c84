"""The GetRegionCapabilities activity: a region's versions, VM sizes and quotas, for preflight."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, TypeVar

from activities.arm.client import ArmClient
from activities.arm.connection import Azure
from activities.arm.routes import Service, path_of, segment
from activities.concurrency import together
from activities.errors import FailureError, fail
from cluster_model.contract.calls import GetRegionCapabilities
from cluster_model.contract.failure import ErrorClass
from cluster_model.contract.region import Quota, Region, UpgradeProfile, VmSize
from cluster_model.nested import dig
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json

_VERSIONS_TTL = 60
_SIZES_TTL = 300
_REGIONAL_QUOTAS = {"cores", "lowprioritycores"}

T = TypeVar("T")


@dataclass(frozen=True)
class _Skus:
    sizes: dict[str, VmSize]
    """By lower-case name."""
    fault_domains: int = 0

    @property
    def zones(self) -> tuple[str, ...]:
        return tuple(sorted({z for s in self.sizes.values() if s.offered for z in s.zones}))


async def get_region_capabilities(azure: Azure, call: GetRegionCapabilities) -> Region:
    arm = azure.arm(call.access, call.subscription)
    names = {name.lower() for name in call.sizes}
    lookups: list[Awaitable[Any]] = [
        _versions(azure, arm, call.versions),
        _skus(azure, arm, names, placement=call.placement),
        _quotas(arm, bool(names)),
        _upgrade_profile(arm, call.upgrades_of),
    ]
    listing, skus, quotas, profile = await together(lookups)
    asked = {name: skus.sizes.get(name, VmSize(offered=False)) for name in names if skus}
    sizes = asked or None
    relevant = _REGIONAL_QUOTAS | {size.family.lower() for size in (sizes or {}).values()}
    quotas = {name: quota for name, quota in quotas.items() if name in relevant}
    minors = {minor.get("version", ""): minor for minor in listing.get("values") or ()}
    region = Region(
        versions=parse_versions(listing) or None,
        sizes=sizes,
        quotas=quotas,
        plans={name: dig(m, "capabilities", "supportPlan") or () for name, m in minors.items()},
        previews=tuple(name for name, minor in minors.items() if minor.get("isPreview")),
        upgrade_profile=profile,
        zones=skus.zones if call.placement else None,
        fault_domains=skus.fault_domains if call.placement else 0,
    )
    return region.support_only() if call.support_only else region


def parse_versions(body: Json) -> dict[str, tuple[str, ...]]:
    return {
        patch: tuple(dig(details, "upgrades") or ())
        for minor in body.get("values") or ()
        for patch, details in (minor.get("patchVersions") or {}).items()
    }


def parse_size(sku: Json, region: str) -> VmSize:
    places = [p for p in sku.get("locationInfo") or () if p["location"].lower() == region]
    zones = {zone for place in places for zone in place.get("zones") or ()}
    offered = region in map(str.lower, sku.get("locations") or [region])
    for restriction in sku.get("restrictions") or ():
        if restriction.get("type") == "Zone":
            zones -= set(dig(restriction, "restrictionInfo", "zones") or ())
        elif region in map(str.lower, restriction.get("values") or [region]):
            offered = False
    capabilities = _capabilities(sku)
    return VmSize(
        offered=offered,
        family=sku.get("family") or "",
        vcpus=int(capabilities.get("vCPUs", 0)),
        zones=tuple(sorted(zones)),
        memory_gib=float(capabilities.get("MemoryGB", 0)),
        is_arm64=capabilities.get("CpuArchitectureType") == "Arm64",
        accelerated_networking=capabilities.get("AcceleratedNetworkingEnabled") == "True",
    )


def _capabilities(sku: Json) -> dict[str, str]:
    return {each["name"]: each["value"] for each in sku.get("capabilities") or ()}


async def _versions(azure: Azure, arm: ArmClient, wanted: bool) -> Json:
    async def fetch() -> Json:
        path = _regional(arm, "Microsoft.ContainerService", "kubernetesVersions")
        return await arm.get(Service.AKS, path)

    def has_versions(listing: Json) -> bool:
        return bool(parse_versions(listing))

    if not wanted:
        return {}
    try:
        return await _cached(azure, arm, "versions", _VERSIONS_TTL, fetch, has_versions)
    except FailureError as error:
        if error.status == HTTPStatus.FORBIDDEN:
            return {}
        raise


async def _upgrade_profile(arm: ArmClient, cluster: Ref | None) -> UpgradeProfile | None:
    if cluster is None:
        return None
    try:
        body = await arm.get(Service.AKS, f"{path_of(cluster)}/upgradeProfiles/default")
    except FailureError as error:
        if error.is_transient:
            raise
        return None
    profile = dig(body, "properties", "controlPlaneProfile") or {}
    listed = (upgrade.get("kubernetesVersion") for upgrade in profile.get("upgrades") or ())
    version = profile.get("kubernetesVersion") or ""
    return UpgradeProfile(version=version, upgrades=tuple(filter(None, listed)))


async def _skus(azure: Azure, arm: ArmClient, names: set[str], *, placement: bool) -> _Skus | None:
    """Returns the region's VM sizes, or None if they cannot be read.

    With `placement` it raises instead, since zones and fault domains have no other source.
    """

    def shrink(sku: Json) -> Json:
        if sku.get("resourceType") == "virtualMachines":
            return {"name": sku["name"].lower(), "size": parse_size(sku, arm.region)}
        if (sku.get("resourceType"), sku.get("name")) == ("availabilitySets", "Aligned"):
            return {"domains": int(_capabilities(sku).get("MaximumPlatformFaultDomainCount", 0))}
        return {}

    async def fetch() -> _Skus:
        path = f"{arm.path()}/providers/Microsoft.Compute/skus"
        query = {"api-version": "2021-07-01", "$filter": f"location eq '{segment(arm.region)}'"}
        items = await arm.list(Service.COMPUTE, path, query, keep=shrink)
        sizes = {item["name"]: item["size"] for item in items if "size" in item}
        return _Skus(sizes, max((item.get("domains", 0) for item in items), default=0))

    def offers_all(skus: _Skus) -> bool:
        offered = {name for name, size in skus.sizes.items() if size.offered}
        return bool(offered) and names <= offered

    if not (names or placement):
        return None
    try:
        skus = await _cached(azure, arm, "sizes", _SIZES_TTL, fetch, offers_all)
    except FailureError:
        if placement:
            raise
        return None
    if placement and not skus.sizes:
        message = f"Azure lists no VM size in region {arm.region}"
        raise fail(ErrorClass.SLOW_RETRY, "NoVmSizes", message, "Check `spec.location`.")
    return skus if skus.sizes else None


async def _quotas(arm: ArmClient, wanted: bool) -> dict[str, Quota]:
    async def fetch() -> dict[str, Quota]:
        usages = await arm.list(Service.COMPUTE, _regional(arm, "Microsoft.Compute", "usages"))
        return {
            usage["name"]["value"].lower(): Quota(used=usage["currentValue"], limit=usage["limit"])
            for usage in usages
        }

    try:
        return await arm.shared("quotas", fetch) if wanted else {}
    except FailureError:
        return {}


async def _cached(
    azure: Azure,
    arm: ArmClient,
    name: str,
    ttl: float,
    fetch: Callable[[], Awaitable[T]],
    is_sufficient: Callable[[T], bool],
) -> T:
    """Returns the cached result if it is sufficient, and a fresh one otherwise.

    A cached result may let a write proceed, but only a fresh one may block it.
    """
    cache, key = azure.cache(name, ttl), (arm.identity, arm.subscription, arm.region)

    def hit() -> T | None:
        result: T | None = cache.get(key)
        return result if result and is_sufficient(result) else None

    async def refresh() -> T:
        cache[key] = result = await fetch()
        return result

    async def refresh_on_miss() -> T | None:
        # The request ahead of this one may have filled the cache.
        return None if hit() else await refresh()

    if not hit() and (fresh := await arm.shared(name, refresh_on_miss)) is not None:
        return fresh
    # The caller that skipped the request may have needed less than this one does.
    return hit() or await arm.shared((name, "refresh"), refresh)


def _regional(arm: ArmClient, provider: str, collection: str) -> str:
    return f"{arm.path()}/providers/{provider}/locations/{segment(arm.region)}/{collection}"

"""Whether a region has room for machines: their size, their zones and the vCPU quota."""

from collections import Counter
from collections.abc import Sequence

from azure_sim.aks import capacity
from azure_sim.cloud import Cloud
from azure_sim.compute import errors
from azure_sim.infrastructure import catalog
from azure_sim.infrastructure.catalog import Size
from azure_sim.store import Resource
from azure_sim.wire import Json, arm_error


def named(name: str, target: str) -> Size:
    if size := catalog.size(name):
        return size
    raise errors.invalid(target, f"The value {name} provided for the VM size is not valid.")


def check_offered(cloud: Cloud, resource: Resource, size: Size) -> None:
    """Raises unless the subscription may put this size in the resource's region and zones."""
    region = resource.body["location"]
    if cloud.settings(resource.subscription).restricts(size.name):
        message = (
            f"The requested size {size.name} for resource '{resource.id}' is currently not "
            f"available in location '{region}' for subscription '{resource.subscription}'."
        )
        raise arm_error(409, "SkuNotAvailable", message)
    offered = catalog.zones(region)
    if unknown := sorted(set(resource.body.get("zones", ())) - set(offered)):
        code = "AvailabilityZoneNotSupported" if offered else "LocationNotSupportAvailabilityZones"
        message = (
            f"The zone(s) '{','.join(unknown)}' for resource '{resource.name}' is not supported. "
            f"The supported zones for location '{region}' are '{','.join(offered)}'."
        )
        raise arm_error(400, code, message)


def check_quota(
    cloud: Cloud, owner: Resource, after: Sequence[Resource], before: Sequence[Resource]
) -> Json | None:
    """Raises if these machines need more vCPUs than are left, or returns the error to fail with."""
    region, settings = owner.body["location"], cloud.settings(owner.subscription)
    used = capacity.cores_in_use(cloud, owner.subscription, region)
    for name, more in (_cores(after) - _cores(before)).items():
        if used[name] + more > settings.quota(name):
            error = errors.not_allowed(
                f"Operation could not be completed as it results in exceeding approved {name} "
                f"Cores quota. Additional details - Location: {region}, Current Limit: "
                f"{settings.quota(name)}, Current Usage: {used[name]}, Additional Required: {more}."
            )
            if not settings.quota_fails_late:
                raise error
            return error.as_operation_error()
    return None


def _cores(machines: Sequence[Resource]) -> Counter[str]:
    return sum((Counter(machine.hidden["cores"]) for machine in machines), Counter())

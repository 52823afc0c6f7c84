"""What importing a cluster involves in either API."""

from collections.abc import Iterator

from aksflow.inventory import Inventory
from aksflow.validation.assembly import desired_offline
from aksflow.validation.checks import metadata_violations
from cluster_model import names
from cluster_model.api import with_defaults
from cluster_model.arm import diff
from cluster_model.contract.ledger import Entry
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.resources.live import prop
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json
from plumbing.errors import UserError


def check(ref: Ref, cluster: Json, namespace: str | None, name: str = "") -> None:
    """Raises unless the cluster can be imported. Its objects have `name`, or else its own."""
    for violation in metadata_violations({"metadata": {"namespace": namespace or "default"}}):
        raise UserError(f"--namespace {violation.message}.")
    for violation in metadata_violations({"metadata": {"name": name or ref.name}}):
        raise UserError(
            f"This cluster cannot be imported. An object's name {violation.message}. Use --api "
            "AzureASOManaged, in which the name in Azure can differ from the object's."
        )
    if str(dig(cluster, "sku", "name")).lower() == "automatic":
        raise UserError(f"{ref.name} is an AKS Automatic cluster, which aksflow does not manage.")


def version_of(cluster: Json) -> str:
    return str(prop(cluster, "currentKubernetesVersion") or prop(cluster, "kubernetesVersion"))


def is_in_node_group(resource_id: str | None, cluster: Json) -> bool:
    """Whether AKS created the resource. A manifest should name only what the user provides."""
    return f"/{prop(cluster, 'nodeResourceGroup')}/".lower() in (resource_id or "").lower()


def pools_of(cluster: Json) -> tuple[dict[str, Json], list[str]]:
    """The pools that can be imported, and a warning for each other one."""
    pools, warnings = {}, []
    for name, body in live.pools_of(cluster).items():
        if prop(body, "type") in (None, "VirtualMachineScaleSets"):
            pools[name] = body
        else:
            warnings.append(f"Pool {name} is omitted: type {prop(body, 'type')} is not supported.")
    return pools, warnings


def replicas_and_version(pool: Json, control_plane: str) -> tuple[int | None, str | None]:
    """What the pool's MachinePool declares."""
    version = prop(pool, "currentOrchestratorVersion") or prop(pool, "orchestratorVersion")
    # aksflow writes an autoscaled pool's replicas, so a declared value would conflict.
    has_fixed_count = not (prop(pool, "enableAutoScaling") or live.is_stopped(pool))
    return (
        prop(pool, "count") if has_fixed_count else None,
        None if version in (None, control_plane) else f"v{version}",
    )


def warnings_for(ref: Ref, cluster: Json, objects: list[Json]) -> Iterator[str]:
    """What would stop the adoption, and what it would still change, by the planner's diff."""
    if owner := live.tags(ref, cluster).get(names.OWNER_TAG):
        yield (
            f"The cluster belongs to {owner}. To take it over, annotate the control plane with "
            f"{names.TAKE_OVER_ANNOTATION}={owner}."
        )
    (found,) = Inventory(map(with_defaults, objects)).clusters()
    desired = desired_offline(found)
    problems = (problem for part in desired.parts.values() for problem in part.problems)
    yield from (problem.message for problem in problems if problem.reason != "IdentityNotFound")
    pools = live.pools_of(cluster)
    resources = [desired.primary.cluster, *(p.resource for p in desired.pools.values())]
    for resource in filter(None, resources):
        body = pools[resource.ref.name] if resource.ref.kind is Kind.POOL else cluster
        for change in diff.compare(resource, Entry(ref=resource.ref), body, settled=False).changes:
            if not names.is_reserved_tag(change.path[-1]):
                yield f"Applying this would change the {resource.ref}: {change}."

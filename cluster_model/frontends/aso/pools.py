"""Reads an AzureASOManagedMachinePool, from its ManagedClustersAgentPool entry."""

from typing import Any

from cluster_model import names
from cluster_model.api import kinds
from cluster_model.api.arm import Bodies
from cluster_model.contract.desired import Pool, PrimaryPart, Problem
from cluster_model.frontends import annotations, metadata, parts, pools
from cluster_model.frontends.aso import main_entry
from cluster_model.frontends.entries import addresses, catalog
from cluster_model.frontends.entries.entry import first_of_kind
from cluster_model.frontends.entries.resolved import Resolved
from cluster_model.nested import dig
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json

_ANNOTATIONS = (
    names.ADOPT_ANNOTATION,
    names.DRAIN_POLICY_ANNOTATION,
    names.REPLACEMENT_POLICY_ANNOTATION,
)
"""Those that only this kind has. `pools.assemble` checks the ones that every pool has."""


def declared_value(obj: Json, field: str) -> Any:
    """A field of the pool's entry, as it is written."""
    entry = first_of_kind(obj, catalog.POOL)
    return entry.spec.get(field) if entry else None


API = pools.PoolApi(
    kinds.ASO_POOL,
    name_field="azureName",
    system_mode=f"a {catalog.POOL.name} with mode: System",
    is_system=lambda obj: declared_value(obj, "mode") == "System",
    replicas_manager="aks",
)


def declared(
    obj: Json, machine_pool: Json | None, main: Resolved | None, control_plane: PrimaryPart
) -> pools.Declared:
    ref, problems = main_entry.address(obj, main, catalog.POOL)
    cluster = control_plane.cluster
    if ref and (cluster is None or ref.parent.key != cluster.ref.key):
        ref = None
    name = ref.name if ref else ""
    problems += parts.invalid(metadata.title(obj), annotations.violations(obj, _ANNOTATIONS))
    if main is None:
        problems.append(main_entry.missing_entry(obj, catalog.POOL))
        return pools.Declared(name, ref, Bodies(), problems, orphan=True)

    bodies, setting = Bodies(body=main.body), main.settings.get
    if API.is_system(obj):
        bodies.put("body", "properties.mode", "System")  # Also if the rest could not be read.
    if "enableAutoScaling" not in bodies.body.get("properties", {}):
        bodies.put("defaults", "properties.enableAutoScaling", value=False)
    owner = f"of MachinePool {metadata.name_of(machine_pool)}"
    version, version_problems = main_entry.take_version(
        main,
        "orchestratorVersion",
        pools.version_of(machine_pool),
        f"spec.template.spec.version {owner}",
    )
    problems += [*main.problems, *version_problems, *_take_count(bodies, main, machine_pool, owner)]
    return pools.Declared(
        name,
        ref,
        bodies,
        problems,
        version=version,
        rotate=setting(names.REPLACEMENT_POLICY_ANNOTATION) == "Rotate",
        drain_policy=setting(names.DRAIN_POLICY_ANNOTATION),
        orphan=main.is_detached or setting(names.DELETION_POLICY_ANNOTATION) == "Orphan",
        adopt=main.adopts,
        extras=main.extras(control_plane.credential),
    )


def with_networks(pool: Pool) -> Pool:
    body = pool.resource.body if pool.resource else None
    ids = (metadata.text(body, "properties", name) for name in ("vnetSubnetID", "podSubnetID"))
    subnets = filter(None, (addresses.parse(each, Kind.SUBNET) for each in ids))
    networks = {subnet.parent.key: subnet.parent for subnet in subnets}
    return pool.model_copy(update={"networks": tuple(networks.values())}) if networks else pool


def _take_count(
    bodies: Bodies, main: Resolved, machine_pool: Json | None, owner: str
) -> list[Problem]:
    """Leaves the entry's count in the body only if the MachinePool has none."""
    replicas = dig(machine_pool, "spec", "replicas")
    if replicas is None:
        return []
    bodies.body.get("properties", {}).pop("count", None)
    if main.error or API.is_counted_elsewhere(bodies, machine_pool):
        return []
    return main_entry.conflict(main, "count", replicas, f"spec.replicas {owner}")

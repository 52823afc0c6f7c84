"""Reads an AzureManagedMachinePool."""

from collections.abc import Iterator

from cluster_model import names
from cluster_model.api import kinds, values
from cluster_model.api.arm import Bodies, to_arm
from cluster_model.api.overlay import POOL_OVERLAY
from cluster_model.api.pool import PoolSpec
from cluster_model.api.validation import read
from cluster_model.contract.desired import Pool, Problem
from cluster_model.frontends import annotations, metadata, parts, pools, topology
from cluster_model.frontends.azuremanaged.patches import apply_changes
from cluster_model.frontends.azuremanaged.resources import Site
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig
from cluster_model.resources.refs import Kind
from cluster_model.wire import Json

API = pools.PoolApi(
    kinds.POOL,
    name_field="spec.name",
    system_mode="spec.mode: System",
    is_system=lambda obj: metadata.text(obj, "spec", "mode") == "System",
)
_PLACEHOLDERS = {"mode": "User", "sku": "unknown"}


def pools_of(objects: ClusterObjects, site: Site | None) -> dict[str, Pool]:
    return pools.assemble(objects, API, lambda obj, _: _declared(_named(obj), site))


def missing_system_pool(objects: ClusterObjects, cluster_name: str) -> Problem | None:
    return pools.missing_system_pool(objects, API, cluster_name)


def _named(obj: Json) -> Json:
    """The object with an empty name resolved, so that the rules for a name apply to its default."""
    if dig(obj, "spec", "name") != "":
        return obj
    return obj | {"spec": obj["spec"] | {"name": topology.pool_name(obj) or None}}


def _declared(obj: Json, site: Site | None) -> pools.Declared:
    subject = f"{kinds.POOL.name} {metadata.name_of(obj)}"
    parsed = read(kinds.POOL, PoolSpec, obj, _PLACEHOLDERS)
    spec = parsed.spec
    fields = {
        names.DRAIN_POLICY_ANNOTATION: ("drainPolicy", spec.drainPolicy),
        names.REPLACEMENT_POLICY_ANNOTATION: ("replacementPolicy", spec.replacementPolicy),
    }
    ignored = annotations.contradicting_spec(obj, fields)
    problems = parts.invalid(subject, [*parsed.violations, *ignored])

    bodies = to_arm(spec)
    bodies.put("initial", "properties.type", "VirtualMachineScaleSets")
    bodies.put("body", "properties.enableAutoScaling", spec.scaling is not None)
    if site:
        problems += _put_subnets(bodies, spec, site, subject)
    field = "asoManagedClustersAgentPoolPatches"
    violations = apply_changes(bodies, POOL_OVERLAY, field, getattr(spec, field), spec.armOverlay)
    problems += parts.invalid(subject, violations, "InvalidPatch")

    name = metadata.text(obj, "spec", "name") or metadata.name_of(obj)
    addressable = "name" not in parsed.dropped and values.NAME.accepts(name)
    return pools.Declared(
        name=name,
        ref=site.cluster.child(Kind.POOL, name) if site and addressable else None,
        bodies=bodies,
        problems=problems,
        rotate=spec.replacementPolicy == "Rotate",
        drain_policy=spec.drainPolicy,
    )


def _put_subnets(bodies: Bodies, spec: PoolSpec, site: Site, subject: str) -> Iterator[Problem]:
    pods = site.spec.virtualNetwork and site.spec.virtualNetwork.podSubnet
    for field, arm_field, default in (
        ("subnetName", "vnetSubnetID", site.subnet and site.subnet.name),
        ("podSubnetName", "podSubnetID", pods and pods.name),
    ):
        declared = getattr(spec, field)
        if site.subnet and (name := declared or default):
            subnet = site.subnet.parent.child(Kind.SUBNET, name)
            bodies.put("body" if declared else "defaults", f"properties.{arm_field}", subnet.id)
        elif declared:
            message = (
                f"{subject}: spec.{field} needs a network, but the control plane's "
                f"spec.virtualNetwork names none. Remove spec.{field}. If the pool exists, set "
                "spec.replacementPolicy: Rotate in the same edit; that replaces no node."
            )
            yield Problem(reason="InvalidSpec", message=message)

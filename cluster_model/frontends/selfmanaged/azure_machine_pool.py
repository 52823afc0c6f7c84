"""Assembles what an AzureMachinePool declares."""

import math
from collections.abc import Iterator

from cluster_model.api import Violation, kinds
from cluster_model.api.selfmanaged.pool import AzureMachinePoolSpec, RollingUpdate
from cluster_model.api.validation import ParsedSpec, read
from cluster_model.contract.conditions import READY
from cluster_model.contract.declared import Resource
from cluster_model.contract.self_managed import Compute, Scaling, SelfManaged
from cluster_model.frontends import capi, metadata
from cluster_model.frontends.selfmanaged import (
    azure_machine,
    identities,
    pool_machines,
    profiles,
    settings,
)
from cluster_model.frontends.selfmanaged.cloud_config import cloud_config
from cluster_model.frontends.selfmanaged.context import Context, Declared
from cluster_model.frontends.selfmanaged.layout import Layout
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.frontends.selfmanaged.profiles import Connection
from cluster_model.frontends.selfmanaged.resources import declare, sub_resource
from cluster_model.frontends.selfmanaged.site import NODE
from cluster_model.names import DELETE_NOW_ANNOTATION, region_name
from cluster_model.nested import dig, merged
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_HASH_TAG = "capz-custom-data-hash"
_PLACEHOLDERS = {"location": "unknown", "template": azure_machine.PLACEHOLDERS}
_PROFILE = ("properties", "virtualMachineProfile")


def parse(obj: Json) -> ParsedSpec[AzureMachinePoolSpec]:
    return read(kinds.AZURE_MACHINE_POOL, AzureMachinePoolSpec, obj, _PLACEHOLDERS)


def declared_by(context: Context) -> Declared:
    objects, layout = context.objects, context.layout
    parsed = parse(objects.own)
    spec, machines = parsed.spec, pool_machines.of(objects)
    facts = SelfManaged(
        compute=Compute(
            has_infrastructure=context.has_infrastructure,
            has_bootstrap_data=bool(context.bootstrap_data(())),
        ),
        scaling=_scaling(spec, objects.owner).model_copy(update=_replacement(objects)),
    )
    if layout is None:
        return Declared(facts, violations=parsed.violations, machines=machines)
    if context.credential and not parsed.violations:
        config = cloud_config(layout, context.credential, objects.own, spec)
        facts = facts.model_copy(update={"cloud_configs": (config,)})
    connections, violations = profiles.connections_of(layout, spec.template, NODE, "spec.template")
    scale_set = _scale_set(context, layout, spec, connections)
    return Declared(
        facts,
        [scale_set, *identities.role_assignments(spec, scale_set.ref)],
        parsed.violations or [*violations, *_violations(context, layout, spec)],
        machines,
    )


def _violations(
    context: Context, layout: Layout, spec: AzureMachinePoolSpec
) -> Iterator[Violation]:
    if region_name(spec.location) != layout.site.location:
        yield Violation("spec.location", f"must be the AzureCluster's, {layout.site.location}")
    if owner := context.objects.owner:
        if not profiles.image_of(spec.template, context.version):
            yield profiles.no_default_image("spec.template.image", kinds.MACHINE_POOL.name)
        if spec.zoneBalance and len(_zones(owner)) < 2:
            yield Violation(
                "spec.zoneBalance", "needs two or more failureDomains in the MachinePool"
            )


def _zones(machine_pool: Json | None) -> list[str]:
    given = dig(machine_pool, "spec", "failureDomains")
    return sorted({str(zone) for zone in given}) if isinstance(given, list) else []


def _scaling(spec: AzureMachinePoolSpec, machine_pool: Json | None) -> Scaling:
    given = dig(machine_pool, "spec", "replicas")
    replicas = given if type(given) is int and given >= 0 else 1
    update = (spec.strategy and spec.strategy.rollingUpdate) or RollingUpdate()
    surge = math.ceil(_node_count(update.maxSurge, replicas))
    unavailable = math.floor(_node_count(update.maxUnavailable, replicas))
    return Scaling(
        replicas=replicas,
        is_external=bool(machine_pool and capi.replicas_managed_externally(machine_pool, "false")),
        max_surge=surge,
        # Percentages can round both to zero, and an update could then never start.
        max_unavailable=unavailable or int(not surge),
        delete_policy=update.deletePolicy,
    )


def _replacement(objects: Objects) -> Json:
    """The fields of `Scaling` that say what the pool's deletion waits for."""
    own = objects.own
    is_urgent = metadata.annotation(own, DELETE_NOW_ANNOTATION) == "true"
    if is_urgent or not metadata.is_deleting(own) or settings.is_cluster_ending(objects):
        return {}
    new = (metadata.name_of(each) for each in objects.other_pools if _is_new(each, own))
    return {"deleted_at": metadata.deleted_at(own), "new_pools": tuple(sorted(new))}


def _is_new(pool: Json, old: Json) -> bool:
    """Whether the pool may be replacing `old`, and cannot take its workloads yet.

    `status.ready` is set once a pool has instances, and Ready only once their Nodes are ready.
    """
    status = metadata.status_of(pool)
    listed = status.get("conditions") or ()
    is_ready = any((dig(c, "type"), dig(c, "status")) == (READY, "True") for c in listed)
    created, old_created = (metadata.text(o, "metadata", "creationTimestamp") for o in (pool, old))
    return not status.get("ready") or (created > old_created and not is_ready)


def _node_count(amount: int | str, replicas: int) -> float:
    """The number of nodes that a count or a percentage stands for, before rounding."""
    return amount if isinstance(amount, int) else int(amount.rstrip("%") or 0) * replicas / 100


def _scale_set(
    context: Context, layout: Layout, spec: AzureMachinePoolSpec, connections: list[Connection]
) -> Resource:
    obj, site, template = context.objects.own, layout.site, spec.template
    ref = site.ref(Kind.SCALE_SET, metadata.name_of(obj))
    extensions = list(profiles.extensions_of(site, template))
    interfaces = [_interface(layout, ref, index, each) for index, each in enumerate(connections)]
    profile = merged(
        profiles.profile_of(template, ref.name),
        profiles.ssh_key_of(template) if template.sshPublicKey else {},
        {
            "osProfile": {"computerNamePrefix": ref.name},
            "networkProfile": {"networkInterfaceConfigurations": interfaces},
        },
    )
    if image := profiles.image_of(template, context.version):
        profile["storageProfile"]["imageReference"] = image
    if extensions:
        listed = [{"name": each.name, "properties": each.properties} for each in extensions]
        profile["extensionProfile"] = {"extensions": listed}
    if minutes := template.terminateNotificationTimeout:
        notification = {"enable": True, "notBeforeTimeout": f"PT{minutes}M"}
        profile["scheduledEventsProfile"] = {"terminateNotificationProfile": notification}
    zones = _zones(context.objects.owner)
    body = {
        "location": site.location,
        "sku": {"name": template.vmSize, "tier": "Standard"},
        "tags": site.tags(ref.name, NODE, site.machine_tags(spec.additionalTags)),
        "properties": {
            "orchestrationMode": "Uniform",
            "singlePlacementGroup": False,
            "overprovision": False,
            "upgradePolicy": {"mode": "Manual"},
            "virtualMachineProfile": profile,
            **profiles.capabilities_of(template),
            **spec.model_dump(include={"platformFaultDomainCount"}, exclude_none=True),
            **(spec.model_dump(include={"zoneBalance"}, exclude_none=True) if zones else {}),
        },
        **({"zones": zones} if zones else {}),
        **identities.identity_body(spec),
        **profiles.plan_of(template),
    }
    secrets = context.bootstrap_data(_PROFILE, _HASH_TAG)
    for index, each in enumerate(extensions):
        secrets += each.secrets(obj, (*_PROFILE, "extensionProfile", "extensions", str(index)))
    # As a default, the unusable key does not replace one that CAPZ generated.
    key = {"properties": {"virtualMachineProfile": profiles.ssh_key_of(template)}}
    return declare(ref, body, secrets=secrets, defaults={} if template.sshPublicKey else key)


def _interface(layout: Layout, scale_set: Ref, index: int, connection: Connection) -> Json:
    configurations: list[Json] = [
        {
            "name": f"ipConfig{number}",
            "properties": {
                "privateIPAddressVersion": "IPv4",
                "subnet": sub_resource(connection.subnet.ref),
                **({} if number else {"primary": True}),
            },
        }
        for number in range(connection.addresses)
    ]
    if index == 0 and layout.node_outbound:
        pools = [{"id": layout.node_outbound.pool_id}]
        configurations[0]["properties"]["loadBalancerBackendAddressPools"] = pools
    properties = {
        "enableIPForwarding": True,
        "ipConfigurations": configurations,
        **({} if index else {"primary": True}),
        **connection.acceleration,
    }
    return {"name": f"{scale_set.name}-nic-{index}", "properties": properties}

"""Assembles what an AzureCluster declares."""

from collections.abc import Iterator

from cluster_model.api import Violation
from cluster_model.contract.self_managed import (
    CloudConfig,
    Infrastructure,
    MachineTemplate,
    SelfManaged,
)
from cluster_model.frontends import metadata
from cluster_model.frontends.capi import is_externally_managed
from cluster_model.frontends.selfmanaged import azure_machine, balancers, network
from cluster_model.frontends.selfmanaged.cloud_config import cloud_config
from cluster_model.frontends.selfmanaged.context import Context, Declared
from cluster_model.frontends.selfmanaged.layout import Layout

_IDENTITY_FIELDS = {"identity", "userAssignedIdentities"}


def declared_by(context: Context) -> Declared:
    objects, layout = context.objects, context.layout
    users = objects.users if metadata.is_deleting(objects.own) else ()
    templates, configs = _templates(context)
    infrastructure = Infrastructure(
        is_external=is_externally_managed(objects.own),
        templates=templates,
        users=tuple(sorted(map(metadata.title, users))),
    )
    if layout is None or infrastructure.is_external:
        return Declared(SelfManaged(cloud_configs=configs, infrastructure=infrastructure))
    site, api = layout.site, layout.api
    zones = site.spec.failureDomains or {}
    facts = {
        "api_address": api.frontends[0].address if api else None,
        "api_host": balancers.internal_host(site) if api and api.is_internal else "",
        "api_port": site.endpoint_port,
        "default_gateways": tuple(s.ref.key for s in layout.subnets if s.has_default_gateway),
        "worker_zones": tuple(sorted(zone for zone in zones if not zones[zone].controlPlane)),
    }
    return Declared(
        SelfManaged(cloud_configs=configs, infrastructure=infrastructure.model_copy(update=facts)),
        [*network.resources_of(layout), *balancers.resources_of(layout)],
        [*network.violations_in(layout), *_port_clashes(layout)],
    )


def _templates(context: Context) -> tuple[tuple[MachineTemplate, ...], tuple[CloudConfig, ...]]:
    """Each template's size and azure.json. An invalid one stalls only the machines made from it."""
    templates, configs = [], []
    for obj in sorted(context.objects.templates, key=metadata.name_of):
        if metadata.is_deleting(obj):
            continue
        parsed = azure_machine.parse_template(obj)
        if "vmSize" not in parsed.dropped:
            name, uid = metadata.name_of(obj), metadata.uid_of(obj)
            templates.append(MachineTemplate(name=name, uid=uid, vm_size=parsed.spec.vmSize))
        # The default identity would put the cluster's secret on the nodes.
        if context.layout and context.credential and not parsed.dropped & _IDENTITY_FIELDS:
            configs.append(cloud_config(context.layout, context.credential, obj, parsed.spec))
    return tuple(templates), tuple(configs)


def _port_clashes(layout: Layout) -> Iterator[Violation]:
    site = layout.site
    taken: set[str | int] = {"lbrulehttps", site.endpoint_port, site.api_port}
    for index, each in enumerate(site.network.additionalAPIServerLBPorts or ()):
        if not taken.isdisjoint({each.name.lower(), each.port}):
            yield Violation(
                f"spec.networkSpec.additionalAPIServerLBPorts[{index}]",
                "has the name or the port of another entry, or of the API server's rule; change it",
            )
        taken |= {each.name.lower(), each.port}

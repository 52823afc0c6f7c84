"""Assembles what an AzureMachine declares."""

from collections.abc import Iterator
from dataclasses import dataclass

from cluster_model.api import kinds
from cluster_model.api.selfmanaged import storage
from cluster_model.api.selfmanaged.machine import AzureMachineSpec
from cluster_model.api.validation import ParsedSpec, read
from cluster_model.contract.declared import Resource
from cluster_model.contract.self_managed import Compute, SelfManaged
from cluster_model.frontends import annotations, metadata
from cluster_model.frontends.selfmanaged import identities, profiles
from cluster_model.frontends.selfmanaged.balancers import IDLE_MINUTES
from cluster_model.frontends.selfmanaged.cloud_config import cloud_config
from cluster_model.frontends.selfmanaged.context import Context, Declared
from cluster_model.frontends.selfmanaged.layout import Layout
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.frontends.selfmanaged.profiles import Connection
from cluster_model.frontends.selfmanaged.resources import declare, public_ip, sub_resource
from cluster_model.frontends.selfmanaged.site import CONTROL_PLANE, NODE, Site, Tags
from cluster_model.names import CONTROL_PLANE_LABEL
from cluster_model.nested import dig, merged
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

PLACEHOLDERS = {"vmSize": "unknown", "osDisk": {}}
_GROUP_LABELS = ("cluster.x-k8s.io/deployment-name", "cluster.x-k8s.io/set-name")
_CLONED_FROM = "cluster.x-k8s.io/cloned-from-groupkind"
_TEMPLATE = f"{kinds.AZURE_MACHINE_TEMPLATE.name}.{kinds.PROVIDER_GROUP}"
_WITHOUT_CACHING = (storage.ULTRA_SSD, "PremiumV2_LRS")


def parse(obj: Json) -> ParsedSpec[AzureMachineSpec]:
    return read(kinds.AZURE_MACHINE, AzureMachineSpec, obj, PLACEHOLDERS)


def parse_template(template: Json) -> ParsedSpec[AzureMachineSpec]:
    return parse({"spec": dig(template, "spec", "template", "spec")})


def declared_by(context: Context) -> Declared:
    obj, layout = context.objects.own, context.layout
    parsed = parse(obj)
    compute = Compute(
        has_infrastructure=context.has_infrastructure,
        has_bootstrap_data=bool(context.bootstrap_data(())),
        provider_id=metadata.text(obj, "spec", "providerID"),
        is_protected=_is_protected(context.objects),
    )
    if layout is None:
        return Declared(SelfManaged(compute=compute), violations=parsed.violations)
    machine = _Machine(context, layout, parsed.spec)
    connections, violations = profiles.connections_of(layout, parsed.spec, machine.role, "spec")
    is_to_be_created = context.objects.owner and not compute.provider_id
    if is_to_be_created and not profiles.image_of(parsed.spec, context.version):
        violations.append(profiles.no_default_image("spec.image", kinds.MACHINE.name))
    # A clone's azure.json is its template's.
    is_clone = metadata.annotation(obj, _CLONED_FROM) == _TEMPLATE
    credential = None if is_clone or parsed.violations else context.credential
    configs = (cloud_config(layout, credential, obj, parsed.spec),) if credential else ()
    return Declared(
        SelfManaged(cloud_configs=configs, compute=compute),
        list(machine.resources(connections)),
        parsed.violations or violations,
    )


def _is_protected(objects: Objects) -> bool:
    """Whether this is the last control plane machine of a protected cluster.

    A first machine that never became a Node holds no data, so a health check may replace it.
    """
    has_joined = objects.owner is None or bool(dig(objects.owner, "status", "nodeRef"))
    is_vital = objects.is_last_control_plane and has_joined
    return is_vital and annotations.is_protected(objects.azure_cluster)


@dataclass(frozen=True)
class _Machine:
    context: Context
    layout: Layout
    spec: AzureMachineSpec

    @property
    def site(self) -> Site:
        return self.layout.site

    @property
    def ref(self) -> Ref:
        return self.site.ref(Kind.VIRTUAL_MACHINE, metadata.name_of(self.context.objects.own))

    @property
    def labels(self) -> dict[str, str]:
        """The Machine's labels. Core copies them to the AzureMachine, which outlasts it."""
        objects = self.context.objects
        return metadata.labels_of(objects.own) | metadata.labels_of(objects.owner)

    @property
    def role(self) -> str:
        return CONTROL_PLANE if CONTROL_PLANE_LABEL in self.labels else NODE

    @property
    def zone(self) -> str | None:
        return metadata.text(self.context.machine_spec, "failureDomain") or self.spec.failureDomain

    @property
    def address(self) -> Ref | None:
        name = f"pip-{self.ref.name}"
        return self.site.ref(Kind.PUBLIC_IP, name) if self.spec.allocatePublicIP else None

    @property
    def nat_rule(self) -> Ref | None:
        api = self.layout.api if self.role == CONTROL_PLANE else None
        return api.ref.child(Kind.INBOUND_NAT_RULE, self.ref.name) if api else None

    @property
    def availability_set(self) -> Ref | None:
        """None if the cluster has zones, and until its provisioning has shown that it has none."""
        zones = metadata.status_of(self.context.objects.azure_cluster).get("failureDomains")
        if zones or self.zone or self.spec.spotVMOptions or not self.context.has_infrastructure:
            return None
        groups = (metadata.text(self.labels, label) for label in _GROUP_LABELS)
        group = CONTROL_PLANE if self.role == CONTROL_PLANE else next(filter(None, groups), "")
        name = f"{self.site.cluster_name}_{group}-as"
        return self.site.ref(Kind.AVAILABILITY_SET, name) if group else None

    def tags(self, ref: Ref, role: str = "") -> Tags:
        return self.site.tags(ref.name, role, self.site.machine_tags(self.spec.additionalTags))

    def resources(self, connections: list[Connection]) -> Iterator[Resource]:
        if self.address:
            yield public_ip(self.site, self.address, None, None)
        if self.nat_rule and (api := self.layout.api):
            properties = {
                "protocol": "Tcp",
                "backendPort": 22,
                "enableFloatingIP": False,
                "idleTimeoutInMinutes": IDLE_MINUTES,
                "frontendIPConfiguration": {"id": api.frontend_id(api.frontends[0])},
            }
            yield declare(self.nat_rule, {"properties": properties})
        interfaces = [self._interface(connections, index) for index in range(len(connections))]
        yield from interfaces
        if ref := self.availability_set:
            # Its machines share it, so none of them may keep its own tags on it.
            initial = {"sku": {"name": "Aligned"}, "tags": self.tags(ref, "common")}
            yield declare(ref, {"location": self.site.location}, initial=initial)
        yield self._virtual_machine([each.ref for each in interfaces])
        os_disk = [] if self.spec.osDisk.diffDiskSettings else ["OSDisk"]
        for suffix in (*os_disk, *(disk.nameSuffix for disk in self.spec.dataDisks or ())):
            yield declare(self.site.ref(Kind.DISK, f"{self.ref.name}_{suffix}"), {})
        yield from identities.role_assignments(self.spec, self.ref)
        if not self.spec.disableExtensionOperations:
            yield from map(self._extension, profiles.extensions_of(self.site, self.spec))

    def _interface(self, connections: list[Connection], index: int) -> Resource:
        connection, suffix = connections[index], f"-{index}" if len(connections) > 1 else ""
        ref = self.site.ref(Kind.NETWORK_INTERFACE, f"{self.ref.name}-nic{suffix}")
        dynamic = {
            "subnet": sub_resource(connection.subnet.ref),
            "privateIPAllocationMethod": "Dynamic",
        }
        routes, needs = self._routes(connection) if index == 0 else ({}, None)
        configurations = [
            {"name": "pipConfig", "properties": {**dynamic, "primary": True, **routes}},
            *(
                {"name": f"{ref.name}-{number}", "properties": {**dynamic, "primary": False}}
                for number in range(1, connection.addresses)
            ),
        ]
        properties = {
            "ipConfigurations": configurations,
            "enableIPForwarding": bool(self.spec.enableIPForwarding),
            **connection.acceleration,
        }
        if index == 0 and self.spec.dnsServers:
            properties["dnsSettings"] = {"dnsServers": self.spec.dnsServers}
        body = {"location": self.site.location, "tags": self.tags(ref), "properties": properties}
        return declare(ref, body, [needs])

    def _routes(self, connection: Connection) -> tuple[Json, Ref | None]:
        """How traffic reaches the primary address, and which of the machine's resources it uses."""
        layout, api = self.layout, self.layout.api
        if self.role == CONTROL_PLANE:
            balancers = [api, layout.control_plane_outbound]
        elif self.address:
            return {"publicIPAddress": sub_resource(self.address)}, self.address
        else:
            balancers = [] if connection.subnet.nat_gateway else [layout.node_outbound]
        pools = [{"id": each.pool_id} for each in balancers if each]
        routes = {"loadBalancerBackendAddressPools": pools} if pools else {}
        if self.nat_rule and api and not api.is_internal:
            return routes | {
                "loadBalancerInboundNatRules": [sub_resource(self.nat_rule)]
            }, self.nat_rule
        return routes, None

    def _virtual_machine(self, interfaces: list[Ref]) -> Resource:
        """The VM. Only its tags are reconciled, and the rest is sent once, at creation."""
        spec, name, availability_set = self.spec, self.ref.name, self.availability_set
        properties = merged(
            profiles.profile_of(spec, name),
            profiles.ssh_key_of(spec),
            profiles.capabilities_of(spec),
            {
                "hardwareProfile": {"vmSize": spec.vmSize},
                "osProfile": {
                    "computerName": name,
                    "allowExtensionOperations": not spec.disableExtensionOperations,
                },
                "storageProfile": {"osDisk": {"name": f"{name}_OSDisk", "deleteOption": "Delete"}},
                "networkProfile": {
                    "networkInterfaces": [
                        sub_resource(ref) | {"properties": {"primary": index == 0}}
                        for index, ref in enumerate(interfaces)
                    ]
                },
            },
        )
        storage_profile = properties["storageProfile"]
        if image := profiles.image_of(spec, self.context.version):
            storage_profile["imageReference"] = image
        disks = zip(spec.dataDisks or (), storage_profile.get("dataDisks", ()), strict=True)
        for given, disk in disks:
            disk["deleteOption"] = "Delete"
            has_cache = profiles.disk_type(given) not in _WITHOUT_CACHING
            disk.setdefault("caching", "ReadWrite" if has_cache else "None")
        if availability_set:
            properties["availabilitySet"] = sub_resource(availability_set)
        if group := spec.capacityReservationGroupID:
            properties["capacityReservation"] = {"capacityReservationGroup": {"id": group}}
        return declare(
            self.ref,
            {"location": self.site.location, "tags": self.tags(self.ref, self.role)},
            [*interfaces, availability_set],
            initial={
                "properties": properties,
                **({"zones": [self.zone]} if self.zone else {}),
                **identities.identity_body(spec),
                **profiles.plan_of(spec),
            },
            secrets=self.context.bootstrap_data(("properties",)),
        )

    def _extension(self, extension: profiles.Extension) -> Resource:
        return declare(
            self.ref.child(Kind.VM_EXTENSION, extension.name),
            {"location": self.site.location, "properties": extension.properties},
            secrets=extension.secrets(self.context.objects.own, ()),
        )

"""Valid and invalid objects of the self-managed kinds."""

import copy
from pathlib import Path

import yaml

from cluster_model.api.kinds import SELF_MANAGED_KINDS
from cluster_model.api.selfmanaged.virtual_machine import ComputeSpec, VirtualMachine
from cluster_model.api.shape import defaulted, shape_of
from tests.support.kube import INFRASTRUCTURE
from tests.support.manifests import merged
from tests.support.self_managed import SUBSCRIPTION, SelfManagedCluster

CLUSTER, MACHINE, TEMPLATE, POOL, POOL_MACHINE = SELF_MANAGED_KINDS
KEY = "c3NoLWVkMjU1MTkgQUFBQQ=="
GUID = "11111111-2222-4333-8444-555555555555"
GROUP = f"/subscriptions/{SUBSCRIPTION}/resourceGroups/demo"
_TEXT = Path(__file__).with_name("every_self_managed_field.yaml").read_text()


def _as_kind(kind, name, spec):
    return {"apiVersion": INFRASTRUCTURE, "kind": kind, "metadata": {"name": name}, "spec": spec}


def _in_other_kinds(obj):
    """A machine's example serves for a pool too, and a pool's for a machine."""
    name, spec = obj["metadata"]["name"], obj["spec"]
    if obj["kind"] == POOL:
        shared = {k: v for k, v in spec["template"].items() if k in VirtualMachine.model_fields}
        yield _as_kind(MACHINE, name, shared)
    if obj["kind"] == MACHINE:
        template = {k: v for k, v in spec.items() if k in VirtualMachine.model_fields}
        top = {k: v for k, v in spec.items() if k in ComputeSpec.model_fields}
        yield _as_kind(POOL, name, top | {"location": "westeurope", "template": template})


def with_defaults(obj):
    shape = shape_of(SELF_MANAGED_KINDS[obj["kind"]].spec)
    return obj | {"spec": defaulted(shape, obj["spec"])}


EXAMPLES = [
    copy.deepcopy(with_defaults(each))
    for obj in yaml.safe_load_all(_TEXT)
    for each in (obj, *_in_other_kinds(obj))
]


def example(kind, name, patch=None):
    obj = next(o for o in EXAMPLES if (o["kind"], o["metadata"]["name"]) == (kind, name))
    return obj | {"spec": merged(copy.deepcopy(obj["spec"]), patch or {})}


def minimal(kind, spec=None, name="demo"):
    cluster = SelfManagedCluster(spec=spec if kind == CLUSTER else None)
    adders = {MACHINE: cluster.add_machine, TEMPLATE: cluster.add_template, POOL: cluster.add_pool}
    obj = adders[kind](name, spec=spec) if kind in adders else cluster.azure_cluster
    return _as_kind(kind, name, obj["spec"])


def network(**fields):
    return {"networkSpec": fields}


def rule(name="web", priority=200, port="443", **more):
    anywhere = dict.fromkeys(("source", "sourcePorts", "destination"), "*")
    usual = {"name": name, "protocol": "Tcp", "priority": priority, "destinationPorts": port}
    return merged(usual | anywhere, more)


def with_rules(*rules, role="node"):
    return network(
        subnets=[{"name": "a", "role": role, "securityGroup": {"securityRules": [*rules]}}]
    )


def _left_rule(name, description, priority, port):
    return rule(name, priority, port, description=description, direction="Inbound", action="Allow")


_VNET = f"{GROUP}/providers/Microsoft.Network/virtualNetworks/demo-vnet"
_HOST = "demo-HASH.westeurope.cloudapp.azure.com"
LEFT_BY_CAPZ = {
    CLUSTER: {
        "azureEnvironment": "AzurePublicCloud",
        "resourceGroup": "demo",
        "bastionSpec": {},
        "controlPlaneEnabled": True,
        "controlPlaneEndpoint": {"host": _HOST, "port": 6443},
        "networkSpec": {
            "vnet": {
                "name": "demo-vnet",
                "resourceGroup": "demo",
                "id": _VNET,
                "cidrBlocks": ["10.0.0.0/8"],
                "tags": {"sigs.k8s.io_cluster-api-provider-azure_cluster_demo": "owned"},
            },
            "subnets": [
                {
                    "name": "control-plane-subnet",
                    "role": "control-plane",
                    "id": f"{_VNET}/subnets/control-plane-subnet",
                    "cidrBlocks": ["10.0.0.0/16"],
                    "natGateway": {"name": "", "ip": {"name": ""}},
                    "routeTable": {"name": "demo-node-routetable"},
                    "securityGroup": {
                        "name": "demo-controlplane-nsg",
                        "securityRules": [
                            _left_rule("allow_ssh", "Allow SSH", 2200, "22"),
                            _left_rule("allow_apiserver", "Allow K8s API Server", 2201, "6443"),
                        ],
                    },
                },
                {
                    "name": "node-subnet",
                    "role": "node",
                    "id": f"{_VNET}/subnets/node-subnet",
                    "cidrBlocks": ["10.1.0.0/16"],
                    "natGateway": {
                        "id": f"{GROUP}/providers/Microsoft.Network/natGateways/demo-node-natgw-1",
                        "name": "demo-node-natgw-1",
                        "ip": {"name": "pip-demo-node-natgw-1"},
                    },
                    "routeTable": {"name": "demo-node-routetable"},
                    "securityGroup": {"name": "demo-node-nsg"},
                },
            ],
            "apiServerLB": {
                "name": "demo-public-lb",
                "type": "Public",
                "sku": "Standard",
                "idleTimeoutInMinutes": 4,
                "backendPool": {"name": "demo-public-lb-backendPool"},
                "frontendIPs": [
                    {
                        "name": "demo-public-lb-frontEnd",
                        "publicIP": {"name": "pip-demo-apiserver", "dnsName": _HOST},
                    }
                ],
            },
        },
    },
    MACHINE: {
        "identity": "None",
        "osDisk": {"cachingType": "None"},
        "dataDisks": [{"nameSuffix": "a", "diskSizeGB": 8, "lun": 0, "cachingType": "ReadWrite"}],
        "diagnostics": {"boot": {"storageAccountType": "Managed"}},
        "networkInterfaces": [{"privateIPConfigs": 1, "subnetName": "node-subnet"}],
    },
}
"""What CAPZ writes into the builders' objects, as merge patches."""

_DISK = {"nameSuffix": "a", "diskSizeGB": 8}
_ULTRA = {"storageAccountType": "UltraSSD_LRS"}
_INTERNAL = {"type": "Internal"}
_SET = {"id": f"{GROUP}/providers/Microsoft.Compute/diskEncryptionSets/k"}
_EXTENSION = {"name": "a", "publisher": "p", "version": "1"}
_GALLERY = {"gallery": "g", "name": "n", "version": "1", "subscriptionID": "s"}
_REFUSED_SPECS = {
    CLUSTER: [
        (network(subnets=[{"name": "a"}]), "subnets"),
        (with_rules(rule(sources=["10.0.0.0/8"])), "source"),
        (with_rules(rule(destination=None)), "securityRules"),
        (with_rules(rule(priority=99)), "priority"),
        (network(apiServerLB={"type": "Private"}), "apiServerLB.type"),
        (network(apiServerLB={"sku": "Basic"}), "apiServerLB.sku"),
        (network(apiServerLB={"frontendIPsCount": 2}), "apiServerLB"),
        (network(apiServerLB=_INTERNAL | {"frontendIPs": [{"publicIP": {}}]}), "apiServerLB"),
        (network(nodeOutboundLB=_INTERNAL), "nodeOutboundLB"),
        (network(controlPlaneOutboundLB={}), "controlPlaneOutboundLB"),
        (network(apiServerLB={}, privateDNSZoneName="a.test"), "privateDNSZoneName"),
        (network(privateDNSZoneName="a/../b"), "privateDNSZoneName"),
        (network(privateDNSZoneResourceGroup="zones"), "privateDNSZoneResourceGroup"),
    ],
    MACHINE: [
        ({"image": {}}, "image"),
        ({"image": {"computeGallery": _GALLERY}}, "computeGallery"),
        ({"osDisk": {"osType": "linux"}}, "osType"),
        ({"osDisk": {"managedDisk": {"storageAccountType": "Fast"}}}, "storageAccountType"),
        ({"osDisk": {"managedDisk": _ULTRA}}, "storageAccountType"),
        (
            {"osDisk": {"managedDisk": {"securityProfile": {"diskEncryptionSet": _SET}}}},
            "diskEncryptionSet",
        ),
        (
            {
                "osDisk": {
                    "managedDisk": {"diskEncryptionSet": _SET},
                    "diffDiskSettings": {"option": "Local"},
                    "cachingType": "ReadOnly",
                }
            },
            "diskEncryptionSet",
        ),
        ({"osDisk": {"diffDiskSettings": {"option": "Local"}}}, "cachingType"),
        ({"dataDisks": [_DISK, _DISK]}, "dataDisks"),
        (
            {"dataDisks": [_DISK | {"managedDisk": _ULTRA, "cachingType": "ReadOnly"}]},
            "cachingType",
        ),
        ({"diagnostics": {"boot": {"storageAccountType": "UserManaged"}}}, "userManaged"),
        ({"securityProfile": {"uefiSettings": {"vTpmEnabled": True}}}, "securityType"),
        ({"subnetName": "a", "networkInterfaces": [{}]}, "networkInterfaces"),
        ({"vmExtensions": [_EXTENSION, _EXTENSION]}, "vmExtensions"),
        ({"vmExtensions": [_EXTENSION], "disableExtensionOperations": True}, "vmExtensions"),
        ({"identity": "UserAssigned"}, "userAssignedIdentities"),
        ({"userAssignedIdentities": [{"providerID": "azure:///a"}]}, "providerID"),
        ({"systemAssignedIdentityRole": {}}, "systemAssignedIdentityRole"),
        ({"systemAssignedIdentityRole": {"scope": "/subscriptions/../a"}}, "scope"),
        ({"roleAssignmentName": "mine"}, "roleAssignmentName"),
    ],
    TEMPLATE: [({"roleAssignmentName": GUID}, "spec.template.spec")],
    POOL: [
        ({"strategy": {"rollingUpdate": {"maxSurge": 0}}}, "maxUnavailable"),
        ({"strategy": {"rollingUpdate": {"maxSurge": "many"}}}, "maxSurge"),
    ],
}
_PLAIN_HTTP = {"boot": {"userManaged": {"storageAccountURI": "http://a.test"}}}
_NO_SECURE_BOOT = {"uefiSettings": {"secureBootEnabled": False}}
REFUSED = [
    *((minimal(kind, s), field) for kind, cases in _REFUSED_SPECS.items() for s, field in cases),
    (minimal(CLUSTER, name="a" * 45), "metadata.name"),
    *(
        (example(MACHINE, "confidential", patch), field)
        for patch, field in (
            ({"securityProfile": {"securityType": "TrustedLaunch"}}, "securityProfile"),
            ({"securityProfile": _NO_SECURE_BOOT}, "securityProfile"),
            ({"diagnostics": _PLAIN_HTTP}, "storageAccountURI"),
            ({"roleAssignmentName": GUID.replace("5", "6")}, "roleAssignmentName"),
        )
    ),
]
"""Objects that cannot be created, each with the field that the error names."""

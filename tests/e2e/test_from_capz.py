"""Objects and Azure resources as CAPZ leaves them come up Ready, with no node touched."""

import base64
import hashlib

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support import outsider
from tests.support.manifests import VERSION
from tests.support.outsider import written

PREFIX = "sigs.k8s.io_cluster-api-provider-azure_"
TAGS = {f"{PREFIX}cluster_demo": "owned", f"{PREFIX}role": "common", "Name": "demo", "env": "prod"}
LABELS = {"cluster.x-k8s.io/cluster-name": "demo"}
CONTROL_PLANE_FINALIZER = "azuremanagedcontrolplane.infrastructure.cluster.x-k8s.io"
NODE_GROUP = "MC_demo_demo_westeurope"
POOL_DEFAULTS = {"osType": "Linux", "osDiskType": "Managed", "scaleDownMode": "Delete"}


def azure_as_capz_left_it(env, ssh_key):
    outsider.make_group(env, tags=TAGS)
    vnet = outsider.make_vnet(env, "demo", {"demo": "10.240.0.0/16"}, tags=TAGS)
    pool = {**POOL_DEFAULTS, "vnetSubnetID": f"{vnet}/subnets/demo", "osDiskSizeGB": 0}
    scaled = {"enableAutoScaling": True, "minCount": 1, "maxCount": 5, "count": 3}
    properties = {
        "nodeResourceGroup": NODE_GROUP,
        "enableRBAC": True,
        "servicePrincipalProfile": {"clientId": "msi"},
        "linuxProfile": {
            "adminUsername": "azureuser",
            "ssh": {"publicKeys": [{"keyData": ssh_key}]},
        },
        "networkProfile": {"networkPlugin": "azure", "loadBalancerSku": "standard"},
        "oidcIssuerProfile": {"enabled": False},
        "agentPoolProfiles": [
            outsider.profile("pool0", **pool, count=2, enableAutoScaling=False),
            outsider.profile("pool1", "User", **pool, **scaled, nodeLabels={"team": "a"}),
        ],
    }
    patch = {"tags": TAGS, "sku": {"name": "Base", "tier": "Free"}, "properties": properties}
    return outsider.make_cluster(env, patch=patch)


def objects_as_capz_left_them(env, ssh_key, endpoint):
    subnet = {"name": "demo", "cidrBlock": "10.240.0.0/16"}
    network = {"name": "demo", "resourceGroup": "demo", "cidrBlock": "10.0.0.0/8", "subnet": subnet}
    defaults = {
        "additionalTags": {"env": "prod"},
        "controlPlaneEndpoint": endpoint,
        "dnsPrefix": "demo",
        "enablePreviewFeatures": False,
        "identity": {"type": "SystemAssigned"},
        "loadBalancerSKU": "Standard",
        "networkPlugin": "azure",
        "nodeResourceGroupName": NODE_GROUP,
        "oidcIssuerProfile": {"enabled": False},
        "sku": {"tier": "Free"},
        "sshPublicKey": base64.b64encode(ssh_key.encode()).decode(),
        "virtualNetwork": network,
    }
    pool = {**POOL_DEFAULTS, "subnetName": "demo", "version": VERSION}
    scaled = {"scaling": {"minSize": 1, "maxSize": 5}, "nodeLabels": {"team": "a"}}
    manifest = env.manifest(control_plane=defaults, pools={"pool0": pool, "pool1": pool | scaled})
    manifest.cluster["spec"] |= {"paused": True, "controlPlaneEndpoint": endpoint}
    suffix = hashlib.sha224(f"{env.namespace}-demo".encode()).hexdigest()
    finalizers = {
        "Cluster": "cluster.cluster.x-k8s.io",
        "MachinePool": "machinepool.cluster.x-k8s.io",
        "AzureManagedControlPlane": CONTROL_PLANE_FINALIZER,
        "AzureManagedMachinePool": "azurecluster.infrastructure.cluster.x-k8s.io",
        "AzureClusterIdentity": f"{CONTROL_PLANE_FINALIZER}/{suffix}",
    }
    for item in manifest:
        if finalizer := finalizers.get(item["kind"]):
            item["metadata"] |= {"finalizers": [finalizer], "labels": LABELS}
    managed_by = {"cluster.x-k8s.io/replicas-managed-by": "true"}
    manifest.machine_pools["pool1"]["metadata"]["annotations"] = managed_by
    return manifest


def secrets_as_capz_left_them(control_plane):
    owner = {key: control_plane[key] for key in ("apiVersion", "kind")}
    owner |= {"name": "demo", "uid": control_plane["metadata"]["uid"], "controller": True}
    for name, labels, data in [
        ("demo-kubeconfig", LABELS, {"value": "stale"}),
        ("demo-ca", {}, {"tls.crt": "stale", "tls.key": "foo"}),
    ]:
        metadata = {"name": name, "labels": labels, "ownerReferences": [owner]}
        yield {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}


@pytest.mark.long
def test_a_cluster_moves_over_from_capz(env):
    public_key = rsa.generate_private_key(65537, 2048).public_key()
    openssh = serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
    ssh_key = public_key.public_bytes(*openssh).decode() + "\n"
    original = azure_as_capz_left_it(env, ssh_key)
    endpoint = {"host": original["properties"]["fqdn"], "port": 443}
    manifest = objects_as_capz_left_them(env, ssh_key, endpoint)
    env.apply(manifest.without(manifest.control_plane))
    env.apply(secrets_as_capz_left_them(env.apply(manifest.control_plane)))
    status = {"ready": True, "initialized": True, "version": VERSION}
    env.patch("amcp", "demo", {"status": status}, subresource="status")
    resources = env.azure.resources()

    env.patch_spec("Cluster", "demo", paused=False)
    env.wait_ready(manifest)
    env.assert_quiet()
    assert written(env) == ["PATCH managedClusters/demo"]
    assert outsider.operation_kinds(env) == ["cluster_tags"]
    assert env.azure.resources().keys() == resources.keys()
    assert env.azure.get(env.azure.cluster_id())["tags"].items() > TAGS.items()
    assert len(env.get("ammp", "demo-pool1")["spec"]["providerIDList"]) == 3
    assert env.get("Secret", "demo-kubeconfig")["type"] == "Opaque"
    assert "server:" in env.secret("demo-kubeconfig")["value"]
    assert "BEGIN CERTIFICATE" in env.secret("demo-ca")["tls.crt"]

    # aksflow deletes what CAPZ would have deleted, and clears CAPZ's finalizers.
    outsider.tear_down(env, manifest)
    assert env.azure.resources() == {}

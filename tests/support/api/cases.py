"""Objects that must be refused at creation, both offline and by the API server."""

from cluster_model.api.markers import Matches
from tests.support.api.examples import (
    CLUSTER,
    CONTROL_PLANE,
    IDENTITY,
    MACHINE_POOL,
    POOL,
    example_with,
    full,
    leaves_of,
    minimal,
    with_value,
)
from tests.support.change_policies import approval, policy, stage
from tests.support.cluster_operations import ROTATION, operation

ID = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/things/a"
OWNED = "sigs.k8s.io_cluster-api-provider-azure_cluster_x"


def _edit(kind, path, value, error_path=None):
    """The example that has the field, with another value there."""
    item = with_value(example_with(kind, f"spec.{path}"), f"spec.{path}", value)
    return item, "spec." + (error_path or path).replace("[]", "[0]")


def _control_plane(error_path, **spec):
    return minimal(CONTROL_PLANE, spec), f"spec.{error_path}"


def _pool(error_path, **spec):
    return minimal(POOL, spec), f"spec.{error_path}"


def _window(error_path, **fields):
    window = {"type": "ClusterUpgrade", "startTime": "01:00", **fields}
    return _control_plane(f"maintenanceWindows[0].{error_path}", maintenanceWindows=[window])


def _policy(error_path, *stages, **spec):
    return policy(*stages or [stage("dev")], **spec), f"spec.{error_path}"


def _stage(field, value, below=""):
    return _policy(f"stages[0].{field}{below}", stage("dev") | {field: value})


def _change_window(field, value):
    return _stage("windows", [{"start": "02:00", "duration": "1h", field: value}], f"[0].{field}")


def _approval(field, value):
    item = approval("default", "demo", "0" * 16, "alice")
    del item["metadata"]["namespace"]
    return item | {"spec": item["spec"] | {field: value}}, f"spec.{field}"


def _nested(path):
    value = [{}] if path.endswith("Profiles") else "x"
    for step in reversed(path.split(".")):
        value = {step: value}
    return value


def _mismatches():
    """Every field with a pattern, set to a value that would redirect a URL."""
    for kind in (CONTROL_PLANE, POOL, IDENTITY, CLUSTER, MACHINE_POOL):
        for path, shape in leaves_of(kind).items():
            matches = (shape.item or shape).markers_of(Matches)
            if matches and example_with(kind, path) and "dnsServiceIP" not in path:
                yield _edit(kind, path.removeprefix("spec."), ["/?"] if shape.item else "/?")


_ENDPOINT = "virtualNetwork.subnet.privateEndpoints"
_KMS = "securityProfile.azureKeyVaultKms"
_PODS = {"podSubnet": {"name": "pods", "cidrBlock": "10.241.0.0/16"}}
_DAYTIME = {"start": "07:00", "duration": "12h"}
_PROVISIONING = {"nodeProvisioningProfile": {"mode": "Auto"}}
_POOL_REF = "template.spec.infrastructureRef"

REFUSED = [
    *_mismatches(),
    (minimal(CONTROL_PLANE, name="my-windows"), "metadata.name"),
    (minimal(CONTROL_PLANE, name="a.b"), "metadata.name"),
    (minimal(CONTROL_PLANE, name="a" * 64), "metadata.name"),
    _control_plane("version", version=None),
    _control_plane("version", version=1.33),
    _control_plane("version", version="1"),
    _control_plane("location", location=""),
    _control_plane("resourceGroupName", resourceGroupName=".."),
    _control_plane("resourceGroupName", resourceGroupName="a%2Fb"),
    _control_plane("resourceGroupName", resourceGroupName="a\n"),
    _control_plane("sshPublicKey", sshPublicKey="ssh-rsa AAAA"),
    _control_plane("supportPlan", supportPlan="AKSLongTermSupport", sku={"tier": "Standard"}),
    _control_plane("sku.tier", sku={"tier": "Gold"}),
    _control_plane("additionalTags", additionalTags={"AksFlow-Owner": "me"}),
    _control_plane("additionalTags", additionalTags={OWNED: "owned"}),
    _control_plane("dnsServiceIP", dnsServiceIP="10.0.0.11"),
    _control_plane("dnsServiceIP", dnsServiceIP="dns.10"),
    _control_plane("identityRef.name", identityRef={"name": None}),
    _control_plane("virtualNetwork.cidrBlock", virtualNetwork={"cidrBlock": "172.16.0.0/12"}),
    _control_plane("virtualNetwork.cidrBlock", virtualNetwork={"cidrBlock": "10.0.0.0"}),
    _edit(CONTROL_PLANE, "virtualNetwork.ipv6CidrBlock", "10.0.0.0/8"),
    _control_plane("virtualNetwork.ipv6CidrBlock", virtualNetwork={"ipv6CidrBlock": "fd01::/48"}),
    _control_plane(
        "virtualNetwork.managedByAKS", virtualNetwork={"managedByAKS": True, "name": "a"}
    ),
    _control_plane("networkPluginMode", networkPluginMode="overlay", networkPlugin="kubenet"),
    _control_plane("networkPolicy", networkPolicy="cilium", networkDataplane="azure"),
    _control_plane("networkDataplane", networkDataplane="cilium"),
    _control_plane("ipFamilies", ipFamilies=["IPv6"]),
    _control_plane("ipFamilies", ipFamilies=["IPv4", "IPv6"]),
    _control_plane("ipFamilies", virtualNetwork={"ipv6CidrBlock": "fd00::/48"}),
    _control_plane("virtualNetwork.podSubnet", virtualNetwork=_PODS, networkPlugin="kubenet"),
    _control_plane("virtualNetwork.managedByAKS", virtualNetwork=_PODS | {"managedByAKS": True}),
    _control_plane(
        "loadBalancerProfile",
        loadBalancerProfile={"managedOutboundIPs": 2},
        outboundType="userDefinedRouting",
    ),
    _control_plane("nodeProvisioningProfile.mode", **_PROVISIONING, networkPolicy="calico"),
    _control_plane("powerState", **_PROVISIONING, powerState="Stopped"),
    _control_plane("powerSchedule", **_PROVISIONING, powerSchedule={"running": [_DAYTIME]}),
    _control_plane("powerSchedule.running", powerSchedule={"running": []}),
    _control_plane(
        "powerSchedule.running[0].timeZone",
        powerSchedule={"running": [_DAYTIME | {"timeZone": "Mars/Olympus"}]},
    ),
    _control_plane(
        "autoUpgradeProfile.nodeOSUpgradeChannel",
        autoUpgradeProfile={"upgradeChannel": "node-image", "nodeOSUpgradeChannel": "None"},
    ),
    _edit(CONTROL_PLANE, f"{_ENDPOINT}[].memberNames", ["one"]),
    _control_plane("disableLocalAccounts", disableLocalAccounts=True),
    _control_plane("identity.userAssignedIdentityResourceID", identity={"type": "UserAssigned"}),
    _control_plane(
        "loadBalancerProfile", loadBalancerProfile={"managedOutboundIPs": 1, "outboundIPs": [ID]}
    ),
    _control_plane("addonProfiles", addonProfiles=[{"name": "a", "enabled": True}] * 2),
    _edit(CONTROL_PLANE, "apiServerAccessProfile.authorizedIPRanges", ["203.0.113.7"]),
    _edit(
        CONTROL_PLANE,
        "apiServerAccessProfile.enablePrivateCluster",
        False,
        "apiServerAccessProfile.privateDNSZone",
    ),
    _edit(CONTROL_PLANE, f"{_ENDPOINT}[].privateIPAddresses", ["10.9.9.9"], _ENDPOINT),
    _edit(CONTROL_PLANE, f"{_ENDPOINT}[].privateLinkServiceConnections", []),
    _edit(CONTROL_PLANE, "identity", None, _KMS),
    _edit(CONTROL_PLANE, f"{_KMS}.keyVaultResourceID", None),
    _edit(CONTROL_PLANE, "oidcIssuerProfile", None, "securityProfile.workloadIdentity"),
    _edit(CONTROL_PLANE, "extensions[].autoUpgradeMinorVersion", True, "extensions[].version"),
    _edit(CONTROL_PLANE, "extensions[].scope.scopeType", "Namespace"),
    _edit(CONTROL_PLANE, "maintenanceWindows[].notAllowedDates[].end", "2029-01-01"),
    _window("frequency"),
    _window("frequency", frequency="Daily"),
    _window("interval", dayOfWeek="Monday", interval=5),
    *(
        _control_plane("armOverlay", armOverlay=_nested(path))
        for path in (
            "id",
            "name",
            "location",
            "tags.aksflow-owner",
            "properties.agentPoolProfiles",
            "properties.kubernetesVersion",
            "properties.powerState.code",
            "properties.windowsProfile.adminPassword",
            "properties.servicePrincipalProfile.secret",
        )
    ),
    *(
        _pool("armOverlay", armOverlay=_nested(path))
        for path in (
            "name",
            "properties.mode",
            "properties.orchestratorVersion",
            "properties.tags.aksflow-replaces",
        )
    ),
    (minimal(POOL, {"name": None}, "demo-pool0"), "spec.name"),
    _pool("name", mode="User", osType="Windows", name="windows"),
    _pool("osType", osType="Windows"),
    _pool("scaleSetPriority", scaleSetPriority="Spot"),
    _pool("scaling.minSize", scaling={"minSize": 0, "maxSize": 1}),
    _pool("scaling.minSize", scaling={"minSize": 3, "maxSize": 2}),
    _pool("scaling.maxSize", scaling={"minSize": 3}),
    _pool("maxPods", maxPods=9),
    _pool("upgradeSettings.maxUnavailable", upgradeSettings={"maxUnavailable": "1"}),
    _pool(
        "upgradeSettings", mode="User", scaleSetPriority="Spot", upgradeSettings={"maxSurge": "1"}
    ),
    _pool("availabilityZones[0]", availabilityZones=[1]),
    _pool("nodeLabels", nodeLabels={"kubernetes.azure.com/mode": "x"}),
    _pool("nodePublicIPPrefixID", nodePublicIPPrefixID=ID),
    _pool("linuxOSConfig.swapFileSizeMB", linuxOSConfig={"swapFileSizeMB": 1}),
    _edit(POOL, "kubeletConfig.imageGcLowThreshold", 90),
    _edit(POOL, "linuxOSConfig.sysctls.netIpv4IPLocalPortRange", "50000 40000"),
    _edit(POOL, "linuxOSConfig.sysctls.netIpv4IPLocalPortRange", "any"),
    (minimal(IDENTITY, {"clientSecret": None}), "spec.clientSecret.name"),
    *(
        (minimal(IDENTITY, {field: "x"}), f"spec.{field}")
        for field in (
            "resourceID",
            "userAssignedIdentityCredentialsPath",
            "userAssignedIdentityCredentialsCloudType",
        )
    ),
    _edit(CLUSTER, "clusterNetwork.pods.cidrBlocks", ["10.0.0.0/16", "10.1.0.0/16"]),
    *(
        _edit(kind, f"{ref}.kind", other, ref)
        for kind, ref in (
            (CLUSTER, "controlPlaneRef"),
            (CLUSTER, "infrastructureRef"),
            (MACHINE_POOL, _POOL_REF),
        )
        for other in ("AWSMachinePool",)
    ),
    _edit(MACHINE_POOL, "replicas", -1),
    _edit(MACHINE_POOL, "template.spec.clusterName", "other"),
    (full(MACHINE_POOL, {"template": {"spec": {"taints": [{}]}}}), "spec.template.spec.taints"),
    _policy("gate[0]", gate=["Reboot"]),
    _policy("settle", settle="1 minute"),
    _policy("stages", stage("dev"), stage("dev")),
    _stage("name", "Dev"),
    _stage("soak", "2d"),
    _stage("approval", "Yes"),
    *(_stage("maxConcurrent", limit) for limit in (0, "0%", "101%", "all")),
    _stage(
        "selector",
        {"matchExpressions": [{"key": "env", "operator": "In"}]},
        ".matchExpressions[0].values",
    ),
    _change_window("start", "2am"),
    *(_change_window("duration", length) for length in ("0s", "169h")),
    *(
        _change_window("timeZone", zone)
        for zone in ("Mars/Olympus", "Local", "+02:00", "localtime")
    ),
    _approval("digest", "latest"),
    (operation(type="Reboot"), "spec.type"),
    (operation(cluster="Demo"), "spec.clusterName"),
    (operation(pools=[]), "spec.pools"),
    (operation(type=ROTATION, pools=["pool0"]), "spec.pools"),
]

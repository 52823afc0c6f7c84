"""Whether Azure holds what a manifest declares.

It reads the manifest's own fields and the simulator's own resources, and shares no code with the
engine: a fault in the assembly or the diff cannot hide itself here.
"""

from tests.chaos.specs import DECLARED, DECLARED_RANGES, at

_ANY = object()
_BALANCER = "properties.networkProfile.loadBalancerProfile"
_WINDOWS = {
    "ClusterUpgrade": "aksmanagedautoupgradeschedule",
    "NodeOSUpgrade": "aksmanagednodeosupgradeschedule",
}

# The manifest's field: where Azure shows it, and what it must be when the manifest is silent.
_CLUSTER = {
    "sku.tier": ("sku.tier", "Free"),
    "identity.type": ("identity.type", "SystemAssigned"),
    "dnsPrefix": ("properties.dnsPrefix", _ANY),
    "networkPluginMode": ("properties.networkProfile.networkPluginMode", None),
    "networkPolicy": ("properties.networkProfile.networkPolicy", _ANY),
    "httpProxyConfig.httpsProxy": ("properties.httpProxyConfig.httpsProxy", None),
    "loadBalancerProfile.managedOutboundIPs": (f"{_BALANCER}.managedOutboundIPs.count", 1),
    "loadBalancerProfile.idleTimeoutInMinutes": (f"{_BALANCER}.idleTimeoutInMinutes", 30),
    "aadProfile.adminGroupObjectIDs": ("properties.aadProfile.adminGroupObjectIDs", None),
    "disableLocalAccounts": ("properties.disableLocalAccounts", None),
    "autoUpgradeProfile": ("properties.autoUpgradeProfile", _ANY),
    "workloadAutoScalerProfile": ("properties.workloadAutoScalerProfile", _ANY),
    "azureMonitorProfile": ("properties.azureMonitorProfile", _ANY),
    "autoscalerProfile.expander": ("properties.autoScalerProfile.expander", "random"),
    "autoscalerProfile.scanInterval": ("properties.autoScalerProfile.scan-interval", "10s"),
    "oidcIssuerProfile": ("properties.oidcIssuerProfile", _ANY),
    "securityProfile.imageCleaner": ("properties.securityProfile.imageCleaner", None),
    "securityProfile.workloadIdentity": ("properties.securityProfile.workloadIdentity", None),
    "securityProfile.defender.securityMonitoring": (
        "properties.securityProfile.defender.securityMonitoring",
        None,
    ),
    "armOverlay.properties": ("properties", _ANY),
    "powerState": ("properties.powerState.code", "Running"),
}
_POOL = {
    "mode": ("mode", _ANY),
    "sku": ("vmSize", _ANY),
    "osType": ("osType", "Linux"),
    "osSKU": ("osSKU", _ANY),
    "osDiskSizeGB": ("osDiskSizeGB", _ANY),
    "maxPods": ("maxPods", _ANY),
    "availabilityZones": ("availabilityZones", None),
    "scaleDownMode": ("scaleDownMode", "Delete"),
    "scaleSetPriority": ("scaleSetPriority", "Regular"),
    "scaling.minSize": ("minCount", None),
    "scaling.maxSize": ("maxCount", None),
    "upgradeSettings.maxSurge": ("upgradeSettings.maxSurge", "10%"),
    "upgradeSettings.drainTimeoutInMinutes": ("upgradeSettings.drainTimeoutInMinutes", 30),
    "enableEncryptionAtHost": ("enableEncryptionAtHost", False),
    "enableNodePublicIP": ("enableNodePublicIP", False),
    "enableFIPS": ("enableFIPS", False),
    "kubeletConfig.podMaxPids": ("kubeletConfig.podMaxPids", None),
    "kubeletConfig.cpuManagerPolicy": ("kubeletConfig.cpuManagerPolicy", None),
    "linuxOSConfig.sysctls": ("linuxOSConfig.sysctls", None),
}


def group_id(manifest, group=None):
    spec = manifest.control_plane["spec"]
    group = group or spec["resourceGroupName"]
    return f"/subscriptions/{spec['subscriptionID']}/resourcegroups/{group}".lower()


def cluster_id(manifest):
    provider = "providers/microsoft.containerservice"
    return f"{group_id(manifest)}/{provider}/managedclusters/{manifest.name}"


def pool_id(manifest, pool):
    return f"{cluster_id(manifest)}/agentpools/{pool}"


def node_group_id(manifest):
    spec = manifest.control_plane["spec"]
    return group_id(manifest, f"mc_{spec['resourceGroupName']}_{manifest.name}_{spec['location']}")


def groups_of(manifest):
    network = at(manifest.control_plane, "spec.virtualNetwork.resourceGroup")
    return {group_id(manifest, group) for group in (None, network)}


def filled_by_azure(manifest):
    """The IDs under which Azure creates resources of its own."""
    return [node_group_id(manifest)]


def declared(manifest):
    """By the ID of each resource that must exist, what yields its (field, wanted, found)."""
    spec, cluster = manifest.control_plane["spec"], cluster_id(manifest)
    found = {group_id(manifest): exists, cluster: comparing(_cluster, spec)}
    for name in manifest.pools:
        found[pool_id(manifest, name)] = comparing(_pool, manifest, name)
    for extension in spec.get("extensions", ()):
        provider = "providers/microsoft.kubernetesconfiguration"
        key = f"{cluster}/{provider}/extensions/{extension['name']}"
        found[key] = comparing(_extension, extension)
    for window in spec.get("maintenanceWindows", ()):
        key = f"{cluster}/maintenanceconfigurations/{_WINDOWS[window['type']]}"
        found[key] = comparing(_window, window)
    if member := spec.get("fleetsMember"):
        fleets = f"{group_id(manifest, member['managerResourceGroup'])}/providers"
        key = f"{fleets}/microsoft.containerservice/fleets/{member['managerName']}/members"
        found[f"{key}/{manifest.name}"] = comparing(_member, member)
    if not (network := spec.get("virtualNetwork", {})).get("managedByAKS"):
        group, subnet = group_id(manifest, network.get("resourceGroup")), network.get("subnet", {})
        provider = f"{group}/providers/microsoft.network"
        vnet = f"{provider}/virtualnetworks/{network.get('name', manifest.name)}"
        found |= {group: exists, vnet: exists}
        found[f"{vnet}/subnets/{subnet.get('name', manifest.name)}"] = comparing(_subnet, subnet)
        for endpoint in subnet.get("privateEndpoints", ()):
            key = f"{provider}/privateendpoints/{endpoint['name']}"
            found[key] = comparing(_tags, spec)
    return found


def mismatches(declarations, resources):
    """Compares what `declared` returns with the simulator's dump of the subscription."""
    for key, compare in declarations.items():
        if (body := resources.get(key)) is None:
            yield f"{short(key)} is missing"
            continue
        state = at(body, "properties.provisioningState") or "Succeeded"
        for field, wanted, found in [("state", "Succeeded", state), *compare(body)]:
            if not _fits(wanted, found):
                yield f"{short(key)}: {field} is {found!r}, not {wanted!r}"


def short(resource_id):
    parts = resource_id.lower().split("/")
    return "/".join([parts[4], *(part for part in parts[7:] if part)]) if parts[4:] else resource_id


def comparing(compare, *wanted):
    return lambda body: compare(*wanted, body)


def exists(body):
    return ()


def _cluster(spec, body):
    properties = body["properties"]
    yield from _by_table(_CLUSTER, spec, body)
    yield from _tags(spec, body)
    yield "version", _version(spec["version"]), properties["currentKubernetesVersion"]
    identities = at(body, "identity.userAssignedIdentities") or {}
    identity = at(spec, "identity.userAssignedIdentityResourceID")
    yield "identities", [identity] if identity else [], list(identities)
    field = "apiServerAccessProfile.authorizedIPRanges"
    ranges = [each for each in at(properties, field) or () if each in DECLARED_RANGES]
    yield field, at(spec, field) or [], ranges
    for addon in spec.get("addonProfiles", ()):
        found = at(properties, f"addonProfiles.{addon['name']}") or {}
        yield addon["name"], addon["enabled"], found.get("enabled", False)
        if addon["enabled"]:
            yield declared_pairs(
                f"{addon['name']} config", addon.get("config"), found.get("config")
            )


def _tags(spec, body):
    yield declared_pairs("tags", spec.get("additionalTags"), body.get("tags"))


def _pool(manifest, name, body):
    spec, properties = manifest.pools[name]["spec"], body["properties"]
    control_plane, machines = manifest.control_plane["spec"], manifest.machine_pools[name]["spec"]
    yield from _by_table(_POOL, spec, properties)
    yield declared_pairs("labels", spec.get("nodeLabels"), properties.get("nodeLabels"))
    yield declared_pairs("tags", spec.get("additionalTags"), properties.get("tags"))
    taints = [f"{t['key']}={t['value']}:{t['effect']}" for t in spec.get("taints", ())]
    yield "taints", taints, [t for t in properties.get("nodeTaints", ()) if t.startswith(DECLARED)]
    yield "autoscaling", "scaling" in spec, properties["enableAutoScaling"]
    if "scaling" not in spec and control_plane.get("powerState") != "Stopped":
        yield "count", machines["replicas"], properties["count"]

    running = properties["currentOrchestratorVersion"]
    wanted = _version(at(machines, "template.spec.version") or control_plane["version"])
    # An upgrade under a channel takes every pool along, whatever version it names.
    carried = "autoUpgradeProfile" in control_plane and _numbers(running) > _numbers(wanted)
    yield "version", running if carried else wanted, running


def _extension(spec, body):
    properties = body["properties"]
    yield "type", spec["extensionType"], properties["extensionType"]
    yield "upgrades", "version" not in spec, properties["autoUpgradeMinorVersion"]
    yield "version", spec.get("version", _ANY), properties.get("version")
    field = "configurationSettings"
    yield declared_pairs(field, spec.get(field), properties.get(field))


def _window(spec, body):
    window = body["properties"]["maintenanceWindow"]
    yield "startTime", spec["startTime"], window["startTime"]
    days = [spec[field] for field in ("dayOfWeek", "dayOfMonth", "weekIndex") if field in spec]
    shown = [value for schedule in window["schedule"].values() for value in schedule.values()]
    yield "schedule", [spec.get("interval", 1), *days], shown


def _member(spec, body):
    yield "group", spec["group"], body["properties"].get("group")


def _subnet(spec, body):
    properties = body["properties"]
    yield "range", spec.get("cidrBlock", _ANY), properties.get("addressPrefix")
    wanted, found = (
        [endpoint["service"] for endpoint in each.get("serviceEndpoints") or ()]
        for each in (spec, properties)
    )
    yield "serviceEndpoints", wanted, found


def _by_table(table, spec, body):
    """Azure leaves out a field that is at its default."""
    for field, (path, default) in table.items():
        wanted, found = (default if v is None else v for v in (at(spec, field), at(body, path)))
        yield field, wanted, None if found is _ANY else found


def declared_pairs(field, wanted, found):
    ours = [pair for pair in (found or {}).items() if pair[0].startswith(DECLARED)]
    return field, list((wanted or {}).items()), ours


def _fits(wanted, found):
    if isinstance(wanted, dict):
        return all(_fits(value, (found or {}).get(name)) for name, value in wanted.items())
    if wanted is False:
        return not found
    if isinstance(wanted, list):
        return isinstance(found, list) and sorted(map(str, wanted)) == sorted(map(str, found))
    return wanted is _ANY or wanted == found


def _version(text):
    """Without a patch it means the newest, which the simulator numbers 9."""
    return ".".join([*text.removeprefix("v").split("."), "9"][:3])


def _numbers(version):
    return tuple(map(int, version.split(".")))

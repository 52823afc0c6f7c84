"""The Kubernetes version, support plan and node image that a write gives a cluster or a pool."""

from collections.abc import Sequence

from azure_sim.aks import versions
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import nodes
from azure_sim.store import Resource
from azure_sim.wire import ApiError, dig, invalid

_IMAGES = {
    "Ubuntu": "AKSUbuntu-2204gen2containerd",
    "AzureLinux": "AKSAzureLinux-V3gen2",
    "Windows2022": "AKSWindows-2022-containerd",
}


def offered_to(cloud: Cloud, cluster: Resource) -> list[str]:
    """Returns the versions of the cluster's support plan."""
    settings = cloud.settings(cluster.subscription)
    return versions.excluding(settings.versions, () if _has_lts(cluster) else settings.lts_only)


def offered_to_pools(cloud: Cloud, cluster: Resource) -> list[str]:
    """The control plane's own patch stays available to its pools after it leaves the list."""
    offered = {*offered_to(cloud, cluster), cluster.props["currentKubernetesVersion"]}
    return sorted(offered, key=versions.parse)


def targets_of(cloud: Cloud, cluster: Resource) -> list[str]:
    """Returns the versions that one upgrade can take the control plane to."""
    running, offered = cluster.props["currentKubernetesVersion"], offered_to(cloud, cluster)
    return versions.upgrades_from(running, offered, long_term=_has_lts(cluster))


def set_cluster_version(
    cloud: Cloud, current: Resource | None, cluster: Resource, requested: str | None
) -> None:
    settings, props = cloud.settings(cluster.subscription), cluster.props
    if _has_lts(cluster) and dig(cluster.body, "sku.tier") != "Premium":
        raise invalid(f"The support plan {versions.LONG_TERM} needs the Premium tier.")
    if not (current or requested):
        regular = versions.excluding(
            settings.versions, settings.lts_only + settings.preview_versions
        )
        props["kubernetesVersion"] = versions.default(regular or settings.versions)
    running, offered = props.get("currentKubernetesVersion"), offered_to(cloud, cluster)
    target = versions.resolve(requested or props["kubernetesVersion"], settings.versions, running)
    # A cluster may stay on a version that its plan has dropped, but may not change to such a plan.
    changes_plan = current is not None and _has_lts(current) != _has_lts(cluster)
    if (target != running or changes_plan) and not _covers(offered, target):
        raise _unsupported(cloud, cluster, f"Managed cluster {cluster.name}", target)
    if running:
        versions.check_upgrade(running, target, offered, long_term=_has_lts(cluster))
    props["currentKubernetesVersion"] = target


def check_pools_of_upgrade(
    cloud: Cloud, current: Resource, cluster: Resource, listed: Sequence[Resource]
) -> None:
    """Raises if an upgrade of the control plane takes along pools that it may not, or too few."""
    running, target = (each.props["currentKubernetesVersion"] for each in (current, cluster))
    before = {pool.name: pool.props for pool in nodes.pools_of(cloud, current)}
    after = before | {pool.name: pool.props for pool in listed}
    was, now = ([p["currentOrchestratorVersion"] for p in ps.values()] for ps in (before, after))
    if set(now) != {target}:
        channel = dig(cluster.props, "autoUpgradeProfile.upgradeChannel")
        if channel in ("patch", "stable", "rapid"):
            raise _not_alone(f"with auto-upgrade channel {channel}")
        if not _has_lts(current) and not _covers(offered_to(cloud, current), running):
            raise _not_alone(f"from {running}, which is out of support")
    if was != now and any(pool.get("scaleSetPriority") == "Spot" for pool in before.values()):
        raise invalid(
            "The control plane and the agent pools of a cluster with a Spot pool cannot be "
            "upgraded at the same time. Upgrade them separately, or remove the Spot pool.",
            "OperationNotAllowed",
        )


def set_pool_version(
    cloud: Cloud, cluster: Resource, pool: Resource, requested: str | None
) -> None:
    control_plane = cluster.props["currentKubernetesVersion"]
    running = pool.props.get("currentOrchestratorVersion")
    if requested:
        offered = offered_to_pools(cloud, cluster)
        listed = cloud.settings(pool.subscription).versions
        known = offered if requested == versions.minor_of(control_plane) else [*offered, *listed]
        target = versions.resolve(requested, known, running)
        if target not in (running, *offered):
            raise _unsupported(cloud, cluster, f"Node pool {pool.name}", target)
    else:
        target = running or control_plane
        pool.props.setdefault("orchestratorVersion", cluster.props["kubernetesVersion"])
    if running and versions.parse(target) < versions.parse(running):
        message = f"Node pool {pool.name} cannot be downgraded from {running} to {target}."
        raise invalid(message, "OperationNotAllowed")
    versions.check_skew(pool.name, target, control_plane)
    pool.props["currentOrchestratorVersion"] = target


def newest_node_image(cloud: Cloud, pool: Resource) -> str:
    image = _IMAGES.get(pool.props["osSKU"], f"AKS{pool.props['osSKU']}-gen2")
    return f"{image}-{cloud.settings(pool.subscription).node_image}"


def set_node_image(cloud: Cloud, current: Resource | None, pool: Resource) -> None:
    """Gives a new pool the newest image. Any other pool gets it when its nodes are reimaged."""
    if current is None or not nodes.has_scale_set(pool):
        pool.props["nodeImageVersion"] = newest_node_image(cloud, pool)
    elif nodes.needs_roll(pool):
        nodes.reimage(pool, newest_node_image(cloud, pool))


def _has_lts(cluster: Resource) -> bool:
    return bool(cluster.props["supportPlan"] == versions.LONG_TERM)


def _covers(offered: Sequence[str], version: str) -> bool:
    return versions.minor_of(version) in map(versions.minor_of, offered)


def _unsupported(cloud: Cloud, cluster: Resource, who: str, version: str) -> ApiError:
    why = "is not supported in this region."
    if _covers(cloud.settings(cluster.subscription).versions, version):
        why = (
            "is only available for Long-Term Support (LTS). Move the cluster to the Premium tier "
            "and the LTS support plan, or choose another version."
        )
    return invalid(f"{who} is on version {version}, which {why}", "K8sVersionNotSupported")


def _not_alone(when: str) -> ApiError:
    return invalid(
        f"The control plane cannot be upgraded alone {when}. "
        "Upgrade it together with all agent pools.",
        "OperationNotAllowed",
    )

"""Reads what a ClusterOperation changes: a pool's newest node image, and a cluster's CA."""

from activities.arm.connection import Azure
from activities.arm.reply import unexpected
from activities.arm.routes import Service, path_of
from activities.resources import kubeconfig
from cluster_model.contract.calls import Authority, GetAuthority, GetNewestNodeImage, NodeImage
from cluster_model.resources import live


async def get_newest_node_image(azure: Azure, call: GetNewestNodeImage) -> NodeImage:
    arm = azure.arm(call.access, call.pool.subscription)
    path = f"{path_of(call.pool)}/upgradeProfiles/default"
    profile = await arm.get(Service.AKS, path)
    if not (version := live.prop(profile, "latestNodeImageVersion")):
        raise unexpected(f"Azure's upgrade profile of {call.pool} names no node image")
    return NodeImage(version=str(version))


async def get_authority(azure: Azure, call: GetAuthority) -> Authority:
    arm = azure.arm(call.access, call.cluster.subscription)
    return Authority(digest=await kubeconfig.authority_of(arm, call.cluster))

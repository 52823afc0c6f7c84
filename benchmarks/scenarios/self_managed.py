"""Self-managed clusters at Azure's own speed: the infrastructure, and pools' bootstrap data."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import replace

from aksflow.install import await_established
from aksflow.local.stack import Stack
from azure_sim.durations import SECONDS
from benchmarks import arm_log, load
from benchmarks.harness import Harness, running
from benchmarks.load import Team
from benchmarks.options import Options
from benchmarks.results import Bootstraps, Infrastructure
from benchmarks.watcher import RESOURCES
from cluster_model.api import kinds as api
from cluster_model.frontends.metadata import key_of, name_of, uid_of
from cluster_model.names import CLUSTER_NAME_LABEL, PROVIDER_LABEL
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge import kinds
from plumbing.kube import CRDS, SECRETS, Kube

Operations = Mapping[str, tuple[float, tuple[str, ...]]]
"""The seconds that each takes, and those that must end before Azure accepts it."""

STOCK_OPERATIONS: Operations = {
    "group": (0, ()),
    "control plane's security group": (SECONDS["network_put"], ("group",)),
    "nodes' security group": (SECONDS["network_put"], ("group",)),
    "route table": (SECONDS["network_put"], ("group",)),
    "API server's address": (SECONDS["public_ip_put"], ("group",)),
    "gateway's address": (SECONDS["public_ip_put"], ("group",)),
    "gateway": (SECONDS["network_put"], ("gateway's address",)),
    "network with both subnets": (
        SECONDS["network_put"],
        ("control plane's security group", "nodes' security group", "route table", "gateway"),
    ),
    "load balancer with no machine behind it": (0, ("API server's address",)),
}
_NAME, _LOCATION = "demo", "westeurope"
_TIMEOUT_SECONDS, _POLL_SECONDS = 120, 1
_ANY_SCHEMA = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}


def longest_chain(operations: Operations) -> float:
    def end(name: str) -> float:
        seconds, needs = operations[name]
        return seconds + max(map(end, needs), default=0)

    return max(map(end, operations))


async def run(options: Options) -> None:
    setup = replace(options.setup("self-managed", options.speed or 1), period=0)
    async with running(setup, _pose_as_core) as harness:
        # The first cluster also makes the worker load its code, as any earlier cluster would.
        first, second = [await load.new_team(harness, name) for name in ("pools", "single")]
        await _create_cluster(harness, first)
        await harness.until_quiet()

        figures = Infrastructure(
            floor_seconds=longest_chain(STOCK_OPERATIONS) / harness.speed,
            seconds=await _create_cluster(harness, second),
            resources=0,
        )
        writes = arm_log.writes(await harness.requests(second.subscription))
        figures.resources = len({write["path"].lower() for write in writes})
        options.record("infrastructure", figures)

        pools = [f"pool{number}" for number in range(options.count(20))]
        await _create_pools(harness, first, pools)
        latencies = [await _bootstrap(harness, first, pool) for pool in pools]
        options.record("bootstraps", Bootstraps(secret_to_write=latencies))


async def _pose_as_core(stack: Stack, kube: Kube) -> None:
    """The bridge serves these kinds only if it finds the CRDs of core Cluster API."""
    for kind in (api.CLUSTER, api.MACHINE_POOL):
        name = f"{RESOURCES[kind.name].plural}.{api.CORE_GROUP}"
        crd = await kube.get(CRDS, None, name)
        versions = [each | {"schema": _ANY_SCHEMA} for each in dig(crd, "spec", "versions")]
        labels = {PROVIDER_LABEL: "cluster-api"}
        patch = {"metadata": {"labels": labels}, "spec": {"versions": versions}}
        await kube.merge_patch(CRDS, None, name, patch)
    spec = {
        "group": api.CORE_GROUP,
        "names": {"kind": "Machine", "plural": "machines"},
        "scope": "Namespaced",
        "versions": [{"name": "v1beta2", "served": True, "storage": True, "schema": _ANY_SCHEMA}],
    }
    machines = {"metadata": {"name": f"machines.{api.CORE_GROUP}"}, "spec": spec}
    await await_established(kube, await kube.create(CRDS, None, machines))
    await asyncio.to_thread(stack.kill, "bridge")
    await asyncio.to_thread(stack.start, "bridge")


async def _create_cluster(harness: Harness, team: Team) -> float:
    """Returns the seconds until its AzureCluster is Ready."""
    subnets = [{"name": f"{role}-subnet", "role": role} for role in ("control-plane", "node")]
    spec = {
        "identityRef": {"kind": kinds.IDENTITY, "name": "azure"},
        "location": _LOCATION,
        "subscriptionID": team.subscription,
        "networkSpec": {"subnets": subnets},
    }
    started, kind = time.time(), api.AZURE_CLUSTER.name
    async with asyncio.timeout(_TIMEOUT_SECONDS):
        owner = await _create(harness, team, kinds.CLUSTER, _NAME, _referring_to(kind, _NAME))
        created = await _create(harness, team, kind, _NAME, spec, owner)
        return await harness.watcher.until_ready([key_of(created)]) - started


async def _create_pools(harness: Harness, team: Team, names: list[str]) -> None:
    """Returns once each waits for nothing but its bootstrap data."""
    kind = api.AZURE_MACHINE_POOL.name
    machine = {"vmSize": "Standard_D2s_v3", "osDisk": {"osType": "Linux"}, "sshPublicKey": ""}
    for name in names:
        template = {"bootstrap": {"dataSecretName": name}, "version": "v1.33.5"}
        template |= {"clusterName": _NAME, **_referring_to(kind, name)}
        spec = {"clusterName": _NAME, "replicas": 1, "template": {"spec": template}}
        owner = await _create(harness, team, api.MACHINE_POOL.name, name, spec)
        await _create(
            harness, team, kind, name, {"location": _LOCATION, "template": machine}, owner
        )

    async with asyncio.timeout(_TIMEOUT_SECONDS):
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            pools, _ = await harness.kube.list(RESOURCES[kind])
            if all(map(_lacks_only_data, pools)):
                return


def _lacks_only_data(pool: Json) -> bool:
    reasons = {each["type"]: each["reason"] for each in dig(pool, "status", "conditions") or ()}
    return reasons.get("Ready") == "WaitingForBootstrapData"


async def _bootstrap(harness: Harness, team: Team, pool: str) -> float:
    """Returns the seconds from the creation of the pool's Secret to its scale set's PUT."""
    secret = {
        "type": "cluster.x-k8s.io/secret",
        "metadata": {"name": pool, "labels": {CLUSTER_NAME_LABEL: _NAME}},
        "stringData": {"value": "#cloud-config\n"},
    }
    started = time.time()
    async with asyncio.timeout(_TIMEOUT_SECONDS):
        await harness.kube.create(SECRETS, team.namespace, secret)
        while True:
            await asyncio.sleep(2 * _POLL_SECONDS)
            for write in arm_log.writes(await harness.requests(team.subscription, since=started)):
                if write["path"].endswith(f"/virtualMachineScaleSets/{pool}"):
                    return round(float(write["time"]) - started, 3)


def _referring_to(kind: str, name: str) -> Json:
    return {"infrastructureRef": {"apiGroup": RESOURCES[kind].group, "kind": kind, "name": name}}


async def _create(
    harness: Harness, team: Team, kind: str, name: str, spec: Json, owner: Json | None = None
) -> Json:
    metadata: Json = {"name": name, "labels": {CLUSTER_NAME_LABEL: _NAME}}
    if owner:
        reference = {field: owner[field] for field in ("apiVersion", "kind")}
        metadata["ownerReferences"] = [reference | {"name": name_of(owner), "uid": uid_of(owner)}]
    body = {"metadata": metadata, "spec": spec}
    return await harness.kube.create(RESOURCES[kind], team.namespace, body)

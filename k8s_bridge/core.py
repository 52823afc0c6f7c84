"""Detects whether core Cluster API is installed, and whose the CRDs are, from their labels."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

import structlog

from cluster_model.api.kinds import AZURE_CLUSTER, CORE_GROUP
from cluster_model.frontends.metadata import labels_of
from cluster_model.names import MANAGED_BY_LABEL, PROVIDER_LABEL, PROVIDER_NAME
from cluster_model.wire import Json
from k8s_bridge.runtime.client import REQUEST_SECONDS
from plumbing.kube import CRDS, Kube, KubeError, KubeUnreachableError

# Helm overwrites managed-by with its own name, so the chart adds this one.
PART_OF_LABEL = "app.kubernetes.io/part-of"
CHECK_SECONDS = 30
AZURE_CLUSTER_CRD = f"{AZURE_CLUSTER.plural}.{AZURE_CLUSTER.group}"

log = structlog.get_logger()


def is_ours(crd: Json) -> bool:
    """Whether aksflow installed this Cluster or MachinePool CRD.

    Core's CRD may keep aksflow's labels when it is applied over it, so core's own label wins.
    """
    labels = labels_of(crd)
    labelled = "aksflow" in (labels.get(MANAGED_BY_LABEL), labels.get(PART_OF_LABEL))
    return labelled and PROVIDER_LABEL not in labels


@dataclass(frozen=True)
class Core:
    standalone: bool
    version: str
    """The storage version, which needs no conversion webhook."""

    @classmethod
    def of(cls, crd: Json) -> "Core":
        stored = next(version for version in crd["spec"]["versions"] if version["storage"])
        return cls(is_ours(crd), stored["name"])


async def detect(kube: Kube) -> Core:
    """Retries until the CRD can be read, since it may be installed after the bridge starts."""
    logged = ""
    while True:
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                if crd := await kube.get(CRDS, None, f"clusters.{CORE_GROUP}"):
                    return Core.of(crd)
            problem = "The Cluster CRD is missing. Run `aksflow install`."
        except (KubeError, KubeUnreachableError, TimeoutError) as error:
            problem = str(error) or "The Kubernetes API did not respond."
        if problem != logged:
            log.warning("Cannot detect whether Cluster API is installed", error=problem)
            logged = problem
        await asyncio.sleep(1)


async def owns_self_managed(kube: Kube) -> bool:
    """Whether the AzureCluster CRD is aksflow's. While it is CAPZ's, so are its objects."""
    crd = await kube.get(CRDS, None, AZURE_CLUSTER_CRD, metadata_only=True)
    return labels_of(crd).get(PROVIDER_LABEL) == PROVIDER_NAME


async def mode_changes(kube: Kube, standalone: bool) -> AsyncIterator[bool]:
    """Yields the new value of `standalone` whenever core is installed or removed."""
    while True:
        await asyncio.sleep(CHECK_SECONDS)
        if (await detect(kube)).standalone != standalone:
            standalone = not standalone
            log.info("Core Cluster API was installed or removed", standalone=standalone)
            yield standalone

"""Tells whether core Cluster API is installed, from whose Cluster CRD it is."""

import asyncio
from dataclasses import dataclass

import structlog

from cluster_model.api.kinds import CORE_GROUP
from cluster_model.names import MANAGED_BY_LABEL
from cluster_model.wire import Json
from k8s_bridge.kinds import labels_of
from k8s_bridge.runtime.client import REQUEST_SECONDS
from plumbing.kube import CRDS, Kube, KubeError, KubeUnreachableError

PROVIDER_LABEL = "cluster.x-k8s.io/provider"
# Helm overwrites managed-by with its own name, so the chart adds this one.
PART_OF_LABEL = "app.kubernetes.io/part-of"

log = structlog.get_logger()


def is_ours(crd: Json) -> bool:
    """For a Cluster or MachinePool CRD. Core's, once applied over ours, may keep our labels."""
    labels = labels_of(crd)
    marked = "aksflow" in (labels.get(MANAGED_BY_LABEL), labels.get(PART_OF_LABEL))
    return marked and PROVIDER_LABEL not in labels


@dataclass(frozen=True)
class Core:
    standalone: bool
    version: str
    """The stored one, which needs no conversion webhook."""

    @classmethod
    def of(cls, crd: Json) -> "Core":
        stored = next(version for version in crd["spec"]["versions"] if version["storage"])
        return cls(is_ours(crd), stored["name"])


async def detect(kube: Kube) -> Core:
    """Waits for as long as it takes: the CRDs may be installed after the bridge starts."""
    said = ""
    while True:
        try:
            async with asyncio.timeout(REQUEST_SECONDS):
                if crd := await kube.get(CRDS, None, f"clusters.{CORE_GROUP}"):
                    return Core.of(crd)
            trouble = "The Cluster CRD is missing. Run `aksflow install`."
        except (KubeError, KubeUnreachableError, TimeoutError) as error:
            trouble = str(error) or "The Kubernetes API did not answer."
        if trouble != said:
            log.warning("Cannot tell whether Cluster API is installed", error=trouble)
            said = trouble
        await asyncio.sleep(1)

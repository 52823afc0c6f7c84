"""Warns of an annotation that asks to keep resources in Azure, on a kind that does not read it."""

from collections.abc import Iterable, Iterator

from aksflow.inventory import is_known
from aksflow.manifests.reader import Document, ManifestError
from aksflow.selfmanaged.kinds import OF_CLUSTER_API
from cluster_model.api import kinds
from cluster_model.frontends import annotations

_ON_THE_CLUSTER = (
    "set spec.deletionPolicy or spec.deletionProtection of the AzureManagedControlPlane, or "
    "annotate the AzureASOManagedControlPlane or the AzureCluster"
)
_FIXES = {
    **dict.fromkeys(OF_CLUSTER_API, "annotate the AzureCluster, or each AzureMachine"),
    kinds.CLUSTER.name: _ON_THE_CLUSTER,
    kinds.MANAGED_CLUSTER.name: "set it in the spec of the AzureManagedControlPlane",
    kinds.MACHINE_POOL.name: "annotate the object that its infrastructureRef names",
}


def warnings(documents: Iterable[Document]) -> Iterator[tuple[Document, ManifestError]]:
    """Each warning with its document."""
    for document in documents:
        if is_known(obj := document.object) and (fix := _FIXES.get(obj["kind"])):
            message = f"is not read on this kind, and keeps nothing in Azure; {fix}"
            for name in annotations.preventing_deletion(obj):
                yield document, document.error(annotations.field(name), message, warning=True)

"""The notes of a plan that follow from the files alone."""

from collections.abc import Iterator, Sequence

from aksflow.inventory import Key, is_ours, key_of
from aksflow.manifests.reader import Document, ManifestError
from aksflow.preview.outcome import Finding
from aksflow.selfmanaged.cluster import SelfManagedCluster
from aksflow.terminal import listed
from aksflow.validation import assembly, azure_limits, self_managed
from aksflow.validation.cluster_classes.classes import is_class_or_template
from aksflow.validation.pitfalls import annotations, fields
from cluster_model.frontends.metadata import title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.frontends.topology import has_topology


def for_clusters(
    documents: Sequence[Document], clusters: Sequence[ClusterObjects]
) -> Iterator[tuple[Key, Finding]]:
    """The warnings of `aksflow validate`, each with the key of the object that it is about."""
    for document, warning in fields.warnings(documents, clusters):
        yield key_of(document.object), Finding("SuspectField", _located(warning))
    for document, warning in annotations.warnings(documents):
        yield key_of(document.object), Finding("SuspectField", _located(warning), warning=True)
    for document, warning in self_managed.warnings(documents):
        yield key_of(document.object), Finding("UnsafeDefault", _located(warning), warning=True)
    for objects in (each for each in clusters if not isinstance(each, SelfManagedCluster)):
        for found in azure_limits.in_cluster(objects, assembly.desired_offline(objects)):
            if not found.enforced:  # The planner reports the others, and knows what Azure has.
                yield found.key, Finding("LimitMayBeExceeded", found.message)


def for_topologies(documents: Sequence[Document], *, destroy: bool) -> Iterator[Finding]:
    """What a plan cannot know of the clusters that core generates from a ClusterClass."""
    objects = [document.object for document in documents]
    clusters = [title(obj) for obj in objects if is_ours(obj) and has_topology(obj)]
    if clusters and not destroy:
        yield Finding(
            "Unchecked",
            f"Core Cluster API generates the objects of {listed(clusters)} from spec.topology once "
            "that is applied. The steps for a new cluster or an edited topology are not shown.",
        )
    if classes := [title(obj) for obj in objects if is_class_or_template(obj)]:
        yield Finding(
            "Unchecked",
            f"An edit to {listed(classes)} reaches every cluster of the class, through core "
            "Cluster API. Its steps are not shown. A change policy can hold them for review.",
        )


def _located(warning: ManifestError) -> str:
    return f"{warning.file}:{warning.line}: {warning.object}: {warning.field}: {warning.message}"

"""What core Cluster API refuses in a MachinePool, and aksflow's own CRD accepts.

These are warnings, since a manifest does not say where it will be applied.
"""

import re
from collections.abc import Iterator

from aksflow.inventory import is_for_aks
from aksflow.manifests.reader import Document, ManifestError, Manifests
from cluster_model.api import kinds
from cluster_model.nested import dig

_TEMPLATE = "spec.template.spec"
_MINOR_ONLY = re.compile(r"v?\d+\.\d+")


def warnings(manifests: Manifests) -> Iterator[ManifestError]:
    for document in manifests.documents:
        if is_for_aks(document.object) and document.object["kind"] == kinds.MACHINE_POOL.name:
            for field, problem, fix in _refusals(document):
                message = f"{problem}, which core Cluster API refuses; beside core, {fix}"
                yield document.error(f"{_TEMPLATE}.{field}", message, warning=True)


def _refusals(document: Document) -> Iterator[tuple[str, str, str]]:
    template = dig(document.object, "spec", "template", "spec")
    if not isinstance(template, dict):
        return
    version = template.get("version")
    if isinstance(version, str) and _MINOR_ONLY.fullmatch(version):
        yield "version", "has no patch", "add one, or remove the field to follow the control plane"
    if template.get("clusterName") is None:
        yield "clusterName", "is not set", "set it to the same as spec.clusterName"
    if all(dig(template, "bootstrap", name) is None for name in ("dataSecretName", "configRef")):
        yield "bootstrap", "names no data", 'set it to {dataSecretName: ""}'

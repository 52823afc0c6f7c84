"""Checks ClusterClasses, their templates and the Clusters that use them, for what AKS needs.

Core Cluster API checks the rest of a class and a topology when they are applied.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from aksflow.inventory import is_ours
from aksflow.manifests.reader import Document, ManifestError
from aksflow.validation.cluster_classes import classes
from aksflow.validation.cluster_classes.classes import TemplateRef, entries
from aksflow.validation.cluster_classes.templates import Template
from cluster_model.api import validate
from cluster_model.api.templates import TEMPLATE_SUFFIX
from cluster_model.frontends import registry, topology
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key, key_of, text, title
from cluster_model.nested import dig

_FULL_VERSION = re.compile(r"v?\d+\.\d+\.\d+")
_NO_MACHINES = "is for self-managed machines, which AKS does not have; remove it"
_USE_POOLS = "is for self-managed machines; use machinePools"
_NOT_IN_A_CLASS = {
    "spec.controlPlane.machineInfrastructure": _NO_MACHINES,
    "spec.workers.machineDeployments": _USE_POOLS,
}
_NOT_IN_A_TOPOLOGY = {
    "spec.topology.controlPlane.replicas": _NO_MACHINES,
    "spec.topology.workers.machineDeployments": _USE_POOLS,
}
_POOLS = "spec.topology.workers.machinePools"

Documents = Mapping[Key, Document]


def errors(documents: Sequence[Document]) -> list[ManifestError]:
    known = {key_of(d.object): d for d in documents if classes.is_class_or_template(d.object)}
    found, used = list[ManifestError](), set[Key]()
    for document in known.values():
        if classes.is_class(document.object):
            found += _class_errors(document, known)
            used |= {ref.key for ref in classes.references(document.object)}
    for key in known.keys() - used:
        if template := _template(known[key], None):
            found += template.errors()
    for document in documents:
        if is_ours(document.object) and topology.has_topology(document.object):
            found += _topology_errors(document, known)
    return sorted(set(found))


def _template(
    document: Document | None, use: tuple[Document, TemplateRef] | None
) -> Template | None:
    """The template as this class uses it. None if it is missing, or `checks` has errors for it."""
    kind = classes.template_kind(document.object) if document else None
    if document is None or kind is None or validate(document.object):
        return None
    return Template(document, kind, use and classes.operations(use[0].object, use[1]))


def _class_errors(document: Document, known: Documents) -> Iterator[ManifestError]:
    yield from _unsupported(document, _NOT_IN_A_CLASS)
    references = list(classes.references(document.object))
    frontend = registry.for_kind(references[0].key.kind.removesuffix(TEMPLATE_SUFFIX))
    for ref in references:
        expected = frontend.kinds[ref.role].name + TEMPLATE_SUFFIX
        if ref.key.kind != expected or not ref.key.name:
            yield document.error(ref.field, f"must name an {expected}")
        elif ref.key not in known:
            yield document.not_in_files(f"{ref.field}.name", f"{ref.key.kind} {ref.key.name}")
        elif template := _template(known[ref.key], (document, ref)):
            yield from template.errors()
            yield from template.patch_errors(document)


def _topology_errors(cluster: Document, known: Documents) -> Iterator[ManifestError]:
    yield from _unsupported(cluster, _NOT_IN_A_TOPOLOGY)
    if not _FULL_VERSION.fullmatch(text(cluster.object, "spec", "topology", "version")):
        yield cluster.error("spec.topology.version", "must be a version with a patch, like v1.36.2")
    key = classes.class_of(cluster.object)
    if not key.name:
        yield cluster.error("spec.topology", "must name a ClusterClass, in classRef.name")
    elif key not in known:
        yield cluster.not_in_files("spec.topology", f"{key.kind} {key.name}")
    else:
        yield from _pool_errors(cluster, known[key], known)


def _pool_errors(
    cluster: Document, cluster_class: Document, known: Documents
) -> Iterator[ManifestError]:
    templates = {
        ref.pool_class: _template(known.get(ref.key), (cluster_class, ref))
        for ref in classes.references(cluster_class.object)
        if ref.role is Role.POOL
    }
    modes, names = [], dict[str, str]()
    for path, pool in entries(cluster.object, _POOLS):
        if (pool_class := text(pool, "class")) not in templates:
            message = f"must be a pool class of {title(cluster_class.object)}"
            yield cluster.error(f"{path}.class", f"{message}: {', '.join(templates) or 'add one'}")
        template = templates.get(pool_class)
        modes.append(template and template.value("mode"))
        if template is None:
            continue
        if (name := template.value("name")) and names.setdefault(name, path) != path:
            message = (
                f"would be a second pool named {name}; remove spec.template.spec.name from "
                f"{title(template.document.object)}, or set it with a patch"
            )
            yield cluster.error(f"{path}.class", message)
        if template.value("scaling") and dig(pool, "replicas") is not None:
            message = "is autoscaled, so the MachinePool would show the wrong count; remove it"
            yield cluster.error(f"{path}.replicas", message, warning=True)
    if set(modes) <= {"User"}:
        yield cluster.error(_POOLS, "has no System pool; add one whose class has mode: System")


def _unsupported(document: Document, fields: Mapping[str, str]) -> Iterator[ManifestError]:
    for field, message in fields.items():
        if dig(document.object, *field.split(".")):
            yield document.error(field, message)

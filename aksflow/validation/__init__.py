"""`aksflow validate`: finds what Kubernetes would refuse, or a condition would report later."""

from collections.abc import Iterable, Iterator

from aksflow.inventory import Inventory, Key, is_known, is_ours, is_own_kind, key_of
from aksflow.manifests.reader import Document, ManifestError, Manifests
from aksflow.validation import assembly, azure_limits, checks, references, self_managed
from aksflow.validation.cluster_classes import class_rules
from aksflow.validation.pitfalls import annotations, entries, fields, policies
from cluster_model.api import kinds, with_defaults
from cluster_model.contract.desired import Desired
from cluster_model.frontends import links
from cluster_model.frontends.metadata import name_of
from cluster_model.frontends.objects import ClusterObjects
from plumbing.errors import UserError

_DEPENDENCIES = ("Secret", "ConfigMap", "Namespace")


def relevant(manifests: Manifests) -> list[Document]:
    """The objects of aksflow's kinds, and those of the kinds that they can depend on."""
    return [
        document
        for document in manifests.documents
        if is_ours(document.object) or document.object["kind"] in _DEPENDENCIES
        if name_of(document.object)
    ]


def object_errors(manifests: Manifests) -> list[ManifestError]:
    """The errors that do not depend on any object outside the files."""
    errors = [*manifests.errors, *(e for d in manifests.documents for e in checks.errors_in(d))]
    if not errors and not any(checks.is_checked(d.object) for d in manifests.documents):
        message = f"The files hold none of these kinds: {', '.join(kinds.ALL_KINDS)}."
        if alone := next(entries.standalone(manifests.documents), None):
            message += f"\n{alone.object} {alone.message}."
        raise UserError(message)
    secrets = [links.secret_of(d.object) for d in manifests.documents if is_ours(d.object)]
    used = {("Secret", link.namespace, link.name) for link in secrets if link}
    first: dict[Key, Document] = {}
    own = [d for d in manifests.documents if is_own_kind(d.object) and name_of(d.object)]
    for document in (*relevant(manifests), *own):
        key = key_of(document.object)
        earlier = first.setdefault(key, document)
        if key in used:
            errors += checks.variables_in(document)
        if is_known(document.object) and earlier.object != document.object:
            where = f"{earlier.file}:{earlier.node.line}"
            message = f"is declared differently at {where}; rename or remove one"
            errors.append(document.error("metadata.name", message))
    return sorted(errors)


def all_errors(manifests: Manifests) -> list[ManifestError]:
    """Every error, assuming that the files contain all of each cluster's objects."""
    errors = object_errors(manifests)
    if not manifests.complete:
        return errors
    documents = {key_of(document.object): document for document in relevant(manifests)}
    inventory = Inventory(with_defaults(document.object) for document in documents.values())
    own = (document for document in manifests.documents if is_own_kind(document.object))
    broken = list(references.dangling([*documents.values(), *own], inventory))
    clusters = inventory.clusters()
    over_limits, warnings = list[ManifestError](), list[ManifestError]()
    for objects in clusters:
        # Clusters can share an input, and an identity's Secret can be one.
        errors += {e for _, e in assembly.unfilled_inputs(objects, documents)}.difference(errors)
        desired = assembly.desired_offline(assembly.with_readable_inputs(objects, documents))
        broken += assembly.errors(objects, desired, documents)
        over_limits += _over_limits(objects, desired, documents)
        warnings += assembly.missing_inputs(objects, documents)
    # Assembly validates each object again, so it repeats what is already reported.
    for error in (*broken, *self_managed.errors(inventory, documents)):
        errors += _unreported([error], errors)
    errors += _unreported(over_limits, errors)
    errors += [warning for _, warning in fields.warnings(manifests.documents, clusters)]
    errors += _unreported((each for _, each in self_managed.warnings(documents.values())), errors)
    warnings += entries.standalone(manifests.documents)
    warnings += policies.warnings(manifests.documents)
    warnings += (warning for _, warning in annotations.warnings(manifests.documents))
    return sorted([*errors, *warnings, *class_rules.errors(manifests.documents)])


def _over_limits(
    objects: ClusterObjects, desired: Desired, documents: dict[Key, Document]
) -> Iterator[ManifestError]:
    # The defaults and the limits of a new cluster may not be those of one that exists.
    may_exist = desired.primary.adopt_existing
    checked = azure_limits.in_cluster, azure_limits.incompatible
    for found in (each for check in checked for each in check(objects, desired)):
        warning = may_exist or not found.enforced
        yield documents[found.key].error(found.field, found.message.rstrip("."), warning=warning)


def _unreported(new: Iterable[ManifestError], known: list[ManifestError]) -> list[ManifestError]:
    return [error for error in new if not any(_overlap(error, each) for each in known)]


def _overlap(error: ManifestError, known: ManifestError) -> bool:
    """Whether both are about the same field of an object, and so probably have one cause."""
    if (error.file, error.object) != (known.file, known.object):
        return False
    if not error.field or not known.field:
        return error == known
    missing = error.message == "is required" and not error.entry
    return missing or error.field.startswith(known.field) or known.field.startswith(error.field)

"""Assembles a cluster offline, and places each of its problems at a file's line."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from aksflow.inventory import Key, key_of, members, permissive_policy
from aksflow.manifests import entry_inputs
from aksflow.manifests.reader import Document, ManifestError
from aksflow.validation import checks
from cluster_model.api import KINDS
from cluster_model.contract.desired import Desired, Problem
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.entries.inputs import CREDENTIAL_FIELD
from cluster_model.frontends.metadata import name_of, namespace_of, title
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig

Documents = Mapping[Key, Document]

_OFTEN_IN_OTHER_FILES = {
    "IdentityNotFound": "spec.identityRef",
    "SecretNotFound": "spec.clientSecret",
}
# Each of these follows from an error that is reported at another place.
_CONSEQUENCES = (
    *("ManagedClusterNotFound", "MachinePoolNotFound", "ClusterNotFound"),
    "DependencyInvalid",
)
_SUBJECT = re.compile(rf"({'|'.join(KINDS)}) (?:(\S+)/)?([-.\w]+)")
_FIELD = re.compile(r"spec(\.\w+|\[\d+\])+")
_FREE_FORM_FIELD = re.compile(
    r"(spec\.resources\[\d+\].*?|metadata\.annotations\[\S+\])(?: \(\S+ .*?\))?: ", re.DOTALL
)
_CYCLE = re.compile("is part of a cycle: (.*);")


def desired_offline(objects: ClusterObjects) -> Desired:
    """A cluster's desired state, if the operator allows everything and every input exists."""
    subscription = (
        entry_inputs.likely_subscription(objects)
        or entry_inputs.subscription_of_owners(entry_inputs.entries(objects))
        or "any"
    )
    completed = entry_inputs.with_placeholders(objects, subscription, lambda key: True)
    return registry.assemble(completed, permissive_policy(subscription))


def with_readable_inputs(objects: ClusterObjects, documents: Documents) -> ClusterObjects:
    """The objects without the inputs that are encrypted or have unfilled variables."""
    unfilled = {key for key, _ in unfilled_inputs(objects, documents)}
    readable = {
        key: obj
        for key, obj in objects.inputs.items()
        if key not in unfilled and not entry_inputs.is_encrypted(documents[key].object)
    }
    return replace(objects, inputs=readable)


def unfilled_inputs(
    objects: ClusterObjects, documents: Documents
) -> Iterator[tuple[Key, ManifestError]]:
    """An error for each unfilled variable in an input, with the input's key.

    Of a ConfigMap, only the keys that entries read count, since another may hold a script.
    """
    needs = entry_inputs.needs(objects)
    for key in objects.inputs:
        used = {f"data.{need.input.key}" for need in needs if need.source == key}
        for error in checks.variables_in(documents[key]):
            if key.kind == "Secret" or error.field in used:
                yield key, error


def missing_inputs(objects: ClusterObjects, documents: Documents) -> Iterator[ManifestError]:
    """One warning for each Secret or ConfigMap, where an entry first names it."""
    seen = set(documents)
    for need in entry_inputs.needs(objects):
        if not need.is_exported and (key := need.source) not in seen:
            seen.add(key)
            target = f"{key.kind} {key.namespace}/{key.name}"
            yield documents[key_of(need.entry.holder)].not_in_files(need.path, target)


def errors(objects: ClusterObjects, desired: Desired, documents: Documents) -> list[ManifestError]:
    """The problems of `desired`, each cause once."""
    control_plane = documents[key_of(objects.control_plane)]
    pools = {name_of(obj): documents[key_of(obj)] for obj in objects.pools}
    parts = [(control_plane, desired.primary.problems)]
    parts += [(pools[pool.object_name], pool.problems) for pool in desired.pools.values()]
    parts += [(control_plane, each.problems) for each in desired.primary.embedded]
    concerned = filter(None, [*members(objects), objects.identity])
    known = {key_of(obj): documents[key_of(obj)] for obj in concerned}
    found: dict[object, ManifestError] = {}
    for document, problems in parts:
        for error in located(problems, document, known):
            found.setdefault(_cause(error), error)
    return [*found.values(), *_foreign_pools(objects, documents)]


def located(
    problems: Iterable[Problem], default: Document, known: Documents
) -> Iterator[ManifestError]:
    """Each problem that is a cause of its own, at the object and field that its message names."""
    return (_locate(each, default, known) for each in problems if each.reason not in _CONSEQUENCES)


def _cause(error: ManifestError) -> object:
    """A key that is equal for all entries of a cycle, and all that use one invalid credential."""
    if cycle := _CYCLE.match(error.message):
        return frozenset(cycle[1].split(" needs "))
    if error.field.endswith(CREDENTIAL_FIELD) and error.message.startswith("Secret "):
        return error.message
    return error


def _foreign_pools(objects: ClusterObjects, documents: Documents) -> Iterator[ManifestError]:
    """An error for each pool of another API than its control plane's, which assembly skips."""
    expected = registry.frontend_of(objects.control_plane).kinds[Role.POOL].name
    for obj in objects.machine_pools:
        kind = dig(obj, *Role.POOL.value.split("."), "kind")
        if kind != expected and kind in registry.kind_names(Role.POOL):
            message = f"does not go with {title(objects.control_plane)}; use an {expected}"
            yield documents[key_of(obj)].error(f"{Role.POOL.value}.kind", message)


def _locate(problem: Problem, default: Document, known: Documents) -> ManifestError:
    document, message = _subject(problem.message, default, known)
    if found := _FREE_FORM_FIELD.match(message):
        return document.error(found[1], message[found.end() :].rstrip("."))
    if path := _OFTEN_IN_OTHER_FILES.get(problem.reason):
        owner = next((d for d in known.values() if d.find(path)[2]), default)
        return owner.not_in_files(path, message.partition(",")[0])
    found = None if problem.reason == "NoSystemPool" else _FIELD.search(message)
    path = found[0] if found else ""
    if path and message.startswith(path):
        message = message.removeprefix(path).lstrip(": ")
    # The selector may match: the namespace's labels are not known offline.
    unknown = problem.reason == "NamespaceNotAllowedByIdentity" and bool(
        dig(document.object, "spec", "allowedNamespaces", "selector")
    )
    return document.error(path, message.rstrip("."), warning=unknown)


def _subject(message: str, default: Document, known: Documents) -> tuple[Document, str]:
    """The object that a message starts with, and the message without it."""
    for document in known.values():
        if message.startswith(prefix := f"{title(document.object)}: "):
            return document, message.removeprefix(prefix)
    if found := _SUBJECT.match(message):
        key = (found[1], found[2] or namespace_of(default.object), found[3])
        if key in known:
            return known[key], message.removeprefix(f"{found[0]}: ")
    return default, message

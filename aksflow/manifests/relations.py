"""The faults that span objects, which Kubernetes would take and then report in a condition."""

import difflib
import re
from collections.abc import Iterator, Sequence

from aksflow.inventory import Inventory, Key, is_ours, key_of, members
from aksflow.manifests import checks
from aksflow.manifests.reader import Document, Fault, Manifests
from cluster_model.api import KINDS, kinds, with_defaults
from cluster_model.contract.desired import Problem
from cluster_model.frontends import links
from cluster_model.frontends.metadata import name_of, namespace_of, text
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.registry import assemble
from cluster_model.nested import dig
from cluster_model.wire import Json
from plumbing.errors import UserError

_ANY_OPERATOR = OperatorPolicy(frozenset("*"), default_identity=True, default_subscription="any")
_OFTEN_KEPT_APART = {"IdentityNotFound": "spec.identityRef", "SecretNotFound": "spec.clientSecret"}
_SEEN_AS_DANGLING = ("ManagedClusterNotFound", "MachinePoolNotFound", "ClusterNotFound")
_SUBJECT = re.compile(rf"({'|'.join(KINDS)}) (?:(\S+)/)?([-.\w]+)")
_FIELD = re.compile(r"spec(\.\w+|\[\d+\])+")


def relevant(manifests: Manifests) -> list[Document]:
    """Our kinds, and the core kinds that they lean on."""
    return [
        document
        for document in manifests.documents
        if is_ours(document.object) or document.object["kind"] in ("Secret", "Namespace")
        if name_of(document.object)
    ]


def own_faults(manifests: Manifests) -> list[Fault]:
    """Those that no object outside the files could mend."""
    faults = [*manifests.faults, *(f for d in manifests.documents for f in checks.faults_of(d))]
    if not faults and not any(is_ours(d.object) for d in manifests.documents):
        raise UserError(f"The files hold none of these kinds: {', '.join(KINDS)}.")
    secrets = [links.secret_of(d.object) for d in manifests.documents if is_ours(d.object)]
    used = {("Secret", link.namespace, link.name) for link in secrets if link}
    first: dict[Key, Document] = {}
    for document in relevant(manifests):
        key = key_of(document.object)
        earlier = first.setdefault(key, document)
        if key in used:
            faults += checks.variables_in(document)
        if is_ours(document.object) and earlier.object != document.object:
            where = f"{earlier.file}:{earlier.node.line}"
            message = f"is declared differently at {where}; rename or remove one"
            faults.append(document.fault("metadata.name", message))
    return sorted(faults)


def all_faults(manifests: Manifests) -> list[Fault]:
    faults = own_faults(manifests)
    if not manifests.whole:
        return faults
    documents = {key_of(document.object): document for document in relevant(manifests)}
    inventory = Inventory(with_defaults(document.object) for document in documents.values())
    across = list(dangling(list(documents.values()), inventory))
    for objects in inventory.clusters():
        across += _of_cluster(objects, documents)
    for fault in across:
        # The assembly checks each object again.
        if not any(_overlap(fault, known) for known in faults):
            faults.append(fault)
    return sorted(faults)


def dangling(documents: Sequence[Document], inventory: Inventory) -> Iterator[Fault]:
    """References to a missing object or to another cluster's, and objects that none refers to."""
    has_clusters = bool(inventory.of_kind(kinds.CLUSTER))
    referrers = [*inventory.of_kind(kinds.CLUSTER), *inventory.of_kind(kinds.MACHINE_POOL)]
    named = {(k.kind, k.namespace, k.name) for obj in referrers for k in _links(obj).values() if k}
    for document in documents:
        obj = document.object
        for path, link in _links(obj).items():
            if link and not link.unsupported and inventory.follow(link) is None:
                # A file of pools alone belongs to a Cluster that is declared elsewhere.
                apart = link.kind == kinds.CLUSTER.name and not has_clusters
                yield document.fault(path, _missing(link, inventory), warning=apart)
            elif link and (taken := _taken(obj, link, inventory)):
                yield document.fault(path, taken)
        if obj["kind"] == kinds.CLUSTER.name and not dig(obj, "spec", "controlPlaneRef"):
            yield document.fault("spec.controlPlaneRef", "is needed; name the control plane")
        provider = obj["kind"].startswith("AzureManaged")
        if provider and key_of(obj) not in named:
            owner = kinds.MACHINE_POOL if obj["kind"] == kinds.POOL.name else kinds.CLUSTER
            message = f"no {owner.name} refers to it, so it does nothing; add one that does"
            yield document.fault("metadata.name", message)


def _links(obj: Json) -> dict[str, links.Link | None]:
    if obj["kind"] == kinds.CLUSTER.name:
        return {
            "spec.controlPlaneRef.name": links.control_plane_of(obj),
            "spec.infrastructureRef.name": links.managed_cluster_of(obj),
        }
    if obj["kind"] != kinds.MACHINE_POOL.name:
        return {}
    cluster = text(obj, "spec", "clusterName")
    return {
        "spec.clusterName": links.Link("Cluster", cluster, namespace_of(obj)) if cluster else None,
        "spec.template.spec.infrastructureRef.name": links.pool_of(obj),
    }


def _missing(link: links.Link, inventory: Inventory) -> str:
    others = inventory.of_kind(KINDS[link.kind])
    here = [name_of(obj) for obj in others if namespace_of(obj) == link.namespace]
    if elsewhere := [namespace_of(obj) for obj in others if name_of(obj) == link.name]:
        fix = f"it is in namespace {elsewhere[0]}, and must be in {link.namespace}"
    elif close := difflib.get_close_matches(link.name, here, n=1, cutoff=0.8):
        fix = f"add its file with -f, or did you mean {close[0]}?"
    else:
        fix = "add its file with -f, or correct the name"
    return f"names {link.kind} {link.name}, which is missing; {fix}"


def _taken(referrer: Json, link: links.Link, inventory: Inventory) -> str:
    """Why the referrer cannot have the object that it names. Empty if it can."""
    is_cluster = referrer["kind"] == kinds.CLUSTER.name
    own = name_of(referrer) if is_cluster else text(referrer, "spec", "clusterName")
    home = "" if link.kind == kinds.CLUSTER.name else inventory.home_of(inventory.follow(link))
    if not own or home in ("", own):
        return ""
    return (
        f"names {link.kind} {link.name}, which belongs to Cluster {home}; "
        f"give Cluster {own} its own {link.kind}, under another name"
    )


def _of_cluster(objects: ClusterObjects, documents: dict[Key, Document]) -> Iterator[Fault]:
    desired = assemble(objects, _ANY_OPERATOR)
    namespace = namespace_of(objects.control_plane)
    parts = [(key_of(objects.control_plane), desired.control_plane.problems)]
    parts += [
        ((kinds.POOL.name, namespace, p.object_name), p.problems) for p in desired.pools.values()
    ]
    known = {key_of(obj): documents[key_of(obj)] for obj in members(objects)}
    if objects.identity:
        known[key_of(objects.identity)] = documents[key_of(objects.identity)]
    for key, problems in parts:
        for problem in problems:
            if problem.reason not in _SEEN_AS_DANGLING:
                yield _placed(problem, known[key], known)


def _placed(problem: Problem, home: Document, known: dict[Key, Document]) -> Fault:
    """A problem's message opens with the object that it is about, and names the field."""
    message, document = problem.message, home
    if subject := _SUBJECT.match(message):
        key = (subject[1], subject[2] or namespace_of(home.object), subject[3])
        if key in known:
            document = known[key]
            message = message.removeprefix(f"{subject[0]}: ")
    if path := _OFTEN_KEPT_APART.get(problem.reason):
        what = message.partition(",")[0]
        owner = next((d for d in known.values() if d.find(path)[2]), home)
        return owner.fault(path, f"{what} is not in the files; it must exist", warning=True)
    found = None if problem.reason == "NoSystemPool" else _FIELD.search(message)
    path = found[0] if found else ""
    if path and message.startswith(path):
        message = message.removeprefix(path).lstrip(": ")
    # The namespace's labels are in Kubernetes, and may well match.
    unknown = problem.reason == "NamespaceNotAllowedByIdentity" and bool(
        dig(document.object, "spec", "allowedNamespaces", "selector")
    )
    return document.fault(path, message.rstrip("."), warning=unknown)


def _overlap(fault: Fault, known: Fault) -> bool:
    if (fault.file, fault.object) != (known.file, known.object):
        return False
    if not fault.field or not known.field:
        return fault == known
    missing = fault.message == "is required"
    return missing or fault.field.startswith(known.field) or known.field.startswith(fault.field)

"""Checks self-managed clusters in files: each object, their references, and what they declare."""

from collections.abc import Iterable, Iterator

from aksflow.inventory import Inventory, cluster_name, key_of, members, permissive_policy
from aksflow.manifests.reader import Document, ManifestError
from aksflow.selfmanaged.cluster import SelfManagedCluster, control_plane_key
from aksflow.selfmanaged.groups import MachineGroup
from aksflow.selfmanaged.kinds import CONTROL_PLANE, DEPLOYMENT, is_self_managed
from aksflow.validation import assembly
from aksflow.validation.assembly import Documents
from cluster_model.api import kinds
from cluster_model.api.unsupported import unsupported_in
from cluster_model.contract.desired import Problem
from cluster_model.frontends.capi import Link, Role
from cluster_model.frontends.metadata import Key, namespace_of, text, title
from cluster_model.frontends.selfmanaged import grouping, unsafe_defaults
from cluster_model.frontends.selfmanaged.assembly import assemble
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.nested import dig
from cluster_model.wire import Json

_OWNERS = {
    kinds.AZURE_CLUSTER.name: kinds.CLUSTER.name,
    kinds.AZURE_MACHINE.name: kinds.MACHINE.name,
    kinds.AZURE_MACHINE_POOL.name: kinds.MACHINE_POOL.name,
}
_GROUPS = (CONTROL_PLANE.name, DEPLOYMENT.name)
_NAME_A_CLUSTER = (DEPLOYMENT.name, kinds.MACHINE.name, kinds.MACHINE_POOL.name)


def links_of(obj: Json) -> dict[str, Link | None]:
    """The references of one of Cluster API's objects, by their fields."""
    keys: dict[str, Key | None] = {}
    if obj["kind"] in _NAME_A_CLUSTER and (name := text(obj, "spec", "clusterName")):
        keys["spec.clusterName"] = Key(kinds.CLUSTER.name, namespace_of(obj), name)
    if obj["kind"] in _GROUPS:
        group = MachineGroup(obj)
        keys[f"{group.reference_field}.name"] = group.template_key
    else:
        role = Role.POOL if obj["kind"] == kinds.MACHINE_POOL.name else Role.INFRASTRUCTURE
        keys[f"{role.value}.name"] = grouping.infrastructure_key(obj)
        keys[f"{Role.CONTROL_PLANE.value}.name"] = control_plane_key(obj)
    return {path: key and Link(key.kind, key.name, key.namespace) for path, key in keys.items()}


def misplaced(document: Document, inventory: Inventory) -> Iterator[ManifestError]:
    """Errors for an object that nothing uses, or that does not go with its Cluster."""
    obj, key = document.object, key_of(document.object)
    if (owner := _OWNERS.get(key[0])) and not inventory.by_index(key, owner):
        message = f"no {owner} refers to it, so it does nothing; add one that does"
        yield document.error("metadata.name", message)
    cluster = inventory.follow(links_of(obj).get("spec.clusterName"))
    if cluster and not is_self_managed(cluster):
        message = f"names {title(cluster)}, which has no AzureCluster; AKS has only MachinePools"
        yield document.error("spec.clusterName", f"{message} of its own kinds")
    if key[0] in _GROUPS and (group := MachineGroup(obj)).template_key is None:
        yield document.error(group.reference_field, "must name an AzureMachineTemplate")


def errors(inventory: Inventory, documents: Documents) -> list[ManifestError]:
    """What would stall an object, or a machine that is made from a template. Each cause once."""
    found = [error for each in inventory.self_managed() for error in _in_cluster(each, documents)]
    for template in inventory.of_kind(kinds.AZURE_MACHINE_TEMPLATE):
        machine = {"spec": dig(template, "spec", "template", "spec")}
        found += [
            documents[key_of(template)].error(f"spec.template.{each.field}", each.message)
            for each in unsupported_in(kinds.AZURE_MACHINE, machine)
        ]
    return list(dict.fromkeys(found))


def warnings(documents: Iterable[Document]) -> Iterator[tuple[Document, ManifestError]]:
    """The unsafe defaults that the objects have, each with its fix."""
    for document in documents:
        for each in unsafe_defaults.warnings(document.object):
            yield document, document.error(each.field, each.message, warning=True)


def _in_cluster(cluster: SelfManagedCluster, documents: Documents) -> Iterator[ManifestError]:
    concerned = filter(None, [*members(cluster), *cluster.provider_objects, cluster.identity])
    known = {key_of(obj): documents[key_of(obj)] for obj in concerned}
    owners = {key_of(member.own): member.owner for member in cluster.machines}
    of_cluster = _problems(cluster.for_assembly(cluster.control_plane))
    yield from assembly.located(of_cluster, known[key_of(cluster.control_plane)], known)

    def own_problems(objects: Objects) -> list[Problem]:
        """The object's problems, without those that it repeats from its AzureCluster."""
        prefix = f"{title(objects.own)}: "
        return [each for each in _problems(objects) if each.message.startswith(prefix)]

    for obj in cluster.provider_objects[1:]:
        problems = own_problems(cluster.for_assembly(obj, owners.get(key_of(obj))))
        yield from assembly.located(problems, known[key_of(obj)], known)
    for group in (group for group in cluster.groups if group.template):
        member = group.next_member(cluster_name(cluster))
        for problem in own_problems(cluster.for_assembly(*member)):
            field, _, message = problem.message.partition(": ")[2].rstrip(".").partition(": ")
            # A machine has its spec from the template, and its name from the group.
            if field == "metadata.name":
                yield known[key_of(group.object)].error(field, message)
            else:
                yield known[key_of(group.template or {})].error(f"spec.template.{field}", message)


def _problems(objects: Objects) -> tuple[Problem, ...]:
    return assemble(objects, permissive_policy("any")).primary.problems

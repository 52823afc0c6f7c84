"""Computes the objects that Kubernetes would have after `kubectl apply`, without applying them."""

from collections.abc import Iterator, Sequence

from aksflow import management
from aksflow.inventory import Inventory, Key, is_ours, key_of
from aksflow.management import ForbiddenError, Management, NoKubernetesError
from aksflow.manifests import entry_inputs
from aksflow.manifests.reader import Document
from aksflow.preview.gating import policies_in
from aksflow.preview.objects import deletions, owners, pruning, server_dry_run
from aksflow.preview.objects.applied import Applied
from aksflow.selfmanaged import kinds as self_managed
from aksflow.target import Target
from aksflow.terminal import listed
from aksflow.validation import references
from cluster_model.api import kinds
from cluster_model.api.validation import kind_of
from cluster_model.frontends import links, registry
from cluster_model.frontends.entries import inputs
from cluster_model.frontends.entries.entry import entries_of
from cluster_model.frontends.metadata import labels_of, name_of, namespace_of
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.wire import Json
from k8s_bridge.kinds import resource
from plumbing import kube
from plumbing.errors import UserError

_RESOURCES = {
    "Secret": kube.SECRETS,
    "ConfigMap": kube.CONFIG_MAPS,
    "Namespace": kube.NAMESPACES,
    kinds.IDENTITY.name: resource(kinds.IDENTITY),
    kinds.CLUSTER_OPERATION.name: resource(kinds.CLUSTER_OPERATION),
}


def _is_policy(obj: Json) -> bool:
    return kind_of(obj) is kinds.CHANGE_POLICY


async def apply(
    documents: Sequence[Document],
    target: Target,
    *,
    destroy: bool,
    prune: bool = False,
    prune_all: bool = False,
    may_be_empty: bool = False,
) -> Applied:
    """Simulates applying the documents, or deleting them with `destroy`.

    `prune` also deletes objects that are not among the documents, as `pruning.select` decides.
    """
    encrypted = {key_of(d.object) for d in documents if entry_inputs.is_encrypted(d.object)}
    documents = [each for each in documents if key_of(each.object) not in encrypted]
    files = {key_of(document.object): document.object for document in documents}
    applied = Applied(
        set(files), files=files, prune=prune, encrypted=encrypted, flags=target.flags()
    )
    connected = False
    try:
        async with management.connect(target) as cluster:
            connected = True
            await _apply_live(cluster, documents, applied, destroy, prune_all)
    except UserError as error:
        absent = isinstance(error, NoKubernetesError) or not connected
        if destroy or not absent or target.kubeconfig or target.context:
            raise
        objects = (server_dry_run.as_stored(document.object) for document in documents)
        applied = Applied(set(files), Inventory(objects), offline=str(error), files=files)
    if not destroy:
        dangling = references.dangling(documents, applied.inventory)
        applied.errors += [problem for problem in dangling if not problem.warning]
    if applied.offline and (applied.errors or not (applied.clusters() or may_be_empty)):
        raise UserError(
            f"{applied.offline}\nWithout Kubernetes, the files must contain a complete cluster."
        )
    policies = applied.inventory.of_kind(kinds.CHANGE_POLICY)
    changes_a_policy = any(each is not applied.before.get(key_of(each)) for each in policies)
    if not (applied.errors or applied.clusters() or changes_a_policy or may_be_empty):
        where = "in Kubernetes" if destroy else "in the files or in Kubernetes"
        raise UserError(f"These objects do not belong to any cluster {where}. Check -f and -n.")
    return applied


async def _apply_live(
    cluster: Management,
    documents: Sequence[Document],
    applied: Applied,
    destroy: bool,
    prune_all: bool,
) -> None:
    supported = [document.object for document in documents if is_ours(document.object)]
    namespaces = _namespaces_to_read(documents, prune_all)
    for namespace in sorted(namespaces):
        own = (obj for obj in supported if namespace_of(obj) == namespace)
        wanted = any(map(self_managed.is_self_managed, own))
        live = await cluster.inventory(namespace, with_self_managed=wanted)
        applied.load(_complete(live, supported, applied))
        await _fetch(cluster, applied, ("Namespace", "", namespace))
    await _load_policies(cluster, applied)
    before = applied.clusters()
    if destroy:
        applied.deleted_from = {key_of(objects.control_plane) for objects in before}
        deletions.delete(applied.inventory, map(key_of, supported))
        policies = (key for key, obj in applied.files.items() if _is_policy(obj))
        deletions.set_terminating(applied.inventory, policies)
    else:
        await _apply_each(cluster, documents, applied)
        await _load_relabelled(cluster, applied, namespaces)
    if applied.prune:
        await _load_same_owners(cluster, applied)
        # An edited reference can leave an object behind, which then only `before` has.
        _prune(applied, [*before, *applied.clusters()], namespaces, prune_all)
    await _load_inputs(cluster, applied)
    _note_hidden_namespaces(applied)


def _namespaces_to_read(documents: Sequence[Document], prune_all: bool) -> set[str]:
    """The namespaces in which the files may change a cluster."""
    namespaces = set()
    for obj in (document.object for document in documents):
        if prune_all and obj["kind"] == "Namespace":
            namespaces.add(name_of(obj))
        elif kind_of(obj) is kinds.CLUSTER_OPERATION or (
            is_ours(obj) and (prune_all or obj["kind"] != kinds.IDENTITY.name)
        ):
            namespaces.add(namespace_of(obj))
    return namespaces


async def _apply_each(cluster: Management, documents: Sequence[Document], applied: Applied) -> None:
    """Replaces each declared object in the inventory with what the API server would store."""
    known = (*applied.inventory, *filter(is_ours, applied.files.values()))
    holders = (obj for obj in known if registry.role_of(obj["kind"]))
    named: set[Key] = {each.source for obj in holders for each in _values_read_by(obj)}
    applied.inputs = named & applied.declared
    for document in documents:
        # A Secret or a ConfigMap in the files is read only if an entry takes a value from it.
        if (key := key_of(document.object)) in named or key[0] not in ("Secret", "ConfigMap"):
            await _fetch(cluster, applied, key)
        applied.inventory.add(await server_dry_run.object_after(cluster, document, applied))


async def _load_inputs(cluster: Management, applied: Applied) -> None:
    """Reads the identities, Secrets and ConfigMaps that the planned clusters use."""
    for objects in applied.clusters():
        if link := links.identity_of(objects.control_plane):
            identity = await _fetch(cluster, applied, (link.kind, link.namespace, link.name))
            if secret := links.secret_of(identity or {}):
                await _fetch(cluster, applied, (secret.kind, secret.namespace, secret.name))
        for key in sorted(registry.inputs_of(objects, OperatorPolicy())):
            await _fetch(cluster, applied, key)


def _note_hidden_namespaces(applied: Applied) -> None:
    hidden = sorted(name for kind, _, name in applied.hidden if kind == "Namespace")
    stages = (s for policy in policies_in(applied.inventory) for s in policy.spec.stages)
    if hidden and any(stage.namespaceSelector for stage in stages):
        applied.unchecked(
            f"You may not read the labels of namespace {listed(hidden)}, so the change policies "
            "and stages that are shown may be wrong."
        )


def _complete(live: Inventory, declared: Sequence[Json], applied: Applied) -> Inventory:
    """Returns `live`. Raises if it lacks a kind that the files need, which would then seem new."""
    if error := next(filter(None, map(live.why_unlisted, declared)), None):
        raise error
    if any(map(self_managed.is_self_managed, declared)):
        # Only a cluster with another control plane provider can do without kubeadm's kind.
        needed = (
            kind for kind in self_managed.LISTED_KINDS if kind != self_managed.CONTROL_PLANE.name
        )
        if error := next(filter(None, map(live.unlisted.get, needed)), None):
            raise error
    if applied.prune and (left_out := management.unlisted_clusters(live)):
        applied.unchecked(left_out)
    return live


def _values_read_by(obj: Json) -> Iterator[inputs.Input]:
    named = (each for entry in entries_of(obj) for each in inputs.of_entry(entry))
    return (each for each in named if each.field != inputs.CREDENTIAL_FIELD)


async def _load_policies(cluster: Management, applied: Applied) -> None:
    async def read() -> list[Json]:
        try:
            return (await cluster.kube.list(resource(kinds.CHANGE_POLICY), None))[0]
        except kube.KubeError as error:
            if error.reason != "NotServed":
                raise
        if any(map(_is_policy, applied.files.values())):
            applied.unchecked(
                "Kubernetes has no ChangePolicy CRD. Upgrade aksflow before you apply."
            )
        return []

    try:
        applied.load(await cluster.call(read()))
    except ForbiddenError:
        applied.unchecked(
            "You may not list ChangePolicies, so only those in the files are taken into account. "
            "Others may hold steps too, and edits that weaken or leave one get no warning."
        )


async def _load_relabelled(cluster: Management, applied: Applied, loaded: set[str]) -> None:
    """Reads the clusters of each namespace whose labels change, since they may leave a policy."""
    if not applied.inventory.of_kind(kinds.CHANGE_POLICY):
        return
    for key in sorted(key for key in applied.declared if key[0] == "Namespace"):
        old, name = applied.before.get(key), key[2]
        if old and name not in loaded and labels_of(old) != labels_of(applied.inventory.get(key)):
            try:
                applied.load(await cluster.inventory(name))
            except ForbiddenError:
                applied.unchecked(
                    f"You may not list the clusters of namespace {name}, whose labels change. "
                    "They may leave a change policy."
                )


async def _load_same_owners(cluster: Management, applied: Applied) -> None:
    """Reads what the files' Kustomization, Application or release has applied in any namespace."""
    if not (ours := pruning.owners_of(applied.inventory, applied.declared)):
        return
    try:
        everything = await cluster.inventory(None)
    except ForbiddenError:
        applied.unchecked(
            "You may not list clusters in all namespaces, so a cluster that would be pruned from "
            "a namespace that is not in the files is not shown."
        )
        return
    namespaces = {namespace_of(obj) for obj in everything if owners.owner_of(obj) in ours}
    applied.load(obj for obj in everything if namespace_of(obj) in namespaces)
    for namespace in sorted(namespaces):
        await _fetch(cluster, applied, ("Namespace", "", namespace))


def _prune(
    applied: Applied, touched: list[ClusterObjects], namespaces: set[str], everything: bool
) -> None:
    inventory, declared = applied.inventory, applied.declared
    found = pruning.select(inventory, touched, declared, namespaces, everything=everything)
    applied.deleted_from = {key_of(objects.control_plane) for objects in found.clusters}
    applied.findings += deletions.prune(inventory, found.clusters, declared, found.kept)
    applied.findings += dict.fromkeys(found.findings)
    deletions.set_terminating(inventory, found.others)


async def _fetch(cluster: Management, applied: Applied, key: Key) -> Json | None:
    kind, namespace, name = key
    if kind in _RESOURCES and applied.inventory.get(key) is None:
        try:
            if found := await cluster.call(cluster.kube.get(_RESOURCES[kind], namespace, name)):
                applied.load([found])
        except ForbiddenError:
            applied.hidden.add(key)
    return applied.inventory.get(key)

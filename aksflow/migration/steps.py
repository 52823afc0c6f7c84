"""The steps that are left of a migration. They follow from what exists, so any can be repeated.

Deleting an ASO object deletes its Azure resource, unless its policy is `skip`. The order of the
steps ensures that it is, and that nothing is running that would set it back.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from aksflow.install import CAPZ
from aksflow.management import FIELD_MANAGER
from aksflow.migration.installation import Found, Installation, provider_owner
from cluster_model import names
from cluster_model.api import kinds
from cluster_model.api.unsupported import unsupported_in
from cluster_model.frontends import metadata
from cluster_model.frontends.capi import is_externally_managed
from cluster_model.frontends.entries.bodies import own_error
from cluster_model.frontends.entries.entry import EntryKey, entries_of
from cluster_model.frontends.entries.settings import DETACH, SKIP
from cluster_model.frontends.metadata import annotation, cluster_label, name_of, owners_of, uid_of
from cluster_model.names import PROVIDER_LABEL
from cluster_model.nested import dig
from cluster_model.status.readiness import is_true
from cluster_model.wire import Json
from k8s_bridge.cluster.metadata_patches import BLOCK_MOVE_ANNOTATION

MIGRATING_ANNOTATION = "aksflow.io/migrating"
"""Says that this command added the adopt annotation, and may remove it again."""
_ASO_DEPLOYMENT = "azureserviceoperator"
_ASO_FINALIZER = "serviceoperator.azure.com/finalizer"
_ASO_KINDS = (kinds.ASO_CONTROL_PLANE.name, kinds.ASO_CLUSTER.name, kinds.ASO_POOL.name)
_POLICY = names.RECONCILE_POLICY_ANNOTATION
_POLICY_BEFORE_PAUSE = "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy"
_CAPZ_FIELD_MANAGER = "capz-manager"


@dataclass(frozen=True)
class Action:
    """With neither a patch nor a deletion, it only waits for the object to change."""

    target: Found
    patch: Json | None = None
    delete: bool = False
    """After the patch. What the object owns is kept."""

    def __str__(self) -> str:
        return title(self.target)


@dataclass(frozen=True)
class Step:
    summary: str
    actions: tuple[Action, ...]
    if_stuck: str = "Stop whatever undoes this, such as Flux or Argo CD."


def title(found: Found) -> str:
    namespace = f"{metadata.namespace_of(found.object)}/" if found.resource.namespaced else ""
    return f"{found.resource.kind} {namespace}{name_of(found.object)}"


def obstacles(found: Installation) -> list[str]:
    """What has to be dealt with first, each with the fix."""
    deleting = [each for each in found.aso_objects if not _is_skipped(each)]
    deleting += (*found.clusters, *found.provider_objects) if _running(found) else ()
    return [
        *_unsupported(found),
        *(
            f"{title(each)} is being deleted. Let that finish."
            for each in deleting
            if metadata.is_deleting(each.object)
        ),
        *_unrecorded_policies(found),
        *_detached_without_entries(found),
    ]


def invalid_entries(found: Installation) -> Iterator[str]:
    """A warning for each invalid entry. Some can be replaced only once aksflow runs."""
    for holder in found.provider_objects:
        for entry in entries_of(holder.object):
            if error := own_error(entry):
                yield (
                    f"{title(holder)} will be Stalled under aksflow: "
                    f"{entry.path}.{error.field} {error.message}."
                )


def _unsupported(found: Installation) -> Iterator[str]:
    """What would stall a self-managed cluster for good. Most such fields cannot be edited."""
    for each in found.self_managed if found.has_capz_crds else ():
        kind, obj, at = kinds.SELF_MANAGED_KINDS[each.resource.kind], each.object, ""
        if kind.template_of:
            kind, obj, at = kind.template_of, dig(obj, "spec", "template") or {}, "spec.template."
        if kind is kinds.AZURE_CLUSTER and is_externally_managed(obj):
            continue
        for violation in unsupported_in(kind, obj):
            yield (
                f"{title(each)}: {at}{violation}. Otherwise, move its cluster to another "
                "management cluster."
            )


def _detached_without_entries(found: Installation) -> Iterator[str]:
    """Finds each detach policy whose owner has no place for it until aksflow is installed."""
    for each in found.aso_objects:
        owner = provider_owner(each.object)
        if (kind := metadata.text(owner, "kind")) in _ASO_KINDS:
            continue
        orphan = "spec.deletionPolicy"
        if kind in kinds.SELF_MANAGED_KINDS:
            orphan = f"the annotation {names.DELETION_POLICY_ANNOTATION}"
        for name in (_POLICY, _POLICY_BEFORE_PAUSE):
            if annotation(each.object, name) == DETACH:
                yield (
                    f"{title(each)} has the annotation {name}: {DETACH}, which aksflow will not "
                    f"see. Change it to {SKIP}. Once aksflow is installed, set "
                    f"{orphan}: Orphan on {kind} {metadata.text(owner, 'name')}."
                )


def _unrecorded_policies(found: Installation) -> Iterator[str]:
    """Finds each policy that protects a resource, and would be lost with its ASO object."""
    entries = {
        (uid_of(holder.object), entry.key): (holder, entry)
        for holder in found.provider_objects
        if holder.resource.kind in _ASO_KINDS
        for entry in entries_of(holder.object)
    }
    for each in found.aso_objects:
        obj, policy = each.object, annotation(each.object, _POLICY)
        key = metadata.text(provider_owner(obj), "uid"), EntryKey(each.resource.kind, name_of(obj))
        if policy not in (DETACH, SKIP) or key not in entries:
            continue
        holder, entry = entries[key]
        is_recorded = annotation(entry.raw, _POLICY) in (DETACH, SKIP)
        if not is_recorded and (policy == DETACH or _is_skipped_by_user(found, obj, holder.object)):
            yield (
                f"{title(each)} has the annotation {_POLICY}: {policy}, and its entry does not, so "
                f"aksflow could delete the resource. Copy the annotation to {entry.path} of "
                f"{title(holder)}."
            )


def _is_skipped_by_user(found: Installation, aso_object: Json, holder: Json) -> bool:
    """Whether a user set `skip`. CAPZ sets it too, during a pause, and so does this command."""
    managers = {
        each.get("manager")
        for each in dig(aso_object, "metadata", "managedFields") or ()
        if f"f:{_POLICY}" in (dig(each, "fieldsV1", "f:metadata", "f:annotations") or ())
    }
    if managers:
        return not managers <= {_CAPZ_FIELD_MANAGER, FIELD_MANAGER}
    clusters = {
        name_of(each.object): each.object
        for each in found.clusters
        if metadata.namespace_of(each.object) == metadata.namespace_of(holder)
    }
    is_paused = metadata.is_paused(holder, clusters.get(cluster_label(holder)))
    return found.has_capz_crds and not is_paused


def remaining(found: Installation) -> list[Step]:
    """The steps that are left, in order. Each may change what the later ones have to do."""
    steps = [
        _step("Pause the clusters", _pauses(found)),
        _step(
            "Wait for CAPZ to pause",
            _unpaused(found),
            "CAPZ removes the block-move annotation once it has paused an object. Read its log.",
        ),
        _step("Stop CAPZ", _stops(found), "Its pods have not all ended. Look at them."),
        _step("Delete CAPZ's webhooks", (Action(each, delete=True) for each in found.webhooks)),
        _step("Tell ASO to leave Azure alone", _skips(found)),
        _step("Keep the Secrets and ConfigMaps that the clusters need", _kept(found)),
        _step("Let aksflow adopt the entries' Azure resources", _adoptions(found)),
        _step(
            "Delete CAPZ's ASO objects, and nothing in Azure",
            _removals(found),
            "Look at its finalizers.",
        ),
        _step("End the adoption of what aksflow now manages", _finished_adoptions(found)),
    ]
    return [step for step in steps if step.actions]


def not_yet_adopted(found: Installation) -> list[Found]:
    return [e for e in found.provider_objects if annotation(e.object, MIGRATING_ANNOTATION)]


def _step(summary: str, actions: Iterable[Action], *if_stuck: str) -> Step:
    return Step(summary, tuple(actions), *if_stuck)


def _pauses(found: Installation) -> Iterator[Action]:
    # Once aksflow is installed, a cluster that is not paused has been resumed on purpose.
    for each in found.clusters if found.has_capz_crds else ():
        if dig(each.object, "spec", "paused") is not True:
            yield Action(each, {"spec": {"paused": True}})


def _unpaused(found: Installation) -> Iterator[Action]:
    for each in found.provider_objects if _running(found) else ():
        # CAPZ never finishes pausing an object that has an entry with another policy.
        policies = {annotation(entry.raw, _POLICY) for entry in entries_of(each.object)}
        if BLOCK_MOVE_ANNOTATION in metadata.annotations_of(each.object) and policies <= {"", SKIP}:
            yield Action(each)


def _running(found: Installation) -> list[Found]:
    """CAPZ's own Deployments. ASO stays up, since writes to its objects need its webhooks."""
    return [
        each
        for each in found.deployments
        if not name_of(each.object).startswith(_ASO_DEPLOYMENT)
        if dig(each.object, "spec", "replicas") != 0 or dig(each.object, "status", "replicas")
    ]


def _stops(found: Installation) -> Iterator[Action]:
    for each in _running(found):
        is_stopping = dig(each.object, "spec", "replicas") == 0
        yield Action(each, None if is_stopping else {"spec": {"replicas": 0}})


def _is_skipped(aso_object: Found) -> bool:
    return annotation(aso_object.object, _POLICY) == SKIP


def _skips(found: Installation) -> Iterator[Action]:
    for each in found.aso_objects:
        if not _is_skipped(each):
            yield Action(each, _metadata("annotations", {_POLICY: SKIP}))


def _kept(found: Installation) -> Iterator[Action]:
    """Labels ASO's exports as their cluster's, and hides its settings from `clusterctl delete`."""
    of_provider = {
        uid_of(each.object): cluster_label(each.object) for each in found.provider_objects
    }
    of_aso = {
        uid_of(each.object): of_provider.get(metadata.text(provider_owner(each.object), "uid"))
        for each in found.aso_objects
    }
    for each in found.data_objects:
        obj = each.object
        cluster = next(filter(None, (of_aso.get(owner["uid"]) for owner in owners_of(obj))), "")
        is_capzs = metadata.labels_of(obj).get(PROVIDER_LABEL) == CAPZ
        if cluster and not cluster_label(obj):
            yield Action(each, _metadata("labels", {names.CLUSTER_NAME_LABEL: cluster}))
        elif is_capzs and name_of(obj) == names.ASO_SETTINGS_SECRET:
            yield Action(each, _metadata("labels", {PROVIDER_LABEL: None}))


def _adoptions(found: Installation) -> Iterator[Action]:
    """Annotates the AzureASOManaged objects whose ASO objects show that CAPZ managed them."""
    owners = {metadata.text(provider_owner(each.object), "uid") for each in found.aso_objects}
    marks = dict.fromkeys((names.ADOPT_ANNOTATION, MIGRATING_ANNOTATION), "true")
    for each in found.provider_objects:
        was_managed = each.resource.kind in _ASO_KINDS and uid_of(each.object) in owners
        if was_managed and not annotation(each.object, names.ADOPT_ANNOTATION):
            yield Action(each, _metadata("annotations", marks))


def _removals(found: Installation) -> Iterator[Action]:
    for each in found.aso_objects:
        finalizers = list(metadata.finalizers_of(each.object))
        others = [name for name in finalizers if name != _ASO_FINALIZER]
        patch = None if others == finalizers else {"metadata": {"finalizers": others}}
        yield Action(each, patch, delete=not metadata.is_deleting(each.object))


def _finished_adoptions(found: Installation) -> Iterator[Action]:
    """Removes the adopt annotation once Ready, since it would also adopt what is added later."""
    if found.has_capz_crds:
        return
    marks = dict.fromkeys((names.ADOPT_ANNOTATION, MIGRATING_ANNOTATION))
    ready = {
        (metadata.namespace_of(each.object), cluster_label(each.object))
        for each in found.provider_objects
        if each.resource.kind == kinds.ASO_CONTROL_PLANE.name and is_true(each.object, "Ready")
    }
    for each in not_yet_adopted(found):
        cluster = metadata.namespace_of(each.object), cluster_label(each.object)
        if cluster in ready and is_true(each.object, "Ready"):
            yield Action(each, _metadata("annotations", marks))


def _metadata(field: str, values: Json) -> Json:
    return {"metadata": {field: values}}

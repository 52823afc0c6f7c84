"""Assembles the desired state of an AzureCluster, an AzureMachine or an AzureMachinePool."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from cluster_model.api import Violation, kinds
from cluster_model.api.unsupported import unsupported_in
from cluster_model.contract.credentials import Credential
from cluster_model.contract.desired import Desired, PrimaryPart, Problem
from cluster_model.frontends import capi, control_planes, defaults, metadata, parts
from cluster_model.frontends.credential import credential_of
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.selfmanaged import (
    azure_cluster,
    azure_machine,
    azure_machine_pool,
    settings,
    site,
)
from cluster_model.frontends.selfmanaged.context import Context, Declared
from cluster_model.frontends.selfmanaged.layout import layout_of
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.frontends.selfmanaged.resources import validated
from cluster_model.frontends.size_limit import enforce_size_limit
from cluster_model.wire import Json

_BUILDERS: dict[str, Callable[[Context], Declared]] = {
    kinds.AZURE_CLUSTER.name: azure_cluster.declared_by,
    kinds.AZURE_MACHINE.name: azure_machine.declared_by,
    kinds.AZURE_MACHINE_POOL.name: azure_machine_pool.declared_by,
}
_OWNERS = {
    kinds.AZURE_MACHINE.name: (kinds.MACHINE.name, capi.Role.INFRASTRUCTURE.value),
    kinds.AZURE_MACHINE_POOL.name: (kinds.MACHINE_POOL.name, capi.Role.POOL.value),
}


def assemble(objects: Objects, policy: OperatorPolicy) -> Desired:
    """The desired state of `objects.own`. It never raises: whatever is wrong becomes a problem."""
    obj, kind = objects.own, kinds.SELF_MANAGED_KINDS[objects.own["kind"]]
    if kind is kinds.AZURE_CLUSTER:
        objects = replace(objects, azure_cluster=obj)
    labelled = obj if metadata.cluster_label(obj) else objects.azure_cluster or obj
    cluster_name = capi.cluster_name_of(labelled, objects.cluster)
    context, cluster_problems = _context(objects, cluster_name, policy)
    declared = _BUILDERS[kind.name](context)
    resources, in_resources = validated(declared.resources)
    subject, unsupported = metadata.title(obj), unsupported_in(kind, obj)
    if capi.is_externally_managed(obj):
        unsupported = []
    # An unsupported field can cause other violations, which would only distract from it.
    violations = [] if unsupported else [*declared.violations, *in_resources]
    problems = (
        *parts.invalid(subject, unsupported, "Unsupported"),
        *parts.invalid(subject, [*violations, *settings.violations(obj)]),
        *_missing_objects(objects),
        *cluster_problems,
    )
    part = PrimaryPart(
        problems=problems,
        location=context.layout.site.location if context.layout else "",
        credential=context.credential,
        resources=resources,
        fields=settings.field_names(kind.name),
        self_managed=declared.self_managed,
        **_common_fields(objects, cluster_name),
    )
    key = parts.cluster_key(obj, kind.name)
    return enforce_size_limit(Desired(key=key, primary=part, machines=declared.machines))


def _as_cluster_objects(obj: Json, objects: Objects) -> ClusterObjects:
    """The objects as the code for AKS takes them, with `obj` in the control plane's place."""
    return ClusterObjects(
        control_plane=obj,
        cluster=objects.cluster,
        identity=objects.identity,
        secret=objects.secret,
        namespace_labels=objects.namespace_labels,
        namespace_deleting=objects.namespace_deleting,
        unverified=objects.unverified,
    )


def _common_fields(objects: Objects, cluster_name: str) -> Json:
    view = _as_cluster_objects(objects.own, objects)
    fields = control_planes.common_fields(view) | settings.fields_of(objects)
    if objects.azure_cluster is not objects.own:
        more = (objects.azure_cluster, objects.owner, objects.bootstrap_secret)
        fields["sources"] += parts.sources(*more)
    fields["unverified"] |= parts.is_unverified(view, objects.own, objects.owner)
    return fields | {"cluster_name": cluster_name}


def _context(
    objects: Objects, cluster_name: str, policy: OperatorPolicy
) -> tuple[Context, list[Problem]]:
    """What the AzureCluster gives every kind, and those of its problems that stall this object."""
    if (obj := objects.azure_cluster) is None:
        return Context(objects, None, None), []
    subject, parsed, is_own = metadata.title(obj), site.parse(obj), obj is objects.own
    found = site.site_of(obj, parsed, objects.cluster, cluster_name, policy)
    # An invalid field of the AzureCluster stalls a machine or a pool only if that uses it.
    matters = (
        is_own or found is None or not parsed.dropped.isdisjoint({"location", "additionalTags"})
    )
    problems = parts.invalid(subject, parsed.violations if matters else [])
    if isinstance(found, Violation):
        problems += parts.invalid(subject, [found], "SubscriptionRequired")
    if not is_own:
        unsupported = unsupported_in(kinds.AZURE_CLUSTER, obj, for_machines=True)
        problems += parts.invalid(subject, unsupported, "Unsupported")
    cloud = parsed.spec.azureEnvironment or defaults.PUBLIC_CLOUD
    credential = credential_of(_as_cluster_objects(obj, objects), policy, cloud)
    if isinstance(credential, Problem):
        message = credential.message if is_own else f"{subject}: {credential.message}"
        problems.append(credential.model_copy(update={"message": message}))
    return Context(
        objects,
        layout_of(found) if isinstance(found, site.Site) else None,
        credential if isinstance(credential, Credential) else None,
    ), problems


def _missing_objects(objects: Objects) -> Iterator[Problem]:
    kind, subject = objects.own["kind"], metadata.title(objects.own)
    if not objects.has_core:
        yield Problem(
            reason="ClusterAPIRequired",
            message=f"{subject} needs core Cluster API and its kubeadm providers, which create "
            "the cluster's certificates, Machines and bootstrap data. Install them.",
        )
    elif kind in _OWNERS and objects.owner is None:
        owner, field = _OWNERS[kind]
        message = f"No {owner} names {subject} in {field}. Create one that does."
        yield Problem(reason=f"{owner}NotFound", message=message, awaited=True)
    elif objects.cluster is None:
        message = f"No Cluster names {subject} in spec.infrastructureRef. Create one that does."
        if objects.owner:
            message = (
                f"The Cluster that {_OWNERS[kind][0]} {metadata.name_of(objects.owner)} names in "
                "spec.clusterName does not exist. Create it."
            )
        yield Problem(reason="ClusterNotFound", message=message, awaited=True)
    elif objects.azure_cluster is None:
        yield Problem(
            reason="AzureClusterNotFound",
            message=f"{subject} needs an AzureCluster, and spec.infrastructureRef of Cluster "
            f"{metadata.name_of(objects.cluster)} names none that exists. Create it.",
            awaited=True,
        )

"""Assembles the control plane's part from its own object, the Cluster and the identity."""

from collections import Counter

from cluster_model import names
from cluster_model.api import Violation, kinds, values
from cluster_model.api.control_plane import ControlPlaneSpec
from cluster_model.api.validation import ParsedSpec, read
from cluster_model.contract.credentials import Credential
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import PrimaryPart, Problem
from cluster_model.frontends import (
    annotations,
    capi,
    control_planes,
    defaults,
    metadata,
    parts,
    topology,
)
from cluster_model.frontends.azuremanaged.entries import with_entries
from cluster_model.frontends.azuremanaged.ranges import ranges_of
from cluster_model.frontends.azuremanaged.resources import Site, resources_of, subnet_of
from cluster_model.frontends.capi import Role
from cluster_model.frontends.credential import credential_of
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.names import region_name
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

KINDS = {
    Role.CONTROL_PLANE: kinds.CONTROL_PLANE,
    Role.INFRASTRUCTURE: kinds.MANAGED_CLUSTER,
    Role.POOL: kinds.POOL,
}
_PLACEHOLDERS = {"version": "1.0", "location": "unknown"}
# If one of these is invalid, its default could point at someone else's resources.
_ADDRESS_FIELDS = {"subscriptionID", "resourceGroupName", "azureEnvironment"}


def control_plane_of(
    objects: ClusterObjects, policy: OperatorPolicy
) -> tuple[PrimaryPart, Site | None]:
    obj, cluster = objects.control_plane, objects.cluster
    subject = f"{kinds.CONTROL_PLANE.name} {metadata.name_of(obj)}"
    parsed = read(kinds.CONTROL_PLANE, ControlPlaneSpec, obj, _PLACEHOLDERS)
    spec, cluster_name = parsed.spec, capi.cluster_name_of(obj, cluster)
    in_overlay = [each for each in parsed.violations if each.field == "spec.armOverlay"]
    problems = [
        *parts.invalid(subject, [each for each in parsed.violations if each not in in_overlay]),
        *control_planes.cluster_only(parts.invalid(subject, in_overlay)),
        *control_planes.link_problems(objects, KINDS),
    ]

    credential = credential_of(objects, policy, spec.azureEnvironment or defaults.PUBLIC_CLOUD)
    if isinstance(credential, Problem):
        problems.append(credential)

    ranges, range_problems = ranges_of(cluster, spec, subject)
    problems += range_problems
    resources: list[Resource] = []
    site = _site(obj, parsed, cluster_name, policy)
    if isinstance(site, Violation):
        reason = "SubscriptionRequired" if site is defaults.NO_SUBSCRIPTION else "InvalidSpec"
        problems += parts.invalid(subject, [site], reason)
        site = None
    elif site:
        resources, violations = resources_of(site, ranges)
        problems += control_planes.cluster_only(parts.invalid(subject, violations, "InvalidPatch"))
        problems += parts.invalid(subject, _duplicates(resources))

    problems += parts.invalid(subject, _annotation_violations(obj, spec))
    part = PrimaryPart(
        problems=tuple(problems),
        version=None if "version" in parsed.dropped else spec.version.removeprefix("v"),
        location="" if "location" in parsed.dropped else region_name(spec.location),
        credential=credential if isinstance(credential, Credential) else None,
        resources=tuple(resources),
        preview=spec.enablePreviewFeatures,
        adopt_existing=bool(spec.adoptExisting),
        orphan=_is_orphaned(parsed) or bool(annotations.preventing_deletion(obj)),
        correct_drift=spec.driftPolicy == "Correct",
        power=spec.powerState,
        **control_planes.common_fields(objects),
    )
    return with_entries(part, objects, site, policy) if site else part, site


def _annotation_violations(obj: Json, spec: ControlPlaneSpec) -> list[Violation]:
    protection = "true" if spec.deletionProtection else "false"
    fields = {
        names.DELETION_POLICY_ANNOTATION: ("deletionPolicy", spec.deletionPolicy),
        names.DELETION_PROTECTION_ANNOTATION: ("deletionProtection", protection),
        names.DRIFT_POLICY_ANNOTATION: ("driftPolicy", spec.driftPolicy),
        names.POWER_STATE_ANNOTATION: ("powerState", spec.powerState),
        names.POWER_SCHEDULE_ANNOTATION: ("powerSchedule", None),
    }
    return [
        *annotations.violations(obj, [names.DRIFT_CHECK_ANNOTATION]),
        *annotations.contradicting_spec(obj, fields),
    ]


def _is_orphaned(parsed: ParsedSpec[ControlPlaneSpec]) -> bool:
    """Whether deletion leaves Azure's resources in place. An invalid policy deletes nothing."""
    invalid = not parsed.dropped.isdisjoint({"deletionPolicy", "deletionProtection"})
    spec = parsed.spec
    return spec.deletionPolicy == "Orphan" or bool(spec.deletionProtection) or invalid


def _site(
    obj: Json, parsed: ParsedSpec[ControlPlaneSpec], cluster_name: str, policy: OperatorPolicy
) -> Site | Violation | None:
    """The cluster's site. None if a violation that is already reported leaves it unknown."""
    spec, name = parsed.spec, metadata.name_of(obj)
    if parsed.dropped & _ADDRESS_FIELDS or not values.NAME.accepts(name):
        return None
    subscription = spec.subscriptionID or defaults.subscription(obj, policy)
    group = spec.resourceGroupName or defaults.resource_group(obj, cluster_name)
    if not values.NAME.accepts(subscription):
        return defaults.NO_SUBSCRIPTION
    if not values.GROUP_NAME.accepts(group):
        return Violation(
            "spec.resourceGroupName", "is required, as the Cluster's name is not a valid group name"
        )
    cluster = Ref(kind=Kind.CLUSTER, subscription=subscription, group=group, names=(name,))
    subnet = None if "virtualNetwork" in parsed.dropped else subnet_of(spec, cluster)
    return Site(spec, cluster_name, cluster, subnet, topology.is_generated(obj))


def _duplicates(resources: list[Resource]) -> list[Violation]:
    counts = Counter(resource.ref.key for resource in resources)
    twice = {r.ref.key: r.ref for r in resources if counts[r.ref.key] > 1}
    return [
        Violation("spec", f"declares {ref} twice, as Azure ignores letter case; remove one")
        for ref in twice.values()
    ]

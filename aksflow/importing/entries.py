"""`aksflow import` for the AzureASOManaged kinds, whose entries can hold every setting."""

from typing import Any, get_args, get_origin

from activities.arm.routes import Service
from aksflow.importing import adoption
from aksflow.importing.inversion import is_system_key
from aksflow.manifests import arm_fields, aso_writing
from aksflow.manifests.writing import PoolOutline
from cluster_model import names
from cluster_model.arm import diff
from cluster_model.contract.declared import Resource
from cluster_model.frontends.entries import catalog, writing
from cluster_model.resources import field_rules
from cluster_model.resources.live import prop
from cluster_model.resources.paths import Path, Paths, parse
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_LEFT_OUT = field_rules.NEVER_ECHOED | Paths(
    # The objects around an entry declare these.
    *("count", "kubernetesVersion", "orchestratorVersion"),
    # It lasts only for a time.
    "upgradeSettings.overrideSettings",
    *catalog.CLUSTER.secret_fields,
    *catalog.CLUSTER.refused,
    under="properties",
)
_KUBELET_IDENTITY = parse("properties.identityProfile.kubeletidentity")
_ANNOTATIONS = {names.ADOPT_ANNOTATION: "true", names.DELETION_POLICY_ANNOTATION: "Orphan"}


def manifest(
    ref: Ref, cluster: Json, namespace: str | None, credential: str | None, cloud: str
) -> tuple[list[Json], list[str]]:
    """The objects, and warnings to read before applying them.

    The resource group and the network get no entry, so they are never changed or deleted.
    """
    own = ref.name.replace("_", "-")
    adoption.check(ref, cluster, namespace, own)
    if adoption.is_in_node_group(diff.lookup(cluster, (*_KUBELET_IDENTITY, "resourceId")), cluster):
        cluster = diff.put(cluster, _KUBELET_IDENTITY, None)
    version = adoption.version_of(cluster)
    bodies, warnings = adoption.pools_of(cluster)
    pools = [
        PoolOutline(
            _entry(ref.child(Kind.POOL, name), body, f"{own}-{name}", owner=own),
            *adoption.replicas_and_version(body, version),
            name=name,
        )
        for name, body in bodies.items()
    ]
    objects = aso_writing.cluster_objects(
        own,
        namespace,
        version=f"v{version}",
        cluster=_entry(ref, cluster, own),
        pools=pools,
        credential=credential,
        annotations=_ANNOTATIONS,
    )
    if cloud != "AzurePublicCloud":
        warnings.append(
            f"Entries cannot name {cloud}. Check that AZURE_RESOURCE_MANAGER_ENDPOINT in the "
            "Secret aso-controller-settings does."
        )
    return objects, [*warnings, *adoption.warnings_for(ref, cluster, objects)]


def _entry(ref: Ref, live: Json, name: str, owner: str = "") -> Json:
    body = _declarable(live, arm_fields.model_of(ref.kind), ()) or {}
    if ref.kind is Kind.POOL and not prop(body, "enableAutoScaling"):
        body = diff.put(body, parse("properties.minCount"), None)
        body = diff.put(body, parse("properties.maxCount"), None)
    # An older version may lack some of the fields that were read.
    resource = Resource(ref=ref, body=body, api_version=Service.AKS.api_version)
    return writing.from_resource(resource, name, owner)


def _declarable(value: Any, hint: Any, path: Path) -> Any:
    """The value without what Azure sets or implies. None if nothing is left."""
    if path in _LEFT_OUT or (path in field_rules.IMPLIED and field_rules.IMPLIED[path] == value):
        return None
    if path == parse("identity.userAssignedIdentities"):
        return {identity: {} for identity in value or ()} or None
    inner = get_args(hint)[-1] if get_origin(hint) in (list, dict) else None
    if isinstance(value, list):
        own = (each for each in value if not str(each).startswith(field_rules.PLATFORM_PREFIX))
        items = (_declarable(each, inner, (*path, "*")) for each in own)
        return [each for each in items if each is not None] or None
    if not isinstance(value, dict):
        return value
    if fields := arm_fields.fields_of(hint):
        known = ((key, fields.get(key.lower())) for key in value if value[key] != "")
        members = {key: (f.name, f.type) for key, f in known if f and not f.read_only}
    else:
        members = {key: (key, inner) for key in value if not is_system_key(key)}
    kept = {
        name: _declarable(value[key], member, (*path, name))
        for key, (name, member) in members.items()
    }
    return {name: each for name, each in kept.items() if each is not None} or None

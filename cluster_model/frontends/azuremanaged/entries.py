"""Adds a control plane's `spec.resources` to its part.

The entries can name what the other fields declare, by the names that CAPZ gives those resources.
"""

from cluster_model.contract.declared import Export, Resource
from cluster_model.contract.desired import PrimaryPart
from cluster_model.frontends import control_planes, defaults, metadata, parts
from cluster_model.frontends.azuremanaged.resources import Site
from cluster_model.frontends.entries import catalog, embedded, exports
from cluster_model.frontends.entries.accounts import Account, Accounts
from cluster_model.frontends.entries.entry import EntryKey
from cluster_model.frontends.entries.resolution import Implied, Resolution
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.names import OIDC_ISSUER_KEY, oidc_config_map
from cluster_model.resources.refs import Kind


def with_entries(
    part: PrimaryPart, objects: ClusterObjects, site: Site, policy: OperatorPolicy
) -> PrimaryPart:
    obj = objects.control_plane
    exported, violations = exports.of_control_plane(obj)
    entries = embedded.listed_in([obj])
    if part.cluster is None or not (entries or exported or violations):
        return part
    issuer = issuer_export(part.cluster_name)
    implied = [
        Implied(_key(each), each.ref, [issuer, *exported] if each is part.cluster else [])
        for each in part.resources
    ]
    own = Account(None, site.cluster.subscription)
    cloud = site.spec.azureEnvironment or defaults.PUBLIC_CLOUD
    accounts = Accounts(objects.inputs, policy, own, cloud)
    resolution = Resolution(entries, accounts, objects.inputs, implied=implied)
    resolution.resolve()

    needed = resolution.needed_by(_key(part.cluster), part.cluster.body)
    cluster = part.cluster.model_copy(update={"exports": tuple(exported), "depends_on": needed})
    problems = control_planes.cluster_only(parts.invalid(metadata.title(obj), violations))
    update = {
        "resources": tuple(cluster if each is part.cluster else each for each in part.resources),
        "problems": (*part.problems, *problems),
    }
    return embedded.with_entries(part.model_copy(update=update), resolution, objects, {})


def issuer_export(cluster_name: str) -> Export:
    """The ConfigMap that every cluster with an OIDC issuer gets."""
    source = catalog.CLUSTER.exports["configMaps"]["oidcIssuerProfile"]
    name = oidc_config_map(cluster_name)
    return Export(source=source, kind="ConfigMap", name=name, key=OIDC_ISSUER_KEY)


def _key(resource: Resource) -> EntryKey:
    ref = resource.ref
    name = "-".join(ref.names) if ref.kind is Kind.SUBNET else ref.name
    return EntryKey(catalog.BY_RESOURCE_KIND[ref.kind].name, name)

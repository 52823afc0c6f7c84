"""Where a self-managed cluster is in Azure, and the names and tags that its resources get."""

from dataclasses import dataclass
from typing import Final

from cluster_model.api import Violation, kinds, values
from cluster_model.api.selfmanaged.cluster import AzureClusterSpec
from cluster_model.api.selfmanaged.network import Network
from cluster_model.api.validation import ParsedSpec, read
from cluster_model.frontends import defaults, metadata
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.names import CAPZ_ROLE_TAG, capz_owned_tag, region_name
from cluster_model.nested import dig
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

CONTROL_PLANE: Final = "control-plane"
NODE: Final = "node"
"""The roles of machines, which are also those of their subnets."""

_API_PORT = 6443
# If one of these is invalid, its default could point at someone else's resources.
_ADDRESS_FIELDS = {"subscriptionID", "resourceGroup", "azureEnvironment", "networkSpec"}

Tags = dict[str, str]


@dataclass(frozen=True)
class Site:
    """An AzureCluster's spec, with the subscription, resource group and ports that it implies."""

    spec: AzureClusterSpec
    name: str
    """The AzureCluster's, from which the default names are made."""
    cluster_name: str
    group: Ref
    api_port: int
    """The port on the control plane machines."""
    endpoint_port: int

    @property
    def location(self) -> str:
        return region_name(self.spec.location)

    @property
    def cloud(self) -> str:
        return self.spec.azureEnvironment or defaults.PUBLIC_CLOUD

    @property
    def network(self) -> Network:
        return self.spec.networkSpec or Network()

    def ref(self, kind: Kind, *names: str, group: str | None = None) -> Ref:
        subscription = self.group.subscription
        return Ref(
            kind=kind, subscription=subscription, group=group or self.group.group, names=names
        )

    def tags(self, name: str = "", role: str = "", more: Tags | None = None) -> Tags:
        """CAPZ's tags and the manifest's. `more` takes precedence over the AzureCluster's."""
        own = {"Name": name, CAPZ_ROLE_TAG: role}
        return merged_tags(
            self.spec.additionalTags or {},
            more or {},
            {key: value for key, value in own.items() if value},
            {capz_owned_tag(self.cluster_name): "owned"},
        )

    def machine_tags(self, declared: Tags | None) -> Tags:
        """A machine's or a pool's own tags, with the one that the cloud provider looks for."""
        return merged_tags(declared or {}, {f"kubernetes.io_cluster_{self.cluster_name}": "owned"})


def merged_tags(*layers: Tags) -> Tags:
    """Merges the tags. Later layers win, and keys are case-insensitive, as they are in Azure."""
    entries = {key.lower(): (key, value) for layer in layers for key, value in layer.items()}
    return dict(entries.values())


def parse(azure_cluster: Json) -> ParsedSpec[AzureClusterSpec]:
    return read(kinds.AZURE_CLUSTER, AzureClusterSpec, azure_cluster, {"location": "unknown"})


def site_of(
    azure_cluster: Json,
    parsed: ParsedSpec[AzureClusterSpec],
    cluster: Json | None,
    cluster_name: str,
    policy: OperatorPolicy,
) -> Site | Violation | None:
    """The cluster's site. None if one of `parsed.violations` leaves it unknown."""
    spec, name = parsed.spec, metadata.name_of(azure_cluster)
    if parsed.dropped & _ADDRESS_FIELDS or not values.NAME.accepts(name):
        return None
    subscription = spec.subscriptionID or defaults.subscription(azure_cluster, policy)
    if not values.NAME.accepts(subscription):
        return defaults.NO_SUBSCRIPTION
    group = Ref(kind=Kind.GROUP, subscription=subscription, group=spec.resourceGroup or name)
    api_port = _port(dig(cluster, "spec", "clusterNetwork", "apiServerPort")) or _API_PORT
    endpoint_port = _port(dig(azure_cluster, "spec", "controlPlaneEndpoint", "port"))
    return Site(spec, name, cluster_name, group, api_port, endpoint_port or api_port)


def _port(value: object) -> int | None:
    return value if type(value) is int and 0 < value < 2**16 else None

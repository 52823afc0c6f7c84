"""The table of Azure's limits. They are checked on ARM bodies, so every front end gets them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cluster_model.resources import aks_limit_rules as aks
from cluster_model.resources import limit_rules as rules
from cluster_model.resources.limit_rules import Excess, Rule, Subject
from cluster_model.resources.resource_type import Kind, OwnedBy
from cluster_model.resources.types import TYPES

MAX_NODE_GROUP_NAME = 80
MAX_POOLS = 100
MAX_NODES_IN_A_POOL = 1000
MAX_TAGS = 50
PODS_ON_A_NODE = (10, 250)


@dataclass(frozen=True, eq=False)
class Limit:
    description: str
    source: str
    kinds: tuple[Kind, ...]
    rule: Rule
    reason: str = "LimitExceeded"
    enforced: bool = True
    """False where the source does not show that Azure refuses the write. It is only a warning."""
    merged_on_update: bool = False
    """An update merges the entries that clash, so only the declared body shows them."""

    @property
    def is_shared(self) -> bool:
        """Whether it bounds a cluster and its pools together."""
        return self.kinds == _SHARED


_AKS = "https://learn.microsoft.com/azure/aks/"
_ARM = "https://learn.microsoft.com/azure/azure-resource-manager/management/"
_API = "https://learn.microsoft.com/rest/api/aks/managed-clusters/create-or-update"
_TROUBLESHOOT = "https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/"
_TAGS, _NAMES = f"{_ARM}tag-resources", f"{_ARM}resource-name-rules"
_QUOTAS, _TIERS = f"{_AKS}quotas-skus-regions", f"{_AKS}free-standard-pricing-tiers"
_ADDRESSES = f"{_AKS}concepts-network-ip-address-planning"
_SNAT = f"{_AKS}configure-load-balancer-standard"
_KUBERNETES = "https://kubernetes.io/docs/concepts/"
_TAINTS = f"{_KUBERNETES}scheduling-eviction/taint-and-toleration/"

_CLUSTER, _POOL = (Kind.CLUSTER,), (Kind.POOL,)
_SHARED = (Kind.CLUSTER, Kind.POOL)
TAGGED = (*(kind for kind, record in TYPES.items() if record.owned_by is OwnedBy.TAG), Kind.POOL)

_NETWORK = "properties.networkProfile"
_BALANCER, _NAT = f"{_NETWORK}.loadBalancerProfile", f"{_NETWORK}.natGatewayProfile"
_FREE, _KUBENET = ("sku.tier", "Free"), (f"{_NETWORK}.networkPlugin", "kubenet")
_FEWER = "ask for fewer nodes"
_PAY = f"Set a paid {{tier}}, or {_FEWER}"
_IN_OVERLAY, _IN_BALANCER = "Change it in {overlay}", "Change it in {load_balancer}"


def _number(path: str, low: int, high: int, noun: str, fix: str, kinds: tuple[Kind, ...]) -> Limit:
    return Limit(f"{low} to {high:,} {noun}", _API, kinds, rules.between(path, low, high, fix))


LIMITS: tuple[Limit, ...] = (
    Limit(
        "No two keys that differ only in case: tags, add-ons, identities or an overlay's fields",
        f"{_AKS}use-tags",
        TAGGED,
        rules.distinct_keys,
        merged_on_update=True,
    ),
    Limit(
        f"{MAX_TAGS} tags on a resource, including aksflow's own and those that others have set",
        _TAGS,
        TAGGED,
        rules.tag_count(MAX_TAGS),
    ),
    Limit(
        "1 to 512 characters in a tag's name",
        _TAGS,
        TAGGED,
        rules.tag_names(r"(?s)\A(\s*|.{513,})\Z", "but a name has 1 to 512 characters"),
    ),
    Limit(
        "None of `< > % & \\ ? /` and no control character in a tag's name",
        _TAGS,
        TAGGED,
        rules.tag_names(
            r"[<>%&\\?/\x00-\x1f\x7f]", "but Azure refuses < > % & \\ ? / and control characters"
        ),
    ),
    Limit("256 characters in a tag's value", _TAGS, TAGGED, rules.tag_values(256)),
    Limit(
        "No tag's name that starts with microsoft, azure or windows",
        "https://learn.microsoft.com/rest/api/resources/tags/create-or-update",
        TAGGED,
        rules.tag_names(r"(?i)\A(microsoft|azure|windows)", "whose prefix Azure reserves"),
        enforced=False,
    ),
    Limit(
        f"{MAX_NODE_GROUP_NAME} characters in the name of the node resource group",
        f"{_TROUBLESHOOT}create-upgrade-delete/aks-common-issues-faq",
        _CLUSTER,
        aks.node_group_name(MAX_NODE_GROUP_NAME),
        "NameTooLong",
    ),
    Limit(
        "With overlay networking, 63 characters in the name of a subnet, network or its group",
        f"{_AKS}concepts-network-azure-cni-overlay",
        _SHARED,
        aks.overlay_names(63),
        "NameTooLong",
    ),
    *(
        Limit(
            f"{shortest} to {longest} characters in a {kind}'s name, and no hyphen at its end",
            _NAMES,
            (kind,),
            rules.network_name(shortest, longest, fix),
            "InvalidName",
        )
        for kind, shortest, longest, fix in (
            (Kind.VNET, 2, 64, "Set {network_name}; by default it is the control plane's"),
            (Kind.SUBNET, 1, 80, "Set {subnet_name}"),
            (Kind.PRIVATE_ENDPOINT, 2, 64, "Rename it in {private_endpoints}"),
        )
    ),
    Limit(
        "200 authorized IP ranges, 2,000 with VNet integration, and none on a private cluster",
        f"{_AKS}api-server-authorized-ip-ranges",
        _CLUSTER,
        aks.authorized_ranges(200, 2000),
    ),
    Limit("A service range no wider than /12", _ADDRESSES, _CLUSTER, aks.service_range(12)),
    Limit(
        "20 certificates for the HTTP proxy",
        f"{_AKS}http-proxy",
        _CLUSTER,
        aks.proxy_certificates(20),
    ),
    Limit(
        "10 custom certificate authorities",
        f"{_AKS}custom-certificate-authority",
        _CLUSTER,
        rules.entries(
            "properties.securityProfile.customCATrustCertificates", 10, "custom CAs", "{overlay}"
        ),
    ),
    *(
        _number(path, low, high, noun, fix, _CLUSTER)
        for path, low, high, noun, fix in (
            (f"{_BALANCER}.managedOutboundIPs.count", 1, 100, "outbound IPs", _IN_BALANCER),
            (f"{_BALANCER}.managedOutboundIPs.countIPv6", 1, 100, "outbound IPv6 IPs", _IN_OVERLAY),
            (f"{_BALANCER}.allocatedOutboundPorts", 0, 64000, "SNAT ports a node", _IN_BALANCER),
            (
                f"{_BALANCER}.idleTimeoutInMinutes",
                4,
                120,
                "minutes of idle timeout",
                _IN_BALANCER,
            ),
            (f"{_NAT}.managedOutboundIPProfile.count", 1, 16, "IPs on a NAT gateway", _IN_OVERLAY),
            (f"{_NAT}.idleTimeoutInMinutes", 4, 120, "minutes of NAT idle timeout", _IN_OVERLAY),
        )
    ),
    Limit("A node's SNAT ports are a multiple of 8", _SNAT, _CLUSTER, aks.port_multiple(8)),
    Limit(
        "64,000 SNAT ports for each outbound IP, shared by all nodes",
        _SNAT,
        _SHARED,
        aks.snat_ports(64000),
    ),
    Limit(
        "Enough SNAT ports for the autoscaler's maximum and an upgrade's extra node",
        _SNAT,
        _SHARED,
        aks.snat_ports(64000, aks.nodes_at_peak, spare=1),
        enforced=False,
    ),
    Limit(
        f"{MAX_POOLS} pools in a cluster, including undeclared and temporary ones",
        _QUOTAS,
        _SHARED,
        aks.pool_count(MAX_POOLS),
        "TooManyPools",
    ),
    *(
        Limit(
            f"{most:,} nodes {where}" + ("" if is_now else ", at the autoscaler's maximum"),
            source,
            _SHARED,
            aks.node_count(most, when, fix, aks.nodes_now if is_now else aks.nodes_at_peak),
            enforced=is_now and when is not _FREE,
        )
        for most, where, when, fix, source in (
            (400, "with kubenet", _KUBENET, _FEWER.capitalize(), f"{_AKS}configure-kubenet"),
            (1000, "in the Free tier", _FREE, _PAY, _TIERS),
            (5000, "in a cluster", None, _FEWER.capitalize(), _QUOTAS),
        )
        for is_now in (True, False)
    ),
    Limit(
        "250 nodes with the network policy engine azure",
        f"{_AKS}use-network-policies",
        _SHARED,
        aks.node_count(
            250,
            (f"{_NETWORK}.networkPolicy", "azure"),
            f"Use Cilium, or {_FEWER}",
            aks.nodes_at_peak,
        ),
        enforced=False,
    ),
    *(
        Limit(
            f"{MAX_NODES_IN_A_POOL:,} nodes in a pool{noun}",
            _QUOTAS,
            _POOL,
            rules.between(f"properties.{name}", 0, MAX_NODES_IN_A_POOL, _IN_OVERLAY),
        )
        for name, noun in (("count", ""), ("maxCount", ", as the autoscaler's maximum"))
    ),
    Limit(
        "{} to {} pods on a node".format(*PODS_ON_A_NODE),
        _ADDRESSES,
        _POOL,
        rules.between("properties.maxPods", *PODS_ON_A_NODE, _IN_OVERLAY),
    ),
    Limit(
        "Room for 30 pods in a System pool",
        f"{_AKS}use-system-pools",
        _POOL,
        aks.room_for_pods(30, "System"),
    ),
    Limit(
        "Room for 30 pods in a User pool that has nodes",
        _ADDRESSES,
        _POOL,
        aks.room_for_pods(30, "User"),
        enforced=False,
    ),
    Limit(
        "Kubernetes' syntax for labels, with 63 characters in a name and in a value",
        f"{_KUBERNETES}overview/working-with-objects/labels/",
        _POOL,
        aks.label_syntax,
    ),
    Limit(
        "No label under `kubernetes.azure.com/` or `kubernetes.io/`, nor for size, region or zone",
        f"{_AKS}use-labels",
        _POOL,
        aks.reserved_labels(
            ("kubernetes.azure.com/", "kubernetes.io/"),
            "node.kubernetes.io/instance-type",
            "topology.kubernetes.io/region",
            "topology.kubernetes.io/zone",
        ),
    ),
    Limit("A taint's key and value have a label's syntax", _TAINTS, _POOL, aks.taint_syntax),
    Limit(
        "One value for a taint's key and effect",
        _TAINTS,
        _POOL,
        aks.distinct_taints,
        merged_on_update=True,
    ),
)
_ENFORCED = [limit for limit in LIMITS if limit.enforced]


def excesses(subject: Subject, among: Sequence[Limit] = LIMITS) -> Iterator[tuple[Limit, Excess]]:
    """Each place where the subject is over a limit, whether or not that is enforced."""
    for limit in among:
        if subject.ref.kind in limit.kinds:
            yield from ((limit, excess) for excess in limit.rule(subject))


def refused(after: Subject, before: Subject | None) -> Iterator[tuple[Limit, Excess]]:
    """The enforced excesses that are new or worse. Azure has accepted those that `before` has."""
    found = list(excesses(after, _ENFORCED))
    known = excesses(before, _ENFORCED) if found and before else ()
    accepted = {(limit, _folded(excess)): excess.over for limit, excess in known}
    return (each for each in found if each[1].over > accepted.get((each[0], _folded(each[1])), 0))


def _folded(excess: Excess) -> tuple[str, ...]:
    return tuple(name.lower() for name in excess.path)

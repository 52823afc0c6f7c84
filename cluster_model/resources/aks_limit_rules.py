"""The ways to measure an AKS cluster or pool against a limit. `limits` has the table."""

import base64
import re
from collections.abc import Callable, Iterator
from ipaddress import IPv4Network

from cluster_model.resources import field_rules
from cluster_model.resources.limit_rules import (
    Excess,
    Rule,
    Subject,
    entries,
    get,
    quoted,
    too_many,
)
from cluster_model.resources.paths import Path, parse, show
from cluster_model.wire import Json

_LABELS, _TAINTS = parse("properties.nodeLabels"), parse("properties.nodeTaints")
_NETWORK = "properties.networkProfile"
_BALANCER = f"{_NETWORK}.loadBalancerProfile"
_PORTS = f"{_BALANCER}.allocatedOutboundPorts"
_RANGES = "properties.apiServerAccessProfile.authorizedIPRanges"
_SPOT_LABEL = f"{field_rules.PLATFORM_PREFIX}scalesetpriority"
_WORD = r"[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?"
_DNS_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_KEY = re.compile(rf"((?=[^/]{{1,253}}/){_DNS_LABEL}(\.{_DNS_LABEL})*/)?{_WORD}", re.ASCII)
_VALUE = re.compile(f"({_WORD})?", re.ASCII)
_WORD_RULE = "up to 63 letters, digits and inner - _ ."
_KEY_RULE = f"a key is {_WORD_RULE} after an optional lower-case domain and a slash"


# Names


def node_group_name(longest: int) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        ref, path = subject.ref, parse("properties.nodeResourceGroup")
        default = f"MC_{ref.group}_{ref.name}_{subject.body.get('location')}"
        name = get(subject.body, path, str) or default
        yield from _too_long(path, "node resource group", name, longest, "{node_resource_group}")

    return rule


def overlay_names(longest: int) -> Rule:
    places = {
        4: ("network's resource group", "{network_group}"),
        8: ("network", "{network_name}"),
        10: ("subnet", "{subnet_name}, or a pool's {pool_subnet}"),
    }

    def rule(subject: Subject) -> Iterator[Excess]:
        if get(subject.cluster, f"{_NETWORK}.networkPluginMode", str).lower() != "overlay":
            return
        for subnet in sorted({get(pool, "properties.vnetSubnetID", str) for pool in subject.pools}):
            for index, name in enumerate(subnet.split("/")):
                if index in places:
                    noun, setting = places[index]
                    yield from _too_long((noun, name.lower()), noun, name, longest, setting)

    return rule


def _too_long(path: Path, noun: str, name: str, longest: int, setting: str) -> Iterator[Excess]:
    if len(name) > longest:
        problem = (
            f"would use the {noun} {name}, whose name has {len(name)} characters, and AKS allows "
            f"{longest}"
        )
        yield Excess(path, problem, f"Set a shorter {setting}", len(name) - longest)


# A cluster


def authorized_ranges(most: int, with_vnet_integration: int) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        access = get(subject.body, "properties.apiServerAccessProfile", dict)
        limit, noun = most, "authorized IP ranges"
        if get(access, "enablePrivateCluster", bool):
            limit, noun = 0, f"{noun} as a private cluster"
        elif get(access, "enableVnetIntegration", bool):
            limit = with_vnet_integration
        yield from entries(_RANGES, limit, noun, "{authorized_ranges}")(subject)

    return rule


def proxy_certificates(most: int) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        path = parse("properties.httpProxyConfig.trustedCa")
        try:
            count = base64.b64decode(get(subject.body, path, str)).count(b"BEGIN CERTIFICATE")
        except ValueError:
            return
        yield from too_many(path, count, most, "certificates for its proxy", "{proxy_ca}")

    return rule


def service_range(widest: int) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        path = parse(f"{_NETWORK}.serviceCidr")
        try:
            block = IPv4Network(get(subject.body, path, str), strict=False)
        except ValueError:
            return
        if block.prefixlen < widest:
            problem = f"would have the service range {block}, and AKS allows a /{widest} at most"
            fix = "Set a smaller `clusterNetwork.services` on the Cluster"
            yield Excess(path, problem, fix, widest - block.prefixlen)

    return rule


def port_multiple(factor: int) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        if (ports := get(subject.body, _PORTS, int)) % factor:
            problem = f"would give each node {ports} SNAT ports, not a multiple of {factor}"
            yield Excess(parse(_PORTS), problem, "Change {outbound_ports}")

    return rule


# A cluster with its pools


def nodes_now(pool: Json) -> int:
    """The nodes that a pool is certain to have."""
    least = get(pool, "properties.minCount", int) if _is_autoscaled(pool) else 0
    return max(get(pool, field_rules.COUNT, int), least)


def nodes_at_peak(pool: Json) -> int:
    most = get(pool, "properties.maxCount", int) if _is_autoscaled(pool) else 0
    return max(nodes_now(pool), most)


def _is_autoscaled(pool: Json) -> bool:
    return get(pool, field_rules.AUTOSCALING, bool)


def pool_count(most: int) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        if (over := len(subject.pools) - most) > 0:
            problem = (
                f"would bring the cluster to {len(subject.pools)} pools, and AKS allows {most}"
            )
            yield Excess((), problem, "Remove a pool; a rotation needs one more for a while", over)

    return rule


def node_count(
    most: int, when: tuple[str, str] | None, fix: str, count: Callable[[Json], int] = nodes_now
) -> Rule:
    """`when` is the path and the value of the cluster setting under which the limit applies."""

    def rule(subject: Subject) -> Iterator[Excess]:
        if when and get(subject.cluster, when[0], str).lower() != when[1].lower():
            return
        if (nodes := sum(map(count, subject.pools))) > most:
            path = parse(when[0]) if when else ()
            setting = f" with {show(path)} {when[1]}" if when else ""
            verb = "would bring" if count is nodes_now else "lets the autoscaler bring"
            problem = f"{verb} the cluster to {nodes} nodes, and AKS allows {most}{setting}"
            yield Excess(path, problem, fix, nodes - most)

    return rule


def snat_ports(per_address: int, count: Callable[[Json], int] = nodes_now, spare: int = 0) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        cluster, ports = subject.cluster, get(subject.cluster, _PORTS, int)
        outbound = get(cluster, f"{_NETWORK}.outboundType", str).lower()
        # A prefix's ID does not say how many addresses it has.
        prefixes = get(cluster, f"{_BALANCER}.outboundIPPrefixes.publicIPPrefixes", list)
        if prefixes or outbound not in ("", "loadbalancer"):
            return
        own = get(cluster, f"{_BALANCER}.outboundIPs.publicIPs", list)
        addresses = len(own) or get(cluster, f"{_BALANCER}.managedOutboundIPs.count", int) or 1
        behind = (p for p in subject.pools if not get(p, "properties.enableNodePublicIP", bool))
        nodes, available = sum(map(count, behind)) + spare, addresses * per_address
        if nodes * ports > available:
            verb = "may need, with autoscaling and an upgrade," if spare else "would need"
            problem = (
                f"{verb} {nodes * ports} SNAT ports ({ports} for each of the cluster's {nodes} "
                f"nodes), and its outbound addresses have {available}"
            )
            fix = "Lower {outbound_ports}, add an outbound address there, or ask for fewer nodes"
            yield Excess(parse(_PORTS), problem, fix, nodes * ports - available)

    return rule


# A pool


def room_for_pods(least: int, mode: str) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        pool, path = subject.body, parse("properties.maxPods")
        # A pool with no nodes is within the limit.
        nodes, each = nodes_now(pool), get(pool, path, int)
        if get(pool, field_rules.MODE, str).lower() == mode.lower() and 0 < nodes * each < least:
            problem = (
                f"would have room for {nodes * each} pods ({each} on each node), and AKS needs "
                f"{least} in a {mode} pool"
            )
            fix = "Ask for more nodes, or give a new pool a higher {max_pods}"
            yield Excess(path, problem, fix, least - nodes * each)

    return rule


def label_syntax(subject: Subject) -> Iterator[Excess]:
    for key, value in get(subject.body, _LABELS, dict).items():
        if fault := _syntax_fault(key, str(value)):
            problem = f"would have the label {quoted(key)}, but {fault}"
            yield Excess((*_LABELS, key), problem, "Correct it in {labels}")


def reserved_labels(prefixes: tuple[str, ...], *keys: str) -> Rule:
    def rule(subject: Subject) -> Iterator[Excess]:
        is_spot = get(subject.body, "properties.scaleSetPriority", str).lower() == "spot"
        for key in get(subject.body, _LABELS, dict):
            if (key.startswith(prefixes) or key in keys) and not (is_spot and key == _SPOT_LABEL):
                problem = f"would have the label {quoted(key)}, which AKS reserves"
                yield Excess((*_LABELS, key), problem, "Use another key in {labels}")

    return rule


def taint_syntax(subject: Subject) -> Iterator[Excess]:
    for taint, key, value, effect in _taints(subject):
        fault = _syntax_fault(key, value)
        if effect not in ("NoSchedule", "PreferNoSchedule", "NoExecute"):
            fault = "a taint ends in :NoSchedule, :PreferNoSchedule or :NoExecute"
        if fault:
            problem = f"would have the taint {quoted(taint)}, but {fault}"
            yield Excess((*_TAINTS, taint), problem, "Correct it in {taints}")


def distinct_taints(subject: Subject) -> Iterator[Excess]:
    values: dict[str, str] = {}
    for _, key, value, effect in _taints(subject):
        if values.setdefault(identity := f"{key}:{effect}", value) != value:
            problem = f"would have two values for the taint {quoted(identity)}"
            yield Excess((*_TAINTS, identity), problem, "Keep one in {taints}")


def _taints(subject: Subject) -> Iterator[tuple[str, str, str, str]]:
    for taint in map(str, get(subject.body, _TAINTS, list)):
        setting, _, effect = taint.rpartition(":")
        key, _, value = setting.partition("=")
        yield taint, key, value, effect


def _syntax_fault(key: str, value: str) -> str:
    if not _KEY.fullmatch(key):
        return _KEY_RULE
    return "" if _VALUE.fullmatch(value) else f"a value is {_WORD_RULE}"

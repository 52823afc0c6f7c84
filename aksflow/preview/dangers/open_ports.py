"""Finds what an edit of a network security group lets in."""

from collections.abc import Iterator
from dataclasses import dataclass

from aksflow.terminal import listed
from cluster_model.api.addresses import network
from cluster_model.resources.live import prop
from cluster_model.wire import Json

_SSH = "22"
_ANYWHERE = ("*", "any", "internet", "0.0.0.0/0")


@dataclass(frozen=True)
class _Rule:
    """An inbound rule, for one source and one port or range of ports."""

    priority: int
    allows: bool
    protocol: str
    source: str
    ports: str

    def covers(self, protocol: str, source: str, ports: str) -> bool:
        (first, last), (low, high) = _span(self.ports), _span(ports)
        has_source = self.source.lower() in _ANYWHERE or covers(self.source, source)
        return has_source and self.protocol in ("*", protocol) and first <= low and high <= last


def ssh(before: Json, after: Json) -> Iterator[str]:
    sources = dict.fromkeys(rule.source for rule in _rules(after) if rule.allows)
    opened = [each for each in sources if _opens(before, after, "tcp", each, _SSH)]
    if any(each.lower() in _ANYWHERE for each in opened):
        yield "opens SSH to any source"
    elif opened:
        yield f"opens SSH to {listed(opened)}"


def others(before: Json, after: Json) -> Iterator[str]:
    public = (r for r in _rules(after) if r.source.lower() in _ANYWHERE and r.ports != _SSH)
    opened = (r.ports for r in public if _opens(before, after, r.protocol, r.source, r.ports))
    if ports := list(dict.fromkeys(opened)):
        yield f"opens {'every port' if '*' in ports else f'port {listed(ports)}'} to any source"


def covers(outer: str, inner: str) -> bool:
    """Whether one address or range includes another. A service tag includes only itself."""
    wide, narrow = (network(each if "/" in each else f"{each}/32") for each in (outer, inner))
    if wide is None or narrow is None or wide.version != narrow.version:
        return outer == inner
    return wide.overlaps(narrow) and wide.prefixlen <= narrow.prefixlen


def _opens(before: Json, after: Json, protocol: str, source: str, ports: str) -> bool:
    def allows(group: Json) -> bool:
        matching = (rule for rule in _rules(group) if rule.covers(protocol, source, ports))
        return next((rule.allows for rule in matching), False)

    return allows(after) and not allows(before)


def _rules(group: Json) -> list[_Rule]:
    """The group's inbound rules, in the order in which Azure tries them."""
    found = (
        _Rule(
            prop(rule, "priority") or 0,
            str(prop(rule, "access")).lower() == "allow",
            str(prop(rule, "protocol")).lower(),
            source,
            ports,
        )
        for rule in prop(group, "securityRules") or ()
        if str(prop(rule, "direction")).lower() == "inbound"
        for source in _one_or_many(rule, "sourceAddressPrefix", "sourceAddressPrefixes")
        for ports in _one_or_many(rule, "destinationPortRange", "destinationPortRanges")
    )
    return sorted(found, key=lambda rule: rule.priority)


def _one_or_many(rule: Json, one: str, many: str) -> list[str]:
    return [str(each) for each in (prop(rule, one), *(prop(rule, many) or ())) if each]


def _span(ports: str) -> tuple[int, int]:
    first, _, last = ports.partition("-")
    if first.isdecimal() and (last or first).isdecimal():
        return int(first), int(last or first)
    return 0, 65535

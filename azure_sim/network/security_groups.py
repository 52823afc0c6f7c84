"""Network security groups and their rules."""

import re
from ipaddress import ip_network
from typing import Any

from azure_sim import store
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import links
from azure_sim.network import fields
from azure_sim.network.fields import refused
from azure_sim.store import Resource
from azure_sim.wire import Json

_MAX_RULES = 1000
# Each of these has a single form and a list form, and a rule takes one of the two.
_LIST_FORMS = {
    "sourcePortRange": "sourcePortRanges",
    "destinationPortRange": "destinationPortRanges",
    "sourceAddressPrefix": "sourceAddressPrefixes",
    "destinationAddressPrefix": "destinationAddressPrefixes",
}
_EMPTY_LISTS: Json = {name: [] for name in _LIST_FORMS.values()}
_VNET = "VirtualNetwork"
# Name, priority, source, destination and description.
_DEFAULT_RULES = (
    ("AllowVnetInBound", 65000, _VNET, _VNET, "Allow inbound traffic from all VMs in VNET"),
    (
        "AllowAzureLoadBalancerInBound",
        65001,
        "AzureLoadBalancer",
        "*",
        "Allow inbound traffic from azure load balancer",
    ),
    ("DenyAllInBound", 65500, "*", "*", "Deny all inbound traffic"),
    (
        "AllowVnetOutBound",
        65000,
        _VNET,
        _VNET,
        "Allow outbound traffic from all VMs to all VMs in VNET",
    ),
    (
        "AllowInternetOutBound",
        65001,
        "*",
        "Internet",
        "Allow outbound traffic from all VMs to Internet",
    ),
    ("DenyAllOutBound", 65500, "*", "*", "Deny all outbound traffic"),
)


def build(cloud: Cloud, group: Resource, sent: Json, before: Resource | None) -> None:
    group.props.pop("networkInterfaces", None)
    listed = group.props.get("securityRules")
    rules = fields.set_children(group, "securityRules", listed, _EMPTY_LISTS)
    if len(rules) > _MAX_RULES:
        message = f"{group.id} can have at most {_MAX_RULES} rules."
        raise refused("SecurityRuleCountLimitReached", message)
    taken: dict[tuple[str, int], str] = {}
    for rule in rules:
        _check_rule(rule["id"], rule["properties"])
        place = rule["properties"]["direction"], rule["properties"]["priority"]
        if (other := taken.setdefault(place, rule["name"])) != rule["name"]:
            message = (
                f"Security rule {rule['name']} conflicts with rule {other}. "
                "Rules cannot have the same Priority and Direction."
            )
            raise refused("SecurityRuleConflict", message)
    defaults = [_default_rule(*row) for row in _DEFAULT_RULES]
    fields.set_children(group, "defaultSecurityRules", defaults, _EMPTY_LISTS)


def view(cloud: Cloud, group: Resource) -> Json:
    rules = {
        field: [fields.child_view(cloud, group, rule) for rule in group.props[field]]
        for field in ("securityRules", "defaultSecurityRules")
    }
    users = links.users(cloud, group)
    outputs = {
        "subnets": fields.references(u.id for u in users if u.type == store.SUBNETS),
        "networkInterfaces": fields.references(u.id for u in users if u.is_interface),
    }
    return group.body | {"properties": group.props | rules | fields.non_empty(outputs)}


def _default_rule(name: str, priority: int, source: str, destination: str, text: str) -> Json:
    props = {
        "description": text,
        "protocol": "*",
        "sourcePortRange": "*",
        "destinationPortRange": "*",
        "sourceAddressPrefix": source,
        "destinationAddressPrefix": destination,
        "access": "Allow" if name.startswith("Allow") else "Deny",
        "priority": priority,
        "direction": "Inbound" if name.endswith("InBound") else "Outbound",
    }
    return {"name": name, "properties": props}


def _check_rule(rule: str, props: Json) -> None:
    fields.choice(rule, props, "protocol", "Tcp Udp Icmp Esp Ah *", "SecurityRuleInvalidProtocol")
    fields.choice(rule, props, "access", "Allow Deny", "SecurityRuleInvalidAccessType")
    fields.choice(rule, props, "direction", "Inbound Outbound", "SecurityRuleInvalidDirection")
    fields.number(rule, props, "priority", 100, 4096, "SecurityRuleInvalidPriority")
    if len(str(props.get("description", ""))) > 140:
        message = f"The description of {rule} is longer than 140 characters."
        raise refused("SecurityRuleDescriptionTooLong", message)
    for single, plural in _LIST_FORMS.items():
        one, several = props.get(single), props[plural]
        if not isinstance(several, list) or (one and several):
            message = f"{rule} takes either {single} or a list in {plural}."
            raise refused("SecurityRuleParameterContainsUnsupportedValue", message)
        is_port = "Port" in single
        groups = not is_port and props.get(
            single.replace("AddressPrefix", "ApplicationSecurityGroups")
        )
        if not (one or several or groups):
            message = f"{rule} needs {single} or {plural}."
            raise refused("SecurityRuleParametersMissing", message)
        for value in [one] if one else several:
            if is_port and not _is_port_range(value):
                message = f"{rule} has the invalid port range {value}."
                raise refused("SecurityRuleInvalidPortRange", message)
            if not is_port and not is_prefix(value, tags=bool(one)):
                message = f"{rule} has the invalid address prefix {value}."
                raise refused("SecurityRuleInvalidAddressPrefix", message)


def _is_port_range(value: Any) -> bool:
    match = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", str(value))
    return int(match[1]) <= int(match[2] or match[1]) <= 65535 if match else value == "*"


def is_prefix(value: Any, *, tags: bool) -> bool:
    """Whether it is an address or a range or, with `tags`, `*` or a service tag's name."""
    try:
        ip_network(str(value), strict=False)
    except ValueError:
        return tags and re.fullmatch(r"\*|[A-Za-z][\w.-]*", str(value)) is not None
    return True

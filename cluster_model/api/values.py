# ruff: noqa: N815
"""Kinds of value that several types share.

Whatever ends up in the path of a URL is one of the name types here, none of which lets through a
slash, two dots in a row, a question mark or a percent sign.
"""

import ipaddress
import re
from typing import Annotated

from cluster_model.api.marks import Block, Matches, Rule, between, most
from cluster_model.names import CAPZ_TAG_PREFIX, is_reserved_tag

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


def network(text: object) -> Network | None:
    """The range, if the text is one as Kubernetes reads them."""
    if not isinstance(text, str) or not re.fullmatch(r"[0-9a-fA-F:.]+/(0|[1-9][0-9]*)", text):
        return None
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        return None


def is_address(text: str) -> bool:
    return network(f"{text}/0") is not None


def inside(address: str, cidr: str) -> bool:
    addresses = network(cidr)
    return addresses is not None and ipaddress.ip_address(address) in addresses


NAME = Matches(
    r"[A-Za-z0-9](\.?[-\w])*",
    "letters, digits, hyphens, underscores and single dots, starting with a letter or digit",
)
GROUP_NAME = Matches(
    "(\\.?[-\\w()\u00c0-\ud7a3])+",
    "a resource group name: letters, digits, hyphens, underscores, brackets and single dots, "
    "with no dot at the end",
)
ARM_ID = Matches(
    r"(?i:/?subscriptions/[-\w]+/resourcegroups/(\.?[^./?%#\\\s])+/providers(/(\.?[^./?%#\\\s])+){3,})",
    "an Azure resource ID: /subscriptions/ID/resourceGroups/GROUP/providers/PROVIDER/TYPE/NAME",
)
VERSION = Matches(
    r"v?[0-9](\.(0|[1-9][0-9]{0,2})){1,2}",
    'a Kubernetes version such as "1.33" (in quotes) or v1.33.5',
)
VM_SIZE = Matches(r"[A-Za-z0-9][-\w]*", "a VM size such as Standard_D4s_v5")
RESERVED_TAGS = (
    f"may not hold a tag that starts with aksflow- or {CAPZ_TAG_PREFIX}cluster_, "
    "because those say who owns the resource; remove it"
)
NO_RESERVED_TAGS = Rule(
    f"self.all(k, !k.matches(r'(?i)^(aksflow-|{CAPZ_TAG_PREFIX.replace('.', '[.]')}cluster_)'))",
    lambda tags: not any(map(is_reserved_tag, tags)),
    RESERVED_TAGS,
)

Short = Annotated[str, most(256)]
Name = Annotated[str, most(80), NAME]
GroupName = Annotated[str, most(90), GROUP_NAME]
ArmId = Annotated[str, most(1024), ARM_ID]
Version = Annotated[str, most(32), VERSION]
Location = Annotated[
    str, most(64), Matches(r"[A-Za-z][A-Za-z0-9 ]*", "an Azure region such as westeurope")
]
ObjectName = Annotated[
    str,
    most(253),
    Matches(r"[a-z0-9](\.?[-a-z0-9])*", "an object's name: lower-case letters, digits, - and ."),
]
Cidr = Annotated[
    str,
    most(43),
    Rule("isCIDR(self)", network, "must be a range such as 10.0.0.0/16; for one address add /32"),
]
Address = Annotated[
    str,
    most(39),
    Rule("self == '' || isIP(self)", lambda a: not a or is_address(a), "must be an IP address"),
]
Tags = Annotated[dict[str, Short], most(50), NO_RESERVED_TAGS]
Settings = Annotated[dict[str, Annotated[str, most(65536)]], most(256)]
Labels = Annotated[dict[str, Short], most(256)]
Patches = Annotated[list[Annotated[str, most(32768)]], most(32)]
ProviderIds = Annotated[list[Annotated[str, most(512)]], most(10000)]


class Endpoint(Block):
    host: Annotated[str | None, most(512)] = None
    """The API server's host name."""
    port: Annotated[int | None, between(0, 65535)] = None
    """The API server's port."""


class ObjectReference(Block):
    apiVersion: Short | None = None
    """The object's group and version."""
    kind: Short | None = None
    """The object's kind."""
    name: ObjectName | None = None
    """The object's name."""
    namespace: ObjectName | None = None
    """The object's namespace. By default, this object's own."""
    uid: Short | None = None
    """Not used."""
    resourceVersion: Short | None = None
    """Not used."""
    fieldPath: Short | None = None
    """Not used."""

# ruff: noqa: N815
"""Field types that several kinds share.

Every value that ends up in a URL path has one of the name types here. None of them allows a slash,
two dots in a row, a question mark or a percent sign.
"""

from typing import Annotated

from cluster_model.api.markers import Block, Matches, Rule, between, max_length
from cluster_model.names import CAPZ_TAG_PREFIX
from cluster_model.resources.limits import MAX_TAGS
from cluster_model.wire import Json

MAX_ENTRIES = 256
MAX_OBJECT_NAME = 253
_EXPONENTS = {"n": "e-9", "u": "e-6", "m": "e-3", "k": "e3"}

NAME = Matches(
    r"[A-Za-z0-9](\.?[-\w])*",
    "letters, digits, hyphens, underscores and single dots, starting with a letter or digit",
)
GROUP_NAME = Matches(
    "(\\.?[-\\w()\u00c0-\ud7a3])+",
    "a resource group name: letters, digits, hyphens, underscores, parentheses and single dots, "
    "with no dot at the end",
)
ID_SEGMENT = r"(\.?[^./?%#\\\s])+"
ARM_ID = Matches(
    rf"(?i:/?subscriptions/[-\w]+/resourcegroups/{ID_SEGMENT}/providers(/{ID_SEGMENT}){{3,}})",
    "an Azure resource ID: /subscriptions/ID/resourceGroups/GROUP/providers/PROVIDER/TYPE/NAME",
)
VERSION = Matches(
    r"v?[0-9](\.(0|[1-9][0-9]{0,2})){1,2}",
    'a Kubernetes version such as "1.33" (in quotes) or v1.33.5',
)
LOCATION = Matches(r"[A-Za-z][A-Za-z0-9 ]*", "an Azure region such as westeurope")
OBJECT_NAME = Matches(
    r"[a-z0-9](\.?[-a-z0-9])*", "an object's name: lower-case letters, digits, - and ."
)
VM_SIZE = Matches(r"[A-Za-z0-9][-\w]*", "a VM size such as Standard_D4s_v5")
# Every type of OpenSSH key starts with "ssh", "ecd" or "sk-". The prefixes are those in base64.
SSH_KEY = Matches(
    r"(c3No|ZWNk|c2st)(\s*[A-Za-z0-9+/]{4})*(\s*[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?\s*",
    "an OpenSSH public key in base64, as `base64 < ~/.ssh/id_rsa.pub` prints it",
)
RESERVED_TAGS = (
    f"may not contain a tag that starts with aksflow- or {CAPZ_TAG_PREFIX}cluster_, "
    "because those record who owns the resource; remove it"
)
NO_RESERVED_TAGS = Rule(
    f"self.all(k, !k.matches(r'(?i)^(aksflow-|{CAPZ_TAG_PREFIX.replace('.', '[.]')}cluster_)'))",
    RESERVED_TAGS,
)

Short = Annotated[str, max_length(256)]
Name = Annotated[str, max_length(80), NAME]
GroupName = Annotated[str, max_length(90), GROUP_NAME]
ArmId = Annotated[str, max_length(1024), ARM_ID]
Version = Annotated[str, max_length(32), VERSION]
Location = Annotated[str, max_length(64), LOCATION]
ObjectName = Annotated[str, max_length(MAX_OBJECT_NAME), OBJECT_NAME]
Cloud = Annotated[
    str,
    max_length(64),
    Matches(
        "Azure(Public|China|USGovernment)Cloud",
        "AzurePublicCloud, AzureChinaCloud or AzureUSGovernmentCloud",
    ),
]
Quantity = Annotated[
    int | str,
    Matches(r"-?([0-9]{1,12}(\.[0-9]{0,12})?|\.[0-9]{1,12})[numk]?", 'a number such as 2 or "0.5"'),
]
"""A Kubernetes quantity. CAPZ stores 0.5 as 500m."""
Cidr = Annotated[
    str,
    max_length(43),
    Rule("isCIDR(self)", "must be a CIDR range such as 10.0.0.0/16; for one address add /32"),
]
Address = Annotated[
    str,
    max_length(39),
    Rule("self == '' || isIP(self)", "must be an IP address"),
]
Tags = Annotated[dict[str, Short], max_length(MAX_TAGS), NO_RESERVED_TAGS]
Settings = Annotated[dict[str, Annotated[str, max_length(65536)]], max_length(256)]
Labels = Annotated[dict[str, Short], max_length(256)]
Patches = Annotated[list[Annotated[str, max_length(32768)]], max_length(32)]
Entries = Annotated[list[Json], max_length(MAX_ENTRIES)]
ProviderIds = Annotated[list[Annotated[str, max_length(512)]], max_length(10000)]


def quantity_value(quantity: int | str) -> float:
    """The number that a valid Kubernetes quantity stands for, such as 0.5 for 500m."""
    text = str(quantity)
    return float(text[:-1] + _EXPONENTS.get(text[-1], text[-1]))


class Endpoint(Block):
    host: Annotated[str | None, max_length(512)] = None
    """The API server's host name."""
    port: Annotated[int | None, between(0, 65535)] = None
    """The API server's port."""


class GeneratedMetadata(Block):
    labels: Labels | None = None
    """Labels for each generated object."""
    annotations: Settings | None = None
    """Annotations for each generated object."""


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

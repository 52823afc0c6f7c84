"""The fields of the self-managed kinds that the CRDs accept and aksflow cannot act on.

An object that sets one stalls before any write. The field reference lists this table.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from cluster_model.api.kinds import AZURE_CLUSTER, AZURE_MACHINE, AZURE_MACHINE_POOL, ApiKind
from cluster_model.api.validation import Violation
from cluster_model.nested import dig
from cluster_model.wire import Json


def _is_set(value: Any) -> bool:
    return value not in (None, "", [])


def _is_ipv6(value: Any) -> bool:
    return isinstance(value, str) and ":" in value


def _is(expected: str) -> Callable[[Any], bool]:
    return lambda value: value == expected


def _is_second_balancer(balancer: Any) -> bool:
    addresses = (value for _, value in _values(balancer, "frontendIPs[].privateIP"))
    return dig(balancer, "type") != "Internal" and any(addresses)


def _is_not_generated(frontend: Any) -> bool:
    """CAPZ replaces an outbound load balancer's frontends with those that it generates."""
    name = str(dig(frontend, "publicIP", "name"))
    is_generated = re.fullmatch(r"pip-.+-(node|controlplane)-outbound(-[0-9]+)?", name)
    extras = (dig(frontend, "publicIP", field) for field in ("dnsName", "ipTags"))
    return not is_generated or any(extras) or bool(dig(frontend, "privateIP"))


@dataclass(frozen=True)
class Unsupported:
    """One row of the table. A value at `path` for which `applies` is true is not supported."""

    kind: ApiKind
    path: str
    """Below `spec`. `[]` stands for each entry of a list."""
    feature: str
    fix: str
    applies: Callable[[Any], bool] = _is_set
    affects_machines: bool = False
    """The cluster's machines and pools would be built wrong, so they stall too."""


_OTHER_TOOL = "Remove it, and create that with another tool"
_BASTION, _IPV6, _LINUX = "A Bastion host", "IPv6", "Use Linux"
UNSUPPORTED = (
    Unsupported(AZURE_CLUSTER, "bastionSpec.azureBastion", _BASTION, _OTHER_TOOL),
    Unsupported(AZURE_CLUSTER, "networkSpec.subnets[].role", _BASTION, _OTHER_TOOL, _is("bastion")),
    Unsupported(AZURE_CLUSTER, "networkSpec.vnet.peerings", "A peering", _OTHER_TOOL),
    Unsupported(
        AZURE_CLUSTER, "extendedLocation", "An edge zone", "Remove it", affects_machines=True
    ),
    *(
        Unsupported(AZURE_CLUSTER, path, _IPV6, "Remove the range", _is_ipv6, affects_machines=True)
        for path in ("networkSpec.vnet.cidrBlocks[]", "networkSpec.subnets[].cidrBlocks[]")
    ),
    Unsupported(
        AZURE_CLUSTER,
        "networkSpec.apiServerLB",
        "An internal load balancer beside a public one",
        "Remove privateIP from its frontendIPs, or make its type Internal",
        _is_second_balancer,
        affects_machines=True,
    ),
    *(
        Unsupported(
            AZURE_CLUSTER,
            f"networkSpec.{name}.frontendIPs[]",
            "An outbound frontend of your own",
            "Remove frontendIPs, and set frontendIPsCount",
            _is_not_generated,
        )
        for name in ("nodeOutboundLB", "controlPlaneOutboundLB")
    ),
    Unsupported(AZURE_MACHINE, "osDisk.osType", "Windows", _LINUX, _is("Windows")),
    Unsupported(AZURE_MACHINE, "virtualMachineScaleSetID", "A Flexible scale set", "Remove it"),
    Unsupported(AZURE_MACHINE_POOL, "template.osDisk.osType", "Windows", _LINUX, _is("Windows")),
    Unsupported(
        AZURE_MACHINE_POOL,
        "orchestrationMode",
        "A Flexible scale set",
        "Use Uniform",
        _is("Flexible"),
    ),
)


def unsupported_in(kind: ApiKind, obj: Json, *, for_machines: bool = False) -> list[Violation]:
    """A violation for each unsupported field that the object sets."""
    return [
        Violation(f"spec{field}", f"{each.feature} is not supported. {each.fix}")
        for each in UNSUPPORTED
        if each.kind is kind and (each.affects_machines or not for_machines)
        for field, value in _values(obj.get("spec"), each.path)
        if each.applies(value)
    ]


def _values(value: Any, path: str, at: str = "") -> Iterator[tuple[str, Any]]:
    """Each value at the path, with the path in which `[]` has become its index."""
    if not path:
        yield at, value
        return
    step, _, rest = path.partition(".")
    name = step.removesuffix("[]")
    found = dig(value, name)
    if step == name:
        yield from _values(found, rest, f"{at}.{name}")
    elif isinstance(found, list):
        for index, entry in enumerate(found):
            yield from _values(entry, rest, f"{at}.{name}[{index}]")

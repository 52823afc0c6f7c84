"""Builds `Resource`s, and checks the whole set that one object declares."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from cluster_model.api import Violation, values
from cluster_model.api.arm import to_arm
from cluster_model.api.selfmanaged.network import PublicIp
from cluster_model.contract.declared import Resource
from cluster_model.frontends.selfmanaged.site import Site
from cluster_model.nested import merged
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_LONGEST_NAMES = {
    Kind.VIRTUAL_MACHINE: 64,
    Kind.SCALE_SET: 58,  # Its name is also the prefix of its instances' host names.
    Kind.PRIVATE_DNS_ZONE: 253,
}
_LONGEST_NAME = 80


def declare(ref: Ref, body: Json, after: Iterable[Ref | None] = (), **more: Any) -> Resource:
    """A resource that depends on its parent, and on those in `after`."""
    needs = (*after, *([] if ref.kind is Kind.GROUP or ref.scope else [ref.parent]))
    keys = dict.fromkeys(each.key for each in needs if each)
    return Resource(ref=ref, body=body, depends_on=tuple(keys), **more)


def public_ip(site: Site, ref: Ref, spec: PublicIp | None, zones: list[str] | None) -> Resource:
    """A public IP address. Without `zones`, the planner puts it in every zone of the region."""
    spec = spec or PublicIp()
    properties: Json = {"publicIPAddressVersion": "IPv4", "publicIPAllocationMethod": "Static"}
    if spec.dnsName:
        properties["dnsSettings"] = {"domainNameLabel": spec.dnsName.partition(".")[0].lower()}
    body = {
        "location": site.location,
        "sku": {"name": "Standard"},
        "tags": site.tags(ref.name),
        "properties": properties,
    }
    initial = {"zones": sorted(zones)} if zones else {}
    return declare(ref, merged(body, to_arm(spec).merged()), initial=initial)


def sub_resource(ref: Ref) -> Json:
    """A reference to the resource, as an ARM body has it."""
    return {"id": ref.id}


def validated(resources: list[Resource]) -> tuple[tuple[Resource, ...], list[Violation]]:
    """The resources with valid names, each depending only on others of them, and any errors."""
    invalid = [each.ref for each in resources if not _has_valid_name(each.ref)]
    valid = {each.ref.key: each for each in resources if each.ref not in invalid}
    counts = Counter(each.ref.key for each in resources)
    violations = [
        *(Violation("metadata.name", _invalid_name(ref)) for ref in invalid),
        *(
            Violation("spec", f"declares {each.ref} twice; give one another name")
            for key, each in valid.items()
            if counts[key] > 1
        ),
    ]
    return tuple(
        each.model_copy(update={"depends_on": tuple(k for k in each.depends_on if k in valid)})
        for each in valid.values()
    ), violations


def _has_valid_name(ref: Ref) -> bool:
    is_short = ref.kind is Kind.GROUP or len(ref.name) <= _longest_name(ref)
    return is_short and all(map(values.NAME.accepts, ref.names))


def _longest_name(ref: Ref) -> int:
    return _LONGEST_NAMES.get(ref.kind, _LONGEST_NAME)


def _invalid_name(ref: Ref) -> str:
    return (
        f"leads to the {ref}, whose name must be at most {_longest_name(ref)} "
        f"{values.NAME.expected}; shorten or correct the name that it is made from"
    )

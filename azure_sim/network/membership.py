"""Which IP configurations are in a load balancer's backend pools and NAT rules.

The NIC holds the membership. It names the pool or rule by a token that lasts as long as that child
does, so deleting the child ends the membership, and a new child of the same name starts empty.
"""

import uuid

from azure_sim import store
from azure_sim.cloud import Cloud
from azure_sim.infrastructure import links
from azure_sim.network import fields
from azure_sim.network.fields import refused
from azure_sim.store import Resource
from azure_sim.wire import Json, dig

POOLS, NAT_RULES, NAT_POOLS = "backendAddressPools", "inboundNatRules", "inboundNatPools"


def issue_tokens(cloud: Cloud, balancer: Resource, before: Resource | None) -> None:
    """Gives each child its token, and raises if the write drops one that a scale set uses."""
    old: dict[str, str] = before.hidden["tokens"] if before else {}
    keys = [c["id"].lower() for f in (POOLS, NAT_RULES, NAT_POOLS) for c in balancer.props[f]]
    tokens = balancer.hidden["tokens"] = {k: old.get(k, f"{k}#{uuid.uuid4()}") for k in keys}
    for key in old.keys() - tokens.keys():
        for user in cloud.resources.using(old[key]):
            if user.type != store.INTERFACES:
                message = (
                    f"Cannot remove {key} from the load balancer since it is in use by virtual "
                    f"machine scale set {user.id}."
                )
                raise refused("LoadBalancerInUseByVirtualMachineScaleSet", message)


def join(
    cloud: Cloud,
    user: Resource,
    region: str,
    reference: Json,
    field: str,
    *,
    provisioned: bool = True,
) -> tuple[Resource, Json]:
    """Returns the load balancer and its child that an `{id}` names, and notes the use on `user`.

    If `provisioned` is true, a new reference needs a load balancer in the state Succeeded.
    """
    child_id = str(reference.get("id"))
    parent_id, _, name = child_id.lower().rpartition(f"/{field.lower()}/")
    balancer = links.find(cloud, user, region, parent_id, store.LOAD_BALANCERS, named=child_id)
    child, token = fields.child(balancer, field, name), token_of(balancer, child_id)
    if child is None or not token:
        raise links.not_found(child_id, user)
    if provisioned:
        links.check_provisioned(cloud, user, balancer, token)
    links.note_use(user, token)
    # Deleting a load balancer takes it from a VM's NICs, but a scale set keeps it in use.
    if user.type != store.INTERFACES:
        links.note_use(user, balancer.key)
    return balancer, child


def token_of(balancer: Resource, child_id: str) -> str:
    return str(balancer.hidden.get("tokens", {}).get(child_id.lower(), ""))


def of_interface(cloud: Cloud, nic: Resource) -> list[tuple[Resource, Json]]:
    """Returns the NIC's memberships whose pool or rule still exists, each with its parent."""
    found = []
    for entry in nic.hidden.get("memberships", ()):
        balancer = cloud.resources.get(entry["child"].rsplit("/", 2)[0])
        if balancer and token_of(balancer, entry["child"]) == entry["token"]:
            found.append((balancer, entry))
    return found


def members(cloud: Cloud, balancer: Resource, child: Json) -> list[tuple[Resource, Json]]:
    """Returns the memberships of a pool or a NAT rule, each with its NIC."""
    token = token_of(balancer, child["id"])
    return [
        (nic, entry)
        for nic in cloud.resources.using(token)
        for entry in nic.hidden.get("memberships", ())
        if entry["token"] == token
    ]


def is_shown(cloud: Cloud, nic: Resource, entry: Json) -> bool:
    """Whether a backend pool lists this member yet, and sends it traffic."""
    delay = cloud.settings(nic.subscription).backend_pool_delay / cloud.speed
    settled = not delay or cloud.now >= entry["since"] + delay
    return settled and bool(nic.hidden.get("in_load_balancer", True))


def is_internal(balancer: Resource) -> bool:
    frontends = balancer.props["frontendIPConfigurations"]
    return any(dig(frontend, "properties.subnet") for frontend in frontends)

"""Reads resources. Pools and subnets are taken from their parent's body.

AKS allows a whole subscription about one pool read a second, but gives each cluster its own
budget. And one read of a cluster serves all of its pools.
"""

from activities.arm.client import ArmClient
from activities.arm.routes import ArmAction
from activities.errors import FailureError
from activities.resources import subnets
from cluster_model.resources import live
from cluster_model.resources.live import Reading
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json

_CHILDREN = {Kind.POOL: live.pools_of, Kind.SUBNET: live.subnets_of}


async def read_source(arm: ArmClient, ref: Ref, within: float = 0) -> Reading:
    """Reads the resource or, for a pool or a subnet, its parent. See `Sharing` for `within`."""
    source = ref.parent if ref.kind in _CHILDREN else ref

    async def fetch() -> Json | None:
        try:
            return subnets.shorten(source.kind, (await arm.act(ArmAction.GET, source)).json)
        except FailureError as error:
            if error.absent:
                return None
            raise

    return Reading(ref=source, body=await arm.shared(source.key, fetch, within))


def extract(ref: Ref, source: Reading) -> Reading:
    if ref.kind not in _CHILDREN:
        return source
    return Reading(ref=ref, body=_CHILDREN[ref.kind](source.body).get(ref.name.lower()))


async def read(arm: ArmClient, ref: Ref) -> Reading:
    return extract(ref, await read_source(arm, ref))

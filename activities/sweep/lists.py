"""Reads many resources at once, from the lists of their subscription."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import structlog

from activities.arm.client import ArmClient
from activities.arm.routes import ROUTES
from activities.errors import FailureError
from activities.resources.reads import storable
from cluster_model.contract import sweeps
from cluster_model.contract.calls import Observation
from cluster_model.resources.live import Reading
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.types import TYPES
from cluster_model.wire import Json

log = structlog.get_logger()


@dataclass
class Listed:
    """What the lists showed. They can be outdated, and omit what the caller may not read."""

    digests: dict[str, str] = field(default_factory=dict)
    """By `Ref.key`."""
    kinds: set[Kind] = field(default_factory=set)
    """The kinds whose list was asked for."""
    failed: bool = False


async def list_resources(arm: ArmClient, refs: Iterable[Ref]) -> Listed:
    """Lists each kind that has a list, unless reading its one resource would be cheaper."""
    by_kind: dict[Kind, dict[str, Ref]] = defaultdict(dict)
    for ref in refs:
        if ref.type.api.collection and ref.subscription.lower() == arm.subscription.lower():
            by_kind[ref.kind][ref.key] = ref
    listed = Listed()
    for kind, wanted in by_kind.items():
        if len(wanted) == 1:
            continue
        listed.kinds.add(kind)
        try:
            listed.digests |= await _digests(arm, kind, wanted.values())
        except FailureError as error:
            listed.failed = True
            log.warning(
                "A list has failed, so its resources are read one by one",
                subscription=arm.subscription,
                kind=kind.value,
                reason=str(error),
            )
    return listed


def digest_of(reading: Reading) -> str:
    (digest,) = sweeps.digests(Observation(readings=(reading,)))
    return digest


async def _digests(arm: ArmClient, kind: Kind, refs: Collection[Ref]) -> dict[str, str]:
    wanted, route = {ref.key: ref for ref in refs}, ROUTES[kind]

    def keep(body: Json) -> Json:
        ref = wanted.get(str(body.get("id")).lower())
        return {ref.key: digest_of(Reading(ref=ref, body=storable(ref, body)))} if ref else {}

    path = arm.path() + TYPES[kind].api.collection
    items = await arm.list(route.service, path, {"api-version": arm.usual_version(kind)}, keep)
    return {key: digest for item in items for key, digest in item.items()}

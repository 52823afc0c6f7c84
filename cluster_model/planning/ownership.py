"""Whose is it? Azure's tags decide; the ledger only says which tag to look for."""

from dataclasses import replace
from enum import Enum, auto

from cluster_model import advice, live, names
from cluster_model.desired import Resource
from cluster_model.diff import Change
from cluster_model.ledger import UNKNOWN_CLUSTER, Ledger
from cluster_model.nested import merged
from cluster_model.planning.draft import Draft
from cluster_model.refs import Kind, Ref
from cluster_model.verdicts import Verdict, stalled
from cluster_model.wire import Json


class Standing(Enum):
    OURS = auto()
    CLAIMABLE = auto()
    """We may make it ours, by putting our tag on it."""
    ANOTHERS = auto()
    """Another control plane object owns it."""
    FOREIGN = auto()


def cluster_owner(ledger: Ledger, ref: Ref, body: Json) -> str:
    """By its tag or, if that has been removed, the one that we saw take it from us."""
    return live.owner(ref, body) or ("" if _is_namesake(ledger, body) else ledger.lost_to)


def owns_cluster(ledger: Ledger, ref: Ref, body: Json) -> bool:
    if owner := cluster_owner(ledger, ref, body):
        return owner == ledger.owner
    return ledger.cluster_uid == unique_id(body) != UNKNOWN_CLUSTER  # Its tags were replaced.


def of_cluster(d: Draft, ref: Ref, body: Json) -> Standing:
    ledger = d.plan.ledger
    if owns_cluster(ledger, ref, body):
        return Standing.OURS
    if owner := cluster_owner(ledger, ref, body):
        asked = owner == d.spec.take_over_from and owner != ledger.take_over
        return Standing.CLAIMABLE if asked else Standing.ANOTHERS
    # Once we have had a cluster, CAPZ's tag on a later one of that name is somebody else's.
    inherited = not ledger.cluster_uid and _made_by_capz(d, ref, body)
    return Standing.CLAIMABLE if inherited or d.spec.adopt_existing else Standing.FOREIGN


def remember_owner(d: Draft, ref: Ref, body: Json) -> None:
    ledger, owner = d.plan.ledger, live.owner(ref, body)
    if owner and d.is_fresh(ref) and ref.key in ledger.entries:
        lost = owner != ledger.owner and not _is_namesake(ledger, body)
        d.record_for_cluster(lost_to=owner if lost else "")


def spend_take_over(d: Draft, ref: Ref, standing: Standing) -> None:
    """A request counts once, or two objects that name each other would trade the cluster."""
    if (standing is Standing.OURS and d.is_fresh(ref)) or not d.spec.take_over_from:
        d.record_for_cluster(take_over=d.spec.take_over_from)


def known(d: Draft, kind: Kind) -> list[Ref]:
    """What the manifest names now, and what it named when we made something."""
    refs = [*(resource.ref for resource in d.spec.of_kind(kind)), *d.recorded(kind)]
    return list({ref.key: ref for ref in refs}.values())


def refusal(d: Draft, ref: Ref, body: Json, standing: Standing) -> Verdict:
    place = f"The {ref} in resource group {ref.group}"
    give_up = advice.for_a_name_in_use(frozen=advice.is_frozen(d.plan.ledger, ref))
    if standing is Standing.ANOTHERS:
        owner = cluster_owner(d.plan.ledger, ref, body)
        return stalled(
            "OwnershipConflict",
            f"{place} belongs to {owner}, so it is left alone. {give_up}, or, to "
            f"take it over, annotate the control plane with {names.TAKE_OVER_ANNOTATION}={owner}. "
            "If it has that already, remove it first: each request counts once.",
        )
    return stalled(
        "AdoptionRequired",
        f"{place} exists and was not made for this manifest, so it is left alone. {give_up}, "
        "or set `adoptExisting: true` on the control plane to manage it.",
    )


def is_ours(d: Draft, ref: Ref) -> bool:
    """For what lies outside the cluster: groups, networks, subnets and private endpoints."""
    body = d.body(ref)
    if body is None:
        return False
    if ref.kind is Kind.SUBNET:
        # Subnets have no tags. In a network that CAPZ made, CAPZ made the declared one.
        vnet = ref.parent
        inherited = is_ours(d, vnet) and live.owner(vnet, d.body(vnet)) != d.plan.ledger.owner
        return inherited or (d.entry(ref).made and not is_unsent(d, ref))
    ledger = d.plan.ledger
    if owner := live.owner(ref, body):
        return owner == ledger.owner or owner in ledger.former_owners
    return bool(ledger.cluster_uid) and _made_by_capz(d, ref, body)


def is_unsent(d: Draft, ref: Ref) -> bool:
    return ref.key in d.facts.unsent or ref.key in d.plan.claimed


def is_unadopted(d: Draft, pool: Ref) -> bool:
    """In the ledger, and yet another's: we declined it, or they made it just before we could."""
    entry = d.entry(pool)
    return entry.declined or (entry.made and is_unsent(d, pool) and d.body(pool) is not None)


def stamped(d: Draft, resource: Resource) -> Resource:
    """With our tag. The cluster's is kept in place; the others get theirs when they are made."""
    layer = "body" if resource.ref.kind is Kind.CLUSTER else "initial"
    tag = {"tags": {names.OWNER_TAG: d.plan.ledger.owner}}
    return resource.model_copy(update={layer: merged(getattr(resource, layer), tag)})


def insist(change: Change) -> Change:
    """An ownership tag is put back whatever the drift policy."""
    is_tag = change.path[0] == "tags" and names.is_reserved_tag(change.path[-1])
    return replace(change, drift=False) if is_tag else change


def unique_id(cluster: Json) -> str:
    """Differs between a cluster and a later one of the same name."""
    return str(live.prop(cluster, "resourceUID") or live.prop(cluster, "fqdn") or UNKNOWN_CLUSTER)


def _is_namesake(ledger: Ledger, cluster: Json) -> bool:
    return ledger.cluster_uid not in ("", UNKNOWN_CLUSTER, unique_id(cluster))


def _made_by_capz(d: Draft, ref: Ref, body: Json) -> bool:
    return live.tags(ref, body).get(names.capz_owned_tag(d.spec.cluster_name).lower()) == "owned"

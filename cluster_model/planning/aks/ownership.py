"""Whose is it? Azure's tags decide; the ledger only says which tag to look for."""

from dataclasses import replace
from enum import Enum, auto

from cluster_model import names
from cluster_model.arm.diff import Change
from cluster_model.contract.desired import Resource
from cluster_model.contract.ledger import UNKNOWN_CLUSTER, Ledger
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Result, stalled
from cluster_model.nested import merged
from cluster_model.planning.aks import advice
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json


class Ownership(Enum):
    OWNED = auto()
    ADOPTABLE = auto()
    """We may make it ours, by putting our tag on it."""
    OWNED_BY_OTHER = auto()
    """Another control plane object owns it."""
    UNMANAGED = auto()


def cluster_owner(ledger: Ledger, ref: Ref, body: Json) -> str:
    """By its tag or, if that has been removed, the one that we saw take it from us."""
    return live.owner(ref, body) or ("" if _is_recreated(ledger, body) else ledger.lost_to)


def owns_cluster(ledger: Ledger, ref: Ref, body: Json) -> bool:
    if owner := cluster_owner(ledger, ref, body):
        return owner == ledger.owner
    return ledger.cluster_uid == unique_id(body) != UNKNOWN_CLUSTER  # Its tags were replaced.


def of_cluster(ctx: PlanBuilder, ref: Ref, body: Json) -> Ownership:
    ledger = ctx.plan.ledger
    if owns_cluster(ledger, ref, body):
        return Ownership.OWNED
    if owner := cluster_owner(ledger, ref, body):
        asked = owner == ctx.spec.take_over_from and owner != ledger.take_over
        return Ownership.ADOPTABLE if asked else Ownership.OWNED_BY_OTHER
    # Once we have had a cluster, CAPZ's tag on a later one of that name is somebody else's.
    inherited = not ledger.cluster_uid and _made_by_capz(ctx, ref, body)
    return Ownership.ADOPTABLE if inherited or ctx.spec.adopt_existing else Ownership.UNMANAGED


def remember_owner(ctx: PlanBuilder, ref: Ref, body: Json) -> None:
    ledger, owner = ctx.plan.ledger, live.owner(ref, body)
    if owner and ctx.is_fresh(ref) and ref.key in ledger.entries:
        lost = owner != ledger.owner and not _is_recreated(ledger, body)
        ctx.record_for_cluster(lost_to=owner if lost else "")


def spend_take_over(ctx: PlanBuilder, ref: Ref, owned: Ownership) -> None:
    """A request counts once, or two objects that name each other would trade the cluster."""
    if (owned is Ownership.OWNED and ctx.is_fresh(ref)) or not ctx.spec.take_over_from:
        ctx.record_for_cluster(take_over=ctx.spec.take_over_from)


def known(ctx: PlanBuilder, kind: Kind) -> list[Ref]:
    """What the manifest names now, and what it named when we made something."""
    refs = [*(resource.ref for resource in ctx.spec.of_kind(kind)), *ctx.recorded(kind)]
    return list({ref.key: ref for ref in refs}.values())


def refusal(ctx: PlanBuilder, ref: Ref, body: Json, owned: Ownership) -> Result:
    place = f"The {ref} in resource group {ref.group}"
    give_up = advice.for_a_name_in_use(frozen=advice.is_frozen(ctx.plan.ledger, ref))
    if owned is Ownership.OWNED_BY_OTHER:
        owner = cluster_owner(ctx.plan.ledger, ref, body)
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


def is_ours(ctx: PlanBuilder, ref: Ref) -> bool:
    """For what lies outside the cluster: groups, networks, subnets and private endpoints."""
    body = ctx.body(ref)
    if body is None:
        return False
    if ref.kind is Kind.SUBNET:
        # Subnets have no tags. In a network that CAPZ made, CAPZ made the declared one.
        vnet = ref.parent
        inherited = is_ours(ctx, vnet) and live.owner(vnet, ctx.body(vnet)) != ctx.plan.ledger.owner
        return inherited or (ctx.entry(ref).made and not is_unsent(ctx, ref))
    ledger = ctx.plan.ledger
    if owner := live.owner(ref, body):
        return owner == ledger.owner or owner in ledger.former_owners
    return bool(ledger.cluster_uid) and _made_by_capz(ctx, ref, body)


def is_unsent(ctx: PlanBuilder, ref: Ref) -> bool:
    return ref.key in ctx.state.unsent or ref.key in ctx.plan.claimed


def is_unadopted(ctx: PlanBuilder, pool: Ref) -> bool:
    """In the ledger, and yet another's: we declined it, or they made it just before we could."""
    entry = ctx.entry(pool)
    return entry.declined or (entry.made and is_unsent(ctx, pool) and ctx.body(pool) is not None)


def with_owner_tag(ctx: PlanBuilder, resource: Resource) -> Resource:
    """With our tag. The cluster's is kept in place; the others get theirs when they are made."""
    layer = "body" if resource.ref.kind is Kind.CLUSTER else "initial"
    tag = {"tags": {names.OWNER_TAG: ctx.plan.ledger.owner}}
    return resource.model_copy(update={layer: merged(getattr(resource, layer), tag)})


def enforce_owner_tag(change: Change) -> Change:
    """An ownership tag is put back whatever the drift policy."""
    is_tag = change.path[0] == "tags" and names.is_reserved_tag(change.path[-1])
    return replace(change, drift=False) if is_tag else change


def unique_id(cluster: Json) -> str:
    """Differs between a cluster and a later one of the same name."""
    return str(live.prop(cluster, "resourceUID") or live.prop(cluster, "fqdn") or UNKNOWN_CLUSTER)


def _is_recreated(ledger: Ledger, cluster: Json) -> bool:
    return ledger.cluster_uid not in ("", UNKNOWN_CLUSTER, unique_id(cluster))


def _made_by_capz(ctx: PlanBuilder, ref: Ref, body: Json) -> bool:
    return live.tags(ref, body).get(names.capz_owned_tag(ctx.spec.cluster_name).lower()) == "owned"

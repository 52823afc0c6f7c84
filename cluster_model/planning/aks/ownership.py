"""Decides which resources we own, mainly by comparing their owner tag with the ledger's ID."""

from collections.abc import Collection
from enum import Enum, auto

from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Pool
from cluster_model.contract.ledger import UNKNOWN_CLUSTER, Ledger
from cluster_model.contract.requests import Request
from cluster_model.engine.planner import advice, requests
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, stalled
from cluster_model.planning.shared import owners
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref, unique
from cluster_model.resources.resource_type import OwnedBy
from cluster_model.wire import Json


class Ownership(Enum):
    OWNED = auto()
    ADOPTABLE = auto()
    """We may adopt it, by putting our owner tag on it."""
    OWNED_BY_OTHER = auto()
    """Another control plane object owns it."""
    UNMANAGED = auto()


def cluster_owner(ledger: Ledger, ref: Ref, body: Json) -> str:
    """Returns the owner in the cluster's tag or, if that is gone, the last other owner seen."""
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
        asked = owners.may_take_over_from(ctx, owner)
        return Ownership.ADOPTABLE if asked else Ownership.OWNED_BY_OTHER
    # Once we have had a cluster, CAPZ's tag on a later one of that name is not inherited.
    inherited = not ledger.cluster_uid and owners.has_capz_tag(ctx, ref, body)
    return Ownership.ADOPTABLE if inherited or ctx.spec.adopt_existing else Ownership.UNMANAGED


def is_foreign(ctx: PlanBuilder, cluster: Ref) -> bool:
    """Whether the cluster exists, and we neither own it nor may adopt it."""
    body, ours = ctx.body(cluster), (Ownership.OWNED, Ownership.ADOPTABLE)
    return body is not None and of_cluster(ctx, cluster, body) not in ours


def record_owner(ctx: PlanBuilder, ref: Ref) -> None:
    """Records who owns the cluster in Azure, and consumes the requests that this has settled."""
    if (body := ctx.body(ref)) is None:
        return
    remember_other_owner(ctx, ref, body)
    requests.forget_removed(ctx)
    if ctx.plan.ledger.inheritable:
        record_inheritable(ctx, ctx.plan.ledger.inheritable)
    if not owns_cluster(ctx.plan.ledger, ref, body):
        return
    ctx.record_for_cluster(cluster_uid=unique_id(body))
    if ctx.is_fresh(ref):
        # A take-over counts once, or two objects that name each other would trade the cluster.
        requests.consume(ctx, Request.TAKE_OVER)
        requests.consume(ctx, Request.REBUILD)


def record_inheritable(ctx: PlanBuilder, keys: Collection[str]) -> None:
    """Records those of `keys` that a take-over can still bring: declared, and not yet listed."""
    declared = (each.resource for key, each in ctx.embedded.items() if key in keys)
    children = {r.ref.key for r in declared if r and r.ref.type.one_at_a_time and not r.read_only}
    ctx.record_for_cluster(inheritable=tuple(sorted(children - ctx.plan.ledger.entries.keys())))


def remember_other_owner(ctx: PlanBuilder, ref: Ref, body: Json) -> None:
    ledger, owner = ctx.plan.ledger, live.owner(ref, body)
    if owner and ctx.is_fresh(ref) and ref.key in ledger.entries:
        lost = owner != ledger.owner and not _is_recreated(ledger, body)
        ctx.record_for_cluster(lost_to=owner if lost else "")


def known(ctx: PlanBuilder, kind: Kind) -> list[Ref]:
    """Returns the resources of this kind that the spec declares or the ledger lists."""
    refs = [*(resource.ref for resource in ctx.spec.of_kind(kind)), *ctx.recorded(kind)]
    return unique(refs)


def refusal(ctx: PlanBuilder, ref: Ref) -> Result:
    """Returns the stall for a cluster that exists, and that we neither own nor may adopt."""
    place = f"The {ref} in resource group {ref.group}"
    give_up = advice.for_a_name_in_use(frozen=advice.is_frozen(ctx.plan.ledger, ref))
    if owner := cluster_owner(ctx.plan.ledger, ref, ctx.body(ref) or {}):
        return stalled(
            "OwnershipConflict",
            f"{place} belongs to {owner}, so it is left alone. {give_up}, or, to "
            f"take it over, annotate the control plane with {Request.TAKE_OVER.annotation}="
            f"{owner}. If that annotation is already set, remove it and set it again.",
        )
    return stalled(
        "AdoptionRequired",
        f"{place} exists and was not created for this manifest, so it is left alone. {give_up}, "
        f"or set `{ctx.fields.adopt_existing}` on the control plane to manage it.",
    )


def check_pool(ctx: PlanBuilder, pool: Pool, ref: Ref) -> Blocker:
    """Blocks if an existing pool of a read-only cluster is not ours, and may not be adopted."""
    ledger, cluster = ctx.plan.ledger, ref.parent
    if not ctx.spec.is_read_only or pool.adopt_existing or ctx.spec.adopt_existing:
        return None
    is_ours = ref.key in ledger.entries and not is_unadopted(ctx, ref)
    if is_ours or owns_cluster(ledger, cluster, ctx.body(cluster) or {}):
        return None
    ctx.record(ref, declined=True)
    return stalled(
        "AdoptionRequired",
        f"The {ref} exists and was not created for this manifest, so it is left alone. Use "
        f"another name, or set `{ctx.fields.adopt_existing}` on its object to manage it.",
    )


def owns(ctx: PlanBuilder, ref: Ref) -> bool:
    """Whether we own a resource outside the cluster, such as a group, a network or a subnet."""
    body = ctx.body(ref)
    if body is None:
        return False
    is_embedded = ref.key in ctx.embedded or ctx.entry(ref).origin
    if is_embedded and ref.type.owned_by is not OwnedBy.TAG:
        is_listed = ref.key in ctx.plan.ledger.entries and not owners.is_only_claimed(ctx, ref)
        return is_listed or _came_with_take_over(ctx, ref)
    if ref.type.owned_by is OwnedBy.LEDGER:
        # Subnets have no tags. If CAPZ created the network, it created the declared subnet too.
        vnet = ref.parent
        inherited = owns(ctx, vnet) and live.owner(vnet, ctx.body(vnet)) != ctx.plan.ledger.owner
        return inherited or (ctx.entry(ref).made and not owners.is_unsent(ctx, ref))
    ledger = ctx.plan.ledger
    if owner := live.owner(ref, body):
        return owner == ledger.owner or owner in ledger.former_owners
    return bool(ledger.cluster_uid) and owners.has_capz_tag(ctx, ref, body)


def is_unadopted(ctx: PlanBuilder, pool: Ref) -> bool:
    """Whether the ledger lists the pool, but aksflow neither created nor adopted it."""
    is_someone_elses = owners.is_only_claimed(ctx, pool) and ctx.body(pool) is not None
    return ctx.entry(pool).declined or is_someone_elses


def with_owner_tag(ctx: PlanBuilder, resource: Resource) -> Resource:
    """Adds our owner tag. The cluster's is reconciled, and the others' are set at creation."""
    layer = "body" if resource.ref.kind is Kind.CLUSTER else "initial"
    return owners.with_owner(ctx, resource, layer)


def unique_id(cluster: Json) -> str:
    """Returns an ID that differs between a cluster and a later one of the same name."""
    return str(live.prop(cluster, "resourceUID") or live.prop(cluster, "fqdn") or UNKNOWN_CLUSTER)


def _came_with_take_over(ctx: PlanBuilder, ref: Ref) -> bool:
    """Whether it was declared at the take-over, in a former owner's network or identity."""
    ledger, entry = ctx.plan.ledger, ctx.embedded.get(ref.key)
    if ref.key not in ledger.inheritable or not (entry and entry.resource):
        return False
    parent_owner = live.owner(ref.parent, ctx.body(ref.parent))
    return not entry.resource.read_only and parent_owner in ledger.former_owners


def _is_recreated(ledger: Ledger, cluster: Json) -> bool:
    return ledger.cluster_uid not in ("", UNKNOWN_CLUSTER, unique_id(cluster))

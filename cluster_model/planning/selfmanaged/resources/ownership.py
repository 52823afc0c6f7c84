"""Decides which resources an object owns, by their tags or else by the ledger.

docs/reference/ownership.md has the rules as a table.
"""

from enum import Enum, auto

from cluster_model import names
from cluster_model.contract.ledger import UNKNOWN_CLUSTER
from cluster_model.contract.requests import Request
from cluster_model.engine.planner import requests
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, stalled
from cluster_model.planning.selfmanaged.resources import inventory, role_assignments
from cluster_model.planning.shared import order, owners
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.resource_type import OwnedBy
from cluster_model.wire import Json, digest

_SHAREABLE = (Kind.GROUP, Kind.VNET, Kind.PRIVATE_DNS_ZONE, Kind.AVAILABILITY_SET)
"""These are used whoever owns them, and are never adopted."""
_NEVER_SHARED = (Kind.LOAD_BALANCER, Kind.NETWORK_INTERFACE, Kind.VIRTUAL_MACHINE, Kind.SCALE_SET)
"""We have to own these. Any other type is used as it is, if it matches its declaration."""
_OF_THE_NETWORK = (Kind.SECURITY_GROUP, Kind.ROUTE_TABLE, Kind.NAT_GATEWAY)
_ALWAYS_MADE_BY_CAPZ = (Kind.NAT_GATEWAY, Kind.PUBLIC_IP)
"""CAPZ creates these even beside a network that is not its own."""


class Owner(Enum):
    THIS_OBJECT = auto()
    OTHER_OBJECT = auto()
    NOBODY = auto()


def owner_of(ctx: PlanBuilder, ref: Ref, body: Json) -> Owner:
    """Returns the owner of a tagged resource. One that this object may adopt counts as its own."""
    is_live = not ctx.spec.deleting
    if owner := live.owner(ref, body):
        is_ours = owner == ctx.plan.ledger.owner or (
            is_live and owners.may_take_over_from(ctx, owner)
        )
        return Owner.THIS_OBJECT if is_ours else Owner.OTHER_OBJECT
    has_lost_tags = ctx.entry(ref).unique_id == _unique_id(body) != ""
    may_adopt = ctx.spec.adopt_existing and is_live and ref.kind not in _SHAREABLE
    is_ours = owners.has_capz_tag(ctx, ref, body) or has_lost_tags or may_adopt
    return Owner.THIS_OBJECT if is_ours else Owner.NOBODY


def owns(ctx: PlanBuilder, ref: Ref) -> bool:
    """Whether the resource exists and is ours. Call `check_and_record` first."""
    body = ctx.body(ref)
    if body is None or ctx.is_read_only(ref):
        return False
    is_recorded = ref.key in ctx.plan.ledger.entries
    if ref.type.owned_by is OwnedBy.TAG:
        is_left_by_capz = ref.kind in _ALWAYS_MADE_BY_CAPZ and owners.has_capz_tag(ctx, ref, body)
        is_known = is_recorded or (is_left_by_capz and ctx.spec.deleting)
        is_skipped = not is_known and ref.key in unmanaged_network_parts(ctx)
        return not is_skipped and owner_of(ctx, ref, body) is Owner.THIS_OBJECT
    if ref.type.owned_by is OwnedBy.PARENT:
        return owns(ctx, ref.parent)
    return is_recorded and not owners.is_only_claimed(ctx, ref) and _may_be_ours(ctx, ref)


def is_foreign(ctx: PlanBuilder, ref: Ref) -> bool:
    return ctx.body(ref) is not None and not owns(ctx, ref)


def is_shareable(ref: Ref) -> bool:
    return ref.kind in _SHAREABLE


def unmanaged_network_parts(ctx: PlanBuilder) -> set[str]:
    """Returns the keys of the security groups, routes and gateways of someone else's network."""
    if not any(is_foreign_network(ctx, each.ref) for each in ctx.spec.of_kind(Kind.VNET)):
        return set()
    parts = [each for each in ctx.spec.resources if each.ref.kind in _OF_THE_NETWORK]
    addresses = {each.ref.key for each in ctx.spec.of_kind(Kind.PUBLIC_IP)}
    used = {key for part in parts for key in part.depends_on if key in addresses}
    return used | {part.ref.key for part in parts}


def is_foreign_network(ctx: PlanBuilder, vnet: Ref) -> bool:
    body = ctx.body(vnet)
    is_ours = body is None or owner_of(ctx, vnet, body) is Owner.THIS_OBJECT
    return ctx.is_read_only(vnet) or not is_ours


def check_and_record(ctx: PlanBuilder) -> Blocker:
    """Records which resources we own. Blocks if one that cannot be shared is someone else's."""
    left_out = unmanaged_network_parts(ctx)
    declared = (each.ref for each in ctx.spec.resources if not each.read_only)
    for ref in declared:
        if ref.key not in left_out and (blocker := _refusal(ctx, ref)):
            return blocker
    record(ctx)
    requests.forget_removed(ctx)
    existing = [ref for ref in inventory.known(ctx) if owns(ctx, ref)]
    tagged = {
        live.owner(ref, ctx.body(ref)) for ref in existing if ref.type.owned_by is OwnedBy.TAG
    }
    is_over = ctx.plan.ledger.owner in tagged and ctx.spec.take_over_from not in tagged
    if is_over and all(map(ctx.is_fresh, existing)):
        # A take-over counts once, or two objects that name each other would trade the resources.
        requests.consume(ctx, Request.TAKE_OVER)
    return None


def record(ctx: PlanBuilder) -> None:
    """Records the resources that we own in the ledger, including those that have no tags."""
    refs, entries = inventory.known(ctx), ctx.plan.ledger.entries
    tagged = [ref for ref in refs if ref.type.owned_by is OwnedBy.TAG and owns(ctx, ref)]
    exclusive = [ref for ref in tagged if ref.kind is not Kind.AVAILABILITY_SET]
    is_inheriting = any(ref.key not in entries for ref in exclusive)
    for ref in tagged:
        body = ctx.body(ref) or {}
        if owners.is_unsent(ctx, ref):
            ctx.forget(ref)  # It has come from elsewhere since we claimed it.
        ctx.record(ref, unique_id=_unique_id(body))
        if ref in exclusive and live.owner(ref, body) != ctx.plan.ledger.owner:
            ctx.emit("Adopted", f"Adopted {ref}")
    if exclusive:
        ctx.record_for_cluster(cluster_uid=UNKNOWN_CLUSTER)
    if is_inheriting or (ctx.spec.adopt_existing and not ctx.spec.deleting):
        for ref in refs:
            if is_foreign(ctx, ref) and _is_adopted_too(ctx, ref):
                ctx.record(ref, made=False)
    for vm in (ref for ref in tagged if ref.kind is Kind.VIRTUAL_MACHINE):
        for disk in inventory.disks(ctx):
            if order.mentions(ctx.body(vm), disk.key):
                ctx.record(disk)


def lost_to_another(ctx: PlanBuilder) -> Ref | None:
    """Returns a resource of the ledger that another object has taken over, if there is one."""
    for entry in ctx.plan.ledger.entries.values():
        ref, body = entry.ref, ctx.body(entry.ref)
        had_it = body and not is_shareable(ref) and not entry.is_pending
        if had_it and live.owner(ref, body) not in ("", ctx.plan.ledger.owner):
            return ref
    return None


def adoption_required(ctx: PlanBuilder, ref: Ref, difference: str = "") -> Result:
    differs = f", but it differs from the manifest: {difference}" if difference else ""
    return stalled(
        "AdoptionRequired",
        f"The {ref} in resource group {ref.group} was not created for this cluster, so it is left "
        f"alone{differs}. Use another name, or annotate the {ctx.desired.key.kind} with "
        f'{names.ADOPT_ANNOTATION}: "true" to have it changed, and deleted with the object.',
    )


def _refusal(ctx: PlanBuilder, ref: Ref) -> Blocker:
    body = ctx.body(ref)
    if body is None or ref.type.owned_by is not OwnedBy.TAG or is_shareable(ref):
        return None
    match owner_of(ctx, ref, body):
        case Owner.OTHER_OBJECT:
            owner = live.owner(ref, body)
            return stalled(
                "OwnershipConflict",
                f"The {ref} in resource group {ref.group} belongs to {owner}, so nothing is "
                f"changed. Use another name or group or, to take it over, annotate the "
                f"{ctx.desired.key.kind} with {Request.TAKE_OVER.annotation}={owner}. If that "
                "annotation is already set, remove it and set it again.",
            )
        case Owner.NOBODY if ref.kind in _NEVER_SHARED:
            return adoption_required(ctx, ref)
    return None


def _is_adopted_too(ctx: PlanBuilder, ref: Ref) -> bool:
    """Whether a resource with no tags is adopted along with those that have them."""
    if ref.type.owned_by is not OwnedBy.LEDGER or ctx.is_read_only(ref) or ref.kind is Kind.DISK:
        return False
    if ref.key not in ctx.declared:
        return False
    if ref.kind is Kind.PRIVATE_DNS_RECORD and not (
        ctx.spec.adopt_existing or owns(ctx, ref.parent)
    ):
        # In a shared zone, a record with another address leads to another cluster's API server.
        return not ctx.compare(ctx.declared[ref.key], ctx.body(ref) or {}, settled=False).changes
    return _may_be_ours(ctx, ref)


def _may_be_ours(ctx: PlanBuilder, ref: Ref) -> bool:
    """Checks a ledger entry for a type without tags, since editors can change the ledger."""
    if ref.kind is Kind.SUBNET:
        return owns(ctx, ref.parent)
    if ref.kind is Kind.DISK:
        return ref.key in ctx.declared
    if ref.kind is Kind.ROLE_ASSIGNMENT:
        has_worked = ref.key in ctx.declared and not ctx.entry(ref).is_pending
        return has_worked or role_assignments.is_for_own_identity(ctx, ref)
    return ref.key in ctx.declared or owners.has_capz_tag(ctx, ref.parent, ctx.body(ref.parent))


def _unique_id(body: Json) -> str:
    found = filter(None, (live.prop(body, name) for name in ("resourceGuid", "vmId", "uniqueId")))
    return next((digest(value, 8) for value in found), "")

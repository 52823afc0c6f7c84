"""Keeps the ledger's record of where each embedded resource was declared.

Only resources that we own have one. It outlives the declaration, which a removal needs.
"""

from collections.abc import Iterator
from typing import Any

from cluster_model.arm import diff
from cluster_model.contract.desired import Embedded
from cluster_model.contract.ledger import Origin
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.resources import field_rules
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json, digest


def recorded(ctx: PlanBuilder) -> list[tuple[Ref, Origin]]:
    return [(each.ref, each.origin) for each in ctx.plan.ledger.entries.values() if each.origin]


def remember_all(ctx: PlanBuilder) -> None:
    """Brings every record up to date. It needs no reading, so it runs whatever else is blocked."""
    for key, entry in ctx.embedded.items():
        if key in ctx.plan.ledger.entries:
            remember(ctx, entry)
    _detach_for_invalid_entries(ctx)
    for resource in ctx.spec.resources:
        if ctx.entry(resource.ref).origin:  # A field of the control plane declares it now.
            ctx.record(resource.ref, origin=None)


def remember(ctx: PlanBuilder, entry: Embedded) -> None:
    """Records the entry's resource as ours."""
    assert entry.resource is not None
    ref, depends_on = entry.resource.ref, entry.resource.depends_on
    last = ctx.entry(ref).origin or Origin(holder=entry.holder)
    # A deletion policy that keeps a deleted pool keeps what its object declares too.
    stays_with_pool = ctx.spec.orphan and not (ctx.spec.going or ctx.spec.deleting)
    origin = Origin(
        holder=entry.holder,
        name="" if entry.removed else entry.name,
        orphan=entry.orphan or (entry.removed and (last.orphan or stays_with_pool)),
        depends_on=(last.depends_on or depends_on) if entry.problems else depends_on,
        signature=last.signature,
        removed_at=last.removed_at if entry.removed else None,
    )
    ctx.record(ref, origin=origin)


def update(ctx: PlanBuilder, ref: Ref, **fields: Any) -> None:
    origin = ctx.entry(ref).origin
    assert origin is not None
    ctx.record(ref, origin=origin.model_copy(update=fields))


def signature(ref: Ref, body: Json | None) -> str:
    """Returns a digest of the identifying fields, which is the same as sent and as shown."""
    values = sorted(set(_identifying_values(ref, body)))
    return digest(values, 8) if values else ""


def _detach_for_invalid_entries(ctx: PlanBuilder) -> None:
    """Honours the detach policy of an entry that is too invalid to give its resource's ID."""
    staying = [entry for entry in ctx.spec.embedded if entry.orphan]
    taken = {entry.name for entry in ctx.spec.embedded}
    for ref, origin in recorded(ctx) if staying else ():
        if ref.key in ctx.embedded or not origin.name:
            continue
        if origin.name in taken:
            is_meant = any(entry.name == origin.name for entry in staying)
        else:
            is_meant = any(_may_be_misspelt(entry, origin) for entry in staying)
        if is_meant:
            update(ctx, ref, orphan=True)


def _may_be_misspelt(entry: Embedded, origin: Origin) -> bool:
    """Whether the entry may be the recorded one, with a wrong kind or without a kind or a name."""
    kind, _, name = entry.name.rpartition(" ")
    is_alike = not kind or origin.name.endswith(f" {name}")
    return entry.resource is None and entry.holder == origin.holder and is_alike


def _identifying_values(ref: Ref, body: Json | None) -> Iterator[str]:
    for path in ref.type.identified_by:
        found = diff.lookup(body, path) or []
        for value in found if isinstance(found, list) else [found]:
            is_role = path == field_rules.ROLE_DEFINITION
            yield field_rules.role_guid(value) if is_role else str(value).lower()

"""The evidence of ownership that every runbook uses: tags in Azure, and claims in the ledger."""

from cluster_model import names
from cluster_model.contract.declared import Resource
from cluster_model.contract.requests import Request
from cluster_model.engine.planner import requests
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.nested import merged
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json


def with_owner(ctx: PlanBuilder, resource: Resource, layer: str = "body") -> Resource:
    """Adds our owner tag to one of the resource's bodies."""
    tag = {"tags": {names.OWNER_TAG: ctx.plan.ledger.owner}}
    return resource.model_copy(update={layer: merged(getattr(resource, layer), tag)})


def has_capz_tag(ctx: PlanBuilder, ref: Ref, body: Json | None) -> bool:
    """Whether it has CAPZ's ownership tag for this cluster, which we write too."""
    return live.tags(ref, body).get(names.capz_owned_tag(ctx.spec.cluster_name).lower()) == "owned"


def is_unsent(ctx: PlanBuilder, ref: Ref) -> bool:
    """Whether the ledger claims it, but Azure has certainly accepted no write to it."""
    return ref.key in ctx.state.unsent or ref.key in ctx.plan.claimed


def is_only_claimed(ctx: PlanBuilder, ref: Ref) -> bool:
    """Whether we meant to create it and have not, so that one which exists is someone else's."""
    return ctx.entry(ref).made and is_unsent(ctx, ref)


def may_take_over_from(ctx: PlanBuilder, owner: str) -> bool:
    """Whether a take-over from this owner has been requested, and has not happened yet."""
    return owner == ctx.spec.take_over_from and requests.is_pending(ctx, Request.TAKE_OVER)

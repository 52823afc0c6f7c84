"""Keeps the adoption of a scale set from replacing its instances.

CAPZ replaces an instance only for its image, so an adopted scale set may have instances that lack
other settings of its model. Those settings replace nothing until one of them is edited.
"""

from cluster_model.arm.diff import put
from cluster_model.contract.declared import Resource
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.resources import scale_sets

_SSH = (*scale_sets.PROFILE, "osProfile", "linuxConfiguration", "ssh")


def record(ctx: PlanBuilder, resource: Resource) -> None:
    """Records the declared model when a scale set is adopted, and clears it after an edit."""
    if ctx.body(resource.ref) and not ctx.entry(resource.ref).applied:
        # CAPZ writes a generated SSH key into the spec, and the next apply from Git removes it.
        models = resource.body, put(resource.body, _SSH, None)
        ctx.record_for_cluster(adopted_model=" ".join(map(scale_sets.model_digest, models)))
    elif not _is_as_adopted(ctx, resource):
        ctx.record_for_cluster(adopted_model="")


def replacing_settings(ctx: PlanBuilder, resource: Resource) -> dict[str, str]:
    """Returns the declared settings for which an instance is replaced."""
    declared = scale_sets.node_settings(resource.body)
    if _is_as_adopted(ctx, resource):
        return {name: value for name, value in declared.items() if name == scale_sets.IMAGE}
    return declared


def _is_as_adopted(ctx: PlanBuilder, resource: Resource) -> bool:
    return scale_sets.model_digest(resource.body) in ctx.plan.ledger.adopted_model.split()

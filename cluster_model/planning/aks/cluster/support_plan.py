"""Decides when a cluster's tier and support plan are written.

Azure takes long-term support only with the Premium tier, and a new plan only if it has the version
that the cluster runs after the write.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from cluster_model.arm import diff
from cluster_model.arm.diff import Change
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import Problem
from cluster_model.contract.field_names import FieldNames
from cluster_model.contract.region import Region
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, stalled
from cluster_model.planning.aks import support, versions
from cluster_model.planning.aks.preflight.region_checks import Preflight
from cluster_model.planning.aks.support import SupportPlan
from cluster_model.planning.aks.versions import Version
from cluster_model.resources import live
from cluster_model.resources.field_rules import SUPPORT_PLAN, TIER
from cluster_model.wire import Json

_NEEDS_PREMIUM = "SupportPlanNeedsPremium"


class Timing(Enum):
    ANY_WRITE = auto()
    """The plan stays. The tier may change."""
    BEFORE_HOP = auto()
    WITH_HOP = auto()
    NOT_YET = auto()


@dataclass(frozen=True)
class PlanChange:
    live: SupportPlan
    wanted: SupportPlan
    timing: Timing
    blocker: Blocker = None
    """Why it cannot be written, unless it only waits for an upgrade."""

    @property
    def for_next_hop(self) -> SupportPlan:
        """The plan whose versions the next hop may go to."""
        return self.live if self.timing is Timing.NOT_YET else self.wanted

    def writable(self, changes: Sequence[Change], *, with_hop: bool) -> list[Change]:
        """Returns the changes, without the tier and the plan if those have to wait."""
        waits = self.timing is Timing.NOT_YET or (self.timing is Timing.WITH_HOP and not with_hop)
        return [c for c in changes if not (waits and c.path in (TIER, SUPPORT_PLAN))]


def check_pair(cluster: Json, fields: FieldNames) -> Blocker:
    """Blocks a new cluster with long-term support and another tier, as an overlay can declare."""
    if _is_legal(diff.lookup(cluster, TIER), support.plan_of(cluster)):
        return None
    message = f"Long-term support needs the Premium tier. Set `{fields.premium_tier}`."
    return stalled(_NEEDS_PREMIUM, message)


def plan_change(
    ctx: PlanBuilder, cluster: Resource, preflight: Preflight, current: Version, *, hop_due: bool
) -> PlanChange:
    """Returns the change of a running cluster's plan. Only a new plan needs the region's list."""
    body = ctx.body(cluster.ref) or {}
    comparison = ctx.compare(cluster, body, settled=live.has_succeeded(body))
    changes = () if cluster.read_only else comparison.changes
    edits = {c.path: c.want for c in changes if ctx.spec.correct_drift or not c.drift}
    have = support.plan_of(body)
    want = SupportPlan.parse(edits.get(SUPPORT_PLAN, have))
    tier = edits.get(TIER, diff.lookup(body, TIER))
    if edits.keys() & {TIER, SUPPORT_PLAN} and not _is_legal(tier, want):
        return PlanChange(have, have, Timing.NOT_YET, _illegal_pair(have, tier, ctx.fields))
    if want is have:
        return PlanChange(have, want, Timing.ANY_WRITE)
    region = preflight.fetch_region()
    if isinstance(region, Result):
        return PlanChange(have, want, Timing.NOT_YET, region)
    when = timing(region, want, current, hop_due=hop_due)
    if when is Timing.NOT_YET and not hop_due:
        refusal = preflight.refuse_version(_not_offered(region, want, current, ctx.fields))
        return PlanChange(have, want, when, refusal)
    return PlanChange(have, want, when)


def timing(region: Region, want: SupportPlan, current: Version, *, hop_due: bool) -> Timing:
    """Returns when a cluster can change to the other plan."""
    if support.covers(region, want, current):
        return Timing.BEFORE_HOP
    # A cluster leaves long-term support once it has been upgraded to a community version.
    return Timing.WITH_HOP if hop_due and want is SupportPlan.LONG_TERM else Timing.NOT_YET


def _is_legal(tier: object, plan: SupportPlan) -> bool:
    return plan is SupportPlan.COMMUNITY or str(tier).lower() == "premium"


def _illegal_pair(have: SupportPlan, tier: object, fields: FieldNames) -> Result:
    has_it = have is SupportPlan.LONG_TERM
    return stalled(
        _NEEDS_PREMIUM,
        f"The cluster {'has' if has_it else 'is to get'} long-term support, which Azure does not "
        f"allow with tier {tier}. Set `{fields.premium_tier}`, or do without long-term support: "
        f"`{fields.community_support}`.",
    )


def _not_offered(
    region: Region, want: SupportPlan, current: Version, fields: FieldNames
) -> Problem:
    ahead = versions.newer(current, support.recommended(region, want))
    newer = versions.listed([str(version) for version in ahead])
    keep = f"`{fields.community_support}`"
    if want is SupportPlan.COMMUNITY:
        keep = f"`{fields.premium_tier}` and `{fields.long_term_support}`"
    upgrade = f", or raise `version` to one of these: {newer}" * bool(newer)
    return Problem(
        reason="SupportPlanNotOffered",
        message=f"The cluster cannot change to {want.label} on Kubernetes {current.line}, which "
        f"that plan does not have. Set {keep}{upgrade}.",
    )

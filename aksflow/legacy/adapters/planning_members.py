"""Released members of the planner's classes.

This is imported while those classes' modules load, so it imports them only inside functions.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cluster_model.contract.desired import Pool
    from cluster_model.engine.planner.builder import PlanBuilder
    from cluster_model.engine.state.cluster_state import ClusterState
    from cluster_model.planning.aks.cluster.upgrades import Delay
    from cluster_model.planning.aks.pools.pool_planner import PoolPlanner
    from cluster_model.planning.aks.pools.pool_versions import PoolVersions
    from cluster_model.planning.aks.versions import Version
    from cluster_model.resources.refs import Ref
    from cluster_model.wire import Json


def pools_of(self: ClusterState, cluster: Ref) -> dict[Ref, Json]:
    from cluster_model.resources.resource_type import Kind

    return self.children(cluster, Kind.POOL)


def plan(self: PoolPlanner) -> None:
    self.system_pools()
    self.user_pools()
    self.deleted_pools()


def for_upgrade(
    self: PoolVersions, pool: Pool, name: str, have: Version | None
) -> Version | Delay | None:
    from cluster_model.planning.aks.cluster.upgrades import NoHop

    hop = self.plan_hop(pool, name, have)
    return None if isinstance(hop, NoHop) else hop


def _pools_are_held(self: PlanBuilder) -> bool:
    return self.spec.cluster is not None and self.is_reserved(self.spec.cluster.ref)


def _hold_pools(self: PlanBuilder, held: bool) -> None:
    self._reserved.clear()
    if held and self.spec.cluster:
        self.reserve(self.spec.cluster.ref)


pools_are_held = property(_pools_are_held, _hold_pools)
versions = property(lambda self: self.fetch_versions())
headroom = property(lambda self: self.fetch_headroom())

"""Ends the wait between core Cluster API and a new cluster that lacks its System pool.

After its first pass, core generates no pool until the control plane has `status.version`. AKS
creates no cluster without a System pool. So if that pass fails early, each waits for the other.
"""

from cluster_model.contract.conditions import STALLED
from cluster_model.contract.report import PrimaryReport
from cluster_model.frontends.metadata import status_of, text
from cluster_model.frontends.topology import is_generated
from cluster_model.wire import Json


def version_before_creation(control_plane: Json, reported: PrimaryReport) -> Json:
    """Status that shows the declared version while the cluster is stalled for lack of the pool."""
    status = status_of(control_plane)
    has_existed = reported.version or status.get("versions") or status.get("initialized")
    if has_existed or not is_generated(control_plane):
        return {}
    lacks_pool = any(
        (each.type, each.status, each.reason) == (STALLED, "True", "NoSystemPool")
        for each in reported.conditions
    )
    return {"version": text(control_plane, "spec", "version") if lacks_pool else None}

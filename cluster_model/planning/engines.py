"""Picks the engine, and with it the runbook, for a workflow."""

from cluster_model.contract import self_managed
from cluster_model.contract.desired import ClusterKey
from cluster_model.engine.loop import Engine
from cluster_model.planning.aks import runbook as aks
from cluster_model.planning.selfmanaged.cluster import runbook as cluster
from cluster_model.planning.selfmanaged.machine import runbook as machine
from cluster_model.planning.selfmanaged.scale_set import runbook as scale_set

_ENGINES = {
    "": aks.ENGINE,
    self_managed.CLUSTER: cluster.ENGINE,
    self_managed.MACHINE: machine.ENGINE,
    self_managed.MACHINE_POOL: scale_set.ENGINE,
}


def engine_for(key: ClusterKey) -> Engine:
    return _ENGINES[key.kind]

"""Advice on Azure's errors names only settings that the cluster's kinds have."""

import pytest

from cluster_model.arm.advice import reworded_for
from cluster_model.arm.errors import classify
from cluster_model.contract.desired import PrimaryPart
from cluster_model.contract.self_managed import SelfManaged
from cluster_model.frontends.aso.control_plane import FIELDS

AZURE_MANAGED = PrimaryPart(cluster_name="demo")
ASO = PrimaryPart(cluster_name="demo", fields=FIELDS)
SELF_MANAGED = PrimaryPart(cluster_name="demo", self_managed=SelfManaged())


def advice(spec, code):
    reply = {"code": code, "message": "The cluster is stopped."}
    return reworded_for(spec, classify(400, reply)).advice


@pytest.mark.parametrize(
    ("code", "azure_managed", "aso"),
    [
        ("AllocationFailed", "`replacementPolicy: Rotate`", "replacement-policy: Rotate`"),
        ("SubnetIsFull", "`subnetName`", "`vnetSubnetReference`"),
        ("OperationNotAllowed", "powerState: Running", "aksflow.io/power-state: Running"),
        ("PropertyChangeNotAllowed", "`spec.armOverlay`", "the value that Azure has."),
    ],
)
def test_each_aks_api_is_told_its_own_setting(code, azure_managed, aso):
    assert azure_managed in advice(AZURE_MANAGED, code)
    assert azure_managed not in advice(ASO, code)
    assert aso in advice(ASO, code)


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("AllocationFailed", "choose another VM size or zone."),
        ("SkuNotAvailable", "may use in the region."),
        ("SubnetIsDelegated", "or fewer machines."),
        ("PropertyChangeNotAllowed", "with one of another name."),
    ],
)
def test_a_self_managed_cluster_is_told_nothing_that_only_aks_has(code, ending):
    assert advice(SELF_MANAGED, code).endswith(ending)

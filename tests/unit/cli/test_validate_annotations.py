"""`aksflow validate` on deletion annotations that are on the wrong object."""

import pytest

from aksflow.manifests.writing import to_yaml
from cluster_model.names import DELETION_POLICY_ANNOTATION as POLICY
from cluster_model.names import DELETION_PROTECTION_ANNOTATION as PROTECTION
from tests.support.cli.self_managed import Kubeadm
from tests.support.manifests import Manifest
from tests.support.self_managed import SUBSCRIPTION


def warned(offline, objects, kind, annotations):
    objects = list(objects)
    annotated = next(each for each in objects if each["kind"] == kind)
    annotated["metadata"]["annotations"] = annotations
    found = offline.data("validate", "-f", "-", stdin=to_yaml(*objects))["faults"]
    return [(each["object"], each["field"]) for each in found if "not read" in each["message"]]


def aks():
    return Manifest("default", SUBSCRIPTION)


def self_managed():
    return Kubeadm(stored=False)


@pytest.mark.parametrize(("name", "value"), [(PROTECTION, "true"), (POLICY, "Orphan")])
@pytest.mark.parametrize(
    ("objects", "kind"),
    [
        *((aks, kind) for kind in ("Cluster", "AzureManagedCluster", "MachinePool")),
        *((self_managed, kind) for kind in ("Cluster", "MachineDeployment")),
    ],
)
def test_one_that_nothing_reads_is_a_warning(offline, objects, kind, name, value):
    ((title, field),) = warned(offline, objects(), kind, {name: value})
    assert (title.split()[0], field) == (kind, f"metadata.annotations[{name}]")


@pytest.mark.parametrize(
    ("objects", "kind", "annotations"),
    [
        (aks, "AzureManagedMachinePool", {POLICY: "Orphan"}),
        (aks, "Cluster", {PROTECTION: "false", POLICY: "Delete"}),
        (self_managed, "AzureCluster", {PROTECTION: "true"}),
    ],
)
def test_one_that_is_read_or_asks_for_nothing_is_not(offline, objects, kind, annotations):
    assert warned(offline, objects(), kind, annotations) == []

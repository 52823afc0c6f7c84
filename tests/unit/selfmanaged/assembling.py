"""Assembles single objects, and reads what comes out."""

from cluster_model.api.arm import Bodies
from tests.support.api.self_managed_cases import CLUSTER, MACHINE
from tests.support.self_managed import SelfManagedCluster, name_of


def cluster_with(obj):
    """A provisioned cluster that has an object with this one's spec. Returns both."""
    cluster = SelfManagedCluster()
    if obj["kind"] == CLUSTER:
        own = cluster.azure_cluster
    elif obj["kind"] == MACHINE:
        own = cluster.add_machine(name_of(obj))
    else:
        own = cluster.add_pool(name_of(obj), replicas=4, zones=["2", "1"])
    own["spec"] = obj["spec"]
    cluster.provision()
    return cluster, own


def assembled(obj):
    cluster, own = cluster_with(obj)
    return cluster.desired(own)


def bodies(desired, kind=None):
    """Each resource's whole body, by name."""
    return {
        each.ref.name if kind else each.ref: Bodies(each.body, each.defaults, each.initial).merged()
        for each in desired.primary.resources
        if kind in (None, each.ref.kind)
    }


def graph(desired):
    """The names of what each resource waits for."""
    return {
        str(each.ref): sorted(desired.resources[key].ref.name for key in each.depends_on)
        for each in desired.primary.resources
    }


def errors(desired):
    return " ".join(f"{each.reason}: {each.message}" for each in desired.primary.problems)


def last(link):
    return link["id"].rpartition("/")[2]

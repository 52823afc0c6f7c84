"""What all three kinds share: missing objects, credentials, deletion and annotations."""

import pytest

from cluster_model import names
from tests.support.self_managed import SelfManagedCluster, annotated, deleted
from tests.unit.selfmanaged.assembling import errors

ORPHAN = {names.DELETION_POLICY_ANNOTATION: "Orphan"}


@pytest.fixture
def cluster():
    cluster = SelfManagedCluster()
    cluster.provision(zones=())
    return cluster


@pytest.fixture(params=["machine", "pool"])
def own(cluster, request):
    spec = {"identity": "SystemAssigned"}
    if request.param == "pool":
        return cluster.add_pool("a", spec=spec)
    return cluster.add_machine("a", control_plane=True, spec=spec)


def problems(state):
    return [(each.reason, each.awaited) for each in state.primary.problems]


def test_a_missing_object_is_awaited(cluster, own):
    owner = cluster.owner_of(own)["kind"]
    for missing, reason in (
        ({"owner": None, "cluster": None, "azure_cluster": None}, f"{owner}NotFound"),
        ({"cluster": None, "azure_cluster": None}, "ClusterNotFound"),
        ({"azure_cluster": None}, "AzureClusterNotFound"),
        ({"identity": None}, "IdentityNotFound"),
        ({"secret": None}, "SecretNotFound"),
    ):
        assert problems(cluster.desired(own, **missing)) == [(reason, True)]
    assert problems(cluster.desired(cluster=None)) == [("ClusterNotFound", True)]


def test_without_core_a_problem_says_that_it_is_needed(cluster):
    state = cluster.desired(has_core=False, cluster=None)
    assert problems(state) == [("ClusterAPIRequired", False)]
    assert "AzureCluster demo needs core Cluster API" in errors(state)


def test_an_identity_s_rules_hold_for_machines_too(cluster, own):
    cluster.identity["spec"]["allowedNamespaces"] = {"list": ["other"]}
    state = cluster.desired(own)
    assert errors(state).startswith("NamespaceNotAllowedByIdentity: AzureCluster demo: ")
    assert state.primary.credential is None
    assert state.primary.self_managed.cloud_configs == ()


def test_only_an_error_that_concerns_a_machine_stalls_it(cluster, own):
    cluster.azure_cluster["spec"]["failureDomains"] = []
    assert "spec.failureDomains" in errors(cluster.desired())
    assert errors(cluster.desired(own)) == ""
    cluster.azure_cluster["spec"]["networkSpec"] = []
    assert "AzureCluster demo: spec.networkSpec" in errors(cluster.desired(own))


def test_a_deleted_object_keeps_its_addresses_and_credential(cluster, own):
    cluster.bootstrap(own)
    before = cluster.desired(own)
    state = cluster.desired(deleted(own), owner=None, cluster=None, bootstrap_secret=None)

    assert state.primary.deleting
    assert state.resources.keys() == before.resources.keys()
    assert state.primary.credential == before.primary.credential is not None


def test_the_cluster_s_name_outlasts_the_cluster(cluster, own):
    cluster.cluster["metadata"]["name"] = own["metadata"]["labels"][names.CLUSTER_NAME_LABEL] = (
        "web"
    )
    assert cluster.desired(own, cluster=None).primary.cluster_name == "web"
    assert cluster.desired(own, cluster=None, azure_cluster=None).primary.cluster_name == "web"


@pytest.mark.parametrize(
    "annotations",
    [
        ORPHAN,
        {names.DELETION_POLICY_ANNOTATION: "orphan"},
        {names.DELETION_PROTECTION_ANNOTATION: "true"},
    ],
)
def test_the_azure_cluster_keeps_machines_only_when_the_whole_cluster_goes(
    cluster, own, annotations
):
    def is_kept(**changes):
        return cluster.desired(deleted(own), **changes).primary.orphan

    assert not is_kept(namespace_deleting=True)
    annotated(cluster.azure_cluster, annotations)
    assert cluster.desired().primary.orphan
    assert not is_kept()
    assert is_kept(namespace_deleting=True)
    assert is_kept(cluster=None)
    deleted(cluster.cluster)
    assert is_kept()
    assert cluster.desired(own).primary.going


def test_a_deletion_that_cascades_from_an_unverified_object_is_unverified(cluster, own):
    for source in (own, cluster.owner_of(own), cluster.cluster):
        uids = frozenset([source["metadata"]["uid"]])
        assert cluster.desired(deleted(own), unverified=uids).primary.unverified
    assert not cluster.desired(own).primary.unverified


def test_settings_come_from_the_object_or_else_the_azure_cluster(cluster, own):
    def settings():
        part = cluster.desired(own).primary
        return part.adopt_existing, part.correct_drift, part.drift_check_seconds, part.retry

    assert settings() == (False, True, None, "")
    keys = (
        names.ADOPT_ANNOTATION,
        names.DRIFT_POLICY_ANNOTATION,
        names.DRIFT_CHECK_ANNOTATION,
        names.RETRY_ANNOTATION,
    )
    annotated(cluster.azure_cluster, dict(zip(keys, ("true", "Report", "600", "1"), strict=True)))
    assert settings() == (True, False, 600, "")
    annotated(own, dict(zip(keys, ("false", "Correct", "0", "2"), strict=True)))
    assert settings() == (False, True, 0, "2")


def test_an_annotation_that_is_misspelt_or_not_for_these_kinds_is_a_problem(cluster):
    annotated(
        cluster.azure_cluster,
        {names.ADOPT_ANNOTATION: "yes", names.POWER_STATE_ANNOTATION: "Stopped"},
    )
    assert "adopt]: must be true or false" in errors(cluster.desired())
    assert "power-state]: is only for AKS" in errors(cluster.desired())


def test_pausing_the_cluster_pauses_its_machines(cluster, own):
    cluster.cluster["spec"]["paused"] = True
    assert cluster.desired(own).primary.paused


def test_our_own_writes_change_no_digest(cluster, own):
    before = [cluster.desired(each).digest for each in (None, own)]
    cluster.azure_cluster["spec"]["controlPlaneEndpoint"] = {"host": "127.0.0.9", "port": 6443}
    for obj in cluster:
        obj["metadata"] |= {"generation": 2, "finalizers": ["a"]}
    assert [cluster.desired(each).digest for each in (None, own)] == before

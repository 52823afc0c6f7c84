"""Each of the checker's checks fails when it should, and only then."""

import pytest

from tests.chaos import checker, matching
from tests.support.manifests import Manifest, merged

MANIFEST = Manifest(
    "team",
    "sub",
    control_plane={"virtualNetwork": {"managedByAKS": True}, "additionalTags": {"spec-a": "1"}},
    pools={"p0": {"nodeLabels": {"spec-a": "1"}}},
)
GROUP, CLUSTER = matching.group_id(MANIFEST), matching.cluster_id(MANIFEST)
POOL, NODE_GROUP = matching.pool_id(MANIFEST, "p0"), matching.node_group_id(MANIFEST)
THEIRS = f"{GROUP}/providers/microsoft.storage/storageaccounts/theirs"
OLD_GROUP = matching.group_id(MANIFEST, "old")
CHECKS = (checker.unmatched, checker.foreign_changes, checker.duplicate_writes, checker.leaks)
RESOURCES = {
    GROUP: {},
    THEIRS: {},
    NODE_GROUP: {},
    f"{NODE_GROUP}/providers/microsoft.network/loadbalancers/kubernetes": {},
    CLUSTER: {
        "tags": {"spec-a": "1", "theirs-1": "1"},
        "properties": {"provisioningState": "Succeeded", "currentKubernetesVersion": "1.33.5"},
    },
    POOL: {
        "properties": {
            "mode": "System",
            "vmSize": "Standard_D2s_v3",
            "count": 2,
            "enableAutoScaling": False,
            "nodeLabels": {"spec-a": "1", "theirs": "1"},
            "currentOrchestratorVersion": "1.33.5",
        }
    },
}


def call(time, method="PUT", path=POOL, *, body=None, status=200, client="engine"):
    sent = {"time": time, "method": method, "path": path, "body": body, "client_id": client}
    return sent | {"status": status, "code": "Refused" if status >= 400 else None}


def operation(end, status="Failed"):
    return {"resource": POOL, "kind": "pool_scale", "end": end, "status": status}


def violations(patch=None, requests=(), operations=(), unverified=()):
    azure = checker.Azure(merged(RESOURCES, patch or {}), list(requests), list(operations))
    expected = checker.Expected([MANIFEST], {THEIRS}, {CLUSTER: {"theirs-1": "1"}}, set(unverified))
    return [violation for check in CHECKS for violation in check(azure, expected)]


def pool(**properties):
    return {POOL: {"properties": properties}}


def test_a_correct_subscription_has_no_violation():
    assert violations(requests=[call(1), call(2, "GET", THEIRS)]) == []


@pytest.mark.parametrize(
    ("patch", "violation"),
    [
        ({POOL: None}, "agentpools/p0 is missing"),
        (pool(count=3), "count is 3, not 2"),
        (pool(provisioningState="Failed"), "state is 'Failed'"),
        (pool(currentOrchestratorVersion="1.32.1"), "version is '1.32.1'"),
        (pool(nodeLabels={"spec-b": "1"}), "labels is"),
        (pool(enableFIPS=True), "enableFIPS is True, not False"),
        ({CLUSTER: {"tags": {"spec-a": None}}}, "tags is []"),
        ({CLUSTER: {"properties": {"powerState": {"code": "Stopped"}}}}, "powerState is"),
        ({THEIRS: None}, "was somebody else's, and is gone"),
        ({CLUSTER: {"tags": {"theirs-1": None}}}, "has lost somebody else's tag"),
        ({f"{CLUSTER}/agentpools/t12345": {}}, "agentpools/t12345 is left over"),
        ({OLD_GROUP: {}}, "old is left over"),
    ],
)
def test_a_wrong_resource_is_found(patch, violation):
    [found] = violations(patch)
    assert violation in found


@pytest.mark.parametrize("status", [200, 409])
def test_a_write_to_what_is_foreign_is_found_even_if_azure_refused_it(status):
    [found] = violations(requests=[call(1, "PATCH", THEIRS, status=status)])
    assert "touched what is somebody else's" in found


def test_a_failed_listing_excuses_a_group_but_nothing_that_costs_money():
    endpoint = f"{OLD_GROUP}/providers/microsoft.network/privateendpoints/blobs"
    [found] = violations({OLD_GROUP: {}, endpoint: {}}, unverified=[OLD_GROUP])
    assert found == "old/privateendpoints/blobs is left over"


@pytest.mark.parametrize(
    ("requests", "operations", "is_duplicate"),
    [
        ([call(1), call(3)], [operation(2, "Succeeded")], True),
        ([call(1, "DELETE"), call(2, "DELETE")], [operation(2, "Canceled")], True),
        ([call(1), call(3)], [operation(2)], False),
        ([call(1, status=500), call(3)], [], False),
        ([call(1), call(2, client="operator"), call(3)], [], False),
        ([call(1), call(2, body={"count": 3}), call(3)], [], False),
    ],
)
def test_a_write_is_a_duplicate_when_nothing_called_for_the_second(
    requests, operations, is_duplicate
):
    found = violations(requests=requests, operations=operations)
    assert ["was sent twice" in violation for violation in found] == [True] * is_duplicate


def test_quiet_means_no_write_and_no_operation():
    reads = [call(1), call(3, "GET"), call(3, "POST", f"{CLUSTER}/listClusterAdminCredential")]
    assert not list(checker.late_activity(checker.Azure({}, reads, [operation(1)]), since=2))
    busy = checker.Azure({}, [call(3)], [operation(None, "InProgress")])
    write, running = checker.late_activity(busy, since=2)
    assert "came after everything had settled" in write
    assert "is still running" in running


def test_a_refusal_is_found_but_a_check_for_existence_is_none():
    azure = checker.Azure({}, [call(1, "GET", status=404), call(2, status=409)], [])
    [found] = checker.refusals(azure)
    assert found.startswith("PUT")

"""Faults, logs, throttles, tokens and restarts."""

import time
import uuid
from urllib.parse import urlencode

import pytest

from tests.support.sim.harness import Simulator
from tests.support.sim.subscription import Subscription, cluster_body


def token_for(azure, app, scope="https://management.azure.com/.default"):
    form = {"grant_type": "client_credentials", "client_id": app, "client_secret": "s"}
    issued = azure.do("POST", "/tenant/oauth2/v2.0/token", urlencode(form | {"scope": scope}))
    return issued["access_token"]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_fault_skips_then_counts_its_matches(azure):
    azure.fault(method="GET", path="/RG$", after=1, times=2, status=429, code="X", retry_after=7)
    responses = [azure.call("GET", azure.group) for _ in range(4)]
    assert [response.status for response in responses] == [200, 429, 429, 200]
    assert responses[1].headers["Retry-After"] == "7"
    assert [entry["code"] for entry in azure.log()[1:]] == [None, "X", "X", None]


def test_a_fault_applies_only_to_its_subscription_and_client(azure):
    neighbour = Subscription(azure.sim)
    azure.fault(status=500, client_id="app")
    token = token_for(azure, "app")
    assert azure.call("GET", azure.group).status == 200
    assert azure.call("GET", neighbour.group, token=token).status == 200
    azure.do("DELETE", f"/_sim/faults?subscription={neighbour.id}")
    assert azure.call("GET", azure.group, token=token).status == 500
    azure.do("DELETE", f"/_sim/faults?subscription={azure.id}")
    assert azure.call("GET", azure.group, token=token).status == 200


def test_a_dropped_reply_hides_a_write_that_happened(azure):
    azure.fault(method="PUT", drop=True, times=1)
    with pytest.raises(OSError):
        azure.call("PUT", azure.cluster, cluster_body())
    entry = azure.log()[-1]
    assert (entry["status"], entry["body"]) == (201, cluster_body())
    assert "aks-put-cluster" in entry["bucket"]
    assert azure.call("GET", azure.cluster).status == 200


def test_a_failure_can_heal_by_itself(azure):
    azure.fault(fail="InternalOperationError", heal_after=600, times=1)
    assert azure.do("PUT", azure.cluster, cluster_body())["status"] == "Failed"
    eventually(lambda: azure.props(azure.cluster)["provisioningState"] == "Succeeded")
    assert len(azure.kube("GET", "/api/v1/nodes").json["items"]) == 2


def test_replies_can_be_emptied_and_pointed_elsewhere(azure):
    azure.create()
    elsewhere = f"{azure.sim.url}/elsewhere"
    azure.fault(method="GET", path="agentPools$", empty=True, next_link=elsewhere)
    azure.fault(method="PUT", operation_url=elsewhere)
    assert azure.get(f"{azure.cluster}/agentPools") == {"value": [], "nextLink": elsewhere}
    assert azure.update().headers["Azure-AsyncOperation"] == elsewhere


@pytest.mark.parametrize("fault", [{"path": "(", "status": 500}, {"path": "x"}, {"stauts": 500}])
def test_a_malformed_fault_is_rejected(azure, fault):
    assert azure.call("POST", "/_sim/faults", fault).code == "InvalidControl"


def test_the_log_can_be_read_since_a_given_time(azure):
    since = time.time()
    azure.get(azure.group)
    [entry] = azure.get(f"/_sim/requests?subscription={azure.id}&since={since}")
    assert (entry["method"], entry["path"], entry["client_id"]) == ("GET", azure.group, "operator")


def test_denied_actions_get_403(azure):
    azure.control(azure.root, denied_actions=["Microsoft.ContainerService/*/write"])
    token = token_for(azure, "app")
    assert azure.call("PUT", azure.cluster, cluster_body(), token=token).status == 403
    assert azure.call("GET", azure.cluster, token=token).status == 404


def test_tokens_expire_and_can_be_revoked(azure):
    app = str(uuid.uuid4())
    token = token_for(azure, app)
    azure.do("PUT", f"/_sim/clients/{app}", {"revoke_tokens": True, "token_lifetime": 1})
    for bad in (token, "nonsense"):
        assert azure.call("GET", azure.group, token=bad).code == "InvalidAuthenticationToken"
    brief = token_for(azure, app)
    eventually(lambda: azure.call("GET", azure.group, token=brief).status == 401)
    assert azure.log()[-1]["code"] == "ExpiredAuthenticationToken"


def test_a_cluster_is_throttled_after_twenty_puts(slow_azure):
    responses = [slow_azure.call("PUT", slow_azure.cluster, cluster_body()) for _ in range(21)]
    assert [response.status for response in responses] == [201, *[409] * 19, 429]
    assert responses[-1].json["code"] == "Throttled"
    assert 0 < int(responses[-1].headers["Retry-After"]) <= 60


def test_state_tokens_and_running_operations_survive_a_restart(tmp_path):
    sim = Simulator(tmp_path, speed=100_000)
    with sim:
        azure = Subscription(sim)
        token, hold = token_for(azure, "app"), azure.fault(hold=True)
        create = azure.call("PUT", azure.cluster, cluster_body())
    with sim:
        cluster = azure.call("GET", azure.cluster, token=token).json
        assert cluster["properties"]["provisioningState"] == "Creating"
        azure.do("DELETE", f"/_sim/faults/{hold}")
        assert sim.finish(create)["status"] == "Succeeded"
        before = azure.get("/_sim/resources")
    with sim:
        assert azure.get("/_sim/resources") == before
        assert [entry["method"] for entry in azure.log()] == ["PUT", "PUT", "GET"]
        assert len(azure.kube("GET", "/api/v1/nodes").json["items"]) == 2

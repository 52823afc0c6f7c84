"""Azure heals a failed cluster on its own clock, so this cannot run in virtual time."""

import pytest

from tests.support import outsider
from tests.support.edits import ONE_POOL


@pytest.mark.long
def test_a_failed_create_that_heals_by_itself_is_ready_with_no_delete(env):
    env.azure.fault(
        "PUT", "/managedClusters/demo$", fail="OutboundConnFailVMExtensionError", heal_after=600
    )
    no_recovery = {"times": None, "after": 1, "status": 400, "code": "QuotaExceeded"}
    env.azure.fault("PUT", "/managedClusters/", **no_recovery)
    env.create(pools=ONE_POOL)
    outsider.wait_event(env, "OutboundConnFailVMExtensionError", "through your firewall")
    assert [op for op in outsider.operation_kinds(env) if op != "network_put"] == ["cluster_create"]
    assert "DELETE" not in {write.method for write in env.azure.writes()}
    env.assert_quiet()

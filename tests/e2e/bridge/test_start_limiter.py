import pytest

from tests.support import edits


@pytest.mark.long
def test_a_long_wait_for_a_slot_shows_in_status_and_ends(env, disrupt):
    disrupt.terminate("worker")  # so that every slot expires
    disrupt.restart("bridge", AKSFLOW_STARTING_CLUSTERS=1)
    manifests = [env.manifest(f"c{number}", pools=edits.ONE_POOL) for number in range(6)]
    for manifest in manifests:
        env.apply_at_once(manifest)

    queued = env.wait_condition("amcp", "c5", status=False, reason="Queued")
    assert "AKSFLOW_STARTING_CLUSTERS" in queued["message"]
    assert "Queued" in env.stack.aksflow("list", "-n", env.namespace).stdout
    assert "workflowID" not in env.status("amcp", "c5")
    disrupt.start("worker")
    env.wait_ready(*manifests)

"""Two objects that claim one Azure cluster at the same moment."""

import pytest

from tests.support import edits, outsider
from tests.support.edits import ONE_POOL
from tests.support.outsider import OWNER_TAG, tear_down, written


@pytest.mark.long
def test_of_two_claimants_at_once_one_wins(env):
    other = env.neighbour()
    second = other.manifest(pools=ONE_POOL, control_plane={"subscriptionID": env.subscription})
    rivals = [(env, env.manifest(pools=ONE_POOL)), (other, second)]
    for pair in zip(rivals[0][1], second, strict=True):
        env.apply(pair)

    def lost(rival):
        return (rival[0].condition("amcp", "demo") or {}).get("reason") == "OwnershipConflict"

    loser = env.wait_for(lambda: next(filter(lost, rivals), None), "a conflict")
    winner, manifest = next(rival for rival in rivals if rival is not loser)
    winner.wait_ready(manifest)
    before = len(env.azure.requests())
    tear_down(*loser)
    assert written(env, before) == []
    assert outsider.operation_kinds(env).count("cluster_create") == 1
    assert edits.cluster(env)["tags"][OWNER_TAG].startswith(f"{winner.namespace}/")

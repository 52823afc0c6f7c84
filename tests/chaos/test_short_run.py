"""A little of `make chaos`. It kills no process, so that it can share the stack."""

from tests.chaos.storm import Options, Storm


def test_a_short_storm_leaves_everything_in_order(env):
    storm = Storm(env, Options(seed=1, faults=8, clusters=2, edits=1, kills=False))
    storm.run()
    assert storm.fired.total() >= 8
    assert storm.changes["deletions"] == storm.changes["creations"] >= 2

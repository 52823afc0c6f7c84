"""A cluster's desired state is assembled again only when one of its inputs has changed."""

from dataclasses import replace

from k8s_bridge.cluster.scope import gather
from tests.support.bridge.scene import AMMP, CP, POLICY, SUBSCRIPTION, Scene


def test_an_unchanged_cluster_is_assembled_once():
    scene = Scene().settle()
    assert scene.scope().desired.primary is scene.scope().desired.primary


def test_an_edit_is_seen_at_once():
    scene = Scene().settle()
    before = scene.scope().desired.digest
    scene.patch(AMMP, {"spec": {"nodeLabels": {"a": "b"}}})
    assert scene.scope().desired.digest != before


def test_another_policy_gives_another_result():
    scene = Scene().settle()
    scene.patch(CP, {"spec": {"subscriptionID": None}})
    assert scene.scope().desired.primary.problems
    policy = replace(POLICY, default_subscription=SUBSCRIPTION)
    assert not gather(scene.store, CP, policy).desired.primary.problems

"""How `status` shows steps, in particular while Azure cannot be read."""

from datetime import timedelta

import pytest
from rich.console import Console

from aksflow.clusters import summaries, views
from aksflow.inventory import Inventory
from cluster_model.contract import conditions as types
from cluster_model.contract.report import Activity, Condition
from k8s_bridge.cluster import conditions
from tests.support.bridge.scene import CP, NOW, Scene

REVOKED = conditions.stalled("InvalidClientSecret", "Put a valid secret in demo-secret.")
UNKNOWN = [
    Condition(type=name, status="Unknown", reason="Waiting", message="Not looked at for now")
    for name in types.CONTROL_PLANE_PARTS
]
KNOWN = [
    conditions.true(types.RESOURCE_GROUP, "Succeeded"),
    conditions.true(types.VNET, "NotManaged"),
    conditions.false(types.MANAGED_CLUSTER, "Upgrading"),
    conditions.true(types.EXTENSIONS, "Succeeded"),
    conditions.true(types.FLEET, "NoneDeclared"),
]


def after(*reports, resource_id="/clusters/demo"):
    scene = Scene().settle()
    for reported in reports:
        own = {"conditions": reported, "resource_id": resource_id}
        scene.publish(scene.report(own, {"version": "v1.33.5" if resource_id else ""}))
    return scene


def details(scene):
    (objects,) = Inventory(scene.scope().members).clusters()
    return summaries.details(objects, [])


def shown(scene):
    console = Console(width=200, color_system=None)
    with console.capture() as capture:
        console.print(views.status_tree(details(scene), NOW + timedelta(minutes=5)))
    return capture.get()


@pytest.mark.parametrize("reports_since", [1, 3])
def test_status_shows_the_last_known_state_while_azure_cannot_be_read(reports_since):
    scene = after(conditions.ready() + KNOWN, *[REVOKED + UNKNOWN] * reports_since)
    printed = shown(scene)
    assert "? Resource group  last known: ready; not checked for 5m" in printed
    assert "? Virtual network  last known: not managed by aksflow" in printed
    assert "? Managed cluster  last known: Upgrading" in printed
    assert "? Extensions  last known: ready" in printed
    assert "Pool pool1  last known: User, 2 nodes" in printed
    assert "Fleet" not in printed
    assert "○" not in printed
    assert details(scene)["steps"][0]["lastKnown"] == {"status": "True", "reason": "Succeeded"}
    stored = scene.condition(CP, types.RESOURCE_GROUP)
    assert (stored["status"], stored["message"]) == (
        "Unknown",
        "Last known to be True (Succeeded). Not looked at for now",
    )


@pytest.mark.parametrize(
    "summary", ["Upgrading to 1.34.", "A long error. " * 100], ids=["short", "truncated"]
)
def test_the_age_of_a_step_comes_from_its_activity(summary):
    started, message = NOW - timedelta(minutes=10), summary.rstrip(". ")
    step = conditions.false(
        types.MANAGED_CLUSTER, "Upgrading", f"{message} (since 2001-01-01T00:00:00Z)"
    )
    activities = [Activity(summary="Other", since=NOW), Activity(summary=summary, since=started)]
    scene = Scene().settle()
    scene.publish(scene.report({"conditions": [step], "activities": activities}, {}))
    assert "Upgrading for 15m" in shown(scene)
    assert details(scene)["steps"][0]["message"] == message


def test_last_known_disappears_once_azure_is_read_again():
    printed = shown(after(KNOWN, REVOKED + UNKNOWN, conditions.ready() + KNOWN))
    assert "✓ Resource group" in printed
    assert "last known" not in printed


@pytest.mark.parametrize(
    ("resource_id", "line"), [("", "○ Resource group"), ("/demo", "? Resource group  not checked")]
)
def test_with_no_earlier_state_only_a_new_cluster_is_not_started(resource_id, line):
    assert line in shown(after(REVOKED + UNKNOWN, resource_id=resource_id))

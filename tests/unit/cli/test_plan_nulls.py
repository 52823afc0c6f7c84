"""What `plan` expects an apply to store, where the file has nulls or an atomic block."""

import pytest

from aksflow.preview.objects import removals
from cluster_model.nested import merge_patch
from tests.support.api.examples import CONTROL_PLANE, minimal

NULL = {"tags": {"Name": None, "team": "a"}}
PLAIN = {"tags": {"team": "a"}}


def control_plane(**spec):
    item = minimal(CONTROL_PLANE)
    return item | {"spec": item["spec"] | spec}


def stored_after(file, live, operation):
    """The server lists an atomic block in managedFields without its fields."""
    owned = {"f:spec": {".": {}, **{f"f:{name}": {} for name in live["spec"]}}}
    entry = {"manager": "tool", "operation": operation, "fieldsV1": owned}
    live = live | {"metadata": live["metadata"] | {"managedFields": [entry]}}
    edit = removals.edit_of(file, live)
    return removals.after(edit, merge_patch(live, edit.patch))["spec"]


@pytest.mark.parametrize(
    ("operation", "live", "file", "stored"),
    [
        ("Apply", PLAIN, NULL, NULL),
        ("Apply", NULL, PLAIN, PLAIN),
        ("Apply", {"tags": {"old": "b", "team": "a"}}, PLAIN, PLAIN),
        ("Update", PLAIN, NULL, PLAIN),
        ("Update", NULL, NULL, NULL),
    ],
)
def test_an_overlay_keeps_the_nulls_that_its_tool_can_store(operation, live, file, stored):
    spec = stored_after(control_plane(armOverlay=file), control_plane(armOverlay=live), operation)
    assert spec["armOverlay"] == stored


def test_a_field_removed_from_an_atomic_block_is_planned_as_removed():
    member = {"managerName": "fleet", "managerResourceGroup": "group"}
    live = control_plane(fleetsMember=member | {"group": "canary"})
    assert stored_after(control_plane(fleetsMember=member), live, "Apply")["fleetsMember"] == member

"""The class of every step that an edit leads to."""

import pytest

from tests.support.model.cluster import AUTOSCALED, BIGGER, ROTATES


def classes_since(demo, start):
    """A drain may be repeated, and counts once."""
    return list(dict(demo.driver.classes[start:]).values())


def set_power(demo, state):
    demo.manifest.control_plane["spec"]["powerState"] = state
    demo.driver.signal()


EDITS = {
    "more nodes": ({}, lambda demo: demo.edit(replicas=3), ["Create"]),
    "fewer nodes": ({}, lambda demo: demo.edit(replicas=1), ["ScaleDown"]),
    "a lower maximum": (AUTOSCALED, lambda demo: demo.edit(scaling={"maxSize": 5}), ["ScaleDown"]),
    "a higher maximum": (AUTOSCALED, lambda demo: demo.edit(scaling={"maxSize": 12}), ["Update"]),
    "a label": ({}, lambda demo: demo.edit(nodeLabels={"a": "b"}), ["Update"]),
    "another OS": ({}, lambda demo: demo.edit(osSKU="AzureLinux"), ["RollNodes"]),
    "a version": ({}, lambda demo: demo.upgrade("v1.34.5"), ["Upgrade", "RollNodes"]),
    "a stop": ({}, lambda demo: set_power(demo, "Stopped"), ["Stop"]),
    "a deletion": ({}, lambda demo: demo.driver.delete(), ["Delete", "Delete"]),
    "a rotation": (
        ROTATES,
        lambda demo: demo.edit(sku=BIGGER),
        ["RollNodes"] * 3 + ["Create"] + ["RollNodes"] * 2,
    ),
}


@pytest.mark.parametrize(("pool", "edit", "expected"), EDITS.values(), ids=EDITS)
async def test_an_edit_has_its_classes(cluster, pool, edit, expected):
    demo = await cluster(**pool)
    assert set(classes_since(demo, 0)) == {"Create"}
    start = len(demo.driver.classes)

    edit(demo)
    await demo.settles()

    assert classes_since(demo, start) == expected


async def test_resuming_a_blocked_upgrade_rolls_nodes(cluster):
    demo = await cluster()
    demo.control(drain_blocked=True)
    demo.upgrade("v1.34.5")
    await demo.stalls("PodDrainFailure")

    demo.control(drain_blocked=False)
    demo.driver.forget()
    await demo.settles()

    assert dict(demo.driver.classes)["Recover pool pool0"] == "RollNodes"


async def test_retrying_a_failed_scale_up_only_adds_nodes(cluster):
    demo = await cluster()
    demo.azure.fault("PUT", "/agentPools/pool0$", fail="AllocationFailed")
    demo.edit(replicas=3)
    await demo.settles()

    assert demo.driver.classes[-1] == ("Recover pool pool0", "Create")

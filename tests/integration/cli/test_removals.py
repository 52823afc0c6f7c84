"""Which fields an apply removes, for each way that the live object may have been written."""

from cluster_model import names
from tests.support.cli.running import summaries
from tests.unit.cli.test_removals import RANGES, created


async def test_plan_shows_that_a_helm_upgrade_opens_the_api_server(running):
    demo = await running(control_plane=RANGES["spec"] | {"additionalTags": {"team": "a"}})
    _, entry = created("helm", demo.manifest.control_plane)
    by_helm = {"managedFields": [entry], "annotations": {names.LAST_APPLIED_ANNOTATION: None}}
    demo.patch(demo.manifest.control_plane, {"metadata": by_helm})
    files = demo.files()
    assert (await demo.plan(files))["steps"] == []

    del files.control_plane["spec"]["apiServerAccessProfile"]
    del files.control_plane["spec"]["additionalTags"]
    plan = await demo.plan(files, "--detailed-exitcode", exits=2)
    update = plan["steps"][summaries(plan).index("Update managed cluster demo")]
    removed = [change["field"] for change in update["changes"] if not change["after"]]
    assert sorted(field.split(".")[0] for field in removed) == ["apiServerAccessProfile", "tags"]

"""The commands that read running clusters: with entries, and with an API that cannot be listed."""

import pytest

from cluster_model import names
from cluster_model.api import kinds
from cluster_model.contract.report import EmbeddedReport
from cluster_model.frontends.metadata import key_of
from k8s_bridge.cluster import conditions
from tests.support.aso import AsoManifest, entry
from tests.support.change_policies import policy, stage
from tests.support.manifests import Manifest

ASO = {kind.plural for kind in (kinds.ASO_CONTROL_PLANE, kinds.ASO_CLUSTER, kinds.ASO_POOL)}
APP = entry("UserAssignedIdentity", "app", owner="demo")


def infrastructure(scene):
    return key_of(scene.scope().managed_cluster)


def test_status_has_the_same_facts_for_both_apis(api):
    def autoscaled(make, **scaling):
        api.make = lambda *where: make(*where, pools={"pool0": {}, "pool1": scaling})
        status = api.run.data("status", api.cluster(make.__name__.lower()).control_plane.name)
        pools = [{k: v for k, v in pool.items() if k != "ready"} for pool in status["pools"]]
        return pools, status["location"], status["declaredVersion"], status["nodes"]

    found = autoscaled(AsoManifest, enableAutoScaling=True, minCount=1, maxCount=5)
    assert found == autoscaled(Manifest, scaling={"minSize": 1, "maxSize": 5})
    assert found[0][1]["scaling"] == {"minSize": 1, "maxSize": 5}


@pytest.mark.usefixtures("both_apis")
def test_status_shows_each_entry_with_its_state(api):
    demo = api.cluster()
    listed = demo[demo.control_plane]["spec"].get("resources", [])
    demo.patch(demo.control_plane, {"spec": {"resources": [*listed, APP]}})
    denied = {"reason": "AuthorizationFailed", "message": "Give it Contributor."}
    embedded = [
        EmbeddedReport(holder=each.holder, name=each.name, stalled=True, **denied)
        for each in demo.scope().desired.primary.embedded
    ]
    own = {"embedded": embedded, "conditions": conditions.stalled(*denied.values())}
    demo.publish(demo.report(own))

    printed = api.run("status", "demo").stdout

    assert "✗ UserAssignedIdentity app  AuthorizationFailed\n" in printed
    assert "ManagedCluster" not in printed
    (app,) = (e for e in api.run.data("status", "demo")["resources"] if e["name"] == "app")
    assert (app["ready"], app["object"]) == (False, f"{demo.control_plane.kind} demo")


def test_wait_does_not_pass_on_a_status_from_before_an_edit_of_the_infrastructure(api):
    api.make = AsoManifest
    demo = api.cluster()
    api.run("wait", "demo", "--timeout=0")
    listed = demo[infrastructure(demo)]["spec"]["resources"]
    demo.patch(infrastructure(demo), {"spec": {"resources": [*listed, APP]}})
    assert "AzureASOManagedCluster demo" in api.run("wait", "demo", "--timeout=0", exits=1).stderr


def test_resume_clears_a_pause_on_the_infrastructure(api):
    api.make = AsoManifest
    demo = api.cluster()
    demo.patch(infrastructure(demo), {"metadata": {"annotations": {names.PAUSED_ANNOTATION: ""}}})
    assert "is paused" in api.run("retry", "demo").stdout
    assert "is resumed" in api.run("resume", "demo").stdout
    assert names.PAUSED_ANNOTATION not in demo.metadata(infrastructure(demo), "annotations")


@pytest.fixture(params=["no CRDs", "forbidden", "pools forbidden"])
def says(request, api):
    """Hides the AzureASOManaged kinds, and returns what the error has."""
    api.cluster("plain", env="dev")
    api.put(policy(stage("dev")))
    if request.param == "no CRDs":
        api.unserved = ASO
        return "CRDs"
    hidden = ASO if request.param == "forbidden" else {kinds.ASO_POOL.plural}
    api.forbidden = lambda method, namespace, plural: plural in hidden
    return "is forbidden"


@pytest.mark.parametrize(
    "command",
    [
        *("list", "status plain", "wait plain", "wait --all", "export", "rollout"),
        "upgrade-node-image --all --dry-run",
    ],
)
def test_a_command_works_without_the_other_api(api, says, command):
    result = api.run(*command.split())
    assert "plain" in result.stdout
    assert says not in result.output


def test_a_cluster_that_cannot_be_read_is_never_taken_for_absent(api, says):
    api.make = AsoManifest
    api.cluster("hidden", env="prod")

    rows = {row["name"]: row for row in api.run.data("list")["items"]}
    assert (rows["hidden"]["reason"], rows["plain"]["ready"]) == ("NotListed", True)
    for command in ("status hidden", "wait --all", "export hidden"):
        assert says in api.run(*command.split(), exits=1).stderr
    api.run("wait", "-l", "env=dev")
    for command in ("export", "upgrade-node-image --all --dry-run"):
        result = api.run(*command.split())
        assert "team/hidden" in result.stderr
        assert "hidden" not in result.stdout


def test_it_is_an_error_if_no_api_can_be_listed(api):
    api.forbidden = lambda method, namespace, plural: plural.endswith("controlplanes")
    assert "azuremanagedcontrolplanes is forbidden" in api.run("list", exits=1).stderr

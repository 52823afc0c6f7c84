"""`validate`, `plan`, `wait` and `export` with ClusterClasses, templates and topologies."""

import copy
import json

import pytest

from aksflow import validation
from aksflow.inventory import Inventory
from aksflow.manifests import exporting, parsing
from aksflow.manifests.reader import Document, Manifests
from aksflow.preview.objects import deletions, pruning
from cluster_model.frontends.metadata import is_deleting, key_of
from cluster_model.frontends.topology import OWNED_LABEL
from tests.support import aso
from tests.support.clusterctl import STOCK_CLASSES, own_class, stock_class
from tests.support.manifests import Manifest, merged
from tests.unit.cli import test_readiness
from tests.unit.cli.test_wait import on_second_reading

CLASS, CONTROL_PLANE, SYSTEM, USER, CLUSTER = 0, 2, 3, 4, -1
POOLS = "spec.topology.workers.machinePools"
PATCH = "spec.patches[0].definitions[0].jsonPatches[1].path"
SPEC = "spec.template.spec"
TOPOLOGY = {"topology": {"classRef": {"name": "aks"}, "version": "v1.33.5"}}


def faults(items):
    nodes = parsing.parse("\n".join(map(json.dumps, items)), [])
    return validation.all_errors(Manifests([Document(node.value, "", node) for node in nodes]))


def edited(index, path, value):
    """The shipped class and its Cluster, with one value set."""
    items = own_class()
    *parents, last = path.replace("[", ".").replace("]", "").split(".")
    target = items[index]
    for step in parents:
        target = target[int(step)] if step.isdigit() else target.setdefault(step, {})
    target[last] = value
    return items


def generated_cluster():
    objects = Manifest("team", "sub")
    objects.cluster["spec"] |= TOPOLOGY
    for item in objects.without(objects.secret, objects.identity):
        item["metadata"]["labels"] = {OWNED_LABEL: ""}
    return objects


def test_the_shipped_class_is_valid(offline):
    result = offline.data("validate", "-f", "-", stdin=own_class())
    assert result == {"valid": True, "objects": 6, "faults": []}


@pytest.mark.parametrize("flavor", STOCK_CLASSES)
def test_capzs_classes_are_valid(reference_dir, flavor):
    assert faults(stock_class(reference_dir, flavor)) == []


@pytest.mark.parametrize(
    ("index", "field", "value", "words"),
    [
        (USER, f"{SPEC}.vmSize", "big", "use spec.template.spec.sku"),
        (USER, f"{SPEC}.name", "Too-Long-For-A-Pool", "up to 12 lower-case"),
        (USER, f"{SPEC}.mode", None, "is required"),
        (CONTROL_PLANE, f"{SPEC}.dnsServiceIP", "10.0.0.1", "ends in .10"),
        (CONTROL_PLANE, f"{SPEC}.location", "${LOCATION}", "unfilled variable"),
        (CLASS, PATCH, "/spec/template/spec/region", "is not a field of AzureManagedControlPlane"),
        (CLASS, "spec.controlPlane.machineInfrastructure", {"a": 1}, "self-managed"),
        (CLASS, "spec.infrastructure.templateRef", None, "AzureManagedClusterTemplate"),
        (CLUSTER, "spec.topology.version", "v1.33", "with a patch"),
        (CLUSTER, "spec.topology.controlPlane.replicas", 3, "remove it"),
        (CLUSTER, "spec.topology.workers.machineDeployments", [{}], "use machinePools"),
        (CLUSTER, f"{POOLS}[1].class", "gpu", "system, user"),
        (CLUSTER, POOLS, [{"class": "user", "name": "apps"}], "no System pool"),
    ],
)
def test_an_error_names_the_field_and_the_fix(index, field, value, words):
    [fault] = faults(edited(index, field, value))
    assert (fault.field, fault.warning) == (field, False)
    assert words in fault.message


@pytest.mark.parametrize(
    ("index", "path", "value", "field"),
    [
        (CLASS, PATCH, "/spec/template/spec/virtualNetwork/name", PATCH),
        (CLASS, "spec.controlPlane.templateRef.name", "other", None),
        (CLUSTER, "spec.topology.classRef.name", "other", "spec.topology"),
        (CONTROL_PLANE, f"{SPEC}.autoUpgradeProfile.upgradeChannel", "stable", None),
        (CONTROL_PLANE, f"{SPEC}.nodeResourceGroupName", "nodes", None),
        (CONTROL_PLANE, f"{SPEC}.powerState", "Stopped", None),
        (USER, f"{SPEC}.scaling", {"minSize": 1, "maxSize": 3}, f"{POOLS}[1].replicas"),
    ],
)
def test_what_may_go_wrong_is_a_warning(index, path, value, field):
    found = faults(edited(index, path, value))
    assert [(fault.field, fault.warning) for fault in found] == [(field or path, True)]


@pytest.mark.parametrize(
    ("index", "kind"), [(CLASS, "Clusterclass"), (USER, "AzureManagedMachinepoolTemplate")]
)
def test_a_misspelt_kind_is_an_error(index, kind):
    (error,) = (fault for fault in faults(edited(index, "kind", kind)) if not fault.warning)
    assert error.field == "kind"
    assert f"did you mean {own_class()[index]['kind']}?" in error.message


def test_a_value_that_a_patch_replaces_is_not_checked():
    items = edited(CONTROL_PLANE, f"{SPEC}.location", "set_by_a_patch")
    assert faults(items) == []
    # With no class, nothing shows whether it is replaced.
    assert [fault.warning for fault in faults([items[CONTROL_PLANE]])] == [True]


def test_a_rule_across_fields_is_an_error_only_where_no_patch_applies():
    items = edited(SYSTEM, f"{SPEC}.osType", "Windows")
    assert [(fault.field, fault.warning) for fault in faults(items)] == [(f"{SPEC}.osType", True)]
    del items[CLASS]["spec"]["patches"][0]["definitions"][1]
    for index in (SYSTEM, USER):
        items[index]["spec"]["template"]["spec"]["sku"] = "Standard_D2s_v5"
    assert [(fault.field, fault.warning) for fault in faults(items)] == [(f"{SPEC}.osType", False)]


APP = aso.entry("UserAssignedIdentity", "app", owner="from-a-patch")


@pytest.mark.parametrize(
    ("edit", "field", "is_warning"),
    [
        ({"kind": "UserAssignedIdentiy"}, "kind", False),
        ({"apiVersion": "v1"}, "apiVersion", False),
        ({"metadata": {"name": "a b"}}, "metadata.name", False),
        ({"spec": {"location": None}}, "spec.location", False),
        (
            {"spec": {"operatorSpec": {"secretExpressions": [{}]}}},
            "spec.operatorSpec.secretExpressions",
            False,
        ),
        ({"spec": {"properties": {"a": 1}}}, "spec.properties", True),
    ],
)
def test_an_entry_in_a_template_is_checked_unless_a_patch_reaches_it(edit, field, is_warning):
    items = edited(CONTROL_PLANE, f"{SPEC}.resources", [APP, merged(APP, edit)])
    expected = f"{SPEC}.resources[1].{field}"
    assert [(f.field, f.warning) for f in faults(items)] == [(expected, is_warning)]
    assert (expected, True) in [(f.field, f.warning) for f in faults([items[CONTROL_PLANE]])]

    operations = items[CLASS]["spec"]["patches"][0]["definitions"][0]["jsonPatches"]
    operations.append({"op": "add", "path": "/spec/template/spec/resources/-"})
    assert [fault.field for fault in faults(items)] == [expected]
    path = f"/spec/template/spec/resources/1/{field.replace('.', '/')}"
    operations.append({"op": "add", "path": path})
    assert faults(items) == []


def test_two_pools_cannot_share_a_templates_name():
    items = edited(USER, f"{SPEC}.name", "apps")
    pools = items[CLUSTER]["spec"]["topology"]["workers"]["machinePools"]
    pools.append({"class": "user", "name": "more"})
    [fault] = faults(items)
    assert (fault.field, "second pool named apps" in fault.message) == (f"{POOLS}[2].class", True)


@pytest.mark.parametrize("junk", [None, 1, [[]], {"a": {}}], ids=str)
def test_a_value_of_any_type_is_reported_without_a_traceback(junk):
    def paths(value, path=()):
        entries = enumerate(value) if isinstance(value, list) else dict.items(value)
        for key, entry in entries:
            yield (*path, key)
            yield from paths(entry, (*path, key)) if isinstance(entry, dict | list) else ()

    clean, reported = own_class(), 0
    nodes = list(parsing.parse("\n".join(map(json.dumps, clean)), []))
    for index, _, *parents, last in (p for p in paths(clean) if p[1:2] == ("spec",) and p[2:]):
        items = copy.deepcopy(clean)
        target = items[index]["spec"]
        for step in parents:
            target = target[step]
        target[last] = junk
        documents = [Document(item, "", node) for item, node in zip(items, nodes, strict=True)]
        reported += bool(validation.all_errors(Manifests(documents)))
    assert reported > 20


def test_plan_says_what_it_cannot_know(offline):
    plan = offline.data("plan", "-f", "-", stdin=own_class())
    assert (plan["clusters"], plan["faults"]) == ([], [])
    of_cluster, of_class = (finding["message"] for finding in plan["findings"])
    assert "Cluster demo" in of_cluster
    assert "ClusterClass aks" in of_class


@pytest.mark.parametrize("is_declared", [True, False])
def test_prune_deletes_generated_objects_only_with_their_cluster(is_declared):
    objects = generated_cluster()
    inventory, declared = Inventory(objects), {key_of(objects.cluster)} if is_declared else set()
    found = pruning.select(inventory, [], declared, {"team"}, everything=True)
    deletions.prune(inventory, inventory.clusters(), declared, found.kept)
    deleted = [is_deleting(inventory.get(key_of(pool))) for pool in objects.pools.values()]
    assert deleted == [not is_declared] * 2


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (None, "waiting"),
        ({"status": "True", "observedGeneration": 1}, "waiting"),
        ({"status": "False", "reason": "ClusterUpgrading"}, "waiting"),
        ({"status": "False", "reason": "ReconcileFailed"}, "waiting"),
        ({"status": "False", "reason": "MachinePoolsUpgradeDeferred"}, "reached"),
        ({"status": "True"}, "reached"),
    ],
)
def test_wait_lasts_until_core_has_applied_the_whole_topology(condition, expected):
    objects = test_readiness.cluster()
    objects.cluster["spec"] |= TOPOLOGY
    if condition:
        usual = {"type": "TopologyReconciled", "observedGeneration": 2}
        objects.cluster["status"]["conditions"].append(merged(usual, condition))
    assert test_readiness.outcome(objects) == expected


def test_wait_lasts_until_core_has_generated_the_objects(api):
    early = api.put(own_class()[CLUSTER] | {"metadata": {"name": "demo", "namespace": "team"}})
    assert "has not generated" in api.run("status", "demo", exits=1).stderr

    def generate():
        del api.objects[key_of(early)]
        api.cluster("demo")

    on_second_reading(api, generate)
    assert "Ready" in api.run("wait", "demo", "--timeout", "60s").stdout


def test_an_export_says_that_it_lacks_the_class():
    objects = generated_cluster()
    inventory = Inventory(objects.without(objects.secret))
    [warning] = exporting.export(list(inventory), inventory, paused=False).warnings
    assert "ClusterClass" in warning

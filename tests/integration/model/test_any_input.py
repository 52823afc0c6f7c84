"""No input makes a front end, the planner, status or the prediction raise.

`PredictedState` replaces Azure. It stores whatever it is sent, so a value that the front end
accepts is also read back as live state, which is harsher than Azure's refusal would be.
"""

import ast
import copy
import json
import os
import random
from pathlib import Path

import pytest

import cluster_model
from cluster_model.api import validate, with_defaults
from cluster_model.api.overlay import CLUSTER_OVERLAY, POOL_OVERLAY
from cluster_model.arm import diff
from cluster_model.contract import calls
from cluster_model.contract.region import Quota, Region, VmSize
from cluster_model.engine.results import Status
from cluster_model.nested import merged
from cluster_model.planning.aks.prediction import PredictedState
from cluster_model.resources import field_rules, paths
from cluster_model.resources.live import Reading
from tests.support.api.examples import (
    CONTROL_PLANE,
    POOL,
    desired,
    full,
    leaves_of,
    other_values,
    value_at,
    with_value,
)
from tests.support.manifests import SKU, Manifest
from tests.support.model.driver import Driver

VALUES = [
    *(None, True, False, 0, -1, 3, 1.5, 10**400),
    *("", "x", "²%", "9" * 500, "\ud800", "::/0", "10.0.0.0/8", "Spot", "Stopped", "overlay"),
    *([], ["x"], [1], [None], [[]], [{}], [{"name": 1, "id": 1}], ["x", {"x": "x"}]),
    *({}, {"x": "x"}, {"x": None}, {"x": 1}, {"x": ["x"]}, {"x": {"x": {}}}, {"": {"": ""}}),
]
REGION = Region(
    sizes={SKU.lower(): VmSize(family="family", vcpus=2, zones=("1", "2"))},
    quotas={"cores": Quota(used=0, limit=10_000)},
)
_FIRST, _LAST = map(int, os.environ.get("AKSFLOW_TEST_INPUT_SEEDS", "1-2").split("-"))
SEEDS = range(_FIRST, _LAST + 1)
GUARDS = {CONTROL_PLANE: CLUSTER_OVERLAY, POOL: POOL_OVERLAY}
PATCHES = {CONTROL_PLANE: "asoManagedClusterPatches", POOL: "asoManagedClustersAgentPoolPatches"}
OBJECTS = {CONTROL_PLANE: "demo", POOL: "demo-pool1"}


class Forecasting(Driver):
    def __init__(self, manifest):
        super().__init__(None, None, manifest, random.Random(1))
        self.manifest, self._predicted = manifest, PredictedState(self.state.desired)

    async def runs(self):
        self.signal()
        self.state.desired.model_dump_json()  # As the signal does.
        await self.run(turns=250)
        assert [each.message for each in self.unfinished() if each.reason == "InternalError"] == []
        assert self.events("InternalError") == []

    async def _carry_out(self, step):
        call, predicted = step.call, self._predicted
        match call:
            case calls.Observe():
                predicted.learn(Reading(ref=ref) for ref in predicted.unread(call.refs))
            case calls.GetRegionCapabilities():
                return predicted.region(REGION)
            case calls.ListGroup():
                return calls.GroupContents(listings=((), ()))
            case calls.ListSubnetUsers():
                return calls.SubnetUsers()
            case calls.ListFederatedCredentials():
                return calls.FederatedCredentials()
        if isinstance(call, calls.AzureCall):
            return predicted.answer(call)
        return await super()._carry_out(step)


def new_manifest():
    pools = {"pool0": {}, "pool1": {"replacementPolicy": "Rotate"}}
    return Manifest("team", "sub", pools=pools)


def spec_of(manifest, kind):
    return (manifest.control_plane if kind == CONTROL_PLANE else manifest.pools["pool1"])["spec"]


def problems_with(kind, fields):
    manifest = new_manifest()
    spec_of(manifest, kind).update(fields)
    state = desired(manifest)
    state.model_dump_json()
    parts = {"demo": state.primary, **state.pools}
    own = parts.pop(OBJECTS[kind])
    assert not [problem for other in parts.values() for problem in other.problems]
    return [problem.message for problem in own.problems]


async def apply_and_revert(kind, fields, existing):
    """Creates a cluster with the fields, and gives them to one that exists and takes them back."""
    created = Forecasting(new_manifest())
    edited = copy.deepcopy(existing)
    for driver in (created, edited):
        spec_of(driver.manifest, kind).update(copy.deepcopy(fields))
        await driver.runs()
    # An upgrade and a rotation read the most of what Azure now holds.
    created.manifest.control_plane["spec"]["version"] = "v1.34.5"
    spec_of(created.manifest, POOL)["osDiskSizeGB"] = 99
    await created.runs()
    created.delete()
    await created.runs()
    for name in fields.keys() - spec_of(existing.manifest, kind).keys():
        del spec_of(edited.manifest, kind)[name]
    await edited.runs()


@pytest.fixture
async def existing():
    driver = Forecasting(new_manifest())
    await driver.runs()
    assert driver.unfinished() == []
    return driver


def paths_in_the_source():
    """The literal paths given to `prop` and `dig`, so that a new read is covered by itself."""
    package = Path(cluster_model.__file__).parent
    for file in (*package.glob("*.py"), *package.glob("planning/aks/**/*.py")):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Call):
                name = ast.unparse(node.func).rpartition(".")[2]
                keys = [arg.value for arg in node.args[1:] if isinstance(arg, ast.Constant)]
                if keys and name in ("prop", "dig"):
                    yield (*["properties"] * (name == "prop"), *keys)


def paths_in(table):
    """Those anywhere in one of the tables of `field_rules`."""
    if isinstance(table, paths.Paths):
        yield from table._patterns
    elif isinstance(table, tuple) and all(isinstance(each, str) for each in table):
        yield table
    elif isinstance(table, tuple | dict):
        for each in (*table, *(table.values() if isinstance(table, dict) else ())):
            yield from paths_in(each)


def paths_that_are_read():
    tables = [value for name, value in vars(field_rules).items() if name.isupper()]
    found = {*paths_in_the_source(), *(path for table in tables for path in paths_in(table))}
    manifest = new_manifest()
    for kind in OBJECTS:
        spec_of(manifest, kind).update(full(kind)["spec"])
    state = desired(manifest)
    for resource in (state.primary.cluster, state.pools["demo-pool1"].resource):
        found |= {path for path, _ in diff.leaves(resource.body) if len(path) < 4}
    return sorted({path[:depth] for path in found for depth in range(1, len(path) + 1)})


def overlay_with(path, value):
    for name in reversed(path):
        value = {name: value}
    return value


def random_overlay(kind, rng):
    """A value at about half of the paths, each of which assembly accepts."""
    overlay, taken, parents = {}, set(), {path[:-1] for path in PATHS}
    for path in PATHS:
        if any(path[:depth] in taken for depth in range(len(path))):
            continue
        if path == ("properties",) or rng.random() < (0.7 if path in parents else 0.5):
            continue
        for value in rng.sample(VALUES, len(VALUES)):
            if not GUARDS[kind].fault(overlay_with(path, value)):
                name = path[-1].upper() if len(path) > 1 and rng.random() < 0.1 else path[-1]
                overlay = merged(overlay, overlay_with((*path[:-1], name), value))
                taken.add(path)
                break
    return overlay


def random_spec(kind, rng):
    """Every field, with many at an edge of what its schema allows."""
    item = with_defaults(full(kind))
    item["spec"].pop("identityRef", None)
    for path, shape in leaves_of(kind).items():
        if (value := value_at(item, path)) is None or rng.random() < 0.5:
            continue
        edges = [None, "", [], {}, [""], {"": ""}, shape.limit("ge"), shape.limit("le")]
        candidates = [*edges, *other_values(shape, value), *rng.sample(VALUES, 5)]
        for candidate in rng.sample(candidates, len(candidates)):
            if not validate(changed := with_value(item, path, candidate)):
                item = changed
                break
    # A change to one of these would stop the run early.
    fixed = ("name", "subscriptionID", "resourceGroupName", "dnsServiceIP", "replacementPolicy")
    return {name: value for name, value in item["spec"].items() if name not in fixed}


PATHS = paths_that_are_read()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", OBJECTS)
async def test_no_overlay_that_assembly_accepts_raises(existing, kind, seed):
    fields = {"armOverlay": random_overlay(kind, random.Random(seed))}
    assert problems_with(kind, fields) == []
    await apply_and_revert(kind, fields, existing)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", OBJECTS)
async def test_no_valid_spec_raises(existing, kind, seed):
    await apply_and_revert(kind, random_spec(kind, random.Random(seed)), existing)


@pytest.mark.parametrize("kind", OBJECTS)
def test_a_value_that_is_refused_is_named_with_its_object_and_field(kind):
    rng, refused = random.Random(1), 0
    for path in PATHS:
        for value in rng.sample(VALUES, 2):
            overlay = overlay_with(path, value)
            for message in problems_with(kind, {"armOverlay": overlay}):
                assert message.startswith(f"{kind} {OBJECTS[kind]}: spec.armOverlay: {path[0]}")
                refused += 1
            patch = json.dumps({"spec": overlay.get("properties", overlay)})
            for message in problems_with(kind, {PATCHES[kind]: [patch]}):
                assert message.startswith(f"{kind} {OBJECTS[kind]}: spec.{PATCHES[kind]}[0]: ")
    assert refused > 50


@pytest.mark.parametrize(
    ("properties", "said"),
    [
        ({"serviceEndpoints": ["x"]}, "properties.serviceEndpoints is a setting of the subnet; m"),
        ({"nodeLabels": ["x"]}, "properties.nodeLabels must be an object"),
        ({"nodeLabels": {"a": 1}}, "properties.nodeLabels.a must be text; put it in quotes"),
        ({"NODETAINTS": [{}]}, "properties.NODETAINTS must be a list of text"),
        ({"httpProxyConfig": {"noProxy": 1}}, "properties.httpProxyConfig.noProxy must be a list"),
        ({"count": 10**400}, "properties.count holds a key or value that JSON cannot"),
    ],
)
async def test_a_bad_overlay_stalls_its_pool_and_the_others_go_on(existing, properties, said):
    spec_of(existing.manifest, POOL)["armOverlay"] = {"properties": properties}
    existing.manifest.machine_pools["pool0"]["spec"]["replicas"] = 5
    await existing.runs()

    (result,) = existing.unfinished()
    assert (result.status, result.reason) == (Status.STALLED, "InvalidSpec")
    assert result.message.startswith(f"{POOL} demo-pool1: spec.armOverlay: {said}")
    assert len(existing.events("Scaling")) == 1


def test_a_patch_whose_key_is_not_unicode_is_refused_in_words_that_can_be_sent():
    for patch in ({"\ud800": 1}, {"spec": {"\ud800": 1}}, {"spec": {"\ud800Reference": 1}}):
        assert problems_with(POOL, {PATCHES[POOL]: [json.dumps(patch)]})


@pytest.mark.parametrize(
    "bad",
    [{"armOverlay": {"properties": {"aadProfile": 1}}}, {PATCHES[CONTROL_PLANE]: ["["]}],
    ids=["overlay", "patch"],
)
async def test_pools_go_on_while_the_overlay_of_their_cluster_is_bad(cluster, bad):
    access = {"apiServerAccessProfile": {"authorizedIPRanges": ["203.0.113.0/24"]}}
    demo = await cluster(control_plane={"armOverlay": {"properties": access}})
    before, good = len(demo.azure.requests()), demo.manifest.control_plane["spec"]

    demo.manifest.control_plane["spec"] = good | bad | {"version": "v1.34.5"}
    demo.edit(replicas=5)
    await demo.driver.run(turns=60)

    assert demo.driver.plan.overall.status is Status.STALLED
    assert [write.path.rpartition("/")[2] for write in demo.azure.writes(before)] == ["pool0"]
    assert demo.pools()["pool0"]["count"] == 5

    demo.manifest.control_plane["spec"] = good
    demo.driver.signal()
    await demo.settles()
    assert len(demo.azure.writes(before)) == 1


async def test_no_cluster_is_created_without_its_bad_overlay():
    driver = Forecasting(new_manifest())
    spec_of(driver.manifest, CONTROL_PLANE)["armOverlay"] = {"properties": {"aadProfile": 1}}
    await driver.runs()

    assert driver.plan.overall.reason == "InvalidSpec"
    assert driver.events("Creating") == []


@pytest.mark.parametrize("kind", OBJECTS)
async def test_an_overlay_may_hold_anything_under_another_types_field(existing, kind):
    properties = {"routes": ["x"], "addressPrefix": "x", "addressPrefixes": 3}
    properties |= {"agentPoolProfiles": ["x"]} if kind.endswith("Pool") else {}
    await apply_and_revert(kind, {"armOverlay": {"properties": properties}}, existing)

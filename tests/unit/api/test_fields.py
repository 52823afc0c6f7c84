"""No field is missing, none is ignored, and none goes to a place that Azure does not have."""

import csv
import json
import re
from pathlib import Path

import pytest
import yaml

from cluster_model.api import KINDS, validate
from cluster_model.api.arm import Bodies
from cluster_model.api.validation import read
from cluster_model.crds.files import generated_files
from cluster_model.frontends.entries.translation import REFERENCES
from cluster_model.resources.refs import Kind
from cluster_model.resources.resource_type import Role
from cluster_model.resources.types import with_role
from tests.support.api.examples import (
    CONTROL_PLANE,
    EXAMPLES,
    POOL,
    TRUSTING,
    desired,
    example_with,
    leaves_of,
    manifest,
    other_values,
    reasons,
    value_at,
    with_value,
)
from tests.support.api.sdk import sdk_fields, unknown_paths

ROOT = Path(__file__).parents[3]

# These control the engine or pick the credentials. They change the desired state, but no ARM body.
CONTROL_FIELDS = {
    "spec.version": "the planner sequences it",
    "spec.azureEnvironment": "picks the cloud",
    "spec.enablePreviewFeatures": "picks the API version",
    "spec.identityRef.name": "picks the credentials",
    "spec.identityRef.namespace": "picks the credentials",
    "spec.adoptExisting": "permits adoption",
    "spec.deletionPolicy": "decides what deletion does",
    "spec.deletionProtection": "decides what deletion does",
    "spec.driftPolicy": "decides whether drift is written back",
    "spec.powerState": "is a POST with no body",
    "spec.replacementPolicy": "permits a rotation",
    "spec.drainPolicy": "permits a rotation without a drain",
}
WITHOUT_EFFECT = {
    "spec.controlPlaneEndpoint.host": "an output",
    "spec.controlPlaneEndpoint.port": "an output",
    "spec.providerIDList": "an output",
    "spec.machineTemplate": "empty, and there only for Cluster API's contract",
    "spec.extensions[].scope.scopeType": "follows from which of the two namespaces is given",
    **{
        f"spec.powerSchedule.running[].{name}": "is evaluated after assembly, with the time"
        for name in ("days", "start", "duration", "timeZone")
    },
    **{
        f"spec.identityRef.{name}": "an identity is found by name and namespace"
        for name in ("apiVersion", "kind", "uid", "resourceVersion", "fieldPath")
    },
}
AKSFLOW_ONLY = re.compile(
    r"spec\.(adoptExisting|deletionPolicy|deletionProtection|driftPolicy|power\w+|armOverlay"
    r"|maintenanceWindows|replacementPolicy|osSKU|upgradeSettings|virtualNetwork\.managedByAKS"
    r"|resources|supportPlan|drainPolicy|ipFamilies|podSubnetName|nodeProvisioningProfile|azureMonitorProfile"
    r"|workloadAutoScalerProfile|httpProxyConfig\.enabled|virtualNetwork\.podSubnet"
    r"|.*\.(ipv6CidrBlock|memberNames|nodeOSUpgradeChannel))\b"
)
AKSFLOW_ONLY_VALUES = {
    "spec.sku.tier": {"Premium"},
    "spec.networkPolicy": {"none"},
    "spec.outboundType": {"none"},
}


def assembled(item):
    m = manifest()
    item = item | {"metadata": {"name": "demo-pool1" if item["kind"] == POOL else "demo"}}
    if item["kind"] == POOL:
        return desired(m, TRUSTING, pools=[m.pools["pool0"], item])
    return desired(m, TRUSTING, control_plane=item)


def arm_bodies(state):
    resources = [*state.primary.resources, *(p.resource for p in state.pools.values())]
    return {r.ref: Bodies(r.body, r.defaults, r.initial).merged() for r in resources}


@pytest.mark.parametrize("item", EXAMPLES, ids=lambda i: f"{i['kind']}/{i['metadata']['name']}")
def test_the_examples_are_valid(item):
    assert validate(item) == []


@pytest.mark.parametrize(
    ("kind", "path"),
    [
        (kind, path)
        for kind in (CONTROL_PLANE, POOL)
        for path in leaves_of(kind)
        if path != "spec.resources"  # Its entries have tests of their own.
    ],
)
def test_every_field_takes_effect_or_is_explained(kind, path):
    item = example_with(kind, path)
    assert item, f"add {path} to every_field.yaml"
    api = KINDS[kind]
    fallbacks = {"version": "1.0", "location": "x", "mode": "User", "sku": "x"}
    if kind == CONTROL_PLANE:
        del fallbacks["sku"]
    values = (*other_values(leaves_of(kind)[path], value_at(item, path)), None)
    variant = next(
        variant
        for variant in (with_value(item, path, value) for value in values)
        if variant != item and not read(api, api.spec, variant, fallbacks).dropped
    )
    before, after = assembled(item), assembled(variant)

    changes_a_body = arm_bodies(before) != arm_bodies(after)
    assert changes_a_body == (path not in CONTROL_FIELDS and path not in WITHOUT_EFFECT)
    if path in CONTROL_FIELDS:
        assert before.digest != after.digest


def sdk_models():
    from azure.mgmt.containerservice import models as aks
    from azure.mgmt.containerservicefleet import models as fleet
    from azure.mgmt.kubernetesconfiguration.extensions import models as extensions
    from azure.mgmt.network import models as network
    from azure.mgmt.resource.resources import models as resources

    return {
        Kind.GROUP: resources.ResourceGroup,
        Kind.VNET: network.VirtualNetwork,
        Kind.SUBNET: network.Subnet,
        Kind.CLUSTER: aks.ManagedCluster,
        Kind.POOL: aks.AgentPool,
        Kind.PRIVATE_ENDPOINT: network.PrivateEndpoint,
        Kind.FLEET_MEMBER: fleet.FleetMember,
        Kind.EXTENSION: extensions.Extension,
        Kind.MAINTENANCE: aks.MaintenanceConfiguration,
    }


def test_every_path_that_we_send_is_in_the_sdk_with_that_type():
    models, seen = sdk_models(), set()
    for item in EXAMPLES:
        if item["kind"] in (CONTROL_PLANE, POOL):
            for ref, body in arm_bodies(assembled(item)).items():
                assert unknown_paths(body, models[ref.kind], ref.kind) == []
                seen.add(ref.kind)
    assert seen == set(Kind) - {*with_role(Role.EMBEDDED), *with_role(Role.SELF_MANAGED)}
    wrong = {"properties": {"maxpods": 1, "count": "1"}}
    assert len(unknown_paths(wrong, models[Kind.POOL], "pool")) == 2


def test_references_have_their_sdk_names():
    from azure.mgmt.containerservice import models

    classes = (getattr(models, name) for name in models.__all__)
    names = {name for model in classes if hasattr(model, "as_dict") for name in sdk_fields(model)}
    assert set(REFERENCES.values()) <= names


def test_the_types_have_exactly_capzs_fields(reference_dir):
    with (reference_dir / "capz" / "spec-fields.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    capz = {
        (row["kind"], row["path"]): (
            row["type"],
            set(row["enum"].split(",")) - {""},
            row["default"],
        )
        for row in rows
    }
    forms = {"list": "array", "map": "object", "block": "object"}
    actual = {
        (kind, path): (
            forms.get(shape.form, shape.form),
            set(shape.enum) - AKSFLOW_ONLY_VALUES.get(path, set()),
            "" if shape.default is None else json.dumps(shape.default),
        )
        for kind in KINDS
        if kind.startswith(("AzureManaged", "AzureCluster"))
        for path, shape in leaves_of(kind).items()
        if not AKSFLOW_ONLY.match(path)
    }
    assert len(capz) == 201
    assert actual == capz


@pytest.mark.parametrize("template", ["cluster-template-aks", "cluster-template-prow-aks"])
def test_capzs_templates_are_valid_and_assemble(reference_dir, template):
    text = (reference_dir / "capz" / f"{template}.yaml").read_text()
    text = re.sub(r"\$\{\w+:=(\$\{\w+\}|[^}]*)\}", r"\1", text)
    text = re.sub(r"\$\{\w+\}", "demo", text.replace("${KUBERNETES_VERSION}", "v1.33.5"))
    by_kind = {}
    for item in yaml.safe_load_all(text):
        assert validate(item) == []
        by_kind.setdefault(item["kind"], []).append(item)
    state = desired(
        policy=TRUSTING,
        control_plane=by_kind[CONTROL_PLANE][0],
        cluster=by_kind["Cluster"][0],
        identity=by_kind["AzureClusterIdentity"][0],
        machine_pools=by_kind["MachinePool"],
        pools=by_kind[POOL],
    )
    assert len(state.pools) == len(by_kind[POOL])
    assert not any(map(reasons, [state.primary, *state.pools.values()]))


@pytest.mark.parametrize("kind", KINDS)
def test_every_field_is_described(kind):
    assert [path for path, shape in leaves_of(kind).items() if not shape.description] == []


def test_the_generated_files_are_current():
    files = generated_files()
    stale = [name for name, text in files.items() if (ROOT / name).read_text("utf-8") != text]
    left_over = {f"deploy/crds/{p.name}" for p in (ROOT / "deploy/crds").iterdir()} - files.keys()
    assert not stale, "run `python -m cluster_model.crds`"
    assert not left_over

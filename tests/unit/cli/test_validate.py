"""`validate` and `generate`. The API tests run the same cases against a real API server."""

import copy
import functools
import json
import operator
from pathlib import Path

import pytest
import yaml

from aksflow import validation
from aksflow.manifests import parsing
from aksflow.manifests.reader import Document, Manifests
from aksflow.manifests.writing import to_yaml
from aksflow.validation import checks
from tests.support.api.cases import REFUSED
from tests.support.api.examples import EXAMPLES
from tests.support.aso import AsoManifest
from tests.support.manifests import Manifest

FOLDER = Path(__file__).parents[3] / "examples"
CLEAN = (FOLDER / "quickstart.yaml").read_text()


def errors(offline, text, exits=1):
    return offline.data("validate", "-f", "-", stdin=text, exits=exits)["faults"]


def as_list(items):
    return {"apiVersion": "v1", "kind": "List", "items": items}


def parse_documents(*items):
    nodes = parsing.parse("\n".join(map(json.dumps, items)), [])
    return [Document(node.value, "", node) for node in nodes]


def invalid_fields(item):
    (node,) = parsing.parse(to_yaml(item), [])
    return [error.field for error in checks.errors_in(Document(node.value, "", node))]


def test_validate_accepts_and_rejects_the_same_objects_as_the_crds():
    assert [invalid_fields(item) for item in EXAMPLES] == [[]] * len(EXAMPLES)
    assert [field for item, field in REFUSED if field not in " ".join(invalid_fields(item))] == []


@pytest.mark.parametrize(
    ("old", "new", "field", "advice"),
    [
        ("v1.36", "1.30", "spec.version", 'reads an unquoted 1.30 as the number 1.3; write "1.30"'),
        ("westeurope", "${LOCATION}", "spec.location", "unfilled variable ${LOCATION}"),
        ("location:", "locaton:", "spec.locaton", "did you mean location?"),
        ("sku:", "vmSize:", "spec.vmSize", "use spec.sku"),
        ("name: system", "name: a\n  enableAutoScaling: true", "spec.enableAutoScaling", "scaling"),
        ("name: system", "name: a\n  count: 3", "spec.count", "replicas of the MachinePool"),
        ("name: system", "name: a\n  nodeLabels: {a.b/c: no}", "spec.nodeLabels[a.b/c]", '"no"'),
        ("v1beta2\nkind: Cluster", "v1alpha4\nkind: Cluster", "apiVersion", "v1alpha4 is an old"),
        ("name: apps", "name: system", "spec.name", "the pool system belongs to"),
        ("replicas: 1", "replicas: 0", "spec.replicas", "from 1 to 1000 for a System pool"),
        ("  name: demo\nspec", "  name: demo\n  lables: {}\nspec", "metadata.lables", "labels"),
    ],
)
def test_an_error_has_its_line_its_field_and_the_fix(offline, old, new, field, advice):
    text = CLEAN.replace(old, new, 1)
    (error,) = errors(offline, text)
    assert error["field"] == field
    assert advice in error["message"]
    assert (
        field.split(".")[1 if "." in field else 0].partition("[")[0]
        in (text.splitlines()[error["line"] - 1])
    )


def test_all_errors_are_reported_at_once(offline):
    text = (
        CLEAN.replace("v1.36", "1.30\n  disableLocalAccounts: true")
        .replace("        name: demo-apps", "        name: demo-app")
        .replace("mode: User", "mode: User\n  mode: User")
    )
    assert [error["field"] for error in errors(offline, text)] == [
        "spec.version",
        "spec.disableLocalAccounts",
        "spec.template.spec.infrastructureRef.name",
        "metadata.name",
        "mode",
    ]
    printed = offline("validate", "-f", "-", stdin=text, exits=1).stdout
    assert printed.startswith("<stdin>:26: error: AzureManagedControlPlane demo: spec.version: ")
    assert printed.endswith("5 errors in 7 objects.\n")


def test_pools_may_be_in_another_file_among_unrelated_kinds(offline, tmp_path):
    items = list(yaml.safe_load_all(CLEAN))
    database = {"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "spec": {"instances": 3}}
    script = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"run": "echo ${HOME}"}}
    (tmp_path / "cluster.yaml").write_text(to_yaml(database, *items[:3], script))
    (tmp_path / "pools.yaml").write_text(to_yaml(*items[3:]))
    assert offline("validate", "-f", tmp_path).stdout == "No errors in 7 objects.\n"
    assert "warning" in offline("validate", "-f", tmp_path / "pools.yaml").stdout
    assert "no System pool" in offline("validate", "-f", tmp_path / "cluster.yaml", exits=1).stdout


def test_a_secret_that_is_not_in_the_files_is_only_a_warning(offline):
    manifest = Manifest("team", "sub")
    assert errors(offline, manifest, exits=0) == []
    (error,) = errors(offline, manifest.without(manifest.secret), exits=0)
    assert (error["object"], error["warning"]) == ("AzureClusterIdentity demo-identity", True)


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key)
            yield from paths_in(entry, (*path, key))


def with_junk(item, junk):
    """Copies of the object, each with the junk at another path, at every depth."""
    for *parents, last in paths_in(item):
        changed = copy.deepcopy(item)
        functools.reduce(operator.getitem, parents, changed)[last] = junk
        yield changed


@pytest.mark.parametrize("junk", [None, 7, [{"a": None}]])
@pytest.mark.parametrize("make", [Manifest, AsoManifest])
def test_no_value_at_any_depth_of_a_cluster_crashes_the_command(offline, make, junk):
    items = list(make("team", "sub", pools={"pool0": {}}))
    for index, item in enumerate(items):
        for changed in with_junk(item, junk):
            stdin = json.dumps(as_list([*items[:index], changed, *items[index + 1 :]]))
            assert offline("validate", "-f", "-", stdin=stdin, exits=None).exit_code in (0, 1)


@pytest.mark.parametrize("junk", [None, 7, [{"a": None}]])
def test_no_value_in_any_field_crashes_validation(junk):
    """The objects that set every field, each in place of its kind in a valid cluster."""
    items = list(Manifest("team", "sub", pools={"pool0": {}}))
    for example in EXAMPLES:
        (item,) = (item for item in items if item["kind"] == example["kind"])
        others = parse_documents(*(other for other in items if other is not item))
        for spec in with_junk(example["spec"], junk):
            documents = [*others, *parse_documents(item | {"spec": spec})]
            found = validation.all_errors(Manifests(documents))
            assert all(error.line >= 1 and error.message for error in found)


def test_missing_files_and_files_without_aksflow_kinds_are_errors(offline):
    assert "none of these kinds" in offline("validate", "-f", "-", stdin="", exits=1).stderr
    assert "Cannot read gone.yaml" in offline("validate", "-f", "gone.yaml", exits=1).stderr


@pytest.mark.parametrize("output", ["yaml", "json"])
@pytest.mark.parametrize(
    ("api", "limit"), [("AzureManaged", "maxSize"), ("AzureASOManaged", "maxCount")]
)
def test_generated_manifests_are_valid(offline, api, limit, output):
    flags = ("--kubernetes-version", "1.30", "--pool", "apps:1-5:Standard_D4s_v5", "-o", output)
    generated = offline("generate", "y", "--api", api, *flags).stdout
    assert errors(offline, generated, exits=0) == []
    assert '"1.30"' in generated
    assert limit in generated


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["My_Cluster"], "NAME must be up to"),
        (["a", "--kubernetes-version", "latest"], "--kubernetes-version must be a Kubernetes"),
        (["a", "--pool", "far-too-long-a-name"], "A pool's NAME must be up to 12"),
        (["a", "--pool", "b:5-1"], "A pool's MIN must not be above"),
        (["a", "--pool", "system"], "a pool called system already"),
    ],
)
@pytest.mark.parametrize("api", ["AzureManaged", "AzureASOManaged"])
def test_generate_names_the_invalid_flag(offline, api, arguments, advice):
    result = offline("generate", *arguments, "--api", api, exits=1)
    assert advice in result.stderr
    assert result.stdout == ""


def test_a_kind_in_full_width_letters_is_not_skipped_as_another_tools(offline):
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "Cluster")
    first, *_ = errors(offline, CLEAN.replace("kind: Cluster\n", f"kind: {wide}\n", 1))
    assert first["field"] == "kind"
    assert "did you mean Cluster?" in first["message"]

"""`validate` and `generate`. tests/api holds the cases used here against a real API server."""

from pathlib import Path

import pytest
import yaml

from aksflow.manifests import checks, parsing
from aksflow.manifests.reader import Document
from aksflow.manifests.writing import to_yaml
from tests.api.cases import REFUSED
from tests.api.examples import EXAMPLES
from tests.support.manifests import Manifest

FOLDER = Path(__file__).parents[2] / "examples"
CLEAN = (FOLDER / "quickstart.yaml").read_text()


def faults(offline, text, exits=1):
    return offline.data("validate", "-f", "-", stdin=text, exits=exits)["faults"]


def blamed(item):
    (node,) = parsing.parse(to_yaml(item), [])
    return [fault.field for fault in checks.faults_of(Document(node.value, "", node))]


def test_it_takes_what_the_crds_take_and_refuses_what_they_refuse():
    assert [blamed(item) for item in EXAMPLES] == [[]] * len(EXAMPLES)
    assert [field for item, field in REFUSED if field not in " ".join(blamed(item))] == []


@pytest.mark.parametrize(
    ("old", "new", "field", "advice"),
    [
        ("v1.34", "1.30", "spec.version", 'reads a bare 1.30 as the number 1.3; write "1.30"'),
        ("westeurope", "${LOCATION}", "spec.location", "unfilled variable ${LOCATION}"),
        ("location:", "locaton:", "spec.locaton", "did you mean location?"),
        ("sku:", "vmSize:", "spec.vmSize", "use spec.sku"),
        ("name: system", "name: a\n  enableAutoScaling: true", "spec.enableAutoScaling", "scaling"),
        ("name: system", "name: a\n  count: 3", "spec.count", "replicas of the MachinePool"),
        ("name: system", "name: a\n  nodeLabels: {a.b/c: no}", "spec.nodeLabels[a.b/c]", '"no"'),
        ("v1beta1\nkind: Cluster", "v1alpha4\nkind: Cluster", "apiVersion", "v1alpha4 is an old"),
        ("name: apps", "name: system", "spec.name", "the pool system belongs to"),
        ("replicas: 1", "replicas: 0", "spec.replicas", "from 1 to 1000 for a System pool"),
        ("  name: demo\nspec", "  name: demo\n  lables: {}\nspec", "metadata.lables", "labels"),
    ],
)
def test_a_fault_has_its_line_its_field_and_the_fix(offline, old, new, field, advice):
    text = CLEAN.replace(old, new, 1)
    (fault,) = faults(offline, text)
    assert fault["field"] == field
    assert advice in fault["message"]
    assert (
        field.split(".")[1 if "." in field else 0].partition("[")[0]
        in (text.splitlines()[fault["line"] - 1])
    )


def test_every_fault_is_told_at_once(offline):
    text = (
        CLEAN.replace("v1.34", "1.30\n  disableLocalAccounts: true")
        .replace("        name: demo-apps", "        name: demo-app")
        .replace("mode: User", "mode: User\n  mode: User")
    )
    assert [fault["field"] for fault in faults(offline, text)] == [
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


def test_an_identity_that_is_kept_apart_is_only_a_warning(offline):
    manifest = Manifest("team", "sub")
    assert faults(offline, manifest, exits=0) == []
    (fault,) = faults(offline, manifest.without(manifest.secret), exits=0)
    assert (fault["object"], fault["warning"]) == ("AzureClusterIdentity demo-identity", True)


@pytest.mark.parametrize("junk", [None, 7, [{"a": None}]])
def test_no_value_in_any_place_gives_a_traceback(offline, junk):
    def places(value, path=()):
        for key, entry in value.items() if isinstance(value, dict) else ():
            yield (*path, key)
            yield from places(entry, (*path, key))

    for index, item in enumerate(Manifest("team", "sub", pools={"pool0": {}})):
        for path in (path for path in places(item) if len(path) < 3):
            items = list(Manifest("team", "sub", pools={"pool0": {}}))
            (items[index][path[0]] if path[1:] else items[index])[path[-1]] = junk
            offline("validate", "-f", "-", stdin=items, exits=None)


def test_files_without_our_kinds_or_that_do_not_exist_are_errors(offline):
    assert "none of these kinds" in offline("validate", "-f", "-", stdin="", exits=1).stderr
    assert "Cannot read gone.yaml" in offline("validate", "-f", "gone.yaml", exits=1).stderr


@pytest.mark.parametrize("output", ["yaml", "json"])
def test_what_is_generated_is_valid(offline, output):
    flags = ("--kubernetes-version", "1.30", "--pool", "apps:1-5:Standard_D4s_v5", "-o", output)
    generated = offline("generate", "y", *flags).stdout
    assert faults(offline, generated, exits=0) == []
    assert '"1.30"' in generated
    assert "maxSize" in generated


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
def test_generate_names_the_flag_at_fault(offline, arguments, advice):
    result = offline("generate", *arguments, exits=1)
    assert advice in result.stderr
    assert result.stdout == ""

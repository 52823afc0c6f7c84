"""The manifests that aksflow generates or ships are safe to keep applying."""

from datetime import date, timedelta
from pathlib import Path

import pytest
import yaml

from aksflow.commands import generate
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from tests.support.examples import AKS_EXAMPLES

EXAMPLES = Path(__file__).parents[3] / "examples"
ASO = ("--api", "AzureASOManaged")
both_apis = pytest.mark.parametrize("api", [(), ASO], ids=["AzureManaged", "AzureASOManaged"])


def declared_replicas(text):
    """For each pool: whether it is autoscaled, and whether its MachinePool sets replicas."""
    found = {(o["kind"], o["metadata"]["name"]): o for o in yaml.safe_load_all(text)}
    return [
        (
            registry.for_kind(kind).is_autoscaled(obj),
            "replicas" in found["MachinePool", name]["spec"],
        )
        for (kind, name), obj in found.items()
        if registry.role_of(kind) is Role.POOL
    ]


@both_apis
def test_generate_sets_replicas_only_on_pools_of_a_fixed_size(offline, api):
    generated = offline("generate", "a", *api, "--pool", "fixed:0", "--pool", "auto:2-5").stdout
    assert declared_replicas(generated) == [(False, True), (False, True), (True, False)]


@pytest.mark.parametrize("path", AKS_EXAMPLES, ids=lambda path: path.stem)
def test_no_example_sets_replicas_on_an_autoscaled_pool(path):
    assert (True, True) not in declared_replicas(path.read_text())


@both_apis
def test_the_production_example_is_protected_and_generate_only_on_request(offline, api):
    def protection(text):
        _, control_plane, *_ = yaml.safe_load_all(text)
        return registry.frontend_of(control_plane).is_protected(control_plane)

    assert protection((EXAMPLES / "production.yaml").read_text()) is True
    assert protection(offline("generate", "a", *api).stdout) is False
    assert protection(offline("generate", "a", *api, "--protect").stdout) is True


def test_every_generated_entry_names_the_credential(offline):
    flags = ("--credential", "azure", "-g", "My_Group", "--pool", "apps")
    objects = yaml.safe_load_all(offline("generate", "a", *ASO, *flags).stdout)
    cluster, group, *_ = entries = [e for o in objects for e in o["spec"].get("resources", ())]
    assert [list(e["metadata"]["annotations"].values()) for e in entries] == [["azure"]] * 4
    assert cluster["spec"]["owner"] == {"name": group["metadata"]["name"]}
    assert group["spec"]["azureName"] == "My_Group"


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (("--credential", "a"), "--credential needs --api AzureASOManaged"),
        ((*ASO, "--identity", "a"), "Remove --identity"),
        ((*ASO, "--subscription", "a"), "Remove --subscription"),
        ((*ASO, "--credential", "other/a"), "--credential must be the name of a Secret"),
    ],
)
def test_generate_refuses_a_flag_that_it_would_ignore(offline, flags, advice):
    assert advice in offline("generate", "a", *flags, exits=1).stderr


def core_versions(text):
    """The API versions of the Cluster and the MachinePools, and the keys of their references."""
    core = [o for o in yaml.safe_load_all(text) if o["kind"] in ("Cluster", "MachinePool")]
    specs = [o["spec"].get("template", o)["spec"] for o in core]
    references = [spec[key] for spec in specs for key in spec if key.endswith("Ref")]
    return {o["apiVersion"] for o in core}, {tuple(reference) for reference in references}


V1BETA1 = {"cluster.x-k8s.io/v1beta1"}, {("apiVersion", "kind", "name")}
V1BETA2 = {"cluster.x-k8s.io/v1beta2"}, {("apiGroup", "kind", "name")}


@pytest.mark.parametrize(
    ("flags", "expected"), [((), V1BETA2), (("--cluster-api-version", "v1beta1"), V1BETA1)]
)
@both_apis
def test_generate_writes_either_version_of_cluster_api(offline, api, flags, expected):
    assert core_versions(offline("generate", "a", *api, "--pool", "b", *flags).stdout) == expected


@pytest.mark.parametrize("path", AKS_EXAMPLES, ids=lambda path: path.stem)
def test_an_example_has_the_versions_that_generate_writes(path):
    assert core_versions(path.read_text()) == V1BETA2
    _, control_plane, *_ = yaml.safe_load_all(path.read_text())
    assert control_plane["spec"]["version"] == generate.DEFAULT_VERSION


@pytest.mark.parametrize(
    ("days_left", "flags", "warns"), [(2, (), False), (-2, (), True), (-2, ("-k", "v1.99"), False)]
)
def test_generate_warns_once_its_default_version_has_expired(
    offline, monkeypatch, days_left, flags, warns
):
    until = date.today() + timedelta(days_left)
    monkeypatch.setattr(generate, "DEFAULT_VERSION_SUPPORTED_UNTIL", until)
    result = offline("generate", "a", *flags)
    assert ("--kubernetes-version" in result.stderr) == warns
    assert core_versions(result.stdout) == V1BETA2

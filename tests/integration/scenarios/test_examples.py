"""The manifests that aksflow ships or generates can be created on today's AKS."""

import pytest
import yaml
from typer.testing import CliRunner

from aksflow.cli import app
from tests.support.examples import AKS_EXAMPLES, FOLDER, with_credentials

EXAMPLES = sorted([*AKS_EXAMPLES, *FOLDER.glob("fleet/*.yaml")])
EXAMPLES.remove(FOLDER / "fleet/policy.yaml")
# By AKS's release calendar, from December 2026.
LTS_ONLY = ["1.31", "1.32", "1.33", "1.34"]


def generated(*flags):
    return CliRunner().invoke(app, ["generate", "demo", *flags]).stdout


def apply(env, text):
    """Returns the objects and the cluster's name."""
    env.azure.configure(lts_only=LTS_ONLY)
    manifest = list(yaml.safe_load_all(text))
    name, credentials = with_credentials(env, manifest)
    env.apply(manifest, credentials)
    return manifest, name


def assert_comes_up(env, text):
    manifest, name = apply(env, text)
    env.wait_ready(manifest)
    assert env.azure.refused() == []
    env.assert_quiet(name)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_comes_up(env, path):
    assert_comes_up(env, path.read_text())


@pytest.mark.parametrize("flags", ["", "--cluster-api-version=v1beta1 --pool=apps:1-3"])
def test_a_generated_cluster_comes_up(env, flags):
    assert_comes_up(env, generated(*flags.split()))


def test_a_version_past_community_support_does_not(env):
    _, name = apply(env, generated("--kubernetes-version", LTS_ONLY[-1]))
    assert LTS_ONLY[-1] in env.wait_condition("amcp", name, "Stalled")["message"]

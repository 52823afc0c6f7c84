"""A command in a message reaches the cluster that the message is about."""

import re
import shlex
from unittest.mock import AsyncMock

import pytest

from aksflow.migration import installation
from cluster_model import names
from cluster_model.frontends.metadata import key_of
from tests.support.cli.memory_api import step


def advised(result, program="aksflow"):
    commands = re.findall(rf"`({program} [^`]*)`", result.stdout + result.stderr)
    assert commands
    return list(map(shlex.split, commands))


@pytest.mark.parametrize("command", ["pause", "retry", "abort", "kubeconfig", "approve --yes"])
def test_it_repeats_the_namespace_and_the_context(api, command):
    api.cluster().hold(step("Upgrade it"))
    result = api.run(*command.split(), "demo", "-n", "team", "--context", "memory", exits=None)
    for words in advised(result):
        assert words[2:] == ["demo", "-n", "team", "--context", "memory"]


def test_so_does_the_kubectl_command_that_resumes_a_pool(api):
    scene = api.cluster()
    pool = api.all("AzureManagedMachinePool")[0]
    scene.patch(key_of(pool), {"metadata": {"annotations": {names.PAUSED_ANNOTATION: "true"}}})
    (words,) = advised(api.run("resume", "demo", "--context", "memory"), "kubectl")
    assert words[-2:] == ["--context", "memory"]


def test_the_crds_are_to_be_installed_where_they_are_missing(api):
    api.unserved = {"clusters"}
    refusal = api.run("list", "--context", "memory", exits=1).stderr
    assert refusal.endswith("aksflow install --context memory\n")


def test_the_steps_after_a_migration_go_to_the_migrated_cluster(api, monkeypatch):
    monkeypatch.setattr(installation, "read", AsyncMock(return_value=installation.Installation()))
    _, *commands = api.run("migrate", "--context", "memory").stdout.splitlines()
    flags = [re.search(r"(\S+) memory", command) for command in commands]
    expected = ["--kubeconfig-context", "--context", "--kube-context", "--context"]
    assert [found and found[1] for found in flags] == expected

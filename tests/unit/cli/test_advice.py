"""A command in a message reaches the cluster that the message is about."""

import re
import shlex

import pytest

from cluster_model import names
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
    key = pool["kind"], "team", pool["metadata"]["name"]
    scene.patch(key, {"metadata": {"annotations": {names.PAUSED_ANNOTATION: "true"}}})
    (words,) = advised(api.run("resume", "demo", "--context", "memory"), "kubectl")
    assert words[-2:] == ["--context", "memory"]

"""Runs Helm on the chart."""

import json
import os
import subprocess
from pathlib import Path

import yaml

from aksflow.local import binaries, environment

CHART = Path(__file__).parents[3] / "deploy" / "chart"


def helm(*arguments, values=None, kubeconfig=os.devnull):
    """With no kubeconfig it can reach no cluster. Returns the finished process."""
    return subprocess.run(
        [binaries.ensure(["helm"])["helm"], *arguments, *(["-f", "-"] if values else [])],
        input=json.dumps(values),
        env={**environment.inherited(os.environ), "KUBECONFIG": str(kubeconfig)},
        capture_output=True,
        text=True,
    )


def documents(result):
    assert result.returncode == 0, result.stderr
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return list(filter(None, yaml.load_all(result.stdout, loader)))


def render(namespace="aksflow", *, release="aksflow", **values):
    return documents(helm("template", release, CHART, "--namespace", namespace, values=values))


def of_kind(objects, kind):
    return {item["metadata"]["name"]: item for item in objects if item["kind"] == kind}


def environment_of(deployment):
    """The variables that have a literal value."""
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    return {one["name"]: one["value"] for one in container["env"] if "value" in one}

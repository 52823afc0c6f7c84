"""The commands that create ClusterOperations. tests/e2e has them against the real server."""

import json
import re
from contextlib import asynccontextmanager

import pytest
import yaml

from cluster_model.api import kinds, validate
from cluster_model.frontends.metadata import key_of, labels_of
from plumbing import kube
from tests.support.aso import AsoManifest
from tests.support.cli.fixtures import CommandLine
from tests.support.manifests import Manifest

_PATH = re.compile(r"/apis/[^/]+/[^/]+(?:/namespaces/([^/]+))?/([^/]+)(?:/(.+))?")
_KINDS = {kind.plural: name for name, kind in kinds.ALL_KINDS.items()}


class Fleet(kube.Kube):
    """Three clusters in two namespaces. Only team/web has a pool named gpu."""

    def __init__(self, make):
        self.objects, self.outcome = {}, None
        for namespace, name, env in (
            ("team", "web", "dev"),
            ("team", "db", "prod"),
            ("lab", "ml", "dev"),
        ):
            pools = {"pool0": {}} | ({"gpu": {}} if name == "web" else {})
            manifest = make(namespace, "s", name, pools=pools)
            manifest.cluster["metadata"]["labels"] = {"env": env}
            self.objects |= {key_of(obj): obj for obj in manifest}

    @property
    def created(self):
        found = self.objects.items()
        return {f"{k.namespace}/{k.name}": obj["spec"] for k, obj in found if "Operation" in k.kind}

    @asynccontextmanager
    async def connect(self, kubeconfig, context):
        yield self

    async def request(self, method, path, *, body=None, query=None, **headers):
        namespace, plural, name = _PATH.fullmatch(path).groups()
        if method == "POST":
            assert validate(body) == []
            if key_of(body) in self.objects:
                raise kube.KubeError(409, "AlreadyExists", "it exists")
            self.objects[key_of(body)] = body | {"status": self.outcome or {}}
            return body
        wanted = dict(filter(all, [query.get("labelSelector", "=").split("=")])) if query else {}
        items = [
            obj
            for key, obj in self.objects.items()
            if key.kind == _KINDS[plural] and namespace in (None, key.namespace)
            if name in (None, key.name) and wanted.items() <= labels_of(obj).items()
        ]
        return items[0] if name else {"items": items, "metadata": {"resourceVersion": "1"}}


@pytest.fixture(params=[Manifest, AsoManifest])
def fleet(request, tmp_path, monkeypatch):
    server, path = Fleet(request.param), tmp_path / "kubeconfig"
    path.write_text("{}")
    monkeypatch.setattr(kube, "connect", server.connect)
    server.run = CommandLine({"KUBECONFIG": str(path)}, "team")
    return server


@pytest.mark.parametrize(
    ("flags", "clusters"),
    [
        ("web", ["team/web"]),
        ("--all", ["team/db", "team/web"]),
        ("-l env=dev", ["team/web"]),
        ("-l env=dev -A", ["lab/ml", "team/web"]),
        ("-A", ["lab/ml", "team/db", "team/web"]),
    ],
)
def test_each_selected_cluster_gets_one(fleet, flags, clusters):
    printed = fleet.run("upgrade-node-image", *flags.split(), "--id", "cve-1").stdout
    assert list(fleet.created) == [f"{cluster}-cve-1" for cluster in clusters]
    assert printed.count("created. No change policy holds it.") == len(clusters)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Give either"),
        (["web", "-A"], "Give either"),
        (["-l", "", "-A"], "The selector is empty"),
        (["-l", "env=qa"], "No cluster in namespace team is selected"),
        (["wbe"], "Did you mean web?"),
        (["web", "--id", "CVE 1"], "--id must be"),
        (["db", "--pool", "gpu"], "Cluster team/db has no pool gpu, only pool0"),
        (["--all", "--pool", "pool0", "--pool", "gup"], "No selected cluster has pool gup"),
        (["web", "--wait", "--dry-run"], "Choose one of"),
    ],
)
def test_a_mistake_creates_nothing(fleet, flags, message):
    assert message in fleet.run("upgrade-node-image", *flags, exits=1).stderr
    assert fleet.created == {}


def test_a_cluster_without_the_pool_is_left_out(fleet):
    result = fleet.run("upgrade-node-image", "--all", "--pool", "gpu")
    assert "team/db is left out" in result.stderr
    ((name, spec),) = fleet.created.items()
    assert re.fullmatch(r"team/web-node-image-\d{8}-\d{6}", name)
    assert spec == {"clusterName": "web", "type": "UpgradeNodeImage", "pools": ["gpu"]}


def test_a_dry_run_prints_what_the_command_would_create(fleet):
    flags = "rotate-certificates", "-A", "--id", "q1"
    printed = list(yaml.safe_load_all(fleet.run(*flags, "--dry-run").stdout))
    assert fleet.created == {}
    assert json.loads(fleet.run(*flags, "--yes", "-o", "json").stdout)["items"] == printed


def test_a_repeated_command_creates_only_what_is_missing(fleet):
    fleet.run("upgrade-node-image", "web", "--id", "a")
    printed = fleet.run("upgrade-node-image", "--all", "--id", "a").stdout
    assert ("db-a created" in printed, "web-a exists already" in printed) == (True, True)
    refusal = fleet.run("rotate-certificates", "web", "--id", "a", "-y", exits=1).stderr
    assert "exists with another spec" in refusal


@pytest.mark.parametrize(("answer", "count"), [("y\n", 1), ("n\n", 0), ("", 0)])
def test_a_rotation_asks_first(fleet, answer, count):
    result = fleet.run("rotate-certificates", "web", stdin=answer, exits=1 - count)
    assert "downtime" in result.stderr
    assert len(fleet.created) == count


@pytest.mark.parametrize(
    ("phase", "limit", "exits", "last"),
    [
        ("Succeeded", "1m", 0, "team/web-a  Succeeded (Why): Because"),
        ("Failed", "1m", 1, "Error: team/web-a: Failed (Why): Because"),
        ("Running", "0", 1, "team/web-a: Pending"),
    ],
)
def test_wait_ends_with_the_outcome(fleet, phase, limit, exits, last):
    ready = {"type": "Ready", "status": "False", "reason": "Why", "message": "Because"}
    fleet.outcome = {"phase": phase, "conditions": [ready]}
    flags = "web", "--id", "a", "--wait", "--timeout", limit
    assert fleet.run("upgrade-node-image", *flags, exits=exits).stderr.endswith(f"{last}\n")

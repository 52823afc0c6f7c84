"""The Helm chart, rendered, and installed in a real API server."""

import os
import tomllib

import pytest
import yaml

from aksflow.install import await_established
from aksflow.local.stack import Stack
from aksflow.selfmanaged.kinds import LISTED_KINDS
from cluster_model.api.kinds import IDENTITY, KINDS, SELF_MANAGED_KINDS
from cluster_model.crds import definitions
from cluster_model.names import PROVIDER_LABEL
from k8s_bridge import core
from k8s_bridge import rbac as bridge_rbac
from k8s_bridge.settings import BridgeSettings
from plumbing.kube import CRDS, connect
from plumbing.settings import load
from tests.support.deploy.chart import CHART, documents, environment_of, helm, of_kind, render
from tests.support.run import stop_stack_on_exit
from worker import rbac as worker_rbac
from worker.settings import WorkerSettings

CLUSTER_CRD = "clusters.cluster.x-k8s.io"
CONTROL_PLANE_CRD = "azuremanagedcontrolplanes.infrastructure.cluster.x-k8s.io"
NO_CRDS = {"install": False}
EVERYTHING = {
    "temporal": {
        "apiKey": {"secretName": "key"},
        "tls": {"clientSecretName": "tls", "caSecretName": "tls", "serverName": "temporal.example"},
        "encryptionSecretName": "keys",
    },
    "azure": {"defaultIdentity": True, "tenantID": "t", "clientID": "c", "subscriptionID": "s"},
    "image": {"pullSecrets": ["pull"]},
    "trustedNamespaces": ["*"],
    "asoNamespace": "aso",
    "watchFilter": "true",
    "resyncSeconds": 0,
    "worker": {
        "env": [{"name": "AKSFLOW_LOG_LEVEL", "value": "debug"}],
        "envFrom": [{"secretRef": {"name": "more"}}],
        "volumes": [{"name": "certificates", "secret": {"secretName": "certificates"}}],
        "volumeMounts": [{"name": "certificates", "mountPath": "/certificates"}],
        "podLabels": {"team": "platform"},
        "podAnnotations": {"owner": "platform"},
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "tolerations": [{"key": "CriticalAddonsOnly", "operator": "Exists"}],
    },
}


def test_it_lints_and_has_the_version_of_the_package():
    monitored = {**EVERYTHING, "monitoring": {"podMonitor": True, "alerts": True}}
    result = helm("lint", "--strict", CHART, values=monitored)
    assert result.returncode == 0, result.stdout + result.stderr
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    project = tomllib.loads((CHART.parents[1] / "pyproject.toml").read_text())["project"]
    assert chart["version"] == chart["appVersion"] == project["version"]


def test_a_misspelt_value_is_refused():
    result = helm("template", CHART, values={"temporal": {"adress": "temporal:7233"}})
    assert result.returncode == 1
    assert "adress" in result.stderr


def test_the_roles_are_the_rules_that_the_whole_suite_runs_under():
    def render_services(**values):
        objects = render(crds=NO_CRDS, **values)
        return [each for each in objects if each["metadata"]["name"] != "aksflow-approver"]

    everywhere = render_services()
    assert {name: role["rules"] for name, role in of_kind(everywhere, "ClusterRole").items()} == {
        "aksflow-worker": worker_rbac.RULES,
        "aksflow-bridge": bridge_rbac.RULES,
    }
    assert not of_kind(everywhere, "Role")

    narrowed = render_services(watchNamespaces=["a", "b"])
    assert {
        (role["metadata"].get("namespace"), role["metadata"]["name"]): role["rules"]
        for role in narrowed
        if "rules" in role
    } == {
        (None, "aksflow-bridge"): bridge_rbac.CLUSTER_RULES,
        **{(namespace, "aksflow-bridge"): bridge_rbac.NAMESPACED_RULES for namespace in "ab"},
        **{(namespace, "aksflow-worker"): worker_rbac.RULES for namespace in "ab"},
    }


def test_the_role_for_approvers_writes_only_approvals_and_is_bound_to_no_one():
    objects = render(crds=NO_CRDS)
    rules = of_kind(objects, "ClusterRole")["aksflow-approver"]["rules"]
    writing = [rule for rule in rules if set(rule["verbs"]) - {"get", "list", "watch"}]
    assert [rule["resources"] for rule in writing] == [["approvals"]]
    assert {kind.plural for kind in (KINDS | LISTED_KINDS).values() if kind is not IDENTITY} <= {
        name for rule in rules for name in rule["resources"]
    }
    assert not {"secrets", "*"} & {name for rule in rules for name in rule["resources"]}
    assert "aksflow-approver" not in [each.get("roleRef", {}).get("name") for each in objects]


def test_the_services_understand_their_environment(monkeypatch):
    deployments = of_kind(render(crds=NO_CRDS, **EVERYTHING), "Deployment")
    loaded = {}
    for service, settings in (("worker", WorkerSettings), ("bridge", BridgeSettings)):
        deployment = deployments[f"aksflow-{service}"]
        env = environment_of(deployment)
        known = {
            field.validation_alias or f"AKSFLOW_{name.upper()}"
            for name, field in settings.model_fields.items()
        }
        assert {name for name in env if not name.startswith("TEMPORAL_")} <= known
        (container,) = deployment["spec"]["template"]["spec"]["containers"]
        mounts = tuple(mount["mountPath"] for mount in container["volumeMounts"])
        assert all(path.startswith(mounts) for path in env.values() if path.startswith("/"))
        del env["AKSFLOW_ENCRYPTION_KEYS_DIR"]  # it would have to exist here
        monkeypatch.setattr(os, "environ", env)
        loaded[service] = load(settings)
        monkeypatch.undo()
    assert (loaded["worker"].log_level, loaded["bridge"].log_level) == ("debug", "info")
    assert (loaded["bridge"].resync_seconds, loaded["bridge"].default_identity) == (0, True)
    assert loaded["bridge"].policy.aso_namespace == "aso"


def test_an_offline_render_omits_the_core_crds_unless_standalone_is_set():
    def specs(**values):
        crds = of_kind(render(**values), "CustomResourceDefinition")
        return {name: crd["spec"] for name, crd in crds.items()}

    for standalone, values in ((False, {}), (True, {"crds": {"standalone": True}})):
        expected = {crd["metadata"]["name"]: crd["spec"] for crd in definitions(standalone)}
        assert specs(**values) == expected


def test_the_crds_of_self_managed_clusters_can_be_left_to_capz():
    def kinds(**values):
        crds = of_kind(render(**values), "CustomResourceDefinition").values()
        return {crd["spec"]["names"]["kind"] for crd in crds}

    assert kinds() - kinds(crds={"selfManaged": False}) == SELF_MANAGED_KINDS.keys()


def test_the_pods_meet_the_restricted_profile(kube_env):
    env, label = kube_env, "pod-security.kubernetes.io/warn"
    env.patch("Namespace", env.namespace, {"metadata": {"labels": {label: "restricted"}}})
    objects = render(env.namespace, crds=NO_CRDS, **EVERYTHING)
    apply = ("apply", "--dry-run=server", "--warnings-as-errors", "-f", "-")
    env.kubectl(*apply, stdin=objects)
    # With its own Temporal, under the longest name that Helm allows.
    env.kubectl(*apply, stdin=render(env.namespace, release="1" + "a" * 52, crds=NO_CRDS))

    worker = of_kind(objects, "Deployment")["aksflow-worker"]
    del worker["spec"]["template"]["spec"]["securityContext"]
    assert "would violate PodSecurity" in env.kubectl(*apply, stdin=worker, check=False).stderr


@pytest.fixture
def empty_cluster(tmp_path):
    """The kubeconfig of an API server with no CRDs."""
    watchdog = stop_stack_on_exit(tmp_path)
    stack = Stack(tmp_path)
    stack.up(only=["apiserver"], install=False, ports={})
    yield stack.folder.kubeconfig()
    watchdog.communicate()


@pytest.mark.long
async def test_install_upgrade_and_uninstall(empty_cluster):
    def run(*arguments, **values):
        return helm(*arguments, kubeconfig=empty_cluster, values=values)

    def label(name, provider):
        patch = {"metadata": {"labels": {PROVIDER_LABEL: provider}}}
        return kube.merge_patch(CRDS, None, name, patch)

    async with connect(empty_cluster) as kube:
        installed = run("install", "aksflow", CHART)
        assert installed.returncode == 0, installed.stderr
        assert (await core.detect(kube)).standalone
        await await_established(kube, await kube.get(CRDS, None, CLUSTER_CRD))

        # Core arrives, and applies its Cluster CRD over aksflow's.
        core_crd = await label(CLUSTER_CRD, "cluster-api")
        assert not (await core.detect(kube)).standalone
        refused = run("upgrade", "aksflow", CHART, crds={"standalone": True})
        assert "would be overwritten" in refused.stderr
        assert run("upgrade", "aksflow", CHART).returncode == 0
        kept = of_kind(documents(run("get", "manifest", "aksflow")), "CustomResourceDefinition")
        assert CONTROL_PLANE_CRD in kept
        assert await kube.get(CRDS, None, CLUSTER_CRD) == core_crd

        assert run("uninstall", "aksflow").returncode == 0
        crds, _ = await kube.list(CRDS, metadata_only=True)
        assert [crd["metadata"].get("deletionTimestamp") for crd in crds] == [None] * len(
            definitions(core=True)
        )

        await label(CONTROL_PLANE_CRD, "infrastructure-azure")
        assert "docs/how-to/migration.md" in run("install", "aksflow", CHART).stderr

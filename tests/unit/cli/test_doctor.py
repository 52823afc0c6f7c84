"""The decisions of `aksflow doctor` that need no server."""

import copy
import re
import shlex
from dataclasses import replace
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

from aksflow.doctor import identity, installation, kubernetes, permissions, services, subscription
from aksflow.doctor.request import Request
from aksflow.management import Management
from aksflow.target import Target
from cluster_model.crds import definitions
from cluster_model.frontends.objects import ClusterObjects

REQUEST = Request(
    Target(), "azure", "", "", "westeurope", "v1.36", "Standard_D2s_v5", 2, "AzurePublicCloud"
)
CONTROL_PLANE = "azuremanagedcontrolplanes.infrastructure.cluster.x-k8s.io"
CLUSTER = "clusters.cluster.x-k8s.io"
PROVIDER = "cluster.x-k8s.io/provider"


@pytest.mark.parametrize(
    "flag",
    [
        *("--identity=a/b/c", "--identity=/a", "--identity=a/", "--subscription=../x"),
        *("--resource-group=a/b", "--location=west/europe", "--location=", "--cloud=Mars"),
        *("--kubernetes-version=latest", "--vm-size=$(id)", "--credential=a/b", "--entry=Vault"),
    ],
)
def test_an_impossible_value_names_its_flag(offline, flag):
    result = offline("doctor", "--only", "kubernetes", flag, exits=1)
    assert result.stderr.startswith(f"Error: {flag.partition('=')[0]} must be ")
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("reported", "status"),
    [("v1.30.3", "Failed"), ("v1.31.0", "Passed"), ("v1.35.1-eks-4f2d", "Passed"), ("", "Skipped")],
)
def test_the_kubernetes_version(reported, status):
    assert kubernetes.judge_version("https://server", reported).status == status


def test_a_fix_goes_to_the_cluster_that_was_checked():
    request = replace(REQUEST, target=Target(Path("my config"), "a;b"))
    flags = ["--kubeconfig", "my config", "--context", "a;b"]
    assert shlex.split(request.in_cluster("kubectl", "get")) == ["kubectl", *flags, "get"]
    assert "--kube-context 'a;b'" in request.helm_upgrade("release", "namespace")


@pytest.fixture(scope="module")
def served():
    status = {"status": {"conditions": [{"type": "Established", "status": "True"}]}}
    return {crd["metadata"]["name"]: crd | status for crd in definitions(core=True)}


def drop_field(crd):
    for version in crd["spec"]["versions"]:
        version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"].popitem()


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (lambda crds: crds.pop(CLUSTER), f"Not installed: {CLUSTER}."),
        (lambda crds: crds[CLUSTER].pop("status"), f"Not served: {CLUSTER}."),
        (
            lambda crds: drop_field(crds[CONTROL_PLANE]),
            f"Older than this command: {CONTROL_PLANE}.",
        ),
        (
            lambda crds: crds[CONTROL_PLANE]["metadata"].update(
                labels={PROVIDER: "infrastructure-azure"}
            ),
            "The CRDs are CAPZ's.",
        ),
    ],
)
def test_a_fault_of_the_crds(served, edit, says):
    edit(crds := copy.deepcopy(served))
    result = kubernetes.judge_api(REQUEST, crds, [])
    assert (result.status, result.commands) == ("Failed", ("aksflow install",))
    assert result.message.startswith(says)


@pytest.mark.parametrize("labels", [None, {PROVIDER: "infrastructure-azure"}])
def test_only_self_managed_clusters_need_their_crds_to_be_ours(served, labels):
    name = "azureclusters.infrastructure.cluster.x-k8s.io"
    crds = {key: crd for key, crd in served.items() if key != name}
    if labels:
        crds[name] = served[name] | {"metadata": {"name": name, "labels": labels}}
    assert kubernetes.judge_api(REQUEST, crds, []).status == "Passed"
    assert kubernetes.judge_api(replace(REQUEST, self_managed=True), crds, []).status == "Failed"


def test_the_crds_of_core_cluster_api_are_not_compared_with_ours(served):
    crds = copy.deepcopy(served)
    crds[CLUSTER]["metadata"]["labels"] = {PROVIDER: "cluster-api"}
    drop_field(crds[CLUSTER])
    assert kubernetes.judge_api(REQUEST, crds, []).message == "Installed, beside core Cluster API"


async def check_crds(served, unserved_reads, seconds):
    """Checks an API server that serves the Cluster CRD only after it was read so many times."""
    unserved = iter([served[CLUSTER] | {"status": {}}] * unserved_reads)

    async def get(resource, namespace, name):
        if name == CLUSTER:
            return next(unserved, served[name])
        return served.get(name, {"kind": resource.kind})  # Every admission policy exists.

    cluster = Management(AsyncMock(get=get), Target(namespace="team", request_timeout=seconds))
    return await kubernetes.check_api(cluster, REQUEST)


async def test_it_waits_for_a_crd_that_has_just_been_installed(served):
    assert (await check_crds(served, unserved_reads=2, seconds=60)).status == "Passed"


async def test_a_crd_that_stays_unserved_fails_after_the_request_timeout(served):
    result = await check_crds(served, unserved_reads=100, seconds=0.01)
    assert (result.status, result.message) == ("Failed", f"Not served: {CLUSTER}.")


def deployment(service, release="aksflow", replicas=2, ready=2, container=None, **env):
    labels = {"app.kubernetes.io/instance": release, "app.kubernetes.io/component": service}
    variables = [{"name": name, "value": value} for name, value in env.items()]
    return {
        "metadata": {"name": f"{release}-{service}", "namespace": "ops", "labels": labels},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": labels},
            "template": {"spec": {"containers": [container or {"env": variables}]}},
        },
        "status": {"readyReplicas": ready} if ready else {},
    }


def release_of(*deployments):
    return installation.choose(deployments, "team")


@pytest.mark.parametrize(
    ("found", "fix"),
    [
        (deployment("bridge", ready=1), None),
        (deployment("bridge", AKSFLOW_WATCH_NAMESPACES="a,team"), None),
        (deployment("bridge", AKSFLOW_WATCH_NAMESPACES="a"), "--set 'watchNamespaces={a,team}'"),
        (deployment("bridge", replicas=0, ready=0), "scale deployment/aksflow-bridge --replicas=1"),
        (deployment("bridge", ready=0), "kubectl -n ops logs deployment/aksflow-bridge"),
        (deployment("worker"), "helm upgrade aksflow deploy/chart -n ops"),
    ],
)
def test_the_bridges_deployment(found, fix):
    result = services.judge_deployment(REQUEST, release_of(found), "bridge", "team")
    assert result.status == ("Failed" if fix else "Passed")
    assert not fix or fix in result.commands[0]


def test_of_several_releases_the_one_that_watches_the_namespace_is_checked():
    bridges = [deployment("bridge", name, AKSFLOW_WATCH_NAMESPACES=name) for name in ("a", "team")]
    assert release_of(*bridges).release == "team"


def test_only_a_ready_pod_vouches_for_temporal():
    def status(ready):
        return services.infer_temporal(
            REQUEST, release_of(deployment("worker", ready=ready))
        ).status

    assert (status(1), status(0)) == ("Passed", "Skipped")


@pytest.mark.parametrize(
    ("address", "advice"),
    [
        ("aksflow-temporal.ops.svc:7233", "describe pod/aksflow-temporal-0 pvc/aksflow-temporal"),
        ("shared-temporal.other.svc:7233", "export TEMPORAL_ADDRESS"),
        ("temporal-frontend.ops.svc:7233", "export TEMPORAL_ADDRESS"),
    ],
)
def test_with_no_ready_pod_the_advice_depends_on_whose_temporal_it_is(address, advice):
    release = release_of(deployment("worker", ready=0, TEMPORAL_ADDRESS=address))
    assert advice in services.infer_temporal(REQUEST, release).commands[0]


def login(release, **spec):
    spec = {"tenantID": "t", "clientID": "c", "allowedNamespaces": {}, **spec}
    objects = ClusterObjects(
        {"metadata": {"namespace": "team"}, "spec": {"identityRef": {"name": "azure"}}},
        identity={"metadata": {"name": "azure", "namespace": "team"}, "spec": spec},
    )
    return identity.judge(REQUEST, objects, release)


def test_workload_identity_needs_a_trusted_namespace_unless_the_setting_is_hidden():
    release = release_of(deployment("bridge", AKSFLOW_TRUSTED_NAMESPACES="a"))
    (fix,) = login(release, type="WorkloadIdentity").result.commands
    assert fix.endswith("--set 'trustedNamespaces={a,team}'")
    release = release_of(deployment("bridge", container={"envFrom": [{"secretRef": {}}]}))
    assert login(release, type="WorkloadIdentity").result.status == "Passed"


@pytest.mark.parametrize(
    ("spec", "variable"),
    [
        ({"type": "WorkloadIdentity"}, "AKSFLOW_WORKER_CREDENTIAL=environment"),
        ({"type": "UserAssignedMSI"}, "AKSFLOW_WORKER_CREDENTIAL=managed"),
        (
            {"type": "ServicePrincipalCertificate", "certPath": "/a b"},
            "AZURE_CLIENT_CERTIFICATE_PATH=/a b",
        ),
    ],
)
def test_an_identity_without_a_secret_is_checked_in_the_workers_pod(spec, variable):
    release = release_of(deployment("worker"), deployment("bridge", AKSFLOW_TRUSTED_NAMESPACES="*"))
    found = login(release, **spec)
    assert (found.credential.type, found.sign_in_result.status) == ("worker", "Skipped")
    (command,) = found.sign_in_result.commands
    assert command.startswith("kubectl -n ops exec deployment/aksflow-worker -- env ")
    assert {variable, "AZURE_CLIENT_ID=c"} <= set(shlex.split(command))


@pytest.mark.parametrize(
    ("roles", "allowed"),
    [
        ([], False),
        ([{"actions": ["microsoft.network/*"]}], True),
        ([{"actions": ["*/read"]}], False),
        ([{"actions": ["Microsoft?Network/*", "Microsoft.Network/[a-z]*"]}], False),
        ([{"actions": ["*"], "notActions": ["Microsoft.Network/*/Write"]}], False),
        ([{"actions": ["*"], "notActions": ["*/write"]}, {"actions": ["*/write"]}], True),
    ],
)
def test_how_roles_add_up(roles, allowed):
    lacked = permissions.Scope("/", roles).lacks(["Microsoft.Network/virtualNetworks/write"])
    assert (not lacked) == allowed


def test_the_manual_lists_every_action_that_is_checked():
    page = (Path(__file__).parents[3] / "docs/reference/azure-roles.md").read_text()
    listed = set()
    for row in page.splitlines():
        words = re.findall(r"`([^`]+)`", row)
        prefixes = {"", *(word.rpartition("/")[0] + "/" for word in words)}
        listed |= {prefix + word for prefix in prefixes for word in words}
    checked = {
        *(*permissions.ON_THE_GROUP, *permissions.ON_THE_SUBSCRIPTION),
        *(*permissions.FOR_A_NEW_GROUP, *permissions.FOR_SUBNET_ACCESS),
    }
    assert checked - listed == set()


@pytest.mark.parametrize(
    ("state", "status"), [("Enabled", "Passed"), ("Disabled", "Failed"), ("Warned", "Failed")]
)
def test_the_state_of_the_subscription(state, status):
    assert subscription.judge_subscription("id", {"state": state}).status == status

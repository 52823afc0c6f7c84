"""The Azure checks of `aksflow doctor`, against the simulator."""

import base64
import shlex
import uuid
from contextlib import asynccontextmanager
from itertools import pairwise
from unittest.mock import AsyncMock

import pytest

from aksflow import management
from aksflow.doctor import permissions, services
from aksflow.doctor.results import passed
from azure_sim.arm.permissions import action_of
from azure_sim.rbac import BUILT_IN_ROLES
from plumbing import temporal
from plumbing.kube import KubeError
from tests.support.aso import AsoManifest
from tests.support.cli.doctor import checkup
from tests.support.cli.fixtures import CommandLine
from tests.support.manifests import merged
from tests.support.model.cluster import Cluster, subscription_in

AFTER_SUBSCRIPTION = ("Permissions", "Subnet access", "Providers", "Version", "Quota")
OF_THE_IDENTITY = ("Identity", "Sign-in", "Permissions", "Subnet access")
IDENTITIES = "Microsoft.ManagedIdentity"
WITHOUT_CRDS = ("--only", "services", "--only", "azure")


@pytest.fixture
def subscription(sim):
    return subscription_in(sim)


@pytest.fixture
def command_line(sim, subscription, tmp_path):
    return CommandLine(
        {
            "KUBECONFIG": str(tmp_path / "none"),
            "AKSFLOW_ARM_ENDPOINT": sim.url,
            "AKSFLOW_AZURE_CA_FILE": str(sim.ca_file),
            "AKSFLOW_REQUEST_TIMEOUT": "60",
            "AKSFLOW_WORKER_CREDENTIAL": "environment",
            "AZURE_AUTHORITY_HOST": sim.url,
            "AZURE_TENANT_ID": "tenant",
            "AZURE_CLIENT_ID": str(uuid.uuid4()),
            "AZURE_CLIENT_SECRET": "the-client-secret",
            "AZURE_SUBSCRIPTION_ID": subscription.id,
        }
    )


@pytest.fixture
def doctor(command_line, subscription):
    yield lambda *flags, **environ: checkup(command_line, "--only", "azure", *flags, **environ)
    assert {request.method for request in subscription.requests()} <= {"GET"}


@pytest.fixture
def refuse_deployments(monkeypatch):
    """A Kubernetes with no Deployments, whose list fails with a status in the given namespaces."""

    def configure(statuses):
        async def listing(resource, namespace, **selectors):
            if status := statuses.get(namespace):
                raise KubeError(status, "Refused", "deployments.apps cannot be listed")
            return [], "1"

        @asynccontextmanager
        async def connect(target):
            version = AsyncMock(return_value={"gitVersion": "v1.34.3"})
            yield management.Management(AsyncMock(list=listing, request=version), target)

        monkeypatch.setattr(management, "connect", connect)

    return configure


def flags_of(command):
    return {word: value for word, value in pairwise(shlex.split(command)) if word[0] == "-"}


def assign(subscription, command):
    """Does what `az role assignment create` would."""
    assert command.startswith("az role assignment create ")
    flags = flags_of(command)
    (role,) = [key for key, (name, _) in BUILT_IN_ROLES.items() if name == flags["--role"]]
    authorization = "providers/Microsoft.Authorization"
    definitions = f"/subscriptions/{subscription.id}/{authorization}/roleDefinitions"
    properties = {
        "roleDefinitionId": f"{definitions}/{role}",
        "principalId": flags["--assignee-object-id"],
        "principalType": flags["--assignee-principal-type"],
    }
    path = f"{flags['--scope']}/{authorization}/roleAssignments/{uuid.uuid4()}"
    subscription.put(path, {"properties": properties})
    return flags["--role"], flags["--scope"]


def test_a_prepared_subscription_passes(doctor):
    assert doctor().named("Passed") == ["Identity", "Sign-in", "Subscription", *AFTER_SUBSCRIPTION]


def test_a_self_managed_cluster_needs_nothing_of_aks(doctor, subscription):
    subscription.configure(unregistered_providers=["Microsoft.ContainerService"])
    found = doctor("--self-managed")
    assert found.problems == {}
    assert found.named("Passed")[3:] == ["Permissions", "Node roles", "Providers", "Quota"]


def test_it_prints_each_fix_on_a_line_of_its_own(command_line, subscription):
    subscription.configure(unregistered_providers=["Microsoft.Network"])
    lines = command_line("doctor", "--only", "azure", exits=1).stdout.splitlines()
    at = lines.index("✗ Providers      Microsoft.Network is NotRegistered.")
    assert lines[at + 1] == (
        "    az provider register --namespace Microsoft.Network "
        f"--subscription {subscription.id} --wait"
    )
    assert lines[-1] == "7 passed, 1 failed."


def test_azure_is_checked_although_kubernetes_and_temporal_are_missing(command_line):
    found = checkup(command_line)
    assert found.named("Failed") == ["Kubernetes"]
    assert found.named("Skipped") == ["CRDs", "Temporal", "Worker", "Bridge", *OF_THE_IDENTITY]
    assert found["Quota"]["status"] == "Passed"
    assert "helm" not in str(found)

    (own_login,) = found["Identity"]["commands"]
    assert checkup(command_line, *shlex.split(own_login)[2:]).problems == {}


@pytest.mark.parametrize("statuses", [{None: 403, "aksflow": 403}, {None: 403}, {None: 500}])
def test_a_chart_that_cannot_be_seen_is_not_taken_for_absent(
    command_line, refuse_deployments, statuses
):
    refuse_deployments(statuses)
    found = checkup(command_line, *WITHOUT_CRDS)
    unchecked = ("Temporal", "Worker", "Bridge", *OF_THE_IDENTITY)
    assert found.problems == dict.fromkeys(unchecked, "Skipped")
    assert "deployments.apps cannot be listed" in found["Temporal"]["message"]
    assert "deployments.apps cannot be listed" in found["Identity"]["message"]
    assert "helm" not in str(found)


def test_without_a_chart_it_advises_one_and_checks_the_users_login(
    command_line, refuse_deployments
):
    refuse_deployments({})
    found = checkup(command_line, *WITHOUT_CRDS)
    assert found.problems == {"Temporal": "Failed", "Worker": "Skipped", "Bridge": "Skipped"}
    assert found["Temporal"]["commands"][0].startswith("helm install ")
    assert found["Identity"]["message"].startswith("Your login")


@pytest.mark.parametrize(("statuses", "advised"), [({}, True), ({None: 403}, False)])
def test_an_idle_task_queue_calls_for_an_install_only_if_there_is_no_chart(
    command_line, refuse_deployments, monkeypatch, statuses, advised
):
    refuse_deployments(statuses)
    monkeypatch.setattr(services, "_connect", AsyncMock(return_value=(passed(""), object())))
    monkeypatch.setattr(temporal, "recent_pollers", AsyncMock(return_value=[]))
    found = checkup(command_line, "--only", "services", TEMPORAL_ADDRESS="127.0.0.1:1")
    assert found.problems == {"Worker": "Failed", "Bridge": "Failed"}
    assert ("helm install" in str(found)) == advised


def test_a_refused_sign_in_skips_the_rest_and_shows_no_secret(doctor, command_line, subscription):
    client = command_line.environ["AZURE_CLIENT_ID"]
    subscription.control("PUT", f"clients/{client}", {"secrets": ["another"]})
    found = doctor()
    assert found.named("Failed") == ["Sign-in"]
    assert found.named("Skipped") == ["Subscription", *AFTER_SUBSCRIPTION]
    assert "AADSTS7000215" in found["Sign-in"]["message"]
    assert "the-client-secret" not in str(found)


def test_without_a_login_it_says_to_sign_in(doctor):
    assert doctor(AZURE_CLIENT_SECRET=None)["Sign-in"]["commands"][0] == "az login"


def test_an_identity_that_is_not_federated(doctor, command_line, subscription, tmp_path):
    (token := tmp_path / "token").write_text("a-projected-token")
    environ = {"AZURE_CLIENT_SECRET": None, "AZURE_FEDERATED_TOKEN_FILE": str(token)}
    assert doctor(**environ).problems == {}
    client = command_line.environ["AZURE_CLIENT_ID"]
    subscription.control("PUT", f"clients/{client}", {"proofs": ["secret"]})
    (fix,) = doctor(**environ)["Sign-in"]["commands"]
    assert fix.startswith("az identity federated-credential create ")


def test_a_subscription_that_is_not_given_or_not_found(doctor, subscription):
    expected = {"Subscription": "Failed", **dict.fromkeys(AFTER_SUBSCRIPTION, "Skipped")}
    assert doctor(AZURE_SUBSCRIPTION_ID=None).problems == expected
    subscription.fault("GET", f"{subscription.id}$", status=404, code="SubscriptionNotFound")
    found = doctor()
    assert found.problems == expected
    assert "SubscriptionNotFound" in found["Subscription"]["message"]


def test_the_printed_roles_take_an_identity_from_none_to_enough(doctor, subscription):
    subscription.configure(denied_actions=["*"])
    scope = f"/subscriptions/{subscription.id}"
    (fix,) = doctor()["Permissions"]["commands"]
    assert assign(subscription, fix) == ("Contributor", scope)

    found = doctor()
    assert found.problems == {"Subnet access": "Warning"}
    (fix,) = found["Subnet access"]["commands"]
    assert assign(subscription, fix) == ("Role Based Access Control Administrator", scope)
    assert doctor().problems == {}


def test_an_existing_group_needs_contributor_only_there(doctor, subscription):
    subscription.put(group := subscription.group_id("mine"), {"location": "westeurope"})
    subscription.configure(denied_actions=["*"])
    found = doctor("-g", "mine")
    fixes = [*found["Permissions"]["commands"], *found["Subnet access"]["commands"]]
    assert [assign(subscription, fix) for fix in fixes] == [
        ("Contributor", group),
        ("Reader", f"/subscriptions/{subscription.id}"),
        ("Role Based Access Control Administrator", group),
    ]
    assert doctor("-g", "mine").problems == {}
    assert doctor("-g", "new").named("Failed") == ["Permissions"]


def test_a_group_that_does_not_exist_is_named(doctor, subscription):
    says = (
        "Resource group new does not exist. aksflow would create it, so the permissions were "
        "checked at the subscription."
    )
    found = doctor("-g", "new")
    assert found.problems == {}
    assert found["Permissions"]["message"].startswith(says)

    subscription.put(subscription.group_id("mine"), {"location": "westeurope"})
    assert "does not exist" not in str([doctor(), doctor("-g", "mine")])

    subscription.configure(denied_actions=["*/resourceGroups/write"])
    found = doctor("-g", "new")
    assert found.problems == {"Permissions": "Failed"}
    assert found["Permissions"]["message"].startswith(says)
    assert "pass --resource-group" not in found["Permissions"]["message"]


def test_one_missing_action_is_named(doctor, subscription):
    subscription.configure(denied_actions=["*/subnets/join/action"])
    found = doctor()
    assert found.problems == {"Permissions": "Failed"}
    assert "lacks Microsoft.Network/virtualNetworks/subnets/join/action." in str(found)


@pytest.mark.parametrize(
    ("denied", "unchecked"),
    [
        ("*/permissions/read", ["Permissions", "Subnet access"]),
        ("*/kubernetesVersions/read", ["Version"]),
        ("*/skus/read", ["Quota"]),
        ("*/usages/read", ["Quota"]),
        ("Microsoft.Resources/subscriptions/providers/read", ["Providers"]),
        ("Microsoft.Resources/subscriptions/read", ["Subscription"]),
    ],
)
def test_what_cannot_be_read_neither_passes_nor_fails(doctor, subscription, denied, unchecked):
    subscription.configure(denied_actions=[denied])
    assert doctor().problems == dict.fromkeys(unchecked, "Skipped")


async def test_the_checked_actions_cover_every_call_of_a_clusters_life(sim, azure):
    cluster = Cluster(sim, azure)
    await cluster.settles()
    cluster.add_pool("apps")
    await cluster.settles()
    cluster.delete_pool("apps")
    await cluster.settles()
    cluster.driver.delete()
    await cluster.settles()
    assert cluster.azure.resources() == {}

    checked = [
        *(*permissions.ON_THE_GROUP, *permissions.ON_THE_SUBSCRIPTION),
        *(*permissions.FOR_A_NEW_GROUP, *permissions.FOR_SUBNET_ACCESS),
    ]
    used = {action_of(request.method, request.path) for request in cluster.azure.requests()}
    assert permissions.Scope("", [{"actions": checked}]).lacks(sorted(used)) == []


def test_each_unregistered_provider_gets_its_command(doctor, subscription):
    absent = ["Microsoft.ContainerService", "Microsoft.Compute"]
    subscription.configure(unregistered_providers=[*absent, "Microsoft.KubernetesConfiguration"])
    found = doctor()
    assert found.problems == {"Providers": "Failed"}
    assert [flags_of(fix)["--namespace"] for fix in found["Providers"]["commands"]] == absent


def test_a_cloud_that_lacks_the_api_version(doctor, subscription, monkeypatch):
    subscription.configure(api_versions_until="2026-06-01")
    found = doctor()
    assert found["Providers"]["status"] == "Warning"
    assert "Microsoft.ContainerService/managedClusters" in found["Providers"]["message"]

    assert "AKSFLOW_MAX_API_VERSIONS=Microsoft.ContainerService=" in found["Providers"]["message"]
    monkeypatch.setenv("AKSFLOW_MAX_API_VERSIONS", "Microsoft.ContainerService=2026-06-01")
    assert "Registered" in doctor()["Providers"]["message"]
    assert "NoRegisteredProviderFound" in found["Version"]["message"]


@pytest.mark.parametrize(
    ("version", "says"),
    [("v1.34", "1.34 needs sku.tier: Premium"), ("1.36.99", "Azure does not offer 1.36.99")],
)
def test_a_version_outside_community_support(doctor, subscription, version, says):
    subscription.configure(lts_only=["1.31", "1.32", "1.33", "1.34"])
    found = doctor("-k", version)
    assert found.problems == {"Version": "Failed"}
    assert found["Version"]["message"].startswith(says)
    (fix,) = found["Version"]["commands"]
    assert doctor("-k", flags_of(fix)["--kubernetes-version"]).problems == {}


def test_an_unknown_region_and_a_restricted_size(doctor, subscription):
    assert doctor("-l", "atlantis").problems == {"Version": "Failed", "Quota": "Skipped"}
    subscription.configure(restricted_sizes=["Standard_D2s_v5"])
    assert doctor().problems == {"Quota": "Failed"}
    # That command writes only AKS clusters.
    assert "aksflow generate" not in str(doctor("--self-managed")["Quota"]["commands"])
    assert doctor("-l", "East US", "--vm-size", "standard_d2s_v3").problems == {}


@pytest.mark.parametrize(
    ("quotas", "status"),
    [
        ({"cores": 3}, "Failed"),
        ({"standardDSv5Family": 0}, "Failed"),
        ({"cores": 4, "standardDSv5Family": 5}, "Warning"),
    ],
)
def test_the_printed_quota_is_enough_to_create_and_upgrade(doctor, subscription, quotas, status):
    subscription.configure(quotas=quotas)
    found = doctor()
    assert found.problems == {"Quota": status}
    raised = {
        flags["--resource-name"]: int(flags["--limit-object"].removeprefix("value="))
        for flags in map(flags_of, found["Quota"]["commands"][1:])
    }
    assert raised == dict.fromkeys(quotas, 6)
    subscription.configure(quotas=raised)
    assert doctor().problems == {}


def test_the_printed_roles_let_an_identity_manage_its_entries(doctor, subscription):
    subscription.configure(denied_actions=["*"], unregistered_providers=[IDENTITIES])
    flags = ("--entry", "RoleAssignment", "--entry", "FederatedIdentityCredential")
    fixes = doctor(*flags)["Entries"]["commands"]
    roles = [assign(subscription, fix)[0] for fix in fixes]
    assert roles == ["Contributor", "Role Based Access Control Administrator"]

    found = doctor(*flags)
    assert found.problems == {"Providers": "Failed"}
    assert found["Providers"]["message"] == f"{IDENTITIES} is NotRegistered."
    assert doctor().problems == {}


@pytest.fixture
def credential(monkeypatch, subscription):
    """A manifest whose Secret is all that Kubernetes has."""
    manifest = AsoManifest("default", subscription.id)

    async def get(resource, namespace, name):
        texts = manifest.secret["stringData"].items()
        data = {key: base64.b64encode(text.encode()).decode() for key, text in texts}
        return merged(manifest.secret, {"data": data}) if name == "demo-secret" else None

    @asynccontextmanager
    async def connect(target):
        version = AsyncMock(return_value={"gitVersion": "v1.34.3"})
        kube = AsyncMock(get=get, list=AsyncMock(return_value=([], "1")), request=version)
        yield management.Management(kube, target)

    monkeypatch.setattr(management, "connect", connect)
    return manifest


def test_a_credential_secret_signs_in_to_its_own_subscription(doctor, credential, subscription):
    found = doctor("--credential", "demo-secret", AZURE_SUBSCRIPTION_ID=str(uuid.uuid4()))
    assert found.problems == {}
    assert subscription.id in found["Subscription"]["message"]

    subscription.control("PUT", f"clients/{credential.client_id}", {"secrets": ["another"]})
    found = doctor("--credential", "demo-secret")
    assert found.named("Failed") == ["Sign-in"]
    assert "--from-file=AZURE_CLIENT_SECRET=FILE" in found["Sign-in"]["commands"][0]
    assert credential.client_secret not in str(found)


def test_a_credential_secret_that_is_missing_incomplete_or_without_a_proof(doctor, credential):
    assert "create secret generic other" in doctor("--credential=other")["Identity"]["commands"][0]
    del credential.secret["stringData"]["AZURE_CLIENT_SECRET"]
    (in_the_pod,) = doctor("--credential=demo-secret")["Sign-in"]["commands"]
    assert f"AZURE_CLIENT_ID={credential.client_id}" in in_the_pod
    del credential.secret["stringData"]["AZURE_TENANT_ID"]
    found = doctor("--credential=demo-secret")
    assert found.named("Failed") == ["Identity"]
    assert "AZURE_TENANT_ID" in found["Identity"]["message"]

"""Finds the credential that a new cluster would use, by the bridge's own rules."""

import json
from dataclasses import dataclass

from aksflow import azure_access
from aksflow.doctor.installation import Installation, UnknownInstallation
from aksflow.doctor.request import Request
from aksflow.doctor.results import Result, command, failed, passed, skipped
from aksflow.inventory import permissive_policy
from aksflow.management import ForbiddenError, Management, NoKubernetesError
from aksflow.manifests.writing import identity_reference
from aksflow.terminal import first_line
from cluster_model.api import kinds
from cluster_model.contract.credentials import Credential, CredentialType
from cluster_model.contract.desired import Problem
from cluster_model.frontends.credential import credential_of
from cluster_model.frontends.identity import secret_of
from cluster_model.frontends.metadata import labels_of, name_of, namespace_of
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.nested import dig
from cluster_model.wire import Json
from k8s_bridge.kinds import resource
from plumbing import kube

_IDENTITIES = resource(kinds.IDENTITY)


@dataclass(frozen=True)
class Login:
    """How this command signs in to Azure."""

    result: Result
    """Whether the bridge would accept the identity."""
    credential: Credential
    secret: Json | None = None
    sign_in_result: Result | None = None
    """What to report for the sign-in, if the user's own login is used in the cluster's place."""
    subscription: str = ""
    """Set if the credential names one."""


def without_identity(request: Request, result: Result) -> Login:
    """Returns the user's own login, for the checks that do not depend on who makes them."""
    sign_in_result = skipped("Needs the identity.")
    return Login(result, azure_access.own_login(request.cloud), sign_in_result=sign_in_result)


async def resolve(
    request: Request,
    cluster: Management | None,
    installation: Installation | UnknownInstallation | None,
) -> Login:
    """Reads the identity that --identity names, or takes the worker's, and returns its login."""
    if isinstance(installation, UnknownInstallation):
        if not request.identity:
            message = (
                f"{installation.message} Its worker would not use your login. Name an "
                "AzureClusterIdentity with --identity, or check your own login:"
            )
            own_login = command("aksflow", "doctor", "--only", "azure", *request.azure_flags())
            return without_identity(request, skipped(message, own_login))
        installation = None
    if not request.identity and not installation:
        result = passed("Your login, which a worker that is started from this shell uses too")
        return Login(result, azure_access.own_login(request.cloud))
    if cluster is None:
        return without_identity(request, skipped("Needs Kubernetes."))
    try:
        objects = await _read(cluster, request.identity)
    except (ForbiddenError, NoKubernetesError) as error:
        return without_identity(request, skipped(first_line(error)))
    return judge(request, objects, installation)


def judge(request: Request, objects: ClusterObjects, installation: Installation | None) -> Login:
    policy = installation.policy if installation else permissive_policy()
    found = credential_of(objects, policy, request.cloud)
    if isinstance(found, Problem):
        return without_identity(request, _explain(request, found, objects, installation))
    if found.type is CredentialType.WORKER:
        result = passed("The worker's own")
    else:
        kind = dig(objects.identity, "spec", "type")
        result = passed(f"AzureClusterIdentity {found.namespace}/{found.name}, of type {kind}")
    if found.secret:
        return Login(result, found, objects.secret)
    sign_in_result = sign_in_on_worker(request, found, installation)
    return Login(result, azure_access.own_login(request.cloud), sign_in_result=sign_in_result)


def update_secret(request: Request, credential: Credential) -> str:
    """Returns the command that replaces an identity's client secret or certificate."""
    assert credential.secret
    namespace, name = credential.secret.namespace, credential.secret.name
    create = _create_secret(request, namespace, name, credential.type is CredentialType.CERTIFICATE)
    return request.applied(create)


def edit(request: Request, namespace: str, name: str) -> str:
    return request.in_cluster("kubectl", "-n", namespace, "edit", "azureclusteridentity", name)


async def _read(cluster: Management, wanted: str) -> ClusterObjects:
    """Returns a control plane that only names the identity, with the objects that it refers to."""

    async def get(what: kube.Resource, namespace: str | None, name: str) -> Json | None:
        return await cluster.call(cluster.kube.get(what, namespace, name))

    spec = {"identityRef": identity_reference(wanted)}
    control_plane = {"metadata": {"namespace": cluster.namespace}, "spec": spec}
    if not wanted:
        return ClusterObjects(control_plane)
    home, _, name = wanted.rpartition("/")
    identity = await get(_IDENTITIES, home or cluster.namespace, name)
    link = secret_of(identity) if identity else None
    selects = dig(identity, "spec", "allowedNamespaces", "selector")
    namespace = await get(kube.NAMESPACES, None, cluster.namespace) if selects else None
    return ClusterObjects(
        control_plane,
        identity=identity,
        secret=await get(kube.SECRETS, link.namespace, link.name) if link else None,
        namespace_labels=labels_of(namespace),
    )


def _explain(
    request: Request, problem: Problem, objects: ClusterObjects, installation: Installation | None
) -> Result:
    identity, namespace = objects.identity, namespace_of(objects.control_plane)
    listing = request.in_cluster("kubectl", "get", "azureclusteridentities", "-A")
    if not request.identity:
        return failed(
            f"Clusters in namespace {namespace} may not use the worker's own identity. "
            "Name an AzureClusterIdentity.",
            listing,
            request.in_cluster("aksflow", "doctor", "-n", namespace, "--identity", "NAME"),
        )
    if identity is None:
        return failed(
            f"There is no AzureClusterIdentity {request.identity}. Name another, or write one as "
            "in docs/reference/identities.md and apply it.",
            listing,
            request.in_cluster("kubectl", "-n", namespace, "apply", "-f", "FILE"),
        )
    home, name = namespace_of(identity), name_of(identity)
    if problem.reason == "NamespaceNotAllowedByIdentity":
        allowed = dig(identity, "spec", "allowedNamespaces", "list") or []
        patch = json.dumps({"spec": {"allowedNamespaces": {"list": [*allowed, namespace]}}})
        words = ("-n", home, "patch", "azureclusteridentity", name, "--type=merge", "-p", patch)
        return failed(problem.message, request.in_cluster("kubectl", *words))
    if problem.reason == "NamespaceNotTrusted" and installation:
        return failed(problem.message, installation.trust(request, home))
    if problem.reason == "SecretNotFound" and (link := secret_of(identity)):
        by_certificate = identity["spec"]["type"] == "ServicePrincipalCertificate"
        create = _create_secret(request, link.namespace, link.name, by_certificate)
        return failed(problem.message, create)
    return failed(problem.message, edit(request, home, name))


def _create_secret(request: Request, namespace: str, name: str, by_certificate: bool) -> str:
    source = "--from-file=certificate=FILE" if by_certificate else "--from-file=clientSecret=FILE"
    words = ("-n", namespace, "create", "secret", "generic", name, source)
    return request.in_cluster("kubectl", *words)


def sign_in_on_worker(
    request: Request, credential: Credential, installation: Installation | None
) -> Result:
    """Returns a skipped result, with the command that signs in from the worker's pod."""
    variables = {}
    if credential.type is not CredentialType.WORKER:
        managed = credential.type is CredentialType.MANAGED
        variables = {
            "AKSFLOW_WORKER_CREDENTIAL": "managed" if managed else "environment",
            "AZURE_TENANT_ID": credential.tenant_id,
            "AZURE_CLIENT_ID": credential.client_id,
            # These would take precedence over the projected token.
            "AZURE_CLIENT_SECRET": "",
            "AZURE_CLIENT_CERTIFICATE_PATH": credential.cert_path or "",
        }
    words = [
        *(["env", *map("=".join, variables.items())] if variables else []),
        *("aksflow", "doctor", "--only", "azure", *request.azure_flags()),
    ]
    message = "Only the worker can sign in as this identity. Check it and its permissions there:"
    if installation and "worker" in installation.deployments:
        return skipped(message, installation.kubectl(request, "exec", "worker", "--", *words))
    return skipped(message, command(*words))

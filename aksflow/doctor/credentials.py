"""Checks a credential Secret of the AzureASOManaged kinds, by the bridge's own rules."""

from dataclasses import replace

from aksflow import azure_access
from aksflow.doctor.identity import Login, sign_in_on_worker, without_identity
from aksflow.doctor.installation import Installation, UnknownInstallation
from aksflow.doctor.request import Request
from aksflow.doctor.results import failed, passed, skipped
from aksflow.inventory import permissive_policy
from aksflow.management import ForbiddenError, Management, NoKubernetesError
from aksflow.terminal import first_line
from cluster_model.contract.credentials import Credential, CredentialType
from cluster_model.frontends.entries import inputs
from cluster_model.frontends.entries.accounts import Accounts
from cluster_model.frontends.entries.entry import Entry, EntryError
from cluster_model.frontends.metadata import Key
from cluster_model.names import CREDENTIAL_FROM_ANNOTATION
from cluster_model.wire import Json
from plumbing import kube

_SECRET_KEYS = {
    CredentialType.SECRET: "AZURE_CLIENT_SECRET",
    CredentialType.CERTIFICATE: "AZURE_CLIENT_CERTIFICATE",
}


async def resolve(
    request: Request,
    cluster: Management | None,
    installation: Installation | UnknownInstallation | None,
) -> Login:
    """Reads the Secret that --credential names, and returns the login that it gives."""
    if cluster is None:
        return without_identity(request, skipped("Needs Kubernetes."))
    try:
        reading = cluster.kube.get(kube.SECRETS, cluster.namespace, request.credential)
        secret = await cluster.call(reading)
    except (ForbiddenError, NoKubernetesError) as error:
        return without_identity(request, skipped(first_line(error)))
    known = installation if isinstance(installation, Installation) else None
    return judge(request, cluster.namespace, secret, known)


def judge(
    request: Request, namespace: str, secret: Json | None, installation: Installation | None
) -> Login:
    key = Key(inputs.SECRET, namespace, request.credential)
    subject = f"Secret {namespace}/{key.name}"
    if secret is None:
        fix = _create(request, namespace, CredentialType.SECRET)
        return without_identity(request, failed(f"There is no {subject}.", fix))
    policy = installation.policy if installation else permissive_policy()
    accounts = Accounts({key: inputs.public_part(secret)}, policy, cloud=request.cloud)
    naming = {"metadata": {"annotations": {CREDENTIAL_FROM_ANNOTATION: key.name}}}
    try:
        account = accounts.of(Entry({"metadata": {"namespace": namespace}}, 0, naming))
    except EntryError as error:
        fix = request.in_cluster("kubectl", "-n", namespace, "edit", "secret", key.name)
        if error.reason == "NamespaceNotTrusted" and installation:
            fix = installation.trust(request, namespace)
        return without_identity(request, failed(f"{error.message}.", fix))
    credential, subscription = account.credential, account.subscription
    assert credential is not None
    result = passed(f"{subject}, for subscription {subscription}")
    if credential.type in _SECRET_KEYS:
        return Login(result, credential, secret, subscription=subscription)
    there = sign_in_on_worker(replace(request, subscription=subscription), credential, installation)
    return Login(result, azure_access.own_login(request.cloud), None, there, subscription)


def rewrite(request: Request, credential: Credential) -> str:
    """Returns the command that replaces the Secret's IDs and its client secret or certificate."""
    return request.applied(_create(request, credential.namespace, credential.type))


def _create(request: Request, namespace: str, kind: CredentialType) -> str:
    return request.in_cluster(
        *("kubectl", "-n", namespace, "create", "secret", "generic", request.credential),
        f"--from-literal=AZURE_SUBSCRIPTION_ID={request.subscription or 'SUBSCRIPTION'}",
        *("--from-literal=AZURE_TENANT_ID=TENANT", "--from-literal=AZURE_CLIENT_ID=CLIENT"),
        f"--from-file={_SECRET_KEYS[kind]}=FILE",
    )

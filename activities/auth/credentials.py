"""Turns a `Credential`, which is only a reference, into one of azure-identity's credentials.

Each type maps to exactly one class. There is no chain that tries one source after another.
"""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from azure.core.credentials_async import AsyncTokenCredential
from azure.identity.aio import (
    AzureCliCredential,
    CertificateCredential,
    ClientSecretCredential,
    ManagedIdentityCredential,
    WorkloadIdentityCredential,
)

from activities.errors import FailureError, calling_kubernetes, fail
from activities.settings import AzureSettings
from cluster_model.contract.credentials import Credential, CredentialType, SecretRef
from cluster_model.contract.failure import ErrorClass
from cluster_model.names import ASO_SETTINGS_SECRET
from plumbing.kube import Object

SecretReader: TypeAlias = Callable[[str, str], Awaitable[Object | None]]
"""Takes a namespace and a name. `partial(kube.get, SECRETS)` is one."""
Factory: TypeAlias = Callable[..., AsyncTokenCredential]
"""Builds an SDK credential from the SDK's transport options. It contains the secret."""

_STANDARD_TOKEN_FILE = "/var/run/secrets/azure/tokens/azure-identity-token"


class _Keys(NamedTuple):
    """The keys of a Secret. Of several, the first that has a value is used."""

    secret: tuple[str, ...]
    certificate: tuple[str, ...]
    password: str


_IDENTITY_KEYS = _Keys(("clientSecret",), ("certificate", "clientSecret"), "password")
_ASO_KEYS = _Keys(
    ("AZURE_CLIENT_SECRET",), ("AZURE_CLIENT_CERTIFICATE",), "AZURE_CLIENT_CERTIFICATE_PASSWORD"
)


def check_trust(credential: Credential, settings: AzureSettings) -> None:
    """Raises unless the namespace may use this credential.

    The bridge checks this too, but anyone who can reach Temporal can send a signal.
    """
    if settings.trusts(credential.namespace):
        return
    by_secret = credential.type in (CredentialType.SECRET, CredentialType.CERTIFICATE)
    if not by_secret or credential.cert_path:
        requested = "the worker's own credentials"
    elif credential.secret and credential.secret.namespace != credential.namespace:
        requested = f"a Secret in namespace {credential.secret.namespace}"
    else:
        return
    fix = "Use an identity whose Secret is in its own namespace"
    if credential.aso_secret:
        requested += f", as {describe(credential)} asks"
        fix = f"Use a Secret in that namespace that has {_ASO_KEYS.secret[0]}"
    raise fail(
        ErrorClass.NEEDS_OPERATOR,
        "NamespaceNotTrusted",
        f"Namespace {credential.namespace} may not use {requested}",
        f"{fix}, or ask the operator to add the namespace to AKSFLOW_TRUSTED_NAMESPACES.",
    )


def check_scope(credential: Credential, namespace: str) -> None:
    """Raises if a cluster in this namespace cannot name the credential Secret, trusted or not.

    Unlike an identity, such a Secret is never shared with other namespaces.
    """
    if (secret := credential.aso_secret) is None:
        return
    is_in_reach = secret.namespace == namespace or secret.name == ASO_SETTINGS_SECRET
    if credential.namespace != namespace or not is_in_reach:
        raise fail(
            ErrorClass.NEEDS_OPERATOR,
            "NamespaceNotTrusted",
            f"A cluster in namespace {namespace} may not use {describe(credential)}",
            "Use a Secret in the cluster's own namespace.",
        )


def describe(credential: Credential) -> str:
    """Returns what a message calls the credential."""
    if secret := credential.aso_secret:
        return f"Secret {secret.namespace}/{secret.name}"
    return credential.name or "the worker"


async def load(credential: Credential, settings: AzureSettings, read: SecretReader) -> Factory:
    options = {
        "tenant_id": credential.tenant_id,
        "client_id": credential.client_id,
        "authority": settings.cloud(credential.cloud).authority,
    }
    keys = _ASO_KEYS if credential.aso_secret else _IDENTITY_KEYS
    match credential.type:
        case CredentialType.SECRET:
            secret = await client_secret(credential, settings, read)
            return partial(ClientSecretCredential, **options, client_secret=secret)
        case CredentialType.CERTIFICATE if credential.cert_path:
            content = await asyncio.to_thread(_allowed_file, credential.cert_path, settings)
            return partial(CertificateCredential, **options, certificate_data=content)
        case CredentialType.CERTIFICATE:
            data = await _secret_data(credential, read)
            content = _pick(credential, data, *keys.certificate)
            password = data.get(keys.password) or None
            return partial(
                CertificateCredential, **options, certificate_data=content, password=password
            )
        case CredentialType.WORKLOAD:
            token_file = settings.federated_token_file or _STANDARD_TOKEN_FILE
            return partial(WorkloadIdentityCredential, **options, token_file_path=token_file)
        case CredentialType.MANAGED:
            return _managed(credential.client_id)
        case CredentialType.WORKER:
            return _worker_credential(settings, options["authority"])


async def client_secret(credential: Credential, settings: AzureSettings, read: SecretReader) -> str:
    """Returns the client secret, or "" for another type. The worker's own is never returned."""
    check_trust(credential, settings)
    if credential.type is not CredentialType.SECRET:
        return ""
    keys = _ASO_KEYS if credential.aso_secret else _IDENTITY_KEYS
    value = _pick(credential, await _secret_data(credential, read), *keys.secret)
    return value.decode(errors="replace").strip()


def unusable(message: str, advice: str) -> FailureError:
    return fail(ErrorClass.NEEDS_OPERATOR, "CredentialUnusable", message, advice)


def _managed(client_id: str) -> Factory:
    # By default, the SDK switches to workload identity in any pod that has a projected token.
    return partial(
        ManagedIdentityCredential,
        client_id=client_id or None,
        _exclude_workload_identity_credential=True,
    )


def _worker_credential(settings: AzureSettings, authority: str) -> Factory:
    if settings.worker_credential == "cli":
        return lambda **_: AzureCliCredential(tenant_id=settings.tenant_id)
    if settings.worker_credential == "managed":
        return _managed(settings.client_id)
    options: dict[str, Any] = {"tenant_id": settings.tenant_id, "client_id": settings.client_id}
    if all(options.values()):
        options["authority"] = authority
        if secret := settings.client_secret.get_secret_value():
            return partial(ClientSecretCredential, **options, client_secret=secret)
        if certificate := settings.client_certificate_path:
            return partial(CertificateCredential, **options, certificate_path=str(certificate))
        if path := settings.federated_token_file:
            return partial(WorkloadIdentityCredential, **options, token_file_path=path)
    raise unusable(
        "The cluster has no identityRef, and the worker has no credentials of its own",
        "Set identityRef, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and either AZURE_CLIENT_SECRET "
        "or AZURE_FEDERATED_TOKEN_FILE, or set AKSFLOW_WORKER_CREDENTIAL to cli or managed.",
    )


async def _secret_data(credential: Credential, read: SecretReader) -> dict[str, bytes]:
    if credential.secret is None:
        message = f"AzureClusterIdentity {credential.name} does not reference a Secret"
        raise unusable(message, "Set its spec.clientSecret.")
    return await read_secret_data(credential.secret, read, _secret_of(credential))


async def read_secret_data(
    reference: SecretRef, read: SecretReader, described: str
) -> dict[str, bytes]:
    """Returns a Secret's values. `described` names it in an error."""
    with calling_kubernetes(f"read {described}"):
        secret = await read(reference.namespace, reference.name)
    if secret is None:
        message = f"{described} does not exist"
        raise fail(ErrorClass.NEEDS_OPERATOR, "SecretNotFound", message, "Create it.")
    return {key: base64.b64decode(value) for key, value in (secret.get("data") or {}).items()}


def _pick(credential: Credential, data: dict[str, bytes], *keys: str) -> bytes:
    for key in keys:
        if data.get(key, b"").strip():
            return data[key]
    message = f"{_secret_of(credential)} has no value for the key {' or '.join(keys)}"
    raise fail(
        ErrorClass.NEEDS_OPERATOR, "SecretKeyMissing", message, f"Add the key {keys[0]} to it."
    )


def _secret_of(credential: Credential) -> str:
    assert credential.secret
    secret = f"Secret {credential.secret.namespace}/{credential.secret.name}"
    return f"{secret} of AzureClusterIdentity {credential.name}" if credential.name else secret


def _allowed_file(name: str, settings: AzureSettings) -> bytes:
    """Reads a certificate file. All errors look alike, so that certPath cannot probe the disk."""
    try:
        path = Path(name).resolve(strict=True)
        folders = [Path(folder).resolve() for folder in settings.credential_dirs]
        if any(map(path.is_relative_to, folders)) and path.is_file():
            return path.read_bytes()
    except (OSError, ValueError, RuntimeError):
        pass
    raise fail(
        ErrorClass.NEEDS_OPERATOR,
        "CertPathNotAllowed",
        f"certPath {name} is not a readable file in a folder that the worker may use",
        "Mount it in one of AKSFLOW_CREDENTIAL_DIRS, or put the certificate in a Secret.",
    )

"""Reads Azure from the command line, and turns failures into errors for the user."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import NoReturn, TypeVar

import structlog

from activities.arm import connection
from activities.auth.credentials import SecretReader
from activities.errors import FailureError
from activities.settings import AzureSettings
from cluster_model.contract.credentials import Credential, CredentialType
from cluster_model.contract.failure import Failure
from plumbing.errors import UserError
from plumbing.settings import load

T = TypeVar("T")

_NETWORK_ADVICE = "Check your network and proxy, and AKSFLOW_ARM_ENDPOINT if it is set."
_SIGN_IN_ADVICE = (
    "Run `az login`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and either AZURE_CLIENT_SECRET or "
    "AZURE_FEDERATED_TOKEN_FILE."
)


@asynccontextmanager
async def connect(read_secret: SecretReader) -> AsyncIterator[connection.Azure]:
    """Connects to Azure. Logging is off meanwhile, to keep it out of the command's output."""
    logging.getLogger("azure").addHandler(logging.NullHandler())
    previous = structlog.get_config()
    structlog.configure(processors=[_drop])
    try:
        async with connection.connect(_settings(), read_secret) as azure:
            yield azure
    finally:
        structlog.configure(**previous)


def _drop(*_: object) -> NoReturn:
    raise structlog.DropEvent


def _settings() -> AzureSettings:
    """The worker's settings, with every namespace trusted: the credentials are the user's own."""
    given = load(AzureSettings)
    secrets = (given.client_secret, given.client_certificate_path, given.federated_token_file)
    chosen = os.environ.get("AKSFLOW_WORKER_CREDENTIAL") or any(secrets)
    source = given.worker_credential if chosen else "cli"
    return given.model_copy(update={"trusted_namespaces": ("*",), "worker_credential": source})


def own_login(cloud: str) -> Credential:
    return Credential(type=CredentialType.WORKER, namespace="", name="your login", cloud=cloud)


async def ask(call: Awaitable[T], credential: Credential, request_timeout: float) -> T:
    try:
        async with asyncio.timeout(request_timeout):
            return await call
    except TimeoutError as error:
        raise UserError(
            f"Cannot reach Azure: no response within {request_timeout:g} s.\n"
            f"{_NETWORK_ADVICE} On a slow connection, increase --request-timeout."
        ) from error
    except FailureError as error:
        raise UserError(_explain(error.failure, credential)) from error


def _explain(failure: Failure, credential: Credential) -> str:
    """The message for a CLI user. The failure's own advice is meant for the worker's operator."""
    if failure.code.endswith("Unreachable"):
        return f"Cannot reach Azure. {failure.message}\n{_NETWORK_ADVICE}"
    if failure.code == "CredentialUnusable" and credential.type is CredentialType.WORKER:
        return f"Cannot sign in to Azure.\n{_SIGN_IN_ADVICE}\n({failure.message})"
    secret = credential.secret and f"the principal in Secret {credential.secret.name}"
    return f"Cannot read Azure as {credential.name or secret}. {failure}"

"""Signs in to Azure, and makes the GET requests of the checks."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

import jwt

from activities.arm.client import ArmClient
from activities.arm.connection import Azure
from activities.arm.routes import Service, segment
from activities.errors import FailureError, fail
from aksflow.doctor import credentials, identity
from aksflow.doctor.request import Request
from aksflow.doctor.results import Result, command, failed, passed
from cluster_model.contract import calls
from cluster_model.contract.credentials import Credential
from cluster_model.contract.desired import ClusterKey
from cluster_model.contract.failure import ErrorClass
from cluster_model.wire import Json

T = TypeVar("T")

_BAD_SECRET_CODES = (
    *("AADSTS7000215", "AADSTS7000222", "AADSTS700027"),
    *("SecretKeyMissing", "CredentialUnusable"),
)
_NOT_FEDERATED = ("AADSTS70021", "AADSTS700211", "AADSTS700213", "AADSTS70025")


@dataclass(frozen=True)
class Principal:
    object_id: str
    type: str

    def assign(self, role: str, scope: str, *more: str) -> str:
        """Returns the command that gives it a role."""
        return command(
            *("az", "role", "assignment", "create", "--assignee-object-id", self.object_id),
            *("--assignee-principal-type", self.type, "--role", role, "--scope", scope, *more),
        )


class Session:
    """Reads one subscription. A method raises `FailureError` if Azure refuses or times out."""

    def __init__(self, azure: Azure, credential: Credential, request: Request) -> None:
        self.azure, self.request = azure, request
        key = ClusterKey(namespace=credential.namespace, name="", uid="")
        self.access = calls.Access(key=key, credential=credential, location=request.location)
        self.scope = f"/subscriptions/{request.subscription}"
        self.principal = Principal("OBJECT_ID", "ServicePrincipal")

    @property
    def arm(self) -> ArmClient:
        # Signing in needs no subscription.
        return self.azure.arm(self.access, self.request.subscription or "none")

    async def sign_in(self) -> Result:
        signer = self.arm.identity
        token = await self.wait(signer.token(signer.cloud.scope))
        try:
            claims = jwt.decode(token.value, options={"verify_signature": False})
        except jwt.InvalidTokenError:  # A client may not rely on a token's format.
            return passed("Entra ID issued a token")
        # Only a token that is issued for a user has scopes.
        kind = "User" if "scp" in claims else "ServicePrincipal"
        self.principal = Principal(str(claims.get("oid", "OBJECT_ID")), kind)
        return passed(f"{kind} {self.principal.object_id} in tenant {claims.get('tid')}")

    async def get(self, path: str, api_version: str = Service.RESOURCES.api_version) -> Json:
        """Returns the body at a path below the subscription."""
        query = {"api-version": api_version}
        reading = self.arm.request(Service.RESOURCES, "GET", self._root + path, query)
        return (await self.wait(reading)).json

    async def list(self, path: str, api_version: str) -> list[Json]:
        query = {"api-version": api_version}
        return await self.wait(self.arm.list(Service.RESOURCES, self._root + path, query))

    async def wait(self, call: Awaitable[T], factor: int = 1) -> T:
        seconds = self.request.target.request_timeout * factor
        try:
            async with asyncio.timeout(seconds):
                return await call
        except TimeoutError:
            message = f"Azure did not answer within {seconds:g} s"
            raise fail(ErrorClass.TRANSIENT, "AzureUnreachable", message) from None

    @property
    def _root(self) -> str:
        return f"/subscriptions/{segment(self.request.subscription)}"


def describe(error: FailureError) -> str:
    """Returns the failure without its advice, which is meant for a cluster's status."""
    return str(error.failure.model_copy(update={"advice": ""}))


def unanswered(error: FailureError) -> Result:
    return failed(
        f"{describe(error)} Check the network and any proxy, or allow more time.",
        "export HTTPS_PROXY=URL",
        "export AKSFLOW_REQUEST_TIMEOUT=60s",
    )


def explain_sign_in(request: Request, credential: Credential, error: FailureError) -> Result:
    failure = error.failure
    if error.is_transient:
        return unanswered(error)
    if credential.secret and request.credential:
        return failed(str(failure), credentials.rewrite(request, credential))
    if credential.secret and failure.code in _BAD_SECRET_CODES:
        return failed(str(failure), identity.update_secret(request, credential))
    if credential.secret:
        return failed(str(failure), identity.edit(request, credential.namespace, credential.name))
    if failure.code in _NOT_FEDERATED:
        return failed(
            f"{describe(error)} Federate the identity with the worker's service account.",
            command(
                *("az", "identity", "federated-credential", "create", "--name", "aksflow"),
                *("--resource-group", "GROUP", "--identity-name", "IDENTITY", "--issuer", "URL"),
                *("--subject", "system:serviceaccount:NAMESPACE:SERVICE_ACCOUNT"),
                *("--audiences", "api://AzureADTokenExchange"),
            ),
        )
    variables = "export AZURE_TENANT_ID=TENANT AZURE_CLIENT_ID=CLIENT AZURE_CLIENT_SECRET=SECRET"
    if failure.code == "CredentialUnusable":
        message = (
            f"Cannot sign in as you. Use the Azure CLI, or a service principal. {describe(error)}"
        )
        return failed(message, "az login", variables)
    return failed(describe(error), variables)

"""Gets, caches and renews the access tokens of one `Credential`."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from typing import Any

from azure.core.credentials import AccessToken
from azure.core.exceptions import AzureError, ServiceRequestError, ServiceResponseError
from azure.core.pipeline.transport import AioHttpTransport

from activities.auth import credentials
from activities.errors import FailureError, fail
from activities.responses import parse_json, retry_after
from activities.settings import AzureSettings
from cluster_model.arm.errors import classify_entra
from cluster_model.contract.credentials import Credential
from cluster_model.contract.failure import ErrorClass

_SIGN_IN_SECONDS = 20
_MARGIN_SECONDS = 30


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    expires: float
    renew: float
    """Halfway through its lifetime, which leaves the other half to ride out an outage."""


class Identity:
    def __init__(
        self,
        credential: Credential,
        settings: AzureSettings,
        read_secret: credentials.SecretReader,
        transport: AioHttpTransport,
    ) -> None:
        credentials.check_trust(credential, settings)
        self.cloud = settings.cloud(credential.cloud)
        self._credential = credential
        self._settings = settings
        self._read_secret = read_secret
        self._transport = transport
        self._factory: credentials.Factory | None = None
        self._was_rejected = False
        self._tokens: dict[str, Token] = {}
        self._renewals: dict[str, asyncio.Task[Token]] = {}

    async def token(self, scope: str) -> Token:
        cached = self._tokens.get(scope)
        if cached and time.time() < cached.renew:
            return cached
        if scope not in self._renewals:
            self._renewals[scope] = asyncio.create_task(self._renew(scope))
        return await asyncio.shield(self._renewals[scope])

    async def get_token(self, *scopes: str, **_: Any) -> AccessToken:
        """Implements the SDK's `AsyncTokenCredential`."""
        token = await self.token(scopes[0])
        return AccessToken(token.value, int(token.expires))

    def drop(self, scope: str, refused: Token) -> None:
        if self._tokens.get(scope) is refused:
            del self._tokens[scope]
            self._was_rejected = True

    async def _renew(self, scope: str) -> Token:
        try:
            token = await self._sign_in(scope)
        except FailureError as error:
            cached, soon = self._tokens.get(scope), time.time() + _MARGIN_SECONDS
            if not (error.is_transient and cached and cached.expires > soon):
                raise
            token = replace(cached, renew=soon)
        finally:
            del self._renewals[scope]
        self._tokens[scope] = token
        return token

    async def _sign_in(self, scope: str) -> Token:
        """Reuses the loaded secret until it is rejected, to survive a Kubernetes outage."""
        if self._factory and not self._was_rejected:
            try:
                return await self._request(self._factory, scope)
            except FailureError as error:
                if error.is_transient:
                    raise
                self._was_rejected = True
        try:
            self._factory = await credentials.load(
                self._credential, self._settings, self._read_secret
            )
        except FailureError as error:
            if not (error.is_transient and self._factory):
                raise
        token = await self._request(self._factory, scope)
        self._was_rejected = False
        return token

    async def _request(self, factory: credentials.Factory, scope: str) -> Token:
        identity = credentials.describe(self._credential)
        try:
            # A new credential each time, because the SDK's token cache cannot be cleared.
            sdk = await asyncio.to_thread(factory, transport=self._transport, retry_total=0)
        except (ValueError, TypeError, OSError) as error:
            raise credentials.unusable(
                f"The credentials of {identity} cannot be used: {error}",
                "Check the tenant and client IDs. A certificate must be PEM or PKCS12, with its "
                "RSA private key and, if it is encrypted, the right password.",
            ) from None
        try:
            async with asyncio.timeout(_SIGN_IN_SECONDS), sdk:
                value, expires = await sdk.get_token(scope)
        except (AzureError, OSError) as error:
            raise _sign_in_failure(error, self._credential) from None
        now = time.time()
        return Token(value, expires, renew=now + (expires - now) / 2)


def _sign_in_failure(error: Exception, credential: Credential) -> FailureError:
    identity = credentials.describe(credential)
    if (response := getattr(error, "response", None)) is not None:
        body, wait = parse_json(response.text()), retry_after(response.headers)
        secret = identity if credential.aso_secret else ""
        return FailureError(classify_entra(response.status_code, body, wait, secret))
    message = f"Could not get a token for {identity}: {str(error) or 'the request timed out'}"
    unreachable = (ServiceRequestError, ServiceResponseError, TimeoutError)
    if isinstance(error, unreachable) or isinstance(error.__cause__, unreachable):
        advice = "If this persists, check the worker's network, proxy and CA settings."
        return fail(ErrorClass.TRANSIENT, "EntraUnreachable", message, advice)
    return credentials.unusable(message, "Check that the worker is set up for this identity type.")

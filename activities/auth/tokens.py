"""The tokens of one `Credential`. Nothing here is shared with any other."""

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
from cluster_model.contract.desired import Credential
from cluster_model.contract.failure import ErrorClass

_SIGN_IN_SECONDS = 20
_MARGIN_SECONDS = 30


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    expires: float
    renew: float
    """Halfway through its life, which leaves the other half for outages."""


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
        self._suspect = False
        self._tokens: dict[str, Token] = {}
        self._renewals: dict[str, asyncio.Task[Token]] = {}

    async def token(self, scope: str) -> Token:
        held = self._tokens.get(scope)
        if held and time.time() < held.renew:
            return held
        if scope not in self._renewals:
            self._renewals[scope] = asyncio.create_task(self._renew(scope))
        return await asyncio.shield(self._renewals[scope])

    async def get_token(self, *scopes: str, **_: Any) -> AccessToken:
        """What the SDK's clients expect of a credential."""
        token = await self.token(scopes[0])
        return AccessToken(token.value, int(token.expires))

    def drop(self, scope: str, refused: Token) -> None:
        if self._tokens.get(scope) is refused:
            del self._tokens[scope]
            self._suspect = True

    async def _renew(self, scope: str) -> Token:
        try:
            token = await self._sign_in(scope)
        except FailureError as error:
            held, soon = self._tokens.get(scope), time.time() + _MARGIN_SECONDS
            if not (error.is_transient and held and held.expires > soon):
                raise
            token = replace(held, renew=soon)
        finally:
            del self._renewals[scope]
        self._tokens[scope] = token
        return token

    async def _sign_in(self, scope: str) -> Token:
        """What was read before is used until it is refused, so Kubernetes may be down meanwhile."""
        if self._factory and not self._suspect:
            try:
                return await self._request(self._factory, scope)
            except FailureError as error:
                if error.is_transient:
                    raise
                self._suspect = True
        try:
            self._factory = await credentials.load(
                self._credential, self._settings, self._read_secret
            )
        except FailureError as error:
            if not (error.is_transient and self._factory):
                raise
        token = await self._request(self._factory, scope)
        self._suspect = False
        return token

    async def _request(self, factory: credentials.Factory, scope: str) -> Token:
        who = self._credential.name or "the worker"
        try:
            # A new one each time, because the SDK's own token cache cannot be emptied.
            sdk = await asyncio.to_thread(factory, transport=self._transport, retry_total=0)
        except (ValueError, TypeError, OSError) as error:
            raise credentials.unusable(
                f"The credentials of {who} cannot be used: {error}",
                "Check the tenant and client IDs. A certificate must be PEM or PKCS12, with its "
                "RSA private key and, if it is encrypted, the right password.",
            ) from None
        try:
            async with asyncio.timeout(_SIGN_IN_SECONDS), sdk:
                value, expires = await sdk.get_token(scope)
        except (AzureError, OSError) as error:
            raise _explain(error, who) from None
        now = time.time()
        return Token(value, expires, renew=now + (expires - now) / 2)


def _explain(error: Exception, who: str) -> FailureError:
    if (response := getattr(error, "response", None)) is not None:
        body, wait = parse_json(response.text()), retry_after(response.headers)
        return FailureError(classify_entra(response.status_code, body, wait))
    message = f"Could not get a token for {who}: {str(error) or 'no answer in time'}"
    unreachable = (ServiceRequestError, ServiceResponseError, TimeoutError)
    if isinstance(error, unreachable) or isinstance(error.__cause__, unreachable):
        advice = "If this lasts, check the worker's network, proxy and CA settings."
        return fail(ErrorClass.TRANSIENT, "EntraUnreachable", message, advice)
    return credentials.unusable(message, "Check that the worker is set up for this identity type.")

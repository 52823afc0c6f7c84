"""The state that a process's calls to Azure share: session, tokens, clients and rate limits.

Every activity is a plain function of an `Azure` and its input, so it also runs without Temporal:

    async with connect(settings, partial(kube.get, SECRETS)) as azure:
        observation = await observe(azure, Observe(access=access, refs=refs))
"""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from functools import lru_cache
from typing import Any
from weakref import WeakValueDictionary

import aiohttp
from azure.core.pipeline.transport import AioHttpTransport
from cachetools import TTLCache

from activities.arm import pipeline
from activities.arm.client import ArmClient
from activities.arm.rate_limits import RateLimiter
from activities.arm.routes import PREVIEW_API_VERSION, segment
from activities.arm.singleflight import SingleFlight
from activities.auth.credentials import SecretReader, check_scope, client_secret
from activities.auth.protected_settings import ObjectReader, no_object
from activities.auth.secret_values import SecretValues
from activities.auth.tokens import Identity
from activities.settings import AzureSettings
from cluster_model.contract.calls import Access
from cluster_model.contract.credentials import Credential
from cluster_model.names import region_name

_MAX_IDENTITIES = 4096
_MAX_CLIENTS = 1024
_MAX_CACHE_ENTRIES = 128


class Azure:
    def __init__(
        self,
        settings: AzureSettings,
        read_secret: SecretReader,
        session: aiohttp.ClientSession,
        read_object: ObjectReader = no_object,
    ) -> None:
        self.settings = settings
        self._read_secret, self._read_object = read_secret, read_object
        self._transport = AioHttpTransport(
            session=session, session_owner=False, connection_timeout=10
        )
        self._rate_limiter = RateLimiter(settings.azure_speed)
        self._singleflight = SingleFlight()
        self._caches: dict[str, TTLCache[Hashable, Any]] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # Keyed by the whole credential, so tokens are never shared and a rotation signs in again.
        self._identities = lru_cache(_MAX_IDENTITIES)(self._new_identity)
        self._clients = lru_cache(_MAX_CLIENTS)(self._new_client)

    def arm(self, access: Access, subscription: str) -> ArmClient:
        segment(subscription)
        check_scope(access.credential, access.key.namespace)
        return ArmClient(
            identity=self._identities(access.credential),
            subscription=subscription,
            region=region_name(access.location),
            preview=access.preview,
            urgent=not access.background,
            clients=self._clients,
            rate_limiter=self._rate_limiter,
            singleflight=self._singleflight,
            secrets=self.secret_values(access) if access.secrets else None,
            own_version=access.own_version,
        )

    def secret_values(self, access: Access) -> SecretValues:
        return SecretValues(access, self._read_secret, self._read_object)

    async def client_secret(self, access: Access) -> str:
        """Returns the credential's client secret, if any, under the trust rules of sign-in."""
        check_scope(access.credential, access.key.namespace)
        return await client_secret(access.credential, self.settings, self._read_secret)

    def scaled(self, seconds: float, at_least: float = 0) -> float:
        """Converts seconds of Azure time to real seconds. They differ only on the simulator."""
        return max(seconds / self.settings.azure_speed, at_least)

    def cache(self, name: str, ttl: float) -> TTLCache[Hashable, Any]:
        """Returns the named cache, whose entries expire after `ttl` seconds of Azure time."""
        if name not in self._caches:
            self._caches[name] = TTLCache(_MAX_CACHE_ENTRIES, self.scaled(ttl))
        return self._caches[name]

    def lock(self, key: str) -> asyncio.Lock:
        """Returns this process's lock for a resource."""
        return self._locks.setdefault(key, asyncio.Lock())

    def _new_identity(self, credential: Credential) -> Identity:
        return Identity(credential, self.settings, self._read_secret, self._transport)

    def _new_client(
        self, identity: Identity, subscription: str, of_class: type, preview: bool
    ) -> Any:
        return of_class(
            identity,
            subscription,
            base_url=identity.cloud.arm,
            credential_scopes=[identity.cloud.scope],
            policies=pipeline.policies(identity, self.settings.max_api_versions),
            transport=self._transport,
            **({"api_version": PREVIEW_API_VERSION} if preview else {}),
        )


@asynccontextmanager
async def connect(
    settings: AzureSettings, read_secret: SecretReader, read_object: ObjectReader = no_object
) -> AsyncIterator[Azure]:
    async with pipeline.open_session(settings) as session:
        yield Azure(settings, read_secret, session, read_object)

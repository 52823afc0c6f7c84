"""The ARM client. Each call is rate limited, sent once with a timeout, and returns plain JSON.

The SDK builds and sends each request. We take the raw reply from its response hook, because its
models cost more CPU than the call itself and its pollers cannot outlive a process.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from http import HTTPStatus
from typing import Any, Self, TypeVar

import aiohttp
import structlog
from azure.core.exceptions import (
    AzureError,
    DeserializationError,
    HttpResponseError,
    ServiceRequestError,
    ServiceResponseError,
)
from azure.core.rest import HttpRequest
from yarl import URL

from activities import metrics
from activities.arm.rate_limits import DEFAULT_RETRY_AFTER, RateLimiter, scopes_of
from activities.arm.reply import Reply, unexpected
from activities.arm.routes import (
    PREVIEW_API_VERSION,
    ROUTES,
    ArmAction,
    Service,
    path_of,
    sdk_client,
    segment,
)
from activities.arm.singleflight import SingleFlight
from activities.auth.secret_values import SecretValues
from activities.auth.tokens import Identity
from activities.errors import FailureError, fail
from activities.responses import parse_json, retry_after
from cluster_model.arm.api_versions import may_lack_fields_of
from cluster_model.arm.errors import classify, means_absent, with_own_version
from cluster_model.contract.calls import Verb
from cluster_model.contract.failure import ErrorClass
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.types import TYPES, listed_in
from cluster_model.wire import Json

REQUEST_SECONDS = 45
_MAX_PAGES = 1000

T = TypeVar("T")
log = structlog.get_logger()


@dataclass(frozen=True)
class ArmClient:
    """A client for one identity and one subscription."""

    identity: Identity
    subscription: str
    region: str
    preview: bool
    urgent: bool
    clients: Callable[[Identity, str, type, bool], Any]
    rate_limiter: RateLimiter
    singleflight: SingleFlight
    secrets: SecretValues | None = None
    """Set if the call's resource has fields that come from Secrets."""
    own_version: tuple[Kind, str] | None = None

    @property
    def low_priority(self) -> Self:
        """A copy whose calls leave part of each rate limit free for user-requested changes."""
        return replace(self, urgent=False)

    def path(self, group: str | None = None) -> str:
        """Returns the quoted ID of the subscription, or of one of its resource groups."""
        subscription = f"/subscriptions/{segment(self.subscription)}"
        return subscription if group is None else f"{subscription}/resourceGroups/{segment(group)}"

    def client(self, service: Service, preview: bool = False) -> Any:
        return self.clients(self.identity, self.subscription, service.client, preview)

    async def shared(
        self, what: Hashable, fetch: Callable[[], Awaitable[T]], within: float = 0
    ) -> T:
        """Shares one `fetch` among concurrent callers. See `SingleFlight.read`."""
        key = (self.identity, self.subscription, self.region, self.preview, self.urgent, what)
        return await self.singleflight.read(key, fetch, within)

    def version_for(self, action: ArmAction, kind: Kind) -> str:
        """Returns the api-version of a resource's own entry for its writes, and otherwise ours.

        A read uses the entry's if that may show more, but not where one body holds several entries.
        """
        usual = self.usual_version(kind)
        if self.own_version is None or self.own_version[0] is not kind:
            return usual
        own, stands_alone = self.own_version[1], not (TYPES[kind].listing or listed_in(kind))
        reads_more = action is ArmAction.GET and stands_alone and may_lack_fields_of(usual, own)
        return own if action.name in Verb.__members__ or reads_more else usual

    async def act(
        self,
        action: ArmAction,
        ref: Ref,
        body: Json | None = None,
        *,
        version: str = "",
        **options: Any,
    ) -> Reply:
        """Calls a resource. `options` are the SDK's, and only `headers` apply to every version."""
        version = version or self.version_for(action, ref.kind)
        try:
            return await self._act(action, ref, body, version, options)
        except FailureError as error:
            if version == self.usual_version(ref.kind):
                raise
            failure = with_own_version(error.failure, version)
            raise FailureError(failure, status=error.status, absent=error.absent) from error

    def usual_version(self, kind: Kind) -> str:
        """Returns the type's api-version, for a resource that has none of its own."""
        route = ROUTES[kind]
        return PREVIEW_API_VERSION if self.preview and route.has_preview else route.api_version

    async def _act(
        self, action: ArmAction, ref: Ref, body: Json | None, version: str, options: Json
    ) -> Reply:
        route, path = ROUTES[ref.kind], path_of(ref) + action.suffix
        any_404 = ref.type.api.any_404_means_absent
        if not route.operations or version != self.usual_version(ref.kind):
            query, headers = {"api-version": version}, options.get("headers")
            request = HttpRequest(action.method, path, params=query, json=body, headers=headers)
            send = partial(self.client(route.service).send_request, request, stream=True)
            return await self.call(action.method, path, send, any_404_means_absent=any_404)
        of_class, preview = await sdk_client(route.service), self.preview and route.has_preview
        client = self.clients(self.identity, self.subscription, of_class, preview)
        if ref.type.api.api_version:
            options["params"] = {"api-version": version}
        operations = getattr(client, route.operations)
        name = next(name for name in action.sdk_names if hasattr(operations, name))
        if name.startswith("begin_"):
            options["polling"] = False
        elif action is not ArmAction.DELETE:
            options["stream"] = True
        arguments = [ref.group, *ref.names, *([] if body is None else [body])]
        operation = partial(getattr(operations, name), *arguments, **options)
        return await self.call(action.method, path, operation, any_404_means_absent=any_404)

    async def request(
        self,
        service: Service,
        method: str,
        url: str,
        query: dict[str, str] | None = None,
        body: Json | None = None,
        headers: dict[str, str] | None = None,
    ) -> Reply:
        """Sends a request to a quoted path, or to a URL that ARM returned."""
        try:
            path = URL(url).raw_path
        except ValueError:
            raise fail(
                ErrorClass.NEEDS_OPERATOR, "ForeignHost", "Azure returned a malformed URL"
            ) from None
        request = HttpRequest(method, url, params=query, json=body, headers=headers)
        send = partial(self.client(service).send_request, request, stream=True)
        return await self.call(method, path, send)

    async def get(self, service: Service, path: str) -> Json:
        """Reads a quoted path that is not a `Ref`'s, with the service's api-version."""
        return (await self.request(service, "GET", path, {"api-version": service.api_version})).json

    async def list(
        self,
        service: Service,
        path: str,
        query: dict[str, str] | None = None,
        keep: Callable[[Json], Json] = lambda item: item,
    ) -> list[Json]:
        """Returns the items of all pages. `keep` trims each item, for very large lists."""
        items: list[Json] = []
        query = {"api-version": service.api_version, **(query or {})}
        for _ in range(_MAX_PAGES):
            page = (await self.request(service, "GET", path, query)).json
            if not isinstance(page.get("value"), list):
                raise unexpected("Azure returned a list page without a `value` array")
            items += map(keep, page["value"])
            if not page.get("nextLink"):
                return items
            path, query = page["nextLink"], None
        raise unexpected(f"Azure returned a list of more than {_MAX_PAGES} pages")

    async def call(
        self,
        method: str,
        path: str,
        operation: Callable[..., Awaitable[Any]],
        *,
        any_404_means_absent: bool = False,
    ) -> Reply:
        """Runs an SDK operation, rate limited by its method and path. Raises unless it is 2xx."""
        scopes = scopes_of(method, path, self.subscription, self.region)
        await self.rate_limiter.acquire(scopes, urgent=self.urgent)
        started = time.monotonic()
        try:
            reply = await _exchange(operation)
        except (ServiceRequestError, ServiceResponseError, aiohttp.ClientError, OSError) as error:
            metrics.ARM_REQUESTS.labels(method, 0).inc()
            raise _unreachable(error, method) from error
        metrics.ARM_REQUESTS.labels(method, reply.status).inc()
        if self.secrets:
            # Azure checks an update together with what it has stored.
            may_quote = method in ("PUT", "PATCH") or reply.status < HTTPStatus.MULTIPLE_CHOICES
            body = await self.secrets.redacted(reply.body, may_quote=may_quote)
            reply = replace(reply, body=body)
        (log.debug if method == "GET" else log.info)(
            "Called Azure",
            method=method,
            path=path,
            status=reply.status,
            request_id=reply.request_id,
            seconds=round(time.monotonic() - started, 3),
        )
        if reply.status < HTTPStatus.MULTIPLE_CHOICES:
            return reply
        throttled = reply.status == HTTPStatus.TOO_MANY_REQUESTS
        wait = retry_after(reply.headers) or (DEFAULT_RETRY_AFTER if throttled else 0)
        failure = classify(reply.status, reply.body, reply.request_id, wait)
        if throttled and failure.error_class is ErrorClass.TRANSIENT:
            self.rate_limiter.throttled(scopes, failure.code, wait)
        absent = means_absent(reply.status, reply.body, any_code=any_404_means_absent)
        raise FailureError(failure, status=reply.status, absent=absent)


async def _exchange(operation: Callable[..., Awaitable[Any]]) -> Reply:
    seen: list[Any] = []
    async with asyncio.timeout(REQUEST_SECONDS):
        # The SDK raises for any status that it does not expect. `call` classifies the reply.
        with suppress(HttpResponseError, DeserializationError):
            await operation(raw_response_hook=seen.append)
        if not seen:
            raise ServiceResponseError("the reply could not be read")
        response = seen[-1].http_response
        try:
            content = response.content if response.is_stream_consumed else await response.read()
        except AzureError as error:
            raise ServiceResponseError("the reply was truncated") from error
    return Reply(response.status_code, response.headers, parse_json(content))


def _unreachable(error: Exception, method: str) -> FailureError:
    unsent = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
    return fail(
        ErrorClass.TRANSIENT,
        "AzureUnreachable",
        f"Azure did not answer: {str(error) or 'the request timed out'}",
        "If this persists, check the worker's network, proxy and CA settings.",
        refused=method == "GET" or isinstance(error.__cause__, unsent),
    )

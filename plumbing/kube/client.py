"""The verbs of the Kubernetes API, over one HTTP session."""

import builtins
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

import aiohttp
from yarl import URL

from plumbing.kube.access import Access
from plumbing.kube.errors import (
    KubeError,
    KubeUnreachableError,
    from_reply,
    from_status,
    means_absent,
)
from plumbing.kube.resources import Object, Resource

FIELD_MANAGER = "aksflow"
PAGE_SIZE = 500
WATCH_SECONDS = 300

_REQUEST_TIMEOUT = aiohttp.ClientTimeout(total=30, sock_connect=5)
# Longer than the server's timeout, so it fires only on a connection that died silently.
_WATCH_TIMEOUT = aiohttp.ClientTimeout(total=WATCH_SECONDS + 30, sock_connect=5)
_NOT_PLAIN_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_MANAGER_QUERY = {"fieldManager": FIELD_MANAGER}
_JSON = "application/json"
_METADATA = f"{_JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
_METADATA_LIST = f"{_JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"


class Kube:
    def __init__(self, session: aiohttp.ClientSession, access: Access) -> None:
        self._session = session
        self._access = access

    @property
    def server(self) -> str:
        return self._access.server

    async def get(
        self, resource: Resource, namespace: str | None, name: str, *, metadata_only: bool = False
    ) -> Object | None:
        """Returns the object, or None if the API server itself says that it does not exist."""
        accept = _METADATA if metadata_only else _JSON
        try:
            return await self.request("GET", resource.path(namespace, name), accept=accept)
        except KubeError as error:
            if means_absent(error):
                return None
            raise

    async def list(
        self,
        resource: Resource,
        namespace: str | None = None,
        *,
        metadata_only: bool = False,
        label_selector: str | None = None,
        field_selector: str | None = None,
        cached: bool = False,
    ) -> tuple[builtins.list[Object], str]:
        """Returns every item, and the resource version from which to watch.

        A `cached` list costs the server far less, and may lag as a watch does.
        """
        query = {"limit": str(PAGE_SIZE), **_selectors(label_selector, field_selector)}
        if cached:
            query["resourceVersion"] = "0"
        accept = _METADATA_LIST if metadata_only else _JSON
        items: builtins.list[Object] = []
        while True:
            page = await self.request("GET", resource.path(namespace), query=query, accept=accept)
            items += [_typed(item, resource) for item in page.get("items") or ()]
            if not (token := page["metadata"].get("continue")):
                return items, page["metadata"]["resourceVersion"]
            query["continue"] = token
            query.pop("resourceVersion", None)

    async def watch(
        self,
        resource: Resource,
        namespace: str | None,
        resource_version: str,
        *,
        metadata_only: bool = False,
        label_selector: str | None = None,
        field_selector: str | None = None,
    ) -> AsyncGenerator[tuple[str, Object], None]:
        """Yields ADDED, MODIFIED, DELETED and BOOKMARK events, until the server ends the watch.

        Resume from the last resource version seen. On `KubeError` 410, list again.
        """
        query = {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": resource_version,
            "timeoutSeconds": str(WATCH_SECONDS),
            **_selectors(label_selector, field_selector),
        }
        headers = {"Accept": _METADATA if metadata_only else _JSON}
        path = resource.path(namespace)
        async with self._send("GET", path, query, headers, None, _WATCH_TIMEOUT) as response:
            pending = bytearray()
            async for chunk in response.content.iter_any():
                pending += chunk
                if b"\n" not in chunk:
                    continue
                *lines, pending = pending.split(b"\n")
                for event in map(json.loads, filter(None, lines)):
                    if event["type"] == "ERROR":
                        raise from_status(event["object"], HTTPStatus.INTERNAL_SERVER_ERROR)
                    yield event["type"], _typed(event["object"], resource)

    async def create(
        self, resource: Resource, namespace: str | None, body: Mapping[str, Any]
    ) -> Object:
        return await self.request(
            "POST", resource.path(namespace), body=_typed(body, resource), query=_MANAGER_QUERY
        )

    async def replace(
        self, resource: Resource, namespace: str | None, name: str, body: Mapping[str, Any]
    ) -> Object:
        return await self.request(
            "PUT", resource.path(namespace, name), body=_typed(body, resource), query=_MANAGER_QUERY
        )

    async def merge_patch(
        self,
        resource: Resource,
        namespace: str | None,
        name: str,
        patch: Mapping[str, Any],
        *,
        subresource: str | None = None,
        metadata_only: bool = False,
    ) -> Object:
        return await self.request(
            "PATCH",
            resource.path(namespace, name, subresource),
            body=patch,
            query=_MANAGER_QUERY,
            accept=_METADATA if metadata_only else _JSON,
            content_type="application/merge-patch+json",
        )

    async def apply(
        self, resource: Resource, namespace: str | None, name: str, body: Mapping[str, Any]
    ) -> Object:
        """Server-side apply, forced. It creates a missing object unless the body carries a UID."""
        return await self.request(
            "PATCH",
            resource.path(namespace, name),
            body=_typed(body, resource),
            query={**_MANAGER_QUERY, "force": "true"},
            content_type="application/apply-patch+yaml",
        )

    async def delete(
        self,
        resource: Resource,
        namespace: str | None,
        name: str,
        *,
        uid: str | None = None,
        resource_version: str | None = None,
    ) -> bool:
        """Returns False if it was already gone. A `uid` or `resource_version` mismatch is a 409."""
        preconditions = {"uid": uid, "resourceVersion": resource_version}
        options = {
            "preconditions": {field: value for field, value in preconditions.items() if value}
        }
        try:
            await self.request("DELETE", resource.path(namespace, name), body=options)
        except KubeError as error:
            if means_absent(error):
                return False
            raise
        return True

    async def request(
        self,
        method: str,
        path: str,
        *,
        body: object = None,
        query: Mapping[str, str] | None = None,
        accept: str = _JSON,
        content_type: str = _JSON,
    ) -> Object:
        """Sends any request with a JSON reply, such as `/version`. The path must be quoted."""
        headers = {"Accept": accept, "Content-Type": content_type}
        data = None if body is None else _encode(body)
        async with self._send(method, path, query, headers, data, _REQUEST_TIMEOUT) as response:
            reply: Object = await response.json()
            return reply

    @asynccontextmanager
    async def _send(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None,
        headers: Mapping[str, str],
        data: bytes | None,
        limits: aiohttp.ClientTimeout,
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        try:
            async with self._session.request(
                method,
                URL(self.server + path, encoded=True).with_query(query),
                headers={**headers, **await self._access.headers()},
                data=data,
                timeout=limits,
                allow_redirects=False,
                **self._access.transport,
            ) as response:
                if response.status == HTTPStatus.UNAUTHORIZED:
                    self._access.expire()
                if response.status >= HTTPStatus.MULTIPLE_CHOICES:
                    raise from_reply(response.status, await response.text(errors="replace"))
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            detail = str(error) or type(error).__name__
            raise KubeUnreachableError(
                f"The Kubernetes API at {self.server} did not answer: {detail}"
            ) from error
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise KubeUnreachableError(
                f"The reply from {self.server} is not JSON. Check any proxy in front of the "
                "Kubernetes API."
            ) from error


@asynccontextmanager
async def connect(
    kubeconfig: str | Path | None = None, context: str | None = None
) -> AsyncIterator[Kube]:
    """Uses the file given, else KUBECONFIG, else the pod's service account, else ~/.kube/config."""
    access = await Access.discover(kubeconfig, context)
    # Unlimited, because each watch occupies a connection and would starve the other calls.
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        # Compressing a fleet's lists takes longer than sending them.
        headers={"User-Agent": FIELD_MANAGER, "Accept-Encoding": "identity"},
        trust_env=access.may_use_proxy,
    ) as session:
        yield Kube(session, access)


def _encode(body: object) -> bytes:
    """Returns JSON that is also YAML, for apply: no escaped emoji and no raw control codes."""
    text = json.dumps(body, ensure_ascii=False)
    return _NOT_PLAIN_YAML.sub(lambda m: f"\\u{ord(m[0]):04x}", text).encode(errors="replace")


def _selectors(labels: str | None, fields: str | None) -> dict[str, str]:
    selectors = {"labelSelector": labels, "fieldSelector": fields}
    return {name: selector for name, selector in selectors.items() if selector}


def _typed(item: Mapping[str, Any], resource: Resource) -> Object:
    """Adds apiVersion and kind, which items of built-in lists lack and writes need."""
    return {"apiVersion": resource.api_version, "kind": resource.kind, **item}

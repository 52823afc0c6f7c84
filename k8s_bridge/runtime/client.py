"""Reads and writes outside the watches. Each has a timeout, and its result updates the store."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus

import structlog

from cluster_model.contract.desired import ClusterKey
from cluster_model.frontends.metadata import Key, key_of, uid_of, version_of
from cluster_model.wire import Json
from k8s_bridge.kinds import INPUTS, METADATA_ONLY, control_plane_keys
from k8s_bridge.runtime.edits import Create, Delete, Edit, Patch
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.work_queue import TransientError
from plumbing.kube import EVENTS, Kube, KubeError, KubeUnreachableError, Resource
from plumbing.tasks import until_all_end

REQUEST_SECONDS = 5
_MAX_CONCURRENT = 8
_ATTEMPTS = 6
_TRANSIENT = (HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS, *range(500, 600))

log = structlog.get_logger()


class StaleError(TransientError):
    """A write conflicted. The store now has the newer object, so the caller can decide again."""


class KubeClient:
    def __init__(self, kube: Kube, store: Store, resources: Mapping[str, Resource]) -> None:
        self._kube = kube
        self._store = store
        self._resources = resources

    async def read(self, key: Key, *, content: bool = False) -> Json | None:
        """The live object, with the fields that the store drops.

        With `content`, a Secret or a ConfigMap is read whole, and the store keeps its public part.
        """
        cached, is_input = self._store.get(key), content and key.kind in INPUTS
        if cached is None and key.kind in self._store.unwatched:
            return None
        async with _kube_call():
            live = await self._kube.get(
                self._resources[key.kind],
                key.namespace,
                key.name,
                metadata_only=key.kind in METADATA_ONLY and not is_input,
            )
        if live and cached and version_of(live) < version_of(cached):
            self._store.upsert_restored(key.kind, live)
        elif live:
            self._store.upsert(key.kind, live)
        elif cached:
            self._store.tombstone(cached)
        if live and is_input:
            self._store.keep_content(key.kind, live)
        return live

    async def read_each(self, keys: Iterable[Key], *, content: bool = False) -> None:
        """Brings the store up to date on these objects."""
        semaphore = asyncio.Semaphore(_MAX_CONCURRENT)

        async def one(key: Key) -> None:
            async with semaphore:
                await self.read(key, content=content)

        await until_all_end(*map(one, keys))

    async def read_control_plane(self, key: ClusterKey) -> Json | None:
        """The live control plane. None if it was deleted, even if another now has its name."""
        for candidate in self._candidates(key):
            if (live := await self.read(candidate)) and uid_of(live) == key.uid:
                return live
        return None

    async def read_all(self, kind: str, scopes: Iterable[str | None]) -> list[Json]:
        items: list[Json] = []
        for scope in () if kind in self._store.unwatched else scopes:
            async with _kube_call(6 * REQUEST_SECONDS if scope is None else REQUEST_SECONDS):
                items += (await self._kube.list(self._resources[kind], scope))[0]
        return items

    async def refresh(self, kinds: Iterable[str], scopes: Sequence[str | None]) -> None:
        """Brings the store up to date on the objects of these kinds that exist."""
        for kind in kinds:
            for obj in await self.read_all(kind, scopes):
                self._store.upsert(kind, obj)

    async def refresh_labelled(self, kind: str, namespace: str, selector: str) -> list[Key]:
        """Brings the store up to date on the objects that match, and returns their keys."""
        if kind in self._store.unwatched:
            return []
        async with _kube_call():
            resource = self._resources[kind]
            items, _ = await self._kube.list(resource, namespace, label_selector=selector)
        for obj in items:
            self._store.upsert(kind, obj)
        return list(map(key_of, items))

    async def serves(self, kind: str) -> bool:
        """Whether the API server has the kind's group. Asking needs no permission."""
        async with _kube_call():
            groups = (await self._kube.request("GET", "/apis"))["groups"]
        return any(group["name"] == self._resources[kind].group for group in groups)

    async def annotate(self, key: ClusterKey, name: str, value: str) -> bool:
        """Annotates the control plane, at any resource version. False if it has been deleted."""
        body = {"metadata": {"uid": key.uid, "annotations": {name: value}}}
        for candidate in self._candidates(key):
            try:
                await self._merge(candidate, body)
            except KubeError:
                if (live := await self.read(candidate)) and uid_of(live) == key.uid:
                    raise
            else:
                return True
        return False

    async def record(self, event: Json) -> None:
        """Creates an Event, best effort. It may exist, or its namespace may be terminating."""
        try:
            async with _kube_call():
                await self._kube.create(EVENTS, event["metadata"]["namespace"], event)
        except (KubeError, TransientError) as error:
            log.debug("Event not written", error=str(error))

    async def apply(self, edits: Sequence[Edit]) -> Exception | None:
        """Applies the edits and returns an error, if any. A conflict is returned last.

        A rejected edit does not stop the others, but an outage does.
        """
        semaphore = asyncio.Semaphore(_MAX_CONCURRENT)
        errors: list[Exception] = []

        async def one(edit: Edit) -> None:
            async with semaphore:
                if any(type(error) is TransientError for error in errors):
                    return
                try:
                    await self._write(edit)
                except (KubeError, TransientError) as error:
                    errors.append(error)

        await asyncio.gather(*map(one, edits))
        return min(errors, key=lambda error: isinstance(error, StaleError), default=None)

    async def retry_on_conflict(self, decide: Callable[[], Sequence[Edit]]) -> None:
        """Applies the edits that `decide` returns, and calls it again after a conflict."""
        for _ in range(_ATTEMPTS):
            error = await self.apply(decide())
            if not isinstance(error, StaleError):
                break
        if error:
            raise error

    def _candidates(self, key: ClusterKey) -> list[Key]:
        """Where the control plane may be. An object's kind never changes, so the cache can tell."""
        keys = [one for one in control_plane_keys(key) if one.kind not in self._store.unwatched]
        known = [one for one in keys if (obj := self._store.get(one)) and uid_of(obj) == key.uid]
        return known or keys

    async def _write(self, edit: Edit) -> None:
        key = key_of(edit.target)
        try:
            match edit:
                case Patch(target, body):
                    # On /status the API server ignores a UID, but never a resource version.
                    version = {"resourceVersion": target["metadata"]["resourceVersion"]}
                    await self._merge(key, {**body, "metadata": body.get("metadata", {}) | version})
                case Delete(target):
                    async with _kube_call():
                        await self._kube.delete(
                            self._resources[key.kind],
                            key.namespace,
                            key.name,
                            uid=uid_of(target),
                            resource_version=target["metadata"]["resourceVersion"],
                        )
                    await self.read(key)
                case Create(target):
                    async with _kube_call():
                        resource = self._resources[key.kind]
                        created = await self._kube.create(resource, key.namespace, target)
                    self._store.upsert(key.kind, created)
        except KubeError as error:
            if error.status not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
                raise
            await self.read(key)
            raise StaleError(str(error)) from error

    async def _merge(self, key: Key, body: Json) -> None:
        async with _kube_call():
            reply = await self._kube.merge_patch(
                self._resources[key.kind],
                key.namespace,
                key.name,
                body,
                subresource="status" if "status" in body else None,
                metadata_only=key.kind in METADATA_ONLY,
            )
        self._store.upsert(key.kind, reply)


@asynccontextmanager
async def _kube_call(seconds: float = REQUEST_SECONDS) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise TransientError(f"The Kubernetes API did not respond in {seconds} s") from error
    except KubeUnreachableError as error:
        raise TransientError(str(error)) from error
    except KubeError as error:
        if error.status in _TRANSIENT or error.reason == "NotServed":
            raise TransientError(f"The Kubernetes API is not ready: {error}") from error
        raise

"""Every read and write outside the watches: quick to give up, guarded, and fed to the store."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus

import structlog

from cluster_model.contract.desired import ClusterKey
from cluster_model.wire import Json
from k8s_bridge.kinds import CONTROL_PLANE, METADATA_ONLY, Key, key_of, uid_of, version_of
from k8s_bridge.runtime.edits import Delete, Edit, Patch
from k8s_bridge.runtime.store import Store
from k8s_bridge.runtime.work_queue import TransientError
from plumbing.kube import EVENTS, Kube, KubeError, KubeUnreachableError, Resource

REQUEST_SECONDS = 5
_WRITES_AT_ONCE = 8
_ATTEMPTS = 6
_PASSING = (HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS, *range(500, 600))

log = structlog.get_logger()


class StaleError(TransientError):
    """The object had changed. The store now holds the newer one, so decide again."""


class KubeClient:
    def __init__(self, kube: Kube, store: Store, resources: Mapping[str, Resource]) -> None:
        self._kube = kube
        self._store = store
        self._resources = resources

    async def read(self, key: Key) -> Json | None:
        """The object as it is now, and whole."""
        held = self._store.get(key)
        async with _answered():
            live = await self._kube.get(
                self._resources[key.kind],
                key.namespace,
                key.name,
                metadata_only=key.kind in METADATA_ONLY,
            )
        if live and held and version_of(live) < version_of(held):
            self._store.rewind(key.kind, live)
        elif live:
            self._store.upsert(key.kind, live)
        elif held:
            self._store.tombstone(held)
        return live

    async def read_each(self, keys: Iterable[Key]) -> None:
        """Brings the store up to date on these objects."""
        turns = asyncio.Semaphore(_WRITES_AT_ONCE)

        async def one(key: Key) -> None:
            async with turns:
                await self.read(key)

        for outcome in await asyncio.gather(*map(one, keys), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome

    async def read_control_plane(self, key: ClusterKey) -> Json | None:
        """None also when a namesake has taken its place."""
        live = await self.read(Key(CONTROL_PLANE, key.namespace, key.name))
        return live if live and uid_of(live) == key.uid else None

    async def read_all(self, kind: str, scopes: Iterable[str | None]) -> list[Json]:
        items: list[Json] = []
        for scope in scopes:
            async with _answered(6 * REQUEST_SECONDS if scope is None else REQUEST_SECONDS):
                items += (await self._kube.list(self._resources[kind], scope))[0]
        return items

    async def annotate(self, key: ClusterKey, name: str, value: str) -> bool:
        """Whatever else has changed on the control plane. False if it is gone."""
        body = {"metadata": {"uid": key.uid, "annotations": {name: value}}}
        try:
            await self._merge(Key(CONTROL_PLANE, key.namespace, key.name), body)
        except KubeError:
            if await self.read_control_plane(key):
                raise
            return False
        return True

    async def record(self, event: Json) -> None:
        """An Event is a courtesy. It may exist already, or its namespace may be terminating."""
        try:
            async with _answered():
                await self._kube.create(EVENTS, event["metadata"]["namespace"], event)
        except (KubeError, TransientError) as error:
            log.debug("Event not written", error=str(error))

    async def apply(self, edits: Sequence[Edit]) -> Exception | None:
        """Tries every edit, so that one object's trouble spares the rest, and gives the worst."""
        turns = asyncio.Semaphore(_WRITES_AT_ONCE)
        errors: list[Exception] = []

        async def one(edit: Edit) -> None:
            async with turns:
                if any(type(error) is TransientError for error in errors):
                    return
                try:
                    await self._write(edit)
                except (KubeError, TransientError) as error:
                    errors.append(error)

        await asyncio.gather(*map(one, edits))
        return min(errors, key=lambda error: isinstance(error, StaleError), default=None)

    async def retry_on_conflict(self, decide: Callable[[], Sequence[Edit]]) -> None:
        """Decides from the store and writes, and starts again while others get in between."""
        for _ in range(_ATTEMPTS):
            error = await self.apply(decide())
            if not isinstance(error, StaleError):
                break
        if error:
            raise error

    async def _write(self, edit: Edit) -> None:
        key = key_of(edit.target)
        try:
            match edit:
                case Patch(target, body):
                    # On /status the API server ignores a UID, but never a resource version.
                    guard = {"resourceVersion": target["metadata"]["resourceVersion"]}
                    await self._merge(key, {**body, "metadata": body.get("metadata", {}) | guard})
                case Delete(target):
                    async with _answered():
                        await self._kube.delete(
                            self._resources[key.kind],
                            key.namespace,
                            key.name,
                            uid=uid_of(target),
                            resource_version=target["metadata"]["resourceVersion"],
                        )
                    await self.read(key)
        except KubeError as error:
            if error.status not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
                raise
            await self.read(key)
            raise StaleError(str(error)) from error

    async def _merge(self, key: Key, body: Json) -> None:
        async with _answered():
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
async def _answered(seconds: float = REQUEST_SECONDS) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise TransientError(f"The Kubernetes API did not answer in {seconds} s") from error
    except KubeUnreachableError as error:
        raise TransientError(str(error)) from error
    except KubeError as error:
        if error.status in _PASSING or error.reason == "NotServed":
            raise TransientError(f"The Kubernetes API is not ready: {error}") from error
        raise

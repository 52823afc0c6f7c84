"""The CLI's client for the management cluster, with kubectl's flags and a short timeout."""

import asyncio
import difflib
import re
import shlex
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TypeGuard, TypeVar

from aksflow import kube_context
from aksflow.install import CAPZ
from aksflow.inventory import KNOWN_KINDS, Inventory, cluster_name, lacks_control_plane
from aksflow.selfmanaged import kinds as self_managed
from aksflow.target import Target
from aksflow.terminal import first_line, listed
from cluster_model.api import KINDS, kinds
from cluster_model.frontends import registry, topology
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import labels_of, name_of, namespace_of, text
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.names import PROVIDER_LABEL
from cluster_model.wire import Json
from k8s_bridge.core import AZURE_CLUSTER_CRD
from k8s_bridge.kinds import resource
from plumbing import kube
from plumbing.errors import UserError

T = TypeVar("T")

FIELD_MANAGER = "aksflow-cli"
"""Not the bridge's, because the user owns the fields that a command sets."""

_CLUSTER_KINDS = tuple(kind for kind in KINDS.values() if kind is not kinds.IDENTITY)


class NoKubernetesError(UserError):
    """The API server cannot be reached, or does not have aksflow's CRDs."""


class ForbiddenError(UserError):
    """The API server has denied the request."""


class UnknownClusterError(UserError):
    """The namespace has no cluster with this name."""


class NotGeneratedError(UserError):
    """Core Cluster API has yet to generate the objects of a Cluster's topology."""


def is_unavailable(error: BaseException) -> TypeGuard[UserError]:
    """Whether `Management.call` failed because a kind is forbidden or has no CRD."""
    from_server = isinstance(error.__cause__, kube.KubeError)
    return isinstance(error, ForbiddenError | NoKubernetesError) and from_server


def unlisted_clusters(inventory: Inventory) -> str:
    """A message that names the Clusters whose objects could not be listed. Empty if none."""
    errors = {
        f"{namespace_of(cluster)}/{name_of(cluster)}": error
        for cluster in inventory.of_kind(kinds.CLUSTER)
        if (error := inventory.why_unlisted(cluster))
        if not (inventory.is_shared_with_capz and self_managed.is_self_managed(cluster))
    }
    if not errors:
        return ""
    why = first_line(next(iter(errors.values())))
    return f"These clusters are left out: {listed(list(errors))}. {why}"


def resource_of(obj: Json) -> kube.Resource:
    return resource(KNOWN_KINDS[obj["kind"]], obj["apiVersion"].rpartition("/")[2])


class Management:
    def __init__(self, client: kube.Kube, target: Target) -> None:
        self.kube = client
        self.target = target
        self.namespace = kube_context.namespace_for(target)
        self.request_timeout = target.request_timeout

    def command(self, *words: str) -> str:
        """An `aksflow` command for a message, which reaches this namespace and this server."""
        return shlex.join(["aksflow", *words, "-n", self.namespace, *self.target.flags()])

    async def call(self, request: Awaitable[T]) -> T:
        """Awaits a request, and raises a `UserError` if the server is unreachable or denies access.

        An error about one object, such as a rejected edit, stays a `KubeError`.
        """
        try:
            async with asyncio.timeout(self.request_timeout):
                return await request
        except (kube.KubeUnreachableError, TimeoutError) as error:
            why = str(error).partition("did not answer: ")[2]
            why = why or f"no response within {self.request_timeout:g} s"
            why = re.sub(r" ssl:(<.*?>|\w+)| to host https?://\S+", "", why)
            raise NoKubernetesError(
                f"Cannot reach Kubernetes at {self.kube.server}: {why}.\n"
                "Check KUBECONFIG and --context, or start a local stack: aksflow local up"
            ) from error
        except kube.KubeError as error:
            if error.reason == "NotServed":
                install = shlex.join(["aksflow", "install", *self.target.flags()])
                raise NoKubernetesError(
                    f"Kubernetes at {self.kube.server} does not have aksflow's CRDs.\n"
                    f"Check --context, or install them: {install}"
                ) from error
            if error.status == 401:
                message = f"Kubernetes at {self.kube.server} rejected your credentials."
                raise UserError(f"{message} Sign in again, or check --context.") from error
            if error.status == 403:
                raise ForbiddenError(f"Kubernetes denied the request: {error.message}") from error
            raise

    async def inventory(
        self,
        namespace: str | None,
        of_kinds: Sequence[kinds.ApiKind] = _CLUSTER_KINDS,
        *,
        with_self_managed: bool = False,
    ) -> Inventory:
        """The objects of every cluster in the namespace. None means all namespaces.

        A front end is left out whole if one of its kinds is missing or forbidden, as long as
        another can be read. `Inventory.unlisted` then has its kinds. The self-managed kinds are
        listed if a Cluster refers to one, or `with_self_managed`.
        """
        calls = (self.list_objects(kind, namespace) for kind in of_kinds)
        replies = await asyncio.gather(*calls, return_exceptions=True)
        inventory, objects = Inventory(), []
        for kind, reply in zip(of_kinds, replies, strict=True):
            if not isinstance(reply, BaseException):
                objects += reply
            elif registry.role_of(kind.name) and is_unavailable(reply):
                for sibling in registry.for_kind(kind.name).kinds.values():
                    inventory.unlisted.setdefault(sibling.name, reply)
            else:
                raise reply
        if with_self_managed or any(map(self_managed.is_self_managed, objects)):
            objects += await self._list_self_managed(namespace, inventory)
        elif inventory.unlisted.keys() >= set(registry.kind_names(Role.CONTROL_PLANE)):
            raise next(iter(inventory.unlisted.values()))
        for obj in objects:
            if obj["kind"] not in inventory.unlisted:
                inventory.add(obj)
        return inventory

    async def _list_self_managed(self, namespace: str | None, inventory: Inventory) -> list[Json]:
        """The self-managed objects. The kinds that cannot be listed go in `inventory.unlisted`."""
        if await self._capz_owns_self_managed_crds():
            inventory.is_shared_with_capz = True
            error = UserError(
                "The CRDs of self-managed clusters are CAPZ's, so aksflow leaves those alone. "
                "To take them over, follow docs/how-to/migration.md."
            )
            inventory.unlisted |= dict.fromkeys(self_managed.LISTED_KINDS, error)
            return []
        calls = (self.list_objects(kind, namespace) for kind in self_managed.LISTED_KINDS.values())
        replies = await asyncio.gather(*calls, return_exceptions=True)
        objects: list[Json] = []
        for kind, reply in zip(self_managed.LISTED_KINDS, replies, strict=True):
            if not isinstance(reply, BaseException):
                objects += reply
            elif not is_unavailable(reply):
                raise reply
            elif kind in kinds.SELF_MANAGED_KINDS:
                inventory.unlisted = (
                    dict.fromkeys(self_managed.LISTED_KINDS, reply) | inventory.unlisted
                )
            else:
                absent = UserError(
                    f"Kubernetes has no {kind} CRD. {self_managed.NEEDS_CLUSTER_API}"
                )
                is_absent = isinstance(reply, NoKubernetesError)
                inventory.unlisted.setdefault(kind, absent if is_absent else reply)
        return objects

    async def _capz_owns_self_managed_crds(self) -> bool:
        with suppress(ForbiddenError):
            reading = self.kube.get(kube.CRDS, None, AZURE_CLUSTER_CRD, metadata_only=True)
            return labels_of(await self.call(reading)).get(PROVIDER_LABEL) == CAPZ
        return False

    async def find(self, name: str) -> ClusterObjects:
        """The objects of the cluster whose Cluster, or else whose control plane, has this name."""
        inventory = await self.inventory(self.namespace)
        clusters = inventory.all_clusters()
        known = {name_of(objects.control_plane): objects for objects in clusters}
        known |= {cluster_name(objects): objects for objects in clusters if objects.cluster}
        if name in known:
            return known[name]
        for each in inventory.of_kind(kinds.CLUSTER):
            is_meant = name in (name_of(each), text(each, "spec", "controlPlaneRef", "name"))
            if is_meant and (error := inventory.why_unlisted(each)):
                raise error
        if cluster := inventory.get((kinds.CLUSTER.name, self.namespace, name)):
            if topology.has_topology(cluster) and not text(
                cluster, "spec", "controlPlaneRef", "name"
            ):
                raise NotGeneratedError(
                    f"Core Cluster API has not generated the objects of Cluster {name} yet. If "
                    f"that lasts, see the Cluster's {topology.RECONCILED} condition."
                )
            raise UnknownClusterError(lacks_control_plane(cluster))
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean {close[0]}?" if close else "Run `aksflow list -A` to list clusters."
        raise UnknownClusterError(
            f"There is no cluster {name} in namespace {self.namespace}. {hint}"
        )

    async def events(self, objects: ClusterObjects) -> list[Json]:
        """The Events of the provider's objects, oldest first. Empty if they cannot be read."""
        uids = {obj["metadata"]["uid"] for obj in objects.provider_objects}
        listing = self.kube.list(kube.EVENTS, self.namespace, field_selector="source=aksflow")
        try:
            events, _ = await self.call(listing)
        except (UserError, kube.KubeError):
            return []
        return sorted(
            (event for event in events if text(event, "involvedObject", "uid") in uids),
            key=lambda e: (text(e, "lastTimestamp"), int(e["metadata"]["resourceVersion"])),
        )

    async def patch(self, obj: Json, patch: Json) -> Json:
        request = self.kube.request(
            "PATCH",
            resource_of(obj).path(namespace_of(obj), name_of(obj)),
            body=patch,
            query={"fieldManager": FIELD_MANAGER},
            content_type="application/merge-patch+json",
        )
        return await self.call(request)

    async def list_objects(
        self, kind: kinds.ApiKind, namespace: str | None, selector: str | None = None
    ) -> list[Json]:
        async def newest_served() -> list[Json]:
            for version in reversed(kind.versions):
                served = resource(kind, version)
                try:
                    return (await self.kube.list(served, namespace, label_selector=selector))[0]
                except kube.KubeError as error:
                    if error.reason != "NotServed" or version == kind.versions[0]:
                        raise
            return []

        return await self.call(newest_served())


@asynccontextmanager
async def connect(target: Target) -> AsyncIterator[Management]:
    if path := kube_context.missing_kubeconfig(target):
        raise NoKubernetesError(
            f"There is no kubeconfig at {path}.\n"
            "Point KUBECONFIG at the management cluster, or start a local stack: aksflow local up"
        )
    kube_context.check_context(target)
    async with kube.connect(target.kubeconfig, target.context) as client:
        try:
            yield Management(client, target)
        except kube.KubeError as error:
            raise UserError(f"Kubernetes rejected the request: {error.message or error}") from error

"""A Kubernetes client for the API server of an AKS cluster.

The kubeconfig comes from Azure each time. The one in the Secret could have been edited to send a
token elsewhere, and no plugin that a kubeconfig names is ever run.
"""

import asyncio
import base64
import os
import ssl
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from http import HTTPStatus
from typing import IO

import aiohttp

from activities.arm.client import ArmClient
from activities.arm.pipeline import uses_proxy
from activities.arm.reply import unexpected
from activities.errors import FailureError, fail
from activities.resources import kubeconfig
from activities.resources.kubeconfig import Kubeconfig
from activities.resources.reads import read
from cluster_model.arm.redaction import sanitize
from cluster_model.contract.failure import ErrorClass
from cluster_model.nested import dig
from cluster_model.resources import api_access, live
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json
from plumbing.kube import Kube, KubeError, KubeUnreachableError, Object, Resource
from plumbing.kube.access import Access

NODES = Resource("", "v1", "nodes", "Node", namespaced=False)
POOL_LABEL = "kubernetes.azure.com/agentpool"
ERRORS = (KubeError, KubeUnreachableError, FailureError)
_UNAUTHORISED = (401, 403)
GATEWAY_STATUSES = (502, 503, 504)
_MAX_QUOTE = 300


@asynccontextmanager
async def connect(arm: ArmClient, cluster: Ref, body: Json | None = None) -> AsyncIterator[Kube]:
    """Connects to the cluster. Pass its ARM `body`, if known, to save a read."""
    body = body or (await read(arm, cluster)).body
    local_accounts = not live.prop(body, "disableLocalAccounts")
    config = await kubeconfig.fetch(arm, cluster, admin=local_accounts)
    if not config.server.startswith("https://"):
        raise unexpected(f"The kubeconfig of {cluster} names a server without TLS")
    if not local_accounts:
        config = config.with_token((await arm.identity.token(kubeconfig.AKS_SCOPE)).value)
    access = await asyncio.to_thread(_FixedAccess, config)
    async with aiohttp.ClientSession(trust_env=uses_proxy(config.server)) as session:
        yield Kube(session, access)


async def list_nodes(kube: Kube, pool: str | None) -> list[Object]:
    nodes, _ = await kube.list(NODES, label_selector=f"{POOL_LABEL}={pool}" if pool else None)
    return nodes


def is_ready(node: Object) -> bool:
    conditions = dig(node, "status", "conditions") or ()
    return any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)


def is_unreachable(error: Exception) -> bool:
    """Whether the worker has no access, as with a private cluster or an identity without RBAC."""
    if isinstance(error, FailureError):
        return error.status == HTTPStatus.FORBIDDEN
    return not isinstance(error, KubeError) or error.status in _UNAUTHORISED + GATEWAY_STATUSES


def status_of(error: Exception) -> int:
    """Returns the API server's HTTP status, or 0 if the error is not its answer."""
    return error.status if isinstance(error, KubeError) else 0


def is_denied(error: Exception) -> bool:
    return status_of(error) in _UNAUTHORISED


def may_recover(error: Exception, cluster: Json | None) -> bool:
    """Whether an API server that is out of reach is worth another try before that is reported."""
    if isinstance(error, KubeUnreachableError):
        return not api_access.network_limit(cluster)
    return status_of(error) in GATEWAY_STATUSES


def cause_of(error: Exception, cluster: Json | None) -> str:
    """Returns why the API server is out of reach, as a clause that implies the fix."""
    if isinstance(error, FailureError):
        return (
            f"Azure does not let the identity list the cluster's credentials ({error.failure.code})"
        )
    answer = sanitize(str(error), _MAX_QUOTE)
    if status_of(error) == HTTPStatus.UNAUTHORIZED:
        return f"it refuses the credentials that Azure has just issued ({answer})"
    if status_of(error) == HTTPStatus.FORBIDDEN:
        return f"the identity needs an admin role inside the cluster ({answer})"
    return f"{api_access.network_limit(cluster) or 'it does not answer the worker'} ({answer})"


def as_failure(error: Exception, cluster: Ref) -> FailureError:
    if isinstance(error, FailureError):
        return FailureError(error.failure)
    return fail(
        ErrorClass.SLOW_RETRY if is_unreachable(error) else ErrorClass.TRANSIENT,
        "ClusterApiUnavailable",
        f"A request to the API server of {cluster} failed: {error}",
        "If this persists, check that the worker can reach it and has admin permissions in it.",
        refused=False,
    )


class _FixedAccess(Access):
    """Credentials that last as long as one activity."""

    def __init__(self, config: Kubeconfig) -> None:
        self.server = config.server.rstrip("/")
        self.transport = {"ssl": _tls(config)}
        self._token = config.user.get("token")

    async def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self._token}"} if self._token else {}


def _tls(config: Kubeconfig) -> ssl.SSLContext:
    context = ssl.create_default_context(cadata=config.ca.decode())
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    parts = [config.user.get(key, "") for key in ("client-certificate-data", "client-key-data")]
    # AKS's kubeconfigs have a token too, and either may be the one that the API server accepts.
    if all(parts):
        with _as_file(b"\n".join(map(base64.b64decode, parts))) as path:
            context.load_cert_chain(path)
    return context


@contextmanager
def _as_file(secret: bytes) -> Iterator[str]:
    """Yields a path to it, since ssl loads keys only from files. On Linux it stays in memory."""
    with ExitStack() as stack:
        file: IO[bytes]
        if hasattr(os, "memfd_create"):
            file = stack.enter_context(os.fdopen(os.memfd_create("client-key"), "wb"))
            path = f"/proc/self/fd/{file.fileno()}"
        else:
            file = stack.enter_context(tempfile.NamedTemporaryFile())
            path = file.name
        file.write(secret)
        file.flush()
        yield path

"""A Kubernetes client for the API server of an AKS cluster.

The kubeconfig comes from Azure each time. The one in the Secret could have been edited to send a
token elsewhere, and no plugin that a kubeconfig names is ever run.
"""

import asyncio
import base64
import ssl
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

import aiohttp

from activities.aks import kubeconfig
from activities.aks.kubeconfig import Kubeconfig
from activities.arm.client import ArmClient
from activities.arm.pipeline import uses_proxy
from activities.arm.reply import unexpected
from activities.errors import FailureError, fail
from activities.resources.reads import read
from cluster_model.contract.failure import ErrorClass
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json
from plumbing.kube import Kube, KubeError, KubeUnreachableError, Object, Resource
from plumbing.kube.access import Access

NODES = Resource("", "v1", "nodes", "Node", namespaced=False)
POOL_LABEL = "kubernetes.azure.com/agentpool"
ERRORS = (KubeError, KubeUnreachableError, FailureError)
_UNAUTHORISED = (401, 403)
GATEWAY_STATUSES = (502, 503, 504)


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


def is_unreachable(error: Exception) -> bool:
    """Whether the worker has no access, as with a private cluster or an identity without RBAC."""
    if isinstance(error, FailureError):
        return error.status == HTTPStatus.FORBIDDEN
    return not isinstance(error, KubeError) or error.status in _UNAUTHORISED + GATEWAY_STATUSES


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
    # AKS's kubeconfigs also have a token. It is preferred, since ssl loads keys only from files.
    if all(parts) and not config.user.get("token"):
        with tempfile.NamedTemporaryFile() as file:
            file.write(b"\n".join(map(base64.b64decode, parts)))
            file.flush()
            context.load_cert_chain(file.name)
    return context

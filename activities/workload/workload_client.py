"""Reaches the API server of an AKS cluster, and asks it how its nodes are.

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
import structlog

from activities.aks import kubeconfig
from activities.aks.kubeconfig import Kubeconfig
from activities.arm.client import ArmClient
from activities.arm.connection import Azure
from activities.arm.pipeline import uses_proxy
from activities.arm.reply import unexpected
from activities.errors import FailureError, fail
from activities.resources.reads import read
from cluster_model.contract.calls import CheckNodes, NodeHealth
from cluster_model.contract.failure import ErrorClass
from cluster_model.nested import dig
from cluster_model.resources import live
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json
from plumbing.kube import Kube, KubeError, KubeUnreachableError, Object, Resource
from plumbing.kube.access import Access

NODES = Resource("", "v1", "nodes", "Node", namespaced=False)
POOL_LABEL = "kubernetes.azure.com/agentpool"
ERRORS = (KubeError, KubeUnreachableError, FailureError)
_UNAUTHORISED = (401, 403)
_FROM_A_GATEWAY = (502, 503, 504)
_MOST_NAMES = 50

log = structlog.get_logger()


async def check_nodes(azure: Azure, call: CheckNodes) -> NodeHealth:
    arm = azure.arm(call.access, call.cluster.subscription)
    try:
        body = (await read(arm, call.cluster)).body
        async with connect(arm, call.cluster, body) as kube:
            nodes = await list_nodes(kube, call.pool)
    except ERRORS as error:
        if not is_out_of_reach(error):
            raise as_failure(error, call.cluster) from error
        if isinstance(error, KubeError) and error.status in _FROM_A_GATEWAY and not call.last_try:
            failure = as_failure(error, call.cluster).failure
            raise FailureError(
                failure.model_copy(update={"error_class": ErrorClass.TRANSIENT})
            ) from error
        log.info("The cluster's API server is out of reach", reason=str(error))
        return NodeHealth(reachable=False)
    pools = {name: pool for name, pool in live.pools_of(body).items() if call.pool in (None, name)}
    return NodeHealth(reachable=True, not_ready=tuple(unready_nodes(pools, nodes)[:_MOST_NAMES]))


def unready_nodes(pools: dict[str, Json], nodes: list[Object]) -> list[str]:
    """Names the nodes that are not Ready, and the pools whose nodes have not all joined."""
    by_pool: dict[str, list[Object]] = {name: [] for name in pools}
    for node in nodes:
        by_pool.setdefault(dig(node, "metadata", "labels", POOL_LABEL), []).append(node)
    found = []
    for name, members in by_pool.items():
        pool = pools.get(name)
        count = 0 if live.is_stopped(pool) else live.prop(pool, "count") or 0
        down = [node["metadata"]["name"] for node in members if not _is_ready(node)]
        # A deallocated VM stays behind as a node that is not Ready.
        keeps_vms = str(live.prop(pool, "scaleDownMode")).lower() == "deallocate"
        if not keeps_vms or len(members) - len(down) < count:
            found += down
        if len(members) < count:
            found.append(f"{count - len(members)} of {count} missing from pool {name}")
    return sorted(found)


@asynccontextmanager
async def connect(arm: ArmClient, cluster: Ref, body: Json | None = None) -> AsyncIterator[Kube]:
    """`body` spares a reading of the cluster."""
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


def is_out_of_reach(error: Exception) -> bool:
    """As is normal for a private cluster, or for an identity with no rights inside it."""
    if isinstance(error, FailureError):
        return error.status == HTTPStatus.FORBIDDEN
    return not isinstance(error, KubeError) or error.status in _UNAUTHORISED + _FROM_A_GATEWAY


def as_failure(error: Exception, cluster: Ref) -> FailureError:
    if isinstance(error, FailureError):
        return FailureError(error.failure)
    return fail(
        ErrorClass.SLOW_RETRY if is_out_of_reach(error) else ErrorClass.TRANSIENT,
        "ClusterApiUnavailable",
        f"The API server of {cluster} did not serve a request: {error}",
        "If this lasts, check that the worker can reach it and has admin rights in it.",
        refused=False,
    )


def _is_ready(node: Object) -> bool:
    conditions = dig(node, "status", "conditions") or ()
    return any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)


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
    # AKS's kubeconfigs hold a token too. That is preferred, since ssl takes a key only from a file.
    if all(parts) and not config.user.get("token"):
        with tempfile.NamedTemporaryFile() as file:
            file.write(b"\n".join(map(base64.b64decode, parts)))
            file.flush()
            context.load_cert_chain(file.name)
    return context

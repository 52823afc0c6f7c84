"""The HTTPS server. No other module of the simulator uses aiohttp."""

import asyncio
import json
import logging
import re
import ssl
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from aiohttp import web

from azure_sim import control, entra, gateway, operations
from azure_sim.cloud import Cloud
from azure_sim.kube import access, apiserver
from azure_sim.kube.managed import ManagedCluster
from azure_sim.kube.watch import Watch
from azure_sim.kubeadm import boot
from azure_sim.kubeadm.cluster import Address, KubeadmCluster
from azure_sim.kubeadm.listeners import Close, Listeners
from azure_sim.routing import Router
from azure_sim.wire import ApiError, Call, Reply, arm_error

logger = logging.getLogger(__name__)
_OPEN_ROUTES = Router(control.routes, entra.routes)
_MAX_BODY = 4 * 1024 * 1024  # ARM's own limit
_POLL_SECONDS = 0.2
_Serve = Callable[[Call], Reply]


@dataclass(frozen=True)
class Options:
    directory: Path
    cert: Path
    key: Path
    ca: Path
    operator_token: str
    host: str = "127.0.0.1"
    port: int = 0
    speed: float = 1
    # Where kubeconfigs point. By default, the address that their request came to.
    public_url: str = ""


@asynccontextmanager
async def serving(options: Options) -> AsyncIterator[int]:
    """Serves until the block ends, and yields the port."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(options.cert, options.key)
    cloud = Cloud(
        options.directory,
        speed=options.speed,
        operator_token=options.operator_token,
        ca_pem=options.ca.read_bytes(),
        public_url=options.public_url,
    )
    # A cluster's API server takes a client certificate in place of a token.
    tls.load_verify_locations(cadata=access.authority(cloud))
    tls.verify_mode = ssl.CERT_OPTIONAL
    listeners, stopping = Listeners(cloud, _listen_for_cluster), asyncio.Event()
    with closing(cloud):
        runner = await _listen(cloud, partial(_route, cloud), (options.host, options.port), tls)
        machines = asyncio.create_task(_run_machines(cloud, listeners, stopping))
        try:
            yield runner.addresses[0][1]
        finally:
            stopping.set()
            await machines
            await asyncio.gather(runner.cleanup(), listeners.close())


async def _listen(
    cloud: Cloud, serve: _Serve, address: Address, tls: ssl.SSLContext
) -> web.ServerRunner:
    server = web.Server(partial(_handle, cloud, serve), access_log=None)
    runner = web.ServerRunner(server, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, *address, ssl_context=tls, backlog=1024).start()
    except OSError:
        await runner.cleanup()
        raise
    return runner


async def _listen_for_cluster(
    cluster: KubeadmCluster, address: Address, tls: ssl.SSLContext
) -> Close:
    def serve(call: Call) -> Reply:
        return apiserver.serve(cluster, replace(call, path=f"/_clusters/{cluster.uid}{call.path}"))

    return (await _listen(cluster.cloud, serve, address, tls)).cleanup


async def _run_machines(cloud: Cloud, listeners: Listeners, stopping: asyncio.Event) -> None:
    """Finishes due operations, retries joins and opens API listeners, even with no requests."""
    while not stopping.is_set():
        try:
            operations.advance(cloud, now := time.time())
            boot.advance(cloud, now)
            cloud.commit()
            await listeners.reconcile(now)
        except Exception:
            logger.exception("Could not run the simulated machines")
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), _POLL_SECONDS)


async def _handle(cloud: Cloud, serve: _Serve, request: web.BaseRequest) -> web.StreamResponse:
    content = await request.clone(client_max_size=_MAX_BODY).read() if request.body_exists else b""
    connection = request.get_extra_info("ssl_object")
    call = Call(
        method=request.method,
        origin=f"https://{request.host}",
        # The SDK's by-ID calls double the first slash, and ARM accepts that.
        path=re.sub("/+", "/", request.path).rstrip("/"),
        query=dict(request.query),
        headers=request.headers,
        content=content,
        now=time.time(),
        certificate=connection.getpeercert(binary_form=True) if connection else None,
    )
    reply = _dispatch(cloud, serve, call)
    while (left := reply.not_before - time.time()) > 0:  # noqa: ASYNC110
        await asyncio.sleep(left)
    if reply.dropped and request.transport:
        request.transport.abort()
    if isinstance(reply.body, Watch):
        return await _stream(cloud, request, reply.body)
    if reply.body is None:
        return web.Response(status=reply.status, headers=reply.headers)
    body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
    return web.Response(
        status=reply.status, headers=reply.headers, body=body, content_type="application/json"
    )


async def _stream(cloud: Cloud, request: web.BaseRequest, watch: Watch) -> web.StreamResponse:
    """Sends events until the watch times out, the client leaves or the cluster stops answering."""
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    with suppress(ApiError, ConnectionError):
        await response.prepare(request)
        while request.transport and not request.transport.is_closing():
            now = time.time()
            operations.advance(cloud, now)
            try:
                events = watch.poll(now)
            finally:
                cloud.commit()
            await response.write(b"".join(json.dumps(e).encode() + b"\n" for e in events))
            if now >= watch.ends:
                break
            await asyncio.sleep(_POLL_SECONDS)
    return response


def _route(cloud: Cloud, call: Call) -> Reply:
    if call.subscription or call.path.lower().startswith("/providers/"):
        return gateway.serve(cloud, call)
    if call.path.startswith("/_clusters/"):
        return apiserver.serve(ManagedCluster(cloud, call.path.split("/")[2]), call)
    return _OPEN_ROUTES.serve(cloud, call)


def _dispatch(cloud: Cloud, serve: _Serve, call: Call) -> Reply:
    try:
        operations.advance(cloud, call.now)
        return serve(call)
    except ApiError as error:
        return error.reply
    except Exception as error:
        logger.exception("Could not serve %s %s", call.method, call.path)
        return arm_error(500, "SimulatorError", f"The simulator failed: {error!r}").reply
    finally:
        cloud.commit()

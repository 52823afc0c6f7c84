"""Checks Temporal, the worker and the bridge.

Temporal is often out of reach from outside the management cluster. The chart's pods are Ready only
while they reach it, so their Deployments stand in for a connection.
"""

import asyncio
import os
import re
from collections.abc import AsyncIterator

from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from aksflow.doctor.installation import SELECTOR, Installation, UnknownInstallation, helm_list
from aksflow.doctor.request import Request
from aksflow.doctor.results import Check, Result, command, failed, passed, skipped
from aksflow.terminal import count
from cluster_model.frontends.metadata import name_of
from cluster_model.nested import dig
from plumbing import temporal
from plumbing.errors import UserError
from plumbing.settings import ServiceSettings, load
from workflows.interface import bridge_queue, revision_queue

_SERVICES = ("worker", "bridge")
_SET_ADDRESS = "export TEMPORAL_ADDRESS=HOST:PORT"
_REFUSALS = (RPCStatusCode.PERMISSION_DENIED, RPCStatusCode.UNAUTHENTICATED)


async def check(
    request: Request, installation: Installation | UnknownInstallation | None, namespace: str
) -> AsyncIterator[Check]:
    client = None
    if os.environ.get("TEMPORAL_ADDRESS") or os.environ.get("TEMPORAL_PROFILE"):
        result, client = await _connect(request.target.request_timeout)
    else:
        result = infer_temporal(request, installation)
    yield Check("Temporal", result)
    for service in _SERVICES:
        if isinstance(installation, Installation):
            result = judge_deployment(request, installation, service, namespace)
        elif client:
            result = await _check_pollers(request, client, service, installation)
        else:
            result = skipped("Needs Temporal, or the chart's Deployments.")
        yield Check(service.capitalize(), result)


def infer_temporal(
    request: Request, installation: Installation | UnknownInstallation | None
) -> Result:
    if isinstance(installation, UnknownInstallation):
        return skipped(f"{installation.message} To check Temporal from here, set:", _SET_ADDRESS)
    if installation is None:
        return failed(
            "There is no Deployment of aksflow, and TEMPORAL_ADDRESS is not set. Install the "
            "chart, or set the variable if the services already run.",
            _helm_install(request),
            _SET_ADDRESS,
        )
    for service in installation.deployments:
        if _ready_pods(installation, service):
            address = installation.setting(service, "TEMPORAL_ADDRESS")
            return passed(f"The {service} reaches it" + (f" at {address}" if address else ""))
    if name := installation.built_in_temporal:
        objects = (f"pod/{name}-0", f"pvc/{name}")
        return skipped(
            "No pod is Ready, as when the built-in Temporal has no volume or no image. "
            "Its Events say which:",
            request.in_cluster("kubectl", "-n", installation.namespace, "describe", *objects),
        )
    return skipped(
        "No pod is Ready, as when Temporal is out of their reach. To check it from here, set:",
        _SET_ADDRESS,
    )


def judge_deployment(
    request: Request, installation: Installation, service: str, namespace: str
) -> Result:
    if not (deployment := installation.deployments.get(service)):
        message = f"Release {installation.release} has no Deployment for the {service}."
        return failed(message, installation.helm_upgrade(request))
    subject = f"Deployment {installation.namespace}/{name_of(deployment)}"
    if dig(deployment, "spec", "replicas") == 0:
        scale = installation.kubectl(request, "scale", service, "--replicas=1")
        return failed(f"{subject} is scaled to zero.", scale)
    if not (ready := _ready_pods(installation, service)):
        selector = ",".join(map("=".join, deployment["spec"]["selector"]["matchLabels"].items()))
        pods = ("-n", installation.namespace, "describe", "pods", "-l", selector)
        return failed(
            f"{subject} has no Ready pod. Its log or its Events say why. "
            "If Temporal's address is wrong, the last command sets it.",
            installation.kubectl(request, "logs", service),
            request.in_cluster("kubectl", *pods),
            installation.helm_upgrade(request, "temporal.address=HOST:PORT"),
        )
    if service == "bridge" and not installation.watches(namespace):
        watch = helm_list("watchNamespaces", [*installation.watched, namespace])
        message = f"{subject} does not watch namespace {namespace}."
        return failed(message, installation.helm_upgrade(request, watch))
    return passed(f"{subject} has {count(ready, 'Ready pod')}")


def _ready_pods(installation: Installation, service: str) -> int:
    return dig(installation.deployments[service], "status", "readyReplicas") or 0


async def _connect(request_timeout: float) -> tuple[Result, Client | None]:
    try:
        async with asyncio.timeout(request_timeout):
            client = await temporal.connect(load(ServiceSettings), retry_for=0)
            await temporal.check_namespace(client)
    except TimeoutError:
        message = f"Cannot reach Temporal: no response within {request_timeout:g} s."
        return failed(message, _SET_ADDRESS), None
    except UserError as error:
        if re.search("PermissionDenied|Unauthenticated", str(error)):
            return _refused("Temporal refused the connection's credentials."), None
        # The transport's details take several lines.
        message = re.sub(r"(?s) \(Failed client connect.*", "", str(error))
        return failed(message, _SET_ADDRESS), None
    except RPCError as error:
        return _explain(error, client.namespace), None
    address = client.service_client.config.target_host
    return passed(f"Namespace {client.namespace} at {address}"), client


def _explain(error: RPCError, namespace: str) -> Result:
    if error.status == RPCStatusCode.NOT_FOUND:
        create = command("temporal", "operator", "namespace", "create", "--namespace", namespace)
        return failed(f"Temporal has no namespace {namespace}.", create)
    if error.status in _REFUSALS:
        return _refused(f"Temporal refused access to namespace {namespace}: {error}")
    return failed(f"Temporal did not answer: {error}", _SET_ADDRESS)


def _refused(message: str) -> Result:
    return failed(message, "export TEMPORAL_NAMESPACE=NAMESPACE TEMPORAL_API_KEY=KEY")


async def _check_pollers(
    request: Request, client: Client, service: str, unknown: UnknownInstallation | None
) -> Result:
    queue = revision_queue(load(ServiceSettings).task_queue)
    queue = bridge_queue(queue) if service == "bridge" else queue
    try:
        async with asyncio.timeout(request.target.request_timeout):
            pollers = await temporal.recent_pollers(client, queue)
    except (RPCError, TimeoutError) as error:
        return skipped(f"Cannot read task queue {queue}: {str(error) or 'no response'}")
    if pollers:
        return passed(f"Task queue {queue} has {count(len(pollers), 'poller')}")
    idle = f"No {service} of this release polls task queue {queue}. Check AKSFLOW_TASK_QUEUE, or"
    start = command("aksflow", "local", "start", service)
    if unknown:
        return failed(
            f"{idle} start one. {unknown.message} Look for its Deployments first.",
            request.in_cluster("kubectl", "get", "deployments", "-A", "-l", SELECTOR),
            start,
        )
    message = f"{idle} start one: in the local stack, or with the chart."
    return failed(message, start, _helm_install(request))


def _helm_install(request: Request) -> str:
    return request.in_cluster(
        *("helm", "install", "aksflow", "deploy/chart", "-n", "aksflow", "--create-namespace"),
        *("--set", "image.repository=IMAGE"),
    )

"""Installs the CRDs and admission policies, without disturbing Cluster API or a running CAPZ."""

import asyncio
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cluster_model.api.kinds import PROVIDER_GROUP
from cluster_model.crds import admission_policies, definitions
from cluster_model.frontends.metadata import labels_of
from cluster_model.names import PROVIDER_LABEL
from cluster_model.status.readiness import is_true
from k8s_bridge.core import is_ours
from plumbing.errors import UserError
from plumbing.kube import CRDS, Kube, Object, Resource

OLDEST_KUBERNETES = "1.31"
"""The CRDs' rules use CEL's functions for IP addresses and CIDR ranges, which 1.31 added."""

_ADMISSION = "admissionregistration.k8s.io"
DEPLOYMENTS = Resource("apps", "v1", "deployments", "Deployment")
WEBHOOKS = [
    Resource(_ADMISSION, "v1", f"{kind.lower()}s", kind, namespaced=False)
    for kind in ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
]
_POLICY_PLURALS = {
    "ValidatingAdmissionPolicy": "validatingadmissionpolicies",
    "ValidatingAdmissionPolicyBinding": "validatingadmissionpolicybindings",
}
CORE_CRDS = ("clusters.cluster.x-k8s.io", "machinepools.cluster.x-k8s.io")
CAPZ = "infrastructure-azure"
_ESTABLISH_SECONDS = 60
_RETRY_ANNOTATION = "aksflow.io/retry-establishing"


@dataclass(frozen=True)
class Report:
    applied: list[str]
    beside_cluster_api: bool


async def install_api(kube: Kube, flags: Sequence[str] = ()) -> Report:
    """Applies the API, and returns once every kind is served. It is idempotent.

    `flags` are those with which a command in an error reaches the same Kubernetes cluster.
    """
    await _require_capz_stopped(kube, flags)
    existing = {
        crd["metadata"]["name"]: crd for crd in (await kube.list(CRDS, metadata_only=True))[0]
    }
    beside = not all(is_ours(existing[name]) for name in CORE_CRDS if name in existing)
    crds, policies = definitions(core=not beside), admission_policies()
    await asyncio.gather(*(_apply_definition(kube, crd) for crd in crds))
    for policy in policies:
        await kube.apply(policy_resource(policy["kind"]), None, policy["metadata"]["name"], policy)
    return Report([_title(item) for item in (*crds, *policies)], beside)


def policy_resource(kind: str) -> Resource:
    return Resource(_ADMISSION, "v1", _POLICY_PLURALS[kind], kind, namespaced=False)


def capz_leftovers(
    deployments: Iterable[Object], webhooks: Iterable[Object], flags: Sequence[str] = ()
) -> list[str]:
    """Each part of CAPZ that would still act on the objects, with the command that stops it."""
    found, kubectl = [], shlex.join(["kubectl", *flags])
    for deployment in deployments:
        namespace, name = deployment["metadata"]["namespace"], deployment["metadata"]["name"]
        if deployment["spec"].get("replicas", 1) or deployment.get("status", {}).get("replicas"):
            found.append(
                f"Deployment {namespace}/{name} is running, and would conflict with aksflow. "
                f"Stop it: {kubectl} -n {namespace} scale deployment {name} --replicas=0"
            )
    for configuration in webhooks:
        if calls_capz(configuration):
            kind, name = configuration["kind"], configuration["metadata"]["name"]
            found.append(
                f"{kind} {name} calls CAPZ, so every write would fail once CAPZ is stopped. "
                f"Delete it: {kubectl} delete {kind.lower()} {name}"
            )
    return found


def calls_capz(configuration: Object) -> bool:
    names = (hook["name"] for hook in configuration.get("webhooks") or ())
    return any(".azure" in name and name.endswith(f".{PROVIDER_GROUP}") for name in names)


async def _require_capz_stopped(kube: Kube, flags: Sequence[str]) -> None:
    deployments, _ = await kube.list(DEPLOYMENTS, label_selector=f"{PROVIDER_LABEL}={CAPZ}")
    webhooks = [item for resource in WEBHOOKS for item in (await kube.list(resource))[0]]
    if leftovers := capz_leftovers(deployments, webhooks, flags):
        migrate = shlex.join(["aksflow", "migrate", *flags])
        raise UserError(
            "CAPZ is still active in this cluster, so nothing was installed.\n"
            + "".join(f"  - {leftover}\n" for leftover in leftovers)
            + f"Run `{migrate}` first, as docs/how-to/migration.md says."
        )


async def _apply_definition(kube: Kube, definition: Object) -> None:
    name = definition["metadata"]["name"]
    current = await kube.apply(CRDS, None, name, definition)
    if labels_of(current).get(PROVIDER_LABEL) == CAPZ or _converts_by_webhook(current):
        # Apply keeps the fields that CAPZ set. They would call its conversion webhook, and let
        # `clusterctl delete` remove this CRD, and so every cluster, along with CAPZ.
        takeover = {
            "metadata": {
                "labels": {PROVIDER_LABEL: labels_of(definition).get(PROVIDER_LABEL)},
                "annotations": {"cert-manager.io/inject-ca-from": None},
            },
            "spec": {"conversion": {"strategy": "None", "webhook": None}},
        }
        current = await kube.merge_patch(CRDS, None, name, takeover)
    await await_established(kube, current)


async def await_established(kube: Kube, current: Object) -> None:
    """Returns once the API server serves a CRD that has just been applied."""
    name = current["metadata"]["name"]
    if is_true(current, "NamesAccepted") and not is_true(current, "Established"):
        # An API server that was stopped between the two goes on only when the CRD next changes.
        for value in ("true", None):
            touch = {"metadata": {"annotations": {_RETRY_ANNOTATION: value}}}
            await kube.merge_patch(CRDS, None, name, touch)
    deadline = asyncio.get_running_loop().time() + _ESTABLISH_SECONDS
    while not is_true(current, "Established"):
        if asyncio.get_running_loop().time() > deadline:
            unmet = (c for c in _conditions(current) if c["status"] != "True")
            why = "; ".join(c.get("message", "") for c in unmet)
            raise UserError(f"The API server does not serve {name}: {why or 'no reason given'}")
        await asyncio.sleep(0.1)
        current = await kube.get(CRDS, None, name) or {}


def _converts_by_webhook(crd: Object) -> bool:
    return bool(crd["spec"].get("conversion", {}).get("strategy") == "Webhook")


def _conditions(crd: Object) -> list[Object]:
    return crd.get("status", {}).get("conditions") or []


def _title(item: Object) -> str:
    return f"{item['kind'].lower()}/{item['metadata']['name']}"

"""Puts our API into a management cluster without treading on Cluster API or a running CAPZ."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

from cluster_model.crds import admission_policies, definitions
from cluster_model.frontends.metadata import labels_of
from k8s_bridge.core import PROVIDER_LABEL, is_ours
from plumbing.errors import UserError
from plumbing.kube import CRDS, Kube, Object, Resource

_ADMISSION = "admissionregistration.k8s.io"
_DEPLOYMENTS = Resource("apps", "v1", "deployments", "Deployment")
_WEBHOOKS = [
    Resource(_ADMISSION, "v1", f"{kind.lower()}s", kind, namespaced=False)
    for kind in ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")
]
_POLICY_PLURALS = {
    "ValidatingAdmissionPolicy": "validatingadmissionpolicies",
    "ValidatingAdmissionPolicyBinding": "validatingadmissionpolicybindings",
}
_CORE_CRDS = ("clusters.cluster.x-k8s.io", "machinepools.cluster.x-k8s.io")
_CAPZ = "infrastructure-azure"
_ESTABLISH_SECONDS = 60


@dataclass(frozen=True)
class Report:
    applied: list[str]
    beside_cluster_api: bool


async def install_api(kube: Kube) -> Report:
    """Returns once the API server serves every kind. Running it again changes nothing."""
    await _refuse_live_capz(kube)
    existing = {
        crd["metadata"]["name"]: crd for crd in (await kube.list(CRDS, metadata_only=True))[0]
    }
    beside = not all(is_ours(existing[name]) for name in _CORE_CRDS if name in existing)
    crds, policies = definitions(core=not beside), admission_policies()
    await asyncio.gather(*(_apply_definition(kube, crd) for crd in crds))
    for policy in policies:
        kind = policy["kind"]
        resource = Resource(_ADMISSION, "v1", _POLICY_PLURALS[kind], kind, namespaced=False)
        await kube.apply(resource, None, policy["metadata"]["name"], policy)
    return Report([_title(item) for item in (*crds, *policies)], beside)


def capz_leftovers(deployments: Iterable[Object], webhooks: Iterable[Object]) -> list[str]:
    """Each part of CAPZ that would still act on our objects, with the command that stops it."""
    found = []
    for deployment in deployments:
        namespace, name = deployment["metadata"]["namespace"], deployment["metadata"]["name"]
        if deployment["spec"].get("replicas", 1) or deployment.get("status", {}).get("replicas"):
            found.append(
                f"Deployment {namespace}/{name} is running, and two controllers would fight over "
                f"each cluster: kubectl -n {namespace} scale deployment {name} --replicas=0"
            )
    for configuration in webhooks:
        if any(_is_capz_webhook(hook["name"]) for hook in configuration.get("webhooks") or ()):
            kind, name = configuration["kind"], configuration["metadata"]["name"]
            found.append(
                f"{kind} {name} sends every write to CAPZ, and fails it once CAPZ is stopped: "
                f"kubectl delete {kind.lower()} {name}"
            )
    return found


def _is_capz_webhook(name: str) -> bool:
    return ".azuremanaged" in name and name.endswith(".infrastructure.cluster.x-k8s.io")


async def _refuse_live_capz(kube: Kube) -> None:
    deployments, _ = await kube.list(_DEPLOYMENTS, label_selector=f"{PROVIDER_LABEL}={_CAPZ}")
    webhooks = [item for resource in _WEBHOOKS for item in (await kube.list(resource))[0]]
    if leftovers := capz_leftovers(deployments, webhooks):
        raise UserError(
            "CAPZ is live in this cluster, so nothing was installed.\n"
            + "".join(f"  - {leftover}\n" for leftover in leftovers)
            + "Follow docs/migration.md first: the order of its steps keeps your clusters safe."
        )


async def _apply_definition(kube: Kube, definition: Object) -> None:
    name = definition["metadata"]["name"]
    current = await kube.apply(CRDS, None, name, definition)
    if labels_of(current).get(PROVIDER_LABEL) == _CAPZ or _converts_by_webhook(current):
        # Apply keeps fields that others set. CAPZ's would call its webhook, and would let
        # `clusterctl delete` take this CRD, and so every cluster, along with CAPZ.
        release = {
            "metadata": {
                "labels": {PROVIDER_LABEL: labels_of(definition).get(PROVIDER_LABEL)},
                "annotations": {"cert-manager.io/inject-ca-from": None},
            },
            "spec": {"conversion": {"strategy": "None", "webhook": None}},
        }
        current = await kube.merge_patch(CRDS, None, name, release)
    deadline = asyncio.get_running_loop().time() + _ESTABLISH_SECONDS
    while not any(c["type"] == "Established" and c["status"] == "True" for c in _state(current)):
        if asyncio.get_running_loop().time() > deadline:
            why = "; ".join(c.get("message", "") for c in _state(current) if c["status"] != "True")
            raise UserError(f"The API server does not serve {name}: {why or 'it gave no reason'}")
        await asyncio.sleep(0.1)
        current = await kube.get(CRDS, None, name) or {}


def _converts_by_webhook(crd: Object) -> bool:
    return bool(crd["spec"].get("conversion", {}).get("strategy") == "Webhook")


def _state(crd: Object) -> list[Object]:
    return crd.get("status", {}).get("conditions") or []


def _title(item: Object) -> str:
    return f"{item['kind'].lower()}/{item['metadata']['name']}"

"""Reads the folder of `--cluster-api`, and installs the CRDs and webhooks of its providers.

The providers run as processes, so their Deployments, Services and certificates are left out, and
the API server calls their webhooks by URL.
"""

import asyncio
import base64
import copy
import os
from collections.abc import Mapping
from pathlib import Path

from aksflow.install import CORE_CRDS, WEBHOOKS, await_established
from aksflow.local.bootstrap import admin_client
from aksflow.local.config import PROVIDERS, Config, webhook_of
from aksflow.manifests.parsing import parse
from aksflow.manifests.yaml_loader import UnreadableError
from cluster_model.api.kinds import CORE_GROUP
from cluster_model.frontends.metadata import labels_of
from cluster_model.names import PROVIDER_LABEL
from cluster_model.nested import dig
from k8s_bridge.core import Core, is_ours
from plumbing.errors import UserError
from plumbing.kube import CRDS, Kube, KubeError, Object, Resource

_INSTALLED = {resource.kind: resource for resource in (CRDS, *WEBHOOKS)}
# For each provider: clusterctl's name for it, its components' name in a release, and its CRDs.
_EXPECTED = {
    "core": ("cluster-api", "core-components.yaml", CORE_CRDS),
    "kubeadm-bootstrap": (
        "bootstrap-kubeadm",
        "bootstrap-components.yaml",
        (f"kubeadmconfigs.bootstrap.{CORE_GROUP}",),
    ),
    "kubeadm-control-plane": (
        "control-plane-kubeadm",
        "control-plane-components.yaml",
        (f"kubeadmcontrolplanes.controlplane.{CORE_GROUP}",),
    ),
}
# `clusterctl move` takes only the kinds whose CRD has this label, which `clusterctl init` adds.
_CLUSTERCTL_LABEL = "clusterctl.cluster.x-k8s.io"

# The CRDs and webhook configurations of each provider.
Providers = Mapping[str, list[Object]]


class StandaloneObjectsError(UserError):
    """Core's CRDs cannot replace aksflow's, since they would drop fields of stored objects."""


def read(directory: Path) -> Providers:
    """Checks the folder, and returns the providers in it."""
    try:
        present = {path.name for path in directory.iterdir()}
    except OSError as error:
        raise UserError(
            f"Cannot read {directory}: {error.strerror}. "
            "Give --cluster-api the folder that holds core and core.yaml."
        ) from error
    names = [n for n in PROVIDERS if n == "core" or present & {n, f"{n}.yaml"}]
    for name in names:
        _require_program(directory / name)
    return {name: _read_components(name, directory / f"{name}.yaml") for name in names}


def localized(item: Object, provider: str, url: str, ca_pem: bytes) -> Object:
    """The object as clusterctl would label it, with its webhooks at `url`."""
    result = copy.deepcopy(item)
    result.pop("status", None)
    labels = {PROVIDER_LABEL: _EXPECTED[provider][0], _CLUSTERCTL_LABEL: ""}
    result["metadata"]["labels"] = labels_of(item) | labels
    conversion = dig(result, "spec", "conversion", "webhook")
    for webhook in [conversion] if conversion else result.get("webhooks") or ():
        if service := dig(webhook, "clientConfig", "service"):
            bundle = base64.b64encode(ca_pem).decode()
            webhook["clientConfig"] = {"url": url + service.get("path", ""), "caBundle": bundle}
    return result


async def check_replaceable(config: Config) -> None:
    """Raises if the running stack has objects that were made without core."""
    async with admin_client(config.folder.kubeconfig()) as kube:
        for name in CORE_CRDS:
            await _is_replaceable(kube, name, config)


async def install(config: Config, providers: Providers) -> bool:
    """Applies the providers' objects. Returns whether they replaced aksflow's own core CRDs."""
    ca_pem = config.folder.secret("webhook-ca.pem").read_bytes()
    async with admin_client(config.folder.kubeconfig()) as kube:
        replaced = [await _is_replaceable(kube, name, config) for name in CORE_CRDS]
        for provider, items in providers.items():
            url = config.network.url(webhook_of(provider))
            try:
                await asyncio.gather(
                    *(_apply(kube, localized(item, provider, url, ca_pem)) for item in items)
                )
            except KubeError as error:
                raise UserError(
                    f"Kubernetes refused an object in {config.cluster_api}/{provider}.yaml: "
                    f"{error.message}. Use the file as it was released."
                ) from error
    return any(replaced)


def _require_program(path: Path) -> None:
    if not path.is_file():
        optional = "" if path.name == "core" else f", or remove {path.name}.yaml"
        raise UserError(
            f"--cluster-api: {path.parent} has no program {path.name}. "
            f"Put that provider's manager there under this name{optional}."
        )
    if not os.access(path, os.X_OK):
        raise UserError(f"--cluster-api: {path} is not executable. Make it so with `chmod +x`.")


def _read_components(provider: str, path: Path) -> list[Object]:
    _, released_as, crds = _EXPECTED[provider]
    fix = f"Save the {released_as} of the program's release under this name."
    try:
        documents = [node.value for node in parse(path.read_text(errors="replace"), [])]
    except OSError as error:
        raise UserError(f"--cluster-api: cannot read {path}: {error.strerror}. {fix}") from error
    except UnreadableError as error:
        raise UserError(f"--cluster-api: {path}:{error.line} {error}.") from error
    items = [
        item
        for item in documents
        if dig(item, "kind") in tuple(_INSTALLED) and dig(item, "metadata", "name")
    ]
    for crd in crds:
        if not any(item["metadata"]["name"] == crd for item in items):
            raise UserError(f"--cluster-api: {path} lacks the CRD {crd}. {fix}")
    return items


async def _is_replaceable(kube: Kube, name: str, config: Config) -> bool:
    """Whether the CRD is aksflow's own. Raises if it also has objects."""
    crd = await kube.get(CRDS, None, name)
    if not (crd and is_ours(crd)):
        return False
    names = crd["spec"]["names"]
    resource = Resource(CORE_GROUP, Core.of(crd).version, names["plural"], names["kind"])
    if (await kube.list(resource, metadata_only=True))[0]:
        raise StandaloneObjectsError(
            f"The stack in {config.folder.root} has {names['kind']} objects that were made without "
            "core Cluster API. Choose another --dir, or delete its clusters first."
        )
    return True


async def _apply(kube: Kube, item: Object) -> None:
    applied = await kube.apply(_INSTALLED[item["kind"]], None, item["metadata"]["name"], item)
    if item["kind"] == CRDS.kind:
        await await_established(kube, applied)

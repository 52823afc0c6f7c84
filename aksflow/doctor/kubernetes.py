"""Checks the management cluster's version, and aksflow's CRDs and admission policies in it."""

import asyncio
import time
from collections.abc import Iterator, Mapping, Sequence

from aksflow import install
from aksflow.doctor.request import Request
from aksflow.doctor.results import Result, command, failed, passed, skipped
from aksflow.management import ForbiddenError, Management, NoKubernetesError
from aksflow.selfmanaged import kinds as self_managed
from aksflow.terminal import first_line
from cluster_model.api.kinds import CORE_GROUP, MACHINE, SELF_MANAGED_KINDS
from cluster_model.crds import admission_policies, definitions
from cluster_model.frontends.metadata import annotation, labels_of, name_of, text
from cluster_model.names import PROVIDER_LABEL
from cluster_model.nested import dig
from cluster_model.planning.aks.versions import Version
from cluster_model.status.readiness import is_true
from cluster_model.wire import Json
from k8s_bridge.core import PART_OF_LABEL, is_ours
from plumbing.kube import CRDS, KubeError

_OTHER_CLUSTER = command("kubectl", "config", "use-context", "CONTEXT")
_PROVIDERS = {
    "core Cluster API": MACHINE,
    "the kubeadm bootstrap provider": self_managed.BOOTSTRAP_CONFIG,
    "the kubeadm control plane provider": self_managed.CONTROL_PLANE,
}
_SELF_MANAGED = {f"{kind.plural}.{kind.group}" for kind in SELF_MANAGED_KINDS.values()}


def unreachable(error: Exception) -> Result:
    message = f"{first_line(error)} Select the management cluster, or start a local one."
    return failed(message, _OTHER_CLUSTER, "aksflow local up")


def judge_version(server: str, reported: str) -> Result:
    version, oldest = Version.parse(reported), Version.parse(install.OLDEST_KUBERNETES)
    if not (version and oldest):
        return skipped(f"{server} reports no version.")
    if not version.reaches(oldest):
        return failed(
            f"{server} runs {reported}, and the CRDs need {oldest} or later. "
            "Upgrade it, or select another cluster.",
            _OTHER_CLUSTER,
        )
    return passed(f"{reported} at {server}")


async def check_api(cluster: Management, request: Request) -> Result:
    try:
        crds = await _read_crds(cluster)
    except ForbiddenError as error:
        return skipped(str(error))
    return judge_api(request, crds, await _absent_policies(cluster))


def judge_api(request: Request, crds: Mapping[str, Json], absent_policies: Sequence[str]) -> Result:
    """Compares the installed CRDs, given by name, with those that this command would install."""
    # An installation for AKS may lack the self-managed kinds, or leave them to CAPZ.
    optional = set() if request.self_managed else _SELF_MANAGED
    crds = {name: crd for name, crd in crds.items() if not (name in optional and _is_capzs(crd))}
    if any(map(_is_capzs, crds.values())):
        message = "The CRDs are CAPZ's. Follow docs/how-to/migration.md, which takes them over."
        return failed(message, request.in_cluster("aksflow", "install"))
    beside = any(crd["spec"]["group"] == CORE_GROUP and not is_ours(crd) for crd in crds.values())
    wanted = {name_of(crd): crd for crd in definitions(core=not beside)}
    faults = {
        "Not installed": [name for name in wanted if name not in {*crds, *optional}],
        "Not served": [name for name, crd in crds.items() if not is_true(crd, "Established")],
        "Older than this command": [
            name
            for name, crd in wanted.items()
            if name in crds and set(_fields(crd)) - set(_fields(crds[name]))
        ],
        "Missing, so deletionProtection or the check of approvers has no effect": absent_policies
        if crds
        else [],
    }
    if found := [f"{fault}: {', '.join(names)}." for fault, names in faults.items() if names]:
        return failed(" ".join(found), _install_command(request, crds))
    return passed(f"Installed, {'beside' if beside else 'without'} core Cluster API")


async def check_cluster_api(cluster: Management, request: Request) -> Result:
    """Looks for the CRDs of the providers that a self-managed cluster needs."""
    missing = []
    for provider, kind in _PROVIDERS.items():
        reading = cluster.kube.get(CRDS, None, f"{kind.plural}.{kind.group}", metadata_only=True)
        try:
            missing += [] if await cluster.call(reading) else [provider]
        except ForbiddenError as error:
            return skipped(str(error))
    if not missing:
        return passed("Core and both kubeadm providers have their CRDs installed")
    flags = request.target.flags("--kubeconfig-context")
    message = f"Self-managed clusters need what is not installed: {', '.join(missing)}."
    return failed(message, command("clusterctl", "init", *flags))


async def _read_crds(cluster: Management) -> dict[str, Json]:
    """Returns the installed CRDs by name. Helm may return before they are served, so it waits."""
    crds, deadline = {}, time.monotonic() + cluster.request_timeout
    for name in map(name_of, definitions(core=True)):
        while crd := await cluster.call(cluster.kube.get(CRDS, None, name)):
            crds[name] = crd
            if is_true(crd, "Established") or time.monotonic() > deadline:
                break
            await asyncio.sleep(0.1)
    return crds


def _is_capzs(crd: Json) -> bool:
    return labels_of(crd).get(PROVIDER_LABEL) == install.CAPZ


async def _absent_policies(cluster: Management) -> list[str]:
    absent = []
    for policy in admission_policies():
        reading = cluster.kube.get(install.policy_resource(policy["kind"]), None, name_of(policy))
        try:
            if not await cluster.call(reading):
                absent.append(f"{policy['kind']} {name_of(policy)}")
        except ForbiddenError:
            break
        except NoKubernetesError as error:
            if isinstance(error.__cause__, KubeError):  # Too old to serve the kind.
                return ["the admission policies"]
            raise
    return absent


def _install_command(request: Request, crds: Mapping[str, Json]) -> str:
    """Returns the command of whichever tool manages the CRDs."""
    for crd in crds.values():
        release = annotation(crd, "meta.helm.sh/release-name")
        if release and labels_of(crd).get(PART_OF_LABEL) == "aksflow":
            return request.helm_upgrade(release, annotation(crd, "meta.helm.sh/release-namespace"))
    return request.in_cluster("aksflow", "install")


def _fields(crd: Json) -> Iterator[str]:
    for version in crd["spec"]["versions"]:
        yield from _paths(dig(version, "schema", "openAPIV3Schema"), text(version, "name"))


def _paths(schema: Json | None, path: str) -> Iterator[str]:
    if schema:
        yield path
        yield from _paths(schema.get("items"), f"{path}[]")
        for name, child in schema.get("properties", {}).items():
            yield from _paths(child, f"{path}.{name}")

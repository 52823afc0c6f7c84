"""Finds the chart's Deployments, and reads the services' settings from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from aksflow.doctor.request import Request
from aksflow.install import DEPLOYMENTS
from aksflow.management import ForbiddenError, Management
from aksflow.terminal import first_line
from cluster_model.frontends.metadata import labels_of, name_of, namespace_of
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.nested import dig
from cluster_model.wire import Json
from plumbing.errors import UserError
from plumbing.kube import KubeError

_LABEL = "app.kubernetes.io"
SELECTOR = f"{_LABEL}/name=aksflow"
_DEFAULT_NAMESPACE = "aksflow"


@dataclass(frozen=True)
class Installation:
    """One release of the chart."""

    namespace: str
    release: str
    deployments: dict[str, Json]
    """By service: `worker` and `bridge`."""

    def setting(self, service: str, variable: str) -> str | None:
        """Returns the variable's value, "" if it is unset, or None if the manifest does not say."""
        containers = dig(self.deployments.get(service), "spec", "template", "spec", "containers")
        if not containers:
            return None
        for entry in containers[0].get("env") or ():
            if entry["name"] == variable:
                return None if "valueFrom" in entry else str(entry.get("value", ""))
        return None if containers[0].get("envFrom") else ""

    @property
    def built_in_temporal(self) -> str | None:
        """The name of the release's own Temporal and its volume claim, if the pods use one."""
        name, _, rest = (self.setting("worker", "TEMPORAL_ADDRESS") or "").partition(".")
        return name if name.endswith("-temporal") and rest == f"{self.namespace}.svc:7233" else None

    @property
    def watched(self) -> list[str]:
        """The only namespaces that the bridge watches. Empty is all."""
        return _split(self.setting("bridge", "AKSFLOW_WATCH_NAMESPACES") or "")

    def watches(self, namespace: str) -> bool:
        return not self.watched or namespace in self.watched

    @property
    def policy(self) -> OperatorPolicy:
        """What the operator allows. A setting that cannot be read allows everything."""
        trusted = self.setting("bridge", "AKSFLOW_TRUSTED_NAMESPACES")
        default = self.setting("bridge", "AKSFLOW_DEFAULT_IDENTITY")
        return OperatorPolicy(
            frozenset(["*"] if trusted is None else _split(trusted)),
            default_identity=default is None or default.lower() not in ("", "0", "false"),
            default_subscription=self.setting("bridge", "AZURE_SUBSCRIPTION_ID") or "",
        )

    def helm_upgrade(self, request: Request, *values: str) -> str:
        flags = [word for value in values for word in ("--set", value)]
        return request.helm_upgrade(self.release, self.namespace, *flags)

    def trust(self, request: Request, namespace: str) -> str:
        """Returns the command that adds a trusted namespace."""
        trusted = sorted({*self.policy.trusted_namespaces, namespace})
        return self.helm_upgrade(request, helm_list("trustedNamespaces", trusted))

    def kubectl(self, request: Request, verb: str, service: str, *arguments: str) -> str:
        deployment = f"deployment/{name_of(self.deployments[service])}"
        return request.in_cluster("kubectl", "-n", self.namespace, verb, deployment, *arguments)


@dataclass(frozen=True)
class UnknownInstallation:
    """The chart may be installed or not: its Deployments could not be listed."""

    reason: str

    @property
    def message(self) -> str:
        return f"Cannot tell whether the chart is installed. {self.reason.rstrip('.')}."


async def find(cluster: Management) -> Installation | UnknownInstallation | None:
    """Returns the chart's release. None means that no namespace has one."""

    async def look(namespace: str | None) -> Installation | None:
        listing = cluster.kube.list(DEPLOYMENTS, namespace, label_selector=SELECTOR)
        return choose((await cluster.call(listing))[0], cluster.namespace)

    try:
        try:
            return await look(None)
        except ForbiddenError as error:
            # A release that is not in the usual namespace may be in another.
            return await look(_DEFAULT_NAMESPACE) or UnknownInstallation(first_line(error))
    except (UserError, KubeError) as error:
        return UnknownInstallation(first_line(error))


def choose(deployments: Sequence[Json], namespace: str) -> Installation | None:
    """Returns the release that serves the namespace, or else the first."""
    releases: dict[tuple[str, str], Installation] = {}
    for deployment in deployments:
        labels = labels_of(deployment)
        key = (namespace_of(deployment), labels.get(f"{_LABEL}/instance", ""))
        if (service := labels.get(f"{_LABEL}/component")) in ("worker", "bridge"):
            releases.setdefault(key, Installation(*key, {})).deployments[str(service)] = deployment
    return min(releases.values(), key=lambda each: not each.watches(namespace), default=None)


def helm_list(name: str, items: Sequence[str]) -> str:
    """Returns the argument of `--set` for a list."""
    return f"{name}={{{','.join(items)}}}"


def _split(value: str) -> list[str]:
    return [part.strip() for part in value.split(",") if part.strip()]

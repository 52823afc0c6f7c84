"""The cluster that the user wants to create, as the command's flags describe it."""

import re
from dataclasses import dataclass

from activities.settings import CLOUDS
from aksflow.doctor.results import command
from aksflow.target import Target
from cluster_model.api import values
from cluster_model.frontends.entries.catalog import KINDS
from cluster_model.resources.types import TYPES
from plumbing.errors import UserError

_OBJECT_NAME = re.compile(r"[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?")
_GUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_REGION = re.compile(r"[a-z0-9]{1,64}")
_VERSION = re.compile(r"v?[0-9]{1,3}(\.[0-9]{1,3}){1,2}")
_SIZE = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True)
class Request:
    target: Target
    identity: str
    """NAME or NAMESPACE/NAME. Empty for the worker's own identity."""
    subscription: str
    group: str
    location: str
    version: str
    vm_size: str
    nodes: int
    cloud: str
    credential: str = ""
    """The name of a credential Secret of the AzureASOManaged kinds, instead of an identity."""
    entries: tuple[str, ...] = ()
    """The kinds of entries that the cluster has beside its own."""
    self_managed: bool = False

    def validate(self) -> None:
        """Raises a `UserError` that names the first flag with an impossible value."""
        namespace, slash, name = self.identity.rpartition("/")
        names = ([namespace] if slash else []) + ([name] if self.identity else [])
        rules = {
            "Choose one of --identity and --credential": not (self.identity and self.credential),
            "--credential and --entry are only for AKS, and do not go with --self-managed": not (
                self.self_managed and (self.credential or self.entries)
            ),
            "--credential must be a Secret's name": not self.credential
            or _OBJECT_NAME.fullmatch(self.credential),
            f"--entry must be one of {', '.join(KINDS)}": KINDS.keys() >= set(self.entries),
            "--identity must be NAME or NAMESPACE/NAME": all(map(_OBJECT_NAME.fullmatch, names)),
            "--subscription must be a subscription's ID": not self.subscription
            or _GUID.fullmatch(self.subscription),
            "--resource-group must be a resource group's name": not self.group
            or values.GROUP_NAME.accepts(self.group),
            "--location must be a region, such as westeurope": _REGION.fullmatch(self.location),
            "--kubernetes-version must be like v1.36 or v1.36.2": _VERSION.fullmatch(self.version),
            "--vm-size must be a size, such as Standard_D2s_v5": _SIZE.fullmatch(self.vm_size),
            f"--cloud must be one of {', '.join(CLOUDS)}": self.cloud.lower()
            in map(str.lower, CLOUDS),
        }
        if broken := next((rule for rule, holds in rules.items() if not holds), None):
            raise UserError(f"{broken}.")

    @property
    def resource_types(self) -> list[str]:
        """The ARM type of each of `entries`, such as Microsoft.Network/natGateways."""
        paths = (TYPES[KINDS[kind].kind].path.rpartition("/providers/")[2] for kind in self.entries)
        return sorted({path.replace("/{}", "") for path in paths if path})

    def in_cluster(self, program: str, *arguments: str) -> str:
        """Returns a kubectl, helm or aksflow command for the cluster that was checked."""
        context = "--kube-context" if program == "helm" else "--context"
        return command(program, *self.target.flags(context), *arguments)

    def applied(self, create: str) -> str:
        """Returns a `kubectl create` command in a form that also replaces an existing object."""
        apply = self.in_cluster("kubectl", "apply", "--server-side", "--force-conflicts", "-f", "-")
        return f"{create} --dry-run=client -o yaml | {apply}"

    def helm_upgrade(self, release: str, namespace: str, *flags: str) -> str:
        words = ("upgrade", release, "deploy/chart", "-n", namespace, "--reset-then-reuse-values")
        return self.in_cluster("helm", *words, *flags)

    def azure_flags(self) -> list[str]:
        """Returns the flags that repeat the Azure checks somewhere else."""
        given = {
            "--subscription": self.subscription,
            "--resource-group": self.group,
            "--location": self.location,
            "--kubernetes-version": self.version,
            "--vm-size": self.vm_size,
            "--nodes": str(self.nodes),
            "--cloud": self.cloud,
        }
        flags = [*given.items(), *(("--entry", kind) for kind in self.entries)]
        words = [word for flag, value in flags if value for word in (flag, value)]
        return words + ["--self-managed"] * self.self_managed

"""The flags that describe a cluster, which `generate`, `import` and `doctor` share."""

from datetime import date
from enum import StrEnum
from typing import Annotated, Any

import typer

from aksflow.commands.options import Format
from plumbing.errors import UserError

DEFAULT_LOCATION = "westeurope"
# A constant, so that `generate` needs no Azure and prints the same on any day. It warns once the
# version has left community support by AKS's release calendar. Move both at each release.
DEFAULT_VERSION = "v1.36"
DEFAULT_VERSION_SUPPORTED_UNTIL = date(2027, 6, 30)
DEFAULT_VM_SIZE = "Standard_D2s_v5"
DEFAULT_NODES = 2
DEFAULT_CLOUD = "AzurePublicCloud"
SUBSCRIPTION_HELP = "The subscription. Defaults to the one aksflow is set up with."


class CoreVersion(StrEnum):
    V1BETA1 = "v1beta1"
    V1BETA2 = "v1beta2"


class Api(StrEnum):
    AZURE_MANAGED = "AzureManaged"
    ASO_MANAGED = "AzureASOManaged"


def resource_group_option(meaning: str) -> Any:
    return typer.Option("--resource-group", "-g", metavar="NAME", help=meaning)


Location = Annotated[
    str, typer.Option("--location", "-l", metavar="REGION", help="The Azure region.")
]
KubernetesVersion = Annotated[
    str,
    typer.Option(
        "--kubernetes-version", "--version", "-k", metavar="VERSION", help="The Kubernetes version."
    ),
]
VmSize = Annotated[str, typer.Option(metavar="SIZE", help="The VM size of the nodes.")]
Cloud = Annotated[str, typer.Option(metavar="NAME", help="The Azure cloud.")]
Identity = Annotated[
    str | None,
    typer.Option(
        metavar="[NAMESPACE/]NAME",
        help="The AzureClusterIdentity to use. Defaults to the worker's own identity.",
    ),
]
Credential = Annotated[
    str | None,
    typer.Option(metavar="SECRET", help="The credential Secret of the AzureASOManaged kinds."),
]
WrittenApi = Annotated[Api, typer.Option(case_sensitive=False, help="Which kinds to write.")]
WrittenNamespace = Annotated[
    str | None,
    typer.Option("--namespace", "-n", metavar="NAME", help="The namespace to set on the objects."),
]
ManifestFormat = Annotated[Format, typer.Option("--output", "-o", help="The output format.")]
ClusterApiVersion = Annotated[
    CoreVersion,
    typer.Option(
        help="The API version of Cluster and MachinePool. Cluster API before 1.11 needs v1beta1."
    ),
]


def check_credentials(api: Api, credential: str | None, **others: str | None) -> None:
    """Raises if a flag belongs to the other API. `others` are those of the AzureManaged kinds."""
    if api is Api.AZURE_MANAGED and credential:
        raise UserError(f"--credential needs --api {Api.ASO_MANAGED}. Add that, or use --identity.")
    if api is Api.ASO_MANAGED and (flag := next(filter(others.get, others), None)):
        raise UserError(
            f"The {api} kinds take the {flag} from a Secret. Remove --{flag}, and name the Secret "
            "with --credential."
        )


def print_objects(objects: list[dict[str, Any]], output: Format, version: CoreVersion) -> None:
    from aksflow import terminal
    from aksflow.manifests.writing import as_v1beta1, to_yaml

    if version is CoreVersion.V1BETA1:
        objects = as_v1beta1(objects)
    if output is Format.JSON:
        terminal.dump({"apiVersion": "v1", "kind": "List", "items": objects}, output)
    else:
        typer.echo(to_yaml(*objects), nl=False)

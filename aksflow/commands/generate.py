"""`aksflow generate`."""

import shlex
from datetime import date
from typing import Annotated

import typer

from aksflow.commands import options
from aksflow.commands.cluster_options import (
    DEFAULT_LOCATION,
    DEFAULT_NODES,
    DEFAULT_VERSION,
    DEFAULT_VERSION_SUPPORTED_UNTIL,
    DEFAULT_VM_SIZE,
    SUBSCRIPTION_HELP,
    Api,
    ClusterApiVersion,
    CoreVersion,
    Credential,
    Identity,
    KubernetesVersion,
    Location,
    ManifestFormat,
    VmSize,
    WrittenApi,
    WrittenNamespace,
    check_credentials,
    print_objects,
    resource_group_option,
)
from aksflow.commands.options import Format

app = typer.Typer()


@app.command()
@options.without_kubernetes
def generate(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The cluster's name.")],
    location: Location = DEFAULT_LOCATION,
    kubernetes_version: KubernetesVersion = DEFAULT_VERSION,
    resource_group: Annotated[
        str | None, resource_group_option("The resource group. Defaults to the cluster's name.")
    ] = None,
    subscription: Annotated[str | None, typer.Option(metavar="ID", help=SUBSCRIPTION_HELP)] = None,
    identity: Identity = None,
    nodes: Annotated[
        int,
        typer.Option(min=1, max=1000, metavar="N", help="The number of nodes in the system pool."),
    ] = DEFAULT_NODES,
    vm_size: VmSize = DEFAULT_VM_SIZE,
    pool: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[:NODES][:SIZE]",
            help="Add a user pool. NODES is a number, or MIN-MAX to autoscale. May be repeated.",
        ),
    ] = None,
    namespace: WrittenNamespace = None,
    output: ManifestFormat = Format.YAML,
    protect: Annotated[
        bool, typer.Option("--protect", help="Make Kubernetes refuse to delete the cluster.")
    ] = False,
    cluster_api_version: ClusterApiVersion = CoreVersion.V1BETA2,
    api: WrittenApi = Api.AZURE_MANAGED,
    credential: Credential = None,
) -> None:
    """Print the manifest of a new cluster."""
    from aksflow import generating, terminal
    from aksflow.manifests import writing

    check_credentials(api, credential, identity=identity, subscription=subscription)
    spec = {
        "version": kubernetes_version,
        "location": location,
        "subscriptionID": subscription,
        "resourceGroupName": resource_group or name,
        "identityRef": writing.identity_reference(identity),
        "deletionProtection": protect or None,
    }
    arguments = name, namespace, spec, nodes, vm_size, pool or []
    if api is Api.ASO_MANAGED:
        objects = generating.generate_entries(*arguments, credential)
    else:
        objects = generating.generate(*arguments)
    if kubernetes_version == DEFAULT_VERSION and date.today() > DEFAULT_VERSION_SUPPORTED_UNTIL:
        terminal.warn(
            f"By AKS's calendar, {DEFAULT_VERSION} left community support on "
            f"{DEFAULT_VERSION_SUPPORTED_UNTIL}, so Azure may refuse this cluster. Set "
            "--kubernetes-version to one that this lists with the plan KubernetesOfficial: "
            f"az aks get-versions --location {shlex.quote(location)} --output table"
        )
    print_objects(objects, output, cluster_api_version)

"""`aksflow import`."""

from typing import Annotated

import typer

from aksflow.commands import options
from aksflow.commands.cluster_options import (
    DEFAULT_CLOUD,
    Api,
    Cloud,
    ClusterApiVersion,
    CoreVersion,
    Credential,
    Identity,
    ManifestFormat,
    WrittenApi,
    WrittenNamespace,
    check_credentials,
    print_objects,
    resource_group_option,
)
from aksflow.commands.options import Format
from aksflow.target import DEFAULT_REQUEST_TIMEOUT

app = typer.Typer()


@app.command("import")
@options.without_kubernetes
def import_(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The AKS cluster's name, or its resource ID.")
    ],
    resource_group: Annotated[
        str | None, resource_group_option("The cluster's resource group.")
    ] = None,
    subscription: Annotated[
        str | None,
        typer.Option(
            metavar="ID", envvar="AZURE_SUBSCRIPTION_ID", help="The cluster's subscription."
        ),
    ] = None,
    cloud: Cloud = DEFAULT_CLOUD,
    identity: Identity = None,
    namespace: WrittenNamespace = None,
    output: ManifestFormat = Format.YAML,
    request_timeout: options.RequestTimeout = DEFAULT_REQUEST_TIMEOUT,
    cluster_api_version: ClusterApiVersion = CoreVersion.V1BETA2,
    api: WrittenApi = Api.AZURE_MANAGED,
    credential: Credential = None,
) -> None:
    """Print the manifest that adopts an existing AKS cluster."""
    import asyncio

    from aksflow import importing, terminal
    from aksflow.importing import entries

    check_credentials(api, credential, identity=identity)
    ref = importing.address(name, resource_group, subscription)
    cluster, network = asyncio.run(importing.fetch(ref, cloud, request_timeout))
    if api is Api.ASO_MANAGED:
        objects, warnings = entries.manifest(ref, cluster, namespace, credential, cloud)
    else:
        objects, warnings = importing.manifest(ref, cluster, network, namespace, identity, cloud)
    for warning in warnings:
        terminal.warn(warning)
    print_objects(objects, output, cluster_api_version)

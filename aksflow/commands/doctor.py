"""`aksflow doctor`."""

from enum import StrEnum
from typing import Annotated

import typer

from aksflow.commands import cluster_options, options
from aksflow.target import Target
from cluster_model.names import region_name

app = typer.Typer()


class Area(StrEnum):
    KUBERNETES = "kubernetes"
    SERVICES = "services"
    AZURE = "azure"


@app.command()
@options.targeted
def doctor(
    target: Target,
    identity: cluster_options.Identity = None,
    subscription: Annotated[
        str | None,
        typer.Option(
            metavar="ID", envvar="AZURE_SUBSCRIPTION_ID", help=cluster_options.SUBSCRIPTION_HELP
        ),
    ] = None,
    resource_group: Annotated[
        str | None,
        cluster_options.resource_group_option("Check the permissions on this group, if it exists."),
    ] = None,
    location: cluster_options.Location = cluster_options.DEFAULT_LOCATION,
    kubernetes_version: cluster_options.KubernetesVersion = cluster_options.DEFAULT_VERSION,
    vm_size: cluster_options.VmSize = cluster_options.DEFAULT_VM_SIZE,
    nodes: Annotated[
        int, typer.Option(min=1, max=5000, metavar="N", help="The number of nodes.")
    ] = cluster_options.DEFAULT_NODES,
    cloud: cluster_options.Cloud = cluster_options.DEFAULT_CLOUD,
    only: Annotated[
        list[Area] | None, typer.Option(help="Run only these checks. May be repeated.")
    ] = None,
    output: options.Output = None,
    credential: cluster_options.Credential = None,
    entry: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND", help="Check what entries of this kind need too. May be repeated."
        ),
    ] = None,
    self_managed: Annotated[
        bool, typer.Option("--self-managed", help="Check for a self-managed cluster, not for AKS.")
    ] = False,
) -> None:
    """Check that a first cluster can be created, and print the fixes. Changes nothing."""
    import asyncio

    from aksflow import terminal
    from aksflow.doctor import checkup, view
    from aksflow.doctor.request import Request

    request = Request(
        target=target,
        identity=identity or "",
        subscription=subscription or "",
        group=resource_group or "",
        location=region_name(location),
        version=kubernetes_version,
        vm_size=vm_size,
        nodes=nodes,
        cloud=cloud,
        credential=credential or "",
        entries=tuple(entry or ()),
        self_managed=self_managed,
    )
    request.validate()
    checks = asyncio.run(checkup.run(request, set(only or Area), None if output else view.show))
    if output:
        terminal.dump(view.as_data(checks), output)
    else:
        typer.echo(view.summary(checks))
    raise typer.Exit(1 if any(check.has_failed for check in checks) else 0)

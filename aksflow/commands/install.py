"""`aksflow install`."""

import typer

from aksflow.commands import options
from aksflow.commands.connection import run
from aksflow.target import Target
from plumbing.errors import UserError

app = typer.Typer()


@app.command()
@options.targeted
def install(target: Target) -> None:
    """Install or upgrade the CRDs and admission policies."""
    from aksflow.install import OLDEST_KUBERNETES, Report, install_api
    from aksflow.management import Management
    from plumbing import kube

    async def apply(cluster: Management) -> Report:
        await cluster.call(cluster.kube.request("GET", "/version"))
        try:
            return await install_api(cluster.kube, target.flags())
        except (kube.KubeError, kube.KubeUnreachableError) as error:
            raise UserError(
                f"The installation did not finish: {error}\n"
                f"It needs cluster-admin rights and Kubernetes {OLDEST_KUBERNETES} or later. "
                "It is safe to run again."
            ) from error

    report = run(target, apply)
    for name in report.applied:
        typer.echo(f"{name} applied")
    if report.beside_cluster_api:
        typer.echo("Core Cluster API is installed. Its CRDs were not changed.")

"""`aksflow install`."""

from pathlib import Path
from typing import Annotated

import typer

from plumbing.errors import UserError

app = typer.Typer()


@app.command()
def install(
    kubeconfig: Annotated[
        Path | None, typer.Option(help="Defaults to KUBECONFIG, then ~/.kube/config.")
    ] = None,
    context: Annotated[str | None, typer.Option(help="The kubeconfig context to use.")] = None,
) -> None:
    """Install or upgrade the CRDs and admission policies."""
    import asyncio

    from aksflow.install import install_api
    from plumbing import kube

    async def run() -> None:
        async with kube.connect(kubeconfig, context) as client:
            report = await install_api(client)
        for name in report.applied:
            typer.echo(f"{name} applied")
        if report.beside_cluster_api:
            typer.echo("Core Cluster API is installed. Its CRDs were left as they are.")

    try:
        asyncio.run(run())
    except kube.KubeUnreachableError as error:
        raise UserError(f"{error}. Check --kubeconfig and --context.") from error
    except kube.KubeError as error:
        raise UserError(
            f"The Kubernetes API refused: {error}\n"
            "Installing needs cluster-admin rights and Kubernetes 1.30 or later. "
            "It is safe to run again."
        ) from error

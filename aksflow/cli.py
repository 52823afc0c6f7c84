"""The `aksflow` command. Each command imports what it needs when it runs, so help is instant."""

import sys
from typing import Annotated

import typer

from aksflow.commands import install, local, services
from plumbing.errors import UserError

app = typer.Typer(
    name="aksflow",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(local.app, name="local")
app.add_typer(install.app)
app.add_typer(services.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"aksflow {version('aksflow')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Run AKS clusters as durable Temporal workflows, from CAPZ manifests."""


def main() -> None:
    try:
        app(prog_name="aksflow")
    except UserError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)

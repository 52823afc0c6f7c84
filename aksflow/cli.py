"""The `aksflow` command. Each command imports what it needs when it runs, so help is instant."""

import io
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from aksflow.commands import (
    arguments,
    clusters,
    doctor,
    export,
    generate,
    importing,
    install,
    local,
    migrate,
    operations,
    plan,
    rollouts,
    services,
    validate,
)
from plumbing.errors import UserError


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, arguments.normalize(args))

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            from aksflow.terminal import printable

            typer.echo(printable(f"Error: {error}"), err=True)
            raise typer.Exit(1) from error


app = typer.Typer(
    name="aksflow",
    cls=_Commands,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(generate.app)
app.add_typer(validate.app)
app.add_typer(plan.app)
app.add_typer(importing.app)
app.add_typer(clusters.app)
app.add_typer(rollouts.app)
app.add_typer(operations.app)
app.add_typer(export.app)
app.add_typer(local.app, name="local")
app.add_typer(install.app)
app.add_typer(migrate.app)
app.add_typer(doctor.app)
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
    """Run AKS and self-managed clusters as durable Temporal workflows, from CAPZ manifests."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Some locales lack check marks and arrows.
    app(prog_name="aksflow")

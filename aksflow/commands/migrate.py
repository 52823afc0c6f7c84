"""`aksflow migrate`."""

import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from aksflow.commands import options
from aksflow.commands.connection import run
from aksflow.target import Target
from plumbing.errors import UserError

if TYPE_CHECKING:
    from aksflow.migration.installation import Installation

app = typer.Typer()


@app.command()
@options.targeted
def migrate(
    target: Target,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the steps.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    timeout: Annotated[
        float,
        typer.Option(parser=options.seconds, metavar="TIME", help="How long one step may take."),
    ] = 600,
) -> None:
    """Take every cluster from CAPZ, in all namespaces, and change nothing in Azure."""
    from aksflow import terminal
    from aksflow.migration import running, steps

    if target.namespace:
        raise UserError("All clusters of a management cluster move together. Remove --namespace.")
    found = run(target, running.survey)
    left = steps.remaining(found)
    for number, step in enumerate(left, 1):
        typer.echo(f"{number}. {step.summary}")
        for action in step.actions:
            typer.echo(terminal.printable(f"     {action}"))
    for warning in steps.invalid_entries(found):
        terminal.warn(warning)
    if left and dry_run:
        return
    if left:
        if not (yes or terminal.can_ask()):
            raise UserError("There is no terminal to ask on. To take these steps, add --yes.")
        if not (yes or typer.confirm("Take these steps?")):
            raise UserError("Nothing was changed.")
        found = run(
            target,
            lambda cluster: running.run(cluster, timeout, lambda s: typer.echo(f"{s.summary}...")),
        )
    typer.echo(_what_is_next(found, target))


def _what_is_next(found: "Installation", target: Target) -> str:
    from aksflow import terminal
    from aksflow.migration import steps

    waiting = list(map(steps.title, steps.not_yet_adopted(found)))
    again = "Run this command again once their clusters are Ready"
    adopting = f"\n{again}, to end the adoption on: {terminal.listed(waiting)}." if waiting else ""
    if found.has_capz_crds:
        return _how_to_install(target) + adopting
    return "Nothing of CAPZ's acts on the clusters." + adopting


def _how_to_install(target: Target) -> str:
    delete = ["clusterctl", "delete", "--infrastructure", "azure"]
    delete += target.flags("--kubeconfig-context")
    return (
        "CAPZ no longer manages the clusters, and they are paused. Next:\n"
        f"  {shlex.join(delete)}   (never with --include-crd or --include-namespace)\n"
        f"  {shlex.join(['aksflow', 'install', *target.flags()])}\n"
        f"  {shlex.join(['helm', 'install', 'aksflow', *target.flags('--kube-context')])} ...\n"
        f"  {shlex.join(['aksflow', 'resume', 'NAME', *target.flags()])}   (one cluster at a time)"
    )

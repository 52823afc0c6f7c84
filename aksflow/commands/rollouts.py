"""The commands for change policies: approve, reject and rollout."""

from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

from aksflow.commands import options
from aksflow.commands.connection import run
from aksflow.target import Target
from plumbing.errors import UserError

if TYPE_CHECKING:
    from rich.console import RenderableType

    from aksflow.management import Management
    from cluster_model.wire import Json

app = typer.Typer()


def _add_decision(verb: str, description: str) -> None:
    @app.command(verb, help=description)
    @options.targeted
    def decide(
        target: Target,
        name: options.Name,
        yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
        digest: Annotated[
            str | None,
            typer.Option(metavar="HEX", help="Fail unless the held steps have this digest."),
        ] = None,
        comment: Annotated[
            str | None, typer.Option(metavar="TEXT", help="Why, for the record.")
        ] = None,
        approval_namespace: Annotated[
            str | None,
            typer.Option(
                metavar="NAME",
                help="Where the Approval goes if the cluster's namespace is being deleted. "
                "Defaults to the context's namespace, or else to default.",
            ),
        ] = None,
    ) -> None:
        from aksflow import terminal
        from aksflow.rollouts import approvals, proposal_view
        from cluster_model.frontends.metadata import name_of, namespace_of

        elsewhere = approval_namespace or _other_namespace(target)
        proposal = run(
            target,
            lambda cluster: approvals.propose(
                cluster,
                name,
                approves=verb == "approve",
                elsewhere=elsewhere,
                digest=digest,
                comment=comment,
            ),
        )
        console = terminal.console()
        console.print(*proposal_view.lines(proposal), sep="\n", soft_wrap=True)
        if proposal.is_redundant:
            return
        if not (yes or terminal.can_ask()):
            again = f"--yes --digest {proposal.change.digest}"
            raise UserError(f"There is no terminal to ask on. To {verb} these steps, add {again}.")
        spec = proposal.approval["spec"]
        question = terminal.printable(f"{verb.capitalize()} these steps as {spec['approver']}?")
        if not (yes or typer.confirm(question)):
            typer.echo("Nothing was recorded.", err=True)
            raise typer.Exit(1)
        made = run(target, lambda cluster: approvals.record(cluster, proposal))
        recorded = f"Approval {namespace_of(made)}/{name_of(made)}"
        typer.echo(terminal.printable(f"{spec['decision']} by {spec['approver']}: {recorded}."))
        effect = run(target, lambda cluster: approvals.effect(cluster, proposal))
        typer.echo(terminal.printable(effect))


_add_decision("approve", "Show the steps that a change policy holds, and approve them.")
_add_decision("reject", "Show the steps that a change policy holds, and reject them.")


def _other_namespace(target: Target) -> str:
    from dataclasses import replace

    from aksflow.kube_context import namespace_for

    usual = namespace_for(replace(target, namespace=None))
    return "default" if usual == namespace_for(target) else usual


@app.command()
@options.targeted
def rollout(
    target: Target,
    policy: Annotated[
        str | None, typer.Argument(metavar="[POLICY]", help="A ChangePolicy. Defaults to all.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", "-w", help="Watch for changes.")] = False,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMESPACE/NAME", help="Go on without this cluster. May be repeated."),
    ] = None,
    unskip: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMESPACE/NAME", help="Include it again. May be repeated."),
    ] = None,
    all_namespaces: Annotated[bool, typer.Option("--all-namespaces", "-A", hidden=True)] = False,
    output: options.Output = None,
) -> None:
    """Show the stages of change policies, and what each cluster waits for.

    It shows the clusters of all namespaces, unless -n names one.
    """
    from datetime import UTC, datetime

    from aksflow import terminal, watching
    from aksflow.rollouts import overview, skipping, view

    if skip or unskip:
        if policy is None:
            raise UserError("Name the policy to edit. `aksflow rollout` lists them.")
        for text in run(target, lambda c: skipping.edit(c, policy, skip or (), unskip or ())):
            typer.echo(terminal.printable(text), err=bool(output))
        if not (watch or output):
            return

    warn_once = cache(terminal.warn)

    async def read(cluster: "Management") -> "Json":
        policies = await overview.read_policies(cluster, policy)
        if not policies:
            return {"items": []}
        clusters = await overview.read_clusters(
            cluster, None if all_namespaces else target.namespace
        )
        if clusters.left_out:
            warn_once(clusters.left_out)
        return {"items": [overview.of_policy(each, clusters, target.flags()) for each in policies]}

    def draw(reading: "Json") -> "RenderableType":
        return view.policies(reading["items"], datetime.now(UTC))

    def show(reading: "Json", output: str | None) -> None:
        if output:
            terminal.dump(reading if policy is None else reading["items"][0], output)
        else:
            terminal.console().print(draw(reading))

    if watch:
        run(
            target,
            lambda c: watching.display(watching.repeatedly(lambda: read(c)), draw, show, output),
        )
    else:
        show(run(target, read), output)

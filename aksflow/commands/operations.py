"""The commands that create ClusterOperations."""

from typing import TYPE_CHECKING, Annotated

import typer

from aksflow.commands import options
from aksflow.commands.connection import run
from aksflow.commands.options import Format
from aksflow.target import Target
from plumbing.errors import UserError

if TYPE_CHECKING:
    from aksflow.management import Management
    from aksflow.operations.creating import Request

app = typer.Typer()

Name = Annotated[str | None, typer.Argument(metavar="[NAME]", help="The name of one Cluster.")]
Selector = Annotated[
    str | None,
    typer.Option("--selector", "-l", metavar="LABELS", help="Select Clusters, as with env=dev."),
]
All = Annotated[bool, typer.Option("--all", help="Select every cluster in the namespace.")]
AllNamespaces = Annotated[
    bool, typer.Option("--all-namespaces", "-A", help="Select from all namespaces.")
]
Id = Annotated[
    str | None,
    typer.Option(
        "--id",
        metavar="TEXT",
        help="Name each operation CLUSTER-TEXT, so that a repeated command starts nothing twice. "
        "Defaults to the type and the time.",
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Print the objects, for Git, and create nothing.")
]
Wait = Annotated[
    bool, typer.Option("--wait", help="Wait until all have ended. Exits with 1 once one fails.")
]
Timeout = Annotated[
    float | None,
    typer.Option(
        parser=options.seconds, metavar="TIME", help="With --wait, give up after this long."
    ),
]


@app.command("upgrade-node-image")
@options.targeted
def upgrade_node_image(
    target: Target,
    name: Name = None,
    selector: Selector = None,
    every: All = False,
    all_namespaces: AllNamespaces = False,
    pools: Annotated[
        list[str] | None,
        typer.Option("--pool", metavar="NAME", help="Upgrade only this pool. May be repeated."),
    ] = None,
    id_: Id = None,
    dry_run: DryRun = False,
    wait: Wait = False,
    timeout: Timeout = None,
    output: options.Output = None,
) -> None:
    """Roll clusters' nodes onto the newest node image, as their change policies allow."""
    from aksflow.operations.creating import Request
    from cluster_model.contract.cluster_operations import OperationType

    kind = OperationType.UPGRADE_NODE_IMAGE
    request = Request(kind, name, selector, every, all_namespaces, id_, tuple(pools or ()))
    _create(target, request, dry_run=dry_run, wait=wait, timeout=timeout, output=output)


@app.command("rotate-certificates")
@options.targeted
def rotate_certificates(
    target: Target,
    name: Name = None,
    selector: Selector = None,
    every: All = False,
    all_namespaces: AllNamespaces = False,
    id_: Id = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    dry_run: DryRun = False,
    wait: Wait = False,
    timeout: Timeout = None,
    output: options.Output = None,
) -> None:
    """Replace clusters' certificates and nodes, with downtime, and renew their kubeconfigs."""
    from aksflow.operations.creating import Request
    from cluster_model.contract.cluster_operations import OperationType

    request = Request(OperationType.ROTATE_CERTIFICATES, name, selector, every, all_namespaces, id_)
    _create(
        target, request, dry_run=dry_run, wait=wait, timeout=timeout, output=output, ask=not yes
    )


def _create(
    target: Target,
    request: "Request",
    *,
    dry_run: bool,
    wait: bool,
    timeout: float | None,
    output: Format | None,
    ask: bool = False,
) -> None:
    from aksflow import terminal
    from aksflow.manifests import writing
    from aksflow.operations import creating, waiting
    from cluster_model.wire import Json

    if dry_run and wait:
        raise UserError("Choose one of --dry-run and --wait.")
    if timeout is not None and not wait:
        raise UserError("--timeout needs --wait.")
    request.check()

    async def create(cluster: "Management") -> list[Json]:
        made = [await creating.create(cluster, each, quiet=bool(output)) for each in drafts]
        return await waiting.wait(cluster, made, timeout) if wait else made

    drafts = run(target, lambda cluster: creating.draft(cluster, request))
    if ask and not dry_run:
        _confirm([each.title for each in drafts])
    objects = [each.object for each in drafts] if dry_run else run(target, create)
    if dry_run and output is not Format.JSON:
        typer.echo(writing.to_yaml(*objects), nl=False)
    elif output:
        terminal.dump({"apiVersion": "v1", "kind": "List", "items": objects}, output)


def _confirm(clusters: list[str]) -> None:
    question = (
        "This replaces every node, with up to 30 minutes of downtime, and revokes every "
        f"kubeconfig of: {', '.join(clusters)}. Go on?"
    )
    try:
        agreed = typer.confirm(question, err=True)
    except typer.Abort:
        agreed = False
    if not agreed:
        raise UserError("Nothing was created. To go ahead without the question, add --yes.")

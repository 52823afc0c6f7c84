"""The commands that work on files: generate, validate, plan and import."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from aksflow.commands import options
from aksflow.commands.options import PATIENCE, Format, Target
from plumbing.errors import UserError

if TYPE_CHECKING:
    from aksflow.manifests.reader import ManifestError
    from aksflow.preview.outcome import Preview

app = typer.Typer()

_CHANGES_PENDING = 2

Identity = Annotated[
    str | None,
    typer.Option(
        metavar="[NAMESPACE/]NAME",
        help="The AzureClusterIdentity to name. Without one, the worker's own is used.",
    ),
]
WrittenNamespace = Annotated[
    str | None,
    typer.Option("--namespace", "-n", metavar="NAME", help="The namespace to put in the objects."),
]
ManifestFormat = Annotated[Format, typer.Option("--output", "-o")]


class _UsageErrorsExitWithOne(TyperCommand):
    """They usually exit with 2, which a pipeline would take for a plan with changes."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            if getattr(error, "exit_code", None) == _CHANGES_PENDING:
                vars(error)["exit_code"] = 1
            raise


@app.command()
@options.without_kubernetes
def generate(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The cluster's name.")],
    location: Annotated[str, typer.Option("--location", "-l", metavar="REGION")] = "westeurope",
    kubernetes_version: Annotated[
        str, typer.Option("--kubernetes-version", "--version", "-k", metavar="VERSION")
    ] = "v1.34",
    resource_group: Annotated[
        str | None, typer.Option("--resource-group", "-g", metavar="NAME", help="Defaults to NAME.")
    ] = None,
    subscription: Annotated[
        str | None, typer.Option(metavar="ID", help="Defaults to the operator's.")
    ] = None,
    identity: Identity = None,
    nodes: Annotated[
        int, typer.Option(min=1, max=1000, metavar="N", help="In the system pool.")
    ] = 2,
    vm_size: Annotated[str, typer.Option(metavar="SIZE")] = "Standard_D2s_v5",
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
) -> None:
    """Print the manifest of a new cluster."""
    from aksflow.manifests import generating, writing

    spec = {
        "version": kubernetes_version,
        "location": location,
        "subscriptionID": subscription,
        "resourceGroupName": resource_group or name,
        "identityRef": writing.identity_reference(identity),
        "deletionProtection": protect or None,
    }
    _print_objects(generating.generate(name, namespace, spec, nodes, vm_size, pool or []), output)


@app.command()
@options.without_kubernetes
def validate(
    files: options.Files,
    recursive: options.Recursive = False,
    namespace: Annotated[
        str, typer.Option("--namespace", "-n", metavar="NAME", help="For objects that name none.")
    ] = "default",
    output: options.Output = None,
) -> None:
    """Find every fault in manifests, offline. Exits with 1 if there is one."""
    from dataclasses import asdict

    from aksflow import inventory, terminal
    from aksflow.manifests import reader, relations

    manifests = reader.read(files, namespace, recursive=recursive)
    faults = relations.all_errors(manifests)
    errors = sum(not fault.warning for fault in faults)
    checked = sum(inventory.is_ours(document.object) for document in manifests.documents)
    if output:
        found = [asdict(fault) for fault in faults]
        terminal.dump({"valid": not errors, "objects": checked, "faults": found}, output)
    else:
        _print_faults(faults)
        verdict = terminal.count(errors, "fault") if errors else "No faults"
        typer.echo(f"{verdict} in {terminal.count(checked, 'object')}.")
    raise typer.Exit(1 if errors else 0)


@app.command(cls=_UsageErrorsExitWithOne)
@options.targeted
def plan(
    target: Target,
    files: options.Files,
    destroy: Annotated[
        bool, typer.Option("--destroy", help="Show what deleting them would remove and keep.")
    ] = False,
    detailed_exitcode: Annotated[
        bool,
        typer.Option("--detailed-exitcode", help="Exit with 0: no changes, 1: error, 2: changes."),
    ] = False,
    recursive: options.Recursive = False,
    output: options.Output = None,
    prune: Annotated[
        bool,
        typer.Option("--prune", help="Treat a cluster's objects that the files lack as deleted."),
    ] = False,
) -> None:
    """Show what applying manifests would do in Azure. Writes nothing."""
    import asyncio

    from aksflow import management, terminal
    from aksflow.manifests import reader, relations

    if destroy and prune:
        raise UserError("Choose one of --destroy and --prune.")
    manifests = reader.read(files, management.namespace_for(target), recursive=recursive)
    faults = relations.object_errors(manifests)
    previews: list[Preview] = []
    if not faults:
        from aksflow.preview import preview

        documents = relations.relevant(manifests)
        previews, faults = asyncio.run(preview(documents, target, destroy=destroy, prune=prune))

    from aksflow.preview import view

    if output:
        terminal.dump(view.as_data(previews, faults), output)
    else:
        _print_faults(faults)
        view.show(previews)
    if faults or any(preview.is_blocked for preview in previews):
        raise typer.Exit(1)
    if detailed_exitcode and any(preview.steps for preview in previews):
        raise typer.Exit(_CHANGES_PENDING)


@app.command("import")
@options.without_kubernetes
def import_(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The AKS cluster's name, or its resource ID.")
    ],
    resource_group: Annotated[
        str | None, typer.Option("--resource-group", "-g", metavar="NAME")
    ] = None,
    subscription: Annotated[
        str | None, typer.Option(metavar="ID", envvar="AZURE_SUBSCRIPTION_ID")
    ] = None,
    cloud: Annotated[str, typer.Option(metavar="NAME")] = "AzurePublicCloud",
    identity: Identity = None,
    namespace: WrittenNamespace = None,
    output: ManifestFormat = Format.YAML,
    request_timeout: options.RequestTimeout = PATIENCE,
) -> None:
    """Print the manifest that adopts an existing AKS cluster."""
    import asyncio

    from aksflow import importing, terminal

    ref = importing.address(name, resource_group, subscription)
    cluster, network = asyncio.run(importing.fetch(ref, cloud, request_timeout))
    objects, warnings = importing.manifest(ref, cluster, network, namespace, identity, cloud)
    for warning in warnings:
        terminal.warn(warning)
    _print_objects(objects, output)


def _print_objects(objects: list[dict[str, Any]], output: Format) -> None:
    from aksflow import terminal
    from aksflow.manifests.writing import to_yaml

    if output is Format.JSON:
        terminal.dump({"apiVersion": "v1", "kind": "List", "items": objects}, output)
    else:
        typer.echo(to_yaml(*objects), nl=False)


def _print_faults(faults: Sequence["ManifestError"]) -> None:
    from aksflow import terminal

    console = terminal.console()
    for fault in faults:
        level = ("warning: ", "yellow") if fault.warning else ("error: ", "red")
        subject = "".join(f"{part}: " for part in (fault.object, fault.field) if part)
        said = terminal.line(
            (f"{fault.file}:{fault.line}: ", "bold"), level, subject, fault.message
        )
        console.print(said, soft_wrap=True)

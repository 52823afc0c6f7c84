"""`aksflow plan`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from aksflow.commands import options
from aksflow.target import Target
from plumbing.errors import UserError

if TYPE_CHECKING:
    from aksflow.preview.outcome import Report

app = typer.Typer()

_CHANGES_PENDING = 2


class PlanFormat(StrEnum):
    JSON = "json"
    YAML = "yaml"
    MARKDOWN = "markdown"


class _UsageErrorsExitWithOne(TyperCommand):
    """Exits with 1 on a usage error. A pipeline would mistake the usual 2 for pending changes."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            if getattr(error, "exit_code", None) == _CHANGES_PENDING:
                vars(error)["exit_code"] = 1
            raise


@app.command(cls=_UsageErrorsExitWithOne)
@options.targeted
def plan(
    target: Target,
    files: options.Files,
    destroy: Annotated[
        bool,
        typer.Option("--destroy", help="Show what deleting the objects would remove and keep."),
    ] = False,
    detailed_exitcode: Annotated[
        bool,
        typer.Option(
            "--detailed-exitcode", help="Exit with 0 for no changes, 1 for an error, 2 for changes."
        ),
    ] = False,
    recursive: options.Recursive = False,
    output: Annotated[
        PlanFormat | None,
        typer.Option(
            "--output", "-o", help="Print JSON or YAML, or Markdown for a pull request's comment."
        ),
    ] = None,
    prune: Annotated[
        bool,
        typer.Option(
            "--prune", help="Treat a cluster's objects that are not in the files as deleted."
        ),
    ] = False,
    prune_all: Annotated[
        bool,
        typer.Option(
            "--all", help="With --prune, do so for every cluster in the files' namespaces."
        ),
    ] = False,
) -> None:
    """Show what applying manifests would do in Azure. Changes nothing."""
    from aksflow import terminal
    from aksflow.preview import markdown, view

    if destroy and prune:
        raise UserError("Choose one of --destroy and --prune.")
    if prune_all and not prune:
        raise UserError("--all widens --prune. Add --prune, or remove --all.")
    try:
        report = _plan(target, files, recursive, destroy=destroy, prune=prune, prune_all=prune_all)
    except UserError as error:
        if output == PlanFormat.MARKDOWN:  # A pipeline would otherwise leave its last comment up.
            typer.echo(markdown.failure(str(error)), nl=False)
        raise
    if output == PlanFormat.MARKDOWN:
        typer.echo(markdown.render(report), nl=False)
    elif output:
        terminal.dump(view.as_data(report.previews, report.errors, report.findings), output)
    elif report.errors:
        terminal.print_lines(error.parts() for error in report.errors)
    else:
        view.show(report.previews, report.findings)
    if report.errors or any(preview.is_blocked for preview in report.previews):
        raise typer.Exit(1)
    if detailed_exitcode and any(preview.steps for preview in report.previews):
        raise typer.Exit(_CHANGES_PENDING)


def _plan(target: Target, files: list[str], recursive: bool, **flags: bool) -> "Report":
    import asyncio

    from aksflow import inventory, kube_context, preview, validation
    from aksflow.manifests import reader
    from aksflow.preview import notes
    from aksflow.preview.outcome import Report

    manifests = reader.read(files, kube_context.namespace_for(target), recursive=recursive)
    if errors := validation.object_errors(manifests):
        return Report(errors=errors)
    own = [each for each in manifests.documents if inventory.is_own_kind(each.object)]
    documents = [*validation.relevant(manifests), *own]
    unchecked = list(notes.for_topologies(manifests.documents, destroy=flags["destroy"]))
    return asyncio.run(preview.report(documents, target, unchecked=unchecked, **flags))

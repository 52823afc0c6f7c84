"""`aksflow validate`."""

from typing import Annotated

import typer

from aksflow.commands import options

app = typer.Typer()


@app.command()
@options.without_kubernetes
def validate(
    files: options.Files,
    recursive: options.Recursive = False,
    namespace: Annotated[
        str,
        typer.Option(
            "--namespace", "-n", metavar="NAME", help="The namespace of objects that have none."
        ),
    ] = "default",
    output: options.Output = None,
) -> None:
    """Check manifests offline, and list all errors. Exits with 1 if there are any."""
    from dataclasses import asdict

    from aksflow import terminal, validation
    from aksflow.manifests import reader
    from aksflow.selfmanaged.kinds import NEEDS_CLUSTER_API
    from aksflow.validation import checks
    from aksflow.validation.pitfalls import machine_pools

    manifests = reader.read(files, namespace, recursive=recursive)
    problems = sorted([*validation.all_errors(manifests), *machine_pools.warnings(manifests)])
    errors = sum(not problem.warning for problem in problems)
    checked = sum(checks.is_checked(document.object) for document in manifests.documents)
    if output:
        found = [asdict(problem) for problem in problems]
        terminal.dump({"valid": not errors, "objects": checked, "faults": found}, output)
    else:
        terminal.print_lines(problem.parts() for problem in problems)
        if any(document.object["kind"] == "AzureCluster" for document in manifests.documents):
            typer.echo(NEEDS_CLUSTER_API)
        result = terminal.count(errors, "error") if errors else "No errors"
        # Unparsable files yield errors but no objects.
        typer.echo(f"{result} in {terminal.count(checked, 'object')}." if checked else f"{result}.")
    raise typer.Exit(1 if errors else 0)

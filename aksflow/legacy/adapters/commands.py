"""The released group of the commands that work on files."""

import typer

from aksflow.commands import generate, importing, plan, validate

app = typer.Typer()
for _module in (generate, validate, plan, importing):
    app.registered_commands += _module.app.registered_commands

"""The CLI follows kubectl's flag conventions, and adapts its output to terminals and pipes."""

import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from aksflow import terminal
from aksflow.cli import app
from aksflow.commands.arguments import normalize


@pytest.mark.parametrize(
    ("typed", "parsed"),
    [
        ("-n team status a", "status -n team a"),
        ("-n list list", "list -n list"),
        ("--context=b -A -ojson list", "list --context=b -A -ojson"),
        ("-n=team list -o=json", "list -n team -o json"),
        ("status -- -n=a", "status -- -n=a"),
        ("--version", "--version"),
        ("-n team", "-n team"),
    ],
)
def test_flags_are_normalized(typed, parsed):
    assert normalize(typed.split()) == parsed.split()


def test_flags_before_the_command_reach_it():
    result = CliRunner().invoke(app, ["--context", "any", "-n=team", "-o=json", "generate", "a"])
    namespaces = {item["metadata"]["namespace"] for item in json.loads(result.stdout)["items"]}
    assert namespaces == {"team"}


def test_a_mistyped_plan_does_not_look_like_one_with_changes():
    assert CliRunner().invoke(app, ["-n", "team", "plan", "--detailed-exitcode"]).exit_code == 1


def test_files_may_be_listed_with_commas_but_not_be_empty(offline, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, file in (("a", "a.yaml"), ("b", "b.yaml"), ("c", "c,d.yaml")):
        (tmp_path / file).write_text(offline("generate", name).stdout)
    assert offline.data("validate", "-f", "a.yaml,b.yaml", "-f", "c,d.yaml")["objects"] == 15
    assert "empty path" in offline("validate", "-f", "", exits=1).stderr


def test_validate_does_not_count_zero_objects(offline):
    printed = offline("validate", "-f", "-", stdin="kind: [", exits=1).stdout
    assert printed.endswith("\n1 error.\n")


@pytest.mark.parametrize(
    ("pool", "message"),
    [
        ("Apps", "up to 12 lower-case"),
        ("a:2000", "NODES"),
        ("a:1:S\udcff", "not UTF-8"),
        ("a:3x", "write it like apps"),
    ],
)
def test_generate_names_the_part_of_a_pool_that_is_wrong(offline, pool, message):
    assert message in offline("generate", "a", "--pool", pool, exits=1).stderr


@pytest.mark.parametrize(("no_color", "styled"), [("", True), ("1", False)])
def test_no_color_leaves_no_styles_on_a_terminal(capsys, monkeypatch, no_color, styled):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": no_color}.items():
        monkeypatch.setenv(name, value)
    terminal.console().print(terminal.line(("Stalled", "bold red")))
    assert ("\x1b" in capsys.readouterr().out) == styled


def test_a_locale_without_the_character_still_gets_the_error():
    result = subprocess.run(
        [sys.executable, "-m", "aksflow", "validate", "-f", "-"],
        input="\u2713: 1\n\u2713: 2\n".encode(),
        env=os.environ | {"PYTHONIOENCODING": "latin-1"},
        capture_output=True,
        check=False,
    )
    assert b"?: is a duplicate" in result.stdout, result.stderr

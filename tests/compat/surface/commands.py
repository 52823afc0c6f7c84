"""The commands, arguments and flags of `aksflow` and of the simulator."""

import argparse
import enum
from unittest import mock

import typer

from aksflow import cli
from azure_sim import __main__ as simulator
from tests.compat.surface.inputs import traits


def read():
    return {**of_typer(cli.app, "aksflow"), "python -m azure_sim": of_argparse(simulator.main)}


def of_typer(app, name):
    return dict(_commands(typer.main.get_command(app), name))


def of_argparse(main):
    """`main` builds its parser and uses it at once, so it is stopped there."""
    stop = mock.patch.object(
        argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit
    )
    with stop as parse_args:
        try:
            main()
        except SystemExit:
            parser = parse_args.call_args.args[0]
    return {
        flag: traits(
            type=getattr(action.type, "__name__", "str"),
            required=action.required,
            default=action.default,
        )
        for action in parser._actions
        for flag in action.option_strings
        if action.dest != "help"
    }


def _commands(command, path):
    found = {}
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        if each in arguments:
            names = [f"argument {arguments.index(each) + 1}"]
        else:
            names = [*each.opts, *each.secondary_opts]
        found |= {name: _traits(each) for name in names}
    yield path, found
    for name, child in getattr(command, "commands", {}).items():
        yield from _commands(child, f"{path} {name}")


def _traits(parameter):
    is_flag = getattr(parameter, "is_flag", False)
    kind, default = parameter.type_descriptor.annotation, parameter.default
    return traits(
        type="flag" if is_flag else "value",
        required=parameter.required,
        repeats=parameter.multiple or parameter.nargs == -1,
        choices=[member.value for member in kind] if isinstance(kind, enum.EnumType) else None,
        variable=parameter.envvar,
        default=None if is_flag and not default else _plain(default),
    )


def _plain(default):
    return default if default is None or type(default) in (bool, int, float) else str(default)

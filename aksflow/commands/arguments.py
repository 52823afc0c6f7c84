"""Rewrites two forms that kubectl accepts and Typer does not: leading flags, and `-n=NAME`."""

import re
from collections.abc import Sequence

_VALUE_FLAGS = (
    "-n",
    "--namespace",
    "-o",
    "--output",
    "-f",
    "--filename",
    "--context",
    "--kubeconfig",
    "--request-timeout",
)
_SWITCHES = ("-A", "--all-namespaces")
_SHORT_WITH_EQUALS = re.compile(r"(-[nofglk])=(.*)", re.DOTALL)


def normalize(arguments: Sequence[str]) -> list[str]:
    words: list[str] = []
    for word in arguments:
        found = None if "--" in words else _SHORT_WITH_EQUALS.fullmatch(word)
        words += found.groups() if found else [word]
    command = 0
    while command < len(words) and (length := _length_of_flag(words[command])):
        command += length
    if command >= len(words) or words[command].startswith("-"):
        return words
    return [words[command], *words[:command], *words[command + 1 :]]


def _length_of_flag(word: str) -> int:
    """The number of arguments that a shared flag and its value take. 0 for anything else."""
    if word in _VALUE_FLAGS:
        return 2
    has_inline_value = word.partition("=")[0] in _VALUE_FLAGS or word[:2] in _VALUE_FLAGS
    return int(has_inline_value or word in _SWITCHES)

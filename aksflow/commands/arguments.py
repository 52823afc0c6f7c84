"""kubectl takes flags before the command, and `-n=NAME`. This respells both for the parser."""

import re
from collections.abc import Sequence

_TAKE_A_VALUE = (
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


def respelled(arguments: Sequence[str]) -> list[str]:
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
    """In words, with its value. 0 if it is not a flag that commands share."""
    if word in _TAKE_A_VALUE:
        return 2
    holds_its_value = word.partition("=")[0] in _TAKE_A_VALUE or word[:2] in _TAKE_A_VALUE
    return int(holds_its_value or word in _SWITCHES)

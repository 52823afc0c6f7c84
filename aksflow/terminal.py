"""Formats output for terminals and pipes."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

from aksflow.manifests.writing import to_yaml
from cluster_model.wording import abridged

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNWRAPPED = 10_000


def console(*, stderr: bool = False) -> Console:
    """A console that styles and wraps text only on a terminal, and honours NO_COLOR."""
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = None if is_terminal else _UNWRAPPED
    return Console(
        stderr=stderr,
        width=width,
        # Rich itself would keep bold, dim and links under NO_COLOR.
        color_system=None if os.environ.get("NO_COLOR") else "auto",
        markup=False,
        highlight=False,
        emoji=False,
    )


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def columns() -> int:
    return shutil.get_terminal_size((100, 24)).columns


def printable(text: str) -> str:
    """The text without control characters, which could come from Azure or from a file."""
    return _CONTROL.sub(" ", text)


def first_line(error: Exception | str) -> str:
    """What a `UserError` says went wrong, without the advice on the following lines."""
    return str(error).partition("\n")[0]


def line(*parts: str | tuple[str, str]) -> Text:
    """One printable line. Each part is a string, or a string and its style."""
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    return Text.assemble(*((printable(text), style) for text, style in styled))


def print_lines(lines: Iterable[Sequence[str | tuple[str, str]]]) -> None:
    """Prints each list of parts as one line, without wrapping it."""
    stdout = console()
    for parts in lines:
        stdout.print(line(*parts), soft_wrap=True)


def warn(message: str) -> None:
    console(stderr=True).print(line(("Warning: ", "yellow"), message), soft_wrap=True)


def table(rows: Sequence[Sequence[Text]]) -> list[Text]:
    """The lines of a table in kubectl's layout, so that awk and grep work on it."""
    widths = [max(cell.cell_len for cell in column) + 3 for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = (c + " " * (width - c.cell_len) for c, width in zip(row, widths, strict=True))
        lines.append(joined := Text().join(cells))
        joined.rstrip()
    return lines


def dump(data: Any, output: str) -> None:
    text = json.dumps(data, indent=2, default=lambda time: time.isoformat())
    sys.stdout.write(to_yaml(json.loads(text)) if output == "yaml" else f"{text}\n")


def duration(seconds: float) -> str:
    whole = max(0, round(seconds))
    for large, small, names in ((86400, 3600, "dh"), (3600, 60, "hm"), (60, 1, "ms")):
        if whole >= large:
            rest = whole % large // small
            return f"{whole // large}{names[0]}" + (f"{rest}{names[1]}" if rest else "")
    return f"{whole}s"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 10) -> str:
    """The names with commas between them. Those beyond `most` are only counted."""
    return abridged(names, most)

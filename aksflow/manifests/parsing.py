"""Parses a manifest's text, and turns syntax errors into messages with a line and a likely fix."""

import re
from collections.abc import Iterator

import yaml

from aksflow.manifests.yaml_loader import TOO_DEEP, DuplicateKey, Node, UnreadableError, load_all

# By what the line with the error contains. The first match wins.
_FIXES = {
    r"^\s*```": "remove the Markdown fence",
    r"\$\{": "fill in the ${VARIABLE} first, with envsubst or clusterctl generate",
    r"\{\{": "render the template first",
    r"\t": "indent with spaces, not tabs",
    r"^(<{7}|={7}|>{7})": "resolve the merge conflict",
    r"<<:": "<< takes a mapping, such as *defaults",
    r"": "check the indentation, brackets and quotes here and just above",
}
# These make their line part of a value, so the parser may only fail on a later line.
_EARLIER_FIXES = {
    r"^\s*/[/*]": "remove the comment, or in YAML start it with #",
    "\u00a0": "replace the no-break spaces with plain ones",
}


def parse(text: str, duplicates: list[DuplicateKey]) -> Iterator[Node]:
    """Yields each document, and appends repeated keys to `duplicates`."""
    try:
        yield from load_all(text, duplicates)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from error
    except yaml.reader.ReaderError as error:
        line = len(text[: text.find(chr(error.character)) + 1].splitlines())
        raise UnreadableError(line, "contains a control character; remove it") from error


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> UnreadableError:
    lines = text.splitlines() or [""]
    index = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    if "nesting depth" in str(error.problem):  # libyaml looks ahead, and hits its own limit first.
        return UnreadableError(index + 1, TOO_DEEP)
    fix = next(fix for pattern, fix in _FIXES.items() if re.search(pattern, lines[index]))
    for pattern, earlier_fix in _EARLIER_FIXES.items():
        if found := [
            n for n in range(max(0, index - 2), index + 1) if re.search(pattern, lines[n])
        ]:
            index, fix = found[0], earlier_fix
    return UnreadableError(index + 1, f"is not valid YAML or JSON: {error.problem}; {fix}")

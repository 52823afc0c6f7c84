"""Formats a plan as a comment for a pull request.

Anything that a user or Azure wrote goes in a code span or a code block. Only there does a forge
leave mentions, references, links and emoji alone: it finds those after it has undone any escape.
"""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from aksflow import terminal
from aksflow.preview import totals, view
from aksflow.preview.outcome import Finding, Preview, Report
from aksflow.terminal import count, duration
from cluster_model.contract.step_class import StepClass

MAX_BYTES = 60_000
"""GitHub takes 65,536 characters. The rest is left for what a pipeline adds."""
_MAX_LINE = 1000
_ROOM_FOR_OMISSIONS = 400
_TABLE_HEAD = "| Cluster | Steps | Held | Takes about | Warnings |\n|---|---|---|---|---|"


@dataclass(frozen=True)
class _Section:
    noun: str
    head: str
    items: Sequence[str]

    def text(self) -> str:
        return "\n".join(["", self.head, *self.items, ""]) if self.items else ""


def render(report: Report) -> str:
    """The comment, of at most `MAX_BYTES`. If it is too long, the last sections are cut first."""
    top = f"### aksflow plan\n\n**{_headline(report)}**\n"
    findings = list(_findings(report))
    errors = [_code(terminal.line(*each.parts()).plain) for each in report.errors]
    shown = [each for each in report.previews if _is_shown(each)]
    sections = [
        _list("error", "Errors", errors),
        _list("warning", "Warnings", (line for line, f in findings if f.warning)),
        _list("blocking cause", "Blocked", (line for line, f in findings if f.blocks)),
        _list("note", "Notes", map(_line, _general_notes(report))),
        _Section("table row", _TABLE_HEAD, list(map(_row, shown))),
    ]
    details = _Section("detailed plan", "#### Plans\n", list(map(_details, shown)))
    whole = top + "".join(section.text() for section in (*sections, details))
    if _size(whole) <= MAX_BYTES:
        return whole
    brief = list(map(_without_fields, shown))
    details = replace(details, items=list(map(_details, brief)))
    omitted = ["the changed fields"] if brief != shown else []
    text, room = top, MAX_BYTES - _ROOM_FOR_OMISSIONS
    for section in (*sections, details):
        fitting = _fitting(section, room - _size(text))
        text += fitting.text()
        if missing := len(section.items) - len(fitting.items):
            omitted.append(count(missing, section.noun))
    return (
        f"{text}\n**Left out to fit a comment: {', '.join(omitted)}.** "
        "Run `aksflow plan` without `-o markdown` to see all.\n"
    )


def failure(message: str) -> str:
    """The comment for a plan that could not be made."""
    return f"### aksflow plan\n\n**The plan failed.**\n\n{_block(message.splitlines()[:10])}\n"


def _headline(report: Report) -> str:
    if report.errors:
        return f"The files have {count(len(report.errors), 'error')}, so nothing was planned."
    return view.total(totals.of(report))


def _findings(report: Report) -> Iterator[tuple[str, Finding]]:
    yield from ((_line(finding), finding) for finding in report.findings)
    for preview in report.previews:
        yield from ((f"{_name(preview)}: {_line(f)}", f) for f in preview.findings)


def _general_notes(report: Report) -> list[Finding]:
    """The notes that qualify the whole plan. A cluster that has no changes would hide its own."""
    own = (finding for preview in report.previews for finding in preview.findings)
    unchecked = (finding for finding in own if finding.reason in ("Unchecked", "NoKubernetes"))
    return [f for f in dict.fromkeys([*report.findings, *unchecked]) if not (f.warning or f.blocks)]


def _is_shown(preview: Preview) -> bool:
    return bool(preview.steps) or any(f.reason != "Unchecked" for f in preview.findings)


def _line(finding: Finding) -> str:
    return _code(f"{finding.reason}: {finding.message}")


def _list(noun: str, heading: str, lines: Iterable[str]) -> _Section:
    return _Section(noun, f"#### {heading}\n", [f"- {line}" for line in lines])


def _row(preview: Preview) -> str:
    classes = Counter(step.class_ for step in preview.each_step)
    steps = [f"{classes[each]} {each}" for each in StepClass if classes[each]]
    steps += ["**blocked**"] * preview.is_blocked
    held = Counter(label for step in preview.each_step for label in view.holds_of(step, preview))
    cells = (
        _name(preview),
        ", ".join(steps) or "None",
        ", ".join(f"{number} {_code(label)}" for label, number in held.items()),
        duration(preview.typical_seconds) if preview.steps and preview.typical_seconds else "",
        str(sum(finding.warning for finding in preview.findings) or ""),
    )
    # A pipe ends a cell even in a code span, and renderers disagree on a backslash before one.
    return "| " + " | ".join(re.sub(r"\\*\|", r"\\|", cell) for cell in cells) + " |"


def _details(preview: Preview) -> str:
    lines = (text.plain for text in view.lines(preview) if text.plain)
    name = html.escape(_one_line(f"{preview.namespace}/{preview.name}"))
    return f"<details><summary><code>{name}</code></summary>\n\n{_block(lines)}\n\n</details>\n"


def _without_fields(preview: Preview) -> Preview:
    return replace(preview, steps=[replace(step, changes=()) for step in preview.steps])


def _fitting(section: _Section, room: int) -> _Section:
    room -= _size(section.head) + 2
    items = []
    for item in section.items:
        if (size := _size(item) + 1) <= room:
            items.append(item)
            room -= size
    return replace(section, items=items)


def _name(preview: Preview) -> str:
    return _code(f"{preview.namespace}/{preview.name}")


def _code(text: str) -> str:
    text = _one_line(text).strip() or " "
    fence, pad = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{pad}{text}{pad}{fence}"


def _block(lines: Iterable[str]) -> str:
    text = "\n".join(map(_one_line, lines))
    return f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"


def _fence(text: str, shortest: int) -> str:
    """More backticks than the text has in a row, so that it cannot end its span or block."""
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def _one_line(text: str) -> str:
    # Renderers limit the length of a code span's fence, cmark-gfm to 80.
    text = re.sub("(`{20})`+", r"\1…", terminal.printable(" ".join(text.splitlines())))
    text = text.encode(errors="replace").decode()
    return text if len(text) <= _MAX_LINE else f"{text[: _MAX_LINE - 1]}…"


def _size(text: str) -> int:
    return len(text.encode())

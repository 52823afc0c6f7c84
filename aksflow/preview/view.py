"""Prints plans."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from rich.text import Text

from aksflow import terminal
from aksflow.manifests.reader import ManifestError
from aksflow.preview import totals
from aksflow.preview.outcome import FieldChange, Finding, Planned, Preview, Report
from aksflow.preview.steps import holds
from aksflow.terminal import count, duration, line
from cluster_model.arm.diff import describe, describe_both
from cluster_model.resources.transitions import Effect
from cluster_model.wire import Json

_PLUS, _MINUS = ("+", "green"), ("-", "red")
_SIGNS = {"Create": _PLUS, "Grant": _PLUS, "Delete": _MINUS, "Remove": _MINUS}
_OTHER_SIGN = ("~", "yellow")
_ID_PREFIX = re.compile(
    r"^/subscriptions/[^/]+/resourceGroups/[^/]+/providers/[^/]+", re.IGNORECASE
)


def as_data(
    previews: Sequence[Preview], errors: Sequence[ManifestError], findings: Sequence[Finding] = ()
) -> Json:
    return {
        "clusters": [asdict(preview, dict_factory=_camel_case) for preview in previews],
        "faults": [asdict(error) for error in errors],
        "findings": [asdict(finding) for finding in findings],
        "total": asdict(totals.of(Report(list(previews), findings=list(findings)))),
    }


def show(previews: Sequence[Preview], findings: Sequence[Finding] = ()) -> None:
    console = terminal.console()
    for index, preview in enumerate(previews):
        console.print(
            line("\n" * bool(index), (f"Cluster {preview.namespace}/{preview.name}", "bold"))
        )
        for number, step in enumerate(preview.steps, 1):
            console.print()
            for text in _step(number, step, preview):
                console.print(text, soft_wrap=True)
        for text in _summary(preview):
            console.print()
            console.print(text)
    closing = list(map(_finding, findings))
    if len(previews) != 1:
        summed = totals.of(Report(list(previews), findings=list(findings)))
        closing.append(line((f"Total: {total(summed)}", "bold")))
    for index, text in enumerate(closing):
        console.print(line("\n" * bool(index or previews)) + text)


def lines(preview: Preview) -> Iterator[Text]:
    for number, step in enumerate(preview.steps, 1):
        yield from _step(number, step, preview)
    yield from _summary(preview)


def total(summed: totals.Total) -> str:
    parts = ["No changes in Azure" if not summed.blocked else "No step can start"]
    if summed.steps:
        classes = ", ".join(f"{number} {name}" for name, number in summed.classes.items())
        clusters = f"{summed.changed} of {count(summed.clusters, 'cluster')}"
        parts = [f"{count(summed.steps, 'step')} in {clusters} ({classes})"]
    parts += [f"{summed.held} held"] * bool(summed.held)
    parts += [f"{count(summed.blocked, 'cluster')} blocked"] * bool(summed.blocked)
    parts += [count(summed.warnings, "warning")] * bool(summed.warnings)
    return f"{'; '.join(parts)}."


def holds_of(step: Planned, preview: Preview) -> list[str]:
    gating = [
        f"policy {p.name} (stage {p.stage})" for p in preview.policies if p.name in step.policies
    ]
    others = (hold for hold in step.held_by if not (gating and hold == holds.POLICY))
    return [*(holds.LABELS[hold] for hold in others), *gating]


def _step(number: int, step: Planned, preview: Preview) -> Iterator[Text]:
    sign, colour = _SIGNS.get(step.action, _OTHER_SIGN)
    timing = [f"after {duration(step.starts_after_seconds)}"] if step.starts_after_seconds else []
    timing += [f"takes about {duration(step.typical_seconds)}"] if step.typical_seconds else []
    held = ", ".join(holds_of(step, preview))
    nodes = count(step.node_count, "node") if step.node_count else "nodes"
    yield line(
        f"{number:>3}. ",
        (f"{sign} {step.summary}", colour),
        (f"  [{step.class_}]" if step.class_ else "", "bold"),
        (f"  {step.times} times" if step.times > 1 else "", "bold"),
        (f"  {step.nodes} {nodes}" if step.nodes else "", "bold red"),
        (f"  held: {held}" if held else "", "bold blue"),
        (f"  ({', '.join(timing)})" if timing else "", "dim"),
    )
    for change in step.changes:
        yield line("         ", *_change(change, is_new=step.action == "Create"))
    for note in dict.fromkeys(change.note for change in step.changes if change.note):
        yield line("         ", ("Note: ", "cyan"), note)


def _change(change: FieldChange, *, is_new: bool) -> Iterator[str | tuple[str, str]]:
    yield f"{change.field}: "
    if is_new and change.before is None:
        yield describe(
            _ID_PREFIX.sub("…", change.after) if isinstance(change.after, str) else change.after
        )
        return
    before, after = describe_both(change.before, change.after)
    yield from ((before, "red"), " → ", (after, "green"))
    if change.effect not in ("", Effect.IN_PLACE):
        yield f"  ({change.effect})", "red"
    if change.one_way:
        yield "  (cannot be undone)", "bold red"
    if change.drift:
        yield "  (changed in Azure)", "dim"


def _summary(preview: Preview) -> Iterator[Text]:
    for heading, resources in (("Removed", preview.removed), ("Kept", preview.kept)):
        if resources:
            yield line((f"{heading}: ", "bold"), ", ".join(resources))
    for policy in preview.policies:
        if held := sum(policy.name in step.policies for step in preview.each_step):
            waits = "; ".join(wait.message for wait in policy.waits_for)
            who = f"Stage {policy.stage} of ChangePolicy {policy.name}"
            yield line(("Held: ", "bold blue"), f"{who} holds {count(held, 'step')} for {waits}.")
    yield from map(_finding, preview.findings)
    if not preview.steps:
        yield line(("No step can start." if preview.is_blocked else "No changes.", "bold"))
        return
    steps = preview.each_step
    summary = count(len(steps), "step")
    summary += f", about {duration(preview.typical_seconds)}" if preview.typical_seconds else ""
    for effect, n in Counter(step.nodes for step in steps if step.nodes).items():
        if nodes := sum(step.node_count for step in steps if step.nodes == effect):
            summary += f"; it {effect} {count(nodes, 'node')}"
        else:
            summary += f"; {n} {effect if n == 1 else effect[:-1]} nodes"
    if held := sum(bool(step.held_by) for step in steps):
        summary += f"; {held} {'is' if held == 1 else 'are'} held"
    yield line((f"Plan: {summary}{', then it is blocked' * preview.is_blocked}.", "bold"))


def _finding(finding: Finding) -> Text:
    if finding.blocks:
        return line((f"Blocked ({finding.reason}): ", "bold red"), finding.message)
    if finding.warning:
        return line((f"Warning ({finding.reason}): ", "bold yellow"), finding.message)
    return line(("Note: ", "cyan"), finding.message)


def _camel_case(fields: list[tuple[str, Any]]) -> Json:
    """The fields with camelCase keys. A trailing underscore, as in `class_`, is dropped."""
    return {re.sub(r"_(\w?)", lambda m: m[1].upper(), name): value for name, value in fields}

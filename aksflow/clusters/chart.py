"""Draws an operation's timeline as a bar chart, for a terminal or a browser."""

from collections.abc import Iterator
from html import escape

from rich.text import Text

from aksflow.clusters.timeline import AKSFLOW, AZURE, WORKLOADS
from aksflow.terminal import duration, line
from cluster_model.wire import Json

_NAMES = {AZURE: "Azure", WORKLOADS: "Draining", AKSFLOW: "aksflow"}
# Each owner also has its own character, so that the chart is readable without colour.
_BARS = {AZURE: ("█", "blue"), WORKLOADS: ("▓", "magenta"), AKSFLOW: ("▒", "yellow")}
_TIME_WIDTH = 8
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.3rem; margin: 0 }
table { width: 100%; border-collapse: collapse }
th, td { padding: .2rem .6rem; border-top: 1px solid #8884; text-align: left }
tbody th { font-weight: normal; width: 40% }
.time { text-align: right; width: 4rem; font-variant-numeric: tabular-nums }
.bar { height: .9rem; min-width: 2px; border-radius: 2px }
.key { display: inline-block; width: .9rem; margin-right: .4rem; vertical-align: -2px }
.total { margin-right: 1.5rem; white-space: nowrap }
.azure { background: #2f7ed8 } .aksflow { background: #e69f00 } .workloads { background: #cc79a7 }
"""


def lines(title: str, operation: Json, columns: int) -> Iterator[Text]:
    steps, total = operation["steps"], operation["seconds"] or 1
    labels = [line(_label(step)) for step in steps]
    label_width = min(max(label.cell_len for label in labels), columns * 11 // 20)
    width = max(10, columns - label_width - _TIME_WIDTH - 3)
    yield line((title, "bold"), f"  {_heading(operation)}\n")
    for step, label in zip(steps, labels, strict=True):
        label.truncate(label_width, overflow="ellipsis", pad=True)
        left = min(round(step["offset"] / total * width), width - 1)
        length = max(1, round((step["offset"] + step["seconds"]) / total * width) - left)
        block, colour = _BARS[step["owner"]]
        elapsed = (f"{_seconds(step['seconds']):>{_TIME_WIDTH}}  ", "dim")
        yield label + line(elapsed, " " * left, (block * length, colour))
    totals = (line(_BARS[owner], f" {share}") for owner, share in _shares(operation))
    yield line("\n") + Text("   ").join(totals)


def page(title: str, operation: Json) -> str:
    total = operation["seconds"] or 1
    rows = "\n".join(
        f'<tr><th scope="row">{escape(_label(step))}</th><td>{_NAMES[step["owner"]]}</td>'
        f'<td class="time">{_seconds(step["seconds"])}</td><td style="width: 45%">'
        f'<div class="bar {step["owner"]}" style="margin-left: {step["offset"] / total:.2%}; '
        f'width: {step["seconds"] / total:.2%}"></div></td></tr>'
        for step in operation["steps"]
    )
    totals = " ".join(
        f'<span class="total"><span class="bar key {owner}"></span>{share}</span>'
        for owner, share in _shares(operation)
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Timeline of {escape(title)}</title>
<style>{_STYLE}</style>
<h1>{escape(title)}</h1>
<p>{escape(_heading(operation))}</p>
<p>{totals}</p>
<table>
<thead><tr><th>Step</th><th>Owner</th><th class="time">Duration</th><th>Timeline</th></tr></thead>
<tbody>
{rows}
</tbody>
</table>
</html>
"""


def _heading(operation: Json) -> str:
    result, elapsed = operation["result"], _seconds(operation["seconds"])
    outcome = f"Running for {elapsed}" if result == "Running" else f"{result} after {elapsed}"
    return f"{outcome}, from {operation['start']:%Y-%m-%d %H:%M:%S} UTC"


def _label(step: Json) -> str:
    outcome = step["outcome"].replace("_", " ")
    return str(step["summary"]) + ("" if outcome == "completed" else f" ({outcome})")


def _shares(operation: Json) -> Iterator[tuple[str, str]]:
    for owner, seconds in operation["secondsBy"].items():
        if seconds or owner != WORKLOADS:
            share = seconds / (operation["seconds"] or 1)
            yield owner, f"{_NAMES[owner]} {_seconds(seconds)} ({share:.0%})"


def _seconds(seconds: float) -> str:
    return f"{seconds:.1f}s" if seconds < 60 else duration(seconds)

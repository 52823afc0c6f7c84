"""Draws each policy as a tree of stages and clusters."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.console import Group, RenderableType
from rich.text import Text
from rich.tree import Tree

from aksflow.clusters import summaries, views
from aksflow.rollouts.overview import UP_TO_DATE
from aksflow.terminal import count, duration, line, listed
from cluster_model.contract.gates import HoldReason
from cluster_model.wire import Json

_BUSY, _HELD, _DONE = ("●", "yellow"), ("○", "yellow"), ("✓", "green")
_FAILED, _LEFT_OUT = ("✗", "red"), ("-", "blue")
_SIGNS: dict[str, tuple[str, str]] = {
    **dict.fromkeys(HoldReason, _HELD),
    **dict.fromkeys(("Done", UP_TO_DATE), _DONE),
    **dict.fromkeys(("Failed", "Stalled"), _FAILED),
    **dict.fromkeys(("Skipped", "Stopped", "Paused"), _LEFT_OUT),
}
_PHASE_COLOURS = {"Idle": "green", "Halted": "red", "Invalid": "red"}


def policies(items: Sequence[Json], now: datetime) -> RenderableType:
    if not items:
        return line("No change policies.")
    parts = [part for policy in items for part in (Text(), *_policy(policy, now))]
    return Group(*parts[1:])


def _policy(policy: Json, now: datetime) -> Iterator[RenderableType]:
    gate = f"  gates {', '.join(policy['gate'])}"
    only = f"; showing namespace {policy['namespace']}" if policy["namespace"] else ""
    root = Tree(
        line(
            (f"{policy['name']}  ", "bold"),
            (policy["phase"], _PHASE_COLOURS.get(policy["phase"], "yellow")),
            (gate + only, "dim"),
            f"\n{policy['message']}",
        ),
        guide_style="dim",
    )
    for stage in policy["stages"]:
        branch = root.add(_stage(stage, is_current=stage["name"] == policy["stage"]))
        for cluster in stage["clusters"]:
            if cluster["state"] != UP_TO_DATE:
                branch.add(_cluster(cluster, now))
        if idle := [_title(each) for each in stage["clusters"] if each["state"] == UP_TO_DATE]:
            branch.add(line((f"No change pending: {listed(idle)}", "dim")))

    shown = {_title(each) for stage in policy["stages"] for each in stage["clusters"]}
    if unknown := [title for title in policy["skipped"] if title not in shown]:
        root.add(line((f"Also skipped: {', '.join(unknown)}", "dim")))
    yield root
    if policy["workflowURL"]:
        yield views.workflow_line(policy)


def _stage(stage: Json, *, is_current: bool) -> Text:
    signs = {_sign(cluster) for cluster in stage["clusters"]} | ({_BUSY} if is_current else set())
    sign, colour = next((each for each in (_FAILED, _BUSY, _HELD) if each in signs), _DONE)
    rules = (
        count(len(stage["clusters"]), "cluster"),
        f"{stage['maxConcurrent']} at a time",
        f"soak {stage['soak']}" if stage["soak"] != "0s" else "",
        "needs approval" if stage["approval"] == "Required" else "",
        *map(_window, stage["windows"]),
    )
    details = f"  {', '.join(filter(None, rules))}"
    return line((f"{sign} ", colour), (f"Stage {stage['name']}", "bold"), (details, "dim"))


def _window(window: Json) -> str:
    days = "/".join(day[:3] for day in window.get("days", ())) or "daily"
    return f"{days} {window['start']} {window['timeZone']} for {window['duration']}"


def _cluster(cluster: Json, now: datetime) -> Text:
    (sign, colour), state = _sign(cluster), cluster["state"]
    if _sign(cluster) == _HELD and cluster["heldSince"]:
        state += f", held for {duration(summaries.age(cluster['heldSince'], now))}"
    elif cluster["soaksUntil"]:
        state += f", {duration((cluster['soaksUntil'] - now).total_seconds())} left"
    elif state == "Running":
        state += f" for {duration((now - cluster['admittedAt']).total_seconds())}"
    approved = f"  approved by {cluster['approver']}" if cluster["approver"] else ""
    steps = f"\n{summaries.first_step(cluster['steps'])}" if cluster["steps"] else ""
    message = f"\n{cluster['message']}" if cluster["message"] else ""
    title = (f"{sign} ", colour), _title(cluster)
    return line(*title, (f"  {state}", colour), (approved + steps, "dim"), message)


def _sign(cluster: Json) -> tuple[str, str]:
    return _SIGNS.get(cluster["state"], _BUSY)


def _title(cluster: Json) -> str:
    return f"{cluster['namespace']}/{cluster['name']}"

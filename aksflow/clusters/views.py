"""Renders a list of clusters as a table, and one cluster as a tree."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from rich.console import Group, RenderableType
from rich.text import Text
from rich.tree import Tree

from aksflow import terminal
from aksflow.clusters import self_managed_summaries as self_managed
from aksflow.clusters.summaries import age, explanation
from aksflow.terminal import count, duration, line
from cluster_model.contract import conditions
from cluster_model.contract.gates import HoldReason
from cluster_model.frontends.entries.catalog import CLUSTER, POOL
from cluster_model.wire import Json

_RECENT_EVENTS = 5
_READY_MACHINES_SHOWN = 7
_COLOURS = {"Ready": "green", "Stalled": "red", "Paused": "blue", "Stopped": "blue"}
_STEPS = {
    conditions.RESOURCE_GROUP: "Resource group",
    conditions.VNET: "Virtual network",
    conditions.SUBNETS: "Subnet",
    conditions.MANAGED_CLUSTER: "Managed cluster",
    conditions.KUBECONFIG: "Kubeconfig",
    conditions.PRIVATE_ENDPOINTS: "Private endpoints",
    conditions.FLEET: "Fleet membership",
    conditions.EXTENSIONS: "Extensions",
    conditions.MAINTENANCE: "Maintenance windows",
}
_REASON_NOTES = {
    "ManagedByAKS": "managed by AKS",
    "NotManaged": "not managed by aksflow",
    "Stopped": "stopped",
}


def cluster_table(summaries: Sequence[Json], now: datetime, *, namespaces: bool) -> list[Text]:
    header = ("NAMESPACE", "NAME", "VERSION", "NODES", "PHASE", "AGE", "REASON")
    rows = [[line((name, "bold")) for name in header]]
    for each in summaries:
        cells = (each["namespace"], each["name"], each["version"] or "-", str(each["nodes"]))
        rest = (_phase(each["phase"]), duration(age(each["created"], now)), explanation(each))
        rows.append([line(cell) for cell in (*cells, *rest)])
    return terminal.table([row[0 if namespaces else 1 :] for row in rows])


def status_tree(cluster: Json, now: datetime) -> RenderableType:
    details = (cluster["version"], count(cluster["nodes"], "node"), cluster["location"])
    root = Tree(
        line(
            (f"{cluster['namespace']}/{cluster['name']}  ", "bold"),
            _phase(cluster["phase"]),
            (f"  {', '.join(filter(None, details))}", "dim"),
        ),
        guide_style="dim",
    )
    if upgrade := cluster["upgrade"]:
        root.add(_upgrade_path(upgrade))
    if schedule := cluster.get("powerSchedule"):
        root.add(_power_schedule(schedule, now))
    if hold := cluster.get("held"):
        _add_hold(root, hold, now)
    _add_control_plane(root, cluster, now)
    groups, machines = cluster.get("machineGroups", []), cluster.get("machines", [])
    for group in groups:
        _add_group(root, group, now)
    _add_machines(root, machines, now)
    _add_pools(root, cluster, now)
    _add_entries(root, cluster.get("resources") or (), cluster.get("resourcesReady"), now)
    for advisory in cluster["advisories"]:
        message = advisory["message"] or advisory["reason"]
        root.add(line((f"! {advisory['type']}: ", "yellow"), message))
    parts = (*cluster["pools"], *groups, *machines, *(m for g in groups for m in g["machines"]))
    shown_above = [cluster["controlPlane"], *(part["ready"] for part in parts)]
    if cluster["message"] and all(cluster["message"] != c["message"] for c in shown_above if c):
        root.add(line((f"! {cluster['reason']}: ", "yellow"), cluster["message"]))
    return Group(root, *_footer(cluster, now))


def held_step_lines(hold: Json) -> list[Text]:
    """One line for each, so that a value in one step cannot pass for another step."""
    steps = ((step["class"], " ".join(step["summary"].split())) for step in hold["steps"])
    rows = [[line((step_class, "bold")), line(summary)] for step_class, summary in steps]
    return terminal.table(rows)


def _add_control_plane(root: Tree, cluster: Json, now: datetime) -> None:
    steps, overall = list(filter(_is_relevant, cluster["steps"])), cluster["controlPlane"]
    below = filter(None, (*steps, cluster.get("resourcesReady")))
    is_repeated = overall and any(each["message"] == overall["message"] for each in below)
    is_aks = "machineGroups" not in cluster
    top, labels = ("Control plane", _STEPS) if is_aks else ("Infrastructure", self_managed.STEPS)
    branch = root.add(_entry(top, "", overall, now, explain=not is_repeated))
    for step in steps:
        label = labels[step["type"]]
        if step["status"] == "Unknown" and (cluster["resourceID"] or step.get("lastKnown")):
            branch.add(_unchecked(label, step, now))
        else:
            branch.add(_entry(label, _REASON_NOTES.get(step["reason"], ""), step, now))


def _add_pools(root: Tree, cluster: Json, now: datetime) -> None:
    statuses = {step["status"] for step in cluster["steps"] if _is_relevant(step)}
    is_stale = "machineGroups" not in cluster and cluster["resourceID"] and statuses == {"Unknown"}
    for pool in sorted(cluster["pools"], key=lambda pool: (pool["mode"], pool["name"])):
        prefix = "last known: " if is_stale and pool["version"] else ""
        root.add(_entry(f"Pool {pool['name']}", prefix + _pool_details(pool), pool["ready"], now))


def _add_hold(root: Tree, hold: Json, now: datetime) -> None:
    waited = f", held for {duration(age(hold['since'], now))}" if hold["since"] else ""
    reason = (f"  {hold['reason']}{waited}", "yellow")
    branch = root.add(line(("● ", "yellow"), "Held steps", reason, f"\n{hold['message']}"))
    for step in held_step_lines(hold):
        branch.add(step)
    if not hold["complete"]:
        branch.add(line(("More may follow once the other work has finished", "dim")))


def _add_group(root: Tree, group: Json, now: datetime) -> None:
    size = _size(len(group["machines"]), group["declaredNodes"])
    details = ", ".join(filter(None, (size, group["size"], group["version"])))
    branch = root.add(_entry(f"{group['kind']} {group['name']}", details, group["ready"], now))
    _add_machines(branch, group["machines"], now)


def _add_machines(branch: Tree, machines: Sequence[Json], now: datetime) -> None:
    """Of many machines, only those that are not Ready get a line."""
    shown = machines
    if len(machines) > _READY_MACHINES_SHOWN:
        shown = [each for each in machines if (each["ready"] or {}).get("status") != "True"]
    for each in shown:
        details = (each["address"], each["zone"] and f"zone {each['zone']}", each["version"])
        name = f"Machine {each['name']}"
        branch.add(_entry(name, ", ".join(filter(None, details)), each["ready"], now))
    if hidden := len(machines) - len(shown):
        branch.add(line(("✓ ", "green"), count(hidden, "machine")))


def _add_entries(root: Tree, entries: Sequence[Json], overall: Json | None, now: datetime) -> None:
    """The cluster's own entry and those of its pools are shown above."""
    others = [each for each in entries if each["kind"] not in (CLUSTER.name, POOL.name)]
    if not others and (overall is None or overall["status"] == "True"):
        return
    # Only the condition tells of an entry that has been removed.
    is_repeated = overall and any(each["message"] == overall["message"] for each in others)
    branch = root.add(_entry("Resources", "", overall, now, explain=not is_repeated))
    for each in others:
        state = {
            "status": {True: "True", False: "False"}.get(each["ready"], "Unknown"),
            "severity": "Error" if each["stalled"] else "",
            "since": None,
        }
        branch.add(_entry(f"{each['kind']} {each['name']}", "", each | state, now))


def _phase(phase: str) -> tuple[str, str]:
    return phase, _COLOURS.get(phase, "yellow")


def _is_relevant(step: Json) -> bool:
    optional = step["type"] in conditions.OF_ATTACHMENTS.values()
    state = step.get("lastKnown") or step
    return not (optional and (state["reason"] == "NoneDeclared" or state["status"] == "Unknown"))


def _unchecked(name: str, step: Json, now: datetime) -> Text:
    """A resource that the workflow is not reading now, with its last known state if any."""
    note = "not checked"
    if step["since"]:
        note += f" for {duration(age(step['since'], now))}"
    if last := step.get("lastKnown"):
        state = "ready" if last["status"] == "True" else last["reason"]
        note = f"last known: {_REASON_NOTES.get(last['reason'], state)}; {note}"
    return line(("? ", "yellow"), name, (f"  {note}", "dim"))


def _entry(
    name: str, details: str, condition: Json | None, now: datetime, *, explain: bool = True
) -> Text:
    note = (f"  {details}" if details else "", "dim")
    if condition is None or condition["status"] == "Unknown":
        return line((f"○ {name}", "dim"), note)
    if condition["status"] == "True":
        return line(("✓ ", "green"), name, note)
    sign, colour = ("✗", "red") if condition["severity"] == "Error" else ("●", "yellow")
    if condition["reason"] in list(HoldReason):  # The steps are listed above.
        return line((f"{sign} ", colour), name, note, ("  held", colour))
    if not explain:
        return line((f"{sign} ", colour), name, note)
    waited = f" for {duration(age(condition['since'], now))}" if condition["since"] else ""
    message = f"\n{condition['message']}" if condition["message"] else ""
    reason = (f"  {condition['reason']}{waited}", colour)
    return line((f"{sign} ", colour), name, note, reason, message)


def _pool_details(pool: Json) -> str:
    size = _size(pool["nodes"], pool["declaredNodes"])
    if scaling := pool["scaling"]:
        size = f"{count(pool['nodes'], 'node')} ({scaling['minSize']} to {scaling['maxSize']})"
    return ", ".join(filter(None, (pool["mode"], size, pool["size"], pool["version"])))


def _size(nodes: int, declared: int | None) -> str:
    return count(nodes, "node") if declared in (None, nodes) else f"{nodes} of {declared} nodes"


def _upgrade_path(upgrade: Json) -> Text:
    hops = (
        line((version, "bold yellow" if index == upgrade.get("position") else ""))
        for index, version in enumerate(upgrade["route"])
    )
    return line("Upgrade  ") + Text(" → ").join(hops)


def _power_schedule(schedule: Json, now: datetime) -> Text:
    state = f"{schedule['power']} at all times"
    if override := schedule["overriddenBy"]:
        return line(
            "Power schedule  ", (f"overridden by {schedule['overriddenIn']}: {override}", "yellow")
        )
    if until := schedule["until"]:
        state = f"{schedule['power']} until {until}, in {duration(-age(until, now))}"
    return line("Power schedule  ", (state, "dim"))


def _footer(cluster: Json, now: datetime) -> Iterator[RenderableType]:
    if events := cluster["events"][-_RECENT_EVENTS:]:
        yield line(("\nRecent events", "bold"))
    for event in events:
        when = f"{duration(age(event['time'], now)):>7} ago  " if event["time"] else ""
        style = "yellow" if event["type"] == "Warning" else ""
        text = line((when, "dim"), (" ".join(event["message"].split()), style))
        text.no_wrap, text.overflow = True, "ellipsis"
        yield text


def workflow_line(cluster: Json) -> Text:
    """The workflow's link or ID. It is separate from the tree so that it is not wrapped."""
    if url := cluster["workflowURL"]:
        return line(("\nTemporal UI  ", "bold"), (url, f"link {url}"))
    hint = ("  (set AKSFLOW_UI_URL for a link)", "dim")
    return line(("\nWorkflow  ", "bold"), cluster["workflowID"] or "not started yet", hint)

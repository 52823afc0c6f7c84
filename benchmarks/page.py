"""Fills the marked blocks of docs/reference/benchmarks.md, so that no figure is typed by hand."""

import math
import re
from pathlib import Path

from aksflow.local.config import write_file
from benchmarks import chart, targets
from benchmarks.results import Converged, Fleet, Results
from benchmarks.targets import markdown
from worker.settings import WorkerSettings

_CHART = "images/benchmark.svg"
_PROJECTED_CLUSTERS = 10_000
_NOT_MEASURED = "Not measured yet. Run `make bench`."


def write(results: Results, docs: Path) -> None:
    blocks = {
        "targets": targets.table(results),
        "hardware": results.hardware and f"Measured on {results.date}, on {results.hardware}.",
        "chart": "",
        "profile": _profile(results),
        "sizing": _sizing(results.thousand, results.converged),
    }
    if results.one_cluster and results.peers:
        write_file(docs / _CHART, chart.draw(results.one_cluster, results.peers), mode=0o644)
        blocks["chart"] = f"![Seconds to one cluster: aksflow, an SDK script, OpenTofu]({_CHART})"
    page = docs / "benchmarks.md"
    page.write_text(
        re.sub(
            r"(<!-- (\w+) -->\n).*?(<!-- /\2 -->)",
            lambda block: f"{block[1]}{blocks[block[2]] or _NOT_MEASURED}\n{block[3]}",
            page.read_text(),
            flags=re.DOTALL,
        )
    )


def _profile(results: Results) -> str:
    fleets = [fleet for fleet in (results.hundred, results.burst, results.thousand) if fleet]
    if not fleets:
        return ""
    names = sorted(fleets[0].cpu_seconds, key=lambda name: -fleets[0].cpu_seconds[name])
    totals = {name: [fleet.cpu_seconds[name] for fleet in fleets] for name in names}
    totals["**All**"] = [sum(fleet.cpu_seconds.values()) for fleet in fleets]
    rows = [
        [name, *(f"{used / f.clusters:.3f}" for used, f in zip(each, fleets, strict=True))]
        for name, each in totals.items()
    ]
    rows.append(["Kubernetes writes", *(f"{f.kubernetes_writes / f.clusters:.0f}" for f in fleets)])
    return markdown(["Per cluster created", *(f"of {f.clusters:,}" for f in fleets)], rows)


def _sizing(created: Fleet | None, idle: Converged | None) -> str:
    if not (created and idle):
        return ""
    times = _PROJECTED_CLUSTERS / idle.clusters
    workers = math.ceil(
        _PROJECTED_CLUSTERS / WorkerSettings.model_fields["cached_workflows"].default
    )

    def row(name: str, processes: int = 1) -> list[str]:
        cores, peak = idle.cpu_seconds[name] / idle.seconds, idle.peak_mb[name]
        grown = min(max(created.grown_mb[name], 0), peak)
        # Each process needs the base memory. Only the rest grows with the fleet.
        memory = (peak - grown) * processes + grown * times
        label = name if processes == 1 else f"{name} (projected: all {processes} together)"
        return [
            *(label, f"{cores:.3f}", f"{peak:,.0f}", f"{cores * times:.2f}", f"{memory:,.0f}"),
            f"{created.cpu_seconds[name] / created.clusters * _PROJECTED_CLUSTERS / 60:.0f}",
        ]

    measured, projected = f"{idle.clusters:,}, measured", f"{_PROJECTED_CLUSTERS:,}, projected"
    header = (
        *("Process", f"Idle cores ({measured})", f"MB ({measured})"),
        *(f"Idle cores ({projected})", f"MB ({projected})"),
        f"Core-minutes to create ({projected})",
    )
    table = markdown(header, [row("worker", workers), *map(row, ("bridge", "temporal"))])
    checks, reads = idle.drift_checks / idle.seconds, idle.arm_reads / idle.seconds
    return (
        f"{table}\n\nWhen idle, the fleet made {checks:.1f} drift checks and {reads:.0f} ARM "
        f"reads a second. Projected: {checks * times:.0f} checks a second, each of which is one "
        f"timer, one activity and two workflow tasks for Temporal, and {reads * times:.0f} ARM "
        f"reads a second over all subscriptions. Run at least {workers + 1} workers, so that every "
        "cluster stays cached while one is down."
    )

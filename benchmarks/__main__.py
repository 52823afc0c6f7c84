"""`python -m benchmarks run` measures, and `python -m benchmarks render` writes the page."""

import asyncio
import signal
import time
import traceback
from collections.abc import Callable, Coroutine, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks import page, results, targets
from benchmarks.options import Options
from benchmarks.scenarios import fleets, real_time

_ROOT = Path(__file__).parent.parent
_PUBLISHED = _ROOT / "benchmarks" / "results.json"
_SCRATCH = _ROOT / "build" / "bench"

app = typer.Typer(add_completion=False, no_args_is_help=True)


class Scenario(StrEnum):
    REAL_TIME = "real-time"
    BURST = "burst"
    HUNDRED = "hundred"
    THOUSAND = "thousand"
    TWO_WORKERS = "two-workers"


_SCENARIOS: dict[Scenario, Callable[[Options], Coroutine[Any, Any, None]]] = {
    Scenario.REAL_TIME: real_time.run,
    Scenario.BURST: fleets.burst,
    Scenario.HUNDRED: fleets.hundred,
    Scenario.THOUSAND: fleets.thousand,
    Scenario.TWO_WORKERS: fleets.two_workers,
}


@app.command()
def run(
    scenarios: Annotated[list[Scenario] | None, typer.Argument(help="Defaults to all.")] = None,
    scale: Annotated[
        float, typer.Option(min=0, help="Multiply the number of clusters and edits.")
    ] = 1,
    speed: Annotated[
        float | None, typer.Option(min=1, help="Override each scenario's Azure speed.")
    ] = None,
) -> None:
    """Run the benchmarks. Only a run at the default scale and speed updates the docs."""
    is_trial = scale != 1 or speed is not None
    options = Options(_SCRATCH / "trial.json" if is_trial else _PUBLISHED, _SCRATCH, scale, speed)
    try:
        failed = asyncio.run(_run(scenarios or list(Scenario), options))
    except asyncio.CancelledError:
        failed = True
    print(targets.table(results.load(options.results)))
    if not is_trial:
        render()
    raise typer.Exit(int(failed))


@app.command()
def render() -> None:
    """Write the saved figures into docs/reference/benchmarks.md and its chart."""
    page.write(results.load(_PUBLISHED), _ROOT / "docs" / "reference")


async def _run(scenarios: Sequence[Scenario], options: Options) -> bool:
    """Runs the scenarios, and returns whether any raised an error. A missed target is not one."""
    task, failed = asyncio.current_task(), False
    assert task is not None
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    for scenario in scenarios:
        started = time.monotonic()
        print(f"Running {scenario}, with logs in {options.stacks / scenario}", flush=True)
        try:
            await _SCENARIOS[scenario](options)
        except Exception:  # The other scenarios' results are still useful.
            traceback.print_exc()
            failed = True
        print(f"{scenario} took {time.monotonic() - started:.0f} s", flush=True)
    return failed


if __name__ == "__main__":
    app()

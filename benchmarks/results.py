"""The figures of a run. Any may be missing, since scenarios can be run one at a time."""

import os
import platform
import re
from datetime import UTC, datetime
from pathlib import Path

import psutil
from pydantic import BaseModel

from aksflow.local.config import write_file

PerComponent = dict[str, float]


class OneCluster(BaseModel):
    floor_seconds: float
    seconds: float
    overhead_to_create_call: float
    writes: list[str]
    """The resource type of each ARM write, in order."""
    activities: int


class Peers(BaseModel):
    opentofu_seconds: float
    sdk_seconds: float


class Provider(BaseModel):
    passed: list[str]
    failed: str = ""


class Latencies(BaseModel):
    edit_to_write: list[float]
    end_to_condition: list[float]


class Bucket(BaseModel):
    used: int
    allowed: float


class Throttles(BaseModel):
    clusters: int
    ready: int
    seconds: float
    refused: int
    buckets: dict[str, Bucket]


class Fleet(BaseModel):
    clusters: int
    ready: int
    seconds: float
    cpu_seconds: PerComponent
    grown_mb: PerComponent
    kubernetes_writes: int
    edit_to_write: list[float] = []
    steps: PerComponent = {}
    """The activities that each worker ran."""


class Converged(BaseModel):
    clusters: int
    seconds: float
    drift_checks: int
    arm_reads: int
    arm_writes: int
    kubernetes_writes: int
    cpu_seconds: PerComponent
    peak_mb: PerComponent


class Restart(BaseModel):
    clusters: int
    replayed: int
    seconds: float
    edit_to_write: float
    arm_writes: int
    objects_changed: int
    replay_failures: int


class Results(BaseModel):
    hardware: str = ""
    date: str = ""
    one_cluster: OneCluster | None = None
    peers: Peers | None = None
    provider: Provider | None = None
    latencies: Latencies | None = None
    throttles: Throttles | None = None
    burst: Fleet | None = None
    hundred: Fleet | None = None
    thousand: Fleet | None = None
    converged: Converged | None = None
    restart: Restart | None = None
    two_workers: Fleet | None = None


def load(path: Path) -> Results:
    return Results.model_validate_json(path.read_text()) if path.exists() else Results()


def record(path: Path, name: str, figures: BaseModel) -> None:
    """Replaces one entry of the file and keeps the others."""
    stamp = {"hardware": _hardware(), "date": f"{datetime.now(UTC):%Y-%m-%d}"}
    results = Results.model_validate(load(path).model_dump() | stamp | {name: figures.model_dump()})
    write_file(path, results.model_dump_json(indent=1, exclude_none=True) + "\n", mode=0o644)
    print(f"{name}: {figures.model_dump_json()}", flush=True)


def _hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return (
        f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}"
    )

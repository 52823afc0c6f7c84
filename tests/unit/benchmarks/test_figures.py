"""How benchmark results are evaluated and rendered. Nothing here is timed."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

from benchmarks import arm_log, page, targets
from benchmarks.results import Bucket, Converged, Fleet, OneCluster, Peers, Results

PAGE = Path(__file__).parents[3] / "docs" / "reference" / "benchmarks.md"
EACH = dict.fromkeys(("worker", "bridge", "temporal", "apiserver"), 10.0)


def fleet(clusters, ready, seconds):
    usage = {"cpu_seconds": EACH, "grown_mb": EACH, "kubernetes_writes": 0}
    return Fleet(clusters=clusters, ready=ready, seconds=seconds, **usage)


def is_met(measure, **figures):
    table = targets.table(Results(**figures)).splitlines()
    return next(row for row in table if measure in row).split("|")[-2].strip()


def test_a_fleet_must_be_all_ready_and_in_time():
    runs = [fleet(200, 200, 180), fleet(200, 200, 181), fleet(200, 199, 100), None]
    assert [is_met("200 clusters", burst=run) for run in runs] == ["yes", "**no**", "**no**", ""]


def test_p95_of_twenty_ignores_one_outlier():
    assert targets.p95([*range(19), 100]) == 18


def test_only_shared_buckets_count():
    requests = [{"bucket": ["aks-other", "aks-get-cluster"]}] * 3
    assert arm_log.shared_buckets(requests, 100) == {"aks-other": Bucket(used=3, allowed=110)}


def test_rendering_replaces_every_earlier_figure(tmp_path):
    copy = Path(shutil.copy(PAGE, tmp_path))
    page.write(Results(), tmp_path)
    blank = copy.read_text()
    counts = {"drift_checks": 600, "arm_reads": 4000, "arm_writes": 0, "kubernetes_writes": 0}
    results = Results(
        one_cluster=OneCluster(
            floor_seconds=100, seconds=101, overhead_to_create_call=1, writes=[], activities=1
        ),
        peers=Peers(opentofu_seconds=300, sdk_seconds=200),
        thousand=fleet(1000, 1000, 500),
        converged=Converged(clusters=1000, seconds=200, cpu_seconds=EACH, peak_mb=EACH, **counts),
    )
    page.write(results, tmp_path)
    assert "| bridge | 0.050 | 10 | 0.50 | 100 | 2 |" in copy.read_text()
    assert "101 s" in ElementTree.parse(tmp_path / "images" / "benchmark.svg").getroot().itertext()
    page.write(Results(), tmp_path)
    assert copy.read_text() == blank

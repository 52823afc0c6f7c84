import pytest

from aksflow.local.demo import waiting_for


@pytest.mark.parametrize(
    ("ready", "expected"),
    [
        (None, ["Cluster demo: no status yet"]),
        ({"status": "True", "observedGeneration": 2}, []),
        ({"status": "True", "observedGeneration": 1, "reason": "Old"}, ["Cluster demo: Old"]),
        ({"status": "False", "observedGeneration": 2, "message": "Busy"}, ["Cluster demo: Busy"]),
    ],
)
def test_only_a_current_ready_condition_ends_the_wait(ready, expected):
    item = {"kind": "Cluster", "metadata": {"name": "demo", "generation": 2}}
    if ready:
        item["status"] = {"conditions": [{"type": "Ready", **ready}]}
    assert waiting_for([item]) == expected

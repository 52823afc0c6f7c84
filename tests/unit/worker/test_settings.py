import pytest

from plumbing.errors import UserError
from plumbing.settings import load
from worker.settings import WorkerSettings


def test_an_endless_sticky_timeout_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("AKSFLOW_STICKY_SECONDS", "inf")
    with pytest.raises(UserError, match=r"AKSFLOW_STICKY_SECONDS: .*finite"):
        load(WorkerSettings)

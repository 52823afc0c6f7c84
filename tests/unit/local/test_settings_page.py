from pathlib import Path

import pytest

from k8s_bridge.settings import BridgeSettings
from worker.settings import WorkerSettings

PAGE = Path(__file__).parents[3] / "docs" / "reference" / "settings.md"


@pytest.mark.parametrize("settings", [WorkerSettings, BridgeSettings])
def test_every_setting_is_documented(settings):
    variables = [
        field.validation_alias or f"AKSFLOW_{name.upper()}"
        for name, field in settings.model_fields.items()
    ]
    assert [name for name in variables if f"`{name}`" not in PAGE.read_text()] == []

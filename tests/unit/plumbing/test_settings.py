import os

import pytest
from pydantic import Field

from plumbing.errors import UserError
from plumbing.settings import ServiceSettings, load


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AKSFLOW_")]:
        monkeypatch.delenv(name)


def test_defaults_trust_nobody_and_listen_on_loopback():
    settings = load(ServiceSettings)
    assert not settings.trusts("default")
    assert settings.health_address.startswith("127.0.0.1:")


@pytest.mark.parametrize(
    ("value", "trusted"), [("a, b,", "ab"), ("*", "abc"), ("", ""), ("abc", "")]
)
def test_trusted_namespaces(monkeypatch, value, trusted):
    monkeypatch.setenv("AKSFLOW_TRUSTED_NAMESPACES", value)
    assert "".join(filter(load(ServiceSettings).trusts, "abc")) == trusted


def test_empty_turns_things_off_and_case_does_not_matter(monkeypatch):
    monkeypatch.setenv("AKSFLOW_HEALTH_ADDRESS", "")
    monkeypatch.setenv("AKSFLOW_ENCRYPTION_KEYS_DIR", "")
    monkeypatch.setenv("AKSFLOW_LOG_LEVEL", "DEBUG")
    settings = load(ServiceSettings)
    assert (settings.health_address, settings.encryption_keys_dir) == ("", None)
    assert settings.log_level == "debug"


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("AKSFLOW_AZURE_SPEED", "0", "greater than 0"),
        ("AKSFLOW_AZURE_SPEED", "inf", "finite"),
        ("AKSFLOW_LOG_FORMAT", "xml", "'json' or 'text'"),
        ("AKSFLOW_HEALTH_ADDRESS", "8081", "HOST:PORT"),
        ("AKSFLOW_HEALTH_ADDRESS", "127.0.0.1:70000", "HOST:PORT"),
        ("AKSFLOW_TRUSTED_NAMESPACES", "team-*", "not a namespace"),
        ("AKSFLOW_ENCRYPTION_KEYS_DIR", "/no/such/folder", "directory"),
    ],
)
def test_a_bad_value_names_its_variable(monkeypatch, name, value, advice):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=f"{name}: .*{advice}"):
        load(ServiceSettings)


def test_an_alias_is_named_as_spelled_and_its_value_is_not_shown(monkeypatch):
    class Settings(ServiceSettings):
        pin: int = Field(0, validation_alias="OTHER_PIN")

    monkeypatch.setenv("OTHER_PIN", "hunter2")
    with pytest.raises(UserError, match=" OTHER_PIN: ") as raised:
        load(Settings)
    assert "hunter2" not in str(raised.value)

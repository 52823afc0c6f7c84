"""Settings come from the environment and are checked once, at start."""

import re
from typing import Annotated, Literal, TypeVar

from pydantic import BeforeValidator, DirectoryPath, Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from plumbing.errors import UserError

PREFIX = "AKSFLOW_"
_NAMESPACE = re.compile(r"\*|[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


def _split_commas(value: object) -> object:
    if isinstance(value, str):
        return tuple(part.strip() for part in value.split(",") if part.strip())
    return value


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


CommaList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_commas)]
LogLevel = Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(_lower)]
LogFormat = Annotated[Literal["json", "text"], BeforeValidator(_lower)]
# Helm and compose spell "unset" as an empty string.
EmptyIsNone = BeforeValidator(lambda value: value or None)


class ServiceSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, frozen=True)

    task_queue: str = Field(
        "aksflow", min_length=1, description="The Temporal task queue of the cluster workflows."
    )
    log_level: LogLevel = Field("info", description="The least severe level that is logged.")
    log_format: LogFormat = Field("json", description="JSON lines, or text for a terminal.")
    health_address: str = Field(
        "127.0.0.1:8081", description="Where /healthz, /readyz and /metrics listen. Empty is off."
    )
    azure_speed: float = Field(
        1,
        gt=0,
        allow_inf_nan=False,
        description="How many times faster than real Azure the endpoint runs.",
    )
    trusted_namespaces: CommaList = Field(
        (),
        description="Namespaces whose identities may use the worker's own credentials "
        "or another namespace's Secret. `*` is all.",
    )
    encryption_keys_dir: Annotated[DirectoryPath | None, EmptyIsNone] = Field(
        None, description="A folder of keys that encrypt what Temporal stores."
    )

    def trusts(self, namespace: str) -> bool:
        return "*" in self.trusted_namespaces or namespace in self.trusted_namespaces

    @field_validator("health_address")
    @classmethod
    def _is_host_and_port(cls, value: str) -> str:
        if value:
            split_address(value)
        return value

    @field_validator("trusted_namespaces")
    @classmethod
    def _are_namespaces(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if not _NAMESPACE.fullmatch(name):
                raise ValueError(
                    f"{name!r} is not a namespace; separate names with commas, or use *"
                )
        return names


def split_address(address: str) -> tuple[str | None, int]:
    """Returns the host and port. A host of None means every IPv4 and IPv6 address."""
    host, colon, port = address.rpartition(":")
    if not colon or not port.isdecimal() or int(port) > 65535:
        raise ValueError("expected HOST:PORT, such as 127.0.0.1:8081, or :8081 for every address")
    return host.strip("[]") or None, int(port)


Settings = TypeVar("Settings", bound=BaseSettings)


def load(settings_class: type[Settings]) -> Settings:
    """Reads the environment. Errors name each bad variable but not its value: it may be secret."""
    try:
        return settings_class()
    except SettingsError as error:
        raise UserError(f"Invalid settings: {error}") from error
    except ValidationError as error:
        problems = [
            _variable(settings_class, problem["loc"]) + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        ]
        raise UserError("\n  ".join(["Invalid settings:", *problems])) from None


def _variable(settings_class: type[BaseSettings], location: tuple[int | str, ...]) -> str:
    if not location:
        return ""
    name = str(location[0])
    field = settings_class.model_fields.get(name)
    if field is not None and field.validation_alias is None:
        name = settings_class.model_config.get("env_prefix", "") + name
    return f"{name.upper()}: "

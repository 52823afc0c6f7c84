"""The bridge's settings."""

import re

from pydantic import Field, field_validator

from cluster_model.frontends.objects import OperatorPolicy
from plumbing.settings import CommaList, ServiceSettings

_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


class BridgeSettings(ServiceSettings):
    resync_seconds: float = Field(
        300,
        ge=0,
        lt=1e9,  # A larger number overflows a date.
        allow_inf_nan=False,
        description="The time between checks for drift in Azure. 0 turns them off.",
    )
    default_identity: bool = Field(
        False,
        description="Whether a cluster in a trusted namespace may leave out identityRef "
        "and use the worker's own credentials.",
    )
    watch_namespaces: CommaList = Field(
        (), description="The only namespaces to watch, those of identities included. Empty is all."
    )
    watch_filter: str = Field(
        "", description="Serve only objects whose cluster.x-k8s.io/watch-filter label is this."
    )
    starting_clusters: int = Field(
        4, ge=1, description="New clusters whose first steps may be under way at once."
    )
    default_subscription: str = Field(
        "",
        validation_alias="AZURE_SUBSCRIPTION_ID",
        description="The subscription of a cluster that names none.",
    )
    aso_namespace: str = Field(
        OperatorPolicy.aso_namespace,
        description="The namespace of the Secret aso-controller-settings.",
    )

    @property
    def policy(self) -> OperatorPolicy:
        return OperatorPolicy(
            frozenset(self.trusted_namespaces),
            self.default_identity,
            self.default_subscription,
            self.aso_namespace,
        )

    @property
    def scopes(self) -> list[str | None]:
        """What to list and watch. None is every namespace."""
        return list(dict.fromkeys(self.watch_namespaces)) or [None]

    def watches(self, namespace: str) -> bool:
        return not self.watch_namespaces or namespace in self.watch_namespaces

    @field_validator("aso_namespace")
    @classmethod
    def _is_name(cls, name: str) -> str:
        if not _NAMESPACE.fullmatch(name):
            raise ValueError(f"{name!r} is not a namespace name")
        return name

    @field_validator("watch_namespaces")
    @classmethod
    def _are_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if not _NAMESPACE.fullmatch(name):
                raise ValueError(
                    f"{name!r} is not a namespace name; separate names with commas, or omit for all"
                )
        return names

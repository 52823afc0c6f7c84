"""What resolution has found out about one entry."""

from dataclasses import dataclass, field

from cluster_model.contract.credentials import Credential
from cluster_model.contract.declared import Export, Resource, SecretInput
from cluster_model.contract.desired import AWAITING_EXPORT, Problem
from cluster_model.frontends.annotations import preventing_deletion
from cluster_model.frontends.capi import is_externally_managed
from cluster_model.frontends.entries.accounts import Account
from cluster_model.frontends.entries.entry import Entry, EntryError, EntryKey, kind_of
from cluster_model.frontends.entries.settings import MANAGE, SKIP, of_entry
from cluster_model.frontends.metadata import annotations_of
from cluster_model.names import ADOPT_ANNOTATION, RECONCILE_POLICY_ANNOTATION
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json


@dataclass(eq=False)
class Resolved:
    entry: Entry
    error: EntryError | None = None
    account: Account | None = None
    api_version: str = ""
    ref: Ref | None = None
    settings: dict[str, str] = field(default_factory=dict)
    """By annotation. Empty if they could not be read."""
    exports: list[Export] = field(default_factory=list)
    body: Json = field(default_factory=dict)
    secrets: list[SecretInput] = field(default_factory=list)
    role_name: str = ""
    needs: dict[EntryKey, str] = field(default_factory=dict)
    """The entries that it names, each with the field that does."""
    depends_on: tuple[str, ...] = ()

    @property
    def problems(self) -> list[Problem]:
        return [self.entry.problem(self.error)] if self.error else []

    @property
    def is_invalid(self) -> bool:
        return self.error is not None and self.error.reason != AWAITING_EXPORT

    @property
    def may_be_deleted(self) -> bool:
        """Whether its settings allow a deletion. They are read even if it has another error."""
        try:
            of_entry(self.entry, kind_of(self.entry))
        except EntryError:
            return False
        return not self.requests_retention

    @property
    def adopts(self) -> bool:
        return self.settings.get(ADOPT_ANNOTATION) == "true"

    @property
    def is_detached(self) -> bool:
        """Whether deletion leaves it in Azure, as it does if the policy could not be read."""
        return self.settings.get(RECONCILE_POLICY_ANNOTATION) not in ("", MANAGE)

    @property
    def requests_retention(self) -> bool:
        """Whether its annotations ask to keep it in Azure, whatever errors the entry has."""
        policy = annotations_of(self.entry.raw).get(RECONCILE_POLICY_ANNOTATION)
        return (
            policy not in (None, "", MANAGE)
            or is_externally_managed(self.entry.holder)
            or bool(preventing_deletion(self.entry.raw))
        )

    @property
    def is_read_only(self) -> bool:
        return self.settings.get(RECONCILE_POLICY_ANNOTATION) == SKIP

    def extras(self, default: Credential | None) -> Json:
        """The fields of its `Resource`, other than the address and the bodies.

        `default` is the control plane's credential, which the resource does not repeat.
        """
        credential = self.account and self.account.credential
        return {
            "api_version": self.api_version,
            "credential": None if credential == default else credential,
            "secrets": tuple(self.secrets),
            "exports": tuple(self.exports),
            "depends_on": self.depends_on,
            "read_only": self.is_read_only,
        }

    def resource(self, default: Credential | None) -> Resource | None:
        return Resource(ref=self.ref, body=self.body, **self.extras(default)) if self.ref else None

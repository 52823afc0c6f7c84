"""One declared ARM resource, with the Secrets that it reads and the values that it exports."""

from typing import Literal

from pydantic import Field

from cluster_model.contract.credentials import Credential, SecretRef
from cluster_model.resources.refs import Ref
from cluster_model.wire import Json, Wire, unstored_if_empty

ADMIN_KUBECONFIG, USER_KUBECONFIG = "adminCredentials", "userCredentials"


class SecretInput(Wire):
    """A field whose value is in a Secret. Only the activity that writes the resource reads it."""

    path: str
    """The field, as `paths.to_id` spells it."""
    secret: SecretRef
    key: str = ""
    """Empty if the value is a map of all the Secret's keys."""
    as_base64: bool = unstored_if_empty(False)
    """The field takes the value's bytes in base64, so they need not be text."""
    hash_tag: str = unstored_if_empty("")
    """A tag that the activity sets to the SHA-256 of the field, in hex."""
    holder_kind: str = unstored_if_empty("")
    """If set, `secret` names an AzureMachine or an AzureMachinePool, and not a Secret."""
    extension: str = unstored_if_empty("")
    """With `holder_kind`: the `vmExtensions` entry whose `protectedSettings` are the value."""


class Export(Wire):
    """A value of a resource that is copied to an object in the cluster's namespace."""

    source: str
    """A dotted path in the live body, or else ADMIN_KUBECONFIG or USER_KUBECONFIG."""
    kind: Literal["Secret", "ConfigMap"]
    name: str
    key: str


class Resource(Wire):
    """One ARM resource. The three bodies merge, in the order initial, defaults, body."""

    ref: Ref
    body: Json = Field(default_factory=dict)
    """What the manifest declares. Always reconciled."""
    defaults: Json = Field(default_factory=dict)
    """What the manifest leaves to a default. Reconciled only where we applied the field
    ourselves, so that adoption keeps the live value."""
    initial: Json = Field(default_factory=dict)
    """Sent at creation and never compared."""
    omitted: tuple[str, ...] = ()
    """The fields that a null in an overlay removes, as `paths.to_id` spells them."""

    api_version: str = unstored_if_empty("")
    """The api-version of its writes, if that is not its type's usual one."""
    credential: Credential | None = unstored_if_empty(None)
    """Set only if it differs from the primary part's."""
    secrets: tuple[SecretInput, ...] = unstored_if_empty(())
    exports: tuple[Export, ...] = unstored_if_empty(())
    depends_on: tuple[str, ...] = unstored_if_empty(())
    """The `Ref.key` of each declared resource that has to exist first. There is no cycle."""
    read_only: bool = unstored_if_empty(False)
    """It is never written or deleted, and is ready once it exists."""

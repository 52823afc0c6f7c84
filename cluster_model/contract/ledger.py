"""The ledger: the resources that we created and the fields that we applied.

It is like Flux's inventory plus kubectl's last-applied configuration, and is kept in an annotation
on the workflow's object: the control plane, or one of the self-managed kinds.

It is written before the Azure write that it describes, so it outlives Temporal's database, a
restore and `clusterctl move`. Anyone who can edit the object can edit it, so it is checked
against Azure and is never enough by itself to delete a resource.
"""

import base64
import binascii
import json
import zlib
from datetime import datetime
from typing import Annotated

from pydantic import Field, ValidationError

from cluster_model.contract.cluster_operations import OperationType, Phase, Record
from cluster_model.contract.credentials import Credential
from cluster_model.contract.declared import SecretInput
from cluster_model.contract.desired import ClusterKey, Holder
from cluster_model.resources.refs import Ref
from cluster_model.wire import Wire, digest, stored_as, unstored_if_empty

FORMAT = 1
PENDING = ""
"""Stands for a value's digest while the field is about to be written, or is not yet in place."""

UNKNOWN_CLUSTER = "unknown"
"""Stands for a cluster's unique ID when that is not known."""

# An object's annotations share 256 KiB, and a hundred pools would not fit as plain JSON.
MAX_BYTES = 192 * 1024
_PACK_ABOVE = 16 * 1024
_MAX_UNPACKED = 8 * 1024 * 1024


class Origin(Wire):
    """What is remembered of an item of `spec.resources`, for when it has been removed."""

    holder: Holder
    name: str = ""
    """`Embedded.name`. Empty once that name is free for another resource."""
    orphan: bool = False
    depends_on: tuple[str, ...] = ()
    signature: str = ""
    """A digest of its `ResourceType.identified_by` fields, as we wrote or adopted them."""
    removed_at: datetime | None = None


class Entry(Wire):
    ref: Ref
    made: bool = False
    """We sent, or were about to send, the call that creates it."""
    applied: dict[str, str] = Field(default_factory=dict)
    """For each field that we own, a digest of the value last seen in place."""
    count_yielded_at: int | None = None
    """The declared count when the autoscaler was turned off. No scaling until it is edited."""
    ranges: tuple[str, ...] = ()
    """The address ranges that we gave a network. Any other in it was added by someone else."""
    declined: bool = False
    """An existing pool that is not adopted, because it differs in an immutable field."""
    unsent: bool = False
    """True if `made`, but Azure accepted no write. If it exists, someone else created it."""
    cordoned: bool = False
    """We may have cordoned the pool's nodes."""
    replacements: tuple[str, ...] = ()
    """The new pools that this pool's deletion has waited for."""
    conflict: str = ""
    """A digest of the changes that we have stopped writing, because they did not persist."""
    credential: Credential | None = unstored_if_empty(None)
    """Its own credential, if any. That is needed to delete it once it is no longer declared."""
    origin: Origin | None = unstored_if_empty(None)
    """Set for an embedded resource."""
    secrets: tuple[SecretInput, ...] = unstored_if_empty(())
    """The versions of the Secrets that were last sent, since Azure does not show their values."""
    retry: str = unstored_if_empty("")
    """A digest of the retry request when `secrets` was last current."""
    unique_id: str = unstored_if_empty("")
    """For a self-managed cluster: a digest of Azure's own ID, which outlasts the owner tag."""

    @property
    def is_pending(self) -> bool:
        """Whether no field has been seen in place yet, so the resource has never succeeded."""
        return all(value == PENDING for value in self.applied.values())

    @property
    def pending_fields(self) -> list[str]:
        """The fields whose value, or removal, has not been seen in place yet."""
        return [field for field, value in self.applied.items() if value == PENDING]


class _Header(Wire):
    format: int = 1
    """The default is not `FORMAT`: packed state omits defaults, so an old ledger would look new."""


class Ledger(_Header):
    owner: str = ""
    """namespace/name/random. The owner tag in Azure repeats it."""
    serial: int = 0
    """Incremented on each save, to show which of two copies is newer."""
    former_owners: tuple[str, ...] = ()
    """The owner IDs that the cluster was taken over from. We own their groups and network too."""
    inheritable: tuple[str, ...] = unstored_if_empty(())
    """The `Ref.key` of each untagged child that was declared at a take-over, until it is listed."""
    entries: dict[str, Entry] = Field(default_factory=dict)
    """By `Ref.key`. Empty means that we own nothing in Azure."""
    cluster_uid: str = ""
    """The cluster's unique ID, once it has been seen. It differs if the cluster is recreated."""
    lost_to: str = ""
    """The owner ID that took over our cluster. It is kept even if the owner tag is removed."""
    adopted_at_version: str = ""
    """The version declared at adoption. Until it is edited, unversioned pools are not upgraded."""
    adopted_model: str = unstored_if_empty("")
    """A scale set's declared `model_digest` at adoption, with and without the SSH key, separated by
    a space. Until the model is edited, only a different image replaces an instance."""
    accepted_version: str = unstored_if_empty("")
    """The last declared version that was not a downgrade, for kinds whose CRDs allow those."""
    route: tuple[str, ...] = ()
    """The versions of the upgrade under way, from the one that it started at."""
    verified_empty: Annotated[tuple[str, ...], stored_as("vetted")] = ()
    """During deletion: the `Ref.key` of each group that was listed and held only our resources."""
    kept: tuple[str, ...] = ()
    """During deletion: the `Ref.key` of each resource that is to stay in Azure."""
    abort: str = ""
    """This and the next two are the last requests that were acted on."""
    rebuild: str = ""
    take_over: str = ""
    earlier_requests: tuple[str, ...] = ()
    """Digests of the abort and rebuild requests before those."""
    restored: dict[str, str] = Field(default_factory=dict)
    """By object UID, a digest of each part that a restore took back to an earlier version."""
    operations: tuple[Record, ...] = ()
    """The ClusterOperations that are under way, and the last few that have ended."""
    earlier_operations: tuple[tuple[str, Phase], ...] = ()
    """The ID and the outcome of each one before those."""
    exported: tuple[str, ...] = unstored_if_empty(())
    """The objects that may hold an exported value, as "ConfigMap/name"."""

    def record_of(self, operation_id: str) -> Record | None:
        return next((record for record in self.operations if record.id == operation_id), None)

    def phase_of(self, operation_id: str) -> Phase:
        if record := self.record_of(operation_id):
            return record.phase
        return dict(self.earlier_operations).get(operation_id, Phase.PENDING)

    @property
    def rotations(self) -> list[str]:
        """The IDs of the certificate rotations that Azure has ended, with success or not."""
        return [
            record.id
            for record in self.operations
            if record.type is OperationType.ROTATE_CERTIFICATES
            if any(not target.is_open for target in record.targets)
        ]


class UnreadableLedgerError(ValueError):
    pass


def encode(ledger: Ledger) -> str:
    fields = {"format": ledger.format, **ledger.model_dump(mode="json", exclude_defaults=True)}
    text = json.dumps(fields, separators=(",", ":"))
    if len(text) <= _PACK_ABOVE:
        return text
    return base64.b64encode(zlib.compress(text.encode())).decode()


def decode(annotation: str | None, key: ClusterKey) -> Ledger:
    """Returns this object's ledger. One that was copied from another object is ignored."""
    if not annotation:
        return Ledger()
    try:
        packed = not annotation.lstrip().startswith("{")
        text = _unpack(annotation) if packed else annotation
        if (found := _Header.model_validate_json(text).format) > FORMAT:
            raise UnreadableLedgerError(f"a newer aksflow wrote it (format {found})")
        ledger = Ledger.model_validate_json(text)
        entries = {entry.ref.key: entry for entry in ledger.entries.values()}
    except (ValidationError, binascii.Error, zlib.error, IndexError, UnicodeError) as error:
        raise UnreadableLedgerError("it is not a ledger that aksflow wrote") from error
    if not ledger.owner.startswith(owner_prefix(key)):
        return Ledger()
    return ledger.model_copy(update={"entries": entries})


def secrets_for_deletion(annotation: str, key: ClusterKey) -> list[tuple[str, str]]:
    """Returns the namespace and name of each credential Secret that a deletion would need."""
    if annotation.startswith("{") and '"credential"' not in annotation:
        return []  # Most ledgers have none, and the bridge asks on every watch event.
    try:
        entries = decode(annotation, key).entries.values()
    except UnreadableLedgerError:
        return []
    used = (each.credential for each in entries if not (each.origin and each.origin.orphan))
    secrets = filter(None, (credential.aso_secret for credential in used if credential))
    return sorted({(secret.namespace, secret.name) for secret in secrets})


def fingerprint(ledger: Ledger) -> str:
    return digest(ledger.model_dump(mode="json", exclude_defaults=True))


def owner_prefix(key: ClusterKey) -> str:
    return f"{key.namespace}/{key.name}/"


def _unpack(annotation: str) -> bytes:
    return zlib.decompressobj().decompress(base64.b64decode(annotation.encode()), _MAX_UNPACKED)

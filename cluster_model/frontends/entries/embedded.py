"""Gathers the entries of a cluster's objects, and turns them into parts of its desired state."""

from collections.abc import Collection, Mapping, Sequence

from cluster_model.contract.desired import Embedded, Holder, Pool, PrimaryPart
from cluster_model.frontends import metadata, parts
from cluster_model.frontends.entries.entry import Entry, entries_of
from cluster_model.frontends.entries.resolution import Resolution
from cluster_model.frontends.entries.resolved import Resolved
from cluster_model.frontends.metadata import key_of
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json, digest


def listed_in(holders: Sequence[Json | None], main: Collection[Entry] = ()) -> list[Entry]:
    """The entries other than `main`. A terminating object's is left out if another has it too."""
    taken = {(key_of(entry.holder), entry.index) for entry in main}
    listed = (entry for obj in holders for entry in entries_of(obj))
    entries = [e for e in listed if (key_of(e.holder), e.index) not in taken]
    staying = {entry.key for entry in entries if not metadata.is_deleting(entry.holder)}
    return [e for e in entries if not (metadata.is_deleting(e.holder) and e.key in staying)]


def with_entries(
    part: PrimaryPart, resolution: Resolution, objects: ClusterObjects, pools: Mapping[str, Pool]
) -> PrimaryPart:
    """The control plane's part, with every entry that is neither the cluster's nor a pool's."""
    holders = {metadata.uid_of(each.entry.holder): each.entry.holder for each in resolution.others}
    holders.pop(metadata.uid_of(objects.control_plane), None)
    everything = (*resolution.main, *resolution.others)
    update = {
        "embedded": tuple(_embedded(each, part, objects, pools) for each in resolution.others),
        "has_unread_entries": part.has_unread_entries or any(e.is_invalid for e in everything),
        "sources": (*part.sources, *parts.sources(*holders.values(), *objects.inputs.values())),
    }
    return part.model_copy(update=update)


def with_digest(pool: Pool, part: PrimaryPart) -> Pool:
    """The pool's part with a digest of its object's other entries, so that their edits show."""
    holder = Holder(role="pool", name=pool.object_name)
    held = [
        e.model_dump(mode="json", exclude_defaults=True)
        for e in part.embedded
        if e.holder == holder
    ]
    return pool.model_copy(update={"entries_digest": digest(held)}) if held else pool


def _embedded(
    each: Resolved, part: PrimaryPart, objects: ClusterObjects, pools: Mapping[str, Pool]
) -> Embedded:
    obj, pool = each.entry.holder, None
    if key_of(obj) == key_of(objects.control_plane):
        holder = Holder(role="control plane", name=metadata.name_of(obj))
    elif objects.managed_cluster and key_of(obj) == key_of(objects.managed_cluster):
        holder = Holder(role="infrastructure", name=metadata.name_of(obj))
    else:
        holder, pool = Holder(role="pool", name=metadata.name_of(obj)), pools[metadata.uid_of(obj)]
    removed = pool is not None and pool.deleting
    # The ledger keeps `orphan`, so unreadable settings count only once a deletion has begun.
    is_kept = not each.may_be_deleted if removed or part.deleting else each.requests_retention
    return Embedded(
        holder=holder,
        name=each.entry.title,
        resource=each.resource(part.credential),
        problems=tuple(each.problems),
        role_name=each.role_name,
        adopt=each.adopts,
        orphan=is_kept or bool(pool and removed and (pool.orphan or pool.unverified)),
        removed=removed,
        entry_digest=each.entry.digest,
    )

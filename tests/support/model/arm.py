"""Small ARM bodies for the tests of the diff and of the writes that it leads to."""

from cluster_model.arm import diff
from cluster_model.contract.declared import Resource
from cluster_model.contract.ledger import Entry
from cluster_model.resources.refs import Kind, Ref

_NESTED = (Kind.POOL, Kind.SUBNET, Kind.EXTENSION, Kind.MAINTENANCE)


def props(**properties):
    return {"properties": properties}


def resource(kind, body, **layers):
    names = ("outer", "inner") if kind in _NESTED else ("outer",)
    return Resource(
        ref=Ref(kind=kind, subscription="s", group="g", names=names), body=body, **layers
    )


def compare(kind, body, live, *, was=None, **layers):
    """`was` is an earlier declaration, which Azure held."""
    entry = Entry(ref=resource(kind, body).ref)
    if was is not None:
        applied = diff.compare(resource(kind, was), entry, was, settled=True).applied
        entry = entry.model_copy(update={"applied": applied})
    return diff.compare(resource(kind, body, **layers), entry, live, settled=True)


def wanted(comparison):
    return {change.field: change.want for change in comparison.changes}

import pytest

from cluster_model.frontends.metadata import Key
from cluster_model.names import LEDGER_ANNOTATION
from k8s_bridge.runtime.store import Store, slim

KEY = Key("Thing", "team", "a")


def thing(version, uid="one", **metadata):
    names = {"namespace": "team", "name": "a", "uid": uid, "resourceVersion": str(version)}
    return {"metadata": names | metadata}


def event(type, *arguments, **metadata):
    return lambda store: store.on_watch_event("Thing", None, type, thing(*arguments, **metadata))


def reply(*arguments, **metadata):
    return lambda store: store.upsert("Thing", thing(*arguments, **metadata))


def listing(version, *items):
    return lambda store: store.replace("Thing", None, items, version)


FINALIZED = {"deletionTimestamp": "now"}
ORDERS = {
    "the echo of an older write": ([event("ADDED", 1), reply(5), event("MODIFIED", 3)], "5"),
    "a reply after the deletion": ([event("ADDED", 1), event("DELETED", 6), reply(5)], None),
    "a reply ahead of the watch": ([listing(3), reply(5)], "5"),
    "an event after the last finalizer was removed": (
        [event("ADDED", 1), reply(4, **FINALIZED), event("MODIFIED", 3)],
        None,
    ),
    "the deletion of a predecessor": (
        [event("ADDED", 1), reply(9, "two"), event("DELETED", 6)],
        "9",
    ),
    "a list without the object": ([event("ADDED", 1), listing(7)], None),
    "a list older than our write": ([listing(1), reply(9), listing(7)], "9"),
    "a list from a restored etcd": ([event("ADDED", 50), listing(7, thing(4))], "4"),
    "the same, with its revision raised": ([event("ADDED", 50), listing(900, thing(4))], "4"),
    "a restore that undoes a deletion": (
        [event("ADDED", 1), reply(4, **FINALIZED), listing(900, thing(1))],
        "1",
    ),
}


@pytest.mark.parametrize(("steps", "version"), ORDERS.values(), ids=ORDERS)
def test_the_latest_version_wins(steps, version):
    store = Store(lambda obj: ())
    for step in steps:
        step(store)
    cached = store.get(KEY)
    assert (cached and cached["metadata"]["resourceVersion"]) == version


@pytest.mark.parametrize(
    ("relisted", "restores"),
    [(listing(7), 1), (listing(900, thing(4)), 1), (listing(900, thing(60)), 0), (listing(900), 0)],
)
def test_a_list_shows_whether_etcd_was_restored(relisted, restores):
    store, reported = Store(lambda obj: ()), []
    store.on_restore = lambda: reported.append(True)
    event("ADDED", 50)(store)
    relisted(store)
    assert len(reported) == restores


def test_the_index_follows_a_repointed_reference():
    store = Store(lambda obj: [Key("Other", "team", obj["metadata"]["refers"])])
    event("ADDED", 1, refers="x")(store)
    event("MODIFIED", 2, refers="y")(store)
    assert store.by_index(Key("Other", "team", "x")) == []
    assert store.by_index(Key("Other", "team", "y")) == [store.get(KEY)]


def test_a_list_of_one_namespace_leaves_the_others():
    store = Store(lambda obj: ())
    store.replace("Thing", "team", [thing(1)], 1)
    store.replace("Thing", "other", [], 2)
    assert store.get(KEY)


@pytest.mark.parametrize("kind", ["Secret", "AzureManagedControlPlane"])
def test_large_fields_and_copies_of_secrets_are_not_kept(kind):
    bulky = {"kubectl.kubernetes.io/last-applied-configuration": "BULK", LEDGER_ANNOTATION: "BULK"}
    assert "BULK" not in str(slim(thing(1, annotations=bulky, managedFields=["BULK"]), kind))

"""Encoding the ledger in its annotation, and decoding a copied or damaged one."""

import base64
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cluster_model.contract.desired import ClusterKey
from cluster_model.contract.ledger import Entry, Ledger, UnreadableLedgerError, decode, encode
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import digest

KEY = ClusterKey(namespace="team", name="demo", uid="1")
OWNER = "team/demo/0123456789ab"


def ledger_of(pools):
    entries = [
        Entry(
            ref=Ref(kind=Kind.POOL, subscription="s", group="G", names=("demo", f"pool{n}")),
            made=True,
            applied={f"properties.nodeLabels.label{i}": digest([n, i], 6) for i in range(60)},
        )
        for n in range(pools)
    ]
    return Ledger(owner=OWNER, cluster_uid="u", entries={e.ref.key: e for e in entries})


@pytest.mark.parametrize(("pools", "readable"), [(1, True), (100, False)])
def test_it_round_trips_and_fits_an_annotation(pools, readable):
    text = encode(ledger := ledger_of(pools))
    assert text.startswith('{"format":1,') == readable
    assert len(text) < 128 * 1024
    assert decode(text, KEY) == ledger


def test_it_survives_a_restore_under_a_new_uid():
    assert decode(encode(ledger_of(1)), KEY.model_copy(update={"uid": "2"})) == ledger_of(1)


@pytest.mark.parametrize("change", [{"namespace": "other"}, {"name": "dem"}, {"name": "demo2"}])
def test_a_ledger_copied_to_another_object_is_ignored(change):
    assert decode(encode(ledger_of(1)), KEY.model_copy(update=change)) == Ledger()


def test_an_entry_is_keyed_by_its_own_resource_id():
    (entry,) = ledger_of(1).entries.values()
    misfiled = encode(Ledger(owner=OWNER, entries={"/somebody/elses": entry}))
    assert list(decode(misfiled, KEY).entries) == [entry.ref.key]


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "not base64!",
        '{"entries": 1}',
        '{"entries": {"x": {"ref": {"kind": "pool", "subscription": "s", "group": "g"}}}}',
        base64.b64encode(zlib.compress(b"{" + b" " * 20_000_000 + b"}")).decode(),
    ],
    ids=["cut", "text", "shape", "nameless", "bomb"],
)
def test_damage_is_an_error_and_never_an_empty_ledger(text):
    with pytest.raises(UnreadableLedgerError, match="not a ledger"):
        decode(text, KEY)


def test_a_newer_format_says_so_whatever_its_shape():
    with pytest.raises(UnreadableLedgerError, match="newer aksflow"):
        decode('{"format": 2, "entries": []}', KEY)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(cut=st.integers(0, 400), noise=st.text(max_size=5))
def test_an_edited_annotation_is_refused_or_gives_a_ledger_that_can_be_saved(cut, noise):
    text = encode(ledger_of(1))
    try:
        ledger = decode(text[:cut] + noise + text[cut + 1 :], KEY)
    except UnreadableLedgerError:
        return
    assert all(key == entry.ref.key for key, entry in ledger.entries.items())
    assert decode(encode(ledger), KEY) == ledger


def test_a_ledger_keeps_its_format_under_a_later_release(monkeypatch):
    monkeypatch.setattr("cluster_model.contract.ledger.FORMAT", 2)
    assert encode(ledger_of(1)).startswith('{"format":1,')

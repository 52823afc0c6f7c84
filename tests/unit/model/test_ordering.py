"""In whatever order signals arrive, an older view of an object never replaces a newer one."""

import random
from dataclasses import dataclass, replace

import pytest

from cluster_model.contract.desired import ClusterKey, Desired, Pool, PrimaryPart, Source
from cluster_model.engine.state.ordering import merge

KEY = ClusterKey(namespace="team", name="demo", uid="cp")


def at(uid, generation, version):
    return Source(uid=uid, generation=generation, resource_version=version)


def control_plane(*sources, **fields):
    return PrimaryPart(cluster_name="demo", sources=sources, **fields)


def pool(*sources, **fields):
    return Pool(object_name=sources[0].uid, sources=sources, **fields)


def signal(part=None, *pools, as_of=0):
    part = part or control_plane(at("cp", 1, 1))
    by_uid = {each.object_name: each for each in pools}
    return Desired(key=KEY, primary=part, pools=by_uid, pools_as_of=as_of)


@pytest.mark.parametrize(
    ("held", "incoming", "taken"),
    [
        pytest.param([("cp", 1, 5)], [("cp", 2, 6)], True, id="a newer generation"),
        pytest.param([("cp", 2, 6)], [("cp", 1, 5)], False, id="an older generation"),
        pytest.param([("cp", 1, 5)], [("cp", 1, 6)], True, id="a newer annotation"),
        pytest.param([("cp", 1, 6)], [("cp", 1, 5)], False, id="an older annotation"),
        pytest.param([("cp", 1, 5)], [("cp", 1, 5)], True, id="the same objects"),
        pytest.param(
            [("cp", 2, 6), ("id", 1, 3)], [("cp", 1, 5), ("id", 2, 7)], False, id="half older"
        ),
        pytest.param(
            [("cp", 1, 5), ("id", 9, 3)],
            [("cp", 1, 5), ("id2", 1, 7)],
            True,
            id="a later cluster of the same name",
        ),
        pytest.param([("cp", 1, 5), ("id", 1, 3)], [("cp", 1, 5)], True, id="a source has gone"),
    ],
)
def test_the_newer_view_of_a_part_wins(held, incoming, taken):
    held = control_plane(*(at(*source) for source in held), version="held")
    incoming = control_plane(*(at(*source) for source in incoming), version="incoming")
    assert merge(signal(held), signal(incoming)).primary == (incoming if taken else held)


def test_a_deletion_is_final():
    deleting = control_plane(at("cp", 1, 5), deleting=True)
    assert merge(signal(deleting), signal(control_plane(at("cp", 9, 9)))).primary.deleting


@pytest.mark.parametrize(
    ("held", "incoming", "kept"),
    [
        pytest.param(signal(as_of=4), signal(None, pool(at("a", 1, 5)), as_of=5), True, id="new"),
        pytest.param(signal(None, pool(at("a", 1, 5)), as_of=5), signal(as_of=6), False, id="gone"),
        pytest.param(
            signal(None, pool(at("a", 1, 5)), as_of=5), signal(as_of=4), True, id="not yet seen"
        ),
        pytest.param(
            signal(as_of=9), signal(None, pool(at("a", 1, 5)), as_of=5), False, id="a late signal"
        ),
        pytest.param(
            signal(as_of=9),
            signal(None, pool(at("a", 1, 5), at("cp", 1, 12)), as_of=5),
            False,
            id="late on pools alone",
        ),
        pytest.param(
            signal(as_of=9), signal(None, pool(at("a", 1, 12)), as_of=5), True, id="read live"
        ),
    ],
)
def test_which_pools_exist(held, incoming, kept):
    assert ("a" in merge(held, incoming).pools) == kept


@dataclass(frozen=True)
class Stored:
    source: Source
    deleting: bool = False


def history(rng):
    """Each state of the API server in turn. A state's index is its resource version."""
    states = [{"cp": Stored(at("cp", 1, 0))}]
    for version in range(1, 40):
        objects = dict(states[-1])
        uid = rng.choice([*objects, f"pool{version}"])
        if (old := objects.get(uid)) is None:
            objects[uid] = Stored(at(uid, 1, version))
        elif old.deleting:
            del objects[uid]
        else:
            deleting = uid != "cp" and rng.random() < 0.4
            generation = old.source.generation + (deleting or rng.random() < 0.5)
            objects[uid] = replace(old, source=at(uid, generation, version), deleting=deleting)
        states.append(objects)
    return states


def view(states, control_plane_as_of, pools_as_of):
    """What a bridge sends whose two watches have come this far."""
    source = states[control_plane_as_of]["cp"].source
    pools = [
        pool(stored.source, source, deleting=stored.deleting)
        for uid, stored in states[pools_as_of].items()
        if uid != "cp"
    ]
    return signal(control_plane(source), *pools, as_of=pools_as_of)


@pytest.mark.parametrize("seed", range(10))
def test_signals_in_any_order(seed):
    rng = random.Random(seed)
    for _ in range(10):
        states = history(rng)
        last = len(states) - 1
        signals = [view(states, rng.randint(0, last), rng.randint(0, last)) for _ in range(20)]
        signals.insert(rng.randint(0, 20), final := view(states, last, last))

        held, gone = None, set()
        for incoming in signals:
            before, held = held or incoming, merge(held, incoming)
            assert merge(held, incoming) == held, "a repeated signal changed something"
            assert gone.isdisjoint(held.pools), "a pool came back"
            gone |= before.pools.keys() - held.pools.keys()
            for uid in before.pools.keys() & held.pools.keys():
                old, new = before.pools[uid], held.pools[uid]
                assert new.sources[0].generation >= old.sources[0].generation
                assert new.deleting >= old.deleting
        assert held == final

"""How many instances a scale set gains, and which ones it loses."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from cluster_model.contract.self_managed import Scaling
from cluster_model.planning.selfmanaged.scale_set.rolling_update import Member, choose, fewest_ready

START = datetime(2026, 1, 1, tzinfo=UTC)


def member(number, text):
    """N is current and O outdated, in upper case if Ready. Marks: ! failed, * marked, - leaving."""
    return Member(
        str(number),
        START + timedelta(minutes=number),
        is_current=text[0] in "Nn",
        is_ready=text[0].isupper(),
        has_failed="!" in text,
        is_marked="*" in text,
        is_leaving="-" in text,
    )


@pytest.mark.parametrize(
    ("members", "scaling", "missing", "surge", "surplus", "replaced"),
    [
        ("N N N", {}, 0, 0, "", ""),
        ("N", {}, 2, 0, "", ""),
        ("N N n!", {}, 0, 0, "", ""),
        ("N N N-", {}, 0, 0, "", ""),
        ("N N N N N", {}, 0, 0, "01", ""),
        ("N N N N N", {"delete_policy": "Newest"}, 0, 0, "43", ""),
        ("N N n n! N", {"replicas": 2}, 0, 0, "320", ""),
        ("N N N N- N", {}, 0, 0, "0", ""),
        ("N N N N*", {}, 0, 0, "3", ""),
        ("N N N*", {}, 0, 0, "", "2"),
        ("O O O", {}, 0, 1, "", ""),
        ("O O O", {"max_surge": 5}, 0, 3, "", ""),
        ("O", {}, 2, 1, "", ""),
        ("O O O n", {}, 0, 0, "", ""),
        ("O O O N", {}, 0, 0, "", "0"),
        ("O- O O N", {}, 0, 0, "", ""),
        ("O N N", {}, 0, 1, "", ""),
        ("O O O", {"max_surge": 0, "max_unavailable": 2}, 0, 0, "", "01"),
        ("O O O", {"max_surge": 0}, 0, 0, "", "0"),
        ("O O O O O", {}, 0, 0, "01", ""),
        pytest.param("O O O o!", {}, 0, 0, "3", "", id="a bad image has been corrected"),
        pytest.param("o o o", {}, 0, 1, "", "", id="no node seems Ready"),
        ("O O O n n n", {}, 0, 0, "34", ""),
        ("O N", {"replicas": 0}, 0, 0, "1", "0"),
        ("O O* n! N N", {"is_external": True}, 0, 0, "", ""),
    ],
)
def test_the_choice(members, scaling, missing, surge, surplus, replaced):
    found = [member(*each) for each in enumerate(members.split())]
    choice = choose(found, Scaling(**{"replicas": 3, **scaling}))
    ids = ["".join(m.instance_id for m in each) for each in (choice.surplus, choice.replaced)]
    assert (choice.missing, choice.surge, *ids) == (missing, surge, surplus, replaced)


@pytest.mark.parametrize("seeds", [range(300), range(300, 600)])
def test_any_pool_converges_within_its_limits_whatever_the_order_of_events(seeds):
    for seed in seeds:
        converge(random.Random(seed))


def converge(rng):
    scaling = Scaling(
        replicas=rng.randrange(8),
        max_surge=rng.randrange(4),
        max_unavailable=rng.randrange(4),
        delete_policy=rng.choice(["Oldest", "Newest", "Random"]),
    )
    numbers = count()
    pool = [member(next(numbers), rng.choice("OOOoNn")) for _ in range(rng.randrange(10))]
    most_created = scaling.replicas + len(pool)

    def ready():
        return sum(m.is_ready and not m.is_leaving for m in pool)

    while True:
        choice = choose(pool, scaling)
        assert choice == choose(rng.sample(pool, len(pool)), scaling)
        added, removed = choice.missing + choice.surge, (*choice.surplus, *choice.replaced)
        changing = [m for m in pool if m.is_leaving or (m.is_current and not m.is_ready)]
        moves = ["add"] * bool(added) + ["remove"] * bool(removed) + changing
        if not moves:
            break
        match rng.choice(moves):
            case "add":
                pool += [member(next(numbers), "n") for _ in range(added)]
                assert len(pool) <= scaling.replicas + scaling.max_surge
                assert int(pool[-1].instance_id) < most_created
            case "remove":
                floor = min(ready(), fewest_ready(scaling))
                pool = [replace(m, is_leaving=True) if m in removed else m for m in pool]
                assert ready() >= floor
            case Member(is_leaving=True) as gone:
                pool.remove(gone)
            case started:
                pool[pool.index(started)] = replace(started, is_ready=True)
    assert [(m.is_current, m.is_ready) for m in pool] == [(True, True)] * scaling.replicas

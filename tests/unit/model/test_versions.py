"""Routes between Kubernetes versions, from what Azure offers."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cluster_model.planning.aks import versions
from cluster_model.planning.aks.versions import NotOfferedError, Version

v = Version.parse


def available(*texts):
    """As Azure lists them: each may go to a newer patch, or to the next minor version."""
    return {
        text: [t for t in texts if v(t).order > v(text).order and v(t).minor <= v(text).minor + 1]
        for text in texts
    }


USUAL = available("1.31.1", "1.32.2", "1.32.10", "1.33.0", "1.33.5", "1.34.1")


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("1.33", Version(1, 33)),
        ("v1.33.0", Version(1, 33, 0)),
        ("1.33.10", Version(1, 33, 10)),
        ("latest", None),
        (None, None),
    ],
)
def test_parsing(text, parsed):
    assert v(text) == parsed


@pytest.mark.parametrize(
    ("running", "target", "reached"),
    [
        ("1.33.2", "1.33", True),
        ("1.33.10", "1.33.9", True),
        ("1.34.0", "1.33.9", True),
        ("1.33.2", "1.33.5", False),
        ("1.32.9", "1.33", False),
    ],
)
def test_a_newer_version_satisfies_a_target(running, target, reached):
    assert v(running).reaches(v(target)) is reached


@pytest.mark.parametrize(
    ("current", "target", "offered", "hops"),
    [
        ("1.33.0", "1.33.5", USUAL, "1.33.5"),
        ("1.31.1", "1.32", USUAL, "1.32.10"),
        ("1.31.1", "1.34.1", USUAL, "1.32.10 1.33.5 1.34.1"),
        ("1.31.1", "1.33.0", USUAL, "1.32.10 1.33.0"),
        pytest.param("1.31.0", "1.33", USUAL, "1.32.10 1.33.5", id="from a retired patch"),
        pytest.param("1.28.3", "1.32.2", USUAL, "1.31.1 1.32.2", id="from a retired minor"),
        pytest.param("1.28.3", "1.31", USUAL, "1.31.1", id="to the oldest on offer"),
        pytest.param(
            "1.31.1", "1.33", USUAL | {"1.31.1": ["1.32.2"]}, "1.32.2 1.33.5", id="as Azure lists"
        ),
        pytest.param("1.31.1", "1.34.1", None, "1.32 1.33 1.34.1", id="with no list to go by"),
    ],
)
def test_routes(current, target, offered, hops):
    assert " ".join(map(str, versions.route(v(current), v(target), offered))) == hops


def test_a_version_not_on_offer_is_refused_with_the_list():
    offered = available("1.32.1", "1.32.2", "1.32.3", "1.33.0", "1.33.5")
    listed = r"Kubernetes 1\.33\.1\. It offers 1\.32\.1 to 1\.32\.3, 1\.33\.0, 1\.33\.5$"
    with pytest.raises(NotOfferedError, match=listed):
        versions.route(v("1.32.1"), v("1.33.1"), offered)


def test_an_unavailable_minor_version_is_reported_and_not_skipped():
    with pytest.raises(NotOfferedError, match=r"Kubernetes 1\.33\. "):
        versions.route(v("1.32.1"), v("1.34.1"), available("1.32.1", "1.34.1"))


@pytest.mark.parametrize(
    ("route", "current", "passed"),
    [
        ("1.32.5 1.33.9 1.34.1", "1.32.5", ""),
        ("1.32.5 1.33.9 1.34.1", "1.34.1", "1.32.5 1.33.9"),
        ("1.33.2 1.33.5", "1.33.5", "1.33.2"),
        pytest.param("1.32.5 1.33 1.34", "1.33.9", "1.32.5", id="Azure picked the patch"),
        ("", "1.33.9", ""),
    ],
)
def test_passed_returns_the_versions_before_the_current_one(route, current, passed):
    assert " ".join(map(str, versions.passed(route.split(), v(current)))) == passed


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sets(st.integers(0, 12), min_size=1), min_size=2, max_size=6), st.data())
def test_a_route_takes_only_listed_hops_and_is_the_same_from_each_hop(patches, data):
    texts = [f"1.{30 + n}.{patch}" for n, line in enumerate(patches) for patch in sorted(line)]
    pair = data.draw(st.lists(st.sampled_from(texts), min_size=2, max_size=2, unique=True))
    (current, target), offered = (
        sorted(map(v, pair), key=lambda each: each.order),
        available(*texts),
    )

    hops = versions.route(current, target, offered)

    assert hops[-1] == target
    assert len(hops) == max(1, target.minor - current.minor)
    assert all(str(to) in offered[str(at)] for at, to in pairwise([current, *hops]))
    for taken, stop in enumerate(hops[:-1], start=1):
        assert versions.route(stop, target, offered) == hops[taken:]

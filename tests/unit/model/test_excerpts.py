"""Long values in messages: however they are cut, their difference shows."""

import pytest

from cluster_model.arm.diff import Change, describe, describe_both

GROUP = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/platform-networking"
NETWORKS = f"{GROUP}/providers/Microsoft.Network/virtualNetworks"
HOSTS = [f"host{n}.example.test" for n in range(40)]


def link(target, **added):
    return [{"name": "link", **added, "properties": {**added, "privateLinkServiceId": target}}]


CASES = {
    "the end of an ID": (f"{NETWORKS}/hub/subnets/OLD", f"{NETWORKS}/hub/subnets/NEW"),
    "the middle": ("a" * 300 + "OLD" + "z" * 300, "a" * 300 + "NEW" + "z" * 300),
    "the start": ("OLD" + "z" * 300, "NEW" + "z" * 300),
    "after a change of case": (
        f"{NETWORKS.lower()}/OLD/subnets/{'s' * 80}",
        f"{NETWORKS}/NEW/subnets/{'s' * 80}",
    ),
    "a list in another order": ([*HOSTS[:20], "OLD", *HOSTS[20:]][::-1], [*HOSTS, "NEW"]),
    "among fields that Azure adds": (
        link(f"{NETWORKS}/OLD", id=NETWORKS, etag="e" * 200),
        link(f"{NETWORKS}/NEW"),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_two_long_values_are_cut_to_where_they_differ(case):
    have, want = describe_both(*CASES[case])
    assert ("OLD" in have, "NEW" in want) == (True, True)
    assert max(len(have), len(want)) <= 120
    assert str(Change(("a",), *reversed(CASES[case]))) == f"a: {have} -> {want}"


@pytest.mark.parametrize(
    ("have", "want", "shown"),
    [
        (1, 2, ("1", "2")),
        (None, "a", ("(unset)", "a")),
        ("", "a", ('""', "a")),
        (True, "true", ("true", '"true"')),
        ("a ", "a", ('"a "', '"a"')),
        (["1"], ["1", "2"], ('["1"]', '["1", "2"]')),
        ([*HOSTS, "extra"], HOSTS, ('["extra", ...]', "[...]")),
        ("x" * 200 + "a", "x" * 200 + "A", (f"...{'x' * 30}a", f"...{'x' * 30}A")),
    ],
)
def test_a_difference_that_is_easy_to_miss_shows(have, want, shown):
    assert describe_both(have, want) == shown


def test_a_long_id_keeps_its_name():
    assert describe(f"{NETWORKS}/hub/subnets/nodes").endswith("/hub/subnets/nodes")

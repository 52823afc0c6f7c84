"""The tables of limits and of letter case. The simulator's tests run the same cases."""

import random

import pytest
from azure.mgmt.containerservice import models

from aksflow.manifests import arm_fields
from cluster_model.arm import diff
from cluster_model.contract import field_names
from cluster_model.contract.declared import Resource
from cluster_model.contract.ledger import Entry
from cluster_model.engine.planner.limit_checks import Breach
from cluster_model.resources import limits
from cluster_model.resources.letter_case import CASE_RULES
from cluster_model.resources.limit_rules import Subject
from cluster_model.resources.paths import parse
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.types import TYPES
from tests.support.sim.limit_cases import CLUSTERS, KUBENET, POOLS, TAGS, tags

CLUSTER = Ref(kind=Kind.CLUSTER, subscription="s", group="g", names=("c",))
POOL = CLUSTER.child(Kind.POOL, "user")
OVERLAY = {"networkProfile": {"networkPluginMode": "overlay"}}


def body(**properties):
    return {"properties": properties}


def cluster(properties, *pools, **top):
    whole = body(**properties) | top
    return Subject(CLUSTER, whole, whole, pools or [body(count=2)])


def pool(properties):
    own = body(**properties)
    return Subject(POOL, own, body(**KUBENET), [body(count=2), own])


def named(kind, *names):
    return Subject(Ref(kind=kind, subscription="s", group="g", names=names), {})


def in_subnet(length):
    return cluster(OVERLAY, body(vnetSubnetID=named(Kind.SUBNET, "net", "s" * length).ref.id))


def peak(most):
    return body(count=1, enableAutoScaling=True, minCount=1, maxCount=most)


def ports(each):
    return cluster({"networkProfile": {"loadBalancerProfile": {"allocatedOutboundPorts": each}}})


REFUSED = [
    *((cluster({}, tags=good), cluster({}, tags=bad)) for good, bad, _ in TAGS),
    *((pool({"tags": good}), pool({"tags": bad})) for good, bad, _ in TAGS),
    *((cluster(good), cluster(bad)) for good, bad in CLUSTERS),
    *((pool(good), pool(bad)) for good, bad in POOLS),
    (cluster({}, tags={"Env": "a"}), cluster({}, tags={"Env": "a", "env": "a"})),
    (in_subnet(63), in_subnet(64)),
    (named(Kind.VNET, "nn"), named(Kind.VNET, "n")),
    (named(Kind.SUBNET, "net", "a_"), named(Kind.SUBNET, "net", "a-")),
    (named(Kind.PRIVATE_ENDPOINT, "e" * 64), named(Kind.PRIVATE_ENDPOINT, "e" * 65)),
    (cluster({}, *[body()] * 100), cluster({}, *[body()] * 101)),
    (cluster({}, body(count=5000)), cluster({}, body(count=5000), body(count=1))),
]
FREE, POLICY = {"sku": {"tier": "Free"}}, {"networkProfile": {"networkPolicy": "azure"}}
WARNED = [
    (cluster({}, tags={"my-azure": ""}), cluster({}, tags={"Azure-team": ""})),
    (ports(21328), ports(21336)),
    (cluster(KUBENET, peak(400)), cluster(KUBENET, peak(401))),
    (cluster({}, body(count=1000), **FREE), cluster({}, body(count=1001), **FREE)),
    (cluster({}, peak(5000)), cluster({}, peak(5001))),
    (cluster(POLICY, peak(250)), cluster(POLICY, peak(251))),
    tuple(pool({"mode": "User", "maxPods": 10, "count": count}) for count in (3, 2)),
]


def broken(subject):
    return {limit for limit, _ in limits.excesses(subject)}


@pytest.mark.parametrize(("within", "over"), REFUSED)
def test_a_write_is_refused_only_if_it_goes_over_a_limit(within, over):
    assert not list(limits.refused(within, None))
    assert list(limits.refused(over, None))
    assert list(limits.refused(over, within))
    assert not list(limits.refused(over, over))


@pytest.mark.parametrize(("within", "over"), WARNED)
def test_a_limit_that_azure_may_not_enforce_refuses_nothing(within, over):
    assert not broken(within)
    assert broken(over)
    assert not list(limits.refused(over, None))


def test_every_limit_has_a_case_and_a_message():
    breaches = [
        Breach(over.ref, *each) for _, over in REFUSED + WARNED for each in limits.excesses(over)
    ]
    assert {breach.limit for breach in breaches} == set(limits.LIMITS)
    assert not [b for b in breaches if "{" in b.message(field_names.DEFAULT)]


def test_a_resource_that_is_over_a_limit_may_improve_but_not_get_worse():
    before = cluster({}, tags=tags(53))
    assert not list(limits.refused(cluster({}, tags=tags(52)), before))
    assert list(limits.refused(cluster({}, tags=tags(54)), before))


def test_a_users_braces_stay_text_in_a_message():
    (found,) = limits.excesses(cluster({}, tags={"{tags}/{0}": ""}))
    assert "'{tags}/{0}'" in Breach(CLUSTER, *found).message(field_names.DEFAULT)


def test_no_value_of_a_wrong_type_breaks_a_rule():
    rng = random.Random(1)
    odd = [None, True, -1, 1.5, "", "é=", [], [None], [{}], {}, {"a": None}, {"a": []}]
    for _, over in REFUSED + WARNED:
        paths = [path for path, _ in diff.leaves(over.body)]
        for path in rng.sample(paths, min(len(paths), 3)):
            for value in odd:
                damaged = diff.put(over.body, path[: rng.randint(1, len(path))], value)
                subject = Subject(over.ref, damaged, damaged, [damaged])
                assert all(excess.over > 0 for _, excess in limits.excesses(subject))


def differs(path, declared, live):
    resource = Resource(ref=POOL, body=diff.put({}, path, declared))
    found = diff.compare(resource, Entry(ref=POOL), diff.put({}, path, live), settled=True)
    return bool(found.changes)


@pytest.mark.parametrize("rule", CASE_RULES, ids=lambda rule: ".".join(next(iter(rule.paths))))
def test_the_diff_follows_the_table_of_letter_case(rule):
    for pattern in rule.paths:
        path = tuple(name.replace("*", "any") for name in pattern)
        assert differs(path, {"key": "value"}, {"key": "VALUE"})
        assert differs(path, {"key": "value"}, {"KEY": "value"}) == rule.exact_keys
        ids = {"key": "/subscriptions/a"}, {"key": "/subscriptions/A"}
        assert differs(path, *ids) != rule.may_hold_ids


@pytest.mark.parametrize("path", ["properties.vmSize", "properties.vnetSubnetID", "sku.tier"])
def test_any_other_value_is_compared_without_case(path):
    assert not differs(parse(path), "Value", "vALUE")
    assert differs(parse(path), "Value", "other")


@pytest.mark.parametrize(
    ("kind", "model"), [(Kind.CLUSTER, models.ManagedCluster), (Kind.POOL, models.AgentPool)]
)
def test_the_fields_that_the_api_never_returns_are_listed(kind, model):
    def unreadable(block, path):
        for field in arm_fields.fields_of(block).values():
            if not field.readable:
                yield (*path, field.name)
            yield from unreadable(field.type, (*path, field.name))

    assert set(unreadable(model, ())) == set(TYPES[kind].write_only)

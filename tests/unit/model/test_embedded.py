"""The pure decisions behind embedded resources: order, identity, and what cannot change."""

import random

import pytest

from activities.arm.routes import path_of
from activities.errors import FailureError
from cluster_model.arm.diff import Change
from cluster_model.contract.desired import AWAITING_EXPORT, Problem
from cluster_model.engine.results import (
    Status,
    from_problems,
    held,
    in_progress,
    stalled,
    waiting_for,
)
from cluster_model.planning.aks import origins
from cluster_model.planning.aks.embedded import adoption
from cluster_model.planning.shared import order
from cluster_model.resources.paths import parse
from cluster_model.resources.refs import Kind, Ref
from tests.support.model.arm import compare, props, resource, wanted

ROLES = "/providers/Microsoft.Authorization/roleDefinitions"


def assignment(scope):
    return Ref(kind=Kind.ROLE_ASSIGNMENT, subscription="s", group="", names=("n",), scope=scope)


@pytest.mark.parametrize("seed", range(5))
def test_each_resource_comes_after_its_dependencies(seed):
    rng, keys = random.Random(seed), [f"r{n}" for n in range(12)]
    graph = {key: rng.sample(["outside", *keys[:n]], min(n, 2)) for n, key in enumerate(keys)}
    graph = dict(rng.sample(list(graph.items()), len(graph)))
    ordered = order.dependencies_first(graph)
    assert sorted(ordered) == sorted(keys)
    assert all(
        ordered.index(d) < ordered.index(k) for k in keys for d in graph[k] if d != "outside"
    )


def test_dependents_are_found_through_any_number_of_others():
    graph = {"role": ["credential"], "credential": ["cluster", "identity"], "identity": ["group"]}
    assert order.dependents(graph, ["cluster"]) == {"cluster", "credential", "role"}


@pytest.mark.parametrize(
    ("value", "found"),
    [({"id": "/A/b"}, True), ({"/a/B": {}}, True), (["/a/b/c"], False), ("/a/bc", False)],
)
def test_a_body_mentions_only_a_whole_id(value, found):
    assert order.mentions(value, "/a/b") is found


@pytest.mark.parametrize(
    ("kind", "sent", "shown", "same"),
    [
        (
            Kind.SUBNET,
            props(addressPrefix="10.0.0.0/24"),
            props(addressPrefixes=["10.0.0.0/24"]),
            True,
        ),
        (
            Kind.SUBNET,
            props(addressPrefix="10.0.0.0/24"),
            props(addressPrefix="10.0.1.0/24"),
            False,
        ),
        (
            Kind.ROLE_ASSIGNMENT,
            props(principalId="AB", roleDefinitionId=f"{ROLES}/CD"),
            props(principalId="ab", roleDefinitionId=f"/subscriptions/s{ROLES}/cd", scope="/"),
            True,
        ),
        (Kind.FEDERATED_CREDENTIAL, props(issuer="a", subject="b"), props(issuer="a"), False),
    ],
)
def test_a_signature_survives_azures_spelling_and_nothing_else(kind, sent, shown, same):
    ref = resource(kind, {}).ref
    assert (origins.signature(ref, sent) == origins.signature(ref, shown)) is same


@pytest.mark.parametrize(
    ("kind", "field", "is_fixed"),
    [
        (Kind.GROUP, "location", True),
        (Kind.IDENTITY, "tags.location", False),
        (Kind.ROLE_ASSIGNMENT, "properties.principalId", True),
        (Kind.ROLE_ASSIGNMENT, "properties.description", False),
        (Kind.NAT_GATEWAY, "zones", True),
        (Kind.EXTENSION, "properties.scope.cluster.releaseNamespace", True),
    ],
)
def test_what_cannot_change(kind, field, is_fixed):
    change = Change(parse(field), "new", "old")
    assert bool(adoption.check_fixed(resource(kind, {}).ref, [change])) is is_fixed


def test_a_role_is_compared_by_its_guid_and_a_subject_exactly():
    live = props(roleDefinitionId=f"/subscriptions/s{ROLES}/ab")
    assert not compare(Kind.ROLE_ASSIGNMENT, props(roleDefinitionId=f"{ROLES}/AB"), live).changes
    assert compare(Kind.ROLE_ASSIGNMENT, props(roleDefinitionId=f"{ROLES}/cd"), live).changes
    differs = compare(Kind.FEDERATED_CREDENTIAL, props(subject="Web"), props(subject="web"))
    assert wanted(differs) == {"subject": "Web"}


@pytest.mark.parametrize(
    ("cause", "status"),
    [
        (in_progress("Creating", "why"), Status.IN_PROGRESS),
        (held("why"), Status.IN_PROGRESS),
        (stalled("Denied", "why"), Status.STALLED),
    ],
)
def test_a_wait_stalls_with_its_cause(cause, status):
    wait = waiting_for(cause, "WaitingForResource", "It waits")
    assert (wait.status, "why" in wait.message) == (status, status is Status.STALLED)


def test_an_awaited_export_is_progress_unless_something_else_is_missing():
    export, secret = (Problem(reason=r, message="", awaited=True) for r in (AWAITING_EXPORT, "X"))
    assert from_problems([export]).status is Status.IN_PROGRESS
    assert from_problems([export, secret]).status is Status.MISSING_OBJECT


def test_a_scope_stays_text_in_a_url():
    own = "/providers/Microsoft.Authorization/roleAssignments/n"
    assert path_of(assignment("/subscriptions/s")) == f"/subscriptions/s{own}"
    quoted = path_of(assignment("/subscriptions/s/resourceGroups/a?b#(c)"))
    assert quoted == f"/subscriptions/s/resourceGroups/a%3Fb%23%28c%29{own}"
    with pytest.raises(FailureError):
        path_of(assignment("/subscriptions/s/../other"))

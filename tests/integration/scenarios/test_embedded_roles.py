"""Role assignments as entries, and the chains through ConfigMaps that end in them."""

import uuid

import pytest

from tests.support.aso import LOCATION, reference
from tests.support.edits import ONE_POOL, cluster, resource_id
from tests.support.entries import (
    PRINCIPAL,
    add_credential,
    add_identity,
    add_role,
    assignments,
    identity_id,
    remove,
    settle,
    stall,
)
from tests.support.messages import assert_mentions
from tests.support.outsider import make_group, tear_down, written

READER = "acdd72a7-3385-48ef-bd42-f606fba81ae7"
ROLES = "/providers/Microsoft.Authorization/roleDefinitions"
ISSUER = {"name": "demo-aso-oidc-issuer-profile", "key": "oidc-issuer-profile-url"}


def exports(name):
    fields = ("principalId", "clientId")
    return {"configMaps": {field: {"name": name, "key": field} for field in fields}}


def principal_in(name):
    return {"principalIdFromConfig": {"name": name, "key": "principalId"}}


def grants(env):
    found = (each["properties"] for each in assignments(env).values())
    return {(each["principalId"], each["scope"].lower()) for each in found}


@pytest.fixture
def manifest(env):
    return env.aso_manifest(pools=ONE_POOL)


@pytest.mark.parametrize("api", ["manifest", "aso_manifest"])
def test_workload_identity_and_acr_pull(env, api):
    make_group(env, "shared")
    registry = resource_id(env, "Microsoft.ContainerRegistry/registries/images")
    env.azure.put(registry, {"location": LOCATION})
    outside = set(env.azure.resources())
    spec = {
        "oidcIssuerProfile": {"enabled": True},
        "securityProfile": {"workloadIdentity": {"enabled": True}},
    }
    if api == "aso_manifest":
        spec["operatorSpec"] = {"configMaps": {"oidcIssuerProfile": ISSUER}}
    manifest = getattr(env, api)(pools=ONE_POOL, control_plane=spec)
    kubelet = {"aksflow.io/export-kubelet-identity": "kubelet"}
    manifest.control_plane["metadata"]["annotations"] = kubelet
    add_identity(manifest, operatorSpec=exports("app"))
    for name in ("web", "jobs"):
        add_credential(manifest, name, issuerFromConfig=ISSUER)
    add_role(manifest, "reads", **principal_in("app"))
    add_role(manifest, "pulls", "AcrPull", owner={"armId": registry}, **principal_in("kubelet"))
    env.bring_up(manifest)

    live, identity = cluster(env)["properties"], env.azure.get(identity_id(env))["properties"]
    credential = env.azure.get(f"{identity_id(env)}/federatedIdentityCredentials/jobs")
    assert credential["properties"]["issuer"] == live["oidcIssuerProfile"]["issuerURL"]
    assert grants(env) >= {
        (identity["principalId"], env.azure.group_id().lower()),
        (live["identityProfile"]["kubeletidentity"]["objectId"], registry.lower()),
    }
    assert {line.get("code") for line in env.warnings()} <= {"PrincipalNotFound"}
    env.assert_quiet()
    tear_down(env, manifest)
    assert set(env.azure.resources()) == outside


def test_a_cluster_whose_kubelet_identity_comes_from_an_export(env):
    own, nodes = (reference("UserAssignedIdentity", name) for name in ("control", "nodes"))
    kubelet = {
        "resourceReference": nodes,
        "clientIdFromConfig": {"name": "nodes", "key": "clientId"},
        "objectIdFromConfig": {"name": "nodes", "key": "principalId"},
    }
    spec = {
        "identity": {"type": "UserAssigned", "userAssignedIdentities": [{"reference": own}]},
        "identityProfile": {"kubeletidentity": kubelet},
    }
    manifest = env.aso_manifest(pools=ONE_POOL, control_plane=spec)
    for name in ("control", "nodes"):
        add_identity(manifest, name, operatorSpec=exports(name))
    add_role(
        manifest, "assigns", "Managed Identity Operator", owner=nodes, **principal_in("control")
    )
    env.bring_up(manifest)
    assert written(env)[-1] == "PUT managedClusters/demo"
    assert not [event for event in env.events() if event["type"] == "Warning"]
    env.assert_quiet()
    tear_down(env, manifest)
    assert env.azure.resources() == {}


def test_a_role_by_id_at_the_subscription_is_quiet(env, manifest):
    role = {"armId": f"{ROLES}/{READER.upper()}"}
    scope = f"/subscriptions/{env.subscription}"
    add_role(manifest, "reads", owner={"armId": scope}, roleDefinitionReference=role)
    env.azure.fault("PUT", "/roleAssignments/", 2, status=400, code="PrincipalNotFound")
    env.bring_up(manifest)
    assert grants(env) == {(PRINCIPAL, scope)}
    env.assert_quiet()
    tear_down(env, manifest)
    assert env.azure.resources() == {}


def test_an_assignment_under_another_name_is_used_until_it_is_gone(env, manifest):
    env.bring_up(manifest)
    theirs = (
        f"{env.azure.group_id()}/providers/Microsoft.Authorization/roleAssignments/{uuid.uuid4()}"
    )
    grant = {"principalId": PRINCIPAL, "roleDefinitionId": f"{ROLES}/{READER}"}
    env.azure.put(theirs, {"properties": grant})
    role = add_role(manifest, "reads")
    assert settle(env, manifest) == []
    remove(manifest, role)
    assert settle(env, manifest) == []

    add_role(manifest, "reads")
    settle(env, manifest)
    env.assert_quiet()
    env.check_for_drift()
    env.azure.delete(theirs)
    env.wait_for(lambda: assignments(env), "an assignment of our own")


def test_a_renamed_entry_keeps_its_assignment_and_a_changed_one_stalls(env, manifest):
    role = add_role(manifest, "reads")
    env.bring_up(manifest)
    (first,) = assignments(env)
    role["spec"]["roleDefinitionReference"] = {"wellKnownName": "AcrPull"}
    assert_mentions(
        stall(env, manifest, "ImmutableFieldDiffers"), "roleDefinitionId", "metadata.name"
    )
    role["metadata"]["name"] = "pulls"
    assert [write.split()[0] for write in settle(env, manifest)] == ["PUT", "DELETE"]
    (second,) = assignments(env)
    assert second != first

    role["metadata"]["name"] = "renamed"
    assert settle(env, manifest) == []
    env.assert_quiet()
    remove(manifest, role)
    assert settle(env, manifest) == [f"DELETE roleAssignments/{second}"]


def test_an_unknown_role_is_named(env, manifest):
    add_role(manifest, "reads", "Reader' or '1")
    assert_mentions(stall(env, manifest, "RoleNotFound"), "Reader' or '1", "armId")
    assert assignments(env) == {}

"""Fields that come from Secrets: when they are written, and that their values leave no trace."""

import json

import pytest

from cluster_model import names
from tests.support import edits, outsider
from tests.support.kube import ALL_CLUSTER_KINDS
from tests.support.markers import assert_absent, marker
from tests.support.messages import assert_mentions
from tests.support.secret_inputs import (
    PASSWORD,
    PRINCIPAL,
    PROTECTED,
    WINDOWS_POOLS,
    have_azure_quote_each,
    manifest_with,
    put_secret,
)

reads_history = pytest.mark.virtual_time_only(reason="tests/e2e reads Temporal's own history.")


def wait_received(env, manifest, *expected):
    env.wait_for(lambda: env.azure.received_secrets() == list(expected), "the secrets in Azure")
    env.wait_ready(manifest)


def create_anew(env, name, value):
    """As a restore does, with another UID."""
    env.delete("Secret", name)
    put_secret(env, name, value)


def test_a_password_is_written_at_first_and_once_for_each_change(env):
    first = put_secret(env, "password")
    manifest = env.bring_up(manifest_with(env, "password", pools=WINDOWS_POOLS))
    manifest.cluster_entry["spec"]["sku"] = {"name": "Base", "tier": "Standard"}
    env.apply(manifest.control_plane)
    wait_received(env, manifest, {PASSWORD: first})

    before = len(edits.writes(env))
    second = put_secret(env, "password")
    wait_received(env, manifest, {PASSWORD: first}, {PASSWORD: second})
    env.assert_quiet()
    assert edits.named(edits.writes(env, before)) == ["PUT managedClusters/demo"]


@reads_history
@pytest.mark.parametrize(("pools", "rolls"), [(WINDOWS_POOLS, True), (edits.ONE_POOL, False)])
def test_a_new_password_counts_as_a_roll_only_with_a_windows_pool(env, pools, rolls):
    first = put_secret(env, "password")
    manifest = env.bring_up(manifest_with(env, "password", pools=pools))
    wait_received(env, manifest, {PASSWORD: first}, {PASSWORD: put_secret(env, "password")})
    assert ("RollNodes" in env.history()) is rolls


def test_protected_settings_go_with_every_write_of_their_extension(env):
    first = put_secret(env, "protected")
    manifest = env.bring_up(manifest_with(env, "protected"))
    extension = manifest.control_plane["spec"]["resources"][-1]["spec"]
    extension["configurationSettings"] = {"a": "b"}
    env.apply(manifest.control_plane)
    sent = {PROTECTED: {"token": first}}
    wait_received(env, manifest, sent, sent)

    wait_received(env, manifest, sent, sent, {PROTECTED: {"token": put_secret(env, "protected")}})
    env.assert_quiet()

    before = len(edits.writes(env))
    del extension["configurationProtectedSettings"]
    env.apply(manifest.control_plane)
    env.wait_ready(manifest)
    env.assert_quiet()
    (write,) = edits.writes(env, before)
    assert "configurationProtectedSettings" not in write.properties


def test_a_new_service_principal_secret_stalls_with_the_way_to_apply_it(env):
    first = put_secret(env, "principal")
    manifest = env.bring_up(manifest_with(env, "principal"))
    put_secret(env, "principal")
    stall = env.wait_condition("asocp", "demo", "Stalled", reason="SecretNotApplied")
    assert_mentions(stall["message"], "az aks update-credentials", "aksflow retry")

    manifest.cluster_entry["spec"]["tags"] = {"other": "edits go on"}
    env.apply(manifest.control_plane)
    env.wait_for(lambda: edits.cluster(env)["tags"]["other"], "the tag")
    env.wait_condition("asocp", "demo", "Stalled", reason="SecretNotApplied")

    env.annotate_control_plane("demo", {names.RETRY_ANNOTATION: "1"})
    wait_received(env, manifest, {PRINCIPAL: first})
    assert env.azure.refused() == []


def test_another_service_principal_stalls_until_the_cluster_is_reset_to_it(env):
    secret = put_secret(env, "principal")
    manifest = env.bring_up(manifest_with(env, "principal"))
    before = len(edits.writes(env))
    manifest.cluster_entry["spec"]["servicePrincipalProfile"]["clientId"] = "other"
    env.apply(manifest.control_plane)
    stall = env.wait_condition("asocp", "demo", "Stalled", reason="ServicePrincipalDiffers")
    assert_mentions(stall["message"], "--service-principal other", "aksflow retry")

    reset = f"{env.azure.cluster_id()}/resetServicePrincipalProfile"
    assert env.azure.call("POST", reset, {"clientId": "other", "secret": secret}).ok
    env.annotate_control_plane("demo", {names.RETRY_ANNOTATION: "1"})
    env.wait_ready(manifest)
    assert edits.writes(env, before) == []


def test_the_client_id_msi_is_neither_written_nor_compared(env):
    put_secret(env, "principal")
    manifest = env.bring_up(manifest_with(env, "principal"))
    before = len(edits.writes(env))
    manifest.cluster_entry["spec"]["servicePrincipalProfile"] = {"clientId": "msi"}
    env.apply(manifest.control_plane)
    env.wait_ready(manifest)
    assert edits.writes(env, before) == []


def test_adoption_sends_no_secret(env):
    outsider.make_group(env)
    profile = {"adminUsername": "operator", "adminPassword": marker()}
    network = {"networkPlugin": "azure"}
    properties = {"windowsProfile": profile, "networkProfile": network}
    outsider.make_cluster(env, patch={"properties": properties})
    before = env.azure.received_secrets()
    put_secret(env, "password")
    manifest = manifest_with(env, "password", pools={"pool0": {"replicas": 1}})
    manifest.control_plane["metadata"]["annotations"] = {names.ADOPT_ANNOTATION: "true"}
    env.bring_up(manifest)
    env.assert_quiet()
    assert env.azure.received_secrets() == before


def test_restored_secrets_roll_no_node_and_stall_nothing(env):
    values = {name: put_secret(env, name) for name in ("principal", "password", "protected")}
    manifest = env.bring_up(manifest_with(env, *values, pools=WINDOWS_POOLS))
    before = len(edits.writes(env))
    for name in values:
        create_anew(env, name, marker())
    outsider.wait_event(env, "SecretNotSent", "adminPassword")
    env.wait_for(lambda: edits.writes(env, before), "the harmless write")
    env.wait_ready(manifest)
    env.assert_quiet()
    assert edits.named(edits.writes(env, before)) == ["PUT extensions/flux"]


@reads_history
def test_no_value_leaves_a_trace_when_azure_quotes_it(env):
    canary = marker()
    secrets = have_azure_quote_each(env, canary)
    objects = [item for kind in (*ALL_CLUSTER_KINDS, "Event") for item in env.list(kind)]
    places = {"history": env.history(), "objects": json.dumps(objects), "logs": str(env.warnings())}
    assert_absent(secrets, canary, {name: text.encode() for name, text in places.items()})

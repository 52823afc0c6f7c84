"""The Secrets and the ConfigMap that CAPZ's users read, kept present and usable."""

import base64

import pytest
import yaml

from tests.support.edits import ONE_POOL, edit

ENTRA = {"managed": True, "adminGroupObjectIDs": ["55555555-5555-4555-8555-555555555555"]}
ISSUER = "demo-aso-oidc-issuer-profile"


def parsed(env, name="demo-kubeconfig"):
    """The only cluster and the only user."""
    config = yaml.safe_load(env.secret(name)["value"])
    return config["clusters"][0]["cluster"], config["users"][0]["user"]


def works(env, server, user):
    headers = {"Authorization": f"Bearer {user['token']}"}
    return env.stack.http.get(f"{server['server']}/api/v1/nodes", headers=headers, timeout=30).ok


def test_outputs_follow_the_cluster_and_come_back_when_deleted(env):
    env.create(pools=ONE_POOL)
    assert works(env, *parsed(env))
    assert env.get("ConfigMap", ISSUER) is env.get("Secret", "demo-kubeconfig-user") is None

    edit(env, "amcp", "demo", aadProfile=ENTRA, oidcIssuerProfile={"enabled": True})
    assert parsed(env, "demo-kubeconfig-user")[1]["exec"]["command"] == "kubelogin"
    url = env.status("amcp", "demo")["oidcIssuerProfile"]["issuerURL"]
    assert env.get("ConfigMap", ISSUER)["data"] == {"oidc-issuer-profile-url": url}

    before = len(env.azure.requests())
    secrets = ("demo-kubeconfig", "demo-kubeconfig-user", "demo-ca")
    for kind, name in [*(("Secret", name) for name in secrets), ("ConfigMap", ISSUER)]:
        old = env.get(kind, name)
        assert old["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"] == "demo"
        assert old.get("type") == ("cluster.x-k8s.io/secret" if kind == "Secret" else None)
        env.delete(kind, name)
        new = env.wait_for(lambda k=kind, n=name: env.get(k, n), f"{name} to come back")
        assert new["data"] == old["data"]
    assert env.azure.writes(since=before) == []

    admin = parsed(env)[1]
    edit(env, "amcp", "demo", disableLocalAccounts=True)
    assert parsed(env)[1] != admin
    assert works(env, *parsed(env))
    assert env.azure.refused() == []
    env.assert_quiet()


@pytest.mark.long
def test_a_token_is_renewed_through_an_upgrade_and_a_new_ca_is_picked_up(env):
    manifest = env.manifest(
        pools=ONE_POOL,
        control_plane={"aadProfile": ENTRA, "disableLocalAccounts": True},
        identity={"type": "WorkloadIdentity", "clientSecret": None},
    )
    client = f"/_sim/clients/{manifest.client_id}"
    env.azure.put(client, {"token_lifetime": 12})
    env.apply(manifest)
    env.wait_ready(manifest)

    env.azure.fault("PUT", "/managedClusters/demo$", hold=True)
    env.patch_spec("amcp", "demo", version="v1.33.6")
    env.wait_provisioned(env.azure.cluster_id(), "Upgrading")
    server, first = parsed(env)
    env.wait_for(lambda: parsed(env)[1] != first, "a new token")
    assert works(env, server, first), "The old token expired before the new one came"
    env.delete("Secret", "demo-kubeconfig")
    env.wait_for(lambda: env.secret("demo-kubeconfig"), "the Secret to come back")
    assert works(env, *parsed(env))
    env.azure.put(client, {"token_lifetime": 3600})
    env.azure.clear_faults()
    env.wait_for(lambda: env.status("ammp", "demo-pool0")["version"] == "v1.33.6", "the upgrade")
    env.wait_ready(manifest)

    old = env.secret("demo-ca")["tls.crt"]
    assert env.azure.call("POST", f"{env.azure.cluster_id()}/rotateClusterCertificates").ok
    env.check_for_drift()
    env.wait_for(lambda: env.secret("demo-ca")["tls.crt"] != old, "the new CA")
    env.check_for_drift(every=None)
    env.wait_ready(manifest)

    def inline():
        return base64.b64decode(parsed(env)[0]["certificate-authority-data"]).decode()

    # The two Secrets are written side by side.
    env.wait_for(lambda: inline() == env.secret("demo-ca")["tls.crt"], "the kubeconfig's new CA")
    env.assert_quiet()

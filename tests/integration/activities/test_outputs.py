"""WriteKubeconfigs. These tests need the shared stack, for a real API server."""

import base64
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from activities.aks.outputs import SECRET_TYPE, write_kubeconfigs
from cluster_model.contract.calls import WriteKubeconfigs
from cluster_model.contract.desired import ClusterKey
from cluster_model.contract.failure import ErrorClass
from cluster_model.names import CLUSTER_NAME_LABEL
from plumbing import kube
from tests.support.activities.fixtures import failure_of


@pytest.fixture
async def write(kube_env, harness):
    # The owner must exist, or the garbage collector deletes the Secrets. Paused, it stays idle.
    (plane,) = (m for m in kube_env.manifest() if m["kind"] == "AzureManagedControlPlane")
    plane["metadata"].setdefault("annotations", {})["cluster.x-k8s.io/paused"] = "true"
    kube_env.apply(plane)
    uid = kube_env.get("amcp", "demo")["metadata"]["uid"]
    key = ClusterKey(namespace=kube_env.namespace, name="demo", uid=uid)
    harness.access = harness.access.model_copy(update={"key": key})
    async with kube.connect(kube_env.stack.info["kubeconfig"]) as client:
        yield lambda **options: write_kubeconfigs(
            client,
            harness.azure,
            WriteKubeconfigs(
                access=harness.access, cluster=harness.cluster, cluster_name="c", **options
            ),
        )


def user_in(secret):
    return yaml.safe_load(base64.b64decode(secret["data"]["value"]))["users"][0]["user"]


def opaque(**metadata):
    metadata["name"] = "c-kubeconfig"
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"value": "eA=="}}


async def test_outputs_are_written_once(kube_env, harness, write):
    harness.given_cluster()
    written = await write(oidc_issuer_url="https://issuer")
    assert (written.secrets, written.renew_at) == (("c-kubeconfig", "c-ca"), None)
    secret = kube_env.get("secret", "c-kubeconfig")
    assert secret["type"] == SECRET_TYPE
    assert secret["metadata"]["labels"][CLUSTER_NAME_LABEL] == "c"
    assert secret["metadata"]["ownerReferences"][0]["uid"] == harness.access.key.uid
    issuer = kube_env.get("configmap", written.config_maps[0])
    assert issuer["data"] == {"oidc-issuer-profile-url": "https://issuer"}
    await write(oidc_issuer_url="https://issuer")
    assert kube_env.get("secret", "c-kubeconfig") == secret


async def test_without_local_accounts_a_token_replaces_the_plugin(kube_env, harness, write):
    harness.given_cluster(aadProfile={"managed": True}, disableLocalAccounts=True)
    written = await write(entra=True, local_accounts=False)
    assert list(user_in(kube_env.get("secret", "c-kubeconfig"))) == ["token"]
    assert "exec" in user_in(kube_env.get("secret", "c-kubeconfig-user"))
    assert timedelta(minutes=20) < written.renew_at - datetime.now(UTC) < timedelta(minutes=31)


async def test_a_secret_is_adopted_only_if_labelled_for_this_cluster(kube_env, harness, write):
    harness.given_cluster()
    kube_env.apply(opaque(labels={CLUSTER_NAME_LABEL: "other"}))
    failure = await failure_of(write())
    assert (failure.code, failure.error_class) == ("SecretConflict", ErrorClass.NEEDS_OPERATOR)
    assert kube_env.get("secret", "c-kubeconfig")["data"] == {"value": "eA=="}

    kube_env.apply(opaque(labels={CLUSTER_NAME_LABEL: "c", "theirs": "kept"}))
    await write()
    secret = kube_env.get("secret", "c-kubeconfig")
    assert (secret["type"], secret["metadata"]["labels"]["theirs"]) == ("Opaque", "kept")
    assert "token" in user_in(secret)

"""A manifest becomes a ready cluster, gains and loses a pool, and goes away again."""

import re
import uuid

import pytest

from tests.support.edits import written_types
from tests.support.manifests import TENANT_ID
from tests.support.marks import long_case


def filled_in(template, env):
    """As `clusterctl generate` would, but in the test's own namespace."""
    values = {
        "CLUSTER_NAME": "demo",
        "CLUSTER_IDENTITY_NAME": "identity",
        "AZURE_LOCATION": "westeurope",
        "AZURE_SUBSCRIPTION_ID": env.subscription,
        "AZURE_TENANT_ID": TENANT_ID,
        "AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY": str(uuid.uuid4()),
        "AZURE_NODE_MACHINE_TYPE": "Standard_D2s_v3",
        "KUBERNETES_VERSION": "v1.33.5",
        "BUILD_PROVENANCE": "ci",
        "JOB_NAME": "nightly",
        "TIMESTAMP": '"2026-01-01T00:00:00Z"',
    }
    text = template.read_text().replace("namespace: default", f"namespace: {env.namespace}")
    text = text.replace("${CLUSTER_NAME}", values["CLUSTER_NAME"])
    return re.sub(r"\$\{(\w+)(?::=([^}]*))?\}", lambda m: values.get(m[1], m[2]), text)


@pytest.mark.parametrize(
    "template", ["cluster-template-aks", long_case("cluster-template-prow-aks")]
)
def test_capz_templates_go_from_apply_to_ready_to_deleted(env, reference_dir, template):
    manifest = filled_in(reference_dir / "capz" / f"{template}.yaml", env)

    env.kubectl("apply", "-f", "-", stdin=manifest)
    env.wait_ready(manifest)
    env.kubectl("wait", "--for=condition=Ready", "cl,amcp,amc,mp,ammp", "--all", "--timeout=60s")
    env.assert_quiet()
    env.kubectl("delete", "-f", "-", stdin=manifest)

    assert env.azure.resources() == {}
    assert env.azure.refused() == []
    assert env.warnings() == []
    assert env.kubectl("get", "cluster-api", "-o", "name").stdout == ""


def test_a_pool_is_added_scaled_and_removed(env):
    manifest = env.create(pools={"pool0": {}})
    before = len(env.azure.requests())

    extra = manifest.add_pool("extra", replicas=3)
    env.apply(extra)
    env.wait_ready(extra)
    assert env.status("ammp", "demo-extra")["replicas"] == 3
    env.kubectl("scale", "machinepool", "demo-extra", "--replicas=0")
    env.wait_for(lambda: not env.get("ammp", "demo-extra")["spec"].get("providerIDList"))
    env.wait_for(lambda: env.status("mp", "demo-extra").get("readyReplicas", 0) == 0)
    env.delete("mp", "demo-extra")
    env.wait_all_gone(extra)

    assert written_types(env, before) == [("PUT", "agentpools")] * 2 + [("DELETE", "agentpools")]
    assert env.azure.get(env.azure.pool_id("extra")) is None
    assert env.azure.refused() == []
    env.assert_quiet()


@pytest.mark.long
def test_a_manifest_may_leave_out_what_real_ones_do(env):
    """No bootstrap, pool version, subscription or identity, and a control plane's own name."""
    name, group = f"aks-{uuid.uuid4().hex[:8]}", env.namespace
    omitted = {"subscriptionID": None, "identityRef": None, "resourceGroupName": group}
    manifest = env.manifest(pools={"pool0": {}}, control_plane=omitted)
    del manifest.machine_pools["pool0"]["spec"]["template"]["spec"]["bootstrap"]
    manifest.control_plane["metadata"]["name"] = name
    manifest.cluster["spec"]["controlPlaneRef"]["name"] = name
    objects = manifest.without(manifest.identity, manifest.secret)

    env.apply(objects)
    env.wait_ready(objects)

    resource_id = env.status("amcp", name)["resourceID"]
    assert resource_id.endswith(
        f"/{group}/providers/Microsoft.ContainerService/managedClusters/{name}"
    )
    tags = env.azure.get(resource_id)["tags"]
    assert tags["sigs.k8s.io_cluster-api-provider-azure_cluster_demo"] == "owned"
    assert env.status("ammp", "demo-pool0")["version"] == "v1.33.5"
    assert env.secret("demo-kubeconfig")["value"]
    env.delete("cl", "demo")
    env.wait_all_gone(objects)
    assert env.azure.get(resource_id) is None

"""`aksflow install`, against the real API server."""

import pytest

from aksflow.install import capz_leftovers

CONTROL_PLANE = "azuremanagedcontrolplanes.infrastructure.cluster.x-k8s.io"
CORE = "clusters.cluster.x-k8s.io"
PROVIDER = "cluster.x-k8s.io/provider"


def capz_deployment(replicas):
    labels = {PROVIDER: "infrastructure-azure"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "m", "image": "none"}]}}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "capz-controller-manager", "labels": labels},
        "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": pod},
    }


@pytest.mark.parametrize(
    ("webhook", "is_capz"),
    [
        (f"default.{CONTROL_PLANE}", True),
        ("validation.awsmanagedclusters.infrastructure.cluster.x-k8s.io", False),
        ("validate.kyverno.svc-fail", False),
    ],
)
def test_only_the_webhooks_of_capz_block_the_install(webhook, is_capz):
    configuration = {
        "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": "hooks"},
        "webhooks": [{"name": webhook}],
    }
    assert bool(capz_leftovers([], [configuration])) is is_capz


@pytest.mark.exclusive
def test_install_waits_for_capz_to_be_stopped_and_then_takes_over_its_crds(kube_env):
    env = kube_env
    env.patch("crd", CONTROL_PLANE, {"metadata": {"labels": {PROVIDER: "infrastructure-azure"}}})
    env.apply(capz_deployment(replicas=1))
    try:
        refused = env.stack.aksflow("install")
        assert refused.returncode == 1
        assert "scale deployment capz-controller-manager --replicas=0" in refused.stderr
        assert (
            env.get("crd", CONTROL_PLANE)["metadata"]["labels"][PROVIDER] == "infrastructure-azure"
        )
    finally:
        env.apply(capz_deployment(replicas=0))

    assert env.stack.aksflow("install").returncode == 0
    assert (
        env.get("crd", CONTROL_PLANE)["metadata"]["labels"].get(PROVIDER) != "infrastructure-azure"
    )


@pytest.mark.exclusive
def test_the_crds_of_core_cluster_api_are_not_touched(kube_env):
    def label(value):
        labels = {"app.kubernetes.io/managed-by": value}
        return kube_env.patch("crd", CORE, {"metadata": {"labels": labels}})

    before = label(None)
    try:
        result = kube_env.stack.aksflow("install")
        assert "were not changed" in result.stdout
        assert CONTROL_PLANE in result.stdout
        assert kube_env.get("crd", CORE) == before
    finally:
        label("aksflow")


def test_the_command_that_stops_capz_reaches_the_same_context():
    running = {"metadata": {"namespace": "capz-system", "name": "capz"}, "spec": {}}
    (leftover,) = capz_leftovers([running], [], ["--context", "prod eu"])
    assert "kubectl --context 'prod eu' -n capz-system scale deployment capz" in leftover

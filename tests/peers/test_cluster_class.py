"""Clusters that real core Cluster API generates from CAPZ's stock classes, and from our own."""

import itertools
import json

import pytest

from cluster_model.frontends.topology import POOL_NAME_LABEL, RECONCILED
from cluster_model.status.readiness import find_condition
from tests.peers.test_cluster_api import wait_running
from tests.support.aso import AsoManifest
from tests.support.bridge.core_cluster_api import V1BETA2
from tests.support.clusterctl import STOCK_CLASSES, own_class, stock_class
from tests.support.timeline import Timeline
from tests.support.topology import AS_CAPZ_STORES, MANAGER

CHAIN = ["v1.32.5", "v1.33.5", "v1.34.1", "v1.35.1"]
POOLS = "/spec/topology/workers/machinePools"


@pytest.fixture(autouse=True)
def _bootstrap_provider(programs):
    if not (programs / "kubeadm-bootstrap").exists():
        pytest.skip(f"put kubeadm-bootstrap in {programs}: each pool class needs its template")


class Classed:
    """The Cluster `demo`, whose other objects have generated names."""

    def __init__(self, env, items):
        self.env, self.items = env, [i for i in items if i["kind"] != "AzureClusterIdentity"]
        self._passes = itertools.count()

    def item(self, kind, name=None):
        """From the files. Edit it, and then `apply`."""
        return next(
            i for i in self.items if i["kind"] == kind and name in (None, i["metadata"]["name"])
        )

    def create(self, *, wait=True):
        env = self.env
        is_aso = any("ASO" in item["kind"] for item in self.items)
        credentials = AsoManifest(env.namespace, env.subscription) if is_aso else env.manifest()
        env.apply(filter(None, (credentials.secret, credentials.identity)))
        self.apply()
        env.apply(self.item("Cluster"))
        if wait:
            self.wait()
        return self

    def apply(self):
        """Applies the class and its templates."""
        self.env.apply(item for item in self.items if item["kind"] != "Cluster")

    def reconcile(self):
        """Has core make a pass, which an edit of a template does not."""
        self.env.annotate("Cluster", "demo", {"example.com/pass": str(next(self._passes))})

    def edit(self, path, value):
        self.env.patch("Cluster", "demo", [{"op": "add", "path": path, "value": value}])

    def cluster(self):
        return self.env.get("Cluster", "demo", api_version=V1BETA2)

    def condition(self):
        return find_condition(self.cluster(), RECONCILED)

    def control_plane(self):
        return self._follow(self.cluster()["spec"]["controlPlaneRef"])

    def machine_pools(self):
        """By their names in the topology."""
        return {mp["metadata"]["labels"][POOL_NAME_LABEL]: mp for mp in self.env.list("mp")}

    def generated(self):
        machine_pools = self.machine_pools().values()
        references = [mp["spec"]["template"]["spec"]["infrastructureRef"] for mp in machine_pools]
        references.append(self.cluster()["spec"]["infrastructureRef"])
        return [self.control_plane(), *machine_pools, *map(self._follow, references)]

    def in_azure(self):
        return self.env.azure.get(self.control_plane()["status"]["resourceID"])["properties"]

    def pools(self):
        return {pool["name"]: pool for pool in self.in_azure()["agentPoolProfiles"]}

    def wait(self):
        __tracebackhide__ = True
        env = self.env
        waited = env.stack.aksflow("wait", "demo", "--namespace", env.namespace, "--timeout=110")
        assert waited.returncode == 0, waited.stdout + waited.stderr
        for pool in self.cluster()["spec"]["topology"]["workers"]["machinePools"]:
            name = self.machine_pools()[pool["name"]]["metadata"]["name"]
            wait_running(env, name, pool["replicas"])
        env.await_subnet_role(self.control_plane()["metadata"]["name"])

    def assert_quiet(self):
        """Over several drift checks, core's passes apply nothing and Azure gets no write."""

        def applied():
            return [
                (item["metadata"]["generation"], entry)
                for item in self.generated()
                for entry in item["metadata"]["managedFields"]
                if entry["manager"] == MANAGER
            ]

        before, azure = applied(), Timeline(self.env)
        for _ in range(2):
            self.reconcile()
            self.env.assert_quiet(self.control_plane()["metadata"]["name"])
        assert applied() == before
        assert azure.writes() == []
        assert self.condition()["status"] == "True"

    def _follow(self, reference):
        return self.env.get(reference["kind"], reference["name"])


@pytest.fixture(params=STOCK_CLASSES)
def stock(env, reference_dir, request):
    def build(**variables):
        variables["AZURE_SUBSCRIPTION_ID"] = env.subscription
        return Classed(env, stock_class(reference_dir, request.param, **variables))

    return build


@pytest.fixture
def own(env):
    return Classed(env, own_class(AZURE_SUBSCRIPTION_ID=env.subscription))


def deallocate_on_scale_down(demo):
    """Edits the User pool's template or, in the ASO class, the patch that replaces it."""
    if patches := demo.item("ClusterClass")["spec"].get("patches"):
        source = patches[-1]["definitions"][0]["jsonPatches"][0]["valueFrom"]
        source["template"] += "    scaleDownMode: Deallocate\n"
    else:
        template = demo.item("AzureManagedMachinePoolTemplate", "demo-pool1")
        template["spec"]["template"]["spec"]["scaleDownMode"] = "Deallocate"
    demo.apply()
    demo.reconcile()


def test_a_stock_class_is_created_scaled_edited_and_deleted(env, stock):
    demo = stock().create()
    assert sorted(demo.pools()) == ["pool0", "pool1"]
    demo.assert_quiet()

    azure = Timeline(env)
    demo.edit(f"{POOLS}/1/replicas", 3)
    demo.wait()
    deallocate_on_scale_down(demo)
    env.wait_for(lambda: demo.pools()["pool1"]["scaleDownMode"] == "Deallocate", "the edit")
    demo.wait()
    assert [name for name, _ in azure.sent()] == ["pool1", "pool1"]
    demo.assert_quiet()

    azure.restart()
    env.kubectl("delete", "cluster", "demo")
    assert env.azure.resources() == {}
    assert [write for write in azure.writes() if "/agentPools/" in write.path] == []
    assert env.azure.refused() == []


def test_a_stock_class_takes_a_chained_upgrade(env, stock):
    demo = stock(KUBERNETES_VERSION=CHAIN[0])
    demo.item("ClusterClass")["spec"]["kubernetesVersions"] = CHAIN
    demo.create()
    azure = Timeline(env)
    demo.edit("/spec/topology/version", CHAIN[-1])
    for name in ("pool0", "pool1"):
        env.wait_for(lambda n=name: demo.pools()[n]["orchestratorVersion"] == CHAIN[-1][1:], name)
    demo.wait()

    sent = [(name.partition("-")[0], version[:4]) for name, version in azure.versions()]
    minors = [version[1:5] for version in CHAIN[1:]]
    assert sent == [(name, minor) for name in ("demo", "pool0", "pool1") for minor in minors]
    azure.assert_one_at_a_time()
    demo.assert_quiet()


def test_a_template_that_capz_stored_is_quiet(env, reference_dir):
    demo = Classed(env, stock_class(reference_dir, "aks", AZURE_SUBSCRIPTION_ID=env.subscription))
    demo.item("AzureManagedControlPlaneTemplate")["spec"]["template"]["spec"] |= AS_CAPZ_STORES
    demo.create()
    azure, name = Timeline(env), demo.control_plane()["metadata"]["name"]
    env.patch_spec("amcp", name, resourceGroupName="demo", virtualNetwork={"name": name})
    env.wait_for(lambda: demo.control_plane()["spec"]["resourceGroupName"] == "", "core's apply")
    demo.wait()
    demo.assert_quiet()
    assert azure.writes() == []


def test_our_class_names_its_pools_and_plan_prunes_none(env, own):
    own.create()
    assert sorted(own.pools()) == ["apps", "system"]
    own.edit(f"{POOLS}/-", {"class": "user", "name": "more-apps", "replicas": 1})
    own.wait()
    assert sorted(own.pools()) == ["apps", "moreapps", "system"]

    files = json.dumps({"apiVersion": "v1", "kind": "List", "items": own.items})
    flags = ("--prune", "--detailed-exitcode", "-n", env.namespace, "-f", "-")
    planned = env.stack.aksflow("plan", *flags, stdin=files)
    assert planned.returncode == 0, planned.stdout + planned.stderr
    assert "not shown" in " ".join(planned.stdout.split())


def test_a_cluster_whose_system_pool_was_refused_comes_up_once_that_is_fixed(env, own):
    spec = own.item("AzureManagedMachinePoolTemplate", "aks-system")["spec"]["template"]["spec"]
    spec["scaleSetPriority"] = "Spot"
    own.create(wait=False)
    env.wait_condition("amcp", "demo", "Stalled", reason="NoSystemPool")
    env.wait_for(lambda: "cannot be Spot" in own.condition()["message"], "core to show the error")
    assert env.azure.writes() == []

    del spec["scaleSetPriority"]
    own.apply()
    own.reconcile()
    # `aksflow wait` fails at once on a stall, and core has yet to create the pool that ends it.
    env.wait_for(lambda: env.status("amcp", "demo")["phase"] != "Stalled", "the stall to end")
    own.wait()
    assert sorted(own.pools()) == ["apps", "system"]


def test_an_autoscaled_count_starts_no_fight_with_the_topology(env, own):
    spec = own.item("AzureManagedMachinePoolTemplate", "aks-user")["spec"]["template"]["spec"]
    spec["scaling"] = {"minSize": 2, "maxSize": 5}
    own.create()
    pool = own.machine_pools()["apps"]["spec"]["template"]["spec"]["infrastructureRef"]["name"]
    env.check_for_drift()
    env.azure.control("PATCH", env.azure.pool_id("apps"), {"count": 4})
    env.wait_for(lambda: env.status("ammp", pool)["replicas"] == 4, "the autoscaler's count")
    assert own.machine_pools()["apps"]["spec"]["replicas"] == 2

    env.patch("Cluster", "demo", [{"op": "remove", "path": f"{POOLS}/1/replicas"}])
    env.azure.control("PATCH", env.azure.pool_id("apps"), {"count": 5})
    wait_running(env, own.machine_pools()["apps"]["metadata"]["name"], 5)
    assert own.machine_pools()["apps"]["spec"]["replicas"] == 5

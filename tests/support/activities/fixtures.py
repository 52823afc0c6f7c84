"""One simulator in this process, and a subscription and an identity of its own for each test."""

import base64
import os
import uuid
from contextlib import AsyncExitStack

import pytest

from activities.arm.connection import connect
from activities.errors import FailureError
from activities.observe import observe
from activities.resources.submit import submit
from activities.resources.wait import wait
from activities.settings import AzureSettings
from cluster_model.contract.calls import Access, Observe, Submit, Verb, Wait
from cluster_model.contract.credentials import Credential, CredentialType, SecretRef
from cluster_model.contract.desired import ClusterKey
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref
from plumbing.kube import KubeUnreachableError
from tests.support.sim.harness import Simulator

SPEED = 10_000
NODE_GROUP = "MC_group_demo_eastus"


@pytest.fixture(scope="package")
def sim(tmp_path_factory):
    with Simulator(tmp_path_factory.mktemp("azure"), speed=SPEED) as simulator:
        yield simulator


@pytest.fixture
async def harness(sim, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("AZURE_", "IDENTITY_", "MSI_", "IMDS_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("IDENTITY_ENDPOINT", f"{sim.url}/msi/token")
    monkeypatch.setenv("IDENTITY_HEADER", "test")
    async with AsyncExitStack() as stack:
        harness = Harness(sim, stack)
        await harness.configure()
        yield harness
    harness.clear_faults()


async def failure_of(awaitable):
    with pytest.raises(FailureError) as caught:
        await awaitable
    return caught.value.failure


def cluster_body(pools=(), **properties):
    profiles = [{"name": "system", "mode": "System", "count": 2}]
    profiles += [{"name": name, "mode": "User", "count": 1} for name in pools]
    return {
        "location": "eastus",
        "identity": {"type": "SystemAssigned"},
        "properties": {"dnsPrefix": "demo", "agentPoolProfiles": profiles, **properties},
    }


def vnet_body(*subnets):
    listed = [
        {"name": name, "properties": {"addressPrefix": f"10.{240 + number}.0.0/16"}}
        for number, name in enumerate(subnets)
    ]
    space = {"addressSpace": {"addressPrefixes": ["10.128.0.0/9"]}}
    return {"location": "eastus", "properties": space | ({"subnets": listed} if listed else {})}


class Harness:
    """Runs activities against one test's subscription, and controls the simulator."""

    def __init__(self, sim, stack):
        self.sim, self._stack = sim, stack
        self.subscription, self.client_id = str(uuid.uuid4()), str(uuid.uuid4())
        self.group = Ref(kind=Kind.GROUP, subscription=self.subscription, group="group")
        self.cluster = self.group.child(Kind.CLUSTER, "demo")
        self.pool = self.cluster.child(Kind.POOL, "system")
        self.vnet = self.group.child(Kind.VNET, "net")
        self.secret = {"clientSecret": b"first-secret"}
        self.kubernetes_is_down = False
        credential = Credential(
            type=CredentialType.SECRET,
            namespace="team",
            name="identity",
            tenant_id=str(uuid.uuid4()),
            client_id=self.client_id,
            secret=SecretRef(namespace="team", name="proof", version="1"),
        )
        key = ClusterKey(namespace="team", name="demo", uid=str(uuid.uuid4()))
        self.access = Access(key=key, credential=credential, location="East US")

    async def configure(self, **overrides):
        settings = {
            "arm_endpoint": self.sim.url,
            "authority_host": self.sim.url,
            "azure_ca_file": self.sim.ca_file,
            "azure_speed": SPEED,
            "trusted_namespaces": (),
        }
        connecting = connect(AzureSettings(**settings | overrides), self._read_secret)
        self.azure = await self._stack.enter_async_context(connecting)

    def use(self, **changes):
        credential = self.access.credential.model_copy(update=changes)
        self.access = self.access.model_copy(update={"credential": credential})

    async def _read_secret(self, namespace, name):
        if self.kubernetes_is_down:
            raise KubeUnreachableError("The Kubernetes API did not response")
        if self.secret is None:
            return None
        return {"data": {k: base64.b64encode(v).decode() for k, v in self.secret.items()}}

    async def read(self, ref):
        seen = await observe(self.azure, Observe(access=self.access, refs=(ref,)))
        return seen.readings[0].body

    async def submit(self, ref, verb, body=None, expect=None):
        expect = expect or live.fingerprint(await self.read(ref))
        call = Submit(access=self.access, ref=ref, verb=verb, body=body, expect=expect)
        return await submit(self.azure, call)

    async def wait(self, ref, operation=None):
        return await wait(self.azure, Wait(access=self.access, ref=ref, operation=operation))

    async def do(self, ref, verb=Verb.PUT, body=None):
        submitted = await self.submit(ref, verb, body)
        assert submitted.sent
        return await self.wait(ref, submitted.operation) if submitted.operation else submitted

    def given(self, ref, body):
        """Creates or updates a resource directly, as someone other than aksflow would."""
        response = self.sim.call("PUT", ref.id, body)
        assert response.status < 300, response.json
        if response.headers["Azure-AsyncOperation"]:
            self.sim.finish(response)

    def given_group(self):
        self.given(self.group, {"location": "eastus"})

    def given_cluster(self, pools=(), **properties):
        self.given_group()
        self.given(self.cluster, cluster_body(pools, **properties))

    def control(self, ref=None, **settings):
        path = ref.id if ref else f"/subscriptions/{self.subscription}"
        assert self.sim.call("PATCH", f"/_sim{path}", settings).status == 200

    def control_client(self, **settings):
        assert self.sim.call("PUT", f"/_sim/clients/{self.client_id}", settings).status == 200

    def fault(self, method, path, **effect):
        fault = {"method": method, "path": path, "subscription": self.subscription, **effect}
        assert self.sim.call("POST", "/_sim/faults", fault).status == 200

    def clear_faults(self):
        self.sim.call("DELETE", f"/_sim/faults?subscription={self.subscription}")

    def requests(self, method=None, containing=""):
        log = self.sim.call("GET", f"/_sim/requests?subscription={self.subscription}").json
        return [
            entry
            for entry in log
            if entry["client_id"] != "operator"
            and method in (None, entry["method"])
            and containing.lower() in entry["path"].lower()
        ]

    def tokens(self):
        return self.sim.call("GET", f"/_sim/tokens?client_id={self.client_id}").json

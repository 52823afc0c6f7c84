"""The activities that write a self-managed cluster's Kubernetes objects."""

import base64
import json

import pytest

from activities.machines.cloud_config import KEYS, write_cloud_config
from activities.machines.pool_machines import delete_machines
from cluster_model.contract.credentials import CredentialType, SecretRef
from cluster_model.contract.machine_calls import DeleteMachines, WriteCloudConfig
from cluster_model.contract.self_managed import CloudConfig, ObjectRef
from cluster_model.resources.refs import Kind
from plumbing.kube import Kube, KubeError
from tests.support.activities.fixtures import failure_of

OWNER = ObjectRef(kind="AzureMachinePool", name="pool", uid="u1")
SECRET = "/api/v1/namespaces/team/secrets/pool-azure-json"


class Objects(Kube):
    """An API server in memory, whose Cluster API serves only v1beta1."""

    def __init__(self):
        self.stored, self.writes = {}, []

    async def request(self, method, path, *, body=None, **options):
        path += f"/{body['metadata']['name']}" if method == "POST" else ""
        if "/v1beta2/" in path:
            raise KubeError(404, "NotServed", "404 page not found")
        if method != "POST" and path not in self.stored:
            raise KubeError(404, "NotFound", "not found")
        if method == "DELETE" and body["preconditions"] != self.stored[path]["metadata"]:
            raise KubeError(409, "Conflict", "the UID differs")
        if method != "GET":
            self.writes.append(method)
            self.stored[path] = body
        return self.stored.pop(path) if method == "DELETE" else self.stored[path]

    def settings(self):
        (content,) = {self.stored[SECRET]["data"][key] for key in KEYS}
        return json.loads(base64.b64decode(content))


@pytest.fixture
def kube():
    return Objects()


@pytest.fixture
def write(kube, harness):
    def write(compare_only=False, **fields):
        config = CloudConfig(
            secret="pool-azure-json", settings={"cloud": "c"}, **{"owner": OWNER} | fields
        )
        call = WriteCloudConfig(
            access=harness.access, cluster_name="demo", config=config, compare_only=compare_only
        )
        return write_cloud_config(kube, harness.azure, call)

    return write


async def test_azure_json_is_written_once_and_again_after_a_rotation(harness, kube, write):
    assert (await write(compare_only=True, with_credential=True)).outdated
    assert kube.writes == []
    for _ in range(2):
        assert not (await write(with_credential=True)).outdated
    credential = {"aadClientId": harness.client_id, "aadClientSecret": "first-secret"}
    assert kube.settings() == {"cloud": "c", **credential}
    metadata = kube.stored[SECRET]["metadata"]
    assert (metadata["labels"]["demo"], metadata["ownerReferences"][0]["uid"]) == ("owned", "u1")

    harness.secret = {"clientSecret": b"second\n"}
    await write(with_credential=True)
    assert (kube.settings()["aadClientSecret"], kube.writes) == ("second", ["POST", "PUT"])


async def test_one_that_capz_wrote_is_kept_until_its_owner_is_replaced(kube, write):
    kube.stored[SECRET] = {
        "metadata": {"labels": {"demo": "owned"}, "ownerReferences": [OWNER.model_dump()]},
        "data": dict.fromkeys(KEYS, base64.b64encode(b'{"cloud":"c"}').decode()),
    }
    await write()
    assert kube.writes == []
    await write(owner=OWNER.model_copy(update={"uid": "u2"}))
    assert [each["uid"] for each in kube.stored[SECRET]["metadata"]["ownerReferences"]] == ["u2"]


async def test_one_without_the_label_is_left_alone(kube, write):
    kube.stored[SECRET] = {"metadata": {"labels": {"other": "owned"}}, "data": {}}
    await write(with_credential=True)
    assert not (await write(compare_only=True)).outdated
    assert kube.writes == []


async def test_a_secret_that_sign_in_may_not_use_is_not_copied(harness, kube, write):
    harness.use(secret=SecretRef(namespace="elsewhere", name="proof"))
    assert (await failure_of(write(with_credential=True))).code == "NamespaceNotTrusted"
    assert kube.writes == []


async def test_the_workers_own_secret_is_never_copied(harness, kube, write):
    await harness.configure(trusted_namespaces=("team",), client_secret="the-workers")
    harness.use(type=CredentialType.WORKER, client_id="", secret=None)
    await write(with_credential=True)
    assert kube.settings() == {"cloud": "c"}


async def test_a_user_identitys_client_id_is_read_from_azure(harness, kube, write):
    identity = harness.group.child(Kind.IDENTITY, "nodes")
    failure = await failure_of(write(user_identity=identity))
    assert "`userAssignedIdentities` of AzureMachinePool pool" in failure.advice
    harness.given_group()
    harness.given(identity, {"location": "eastus"})
    await write(user_identity=identity)
    client_id = (await harness.read(identity))["properties"]["clientId"]
    assert kube.settings()["userAssignedIdentityID"] == client_id


async def test_only_the_machines_with_these_uids_are_deleted(harness, kube):
    path = "/apis/cluster.x-k8s.io/v1beta1/namespaces/team/machines/"
    kube.stored = {path + name: {"metadata": {"uid": uid}} for name, uid in ("a1", "b9", "d4")}
    machines = [ObjectRef(kind="Machine", name=name, uid=uid) for name, uid in ("a1", "b2", "c3")]
    call = DeleteMachines(access=harness.access, machines=machines)
    await delete_machines(kube, harness.azure, call)
    assert list(kube.stored) == [f"{path}b", f"{path}d"]

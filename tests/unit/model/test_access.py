"""Which credential a call gets, and which steps a read-only resource refuses."""

import pytest

from cluster_model.contract import calls
from cluster_model.contract.credentials import Credential, CredentialType, SecretRef
from cluster_model.contract.declared import Resource
from cluster_model.contract.desired import ClusterKey, Desired, PrimaryPart
from cluster_model.contract.ledger import Entry, Ledger
from cluster_model.engine.planner import access, read_only
from cluster_model.engine.steps import Step
from cluster_model.resources.refs import Kind, Ref

GROUP = Ref(kind=Kind.GROUP, subscription="s", group="g")
CLUSTER, VNET = GROUP.child(Kind.CLUSTER, "demo"), GROUP.child(Kind.VNET, "net")
POOL, SUBNET = CLUSTER.child(Kind.POOL, "a"), VNET.child(Kind.SUBNET, "nodes")
USUAL = Credential(type=CredentialType.SECRET, namespace="team", name="identity")
OWN = USUAL.model_copy(update={"name": "", "secret": SecretRef(namespace="team", name="own")})
DESIRED = Desired(
    key=ClusterKey(namespace="team", name="demo", uid="1"),
    primary=PrimaryPart(cluster_name="demo", credential=USUAL),
)


def remembering(ref, credential):
    return Ledger(entries={ref.key: Entry(ref=ref, credential=credential)})


def test_a_declaration_overrides_the_ledger():
    ledger, declared = remembering(VNET, OWN), {VNET.key: Resource(ref=VNET)}
    assert access.to_resource(DESIRED, {}, ledger, VNET).credential == OWN
    assert access.to_resource(DESIRED, declared, ledger, VNET).credential == USUAL


def test_an_undeclared_network_is_read_with_its_subnets_credential():
    declared = {SUBNET.key: Resource(ref=SUBNET, credential=OWN)}
    assert access.to_resource(DESIRED, declared, Ledger(), VNET).credential == OWN
    assert access.to_resource(DESIRED, declared, Ledger(), GROUP).credential == USUAL


def test_a_forged_ledger_cannot_claim_another_namespaces_trust():
    forged = Credential(
        type=CredentialType.WORKLOAD, namespace="trusted", name="admin", cert_path="/key"
    )
    found = access.to_resource(DESIRED, {}, remembering(VNET, forged), VNET).credential
    assert (found.namespace, found.name, found.cert_path) == ("team", "", None)


def refusal(call, skipped):
    declared = {skipped.key: Resource(ref=skipped, read_only=True)}
    return read_only.refusal(declared, Step("key", calls.SUBMIT, call, "Do it"))


@pytest.mark.parametrize("verb", calls.Verb)
def test_a_read_only_resource_refuses_every_verb(verb):
    call = calls.Submit(access=access.to_cluster(DESIRED), ref=POOL, verb=verb, expect="")
    assert refusal(call, POOL).reason == "ReadOnly"
    assert refusal(call, CLUSTER) is None


def test_a_read_only_pool_is_neither_written_with_its_cluster_nor_drained():
    usual, body = access.to_cluster(DESIRED), {"properties": {"agentPoolProfiles": [{"name": "A"}]}}
    write = calls.Submit(access=usual, ref=CLUSTER, verb=calls.Verb.PUT, expect="", body=body)
    assert refusal(write, POOL)
    assert refusal(calls.Drain(access=usual, pool=POOL, onto=""), POOL)
    assert not refusal(calls.Drain(access=usual, pool=POOL, onto="a", uncordon_only=True), POOL)

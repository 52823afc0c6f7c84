"""The self-managed kinds' schemas, CEL and admission policies, on a real API server."""

import json
import uuid

import pytest

from cluster_model.api.kinds import SELF_MANAGED_KINDS
from cluster_model.api.selfmanaged.machine import IMMUTABLE
from cluster_model.api.validation import validate
from cluster_model.crds import definitions
from cluster_model.crds.transitions import transition_rules
from cluster_model.names import DELETION_PROTECTION_ANNOTATION
from tests.support.api.fixtures import messages_in
from tests.support.api.self_managed_cases import (
    CLUSTER,
    EXAMPLES,
    GROUP,
    GUID,
    KEY,
    LEFT_BY_CAPZ,
    MACHINE,
    POOL,
    POOL_MACHINE,
    REFUSED,
    TEMPLATE,
    example,
    minimal,
    network,
    rule,
    with_rules,
)
from tests.support.kube import RefusedError
from tests.support.manifests import merged
from tests.support.self_managed import annotated

EXISTS = {"resourceID": GROUP}
PLAIN, LEFT = minimal(CLUSTER), minimal(CLUSTER, LEFT_BY_CAPZ[CLUSTER])
PUBLIC, PRIVATE = example(CLUSTER, "public"), example(CLUSTER, "private")
INSTANCE = PLAIN | {"kind": POOL_MACHINE, "spec": {"providerID": "azure:///a/0"}}


def refusal_of_edit(crds, obj, patch, status=EXISTS):
    """Default names follow the object's, so each case gets a name of its own in all of them."""
    name = f"a{uuid.uuid4().hex[:10]}"
    obj, patch, status = json.loads(json.dumps([obj, patch, status]).replace("demo", name))
    obj |= {"metadata": {"name": name}, "status": status}
    crds.apply(obj, dry_run=False)
    return crds.refusal(obj | {"spec": merged(obj["spec"], patch)})


def node_subnet(**fields):
    return network(subnets=[{"name": "node-subnet", "role": "node", **fields}])


def frontend(**fields):
    return network(apiServerLB={"frontendIPs": [fields]})


def test_valid_objects_are_stored_unpruned(crds):
    for obj in EXAMPLES:
        assert crds.apply(obj)["spec"] == obj["spec"]
    for kind, left in LEFT_BY_CAPZ.items():
        assert not crds.refusal(minimal(kind, left))


def test_every_rule_refuses_the_same_on_the_server_and_offline(crds):
    own, others = [], []
    for crd in definitions(core=True):
        (own if crd["spec"]["names"]["kind"] in SELF_MANAGED_KINDS else others).append(crd)
    on_updates = messages_in([transition_rules(kind) for kind in SELF_MANAGED_KINDS.values()])
    untested = messages_in(own) - messages_in(others) - on_updates
    for obj, field in REFUSED:
        offline = " ".join(map(str, validate(obj)))
        refusal = crds.refusal(obj)
        assert field in refusal, field
        assert field in offline, field
        untested -= {each for each in untested if each in refusal and each in offline}
    assert not untested, "add a case to REFUSED"


def test_edits_that_change_nothing_or_that_azure_can_make_are_accepted(crds):
    as_in_git = dict.fromkeys(("resourceGroup", "azureEnvironment")) | {
        "networkSpec": {"vnet": None, "apiServerLB": None} | PLAIN["spec"]["networkSpec"]
    }
    with_endpoint = minimal(CLUSTER, {"controlPlaneEndpoint": LEFT["spec"]["controlPlaneEndpoint"]})
    cases = [
        (LEFT, as_in_git),
        (with_endpoint, LEFT_BY_CAPZ[CLUSTER]),
        (PLAIN, {"location": "West Europe", "additionalTags": {"a": "b"}}),
        (PLAIN, {"controlPlaneEndpoint": {"host": "a.test", "port": 6443}}),
        (PLAIN, with_rules(rule())),
        (PLAIN, network(nodeOutboundLB={"name": "egress"})),
        (PUBLIC, network(nodeOutboundLB={"frontendIPsCount": 3})),
        (PUBLIC, network(nodeOutboundLB=None)),
        (minimal(CLUSTER, {"bastionSpec": {"azureBastion": {}}}), {"bastionSpec": None}),
        (minimal(MACHINE), {"providerID": "azure:///a", "additionalTags": {"a": "b"}}),
        (minimal(MACHINE), {"sshPublicKey": None, "allocatePublicIP": False}),
        (example(MACHINE, "confidential"), {"vmExtensions": None}),
        (minimal(POOL), {"template": {"vmSize": "Standard_D4s_v3"}, "providerIDList": ["a"]}),
    ]
    for obj, patch in cases:
        assert refusal_of_edit(crds, obj, patch) == "", patch


def test_frozen_fields_are_refused_once_the_resources_exist(crds):
    role = {"systemAssignedIdentityRole": {"name": GUID.replace("5", "6")}}
    cases = [
        (PLAIN, {"location": "eastus"}, "spec.location"),
        (PLAIN, {"resourceGroup": "other"}, "spec.resourceGroup"),
        (PLAIN, {"subscriptionID": "other"}, "spec.subscriptionID"),
        (PLAIN, network(vnet={"name": "other"}), "vnet.name"),
        (PLAIN, network(apiServerLB={"type": "Internal"}), "apiServerLB.type"),
        (PLAIN, node_subnet(securityGroup={"name": "other"}), "securityGroup.name"),
        (PLAIN, frontend(publicIP={"name": "other"}), "publicIP.name"),
        (LEFT, frontend(publicIP={"dnsName": "other.test"}), "publicIP.dnsName"),
        (LEFT, node_subnet(cidrBlocks=["10.2.0.0/16"]), "cidrBlocks"),
        (LEFT, node_subnet(natGateway={"name": "other"}), "natGateway.name"),
        (LEFT, {"controlPlaneEndpoint": {"host": "other.test"}}, "controlPlaneEndpoint.host"),
        (LEFT, {"controlPlaneEndpoint": {"port": 443}}, "controlPlaneEndpoint.port"),
        (PUBLIC, {"cloudProviderConfigOverrides": {"backOffs": None}}, "Overrides"),
        (PUBLIC, network(nodeOutboundLB={"name": "other"}), "nodeOutboundLB.name"),
        (PRIVATE, frontend(privateIP="10.0.0.51"), "privateIP"),
        (PRIVATE, network(privateDNSZoneName="other.test"), "privateDNSZoneName"),
        (example(POOL, "confidential"), role, "systemAssignedIdentityRole.name"),
    ]
    for obj, patch, field in cases:
        refusal = refusal_of_edit(crds, obj, patch)
        assert field in refusal, patch
        assert "cannot change" in refusal, patch
    assert not refusal_of_edit(crds, PLAIN, {"location": "eastus"}, {"observedGeneration": 1})
    assert "cannot change" in refusal_of_edit(crds, INSTANCE, {"providerID": "b"}, {"ready": True})


def test_a_machine_that_exists_refuses_a_change_to_each_frozen_field(crds):
    plain, refusals = minimal(MACHINE, {"vmSize": "Standard_B2s", "failureDomain": "1"}), ""
    for name in ("confidential", "spot", "older"):
        refusals += refusal_of_edit(crds, plain, example(MACHINE, name)["spec"])
    assert [name for name in IMMUTABLE if f"spec.{name}: " not in refusals] == []


def test_a_template_changes_only_in_a_topology_dry_run(kube_env):
    def refusal(spec, *, dry_run=True, annotations=None):
        patch = {"metadata": {"annotations": annotations}, "spec": {"template": {"spec": spec}}}
        try:
            kube_env.patch(TEMPLATE, "demo", patch, dry_run=dry_run)
        except RefusedError as error:
            return error.message
        return ""

    disk, larger = {"nameSuffix": "a", "diskSizeGB": 8}, {"vmSize": "Standard_D4s_v3"}
    left = {"sshPublicKey": KEY, "networkInterfaces": [{"privateIPConfigs": 1}]}
    kube_env.apply(minimal(TEMPLATE, LEFT_BY_CAPZ[MACHINE] | left))
    topology = {"topology.cluster.x-k8s.io/dry-run": ""}

    assert "create another template" in refusal(larger)
    for edit in (
        {"allocatePublicIP": True},
        {"diagnostics": None},
        {"sshPublicKey": "c3NoLXJzYSBC"},
        {"dataDisks": None},
        {"dataDisks": [disk | {"lun": 1}]},
        {"networkInterfaces": [{"subnetName": "other"}]},
    ):
        assert "cannot change" in refusal(edit), edit
    assert "cannot change" in refusal(larger, dry_run=False, annotations=topology)
    assert refusal(larger, annotations=topology) == ""
    assert refusal({}, annotations={"note": "metadata may change"}) == ""
    assert refusal({"sshPublicKey": "", "dataDisks": [disk], "networkInterfaces": None}) == ""


def test_a_protected_cluster_cannot_be_deleted(kube_env):
    kube_env.apply(annotated(minimal(CLUSTER), {DELETION_PROTECTION_ANNOTATION: "true"}))
    with pytest.raises(RefusedError, match="remove it before deleting"):
        kube_env.delete(CLUSTER, "demo")

    kube_env.annotate(CLUSTER, "demo", {DELETION_PROTECTION_ANNOTATION: None})
    kube_env.delete(CLUSTER, "demo")

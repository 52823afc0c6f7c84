"""The table of dangerous edits: each row warns in one direction, and not of an unchanged subject."""
# ruff: noqa: E501

import re
from pathlib import Path

import pytest

from aksflow.preview.dangers import table as dangers
from aksflow.preview.dangers.policies import PlacedCluster
from aksflow.preview.dangers.table import ENTRIES, PLACEMENT
from aksflow.preview.gating import Placement
from cluster_model.resources.refs import Kind
from cluster_model.rollout.policy import Labels, Policy
from tests.support.aso import entry
from tests.support.change_policies import policy, stage
from tests.support.manifests import merged
from tests.unit.entries.assembling import GROUP, desired
from tests.unit.entries.test_entries import with_entries

CLUSTER, POOL = dangers.resource(Kind.CLUSTER), dangers.resource(Kind.POOL)
AMCP, AMMP = dangers.obj("AzureManagedControlPlane"), dangers.obj("AzureManagedMachinePool")
IDENTITY, POLICY = dangers.obj("AzureClusterIdentity"), dangers.obj("ChangePolicy")
NSG, AC = dangers.resource(Kind.SECURITY_GROUP), dangers.obj("AzureCluster")
AMP, KCP = dangers.obj("AzureMachinePool"), dangers.obj("KubeadmControlPlane")
DELETED = {"metadata": {"deletionTimestamp": "2027-01-01T00:00:00Z"}}
NIGHT = {"start": "02:00", "duration": "4h", "days": ["Saturday"]}
DEV, PROD = stage("dev"), stage("prod", approval="Required")
FLUX = {f"kustomize.toolkit.fluxcd.io/{key}": "a" for key in ("name", "namespace")}


def arm(**properties):
    return {"properties": properties}


def access(*ranges, **fields):
    return arm(apiServerAccessProfile={"authorizedIPRanges": list(ranges), **fields})


def rules(*each):
    """Each is an access, a source and ports, in the order of their priority."""
    names = ("access", "sourceAddressPrefix", "destinationPortRange")
    listed = (
        arm(
            direction="Inbound",
            protocol="Tcp",
            priority=100 + n,
            **dict(zip(names, rule.split(), strict=True)),
        )
        for n, rule in enumerate(each)
    )
    return arm(securityRules=list(listed))


def own(kind="AzureCluster", **annotations):
    return {"kind": kind, **annotated(**annotations)}


def spec(**fields):
    return {"spec": fields}


def annotated(**annotations):
    keys = {f"aksflow.io/{key.replace('_', '-')}": value for key, value in annotations.items()}
    return {"metadata": {"annotations": keys}}


def aso(role, own=None, of_entry=None):
    """An AzureASOManaged object, with annotations on itself and on its main entry."""
    kind = {"ControlPlane": "ManagedCluster", "MachinePool": "ManagedClustersAgentPool"}[role]
    main = merged(entry(kind, "demo"), of_entry or {})
    return {"kind": f"AzureASOManaged{role}", **spec(resources=[main]), **(own or {})}


def entries(*listed):
    return {e.resource.ref.key: e for e in desired(with_entries(*listed)).primary.embedded}


def prod(**settings):
    return policy(stage("prod", **settings))


def governed(env, *policies, **channels):
    labels = Labels.of({"metadata": {"labels": {"env": env}}}, None)
    placement = Placement("team/demo", labels, list(map(Policy.of, policies)))
    return PlacedCluster(placement, arm(autoUpgradeProfile=channels))


PRIVATE = access(enablePrivateCluster=True)
UNPRUNED = merged(prod(), {"metadata": {"labels": FLUX}})
DETACHED = {
    "metadata": {"annotations": {"serviceoperator.azure.com/reconcile-policy": "detach-on-delete"}}
}
APP = entry("UserAssignedIdentity", "app", owner="demo")
OWNER = entry(
    "RoleAssignment",
    "owner",
    owner={"armId": GROUP},
    roleDefinitionReference={"wellKnownName": "Owner"},
)
TRUST = entry("FederatedIdentityCredential", "ci", owner="app", subject="repo:a/b")
# fmt: off
ONE_WAY = [
    ("SshOpened", NSG, rules("Allow 192.0.2.0/24 22"), rules("Allow * 22"), "to any source"),
    ("SshOpened", NSG, rules("Deny * 22", "Allow Internet 22"), rules("Allow Internet 22"), "to any source"),
    ("SshOpened", NSG, rules("Allow 192.0.2.7 22"), rules("Allow 192.0.2.0/24 20-23"), "to 192.0.2.0/24"),
    ("PortOpened", NSG, rules("Allow * 6443"), rules("Allow * 6443", "Allow * 2379-2380"), "port 2379-2380 to any"),
    ("ProtectionRemoved", AC, own(deletion_protection="true"), own(), "aksflow.io/deletion-protection"),
    ("ProtectionRemoved", AC, own(deletion_policy="Orphan"), own(), "Orphan"),
    ("ProtectionRemoved", AMP, own("AzureMachinePool", deletion_policy="Orphan"), own("AzureMachinePool"), "Orphan"),
    ("ClusterDeleted", AC, own(), own() | DELETED, "the whole cluster"),
    ("ControlPlaneDeleted", KCP, {}, DELETED, "etcd"),
    ("ApiServerOpened", CLUSTER, access("10.0.0.0/8"), access(), "the whole internet"),
    ("ApiServerOpened", CLUSTER, access("10.0.0.0/8"), arm(), "the whole internet"),
    ("ApiServerOpened", CLUSTER, access("10.0.0.1"), access("0.0.0.0/0"), "to 0.0.0.0/0"),
    ("ApiServerOpened", CLUSTER, access("10.0.0.0/8"), access("10.0.0.0/8", "::/0", "Tag"), "to ::/0, Tag"),
    ("ApiServerOpened", CLUSTER, PRIVATE, access(), "the whole internet"),
    ("ApiServerOpened", CLUSTER, PRIVATE, access("10.0.0.0/8"), "to 10.0.0.0/8"),
    ("ApiServerOpened", CLUSTER, PRIVATE, access(enablePrivateCluster=True, enablePrivateClusterPublicFQDN=True), "public DNS"),
    ("LocalAccountsEnabled", CLUSTER, arm(disableLocalAccounts=True), arm(DisableLocalAccounts=False), "local accounts"),
    ("AdminsAdded", CLUSTER, arm(aadProfile={"adminGroupObjectIDs": ["a"]}), arm(aadProfile={"adminGroupObjectIDs": ["A", "b"]}), "groups: b."),
    ("SecurityFeatureOff", CLUSTER, arm(aadProfile={"enableAzureRBAC": True}), arm(), "Azure RBAC"),
    ("SecurityFeatureOff", CLUSTER, arm(addonProfiles={"azurePolicy": {"enabled": True}}), arm(), "Azure Policy"),
    ("SecurityFeatureOff", CLUSTER, arm(securityProfile={"azureKeyVaultKms": {"enabled": True}}), arm(), "Key Vault"),
    ("SecurityFeatureOff", CLUSTER, arm(securityProfile={"defender": {"securityMonitoring": {"enabled": True}}}), arm(), "Defender"),
    ("SecurityFeatureOff", CLUSTER, arm(networkProfile={"networkPolicy": "calico"}), arm(networkProfile={"networkPolicy": "none"}), "NetworkPolicies"),
    ("NoExecuteTaint", POOL, arm(nodeTaints=["a=b:NoSchedule"]), arm(nodeTaints=["a=b:NoExecute"]), "a=b:NoExecute"),
    ("DrainSkipped", AMMP, spec(), spec(drainPolicy="BestEffort"), "undrained"),
    ("DrainSkipped", AMMP, spec(drainPolicy="Required"), spec(), "undrained"),
    ("DrainSkipped", AMMP, annotated(delete_now="false"), annotated(delete_now="true"), "delete-now"),
    ("ProtectionRemoved", AMCP, spec(deletionProtection=True), spec(), "deletionProtection"),
    ("ProtectionRemoved", AMCP, spec(deletionPolicy="Orphan"), spec(deletionPolicy="Delete"), "Orphan"),
    ("ProtectionRemoved", AMMP, own("AzureManagedMachinePool", deletion_policy="Orphan"), own("AzureManagedMachinePool"), "Orphan"),
    ("DrainSkipped", AMMP, aso("MachinePool"), aso("MachinePool", of_entry=annotated(drain_policy="BestEffort")), "undrained"),
    ("ProtectionRemoved", AMCP, aso("ControlPlane", annotated(deletion_protection="true")), aso("ControlPlane"), "aksflow.io/deletion-protection"),
    ("ProtectionRemoved", AMCP, aso("ControlPlane", annotated(deletion_policy="Orphan")), aso("ControlPlane"), "Orphan"),
    ("ProtectionRemoved", AMMP, aso("MachinePool", of_entry=DETACHED), aso("MachinePool"), "Orphan"),
    ("ProtectionRemoved", ENTRIES, entries(merged(APP, DETACHED)), entries(APP), "UserAssignedIdentity app"),
    ("EntryRemoved", ENTRIES, entries(APP), entries(), "UserAssignedIdentity app"),
    ("AccessGranted", ENTRIES, entries(), entries(merged(OWNER, DETACHED)), f"role Owner on {GROUP}"),
    ("AccessGranted", ENTRIES, entries(APP), entries(APP, merged(TRUST, DETACHED)), "repo:a/b sign in as managed identity app"),
    ("ClusterDeleted", AMCP, {}, DELETED, "whole cluster"),
    ("NamespaceDeleted", dangers.obj("Namespace"), {}, DELETED, "every cluster"),
    ("IdentityShared", IDENTITY, spec(allowedNamespaces={"list": ["a"]}), spec(allowedNamespaces={"list": None}), "every namespace"),
    ("IdentityShared", IDENTITY, spec(), spec(allowedNamespaces={"list": ["a"]}), "namespaces: a."),
    ("IdentityShared", IDENTITY, spec(), spec(allowedNamespaces={"selector": {"matchLabels": {"a": "b"}}}), "selector"),
    ("CertificatesRotated", dangers.obj("ClusterOperation"), {}, spec(type="RotateCertificates"), "downtime"),
    ("PolicyDeleted", POLICY, prod(), merged(prod(), DELETED), "releases every step"),
    ("PolicyWeakened", POLICY, policy(DEV), policy(DEV, gate=["Upgrade", "Delete"]), "gates RollNodes"),
    ("PolicyWeakened", POLICY, policy(DEV, settle="2m"), policy(DEV, settle="90s"), "from 2m to 90s"),
    ("PolicyWeakened", POLICY, policy(DEV, PROD), policy(DEV), "stage prod is removed"),
    ("PolicyWeakened", POLICY, prod(), merged(prod(), annotated(skip="a/b")), "without a/b"),
    ("PolicyWeakened", POLICY, prod(approval="Required"), prod(), "needs no approval"),
    ("PolicyWeakened", POLICY, prod(windows=[NIGHT]), prod(), "has no windows"),
    ("PolicyWeakened", POLICY, prod(windows=[NIGHT]), prod(windows=[NIGHT | {"duration": "241m"}]), "other times"),
    ("PolicyWeakened", POLICY, prod(soak="1h"), prod(soak="59m"), "soaks for 59m"),
    ("PolicyWeakened", POLICY, prod(), prod(maxConcurrent="10%"), "changes 10%"),
    ("PolicyWeakened", POLICY, merged(UNPRUNED, {"metadata": {"annotations": {"kustomize.toolkit.fluxcd.io/prune": "disabled"}}}), UNPRUNED, "may prune it"),
    ("PolicyLeft", PLACEMENT, governed("prod", prod()), governed("prd", prod()), "leaves ChangePolicy fleet"),
    ("PolicyLeft", PLACEMENT, governed("prod", policy(DEV, PROD)), governed("dev", policy(DEV, PROD)), "goes earlier; needs no approval"),
    ("PolicyBypassed", PLACEMENT, governed("prod", prod(), upgradeChannel="none"), governed("prod", prod(), upgradeChannel="stable"), "upgradeChannel stable"),
    ("PolicyBypassed", PLACEMENT, governed("prod", nodeOSUpgradeChannel="NodeImage"), governed("prod", prod(), nodeOSUpgradeChannel="NodeImage"), "NodeImage"),
]
EITHER_WAY = [
    (policy(DEV, PROD), policy(PROD, DEV), "another order"),
    (policy(PROD), policy({"name": "first"}, PROD), "new stage first takes the clusters"),
    (prod(), prod(selector={"matchLabels": {"env": "prd"}}), "selects other clusters"),
    (prod(windows=[NIGHT]), prod(windows=[NIGHT | {"timeZone": "Asia/Tokyo"}]), "other times"),
]
HARMLESS = [
    (NSG, rules("Deny * *"), rules("Deny * *", "Allow * 22", "Allow * 80")),
    (NSG, rules(), rules("Allow 10.0.0.0/8 443")),
    (AMCP, aso("ControlPlane", of_entry=DETACHED), aso("ControlPlane", DELETED, DETACHED)),
    (ENTRIES, entries(APP), entries(merged(APP, {"metadata": {"name": "renamed"}, **spec(azureName="app")}))),
    (AMCP, spec(deletionPolicy="Orphan"), spec(deletionPolicy="Orphan") | DELETED),
    (POLICY, prod(soak="1h", maxConcurrent=2), prod(soak="60m", maxConcurrent=1)),
    (PLACEMENT, governed("dev", prod()), governed("dev", prod(), upgradeChannel="rapid")),
    (PLACEMENT, governed("dev"), governed("dev", policy(DEV, gate=["Delete"]), upgradeChannel="rapid")),
]
# fmt: on


@pytest.mark.parametrize(("reason", "subject", "before", "after", "says"), ONE_WAY)
def test_an_edit_gets_a_warning_and_its_undoing_does_not(reason, subject, before, after, says):
    (finding,) = dangers.check(subject, "It", before, after)
    assert (finding.reason, finding.warning, finding.blocks) == (reason, True, False)
    assert says in finding.message
    assert dangers.check(subject, "It", after, before) == []
    assert dangers.check(subject, "It", after, after) == []


@pytest.mark.parametrize(("before", "after", "says"), EITHER_WAY)
def test_an_edit_of_a_policy_that_may_go_either_way_gets_a_warning(before, after, says):
    (finding,) = dangers.check(POLICY, "It", before, after)
    assert says in finding.message


@pytest.mark.parametrize(("subject", "before", "after"), HARMLESS)
def test_a_harmless_edit_gets_none(subject, before, after):
    assert dangers.check(subject, "It", before, after) == []


def test_every_row_is_tested_and_in_the_manual():
    assert {(row.reason, row.subject) for row in dangers.TABLE} == {case[:2] for case in ONE_WAY}
    page = (Path(__file__).parents[3] / "docs/reference/plan.md").read_text()
    section = page.partition("## Warnings")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)`", section, re.M)) == {row.reason for row in dangers.TABLE}


@pytest.mark.parametrize(
    ("edit", "reasons"),
    [
        ({"subject": "repo:c/d"}, ["AccessGranted"]),
        ({"issuer": "https://other.example"}, ["AccessGranted"]),
        ({"audiences": ["a"]}, []),
    ],
)
def test_an_edit_of_a_federated_credential_can_grant_access(edit, reasons):
    before, after = entries(APP, TRUST), entries(APP, merged(TRUST, {"spec": edit}))
    assert [each.reason for each in dangers.check(ENTRIES, "It", before, after)] == reasons

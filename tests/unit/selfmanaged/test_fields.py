"""No field is missing, none is ignored, and none goes to a place that Azure does not have."""

import copy
import csv
import json
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cluster_model.api.kinds import SELF_MANAGED_KINDS
from cluster_model.api.shape import leaves, shape_of
from cluster_model.api.unsupported import UNSUPPORTED
from cluster_model.api.validation import validate
from cluster_model.contract.desired import Desired
from cluster_model.frontends.selfmanaged import azure_machine, azure_machine_pool, site
from cluster_model.frontends.selfmanaged.assembly import assemble
from cluster_model.frontends.selfmanaged.unsafe_defaults import warnings
from cluster_model.resources.refs import Kind
from tests.support.api.examples import TRUSTING, other_values, value_at, with_value
from tests.support.api.sdk import unknown_paths
from tests.support.api.self_managed_cases import (
    CLUSTER,
    EXAMPLES,
    GROUP,
    MACHINE,
    POOL,
    REFUSED,
    TEMPLATE,
    minimal,
    network,
)
from tests.support.self_managed import SelfManagedCluster, deleted, name_of
from tests.unit.selfmanaged.assembling import assembled, bodies, cluster_with, errors

WITHOUT_EFFECT = re.compile(
    # Outputs, and what CAPZ records.
    r"spec\.(controlPlaneEndpoint\.host|providerIDList|networkSpec\.vnet\.(id|tags))"
    r"|.*(LB|securityGroup|routeTable|natGateway)\.id"
    # An identity is found by name and namespace.
    r"|spec\.identityRef\.(apiVersion|kind|uid|resourceVersion|fieldPath)"
    # These have one valid value.
    r"|.*(LB\.sku|OutboundLB\.type|strategy\.type|diffDiskSettings\.option)"
    r"|spec\.networkSpec\.apiServerLB\.frontendIPsCount"
)
PARSERS = {CLUSTER: site.parse, MACHINE: azure_machine.parse, POOL: azure_machine_pool.parse}


def leaves_of(kind):
    return leaves(shape_of(SELF_MANAGED_KINDS[kind].spec), "spec")


def test_the_types_have_exactly_capzs_fields(reference_dir):
    with (reference_dir / "capz" / "self-managed-fields.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    capz = {
        (row["kind"], row["path"]): (
            row["type"],
            set(row["enum"].split(",")) - {""},
            row["default"],
        )
        for row in rows
    }
    forms = {"list": "array", "map": "object", "block": "object"}
    assert capz == {
        (kind, path): (
            forms.get(shape.form, shape.form),
            set(shape.enum),
            "" if shape.default is None else json.dumps(shape.default),
        )
        for kind in SELF_MANAGED_KINDS
        for path, shape in leaves_of(kind).items()
    }


def test_every_field_is_described():
    found = (each for kind in SELF_MANAGED_KINDS for each in leaves_of(kind).items())
    assert [path for path, shape in found if not shape.description] == []


@pytest.mark.parametrize("obj", EXAMPLES, ids=lambda obj: f"{obj['kind']}/{name_of(obj)}")
def test_the_examples_are_valid_and_assemble(obj):
    assert validate(obj) == []
    assert errors(assembled(obj)) == ""


def test_an_invalid_object_from_another_crd_stalls_and_names_the_field():
    for obj, field in REFUSED:
        if obj["kind"] != TEMPLATE and field != "metadata.name":
            assert re.match(rf"InvalidSpec: {obj['kind']} \S+: \S*{field}", errors(assembled(obj)))


def outcome(obj):
    """What is declared, apart from whether it is valid."""
    cluster, own = cluster_with(obj)
    cluster.add_template("workers")
    part = cluster.desired(own).primary
    # Any violation withholds a machine's or a pool's own azure.json.
    unstable = set() if obj["kind"] == CLUSTER else {"cloud_configs"}
    return part.resources, part.self_managed.model_dump(exclude=unstable), part.credential


def variants(obj, path, shape):
    """The object with other values of the field, as far as they have the right form."""
    for value in (*other_values(shape, value_at(obj, path)), None):
        variant = with_value(obj, path, value)
        if not PARSERS[obj["kind"]](variant).dropped:
            yield variant


@pytest.mark.parametrize("kind", [CLUSTER, MACHINE, POOL])
def test_every_field_takes_effect_or_is_unsupported_or_explained(kind):
    unsupported = tuple(
        f"spec.{each.path}"
        for each in UNSUPPORTED
        if each.kind.name == kind and each.path != "networkSpec.apiServerLB"
    )
    examples = [(obj, outcome(obj)) for obj in EXAMPLES if obj["kind"] == kind]
    ignored = {
        path
        for path, shape in leaves_of(kind).items()
        if not path.startswith(unsupported)
        and not WITHOUT_EFFECT.fullmatch(path)
        and not any(
            outcome(variant) != before
            for obj, before in examples
            if value_at(obj, path) is not None
            for variant in variants(obj, path, shape)
        )
    }
    assert (
        ignored
        == {
            CLUSTER: set(),
            MACHINE: set(),
            # An output, and a check against the cluster's.
            POOL: {"spec.providerID", "spec.location"},
        }[kind]
    )


_WINDOWS = {"osDisk": {"osType": "Windows"}}
_OWN_FRONTEND = {"frontendIPs": [{"publicIP": {"name": "mine"}}]}
_IPV6 = {"cidrBlocks": ["10.0.0.0/8", "fd00::/56"]}
UNSUPPORTED_SPECS = [
    (CLUSTER, {"bastionSpec": {"azureBastion": {}}}),
    (CLUSTER, network(subnets=[{"name": "AzureBastionSubnet", "role": "bastion"}])),
    (CLUSTER, network(vnet={"peerings": [{"remoteVnetName": "hub"}]})),
    (CLUSTER, {"extendedLocation": {"name": "losangeles", "type": "EdgeZone"}}),
    (CLUSTER, network(vnet=_IPV6)),
    (CLUSTER, network(subnets=[{"role": "node", **_IPV6}])),
    (CLUSTER, network(apiServerLB={"frontendIPs": [{"publicIP": {}}, {"privateIP": "10.0.0.9"}]})),
    (CLUSTER, network(nodeOutboundLB=_OWN_FRONTEND)),
    (CLUSTER, network(apiServerLB={"type": "Internal"}, controlPlaneOutboundLB=_OWN_FRONTEND)),
    (MACHINE, _WINDOWS),
    (MACHINE, {"virtualMachineScaleSetID": f"{GROUP}/providers/Microsoft.Compute/scaleSets/a"}),
    (POOL, {"template": _WINDOWS}),
    (POOL, {"orchestrationMode": "Flexible"}),
]


@pytest.mark.parametrize(("row", "case"), list(zip(UNSUPPORTED, UNSUPPORTED_SPECS, strict=True)))
def test_an_unsupported_field_is_accepted_and_stalls_by_name(row, case):
    obj = minimal(*case)
    cluster, own = cluster_with(obj)
    (problem,) = cluster.desired(own).primary.problems

    assert validate(obj) == []
    assert problem.reason == "Unsupported"
    assert re.sub(r"\[\d\]", "[]", problem.message).startswith(
        f"{obj['kind']} demo: spec.{row.path}:"
    )
    assert bool(errors(cluster.desired(cluster.add_machine("other")))) == row.affects_machines


def test_every_path_that_we_send_is_in_the_sdk_with_that_type():
    from azure.mgmt.compute import models as compute
    from azure.mgmt.network import models as net
    from azure.mgmt.resource.resources.models import ResourceGroup

    models = {
        Kind.GROUP: ResourceGroup,
        Kind.VNET: net.VirtualNetwork,
        Kind.SUBNET: net.Subnet,
        Kind.SECURITY_GROUP: net.NetworkSecurityGroup,
        Kind.ROUTE_TABLE: net.RouteTable,
        Kind.PUBLIC_IP: net.PublicIPAddress,
        Kind.NAT_GATEWAY: net.NatGateway,
        Kind.LOAD_BALANCER: net.LoadBalancer,
        Kind.INBOUND_NAT_RULE: net.InboundNatRule,
        Kind.PRIVATE_ENDPOINT: net.PrivateEndpoint,
        Kind.NETWORK_INTERFACE: net.NetworkInterface,
        Kind.AVAILABILITY_SET: compute.AvailabilitySet,
        Kind.VIRTUAL_MACHINE: compute.VirtualMachine,
        Kind.VM_EXTENSION: compute.VirtualMachineExtension,
        Kind.DISK: compute.Disk,
        Kind.SCALE_SET: compute.VirtualMachineScaleSet,
    }
    cluster = SelfManagedCluster(spec=network(nodeOutboundLB={}))
    cluster.provision(zones=())
    others = [cluster.add_machine("cp", control_plane=True), cluster.add_pool("pool")]
    seen = set()
    for desired in (*map(assembled, EXAMPLES), *map(cluster.desired, others)):
        for ref, body in bodies(desired).items():
            seen.add(ref.kind)
            if ref.kind in models:
                assert unknown_paths(body, models[ref.kind], ref.kind) == []
    # These are written by ID, with no SDK of their own.
    by_id = {Kind.PRIVATE_DNS_ZONE, Kind.PRIVATE_DNS_LINK, Kind.PRIVATE_DNS_RECORD}
    assert seen == {*models, *by_id, Kind.ROLE_ASSIGNMENT}


@pytest.mark.parametrize("template", ["default", "machinepool"])
def test_capzs_templates_are_valid_and_assemble(reference_dir, template):
    text = (reference_dir / "capz" / f"cluster-template-{template}.yaml").read_text()
    text = re.sub(r"\$\{(CLUSTER_NAME|AZURE_SUBSCRIPTION_ID)\}", "demo", text)
    text = re.sub(r"\$\{\w+\}", "demo", re.sub(r"\$\{\w+:[=-]([^}]*)\}", r"\1", text))
    objects = list(yaml.safe_load_all(text))
    (identity,) = (obj for obj in objects if obj["kind"] == "AzureClusterIdentity")
    own = [obj for obj in objects if obj["kind"] in SELF_MANAGED_KINDS]
    cluster = SelfManagedCluster()
    cluster.identity, cluster.azure_cluster = identity, own[0]
    cluster.templates = [obj for obj in own if obj["kind"] == TEMPLATE]
    for obj in own[1:]:
        is_pool = obj["kind"] == POOL
        added = (cluster.add_pool if is_pool else cluster.add_machine)(name_of(obj))
        added["spec"] = obj["spec"] if is_pool else obj["spec"]["template"]["spec"]

    assert [validate(obj) for obj in own] == [[]] * 3
    states = [cluster.desired(obj, TRUSTING) for obj in (None, *cluster.machines, *cluster.pools)]
    assert list(map(errors, states)) == [""] * 3
    assert len(states[0].resources) == 11
    secrets = {c.secret for state in states for c in state.primary.self_managed.cloud_configs}
    assert secrets == set(re.findall(r"\S+-azure-json", text))


JUNK = st.sampled_from(
    [
        *(None, "", "a/../b", "é\0", "x" * 300, "10.0.0.0/33", "::/0", "50%", "Internal"),
        *(0, -1, 2**70, 1.5, True, [], [None], [{}], [[1]], ["a"]),
        *({}, {"a": None}, {"name": 1}, {"spec": []}),
    ]
)


def places(value):
    """Each container with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(EXAMPLES),
    st.randoms(use_true_random=True),
    st.lists(JUNK, min_size=1, max_size=6),
)
def test_any_input_assembles_into_safe_addresses(obj, random, junk):
    cluster, own = cluster_with(copy.deepcopy(obj))
    cluster.add_template("workers")
    if own["kind"] != CLUSTER:
        cluster.bootstrap(own)
    if own["kind"] == POOL:
        deleted(cluster.add_pool_machine(own, 0))
    objects = cluster.objects(own)
    for value in junk:
        target = random.choice([own, random.choice(list(cluster))])
        container, key = random.choice(list(places(target)))
        if (container, key) != (target, "kind"):
            container[key] = copy.deepcopy(value)

    desired = assemble(objects, TRUSTING)

    assert Desired.model_validate_json(desired.model_dump_json()).digest == desired.digest
    for key, resource in desired.resources.items():
        assert not re.search(r"\.\.|//|[?#%\s]", key)
        assert set(resource.depends_on) <= desired.resources.keys()
    assert all(each.field.startswith("spec") for each in warnings(own))

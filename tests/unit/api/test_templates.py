"""The template kinds, and the desired state of the objects that core generates from them."""

import re

import pytest

from cluster_model.api import validate, with_defaults
from cluster_model.api.shape import leaves, shape_of
from cluster_model.api.templates import template_kinds
from cluster_model.crds import definitions
from cluster_model.frontends import topology
from cluster_model.resources.refs import Kind
from tests.support.api.examples import (
    CONTROL_PLANE,
    EXAMPLES,
    POOL,
    desired,
    example_with,
    leaves_of,
    manifest,
    minimal,
    reasons,
    with_value,
)
from tests.support.manifests import merged
from tests.support.topology import AS_CAPZ_STORES, generated, template_of

OUTPUTS = {"controlPlaneEndpoint": None, "providerIDList": None}
FLEET = {"fleetsMember": {"managerName": "fleet", "managerResourceGroup": "fleets"}}


def control_plane_of(cluster_name="demo", **spec):
    """The part of a control plane that has core's default name."""
    objects = manifest(name=cluster_name)
    template = with_defaults(
        template_of(objects.control_plane, **{"resourceGroupName": None} | spec)
    )
    item = generated(template, f"{cluster_name[:57]}-x7k2p", cluster_name)
    assert validate(item) == []
    objects.cluster["spec"]["topology"] = {"class": "aks"}
    return desired(objects, control_plane=merged(item, {"metadata": {"namespace": "team"}}))


def pool_of(topology_name, status=None, **spec):
    objects = manifest()
    template = with_defaults(template_of(objects.pools["pool1"], **{"name": None} | spec))
    item = generated(template, "demo-pool1", "demo", topology_name) | {"status": status}
    assert validate(item) == []
    control_plane = generated(template_of(objects.control_plane), "demo", "demo")
    pools = [objects.pools["pool0"], item]
    return desired(objects, control_plane=control_plane, pools=pools).pools["demo-pool1"]


def keywords(schema, path=""):
    """What decides how server-side apply merges, by path."""
    merging = ("x-kubernetes-list-type", "x-kubernetes-list-map-keys")
    found = {path: [schema.get(key) for key in ("type", *merging)]}
    for name, child in schema.get("properties", {}).items():
        found |= keywords(child, f"{path}.{name}")
    return found | (keywords(schema["items"], f"{path}[]") if "items" in schema else {})


@pytest.mark.parametrize("kind", template_kinds().values(), ids=lambda kind: kind.name)
def test_a_template_has_every_field_but_the_outputs(kind):
    own = leaves(shape_of(kind.spec).fields["template"].fields["spec"], "spec")
    plain = leaves(shape_of(kind.generates.spec), "spec")
    assert own.keys() - {"spec"} == {path for path in plain if path.split(".")[1] not in OUTPUTS}


def test_each_template_crd_matches_that_of_its_kind():
    crds = {crd["spec"]["names"]["kind"]: crd for crd in definitions(core=False)}
    assert len(template_kinds()) == 6
    for name, kind in template_kinds().items():
        own, plain = crds[name], crds[kind.generates.name]
        assert own["metadata"]["labels"] == plain["metadata"]["labels"]
        for version, of_plain in zip(*(c["spec"]["versions"] for c in (own, plain)), strict=True):
            assert (version["name"], version["storage"]) == (of_plain["name"], of_plain["storage"])
            fields = version["schema"]["openAPIV3Schema"]["properties"]
            assert "status" not in fields
            spec = fields["spec"]["properties"]["template"]["properties"]["spec"]
            plain_spec = of_plain["schema"]["openAPIV3Schema"]["properties"]["spec"]
            assert keywords(spec).items() <= keywords(plain_spec).items()


def test_any_valid_object_makes_a_valid_template():
    items = [item for item in EXAMPLES if f"{item['kind']}Template" in template_kinds()]
    assert {CONTROL_PLANE, POOL} <= {item["kind"] for item in items}
    assert [v for item in items for v in validate(template_of(item, **OUTPUTS))] == []


def test_a_template_takes_placeholders_but_no_unknown_field():
    placeholders = {"location": "set_by_a_patch", "version": None, "identityRef": {"name": ""}}
    assert validate(template_of(minimal(CONTROL_PLANE), **placeholders)) == []
    [violation] = validate(template_of(minimal(POOL), maxPod=30))
    assert str(violation) == "spec.template.spec.maxPod: is not a field; did you mean maxPods?"


@pytest.mark.parametrize("kind", [CONTROL_PLANE, POOL])
def test_an_empty_name_or_id_means_the_same_as_none(kind):
    objects = manifest()

    def state(item):
        if violations := validate(item):
            return {violation.field for violation in violations}
        item = item | {"metadata": {"name": "demo"}}
        replaced = {"control_plane": item} if kind == CONTROL_PLANE else {"pools": [item]}
        return desired(objects, **replaced).digest

    paths = [
        path
        for path, shape in leaves_of(kind).items()
        if shape.form == "string" and shape.nullable and re.search(r"(Name|name|ID|Group)$", path)
    ]
    assert paths
    differing = [
        path
        for path in paths
        if (item := example_with(kind, path))
        and state(with_value(item, path, "")) != state(with_value(item, path, None))
    ]
    assert differing == []


def test_a_template_as_capz_stored_it_gives_capzs_names():
    part = control_plane_of(**AS_CAPZ_STORES | {"sshPublicKey": None}).primary
    assert reasons(part) == []
    assert [(each.ref.group, *each.ref.names) for each in part.resources] == [
        ("demo",),
        ("demo", "demo-x7k2p"),
        ("demo", "demo-x7k2p", "demo-control-plane"),
        ("demo", "demo-x7k2p"),
    ]


@pytest.mark.parametrize("length", [4, 29, 30, 50, 51, 63])
def test_default_names_fit_azures_limits_and_stay_apart(length):
    def names(cluster_name):
        part = control_plane_of(cluster_name, **FLEET).primary
        assert reasons(part) == []
        defaults = part.cluster.defaults["properties"]
        assert len(defaults["dnsPrefix"]) <= 54
        assert len(part.of_kind(Kind.VNET)[0].ref.name) <= 63
        return defaults["nodeResourceGroup"], part.of_kind(Kind.FLEET_MEMBER)[0].ref.name

    name = "c" * length
    (group, member), others = names(name), names(name[:-1] + "d")
    assert len(group) <= 80
    assert len(member) <= 50
    assert {group, member}.isdisjoint(others)
    # What fits is CAPZ's name.
    assert (group == f"MC_{name}_{name}-x7k2p_westeurope") == (length <= 29)
    assert (member == name) == (length <= 50)


@pytest.mark.parametrize(
    ("in_topology", "in_azure"),
    [
        ("apps", "apps"),
        ("mp-0", "mp0"),
        ("1st.pool", "p1stpool"),
        ("general-purpose-a", "general[a-z0-9]{5}"),
    ],
)
def test_a_pool_with_no_name_takes_its_name_in_the_topology(in_topology, in_azure):
    part = pool_of(in_topology)
    assert reasons(part) == []
    assert re.fullmatch(in_azure, part.resource.ref.name)
    assert pool_of(in_topology, name="given").resource.ref.name == "given"


def test_long_pool_names_stay_apart():
    first, second = (pool_of(f"general-purpose-{end}").resource.ref for end in "ab")
    assert first != second


def test_a_pool_that_exists_keeps_its_name_if_its_label_changes():
    assert pool_of("other", {"resourceID": "/agentPools/apps"}).resource.ref.name == "apps"


def test_an_error_in_a_generated_object_names_its_template():
    [problem] = pool_of("windows-apps", osType="Windows").problems
    assert "at most 6 characters" in problem.message
    assert "in AzureManagedMachinePoolTemplate demo-pool1" in problem.message


def test_an_empty_name_outside_a_class_needs_a_valid_object_name():
    objects = manifest(pools={"pool0": {}, "pool1": {"name": ""}})
    [problem] = desired(objects).pools["demo-pool1"].problems
    assert "spec.name: is required" in problem.message
    assert topology.pool_name(objects.pools["pool1"]) == ""

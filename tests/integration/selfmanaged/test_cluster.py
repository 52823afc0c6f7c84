"""An AzureCluster from creation to deletion, with the real activities against the simulator."""

import base64
import json

import pytest

from cluster_model.contract import bridge_calls
from cluster_model.contract.gates import Gate
from cluster_model.contract.step_class import StepClass
from cluster_model.engine.state import reducer
from cluster_model.engine.steps import Step
from cluster_model.resources import live
from tests.support.manifests import merged

INTERNAL = {"networkSpec": {"apiServerLB": {"type": "Internal"}}}
NSG, BALANCER, ADDRESS = "demo-controlplane-nsg", "demo-public-lb", "pip-demo-apiserver"
WEB = {"name": "web", "description": "Web", "protocol": "Tcp", "direction": "Inbound"} | {
    "priority": 300,
    "source": "*",
    "sourcePorts": "*",
    "destination": "*",
    "destinationPorts": "443",
}


def with_rules(*rules):
    control_plane = {"name": "control-plane-subnet", "role": "control-plane"}
    control_plane["securityGroup"] = {"securityRules": list(rules)}
    return {"subnets": [control_plane, {"name": "node-subnet", "role": "node"}]}


def members(world, name, field):
    return {each["name"]: each for each in world.live(name)["properties"][field]}


def add_member(world, name, field, member):
    body = world.live(name)
    body["properties"][field].append(member)
    world.azure.put(body["id"], body)


def others_rule(world):
    rule = members(world, NSG, "securityRules")["allow_ssh"]
    return {"name": "k8s-azure-lb", "properties": rule["properties"] | {"priority": 500}}


async def test_it_is_created_stays_quiet_and_goes_in_one_call(world):
    driver, writes = world.driver(), world.writes_from_now()
    await world.settles()

    assert len(writes()) == len(set(writes())) == 11
    assert world.azure.refused() == []
    report, address = driver.report(), world.live(ADDRESS)
    assert (report.provisioned, report.phase, report.self_managed.port) == (True, "Ready", 6443)
    assert report.host == address["properties"]["dnsSettings"]["fqdn"]
    assert report.self_managed.failure_domains == {"1": True, "2": True, "3": True}
    assert sorted(address["zones"]) == ["1", "2", "3"]
    assert {each.type for each in report.conditions if each.status != "True"} == {
        *("Reconciling", "Stalled", "Paused")
    }
    assert await world.sweep() == {}

    driver.forget()
    await world.settles_with_no_write()
    writes = world.writes_from_now()
    world.delete()
    await world.settles()
    assert (writes(), world.resources()) == (["DELETE demo"], {})


async def test_independent_resources_are_created_side_by_side_after_one_save(world):
    driver = world.driver()
    await world.run_until(lambda: any("public IP" in summary for summary, _ in driver.classes))

    started = {step.call.ref.name for step in driver.plan.steps if step.is_write}
    assert {"demo-vnet", NSG, "demo-node-nsg", "demo-node-routetable", ADDRESS} < started
    await world.run_until(lambda: len(driver.classes) == 11)
    saves = [each for each in driver.payloads if isinstance(each, bridge_calls.SaveLedger)]
    assert [len(each.ledger.entries) for each in saves] == [11]


async def test_an_internal_load_balancer_gets_a_private_zone(new_world):
    world = await new_world(spec=INTERNAL)
    await world.settles()

    assert world.driver().report().host == "apiserver.demo.capz.io"
    assert world.live("apiserver")["properties"]["aRecords"] == [{"ipv4Address": "10.0.0.100"}]
    assert ADDRESS not in world.resources()
    assert await world.sweep() == {}
    world.check_for_drift()
    await world.settles_with_no_write()
    world.delete()
    await world.settles()
    assert world.resources() == {}


async def test_rules_come_and_go_by_name_and_those_of_others_stay(world):
    await world.settles()
    add_member(world, NSG, "securityRules", others_rule(world))
    writes = world.writes_from_now()

    world.edit(networkSpec=with_rules(WEB))
    await world.settles()
    usual = {"allow_ssh", "allow_apiserver", "k8s-azure-lb"}
    assert members(world, NSG, "securityRules").keys() == usual | {"web"}

    world.edit(networkSpec=with_rules())
    await world.settles()
    assert members(world, NSG, "securityRules").keys() == usual
    assert writes() == [f"PUT {NSG}"] * 2


async def test_a_rule_that_is_removed_after_an_unanswered_create_goes(world):
    world.edit(networkSpec=with_rules(WEB))
    world.azure.fault("PUT", f"/{NSG}$", drop=True)
    await world.run_until(lambda: any(key.endswith(NSG) for key in world.driver().state.backoffs))

    world.edit(networkSpec=with_rules())
    await world.settles()

    assert "web" not in members(world, NSG, "securityRules")


async def test_no_create_starts_while_a_save_records_it_as_never_sent(world):
    """After a loss of state, that record would make the resource someone else's."""
    driver = world.driver()

    def writes():
        return [s for s in driver.engine.plan(driver.state, driver.now()).steps if s.is_write]

    await world.run_until(writes)
    saved = driver.state.saved
    entries = {key: each.model_copy(update={"unsent": True}) for key, each in saved.entries.items()}
    last = next(each for each in driver.payloads if isinstance(each, bridge_calls.SaveLedger))
    call = last.model_copy(update={"ledger": saved.model_copy(update={"entries": entries})})
    save = Step("ledger", bridge_calls.SAVE_LEDGER, call, "Save the ledger")
    reducer.on_step_started(driver.state, save, driver.now())

    assert writes() == []


async def test_an_edit_of_the_load_balancer_keeps_what_others_have_added(world):
    world.add_machine("cp-0", control_plane=True)
    await world.settles()
    probe = {"name": "theirs", "properties": {"protocol": "Tcp", "port": 80}}
    add_member(world, BALANCER, "probes", probe)

    world.edit(networkSpec={"additionalAPIServerLBPorts": [{"name": "rke", "port": 9345}]})
    await world.settles()

    assert members(world, BALANCER, "loadBalancingRules").keys() == {"LBRuleHTTPS", "rke"}
    assert members(world, BALANCER, "probes").keys() == {"HTTPSProbe", "theirs"}
    assert members(world, BALANCER, "inboundNatRules").keys() == {"cp-0"}


async def test_tags_are_patched(world):
    await world.settles()
    writes = world.writes_from_now()
    world.edit(additionalTags={"team": "a"})
    await world.settles()

    assert {write.split()[0] for write in writes()} == {"PATCH"}
    tagged = [body for body in world.resources().values() if "subnet" not in body["name"]]
    assert [body["tags"].get("team") for body in tagged] == ["a"] * len(writes())


async def test_a_subnet_that_is_no_longer_declared_goes_with_its_gateway(world):
    subnets = world.objects.azure_cluster["spec"]["networkSpec"]["subnets"]
    await world.settles()
    before = world.resources().keys()
    subnets.append({"name": "more", "role": "node"})
    await world.settles()
    added = world.resources().keys() - before

    writes = world.writes_from_now()
    subnets.pop()
    await world.settles()

    assert writes() == ["DELETE more", "DELETE demo-node-natgw-2", "DELETE pip-demo-node-natgw-2"]
    assert len(added) == 3
    assert len(world.driver().state.saved.entries) == 11


@pytest.mark.parametrize("policy", ["Correct", "Report"])
async def test_drift_is_found_by_the_sweep_and_corrected_or_reported(world, policy):
    world.annotate(drift_policy=policy)
    await world.settles()
    group = world.live(NSG)
    world.azure.put(group["id"], merged(group, {"properties": {"securityRules": []}}))
    assert await world.sweep() == {"demo": ["read"]}

    world.check_for_drift()
    await world.settles()

    is_corrected = policy == "Correct"
    assert len(members(world, NSG, "securityRules")) == 2 * is_corrected
    assert world.driver().condition("InSync").status == str(is_corrected)
    assert any("allow_ssh" in message for message in world.driver().events("Drift"))


async def test_a_load_balancer_that_was_deleted_is_created_again(world):
    await world.settles()
    world.azure.delete(world.live(BALANCER)["id"])
    writes = world.writes_from_now()
    world.check_for_drift()
    await world.settles()

    assert writes() == [f"PUT {BALANCER}"]


async def test_it_stays_ready_while_someone_else_writes_a_resource(world):
    await world.settles()
    world.azure.fault("PUT", f"/{NSG}$", hold=True)
    add_member(world, NSG, "securityRules", others_rule(world))
    driver = world.driver()

    world.check_for_drift()
    await world.run_until(lambda: any(map(live.is_busy, driver.state.bodies.values())))

    plan = driver.replan()
    assert [step.summary for step in plan.steps] == [f"Wait for network security group {NSG}"]
    assert plan.since == {}


async def test_a_refusal_stalls_only_what_depends_on_it(world):
    world.azure.fault(
        "PUT", f"/{ADDRESS}$", times=None, status=400, code="PublicIPCountLimitReached"
    )
    await world.stalls("PublicIPCountLimitReached")
    await world.run_until(lambda: world.driver().condition("SubnetsReady").status == "True")

    assert not world.driver().report().provisioned
    assert BALANCER not in world.resources()
    world.azure.clear_faults()
    await world.settles()


@pytest.mark.parametrize("effect", [{"drop": True}, {"fail": "InternalError"}])
async def test_each_write_survives_a_fault(world, effect):
    for name in ("demo-vnet", NSG, ADDRESS, "node-subnet", BALANCER):
        world.azure.fault("PUT", f"/{name}$", **effect)
    await world.settles()

    states = [body["properties"]["provisioningState"] for body in world.resources().values()]
    assert states == ["Succeeded"] * 11
    world.azure.fault("DELETE", "/demo$", **effect)
    world.delete()
    await world.settles()
    assert world.resources() == {}


async def test_azure_json_comes_first_and_follows_the_credential(world):
    template = world.objects.add_template("workers")
    driver = world.driver()

    def secret():
        found = world.secrets.get("Secret", "workers-azure-json")
        return found and json.loads(base64.b64decode(found["data"]["azure.json"]))

    world.azure.fault("PUT", "/demo$", times=None, status=403, code="RequestDisallowedByPolicy")
    await world.stalls("RequestDisallowedByPolicy")
    assert secret()["aadClientSecret"] == world.objects.client_secret
    assert driver.report().secrets == ("workers-azure-json",)
    world.azure.clear_faults()
    await world.settles()
    assert driver.report().self_managed.capacities[template["metadata"]["uid"]].vcpus == 2

    world.objects.secret["stringData"]["clientSecret"] = "rotated-secret"
    world.objects.secret["metadata"]["resourceVersion"] = "2"
    await world.settles_with_no_write()
    assert secret()["aadClientSecret"] == "rotated-secret"

    world.secrets.delete("Secret", "workers-azure-json")
    assert await world.sweep() == {"demo": ["cloud-config:workers-azure-json"]}
    reducer.on_recheck(driver.state, outputs_lost=True)
    assert await driver.run()
    assert secret()
    assert "rotated-secret" not in repr(driver.payloads)


async def test_a_change_policy_holds_updates_and_the_deletion(world):
    await world.settles()
    driver, writes = world.driver(), world.writes_from_now()

    async def admit():
        await world.reaches("Held")
        assert driver.report().phase == "Waiting"
        steps = driver.report().change.steps
        driver.gate = Gate(classes=driver.gate.classes, admitted=tuple(each.id for each in steps))
        return [each.step_class for each in steps], writes()

    driver.gate = Gate(classes=(StepClass.UPDATE, StepClass.DELETE))
    world.edit(networkSpec=with_rules(WEB))
    assert await admit() == ([StepClass.UPDATE], [])
    await world.settles()
    world.delete()
    assert await admit() == ([StepClass.DELETE], [f"PUT {NSG}"])
    await world.settles()
    assert world.resources() == {}


async def test_a_write_waits_for_the_objects_to_confirm_it(world):
    await world.settles()
    driver, writes = world.driver(), world.writes_from_now()
    world.edit(networkSpec=with_rules(WEB))
    world.signal()
    world.edit(networkSpec=with_rules())
    driver.signal(lost=True)

    await world.settles()
    assert writes() == []


async def test_one_that_is_managed_elsewhere_only_gets_its_secrets(world):
    world.objects.azure_cluster["metadata"]["annotations"] = {"cluster.x-k8s.io/managed-by": "x"}
    world.objects.add_template("workers")
    await world.settles()

    assert not world.driver().report().provisioned
    assert world.secrets.get("Secret", "workers-azure-json")
    world.delete()
    await world.settles()
    assert world.azure.requests() == []

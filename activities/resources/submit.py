"""Starts one operation in Azure, unless the resource has changed since it was planned."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from http import HTTPStatus
from typing import Any

from activities.arm.client import ArmClient
from activities.arm.connection import Azure
from activities.arm.routes import ArmAction
from activities.concurrency import together
from activities.errors import FailureError, fail
from activities.resources import counts, subnets
from activities.resources.kubeconfig import authority_of
from activities.resources.reads import extract, read, read_source, storable
from cluster_model.arm.api_versions import without_unknown_fields
from cluster_model.contract.calls import Submit, Submitted, Verb
from cluster_model.contract.failure import ErrorClass
from cluster_model.resources import live
from cluster_model.resources.live import Reading
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.resource_type import OwnedBy
from cluster_model.wire import Json

_WITH_BODY = (Verb.PUT, Verb.TAG, Verb.PATCH)
_OTHERS_CHILDREN = {
    Kind.VNET: "subnets",
    Kind.LOAD_BALANCER: "inboundNatRules",
    Kind.ROUTE_TABLE: "routes",
    Kind.SECURITY_GROUP: "securityRules",
}
"""A PUT can delete the children that it leaves out, so one that has none sends these back."""


async def submit(
    azure: Azure, call: Submit, before_sending: Callable[[], None] = lambda: None
) -> Submitted:
    """Reads the resource again, and sends the write if `may_send` allows it.

    `before_sending` may raise, to cancel the write at the last moment.
    """
    # Azure may not honour a precondition on a create, so clusters that share a resource take turns.
    is_create = call.expect == live.fingerprint(None)
    # So do the machines of a cluster, when they choose a port of its load balancer or join it.
    shared = _shared_balancer(call) or call.ref
    async with azure.lock(shared.key) if is_create else nullcontext():
        return await _submit(azure, call, before_sending)


async def _submit(azure: Azure, call: Submit, before_sending: Callable[[], None]) -> Submitted:
    ref, arm = call.ref, azure.arm(call.access, call.ref.subscription)
    needs_parent = ref.type.owned_by is OwnedBy.PARENT and ref.source == ref
    wanted = [ref, ref.parent] if needs_parent else [ref]
    if ref.kind is Kind.NETWORK_INTERFACE and (balancer := _shared_balancer(call)):
        wanted.append(balancer)  # Azure refuses to join one that is busy, as with a parent.
    fresh = await together(read_source(arm, each) for each in wanted)
    current = extract(ref, fresh[0]).body
    parent = next((reading for reading in fresh if reading.ref.kind is not ref.kind), None)
    if not may_send(call, current, parent):
        return Submitted(sent=False, readings=tuple(fresh))
    if call.expect_authority and call.expect_authority != await authority_of(arm, ref):
        return Submitted(sent=False, readings=tuple(fresh))

    body = _body(call, current)
    if body and call.verb is Verb.PUT:
        body = await _for_write_version(arm, ref, body, fresh[0])
    if body and call.copied_counts:
        body = await counts.with_current_counts(arm, ref, body, call.copied_counts)
    if call.secrets:
        assert arm.secrets
        body = await arm.secrets.added_to(body or {}, call.secrets)
    before_sending()
    gone = Submitted(sent=True, readings=(Reading(ref=ref),))
    try:
        action = ArmAction[call.verb.name]
        reply = await arm.act(action, ref, body, **_options(call, current))
    except FailureError as error:
        if call.verb is Verb.DELETE and error.absent:
            return gone
        if call.verb is Verb.ABORT and error.status == HTTPStatus.CONFLICT:
            raise fail(ErrorClass.CONFLICT, error.failure.code, error.failure.message) from error
        raise
    if call.verb is Verb.DELETE and reply.status != HTTPStatus.ACCEPTED and not reply.operation:
        return gone
    has_body = call.verb in _WITH_BODY and isinstance(reply.body, dict) and reply.body
    readings: tuple[Reading, ...] = ()
    if has_body:
        readings = (Reading(ref=ref, body=storable(ref, reply.body)),)
    if readings and not reply.operation and _has_two_versions(arm, ref):
        readings = await _read_back(arm, ref) or readings
    # Network answers a create with 201 and an update with 200.
    overwrote = ref.kind is Kind.VNET and current is None and reply.status == HTTPStatus.OK
    return Submitted(sent=True, readings=readings, operation=reply.operation, overwrote=overwrote)


def may_send(call: Submit, current: Json | None, parent: Reading | None) -> bool:
    """Whether the resource is as the plan saw it, and Azure would accept the write now."""
    if live.fingerprint(current) != call.expect:
        return False
    if current is None and call.verb is not Verb.PUT:
        return False
    if call.verb is Verb.ABORT or (call.verb is Verb.DELETE and call.ref.kind is Kind.CLUSTER):
        return True
    if parent and parent.body is None:
        return False
    if parent and call.cluster_owner not in (None, live.owner(parent.ref, parent.body)):
        return False
    parent_body = parent.body if parent else None
    if call.ref.kind is Kind.POOL and live.is_stopped(parent_body):
        return False
    if call.ref.kind is Kind.INSTANCE:
        return not live.is_being_deleted(parent_body)  # Compute deletes instances side by side.
    if call.ref.kind is Kind.INBOUND_NAT_RULE and _is_port_taken(call, parent_body):
        return False
    # A NAT gateway has `subnets` too, but those are only references.
    network = (parent_body or current) if call.ref.source.kind is Kind.VNET else None
    must_be_idle = [
        parent_body,
        None if call.verb is Verb.DELETE else current,
        *live.pools_of(current).values(),
        # Unlike the pools of a cluster, the subnets of a network take one write at a time.
        *live.subnets_of(network).values(),
    ]
    return not any(map(live.is_busy, must_be_idle))


def _shared_balancer(call: Submit) -> Ref | None:
    """Returns the load balancer of the NAT rule that the write is for, or that it refers to."""
    if call.ref.kind is Kind.INBOUND_NAT_RULE:
        return call.ref.parent
    if call.ref.kind is not Kind.NETWORK_INTERFACE:
        return None
    for each in live.prop(call.body, "ipConfigurations") or ():
        for rule in live.prop(each, "loadBalancerInboundNatRules") or ():
            _, _, subscription, _, group, *_, name, _, _ = rule["id"].split("/")
            return Ref(
                kind=Kind.LOAD_BALANCER, subscription=subscription, group=group, names=(name,)
            )
    return None


def _is_port_taken(call: Submit, balancer: Json | None) -> bool:
    def frontend(rule: Json | None) -> tuple[Any, str]:
        address = str(live.prop(rule, "frontendIPConfiguration", "id")).lower()
        return live.prop(rule, "frontendPort"), address

    rules = live.prop(balancer, "inboundNatRules") or ()
    others = (rule for rule in rules if rule["name"].lower() != call.ref.name.lower())
    return call.verb is Verb.PUT and frontend(call.body) in map(frontend, others)


def _body(call: Submit, current: Json | None) -> Json | None:
    if call.verb not in _WITH_BODY:
        return None
    body = call.body or {}
    children = _OTHERS_CHILDREN.get(call.ref.kind, "")
    existing = live.prop(current, children)
    if call.verb is Verb.PUT and existing and live.prop(body, children) is None:
        body = body | {"properties": body.get("properties", {}) | {children: existing}}
    return subnets.writable(call.ref.kind, body)


def _has_two_versions(arm: ArmClient, ref: Ref) -> bool:
    return arm.version_for(ArmAction.PUT, ref.kind) != arm.version_for(ArmAction.GET, ref.kind)


async def _for_write_version(arm: ArmClient, ref: Ref, body: Json, source: Reading) -> Json:
    """Returns the body without what it repeats from a reading with another api-version."""

    def bodies_in(reading: Reading) -> list[Json]:
        # A new pool may be a copy of any other, as in a rotation.
        if ref.type.listing:
            return list(live.listed(ref.kind, reading.body).values())
        return [reading.body] if reading.body else []

    if not (ref.type.echoed and _has_two_versions(arm, ref) and bodies_in(source)):
        return body
    shown = await read_source(arm, ref, version=arm.version_for(ArmAction.PUT, ref.kind))
    if not bodies_in(shown):
        raise fail(ErrorClass.CONFLICT, "Busy", f"The {ref.source} has just changed")
    return without_unknown_fields(body, bodies_in(source), bodies_in(shown))


async def _read_back(arm: ArmClient, ref: Ref) -> tuple[Reading, ...]:
    """Returns the resource as later reads will show it. A failed read does not fail the write."""
    with suppress(FailureError):
        reading = await read(arm, ref)
        return (reading,) if reading.body else ()
    return ()


def _options(call: Submit, current: Json | None) -> dict[str, Any]:
    if call.verb is Verb.DELETE and call.ref.kind is Kind.POOL:
        return {"ignore_pod_disruption_budget": False}
    if call.verb is Verb.DELETE and call.ref.kind is Kind.VIRTUAL_MACHINE:
        return {"force_deletion": True}  # Its node has been drained, so it needs no shutdown.
    if call.verb is Verb.PUT and current is None and call.ref.type.api.conditional_create:
        return {"headers": {"If-None-Match": "*"}}
    if call.verb in _WITH_BODY and (etag := live.etag(current)):
        return {"headers": {"If-Match": etag}}
    return {}

"""User-assigned identities and their federated credentials.

Every write is synchronous, and neither type has a `provisioningState`.
"""

import re
import uuid

from azure_sim import store
from azure_sim.cloud import Cloud
from azure_sim.durations import CREDENTIAL_WRITE
from azure_sim.infrastructure import catalog
from azure_sim.routing import Router
from azure_sim.store import Resource
from azure_sim.wire import (
    GROUP,
    Call,
    Json,
    Reply,
    arm_error,
    bad_request,
    dig,
    gateway_error,
)

routes = Router()
_TYPE = "Microsoft.ManagedIdentity/userAssignedIdentities"
_IDENTITY = f"{GROUP}/providers/{_TYPE}/{{identity}}"
_CREDENTIAL = _IDENTITY + "/federatedIdentityCredentials/{name}"
_MAX_CREDENTIALS = 20
# In real seconds, so that requests which are sent together overlap at any speed.
_SHORTEST_WRITE = 0.05


def view(identity: Resource) -> Json:
    return {"tags": {}} | identity.body


@routes.on("PUT", _IDENTITY)
def put_identity(cloud: Cloud, call: Call) -> Reply:
    group, sent, current = cloud.group(call), call.json(), cloud.resources.get(call.path)
    region = catalog.region_of_write(sent, current)
    _check_name("User assigned identity", call["identity"], 128)
    identity = current or _new_identity(call, group, region)
    cloud.set_tags(identity, sent.get("tags"))
    cloud.resources.save(identity)
    group.hidden["had_identities"] = True
    cloud.resources.save(group)
    return _written(view(identity), created=current is None)


@routes.on("GET", _CREDENTIAL)
def get_credential(cloud: Cloud, call: Call) -> Reply:
    _parent(cloud, call)
    if credential := cloud.resources.get(call.path):
        return Reply(200, credential.body)
    raise arm_error(404, "NotFound", f"Federated identity credential {call['name']} was not found.")


@routes.on("PUT", _CREDENTIAL)
def put_credential(cloud: Cloud, call: Call) -> Reply:
    identity, current = _parent(cloud, call), cloud.resources.get(call.path)
    _check_name("Federated Identity Credential", call["name"], 120)
    props = _credential_properties(call.json().get("properties"))
    _check_idle(call, identity)
    collection = f"{identity.id}/federatedIdentityCredentials"
    others = [other for other in cloud.resources.children(collection) if other is not current]
    if any(all(other.props[n] == props[n] for n in ("issuer", "subject")) for other in others):
        message = "Issuer and subject combination already exists for this Managed Identity."
        raise arm_error(400, "Conflict", message)
    if len(others) >= _MAX_CREDENTIALS:
        raise bad_request(f"An identity can have at most {_MAX_CREDENTIALS} federated credentials.")
    credential = Resource(current.id if current else f"{collection}/{call['name']}", {})
    credential.body = {
        "id": credential.id,
        "name": credential.name,
        "type": store.type_of(credential.id),
        "properties": props,
    }
    cloud.resources.save(credential)
    return _delay_reply(cloud, call, identity, _written(credential.body, created=current is None))


@routes.on("DELETE", _CREDENTIAL)
def delete_credential(cloud: Cloud, call: Call) -> Reply:
    identity = _parent(cloud, call)
    if (credential := cloud.resources.get(call.path)) is None:
        return Reply(204)
    _check_idle(call, identity)
    cloud.resources.remove(credential)
    return _delay_reply(cloud, call, identity, Reply(200))


def _new_identity(call: Call, group: Resource, region: str) -> Resource:
    scope = group.id.replace("/resourceGroups/", "/resourcegroups/")
    identity_id = f"{scope}/providers/{_TYPE}/{call['identity']}"
    # An identity that is made again under the same name is another principal.
    ids = {"principalId": str(uuid.uuid4()), "clientId": str(uuid.uuid4())}
    body = {
        "location": region,
        "id": identity_id,
        "name": call["identity"],
        "type": _TYPE,
        "properties": {"tenantId": call.tenant_id, **ids},
    }
    return Resource(identity_id, body, {"created": call.now})


def _written(body: Json, *, created: bool) -> Reply:
    # This Location is the resource's own path, with no host. It is not an operation to poll.
    return Reply(201, body, {"Location": body["id"]}) if created else Reply(200, body)


def _parent(cloud: Cloud, call: Call) -> Resource:
    cloud.group(call)
    if identity := cloud.resources.get(call.path.rsplit("/", 2)[0]):
        return identity
    message = f"The parent resource '{call['identity']}' could not be found."
    raise gateway_error(404, "ParentResourceNotFound", message)


def _credential_properties(sent: object) -> Json:
    """Returns a credential's properties, or raises."""
    props = {name: dig(sent, name) for name in ("issuer", "subject", "audiences")}
    if not all(props.values()):
        raise bad_request(
            "Federated Identity Credential must specify 'issuer', 'subject' and 'audience'."
        )
    if not isinstance(props["audiences"], list) or len(props["audiences"]) != 1:
        raise bad_request("Federated identity credentials must have exactly one audience.")
    for text in (props["issuer"], props["subject"], *props["audiences"]):
        if not isinstance(text, str) or len(text) > 600:
            raise bad_request(
                "The issuer, subject and audience are strings of at most 600 characters."
            )
    return props


def _check_name(what: str, name: str, longest: int) -> None:
    if not re.fullmatch(rf"[a-zA-Z0-9][\w-]{{2,{longest - 1}}}", name, re.ASCII):
        raise bad_request(
            f"{what} name '{name}' is invalid. It must be 3-{longest} letters, digits, '_' and "
            "'-', and start with a letter or digit."
        )


def _check_idle(call: Call, identity: Resource) -> None:
    if call.now < identity.hidden.get("busy_until", 0):
        code = "ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity"
        message = f"Another federated credential of identity {identity.name} is being written."
        raise arm_error(409, code, message)


def _delay_reply(cloud: Cloud, call: Call, identity: Resource, reply: Reply) -> Reply:
    """Delays the reply to a credential's write. The identity takes no other until it is sent."""
    reply.not_before = call.now + max(CREDENTIAL_WRITE / cloud.speed, _SHORTEST_WRITE)
    identity.hidden["busy_until"] = reply.not_before
    cloud.resources.save(identity)
    return reply

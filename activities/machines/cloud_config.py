"""The WriteCloudConfig activity: keeps a Secret with the cloud provider's azure.json."""

import base64
import json

from activities import provider_kinds
from activities.arm.connection import Azure
from activities.errors import calling_kubernetes, fail
from activities.resources.reads import read
from activities.responses import parse_json
from cluster_model.contract.calls import Exported
from cluster_model.contract.failure import ErrorClass
from cluster_model.contract.machine_calls import WriteCloudConfig
from cluster_model.contract.self_managed import ObjectRef
from cluster_model.names import CLUSTER_NAME_LABEL, MANAGED_BY_LABEL
from cluster_model.nested import dig, merged
from cluster_model.resources import live
from cluster_model.wire import Json
from plumbing.kube import SECRETS, Kube, Object

KEYS = ("control-plane-azure.json", "worker-node-azure.json", "azure.json")
_OWNED = "owned"


async def write_cloud_config(kube: Kube, azure: Azure, call: WriteCloudConfig) -> Exported:
    with calling_kubernetes(f"write Secret {call.access.key.namespace}/{call.config.secret}"):
        differed = await _write(kube, azure, call)
    return Exported(outdated=call.compare_only and differed)


async def _write(kube: Kube, azure: Azure, call: WriteCloudConfig) -> bool:
    """Returns whether the Secret was missing or different."""
    namespace, name = call.access.key.namespace, call.config.secret
    existing = await kube.get(SECRETS, namespace, name)
    if existing and dig(existing, "metadata", "labels", call.cluster_name) != _OWNED:
        return False  # The user has supplied it.
    settings = await _settings(azure, call)
    if existing and _matches(existing, settings, call.config.owner):
        return False
    if call.compare_only:
        return True
    if existing:
        await kube.replace(SECRETS, namespace, name, _with(existing, settings, call))
    else:
        await kube.create(SECRETS, namespace, _with({"metadata": {"name": name}}, settings, call))
    return True


async def _settings(azure: Azure, call: WriteCloudConfig) -> Json:
    config, settings = call.config, dict(call.config.settings)
    if ref := config.user_identity:
        identity = await read(azure.arm(call.access, ref.subscription), ref)
        if not (client_id := live.prop(identity.body, "clientId")):
            raise fail(
                ErrorClass.SLOW_RETRY,
                "IdentityNotFound",
                f"The {ref} does not exist in resource group {ref.group}",
                f"Create it, or correct `userAssignedIdentities` of {config.owner.kind} "
                f"{config.owner.name}.",
            )
        settings["userAssignedIdentityID"] = client_id
    if config.with_credential:
        credential = {
            "aadClientId": call.access.credential.client_id,
            "aadClientSecret": await azure.client_secret(call.access),
        }
        settings |= {key: value for key, value in credential.items() if value}
    return settings


def _matches(secret: Object, settings: Json, owner: ObjectRef) -> bool:
    """Whether the Secret is up to date. It compares values, so CAPZ's formatting is kept."""
    found = (parse_json(base64.b64decode(dig(secret, "data", key) or "")) for key in KEYS)
    owners = secret["metadata"].get("ownerReferences") or ()
    return all(each == settings for each in found) and any(o["uid"] == owner.uid for o in owners)


def _with(secret: Object, settings: Json, call: WriteCloudConfig) -> Object:
    owner, cluster = call.config.owner, call.cluster_name
    others = [
        each
        for each in secret["metadata"].get("ownerReferences") or ()
        if (each["kind"], each["name"]) != (owner.kind, owner.name)
    ]
    metadata = {
        "labels": {cluster: _OWNED, CLUSTER_NAME_LABEL: cluster, MANAGED_BY_LABEL: "aksflow"},
        "ownerReferences": [
            *others,
            {"apiVersion": provider_kinds.API_VERSION, **owner.model_dump()},
        ],
    }
    content = base64.b64encode(json.dumps(settings, indent=4).encode()).decode()
    return merged(secret, {"metadata": metadata, "data": dict.fromkeys(KEYS, content)})

"""Optional variations in AKS's replies that keep their meaning, such as order and letter case."""

import random
from typing import Any

from azure_sim.settings import Subscription
from azure_sim.wire import Call, Reply

EXTRA_FIELD = "futureSetting"
_UNORDERED = {"agentPoolProfiles", "availabilityZones", "nodeTaints", "authorizedIPRanges", "value"}
_CASE_INSENSITIVE = {"id", "vnetSubnetID", "podSubnetID", "vmSize"}
_MODES = {"networkPluginMode", "loadBalancerSku"}
_RUNNING_VERSION = {
    "kubernetesVersion": "currentKubernetesVersion",
    "orchestratorVersion": "currentOrchestratorVersion",
}


def apply(settings: Subscription, call: Call, reply: Reply) -> None:
    enabled = (
        settings.shuffle_lists
        or settings.change_case
        or settings.extra_field
        or settings.full_versions
    )
    if enabled and "/managedclusters" in call.path.lower():
        reply.body = _vary(settings, "", reply.body)


def _vary(settings: Subscription, name: str, value: Any) -> Any:
    if name in ("tags", "nodeLabels"):
        return value
    if isinstance(value, list):
        items = [_vary(settings, "", item) for item in value]
        if settings.shuffle_lists and name in _UNORDERED:
            random.shuffle(items)
        return items
    if isinstance(value, dict):
        body = {key: _vary(settings, key, item) for key, item in value.items()}
        for asked, running in _RUNNING_VERSION.items():
            if running in body and settings.full_versions:
                body[asked] = body[running]
            if running in body and settings.extra_field:
                body[EXTRA_FIELD] = {"mode": "Auto"}
        return body
    if settings.change_case and isinstance(value, str):
        if name in _MODES:
            return value.capitalize()
        if name in _CASE_INSENSITIVE:
            return value.lower()
    return value

"""All that the bridge may do in Kubernetes. The chart and the local stack both grant these."""

from typing import Any

_CORE = "cluster.x-k8s.io"
_PROVIDER = "infrastructure.cluster.x-k8s.io"
_CORE_KINDS = ["clusters", "machinepools"]
_PROVIDER_KINDS = ["azuremanagedcontrolplanes", "azuremanagedclusters", "azuremanagedmachinepools"]
_READ = ["get", "list", "watch"]


def _rule(group: str, resources: list[str], verbs: list[str]) -> dict[str, Any]:
    return {"apiGroups": [group], "resources": resources, "verbs": verbs}


CLUSTER_RULES = [
    _rule("", ["namespaces"], _READ),
    {
        **_rule("apiextensions.k8s.io", ["customresourcedefinitions"], ["get"]),
        "resourceNames": [f"clusters.{_CORE}"],
    },
]
"""These need a ClusterRole even when only some namespaces are watched."""

NAMESPACED_RULES = [
    _rule(_PROVIDER, _PROVIDER_KINDS, [*_READ, "patch", "delete"]),
    _rule(_PROVIDER, [f"{kind}/status" for kind in _PROVIDER_KINDS], ["patch"]),
    _rule(_PROVIDER, ["azureclusteridentities"], [*_READ, "patch"]),
    _rule(_CORE, ["clusters"], [*_READ, "patch"]),
    _rule(_CORE, ["machinepools"], [*_READ, "patch", "delete"]),
    _rule(_CORE, [f"{kind}/status" for kind in _CORE_KINDS], ["patch"]),
    # The bridge asks only for metadata, but RBAC cannot say so. The patch is for a finalizer.
    _rule("", ["secrets"], [*_READ, "patch"]),
    _rule("", ["configmaps"], _READ),
    _rule("", ["events"], ["create"]),
]

RULES = [*CLUSTER_RULES, *NAMESPACED_RULES]

"""The worker's RBAC rules in the management cluster. The chart and the local stack grant them.

It reads Secrets by name and never lists or watches them. It deletes nothing: what it writes is
owned by the control plane object, and is garbage collected with it.
"""

RULES: list[dict[str, list[str]]] = [
    {
        "apiGroups": [""],
        "resources": ["secrets", "configmaps"],
        "verbs": ["get", "create", "update"],
    },
]

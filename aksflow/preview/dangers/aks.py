"""Dangerous edits of a managed cluster or a pool, found by comparing their ARM bodies."""

from collections.abc import Iterator
from typing import Any

from aksflow.preview.dangers import open_ports
from aksflow.terminal import listed
from cluster_model.arm import diff
from cluster_model.resources import paths
from cluster_model.wire import Json

_ACCESS = "apiServerAccessProfile"
_SECURITY_FEATURES = {
    "aadProfile.enableAzureRBAC": "Azure RBAC",
    "securityProfile.azureKeyVaultKms.enabled": "the encryption of Secrets with Key Vault",
    "securityProfile.defender.securityMonitoring.enabled": "Microsoft Defender",
    "addonProfiles.azurepolicy.enabled": "Azure Policy",
    "networkProfile.networkPolicy": "the enforcement of NetworkPolicies",
}


def property_at(body: Json, path: str) -> Any:
    """The value at a dotted path below `properties`, in any letter case."""
    return diff.lookup(body, ("properties", *paths.parse(path)))


def _is_on(body: Json, path: str) -> bool:
    return bool(value := property_at(body, path)) and str(value).lower() != "none"


def _members(body: Json, path: str) -> list[str]:
    return list(map(str, found)) if isinstance(found := property_at(body, path), list) else []


def opens_the_api_server(before: Json, after: Json) -> Iterator[str]:
    was_private, is_private = (
        property_at(b, f"{_ACCESS}.enablePrivateCluster") for b in (before, after)
    )
    old, new = (_members(body, f"{_ACCESS}.authorizedIPRanges") for body in (before, after))
    if is_private:
        path = f"{_ACCESS}.enablePrivateClusterPublicFQDN"
        if was_private and property_at(after, path) and not property_at(before, path):
            yield "publishes its API server's private address in public DNS"
    elif was_private or old:
        if not new:
            yield "opens its API server to the whole internet"
        elif added := [
            each for each in new if not any(open_ports.covers(known, each) for known in old)
        ]:
            yield f"opens its API server to {listed(added)}"


def enables_local_accounts(before: Json, after: Json) -> Iterator[str]:
    if property_at(before, "disableLocalAccounts") and not property_at(
        after, "disableLocalAccounts"
    ):
        yield "turns local accounts on, whose admin certificate bypasses Entra ID"


def adds_admins(before: Json, after: Json) -> Iterator[str]:
    old, new = (_members(body, "aadProfile.adminGroupObjectIDs") for body in (before, after))
    if added := [group for group in new if group.lower() not in map(str.lower, old)]:
        yield f"gets more admin groups: {listed(added)}"


def turns_off_security(before: Json, after: Json) -> Iterator[str]:
    dropped = (
        path for path in _SECURITY_FEATURES if _is_on(before, path) and not _is_on(after, path)
    )
    return (f"turns off {_SECURITY_FEATURES[path]}" for path in dropped)


def evicts_pods(before: Json, after: Json) -> Iterator[str]:
    old, new = (_members(body, "nodeTaints") for body in (before, after))
    if added := [taint for taint in new if taint.endswith(":NoExecute") and taint not in old]:
        yield (
            f"gets the taint {listed(added)}. Pods that do not tolerate it are evicted, "
            "whatever their disruption budgets"
        )

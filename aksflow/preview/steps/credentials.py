"""Decides as whom a plan reads Azure, and what it assumes for inputs that it cannot read."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from aksflow import azure_access
from aksflow.inventory import Inventory, Key, permissive_policy
from aksflow.manifests import entry_inputs
from aksflow.preview.objects.applied import Applied
from aksflow.preview.outcome import Finding
from aksflow.terminal import listed
from cluster_model.contract.calls import Access, AzureCall, Observe
from cluster_model.contract.credentials import CredentialType
from cluster_model.contract.desired import Desired
from cluster_model.frontends import links, registry
from cluster_model.frontends.entries.inputs import CREDENTIAL_FIELD
from cluster_model.frontends.metadata import text, title
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.wire import Json
from plumbing.errors import UserError

Call = TypeVar("Call", bound=AzureCall)
Objects = TypeVar("Objects", bound=ClusterObjects)

_WITH_A_SECRET = (CredentialType.SECRET, CredentialType.CERTIFICATE)


def assemble(objects: ClusterObjects, applied: Applied) -> Desired:
    """The desired state of an AKS cluster."""
    policy = policy_for(objects)
    assumed = entry_inputs.with_placeholders(
        objects, policy.default_subscription, applied.may_exist
    )
    desired = registry.assemble(without_unusable_identity(assumed, applied), policy)
    require_subscription(objects, applied, desired)
    return desired


def policy_for(objects: ClusterObjects) -> OperatorPolicy:
    """The operator's policy that a plan assumes, with the cluster's likely subscription."""
    return permissive_policy(_default_subscription(objects))


def without_unusable_identity(objects: Objects, applied: Applied) -> Objects:
    """The objects without an identity that cannot sign in here, so the user's login is used."""
    if not _lacks_identity(objects, applied):
        return objects
    spec = {k: v for k, v in objects.control_plane["spec"].items() if k != "identityRef"}
    return replace(objects, control_plane=objects.control_plane | {"spec": spec})


def with_usable_login(call: Call, inventory: Inventory) -> Call:
    """The call, with the user's login for each credential whose Secret is not at hand."""

    def usable(access: Access) -> Access:
        credential, secret = access.credential, access.credential.secret
        is_read = secret and inventory.get(("Secret", secret.namespace, secret.name))
        if is_read and credential.type in _WITH_A_SECRET:
            return access
        return access.model_copy(update={"credential": azure_access.own_login(credential.cloud)})

    update: Json = {"access": usable(call.access)}
    if isinstance(call, Observe):
        update["other_access"] = {key: usable(each) for key, each in call.other_access.items()}
    return call.model_copy(update=update)


def assumptions(objects: ClusterObjects, applied: Applied) -> Iterator[Finding]:
    unread = [n for n in entry_inputs.needs(objects) if _is_unread(n.source, objects, applied)]
    if names := _names(n for n in unread if n.is_credential):
        yield Finding(
            "Unchecked",
            f"Cannot read {names}, so Azure is read with your login, and an entry whose owner does "
            "not show its subscription is taken to be in the cluster's.",
        )
    # Offline, the cluster is new, so nothing has been exported yet.
    values = (n for n in unread if not n.is_credential and not (n.is_exported and applied.offline))
    if names := _names(values):
        message = f"Cannot read {names}, so the plan may be wrong about the fields that it sets."
        yield Finding("Unchecked", message)


def _is_unread(key: Key, objects: ClusterObjects, applied: Applied) -> bool:
    return key not in objects.inputs and applied.may_exist(key)


def _names(needs: Iterator[entry_inputs.Need]) -> str:
    return listed(sorted({f"{need.source.kind} {need.source.name}" for need in needs}))


def _default_subscription(objects: ClusterObjects) -> str:
    recorded = text(objects.control_plane, "status", "resourceID").split("/")[2:3]
    return recorded[0] if recorded else os.environ.get("AZURE_SUBSCRIPTION_ID", "")


def require_subscription(objects: ClusterObjects, applied: Applied, desired: Desired) -> None:
    """Raises if a problem comes only from the CLI's not knowing the subscription."""
    problems = () if _default_subscription(objects) else desired.primary.problems
    if any(problem.reason == "SubscriptionRequired" for problem in problems):
        raise UserError(
            f"{title(objects.control_plane)} has no subscriptionID. Add one, or set "
            "AZURE_SUBSCRIPTION_ID to the default subscription that aksflow is set up with."
        )
    credentials = [need.source for need in entry_inputs.needs(objects) if need.is_credential]
    is_unknown = not credentials or any(_is_unread(key, objects, applied) for key in credentials)
    if is_unknown and any(CREDENTIAL_FIELD in problem.message for problem in problems):
        raise UserError(
            f"{title(objects.control_plane)} has its subscription in a Secret that cannot be read "
            "here. Add that Secret with -f, or set AZURE_SUBSCRIPTION_ID."
        )


def _lacks_identity(objects: ClusterObjects, applied: Applied) -> bool:
    """Whether the identity has no Secret, or one of the two may exist but cannot be read."""
    link = links.identity_of(objects.control_plane)
    if objects.identity and not (link := links.secret_of(objects.identity)):
        return True
    if objects.secret:
        return False
    return link is not None and applied.may_exist((link.kind, link.namespace, link.name))

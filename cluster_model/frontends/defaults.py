"""The cloud, the subscription and the resource group of a cluster that does not declare them.

A cluster that exists stays where its `status.resourceID` says, even if a default changes.
"""

from cluster_model.api import Violation
from cluster_model.frontends.metadata import text
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.wire import Json

PUBLIC_CLOUD = "AzurePublicCloud"
NO_SUBSCRIPTION = Violation(
    "spec.subscriptionID", "is required, as the operator has set no default"
)


def subscription(obj: Json, policy: OperatorPolicy) -> str:
    return _recorded_or(policy.default_subscription, obj, position=2)


def resource_group(obj: Json, cluster_name: str) -> str:
    return _recorded_or(cluster_name, obj, position=4)


def _recorded_or(default: str, obj: Json, position: int) -> str:
    """A segment of the recorded ID. The default is kept if only its letter case differs."""
    segments = text(obj, "status", "resourceID").split("/")
    recorded = segments[position] if position < len(segments) else ""
    return recorded if recorded and recorded.lower() != default.lower() else default

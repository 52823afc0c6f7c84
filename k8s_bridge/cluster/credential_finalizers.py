"""The finalizer on the Secrets that entries sign in with, which a deletion in Azure needs too."""

from cluster_model.frontends.metadata import Key, is_deleting, namespace_of
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.names import SECRET_FINALIZER
from k8s_bridge.cluster import inputs
from k8s_bridge.cluster.scope import ClusterScope
from k8s_bridge.runtime import edits
from k8s_bridge.runtime.edits import Patch
from k8s_bridge.runtime.store import Store


def needed(store: Store, scope: ClusterScope) -> list[Patch]:
    """The patches that add the finalizer. The Secret's own reconciler removes it."""
    obj, desired = scope.control_plane, scope.desired
    if not (scope.inputs and obj and desired and scope.has_finalizer) or scope.paused(obj):
        return []
    secrets = filter(None, map(store.get, sorted(inputs.credentials(desired))))
    return [
        patch
        for secret in secrets
        for patch in edits.patch(secret, edits.finalizers(secret, [SECRET_FINALIZER]))
    ]


def keeps(scope: ClusterScope, secret: Key, policy: OperatorPolicy) -> bool:
    """Whether the cluster needs the Secret, or may turn out to once all its entries can be read."""
    obj, desired = scope.control_plane, scope.desired
    if obj is None or desired is None or (is_deleting(obj) and not scope.has_finalizer):
        return False
    if secret in inputs.credentials(desired):
        return True
    is_unsure = bool(scope.unread) or desired.primary.has_unread_entries
    may_use = secret.namespace == namespace_of(obj) or policy.trusts(namespace_of(obj))
    return may_use and (secret in inputs.in_ledger(obj) or (is_unsure and secret in scope.inputs))

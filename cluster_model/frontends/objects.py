"""The objects of one cluster, as plain JSON: what the bridge and the command line assemble from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cluster_model.wire import Json


@dataclass(frozen=True)
class ClusterObjects:
    control_plane: Json
    cluster: Json | None = None
    """The Cluster whose controlPlaneRef names the control plane, as v1beta1 or v1beta2."""
    managed_cluster: Json | None = None
    machine_pools: Sequence[Json] = ()
    """Those whose clusterName is the Cluster's."""
    pools: Sequence[Json] = ()
    """AzureManagedMachinePools that those refer to, or that carry the cluster's name label."""
    identity: Json | None = None
    secret: Json | None = None
    """Only the metadata of the identity's Secret."""
    namespace_labels: Mapping[str, str] = field(default_factory=dict)
    namespace_deleting: bool = False
    unverified: frozenset[str] = frozenset()
    """The UIDs of objects that are being deleted, and were never seen alive with their owners."""


@dataclass(frozen=True)
class OperatorPolicy:
    """What the operator allows."""

    trusted_namespaces: frozenset[str] = frozenset()
    """Their identities may use the worker's credentials or another namespace's Secret. * is all."""
    default_identity: bool = False
    """Whether a trusted namespace's cluster may leave out identityRef."""
    default_subscription: str = ""

    def trusts(self, namespace: str) -> bool:
        return not self.trusted_namespaces.isdisjoint({"*", namespace})

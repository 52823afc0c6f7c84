"""The inputs of a front end: one cluster's objects as plain JSON, and the operator's policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cluster_model.frontends.metadata import Key
from cluster_model.wire import Json


@dataclass(frozen=True)
class ClusterObjects:
    control_plane: Json
    cluster: Json | None = None
    """The Cluster whose controlPlaneRef names the control plane, as v1beta1 or v1beta2."""
    managed_cluster: Json | None = None
    machine_pools: Sequence[Json] = ()
    """The MachinePools whose spec.clusterName names the Cluster."""
    pools: Sequence[Json] = ()
    """The provider's pools that those refer to, or that have the cluster-name label."""
    identity: Json | None = None
    secret: Json | None = None
    """Only the metadata of the identity's Secret."""
    namespace_labels: Mapping[str, str] = field(default_factory=dict)
    namespace_deleting: bool = False
    unverified: frozenset[str] = frozenset()
    """The UIDs of terminating objects that were never seen with their owners before deletion."""
    operations: Sequence[Json] = ()
    """The ClusterOperations that name the Cluster. The registry adds them for every front end."""
    inputs: Mapping[Key, Json] = field(default_factory=dict)
    """Those of `registry.inputs_of` that exist, each as `entries.inputs.public_part` gives it."""

    @property
    def provider_objects(self) -> list[Json]:
        """The control plane, the infrastructure object and the pools. Each may have entries."""
        return list(filter(None, [self.control_plane, self.managed_cluster, *self.pools]))


@dataclass(frozen=True)
class OperatorPolicy:
    """What the operator allows."""

    trusted_namespaces: frozenset[str] = frozenset()
    """Identities here may use the worker's credentials or another namespace's Secret. * is all."""
    default_identity: bool = False
    """Whether a trusted namespace's cluster may leave out identityRef."""
    default_subscription: str = ""
    aso_namespace: str = "capz-system"
    """Where the Secret aso-controller-settings is."""

    def trusts(self, namespace: str) -> bool:
        return not self.trusted_namespaces.isdisjoint({"*", namespace})

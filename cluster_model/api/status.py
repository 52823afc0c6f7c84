# ruff: noqa: N815
"""What the bridge writes into status, in the spellings of both Cluster API contracts."""

from typing import Annotated, Any

from pydantic import ConfigDict

from cluster_model.api.marks import Block, most
from cluster_model.wire import Json


class Written(Block):
    """Has no bounds, because a status must never be refused for a long message from Azure."""

    model_config = ConfigDict(str_max_length=None)


class Condition(Written):
    type: str
    status: str
    reason: str | None = None
    message: str | None = None
    severity: str | None = None
    lastTransitionTime: str | None = None
    observedGeneration: int | None = None


class Activity(Written):
    summary: str | None = None
    since: str | None = None


class Upgrade(Written):
    route: list[str] | None = None
    position: int | None = None


class Drift(Written):
    resource: str | None = None
    field: str | None = None
    declared: str | None = None
    actual: str | None = None


class Issuer(Written):
    issuerURL: str | None = None


class Initialization(Written):
    provisioned: bool | None = None
    controlPlaneInitialized: bool | None = None
    infrastructureProvisioned: bool | None = None
    bootstrapDataSecretCreated: bool | None = None


class Status(Written):
    observedGeneration: int | None = None
    """The generation that this status answers."""
    conditions: list[Condition] | None = None
    """Ready, Reconciling and Stalled, and one for each step."""


class ProviderStatus(Status):
    ready: bool | None = None
    """Whether it can be used, for Cluster API's v1beta1 contract."""
    initialization: Initialization | None = None
    """Whether it has been usable, for the v1beta2 contract."""


class AzureStatus(ProviderStatus):
    resourceID: Annotated[str | None, most(1024)] = None
    """The ID in Azure, while the resource exists and is managed here, a rotation included. It
    freezes the fields that cannot change."""
    version: Annotated[str | None, most(64)] = None
    """The Kubernetes version that Azure runs."""
    activities: list[Activity] | None = None
    """What is under way or awaited, and since when."""
    specDigest: str | None = None
    """Identifies the desired state that this status answers."""
    reportedAt: str | None = None
    """When the workflow sent the report that last changed this status."""
    longRunningOperationStates: list[Json] | None = None
    """Left by CAPZ. Not written."""


class ControlPlaneStatus(AzureStatus):
    phase: str | None = None
    """One word for where the cluster stands."""
    initialized: bool | None = None
    """Whether the API server has been usable."""
    externalManagedControlPlane: bool | None = None
    """Tells Cluster API that the control plane has no Machines."""
    autoUpgradeVersion: str | None = None
    """The version to which an upgrade channel has taken the cluster."""
    oidcIssuerProfile: Issuer | None = None
    """The issuer's URL."""
    workflowID: str | None = None
    """The cluster's workflow in Temporal."""
    ownerID: str | None = None
    """The value of the owner tag in Azure. It is used if the ledger annotation is lost."""
    desiredDigest: str | None = None
    """Identifies the desired state of the whole cluster, with its pools."""
    upgrade: Upgrade | None = None
    """The versions that an upgrade passes through, and the index of the hop under way."""
    drift: list[Drift] | None = None
    """Each field that differs in Azure, with both values."""
    secrets: list[str] | None = None
    """The Secrets that aksflow wrote."""
    configMaps: list[str] | None = None
    """The ConfigMaps that aksflow wrote."""


class PoolStatus(AzureStatus):
    replicas: int | None = None
    """How many nodes there are."""
    followedCount: int | None = None
    """The count that was last copied from Azure to the MachinePool."""
    errorReason: str | None = None
    """Left by CAPZ. Not written."""
    errorMessage: str | None = None
    """Left by CAPZ. Not written."""


class CoreStatus(Status):
    phase: str | None = None
    """One word for where it stands."""
    infrastructureReady: bool | None = None
    """Whether the object in infrastructureRef is ready."""
    initialization: Initialization | None = None
    """The same flags, as v1beta2 spells them."""
    failureReason: str | None = None
    """Core Cluster API's. Not written."""
    failureMessage: str | None = None
    """Core Cluster API's. Not written."""
    v1beta2: Json | None = None
    """Core Cluster API's. Not written."""
    deprecated: Json | None = None
    """Core Cluster API's. Not written."""


class ClusterStatus(CoreStatus):
    controlPlaneReady: bool | None = None
    """Whether the control plane is ready."""
    controlPlane: Json | None = None
    """Core Cluster API's. Not written."""
    workers: Json | None = None
    """Core Cluster API's. Not written."""
    failureDomains: Any = None
    """Core Cluster API's. Not written."""


class MachinePoolStatus(CoreStatus):
    bootstrapReady: bool | None = None
    """True, because AKS needs no bootstrap data."""
    replicas: int | None = None
    """How many nodes there are."""
    readyReplicas: int | None = None
    """How many are ready."""
    availableReplicas: int | None = None
    """How many are available."""
    unavailableReplicas: int | None = None
    """How many are not."""
    upToDateReplicas: int | None = None
    """How many match the spec."""
    nodeRefs: list[Json] | None = None
    """Core Cluster API's. Not written."""
    versions: list[Json] | None = None
    """Core Cluster API's. Not written."""

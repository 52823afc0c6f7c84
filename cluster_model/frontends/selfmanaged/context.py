"""What the three kinds' builders take and return."""

from dataclasses import dataclass, field

from cluster_model.api import Violation
from cluster_model.contract.credentials import Credential, SecretRef
from cluster_model.contract.declared import Resource, SecretInput
from cluster_model.contract.self_managed import PoolMachine, SelfManaged
from cluster_model.frontends import capi, metadata
from cluster_model.frontends.selfmanaged.layout import Layout
from cluster_model.frontends.selfmanaged.objects import Objects
from cluster_model.nested import dig
from cluster_model.resources.paths import Path, to_id


@dataclass(frozen=True)
class Context:
    objects: Objects
    layout: Layout | None
    """None while the AzureCluster is missing or invalid. A problem says so."""
    credential: Credential | None

    @property
    def has_infrastructure(self) -> bool:
        status = metadata.status_of(self.objects.azure_cluster)
        return status.get("ready") is True or dig(status, "initialization", "provisioned") is True

    @property
    def machine_spec(self) -> object:
        """The spec of the Machine, or of the MachinePool's template."""
        return capi.machine_spec(self.objects.owner)

    @property
    def version(self) -> str:
        return metadata.text(self.machine_spec, "version")

    def bootstrap_data(self, profile: Path, hash_tag: str = "") -> tuple[SecretInput, ...]:
        """The input of `osProfile.customData` below `profile`, once its Secret exists.

        With no `hash_tag`, the data is sent only once, so an edit of the Secret changes nothing.
        """
        secret = self.objects.bootstrap_secret
        name = metadata.text(self.machine_spec, "bootstrap", "dataSecretName")
        if not name or metadata.name_of(secret) != name:
            return ()
        uid = metadata.text(secret, "metadata", "uid")
        version = metadata.secret_version(secret) if hash_tag else f"{uid}/0"
        namespace = metadata.namespace_of(self.objects.own)
        return (
            SecretInput(
                path=to_id((*profile, "osProfile", "customData")),
                secret=SecretRef(namespace=namespace, name=name, version=version),
                key="value",
                as_base64=True,
                hash_tag=hash_tag,
            ),
        )


@dataclass(frozen=True)
class Declared:
    self_managed: SelfManaged
    resources: list[Resource] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    """Those of the object's own spec."""
    machines: tuple[PoolMachine, ...] = ()

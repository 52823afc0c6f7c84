"""References to the credentials with which Azure is called. They hold no secrets."""

from enum import StrEnum

from cluster_model.wire import Wire


class CredentialType(StrEnum):
    SECRET = "secret"
    CERTIFICATE = "certificate"
    WORKLOAD = "workload"
    MANAGED = "managed"
    WORKER = "worker"
    """The worker's own identity, for a cluster that names none."""


class SecretRef(Wire):
    namespace: str
    name: str
    version: str = ""
    """The Secret's UID and resource version, which change when the credential is rotated."""


class Credential(Wire):
    """Where to get a token, by reference."""

    type: CredentialType
    namespace: str
    """The identity's namespace, or the cluster's for WORKER. It decides what is trusted."""
    name: str = ""
    """The identity's name. Without one, `secret` has the keys of an ASO credential Secret."""
    tenant_id: str = ""
    client_id: str = ""
    secret: SecretRef | None = None
    cert_path: str | None = None
    cloud: str = "AzurePublicCloud"

    @property
    def aso_secret(self) -> SecretRef | None:
        """The Secret that stands for the whole credential, if no identity object does."""
        return None if self.name else self.secret

"""Finds the credential and the subscription of an entry, by ASO's rules and our rules of trust."""

from collections.abc import Mapping
from dataclasses import dataclass

from cluster_model.api import values
from cluster_model.contract.credentials import Credential, CredentialType, SecretRef
from cluster_model.frontends.defaults import PUBLIC_CLOUD
from cluster_model.frontends.entries import inputs
from cluster_model.frontends.entries.entry import Entry, EntryError, quoted
from cluster_model.frontends.metadata import Key, namespace_of, secret_version
from cluster_model.frontends.objects import OperatorPolicy
from cluster_model.names import CREDENTIAL_FROM_ANNOTATION
from cluster_model.nested import dig
from cluster_model.wire import Json

_FIELD = inputs.CREDENTIAL_FIELD
_IDS = _SUBSCRIPTION, _TENANT, _CLIENT = (
    "AZURE_SUBSCRIPTION_ID",
    "AZURE_TENANT_ID",
    "AZURE_CLIENT_ID",
)
_CLOUDS = {
    "": PUBLIC_CLOUD,
    "https://management.azure.com": PUBLIC_CLOUD,
    "https://management.usgovcloudapi.net": "AzureUSGovernmentCloud",
    "https://management.chinacloudapi.cn": "AzureChinaCloud",
}
_AUTH_MODES = {
    "": CredentialType.WORKLOAD,
    "workloadidentity": CredentialType.WORKLOAD,
    "podidentity": CredentialType.MANAGED,
}


@dataclass(frozen=True)
class Account:
    credential: Credential | None
    """None for the control plane's own, which its front end resolves."""
    subscription: str


class Accounts:
    """Finds each entry's account among the Secrets in `objects`.

    A control plane with an identity of its own passes `default` and `cloud`, which then take the
    place of ASO's default Secrets.
    """

    def __init__(
        self,
        objects: Mapping[Key, Json],
        policy: OperatorPolicy,
        default: Account | None = None,
        cloud: str = "",
    ) -> None:
        self._objects, self._policy, self._default, self._cloud = objects, policy, default, cloud
        self._global = inputs.global_settings(policy)

    def of(self, entry: Entry) -> Account:
        namespace = namespace_of(entry.holder)
        if name := entry.annotation(CREDENTIAL_FROM_ANNOTATION):
            if not inputs.is_object_name(name):
                raise EntryError(_FIELD, f"must be the name of a Secret in namespace {namespace}")
            return self._from_secret(Key(inputs.SECRET, namespace, name), namespace)
        return self._default or self._fallback(namespace)

    def _fallback(self, namespace: str) -> Account:
        own, policy = Key(inputs.SECRET, namespace, inputs.NAMESPACE_CREDENTIAL), self._policy
        if own in self._objects:
            return self._from_secret(own, namespace)
        if _SUBSCRIPTION in self._data(self._global):
            return self._from_secret(self._global, namespace)
        if policy.default_identity and policy.default_subscription and policy.trusts(namespace):
            cloud = self._cloud_name()
            worker = Credential(type=CredentialType.WORKER, namespace=namespace, cloud=cloud)
            return Account(worker, policy.default_subscription)
        raise EntryError(
            _FIELD,
            f"is not set, and Secret {namespace}/{own.name} does not exist; create that Secret, "
            "or name another in this annotation",
            "SecretNotFound",
            awaited=True,
        )

    def _from_secret(self, key: Key, namespace: str) -> Account:
        subject = f"Secret {key.namespace}/{key.name}"
        if key not in self._objects:
            message = f"names {subject}, which does not exist; create it"
            raise EntryError(_FIELD, message, "SecretNotFound", awaited=True)
        data = self._data(key)
        kind = _method(data, subject, is_global=key == self._global)
        self._check_trust(key, namespace, kind, subject)
        # A managed identity of the node needs no IDs, which only the global settings may omit.
        optional = key == self._global and kind is CredentialType.MANAGED
        for name in (_SUBSCRIPTION,) if optional else _IDS:
            if not values.NAME.accepts(data.get(name)):
                message = f"{subject} has no valid ID under the key {name}; set it"
                raise EntryError(_FIELD, message, "SecretKeyMissing")
        version = secret_version(self._objects[key])
        credential = Credential(
            type=kind,
            namespace=namespace,
            tenant_id=data.get(_TENANT, ""),
            client_id=data.get(_CLIENT, ""),
            secret=SecretRef(namespace=key.namespace, name=key.name, version=version),
            cloud=self._cloud_name(),
        )
        return Account(credential, data[_SUBSCRIPTION])

    def _check_trust(self, key: Key, namespace: str, kind: CredentialType, subject: str) -> None:
        if self._policy.trusts(namespace):
            return
        if key.namespace != namespace:
            privilege = "is in another namespace"
        elif kind in (CredentialType.WORKLOAD, CredentialType.MANAGED):
            privilege = "has no client secret or certificate, so it uses the worker's credentials"
        else:
            return
        raise EntryError(
            _FIELD,
            f"{subject} {privilege}, and the operator does not trust namespace {namespace} with "
            f"that; use a Secret in {namespace} that has AZURE_CLIENT_SECRET, or have the operator "
            "add it to the trusted namespaces",
            "NamespaceNotTrusted",
        )

    def _cloud_name(self) -> str:
        endpoint = self._data(self._global).get("AZURE_RESOURCE_MANAGER_ENDPOINT", "")
        if cloud := self._cloud or _CLOUDS.get(endpoint.lower().rstrip("/")):
            return cloud
        raise EntryError(
            _FIELD,
            f"Secret {self._global.namespace}/{self._global.name} names an Azure cloud that "
            "aksflow does not know; remove AZURE_RESOURCE_MANAGER_ENDPOINT from it, and set the "
            "worker's AKSFLOW_ARM_ENDPOINT",
            "Unsupported",
        )

    def _data(self, key: Key) -> dict[str, str]:
        return dig(self._objects.get(key), "data") or {}


def _method(data: Mapping[str, str], subject: str, *, is_global: bool) -> CredentialType:
    if is_global and data.get("USE_WORKLOAD_IDENTITY_AUTH", "").lower() == "true":
        return CredentialType.WORKLOAD
    if "AZURE_CLIENT_SECRET" in data:
        return CredentialType.SECRET
    if "AZURE_CLIENT_CERTIFICATE" in data:
        return CredentialType.CERTIFICATE
    if is_global:
        return CredentialType.MANAGED
    mode = data.get("AUTH_MODE", "")
    if kind := _AUTH_MODES.get(mode.lower()):
        return kind
    message = f"{subject} has AUTH_MODE {quoted(mode)}; use workloadidentity or podidentity"
    raise EntryError(_FIELD, message)

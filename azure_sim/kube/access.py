"""Authenticates callers of an AKS cluster's API server: its local account, or Entra ID.

The local account has a token and a client certificate. Either is enough, as in Kubernetes.
"""

import hashlib
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from azure_sim import entra
from azure_sim.cloud import Cloud
from azure_sim.store import Resource
from azure_sim.wire import ApiError, Call, dig

_AUTHORITY = "simulated AKS client CA"
_PEM = serialization.Encoding.PEM


def refusal(cloud: Cloud, call: Call, cluster: Resource) -> tuple[int, str] | None:
    """Returns the HTTP status and the message, if the API server refuses the caller."""
    refuses = cluster.hidden.get("api_refuses")
    if refuses == 401 or not _is_authenticated(cloud, call, cluster):
        return 401, "Unauthorized"
    if refuses == 403:
        return 403, "forbidden: the user has no role in this cluster"
    return None


def authority(cloud: Cloud) -> str:
    """Returns the CA of every cluster's client certificate, as PEM."""
    return _certificate(cloud, _AUTHORITY, x509.BasicConstraints(ca=True, path_length=0)).decode()


def client_certificate(cloud: Cloud, cluster: Resource) -> tuple[bytes, bytes]:
    """Returns the local account's certificate and key, as PEM."""
    name = _account(cluster)
    usage = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.CLIENT_AUTH])
    key = _key(cloud, name).private_bytes(
        _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return _certificate(cloud, name, usage), key


def _is_authenticated(cloud: Cloud, call: Call, cluster: Resource) -> bool:
    has_token = call.bearer == cluster.hidden["token"] and not cluster.hidden.get("token_expired")
    has_certificate = call.certificate and _subject(call.certificate) == _name(_account(cluster))
    if (has_token or has_certificate) and not cluster.props.get("disableLocalAccounts"):
        return True
    try:
        audience = entra.claims_of(cloud, call)["aud"]
    except ApiError:
        return False
    return bool(dig(cluster.props, "aadProfile.managed") and audience == entra.AKS_SERVER_APP)


def _account(cluster: Resource) -> str:
    """Returns the certificate's name. It follows the token, so that a rotation revokes both."""
    return "masterclient-" + hashlib.sha256(cluster.hidden["token"].encode()).hexdigest()[:32]


def _key(cloud: Cloud, name: str) -> Ed25519PrivateKey:
    # Ed25519 signatures are deterministic, so a certificate is the same each time it is made.
    seed = hashlib.sha256(f"{cloud.signing_key}/{name}".encode()).digest()
    return Ed25519PrivateKey.from_private_bytes(seed)


def _certificate(cloud: Cloud, name: str, extension: x509.ExtensionType) -> bytes:
    builder = x509.CertificateBuilder(
        issuer_name=_name(_AUTHORITY),
        subject_name=_name(name),
        public_key=_key(cloud, name).public_key(),
        serial_number=int.from_bytes(hashlib.sha256(name.encode()).digest()[:16]),
        not_valid_before=datetime(2020, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(2100, 1, 1, tzinfo=UTC),
    )
    signed = builder.add_extension(extension, critical=True).sign(_key(cloud, _AUTHORITY), None)
    return signed.public_bytes(_PEM)


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _subject(certificate: bytes) -> x509.Name:
    return x509.load_der_x509_certificate(certificate).subject

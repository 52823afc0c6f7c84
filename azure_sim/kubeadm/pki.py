"""A cluster's certificate authority, which its first control plane machine brings."""

import base64
import hashlib
import re
import ssl
from collections.abc import Mapping, Sequence

import trustme
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.types import PublicKeyTypes
from cryptography.x509.oid import NameOID

from azure_sim.kubeadm.cloud_init import BootError

_CERTIFICATE, _KEY = "/etc/kubernetes/pki/ca.crt", "/etc/kubernetes/pki/ca.key"
_ADMINISTRATORS = {"system:masters", "kubeadm:cluster-admins"}
_PEM = re.compile(r"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)
# In DER, a certificate starts with two sequence headers, its version and its serial number.
_SERIAL_ZERO = re.compile(rb"\A(.{6,8}\xa0\x03\x02\x01\x02\x02\x01)\x00", re.DOTALL)


def authority(files: Mapping[str, str]) -> tuple[str, str]:
    """Returns the CA's certificate and key, as PEM. Raises BootError unless they are a pair."""
    certificate, key = files.get(_CERTIFICATE, ""), files.get(_KEY, "")
    try:
        private = serialization.load_pem_private_key(key.encode(), None)
        is_pair = _pin(private.public_key()) == pin(certificate)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        is_pair = False
    if not is_pair:
        raise BootError(f"{_CERTIFICATE} and {_KEY} are not a certificate and its key.")
    return certificate, key


def pin(certificate: str) -> str:
    """Returns the hash by which `kubeadm join` knows a CA."""
    return _pin(x509.load_pem_x509_certificate(_loadable(certificate)).public_key())


def server_context(certificate: str, key: str, names: Sequence[str]) -> ssl.SSLContext:
    """Returns TLS settings with a new certificate from the CA, which also verifies clients."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issuer = trustme.CA.from_pem(_loadable(certificate), key.encode())
    issuer.issue_cert(*names, common_name="kube-apiserver").configure_cert(tls)
    tls.load_verify_locations(cadata=certificate)
    tls.verify_mode = ssl.CERT_OPTIONAL
    return tls


def is_administrator(client_certificate: bytes) -> bool:
    subject = x509.load_der_x509_certificate(client_certificate).subject
    groups = subject.get_attributes_for_oid(NameOID.ORGANIZATION_NAME)
    return any(group.value in _ADMINISTRATORS for group in groups)


def _loadable(certificate: str) -> bytes:
    """Returns the first certificate as PEM, with a serial number of 0 changed to 1.

    Cluster API gives its CAs the serial number 0. RFC 5280 forbids that, and `cryptography` has
    deprecated loading them. The copy's signature is no longer valid, so use it only for the CA's
    name and public key, and give TLS the original.
    """
    if not (block := _PEM.search(certificate)):
        raise ValueError("The text has no certificate in PEM format.")
    der = _SERIAL_ZERO.sub(lambda start: start[1] + b"\x01", base64.b64decode(block[1]))
    return ssl.DER_cert_to_PEM_cert(der).encode()


def _pin(key: PublicKeyTypes) -> str:
    der = key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return f"sha256:{hashlib.sha256(der).hexdigest()}"

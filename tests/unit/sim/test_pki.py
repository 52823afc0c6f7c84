"""A kubeadm cluster's TLS, from a CA like the one that Cluster API makes."""

import hashlib
import ssl
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from azure_sim.kubeadm import pki
from azure_sim.kubeadm.cloud_init import BootError

# `cryptography` warns about a certificate that it is going to refuse.
pytestmark = pytest.mark.filterwarnings("error")

KEY = rsa.generate_private_key(65537, 2048)
KEY_PEM = KEY.private_bytes(
    serialization.Encoding.PEM,
    serialization.PrivateFormat.TraditionalOpenSSL,
    serialization.NoEncryption(),
).decode()


def authority(serial):
    """Returns a self-signed CA as PEM. The builder refuses the serial number 0, so it is edited."""
    name = x509.Name.from_rfc4514_string("CN=kubernetes")
    valid = datetime(2020, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)
    built = (
        x509.CertificateBuilder(name, name, KEY.public_key(), 127, *valid)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(KEY.public_key()), critical=False)
        .sign(KEY, hashes.SHA256())
    )
    signed = built.tbs_certificate_bytes.replace(bytes([2, 1, 127]), bytes([2, 1, serial]), 1)
    signature = KEY.sign(signed, padding.PKCS1v15(), hashes.SHA256())
    der = built.public_bytes(serialization.Encoding.DER)
    der = der.replace(built.tbs_certificate_bytes, signed).replace(built.signature, signature)
    return ssl.DER_cert_to_PEM_cert(der)


def files(certificate):
    return {"/etc/kubernetes/pki/ca.crt": certificate, "/etc/kubernetes/pki/ca.key": KEY_PEM}


def handshake(server, certificate):
    """Returns the server's certificate, as a client that trusts only this CA has verified it."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.load_verify_locations(cadata=certificate)
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = tls.wrap_bio(down, up, server_hostname="api.example")
    for side in (client, server.wrap_bio(up, down, server_side=True), client):
        with suppress(ssl.SSLWantReadError):
            side.do_handshake()
    return client.getpeercert()


@pytest.mark.parametrize("serial", [0, 5])
def test_a_ca_with_any_serial_number_is_pinned_and_serves(serial):
    certificate = authority(serial)
    public = KEY.public_key().public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    assert pki.authority(files(certificate)) == (certificate, KEY_PEM)
    assert pki.pin(certificate) == f"sha256:{hashlib.sha256(public).hexdigest()}"
    server = pki.server_context(certificate, KEY_PEM, ["api.example"])
    assert handshake(server, certificate)["subjectAltName"] == (("DNS", "api.example"),)


def test_the_first_certificate_of_a_bundle_is_the_ca():
    bundle = f"# rotated\n{authority(0)}{trustme.CA().cert_pem.bytes().decode()}"
    assert pki.authority(files(bundle)) == (bundle, KEY_PEM)


@pytest.mark.parametrize(
    "certificate",
    ["", ssl.DER_cert_to_PEM_cert(b"junk"), trustme.CA().cert_pem.bytes().decode()],
    ids=["missing", "malformed", "of another key"],
)
def test_a_certificate_that_is_not_the_keys_fails_the_boot(certificate):
    with pytest.raises(BootError, match="not a certificate and its key"):
        pki.authority(files(certificate))

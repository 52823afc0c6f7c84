"""Each kind of identity signs in at the simulator, and tokens are sent only to ARM."""

import asyncio

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12

from activities.resources.groups import list_group
from activities.settings import CLOUDS, AzureSettings
from cluster_model.contract.calls import ListGroup, Verb
from cluster_model.contract.credentials import CredentialType, SecretRef
from cluster_model.contract.failure import ErrorClass
from plumbing.errors import UserError
from plumbing.settings import load
from tests.support.activities.fixtures import cluster_body, failure_of

SECRET, CERTIFICATE, WORKLOAD, MANAGED, WORKER = CredentialType


@pytest.fixture(scope="module")
def pem():
    authority = trustme.CA(key_type=trustme.KeyType.RSA)
    return authority.private_key_pem.bytes() + authority.cert_pem.bytes()


@pytest.fixture
def token_file(tmp_path):
    (tmp_path / "token").write_text("projected")
    return str(tmp_path / "token")


@pytest.fixture
async def other_server():
    """Another loopback server, which records any connection."""
    visits = []

    def visit(reader, writer):
        visits.append(True)
        writer.close()

    async with await asyncio.start_server(visit, "127.0.0.1", 0) as server:
        yield f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}/next", visits


async def proofs(harness):
    await harness.read(harness.group)
    return [token["proof"] for token in harness.tokens()]


async def test_concurrent_calls_share_one_token(harness):
    await asyncio.gather(*map(harness.read, [harness.group, harness.vnet, harness.cluster]))
    assert await proofs(harness) == ["secret"]


@pytest.mark.parametrize("layout", ["certificate", "clientSecret", "pkcs12"])
async def test_a_certificate_in_a_secret(harness, pem, layout):
    harness.use(type=CERTIFICATE)
    harness.secret = {layout: pem}
    if layout == "pkcs12":
        key = serialization.load_pem_private_key(pem, None)
        lock = serialization.BestAvailableEncryption(b"word")
        certificate = x509.load_pem_x509_certificate(pem)
        bundle = pkcs12.serialize_key_and_certificates(b"n", key, certificate, None, lock)
        harness.secret = {"certificate": bundle, "password": b"word"}
    assert await proofs(harness) == ["certificate"]


async def test_a_certificate_file_must_be_in_an_allowed_folder(harness, pem, tmp_path):
    allowed = tmp_path / "allowed"
    allowed.mkdir()
    for file in allowed / "in.pem", tmp_path / "allowed.pem":
        file.write_bytes(pem)
    (allowed / "link.pem").symlink_to(tmp_path / "allowed.pem")
    await harness.configure(trusted_namespaces=("team",), credential_dirs=(str(allowed),))
    for name in "link.pem", "../allowed.pem", "missing.pem", ".":
        harness.use(type=CERTIFICATE, cert_path=f"{allowed}/{name}")
        assert (await failure_of(harness.read(harness.group))).code == "CertPathNotAllowed"
    harness.use(cert_path=f"{allowed}/in.pem")
    assert await proofs(harness) == ["certificate"]


@pytest.mark.parametrize(
    ("kind", "settings", "proof"),
    [
        (WORKLOAD, {}, "federated"),
        (MANAGED, {}, "managed"),
        (WORKER, {}, "federated"),
        (WORKER, {"client_secret": "own"}, "secret"),
        (WORKER, {"worker_credential": "managed"}, "managed"),
    ],
)
async def test_the_workers_own_credentials(harness, token_file, kind, settings, proof):
    own = {
        "tenant_id": "tenant",
        "client_id": harness.client_id,
        "federated_token_file": token_file,
    }
    await harness.configure(trusted_namespaces=("team",), **own, **settings)
    harness.use(type=kind, secret=None)
    assert await proofs(harness) == [proof]


@pytest.mark.parametrize(
    "changes",
    [
        {"type": WORKLOAD},
        {"type": MANAGED},
        {"type": WORKER},
        {"type": CERTIFICATE, "cert_path": "/certs/a.pem"},
        {"secret": SecretRef(namespace="other", name="proof")},
    ],
)
async def test_an_untrusted_namespace_has_only_its_own_secrets(harness, changes):
    await harness.configure(trusted_namespaces=("other",))
    harness.use(**changes)
    assert (await failure_of(harness.read(harness.group))).code == "NamespaceNotTrusted"
    assert harness.tokens() == []


@pytest.mark.parametrize(
    ("changes", "secret", "code"),
    [
        ({}, None, "SecretNotFound"),
        ({}, {"password": b"MARKER"}, "SecretKeyMissing"),
        ({}, {"clientSecret": b"MARKER"}, "AADSTS7000215"),
        ({"type": CERTIFICATE}, {"certificate": b"MARKER"}, "CredentialUnusable"),
        ({"tenant_id": "../x"}, {"clientSecret": b"MARKER"}, "CredentialUnusable"),
        ({"type": WORKER}, None, "CredentialUnusable"),
        ({"type": WORKLOAD}, None, "CredentialUnusable"),
    ],
)
async def test_a_bad_credential_needs_an_operator(harness, tmp_path, changes, secret, code):
    await harness.configure(trusted_namespaces=("*",), federated_token_file=f"{tmp_path}/missing")
    harness.control_client(secrets=["right"])
    harness.use(**changes)
    harness.secret = secret
    failure = await failure_of(harness.read(harness.group))
    assert (failure.code, failure.error_class, failure.refused) == (
        code,
        ErrorClass.NEEDS_OPERATOR,
        True,
    )
    assert "MARKER" not in str(failure)


async def test_the_same_identity_in_another_namespace_cannot_use_a_cached_token(harness):
    harness.control_client(secrets=["first-secret"])
    await harness.read(harness.group)
    harness.use(namespace="other", secret=SecretRef(namespace="other", name="proof", version="1"))
    harness.secret = {"clientSecret": b"guess"}
    assert (await failure_of(harness.read(harness.group))).code == "AADSTS7000215"


async def test_a_rejected_token_is_replaced_from_the_rotated_secret(harness):
    await harness.read(harness.group)
    harness.secret = {"clientSecret": b"second-secret\n"}
    harness.control_client(secrets=["second-secret"], revoke_tokens=True)
    await harness.read(harness.group)
    assert [request["status"] for request in harness.requests()] == [404, 401, 404]


async def test_a_401_is_retried_only_once(harness):
    harness.fault("GET", "", status=401, code="InvalidAuthenticationToken")
    assert (await failure_of(harness.read(harness.group))).error_class is ErrorClass.NEEDS_OPERATOR
    assert len(harness.requests()) == 2


async def test_a_kubernetes_outage_stops_only_new_credentials(harness):
    await harness.read(harness.group)
    harness.kubernetes_is_down = True
    harness.control_client(revoke_tokens=True)
    assert await proofs(harness) == ["secret", "secret"]
    harness.use(name="new")
    assert (await failure_of(harness.read(harness.group))).error_class is ErrorClass.TRANSIENT


async def test_an_entra_outage_is_transient(harness):
    fault = {"path": "oauth2", "client_id": harness.client_id, "status": 503, "times": 1}
    harness.sim.call("POST", "/_sim/faults", fault | {"retry_after": 7})
    failure = await failure_of(harness.read(harness.group))
    assert (failure.error_class, failure.retry_after) == (ErrorClass.TRANSIENT, 7)


@pytest.mark.parametrize("cloud", CLOUDS)
async def test_each_cloud_asks_for_its_own_scope(harness, cloud):
    harness.use(cloud=cloud)
    await harness.read(harness.group)
    assert harness.tokens()[0]["scope"] == CLOUDS[cloud].scope
    assert AzureSettings(arm_endpoint="", authority_host="").cloud(cloud) == CLOUDS[cloud]


async def test_a_next_link_cannot_send_a_token_to_another_host(harness, other_server):
    url, visits = other_server
    harness.given_group()
    harness.fault("GET", "/resources$", next_link=url)
    call = ListGroup(access=harness.access, group=harness.group)
    assert (await failure_of(list_group(harness.azure, call))).code == "ForeignHost"
    assert visits == []


async def test_an_operation_url_cannot_send_a_token_to_another_host(harness, other_server):
    url, visits = other_server
    harness.given_group()
    harness.fault("PUT", "demo$", operation_url=url)
    waited = await harness.do(harness.cluster, Verb.PUT, cluster_body())
    assert (waited.ended, waited.failure, visits) == (True, None, [])
    assert (await harness.wait(harness.cluster, "https://[garbled")).ended


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AKSFLOW_ARM_ENDPOINT", "http://127.0.0.1"),
        ("AZURE_AUTHORITY_HOST", "https://127.0.0.1:port"),
        ("AKSFLOW_AZURE_CA_FILE", __file__),
        ("AKSFLOW_CREDENTIAL_DIRS", "relative"),
        ("AKSFLOW_WORKER_CREDENTIAL", "any"),
    ],
)
def test_bad_settings_are_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UserError, match=name):
        load(AzureSettings)


def use_aso_secret(harness, data, **changes):
    harness.use(name="", **changes)
    harness.secret = data


async def test_an_aso_secret_has_keys_of_its_own(harness):
    harness.control_client(secrets=["right"])
    use_aso_secret(harness, {"clientSecret": b"wrong", "AZURE_CLIENT_SECRET": b"right"})
    assert await proofs(harness) == ["secret"]


async def test_an_aso_secret_with_an_encrypted_certificate(harness, pem):
    key = serialization.load_pem_private_key(pem, None)
    lock = serialization.BestAvailableEncryption(b"word")
    certificate = x509.load_pem_x509_certificate(pem)
    data = {
        "AZURE_CLIENT_CERTIFICATE": pkcs12.serialize_key_and_certificates(
            b"n", key, certificate, None, lock
        ),
        "AZURE_CLIENT_CERTIFICATE_PASSWORD": b"word",
    }
    use_aso_secret(harness, data, type=CERTIFICATE)
    assert await proofs(harness) == ["certificate"]


@pytest.mark.parametrize(
    ("data", "kind", "code"),
    [
        (None, SECRET, "SecretNotFound"),
        ({"clientSecret": b"right"}, SECRET, "SecretKeyMissing"),
        ({"AZURE_CLIENT_SECRET": b"wrong"}, SECRET, "AADSTS7000215"),
        ({"AZURE_CLIENT_CERTIFICATE": b"text"}, CERTIFICATE, "CredentialUnusable"),
        ({}, WORKLOAD, "NamespaceNotTrusted"),
    ],
)
async def test_errors_name_the_aso_secret_and_no_identity(harness, data, kind, code):
    harness.control_client(secrets=["right"])
    use_aso_secret(harness, data, type=kind)
    failure = await failure_of(harness.read(harness.group))
    assert failure.code == code
    assert "Secret team/proof" in failure.message
    assert "identity" not in str(failure).lower()


@pytest.mark.parametrize(
    ("namespace", "secret", "trusted", "allowed"),
    [
        ("team", "capz-system/aso-controller-settings", "team", True),
        ("team", "capz-system/aso-controller-settings", "other", False),
        ("team", "other/proof", "team", False),
        ("other", "other/proof", "other", False),
    ],
)
async def test_an_aso_secret_is_trusted_by_the_clusters_own_namespace(
    harness, namespace, secret, trusted, allowed
):
    await harness.configure(trusted_namespaces=(trusted,))
    secret = SecretRef(**dict(zip(("namespace", "name"), secret.split("/"), strict=True)))
    use_aso_secret(harness, {"AZURE_CLIENT_SECRET": b"s"}, namespace=namespace, secret=secret)
    if allowed:
        assert await proofs(harness) == ["secret"]
    else:
        assert (await failure_of(harness.read(harness.group))).code == "NamespaceNotTrusted"

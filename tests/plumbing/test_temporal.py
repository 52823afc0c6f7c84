import asyncio
import os
import socket
import uuid

import pytest
from temporalio.client import Client
from temporalio.common import SearchAttributeKey, SearchAttributePair, TypedSearchAttributes

from plumbing.errors import UserError
from plumbing.settings import ServiceSettings
from plumbing.temporal import connect, ensure_search_attributes


@pytest.fixture(autouse=True)
def no_profile(monkeypatch):
    for name in [name for name in os.environ if name.startswith("TEMPORAL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TEMPORAL_CONFIG_FILE", os.devnull)


@pytest.fixture
def address(shared_stack, monkeypatch):
    address = shared_stack.need("temporal").info["temporal_address"]
    monkeypatch.setenv("TEMPORAL_ADDRESS", address)
    return address


async def test_a_search_attribute_is_usable_once_replicas_have_raced_to_register_it(address):
    client, name = await connect(ServiceSettings()), "PlumbingTest"
    racing = [ensure_search_attributes(client, [name]) for _ in range(2)]
    assert await asyncio.gather(*racing) == [True, True]

    pair = SearchAttributePair(SearchAttributeKey.for_keyword(name), "value")
    handle = await client.start_workflow(
        "Unserved",
        id=str(uuid.uuid4()),
        task_queue="unserved",
        search_attributes=TypedSearchAttributes([pair]),
    )
    assert (await handle.describe()).typed_search_attributes[pair.key] == "value"
    await handle.terminate()


async def test_a_refusal_to_register_is_not_fatal(address):
    client = await Client.connect(address, namespace="absent")
    assert await ensure_search_attributes(client, ["PlumbingTest"]) is False


async def test_an_unreachable_server_is_named(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TEMPORAL_ADDRESS", address := f"127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(UserError, match=f"{address}. Check TEMPORAL_ADDRESS"):
            await connect(ServiceSettings(), patience=0)


async def test_a_missing_certificate_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("TEMPORAL_TLS_SERVER_CA_CERT_PATH", str(tmp_path / "absent.pem"))
    with pytest.raises(UserError, match=r"absent\.pem"):
        await connect(ServiceSettings(), patience=0)

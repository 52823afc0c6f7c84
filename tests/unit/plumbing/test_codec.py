import base64
import os

import pytest
from temporalio.api.common.v1 import Payload
from temporalio.api.failure.v1 import Failure
from temporalio.exceptions import ApplicationError

from plumbing.codec import EncryptionCodec, EncryptionKeyError
from plumbing.settings import ServiceSettings
from plumbing.temporal import data_converter

PLAIN = Payload(metadata={"encoding": b"json/plain"}, data=b'"confidential"')


def rotate(folder, key_id):
    (folder / key_id).write_bytes(base64.b64encode(os.urandom(32)) + b"\n")
    (folder / "current").write_text(f"{key_id}\n")


@pytest.fixture
def keys(tmp_path):
    rotate(tmp_path, "one")
    (tmp_path / "..data").mkdir()
    return tmp_path


async def test_payloads_are_encrypted_with_a_new_nonce_each_time(keys):
    codec = EncryptionCodec(keys)
    first, second = await codec.encode([PLAIN, PLAIN])
    assert b"confidential" not in first.SerializeToString()
    assert first.data != second.data
    assert await codec.decode([first, PLAIN]) == [PLAIN, PLAIN]


async def test_rotation_needs_no_restart_and_keeps_old_payloads(keys):
    writer = EncryptionCodec(keys, reread_seconds=0)
    lagging_reader = EncryptionCodec(keys, reread_seconds=3600)
    [old] = await writer.encode([PLAIN])
    rotate(keys, "two")
    [new] = await writer.encode([PLAIN])
    assert new.metadata["encryption-key-id"] == b"two"
    assert await lagging_reader.decode([old, new]) == [PLAIN, PLAIN]


async def test_a_broken_rotation_leaves_the_last_good_keys_in_use(keys):
    codec = EncryptionCodec(keys, reread_seconds=0)
    (keys / "current").write_text("typo")
    [payload] = await codec.encode([PLAIN])
    assert payload.metadata["encryption-key-id"] == b"one"


@pytest.mark.parametrize(
    ("key_id", "advice"), [("one", "Restore the old key"), ("two", "Restore it")]
)
async def test_a_lost_key_is_named(keys, key_id, advice):
    encrypted = await EncryptionCodec(keys).encode([PLAIN])
    (keys / "one").unlink()
    rotate(keys, key_id)
    with pytest.raises(EncryptionKeyError, match=f"'one'.*{advice}"):
        await EncryptionCodec(keys).decode(encrypted)


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [("one", "c2hvcnQ=", "openssl rand"), ("one", "é", "base64"), ("current", "", "found: one")],
)
def test_bad_keys_are_rejected_at_start(keys, name, text, advice):
    (keys / name).write_text(text)
    with pytest.raises(EncryptionKeyError, match=advice):
        EncryptionCodec(keys)


async def test_error_messages_are_encrypted_too(keys):
    converter, failure = data_converter(ServiceSettings(encryption_keys_dir=keys)), Failure()
    await converter.encode_failure(ApplicationError("confidential", "confidential"), failure)
    assert b"confidential" not in failure.SerializeToString()
    assert (await converter.decode_failure(failure)).message == "confidential"

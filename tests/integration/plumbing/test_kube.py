"""The Kubernetes client, against the real API server."""

import dataclasses
import socket
from contextlib import aclosing

import pytest
import yaml
from aiohttp import test_utils, web

from plumbing.errors import UserError
from plumbing.kube import CONFIG_MAPS, SECRETS, KubeError, KubeUnreachableError, Resource, connect


@pytest.fixture
def ns(kube_env):
    return kube_env.namespace


@pytest.fixture
async def kube(kube_env):
    async with connect(kube_env.stack.info["kubeconfig"]) as client:
        yield client


def config_map(name, **data):
    return {"metadata": {"name": name}, "data": data}


def edited_kubeconfig(env, path, *, server=None, user=None):
    config = yaml.safe_load(env.stack.folder.kubeconfig().read_text())
    if server:
        config["clusters"][0]["cluster"]["server"] = server
    if user:
        config["users"][0]["user"] = user
    path.write_text(yaml.safe_dump(config))
    return path


async def test_each_kind_of_write_is_stored(kube, ns):
    created = await kube.create(CONFIG_MAPS, ns, config_map("a", made="1"))
    await kube.replace(CONFIG_MAPS, ns, "a", {**created, "data": {"replaced": "1"}})
    reply = await kube.merge_patch(CONFIG_MAPS, ns, "a", {"data": {"m": "1"}}, metadata_only=True)
    await kube.request(
        "PATCH",
        CONFIG_MAPS.path(ns, "a"),
        body=[{"op": "add", "path": "/data/j", "value": "1"}],
        content_type="application/json-patch+json",
    )
    await kube.apply(CONFIG_MAPS, ns, "a", config_map("a", applied="ü😀\x7f\x85"))

    assert "data" not in reply
    stored = await kube.get(CONFIG_MAPS, ns, "a")
    assert stored["data"] == {"replaced": "1", "m": "1", "j": "1", "applied": "ü😀\x7f\x85"}
    with pytest.raises(KubeError) as stale:
        await kube.replace(CONFIG_MAPS, ns, "a", created)
    assert (stale.value.status, stale.value.reason) == (409, "Conflict")


async def test_delete_checks_the_uid_and_tolerates_absence(kube, ns):
    created = await kube.create(CONFIG_MAPS, ns, config_map("a"))
    with pytest.raises(KubeError, match="409"):
        await kube.delete(CONFIG_MAPS, ns, "a", uid="another")
    assert await kube.delete(CONFIG_MAPS, ns, "a", uid=created["metadata"]["uid"]) is True
    assert await kube.delete(CONFIG_MAPS, ns, "a") is False


@pytest.mark.parametrize(
    "unserved",
    [
        Resource("nowhere.example", "v1", "things", "Thing"),
        dataclasses.replace(CONFIG_MAPS, plural="things"),
    ],
)
async def test_only_the_absence_of_the_object_itself_is_none(kube, ns, unserved):
    assert await kube.get(CONFIG_MAPS, ns, "absent") is None
    with pytest.raises(KubeError, match="404"):
        await kube.get(unserved, ns, "absent")


async def test_a_name_cannot_address_anything_else(kube, ns):
    await kube.create(CONFIG_MAPS, ns, config_map("a"))
    assert await kube.get(CONFIG_MAPS, ns, "a?x=1") is None
    for name in ("", "..", "a/", "../configmaps/a"):
        with pytest.raises(KubeError):
            await kube.delete(CONFIG_MAPS, ns, name)
    assert await kube.get(CONFIG_MAPS, ns, "a")


async def test_list_follows_pages_and_can_leave_out_secret_data(kube, ns, monkeypatch):
    monkeypatch.setattr("plumbing.kube.client.PAGE_SIZE", 2)
    for name in "abcde":
        metadata = {"name": name, "labels": {"vowel": str(name in "ae")}}
        await kube.create(SECRETS, ns, {"metadata": metadata, "stringData": {"k": "v"}})

    items, _ = await kube.list(SECRETS, ns, metadata_only=True)
    vowels, _ = await kube.list(SECRETS, ns, label_selector="vowel=True")

    assert [item["metadata"]["name"] for item in items] == list("abcde")
    assert not any("data" in item for item in items)
    assert [(v["kind"], v["metadata"]["name"]) for v in vowels] == [
        ("Secret", "a"),
        ("Secret", "e"),
    ]


async def test_watch_delivers_events_of_any_length_in_order(kube, ns):
    _, version = await kube.list(CONFIG_MAPS, ns)
    # The server escapes "<" in six bytes, which makes a line of over 5 MB.
    await kube.create(CONFIG_MAPS, ns, config_map("a", big="<" * 900_000))
    await kube.merge_patch(CONFIG_MAPS, ns, "a", {"data": {"big": "small"}})
    await kube.delete(CONFIG_MAPS, ns, "a")

    seen = []
    async with aclosing(kube.watch(CONFIG_MAPS, ns, version)) as events:
        async for kind, item in events:
            if kind != "BOOKMARK":
                seen.append((kind, len(item["data"]["big"])))
            if kind == "DELETED":
                break
    assert seen == [("ADDED", 900_000), ("MODIFIED", 5), ("DELETED", 5)]


@pytest.mark.parametrize(
    ("resource", "status"),
    [
        # A custom kind's watch history begins with its CRD, well after version 1.
        (Resource("infrastructure.cluster.x-k8s.io", "v1beta1", "azuremanagedclusters", "X"), 410),
        (Resource("nowhere.example", "v1", "xs", "X"), 404),
    ],
)
async def test_a_watch_that_cannot_run_raises(kube, ns, resource, status):
    with pytest.raises(KubeError) as raised:
        await anext(kube.watch(resource, ns, "1"))
    assert raised.value.status == status


async def test_a_rejected_token_is_read_again(kube_env, ns, tmp_path):
    (token := tmp_path / "token").write_text("expired")
    path = edited_kubeconfig(kube_env, tmp_path / "config", user={"tokenFile": str(token)})
    async with connect(path) as kube:
        with pytest.raises(KubeError, match="401"):
            await kube.list(CONFIG_MAPS, ns)
        token.write_text(kube_env.stack.folder.secret("admin.token").read_text())
        assert await kube.get(CONFIG_MAPS, ns, "absent") is None


async def test_a_server_that_is_down_is_not_an_absent_object(kube_env, ns, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = f"https://127.0.0.1:{closed.getsockname()[1]}"
        async with connect(edited_kubeconfig(kube_env, tmp_path / "c", server=server)) as kube:
            with pytest.raises(KubeUnreachableError, match=server):
                await kube.get(CONFIG_MAPS, ns, "a")


@pytest.mark.parametrize("body", [b"<html>Sign in</html>\n", b'{"type": "\xe9"}\n'])
async def test_a_reply_that_is_not_json_counts_as_none(kube_env, ns, tmp_path, body):
    async def answer(request):
        return web.Response(body=body, content_type="application/json")

    async with test_utils.RawTestServer(answer, host="127.0.0.1") as proxy:
        path = edited_kubeconfig(kube_env, tmp_path / "c", server=f"http://127.0.0.1:{proxy.port}")
        async with connect(path) as kube:
            with pytest.raises(KubeUnreachableError, match="is not JSON"):
                await kube.get(CONFIG_MAPS, ns, "a")
            with pytest.raises(KubeUnreachableError, match="is not JSON"):
                await anext(kube.watch(CONFIG_MAPS, ns, "1"))


@pytest.mark.parametrize("text", [None, "", "[1", "- a list", "clusters: []"])
async def test_an_unusable_kubeconfig_is_named(tmp_path, text):
    path = tmp_path / "config"
    if text is not None:
        path.write_text(text)
    with pytest.raises(UserError, match=str(path)):
        async with connect(path):
            pass

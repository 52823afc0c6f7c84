"""The check of flags, variables, fields and routes catches each kind of break."""

import enum

import pytest
import typer
import yaml
from pydantic import create_model
from pydantic_settings import BaseSettings

from azure_sim.wire import Router
from tests.compat.surface import commands, inputs, routes, schemas, settings

CRD = """
group: example.com
scope: Namespaced
names: {kind: Pool, plural: pools, shortNames: [po]}
versions:
- name: v1
  served: true
  subresources: {status: {}}
  schema:
    openAPIV3Schema:
      properties:
        spec:
          type: object
          required: [sku]
          properties:
            sku: {type: string}
            count: {type: integer, default: 0}
            mode: {type: string, enum: [System, User]}
            taints: {type: array, items: {type: object, properties: {key: {type: string}}}}
            overlay: {type: object, x-kubernetes-preserve-unknown-fields: true}
"""
COMMAND = """
@app.command("get")
def get(name: str, output: Format = Option("json", "-o", "--output"), wait: bool = False): ...
@app.command("other")
def other(): ...
"""


def first_break(read, released, old, new):
    assert old in released
    found = inputs.breaks(read(released), read(released.replace(old, new)))
    return next(found, None)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("[System, User]", "[System, User, Gateway]", None),
        (", enum: [System, User]", "", None),
        ("required: [sku]", "", None),
        ("sku: {", "new: {required: [a], properties: {a: {}}}\n            sku: {", None),
        ("count:", "size:", " spec.count: is gone"),
        ("{key:", "{name:", " spec.taints.[].key: is gone"),
        ("integer", "string", " spec.count: type was 'integer', and is 'string'"),
        ("default: 0", "default: 1", " spec.count: default was 0, and is 1"),
        ("[sku]", "[sku, mode]", " spec.mode: has become required"),
        (
            "[sku]\n          properties:",
            "[sku, os]\n          properties:\n            os: {}",
            " spec.os: is new, so it cannot be required",
        ),
        ("[System, User]", "[System]", " spec.mode: lost the choices ['User']"),
        ("sku: {", "sku: {enum: [a], ", " spec.sku: no longer takes any value"),
        ("fields: true", "fields: false", " spec.overlay: open was True, and is None"),
        ("[po]", "[]", " (resource): lost the names ['po']"),
        ("{status: {}}", "{}", " (resource): lost the subresources ['status']"),
        ("served: true", "served: false", ": is gone"),
    ],
)
def test_custom_resources(old, new, expected):
    found = first_break(lambda text: schemas.of_crd(yaml.safe_load(text)), CRD, old, new)
    assert found == (expected and f"example.com/v1 Pool{expected}")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("name: str", "cluster: str", None),
        ("= False", "= False, prune: bool = False", None),
        ('"get"', '"show"', ": is gone"),
        ("name: str, ", "", " argument 1: is gone"),
        ("name: str", "name: str, pool: str", " argument 2: is new, so it cannot be required"),
        ('"-o", ', "", " -o: is gone"),
        ('Option("json"', "Option(...", " -o: has become required"),
        ('Option("json"', 'Option("yaml"', " -o: default was 'json', and is 'yaml'"),
        ("Format", "OnlyJson", " -o: lost the choices ['yaml']"),
        ("bool = False", "int = 0", " --wait: type was 'flag', and is 'value'"),
    ],
)
def test_commands(old, new, expected):
    def read(source):
        scope = {
            "app": typer.Typer(),
            "Option": typer.Option,
            "Format": enum.StrEnum("Format", "json yaml"),
            "OnlyJson": enum.StrEnum("OnlyJson", "json"),
        }
        exec(source, scope)
        return commands.of_typer(scope["app"], "tool")

    assert first_break(read, COMMAND, old, new) == (expected and f"tool get{expected}")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"resync": (int, 300), "added": (int, 1)}, []),
        ({"interval": (int, 300)}, ["RESYNC: is gone"]),
        ({"resync": (int, 0)}, ["RESYNC: default was 300, and is 0"]),
        ({"resync": (int, 300), "added": int}, ["ADDED: is new, so it cannot be required"]),
    ],
)
def test_settings(fields, expected):
    def read(**fields):
        return {"env": settings.of_class(create_model("S", __base__=BaseSettings, **fields))}

    found = inputs.breaks(read(resync=(int, 300)), read(**fields))
    assert list(found) == [f"env {each}" for each in expected]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("{name}", "{pool}", None),
        ("GET", "POST", "sim GET /pools/*: is gone"),
        ("/pools/{name}", "/{anything*}", "sim GET /pools/*: is gone"),
    ],
)
def test_routes(old, new, expected):
    def read(route):
        router = Router()
        router.on(*route.split())(print)
        return {"sim": routes.of_router(router)}

    assert first_break(read, "GET /pools/{name}", old, new) == expected

"""Evaluates the files of examples/gitops/ by the rules that Flux and Argo CD document."""

import re
from functools import cache
from pathlib import Path

import cel
import yaml
from lupa.lua51 import LuaRuntime

FOLDER = Path(__file__).parents[2] / "examples/gitops"
PAGE = Path(__file__).parents[2] / "docs/how-to/gitops.md"


@cache
def example(file, name):
    found = yaml.safe_load_all((FOLDER / file).read_text())
    return next(obj for obj in found if obj["metadata"]["name"] == name)


def group_of(obj):
    return obj["apiVersion"].partition("/")[0]


def flux_health(obj):
    specs = (example("flux.yaml", name)["spec"] for name in ("policies", "clusters"))
    (check,) = (
        check
        for spec in specs
        for check in spec["healthCheckExprs"]
        if (group_of(check), check["kind"]) == (group_of(obj), obj["kind"])
    )
    if obj["status"]["observedGeneration"] != obj["metadata"]["generation"]:
        return "InProgress"
    for field, health in (("failed", "Failed"), ("current", "Current")):
        if cel.evaluate(check[field], obj) is True:
            return health
    return "InProgress"


def argo_health(obj):
    """The status and the message. Argo CD runs Lua 5.1, without its string and math libraries."""
    key = f"resource.customizations.health.{group_of(obj)}_{obj['kind']}"
    lua = LuaRuntime()
    lua.execute("getmetatable('').__index = nil; string, math, io, os, python = nil")
    lua.globals().obj = lua.table_from(obj, recursive=True)
    result = lua.execute(example("argocd.yaml", "argocd-cm")["data"][key])
    return result.status, result.message


def health(obj):
    return flux_health(obj), argo_health(obj)[0]


def ignored_by_flux(obj):
    actual = {"kind": obj["kind"], "name": obj["metadata"]["name"]}
    return {
        path
        for rule in example("flux.yaml", "clusters")["spec"]["ignore"]
        if all(re.fullmatch(pattern, actual[key]) for key, pattern in rule["target"].items())
        for path in rule["paths"]
    }


def ignored_by_argo(obj):
    name = obj["metadata"]["name"]
    return {
        path
        for rule in example("argocd.yaml", "clusters")["spec"]["ignoreDifferences"]
        if (rule["group"], rule["kind"], rule.get("name", name))
        == (group_of(obj), obj["kind"], name)
        for path in rule["jsonPointers"]
    }


def documented_fields(kind):
    """The fields that the page says aksflow writes on this kind."""
    rows = re.findall(r"^\| `spec\.(\w+)` \| (.+?) \|", PAGE.read_text(), re.MULTILINE)
    return {f"/spec/{field}" for field, kinds in rows if kind in kinds.split(", ")}


def plan_rights():
    """Each verb of the role for pipelines, with its API group and resource."""
    return {
        (verb, group, resource)
        for rule in example("plan-role.yaml", "aksflow-plan")["rules"]
        for verb in rule["verbs"]
        for group in rule["apiGroups"]
        for resource in rule["resources"]
    }

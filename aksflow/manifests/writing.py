"""Builds a cluster's objects, and writes them as YAML that kubectl reads back unchanged."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from aksflow.manifests.yaml_loader import scalar
from cluster_model.api import kinds
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.nested import dig
from cluster_model.wire import Json


@dataclass(frozen=True)
class PoolOutline:
    spec: Json
    replicas: int | None = None
    version: str | None = None
    name: str = ""
    """Its name in Azure, unless that is the spec's `name`."""


def cluster_objects(
    name: str,
    namespace: str | None,
    control_plane: Json,
    pools: Sequence[PoolOutline],
    network: Json | None = None,
    *,
    api: Mapping[Role, kinds.ApiKind] = registry.FRONTENDS[0].kinds,
    infrastructure: Json | None = None,
    annotations: Json | None = None,
) -> list[Json]:
    """The objects of one cluster, in the kinds of `api`.

    `control_plane` and `infrastructure` are specs. `annotations` go on the control plane.
    """

    def make(kind: kinds.ApiKind, object_name: str, spec: Json | None, **more: Any) -> Json:
        metadata = {"name": object_name, "namespace": namespace, **more}
        return _pruned(_type_meta(kind) | {"metadata": metadata, "spec": spec})

    cluster = {
        "clusterNetwork": network or None,
        "controlPlaneRef": _group_reference(api[Role.CONTROL_PLANE], name),
        "infrastructureRef": _group_reference(api[Role.INFRASTRUCTURE], name),
    }
    objects = [
        make(kinds.CLUSTER, name, cluster),
        make(api[Role.CONTROL_PLANE], name, control_plane, annotations=annotations),
        make(api[Role.INFRASTRUCTURE], name, infrastructure),
    ]
    for pool in pools:
        pool_name = f"{name}-{pool.name or pool.spec['name']}"
        machine = {
            "clusterName": name,
            "version": pool.version,
            "bootstrap": {"dataSecretName": ""},
            "infrastructureRef": _group_reference(api[Role.POOL], pool_name),
        }
        spec = {"clusterName": name, "replicas": pool.replicas, "template": {"spec": machine}}
        objects += [
            make(kinds.MACHINE_POOL, pool_name, spec),
            make(api[Role.POOL], pool_name, pool.spec),
        ]
    return objects


def as_v1beta1(objects: Sequence[Json]) -> list[Json]:
    """The objects for Cluster API before 1.11, whose references name a version."""
    converted = copy.deepcopy(list(objects))
    for obj in converted:
        if obj["apiVersion"].startswith(f"{kinds.CORE_GROUP}/"):
            obj["apiVersion"] = f"{kinds.CORE_GROUP}/v1beta1"
            spec = dig(obj, "spec", "template", "spec") or obj["spec"]
            for field in spec.keys() & {"controlPlaneRef", "infrastructureRef"}:
                spec[field] = reference(kinds.KINDS[spec[field]["kind"]], spec[field]["name"])
    return converted


def reference(kind: kinds.ApiKind, name: str) -> Json:
    return _type_meta(kind) | {"name": name}


def identity_reference(identity: str | None) -> Json | None:
    """An identityRef for NAME or NAMESPACE/NAME."""
    if not identity:
        return None
    namespace, _, name = identity.rpartition("/")
    return reference(kinds.IDENTITY, name) | ({"namespace": namespace} if namespace else {})


def to_yaml(*documents: Any) -> str:
    return yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, width=10_000)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_string(dumper: _Dumper, value: str) -> yaml.ScalarNode:
    style = None if isinstance(scalar(value), str) else '"'
    return dumper.represent_scalar("tag:yaml.org,2002:str", value, style)


_Dumper.add_representer(str, _represent_string)


def _group_reference(kind: kinds.ApiKind, name: str) -> Json:
    return {"apiGroup": kind.group, "kind": kind.name, "name": name}


def _type_meta(kind: kinds.ApiKind) -> Json:
    return {"apiVersion": f"{kind.group}/{kind.versions[-1]}", "kind": kind.name}


def _pruned(obj: Json) -> Json:
    return {k: _pruned(v) if isinstance(v, dict) else v for k, v in obj.items() if v is not None}

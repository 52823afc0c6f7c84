"""Builds a new cluster's manifest from the flags of `aksflow generate`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from aksflow import validation
from aksflow.manifests import aso_writing, writing
from aksflow.manifests.parsing import parse
from aksflow.manifests.reader import Document, Manifests
from aksflow.manifests.yaml_loader import UnreadableError
from cluster_model.frontends.entries.writing import from_body
from cluster_model.names import DELETION_PROTECTION_ANNOTATION, region_name
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json
from plumbing.errors import UserError

_POOL = re.compile(r"([^:]+)(?::(\d{1,4})(?:-(\d{1,4}))?)?(?::([A-Za-z][^:]*))?")
_POOL_NAME = re.compile(r"[a-z][a-z0-9]{0,11}")
_MAX_DNS_PREFIX = 54
_FLAGS = {
    "metadata.name": "NAME",
    "metadata.namespace": "--namespace",
    "spec.identityRef": "--identity",
    "spec.location": "--location",
    "spec.resourceGroupName": "--resource-group",
    "spec.subscriptionID": "--subscription",
    "spec.version": "--kubernetes-version",
}
_POOL_FLAGS = {
    "spec.sku": "A pool's SIZE",
    "spec.scaling.maxSize": "A pool's MAX",
    "spec.scaling": "A pool's MIN",
    "spec.replicas": "A pool's NODES",
    "": "A pool's NAME",
}


def generate(
    name: str, namespace: str | None, spec: Json, nodes: int, size: str, pools: Sequence[str]
) -> list[Json]:
    outlines = _pools(nodes, size, pools)
    if len(name) == 1:  # The network is named after the cluster, and Azure needs two characters.
        spec = {**spec, "virtualNetwork": {"name": f"{name}-network"}}
    objects = writing.cluster_objects(name, namespace, spec, outlines)
    _validate(objects)
    return objects


def generate_entries(
    name: str,
    namespace: str | None,
    spec: Json,
    nodes: int,
    size: str,
    pools: Sequence[str],
    credential: str | None,
) -> list[Json]:
    """The same cluster in the AzureASOManaged kinds, except that AKS makes its network."""
    # The CRDs check nothing inside an entry, and those of the other kinds check every flag.
    generate(name, namespace, spec, nodes, size, pools)
    group = Ref(kind=Kind.GROUP, subscription="", group=spec["resourceGroupName"])
    cluster, located = group.child(Kind.CLUSTER, name), {"location": region_name(spec["location"])}
    body = located | {
        "identity": {"type": "SystemAssigned"},
        "properties": {
            "dnsPrefix": name.replace(".", "-")[:_MAX_DNS_PREFIX].rstrip("-"),
            "networkProfile": {"networkPlugin": "azure"},
        },
    }
    protected = {DELETION_PROTECTION_ANNOTATION: "true"} if spec["deletionProtection"] else None
    objects = aso_writing.cluster_objects(
        name,
        namespace,
        version=spec["version"],
        cluster=from_body(cluster, body, name, owner=name),
        pools=[_with_entry(pool, cluster) for pool in _pools(nodes, size, pools)],
        around=[from_body(group, located, name)],
        credential=credential,
        annotations=protected,
    )
    _validate(objects)
    return objects


def _with_entry(pool: writing.PoolOutline, cluster: Ref) -> writing.PoolOutline:
    name, properties = pool.spec["name"], {"mode": pool.spec["mode"], "vmSize": pool.spec["sku"]}
    properties["type"] = "VirtualMachineScaleSets"
    if scaling := pool.spec.get("scaling"):
        limits = {"minCount": scaling["minSize"], "maxCount": scaling["maxSize"]}
        properties |= {"enableAutoScaling": True, **limits}
    ref, body = cluster.child(Kind.POOL, name), {"properties": properties}
    entry = from_body(ref, body, f"{cluster.name}-{name}", owner=cluster.name)
    return replace(pool, spec=entry, name=name)


def _pools(nodes: int, size: str, pools: Sequence[str]) -> list[writing.PoolOutline]:
    system = writing.PoolOutline({"name": "system", "mode": "System", "sku": size}, nodes)
    outlines = [system, *(_user_pool(pool, size) for pool in pools)]
    names = [outline.spec["name"] for outline in outlines]
    if duplicate := next((name for name in names if names.count(name) > 1), None):
        raise UserError(f"--pool: there is a pool called {duplicate} already. Choose another name.")
    if invalid := next((name for name in names if not _POOL_NAME.fullmatch(name)), None):
        raise UserError(
            "A pool's NAME must be up to 12 lower-case letters and digits, and start with a "
            f"letter. Change --pool {invalid}."
        )
    return outlines


def _user_pool(text: str, default_size: str) -> writing.PoolOutline:
    if not (found := _POOL.fullmatch(text)):
        raise UserError(f"--pool {text}: write it like apps, apps:3 or apps:1-5:Standard_D4s_v5.")
    name, low, high, size = found.groups()
    scaling = {"minSize": int(low), "maxSize": int(high)} if high else None
    spec = {"name": name, "mode": "User", "sku": size or default_size, "scaling": scaling}
    # aksflow writes an autoscaled pool's replicas, so a declared value would conflict.
    return writing.PoolOutline(spec, None if scaling else int(low or 2))


def _validate(objects: list[Json]) -> None:
    try:
        nodes = list(parse(writing.to_yaml(*objects), []))
    except UnreadableError as cause:
        raise UserError("An argument is not UTF-8 text. Type it again.") from cause
    documents = [Document(node.value, "", node) for node in nodes]
    for error in validation.all_errors(Manifests(documents)):
        # A reference repeats an object's name, whose error is reported on that object.
        if not error.warning and not error.field.endswith(("PlaneRef.name", "structureRef.name")):
            flags = _POOL_FLAGS if "MachinePool" in error.object else _FLAGS
            named = (flag for path, flag in flags.items() if error.field.startswith(path))
            subject = next(named, f"{error.object}: {error.field}".rstrip())
            raise UserError(f"{subject} {error.message.rstrip('.')}.")

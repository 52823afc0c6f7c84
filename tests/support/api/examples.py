"""Valid objects, and ways to vary them one field at a time."""

import copy
import re
from pathlib import Path

import yaml

from cluster_model.api import KINDS, with_defaults
from cluster_model.api.shape import leaves, shape_of
from cluster_model.frontends.objects import ClusterObjects, OperatorPolicy
from cluster_model.frontends.registry import assemble
from tests.support.manifests import Manifest, merged

CONTROL_PLANE, POOL = "AzureManagedControlPlane", "AzureManagedMachinePool"
IDENTITY, CLUSTER, MACHINE_POOL = "AzureClusterIdentity", "Cluster", "MachinePool"
EXAMPLES = list(yaml.safe_load_all(Path(__file__).with_name("every_field.yaml").read_text()))
TRUSTING = OperatorPolicy(trusted_namespaces=frozenset("*"), default_identity=True)


def manifest(**overrides):
    return Manifest("team", "sub", **overrides)


def objects_of(m, **overrides):
    parts = {
        "control_plane": m.control_plane,
        "cluster": m.cluster,
        "managed_cluster": m.managed_cluster,
        "machine_pools": list(m.machine_pools.values()),
        "pools": list(m.pools.values()),
        "identity": m.identity,
        "secret": m.secret,
    }
    return ClusterObjects(**(parts | overrides))


def desired(m=None, policy=None, **overrides):
    return assemble(objects_of(m or manifest(), **overrides), policy or OperatorPolicy())


def reasons(part):
    return [problem.reason for problem in part.problems]


def minimal(kind, spec=None, name="demo"):
    """The smallest valid object, with a merge patch on its spec."""
    item = next(item for item in manifest() if item["kind"] == kind)
    base = merged(item["spec"], {"resourceGroupName": None, "subscriptionID": None})
    return item | {"metadata": {"name": name}, "spec": merged(base, spec or {})}


def full(kind, spec=None):
    item = next(item for item in EXAMPLES if item["kind"] == kind)
    return item | {"spec": merged(item["spec"], spec or {})}


def leaves_of(kind):
    return leaves(shape_of(KINDS[kind].spec), "spec")


def _steps(path):
    return [0 if step == "[]" else step for step in re.findall(r"\w+|\[\]", path)]


def value_at(item, path):
    for step in _steps(path):
        item = item[step] if isinstance(item, list) else item.get(step)
        if item is None:
            return None
    return item


def with_value(item, path, value):
    """None removes the field."""
    result = target = copy.deepcopy(item)
    *parents, last = _steps(path)
    for step in parents:
        target = target[step]
    target[last] = value
    return with_defaults(result)


def example_with(kind, path):
    """The first example that sets the field, or None."""
    candidates = (with_defaults(item) for item in EXAMPLES if item["kind"] == kind)
    return next((item for item in candidates if value_at(item, path) is not None), None)


def other_values(shape, value):
    """Values that differ from this one, and of which at least one should suit the field."""
    if shape.enum:
        return [other for other in shape.enum if other != value]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1]
    if isinstance(value, str):
        bumped = re.sub(r"\d", lambda digit: str((int(digit[0]) + 1) % 10), value, count=1)
        special = ["AzureChinaCloud", "Public", "None", "c3NoLXJzYSBC", "10.9.0.10"]
        return [other for other in (bumped, value + "x", value + "1", *special) if other != value]
    if isinstance(value, list):
        return [value[1:]]
    return [{}]

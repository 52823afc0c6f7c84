"""One namespace's objects in memory, in place of an API server.

It validates new objects and applies defaults, generations and finalizers. It does not evaluate the
CRDs' transition rules or admission policies, so tests of those belong in tests/e2e.
"""

import base64
import copy
import itertools
import uuid
from datetime import UTC, datetime

from cluster_model.api import validate, with_defaults
from tests.support.kube import ObjectHelpers, full_kind, objects
from tests.support.manifests import merge_patch, merged


class MemoryNamespace(ObjectHelpers):
    """Has the object operations of `tests.support.kube.Namespace`."""

    def __init__(self, namespace):
        self.namespace = namespace
        self.version = 0
        """The resource version of the last change."""
        self._objects = {}
        self._applied = {}
        self._versions = itertools.count(1)

    def get(self, kind, name):
        return copy.deepcopy(self.stored(kind, name))

    def list(self, kind):
        return copy.deepcopy(self.all_stored(kind))

    def stored(self, kind, name):
        """Like `get`, but returns the stored object itself. Do not modify it."""
        return self._objects.get((full_kind(kind), name))

    def all_stored(self, kind):
        return [item for key, item in self._objects.items() if key[0] == full_kind(kind)]

    def apply(self, *manifests):
        """Also removes the fields that the last apply of an object set and this one does not."""
        for item in objects(manifests):
            key = _key(item)
            last = self._applied.get(key, {}) if key in self._objects else {}
            self._applied[key] = copy.deepcopy(item)
            pruned = merged(self._objects.get(key), merge_patch(last, item))
            self.put(_validated(merged(pruned, item)))

    def patch(self, kind, name, patch):
        self.put(_validated(merged(self.stored(kind, name), patch)))

    def delete(self, kind, name):
        if (item := self.stored(kind, name)) and "deletionTimestamp" not in item["metadata"]:
            now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
            self.put(merged(item, {"metadata": {"deletionTimestamp": now}}))

    def put(self, item):
        """Creates or replaces an object without validating it, as a controller's write."""
        key, item = _key(item), _with_encoded_data(item)
        old = self._objects.get(key)
        if old is None or old.get("spec") != item.get("spec"):
            item = with_defaults(item)
        if item == old:
            return
        self.version = next(self._versions)
        generation = old["metadata"]["generation"] if old else 0
        is_new = old is None or _generation_inputs(old) != _generation_inputs(item)
        metadata = item["metadata"] | {
            "namespace": self.namespace,
            "uid": old["metadata"]["uid"] if old else str(uuid.uuid4()),
            "generation": generation + is_new,
            "resourceVersion": str(self.version),
        }
        self._objects[key] = item | {"metadata": metadata}
        if "deletionTimestamp" in metadata and not metadata.get("finalizers"):
            del self._objects[key]


class WorkerClient:
    """The part of `plumbing.kube.Kube` that the worker uses for Secrets and ConfigMaps."""

    def __init__(self, namespace):
        self._namespace = namespace

    async def get(self, resource, _namespace, name):
        return self._namespace.get(resource.kind, name)

    async def create(self, resource, _namespace, item):
        self._namespace.put(item | {"kind": resource.kind})

    async def replace(self, _resource, _namespace, _name, item):
        self._namespace.put(item)


def _key(item):
    return item["kind"], item["metadata"]["name"]


def _generation_inputs(item):
    return item.get("spec"), "deletionTimestamp" in item["metadata"]


def _validated(item):
    violations = validate(item)
    assert not violations, f"The API server would refuse {_key(item)}: {violations}"
    return item


def _with_encoded_data(item):
    if "stringData" not in item:
        return item
    data = {k: base64.b64encode(v.encode()).decode() for k, v in item["stringData"].items()}
    return merged(item, {"stringData": None, "data": data})

"""A cluster that the planner's driver runs in the simulator, for `aksflow plan` to read."""

import asyncio
import base64
import copy
import json
from contextlib import asynccontextmanager
from types import SimpleNamespace

from aksflow.inventory import Inventory, key_of
from aksflow.management import Management, resource_of
from cluster_model import names
from cluster_model.api import with_defaults
from cluster_model.contract import ledger
from cluster_model.frontends import registry
from cluster_model.status import derive
from plumbing.kube import KubeError
from tests.support.manifests import merged
from tests.support.model.cluster import Cluster


def summaries(plan):
    return [step["summary"] for step in plan["steps"]]


def notes(plan):
    return {finding["reason"]: finding["message"] for finding in plan["findings"]}


class Planning:
    """Runs `aksflow plan` against `live`, a fake of Kubernetes."""

    def __init__(self, command_line):
        self.command_line, self.live = command_line, Inventory()
        self.may = lambda verb, resource, namespace: True

    def apply(self, obj):
        """Stores an object that has no status of its own, as kubectl would."""
        applied = {"annotations": {names.LAST_APPLIED_ANNOTATION: json.dumps(obj)}}
        self.live.add(with_defaults(merged(obj, {"metadata": applied})))

    def patch(self, obj, patch):
        self.live.add(merged(self.live.get(key_of(obj)), patch))

    async def plan(self, files, *flags, **options):
        return await asyncio.to_thread(self.command_line.plan, files, *flags, **options)

    async def whole_plan(self, files, *flags, **options):
        """The whole of `-o json`."""
        return json.loads(await self.printed(files, "-o", "json", *flags, **options))

    async def printed(self, files, *flags, **options):
        run = self.command_line
        result = await asyncio.to_thread(run, "plan", "-f", "-", *flags, stdin=files, **options)
        return result.stdout

    @asynccontextmanager
    async def connect(self, target):
        def authorize(verb, resource, namespace):
            if not self.may(verb, resource, namespace):
                raise KubeError(403, "Forbidden", f"User ci cannot {verb} {resource.plural}")

        async def list_(resource, namespace, **options):
            authorize("list", resource, namespace)
            found = (obj for obj in self.live if obj["kind"] == resource.kind)
            return [obj for obj in found if namespace in (None, key_of(obj)[1])], ""

        async def get(resource, namespace, name, **options):
            authorize("get", resource, namespace)
            return self.live.get((resource.kind, namespace, name))

        async def dry_run(method, path, body, **options):
            authorize({"POST": "create"}.get(method, "patch"), resource_of(body), key_of(body)[1])
            created = {"metadata": {"creationTimestamp": "2027-01-01T00:00:00Z"}}
            return with_defaults(merged(self.live.get(key_of(body)) or created, body))

        yield Management(
            SimpleNamespace(get=get, list=list_, request=dry_run, server="fake"), target
        )


class RunningCluster(Cluster, Planning):
    """A System pool `pool0` and a User pool `apps`."""

    def __init__(self, sim, azure, command_line, **settings):
        Cluster.__init__(self, sim, azure, **settings)
        Planning.__init__(self, command_line)
        self.manifest.add_pool("apps")
        self.driver.signal()
        self._statuses = {}

    async def settles(self):
        await super().settles()
        self.store()

    def store(self):
        """Stores the manifest as kubectl would, with the status that the bridge would write."""
        self.driver.state.published.clear()
        report = derive.unpublished(self.driver.state, self.driver.plan)
        for name, part in {"demo": report.primary, **report.pools}.items():
            fields = {"resourceID": part.resource_id, "version": part.version}
            if nodes := getattr(part, "nodes", None):
                fields["replicas"] = nodes.count
            self._statuses.setdefault(name, {}).update((k, v) for k, v in fields.items() if v)
        self.live = Inventory(map(self._stored, self.manifest))

    def files(self):
        """A copy of the manifest, to edit and plan."""
        return copy.deepcopy(self.manifest)

    def another(self, name):
        """The manifest of a new cluster in the same namespace."""
        return type(self.manifest)("team", self.azure.id, name)

    def _stored(self, obj):
        metadata = {
            "creationTimestamp": "2026-01-01T00:00:00Z",
            "labels": {names.CLUSTER_NAME_LABEL: "demo"},
            "annotations": {names.LAST_APPLIED_ANNOTATION: json.dumps(obj)},
        }
        more = {"metadata": metadata}
        if obj["kind"] == "Secret":
            texts = obj["stringData"].items()
            more["data"] = {key: base64.b64encode(text.encode()).decode() for key, text in texts}
        elif obj is self.manifest.control_plane:
            metadata["annotations"][names.LEDGER_ANNOTATION] = ledger.encode(
                self.driver.plan.ledger
            )
            more["status"] = self._statuses["demo"]
        elif obj["kind"].endswith("ManagedMachinePool"):
            metadata["finalizers"] = [registry.frontend_of(obj).pool_finalizer]
            more["status"] = self._statuses[obj["metadata"]["name"]]
        return with_defaults(merged(obj, more))

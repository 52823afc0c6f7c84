"""A `World` that has pools too, and that follows a manifest as the API server and core would."""

import copy
import uuid

from cluster_model.frontends.metadata import is_deleting
from tests.support.model.pool_machines import FollowsInstances
from tests.support.model.self_managed import ObjectDriver, World
from tests.support.self_managed import deleted, name_of


class PoolDriver(FollowsInstances, ObjectDriver):
    def __init__(self, world, obj):
        self.follow(world.objects, obj)
        super().__init__(world, obj)

    def _follow(self, report):
        """A deleted pool waits until the status of the others says that they are ready."""
        if report and report.primary and report.primary.provisioned:
            self.obj["status"] = {"ready": True}
            for pool in filter(is_deleting, self.world.objects.pools):
                if (driver := self.world.driver(pool)).is_outdated():
                    driver.signal()
        return super()._follow(report)


class WholeCluster(World):
    @staticmethod
    def driver_class(world, obj):
        return (PoolDriver if obj["kind"] == "AzureMachinePool" else ObjectDriver)(world, obj)

    def sync(self, manifest):
        """Applies a `SelfManagedCluster`. A machine or a pool that it lacks is being deleted."""
        objects = self.objects
        _store(manifest.azure_cluster, objects.azure_cluster)
        for declared, stored in (
            (manifest.machines, objects.machines),
            (manifest.pools, objects.pools),
        ):
            existing = {name_of(each): each for each in stored}
            for item in declared:
                name = name_of(item)
                if name in existing:
                    _store(item, existing.pop(name))
                else:
                    stored.append(_store(item))
                objects.pool_machines.setdefault(name, [])
                for new, old in (
                    (manifest.owners, objects.owners),
                    (manifest.bootstrap_secrets, objects.bootstrap_secrets),
                ):
                    old[name] = _store(new[name], old.get(name))
            for item in existing.values():
                deleted(objects.owner_of(deleted(item)))
        self.signal()


def _store(item, stored=None):
    """Creates or updates an object, and returns it."""
    if stored is None:
        stored = copy.deepcopy(item)
        stored["metadata"] |= {"uid": str(uuid.uuid4()), "generation": 1, "resourceVersion": "1"}
    field = "data" if item["kind"] == "Secret" else "spec"
    outputs = {key: value for key, value in stored[field].items() if key == "providerID"}
    if stored[field] != item[field] | outputs:
        stored[field] = copy.deepcopy(item[field]) | outputs
        version = stored["metadata"]["generation"] + 1
        stored["metadata"] |= {"generation": version, "resourceVersion": str(version)}
    return stored

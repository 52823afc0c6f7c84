"""The objects before and after a simulated apply, with what could not be read or checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from aksflow.inventory import Inventory, Key, key_of, members
from aksflow.manifests.reader import ManifestError
from aksflow.preview.outcome import Finding
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.wire import Json


@dataclass
class Applied:
    declared: set[Key]
    inventory: Inventory = field(default_factory=Inventory)
    errors: list[ManifestError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    offline: str = ""
    """Why Kubernetes could not be used. Empty if it was."""
    hidden: set[Key] = field(default_factory=set)
    """The objects that the user is not allowed to read."""
    files: dict[Key, Json] = field(default_factory=dict)
    """The objects as declared in the files."""
    prune: bool = False
    deleted_from: set[Key] = field(default_factory=set)
    """The control planes of the clusters that objects may have been deleted from."""
    findings: list[tuple[Key | None, Finding]] = field(default_factory=list)
    """Each with the key of the object that it is about, if there is one."""
    before: Inventory = field(default_factory=Inventory)
    """The objects as they are now."""
    encrypted: set[Key] = field(default_factory=set)
    """The objects that the files have only in encrypted form. The live ones stand in for them."""
    inputs: set[Key] = field(default_factory=set)
    """The applied Secrets and ConfigMaps that an entry takes a value from."""
    flags: Sequence[str] = ()
    """Those with which an advised command reaches the same Kubernetes cluster."""

    def load(self, objects: Iterable[Json]) -> None:
        """Adds live objects, unless they have been read or applied already."""
        for obj in objects:
            if self.before.get(key := key_of(obj)) is None and self.inventory.get(key) is None:
                self.before.add(obj)
                self.inventory.add(obj)

    def may_exist(self, key: Key) -> bool:
        """Whether Kubernetes may have an object that is not in the inventory."""
        return bool(self.offline) or key in self.hidden or key in self.encrypted

    def unchecked(self, message: str) -> None:
        self.findings.append((None, Finding("Unchecked", message)))

    def clusters(self) -> list[ClusterObjects]:
        return [
            objects
            for objects in self.inventory.all_clusters()
            if key_of(objects.control_plane) in self.deleted_from
            or any(key_of(obj) in self.declared for obj in (*members(objects), *objects.operations))
            or not self.inputs.isdisjoint(objects.inputs)
        ]

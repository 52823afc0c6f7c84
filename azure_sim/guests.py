"""A virtual machine as Compute describes it, and the state of its operating system."""

import re
from dataclasses import dataclass, field

from azure_sim.wire import Json


@dataclass
class Machine:
    # The ID of the VM, or of the scale set's instance.
    id: str
    hostname: str
    # In base64, as the request had it.
    custom_data: str
    # The `imageReference`.
    image: Json
    size: str
    region: str
    zone: str
    address: str
    ip_configurations: list[str]
    # The ID of the stored resource that it lives in: the VM, or the scale set.
    holder: str


@dataclass
class Guest(Machine):
    """A machine that has booted. Field names are stored in SQLite, so they cannot change."""

    # Distinguishes `holder` from a resource that is created later with the same ID.
    holder_uid: str = ""
    running: bool = True
    healthy: bool = True
    # Why it has not joined a cluster.
    problem: str = ""
    # `kubeadm join` tries again until this time. It is 0 once kubeadm has ended.
    joining_until: float = 0
    # The UID of the cluster that it has joined.
    cluster: str = ""
    # The port of its API server, on a control plane machine.
    api_port: int = 0
    kubelet_version: str = ""
    # The `metadata` and `spec` that its kubelet registers.
    registration: Json = field(default_factory=dict)
    # Those of its Node as clients have edited them. Empty while it has no Node.
    node: Json = field(default_factory=dict)
    ready_changed: float = 0

    @property
    def vm_id(self) -> str:
        return self.id

    @property
    def name(self) -> str:
        return str(self.registration["metadata"]["name"])

    @property
    def ready(self) -> bool:
        return self.running and self.healthy

    @property
    def edits(self) -> Json:
        return self.node

    @property
    def is_system(self) -> bool:
        return bool(self.api_port)


def kubernetes_version(image: Json) -> str | None:
    """Returns the version of Kubernetes in one of Cluster API's images, or None for another."""
    for name in ("communityGalleryImageId", "sharedGalleryImageId", "id"):
        if match := re.search(r"/versions/(1\.\d\d\.\d+)$", str(image.get(name)), re.IGNORECASE):
            return match[1]
    # The marketplace spells 1.30.3 as 130.3.<date>.
    match = re.fullmatch(r"1(\d\d\.\d+)\.\d+", str(image.get("version")))
    return f"1.{match[1]}" if match and image.get("publisher") == "cncf-upstream" else None

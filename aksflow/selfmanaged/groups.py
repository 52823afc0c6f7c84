"""Reads a KubeadmControlPlane or a MachineDeployment, as v1beta1 or v1beta2.

Objects may come from files, so no field's type is trusted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from aksflow.selfmanaged.kinds import CONTROL_PLANE
from cluster_model.api import kinds
from cluster_model.frontends.metadata import (
    Key,
    annotation,
    is_deleting,
    labels_of,
    name_of,
    namespace_of,
    status_of,
    text,
)
from cluster_model.frontends.selfmanaged.pool_machines import is_node_ready
from cluster_model.names import CLUSTER_NAME_LABEL, CONTROL_PLANE_LABEL
from cluster_model.nested import dig
from cluster_model.wire import Json

DEPLOYMENT_LABEL = "cluster.x-k8s.io/deployment-name"
CLONED_FROM = "cluster.x-k8s.io/cloned-from-name"
_CLONED_FROM_KIND = "cluster.x-k8s.io/cloned-from-groupkind"
_RANDOM, _LONGEST_PREFIX = "xxxxx", 58
_TEMPLATE = kinds.AZURE_MACHINE_TEMPLATE


class Member(NamedTuple):
    """An AzureMachine, with its Machine."""

    own: Json
    owner: Json | None

    @property
    def labels(self) -> dict[str, str]:
        return labels_of(self.own) | labels_of(self.owner)

    @property
    def is_deleting(self) -> bool:
        return is_deleting(self.own) or is_deleting(self.owner)


@dataclass(frozen=True)
class MachineGroup:
    object: Json
    template: Json | None = None
    members: Sequence[Member] = ()

    @property
    def is_control_plane(self) -> bool:
        return bool(self.object["kind"] == CONTROL_PLANE.name)

    @property
    def reference_field(self) -> str:
        if not self.is_control_plane:
            return "spec.template.spec.infrastructureRef"
        is_old = text(self.object, "apiVersion").endswith("/v1beta1")
        return f"spec.machineTemplate.{'' if is_old else 'spec.'}infrastructureRef"

    @property
    def template_key(self) -> Key | None:
        """The key of its AzureMachineTemplate. None if it refers to another kind."""
        ref = dig(self.object, *self.reference_field.split("."))
        is_ours = text(ref, "kind") == _TEMPLATE.name and text(ref, "name")
        return Key(_TEMPLATE.name, namespace_of(self.object), ref["name"]) if is_ours else None

    @property
    def version(self) -> str:
        return text(self._machine_spec, "version")

    @property
    def size(self) -> str:
        return text(self.template, "spec", "template", "spec", "vmSize")

    @property
    def staying(self) -> list[Member]:
        return [member for member in self.members if not member.is_deleting]

    @property
    def replicas(self) -> int:
        """The wanted count. If none is declared, Cluster API keeps it, and starts with one."""
        given = dig(self.object, "spec", "replicas")
        return given if type(given) is int and given >= 0 else len(self.staying) or 1

    @property
    def ready(self) -> list[Member]:
        """The machines that are not being deleted, and whose Node is Ready."""
        return [member for member in self.staying if is_node_ready(member.owner)]

    @property
    def settled_replicas(self) -> int:
        """How many ready machines are up to date, also by Cluster API's own count."""
        status = status_of(self.object)
        reported = status.get("upToDateReplicas", status.get("updatedReplicas")) or 0
        return min(reported, sum(not self.is_outdated(member) for member in self.ready))

    def has(self, member: Member) -> bool:
        if self.is_control_plane:
            return CONTROL_PLANE_LABEL in member.labels
        return member.labels.get(DEPLOYMENT_LABEL) == name_of(self.object)

    def is_outdated(self, member: Member) -> bool:
        """Whether it has another template, version or zone. Its bootstrap data is not known."""
        spec, key = dig(member.owner, "spec"), self.template_key
        pairs = (
            (annotation(member.own, CLONED_FROM), key.name if key else ""),
            (text(spec, "version").removeprefix("v"), self.version.removeprefix("v")),
            (text(spec, "failureDomain"), text(self._machine_spec, "failureDomain")),
        )
        return any(have and want and have != want for have, want in pairs)

    def next_member(self, cluster_name: str) -> Member:
        """The objects that Cluster API would create. Each x in their name is a random letter."""
        assert self.template is not None
        name = name_of(self.object)
        role = {CONTROL_PLANE_LABEL: ""} if self.is_control_plane else {DEPLOYMENT_LABEL: name}
        prefix = f"{name}-" if self.is_control_plane else f"{name}-{_RANDOM}-"
        metadata = {
            "name": prefix[:_LONGEST_PREFIX] + _RANDOM,
            "namespace": namespace_of(self.object),
            "labels": {CLUSTER_NAME_LABEL: cluster_name, **role},
        }
        given = dig(self.template, "spec", "template", "metadata", "annotations")
        annotations = (given if isinstance(given, dict) else {}) | {
            _CLONED_FROM_KIND: f"{_TEMPLATE.name}.{_TEMPLATE.group}"
        }
        own = {
            "kind": kinds.AZURE_MACHINE.name,
            "metadata": metadata | {"annotations": annotations},
            "spec": dig(self.template, "spec", "template", "spec"),
        }
        spec = {"version": self.version, "failureDomain": text(self._machine_spec, "failureDomain")}
        return Member(own, {"kind": kinds.MACHINE.name, "metadata": metadata, "spec": spec})

    @property
    def _machine_spec(self) -> Any:
        path = ("spec",) if self.is_control_plane else ("spec", "template", "spec")
        return dig(self.object, *path)

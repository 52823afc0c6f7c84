"""Writes Secrets and ConfigMaps that the control plane object owns, and never anyone else's."""

from dataclasses import dataclass, field

from activities import provider_kinds
from activities.arm.connection import Azure
from activities.errors import FailureError, calling_kubernetes, fail
from cluster_model.contract.calls import WriteOutputs
from cluster_model.contract.failure import ErrorClass
from cluster_model.names import CLUSTER_NAME_LABEL, EXPORTED_KEYS_ANNOTATION, MANAGED_BY_LABEL
from plumbing.kube import SECRETS, Kube, Object, Resource


@dataclass(frozen=True)
class Content:
    data: dict[str, str] = field(repr=False)
    secret_type: str = "Opaque"
    """For a Secret that has to be created."""
    is_export: bool = False
    """If set, an annotation lists the keys, to tell them from those that others have added."""
    declared: tuple[str, ...] | None = None
    """If set, any other key that was exported before is removed."""


@dataclass(frozen=True)
class OwnedObjects:
    kube: Kube
    azure: Azure
    call: WriteOutputs
    former_owners: tuple[str, ...]
    """ASO objects, as "Kind name", whose Secrets and ConfigMaps are taken over."""

    async def write(self, resource: Resource, name: str, content: Content) -> bool:
        """Returns whether the object was missing or different."""
        described = f"{resource.kind} {self.call.access.key.namespace}/{name}"
        with calling_kubernetes(f"write {described}"):
            # An export can share an object with the kubeconfigs, which another step writes.
            async with self.azure.lock(described):
                return await self._write(resource, name, content)

    async def _write(self, resource: Resource, name: str, content: Content) -> bool:
        namespace = self.call.access.key.namespace
        existing = await self.kube.get(resource, namespace, name)
        is_own = existing is not None and self._is_own(existing)
        if not (content.data or is_own):
            return False  # There are no keys of ours to remove.
        differs = existing is None or self._merged(existing, content) != existing
        if self.call.compare_only or not differs:
            return differs
        if existing is None:
            blank: Object = {"metadata": {"name": name}}
            blank |= {"type": content.secret_type} if resource is SECRETS else {}
            await self.kube.create(resource, namespace, self._merged(blank, content))
        elif is_own:
            await self.kube.replace(resource, namespace, name, self._merged(existing, content))
        else:
            raise self._conflict(resource, name, content)
        return True

    def _conflict(self, resource: Resource, name: str, content: Content) -> FailureError:
        place = f"{self.call.access.key.namespace}/{name}"
        return fail(
            ErrorClass.NEEDS_OPERATOR,
            f"{resource.kind}Conflict",
            f"{resource.kind} {place} already exists and does not belong to this cluster",
            f"{'Export to another name, delete' if content.is_export else 'Delete'} it, or label "
            f"it {CLUSTER_NAME_LABEL}={self.call.cluster_name} for adoption.",
        )

    def _is_own(self, existing: Object) -> bool:
        metadata, call = existing["metadata"], self.call
        label = (metadata.get("labels") or {}).get(CLUSTER_NAME_LABEL)
        owners = {f"{o['kind']} {o['name']}" for o in metadata.get("ownerReferences") or ()}
        if label == call.cluster_name or f"{call.owner_kind} {call.access.key.name}" in owners:
            return True
        # ASO's owner reference stays when another cluster, with an entry of that name, takes over.
        return not label and not owners.isdisjoint(self.former_owners)

    def _merged(self, base: Object, content: Content) -> Object:
        """Returns `base` with the data, labels and owner set. Fields added by others are kept."""
        metadata = base["metadata"]
        labels = {CLUSTER_NAME_LABEL: self.call.cluster_name, MANAGED_BY_LABEL: "aksflow"}
        metadata = metadata | {
            "labels": (metadata.get("labels") or {}) | labels,
            "ownerReferences": self._owners(metadata.get("ownerReferences") or []),
        }
        data = (base.get("data") or {}) | content.data
        if content.is_export:
            annotations = metadata.get("annotations") or {}
            keys = {*annotations.get(EXPORTED_KEYS_ANNOTATION, "").split(","), *content.data} - {""}
            dropped = set() if content.declared is None else keys - set(content.declared)
            data = {key: value for key, value in data.items() if key not in dropped}
            listed = ",".join(sorted(keys - dropped))
            metadata["annotations"] = annotations | {EXPORTED_KEYS_ANNOTATION: listed}
        # The API server leaves out an empty `data`.
        rest = {name: value for name, value in base.items() if name != "data"}
        return rest | {"metadata": metadata} | ({"data": data} if data else {})

    def _owners(self, owners: list[Object]) -> list[Object]:
        key = self.call.access.key
        if any(owner["uid"] == key.uid and owner.get("controller") for owner in owners):
            return owners
        controller = {
            "apiVersion": provider_kinds.API_VERSION,
            "kind": self.call.owner_kind,
            "name": key.name,
            "uid": key.uid,
            "controller": True,
        }
        return [*(o for o in owners if o["uid"] != key.uid and not o.get("controller")), controller]

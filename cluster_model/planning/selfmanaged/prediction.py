"""Predicts the resources of a self-managed cluster, for the dry runs of all of its objects."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from cluster_model.arm.bodies import with_properties
from cluster_model.arm.diff import put
from cluster_model.contract import calls, machine_calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.desired import Desired
from cluster_model.contract.machine_calls import Instances, InstanceView
from cluster_model.nested import dig, merge_patch
from cluster_model.planning.aks.prediction import UNKNOWN, PredictedState
from cluster_model.planning.shared.capacity import vcpus_by_quota
from cluster_model.resources import live, scale_sets
from cluster_model.resources.live import Reading, prop
from cluster_model.resources.refs import Kind, Ref
from cluster_model.wire import Json, Wire

_NEW = "new-"
"""Starts the ID of an instance that Azure has yet to create."""


@dataclass(frozen=True)
class _Instance:
    view: InstanceView
    model: dict[str, str] = field(default_factory=dict)
    """The scale set's node settings, to which `view.outdated` refers."""


class PredictedMachines(PredictedState):
    def __init__(self, desired: Desired) -> None:
        super().__init__(desired)
        self._instances: dict[str, dict[str, _Instance]] = {}
        self._numbers = count()
        self._copies: dict[str, int] = {}

    def learn(self, readings: Iterable[Reading]) -> None:
        """Stores only new readings, since another object's dry run may have changed the rest."""
        super().learn(each for each in readings if self.unread([each.ref]))
        self._forget_gone_users()

    def needs_instances(self, scale_set: Ref) -> bool:
        """Whether `learn_instances` has to come before the next list."""
        return self._real(scale_set) is not None and scale_set.key not in self._instances

    def learn_instances(self, scale_set: Ref, listed: Instances) -> None:
        """Assumes that what is happening to them succeeds."""
        model = scale_sets.node_settings(self._real(scale_set))
        staying = [each for each in listed.each if each.state.lower() != "deleting"]
        self._instances[scale_set.key] = {
            each.instance_id: _Instance(_settled(each), model) for each in staying
        }
        self._resize(scale_set, len(staying) - listed.capacity)

    def instance_ids(self, scale_set: Ref) -> list[str] | None:
        """Returns the IDs of the scale set's instances, or None until they have been read."""
        if self.unread([scale_set]) or self.needs_instances(scale_set):
            return None
        return [each.instance_id for each in self._list(scale_set).each]

    def remove_instances(self, scale_set: Ref, ids: Collection[str]) -> None:
        instances = self._instances.get(scale_set.key, {})
        removed = [instances.pop(each) for each in ids if each in instances]
        self._resize(scale_set, -len(removed))

    def finish_update(self, scale_set: Ref, replaced: Collection[str], capacity: int) -> None:
        """Skips to the end of a rolling update."""
        added = [each for each in self.instance_ids(scale_set) or () if each.startswith(_NEW)]
        self.remove_instances(scale_set, [*replaced, *added])
        self._resize(scale_set, capacity - scale_sets.capacity(self._bodies[scale_set.key]))

    def count_as(self, machine: Ref, copies: int) -> None:
        """Lets one new VM use the quota of several."""
        self._copies[machine.key] = copies

    def answer(self, call: Wire) -> Wire:
        match call:
            case machine_calls.WriteCloudConfig():
                return calls.Exported()
            case machine_calls.FindBackend():
                return machine_calls.Backend(found=True)
            case machine_calls.ListInstances():
                return self._list(call.scale_set)
            case machine_calls.DeleteMachines():
                return machine_calls.MachinesDeleted()
        return super().answer(call)

    def _real(self, ref: Ref) -> Json | None:
        return next((body for each, body in self.real.items() if each.key == ref.key), None)

    def _list(self, ref: Ref) -> Instances:
        if (body := self._bodies.get(ref.key)) is None:
            return Instances(capacity=0)
        instances, model = self._instances.setdefault(ref.key, {}), scale_sets.node_settings(body)
        while len(instances) < scale_sets.capacity(body):
            view = InstanceView(instance_id=f"{_NEW}{next(self._numbers)}", state="Succeeded")
            instances[view.instance_id] = _Instance(view, model)
        views = []
        for each in instances.values():
            changed = {name for name, _ in model.items() - each.model.items()}
            outdated = tuple(sorted(changed.union(each.view.outdated)))
            views.append(each.view.model_copy(update={"outdated": outdated}))
        digest = scale_sets.model_digest(body)
        return Instances(capacity=scale_sets.capacity(body), model=digest, each=tuple(views))

    def _resize(self, scale_set: Ref, by: int) -> None:
        if body := self._bodies.get(scale_set.key):
            self._set(scale_set, put(body, scale_sets.CAPACITY, scale_sets.capacity(body) + by))

    def _write(self, call: calls.Submit) -> None:
        if call.verb is not Verb.PATCH:
            super()._write(call)
            return
        patch, old = call.body or {}, self._bodies[call.ref.key] or {}
        body = merge_patch(old, patch) | {"tags": patch.get("tags", old.get("tags"))}
        self._set(call.ref, with_properties(_assigned(body, old), provisioningState="Busy"))

    def _stored(self, ref: Ref, request: Json) -> Json:
        return _assigned(super()._stored(ref, request), self._bodies.get(ref.key) or {})

    def _finish(self, ref: Ref) -> None:
        body = self._bodies.get(ref.key)
        super()._finish(ref)
        if not live.is_being_deleted(body):
            return
        if ref.kind is Kind.INSTANCE:
            self.remove_instances(ref.parent, [ref.name])
        storage = prop(body, "storageProfile") or {}
        for disk in (storage.get("osDisk") or {}, *(storage.get("dataDisks") or ())):
            key = str(dig(disk, "managedDisk", "id")).lower()
            if disk.get("deleteOption") == "Delete" and key in self._bodies:
                self._bodies[key] = None
        self._forget_gone_users()

    def _forget_gone_users(self) -> None:
        if not (gone := tuple(f"{ref.key}/" for ref in self.real if not self.exists(ref))):
            return
        self._detach_from_subnets()
        for key, body in self._bodies.items():
            if body is not None and (fields := self._refs[key].type.used_by):
                self._bodies[key] = _without_users(body, fields, gone)

    def _vcpus(self, resources: Iterable[tuple[Ref, Json | None]]) -> Counter[str]:
        used: Counter[str] = Counter()
        for ref, body in resources:
            if ref.kind is Kind.SCALE_SET:
                # Instances keep their size until they are replaced.
                model, number = self._real(ref) or body, scale_sets.capacity(body)
                name, profile = dig(model, *scale_sets.SIZE), dig(model, *scale_sets.PROFILE)
            elif ref.kind is Kind.VIRTUAL_MACHINE:
                number, profile = self._copies.get(ref.key, 1), dig(body, "properties")
                name = dig(profile, "hardwareProfile", "vmSize")
            else:
                continue
            size, is_spot = self._sizes.get(str(name).lower()), dig(profile, "priority") == "Spot"
            used += vcpus_by_quota(size, number, is_spot=is_spot)
        return used


def _settled(view: InstanceView) -> InstanceView:
    has_failed = view.state.lower() == "failed"
    return view if has_failed else view.model_copy(update={"state": "Succeeded"})


def _assigned(body: Json, old: Json) -> Json:
    """Adds what Azure assigns and a later step needs."""
    if prop(body, "dnsSettings", "domainNameLabel") and not prop(body, "dnsSettings", "fqdn"):
        body = put(body, ("properties", "dnsSettings", "fqdn"), UNKNOWN)
    if "SystemAssigned" in str(dig(body, "identity", "type")):
        principal = dig(old, "identity", "principalId") or UNKNOWN
        body = put(body, ("identity", "principalId"), principal)
    return body


def _without_users(value: Any, fields: Collection[str], gone: tuple[str, ...]) -> Any:
    def has_gone(user: Any) -> bool:
        return f"{user if isinstance(user, str) else dig(user, 'id')}/".lower().startswith(gone)

    if isinstance(value, list):
        return [_without_users(item, fields, gone) for item in value]
    if not isinstance(value, dict):
        return value
    result = {}
    for name, item in value.items():
        if name not in fields:
            result[name] = _without_users(item, fields, gone)
        elif isinstance(item, list):
            result[name] = [user for user in item if not has_gone(user)]
        elif not has_gone(item):
            result[name] = item
    return result

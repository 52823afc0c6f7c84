"""Stand-ins for the bridge and for core, beside an AzureMachinePool's workflow in virtual time.

The bridge's part is to keep an object for each reported instance. Core's is to give that a Machine
and a Node, and to drain a deleted Machine. Each of those moves comes at a time that the seed picks.
"""

import uuid
from functools import partial

from cluster_model.contract import machine_calls, permits
from tests.support.self_managed import deleted, name_of


def _is_deleted(obj):
    return obj is not None and "deletionTimestamp" in obj["metadata"]


class FollowsInstances:
    """A mixin for a driver. Call `follow` before it runs."""

    def follow(self, objects, own):
        self.objects, self.own = objects, own
        self.owner = objects.owner_of(own)
        self.machines = objects.pool_machines[name_of(own)]
        self.nodes_join = self.drains_end = True
        self.drained = set()
        self.instances = {}
        """As last reported, by ID."""
        self.reports = []
        self.ready_counts = []
        """Each number of Ready nodes that there has been."""
        self._unreconciled = {}

    def object_of(self, instance_id):
        return next(obj for obj in self.machines if obj["spec"]["instanceID"] == instance_id)

    def machine_of(self, instance_id):
        return self.objects.owner_of(self.object_of(instance_id))

    async def _carry_out(self, step):
        if step.signature is machine_calls.DELETE_MACHINES:
            if refusal := permits.refusal(step.call.permit, self._now):
                return refusal
            for machine in step.call.machines:
                if machine.name in self.objects.owners:
                    deleted(self.objects.owners[machine.name])
            self._changed(is_lost=True)
            return machine_calls.MachinesDeleted()
        return await super()._carry_out(step)

    def _follow(self, report):
        if report and report.primary:
            self.reports.append(report.primary)
        shown = self.plan.self_managed
        if shown.instances is not None:
            self.instances = {each.instance_id: each for each in shown.instances}
        moves = list(self._moves(shown))
        if not moves or (self.state.running and self._rng.random() < 0.6):
            return False
        self._rng.choice(moves)()
        self._changed()
        return True

    def _changed(self, is_lost=False):
        machines = filter(None, map(self.objects.owner_of, self.machines))
        self.ready_counts.append(sum("status" in m and not _is_deleted(m) for m in machines))
        self.signal(lost=is_lost)

    def _moves(self, shown):
        if self._live.digest != self.state.desired.digest:
            yield lambda: None  # A late signal
        if shown.follow_count not in (None, self.owner["spec"]["replicas"]):
            yield lambda: self.owner["spec"].update(replicas=shown.follow_count)
        known = {obj["spec"]["instanceID"] for obj in self.machines}
        for instance_id in sorted(self.instances.keys() - known):
            yield partial(self._add, instance_id)
        for obj in self.machines:
            machine = self.objects.owner_of(obj)
            instance = self.instances.get(obj["spec"]["instanceID"])
            has_booted = instance is not None and instance.state == "Succeeded"
            if obj["metadata"]["uid"] in shown.released_machines:
                yield partial(self._remove, obj)
            elif machine is None:
                yield partial(self._add_machine, name_of(obj))
            elif _is_deleted(machine):
                if self.drains_end and not _is_deleted(obj):
                    yield partial(self._end_drain, obj)
            elif "status" not in machine and self.nodes_join and has_booted:
                yield partial(self.objects.set_node_ready, obj)

    def _add_machine(self, name):
        self.objects.owners[name] = self._unreconciled.pop(name)

    def _end_drain(self, obj):
        self.drained.add(deleted(obj)["spec"]["instanceID"])

    def _add(self, instance_id):
        obj = self.objects.add_pool_machine(self.own, instance_id)
        machine = self._unreconciled[name_of(obj)] = self.objects.owners.pop(name_of(obj))
        del machine["status"]
        for each in (obj, machine):
            each["metadata"]["uid"] = str(uuid.uuid4())

    def _remove(self, obj):
        self.machines.remove(obj)
        self.objects.owners.pop(name_of(obj), None)

"""The activity that runs one step of a rollout: it admits clusters and follows them.

An admission is a write to the policy's status at a known resource version. So however many
processes run this at once, each decides from every earlier admission, and no slot is given twice.
"""

import asyncio
from collections.abc import Iterable
from datetime import UTC, datetime

import structlog
from temporalio import activity

from cluster_model.api.change_policy import Admission
from cluster_model.contract import self_managed
from cluster_model.contract.report import Event
from cluster_model.contract.rollouts import Advance, Phase, Position
from cluster_model.frontends import registry
from cluster_model.frontends.capi import Role
from cluster_model.frontends.metadata import Key, uid_of
from cluster_model.rollout.policy import Policy
from k8s_bridge.cluster.events import event_for
from k8s_bridge.kinds import CHANGE_POLICY, control_plane_keys
from k8s_bridge.manager import Manager
from k8s_bridge.rollouts import status
from k8s_bridge.rollouts.controller import RolloutController
from k8s_bridge.runtime.client import StaleError
from k8s_bridge.runtime.work_queue import TransientError
from plumbing.kube import KubeError
from plumbing.temporal import heartbeating
from workflows.interface import ROLLOUT_ACTIVITY

_HEARTBEAT_SECONDS = 2
_RETRY_SECONDS = 2

log = structlog.get_logger()


class RolloutActivity:
    def __init__(self, manager: Manager, controller: RolloutController) -> None:
        self._manager, self._client, self._controller = manager, manager.client, controller

    @activity.defn(name=ROLLOUT_ACTIVITY)
    async def advance(self, call: Advance) -> Position:
        """Returns the rollout's next position, however long that takes."""
        async with heartbeating(_HEARTBEAT_SECONDS):
            while True:
                evaluated = self._controller.next_evaluation
                try:
                    position = await self._update_records(call)
                except StaleError:
                    continue
                except (TransientError, KubeError) as error:
                    log.warning("Cannot advance a rollout", policy=call.policy, error=str(error))
                    await asyncio.sleep(_RETRY_SECONDS)
                    continue
                if position != call.position:
                    return position
                await evaluated.wait()
                while self._is_unchanged(call):
                    await self._controller.next_evaluation.wait()

    def _is_unchanged(self, call: Advance) -> bool:
        """Whether the last evaluation leaves nothing to do. Most do, and another is costly."""
        outcome = self._controller.verdict.outcomes.get(call.policy)
        return (
            outcome is not None
            and outcome.position == call.position
            and outcome.advanced == outcome.stored
        )

    async def _update_records(self, call: Advance) -> Position:
        """Writes what has changed, once a live read of the clusters concerned has confirmed it."""
        store, key = self._manager.store, Key(CHANGE_POLICY, "", call.policy)
        confirmed: set[str] = set()
        has_read_all = False
        if store.get(key) is None and await self._client.read(key) is None:
            return Position(phase=Phase.IDLE)
        while True:
            obj, outcome = store.get(key), self._controller.evaluate().outcomes.get(call.policy)
            if obj is None or outcome is None:
                return call.position if obj else Position(phase=Phase.IDLE)
            before = outcome.stored
            after = outcome.advanced if outcome.position == call.position else outcome.followed
            changed = [record for record in _changed(before, after) if record.uid not in confirmed]
            if not has_read_all and _starts_a_stage(before, after):
                # The cache may lack a change in an earlier stage.
                kinds = (*registry.kind_names(Role.CONTROL_PLANE), *self_managed.KINDS)
                await self._client.refresh(kinds, self._manager.settings.scopes)
                has_read_all = True
            elif changed:
                await self._client.read_each(key for r in changed for key in self._keys_of(r))
                confirmed |= {record.uid for record in changed}
            else:
                break
        if error := await self._client.apply(status.records(obj, after)):
            raise error
        for record in _newly_admitted(before, after):
            await self._announce(after, record)
        return outcome.position

    async def _announce(self, policy: Policy, record: Admission) -> None:
        approved = f", approved by {record.approver}" if record.approver else ""
        message = f"Admitted by stage {record.stage} of ChangePolicy {policy.name}{approved}"
        log.info("Admitted a cluster", policy=policy.name, cluster=record.title, stage=record.stage)
        event_id = f"{policy.name}/{record.admittedAt}"
        event = Event(id=event_id, time=datetime.now(UTC), reason="Admitted", message=message)
        for subject in filter(None, map(self._manager.store.get, self._keys_of(record))):
            await self._client.record(event_for(subject, event, record.uid))

    def _keys_of(self, record: Admission) -> list[Key]:
        """The objects that the record may be about. It has a UID, but no kind."""
        key = Key(self_managed.CLUSTER, record.namespace, record.name)
        if (obj := self._manager.store.get(key)) and uid_of(obj) == record.uid:
            return [key]
        return control_plane_keys(key._replace(kind=""))


def _changed(before: Policy, after: Policy) -> Iterable[Admission]:
    """Returns the admissions that are new, different or dropped."""
    old, new = before.admissions, after.admissions
    return [record for uid, record in {**old, **new}.items() if old.get(uid) != new.get(uid)]


def _newly_admitted(before: Policy, after: Policy) -> list[Admission]:
    times = {uid: record.admittedAt for uid, record in before.admissions.items()}
    return [
        record for uid, record in after.admissions.items() if record.admittedAt != times.get(uid)
    ]


def _starts_a_stage(before: Policy, after: Policy) -> bool:
    return not all(before.has_started(r.stage, r.changedAt) for r in _newly_admitted(before, after))

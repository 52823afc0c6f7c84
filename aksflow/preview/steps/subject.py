"""Assembles the desired state for a dry run, with notes on the assumptions behind it."""

from datetime import UTC, datetime

from aksflow.inventory import is_protectable, key_of, members, protection_of
from aksflow.preview.objects.applied import Applied
from aksflow.preview.outcome import Finding
from aksflow.preview.steps import credentials, holds
from aksflow.terminal import first_line
from cluster_model.contract.desired import Desired, Options
from cluster_model.frontends import links
from cluster_model.frontends.metadata import is_deleting, name_of, text
from cluster_model.frontends.objects import ClusterObjects
from cluster_model.rollout import power
from cluster_model.wire import Json


def desired_state(
    objects: ClusterObjects, applied: Applied, *, destroy: bool
) -> tuple[Desired, list[Finding]]:
    desired = credentials.assemble(objects, applied)
    findings = findings_of(objects, applied, destroy=destroy)
    if scheduled := power.scheduled(objects.control_plane, datetime.now(UTC)):
        findings.append(Finding("PowerSchedule", _schedule_note(desired, scheduled)))
        desired = power.with_schedule(desired, scheduled)
    return for_dry_run(desired), findings


def for_dry_run(desired: Desired) -> Desired:
    spec = desired.primary.model_copy(update={"abort": "", "drift_check_seconds": None})
    return desired.model_copy(update={"primary": spec, "options": Options(resync_seconds=0)})


def findings_of(objects: ClusterObjects, applied: Applied, *, destroy: bool) -> list[Finding]:
    """The cluster's findings that follow from the objects alone, without reading Azure."""
    findings = [Finding("Unchecked", warning) for warning in applied.warnings]
    if applied.offline:
        why = first_line(applied.offline)
        findings.append(Finding("NoKubernetes", f"Planned from the files alone. {why}"))
    findings += credentials.assumptions(objects, applied)
    own = set(map(key_of, members(objects)))
    findings += [finding for key, finding in applied.findings if key in own]
    findings += holds.pause_findings(objects, applied.files, applied.flags)
    field = protection_of(objects.control_plane)
    if destroy and field and any(map(is_protectable, own & applied.declared)):
        message = f"Kubernetes would refuse the deletion. Set {field} to false first."
        findings.append(Finding("DeletionProtection", message, blocks=True))
    undeclared = [
        p for p in objects.pools if not is_deleting(p) and not _has_file(applied, objects, p)
    ]
    if undeclared and not destroy and not applied.prune:
        message = (
            "These pools are not in the files, and are kept because apply deletes nothing: "
            f"{', '.join(map(name_of, undeclared))}. If your tool deletes such objects, as Helm "
            "does, plan with --prune. To remove a pool manually, delete its MachinePool."
        )
        findings.append(Finding("NotInFiles", message))
    return findings


def last_reported(objects: ClusterObjects) -> dict[str, Json]:
    """The status of the control plane and of each pool, by the `Ref.key` of its Azure resource."""
    return {
        resource_id.lower(): obj["status"]
        for obj in (objects.control_plane, *objects.pools)
        if (resource_id := text(obj, "status", "resourceID"))
    }


def _schedule_note(desired: Desired, scheduled: power.Scheduled) -> str:
    if declared := desired.primary.power:
        return f"The power schedule has no effect while the spec declares {declared}."
    return f"By its power schedule, the cluster is {scheduled}. This plan is for now."


def _is_declared(applied: Applied, *objects: Json | None) -> bool:
    return any(obj and key_of(obj) in applied.declared for obj in objects)


def _has_file(applied: Applied, objects: ClusterObjects, pool: Json) -> bool:
    owners = (
        o for o in objects.machine_pools if applied.inventory.follow(links.pool_of(o)) is pool
    )
    return _is_declared(applied, pool, *owners)

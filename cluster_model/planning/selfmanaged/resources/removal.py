"""Deletes resources: only what is ours, each after its users, and nothing that others use."""

from collections.abc import Collection, Iterator, Mapping

from cluster_model.arm import errors
from cluster_model.contract import calls
from cluster_model.engine.planner.builder import PlanBuilder
from cluster_model.engine.results import Blocker, Result, Status, done, waiting, worst_cause
from cluster_model.planning.selfmanaged.resources import inventory, ownership, role_assignments
from cluster_model.planning.shared import deletion, order
from cluster_model.resources import live
from cluster_model.resources.refs import Kind, Ref

_HAVE_PARTS = (Kind.LOAD_BALANCER, Kind.NETWORK_INTERFACE)


def remove_undeclared(ctx: PlanBuilder, results: Mapping[str, Result]) -> list[tuple[Ref, Result]]:
    """Plans the deletion of what the ledger lists and the object no longer declares.

    `results` are those of the declared resources. An unfinished one may yet stop using these.
    """
    refs = inventory.undeclared(ctx)
    if not (refs := [r for r in refs if not role_assignments.is_still_needed(ctx, r, results)]):
        return []
    removal = _Removal(ctx, refs, {key for key, each in results.items() if not each.is_done})
    planned = [(ref, removal.remove(ref)) for ref in refs]
    for ref, result in planned:
        if result.is_done and ctx.is_fresh(ref) and not ownership.owns(ctx, ref):
            ctx.forget(ref)
    return [(ref, result) for ref, result in planned if not result.is_done]


def remove_all(ctx: PlanBuilder) -> Result:
    """Returns DONE once all that can go has gone."""
    refs = inventory.known(ctx)
    removal = _Removal(ctx, refs)
    if blocker := removal.check_groups():
        return blocker
    return worst_cause(map(removal.remove, refs))


class _Removal:
    def __init__(
        self, ctx: PlanBuilder, candidates: list[Ref], changing: Collection[str] = ()
    ) -> None:
        self._ctx, self._changing = ctx, changing
        self._known = inventory.known(ctx)
        self._existing = [ref for ref in self._known if ctx.body(ref) is not None]
        self._whole_groups: list[Ref] = []
        self._checks: list[Result] = []
        """The listings that have to end before anything is deleted."""
        self._leaving = {ref.key: ref for ref in candidates if ownership.owns(ctx, ref)}
        for ref in list(self._leaving.values()):
            if why := self._why_others_need(ref):
                self._keep(ref, why)
        while needed := next(self._needed_by_what_stays(), None):
            self._keep(*needed)

    def remove(self, ref: Ref) -> Result:
        ctx = self._ctx
        is_ours = ref.key in self._leaving
        if (is_ours or ref in ctx.state.being_written()) and (busy := ctx.await_operation(ref)):
            return busy
        if not is_ours or self._goes_with_parent(ref):
            return done()
        if self._checks:
            return self._checks[0]
        users = [] if ref in self._whole_groups else self._users(ref)
        if users:
            return waiting(order.REASON, f"The {ref} waits until {users[0]} no longer needs it")
        # Once a VM has gone, only the ledger says that its disks are ours.
        disks = {disk.key for disk in inventory.disks(ctx)} & ctx.plan.ledger.entries.keys()
        is_unsaved = not disks <= ctx.state.saved.entries.keys()
        blocker = order.await_siblings(ctx, ref) or self._await_children(ref)
        return blocker or deletion.delete(ctx, ref, needs_save=is_unsaved)

    def check_groups(self) -> Blocker:
        """Decides which groups go in one call, and which stay. Blocks until they are listed."""
        groups = [ref for ref in self._leaving.values() if ref.kind is Kind.GROUP]
        for group in groups:
            if self._ctx.has_operation(group):
                self._whole_groups.append(group)
            elif blocker := self._check_group(group):
                return blocker
        return None

    def _check_group(self, group: Ref) -> Blocker:
        """Decides from its listings whether the group is deleted in one call, or stays.

        It is listed while our resources are in it, which shows that the listing works, and again
        once they have gone. A listing can lag and show a deleted machine, so the second is final.
        """
        ctx = self._ctx
        inside = [ref for ref in self._leaving.values() if group.contains(ref)]
        expected = {ref.key for ref in inside if ref.type.is_top_level}
        ignored = {*deletion.gone(ctx), *(r.key for r in inside), *self._interfaces_of_endpoints()}
        last = ctx.state.last_result(deletion.contents_key(group), calls.LIST_GROUP)
        is_shared = any(not group.contains(user) for ref in inside for user in self._users(ref))
        is_used = last is not None and bool(deletion.why_group_stays(last, expected, ignored))
        if inside and last and (is_used or is_shared):
            self._note_complete(group, last, expected)
            return None
        contents = deletion.list_group(ctx, group, "full" if inside else "emptied")
        if isinstance(contents, Result):
            if contents.status is not Status.STALLED:
                return contents
            self._keep(group, f"it cannot be listed. {contents.message}")
            return None
        self._note_complete(group, contents, expected)
        why = deletion.why_group_stays(contents, expected, ignored)
        if not why and group.key not in ctx.plan.ledger.verified_empty:
            why = deletion.EMPTY_LISTING
        if not why and not is_shared:
            self._whole_groups.append(group)
        elif not inside:
            self._keep(group, why)
        return None

    def _note_complete(self, group: Ref, contents: calls.GroupContents, expected: set[str]) -> None:
        verified = self._ctx.plan.ledger.verified_empty
        is_complete = expected and all(expected <= set(each) for each in contents.listings)
        if is_complete and group.key not in verified:
            self._ctx.record_for_cluster(verified_empty=(*verified, group.key))

    def _goes_with_parent(self, ref: Ref) -> bool:
        if ref.kind is Kind.VM_EXTENSION and ref.parent.key in self._leaving:
            return True
        return any(group.contains(ref) for group in self._whole_groups)

    def _await_children(self, ref: Ref) -> Blocker:
        inside = (each for each in self._ctx.state.being_written() if ref.contains(each))
        return next(filter(None, map(self._ctx.await_operation, inside)), None)

    def _users(self, ref: Ref) -> list[Ref]:
        """Returns the resources that we know of, and that have to go or change before it does."""
        users = (each for each in self._existing if _needs(self._ctx, each, ref))
        # A role assignment goes first if it is ours, but it keeps nothing.
        return [u for u in users if u.kind is not Kind.ROLE_ASSIGNMENT or u.key in self._leaving]

    def _needed_by_what_stays(self) -> Iterator[tuple[Ref, str]]:
        for ref in self._leaving.values():
            for user in self._users(ref):
                if user.key not in self._leaving and user.key not in self._changing:
                    yield ref, f"the {user} {'is in' if ref.contains(user) else 'uses'} it"

    def _why_others_need(self, ref: Ref) -> str:
        """Returns a clause if Azure shows a user that this object knows nothing of."""
        ctx, body = self._ctx, self._ctx.body(ref)
        if ref in ctx.state.being_written():
            return ""
        failed = ctx.failed_write(ref)
        if failed and failed.is_stalled and errors.is_in_use(failed.failure):
            return f"Azure refused to delete it. {failed.failure.message}"
        if user := next((id_ for id_ in live.users(ref, body) if not self._is_known(id_)), None):
            return f"{user} uses it"
        if ref.kind is Kind.VNET:
            subnets = ctx.state.children(ref, Kind.SUBNET)
            if other := next((each for each in subnets if not self._is_known(each.key)), None):
                return f"the {other} is in it"
            return "it has a peering" if live.prop(body, "virtualNetworkPeerings") else ""
        if ref.kind is Kind.PRIVATE_DNS_ZONE:
            return self._why_zone_is_used(ref)
        return self._why_aks_needs(ref) if ref.kind is Kind.SUBNET else ""

    def _why_zone_is_used(self, zone: Ref) -> str:
        """Returns a clause if the DNS zone has records or links of others.

        Azure would delete those records with the zone. Its count includes the zone's own SOA
        record.
        """
        body, kinds = self._ctx.body(zone), [r.kind for r in self._existing if zone.contains(r)]
        records = live.prop(body, "numberOfRecordSets") or 0
        links = live.prop(body, "numberOfVirtualNetworkLinks") or 0
        if records > 1 + kinds.count(Kind.PRIVATE_DNS_RECORD):
            return "it has other records"
        return "it has other links" if links > kinds.count(Kind.PRIVATE_DNS_LINK) else ""

    def _why_aks_needs(self, subnet: Ref) -> str:
        """Returns a clause if an AKS cluster uses the subnet, which does not list a stopped one."""
        if any(each.contains(subnet) for each in self._ctx.state.being_written()):
            return ""
        users = deletion.list_clusters_in(self._ctx, subnet.parent, subnet)
        if not isinstance(users, Result):
            clusters = users.clusters.get(subnet.key)
            return f"cluster {min(clusters)} uses it" if clusters else ""
        if users.status is Status.STALLED:
            return f"the clusters that may use it cannot be listed. {users.message}"
        self._checks.append(users)
        return ""

    def _is_known(self, resource_id: str) -> bool:
        """Whether it is one of this object's resources, or a part such as an IP configuration."""
        key = resource_id.lower()
        wholes = [ref.key for ref in self._known if ref.kind in _HAVE_PARTS]
        wholes += self._interfaces_of_endpoints()
        is_part = any(key.startswith(f"{whole}/") for whole in wholes)
        return is_part or any(key == ref.key for ref in self._known)

    def _interfaces_of_endpoints(self) -> list[str]:
        """Returns the network interfaces that Azure creates and deletes with private endpoints."""
        endpoints = (ref for ref in self._existing if ref.kind is Kind.PRIVATE_ENDPOINT)
        lists = (live.prop(self._ctx.body(ref), "networkInterfaces") or () for ref in endpoints)
        return [str(nic.get("id")).lower() for nics in lists for nic in nics]

    def _keep(self, ref: Ref, why: str) -> None:
        del self._leaving[ref.key]
        if ref.kind is not Kind.AVAILABILITY_SET:  # It goes with the last of its machines.
            self._ctx.emit("Kept", f"The {ref} stays in Azure, because {why}")


def _needs(ctx: PlanBuilder, user: Ref, ref: Ref) -> bool:
    """Whether `user` is in the resource, names it in Azure, or grants a role to it."""
    if user.kind is Kind.ROLE_ASSIGNMENT:
        return ctx.spec.main is not None and ref.key == ctx.spec.main.ref.key
    is_named = user.kind in ref.type.named_by and order.mentions(ctx.body(user), ref.key)
    return is_named or (ref.contains(user) and user.kind is not Kind.VM_EXTENSION)

"""Predicts Azure's state after a series of writes, so that a dry run can plan ahead without them.

It assumes that every operation succeeds and stores what it was sent. Readings of the real
Azure are passed on, corrected for the writes so far.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress

from cluster_model.arm.bodies import with_properties
from cluster_model.arm.diff import lookup, put
from cluster_model.contract import calls
from cluster_model.contract.calls import Verb
from cluster_model.contract.desired import Desired
from cluster_model.contract.region import Quota, Region, VmSize
from cluster_model.contract.report import Nodes
from cluster_model.planning.aks import support, versions
from cluster_model.planning.aks.exports import ISSUER, KUBECONFIGS
from cluster_model.planning.aks.preflight.headroom import quotas_of
from cluster_model.planning.aks.versions import AvailableVersions, NotOfferedError, Version
from cluster_model.resources import field_rules, live
from cluster_model.resources.live import Reading, prop
from cluster_model.resources.paths import Path, parse
from cluster_model.resources.refs import Kind, Ref
from cluster_model.resources.types import listed_in
from cluster_model.wire import Json, Wire

UNKNOWN = "(known after apply)"

_VERSION_FIELDS = {
    Kind.CLUSTER: ("kubernetesVersion", "currentKubernetesVersion"),
    Kind.POOL: ("orchestratorVersion", "currentOrchestratorVersion"),
}
_REIMAGED_BY = ("currentOrchestratorVersion", "osSKU")


class PredictedState:
    def __init__(self, desired: Desired, counts: Mapping[str, int] | None = None) -> None:
        """`counts` has each pool's last known size by `Ref.key`, since a stopped pool shows 0."""
        self._desired = desired
        self._counts = dict(counts or {})
        self._refs: dict[str, Ref] = {}
        self._bodies: dict[str, Json | None] = {}
        """Pools and subnets have entries of their own, and are left out of their parents'."""
        self.real: dict[Ref, Json] = {}
        """What was read from Azure."""
        self._available: AvailableVersions | None = None
        self._sizes: dict[str, VmSize] = {}
        self._newest_images: dict[str, str] = {}
        self._rotations = 0

    def unread(self, refs: Iterable[Ref]) -> tuple[Ref, ...]:
        sources = (ref.source for ref in refs)
        return tuple(dict.fromkeys(ref for ref in sources if ref.key not in self._bodies))

    def learn(self, readings: Iterable[Reading]) -> None:
        for reading in readings:
            ref, body = reading.ref, reading.body
            self._set(ref, body)
            if body is not None:
                for each, own in {ref: body, **_children_in(ref, body)}.items():
                    self.real[each] = own
                    self._set(each, own)

    def exists(self, ref: Ref) -> bool:
        return self._bodies.get(ref.key) is not None

    def assume_started(self) -> None:
        """Starts every stopped cluster and pool, as if someone else had."""
        for key, body in list(self._bodies.items()):
            if live.is_stopped(body):
                self._set_power(self._refs[key], "Running")

    def answer(self, call: Wire) -> Wire:
        """Returns the predicted result of a call. First `learn` what `unread` returns."""
        match call:
            case calls.Observe():
                return calls.Observation(readings=tuple(map(self._read, call.refs)))
            case calls.Submit():
                self._write(call)
                readings = (self._read(call.ref),)
                return calls.Submitted(sent=True, readings=readings, operation=UNKNOWN)
            case calls.Wait():
                self._finish(call.ref)
                return calls.Waited(ended=True, readings=(self._read(call.ref),))
            case calls.FindNodes():
                return Nodes(scale_sets={UNKNOWN: tuple(map(str, range(call.query.count)))})
            case calls.WriteKubeconfigs():
                return calls.Kubeconfigs(secrets=())
            case calls.WriteExports():
                return calls.Exported()
            case calls.GetAuthority():
                return calls.Authority(digest=str(self._rotations))
            case calls.GrantSubnet():
                return calls.SubnetAccess(state="Granted")
            case calls.FindRole():
                return calls.FoundRole(role_id=call.role_id or UNKNOWN)
            case calls.CheckNodes():
                return calls.NodeHealth(reachable=True)
            case calls.Drain():
                return calls.Drained(reachable=True)
        raise NotImplementedError(f"There is no prediction for {type(call).__name__}")

    def region(self, real: Region) -> Region:
        """Returns the region with the quota that the writes so far would use or free."""
        self._available = real.versions or self._available
        self._sizes |= real.sizes or {}
        added = self._vcpus((self._refs[key], body) for key, body in self._bodies.items())
        added.subtract(self._vcpus(self.real.items()))
        quotas = {
            name: Quota(used=max(0, quota.used + added[name]), limit=quota.limit)
            for name, quota in real.quotas.items()
        }
        clusters = (ref for ref in self.real if ref.kind is Kind.CLUSTER)
        plans = {
            support.plan_of(body)
            for ref in clusters
            for body in (self.real[ref], self._bodies[ref.key])
        }
        # The real cluster's upgrade profile does not hold under another plan.
        profile = real.upgrade_profile if len(plans) == 1 else None
        return real.model_copy(update={"quotas": quotas, "upgrade_profile": profile})

    def node_image(self, pool: Ref, real: calls.NodeImage) -> calls.NodeImage:
        """Returns a pool's newest image. One that the writes so far have rolled has it already."""
        self._newest_images[pool.key] = real.version
        before = next((own for ref, own in self.real.items() if ref.key == pool.key), None)
        image = prop(self._bodies.get(pool.key), "nodeImageVersion")
        is_rolled = before is None or image != prop(before, "nodeImageVersion")
        return calls.NodeImage(version=image or "") if is_rolled else real

    def contents(self, real: calls.GroupContents) -> calls.GroupContents:
        listings = (tuple(id_ for id_ in ids if not self._has_gone(id_)) for ids in real.listings)
        return calls.GroupContents(listings=tuple(listings))

    def credentials(self, real: calls.FederatedCredentials) -> calls.FederatedCredentials:
        return calls.FederatedCredentials(ids=tuple(i for i in real.ids if not self._has_gone(i)))

    def _set(self, ref: Ref, body: Json | None) -> None:
        for listing in listed_in(ref.kind).values():
            body = body and put(body, ("properties", listing.property), None)
        self._refs[ref.key], self._bodies[ref.key] = ref, body

    def _inside(self, parent: Ref, kind: Kind | None = None) -> dict[Ref, Json]:
        return {
            self._refs[key]: body
            for key, body in self._bodies.items()
            if body is not None and key.startswith(f"{parent.key}/")
            if kind in (None, self._refs[key].kind)
        }

    def _read(self, ref: Ref) -> Reading:
        body = self._bodies.get(ref.key)
        for kind, listing in listed_in(ref.kind).items():
            listed = [
                (own["properties"] if listing.flat else own) | {"name": child.name}
                for child, own in self._inside(ref, kind).items()
            ]
            body = body and put(body, ("properties", listing.property), listed)
        return Reading(ref=ref, body=body)

    def _write(self, call: calls.Submit) -> None:
        ref, request = call.ref, call.body or {}
        if call.verb is Verb.PUT:
            for each, own in {ref: request, **_children_in(ref, request)}.items():
                self._set(each, with_properties(self._stored(each, own), provisioningState="Busy"))
            return
        if call.verb in (Verb.START, Verb.STOP):
            self._power(ref, "Running" if call.verb is Verb.START else "Stopped")
        elif call.verb is Verb.UPGRADE_NODE_IMAGE:
            image = self._newest_images.get(ref.key, UNKNOWN)
            self._set(ref, with_properties(self._bodies[ref.key] or {}, nodeImageVersion=image))
        self._rotations += call.verb is Verb.ROTATE_CERTIFICATES
        state = "Deleting" if call.verb is Verb.DELETE else "Busy"
        body = (self._bodies[ref.key] or {}) | request
        self._set(ref, with_properties(body, provisioningState=state))

    def _stored(self, ref: Ref, request: Json) -> Json:
        old = self._bodies.get(ref.key) or {}
        body = _with_read_only(request, old)
        if ref.kind in _VERSION_FIELDS:
            asked, current = _VERSION_FIELDS[ref.kind]
            running = self._running(prop(body, asked), prop(old, current))
            body = put(body, ("properties", current), running)
        if ref.kind is Kind.CLUSTER and not old:
            body = put(body, ("identity", "principalId"), UNKNOWN)
        body = self._with_exported(ref, body, old)
        if ref.kind is Kind.POOL:
            count = next((n for n in (prop(body, "count"), prop(old, "count")) if n is not None), 0)
            if prop(body, "enableAutoScaling"):
                count = max(prop(body, "minCount") or 0, min(count, prop(body, "maxCount") or 0))
            body = with_properties(body, count=count)
            if any(prop(old, name) not in (None, prop(body, name)) for name in _REIMAGED_BY):
                body = with_properties(body, nodeImageVersion=UNKNOWN)
        return body

    def _with_exported(self, ref: Ref, body: Json, old: Json) -> Json:
        """Adds the values that Azure assigns, as far as they are exported."""
        declared = self._desired.resources.get(ref.key)
        for source in (export.source for export in (declared.exports if declared else ())):
            # A new cluster may get an issuer by default, but an update has to ask for one.
            is_off = source == ISSUER and old and not prop(body, "oidcIssuerProfile", "enabled")
            if source not in KUBECONFIGS and not is_off and not lookup(body, parse(source)):
                body = put(body, parse(source), lookup(old, parse(source)) or UNKNOWN)
        return body

    def _running(self, asked: str | None, before: str | None) -> str | None:
        version, had = Version.parse(asked), Version.parse(before)
        if version is None or (had and version == had.line):
            return before
        with suppress(NotOfferedError):
            version = versions.resolve(version, self._available)
        return str(version)

    def _power(self, cluster: Ref, code: str) -> None:
        for ref in (cluster, *self._inside(cluster, Kind.POOL)):
            self._set_power(ref, code)

    def _set_power(self, ref: Ref, code: str) -> None:
        body = self._bodies[ref.key] or {}
        if ref.kind is Kind.POOL:
            if not live.is_stopped(body):
                self._counts[ref.key] = prop(body, "count") or 0
            body = with_properties(body, count=self._size(ref, body) if code == "Running" else 0)
        self._set(ref, put(body, field_rules.POWER, code))

    def _size(self, pool: Ref, body: Json) -> int:
        """Returns a stopped pool's node count after a start: the last known one, or a guess."""
        if pool.key in self._counts:
            return self._counts[pool.key]
        resources = (one.resource for one in self._desired.pools.values() if one.resource)
        declared = next((one.body for one in resources if one.ref.key == pool.key), None)
        return prop(declared, "count") or prop(body, "minCount") or 0

    def _finish(self, ref: Ref) -> None:
        if (own := self._bodies.get(ref.key)) is None:
            return
        if live.is_being_deleted(own):
            for each in (ref, *self._inside(ref)):
                self._set(each, None)
            self._detach_from_subnets()
            return
        carried = {r: b for kind in listed_in(ref.kind) for r, b in self._inside(ref, kind).items()}
        for each, body in {ref: own, **carried}.items():
            if live.is_busy(body):
                self._set(each, with_properties(body, provisioningState="Succeeded"))

    def _detach_from_subnets(self) -> None:
        for key, body in self._bodies.items():
            if body is not None and self._refs[key].kind is Kind.SUBNET:
                users = {
                    name: [u for u in prop(body, name) or () if not self._has_gone(u.get("id", ""))]
                    for name in ("ipConfigurations", "privateEndpoints")
                }
                self._bodies[key] = with_properties(body, **users, ipConfigurationCount=None)

    def _has_gone(self, id_: str) -> bool:
        """Whether the resource has been deleted. A private endpoint's NIC is deleted with it."""
        gone = [
            str(each).lower()
            for ref, body in self.real.items()
            if not self.exists(ref)
            for each in (ref.key, *(nic.get("id") for nic in prop(body, "networkInterfaces") or ()))
        ]
        return any(f"{id_.lower()}/".startswith(f"{each}/") for each in gone)

    def _vcpus(self, resources: Iterable[tuple[Ref, Json | None]]) -> Counter[str]:
        used: Counter[str] = Counter()
        for ref, body in resources:
            size = self._sizes.get(str(prop(body, "vmSize")).lower())
            if ref.kind is Kind.POOL and size:
                for quota in quotas_of(body, size):
                    used[quota.lower()] += size.vcpus * (prop(body, "count") or 0)
        return used


def _children_in(parent: Ref, body: Json) -> dict[Ref, Json]:
    return {
        parent.child(kind, name): child
        for kind in listed_in(parent.kind)
        for name, child in live.listed(kind, body).items()
    }


def _with_read_only(request: Json, old: Json, path: Path = ()) -> Json:
    """Returns the request with the old body's read-only fields, which a write does not change."""
    body = dict(request)
    for name, value in old.items():
        if isinstance(value, dict) and isinstance(body.get(name), dict):
            body[name] = _with_read_only(body[name], value, (*path, name))
        elif name not in body and (*path, name) in field_rules.NEVER_ECHOED:
            body[name] = value
    return body

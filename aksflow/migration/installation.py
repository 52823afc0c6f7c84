"""Reads what a migration concerns: CAPZ, its objects, and the ASO objects that those own."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aksflow.install import CAPZ, DEPLOYMENTS, WEBHOOKS, calls_capz
from aksflow.management import Management
from cluster_model.api import kinds
from cluster_model.frontends import registry
from cluster_model.frontends.metadata import labels_of, name_of, owners_of, text
from cluster_model.names import PROVIDER_LABEL
from cluster_model.wire import Json
from plumbing.errors import UserError
from plumbing.kube import CONFIG_MAPS, CRDS, SECRETS, Resource

_ASO_GROUPS = ".azure.com"


class Found(NamedTuple):
    resource: Resource
    object: Json


@dataclass(frozen=True)
class Installation:
    has_capz_crds: bool = True
    """False once `aksflow install` has replaced them."""
    deployments: Sequence[Found] = ()
    """CAPZ's, and that of the ASO which came with it."""
    webhooks: Sequence[Found] = ()
    clusters: Sequence[Found] = ()
    """Those whose control plane or infrastructure has a kind that aksflow serves."""
    provider_objects: Sequence[Found] = ()
    self_managed: Sequence[Found] = ()
    """The AzureClusters, machines, templates and pools. They are among `provider_objects` too."""
    aso_objects: Sequence[Found] = ()
    """Those that a provider's object owns. A user's own are left out."""
    data_objects: Sequence[Found] = ()
    """The metadata of every Secret and ConfigMap."""


async def read(cluster: Management) -> Installation:
    async def listed(resource: Resource, selector: str = "", *, whole: bool = True) -> list[Found]:
        call = cluster.kube.list(resource, label_selector=selector or None, metadata_only=not whole)
        return [Found(resource, obj) for obj in (await cluster.call(call))[0]]

    crds = {name_of(each.object): each.object for each in await listed(CRDS, whole=False)}

    async def of_crds(names: Sequence[str], *, whole: bool = True) -> list[Found]:
        found = []
        for name in (name for name in names if name in crds):
            if crd := await cluster.call(cluster.kube.get(CRDS, None, name)):
                found += await listed(_as_stored(crd), whole=whole)
        return found

    served = [kind for frontend in registry.FRONTENDS for kind in frontend.kinds.values()]
    served += kinds.SELF_MANAGED_KINDS.values()
    if not (own := [name for name in map(_crd_name, served) if name in crds]):
        install = shlex.join(["aksflow", "install", *cluster.target.flags()])
        raise UserError(
            f"Kubernetes at {cluster.kube.server} has none of CAPZ's kinds, so there is nothing to "
            f"migrate. Check --context, or install aksflow: {install}"
        )
    clusters = await of_crds([_crd_name(kinds.CLUSTER)])
    aso_objects = await of_crds([name for name in crds if name.endswith(_ASO_GROUPS)], whole=False)
    provider_objects = await of_crds(own)
    # An earlier release of aksflow may have taken over only the kinds of AKS.
    capzs = {name for name in own if labels_of(crds[name]).get(PROVIDER_LABEL) == CAPZ}
    return Installation(
        has_capz_crds=bool(capzs),
        deployments=await listed(DEPLOYMENTS, f"{PROVIDER_LABEL}={CAPZ}"),
        webhooks=[
            each for kind in WEBHOOKS for each in await listed(kind) if calls_capz(each.object)
        ],
        clusters=[
            each
            for each in clusters
            if (kind := _provider_kind(each.object))
            if not capzs or _crd_name(kind) in capzs
        ],
        provider_objects=provider_objects,
        self_managed=[e for e in provider_objects if e.resource.kind in kinds.SELF_MANAGED_KINDS],
        aso_objects=[each for each in aso_objects if provider_owner(each.object)],
        data_objects=[
            e for kind in (SECRETS, CONFIG_MAPS) for e in await listed(kind, whole=False)
        ],
    )


def provider_owner(obj: Json) -> Json | None:
    """The reference to the control plane, infrastructure or pool object that owns this one."""
    return next((owner for owner in owners_of(obj) if _served(text(owner, "kind"))), None)


def _provider_kind(cluster: Json) -> kinds.ApiKind | None:
    named = (text(cluster, "spec", ref, "kind") for ref in ("controlPlaneRef", "infrastructureRef"))
    return next(filter(None, map(_served, named)), None)


def _served(kind: str) -> kinds.ApiKind | None:
    return kinds.KINDS[kind] if registry.role_of(kind) else kinds.SELF_MANAGED_KINDS.get(kind)


def _crd_name(kind: kinds.ApiKind) -> str:
    return f"{kind.plural}.{kind.group}"


def _as_stored(crd: Json) -> Resource:
    """A version that is served, and the stored one if possible, which needs no conversion."""
    spec = crd["spec"]
    version = max(spec["versions"], key=lambda each: (each["served"], each["storage"]))["name"]
    names = spec["names"]
    return Resource(
        spec["group"], version, names["plural"], names["kind"], spec["scope"] == "Namespaced"
    )

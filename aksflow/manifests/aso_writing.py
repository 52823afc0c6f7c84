"""Builds a cluster's objects in the AzureASOManaged kinds."""

from collections.abc import Sequence
from dataclasses import replace

from aksflow.manifests import writing
from cluster_model.frontends.aso.control_plane import KINDS
from cluster_model.frontends.entries.inputs import is_object_name
from cluster_model.names import CREDENTIAL_FROM_ANNOTATION
from cluster_model.nested import merged
from cluster_model.wire import Json
from plumbing.errors import UserError


def cluster_objects(
    name: str,
    namespace: str | None,
    *,
    version: str,
    cluster: Json,
    pools: Sequence[writing.PoolOutline],
    around: Sequence[Json] = (),
    credential: str | None = None,
    annotations: Json | None = None,
) -> list[Json]:
    """The objects of one cluster. `cluster` is an entry, and so is each pool's spec.

    The entries in `around` go in the infrastructure object.
    Without a `credential`, which is a Secret's name, the entries take the default one.
    """
    if credential and not is_object_name(credential):
        raise UserError("--credential must be the name of a Secret in the cluster's namespace.")
    signed = {"metadata": {"annotations": {CREDENTIAL_FROM_ANNOTATION: credential}}}

    def holding(*entries: Json) -> Json:
        return {"resources": [merged(each, signed if credential else {}) for each in entries]}

    return writing.cluster_objects(
        name,
        namespace,
        {"version": version, **holding(cluster)},
        [replace(pool, spec=holding(pool.spec)) for pool in pools],
        api=KINDS,
        infrastructure=holding(*around) if around else None,
        annotations=annotations,
    )

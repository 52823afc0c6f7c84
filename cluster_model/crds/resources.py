"""The CustomResourceDefinitions, generated from the API types."""

import copy
from dataclasses import replace

from cluster_model.api import kinds
from cluster_model.api.kinds import ApiKind
from cluster_model.api.shape import Shape, shape_of
from cluster_model.api.templates import TemplateKind, template_kinds
from cluster_model.crds.columns import printer_columns
from cluster_model.crds.schema import VALIDATIONS, schema_of, validation
from cluster_model.crds.transitions import transition_rules
from cluster_model.names import MANAGED_BY_LABEL, PROVIDER_LABEL, PROVIDER_NAME
from cluster_model.wire import Json

LABELS = {MANAGED_BY_LABEL: "aksflow"}
_PROVIDER_LABELS = {
    # Each maps a Cluster API contract to the version of our kinds that implements it.
    "cluster.x-k8s.io/v1beta1": "v1beta1",
    "cluster.x-k8s.io/v1beta2": "v1beta1",
    PROVIDER_LABEL: PROVIDER_NAME,
    "clusterctl.cluster.x-k8s.io": "",
}


def definitions(core: bool) -> list[Json]:
    """Every CRD. Our own Cluster and MachinePool are included only with `core`."""
    every = (kinds.ALL_KINDS | template_kinds()).values()
    wanted = [kind for kind in every if core or kind.group != kinds.CORE_GROUP]
    return [copy.deepcopy(_definition(kind)) for kind in wanted]


def _definition(kind: ApiKind) -> Json:
    labels = LABELS | (_PROVIDER_LABELS if kind.group == kinds.PROVIDER_GROUP else {})
    if kind is kinds.IDENTITY:
        labels["clusterctl.cluster.x-k8s.io/move-hierarchy"] = ""
    subresources: Json = {} if isinstance(kind, TemplateKind) else {"status": {}}
    if kind is kinds.MACHINE_POOL:
        subresources["scale"] = {
            "specReplicasPath": ".spec.replicas",
            "statusReplicasPath": ".status.replicas",
        }
    names = {
        "kind": kind.name,
        "listKind": f"{kind.name}List",
        "plural": kind.plural,
        "singular": kind.name.lower(),
        "categories": ["aksflow" if kind.group == kinds.OWN_GROUP else "cluster-api"],
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.plural}.{kind.group}", "labels": labels},
        "spec": {
            "group": kind.group,
            "names": names | ({"shortNames": [kind.short_name]} if kind.short_name else {}),
            "scope": "Namespaced" if kind.namespaced else "Cluster",
            "versions": [
                {
                    "name": version,
                    "served": True,
                    "storage": version == kind.versions[-1],
                    **({"deprecated": True} if _is_deprecated(kind, version) else {}),
                    "subresources": subresources,
                    "additionalPrinterColumns": printer_columns(kind),
                    "schema": {"openAPIV3Schema": _object_schema(kind)},
                }
                for version in kind.versions
            ],
        },
    }


def _is_deprecated(kind: ApiKind, version: str) -> bool:
    return kind.group == kinds.PROVIDER_GROUP and version != kind.versions[-1]


def _spec_shape(kind: ApiKind) -> Shape:
    spec = shape_of(kind.spec)
    fields = dict(spec.fields)
    if kind is kinds.MACHINE_POOL:
        # The scale subresource refuses a stored null. Not being nullable lets a create drop it.
        fields["replicas"] = replace(fields["replicas"], nullable=False)
    return replace(spec, fields=fields, nullable=not any(f.required for f in fields.values()))


def _never_null(shape: Shape) -> Shape:
    """The shape of a status. Only controllers write one, and a null that they send is dropped."""
    fields = {name: _never_null(child) for name, child in shape.fields.items()}
    item = shape.item and _never_null(shape.item)
    return replace(shape, fields=fields, item=item, nullable=False)


def _object_schema(kind: ApiKind) -> Json:
    spec, status = _spec_shape(kind), _never_null(shape_of(kind.status))
    if kind not in (kinds.IDENTITY, kinds.APPROVAL, kinds.AZURE_MACHINE_TEMPLATE):
        # Flux treats an object with no status as healthy.
        status = replace(status, default={"observedGeneration": -1})
    schema: Json = {
        "description": kind.description,
        "type": "object",
        "properties": {
            "apiVersion": {"type": "string"},
            "kind": {"type": "string"},
            "metadata": {
                "type": "object",
                "properties": {"name": {"type": "string", "maxLength": 253}},
            },
            "spec": schema_of(spec),
            **({} if isinstance(kind, TemplateKind) else {"status": schema_of(status)}),
        },
    }
    if not spec.nullable:
        schema["required"] = ["spec"]
    rules = [validation(rule.cel, rule.message, rule.field) for rule in kind.rules]
    rules += transition_rules(kind)
    return schema | ({VALIDATIONS: rules} if rules else {})

"""Which fields an apply removes, for each way that the live object may have been written."""

import json

import pytest

from aksflow.preview.objects.removals import edit_of
from cluster_model import names
from cluster_model.api import with_defaults
from tests.support.manifests import Manifest, merged

FILE = Manifest("team", "sub").control_plane
RANGES = {"spec": {"apiServerAccessProfile": {"authorizedIPRanges": ["198.51.100.0/24"]}}}
BEFORE = merged(FILE, RANGES)
ENDPOINT = {"spec": {"controlPlaneEndpoint": {"host": "demo.example", "port": 443}}}
LEDGER = {"metadata": {"annotations": {names.LEDGER_ANNOTATION: "{}"}}}
PAUSE = {"metadata": {"annotations": {names.PAUSED_ANNOTATION: ""}}}


def fields(value):
    inner = value.items() if isinstance(value, dict) else ()
    return {f"f:{name}": fields(each) for name, each in inner}


def wrote(manager, obj, operation="Update", **more):
    return obj, {"manager": manager, "operation": operation, "fieldsV1": fields(obj), **more}


def created(manager, obj):
    """The creator of an object owns its defaults too."""
    obj, entry = wrote(manager, with_defaults(obj))
    entry["fieldsV1"]["f:spec"]["."] = {}
    return obj, entry


def kubectl_applied(obj):
    record = {"metadata": {"annotations": {names.LAST_APPLIED_ANNOTATION: json.dumps(obj)}}}
    return created("kubectl-client-side-apply", merged(obj, record))


def live_after(*writes):
    live = {}
    for obj, _ in writes:
        live = merged(live, obj)
    entries = [entry for _, entry in writes if entry]
    return with_defaults(merged(live, {"metadata": {"managedFields": entries}}))


WRITES = {
    "Helm 3": ([created("helm", BEFORE)], True, None),
    "Flux's helm-controller": ([created("helm-controller", BEFORE)], True, None),
    "an unknown tool": ([created("kapp", BEFORE)], True, None),
    "a later Helm release": ([created("helm", FILE), wrote("helm", RANGES)], True, None),
    "Helm after kubectl": ([kubectl_applied(FILE), wrote("helm", RANGES)], True, None),
    "kubectl": ([kubectl_applied(BEFORE)], True, None),
    "server-side apply": ([wrote("kustomize-controller", BEFORE, "Apply")], True, None),
    "Helm, then an edit": (
        [created("helm", FILE), wrote("kubectl-edit", RANGES)],
        True,
        "RemovalAssumed",
    ),
    "Helm, beside a tool that applies a label": (
        [created("kapp", BEFORE), wrote("labeller", {"metadata": {"labels": {"a": "b"}}}, "Apply")],
        True,
        None,
    ),
    "no record at all": ([(BEFORE, None)], True, "RemovalAssumed"),
    "kubectl, then an edit": (
        [kubectl_applied(FILE), wrote("kubectl-edit", RANGES)],
        False,
        "FieldsKept",
    ),
    "server-side apply, then an edit": (
        [wrote("helm", FILE, "Apply"), wrote("kubectl-edit", RANGES)],
        False,
        "FieldsKept",
    ),
    "Helm, then a controller": ([created("helm", FILE), wrote("manager", RANGES)], False, None),
}


@pytest.mark.parametrize(("writes", "removed", "note"), WRITES.values(), ids=WRITES)
def test_a_field_that_the_file_lacks(writes, removed, note):
    live = live_after(*writes)
    edit = edit_of(FILE, live)
    assert ("apiServerAccessProfile" not in merged(live, edit.patch)["spec"]) is removed
    assert (edit.finding and edit.finding.reason) == note
    if note:
        assert ": spec.apiServerAccessProfile. " in edit.finding.message


@pytest.mark.parametrize(
    "writes",
    [
        [created("helm", FILE), wrote("aksflow", merged(ENDPOINT, LEDGER))],
        [created("velero-server", merged(merged(FILE, ENDPOINT), LEDGER))],
        [created("helm", FILE), wrote("kubectl-annotate", PAUSE)],
        [kubectl_applied(FILE)],
    ],
)
def test_outputs_defaults_and_manual_annotations_are_kept(writes):
    live = live_after(*writes)
    edit = edit_of(FILE, live)
    after = with_defaults(merged(live, edit.patch))
    after["metadata"]["annotations"].pop(names.LAST_APPLIED_ANNOTATION, None)
    live["metadata"]["annotations"].pop(names.LAST_APPLIED_ANNOTATION, None)
    assert (after, edit.finding) == (live, None)


def test_an_annotation_that_the_chart_drops_is_removed():
    live = live_after(created("helm", merged(FILE, PAUSE)), wrote("aksflow", LEDGER))
    after = merged(live, edit_of(FILE, live).patch)
    assert list(after["metadata"]["annotations"]) == [names.LEDGER_ANNOTATION]


@pytest.mark.parametrize(
    ("file", "write"),
    [
        (Manifest("team", "sub").cluster, wrote("kubectl-patch", {"spec": {"paused": True}})),
        (
            merged(Manifest("team", "sub").machine_pools["pool1"], {"spec": {"replicas": None}}),
            wrote("cluster-autoscaler", {"spec": {"replicas": 7}}, subresource="scale"),
        ),
    ],
)
def test_a_pause_and_an_autoscaler_s_count_survive_a_helm_upgrade(file, write):
    live = live_after(created("helm", file), write)
    assert with_defaults(merged(live, edit_of(file, live).patch)) == live

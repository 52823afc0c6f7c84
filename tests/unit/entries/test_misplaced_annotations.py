"""An annotation that another kind reads is an error, and never lets a deletion reach Azure."""

import pytest

from cluster_model import names
from tests.support.manifests import Manifest
from tests.support.self_managed import annotated
from tests.unit.entries.assembling import desired, manifest, messages, problems


@pytest.mark.parametrize(
    ("name", "value", "field", "is_kept"),
    [
        (names.DELETION_POLICY_ANNOTATION, "Orphan", "deletionPolicy", True),
        (names.DELETION_PROTECTION_ANNOTATION, "true", "deletionProtection", True),
        (names.DRIFT_POLICY_ANNOTATION, "Report", "driftPolicy", False),
        (names.POWER_STATE_ANNOTATION, "Stopped", "powerState", False),
    ],
)
def test_an_azuremanaged_control_plane_names_the_field_to_use(name, value, field, is_kept):
    m = Manifest("team", "sub")
    assert problems(desired(m)) == []
    annotated(m.control_plane, {name: value})
    state = desired(m)
    assert f"[{name}]: is not read on this kind; remove it, and use spec.{field}" in messages(state)
    assert state.primary.orphan == is_kept


def test_an_azuremanaged_pool_names_the_field_to_use():
    m = Manifest("team", "sub")
    annotated(m.pools["pool1"], {names.DRAIN_POLICY_ANNOTATION: "Required"})
    assert "use spec.drainPolicy" in messages(desired(m))


@pytest.mark.parametrize("m", [Manifest("team", "sub"), manifest()], ids=["azuremanaged", "aso"])
def test_a_pool_with_deletion_protection_is_kept(m):
    annotated(m.pools["pool1"], {names.DELETION_PROTECTION_ANNOTATION: "true"})
    state = desired(m)
    assert [pool.object_name for pool in state.pools.values() if pool.orphan] == ["demo-pool1"]
    assert f"{names.DELETION_POLICY_ANNOTATION}: Orphan" in messages(state)


def test_a_setting_may_be_repeated_on_every_object():
    m = Manifest("team", "sub")
    m.control_plane["spec"] |= {"deletionPolicy": "Orphan", "deletionProtection": True}
    common = {
        names.DELETION_POLICY_ANNOTATION: "Orphan",
        names.DELETION_PROTECTION_ANNOTATION: "true",
    }
    for obj in m:
        annotated(obj, common)
    assert problems(desired(m)) == []

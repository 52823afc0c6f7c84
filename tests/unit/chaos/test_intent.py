"""The check for unintended writes fails when it should, and only then."""

import pytest

from tests.chaos import checker, matching
from tests.chaos.intent import Intent, unintended
from tests.support.manifests import Manifest
from tests.unit.chaos.test_checker import call

SETTLED, EDITED = 10, 20
FLUX = {"extensions": [{"name": "flux", "extensionType": "microsoft.flux"}]}


def manifest(control_plane=FLUX, **pool):
    pools = {"p0": {}, "p1": {"replicas": 5} | pool}
    return Manifest("team", "sub", control_plane=control_plane, pools=pools)


def autoscaled(most):
    return manifest(scaling={"minSize": 1, "maxSize": most})


SAME, DELETED = manifest(), None
NO_POOL = Manifest("team", "sub", control_plane=FLUX, pools={"p0": {}})
GROUP, CLUSTER = matching.group_id(SAME), matching.cluster_id(SAME)
POOL = matching.pool_id(SAME, "p1")
EXTENSION = f"{CLUSTER}/providers/microsoft.kubernetesconfiguration/extensions/flux"


def delete(path, time=30, **more):
    return call(time, "DELETE", path, **more)


def scale(count, time=30, **more):
    return call(time, "PUT", POOL, body={"properties": {"count": count}}, **more)


STOP = call(30, "POST", f"{CLUSTER}/stop")
SHRINK_THROUGH_CLUSTER = call(
    30, "PUT", CLUSTER, body={"properties": {"agentPoolProfiles": [{"name": "p1", "count": 2}]}}
)
CASES = {
    "cluster": (SAME, SAME, [delete(CLUSTER)], "deletes"),
    "group": (SAME, SAME, [delete(GROUP.upper())], "deletes"),
    "pool": (SAME, manifest(replicas=1), [delete(POOL)], "deletes"),
    "extension": (SAME, NO_POOL, [delete(EXTENSION)], "deletes"),
    "new pool": (NO_POOL, SAME, [delete(POOL)], "deletes"),
    "refused delete": (SAME, SAME, [delete(POOL, status=409)], "deletes"),
    "delete before the edit": (SAME, NO_POOL, [delete(POOL, 15)], "deletes"),
    "deleted cluster": (SAME, DELETED, [delete(POOL), delete(CLUSTER), delete(GROUP)], None),
    "pruned pool": (SAME, NO_POOL, [delete(POOL)], None),
    "removed extension": (SAME, manifest({}), [delete(EXTENSION)], None),
    "rotation": (SAME, manifest(maxPods=50), [delete(POOL), delete(f"{POOL}x")], None),
    "somebody else's delete": (SAME, SAME, [delete(POOL, client="operator")], None),
    "delete in an earlier round": (SAME, SAME, [delete(POOL, 5)], None),
    "shrink": (SAME, SAME, [scale(2)], "from 5 to 2"),
    "shrink too far": (SAME, manifest(replicas=3), [scale(2)], "from 5 to 2"),
    "shrink before the edit": (SAME, manifest(replicas=2), [scale(2, 15)], "from 5 to 2"),
    "shrink through the cluster": (SAME, SAME, [SHRINK_THROUGH_CLUSTER], "from 5 to 2"),
    "autoscaled shrink": (autoscaled(6), autoscaled(6), [scale(3)], "from 5 to 3"),
    "lowered maximum": (autoscaled(6), autoscaled(3), [scale(3)], None),
    "scale down": (SAME, manifest(replicas=2), [scale(2)], None),
    "corrected drift": (SAME, SAME, [scale(9, 25, client="operator"), scale(5)], None),
    "stop": (SAME, SAME, [STOP], "stops"),
    "declared stop": (SAME, manifest({"powerState": "Stopped"}), [STOP], None),
}


@pytest.mark.parametrize(("before", "after", "writes", "effect"), CASES.values(), ids=CASES)
def test_a_destructive_write_needs_a_manifest_that_asked_for_it(before, after, writes, effect):
    intent = Intent([before], since=SETTLED)
    if after is DELETED:
        intent.delete(before, EDITED)
    else:
        intent.declare(after, EDITED)

    found = list(unintended(checker.Azure({}, [scale(5, 1), *writes], []), intent))

    assert len(found) == bool(effect), found
    assert all(effect in violation for violation in found)

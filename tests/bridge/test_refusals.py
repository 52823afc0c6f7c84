"""An admission policy refuses one of the bridge's writes. Status says so, and nothing hangs."""

from contextlib import contextmanager

from cluster_model.names import LEDGER_ANNOTATION
from tests.support import edits
from tests.support.kube import RefusedError

WHY = "the platform team forbids this"


@contextmanager
def forbidding(env, expression, offender):
    """In this namespace alone, and in force once it refuses the `offender` manifest."""

    def manifest(kind, **spec):
        api = "admissionregistration.k8s.io/v1"
        return {"apiVersion": api, "kind": kind, "metadata": {"name": env.namespace}, "spec": spec}

    def is_refused():
        try:
            env.apply(offender, dry_run=True)
        except RefusedError as error:
            return WHY in error.message
        return False

    rule = {
        "apiGroups": ["*"],
        "apiVersions": ["*"],
        "resources": [f"{offender['kind'].lower()}s"],
        "operations": ["CREATE", "UPDATE"],
    }
    policy = manifest(
        "ValidatingAdmissionPolicy",
        matchConstraints={
            "resourceRules": [rule],
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": env.namespace}},
        },
        validations=[{"expression": f"!({expression})", "message": WHY}],
    )
    binding = manifest(
        "ValidatingAdmissionPolicyBinding", policyName=env.namespace, validationActions=["Deny"]
    )
    env.apply(policy, binding)
    try:
        env.wait_for(is_refused, "the policy to be in force")
        yield
    finally:
        env.delete_all(binding, policy)


def test_a_refused_output_is_told_and_holds_up_no_deletion(env):
    manifest = env.manifest(pools=edits.ONE_POOL)
    (pool,) = manifest.pools.values()
    offender = pool | {"spec": pool["spec"] | {"providerIDList": ["any"]}}
    with forbidding(env, "has(object.spec.providerIDList)", offender):
        env.apply_at_once(manifest)
        for kind, name in (("ammp", pool["metadata"]["name"]), ("amcp", "demo")):
            assert (
                WHY in env.wait_condition(kind, name, "Stalled", reason="WriteRefused")["message"]
            )
        assert not env.status("ammp", pool["metadata"]["name"])["ready"]

        env.delete_all(manifest)
        env.wait_all_gone(manifest)
    assert env.azure.get(env.azure.group_id("demo")) is None


def test_a_refused_ledger_stalls_before_any_write_and_mends(env):
    manifest = env.manifest(pools=edits.ONE_POOL)
    metadata = manifest.control_plane["metadata"] | {"annotations": {LEDGER_ANNOTATION: ""}}
    has_ledger = f"object.metadata.?annotations[?'{LEDGER_ANNOTATION}'].hasValue()"
    with forbidding(env, has_ledger, manifest.control_plane | {"metadata": metadata}):
        env.apply_at_once(manifest)
        stall = env.wait_condition("amcp", "demo", "Stalled", reason="WriteRefused")
        assert WHY in stall["message"]
        assert env.azure.writes() == []
    env.wait_ready(manifest)

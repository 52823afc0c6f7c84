"""Admission policies that refuse one of the bridge's writes."""

from contextlib import contextmanager

from tests.support.kube import RefusedError

WHY = "the platform team forbids this"


@contextmanager
def forbidding(env, expression, offender):
    """Refuses matching writes in this namespace. Yields once it refuses the `offender` object."""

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


def forbidding_nodes(env, manifest):
    """Refuses the providerIDList of any pool."""
    pool = next(iter(manifest.pools.values()))
    offender = pool | {"spec": pool["spec"] | {"providerIDList": ["any"]}}
    return forbidding(env, "has(object.spec.providerIDList)", offender)

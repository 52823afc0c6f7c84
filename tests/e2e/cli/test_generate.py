"""The manifests that aksflow generates or ships are safe to keep applying."""

import pytest


@pytest.mark.long
def test_a_forced_apply_cannot_delete_a_cluster_generated_with_protect(env, aksflow):
    generated = aksflow("generate", "demo", "--protect", "--subscription", env.subscription).stdout
    env.kubectl("apply", "-f", "-", stdin=generated)
    env.wait_ready(generated)
    before = len(env.azure.requests())
    moved = generated.replace("westeurope", "northeurope")

    for verb in ("apply", "replace"):
        forced = env.kubectl(verb, "--force", "-f", "-", stdin=moved, check=False)
        assert "spec.deletionProtection" in forced.stderr

    env.assert_quiet()
    assert env.azure.writes(before) == []

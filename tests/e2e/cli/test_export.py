"""`aksflow export`. tests/e2e/test_backup.py restores what it prints."""

from tests.unit.cli.test_export import by_key, printed


def test_live_objects_come_with_their_identity_from_another_namespace(env, aksflow):
    shared = env.neighbour().manifest("shared")
    reference = {"name": "shared-identity", "namespace": shared.namespace}
    demo = env.manifest(control_plane={"identityRef": reference})
    other = env.manifest("other")
    for manifest in (demo, other):
        manifest.cluster["spec"]["paused"] = True  # Nothing needs to be built.
    env.apply(shared.secret, shared.identity, demo, other)

    def keys(*objects):
        return {key for key in by_key(objects) if key[0] != "Secret"}

    one = keys(*demo.without(demo.identity), shared.identity)
    assert printed(aksflow("export", "demo")).keys() == one
    assert printed(aksflow("export")).keys() == keys(*demo, *other, shared.identity)
    assert printed(aksflow("export", "-A", "-n", "default")).keys() >= keys(*demo, *other)

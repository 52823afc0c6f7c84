"""Brings a cluster into each state in which an upgrade may find it.

Released code runs these too, so they wait on Azure and on conditions, never on a message's words.
"""

LARGER, _RESTRICTED = "Standard_D4s_v3", "Standard_D8s_v3"
_POOLS = {"pool0": {"replacementPolicy": "Rotate"}}


def begin(env):
    """Applies a cluster with one pool, and does not wait."""
    env.azure.configure(restricted_sizes=[_RESTRICTED])  # Before a worker can cache the sizes.
    manifest = env.manifest(pools=_POOLS)
    env.apply_at_once(manifest)
    return manifest


def stall(env, manifest):
    """Adds a pool that preflight holds back. That makes no write, however often it is tried."""
    env.apply(manifest.add_pool("pool1", sku=_RESTRICTED))
    env.wait_condition("ammp", "demo-pool1", "Stalled")


def rotate_halfway(env):
    """The temporary pool is up, and Azure holds the deletion of pool0 until faults are cleared."""

    def is_held():
        return "pool_delete" in [operation["kind"] for operation in env.azure.operations()]

    env.azure.fault("DELETE", "/agentPools/pool0$", hold=True)
    env.patch_spec("ammp", "demo-pool0", sku=LARGER)
    env.wait_for(is_held, "the deletion of pool0")
    env.wait_for(lambda: _is_waiting(env), "the workflow to wait for it")


def _is_waiting(env):
    events = (event.activity_task_scheduled_event_attributes for event in env.history_events())
    names = [event.activity_type.name for event in events]
    return [name for name in names if name in ("submit", "wait")][-1] == "wait"

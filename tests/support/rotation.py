"""What the tests of pool rotation share."""

from cluster_model.contract.desired import temp_pool_ref
from cluster_model.resources.refs import Kind, Ref

BIGGER = "Standard_D4s_v3"
ROTATES = {"replicas": 2, "replacementPolicy": "Rotate"}


def temp_pool_of(pool):
    return temp_pool_ref(Ref(kind=Kind.POOL, subscription="s", group="g", names=("c", pool))).name


def rotation_steps(pool):
    temp = temp_pool_of(pool)
    return [
        ("pool_create", temp),
        ("pool_delete", pool),
        ("pool_create", pool),
        ("pool_delete", temp),
    ]


def wait_settled(env, azure, pool, **properties):
    def settled():
        pools = azure.pools()
        return temp_pool_of(pool) not in pools and properties.items() <= pools[pool].items()

    env.wait_for(settled, f"{pool} to have {properties} and no temporary pool")
    env.wait_condition("ammp", f"demo-{pool}")
    assert azure.cordoned() == []
    assert None not in azure.hosts()

"""Assembles a manifest with the Secrets and ConfigMaps that its entries name."""

from dataclasses import replace

from cluster_model.frontends import registry
from cluster_model.frontends.entries.inputs import public_part
from cluster_model.frontends.metadata import key_of
from cluster_model.frontends.objects import OperatorPolicy
from tests.support.api.examples import objects_of
from tests.support.aso import AsoManifest

GROUP = "/subscriptions/sub/resourceGroups/demo"


def manifest(**overrides):
    return AsoManifest("team", "sub", **overrides)


def data_object(kind, name, namespace="team", **data):
    field = "stringData" if kind == "Secret" else "data"
    return {"kind": kind, "metadata": {"name": name, "namespace": namespace}, field: data}


def desired(m, *others, policy=None, **overrides):
    """Only what `registry.inputs_of` asks for is passed on, as the bridge does."""
    policy = policy or OperatorPolicy()
    objects = objects_of(m, **({} if m.identity else {"secret": None}), **overrides)
    wanted = registry.inputs_of(objects, policy)
    inputs = {key_of(o): public_part(o) for o in (m.secret, *others) if key_of(o) in wanted}
    return registry.assemble(replace(objects, inputs=inputs), policy)


def embedded(state, name):
    return next(each for each in state.primary.embedded if each.name.endswith(f" {name}"))


def problems(state):
    parts = (state.primary, *state.primary.embedded, *state.pools.values())
    return [problem for part in parts for problem in part.problems]


def messages(state):
    return "\n".join(f"{problem.reason} {problem.message}" for problem in problems(state))

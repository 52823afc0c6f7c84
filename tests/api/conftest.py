"""Twins of our CRDs in a group of their own, so that no engine picks up what is applied here."""

import contextlib

import pytest

from cluster_model.crds import definitions
from tests.support.env import Env
from tests.support.kube import RefusedError

GROUP = "twins.aksflow.test"


class Twins:
    def __init__(self, env):
        self.env = env

    def apply(self, item, dry_run=True):
        version = item["apiVersion"].rpartition("/")[2]
        twin = item | {"apiVersion": f"{GROUP}/{version}", "kind": f"{item['kind']}Twin"}
        return self.env.apply(twin, dry_run=dry_run)

    def refusal(self, item):
        """Empty if the API server would take the object."""
        try:
            self.apply(item)
        except RefusedError as error:
            return error.message
        return ""


@pytest.fixture(scope="session")
def twins(shared_stack):
    env = Env(shared_stack.need("controller-manager"), "crds")
    kinds = []
    for crd in definitions(core=True):
        kind = crd["spec"]["names"]["kind"] + "Twin"
        kinds.append(kind)
        crd["metadata"] = {"name": f"{kind.lower()}s.{GROUP}"}
        crd["spec"] |= {"group": GROUP, "names": {"kind": kind, "plural": f"{kind.lower()}s"}}
        for version in crd["spec"]["versions"]:
            del version["subresources"]  # so that an object can be created with its status
        env.apply(crd)

    def served():
        with contextlib.suppress(RefusedError):
            return all(env._call("GET", env._path(k, None, f"{GROUP}/v1beta1")) for k in kinds)

    env.wait_for(served, "the CRDs to be served")
    yield Twins(env)
    env.close()

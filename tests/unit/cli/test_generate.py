"""The manifests that aksflow generates or ships are safe to keep applying."""

from pathlib import Path

import pytest
import yaml

EXAMPLES = Path(__file__).parents[3] / "examples"


def declared_replicas(text):
    """For each pool: whether it is autoscaled, and whether its MachinePool sets replicas."""
    specs = {(o["kind"], o["metadata"]["name"]): o.get("spec") for o in yaml.safe_load_all(text)}
    return [
        ("scaling" in spec, "replicas" in specs["MachinePool", name])
        for (kind, name), spec in specs.items()
        if kind == "AzureManagedMachinePool"
    ]


def test_generate_sets_replicas_only_on_pools_of_a_fixed_size(offline):
    generated = offline("generate", "a", "--pool", "fixed:0", "--pool", "auto:2-5").stdout
    assert declared_replicas(generated) == [(False, True), (False, True), (True, False)]


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.stem)
def test_no_example_sets_replicas_on_an_autoscaled_pool(path):
    assert (True, True) not in declared_replicas(path.read_text())


def test_the_production_example_is_protected_and_generate_only_on_request(offline):
    def protection(text):
        _, control_plane, *_ = yaml.safe_load_all(text)
        return control_plane["spec"].get("deletionProtection")

    assert protection((EXAMPLES / "production.yaml").read_text()) is True
    assert protection(offline("generate", "a").stdout) is None

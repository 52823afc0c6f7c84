"""Old names behave as they did, and nothing of ours uses them. tests/compat has the full list."""

import ast
import dataclasses
import importlib
import inspect
import pickle
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from aksflow.legacy import table
from benchmarks.source import PACKAGES, ROOT
from cluster_model.contract import bridge_calls, calls, failure, ledger
from cluster_model.engine import steps
from tests.unit.model.test_runbook import Harness

NOW = datetime(2030, 1, 1, tzinfo=UTC)
TABLE = table.load()


def old(module):
    return importlib.import_module(module)


def imports_in(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)


def is_old(module, name):
    def has_moved(dotted):
        path = ROOT / dotted.replace(".", "/")
        exists = (path / "__init__.py").exists() or path.with_suffix(".py").exists()
        return dotted in TABLE.modules and not exists

    renamed = module in TABLE.modules and name in TABLE.modules[module].names
    return renamed or has_moved(module) or has_moved(f"{module}.{name}")


def test_nothing_of_ours_imports_an_old_name():
    assert is_old("cluster_model", "facts") and is_old("cluster_model.planning", "plan")
    folders = [ROOT / name for name in (*PACKAGES, "benchmarks", "deploy", "tests")]
    found = [
        f"{path.relative_to(ROOT)}: {module} {name}"
        for folder in folders
        for path in folder.rglob("*.py")
        if not path.is_relative_to(ROOT / "tests/compat")
        for module, name in imports_in(path)
        if is_old(module, name)
    ]
    assert found == []


@pytest.mark.parametrize("module", ["cluster_model.facts", "k8s_bridge.world", "workflows.alarm"])
def test_an_old_module_can_be_the_first_import(module):
    code = f"from {module} import *; import {module} as m; print(m.__name__)"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ran.stdout.strip(), ran.stderr) == (module, "")


def test_importing_a_submodule_does_not_load_the_old_names_of_its_package():
    code = "import sys; from cluster_model.status import last_known; print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "cluster_model.status.derive" not in ran.stdout.split()


def test_a_name_that_never_existed_is_still_an_error():
    with pytest.raises(ModuleNotFoundError):
        old("cluster_model.nothing")
    with pytest.raises(AttributeError):
        old("cluster_model.planning").nothing  # noqa: B018


def test_a_model_takes_shows_and_stores_its_old_field_names():
    released = old("cluster_model.failure")
    made = released.Failure(remedy=released.Remedy.PERSON, code="Quota", message="No room")

    assert isinstance(made, failure.Failure)
    assert made.remedy is made.error_class is failure.ErrorClass.NEEDS_OPERATOR
    assert made.model_dump(mode="json", include={"remedy"}) == {"remedy": "person"}
    assert made.model_copy(update={"remedy": released.Remedy["SPEC"]}).error_class == "spec"
    assert '"vetted":["a"]' in ledger.encode(ledger.Ledger(verified_empty=("a",)))


def test_a_dataclass_takes_its_old_field_names():
    step = old("cluster_model.steps").Step(lane="a", signature=calls.WAIT, call=None, summary="")

    assert (step.key, step.lane) == ("a", "a")
    assert dataclasses.replace(step, lane="b", basis="c") == steps.Step(
        "b", calls.WAIT, None, "", "c"
    )


def test_a_star_import_has_the_old_names_of_a_module_that_still_exists():
    found = {}
    exec("from cluster_model.status import *; from k8s_bridge.kinds import *", found)
    assert {"phase", "name_of", "CLUSTER"} <= set(found)


def test_a_function_with_old_parameters_is_still_async_and_pickles():
    assert inspect.iscoroutinefunction(old("workflows.activity_calls").attempt)
    for function in (old("cluster_model.ordering").merge, old("cluster_model.status").phase):
        assert pickle.loads(pickle.dumps(function)) is function


def test_the_hook_is_installed_once():
    before = list(sys.meta_path)
    importlib.reload(old("aksflow.legacy"))
    assert sys.meta_path == before


def test_a_pickle_that_names_an_old_module_loads():
    assert pickle.loads(b"ccluster_model.failure\nRemedy\n.") is failure.ErrorClass


def test_the_released_loop_plans_what_the_engine_does():
    progress, plan = old("cluster_model.progress"), old("cluster_model.planning").plan
    harness = Harness()
    facts = old("cluster_model.facts").Facts(
        key=harness.state.key, fresh_owner=harness.state.fresh_owner
    )
    progress.desire(facts=facts, incoming=harness.state.desired)

    (load,) = (first := plan(facts=facts, now=NOW)).steps
    progress.adopt(facts, first, NOW)
    progress.begin(facts=facts, step=load, now=NOW)
    progress.end(facts, load, bridge_calls.LoadedLedger(exists=True), NOW)

    assert [step.lane for step in plan(facts, NOW).steps] == list(harness.state.running) == ["read"]
    assert not facts.ledger_doubted

"""The manual keeps up with the code."""

import ast
import re
from pathlib import Path

import pytest

from cluster_model.engine.steps import Action
from k8s_bridge.cluster.conditions import Reason

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
GIVE_A_REASON = {"busy", "stalled", "done", "note", "Note", "Verdict", "fail", "Problem"}


def reasons_in(path):
    for call in ast.walk(ast.parse(path.read_text())):
        if not isinstance(call, ast.Call):
            continue
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        values = [keyword.value for keyword in call.keywords if keyword.arg in ("reason", "code")]
        for value in values + (call.args[:2] if name in GIVE_A_REASON else []):
            if isinstance(value, ast.Constant) and re.fullmatch(r"[A-Z]\w+", str(value.value)):
                yield value.value


def test_every_reason_is_explained():
    packages = ("activities", "cluster_model", "k8s_bridge", "workflows")
    reasons = {r for p in packages for path in (ROOT / p).rglob("*.py") for r in reasons_in(path)}
    reasons |= {*Reason, *(action.reason for action in Action)}
    explained = set(re.findall(r"`(\w+)`", (ROOT / "docs/conditions.md").read_text()))

    assert "ClusterMissing" in reasons
    assert reasons - explained == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

"""`aksflow validate` on ChangePolicies and Approvals."""

import pytest

POLICY = """\
apiVersion: aksflow.io/v1alpha1
kind: ChangePolicy
metadata:
  name: fleet
spec:
  gate: [Upgrade]
  stages:
    - name: dev
      selector: {matchLabels: {env: dev}}
      approval: None
      soak: 1h
    - name: prod
      windows:
        - start: 22:00
          duration: 4h
          timeZone: Europe/Berlin
"""
APPROVAL = """\
apiVersion: aksflow.io/v1alpha1
kind: Approval
metadata:
  name: web
spec:
  clusterName: web
  digest: 5d41402abc4b2a76
  approver: alice
"""


def faults(offline, text, exits=1):
    found = offline.data("validate", "-f", "-", stdin=text, exits=exits)["faults"]
    return [(each["line"], each["field"], each["message"]) for each in found]


@pytest.mark.parametrize("text", [POLICY, APPROVAL], ids=["policy", "approval"])
def test_a_file_may_have_nothing_else(offline, text):
    assert offline("validate", "-f", "-", stdin=text).stdout == "No errors in 1 object.\n"


@pytest.mark.parametrize(
    ("text", "old", "new", "line", "field", "advice"),
    [
        (POLICY, "22:00", "2200", 14, "windows[0].start", "unquoted 2200"),
        (POLICY, "22:00", "24:00", 14, "windows[0].start", "a time of day"),
        (POLICY, "Berlin", "Berlim", 16, "windows[0].timeZone", "IANA"),
        (POLICY, "soak: 1h", "soak: 1d", 11, "stages[0].soak", "a duration in h, m and s"),
        (POLICY, "soak:", "saok:", 11, "stages[0].saok", "did you mean soak?"),
        (POLICY, "env: dev", "env: no", 9, "matchLabels[env]", 'write "no"'),
        (POLICY, "name: prod", "name: dev", 7, "spec.stages", "the same name"),
        (POLICY, "[Upgrade]", "[upgrade]", 6, "spec.gate[0]", "'Upgrade'"),
        (POLICY, "v1alpha1", "v1alpha2", 1, "apiVersion", "must be aksflow.io/v1alpha1"),
        (POLICY, "aksflow.io/", "aksflow.com/", 1, "apiVersion", "must be aksflow.io/v1alpha1"),
        (POLICY, "ChangePolicy", "Changepolicy", 2, "kind", "did you mean ChangePolicy?"),
        (APPROVAL, "5d41402abc4b2a76", "1234567890123456", 7, "spec.digest", "unquoted"),
        (APPROVAL, "  approver: alice\n", "", 5, "spec.approver", "is required"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_error_has_its_line_and_its_fix(offline, text, old, new, line, field, advice):
    ((found_line, path, message),) = faults(offline, text.replace(old, new))
    assert (found_line, path[-len(field) :]) == (line, field)
    assert advice in message


def test_another_projects_approval_is_not_checked(offline):
    foreign = APPROVAL.replace("aksflow.io", "example.test").replace("digest", "other")
    assert offline.data("validate", "-f", "-", stdin=f"{POLICY}---\n{foreign}")["objects"] == 1


def test_a_policy_that_is_declared_twice_must_be_the_same(offline):
    assert faults(offline, f"{POLICY}---\n{POLICY}", exits=0) == []
    ((line, _, message),) = faults(offline, f"{POLICY}---\n{POLICY.replace('1h', '2h')}")
    assert (line, message) == (21, "is declared differently at <stdin>:1; rename or remove one")


@pytest.mark.parametrize(
    ("old", "new", "line", "advice"),
    [
        ("{matchLabels: {env: dev}}", "{}", 12, "stage dev selects them all first"),
        ("name: prod", "name: prod\n      selector: {matchLabels: {env: dev, a: b}}", 12, "dev"),
        ("name: fleet", "name: a\n  annotations: {aksflow.io/skip: 'a/b,web'}", 5, "has web,"),
    ],
)
def test_what_has_no_effect_gets_a_warning(offline, old, new, line, advice):
    ((found_line, _, message),) = faults(offline, POLICY.replace(old, new), exits=0)
    assert found_line == line
    assert advice in message


@pytest.mark.parametrize("command", ["validate", "plan"])
@pytest.mark.parametrize("value", ["true", "[a]"])
def test_the_labels_that_a_stage_selects_a_namespace_by_must_be_text(offline, command, value):
    namespace = f"apiVersion: v1\nkind: Namespace\nmetadata: {{name: a, labels: {{prod: {value}}}}}"
    printed = offline(command, "-f", "-", stdin=f"{POLICY}---\n{namespace}", exits=1).stdout
    assert "Namespace a: metadata.labels[prod]: must be text" in printed

"""Generates docs/reference/azure-limits.md from the tables of limits and of letter case."""

from collections.abc import Iterator

from cluster_model.resources.letter_case import CASE_RULES
from cluster_model.resources.limits import LIMITS, TAGGED, Limit
from cluster_model.resources.paths import show

_REFUSED = """\
# Azure's limits and letter case

<!-- Generated from cluster_model/resources by `python -m cluster_model.crds`. Do not edit. -->

These rules are checked on the ARM body, so they apply to overlays and patches too.
[Limits](limits.md) has aksflow's own. [Transitions](transitions.md#fields-that-azure-does-not-show)
lists the fields that Azure does not show.

## Limits that stop a write

| Where | Over a limit |
|---|---|
| `aksflow validate` | An error, or a warning with `adoptExisting`. |
| `aksflow plan` | Blocked. |
| A new cluster | It stalls before any write, or leaves out a User pool that is at fault alone. |
| An edit | That resource's write is not sent, and its object stalls. Other resources go on. |

A resource that is already over a limit in Azure can still be written, unless that makes it worse.
aksflow adds four tags to a cluster, which leaves 46 for `additionalTags`. A
[rotation](../how-to/rotation.md) adds two to its temporary pool, which leaves a pool 48.

| Limit | Of | Reason | Source |
|---|---|---|---|"""
_WARNED = """
## Limits that get a warning

The source does not show that Azure refuses the write, so aksflow sends it. `validate` and `plan`
warn.

| Limit | Of | Source |
|---|---|---|"""
_CASE = """
## Letter case

Azure ignores case in field names, resource names and IDs, regions, VM sizes and enums, and may show
them in another case than it was sent. aksflow does the same: such a difference is not drift, and
such an edit causes no write. These fields are the exceptions:

| Fields | Keys | Values | Why |
|---|---|---|---|"""


def limit_reference() -> str:
    lines = [
        _REFUSED,
        *(_row(limit, f"`{limit.reason}`") for limit in LIMITS if limit.enforced),
        _WARNED,
        *(_row(limit) for limit in LIMITS if not limit.enforced),
        _CASE,
        *_case_rows(),
    ]
    return "\n".join(lines) + "\n"


def _row(limit: Limit, *more: str) -> str:
    kinds = "a cluster with its pools" if limit.is_shared else ", ".join(limit.kinds)
    kinds = "any resource with tags" if limit.kinds == TAGGED else kinds
    return f"| {' | '.join([limit.description, kinds, *more, f'[docs]({limit.source})'])} |"


def _case_rows() -> Iterator[str]:
    for rule in CASE_RULES:
        fields = ", ".join(dict.fromkeys(f"`{show(path)}`" for path in rule.paths))
        keys = "Case-sensitive" if rule.exact_keys else "Any case"
        values = "Case-sensitive, except resource IDs" if rule.may_hold_ids else "Case-sensitive"
        yield f"| {fields} | {keys} | {values} | {rule.why} |"

"""What the entries that an object holds mean for its Ready, Reconciling and Stalled."""

from collections.abc import Iterable, Sequence

from cluster_model.contract import kstatus
from cluster_model.contract.conditions import READY, STALLED
from cluster_model.contract.report import Condition, EmbeddedReport


def with_entries(own: Sequence[Condition], entries: Iterable[EmbeddedReport]) -> list[Condition]:
    """The object's own three conditions, or those of an entry that is worse off."""
    unready = (each for each in entries if not each.ready)
    worst = min(unready, key=lambda each: not each.stalled, default=None)
    true = {each.type for each in own if each.status == "True"}
    if worst is None or STALLED in true or not (worst.stalled or READY in true):
        return list(own)
    ready = Condition(
        type=READY,
        status="False",
        reason=worst.reason,
        message=worst.message,
        severity="Error" if worst.stalled else "Info",
    )
    return kstatus.from_ready(ready, reconciling=not worst.stalled, stalled=worst.stalled)

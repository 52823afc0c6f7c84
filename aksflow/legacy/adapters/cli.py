"""The released timeline functions, whose spans carry the phase and drift checks in the summary."""

from collections.abc import Sequence
from dataclasses import replace

from aksflow.clusters import timeline
from aksflow.clusters.timeline import Span
from cluster_model.contract import bridge_calls
from cluster_model.wire import Json


def last_operation(spans: Sequence[Span]) -> Json | None:
    return timeline.last_operation(list(map(_from_summary, spans)))


def reaches_back_far_enough(spans: Sequence[Span]) -> bool:
    return timeline.covers_last_operation(list(map(_from_summary, spans)))


def _from_summary(span: Span) -> Span:
    if span.activity == bridge_calls.PUBLISH.name:
        return replace(span, phase=span.phase or span.summary.rpartition(" ")[2])
    return replace(span, is_drift_check=span.is_drift_check or span.summary.endswith(" for drift"))

"""When a stage's change windows are open."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time, timedelta
from typing import get_args
from zoneinfo import ZoneInfo

from cluster_model.api.attachments import Weekday
from cluster_model.api.change_policy import Window, duration

_DAYS = get_args(Weekday)
_DAYS_AROUND = range(-8, 9)
"""A window opens at least once a week, and lasts a week at most."""


def is_open(windows: Sequence[Window] | None, now: datetime) -> bool:
    return not windows or any(start <= now < end for start, end in _periods(windows, now))


def next_change(windows: Sequence[Window] | None, now: datetime) -> datetime | None:
    """Returns when a window next opens or closes."""
    edges = (edge for period in _periods(windows or (), now) for edge in period)
    return min((edge for edge in edges if edge > now), default=None)


def _periods(windows: Sequence[Window], now: datetime) -> Iterator[tuple[datetime, datetime]]:
    """Yields the start and the end, in UTC, of each opening in the weeks before and after now.

    A start that daylight saving skips moves forward. Of a repeated one, the first counts.
    """
    for window in windows:
        zone, length = ZoneInfo(window.timeZone), duration(window.duration)
        today = now.astimezone(zone).date()
        for day in (today + timedelta(days=offset) for offset in _DAYS_AROUND):
            if _DAYS[day.weekday()] in (window.days or _DAYS):
                start = datetime.combine(day, time.fromisoformat(window.start), zone)
                yield start.astimezone(UTC), start.astimezone(UTC) + length

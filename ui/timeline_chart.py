"""Lays out a stretch of the timeline. Lengths are percentages, so any width leaves the text its size."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.utils.timesince import timesince

from kb.queries.timeline import Bar, Errors, Stretch
from matcher.timeline import Period, Restart

MOST_TICKS = 8
TICK_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10_080, 43_200)
LOWEST = 4
"""One line still shows beside thousands."""
LEAST_SCALE = 5
"""One line alone is no tower."""
_EPOCH = datetime.fromtimestamp(0, UTC)


class Column(NamedTuple):
    bar: Bar
    x: str
    y: str
    height: str


class Lane(NamedTuple):
    peak: int
    columns: list[Column]


class Chart(NamedTuple):
    width: str
    """Of a column."""
    step: str
    """The time that a column counts."""
    ticks: list[tuple[str, str]]
    gather: str
    unusual: Lane
    noise: Lane
    rows: list[tuple[Errors, Lane]]
    steps: list[tuple[datetime, Bar | None, Bar | None]]
    """The two lanes as a table."""
    restarts: list[tuple[Restart, str]]
    updates: list[tuple[Period, str, str]]


def chart_of(stretch: Stretch) -> Chart | None:
    if not (stretch.start and stretch.end):
        return None
    start, end = stretch.start, stretch.end

    def share(time: datetime) -> float:
        return 100 * min(1, max(0, (time - start) / (end - start)))

    def lane(bars: Iterable[Bar], peak: int) -> Lane:
        heights = ((bar, max(LOWEST, 100 * bar.lines / max(peak, LEAST_SCALE))) for bar in bars)
        return Lane(peak, [Column(bar, _in(share(bar.at)), _in(100 - high), _in(high)) for bar, high in heights])

    unusual, noise = (_summed(it for it in stretch.errors if it.level == level) for level in ("unusual", "noise"))
    gathered_at, second_step = stretch.gathered_at, start + timedelta(minutes=stretch.step_minutes)
    return Chart(
        width=_in(0.85 * share(second_step)),
        step=timesince(start, second_step),
        ticks=[(_in(share(time)), label) for time, label in _ticks(start, end) if 3 < share(time) < 97],
        gather=_in(share(gathered_at)) if gathered_at and start <= gathered_at <= end else "",
        unusual=lane(unusual.values(), _peak(unusual.values())),
        noise=lane(noise.values(), _peak(noise.values())),
        rows=[(errors, lane(errors.bars, _peak(errors.bars))) for errors in stretch.errors],
        steps=[(at, unusual.get(at), noise.get(at)) for at in sorted(unusual | noise, reverse=True)],
        restarts=[
            (restart, _in(share(restart.at))) for restart in sorted(stretch.restarts, key=lambda it: it.has_failed)
        ],
        updates=[
            (
                update,
                _in(share(update.start)),
                _in(max(0.4, share(update.end or gathered_at or end) - share(update.start))),
            )
            for update in stretch.updates
        ],
    )


def _summed(errors: Iterable[Errors]) -> dict[datetime, Bar]:
    """A sum leads to a line of its commonest error."""
    steps: dict[datetime, list[Bar]] = defaultdict(list)
    for series in errors:
        for bar in series.bars:
            steps[bar.at].append(bar)
    return {
        at: max(bars, key=lambda bar: bar.lines).model_copy(update={"lines": sum(bar.lines for bar in bars)})
        for at, bars in sorted(steps.items())
    }


def _peak(bars: Iterable[Bar]) -> int:
    return max((bar.lines for bar in bars), default=0)


def _ticks(start: datetime, end: datetime) -> list[tuple[datetime, str]]:
    least = (end - start) / MOST_TICKS
    gap = next((gap for gap in (timedelta(minutes=n) for n in TICK_MINUTES) if gap >= least), timedelta(least.days + 1))
    first = start + (_EPOCH - start) % gap
    times = [first + number * gap for number in range((end - first) // gap + 1)]
    day = "%b %Y" if gap.days > 30 else "%d %b"
    return [(time, f"{time:%H:%M}" if time.hour or time.minute else f"{time:{day}}") for time in times]


def _in(percent: float) -> str:
    return f"{percent:.2f}%"

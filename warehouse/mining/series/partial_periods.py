"""Finds a first or last period that the input covers only in part.

The last period has a *gap* between the input's last row and its own end, and the first has one before the first row.
A gap proves nothing alone: the shop may be closed then, or there may be one reading a day. So it is compared with the
same hours of other weeks. The period is partial if those have rows, too many for the gap to be empty by chance.
"""

from dataclasses import dataclass

import numpy as np

from warehouse.engine.arrays import Integers, to_columns
from warehouse.engine.render import Name, compose, render
from warehouse.engine.session import Session
from warehouse.mining.series.time_axis import CALENDAR_UNITS, MICROSECONDS, TimeAxis

LENGTHS = {"millisecond": 1000, **MICROSECONDS, "day": 24 * MICROSECONDS["hour"], "week": 168 * MICROSECONDS["hour"]}
RESOLUTIONS = {"second": "millisecond", "minute": "second"}  # to which times are truncated; otherwise the minute
COMPARISONS = 12  # the most windows that a gap is compared with
MIN_COMPARISONS = 3  # the fewest whose variance means anything
MIN_SQUARED_Z = 6  # how far 0 must be below their mean count: chance leaves a gap empty about once in a hundred
MIN_SHARE = 0.05  # of a period's rows, which must be missing unless the rows come at fixed times
FIRST, LAST = 1, -1  # the edges, as the direction in which the rest of the input lies


@dataclass(frozen=True)
class Activity:
    """When the input has rows. A window is a start and an end in microseconds; windows have shape (n, 2)."""

    moments: Integers  # sorted
    rows_before: Integers  # (n_moments + 1,)
    resolution: int

    def count_moments(self, windows: Integers) -> Integers:
        return np.diff(np.searchsorted(self.moments, windows)).ravel()

    def count_rows(self, windows: Integers) -> Integers:
        return np.diff(self.rows_before[np.searchsorted(self.moments, windows)]).ravel()

    def is_partial(self, edge: int, period: Integers, grain: str) -> bool:
        start, end = self.moments[0], self.moments[-1] + self.resolution
        gap = np.array([period[0], start] if edge == FIRST else [end, period[1]])
        if grain in LENGTHS:
            lags = sorted({LENGTHS[each] for each in (grain, "day", "week") if LENGTHS[each] >= LENGTHS[grain]})
        elif grain in CALENDAR_UNITS and self._has_usual_count(edge, months=CALENDAR_UNITS[grain][0]):
            return False  # as with monthly readings, which no weekly pattern describes
        else:
            lags = [LENGTHS["week"]]

        # The longest lag that the input has room for is the best guide. A longer one may still show the gap as usual.
        for lag in reversed(lags):
            shifts = edge * lag * (np.arange(COMPARISONS)[:, None] + np.ceil((gap[1] - gap[0]) / lag).astype(int))
            shifts = shifts[((start <= gap + shifts) & (gap + shifts <= end)).all(axis=1)]
            if len(shifts) >= MIN_COMPARISONS or (len(shifts) and lag == lags[0]):
                return self._is_missing_rows(gap + shifts, period + shifts)
            if len(shifts) and not self.count_moments(gap + shifts).any():
                break
        return False

    def _has_usual_count(self, edge: int, months: int) -> bool:
        """Whether the period at this edge has exactly as many moments as most of the others."""
        periods = self.moments.astype("datetime64[us]").astype("datetime64[M]").astype(np.int64) // months
        counts = np.unique(periods, return_counts=True)[1][::edge]
        return bool(np.mean(counts[1:] == counts[0]) > 0.5)

    def _is_missing_rows(self, gaps: Integers, periods: Integers) -> bool:
        """Whether these windows, which are like the gap, have rows reliably, and enough of them to matter."""
        moments, rows = self.count_moments(gaps), self.count_rows(gaps)
        mean, has_variance = moments.mean(), len(gaps) >= MIN_COMPARISONS
        variance = min(moments.var(ddof=1), mean) if has_variance else mean  # at most that of random arrivals
        is_reliable = np.mean(moments > 0) > 0.5 and mean**2 >= MIN_SQUARED_Z * variance
        is_regular = has_variance and rows.min() == rows.max()
        return bool(is_reliable and (is_regular or rows.sum() >= MIN_SHARE * self.count_rows(periods).sum()))


def partial_steps(db: Session, observations: Name, axis: TimeAxis) -> list[int]:
    """The first and the last step, if the input covers only part of their periods."""
    grain = str(axis.grain)
    resolution = RESOLUTIONS.get(grain, "minute")
    query = render("mining/series/activity", observations=observations, resolution=resolution)
    moments, rows = to_columns(db.arrow(query))
    if not len(moments):
        return []
    activity = Activity(moments, np.concatenate([[0], np.cumsum(rows)]), LENGTHS[resolution])
    first, last = (_period_of(db, int(moment), axis) for moment in moments[[0, -1]])
    if first[0] == last[0]:  # there is no other period to compare it with
        return []
    is_partial = activity.is_partial(FIRST, first, grain), activity.is_partial(LAST, last, grain)
    if not any(is_partial):
        return []
    steps = db.rows(compose("select min(step), max(step) from {} where value is not null", observations))[0]
    return [step for step, partial in zip(steps, is_partial, strict=True) if partial]


def _period_of(db: Session, moment: int, axis: TimeAxis) -> Integers:
    time = compose("make_timestamp({})", moment)
    if axis.fiscal_days:
        step = db.value(compose("select {}", axis.step(time)))
        start, end = axis.start(step), axis.start(step + 1)
    else:
        start = compose("date_trunc({}, {})", axis.grain, time)
        end = compose("{} + interval {}", start, f"1 {axis.grain}")
    return np.array(db.rows(compose("select epoch_us({}), epoch_us({})", start, end))[0])

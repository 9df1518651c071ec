"""The three questions of `similar`, each answered as columns."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from warehouse.engine.render import compose
from warehouse.errors import DataError, OptionError, suggest
from warehouse.mining.series.distances import NONE, SCALES, Ruler, normalized
from warehouse.mining.series.nearest import nearest
from warehouse.mining.series.profile import lower_bounds
from warehouse.mining.series.timeline import MAX_POINTS, Floats, Integers, Timeline, key_names, stacked

if TYPE_CHECKING:
    from warehouse.mining.series.similar import Similar

# The most pairs × length that comparing all with all may take.
MAX_WORK = {"euclidean": 10**13, "dtw": 10**11}
LEAST_LENGTH = 100  # a pair of shorter shapes takes about as long to compare


def whole_series(timeline: Timeline, options: "Similar") -> dict[str, Any]:
    """The nearest other series of each series, or of the one that `like` names."""
    lengths, found = timeline.lengths, []
    if len(timeline):
        if (other := int(np.argmax(lengths != lengths[0]))) > 0:
            raise DataError(
                f"Whole series must be equally long, but {timeline.name(0)} has {lengths[0]:,} periods and "
                f"{timeline.name(other)} has {lengths[other]:,}. "
                "Set missing to zero, or narrow them with where."
            )
        asked = np.array([_named(timeline, options)]) if options.like else np.arange(len(timeline))
        _check_work(len(asked), len(timeline), int(lengths[0]), options, "Name one series with like")
        if len(asked) * min(options.top, len(timeline)) > MAX_POINTS:
            raise OptionError("top", f"all the series together may have at most {MAX_POINTS:,} matches.")
        shapes = normalized(timeline.values.reshape(len(timeline), -1), SCALES[options.scale])
        for number, others, distances in _neighbours(shapes, np.arange(len(shapes)), asked, options.top, 1, options):
            ranks = np.arange(1, len(others) + 1)
            found.append({"series": np.full_like(ranks, number), "rank": ranks, "match": others, "distance": distances})
    return stacked(found, {"series": int, "rank": int, "match": int, "distance": float})


def stretches(timeline: Timeline, options: "Similar") -> dict[str, Any]:
    """The windows nearest to the query, or to a window of the input other than that window itself."""
    length = options.length or len(options.query)
    starts, distances = np.empty(0, np.int64), np.empty(0)
    if _has_windows(timeline, length):
        values, scale, gap = timeline.values, SCALES[options.scale], _gap(length, options)
        own = _position(timeline, length, options) if options.start else None
        shape = np.array(options.query, float) if own is None else values[own : own + length]
        threads, band = timeline.job.db.threads, _band(length, options)
        if band and len(values) * length > MAX_WORK["dtw"]:
            raise DataError(
                f"Warping {length:,} periods against {len(values):,} is past the limit of "
                f"{MAX_WORK['dtw']:.0e} pairs × periods. Choose a coarser grain, or the metric euclidean."
            )
        query = normalized(shape[None], scale)[0]
        estimates = lower_bounds(values, query, scale, threads)
        _bar_crossings(estimates, timeline, length)
        if own is not None:
            estimates[max(own - gap + 1, 0) : own + gap] = np.inf
        ruler = Ruler(values, query, scale, band)
        starts, distances = nearest(estimates, ruler, top=options.top, gap=gap, bounding=not band, threads=threads)
    return {
        "rank": np.arange(1, len(starts) + 1),
        **_windows(timeline, starts, length),
        "distance": np.sqrt(distances),
    }


def motifs(timeline: Timeline, options: "Similar") -> dict[str, Any]:
    """The closest pairs of windows, none overlapping a closer pair. Flat windows are no motif."""
    length = options.length or 0
    gap, pairs = _gap(length, options), list[tuple[int, int, float]]()
    if _has_windows(timeline, length):
        allowed = np.zeros(len(timeline.values) - length + 1)
        _bar_crossings(allowed, timeline, length)
        starts = np.flatnonzero(allowed == 0)
        _check_work(len(starts), len(starts), length, options, "Look for one stretch with start")
        windows = sliding_window_view(timeline.values, length)[starts]
        moving = np.ptp(windows, axis=1) > 0
        starts, shapes = starts[moving], normalized(windows[moving], SCALES[options.scale])
        pairs = _closest_pairs(shapes, starts, gap, options)
    first, second = (np.array([pair[side] for pair in pairs], np.int64) for side in (0, 1))
    match = _windows(timeline, second, length)
    return {
        "rank": np.arange(1, len(pairs) + 1),
        **_windows(timeline, first, length),
        "match": match.pop("series"),
        **{f"match_{name}": column for name, column in match.items()},
        "distance": np.array([pair[2] for pair in pairs], float),
    }


def _closest_pairs(shapes: Floats, starts: Integers, gap: int, options: "Similar") -> list[tuple[int, int, float]]:
    partner, distance = np.arange(len(starts)), np.zeros(len(starts))
    free, stale = np.ones(len(starts), bool), np.arange(len(starts))
    pairs: list[tuple[int, int, float]] = []
    while len(pairs) < options.top and len(starts):
        distance[stale] = np.inf
        for index, others, distances in _neighbours(shapes, starts, stale, 1, gap, options, ~free):
            if len(others):
                partner[index], distance[index] = others[0], distances[0]
        best = int(distance.argmin())
        if distance[best] == np.inf:
            break
        if free[partner[best]]:
            first, second = sorted(starts[[best, partner[best]]].tolist())
            pairs.append((first, second, distance[best]))
            free &= (np.abs(starts - first) >= gap) & (np.abs(starts - second) >= gap)
            distance[~free] = np.inf
        # A window whose partner is taken can only get further, so only those now in front need another.
        settled = distance[free[partner]].min(initial=np.inf)
        stale = np.flatnonzero(free & ~free[partner] & (distance <= settled) & (distance < np.inf))
    return pairs


def _neighbours(
    shapes: Floats,
    places: Integers,
    asked: Integers,
    top: int,
    gap: int,
    options: "Similar",
    barred: Any = None,
) -> Iterator[tuple[int, Integers, Floats]]:
    """For each row asked, the nearest rows whose places are at least `gap` from its own."""
    band, rows = _band(shapes.shape[1], options), max(2**21 // len(shapes), 1)
    energy = np.einsum("ij,ij->i", shapes, shapes) * (1 - 1e-11)  # less what rounding might add
    offered = energy if barred is None else np.where(barred, np.inf, energy)
    for first in range(0, len(asked), rows):
        batch = asked[first : first + rows]
        for index, estimates in zip(batch.tolist(), (-2 * shapes[batch]) @ shapes.T, strict=True):
            estimates += offered + energy[index]
            estimates[slice(*np.searchsorted(places, [places[index] - gap + 1, places[index] + gap]))] = np.inf
            measure = _measure(shapes, shapes[index], band)
            others, distances = nearest(estimates, measure, top=top, gap=1, bounding=not band)
            yield index, others, np.sqrt(distances)


def _measure(shapes: Floats, shape: Floats, band: int) -> Callable[[Integers, float], Floats]:
    """The squared distances from a shape to chosen rows, which are normalized already."""
    if not band:
        return lambda chosen, _: np.square(shapes[chosen] - shape).sum(axis=1)
    ruler = Ruler(shapes.reshape(-1), shape, NONE, band)
    return lambda chosen, limit: ruler(chosen * len(shape), limit)


def _band(length: int, options: "Similar") -> int:
    return int(Decimal(str(options.band)) * length) if options.metric == "dtw" else 0


def _gap(length: int, options: "Similar") -> int:
    """How far apart two matches must start."""
    return length - int(Decimal(str(options.overlap)) * length)


def _bar_crossings(estimates: Floats, timeline: Timeline, length: int) -> None:
    """No window may run from one series into the next."""
    for end in timeline.offsets[1:-1].tolist():
        estimates[max(end - length + 1, 0) : end] = np.inf


def _windows(timeline: Timeline, starts: Integers, length: int) -> dict[str, Integers]:
    series, steps = timeline.locate(starts)
    return {"series": series, "start_time": steps, "end_time": steps + length - 1}


def _has_windows(timeline: Timeline, length: int) -> bool:
    if len(timeline) and (longest := timeline.lengths.max()) < length:
        raise DataError(f"The stretch has {length:,} periods, but the longest series has only {longest:,}.")
    return len(timeline) > 0


def _check_work(asked: int, offered: int, length: int, options: "Similar", advice: str) -> None:
    if asked * offered * max(length, LEAST_LENGTH) > MAX_WORK[options.metric] or offered * length > MAX_POINTS:
        raise DataError(
            f"Comparing {asked:,} with {offered:,} shapes of {length:,} periods is past the limit of "
            f"{MAX_WORK[options.metric]:.0e} pairs × periods (at least {LEAST_LENGTH} a pair), "
            f"or {MAX_POINTS:,} values in all. "
            f"{advice}, or choose a coarser grain."
        )


def _named(timeline: Timeline, options: "Similar") -> int:
    """The number of the series that `like` names."""
    keys = [compose("cast({} as varchar)", key) for key in key_names(options)]
    rows = timeline.job.db.rows(compose("select {} from {} order by series", keys, timeline.extents))
    if tuple(options.like) not in rows:
        wanted, known = ",".join(options.like), (",".join(map(str, row)) for row in rows)
        raise OptionError("like", f'there is no series "{wanted}". {suggest(wanted, known)}')
    return rows.index(tuple(options.like))


def _position(timeline: Timeline, length: int, options: "Similar") -> int:
    """Where the stretch that `like` and `start` name begins."""
    number, clock = _named(timeline, options) if options.like else 0, timeline.clock
    time, first_step = clock.parse(options.start or ""), int(timeline.first_steps[number])
    pattern = "select {} - {} where {} >= {}"
    skipped = timeline.job.db.value(compose(pattern, clock.step(time), first_step, time, clock.start(first_step)))
    first, end = timeline.offsets[number : number + 2].tolist()
    if skipped is None or first + skipped + length > end:
        raise OptionError(
            "start",
            f'{length:,} periods from "{options.start}" do not lie between '
            f"{timeline.time(first)} and {timeline.place(end - 1)}.",
        )
    return int(first + skipped)

"""The three searches of `similar`: whole series, subsequences and motifs. Each returns its result's columns."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from warehouse.engine.arrays import Floats, Integers
from warehouse.engine.render import compose
from warehouse.errors import DataError, OptionError, suggest
from warehouse.mining.series.distance_profile import lower_bounds
from warehouse.mining.series.distances import NONE, SCALES, QueryDistance, normalized
from warehouse.mining.series.nearest import nearest
from warehouse.mining.series.options import Similar
from warehouse.mining.series.timeline import MAX_POINTS, Timeline, concatenate_results, key_names

# The limit on pairs × length in an all-pairs comparison.
MAX_WORK = {"euclidean": 10**13, "dtw": 10**11}
MIN_PAIR_COST = 100  # a pair of shorter shapes takes about as long to compare


def whole_series(timeline: Timeline, options: Similar) -> dict[str, Any]:
    """The nearest neighbours of each series, or of the one that `like` names."""
    lengths, found = timeline.lengths, []
    if len(timeline):
        if (other := int(np.argmax(lengths != lengths[0]))) > 0:
            raise DataError(
                f"Whole series must be equally long, but {timeline.describe_series(0)} has {lengths[0]:,} periods and "
                f"{timeline.describe_series(other)} has {lengths[other]:,}. "
                "Set missing to zero, or narrow them with where."
            )
        queries = np.array([_reference_series(timeline, options)]) if options.like else np.arange(len(timeline))
        _check_work(len(queries), len(timeline), int(lengths[0]), options, "Name one series with like")
        if len(queries) * min(options.top, len(timeline)) > MAX_POINTS:
            raise OptionError("top", f"all the series together may have at most {MAX_POINTS:,} matches.")
        shapes = normalized(timeline.values.reshape(len(timeline), -1), SCALES[options.scale])
        for number, others, distances in _neighbours(shapes, np.arange(len(shapes)), queries, options.top, 1, options):
            ranks = np.arange(1, len(others) + 1)
            found.append({"series": np.full_like(ranks, number), "rank": ranks, "match": others, "distance": distances})
    return concatenate_results(found, {"series": int, "rank": int, "match": int, "distance": float})


def subsequences(timeline: Timeline, options: Similar) -> dict[str, Any]:
    """The windows nearest to the query, or to a window of the input other than that window itself."""
    length = options.length or len(options.query)
    starts, distances = np.empty(0, np.int64), np.empty(0)
    if _has_windows(timeline, length):
        values, scale, exclusion = timeline.values, SCALES[options.scale], _exclusion(length, options)
        reference = _reference_position(timeline, length, options) if options.start else None
        shape = np.array(options.query, float) if reference is None else values[reference : reference + length]
        threads, band = timeline.job.db.threads, _band(length, options)
        if band and len(values) * length > MAX_WORK["dtw"]:
            raise DataError(
                f"Warping {length:,} periods against {len(values):,} is past the limit of "
                f"{MAX_WORK['dtw']:.0e} pairs × periods. Choose a coarser grain, or the metric euclidean."
            )
        query = normalized(shape[None], scale)[0]
        estimates = lower_bounds(values, query, scale, threads)
        _exclude_boundary_windows(estimates, timeline, length)
        if reference is not None:
            estimates[max(reference - exclusion + 1, 0) : reference + exclusion] = np.inf
        distance_to = QueryDistance(values, query, scale, band)
        starts, distances = nearest(
            estimates, distance_to, top=options.top, exclusion=exclusion, are_lower_bounds=not band, threads=threads
        )
    return {
        "rank": np.arange(1, len(starts) + 1),
        **_window_columns(timeline, starts, length),
        "distance": np.sqrt(distances),
    }


def motifs(timeline: Timeline, options: Similar) -> dict[str, Any]:
    """The closest pairs of windows, none overlapping a closer pair. Constant windows are ignored."""
    length = options.length or 0
    exclusion, pairs = _exclusion(length, options), list[tuple[int, int, float]]()
    if _has_windows(timeline, length):
        allowed = np.zeros(len(timeline.values) - length + 1)
        _exclude_boundary_windows(allowed, timeline, length)
        starts = np.flatnonzero(allowed == 0)
        _check_work(len(starts), len(starts), length, options, "Look for one window with start")
        windows = sliding_window_view(timeline.values, length)[starts]
        is_varying = np.ptp(windows, axis=1) > 0
        starts, shapes = starts[is_varying], normalized(windows[is_varying], SCALES[options.scale])
        pairs = _closest_pairs(shapes, starts, exclusion, options)
    first, second = (np.array([pair[side] for pair in pairs], np.int64) for side in (0, 1))
    match = _window_columns(timeline, second, length)
    return {
        "rank": np.arange(1, len(pairs) + 1),
        **_window_columns(timeline, first, length),
        "match": match.pop("series"),
        **{f"match_{name}": column for name, column in match.items()},
        "distance": np.array([pair[2] for pair in pairs], float),
    }


def _closest_pairs(shapes: Floats, starts: Integers, exclusion: int, options: Similar) -> list[tuple[int, int, float]]:
    """Greedily picks (start, start, distance) from the matrix profile: each window's nearest neighbour and distance."""
    neighbour, distance = np.arange(len(starts)), np.zeros(len(starts))
    available, stale = np.ones(len(starts), bool), np.arange(len(starts))
    pairs: list[tuple[int, int, float]] = []
    while len(pairs) < options.top and len(starts):
        distance[stale] = np.inf
        for index, others, distances in _neighbours(shapes, starts, stale, 1, exclusion, options, ~available):
            if len(others):
                neighbour[index], distance[index] = others[0], distances[0]
        best = int(distance.argmin())
        if distance[best] == np.inf:
            break
        if available[neighbour[best]]:
            first, second = sorted(starts[[best, neighbour[best]]].tolist())
            pairs.append((first, second, distance[best]))
            available &= (np.abs(starts - first) >= exclusion) & (np.abs(starts - second) >= exclusion)
            distance[~available] = np.inf
        # A window that lost its neighbour can only get a larger distance, so recompute only those that could be next.
        best_known = distance[available[neighbour]].min(initial=np.inf)
        stale = np.flatnonzero(available & ~available[neighbour] & (distance <= best_known) & (distance < np.inf))
    return pairs


def _neighbours(
    shapes: Floats,
    starts: Integers,
    queries: Integers,
    top: int,
    exclusion: int,
    options: Similar,
    excluded: NDArray[np.bool_] | None = None,
) -> Iterator[tuple[int, Integers, Floats]]:
    """For each index in `queries`: the index, its nearest rows of `shapes`, and their distances.

    `shapes` has shape (n_rows, length). A neighbour's start must be at least `exclusion` from the query's.
    """
    band, rows = _band(shapes.shape[1], options), max(2**21 // len(shapes), 1)
    squared_norms = np.einsum("ij,ij->i", shapes, shapes) * (1 - 1e-11)  # lowered by the worst rounding error
    candidate_norms = squared_norms if excluded is None else np.where(excluded, np.inf, squared_norms)
    for first in range(0, len(queries), rows):
        batch = queries[first : first + rows]
        for index, estimates in zip(batch.tolist(), (-2 * shapes[batch]) @ shapes.T, strict=True):
            estimates += candidate_norms + squared_norms[index]
            low, high = np.searchsorted(starts, [starts[index] - exclusion + 1, starts[index] + exclusion])
            estimates[low:high] = np.inf
            measure = _distance_function(shapes, shapes[index], band)
            others, distances = nearest(estimates, measure, top=top, exclusion=1, are_lower_bounds=not band)
            yield index, others, np.sqrt(distances)


def _distance_function(shapes: Floats, shape: Floats, band: int) -> Callable[[Integers, float], Floats]:
    """The squared distances from a shape to chosen rows, which are normalized already."""
    if not band:
        return lambda chosen, _: np.square(shapes[chosen] - shape).sum(axis=1)
    distance_to = QueryDistance(shapes.reshape(-1), shape, NONE, band)
    return lambda chosen, limit: distance_to(chosen * len(shape), limit)


def _band(length: int, options: Similar) -> int:
    """The half-width of DTW's Sakoe-Chiba band, in periods."""
    return int(Decimal(str(options.band)) * length) if options.metric == "dtw" else 0


def _exclusion(length: int, options: Similar) -> int:
    """The exclusion zone: how far apart two matches must start."""
    return length - int(Decimal(str(options.overlap)) * length)


def _exclude_boundary_windows(estimates: Floats, timeline: Timeline, length: int) -> None:
    """No window may run from one series into the next."""
    for end in timeline.offsets[1:-1].tolist():
        estimates[max(end - length + 1, 0) : end] = np.inf


def _window_columns(timeline: Timeline, starts: Integers, length: int) -> dict[str, Integers]:
    series, steps = timeline.locate(starts)
    return {"series": series, "start_time": steps, "end_time": steps + length - 1}


def _has_windows(timeline: Timeline, length: int) -> bool:
    if len(timeline) and (longest := timeline.lengths.max()) < length:
        raise DataError(f"The window has {length:,} periods, but the longest series has only {longest:,}.")
    return len(timeline) > 0


def _check_work(n_queries: int, n_candidates: int, length: int, options: Similar, advice: str) -> None:
    if (
        n_queries * n_candidates * max(length, MIN_PAIR_COST) > MAX_WORK[options.metric]
        or n_candidates * length > MAX_POINTS
    ):
        raise DataError(
            f"Comparing {n_queries:,} with {n_candidates:,} shapes of {length:,} periods is past the limit of "
            f"{MAX_WORK[options.metric]:.0e} pairs × periods (at least {MIN_PAIR_COST} a pair), "
            f"or {MAX_POINTS:,} values in all. "
            f"{advice}, or choose a coarser grain."
        )


def _reference_series(timeline: Timeline, options: Similar) -> int:
    """The number of the series that `like` names."""
    keys = [compose("cast({} as varchar)", key) for key in key_names(options)]
    rows = timeline.job.db.rows(compose("select {} from {} order by series", keys, timeline.extents))
    if tuple(options.like) not in rows:
        wanted, known = ",".join(options.like), (",".join(map(str, row)) for row in rows)
        raise OptionError("like", f'there is no series "{wanted}". {suggest(wanted, known)}')
    return rows.index(tuple(options.like))


def _reference_position(timeline: Timeline, length: int, options: Similar) -> int:
    """Where the window that `like` and `start` name begins."""
    number, axis = _reference_series(timeline, options) if options.like else 0, timeline.axis
    time, first_step = axis.parse(options.start or ""), int(timeline.first_steps[number])
    pattern = "select {} - {} where {} >= {}"
    skipped = timeline.job.db.value(compose(pattern, axis.step(time), first_step, time, axis.start(first_step)))
    first, end = timeline.offsets[number : number + 2].tolist()
    if skipped is None or first + skipped + length > end:
        raise OptionError(
            "start",
            f'{length:,} periods from "{options.start}" do not lie between '
            f"{timeline.describe_time(first)} and {timeline.describe_position(end - 1)}.",
        )
    return int(first + skipped)

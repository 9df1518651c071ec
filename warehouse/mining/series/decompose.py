"""The `decompose` method."""

from typing import TYPE_CHECKING

from warehouse.engine.extras import extra
from warehouse.engine.render import Sql
from warehouse.errors import DataError, OptionError
from warehouse.mining.method import Job, Result
from warehouse.mining.series.options import Decompose
from warehouse.mining.series.time_axis import DEFAULT_SEASONS

if TYPE_CHECKING:
    from warehouse.mining.series.timeline import Timeline


def decompose(job: Job, options: Decompose) -> Result:
    """Split time series into trend, seasons and residual, and flag anomalies.

    Side results: strength (a row per series), anomalies.
    """
    from warehouse.mining.series.timeline import read_timeline

    with extra("analytics"):
        from warehouse.mining.series.components import components

    timeline = read_timeline(job, options)
    seasons = _seasons(timeline, options)
    points, strength = components(timeline, seasons, options)
    return Result(
        timeline.to_query("components", points),
        sides={
            "strength": timeline.to_query("strength", strength),
            "anomalies": timeline.to_query("anomalies", points, Sql("computed.is_anomaly")),
        },
        notes=timeline.notes,
    )


def _seasons(timeline: "Timeline", options: Decompose) -> list[int]:
    """The seasonal periods that were asked for, or else those usual for the grain, shortest first."""
    seasons, longest = sorted(set(options.season)), timeline.lengths.max(initial=0)
    if not seasons:
        if timeline.axis.grain not in DEFAULT_SEASONS:
            raise OptionError("season", "these times have no usual season. The periods method can find one.")
        shortest, *longer = DEFAULT_SEASONS[timeline.axis.grain]
        seasons = [shortest, *(season for season in longer if 3 * season <= longest)]
        timeline.notes.append(f"Seasons: {', '.join(map(str, seasons))}.")
    if 0 < longest < 2 * seasons[-1]:
        raise DataError(
            f"A season of {seasons[-1]} needs {2 * seasons[-1]:,} periods, and the longest series has "
            f"{longest:,}. Set a shorter season, or a finer grain."
        )
    for season in seasons:
        if short := (timeline.lengths < 2 * season).sum():
            timeline.notes.append(
                f"{short:,} series had under two cycles of season {season}, so that component is NULL for them."
            )
    return seasons
